/* The reference, as a swarm's engine. */
#ifndef BALE_SWARM_REFERENCE_ENGINE_H
#define BALE_SWARM_REFERENCE_ENGINE_H

#include "reference/reference.h"
#include "swarm/swarm.h"

/* One that is still to be prepared. */
bale_reference bale_reference_of(const bale_binding *binding);

/* Gives it one turtle: as it is before step 0, or as it is now. */
void bale_reset_reference(const bale_swarm *swarm, bale_reference *reference, size_t turtle);
void bale_load_reference(const bale_swarm *swarm, bale_reference *reference, size_t slot);

#endif

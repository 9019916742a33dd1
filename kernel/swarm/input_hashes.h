/* The list of the other files that a run read. A hash is of a table's numbers, so it does not depend on how the file
 * was saved. The list becomes NULL if memory runs out. */
#ifndef BALE_SWARM_INPUT_HASHES_H
#define BALE_SWARM_INPUT_HASHES_H

#include "swarm/model.h"

void bale_list_swarm_inputs(const bale_binding *binding, char **list);

#endif

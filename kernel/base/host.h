/* What the machine that we run on has to give. */
#ifndef BALE_BASE_HOST_H
#define BALE_BASE_HOST_H

/* Bytes that this process can still use: the least of what the system, its control groups and its limits allow. */
double bale_free_memory(void);

/* Seconds on a clock that never goes back. */
double bale_now(void);

#endif

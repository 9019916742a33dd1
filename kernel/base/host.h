/* The memory, cores and clock of the machine that we run on. */
#ifndef BALE_BASE_HOST_H
#define BALE_BASE_HOST_H

/* Bytes that this process can still use: the least of what the system, its control groups and its limits allow. */
double bale_free_memory(void);

/* The same, when so many processes of one job on this node are about to take as much each. */
double bale_share_of_memory(int processes);

/* What OpenMP would start, but no more than the job's cores or a CPU quota, unless OMP_NUM_THREADS asks for more. */
int bale_default_threads(void);

/* The same for one of so many processes on this node, which has that share of the cores that it may run on. */
int bale_share_of_threads(int processes, double share_of_cores);

/* What the control groups leave, or infinity. /proc and /sys lie in `root`, which only tests make other than "". */
double bale_memory_in_groups(const char *root);
double bale_cores_in_groups(const char *root);

/* Seconds on a clock that never goes back. */
double bale_now(void);

#endif

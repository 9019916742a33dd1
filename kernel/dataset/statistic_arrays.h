/* The arrays that hold one frame of a statistic, in a run's file and in a dataset. A volume's cells are apart. */
#ifndef BALE_DATASET_STATISTIC_ARRAYS_H
#define BALE_DATASET_STATISTIC_ARRAYS_H

#include "base/accumulator.h"

enum { BALE_MOST_ARRAYS_OF_STATISTIC = 7 };

typedef struct {
    const char *name;
    const void *values; /* of 8 bytes each */
    char kind;          /* as in NumPy. Counts are signed, so that their differences behave there. */
    int rank;
    size_t shape[2]; /* 1 past the rank */
    bool is_for_merging;
} bale_statistic_array;

typedef struct {
    bale_statistic_array of[BALE_MOST_ARRAYS_OF_STATISTIC];
    size_t count;
    uint64_t n[3];
} bale_statistic_arrays;

void bale_list_arrays_of_statistic(const bale_statistic *statistic, bale_statistic_arrays *list);
/* With no values. */
void bale_list_arrays_of_slot(const bale_stat_slot *slot, bale_statistic_arrays *list);

#endif

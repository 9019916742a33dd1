/** A sink receives a run's frames as they are computed. */
#ifndef BALE_SINK_H
#define BALE_SINK_H

#include <bale/statistics.h>
#include <bale/status.h>
#include <stddef.h>
#include <stdint.h>

typedef struct bale_frame {
    int64_t index; /**< 0, 1, 2, ... */
    int64_t step;
    double time;
    const bale_statistic *statistics; /**< only for end_frame, and gone when it returns */
    size_t statistic_count;
} bale_frame;

/** Turtles [first, first + count) of one frame. */
typedef struct bale_block {
    bale_frame frame;
    size_t first, count;
    /** For each field of the plan, [count][width] of float or double, by the plan's `store`. */
    const void *const *rows;
} bale_block;

/** Any callback may be NULL. One that returns other than BALE_OK ends the run with that status. */
typedef struct bale_sink {
    void *context;
    bale_status (*begin_frame)(void *context, const bale_frame *frame);
    /** Called from several threads at once, in any order within a frame. The rows are gone when it returns. */
    bale_status (*take)(void *context, const bale_block *block);
    bale_status (*end_frame)(void *context, const bale_frame *frame);
} bale_sink;

#endif

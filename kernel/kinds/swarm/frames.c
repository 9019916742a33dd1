#include "kinds/swarm/frames.h"

#include <stdlib.h>

bale_status bale_finalizer_prepare(bale_finalizer *finalizer, const bale_accumulator_layout *layout)
{
    *finalizer = (bale_finalizer){layout, calloc(layout->count + 1, sizeof *finalizer->statistics),
                                  calloc(layout->bins + 1, sizeof *finalizer->bin_sums)};
    return finalizer->statistics && finalizer->bin_sums ? BALE_OK : bale_out_of_memory();
}

void bale_finalizer_free(bale_finalizer *finalizer)
{
    free(finalizer->statistics);
    free(finalizer->bin_sums);
}

bale_frame bale_frame_at(const bale_plan *plan, int64_t index)
{
    const int64_t step = index + 1 == plan->frames ? plan->steps : index * plan->every;
    return (bale_frame){.index = index, .step = step, .time = (double)step * plan->timestep};
}

bale_frame bale_frame_with(const bale_finalizer *finalizer, bale_frame frame, const uint64_t *accumulator)
{
    bale_accumulator_read(finalizer->layout, accumulator, finalizer->statistics, finalizer->bin_sums);
    frame.statistics = finalizer->statistics;
    frame.statistic_count = finalizer->layout->count;
    return frame;
}

static bale_status checked(const bale_sinks *sinks, size_t index, bale_status status)
{
    const bool is_callers = sinks->ends_with_callers && index + 1 == sinks->count;
    return status != BALE_OK && is_callers ? bale_fail(status, "the sink ended the run") : status;
}

bale_status bale_sinks_begin(const bale_sinks *sinks, bale_frame frame)
{
    for (size_t i = 0; i < sinks->count; i++)
        if (sinks->of[i].begin_frame)
            BALE_TRY(checked(sinks, i, sinks->of[i].begin_frame(sinks->of[i].context, &frame)));
    return BALE_OK;
}

bale_status bale_sinks_take(void *sinks, const bale_block *block)
{
    const bale_sinks *all = sinks;
    for (size_t i = 0; i < all->count; i++)
        if (all->of[i].take)
            BALE_TRY(checked(all, i, all->of[i].take(all->of[i].context, block)));
    return BALE_OK;
}

bale_status bale_sinks_end(const bale_sinks *sinks, bale_frame frame)
{
    for (size_t i = 0; i < sinks->count; i++)
        if (sinks->of[i].end_frame)
            BALE_TRY(checked(sinks, i, sinks->of[i].end_frame(sinks->of[i].context, &frame)));
    return BALE_OK;
}

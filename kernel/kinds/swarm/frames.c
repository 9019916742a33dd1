#include "kinds/swarm/frames.h"

#include <stdlib.h>

bale_status bale_clerk_prepare(bale_clerk *clerk, const bale_ledger_layout *layout)
{
    *clerk = (bale_clerk){layout, calloc(layout->count + 1, sizeof *clerk->statistics),
                          calloc(layout->bins + 1, sizeof *clerk->bin_sums)};
    return clerk->statistics && clerk->bin_sums ? BALE_OK : bale_out_of_memory();
}

void bale_clerk_free(bale_clerk *clerk)
{
    free(clerk->statistics);
    free(clerk->bin_sums);
}

bale_frame bale_frame_at(const bale_plan *plan, int64_t index)
{
    const int64_t step = index + 1 == plan->frames ? plan->steps : index * plan->every;
    return (bale_frame){.index = index, .step = step, .time = (double)step * plan->timestep};
}

bale_frame bale_frame_with(const bale_clerk *clerk, bale_frame frame, const uint64_t *ledger)
{
    bale_ledger_read(clerk->layout, ledger, clerk->statistics, clerk->bin_sums);
    frame.statistics = clerk->statistics;
    frame.statistic_count = clerk->layout->count;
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

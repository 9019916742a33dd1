/* A swarm as a C caller steps it. */
#include "swarm/swarm.h"

#include "swarm/sweep.h"

#include <inttypes.h>
#include <string.h>

bale_status bale_swarm_create(const bale_model *model, const bale_swarm_options *options, bale_swarm **swarm)
{
    if (!model || !swarm)
        return bale_null_argument();
    *swarm = NULL;
    const bale_swarm_options defaults = bale_swarm_defaults();
    bale_binding binding;
    bale_status status = bale_bind(model, options ? options : &defaults, &binding);
    if (status == BALE_OK) {
        bale_divide_swarm(&binding, 0, false);
        status = bale_swarm_allocate(&binding, swarm);
    }
    bale_binding_free(&binding);
    if (status == BALE_OK)
        status = bale_sweep_run(*swarm, &(bale_sweep){.frame_count = 1});
    if (status != BALE_OK) {
        bale_swarm_free(*swarm);
        *swarm = NULL;
    }
    return status;
}

bale_status bale_swarm_step(bale_swarm *swarm, int64_t steps)
{
    if (!swarm)
        return bale_null_argument();
    if (steps < 0 || steps > INT64_MAX - swarm->step)
        return bale_fail(BALE_EARGUMENT, "cannot run %" PRId64 " steps from step %" PRId64, steps, swarm->step);
    return bale_sweep_run(swarm, &(bale_sweep){.steps = {swarm->step + steps}, .frame_count = 1});
}

void bale_swarm_collect(const bale_swarm *swarm, size_t frame, uint64_t *accumulator)
{
    const bale_accumulator_layout *layout = &swarm->binding.layout;
    for (const bale_worker *worker = swarm->workers; worker < swarm->workers + swarm->binding.threads; worker++) {
        bale_accumulator_merge(layout, swarm->cumulative, bale_cumulative_accumulator(swarm, worker, frame));
        bale_accumulator_merge(layout, accumulator, bale_frame_accumulator(swarm, worker, frame));
        memset(bale_cumulative_accumulator(swarm, worker, frame), 0, 2 * layout->words * sizeof *accumulator);
    }
    bale_accumulator_merge(layout, accumulator, swarm->cumulative);
}

bale_status bale_swarm_statistics(bale_swarm *swarm, const bale_statistic **statistics, size_t *count)
{
    if (!swarm || !statistics || !count)
        return bale_null_argument();
    const bale_accumulator_layout *layout = &swarm->binding.layout;
    BALE_TRY(
        bale_sweep_run(swarm, &(bale_sweep){.steps = {swarm->step}, .frame_count = 1, .measuring = BALE_MEASURE_ALL}));
    memset(swarm->accumulator, 0, layout->words * sizeof *swarm->accumulator);
    bale_swarm_collect(swarm, 0, swarm->accumulator);
    bale_accumulator_read(layout, swarm->accumulator, swarm->statistics, swarm->bin_sums);
    *statistics = swarm->statistics;
    *count = layout->count;
    return BALE_OK;
}

uint64_t bale_swarm_capped_moves(const bale_swarm *swarm)
{
    uint64_t total = 0;
    for (int i = 0; swarm && i < swarm->binding.threads; i++)
        total += swarm->engine->report(swarm->workers[i].engine).capped_moves;
    return total;
}

size_t bale_swarm_size(const bale_swarm *swarm) { return swarm ? swarm->size : 0; }

int64_t bale_swarm_steps_done(const bale_swarm *swarm) { return swarm ? swarm->step : 0; }

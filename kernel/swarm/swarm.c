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
    const int64_t last = swarm->step + steps;
    do {
        const int64_t next = swarm->step + BALE_MIN(last - swarm->step, swarm->step_limit);
        BALE_TRY(bale_sweep_run(swarm, &(bale_sweep){.steps = {next}, .frame_count = 1}));
    } while (swarm->step < last);
    return BALE_OK;
}

void bale_swarm_clear_frame(const bale_swarm *swarm)
{
    const bale_accumulator_layout *layout = &swarm->binding.layout;
    memset(swarm->accumulator, 0, layout->slot_words * sizeof *swarm->accumulator);
    for (const bale_stat_slot *slot = layout->stat_slots; slot < layout->stat_slots + layout->count; slot++)
        if (slot->kind == BALE_HISTOGRAM)
            bale_clear_sparse(swarm->accumulator + slot->first_cell,
                              slot->cell_count * bale_cell_words(slot) * sizeof *swarm->accumulator);
}

void bale_swarm_collect(const bale_swarm *swarm, size_t frame, uint64_t *accumulator)
{
    const bale_accumulator_layout *layout = &swarm->binding.layout;
    for (const bale_worker *worker = swarm->workers; worker < swarm->workers + swarm->binding.threads; worker++) {
        bale_merge_slots(layout, swarm->cumulative, bale_cumulative_accumulator(swarm, worker, frame));
        bale_merge_slots(layout, accumulator, bale_frame_accumulator(swarm, worker, frame));
        memset(bale_cumulative_accumulator(swarm, worker, frame), 0, 2 * layout->slot_words * sizeof *accumulator);
    }
    bale_merge_slots(layout, accumulator, swarm->cumulative);
}

bale_status bale_swarm_statistics(bale_swarm *swarm, const bale_statistic **statistics, size_t *count)
{
    if (!swarm || !statistics || !count)
        return bale_null_argument();
    const bale_accumulator_layout *layout = &swarm->binding.layout;
    bale_swarm_clear_frame(swarm);
    BALE_TRY(
        bale_sweep_run(swarm, &(bale_sweep){.steps = {swarm->step}, .frame_count = 1, .measuring = BALE_MEASURE_ALL}));
    bale_swarm_collect(swarm, 0, swarm->accumulator);
    BALE_TRY(bale_check_volumes(layout, swarm->accumulator));
    bale_accumulator_read(layout, swarm->accumulator, swarm->statistics, swarm->bin_sums);
    *statistics = swarm->statistics;
    *count = layout->count;
    return BALE_OK;
}

bale_engine_report bale_swarm_report(const bale_swarm *swarm)
{
    bale_engine_report total = {0};
    for (int i = 0; swarm && i < swarm->binding.threads; i++) {
        const bale_engine_report own = swarm->engine->report(swarm->workers[i].engine);
        total.capped_moves += own.capped_moves;
        total.left_flow += own.left_flow;
    }
    return total;
}

uint64_t bale_swarm_capped_moves(const bale_swarm *swarm) { return bale_swarm_report(swarm).capped_moves; }
uint64_t bale_swarm_left_flow(const bale_swarm *swarm) { return bale_swarm_report(swarm).left_flow; }

size_t bale_swarm_size(const bale_swarm *swarm) { return swarm ? swarm->size : 0; }

int64_t bale_swarm_steps_done(const bale_swarm *swarm) { return swarm ? swarm->step : 0; }

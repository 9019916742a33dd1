/* A swarm as a C caller steps it. */
#include "swarm/swarm.h"

#include "base/host.h"
#include "base/interrupt.h"
#include "swarm/sweep.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#define SECONDS_PER_SLICE 0.1
#define SECONDS_OF_GRACE 3.0

enum { SLICE_GROWTH = 8, LONGEST_SLICE = 1 << 14 };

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

static bale_status sweep_whole(bale_swarm *swarm, bale_sweep *sweep)
{
    if (swarm->has_failed)
        return bale_fail(BALE_EARGUMENT, "this swarm cannot go on, since an earlier step failed or was given up");
    const bale_status status = bale_sweep_run(swarm, sweep);
    swarm->has_failed = status != BALE_OK;
    return status;
}

/* A step that is getting on is worth waiting for. */
static void renew_grace(void *context, double done)
{
    (void)done;
    bale_interrupt *interrupt = context;
    interrupt->deadline = isinf(interrupt->deadline) ? interrupt->deadline : bale_now() + interrupt->grace;
}

/* With an interrupt, it goes in slices, and stops between two. */
static bale_status take_steps(bale_swarm *swarm, int64_t steps, bale_interrupt *interrupt)
{
    if (steps < 0 || steps > INT64_MAX - swarm->step)
        return bale_fail(BALE_EARGUMENT, "cannot run %" PRId64 " steps from step %" PRId64, steps, swarm->step);
    const int64_t last = swarm->step + steps;
    do {
        if (interrupt && (bale_is_interrupted() || isfinite(interrupt->deadline)))
            return bale_stopped();
        const int64_t count = BALE_MIN(BALE_MIN(last - swarm->step, swarm->step_limit),
                                       interrupt ? BALE_MAX(swarm->slice, 1) : INT64_MAX);
        const double began = interrupt ? bale_now() : 0;
        BALE_TRY(sweep_whole(swarm, &(bale_sweep){.steps = {swarm->step + count},
                                                  .frame_count = 1,
                                                  .progress = interrupt ? renew_grace : NULL,
                                                  .context = interrupt}));
        if (interrupt && count > 0)
            swarm->slice = (int64_t)fmin((double)count * fmin(SECONDS_PER_SLICE / (bale_now() - began), SLICE_GROWTH),
                                         LONGEST_SLICE);
    } while (swarm->step < last);
    return BALE_OK;
}

bale_status bale_swarm_step(bale_swarm *swarm, int64_t steps)
{
    return swarm ? take_steps(swarm, steps, NULL) : bale_null_argument();
}

bale_status bale_swarm_step_until(bale_swarm *swarm, int64_t steps, bool (*should_stop)(void *context), void *context)
{
    if (!swarm)
        return bale_null_argument();
    if (!should_stop)
        return take_steps(swarm, steps, NULL);
    bale_interrupt interrupt;
    bale_interrupt_init(&interrupt, should_stop, context, SECONDS_OF_GRACE);
    bale_interrupt *outer = bale_swap_interrupt(&interrupt);
    const bale_status status = take_steps(swarm, steps, &interrupt);
    bale_swap_interrupt(outer);
    return status;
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
        sweep_whole(swarm, &(bale_sweep){.steps = {swarm->step}, .frame_count = 1, .measuring = BALE_MEASURE_ALL}));
    bale_swarm_collect(swarm, 0, swarm->accumulator);
    BALE_TRY(bale_check_volumes(layout, swarm->accumulator));
    bale_accumulator_read(layout, swarm->accumulator, swarm->statistics, swarm->bin_sums);
    *statistics = swarm->statistics;
    *count = layout->count;
    return BALE_OK;
}

bale_engine_report bale_swarm_report(const bale_swarm *swarm)
{
    bale_engine_report total = swarm ? swarm->earlier : (bale_engine_report){0};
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

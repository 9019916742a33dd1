#include "swarm/swarm.h"

#include "base/host.h"
#include "swarm/sweep.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* Below this, asking the system how much is free would cost more than it could save. */
#define UNCHECKED_BYTES (64.0 * BALE_MEBIBYTE)

static bale_precision storage_of(const bale_binding *binding)
{
    return binding->backend == BALE_BACKEND_REFERENCE ? BALE_F64 : binding->precision;
}

static bool is_kept(const bale_binding *binding, uint32_t column)
{
    if (column == BALE_COLUMN_STOPPED)
        return binding->syntax->stops;
    return column != BALE_COLUMN_TRAVELLED || binding->program->keeps_travelled;
}

static size_t kept_columns(const bale_binding *binding)
{
    return BALE_POSE_COLUMNS + binding->syntax->var_slots + (size_t)is_kept(binding, BALE_COLUMN_STOPPED) +
           (size_t)is_kept(binding, BALE_COLUMN_TRAVELLED);
}

/* Whole vectors, and an odd number of cache lines, so that the columns do not compete for the same sets of a cache. */
static size_t column_lines(const bale_binding *binding)
{
    const size_t per_line = BALE_CACHE_LINE / bale_real_size(storage_of(binding));
    return BALE_DIVIDE_UP((size_t)binding->turtles, per_line) | 1;
}

double bale_swarm_memory(const bale_binding *binding)
{
    return (double)column_lines(binding) * BALE_CACHE_LINE * (double)kept_columns(binding) +
           (double)binding->turtles * sizeof(uint64_t) +
           (double)binding->threads * (double)bale_machine_size(&binding->program->program);
}

static bale_status prepare_worker(const bale_binding *binding, bale_worker *worker)
{
    if (binding->backend == BALE_BACKEND_REFERENCE) {
        worker->reference = (bale_reference){.syntax = binding->syntax,
                                             .params = binding->params,
                                             .timestep = binding->timestep,
                                             .seed = binding->seed,
                                             .precision = binding->precision};
        return bale_reference_prepare(&worker->reference);
    }
    worker->machine = (bale_machine){.program = &binding->program->program,
                                     .values = binding->values,
                                     .shapes = binding->shapes,
                                     .seed = binding->seed,
                                     .backend = binding->backend,
                                     .precision = binding->precision};
    return bale_machine_prepare(&worker->machine);
}

static bale_status allocate_state(bale_swarm *swarm)
{
    const bale_binding *binding = &swarm->binding;
    const double needed = bale_swarm_memory(binding);
    const double available = needed > UNCHECKED_BYTES ? bale_free_memory() : needed;
    if (needed > available)
        return bale_fail(BALE_EMEMORY, "%" PRId64 " turtles need %s of memory, but only %s is free", binding->turtles,
                         bale_bytes_text(needed).text, bale_bytes_text(available).text);

    swarm->workers = bale_allocate_aligned((size_t)binding->threads, sizeof *swarm->workers);
    if (!swarm->workers)
        return bale_out_of_memory();
    memset(swarm->workers, 0, (size_t)binding->threads * sizeof *swarm->workers);
    swarm->columns = calloc(swarm->column_count, sizeof *swarm->columns);
    swarm->ids = bale_allocate_aligned(swarm->size, sizeof *swarm->ids);
    swarm->memory = bale_allocate_aligned(column_lines(binding), kept_columns(binding) * BALE_CACHE_LINE);
    if (!swarm->columns || !swarm->ids || !swarm->memory)
        return bale_fail(BALE_EMEMORY, "cannot allocate %s of memory for %" PRId64 " turtles",
                         bale_bytes_text(needed).text, binding->turtles);

    size_t placed = 0;
    for (uint32_t column = 0; column < swarm->column_count; column++)
        if (is_kept(binding, column))
            swarm->columns[column] = swarm->memory + placed++ * column_lines(binding) * BALE_CACHE_LINE;
    for (int i = 0; i < binding->threads; i++)
        BALE_TRY(prepare_worker(binding, &swarm->workers[i]));
    return BALE_OK;
}

bale_status bale_swarm_allocate(bale_binding *binding, bale_swarm **result)
{
    bale_swarm *swarm = malloc(sizeof *swarm);
    if (!swarm)
        return bale_out_of_memory();
    *swarm = (bale_swarm){.binding = *binding,
                          .storage = storage_of(binding),
                          .size = (size_t)binding->turtles,
                          .step = BALE_UNBORN,
                          .column_count = BALE_COLUMN_VARS + binding->syntax->var_slots};
    binding->values = binding->params = NULL;
    binding->shapes = NULL;
    const bale_status status = allocate_state(swarm);
    if (status == BALE_OK)
        *result = swarm;
    else
        bale_swarm_free(swarm);
    return status;
}

bale_status bale_swarm_create(const bale_model *model, const bale_swarm_options *options, bale_swarm **swarm)
{
    if (!model || !swarm)
        return bale_null_argument();
    *swarm = NULL;
    const bale_swarm_options defaults = bale_swarm_defaults();
    bale_binding binding;
    bale_status status = bale_bind(model, options ? options : &defaults, &binding);
    if (status == BALE_OK)
        status = bale_swarm_allocate(&binding, swarm);
    bale_binding_free(&binding);
    return status == BALE_OK ? bale_sweep_run(*swarm, &(bale_sweep){.to = 0}) : status;
}

void bale_swarm_free(bale_swarm *swarm)
{
    if (!swarm)
        return;
    for (int i = 0; swarm->workers && i < swarm->binding.threads; i++) {
        bale_machine_free(&swarm->workers[i].machine);
        bale_reference_free(&swarm->workers[i].reference);
    }
    free(swarm->workers);
    free(swarm->columns);
    free(swarm->ids);
    free(swarm->memory);
    bale_binding_free(&swarm->binding);
    free(swarm);
}

bale_status bale_swarm_step(bale_swarm *swarm, int64_t steps)
{
    if (!swarm)
        return bale_null_argument();
    if (steps < 0 || steps > INT64_MAX - swarm->step)
        return bale_fail(BALE_EARGUMENT, "cannot run %" PRId64 " steps from step %" PRId64, steps, swarm->step);
    return bale_sweep_run(swarm, &(bale_sweep){.to = swarm->step + steps});
}

size_t bale_swarm_size(const bale_swarm *swarm) { return swarm ? swarm->size : 0; }

int64_t bale_swarm_steps_done(const bale_swarm *swarm) { return swarm ? swarm->step : 0; }

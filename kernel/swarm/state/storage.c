/* A swarm's memory. */
#include "swarm/swarm.h"

#include "base/host.h"
#include "swarm/schedule.h"

#include <stdlib.h>
#include <string.h>

/* Below this, asking the system how much is free would cost more than it could save. */
#define UNCHECKED_BYTES (64.0 * BALE_MEBIBYTE)
/* Each batch reads all the slices of a grid again. To avoid that, turtles may take this much. */
#define MOST_HELD_FOR_GRIDS (4096.0 * BALE_MEBIBYTE)

enum {
    BLOCKS_PER_THREAD = 8,               /* at least, so that threads finish together */
    LARGEST_BLOCK = 1 << 16,             /* turtles: enough for efficient writes */
    BUFFER_BUDGET = 128 * BALE_MEBIBYTE, /* for all threads */
    BATCH_BUDGET = 96 * BALE_MEBIBYTE,
    ACCUMULATOR_BUDGET = BALE_MEBIBYTE / 4 /* for one thread, if it is to take several frames at once */
};

static bool is_clock(bale_word word) { return word == BALE_WORD_STEP || word == BALE_WORD_TIME; }

static bool is_kept(const bale_binding *binding, uint32_t column)
{
    if (column < BALE_POSE_COLUMNS || column >= BALE_COLUMN_VARS)
        return true;
    if (column < BALE_COLUMN_STOPPED)
        return column == BALE_COLUMN_TRAVELLED ? binding->program->keeps_travelled : binding->keeps_wraps;
    return binding->syntax->stops && (column == BALE_COLUMN_STOPPED ||
                                      (column < BALE_COLUMN_LIVE && bale_statistics_use(binding->syntax, is_clock)));
}

static size_t kept_columns(const bale_binding *binding)
{
    size_t count = binding->syntax->var_slots;
    for (uint32_t column = 0; column < BALE_COLUMN_VARS; column++)
        count += is_kept(binding, column);
    return count;
}

/* The first frame of a tally is most often empty, and its cells then take nothing. */
double bale_memory_of_totals(const bale_binding *binding)
{
    const bale_accumulator_layout *layout = &binding->layout;
    double words = ((double)bale_last_frame(binding->steps, binding->every) + 1) * (double)layout->words;
    for (const bale_stat_slot *slot = layout->stat_slots; slot < layout->stat_slots + layout->count; slot++)
        words -=
            slot->kind == BALE_TALLY && binding->steps > 0 ? (double)(slot->cell_count * bale_cell_words(slot)) : 0;
    return words * sizeof(uint64_t);
}

/* A checkpoint relies on this, so it may not depend on the threads or the machine. */
static bool do_batches_pay(const bale_binding *binding)
{
    const double turtles =
        (double)(binding->end_turtle - binding->first_turtle) * (double)(kept_columns(binding) + 1) * sizeof(double);
    if (binding->streams_grids && turtles < MOST_HELD_FOR_GRIDS)
        return false;
    return !bale_has_volumes(&binding->layout) ||
           bale_memory_of_totals(binding) <= turtles + (double)binding->layout.words * sizeof(uint64_t);
}

void bale_divide_swarm(bale_binding *binding, size_t row_bytes, bool may_batch)
{
    const size_t threads = (size_t)binding->threads;
    const size_t tile = bale_tile_lanes(bale_storage_of(binding));
    const bool stops = binding->syntax->stops;
    binding->held = BALE_MAX(binding->end_turtle - binding->first_turtle, 1);
    binding->frames_per_sweep = 1;
    binding->in_batches = may_batch && do_batches_pay(binding);
    if (binding->in_batches) {
        const size_t fitting = ACCUMULATOR_BUDGET / (2 * sizeof(uint64_t) * BALE_MAX(binding->layout.slot_words, 1));
        binding->frames_per_sweep = BALE_MAX(BALE_MIN(fitting, BALE_MOST_FRAMES_PER_SWEEP), 1);
        /* Every batch ends with adding up the threads' accumulators, which must not outweigh it. */
        const size_t share = (threads == 1 ? 1 : BLOCKS_PER_THREAD) * (size_t)BALE_LARGEST_COMPACTED_BLOCK;
        const size_t turtle_bytes = kept_columns(binding) * bale_real_size(bale_storage_of(binding)) + sizeof(uint64_t);
        const size_t wanted =
            BALE_MIN(threads * BALE_MAX(share, binding->layout.slot_words), BATCH_BUDGET / turtle_bytes);
        binding->held = BALE_MIN(binding->held, BALE_MAX(wanted / tile, threads) * tile);
    }
    size_t size = BALE_MIN(binding->held / (threads * BLOCKS_PER_THREAD), LARGEST_BLOCK);
    /* The last few turtles of each block run in a tile that is not full, so blocks are better few and large. */
    if (stops)
        size = BALE_MIN(binding->held / (threads == 1 ? 1 : threads * BLOCKS_PER_THREAD / 2),
                        BALE_LARGEST_COMPACTED_BLOCK);
    size = BALE_MIN(size, BUFFER_BUDGET / threads / BALE_MAX(row_bytes, 1));
    binding->block_size = BALE_MAX(size / tile, 1) * tile;
}

/* Whole vectors, and an odd number of cache lines, so that the columns do not compete for the same sets of a cache. */
static size_t column_lines(const bale_binding *binding)
{
    const size_t per_line = BALE_CACHE_LINE / bale_real_size(bale_storage_of(binding));
    return BALE_DIVIDE_UP(binding->held, per_line) | 1;
}

/* With a gap, so that no two threads write to one cache line. */
static size_t worker_words(const bale_binding *binding)
{
    return 2 * binding->frames_per_sweep * binding->layout.slot_words + BALE_CACHE_LINE / sizeof(uint64_t);
}

static size_t own_words(const bale_binding *binding)
{
    return binding->in_batches ? binding->layout.slot_words : binding->layout.words;
}

static size_t cached_cells(const bale_binding *binding)
{
    return binding->threads > 1 && bale_has_volumes(&binding->layout) ? BALE_CACHED_CELLS : 0;
}

double bale_swarm_memory(const bale_binding *binding)
{
    const double accumulators = (double)binding->threads * (double)worker_words(binding) +
                                (double)(own_words(binding) + binding->layout.slot_words) +
                                2.0 * (double)binding->layout.numbers;
    return (double)column_lines(binding) * BALE_CACHE_LINE * (double)kept_columns(binding) +
           (double)binding->held * (double)(sizeof(uint64_t) + binding->syntax->stops * sizeof(uint16_t)) +
           (double)binding->threads *
               (bale_engine_for(binding)->memory ? bale_engine_for(binding)->memory(binding) : 0) +
           accumulators * sizeof(uint64_t) + binding->grid_memory +
           (double)((size_t)binding->threads * cached_cells(binding) * sizeof(bale_cached_cell));
}

static bale_status prepare_worker(const bale_binding *binding, bale_worker *worker)
{
    worker->accumulators = bale_allocate_aligned(worker_words(binding), sizeof *worker->accumulators);
    worker->cell_writer.cache = cached_cells(binding) ? calloc(cached_cells(binding), sizeof(bale_cached_cell)) : NULL;
    if (!worker->accumulators || (cached_cells(binding) && !worker->cell_writer.cache))
        return bale_out_of_memory();
    memset(worker->accumulators, 0, worker_words(binding) * sizeof *worker->accumulators);
    const bale_engine *engine = bale_engine_for(binding);
    worker->engine = bale_allocate_aligned(engine->size + BALE_CACHE_LINE, 1); /* with a gap, as above */
    return worker->engine ? engine->init(memset(worker->engine, 0, engine->size), binding, &worker->cell_writer)
                          : bale_out_of_memory();
}

static bale_status allocate_state(bale_swarm *swarm)
{
    const bale_binding *binding = &swarm->binding;
    const double needed = bale_swarm_memory(binding);
    const double available = needed > UNCHECKED_BYTES ? bale_free_memory() : needed;
    if (needed > available)
        return bale_fail(BALE_EMEMORY, "%zu turtles%s need %s of memory, but only %s is free", binding->held,
                         bale_has_volumes(&binding->layout) ? " and their volumes" : "", bale_bytes_text(needed).text,
                         bale_bytes_text(available).text);

    swarm->workers = bale_allocate_aligned((size_t)binding->threads, sizeof *swarm->workers);
    if (!swarm->workers)
        return bale_out_of_memory();
    memset(swarm->workers, 0, (size_t)binding->threads * sizeof *swarm->workers);
    swarm->columns = calloc(swarm->column_count, sizeof *swarm->columns);
    swarm->ids = bale_allocate_aligned(binding->held, sizeof *swarm->ids);
    swarm->memory = bale_allocate_aligned(column_lines(binding), kept_columns(binding) * BALE_CACHE_LINE);
    if (binding->syntax->stops) {
        swarm->places = bale_allocate_aligned(binding->held, sizeof *swarm->places);
        swarm->blocks = calloc(BALE_DIVIDE_UP(binding->held, binding->block_size), sizeof *swarm->blocks);
    }
    swarm->accumulator =
        bale_allocate_zeros(own_words(binding) + binding->layout.slot_words + 1, sizeof *swarm->accumulator);
    swarm->statistics = calloc(binding->layout.count + 1, sizeof *swarm->statistics);
    swarm->bin_sums = calloc(binding->layout.numbers + 1, sizeof *swarm->bin_sums);
    if (!swarm->columns || !swarm->ids || !swarm->memory || !swarm->accumulator || !swarm->statistics ||
        !swarm->bin_sums || (binding->syntax->stops && (!swarm->places || !swarm->blocks)))
        return bale_fail(BALE_EMEMORY, "cannot allocate %s of memory for %zu turtles", bale_bytes_text(needed).text,
                         binding->held);

    swarm->cumulative = swarm->accumulator + own_words(binding);
    size_t placed = 0;
    for (uint32_t column = 0; column < swarm->column_count; column++)
        if (is_kept(binding, column))
            swarm->columns[column] = swarm->memory + placed++ * column_lines(binding) * BALE_CACHE_LINE;
    for (int i = 0; i < binding->threads; i++)
        BALE_TRY(prepare_worker(binding, &swarm->workers[i]));
    bale_swarm_restart(swarm, binding->first_turtle);
    return BALE_OK;
}

bale_status bale_swarm_allocate(bale_binding *binding, bale_swarm **result)
{
    bale_swarm *swarm = malloc(sizeof *swarm);
    if (!swarm)
        return bale_out_of_memory();
    *swarm = (bale_swarm){.binding = *binding,
                          .engine = bale_engine_for(binding),
                          .storage = bale_storage_of(binding),
                          .column_count = BALE_COLUMN_VARS + binding->syntax->var_slots};
    *binding = (bale_binding){.syntax = binding->syntax};
    const bale_status status = allocate_state(swarm);
    if (status == BALE_OK)
        *result = swarm;
    else
        bale_swarm_free(swarm);
    return status;
}

bale_status bale_swarm_restart_engines(bale_swarm *swarm)
{
    swarm->earlier = bale_swarm_report(swarm);
    for (bale_worker *worker = swarm->workers; worker < swarm->workers + swarm->binding.threads; worker++) {
        swarm->engine->free(worker->engine);
        BALE_TRY(
            swarm->engine->init(memset(worker->engine, 0, swarm->engine->size), &swarm->binding, &worker->cell_writer));
    }
    return BALE_OK;
}

void bale_swarm_restart(bale_swarm *swarm, size_t first)
{
    const bale_binding *binding = &swarm->binding;
    swarm->first = first;
    swarm->size = BALE_MIN(binding->held, binding->end_turtle - first);
    swarm->step = BALE_NOT_STARTED;
    swarm->step_limit = binding->streams_grids ? 1 : INT64_MAX;
    memset(swarm->cumulative, 0, binding->layout.slot_words * sizeof *swarm->cumulative);
}

void bale_swarm_free_keeping_binding(bale_swarm *swarm, bale_binding *binding)
{
    if (!swarm)
        return;
    *binding = swarm->binding;
    swarm->binding = (bale_binding){.syntax = binding->syntax, .threads = binding->threads};
    bale_swarm_free(swarm);
}

void bale_swarm_free(bale_swarm *swarm)
{
    if (!swarm)
        return;
    for (int i = 0; swarm->workers && i < swarm->binding.threads; i++) {
        if (swarm->workers[i].engine)
            swarm->engine->free(swarm->workers[i].engine);
        free(swarm->workers[i].engine);
        free(swarm->workers[i].accumulators);
        free(swarm->workers[i].cell_writer.cache);
    }
    free(swarm->workers);
    free(swarm->columns);
    free(swarm->ids);
    free(swarm->places);
    free(swarm->blocks);
    free(swarm->memory);
    free(swarm->accumulator);
    free(swarm->statistics);
    free(swarm->bin_sums);
    bale_binding_free(&swarm->binding);
    free(swarm);
}

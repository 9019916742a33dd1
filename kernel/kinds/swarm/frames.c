#include "kinds/swarm/frames.h"

#include "base/hash.h"
#include "base/memory.h"
#include "base/volume.h"
#include "lang/swarm/syntax.h"
#include "simd/backend.h"
#include "swarm/schedule.h"

#include <stdlib.h>
#include <string.h>

bale_status bale_finalizer_prepare(bale_finalizer *finalizer, const bale_accumulator_layout *layout)
{
    *finalizer = (bale_finalizer){layout, calloc(layout->count + 1, sizeof *finalizer->statistics),
                                  calloc(layout->numbers + 1, sizeof *finalizer->bin_sums)};
    return finalizer->statistics && finalizer->bin_sums ? BALE_OK : bale_out_of_memory();
}

void bale_finalizer_free(bale_finalizer *finalizer)
{
    free(finalizer->statistics);
    free(finalizer->bin_sums);
}

bale_frame bale_frame_at(const bale_plan *plan, int64_t index)
{
    const int64_t step = plan->first_step + bale_step_of_frame(plan->steps, plan->every, index);
    return (bale_frame){.index = index, .step = step, .time = bale_time_at(step, plan->timestep)};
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

size_t bale_checksum_blocks(const bale_plan *plan) { return BALE_DIVIDE_UP((size_t)plan->kept, BALE_CHECKSUM_BLOCK); }

static size_t sum_count(const bale_checksums *checksums)
{
    return checksums->plan->field_count * bale_checksum_blocks(checksums->plan);
}

bale_status bale_checksums_create(bale_checksums *checksums, const bale_plan *plan, uint64_t first_id)
{
    *checksums = (bale_checksums){.plan = plan, .first_id = first_id};
    checksums->sums = calloc(sum_count(checksums) + 1, sizeof *checksums->sums);
    return checksums->sums ? BALE_OK : bale_out_of_memory();
}

void bale_checksums_free(bale_checksums *checksums) { free(checksums->sums); }

static bale_status begin_frame(void *context, const bale_frame *frame)
{
    const bale_checksums *checksums = context;
    (void)frame;
    memset(checksums->sums, 0, sum_count(checksums) * sizeof *checksums->sums);
    return BALE_OK;
}

static bale_status take(void *context, const bale_block *block)
{
    const bale_checksums *checksums = context;
    const bale_plan *plan = checksums->plan;
    const size_t end = block->first + block->count;
    for (size_t i = 0; i < plan->field_count; i++) {
        const bale_field field = plan->fields[i];
        const size_t row_bytes = (size_t)field.width * bale_real_size(plan->store);
        const uint64_t seed = bale_hash_bytes(field.name, strlen(field.name), (uint64_t)block->frame.step);
        for (size_t first = block->first; first < end;) {
            const size_t count = BALE_MIN(end - first, BALE_CHECKSUM_BLOCK - first % BALE_CHECKSUM_BLOCK);
            const char *rows = (const char *)block->rows[i] + (first - block->first) * row_bytes;
            const uint64_t sum = bale_hash_rows(rows, row_bytes, count, seed, checksums->first_id + first);
            uint64_t *total = &checksums->sums[i * bale_checksum_blocks(plan) + first / BALE_CHECKSUM_BLOCK];
            __atomic_fetch_add(total, sum, __ATOMIC_RELAXED);
            first += count;
        }
    }
    return BALE_OK;
}

uint64_t bale_hash_of_cells(const char *name, int64_t step, uint64_t checksum)
{
    return checksum * (bale_hash_bytes(name, strlen(name), (uint64_t)step) | 1);
}

static uint64_t hash_statistic(const bale_statistic *s, int64_t step)
{
    const uint64_t totals[] = {s->n, s->not_finite, s->below, s->above};
    uint64_t hash = bale_hash_bytes(s->name, strlen(s->name), (uint64_t)step);
    hash = bale_hash_bytes(totals, sizeof totals, hash);
    if (*s->cells.size)
        return bale_hash_bytes((const uint64_t[]){s->outside, s->tiny, s->magnitude}, 3 * sizeof(uint64_t), hash) +
               bale_hash_of_cells(s->name, step, bale_checksum_of_volume(s));
    hash = bale_hash_bytes(s->counts, s->bins * sizeof *s->counts, hash);
    return bale_hash_bytes(s->exact, s->exact_words * sizeof *s->exact, hash);
}

uint64_t bale_hash_statistics(const bale_frame *frame)
{
    uint64_t sum = 0;
    for (size_t i = 0; i < frame->statistic_count; i++)
        sum += hash_statistic(&frame->statistics[i], frame->step);
    return sum;
}

static bale_status end_frame(void *context, const bale_frame *frame)
{
    bale_checksums *checksums = context;
    checksums->digest += bale_hash_statistics(frame);
    for (size_t i = 0; i < sum_count(checksums); i++)
        checksums->digest += checksums->sums[i];
    return BALE_OK;
}

bale_sink bale_checksums_sink(bale_checksums *checksums)
{
    return (bale_sink){checksums, begin_frame, take, end_frame};
}

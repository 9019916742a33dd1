/* A merged swarm has the sums of its shards' accumulators. */
#include "run/merge.h"

#include "kinds/swarm/file.h"
#include "kinds/swarm/kind.h"
#include "kinds/swarm/replay.h"
#include "store/provenance.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    const bale_shards *shards;
    bale_stored_swarm first; /* which has the fields and the layout */
    bale_plan plan;
    bale_checksums checksums;
    bale_swarm_file *file;
    size_t frames_per_read;
    uint64_t *sums, *accumulators;
} merger;

/* A shard's digest, less the hashes of its statistics, is what its rows add to the whole's. */
static bale_status add_shard(merger *m, const bale_shard *shard, int64_t first, size_t count)
{
    const bale_accumulator_layout *layout = &m->first.layout;
    bale_h5 h5;
    if (bale_h5_open(&h5, shard->path) == BALE_OK)
        bale_read_accumulators(&h5, layout, first, count, m->accumulators);
    for (size_t i = 0; i < count && h5.status == BALE_OK; i++) /* straight to the sums, since a volume may be huge */
        m->checksums.digest -=
            bale_read_cells(&h5, layout, bale_frame_at(&m->plan, first + (int64_t)i), m->sums + i * layout->words);
    BALE_TRY(bale_h5_close(&h5));
    for (size_t i = 0; i < count; i++) {
        const uint64_t *accumulator = m->accumulators + i * layout->words;
        const bale_frame frame =
            bale_frame_with(&m->first.finalizer, bale_frame_at(&m->plan, first + (int64_t)i), accumulator);
        m->checksums.digest -= bale_hash_statistics(&frame);
        bale_merge_slots(layout, m->sums + i * layout->words, accumulator);
    }
    return BALE_OK;
}

static bale_status merge_frames(merger *m)
{
    const size_t words = m->first.layout.words;
    const bale_sinks sinks = {{bale_checksums_sink(&m->checksums), bale_swarm_file_sink(m->file)}, .count = 2};
    for (int64_t first = 0; first < m->plan.frames; first += (int64_t)m->frames_per_read) {
        const size_t count = BALE_MIN((size_t)(m->plan.frames - first), m->frames_per_read);
        bale_clear_sparse(m->sums, count * words * sizeof *m->sums);
        for (size_t i = 0; words > 0 && i < m->shards->count; i++)
            BALE_TRY(add_shard(m, &m->shards->of[i], first, count));
        for (size_t i = 0; i < count; i++) {
            const bale_frame frame = bale_frame_at(&m->plan, first + (int64_t)i);
            BALE_TRY(bale_check_volumes(&m->first.layout, m->sums + i * words));
            BALE_TRY(bale_sinks_begin(&sinks, frame));
            BALE_TRY(bale_sinks_end(&sinks, bale_frame_with(&m->first.finalizer, frame, m->sums + i * words)));
        }
    }
    return BALE_OK;
}

static bale_status merge(merger *m, bale_output *output, bale_file_info *whole)
{
    const bale_shards *shards = m->shards;
    const size_t words = m->first.layout.words;
    m->plan = m->first.plan;
    m->plan.turtles = whole->turtles = whole->all_turtles;
    m->plan.kept = whole->kept = whole->all_kept;
    m->plan.parts = whole->parts = bale_parts_for(whole->kept, whole->asked_parts);
    BALE_TRY(bale_check_swarm_parts(&m->plan));
    BALE_TRY(bale_checksums_create(&m->checksums, &m->plan, whole->first_id));
    whole->not_finite = whole->capped_moves = whole->running = whole->strays = whole->left_flow = 0;
    for (const bale_shard *shard = shards->of; shard < shards->of + shards->count; shard++) {
        whole->not_finite += shard->info->not_finite;
        whole->capped_moves += shard->info->capped_moves;
        whole->running += shard->info->running;
        whole->left_flow += shard->info->left_flow;
        whole->strays += shard->info->strays;
        m->checksums.digest += bale_digest_of(shard->info);
    }
    m->frames_per_read = bale_frames_per_read(&m->plan, (double)words * sizeof(uint64_t));
    m->sums = calloc(2 * m->frames_per_read * words + 1, sizeof *m->sums);
    if (!m->sums)
        return bale_out_of_memory();
    m->accumulators = m->sums + m->frames_per_read * words;
    BALE_TRY(bale_swarm_file_open(&(bale_swarm_contents){output, whole, &m->first.layout, &m->checksums,
                                                         .shards = shards, .walls_of = shards->of->path},
                                  &m->file));
    return merge_frames(m);
}

bale_status bale_merge_swarm(bale_output *output, const bale_shards *shards, bale_file_info *whole)
{
    merger m = {.shards = shards};
    bale_status status = bale_stored_swarm_open(&m.first, shards->of->path, shards->of->info);
    if (status == BALE_OK)
        status = merge(&m, output, whole);
    status = bale_swarm_file_close(m.file, status);
    bale_checksums_free(&m.checksums);
    free(m.sums);
    return bale_stored_swarm_close(&m.first, status);
}

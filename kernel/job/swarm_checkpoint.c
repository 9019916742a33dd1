/* A swarm's checkpoint. Its turtles are in the order of their ids, so that it does not depend on the threads. */
#include "job/swarm_shard.h"

#include <string.h>

enum { TURTLES_PER_WRITE = 1 << 12 };

typedef struct {
    uint64_t first, size; /* of the batch. All the turtles before it have been through every frame. */
    int64_t step, next_frame;
    uint64_t digest;
    bale_faults faults;
} place;

static void carry_column(bale_archive *archive, const bale_swarm *swarm, uint32_t column)
{
    const size_t size = bale_real_size(swarm->storage);
    if (bale_is_loading(archive) || !swarm->places) {
        bale_carry(archive, swarm->columns[column], swarm->size * size);
        return;
    }
    char values[TURTLES_PER_WRITE * sizeof(double)];
    for (size_t first = 0; first < swarm->size; first += TURTLES_PER_WRITE) {
        const size_t count = BALE_MIN(swarm->size - first, TURTLES_PER_WRITE);
        for (size_t i = 0; i < count; i++)
            memcpy(values + i * size, bale_swarm_cell(swarm, column, bale_swarm_slot(swarm, first + i)), size);
        bale_carry(archive, values, count * size);
    }
}

/* The rest of the lasting ledger is of turtles that have stopped, which enter it again when they are revived. */
static void carry_tallies(bale_archive *archive, const bale_swarm *swarm)
{
    const bale_ledger_layout *layout = &swarm->binding.layout;
    if (!bale_is_loading(archive))
        bale_swarm_collect(swarm, 0, swarm->ledger); /* the events since the last frame */
    for (const bale_account *account = layout->accounts; account < layout->accounts + layout->count; account++)
        if (account->kind == BALE_TALLY)
            bale_carry(archive, swarm->lasting + account->offset,
                       (bale_exact_row(account, bale_exact_rows(account)) - account->offset) * sizeof *swarm->lasting);
}

static void make_swarm(bale_archive *archive, bale_swarm_shard *shard, const place *at)
{
    bale_binding *binding = &shard->job->binding;
    const bale_plan *plan = &shard->job->plan;
    const bool is_within = at->first >= binding->first_turtle && at->first <= binding->end_turtle &&
                           at->size <= binding->end_turtle - at->first;
    if (!bale_archive_require(archive, is_within && at->step >= BALE_UNBORN && at->next_frame >= 0 &&
                                           at->next_frame < plan->frames &&
                                           at->step <= bale_frame_at(plan, at->next_frame).step &&
                                           bale_faults_fit(&at->faults, binding->syntax)))
        return;
    binding->held = BALE_MAX(binding->held, at->size); /* more threads may have made the batch larger */
    archive->status = bale_swarm_allocate(binding, &shard->swarm);
    if (archive->status != BALE_OK)
        return;
    shard->swarm->first = at->first;
    shard->swarm->size = at->size;
    shard->swarm->step = at->step;
    shard->next_frame = at->next_frame;
    shard->checksums.digest = at->digest;
    shard->sums.faults = at->faults;
}

/* Format 1 knew of no images, so it has a turtle that is in one as outside. */
static void forget_sides_of_images(const bale_swarm *swarm)
{
    const bale_walls *walls = &swarm->binding.walls;
    for (size_t i = 0; i < walls->count; i++)
        if (walls->of[i].rule.action == BALE_PASS && walls->of[i].image == 2)
            memset(swarm->columns[BALE_COLUMN_VARS + walls->of[i].rule.side], 0,
                   swarm->size * bale_real_size(swarm->storage));
}

void bale_carry_swarm_shard(bale_archive *archive, void *shard)
{
    bale_swarm_shard *own = shard;
    place at = {0};
    if (!bale_is_loading(archive)) {
        at = (place){own->swarm->first, own->swarm->size,      own->swarm->step,
                     own->next_frame,   own->checksums.digest, own->sums.faults};
        at.faults.capped_moves += bale_swarm_capped_moves(own->swarm);
    }
    bale_carry(archive, &at, archive->format > 1 ? sizeof at : offsetof(place, faults.running));
    if (bale_is_loading(archive))
        make_swarm(archive, own, &at);
    if (own->totals)
        bale_carry(archive, own->totals, (size_t)own->job->plan.frames * own->layout.words * sizeof *own->totals);
    if (archive->status != BALE_OK || at.step == BALE_UNBORN)
        return;
    for (uint32_t column = 0; column < own->swarm->column_count; column++)
        if (own->swarm->columns[column])
            carry_column(archive, own->swarm, column);
    carry_tallies(archive, own->swarm);
    if (!bale_is_loading(archive) || archive->status != BALE_OK)
        return;
    if (archive->format == 1)
        forget_sides_of_images(own->swarm);
    bale_swarm_revive(own->swarm);
}

/* A swarm's checkpoint. Its turtles are in the order of their ids, so that it does not depend on the threads. */
#include "kinds/swarm/shard.h"

#include <string.h>

enum { TURTLES_PER_WRITE = 1 << 12 };

typedef struct {
    uint64_t first, size; /* of the batch. All the turtles before it have been through every frame. */
    int64_t step, next_frame;
    uint64_t digest;
    bale_faults faults;
} place;

void bale_serialize_faults(bale_checkpoint *checkpoint, const char *group, bale_faults *faults)
{
    bale_begin_group(checkpoint, group, 1);
    BALE_RECORD(checkpoint, "poses_not_finite", faults->poses_not_finite);
    BALE_RECORD(checkpoint, "vars_not_finite", faults->vars_not_finite);
    BALE_RECORD(checkpoint, "capped_moves", faults->capped_moves);
    BALE_RECORD(checkpoint, "var", faults->var);
    BALE_RECORD(checkpoint, "left_out", faults->left_out);
    BALE_RECORD(checkpoint, "running", faults->running);
    BALE_RECORD(checkpoint, "strays", faults->strays);
    BALE_RECORD(checkpoint, "rounding_error", faults->rounding.error);
    BALE_RECORD(checkpoint, "rounding_statement", faults->rounding.statement);
}

static void carry_column(bale_checkpoint *checkpoint, const bale_swarm *swarm, uint32_t column)
{
    const size_t size = bale_real_size(swarm->storage);
    if (bale_is_loading(checkpoint) || !swarm->places) {
        bale_record(checkpoint, bale_numbered("column", column).text, swarm->columns[column], swarm->size * size);
        return;
    }
    bale_begin_record(checkpoint, bale_numbered("column", column).text, swarm->size * size);
    char values[TURTLES_PER_WRITE * sizeof(double)];
    for (size_t first = 0; first < swarm->size; first += TURTLES_PER_WRITE) {
        const size_t count = BALE_MIN(swarm->size - first, TURTLES_PER_WRITE);
        for (size_t i = 0; i < count; i++)
            memcpy(values + i * size, bale_swarm_cell(swarm, column, bale_swarm_slot(swarm, first + i)), size);
        bale_record_bytes(checkpoint, values, count * size);
    }
}

/* The rest of the lasting ledger is of turtles that have stopped, which enter it again when they are revived. */
static void carry_tallies(bale_checkpoint *checkpoint, const bale_swarm *swarm)
{
    const bale_ledger_layout *layout = &swarm->binding.layout;
    if (!bale_is_loading(checkpoint))
        bale_swarm_collect(swarm, 0, swarm->ledger); /* the events since the last frame */
    for (const bale_account *account = layout->accounts; account < layout->accounts + layout->count; account++)
        if (account->kind == BALE_TALLY)
            bale_record(checkpoint, bale_numbered("tally", (size_t)(account - layout->accounts)).text,
                        swarm->lasting + account->offset,
                        (bale_exact_row(account, bale_exact_rows(account)) - account->offset) * sizeof *swarm->lasting);
}

static void make_swarm(bale_checkpoint *checkpoint, bale_swarm_shard *shard, const place *at)
{
    bale_binding *binding = &shard->job->binding;
    const bale_plan *plan = &shard->job->plan;
    const bool is_within = at->first >= binding->first_turtle && at->first <= binding->end_turtle &&
                           at->size <= binding->end_turtle - at->first;
    if (!bale_checkpoint_require(checkpoint, is_within && at->step >= BALE_UNBORN && at->next_frame >= 0 &&
                                                 at->next_frame < plan->frames &&
                                                 at->step <= bale_frame_at(plan, at->next_frame).step &&
                                                 bale_faults_fit(&at->faults, binding->syntax)))
        return;
    binding->held = BALE_MAX(binding->held, at->size); /* more threads may have made the batch larger */
    checkpoint->status = bale_swarm_allocate(binding, &shard->swarm);
    if (checkpoint->status != BALE_OK)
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

void bale_carry_swarm_shard(bale_checkpoint *checkpoint, void *shard)
{
    bale_swarm_shard *own = shard;
    place at = {0};
    if (!bale_is_loading(checkpoint)) {
        at = (place){own->swarm->first, own->swarm->size,      own->swarm->step,
                     own->next_frame,   own->checksums.digest, own->sums.faults};
        at.faults.capped_moves += bale_swarm_capped_moves(own->swarm);
    }
    bale_begin_group(checkpoint, "swarm", 1);
    BALE_RECORD(checkpoint, "first", at.first);
    BALE_RECORD(checkpoint, "size", at.size);
    BALE_RECORD(checkpoint, "step", at.step);
    BALE_RECORD(checkpoint, "next_frame", at.next_frame);
    BALE_RECORD(checkpoint, "digest", at.digest);
    bale_serialize_faults(checkpoint, "faults", &at.faults);
    bale_begin_group(checkpoint, "swarm", 1);
    if (bale_is_loading(checkpoint))
        make_swarm(checkpoint, own, &at);
    if (own->totals)
        bale_record(checkpoint, "totals", own->totals,
                    (size_t)own->job->plan.frames * own->layout.words * sizeof *own->totals);
    if (checkpoint->status != BALE_OK || at.step == BALE_UNBORN)
        return;
    for (uint32_t column = 0; column < own->swarm->column_count; column++)
        if (own->swarm->columns[column])
            carry_column(checkpoint, own->swarm, column);
    carry_tallies(checkpoint, own->swarm);
    if (!bale_is_loading(checkpoint) || checkpoint->status != BALE_OK)
        return;
    if (checkpoint->is_format_1)
        forget_sides_of_images(own->swarm);
    bale_swarm_revive(own->swarm);
}

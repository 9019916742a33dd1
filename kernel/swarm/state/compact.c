/* Keeps a block's live turtles at its front, at the cost of one swap for each stop. A round is the steps between two
 * compactions. */
#include "swarm/swarm.h"

enum { SHORTEST_ROUND = 4 /* steps, which one block of random values serves */, LONGEST_ROUND = 1024 };
enum { INSTRUCTIONS_PER_ROUND = 8 }; /* what copying a tile in and out costs */

void bale_block_begin(const bale_swarm *swarm, size_t first, size_t count)
{
    *bale_block_at(swarm, first) = (bale_block_state){(uint32_t)count, (uint32_t)count, SHORTEST_ROUND};
    for (size_t i = 0; i < count; i++)
        swarm->places[first + i] = (uint16_t)i;
}

/* Each turtle that stops wastes half a round. The best length makes that waste equal to the cost of the round. */
static uint32_t next_round(const bale_swarm *swarm, const bale_block_state *block, size_t stopped)
{
    const uint32_t *entries = swarm->binding.program->program.entries;
    const size_t waste = stopped * block->round * (entries[BALE_SECTION_STATISTICS] - entries[BALE_SECTION_STEPS]) / 2;
    const size_t cost = (size_t)block->live * INSTRUCTIONS_PER_ROUND;
    if (waste > 2 * cost)
        return BALE_MAX(block->round / 2, SHORTEST_ROUND);
    return 2 * waste < cost ? BALE_MIN(block->round * (stopped ? 2 : 4), LONGEST_ROUND) : block->round;
}

void bale_block_compact(const bale_swarm *swarm, size_t first, int64_t steps_run)
{
    bale_block_state *block = bale_block_at(swarm, first);
    block->round = swarm->keeps_order ? LONGEST_ROUND : block->round;
    if (block->live == 0 || swarm->keeps_order)
        return;
    const bale_row_kernels *kernels = bale_row_kernels_of(swarm);
    uint16_t holes[BALE_LARGEST_COMPACTED_BLOCK];
    uint16_t fillers[BALE_LARGEST_COMPACTED_BLOCK / 2];
    const void *flags = bale_swarm_cell(swarm, BALE_COLUMN_STOPPED, first);
    const uint32_t stopped = (uint32_t)kernels->list(flags, 0, block->live, true, holes);
    const size_t swaps = kernels->list(flags, block->live - stopped, block->live, false, fillers);
    for (uint32_t column = 0; swaps > 0 && column < swarm->column_count; column++)
        if (swarm->columns[column])
            kernels->swap(bale_swarm_cell(swarm, column, first), holes, fillers, swaps);
    uint64_t *ids = swarm->ids + first;
    const uint64_t first_id = swarm->binding.first_id + swarm->first;
    for (size_t i = 0; i < swaps; i++) {
        const uint64_t id = ids[holes[i]];
        ids[holes[i]] = ids[fillers[i]];
        ids[fillers[i]] = id;
        swarm->places[id - first_id] = fillers[i];
        swarm->places[ids[holes[i]] - first_id] = holes[i];
    }

    if (steps_run > 0)
        block->round = next_round(swarm, block, (size_t)stopped * block->round / (size_t)steps_run);
    block->live -= stopped;
}

void bale_swarm_reindex(const bale_swarm *swarm)
{
    for (size_t i = 0; i < swarm->size; i++)
        swarm->ids[i] = swarm->binding.first_id + swarm->first + i;
    for (size_t first = 0; swarm->blocks && first < swarm->size; first += swarm->binding.block_size) {
        bale_block_begin(swarm, first, BALE_MIN(swarm->size - first, swarm->binding.block_size));
        bale_block_compact(swarm, first, 0);
    }
}

/* Each swap puts one turtle in its place. */
void bale_swarm_keep_order(bale_swarm *swarm)
{
    const uint64_t first_id = swarm->binding.first_id + swarm->first;
    if (swarm->keeps_order)
        return;
    for (size_t slot = 0; swarm->blocks && slot < swarm->size; slot++) {
        const size_t first = slot - slot % swarm->binding.block_size;
        for (size_t home; (home = swarm->ids[slot] - first_id) != slot;) {
            for (uint32_t column = 0; column < swarm->column_count; column++)
                if (swarm->columns[column])
                    bale_row_kernels_of(swarm)->swap(bale_swarm_cell(swarm, column, first),
                                                     &(uint16_t){(uint16_t)(slot - first)},
                                                     &(uint16_t){(uint16_t)(home - first)}, 1);
            swarm->ids[slot] = swarm->ids[home];
            swarm->ids[home] = first_id + home;
        }
    }
    swarm->keeps_order = true;
    bale_swarm_reindex(swarm);
}

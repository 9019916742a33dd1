/* Keeps a block's live turtles at its front. Only those that must move do, so it costs one swap for each stop. */
#include "swarm/sweep.h"

enum { SHORTEST_ROUND = 4 /* steps, which one block of random values serves */, LONGEST_ROUND = 128 };

void bale_block_begin(const bale_swarm *swarm, size_t first, size_t count)
{
    *bale_block_at(swarm, first) = (bale_block_state){(uint32_t)count, (uint32_t)count, SHORTEST_ROUND};
    for (size_t i = 0; i < count; i++)
        swarm->places[first + i] = (uint16_t)i;
}

void bale_block_compact(const bale_swarm *swarm, size_t first)
{
    bale_block_state *block = bale_block_at(swarm, first);
    if (block->live == 0)
        return;
    const bale_row_kernels *kernels = bale_row_kernels_of(swarm);
    uint16_t holes[BALE_LARGEST_MORTAL_BLOCK];
    uint16_t fillers[BALE_LARGEST_MORTAL_BLOCK / 2];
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

    /* A round costs about a step, and wastes half its length for each turtle that stops in it. */
    const size_t waste = (size_t)stopped * block->round;
    if (waste > 4 * (size_t)block->live && block->round > SHORTEST_ROUND)
        block->round /= 2;
    else if (waste < block->live && block->round < LONGEST_ROUND)
        block->round *= 2;
    block->live -= stopped;
}

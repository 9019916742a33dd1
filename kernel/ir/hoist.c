/* Moves each value out of the loops in which it does not change. A loop is known by the index of its first
 * instruction, so of two loops around the same place, the inner has the larger. */
#include "ir/ir.h"

#include "base/memory.h"

#include <stdlib.h>

typedef struct {
    const bale_ir *ir;
    uint32_t *next_write; /* by instruction */
    uint32_t *last_write; /* by column */
    uint32_t *home;       /* by instruction: the innermost loop in which its value changes */
    uint32_t *anchor;     /* by instruction: the loop that it is to stand before, or itself */
    uint32_t *place;      /* by anchor: where the next instruction with that anchor goes */
} hoisting;

/* The loop directly inside `outer`, on the way in to `inner`. */
static uint32_t loop_within(const bale_ir *ir, uint32_t outer, uint32_t inner)
{
    while (ir->code[inner].loop != outer)
        inner = ir->code[inner].loop;
    return inner;
}

static uint32_t home_of(const hoisting *h, uint32_t index)
{
    const bale_ir *ir = h->ir;
    const bale_instruction *instruction = &ir->code[index];
    uint32_t home = instruction->loop;
    if (bale_has_effect(instruction) || instruction->opcode == BALE_OP_DRAW ||
        instruction->opcode == BALE_OP_RANDOM_POINT || instruction->opcode == BALE_OP_ITERATION)
        return home;
    if (instruction->opcode == BALE_OP_STEP || instruction->opcode == BALE_OP_TIME)
        return loop_within(ir, 0, home);
    if (instruction->opcode == BALE_OP_LOAD) {
        while (home && h->last_write[instruction->column] < home && h->next_write[index] > ir->code[home].partner)
            home = ir->code[home].loop;
        return home;
    }
    home = 0;
    for (size_t k = 0; k < instruction->input_count; k++)
        home = BALE_MAX(home, h->home[ir->values[instruction->operands[k]].definition]);
    return home;
}

/* Most moves hit nothing, so what only a hit needs stays in its loop. */
static uint32_t hit_loop_around(const bale_ir *ir, uint32_t index)
{
    uint32_t loop = ir->code[index].loop;
    while (loop && ir->code[loop].opcode != BALE_OP_HITS)
        loop = ir->code[loop].loop;
    return loop;
}

static void choose_anchors(const hoisting *h)
{
    for (uint32_t i = 1; i < h->ir->code_count; i++) {
        const bale_instruction *instruction = &h->ir->code[i];
        const uint32_t home = home_of(h, i);
        const uint32_t hit_loop = hit_loop_around(h->ir, i);
        h->home[i] = BALE_MAX(home, hit_loop);
        h->anchor[i] = h->home[i] == instruction->loop ? i : loop_within(h->ir, h->home[i], instruction->loop);
        const bale_column_range written = bale_columns_written(instruction);
        for (uint32_t column = written.first; column < written.end; column++)
            h->last_write[column] = i;
    }
}

/* A counting sort by anchor, with each anchor after the instructions that come to it. */
static void reorder(const hoisting *h, bale_instruction *sorted)
{
    const uint32_t count = h->ir->code_count;
    for (uint32_t i = 0; i < count; i++)
        h->place[h->anchor[i] + 1]++;
    for (uint32_t i = 1; i <= count; i++)
        h->place[i] += h->place[i - 1];
    for (uint32_t i = 0; i < count; i++)
        if (h->anchor[i] != i)
            sorted[h->place[h->anchor[i]]++] = h->ir->code[i];
    for (uint32_t i = 0; i < count; i++)
        if (h->anchor[i] == i)
            sorted[h->place[i]] = h->ir->code[i];
}

bale_status bale_ir_hoist(bale_ir *ir)
{
    const hoisting h = {.ir = ir,
                        .next_write = bale_ir_next_writes(ir),
                        .last_write = calloc(ir->column_count, sizeof(uint32_t)),
                        .home = calloc(ir->code_count, sizeof(uint32_t)),
                        .anchor = calloc(ir->code_count, sizeof(uint32_t)),
                        .place = calloc(ir->code_count + 1, sizeof(uint32_t))};
    bale_instruction *spare = calloc(ir->code_count, sizeof *spare);
    const bool allocated = h.next_write && h.last_write && h.home && h.anchor && h.place && spare;
    if (allocated) {
        choose_anchors(&h);
        reorder(&h, spare);
        bale_instruction *unsorted = ir->code;
        ir->code = spare;
        spare = unsorted;
        bale_ir_index(ir);
    }
    free(h.next_write);
    free(h.last_write);
    free(h.home);
    free(h.anchor);
    free(h.place);
    free(spare);
    return allocated ? BALE_OK : bale_out_of_memory();
}

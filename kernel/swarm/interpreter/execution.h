/* What the interpreter's main loop shares with the instructions that have effects. */
#ifndef BALE_SWARM_INTERPRETER_EXECUTION_H
#define BALE_SWARM_INTERPRETER_EXECUTION_H

#include "simd/stream.h"
#include "swarm/interpreter/machine.h"

/* Where a run of the machine has got to. */
typedef struct {
    bale_machine *machine;

    bale_loop *loop;        /* the innermost */
    const bale_loop *steps; /* NULL in step 0 */
    uint64_t from, to;
    size_t live;
    uint64_t turtle_steps;      /* if no more turtles stop */
    double clearance;           /* how far any turtle can yet go without meeting a wall */
    unsigned moves_until_retry; /* moves to make before the clearance is sought again */
    size_t whole_count;         /* of the whole tile, while the packed one is in use */
    bool has_pending_stops;     /* turtles are marked as stopped, but count as live until the swept move ends */
    bool waiting;               /* whether any is at a wall whose block must run */
} bale_execution;

/* Of a loop, from the key and the index of the one around it. */
static inline uint64_t bale_inner_key(uint64_t key, uint64_t index, uint64_t move)
{
    return move ? bale_hit_key(bale_branch_key(key, index), move - 1) : bale_branch_key(key, index);
}

static inline bale_column bale_operand(const bale_machine *machine, const bale_instruction *instruction, size_t k)
{
    return machine->view.registers[instruction->operands[k]];
}

static inline uint64_t bale_step_of(const bale_execution *e) { return e->steps ? e->steps->index + 1 : 0; }

/* How many lanes an operation computes. */
static inline size_t bale_lanes_for(const bale_machine *machine, const bale_instruction *instruction)
{
    return instruction->shared && !machine->values_differ ? 1 : machine->view.count;
}

/* A lane's turtle, as its own swarm has it: its id, and the key of the innermost loop. */
static inline uint64_t bale_id_in(const bale_machine *machine, size_t lane)
{
    const bale_ensemble *ensemble = machine->binding->ensemble;
    return ensemble ? ensemble->ids[machine->view.ids[lane]] : machine->view.ids[lane];
}

static inline uint64_t bale_key_in(const bale_execution *e, size_t lane)
{
    const bale_ensemble *ensemble = e->machine->binding->ensemble;
    uint64_t key = ensemble ? ensemble->keys[e->machine->view.ids[lane]] : e->loop->key;
    for (const bale_loop *loop = e->machine->loops + 1; ensemble && loop <= e->loop; loop++)
        key = loop == e->steps ? key : bale_inner_key(key, loop[-1].index, loop->move);
    return key;
}

static inline void bale_machine_fail(bale_machine *machine, bale_status failure)
{
    machine->failure = failure;
    machine->is_abandoned |= failure != BALE_OK;
}

/* Runs an instruction that reads a table, a grid or a solid. */
void bale_execute_query(const bale_execution *e, const bale_instruction *instruction);

/* Runs an instruction that has an effect, other than control flow. */
void bale_execute_effect(bale_execution *e, const bale_instruction *instruction);

#endif

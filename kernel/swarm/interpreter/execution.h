/* What the interpreter's main loop shares with the instructions that have effects. */
#ifndef BALE_SWARM_INTERPRETER_EXECUTION_H
#define BALE_SWARM_INTERPRETER_EXECUTION_H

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

static inline bale_column bale_operand(const bale_machine *machine, const bale_instruction *instruction, size_t k)
{
    return machine->view.registers[instruction->operands[k]];
}

static inline uint64_t bale_step_of(const bale_execution *e) { return e->steps ? e->steps->index + 1 : 0; }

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

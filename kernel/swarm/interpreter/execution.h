/* What interpreter.c and effects.c share while a machine runs. */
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
    uint64_t turtle_steps;  /* if no more turtles stop */
    double clearance;       /* how far any turtle can yet go without meeting a wall */
    unsigned patience;      /* moves to make before the clearance is sought again */
    size_t whole_count;     /* while the machine is turned to the packed tile */
    bool stopped_in_flight; /* turtles are marked as stopped, but still count as live until it ends */
    bool waiting;           /* whether any is at a wall whose block must run */
} bale_execution;

/* Runs an instruction that has an effect but does not steer. */
void bale_execute_effect(bale_execution *execution, const bale_instruction *instruction);

#endif

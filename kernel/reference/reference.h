/* The scalar reference: it walks the syntax tree for one turtle at a time, in double, with libm.
 * It shares no arithmetic with the kernels, which are tested against it. */
#ifndef BALE_REFERENCE_REFERENCE_H
#define BALE_REFERENCE_REFERENCE_H

#include "base/volume.h"
#include "lang/swarm/bound_data.h"

typedef struct {
    double part[3]; /* a number is read from the first */
} bale_triple;

typedef struct {
    bale_triple position, heading, left, up;
} bale_pose;

/* A swept move: one `fd`, `bk` or `move` among walls, with all its hits. */
typedef struct {
    bale_triple direction;
    bale_triple hit_direction; /* as a block reads it, and as `redirect` sets it */
    bale_triple normal;        /* of the last hit */
    double rest;
    ptrdiff_t member; /* of the last hit on a set, as in bale_reference_hit */
    double hit_index;
    double sense; /* 1 along the heading, -1 against it, and 0 for a `move` that no block has turned */
    bool is_move, bounces, halts;
    uint32_t number; /* among the moves of the text */
    uint64_t blocks_drawn;
} bale_reference_move_state;

/* Called for each move, before walls act. */
typedef void bale_move_observer(void *context, uint32_t statement, bale_triple from, bale_triple by);

typedef struct {
    /* The run. */
    const bale_syntax *syntax;
    const double *params; /* by slot */
    bale_walls walls;
    bale_bound_data data;
    const bale_stat_slot *stat_slots;
    const bale_cell_writer *cell_writer;
    uint64_t *accumulator;               /* or NULL, for no statistics */
    const bool *given_pose, *given_vars; /* by number: whether a table gives its first value */
    double timestep;
    uint64_t seed;
    bale_precision precision;    /* sets how random bits are shared out, the tolerances, and how statistics round */
    bale_move_observer *observe; /* or NULL */
    void *observer;
    uint64_t most_iterations; /* of all loops together, or 0 for any number */
    size_t largest_set;       /* likewise. A larger one is no wall, and a question about it abandons the turtle. */
    /* The turtle. */
    uint64_t id;
    bale_pose pose;
    bool stopped;
    double stop_step, stop_time, travelled;
    bale_triple wraps; /* `unwrapped` less the position */
    double *vars;      /* by slot */
    /* Where it is in the program. */
    double step, time;
    bale_reference_move_state move;
    bool is_moving;
    uint64_t key, index; /* as in simd/stream.h */
    double *lets;
    bale_triple *results;          /* by node */
    const bale_statement *leaving; /* what a `break` or a `return` is on its way out of, or NULL */
    int open_functions;
    uint64_t capped_moves, left_flow; /* so far */
    uint64_t iterations;
    bale_status failure; /* with its message set */
    bool is_abandoned;   /* for that, or by an interrupt, or at the most iterations */
} bale_reference;

/* Allocates for the run that the first members describe. Free it even if this fails. */
bale_status bale_reference_prepare(bale_reference *reference);
void bale_reference_free(bale_reference *reference);

/* Puts the turtle at the origin, with all else 0. */
void bale_reference_reset(bale_reference *reference);

/* Runs step 0. */
void bale_reference_start(bale_reference *reference);

/* Runs steps from + 1 to `to`, and returns how many the turtle was live for. */
uint64_t bale_reference_step(bale_reference *reference, int64_t from, int64_t to);

/* Enters the turtle in the means and histograms of a step. */
void bale_reference_measure(bale_reference *reference, int64_t step);

/* The first wall that a point is past by more than a share of the size of the numbers, or NULL. */
const bale_wall *bale_reference_wall_passed(const bale_walls *walls, bale_triple point, double tolerance);

static inline bool bale_reference_skips(const bale_reference *reference, const bale_set *set)
{
    return set && reference->largest_set && set->count > reference->largest_set;
}

/* Counts an iteration of a loop, and returns whether the turtle's program goes on. */
bool bale_reference_goes_on(bale_reference *reference);

void bale_reference_run_block(bale_reference *reference, uint32_t first, uint32_t end);
void bale_reference_stop(bale_reference *reference);

/* By a vector, or by the distance in its first part. */
void bale_reference_move(bale_reference *reference, uint32_t statement, bale_triple by, bool along_heading);
/* In a wall's block, before a turn or a `redirect`, with its first argument. */
void bale_reference_steer(bale_reference *reference, uint32_t statement, bale_triple argument);

/* Refuses a statement that is `by_heading`, unless the move is along the heading. */
void bale_reference_check_heading(bale_reference *reference, uint32_t statement);

void bale_reference_forget_sides(const bale_reference *reference);

void bale_reference_call(bale_reference *reference, uint32_t statement);
void bale_reference_fail(bale_reference *reference, bale_status failure);

/* A node that reads a table, a grid or a solid. */
bale_triple bale_reference_read_data(bale_reference *reference, const bale_node *node);
/* Raises a node's value a little, so that 0.3 / 0.1 counts three. */
double bale_reference_count(const bale_reference *reference, const bale_node *node, double value);

bale_triple bale_reference_evaluate(bale_reference *reference, bale_expression expression);

/* The numbers of a var or a let. */
double *bale_reference_variable(const bale_reference *reference, const bale_symbol *symbol);

#endif

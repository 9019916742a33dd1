/* One turtle that walks pieces of a string, in f64. It steps over a deferred subtree by the sum from its batch. */
#ifndef BALE_LSYSTEM_BATCHED_TURTLE_H
#define BALE_LSYSTEM_BATCHED_TURTLE_H

#include "lsystem/batched/batch.h"
#include "lsystem/rules/pose.h"

/* A turtle between pieces. */
typedef struct {
    bale_placement placement;
    double elasticity;
    bale_change width, color; /* in a pose scan, since the start of the chunk */
    bale_joint joint;
    bale_extra_state extra;
} bale_turtle_state;

typedef struct {
    double pose[BALE_POSE_NUMBERS], elasticity;
    bale_change width, color;
    int32_t link; /* to the draw record that it stands on, or NO_LINK if it has a joint instead */
} bale_turtle_pose;

typedef struct {
    const bale_rules *rules;
    const bale_operation_kernels *operations;
    bale_record_list list;
    bale_subtree_batch batch;
    bool skips_branches; /* for the pose scan, which writes no draw records */
    bale_turtle_pose now, *saved;
    bale_joint *joints;       /* of those that are saved, and then of `now` */
    bale_extra_state *extras; /* likewise, and kept only if the rules have a scalar_reason */
    size_t saved_count, room, base_depth;
    size_t dropped_polygons; /* that are open, and were begun in a branch that the wall has dropped */
    double length;
    double *angles; /* the degrees, cosines and sines of a piece's turns */
    bale_batch_root *roots;
} bale_turtle;

/* With no deriver, it can have no deferred subtrees. Free it even if this fails. */
bale_status bale_turtle_prepare(bale_turtle *turtle, const bale_rules *rules, bale_deriver *deriver,
                                const bale_fractal_plan *plan);
void bale_turtle_free(bale_turtle *turtle);

/* The last state is where it stands, and the others are saved by brackets. The first is within `depth` branches. */
bale_status bale_turtle_start(bale_turtle *turtle, const bale_turtle_state *states, size_t count, size_t depth);

/* Numbered likewise. */
bale_turtle_state bale_turtle_state_at(const bale_turtle *turtle, size_t index);

/* Of at most BALE_LONGEST_PIECE modules, in which no `]` lacks a saved turtle. If the deferred subtrees turn out to be
 * too large for one batch, it does nothing, and the batch is left overflowing. */
bale_status bale_turtle_walk(bale_turtle *turtle, bale_slice piece);

static inline bool bale_is_dropped(const bale_turtle *turtle)
{
    return turtle->rules->system.wall && turtle->extras[turtle->saved_count].is_dropped;
}

/* Whether nothing is drawn from where a module ends. */
bool bale_is_at_tip(const bale_rules *rules, const bale_string *string, size_t at);

#endif

/* One turtle that walks pieces of a string, in f64. It steps over each bud by its sum, and leaves it to a batch. */
#ifndef BALE_LSYSTEM_BATCHED_TURTLE_H
#define BALE_LSYSTEM_BATCHED_TURTLE_H

#include "lsystem/batched/batch.h"
#include "lsystem/rules/summary.h"

/* A turtle between pieces. */
typedef struct {
    bale_placement placement;
    double elasticity;
    bale_footing footing;
} bale_station;

typedef struct {
    double pose[BALE_POSE_NUMBERS], elasticity;
    int32_t last; /* the mark that it stands on, unless that is gone and its footing has been kept */
} bale_stance;

typedef struct {
    const bale_rules *rules;
    const bale_operation_kernels *operations;
    bale_trace trace;
    bale_bud_batch batch;
    bool spine_only; /* there are no branches, and it marks nothing */
    bale_stance now, *saved;
    bale_footing *footings; /* of those that are saved, and then of `now` */
    size_t saved_count, room, base_depth;
    double length;
    double *angles; /* the degrees, cosines and sines of a piece's turns */
    bale_bud *buds;
} bale_turtle;

/* With no deriver, it can have no buds. Free it even if this fails. */
bale_status bale_turtle_prepare(bale_turtle *turtle, const bale_rules *rules, bale_deriver *deriver,
                                const bale_fractal_plan *plan);
void bale_turtle_free(bale_turtle *turtle);

/* The last station is where it stands, and the others are saved by brackets. The first is within `depth` branches. */
bale_status bale_turtle_start(bale_turtle *turtle, const bale_station *stations, size_t count, size_t depth);

/* Numbered likewise. */
bale_station bale_turtle_station(const bale_turtle *turtle, size_t index);

/* Of at most BALE_LONGEST_PIECE modules, in which no `]` lacks a saved turtle. If the buds turn out to be too large for
 * one batch, it does nothing, and batch.overflows is left set. */
bale_status bale_turtle_walk(bale_turtle *turtle, bale_slice piece, int64_t bud_level);

/* Whether nothing is drawn from where a module ends. */
bool bale_is_at_tip(const bale_rules *rules, const bale_string *string, size_t at);

#endif

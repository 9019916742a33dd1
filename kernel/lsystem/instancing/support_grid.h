/* For each node, a bound on how far it reaches in a grid of directions on the faces of a cube. Reach is convex in the
 * direction, so a blend of the four nearest is a bound too, and for a round crown far tighter than a box or a ball. */
#ifndef BALE_LSYSTEM_INSTANCING_SUPPORT_GRID_H
#define BALE_LSYSTEM_INSTANCING_SUPPORT_GRID_H

#include "lsystem/instancing/graph.h"

enum { BALE_ENVELOPE_CELLS = 32 };

typedef struct {
    double reach[6][BALE_ENVELOPE_CELLS + 1][BALE_ENVELOPE_CELLS + 1];
} bale_envelope;

/* By node; the caller frees them. They are NULL for a graph that is too large, or has two headings. */
bale_status bale_envelopes_build(const bale_graph *graph, bale_envelope **envelopes);

double bale_envelope_reach(const bale_envelope *envelope, const double direction[3]);

#endif

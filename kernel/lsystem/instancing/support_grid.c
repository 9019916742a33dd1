#include "lsystem/instancing/support_grid.h"

#include "base/memory.h"

#include <math.h>
#include <stdlib.h>

enum { CELLS = BALE_ENVELOPE_CELLS, MOST_ITEMS = 1 << 12 };

double bale_envelope_reach(const bale_envelope *envelope, const double direction[3])
{
    int axis = fabs(direction[1]) > fabs(direction[0]);
    axis = fabs(direction[2]) > fabs(direction[axis]) ? 2 : axis;
    const double size = fabs(direction[axis]);
    const double u = (direction[(axis + 1) % 3] / size + 1) * CELLS / 2;
    const double v = (direction[(axis + 2) % 3] / size + 1) * CELLS / 2;
    if (!(u >= 0 && v >= 0))
        return size == 0 ? 0 : INFINITY;
    const int i = BALE_MIN((int)u, CELLS - 1);
    const int j = BALE_MIN((int)v, CELLS - 1);
    const double(*face)[CELLS + 1] = envelope->reach[2 * axis + (direction[axis] > 0)];
    const double near = face[i][j] + (v - j) * (face[i][j + 1] - face[i][j]);
    const double far = face[i + 1][j] + (v - j) * (face[i + 1][j + 1] - face[i + 1][j]);
    return size * (near + (u - i) * (far - near));
}

static double along(const double a[3], const double b[3]) { return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]; }

/* It turns the direction as it goes. */
static double reach_of(const bale_graph *graph, const bale_envelope *envelopes, const bale_subtree *node,
                       double direction[3])
{
    if (node->item_count == 0)
        return fmax(along(direction, node->effect.placement.of + BALE_OFFSET), node->effect.segments ? 0 : -INFINITY);
    double base = 0;
    double farthest = -INFINITY;
    for (const uint32_t *item = graph->items + node->first_item;
         item < graph->items + node->first_item + node->item_count; item++) {
        const double *motion = graph->nodes[*item].effect.placement.of;
        if (bale_has_points(&graph->nodes[*item]))
            farthest = fmax(farthest, base + bale_envelope_reach(&envelopes[*item], direction));
        base += along(direction, motion + BALE_OFFSET);
        const double outer[3] = {direction[0], direction[1], direction[2]};
        for (size_t k = 0; k < 3; k++)
            direction[k] = along(outer, motion + 3 * k);
    }
    return farthest;
}

static void fill(const bale_graph *graph, bale_envelope *envelopes, uint32_t node)
{
    for (int face = 0; face < 6; face++) {
        for (int i = 0; i <= CELLS; i++) {
            for (int j = 0; j <= CELLS; j++) {
                double direction[3];
                direction[face / 2] = face % 2 ? 1 : -1;
                direction[(face / 2 + 1) % 3] = 2.0 * i / CELLS - 1;
                direction[(face / 2 + 2) % 3] = 2.0 * j / CELLS - 1;
                envelopes[node].reach[face][i][j] = reach_of(graph, envelopes, &graph->nodes[node], direction);
            }
        }
    }
}

bale_status bale_envelopes_build(const bale_graph *graph, bale_envelope **envelopes)
{
    *envelopes = NULL;
    if (graph->node_count == 0 || graph->node_count + graph->item_count > MOST_ITEMS)
        return BALE_OK;
    for (uint32_t i = 0; i < graph->node_count; i++)
        if (graph->nodes[i].effect.placement.of[BALE_SECOND_OFFSET] != 0)
            return BALE_OK;
    *envelopes = calloc(graph->node_count, sizeof **envelopes);
    if (!*envelopes)
        return bale_out_of_memory();
    for (uint32_t i = 0; i < graph->node_count; i++)
        if (bale_has_points(&graph->nodes[i]))
            fill(graph, *envelopes, i);
    return BALE_OK;
}

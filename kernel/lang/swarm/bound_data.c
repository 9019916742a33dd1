#include "lang/swarm/bound_data.h"

#include "simd/stream.h"

#include <inttypes.h>

bale_bounds bale_box_of_solid(const bale_solid *solid, size_t box)
{
    const bale_set *set = solid->set;
    if (set && set->rounds)
        return bale_bounds_of_round(&set->rounds[box], &solid->bounds);
    bale_bounds bounds = solid->bounds;
    if (set)
        bale_bounds_clip(&bounds, set->bodies[box].low, set->bodies[box].high);
    return bounds;
}

size_t bale_try_point(const bale_solid *solid, uint64_t key, uint64_t number, bale_precision precision, double point[3])
{
    const double volume = bale_fine_unit(bale_branch_key(key, 4 * number + 3)) * solid->volumes[solid->box_count - 1];
    size_t box = 0;
    for (size_t count = solid->box_count; count > 1; count -= count / 2)
        box += solid->volumes[box + count / 2 - 1] < volume ? count / 2 : 0;
    const bale_bounds bounds = bale_box_of_solid(solid, box);
    for (size_t k = 0; k < 3; k++) {
        const double unit = bale_fine_unit(bale_branch_key(key, 4 * number + k));
        const double x = bounds.low[k] + unit * (bounds.high[k] - bounds.low[k]);
        const volatile float rounded = (float)x; /* GCC 12 may drop a plain pair of casts */
        point[k] = precision == BALE_F32 ? rounded : x;
    }
    return box;
}

bale_status bale_refuse_steering(const bale_syntax *syntax, uint32_t statement)
{
    return bale_source_fail(&syntax->source, syntax->statements[statement].at,
                            "this steers by the heading, but the turtle got here by a 'move' in another direction; "
                            "hit_direction is the way that it is going, and 'bounce' or 'redirect v' steers it");
}

bale_status bale_refuse_index(const bale_syntax *syntax, const bale_node *node, bool is_column, const uint64_t *id,
                              double index)
{
    const bale_matrix *table = &bale_input_of(syntax, node)->table;
    const char *what = is_column ? "column" : "row";
    bale_phrase who = {"this"};
    if (id)
        snprintf(who.text, sizeof who.text, "%s %" PRIu64, syntax->kernel_length ? "the kernel's row" : "turtle", *id);
    return bale_source_fail(&syntax->source, node->at, "%s reads %s %.9g of '%.*s', whose %ss go from 0 to %zu",
                            who.text, what, index, BALE_SPAN_TEXT(&syntax->source, node->at), what,
                            (is_column ? table->columns : table->rows) - 1);
}

bale_status bale_refuse_empty_solid(const bale_syntax *syntax, const bale_node *node, const bale_solid *solid)
{
    const bale_bounds *b = &solid->bounds;
    const char *what = solid->is_free ? "the free space" : "this shape";
    if (solid->box_count == 0)
        return bale_source_fail(&syntax->source, node->at, "%s has no volume%s", what,
                                solid->is_free ? ": the walls have no place in common" : " within the box that wraps");
    return bale_source_fail(&syntax->source, node->at,
                            "%s has no volume, or almost none: it holds none of 2^22 points between (%g, %g, %g) and "
                            "(%g, %g, %g)",
                            what, b->low[0], b->low[1], b->low[2], b->high[0], b->high[1], b->high[2]);
}

/* The reference's tables, grids and solids. */
#include "reference/walls.h"
#include "simd/stream.h"

#include <float.h>
#include <math.h>

static bale_triple spread(double x) { return (bale_triple){{x, x, x}}; }

/* False past the table, which is an error only if a live turtle uses the value. */
static bool find_index(bale_reference *reference, const bale_node *node, bool is_column, size_t count, size_t *index)
{
    const bale_node *argument = &reference->syntax->nodes[node->arguments[1 + is_column]];
    const double given = reference->results[node->arguments[1 + is_column]].part[0];
    if (given >= 0 && given < (double)count) {
        const double raised =
            argument->word == BALE_WORD_DIVIDE ? bale_reference_count(reference, argument, given) : given;
        *index = (size_t)fmin(raised, (double)count - 1);
        return true;
    }
    if (!reference->stopped && !reference->failure &&
        !(node->guard && reference->results[node->guard - 1].part[0] == 0))
        bale_reference_fail(reference, bale_refuse_index(reference->syntax, node, is_column, &reference->id, given));
    return false;
}

static bale_triple read_table(bale_reference *reference, const bale_node *node)
{
    const uint32_t input = bale_shape_of(reference->syntax, node)->symbol;
    const bale_matrix *table = &reference->syntax->inputs[input].table;
    size_t row = 0;
    size_t column = 0;
    if (!find_index(reference, node, false, table->rows, &row) ||
        (node->word == BALE_WORD_CELL && !find_index(reference, node, true, table->columns, &column)))
        return spread(NAN);
    bale_triple entry;
    for (int k = 0; k < 3; k++)
        entry.part[k] =
            reference->data.inputs[input].cells[(column + node->columns[k % node->width]) * table->rows + row];
    return entry;
}

/* The two nodes about a coordinate, and the weight of the second. False outside. */
static bool place(const bale_grid_axis *axis, bool is_nearest, double epsilon, double x, size_t nodes[2],
                  double *weight)
{
    nodes[0] = nodes[1] = 0;
    *weight = 0;
    if (axis->size < 2)
        return true;
    x *= axis->sign;
    while (nodes[0] + 2 < axis->size && axis->nodes[nodes[0] + 1] <= x)
        nodes[0]++;
    nodes[1] = nodes[0] + 1;
    *weight = fmax(fmin((x - axis->nodes[nodes[0]]) / (axis->nodes[nodes[1]] - axis->nodes[nodes[0]]), 1), 0);
    if (is_nearest)
        nodes[0] = nodes[1] = nodes[*weight > 0.5];
    return x >= axis->low - bale_slack_of_axis(axis, epsilon) && x <= axis->high + bale_slack_of_axis(axis, epsilon);
}

static bale_triple read_grid(bale_reference *reference, const bale_node *node)
{
    const bool has_time = node->word == BALE_WORD_SAMPLE_AT;
    bale_grid_reader *reader = &reference->data.inputs[bale_shape_of(reference->syntax, node)->symbol].grids[has_time];
    const bale_grid_view *view = reader->view;
    const size_t components = (size_t)view->source->components;
    size_t nodes[BALE_GRID_AXES][2];
    double weights[BALE_GRID_AXES];
    bool is_inside = true;
    for (size_t k = 0; k < BALE_GRID_AXES; k++)
        is_inside &= place(&view->axes[k], view->is_nearest,
                           reference->precision == BALE_F32 ? (double)FLT_EPSILON : DBL_EPSILON,
                           reference->results[node->arguments[1 + k / 3]].part[k % 3], nodes[k], &weights[k]);
    bale_triple value = {{0}};
    for (size_t k = 0; !is_inside && k < components; k++)
        value.part[k] = NAN;
    for (unsigned corner = 0; is_inside && corner < 1U << BALE_GRID_AXES && !reference->failure; corner++) {
        const void *numbers = NULL;
        const bale_status status = bale_slice_of(reader, nodes[BALE_TIME_AXIS][corner >> BALE_TIME_AXIS], &numbers);
        double weight = 1;
        size_t at = 0;
        for (size_t k = 0; k < BALE_GRID_AXES; k++) {
            weight *= corner >> k & 1 ? weights[k] : 1 - weights[k];
            at += nodes[k][corner >> k & 1] * view->axes[k].stride;
        }
        for (size_t k = 0; status == BALE_OK && k < components; k++)
            value.part[k] +=
                weight * (view->is_narrow ? ((const float *)numbers)[at + k] : ((const double *)numbers)[at + k]);
        if (status != BALE_OK)
            bale_reference_fail(reference, status);
    }
    return components == 1 ? spread(value.part[0]) : value;
}

static bool is_in_simple_shape(const bale_reference *reference, const bale_node *shape, bale_triple point)
{
    const bale_triple first = reference->results[shape->arguments[0]];
    const bale_triple second = reference->results[shape->arguments[1]];
    const bale_triple offset = bale_triple_mix(1, point, -1, first);
    bool is_in_box = true;
    for (size_t k = 0; k < 3; k++)
        is_in_box &= first.part[k] <= point.part[k] && point.part[k] <= second.part[k];
    switch (shape->word) {
    case BALE_WORD_BOX: return is_in_box;
    case BALE_WORD_PLANE: return bale_triple_dot(offset, second) >= 0;
    case BALE_WORD_SPHERE: return bale_triple_length(offset) <= second.part[0];
    default:
        return bale_triple_length(bale_triple_cross(offset, bale_triple_normalize(second))) <=
               reference->results[shape->arguments[2]].part[0];
    }
}

/* *first is as in bale_reference_locate, or 0. */
static bool is_in_solid(bale_reference *reference, const bale_solid *solid, bale_triple point, size_t *first)
{
    *first = 0;
    reference->is_abandoned |= bale_reference_skips(reference, solid->set);
    for (size_t i = 0; solid->is_free && i < reference->walls.count; i++)
        reference->is_abandoned |= bale_reference_skips(reference, reference->walls.of[i].set);
    if (reference->is_abandoned || !isfinite(bale_triple_length(point)) ||
        (solid->set && !bale_reference_locate(solid->set, point, first)))
        return false;
    if (solid->is_free)
        return !bale_reference_wall_passed(&reference->walls, point, 0);
    for (size_t i = 0; i < solid->walls.count; i++)
        if (bale_reference_depth(&solid->walls.of[i], point) >= 0)
            return true;
    return solid->set != NULL;
}

static bale_triple random_point(bale_reference *reference, const bale_node *node)
{
    const bale_solid *solid = &reference->data.solids[node->solid - 1];
    const uint64_t key = bale_point_key(reference->key, node->site, reference->index, reference->id);
    bale_triple point = {{0}};
    for (uint64_t i = 0; i < BALE_MOST_TRIES && !reference->is_abandoned; i++) {
        size_t first = 0;
        const size_t box = bale_try_point(solid, key, i, reference->precision, point.part);
        if (is_in_solid(reference, solid, point, &first) && first == box)
            return point;
        bale_reference_goes_on(reference);
    }
    if (!reference->is_abandoned)
        bale_reference_fail(reference, bale_refuse_empty_solid(reference->syntax, node, solid));
    return point;
}

bale_triple bale_reference_read_data(bale_reference *reference, const bale_node *node)
{
    switch (node->word) {
    case BALE_WORD_ENTRY:
    case BALE_WORD_CELL: return read_table(reference, node);
    case BALE_WORD_SAMPLE:
    case BALE_WORD_SAMPLE_AT: return read_grid(reference, node);
    case BALE_WORD_ROWS:
    case BALE_WORD_COLUMNS: return spread((double)bale_size_of_input(reference->syntax, node));
    case BALE_WORD_RANDOM_POINT: return random_point(reference, node);
    default: break;
    }
    const bale_triple point = reference->results[node->arguments[1]];
    if (!node->solid)
        return spread(is_in_simple_shape(reference, bale_shape_of(reference->syntax, node), point));
    const bale_solid *solid = &reference->data.solids[node->solid - 1];
    size_t member = 0;
    const bool is_inside = is_in_solid(reference, solid, point, &member);
    if (node->word == BALE_WORD_INSIDE)
        return spread(is_inside);
    return spread(is_inside ? (double)solid->set->rows[member] : -1);
}

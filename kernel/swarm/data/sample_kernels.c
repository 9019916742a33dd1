/* Cells and weights are found for whole vectors of turtles. Then each turtle's corners are fetched with all their
 * components in one load, which takes a third of the loads of a gather for each. That loop has no branch, so the
 * processor waits for many turtles' cache lines at once. */
#include "swarm/data/sample.h"

#include "simd/lookup.h"
#include "swarm/interpreter/lanes.h"

#include <string.h>

/* Along one axis, for each turtle. */
typedef struct {
    _Alignas(BALE_WIDEST_VECTOR) real weights[BALE_MOST_LANES]; /* of the second node, or NaN outside */
    _Alignas(BALE_WIDEST_VECTOR) int32_t cells[BALE_MOST_LANES];
} places;

static void place_evenly(const bale_grid_axis *axis, bale_column coordinates, size_t count, places *found)
{
    const vreal sign = v_splat(axis->sign);
    const vreal first = v_splat(*axis->nodes);
    const vreal per_unit = v_splat(axis->per_unit);
    const vreal low = v_splat(axis->low - bale_slack_of_axis(axis, REAL_EPSILON));
    const vreal high = v_splat(axis->high + bale_slack_of_axis(axis, REAL_EPSILON));
    const vreal last = v_splat((double)axis->size - 1);
    for (size_t i = 0; i < count; i += LANES) {
        const vreal x = sign * load_lanes(coordinates, i);
        const vreal place = v_min(v_max((x - first) * per_unit, v_splat(0)), last);
        const vreal cell = v_min(v_floor(place), last - v_splat(1));
        v_store(found->weights + i, v_select(v_between(low, x, high), place - cell, v_splat(NAN)));
        v_store_truncated(found->cells + i, cell);
    }
}

static void place_unevenly(const bale_grid_axis *axis, bale_column coordinates, size_t count, places *found)
{
    const double *nodes = axis->nodes;
    const double slack = bale_slack_of_axis(axis, REAL_EPSILON);
    for (size_t i = 0; i < count; i++) {
        const real given = (real)axis->sign * ((const real *)coordinates.data)[i & coordinates.wrap];
        const bool is_inside = given >= (real)(axis->low - slack) && given <= (real)(axis->high + slack);
        const double x = is_inside ? BALE_MIN(BALE_MAX((double)given, *nodes), nodes[axis->size - 1]) : *nodes;
        size_t cell = axis->buckets[(size_t)((x - *nodes) * axis->per_unit)];
        while (cell + 2 < axis->size && nodes[cell + 1] <= x)
            cell++;
        found->weights[i] = is_inside ? (real)((x - nodes[cell]) / (nodes[cell + 1] - nodes[cell])) : NAN;
        found->cells[i] = (int32_t)cell;
    }
}

/* Returns how many nodes on the second lies, which is 0 where the first alone counts. */
static size_t place(const bale_grid_axis *axis, bool is_nearest, bale_column coordinates, size_t count, places *found)
{
    if (axis->size < 2) {
        memset(found, 0, sizeof *found);
        return 0;
    }
    (axis->is_even ? place_evenly : place_unevenly)(axis, coordinates, count, found);
    for (size_t i = 0; is_nearest && i < count; i++)
        found->cells[i] += found->weights[i] > (real)0.5;
    return !is_nearest;
}

typedef struct {
    places along[BALE_GRID_AXES];
    int32_t offsets[BALE_MOST_LANES];
    size_t steps[BALE_GRID_AXES];
    const void *slices[2];
    real *out[3];
} sampling;

/* What is constant in one loop. */
typedef struct {
    bool is_narrow, has_z, has_time;
} loop_shape;

BALE_INLINE void interpolate_row(vpoint *value, const void *slice, size_t at, size_t step, real weight, bool is_narrow)
{
    vpoint next;
    v_load_point(value, slice, at, is_narrow);
    v_load_point(&next, slice, at + step, is_narrow);
    v_blend_points(value, &next, weight);
}

BALE_INLINE void interpolate_plane(vpoint *value, const sampling *s, const void *slice, size_t at, size_t i,
                                   bool is_narrow)
{
    vpoint next;
    interpolate_row(value, slice, at, s->steps[0], s->along[0].weights[i], is_narrow);
    interpolate_row(&next, slice, at + s->steps[1], s->steps[0], s->along[0].weights[i], is_narrow);
    v_blend_points(value, &next, s->along[1].weights[i]);
}

BALE_INLINE void interpolate_slice(vpoint *value, const sampling *s, const void *slice, size_t i, loop_shape shape)
{
    interpolate_plane(value, s, slice, (size_t)s->offsets[i], i, shape.is_narrow);
    if (!shape.has_z)
        return;
    vpoint next;
    interpolate_plane(&next, s, slice, (size_t)s->offsets[i] + s->steps[2], i, shape.is_narrow);
    v_blend_points(value, &next, s->along[2].weights[i]);
}

BALE_INLINE void interpolate_as(const sampling *s, size_t first, size_t end, loop_shape shape)
{
    for (size_t i = first; i < end; i++) {
        vpoint value;
        interpolate_slice(&value, s, s->slices[0], i, shape);
        if (shape.has_time) {
            vpoint next;
            interpolate_slice(&next, s, s->slices[1], i, shape);
            v_blend_points(&value, &next, s->along[BALE_TIME_AXIS].weights[i]);
        }
        BALE_UNROLL
        for (size_t k = 0; k < 3; k++)
            s->out[k][i] = value[k];
    }
}

BALE_INLINE void interpolate(const bale_grid_view *view, const sampling *s, size_t first, size_t end, bool is_narrow)
{
    if (view->axes[BALE_TIME_AXIS].size > 1)
        interpolate_as(s, first, end, (loop_shape){is_narrow, view->axes[2].size > 1, true});
    else if (view->axes[2].size > 1)
        interpolate_as(s, first, end, (loop_shape){is_narrow, true, false});
    else
        interpolate_as(s, first, end, (loop_shape){is_narrow, false, false});
}

/* For a run of turtles between the same two slices. One that is past the grid's times reads none. */
static bale_status sample_run(bale_grid_reader *reader, sampling *s, size_t first, size_t end)
{
    const places *times = &s->along[BALE_TIME_AXIS];
    if (isnan(times->weights[first])) {
        for (size_t i = first; i < end; i++)
            s->out[0][i] = s->out[1][i] = s->out[2][i] = NAN;
        return BALE_OK;
    }
    BALE_TRY(bale_slice_of(reader, (size_t)times->cells[first], &s->slices[0]));
    BALE_TRY(bale_slice_of(reader, (size_t)times->cells[first] + s->steps[BALE_TIME_AXIS], &s->slices[1]));
    if (reader->view->is_narrow)
        interpolate(reader->view, s, first, end, true);
    else
        interpolate(reader->view, s, first, end, false);
    return BALE_OK;
}

static bale_status sample(bale_grid_reader *reader, const bale_column *columns, const uint32_t *operands, size_t count)
{
    const bale_grid_axis *axes = reader->view->axes;
    sampling s; /* not cleared, for speed */
    for (size_t k = 0; k < BALE_GRID_AXES; k++)
        s.steps[k] = place(&axes[k], reader->view->is_nearest, columns[operands[k]], count, &s.along[k]) *
                     (k == BALE_TIME_AXIS ? 1 : axes[k].stride);
    for (size_t i = 0; i < count; i++)
        s.offsets[i] = s.along[0].cells[i] * (int32_t)axes[0].stride + s.along[1].cells[i] * (int32_t)axes[1].stride +
                       s.along[2].cells[i] * (int32_t)axes[2].stride;
    for (size_t k = 0; k < 3; k++)
        s.out[k] = columns[operands[BALE_GRID_AXES + k]].data;
    const places *times = &s.along[BALE_TIME_AXIS];
    const bool is_one_run = !columns[operands[BALE_TIME_AXIS]].wrap;
    for (size_t first = 0, end = 0; first < count; first = end) {
        end = is_one_run ? count : first + 1;
        while (end < count && times->cells[end] == times->cells[first] &&
               !isnan(times->weights[end]) == !isnan(times->weights[first]))
            end++;
        BALE_TRY(sample_run(reader, &s, first, end));
    }
    return BALE_OK;
}

const bale_sample_kernels BALE_BUILD_NAME(bale_sample_kernels) = {sample};

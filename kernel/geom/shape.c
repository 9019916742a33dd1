/* Makes and checks shapes, and builds the tree of boxes over a hull's vertices. */
#include "geom/shape.h"

#include "geom/batch/call.h"
#include "simd/stream.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

typedef struct {
    double at[3];
    uint32_t index;
} vertex;

static int widest_axis(const vertex *vertices, size_t count)
{
    double low[3] = {INFINITY, INFINITY, INFINITY};
    double high[3] = {-INFINITY, -INFINITY, -INFINITY};
    for (size_t i = 0; i < count; i++) {
        for (int k = 0; k < 3; k++) {
            low[k] = BALE_MIN(low[k], vertices[i].at[k]);
            high[k] = BALE_MAX(high[k], vertices[i].at[k]);
        }
    }
    int widest = 0;
    for (int k = 1; k < 3; k++)
        widest = high[k] - low[k] > high[widest] - low[widest] ? k : widest;
    return widest;
}

/* Hoare's selection: leaves no vertex before `middle` higher along the axis than any from there on. */
static void split_at(vertex *vertices, ptrdiff_t count, ptrdiff_t middle, int axis)
{
    for (ptrdiff_t first = 0, last = count - 1; first < last;) {
        const uint64_t anywhere = bale_branch_key((uint64_t)first, (uint64_t)last) % (uint64_t)(last - first + 1);
        const double pivot = vertices[first + (ptrdiff_t)anywhere].at[axis];
        ptrdiff_t up = first;
        ptrdiff_t down = last;
        while (up <= down) {
            while (vertices[up].at[axis] < pivot)
                up++;
            while (vertices[down].at[axis] > pivot)
                down--;
            if (up <= down) {
                const vertex swapped = vertices[up];
                vertices[up++] = vertices[down];
                vertices[down--] = swapped;
            }
        }
        first = down < middle ? up : first;
        last = middle < up ? down : last;
    }
}

/* Halves the set again and again, always between two entries of the highest level that it spans. */
static void gather_neighbours(vertex *vertices, size_t count)
{
    if (count <= BALE_HULL_FAN)
        return;
    size_t entry = BALE_HULL_FAN;
    while (entry * BALE_HULL_FAN < count)
        entry *= BALE_HULL_FAN;
    const size_t middle = BALE_DIVIDE_UP(count, entry) / 2 * entry;
    split_at(vertices, (ptrdiff_t)count, (ptrdiff_t)middle, widest_axis(vertices, count));
    gather_neighbours(vertices, middle);
    gather_neighbours(vertices + middle, count - middle);
}

/* An entry of the level spans so many of the sorted vertices. */
static bale_status build_level(bale_hull_level *level, bale_precision precision, const vertex *sorted, size_t count,
                               size_t span)
{
    const size_t rows = span == 1 ? 3 : 6;
    const size_t entries = BALE_DIVIDE_UP(count, span * BALE_HULL_FAN) * BALE_HULL_FAN;
    level->groups = bale_allocate_aligned(entries, rows * bale_real_size(precision));
    level->first_vertex = bale_allocate_aligned(entries, sizeof *level->first_vertex);
    if (!level->groups || !level->first_vertex)
        return bale_out_of_memory();
    for (size_t entry = 0; entry < entries; entry++) {
        double corners[6] = {NAN, NAN, NAN, NAN, NAN, NAN};
        uint32_t first = UINT32_MAX;
        for (size_t i = entry * span; i < BALE_MIN(count, (entry + 1) * span); i++) {
            first = BALE_MIN(first, sorted[i].index);
            for (size_t k = 0; k < 3; k++) {
                corners[k] = BALE_MIN(corners[k], sorted[i].at[k]);
                corners[3 + k] = BALE_MAX(corners[3 + k], sorted[i].at[k]);
            }
        }
        level->first_vertex[entry] = first;
        for (size_t row = 0; row < rows; row++)
            bale_real_set(level->groups, precision,
                          (entry / BALE_HULL_FAN * rows + row) * BALE_HULL_FAN + entry % BALE_HULL_FAN, corners[row]);
    }
    return BALE_OK;
}

static bale_status build(bale_hull *hull, bale_precision precision, const vertex *sorted, size_t count)
{
    hull->count = count;
    hull->vertices = bale_allocate_aligned(count, 3 * bale_real_size(precision));
    if (!hull->vertices)
        return bale_out_of_memory();
    for (size_t i = 0; i < 3 * count; i++)
        bale_real_set(hull->vertices, precision, 3 * (size_t)sorted[i / 3].index + i % 3, sorted[i / 3].at[i % 3]);
    for (size_t span = 1; span == 1 || span < count; span *= BALE_HULL_FAN)
        BALE_TRY(build_level(&hull->levels[hull->level_count++], precision, sorted, count, span));
    return BALE_OK;
}

static bale_status prepare_hulls(bale_hull hulls[2], const double (*vertices)[3], size_t count)
{
    vertex *sorted = bale_allocate_aligned(count, sizeof *sorted);
    if (!sorted)
        return bale_out_of_memory();
    for (size_t i = 0; i < count; i++)
        sorted[i] = (vertex){{vertices[i][0], vertices[i][1], vertices[i][2]}, (uint32_t)i};
    gather_neighbours(sorted, count);
    bale_status status = build(&hulls[0], BALE_F32, sorted, count);
    if (status == BALE_OK)
        status = build(&hulls[1], BALE_F64, sorted, count);
    free(sorted);
    return status;
}

bool bale_all_finite(const double *numbers, size_t count)
{
    while (count > 0 && isfinite(numbers[count - 1]))
        count--;
    return count == 0;
}

static bale_status create(bale_shape contents, bale_shape **shape)
{
    bale_shape *made = malloc(sizeof *made);
    if (!made)
        return bale_out_of_memory();
    *made = contents;
    for (size_t i = 0; i < BALE_COUNT_OF(made->numbers); i++)
        made->largest = fmax(made->largest, fabs(made->numbers[i]));
    *shape = made;
    return BALE_OK;
}

bale_status bale_shape_box(const double low[3], const double high[3], bale_shape **shape)
{
    if (!low || !high || !shape)
        return bale_null_argument();
    if (!bale_all_finite(low, 3) || !bale_all_finite(high, 3))
        return bale_fail(BALE_EARGUMENT, "a box's corners must be finite");
    for (int k = 0; k < 3; k++)
        if (low[k] > high[k])
            return bale_fail(BALE_EARGUMENT, "a box's corners are reversed: its low %c is %g, and its high one %g",
                             'x' + k, low[k], high[k]);
    return create((bale_shape){.kind = BALE_SHAPE_BOX, .numbers = {low[0], low[1], low[2], high[0], high[1], high[2]}},
                  shape);
}

bale_status bale_shape_sphere(const double centre[3], double radius, bale_shape **shape)
{
    if (!centre || !shape)
        return bale_null_argument();
    if (!bale_all_finite(centre, 3) || !isfinite(radius) || radius < 0)
        return bale_fail(BALE_EARGUMENT, "a sphere needs a finite centre, and a finite radius that is not negative");
    return create((bale_shape){.kind = BALE_SHAPE_SPHERE, .numbers = {centre[0], centre[1], centre[2], radius}}, shape);
}

static bale_status check_count(size_t count)
{
    if (count == 0 || count > INT32_MAX)
        return bale_fail(BALE_EARGUMENT, "a hull needs from 1 to %d vertices, but has %zu", INT32_MAX, count);
    return BALE_OK;
}

bale_status bale_shape_from_rows(const double (*vertices)[3], size_t count, bale_shape **shape)
{
    BALE_TRY(check_count(count));
    for (size_t i = 0; i < count; i++)
        if (!bale_all_finite(vertices[i], 3))
            return bale_fail(BALE_EARGUMENT, "vertex %zu of a hull is not finite", i);
    bale_shape *made = NULL;
    BALE_TRY(create((bale_shape){.kind = BALE_SHAPE_HULL}, &made));
    for (size_t i = 0; i < 3 * count; i++) {
        made->largest = fmax(made->largest, fabs(vertices[i / 3][i % 3]));
        made->middle[i % 3] += vertices[i / 3][i % 3] / (double)count - vertices[0][i % 3] / (double)count;
    }
    for (size_t k = 0; k < 3; k++) /* from a vertex, so that rounding keeps it within a hull that is flat or far out */
        made->middle[k] += vertices[0][k];
    const bale_status status = prepare_hulls(made->hulls, vertices, count);
    if (status == BALE_OK)
        *shape = made;
    else
        bale_shape_free(made);
    return status;
}

bale_status bale_shape_hull(size_t count, bale_vectors vertices, bale_shape **shape)
{
    if (!shape)
        return bale_null_argument();
    const bale_batch batch = {.count = count, .threads = 1};
    BALE_TRY(check_count(count));
    BALE_TRY(
        bale_call_check(&(bale_call){BALE_CALL_WITH(BALE_XYZ(vertices)), .input_count = 3}, &(bale_call_settings){0}));
    double(*rows)[3] = calloc(count, sizeof *rows);
    if (!rows)
        return bale_out_of_memory();
    const bale_numbers parts[] = {BALE_XYZ(vertices)};
    for (size_t i = 0; i < 3 * count; i++)
        rows[i / 3][i % 3] = bale_numbers_get(parts[i % 3], i / 3);
    const bale_status status = bale_shape_from_rows((const double(*)[3])rows, count, shape);
    free(rows);
    return status;
}

bale_status bale_shape_check_range(const bale_shape *shape, bale_precision precision)
{
    if (precision == BALE_F32 && shape->largest > FLT_MAX)
        return bale_fail(BALE_EARGUMENT, "a shape reaches %g, which f32 cannot hold; use f64", shape->largest);
    return BALE_OK;
}

void bale_shape_free(bale_shape *shape)
{
    if (!shape)
        return;
    for (bale_hull *hull = shape->hulls; hull < shape->hulls + 2; hull++) {
        free(hull->vertices);
        for (int i = 0; i < hull->level_count; i++) {
            free(hull->levels[i].groups);
            free(hull->levels[i].first_vertex);
        }
    }
    free(shape);
}

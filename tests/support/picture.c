#include "picture.h"

#include "lsystem/fractal.h"

void *zeros(size_t count, size_t size)
{
    void *memory = calloc(count + 1, size);
    assert_non_null(memory);
    return memory;
}

static picture blank(subject of)
{
    picture p = {.real_size = of.options.precision == BALE_F32 ? sizeof(float) : sizeof(double)};
    assert_ok(bale_fractal_make(of.grammar, NULL, &of.options, of.granularity, &p.fractal));
    p.plan = *bale_fractal_plan_of(p.fractal);
    p.cells = p.plan.lines + p.plan.polygons;
    p.arrays = (bale_drawing){zeros(p.plan.points, 3 * p.real_size), zeros(p.plan.points, p.real_size),
                              zeros(p.plan.points, sizeof(int64_t)), zeros(p.cells, sizeof(int64_t)),
                              zeros(p.cells, sizeof(int32_t)),       zeros(p.cells, sizeof(int32_t)),
                              zeros(p.cells, sizeof(int64_t))};
    return p;
}

picture draw(subject of)
{
    const picture p = blank(of);
    assert_ok(bale_fractal_fill(p.fractal, &p.arrays));
    p.arrays.starts[p.cells] = (int64_t)p.plan.points;
    return p;
}

void discard(picture p)
{
    void *const arrays[] = {p.arrays.points, p.arrays.radius, p.arrays.index, p.arrays.starts,
                            p.arrays.depth,  p.arrays.color,  p.arrays.parent};
    for (size_t i = 0; i < BALE_COUNT_OF(arrays); i++)
        free(arrays[i]);
    bale_fractal_free(p.fractal);
}

double coordinate(const picture *p, size_t i) { return bale_real_get(p->arrays.points, p->plan.precision, i); }

const char *row(const picture *p, int64_t point)
{
    return (const char *)p->arrays.points + (size_t)point * 3 * p->real_size;
}

static double size_of(const picture *p)
{
    double size = 1;
    for (size_t i = 0; i < 3 * p->plan.points; i++)
        size = BALE_MAX(size, fabs(coordinate(p, i))); /* GCC 12 for ARM crashes on fmax here */
    return size;
}

static void check_same_cells(const picture *a, const picture *b)
{
    assert_int_equal(a->plan.points, b->plan.points);
    assert_int_equal(a->cells, b->cells);
    assert_memory_equal(a->arrays.starts, b->arrays.starts, a->cells * sizeof(int64_t));
    assert_memory_equal(a->arrays.index, b->arrays.index, a->plan.points * sizeof(int64_t));
    assert_memory_equal(a->arrays.parent, b->arrays.parent, a->cells * sizeof(int64_t));
    assert_memory_equal(a->arrays.depth, b->arrays.depth, a->cells * sizeof(int32_t));
    /* Widths are eighths, whose sums are exact. */
    if (a->plan.has_radius)
        assert_memory_equal(a->arrays.radius, b->arrays.radius, a->plan.points * a->real_size);
    if (a->plan.has_color)
        assert_memory_equal(a->arrays.color, b->arrays.color, a->cells * sizeof(int32_t));
}

static void check_same_bits(const picture *a, picture b)
{
    check_same_cells(a, &b);
    assert_memory_equal(a->arrays.points, b.arrays.points, a->plan.points * 3 * a->real_size);
    discard(b);
}

void agrees_with_the_reference(subject of, const picture *whole)
{
    of.options.backend = BALE_BACKEND_REFERENCE;
    const picture reference = draw(of);
    check_same_cells(whole, &reference);
    assert_true(whole->plan.has_radius == reference.plan.has_radius &&
                whole->plan.has_color == reference.plan.has_color);
    assert_int_equal(whole->plan.deepest, reference.plan.deepest);
    assert_true(fabs(whole->plan.length - reference.plan.length) <= 1e-10 * reference.plan.length);
    for (size_t k = 0; k < BALE_COUNT_OF(whole->plan.end); k++)
        assert_true(fabs(whole->plan.end[k] - reference.plan.end[k]) <=
                    1e-10 * (size_of(whole) + fabs(whole->plan.end[k])));
    const double tolerance = size_of(whole) * of.tolerance;
    for (size_t i = 0; i < 3 * whole->plan.points; i++)
        assert_true(fabs(coordinate(whole, i) - coordinate(&reference, i)) <= tolerance);
    discard(reference);
}

void has_the_same_bits_everywhere(subject of, const picture *whole)
{
    EACH_BACKEND (backend, BALE_BACKEND_PORTABLE) {
        of.options.backend = backend;
        of.options.threads++;
        check_same_bits(whole, draw(of));
    }
}

static void put(void *to, uint64_t first, const void *from, size_t count, size_t size)
{
    if (from)
        memcpy((char *)to + first * size, from, count * size);
}

static bale_status take(void *context, const bale_piece *piece)
{
    const picture *p = context;
    const bale_drawing *from = &piece->arrays;
    put(p->arrays.points, piece->first_point, from->points, piece->point_count, 3 * p->real_size);
    put(p->arrays.radius, piece->first_point, from->radius, piece->point_count, p->real_size);
    put(p->arrays.index, piece->first_point, from->index, piece->point_count, sizeof(int64_t));
    put(p->arrays.starts, piece->first_cell, from->starts, piece->cell_count, sizeof(int64_t));
    put(p->arrays.depth, piece->first_cell, from->depth, piece->cell_count, sizeof(int32_t));
    put(p->arrays.color, piece->first_cell, from->color, piece->cell_count, sizeof(int32_t));
    put(p->arrays.parent, piece->first_cell, from->parent, piece->cell_count, sizeof(int64_t));
    return BALE_OK;
}

void streams_what_it_fills(subject of, const picture *whole)
{
    of.options.threads = 2;
    picture streamed = blank(of);
    assert_ok(bale_fractal_draw(streamed.fractal, &(bale_fractal_sink){&streamed, take, true, true}));
    check_same_bits(whole, streamed);
}

void shares_its_joints(subject of, const picture *whole)
{
    (void)of;
    const bale_drawing *arrays = &whole->arrays;
    for (size_t line = 0; line < whole->plan.lines; line++)
        if (arrays->parent[line] >= 0)
            assert_memory_equal(row(whole, arrays->starts[line]),
                                row(whole, arrays->starts[arrays->parent[line] + 1] - 1), 3 * whole->real_size);
}

static double farthest_along(const picture *p, const double direction[3])
{
    double farthest = -INFINITY;
    for (size_t i = 0; i < 3 * p->plan.points; i += 3)
        farthest = BALE_MAX(farthest, direction[0] * coordinate(p, i) + direction[1] * coordinate(p, i + 1) +
                                          direction[2] * coordinate(p, i + 2));
    return farthest;
}

void knows_its_extent(subject of, const picture *whole)
{
    if (whole->plan.points == 0)
        return;
    const double tolerance = size_of(whole) * of.tolerance;
    double bounds[6];
    assert_ok(bale_fractal_bounds(whole->fractal, bounds));
    for (size_t k = 0; k < BALE_COUNT_OF(bounds); k++) {
        double axis[3] = {0};
        axis[k / 2] = k % 2 ? 1 : -1;
        assert_true(fabs(axis[k / 2] * bounds[k] - farthest_along(whole, axis)) <= tolerance);
    }
    const double direction[3] = {0.48, -0.6, 0.64};
    double point[3];
    assert_ok(bale_fractal_support(whole->fractal, direction, point));
    const double reach = direction[0] * point[0] + direction[1] * point[1] + direction[2] * point[2];
    assert_true(fabs(reach - farthest_along(whole, direction)) <= tolerance);
}

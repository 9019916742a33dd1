/* Properties of the fractal engine, on random grammars. */
#include "random_grammar.h"
#include "support.h"

#include "simd/backend.h"
#include "simd/stream.h"

enum { GRAMMARS = 150 };

typedef struct {
    bale_fractal *fractal;
    bale_fractal_plan plan;
    bale_drawing arrays;
    size_t cells, real_size;
} picture;

static void *zeros(size_t count, size_t size)
{
    void *memory = calloc(count + 1, size);
    assert_non_null(memory);
    return memory;
}

static picture blank(const bale_grammar *grammar, bale_fractal_options options)
{
    picture p = {.real_size = options.precision == BALE_F32 ? sizeof(float) : sizeof(double)};
    assert_ok(bale_fractal_create(grammar, &options, &p.fractal));
    p.plan = *bale_fractal_plan_of(p.fractal);
    p.cells = p.plan.lines + p.plan.polygons;
    p.arrays = (bale_drawing){zeros(p.plan.points, 3 * p.real_size), zeros(p.plan.points, p.real_size),
                              zeros(p.plan.points, sizeof(int64_t)), zeros(p.cells, sizeof(int64_t)),
                              zeros(p.cells, sizeof(int32_t)),       zeros(p.cells, sizeof(int32_t)),
                              zeros(p.cells, sizeof(int64_t))};
    return p;
}

static picture draw(const bale_grammar *grammar, bale_fractal_options options)
{
    const picture p = blank(grammar, options);
    assert_ok(bale_fractal_fill(p.fractal, &p.arrays));
    p.arrays.starts[p.cells] = (int64_t)p.plan.points;
    return p;
}

static void discard(picture p)
{
    void *const arrays[] = {p.arrays.points, p.arrays.radius, p.arrays.index, p.arrays.starts,
                            p.arrays.depth,  p.arrays.color,  p.arrays.parent};
    for (size_t i = 0; i < BALE_COUNT_OF(arrays); i++)
        free(arrays[i]);
    bale_fractal_free(p.fractal);
}

static double coordinate(const picture *p, size_t i) { return bale_real_get(p->arrays.points, p->plan.precision, i); }

static const char *row(const picture *p, int64_t point)
{
    return (const char *)p->arrays.points + (size_t)point * 3 * p->real_size;
}

static double size_of(const picture *p)
{
    double size = 1;
    for (size_t i = 0; i < 3 * p->plan.points; i++)
        size = fmax(size, fabs(coordinate(p, i)));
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

typedef void property(const bale_grammar *grammar, bale_fractal_options options, const picture *whole);

static uint64_t current_seed;

static void check_all(property *check)
{
    uint64_t largest = 0;
    for (current_seed = 0; current_seed < GRAMMARS; current_seed++) {
        bale_grammar *grammar = NULL;
        assert_ok(bale_grammar_compile(random_grammar(current_seed), "random", NULL, &grammar));
        bale_fractal_options options = bale_fractal_defaults();
        options.depth = RANDOM_GRAMMAR_DEPTH - (int64_t)current_seed % 7;
        options.precision = current_seed % 2 ? BALE_F32 : BALE_F64;
        options.threads = 1;
        const picture whole = draw(grammar, options);
        largest = BALE_MAX(largest, whole.plan.segments);
        check(grammar, options, &whole);
        discard(whole);
        bale_grammar_free(grammar);
    }
    assert_true(largest > 50000); /* enough for several threads */
}

static int show_failed_grammar(void **state)
{
    (void)state;
    if (current_seed < GRAMMARS)
        print_error("grammar %d:\n%s", (int)current_seed, random_grammar(current_seed));
    return 0;
}

static void agrees_with_the_reference(const bale_grammar *grammar, bale_fractal_options options, const picture *whole)
{
    options.backend = BALE_BACKEND_REFERENCE;
    const picture reference = draw(grammar, options);
    check_same_cells(whole, &reference);
    const double tolerance = size_of(whole) * (options.precision == BALE_F32 ? 1e-6 : 1e-10);
    for (size_t i = 0; i < 3 * whole->plan.points; i++)
        assert_true(fabs(coordinate(whole, i) - coordinate(&reference, i)) <= tolerance);
    discard(reference);
}

static void has_the_same_bits_everywhere(const bale_grammar *grammar, bale_fractal_options options,
                                         const picture *whole)
{
    EACH_BACKEND (backend, BALE_BACKEND_PORTABLE) {
        options.backend = backend;
        options.threads++;
        check_same_bits(whole, draw(grammar, options));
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

static void streams_what_it_fills(const bale_grammar *grammar, bale_fractal_options options, const picture *whole)
{
    options.threads = 2;
    picture streamed = blank(grammar, options);
    assert_ok(bale_fractal_draw(streamed.fractal, &(bale_fractal_sink){&streamed, take, true, true}));
    check_same_bits(whole, streamed);
}

static void shares_its_joints(const bale_grammar *grammar, bale_fractal_options options, const picture *whole)
{
    (void)grammar;
    (void)options;
    const bale_drawing *arrays = &whole->arrays;
    for (size_t line = 0; line < whole->plan.lines; line++)
        if (arrays->parent[line] >= 0)
            assert_memory_equal(row(whole, arrays->starts[line]),
                                row(whole, arrays->starts[arrays->parent[line] + 1] - 1), 3 * whole->real_size);
}

/* The first point of each segment. The caller frees them. */
static int64_t *segments_of(const picture *p)
{
    int64_t *firsts = zeros(p->plan.segments, sizeof *firsts);
    size_t count = 0;
    for (size_t line = 0; line < p->plan.lines; line++)
        for (int64_t point = p->arrays.starts[line]; point + 1 < p->arrays.starts[line + 1]; point++)
            firsts[count++] = point;
    assert_int_equal(count, p->plan.segments);
    return firsts;
}

/* Of their bits, in any order. */
static uint64_t sum_of_vertices(const picture *p)
{
    uint64_t sum = 0;
    for (size_t i = 3 * (p->plan.segments + p->plan.lines); i < 3 * p->plan.points; i++) {
        uint64_t bits = 0;
        memcpy(&bits, &(double){coordinate(p, i)}, sizeof bits);
        sum += bale_branch_key(1, bits);
    }
    return sum;
}

static void draws_ranges_as_slices(const bale_grammar *grammar, bale_fractal_options options, const picture *whole)
{
    int64_t *all = segments_of(whole);
    const uint64_t cuts[] = {0, whole->plan.segments / 7, whole->plan.segments * 2 / 3, whole->plan.segments};
    uint64_t polygons = 0;
    uint64_t vertex_sum = sum_of_vertices(whole);
    options.has_range = true;
    for (size_t i = 0; i + 1 < BALE_COUNT_OF(cuts); i++) {
        options.first_segment = cuts[i];
        options.end_segment = cuts[i + 1];
        if (cuts[i] == cuts[i + 1])
            continue;
        const picture window = draw(grammar, options);
        int64_t *some = segments_of(&window);
        assert_int_equal(window.plan.segments, cuts[i + 1] - cuts[i]);
        for (size_t s = 0; s < window.plan.segments; s++) {
            assert_memory_equal(row(&window, some[s]), row(whole, all[cuts[i] + s]), 6 * whole->real_size);
            assert_int_equal(window.arrays.index[some[s]], cuts[i] + s);
        }
        polygons += window.plan.polygons;
        vertex_sum -= sum_of_vertices(&window);
        free(some);
        discard(window);
    }
    assert_true(whole->plan.segments == 0 || (polygons == whole->plan.polygons && vertex_sum == 0));
    free(all);
}

static double farthest_along(const picture *p, const double direction[3])
{
    double farthest = -INFINITY;
    for (size_t i = 0; i < 3 * p->plan.points; i += 3)
        farthest = fmax(farthest, direction[0] * coordinate(p, i) + direction[1] * coordinate(p, i + 1) +
                                      direction[2] * coordinate(p, i + 2));
    return farthest;
}

static void knows_its_extent(const bale_grammar *grammar, bale_fractal_options options, const picture *whole)
{
    (void)grammar;
    if (whole->plan.points == 0)
        return;
    const double tolerance = size_of(whole) * (options.precision == BALE_F32 ? 1e-6 : 1e-10);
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

static void check_property(void **state) { check_all(*(property *const *)*state); }

#define EVERY_GRAMMAR(name) \
    { \
        "every grammar " #name, check_property, NULL, show_failed_grammar, &(property *) { name } \
    }

int main(void)
{
    const struct CMUnitTest tests[] = {
        EVERY_GRAMMAR(agrees_with_the_reference), EVERY_GRAMMAR(has_the_same_bits_everywhere),
        EVERY_GRAMMAR(streams_what_it_fills),     EVERY_GRAMMAR(shares_its_joints),
        EVERY_GRAMMAR(draws_ranges_as_slices),    EVERY_GRAMMAR(knows_its_extent)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

/* Properties of instancing, on random grammars. */
#include "picture.h"
#include "random_grammar.h"

#include "simd/stream.h"

enum { GRAMMARS = 150 };

static uint64_t current_seed;

static void check_all(property *check)
{
    uint64_t largest = 0;
    for (current_seed = GRAMMARS - rounds(GRAMMARS); current_seed < GRAMMARS; current_seed++) {
        bale_grammar *grammar = NULL;
        assert_ok(bale_grammar_compile(random_grammar(current_seed), "random", NULL, &grammar));
        bale_fractal_options options = bale_fractal_defaults();
        options.depth = RANDOM_GRAMMAR_DEPTH - (int64_t)current_seed % 7;
        options.precision = current_seed % 2 ? BALE_F32 : BALE_F64;
        options.threads = 1;
        const subject of = {grammar, options, bale_usual_granularity, options.precision == BALE_F32 ? 1e-6 : 1e-10};
        const picture whole = draw(of);
        largest = BALE_MAX(largest, whole.plan.segments);
        check(of, &whole);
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

static void draws_ranges_as_slices(subject of, const picture *whole)
{
    int64_t *all = segments_of(whole);
    const uint64_t cuts[] = {0, whole->plan.segments / 7, whole->plan.segments * 2 / 3, whole->plan.segments};
    uint64_t polygons = 0;
    uint64_t vertex_sum = sum_of_vertices(whole);
    of.options.has_range = true;
    for (size_t i = 0; i + 1 < BALE_COUNT_OF(cuts); i++) {
        of.options.first_segment = cuts[i];
        of.options.end_segment = cuts[i + 1];
        if (cuts[i] == cuts[i + 1])
            continue;
        const picture window = draw(of);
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
        EVERY_GRAMMAR(draws_ranges_as_slices),    EVERY_GRAMMAR(knows_its_extent),
        EVERY_GRAMMAR(is_filtered_by_a_window),   EVERY_GRAMMAR(stays_near_with_less_detail)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

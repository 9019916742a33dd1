/* Reading L-systems, and the C interface to fractals. */
#include "support.h"

static const char dragon[] = "angle: 90\nAxiom: FX\nX --> X+YF+\nY --> -FX-Y\n";

static bale_fractal_options at_depth(int64_t depth)
{
    bale_fractal_options options = bale_fractal_defaults();
    options.depth = depth;
    options.precision = BALE_F64;
    return options;
}

static void strings_are_as_the_rules_say(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"Axiom: AB\nA --> AB\nB --> A\n", "ABAAB\n"},
        {"Axiom: AB\nA --> *\n", "B\n"},
        {"Axiom: A\nA --> AB\nA --> C\n", "ABB\n"},
        {"Axiom: A\nA → F−A\n", "F-F-A\n"},
        {"#define TWIG [+F]\nAxiom: A /* a comment */\nA --> TWIG A\n", "[+F][+F]A\n"},
        {"Axiom: A\nA --> BA\ndecomposition\nB --> CD\n", "CDCDA\n"},
        {"Axiom: A\nA \xE2\x88\x92> F(1e\xE2\x88\x92"
         "1)\xE2\x80\x93\n",
         "F(0.1)-\n"},
        {"Axiom: A\nA --> F\n/* next */\n\t// F /* two\nlines */ +\n\t# F\n\t// a remark\n", "F//F+#F\n"},
        {"  Axiom: #A\n  # --> !\n  derivation  length: 1\n", "!A\n"},
        {"e {\nAngle 4\nAxiom A\nA=F{+B}F\nB=G\xE2\x88\x92\n}\n", "F{+G-}F\n"},
        {"Axiom: AB\nA --> [A\nB --> B]\n", "[[AB]]\n"},
    };
    for (size_t i = 0; i < BALE_COUNT_OF(cases); i++) {
        char string[64] = "";
        FILE *out = fmemopen(string, sizeof string, "w");
        assert_non_null(out);
        bale_grammar *grammar = NULL;
        const bale_fractal_options options = at_depth(2);
        assert_ok(bale_grammar_compile(cases[i][0], "g", NULL, &grammar));
        assert_ok(bale_grammar_expand(grammar, &options, out));
        assert_int_equal(fclose(out), 0);
        assert_string_equal(string, cases[i][1]);
        bale_grammar_free(grammar);
    }
}

static void faults_are_shown_where_they_are(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"Axiom: F\nF --> F]F\n", "g:2:8:"},
        {"Axiom: F\nF --> F[F\n", "g:2:8:"},
        {"Axiom: F\nF --> F}\n", "g:2:8:"},
        {"Axiom: F\nangel: 30\n", "g:2:1:"},
        {"Axiom: F(1/0)\n", "g:1:10:"},
        {"Axiom: F(size)\n", "g:1:10:"},
        {"Axiom: F\n/* never closed\n", "g:2:1:"},
        {"Axiom: F\n  agnle: 60\n", "g:2:3:"},
        {"  Axiom: F\n  FF = F+F\n", "g:2:3:"},
        {"#define L 1\n#define L 2\nAxiom: F(L)\n", "g:2:9:"},
        {"initial line width: 2,5\nAxiom: F\n", "g:1:22:"},
        {"a {\nAngle 4\nAxiom F\nb {\nAxiom G\n}\n", "g:4:1:"},
        {"a {\nAngle 4\nAxiom F\nF -> F+F\n}\n", "g:4:3:"},
        {"e {\nAngle 2\nAxiom F\n}\n", "g:2:7:"},
    };
    for (size_t i = 0; i < BALE_COUNT_OF(cases); i++) {
        derived d;
        assert_fails(try_grammar(cases[i][0], at_depth(2), &d), BALE_EMODEL, cases[i][1]);
        derived_free(d);
    }
}

/* The dragon of depth 8k ends 16^k steps along its first heading. */
static void error_does_not_grow_along_a_curve(void **state)
{
    (void)state;
    bale_fractal_options options = at_depth(40);
    options.has_range = true;
    options.end_segment = UINT64_C(1) << 40;
    options.first_segment = options.end_segment - 1;
    derived d;
    assert_ok(try_grammar(dragon, options, &d));
    double points[2][3];
    assert_int_equal(bale_fractal_plan_of(d.fractal)->points, 2);
    assert_ok(bale_fractal_fill(d.fractal, &(bale_drawing){.points = points}));
    assert_true(points[1][0] == 0 && points[1][1] == 0x1p20 && points[1][2] == 0);
    derived_free(d);
}

static bale_status count_segments(void *context, const bale_piece *piece)
{
    *(_Atomic uint64_t *)context += piece->segments;
    return BALE_OK;
}

static void deep_branches_need_no_stack(void **state)
{
    (void)state;
    enum { DEPTH = 100000 };
    derived d;
    assert_ok(try_grammar("Axiom: A\nA --> F[+A]\n", at_depth(DEPTH), &d));
    _Atomic uint64_t segments = 0;
    assert_ok(bale_fractal_draw(d.fractal, &(bale_fractal_sink){.context = (void *)&segments, .take = count_segments}));
    assert_true(segments == DEPTH);
    assert_int_equal(bale_fractal_plan_of(d.fractal)->deepest, DEPTH - 1);
    derived_free(d);
}

static void long_lists_of_unpaired_brackets_are_cheap(void **state)
{
    (void)state;
    enum { DEPTH = 50000 };
    derived d;
    assert_ok(try_grammar("Axiom: AB\nA --> [FA\nB --> B]\n", at_depth(DEPTH), &d));
    assert_int_equal(bale_fractal_plan_of(d.fractal)->segments, DEPTH);
    assert_int_equal(bale_fractal_plan_of(d.fractal)->deepest, DEPTH);
    derived_free(d);
}

static void a_huge_ranges_polygons_are_counted(void **state)
{
    (void)state;
    bale_fractal_options options = at_depth(40);
    options.has_range = true;
    options.end_segment = 500000000000;
    derived d;
    assert_ok(try_grammar("Axiom: F\nF --> F{.f+f+f}F\n", options, &d));
    assert_int_equal(bale_fractal_plan_of(d.fractal)->polygons, options.end_segment - 1);
    assert_int_equal(bale_fractal_plan_of(d.fractal)->points, 6 * options.end_segment - 4);
    derived_free(d);
}

static bale_status find_highest(void *context, const bale_piece *piece)
{
    const double *points = piece->arrays.points;
    for (size_t i = 0; i < piece->point_count; i++)
        *(double *)context = fmax(*(double *)context, points[3 * i] + points[3 * i + 2]);
    return BALE_OK;
}

/* Its search is long enough to need envelopes. */
static void a_round_crown_has_the_support_that_is_drawn(void **state)
{
    (void)state;
    bale_fractal_options options = at_depth(22);
    options.threads = 1;
    derived d;
    assert_ok(try_grammar("angle: 137.5\nAxiom: A\nA --> [&(40)FA]/[&(40)FA]\n", options, &d));
    double highest = -INFINITY;
    double point[3];
    assert_ok(bale_fractal_draw(d.fractal, &(bale_fractal_sink){.context = &highest, .take = find_highest}));
    assert_ok(bale_fractal_support(d.fractal, (double[]){1, 0, 1}, point));
    assert_true(fabs(point[0] + point[2] - highest) < 1e-10);
    derived_free(d);
}

static bale_status refuse(void *context, const bale_piece *piece)
{
    (void)context;
    (void)piece;
    return BALE_EFILE;
}

static void a_sink_can_end_the_drawing(void **state)
{
    (void)state;
    derived d;
    assert_ok(try_grammar(dragon, at_depth(50), &d));
    assert_fails(bale_fractal_draw(d.fractal, &(bale_fractal_sink){.take = refuse}), BALE_EFILE, "sink");
    derived_free(d);
}

static void missing_arguments_are_refused(void **state)
{
    (void)state;
    derived d;
    double point[3];
    assert_ok(try_grammar(dragon, at_depth(3), &d));
    assert_fails(bale_grammar_compile(NULL, "g", NULL, &(bale_grammar *){0}), BALE_EARGUMENT, "null pointer");
    assert_fails(bale_fractal_create(NULL, NULL, &(bale_fractal *){0}), BALE_EARGUMENT, "null pointer");
    assert_fails(bale_fractal_draw(d.fractal, &(bale_fractal_sink){0}), BALE_EARGUMENT, "null pointer");
    assert_fails(bale_fractal_fill(d.fractal, &(bale_drawing){0}), BALE_EARGUMENT, "null pointer");
    assert_fails(bale_fractal_support(d.fractal, (double[]){NAN, 0, 0}, point), BALE_EARGUMENT, "direction");
    derived_free(d);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(strings_are_as_the_rules_say),
                                       cmocka_unit_test(faults_are_shown_where_they_are),
                                       cmocka_unit_test(error_does_not_grow_along_a_curve),
                                       cmocka_unit_test(deep_branches_need_no_stack),
                                       cmocka_unit_test(long_lists_of_unpaired_brackets_are_cheap),
                                       cmocka_unit_test(a_huge_ranges_polygons_are_counted),
                                       cmocka_unit_test(a_round_crown_has_the_support_that_is_drawn),
                                       cmocka_unit_test(a_sink_can_end_the_drawing),
                                       cmocka_unit_test(missing_arguments_are_refused)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

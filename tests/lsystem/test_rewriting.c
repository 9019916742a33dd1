/* Known answers for each feature of L-systems, from the engine and from the reference. */
#include "support.h"

#include "lang/lsystem/grammar.h"
#include "simd/stream.h"

#define STEPS(count) "derivation length: " #count "\n"
#define LOGO "dialect: logo\n"

static const bale_backend backends[] = {BALE_BACKEND_AUTO, BALE_BACKEND_REFERENCE};

static bale_fractal_options options_on(bale_backend backend)
{
    bale_fractal_options options = bale_fractal_defaults();
    options.backend = backend;
    options.precision = BALE_F64;
    return options;
}

/* It lasts until the next call. */
static const char *expanded(const char *text, bale_fractal_options options)
{
    static char string[256];
    FILE *out = fmemopen(string, sizeof string, "w");
    assert_non_null(out);
    bale_grammar *grammar = NULL;
    assert_ok(bale_grammar_compile(text, "g", NULL, &grammar));
    assert_ok(bale_grammar_expand(grammar, &options, out));
    assert_int_equal(fclose(out), 0);
    bale_grammar_free(grammar);
    string[strcspn(string, "\n")] = '\0';
    return string;
}

static void check_strings(const char *const cases[][2], size_t count)
{
    for (size_t i = 0; i < count; i++) {
        const char *string = expanded(cases[i][0], bale_fractal_defaults());
        if (strcmp(string, cases[i][1]) != 0)
            fail_msg("%sgave %s and not %s", cases[i][0], string, cases[i][1]);
    }
}

static bale_fractal_plan plan_of(const char *text, bale_backend backend)
{
    derived d;
    assert_ok(try_grammar(text, options_on(backend), &d));
    const bale_fractal_plan plan = *bale_fractal_plan_of(d.fractal);
    derived_free(d);
    return plan;
}

enum { MOST_POINTS = 32 };

typedef struct {
    bale_fractal_plan plan;
    double points[MOST_POINTS][3], radius[MOST_POINTS];
    int64_t starts[MOST_POINTS];
    int32_t color[MOST_POINTS];
} sketch;

static sketch draw(const char *text, bale_backend backend)
{
    derived d;
    assert_ok(try_grammar(text, options_on(backend), &d));
    sketch s = {.plan = *bale_fractal_plan_of(d.fractal)};
    assert_true(s.plan.points <= MOST_POINTS);
    const bale_drawing arrays = {.points = s.points, .radius = s.radius, .starts = s.starts, .color = s.color};
    assert_ok(bale_fractal_fill(d.fractal, &arrays));
    derived_free(d);
    return s;
}

static bool is_near(const double a[3], const double b[3])
{
    return fabs(a[0] - b[0]) < 1e-5 && fabs(a[1] - b[1]) < 1e-5 && fabs(a[2] - b[2]) < 1e-5;
}

/* A model whose turtle ends where its last segment does. */
typedef struct {
    const char *text;
    uint64_t segments;
    double end[3];
} path;

static void check_paths(const path *paths, size_t count)
{
    for (const path *p = paths; p < paths + count; p++) {
        for (size_t b = 0; b < BALE_COUNT_OF(backends); b++) {
            const sketch s = draw(p->text, backends[b]);
            const double *last = s.points[BALE_MAX(s.plan.segments + s.plan.lines, 1) - 1];
            if (s.plan.segments != p->segments || !is_near(last, p->end) || !is_near(s.plan.end, p->end))
                fail_msg("%son %s drew %d segments to (%g, %g, %g), and ended at (%g, %g, %g)", p->text,
                         bale_backend_name(backends[b]), (int)s.plan.segments, last[0], last[1], last[2], s.plan.end[0],
                         s.plan.end[1], s.plan.end[2]);
        }
    }
}

static void parameters_are_computed(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {STEPS(2) "Axiom: A(1,2)\nA(x,y) --> B(x)A(x+y,y/4)\n", "B(1)B(3)A(3.5,0.125)"},
        {STEPS(1) "Axiom: AA(1)A(1,2)\nA(x) --> B(x)\n", "AB(1)A(1,2)"},
        {STEPS(1) "Axiom: A(2)\nA(x) --> B(-x^2,x^3^2,1+x*3)\n", "B(4,64,7)"},
        {STEPS(1) "Axiom: A(7)\nA(x) --> B(x%4,x>3,x==6,!x,x&&0,x||0)\n", "B(3,1,0,0,0,1)"},
        {STEPS(1) "Axiom: A(30)\nA(x) --> B(sin(x),cos(2*x),atan2(x,x),sqrt(x-5),floor(-x/4))\n", "B(0.5,0.5,45,5,-8)"},
        {"#define R 0.5\n#define HALF(v) ((v)*R)\n" STEPS(2) "Axiom: A(HALF(12))\nA(x) --> A(HALF(x+2))\n", "A(3)"},
        /* 2^24 + 1 is lost when it is stored, and not before. */
        {STEPS(2) "Axiom: A(16777216)\nA(x) --> B(x+1,x+1-x)\nB(x,y) --> C(x-16777216,y)\n", "C(0,1)"},
        {STEPS(1) "Axiom: A(16777216)\nA(x) : {y = x+1;} 1 --> B(y-x)\n", "B(0)"},
        /* The example of The Algorithmic Beauty of Plants. */
        {STEPS(3) "Axiom: B(2)A(4,4)\nA(x,y) : y <= 3 --> A(x*2,x+y)\nA(x,y) : y > 3 --> B(x)A(x/y,0)\n"
                  "B(x) : x < 1 --> C\nB(x) : x >= 1 --> B(x-1)\n",
         "CB(2)A(4,3)"},
    };
    check_strings(cases, BALE_COUNT_OF(cases));
}

static void conditions_and_locals_choose(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {STEPS(9) "Axiom: A(3)\nA(n) : n > 0 --> FA(n-1)\n", "FFFA(0)"},
        {STEPS(1) "Axiom: A(1)A(2)A(3)\nA(n) : n == 2 --> B\nA(n) : n >= 2 --> C\nA(n) : * --> D\n", "DBC"},
        {STEPS(1) "Axiom: A(1)A(3)\nA(x) : {y = x*x;} y > 4 {z = y+1; y = 0;} --> B(y,z)\n", "A(1)B(0,10)"},
        {STEPS(1) "Axiom: A(1)A(3)\nA(x) : 1 {if (x > 2) {y = 5;} else {y = 6;}} --> B(y)\n", "B(6)B(5)"},
        {STEPS(1) "Axiom: A(1)A(3)\nA(x) : 1 {y = 1; if (x > 2) {y = y+x;}} --> B(y)\n", "B(1)B(4)"},
        {STEPS(1) "Axiom: A(0)A(3)\nA(x) : * {c = (x>0)?3:4;} --> B(c, x ? 2 : 0 ? 4 : 5, x || 0 ? 1 : 2 + 5)\n",
         "B(4,5,7)B(3,2,1)"},
        {STEPS(1) "Axiom: A(0)A(3)\nA(x) : x ? 0 : 1 --> B : x > 0 ? 0 : 1\n", "BA(3)"},
        {"#define TWICE(x) \\\\\n  (2*(x))\n" STEPS(0) "Axiom: A(TWICE(4))\n", "A(8)"},
    };
    check_strings(cases, BALE_COUNT_OF(cases));
}

static void arrays_are_read(void **state)
{
    (void)state;
#define ARRAYS \
    "#define N 3\nDefine: {\n array a[N] = {5, 2*N, 7}, // a comment\n b[2][3] = {1, 2, 3, 4}; array none[4]; }\n"
    static const char *const cases[][2] = {
        {ARRAYS STEPS(1) "Axiom: A(0)A(1.9)A(2)A(7)A(-3)\nA(i) --> B(a[i])\n", "B(5)B(6)B(7)B(7)B(5)"},
        {ARRAYS STEPS(1) "Axiom: A(0,2)A(1,0)A(1,1)A(0,9)\nA(i,j) --> B(b[i][j])\n", "B(3)B(4)B(0)B(3)"},
        {STEPS(1) "Axiom: A(a[b[0][0]], none[1])\n" ARRAYS, "A(6,0)"},
        {ARRAYS "derivation length: b[0][1]\nAxiom: A(1)\nA(N) : a[N] > 5 --> A(N-1)F(a[N])\n", "A(0)F(6)"},
    };
    check_strings(cases, BALE_COUNT_OF(cases));
}

static void srand_sets_the_seed_at_the_start(void **state)
{
    (void)state;
#define DRAWS STEPS(1) "Axiom: A\nA : 1 {srand(9);} --> B(ran(1))\n"
    char seeded[256];
    snprintf(seeded, sizeof seeded, "%s", expanded("seed: 5\n" DRAWS, bale_fractal_defaults()));
    assert_string_equal(seeded, expanded("Start: {srand(2 + 3);}\n" DRAWS, bale_fractal_defaults()));
    assert_string_not_equal(seeded, expanded("Start: {if (0) srand(5);}\n" DRAWS, bale_fractal_defaults()));
}

static void globals_change_between_steps(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"Start: {n = 5;}\nStartEach: {n = n+1;}\nEndEach: {n = n*2;}\n" STEPS(2) "Axiom: B(n)A\nA --> B(n)A\n",
         "B(5)B(6)B(13)A"},
        {"Start: {a = 1; b = 1;}\nEndEach: {c = a+b; a = b; b = c;}\n" STEPS(5) "Axiom: A\nA --> B(a)A\n",
         "B(1)B(1)B(2)B(3)B(5)A"},
        {"Start: {n = 0;}\nEndEach: {n = n+1;}\n" STEPS(4) "Axiom: A\nA : n == 2 --> B(n)\n", "B(2)"},
        {"Start: {n = 0;}\nEndEach: {n = n+1;}\n" STEPS(2) "Axiom: A\nA --> BA\ndecomposition\nB --> C(n)\n",
         "C(0)C(1)A"},
    };
    check_strings(cases, BALE_COUNT_OF(cases));
    static const path paths[] = {
        {"Start: {n = 0;}\nEndEach: {n = n+1;}\nEnd: {n = n*10;}\n" STEPS(2) "Axiom: A\nhomomorphism\nA --> F(n)\n",
         1,
         {0, 20, 0}}};
    check_paths(paths, BALE_COUNT_OF(paths));
}

static void contexts_follow_the_axis(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {STEPS(2) "Axiom: BAAA\nB < A --> B\nB --> A\n", "AABA"},
        {STEPS(1) "Axiom: BA\nA --> X\nB < A --> Y\n", "BX"},
        {STEPS(1) "Axiom: A[[B]C][D]B\nA < B --> X\n", "A[[X]C][D]X"},
        {STEPS(1) "Axiom: [A]B\nA < B --> X\n", "[A]B"},
        {STEPS(1) "Axiom: A[B]C\nA > C --> X\n", "X[B]C"},
        {STEPS(1) "Axiom: A[B]C\nA > B --> X\n", "A[B]C"},
        {STEPS(1) "Axiom: [A]B\nA > B --> X\n", "[A]B"},
        {STEPS(1) "Axiom: A+B\nA < B --> X\nA > B --> Y\n", "A+B"},
        {"ignore: +\n" STEPS(1) "Axiom: A+B\nA < B --> X\nA > B --> Y\n", "Y+X"},
        {"consider: ABC\n" STEPS(1) "Axiom: AF(1)+[FB]CB\nA < B --> X\n", "AF(1)+[FX]CB"},
        {"ignore: +F\n" STEPS(1) "Axiom: F+A\nF < A --> X\n", "F+X"},
        {STEPS(1) "Axiom: ABC[DE][SG[HI[JK]L]MNO]\nBC < S > G[H]M --> X\n", "ABC[DE][XG[HI[JK]L]MNO]"},
        {STEPS(1) "Axiom: A[BD]C\nA > [B]C --> X\n", "X[BD]C"},
        {STEPS(1) "Axiom: A[BD]C\nA > [B=]C --> X\n", "X[BD]C"},
        {STEPS(1) "Axiom: A[D][B]C\nA > [B]C --> X\n", "A[D][B]C"},
        {STEPS(1) "Axiom: A[BA[B]\nA > [B] --> X\n", "A[BX[B]"},
        {STEPS(1) "Axiom: A]B[C\nA < B --> X\nB > C --> Y\n", "A]B[C"},
        {STEPS(1) "Axiom: A\n* < A > * --> X\n", "X"},
        {STEPS(1) "Axiom: A[F]B(1)\nB(x) : x > 5 --> Y\nA < B(x) --> X\n", "A[F]X"},
        {STEPS(1) "Axiom: C[F]B(6)\nA < B(x) --> X\nB(x) : x > 5 --> Y\n", "C[F]Y"},
        {STEPS(1) "Axiom: A(1)BAB\nA < B --> X\n", "A(1)BAX"},
        {STEPS(1) "Axiom: A(1)B(2,3)C(4)[D(5)]E(6)\nA(a)B(b,c) < C(d) > [D(e)]E(f) : a < f --> X(f,e,d,c,b,a)\n",
         "A(1)B(2,3)X(6,5,4,3,2,1)[D(5)]E(6)"},
    };
    check_strings(cases, BALE_COUNT_OF(cases));
}

static void a_ring_joins_the_ends(void **state)
{
    (void)state;
#define RING "ring lsystem: 1\n"
    static const char *const cases[][2] = {
        {RING STEPS(1) "Axiom: A(1)A(2)A(4)\nA(l) < A(x) > A(r) --> A(10*l+r)\n", "A(42)A(14)A(21)"},
        {STEPS(1) "Axiom: A(1)A(2)A(4)\nA(l) < A(x) > A(r) --> A(10*l+r)\n", "A(1)A(14)A(4)"},
        {RING "ignore: +\n" STEPS(1) "Axiom: +A+\nA < A > A --> X\n", "+X+"},
        {RING "ignore: +A\n" STEPS(1) "Axiom: +A+\nB < A --> X\nA > B --> Y\n", "+A+"},
        {RING STEPS(1) "Axiom: [C]BA[C]\nA < B --> X\nA > B --> Y\n", "[C]XY[C]"},
        {RING STEPS(1) "Axiom: BA\nAB --> X\n", "BA"},
    };
    check_strings(cases, BALE_COUNT_OF(cases));
}

static void a_predecessor_may_span_modules(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {STEPS(1) "Axiom: AAAAA\nAA --> B\n", "BBA"},
        {STEPS(1) "Axiom: ABC\nBC --> X\nAB --> Y\n", "YC"},
        {STEPS(1) "Axiom: A(1)B(2)A(3)B(2)\nA(x)B(y) : x < y --> C(x+y)\nB(y) --> D\n", "C(3)A(3)D"},
        {"ignore: +\n" STEPS(1) "Axiom: A+BA[C]B\nAB --> X\n", "A+BA[C]B"},
        {STEPS(1) "Axiom: LABRAB\nL < AB > R --> X\nB < R --> Y\n", "LXYAB"},
        {STEPS(1) "Axiom: A[]B[C]\n[] --> *\n", "AB[C]"},
    };
    check_strings(cases, BALE_COUNT_OF(cases));
}

static void a_cut_acts_in_the_next_step(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {STEPS(1) "Axiom: A[BXC[D]E]F\nX --> %\n", "A[B%C[D]E]F"},
        {STEPS(2) "Axiom: A[BXC[D]E]F\nX --> %\n", "A[B]F"},
        {STEPS(1) "Axiom: A%B[C]D\nB --> X\n", "A"},
        {STEPS(1) "Axiom: A%B\nA > %B --> X\n", "X"},
        {STEPS(1) "Axiom: A%B\nA% --> X\n", "XB"},
        {STEPS(1) "Axiom: AB\nA --> %\ndecomposition\nB --> C\n", "%C"},
    };
    check_strings(cases, BALE_COUNT_OF(cases));
    static const path paths[] = {{STEPS(0) "Axiom: F[%F]F%F\n", 4, {0, 3, 0}},
                                 {"interpretation past %: off\n" STEPS(0) "Axiom: F[%F]F%F\n", 2, {0, 2, 0}}};
    check_paths(paths, BALE_COUNT_OF(paths));
}

static void sections_have_their_own_passes(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {STEPS(0) "Axiom: A\ndecomposition\nA --> B\n", "A"},
        {STEPS(1) "Axiom: A\nA --> X\ndecomposition\nA --> B\n", "X"},
        {STEPS(1) "Axiom: A(5)\ndecomposition\nA(n) : n > 0 --> FA(n-1)\n", "FA(4)"},
        {STEPS(2) "Axiom: A(9)\ndecomposition\nmaximum depth: 3\nA(n) : n > 0 --> FA(n-1)\n", "FFFFFFA(3)"},
        {STEPS(1) "Axiom: A\nA --> BC\ndecomposition\nB < C --> D\n", "BD"},
        {STEPS(1) "Axiom: A\nhomomorphism\nA --> F\n", "A"},
    };
    check_strings(cases, BALE_COUNT_OF(cases));
    static const path paths[] = {
        {STEPS(0) "Axiom: A(1)\nhomomorphism\nmaximum depth: 3\nA(l) --> F(l)A(2*l)\n", 3, {0, 7, 0}},
        {STEPS(2) "Axiom: A(1)\nA(l) --> A(l+1)\nhomomorphism\nA(l) --> F(l)A(l)\n", 1, {0, 3, 0}},
        {STEPS(0) "Axiom: A(2)B(3)\nhomomorphism\nA(x) < B(y) --> F(x*y)\n", 1, {0, 6, 0}}};
    check_paths(paths, BALE_COUNT_OF(paths));
}

static void weights_are_relative(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {STEPS(1) "Axiom: AAAAAAAA\nA --> B : 0.1\n", "BBBBBBBB"},
        {STEPS(1) "Axiom: A(0)A(1)A(0)A(1)\nA(x) --> B : x\nA(x) --> C : 1-x\n", "CBCB"},
        {STEPS(1) "Axiom: A(0)A(-1)\nA(x) --> B : x\n", "A(0)A(-1)"},
        {STEPS(1) "Axiom: A(0)A(1)A(1)A(1)\nA(x) --> B : x\nA(x) --> C\n", "CBBB"},
        {STEPS(1) "Axiom: AAAA\nA --> B\nA --> C : 1000\n", "BBBB"},
        {STEPS(1) "Axiom: A(1)A(1)A(1)\nA(x) : x > 1 --> B : 1000\nA(x) --> C : 1\n", "CCC"},
    };
    check_strings(cases, BALE_COUNT_OF(cases));
}

/* Each of 65,536 modules is rewritten once. The tolerances are 4.5 standard errors. */
static void chance_has_its_distribution(void **state)
{
    (void)state;
#define MANY STEPS(17) "Axiom: A(16)\nA(n) : n > 0 --> A(n-1)A(n-1)\n"
    static const struct {
        const char *text;
        double mean, deviation; /* of a module's step */
    } cases[] = {
        {MANY "A(n) --> F(1) : 1\nA(n) --> F(0) : 2\nA(n) --> F(2) : 5\n", 1.375, 0.857},
        {MANY "A(n) --> F(ran(3))\n", 1.5, 0.866},
        {MANY "A(n) --> F((ran(1)-ran(1))^2)\n", 1.0 / 6, 0.197},
        {MANY "A(n) : {r = ran(1);} 1 --> F(r-r)\n", 0, 0},
        {MANY "A(n) : ran(1) < 0.25 --> F\n", 0.25, 0.433},
        {MANY "A(n) --> F(nran(5,2))\n", 5, 2},
        {MANY "A(n) --> F(nran(0,2)^2)\n", 4, 5.657},
    };
    for (size_t i = 0; i < BALE_COUNT_OF(cases); i++)
        for (size_t b = 0; b < BALE_COUNT_OF(backends); b++) {
            const double mean = plan_of(cases[i].text, backends[b]).end[1] / 65536;
            if (!(fabs(mean - cases[i].mean) <= 4.5 * cases[i].deviation / 256))
                fail_msg("%son %s has a mean of %g", cases[i].text, bale_backend_name(backends[b]), mean);
        }
}

static uint32_t site_of_draw(const bale_grammar *grammar)
{
    const bale_node *node = grammar->nodes;
    while (node->word != BALE_WORD_UNIFORM)
        node++;
    return node->site;
}

/* B is the second child of the axiom's second module, and waits for step 3. */
static void a_draw_follows_from_its_descent(void **state)
{
    (void)state;
    static const char text[] = "derivation length: 4\nseed: 7\nStart: {n = 0;}\nStartEach: {n = n+1;}\n"
                               "Axiom: ZA\nB : n == 3 --> F(ran(1))\nA --> ZB\n";
    for (size_t b = 0; b < BALE_COUNT_OF(backends); b++)
        for (uint64_t seed = 7; seed <= 8; seed++) {
            bale_fractal_options options = options_on(backends[b]);
            options.has_seed = seed != 7;
            options.seed = 8;
            const uint64_t parent = bale_child_id(bale_pass_key(seed, 0, 0), 1);
            const uint64_t id = bale_child_id(parent + bale_pass_key(seed, 1, 0), 1);
            derived d;
            assert_ok(try_grammar(text, options, &d));
            assert_true(bale_fractal_plan_of(d.fractal)->length ==
                        bale_coarse_unit(bale_draw_bits(id + bale_pass_key(seed, 3, 0), site_of_draw(d.grammar))));
            derived_free(d);
        }
}

static void the_turtle_reads_one_parameter(void **state)
{
    (void)state;
    static const path paths[] = {
        {STEPS(0) "Axiom: +(30)&(40)/(50)F(2)-(20)^(70)F(3)\n", 2, {-3.479, 2.15787, -0.311278}},
        {STEPS(0) "Axiom: F(2,7)+(90,5)f(3,1)|(10)G(1,9)\n", 2, {-2, 2, 0}},
        {STEPS(3) "Axiom: A(1)\nA(l) --> F(l)-(90*l/l)A(2*l)\n", 3, {2, -3, 0}},
        {STEPS(3) "Axiom: A\nA --> F(1)A\nF(l) --> F(l*2)\n", 3, {0, 7, 0}},
    };
    check_paths(paths, BALE_COUNT_OF(paths));
}

static void levelling_undoes_a_roll(void **state)
{
    (void)state;
    static const path paths[] = {
        {STEPS(0) "Axiom: &(90)/(30)$+(90)F\n", 1, {-1, 0, 0}},
        {STEPS(0) "Axiom: &(90)/(150)@v^(90)F\n", 1, {0, 1, 0}},
        {STEPS(0) "Axiom: ^(90)$+(90)F\n", 1, {1, 0, 0}},
        {STEPS(0) "Axiom: /(90)$+(90)F\n", 1, {0, 0, -1}},
        {STEPS(1) "Axiom: -(90)A(40)F\nA(a) --> /(a)$&(90)\n", 1, {0, -1, 0}},
    };
    check_paths(paths, BALE_COUNT_OF(paths));
}

/* From +y toward +x, the first bend is by the elasticity e, and the second by e cos e. */
static void tropism_bends_each_step(void **state)
{
    (void)state;
#define TOWARD_X(elasticity) "tropism: T: 2 0 0 E: " #elasticity "\n" STEPS(0)
#define OLDER "tropism direction: 1,0,0\n" STEPS(0)
    const double e = 0.25;
    const double twice = e + e * cos(e);
    const path paths[] = {
        {TOWARD_X(0.25) "Axiom: F(2)\n", 1, {2 * sin(e), 2 * cos(e), 0}},
        {TOWARD_X(0.25) "Axiom: fG\n", 1, {sin(e) + sin(twice), cos(e) + cos(twice), 0}},
        {TOWARD_X(-0.25) "Axiom: F\n", 1, {-sin(e), cos(e), 0}},
        {TOWARD_X(3) "Axiom: F\n", 1, {sin(1), cos(1), 0}},
        {TOWARD_X(-3) "Axiom: F\n", 1, {-sin(1), cos(1), 0}},
        {TOWARD_X(0.25) "Axiom: -(90)FF\n", 2, {2, 0, 0}},
        {TOWARD_X(0.25) "Axiom: F(0)@Ts(1,0)+(90)F\n", 2, {-cos(e), sin(e), 0}},
        {TOWARD_X(0) "Axiom: [@Ts(1,0.5)]F@Ts(1,0.25)F\n", 2, {sin(e), 1 + cos(e), 0}},
        {OLDER "initial elasticity: 0.5\nAxiom: FF\n", 2, {0.5, 1 + sqrt(0.75), 0}},
        {OLDER "Axiom: _(3)[_(0)]FF\n", 2, {1, 1, 0}},
        {OLDER "elasticity increment: 0.25\nAxiom: __FF\n", 2, {0.5, 1 + sqrt(0.75), 0}},
        {TOWARD_X(0) "Axiom: _(0.5)FF\n", 2, {0, 2, 0}},
    };
    check_paths(paths, BALE_COUNT_OF(paths));
}

static void logo_has_whole_words(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {LOGO STEPS(1) "Axiom: twig(2)\ntwig(size) --> FD(size) [ LT(90) twig(size/2) ]\n", "FD(2) [ LT(90) twig(1) ]"},
        {LOGO STEPS(1) "Axiom: a(2) ab\na(x) : x > 1 and not (x > 2) --> b(-x^2, x^3^2, max(x, 3))\n",
         "b(-4,512,3) ab"},
    };
    check_strings(cases, BALE_COUNT_OF(cases));
    static const path paths[] = {
        {LOGO STEPS(0) "Axiom: FD(1) LT(90) FD(2) UT(90) FD(3)\n", 3, {1, 2, 3}},
        {LOGO STEPS(0) "Axiom: BK(1) RT(90) FD(2) DT(90) FD(3)\n", 3, {-1, -2, -3}},
        {LOGO STEPS(0) "Axiom: ROLL(90) LT(90) FD(2)\n", 1, {0, 0, 2}},
        {LOGO STEPS(9) "Axiom: side(3)\nside(n) : n > 0 --> FD(n) LT(90) side(n-1)\n", 3, {2, 2, 0}},
    };
    check_paths(paths, BALE_COUNT_OF(paths));
}

static void widths_and_colors_come_from_parameters(void **state)
{
    (void)state;
    static const char text[] = "line width increment: 0.5\n" STEPS(2) "Axiom: A(4)\nA(w) --> !(w);(w)F[#,F]A(w/2)\n";
    for (size_t b = 0; b < BALE_COUNT_OF(backends); b++) {
        const sketch s = draw(text, backends[b]);
        assert_true(s.plan.has_radius && s.plan.has_color);
        assert_int_equal(s.plan.lines, 4);
        assert_int_equal(s.plan.deepest, 1);
        assert_memory_equal(s.radius, ((double[]){2, 2, 2.25, 2.25, 2, 1, 1.25, 1.25}), 8 * sizeof(double));
        assert_memory_equal(s.color, ((int32_t[]){4, 3, 2, 1}), 4 * sizeof(int32_t));

        const bale_fractal_plan plain = plan_of(STEPS(1) "Axiom: !A(0)F(-2)\nA(x) : x > 0 --> !(x);[F]\n", backends[b]);
        assert_false(plain.has_radius || plain.has_color);
        assert_true(plain.deepest == 0 && plain.length == 2);
    }
}

static void a_polygon_may_span_rewritten_modules(void **state)
{
    (void)state;
    static const char text[] = STEPS(3) "Axiom: {.A(2)}\nA(n) : n > 0 --> f(n)+(90)A(n-1)\nA(n) --> [{.g.f}]g.\n";
    static const double vertices[][3] = {{-1, 2, 0}, {-1, 1, 0}, {-1, 0, 0}, {0, 0, 0},
                                         {0, 2, 0},  {-1, 2, 0}, {-1, 1, 0}};
    for (size_t b = 0; b < BALE_COUNT_OF(backends); b++) {
        const sketch s = draw(text, backends[b]);
        assert_int_equal(s.plan.polygons, 2);
        assert_int_equal(s.plan.points, BALE_COUNT_OF(vertices));
        assert_int_equal(s.plan.deepest, 1);
        assert_int_equal(s.starts[1], 3);
        for (size_t i = 0; i < BALE_COUNT_OF(vertices); i++)
            assert_true(is_near(s.points[i], vertices[i]));
    }
}

static void faults_are_shown_at_the_rule_that_made_them(void **state)
{
    (void)state;
#define MAKING(modules) STEPS(3) "Axiom: A(2)\nA(n) : n > 0 --> FA(n-1)\nA(n) --> " modules "\n"
    static const char *const cases[][2] = {
        {MAKING("F]"), "g:4:11: error: in the derived string, this ']' closes no '['"},
        {MAKING("F["), "g:4:11: error: in the derived string, this '[' is never closed"},
        {MAKING("F}"), "g:4:11: error: in the derived string, this '}' closes no '{'"},
        {MAKING("F{"), "g:4:11: error: in the derived string, a '{' such as this is never closed"},
        {MAKING("F@D(n)\n@D(x) : x > 0 --> F"), "g:4:11: error: '@D' would change the drawing, and is not supported"},
        {MAKING("FF(1/n)"), "g:4:11: error: in the derived string, a 'F' such as this has a parameter that is not"},
        {MAKING("F+(n/n)"), "g:4:11: error: in the derived string, a '+' such as this has a parameter that is not"},
    };
    for (size_t b = 0; b < BALE_COUNT_OF(backends); b++) {
        for (size_t i = 0; i < BALE_COUNT_OF(cases); i++) {
            derived d;
            assert_fails(try_grammar(cases[i][0], options_on(backends[b]), &d), BALE_EMODEL, cases[i][1]);
            derived_free(d);
        }
        assert_int_equal(plan_of(MAKING("B(1/n)F(1,1/n)\nB(x) --> ]"), backends[b]).segments, 3);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(parameters_are_computed),
                                       cmocka_unit_test(conditions_and_locals_choose),
                                       cmocka_unit_test(globals_change_between_steps),
                                       cmocka_unit_test(arrays_are_read),
                                       cmocka_unit_test(srand_sets_the_seed_at_the_start),
                                       cmocka_unit_test(contexts_follow_the_axis),
                                       cmocka_unit_test(a_ring_joins_the_ends),
                                       cmocka_unit_test(a_predecessor_may_span_modules),
                                       cmocka_unit_test(a_cut_acts_in_the_next_step),
                                       cmocka_unit_test(sections_have_their_own_passes),
                                       cmocka_unit_test(weights_are_relative),
                                       cmocka_unit_test(chance_has_its_distribution),
                                       cmocka_unit_test(a_draw_follows_from_its_descent),
                                       cmocka_unit_test(the_turtle_reads_one_parameter),
                                       cmocka_unit_test(levelling_undoes_a_roll),
                                       cmocka_unit_test(tropism_bends_each_step),
                                       cmocka_unit_test(logo_has_whole_words),
                                       cmocka_unit_test(widths_and_colors_come_from_parameters),
                                       cmocka_unit_test(a_polygon_may_span_rewritten_modules),
                                       cmocka_unit_test(faults_are_shown_at_the_rule_that_made_them)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

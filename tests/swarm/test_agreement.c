/* Every back end against the reference, and against each other bit for bit. */
#include "random_model.h"
#include "support.h"

#include "swarm/ensemble.h"

static const char busy[] = "var a = 0; var b = uniform(1, 9); var c = 0; var v = vec(0, 0, 0)\n"
                           "step { lt uniform(-30, 30); roll b; fd 1; c = c + normal(0, 1)\n"
                           "  if uniform(0, 1) < 0.3 { face random_direction(); v = pos } else { ut 70 * c }\n"
                           "  repeat mod(id, 3) { a = a + exponential(1) }\n"
                           "  if uniform(0, 1) < 0.02 { stop } }";

static trial run(const char *text, bale_backend backend, bale_precision precision, int64_t turtles, int64_t steps)
{
    bale_swarm_options options = options_for(backend, precision, turtles);
    options.keep_travelled = options.keep_unwrapped = true;
    return trial_run(text, options, steps);
}

static size_t turtles_apart(trial a, trial b, double tolerance)
{
    const size_t size = bale_swarm_size(a.swarm);
    bool apart[1024] = {false};
    for (const char *const *field = random_model_fields; *field; field++) {
        const size_t width = (size_t)bale_swarm_field_width(a.swarm, *field);
        double *x = trial_read(a, *field);
        double *y = trial_read(b, *field);
        for (size_t i = 0; i < size * width; i++)
            apart[i / width] |= !(fabs(x[i] - y[i]) <= tolerance * fmax(1, fabs(y[i])));
        free(x);
        free(y);
    }
    size_t count = 0;
    for (size_t i = 0; i < size; i++)
        count += apart[i];
    return count;
}

/* `part` against the turtles of `whole` from `first` on. Frees `part`. */
static void assert_same_bits(trial part, trial whole, size_t first, const char *text)
{
    for (const char *const *field = random_model_fields; *field; field++) {
        const size_t width = (size_t)bale_swarm_field_width(part.swarm, *field);
        double *x = trial_read(part, *field);
        double *y = trial_read(whole, *field);
        if (memcmp((const char *)x, (const char *)(y + first * width),
                   bale_swarm_size(part.swarm) * width * sizeof *x) != 0)
            fail_msg("%s differs for\n%s", *field, text);
        free(x);
        free(y);
    }
    if (bale_swarm_size(part.swarm) == bale_swarm_size(whole.swarm) && !same_statistics(part, whole))
        fail_msg("the statistics differ for\n%s", text);
    trial_free(part);
}

static bool statistics_are_near(bale_statistic a, bale_statistic b)
{
    double error = a.n > 0 ? fabs(a.mean[0] - b.mean[0]) + fabs(a.mean[2] - b.mean[2]) : 0;
    for (size_t bin = 0; bin < a.bins; bin++)
        error += (a.counts[bin] ? fabs(a.means ? a.means[bin] - b.means[bin] : a.sums[bin] - b.sums[bin]) : 0) +
                 fabs((double)a.counts[bin] - (double)b.counts[bin]);
    for (size_t cell = 0; cell < a.cells.size[0] * a.cells.size[1] * a.cells.size[2]; cell++) {
        double sums[2];
        assert_ok(bale_statistic_read_cells(&a, cell, 1, NULL, &sums[0]));
        assert_ok(bale_statistic_read_cells(&b, cell, 1, NULL, &sums[1]));
        error += fabs(sums[0] - sums[1]);
    }
    return a.n == b.n && error < 1e-6;
}

static void random_models_follow_the_reference(void **state)
{
    (void)state;
    enum { MODELS = 800, TURTLES = 50 };
    size_t strays = 0;
    for (uint64_t seed = 0; seed < rounds(MODELS); seed++) {
        const char *text = random_model(seed);
        const bool walled = strstr(text, "wall");
        const int64_t steps = walled ? 2 : 5; /* bounces multiply errors */
        EACH_PRECISION (precision) {
            const trial reference = run(text, BALE_BACKEND_REFERENCE, precision, TURTLES, steps);
            const trial fastest = run(text, BALE_BACKEND_AUTO, precision, TURTLES, steps);
            const size_t apart = turtles_apart(fastest, reference, precision == BALE_F32 ? 1e-3 : 1e-7);
            /* In f32 a few turtles take the other side of a comparison, or are flung apart by feedback. */
            if (apart > (precision == BALE_F32 ? 2 : 0))
                fail_msg("%zu turtles differ in %s for\n%s", apart, bale_precision_name(precision), text);
            for (size_t i = 0; i < 5 && precision == BALE_F64; i++)
                if (!statistics_are_near(trial_statistic(fastest, i), trial_statistic(reference, i)))
                    fail_msg("statistic %zu differs for\n%s", i, text);
            strays += apart;
            EACH_BACKEND (backend, BALE_BACKEND_PORTABLE)
                assert_same_bits(run(text, backend, precision, TURTLES, steps), fastest, 0, text);
            trial_free(reference);
            trial_free(fastest);
        }
    }
    assert_in_range(strays, 0, MODELS * TURTLES / 4000);
}

static void every_tail_length_works(void **state)
{
    (void)state;
    enum { MOST = 2 * 256 + 17, STEPS = 6 };
    EACH_PRECISION (precision) {
        const trial reference = run(busy, BALE_BACKEND_REFERENCE, precision, MOST, STEPS);
        const trial whole = run(busy, BALE_BACKEND_PORTABLE, precision, MOST, STEPS);
        assert_int_equal(turtles_apart(whole, reference, precision == BALE_F32 ? 1e-4 : 1e-12), 0);
        EACH_BACKEND (backend, BALE_BACKEND_PORTABLE)
            for (int64_t turtles = 1; turtles <= MOST; turtles += turtles <= 256 + 17 ? 1 : 17)
                assert_same_bits(run(busy, backend, precision, turtles, STEPS), whole, 0, busy);
        trial_free(reference);
        trial_free(whole);
    }
}

/* Long enough to pass several renormalisations. */
static void dividing_the_steps_changes_no_bit(void **state)
{
    (void)state;
    for (uint64_t seed = 0; seed < rounds(150); seed++) {
        const char *text = random_model(seed);
        const bale_precision precision = seed % 2 ? BALE_F32 : BALE_F64;
        const bale_backend backend = seed % 25 == 1 ? BALE_BACKEND_REFERENCE : BALE_BACKEND_AUTO;
        const trial whole = run(text, backend, precision, 33, 300);
        const trial pieces = run(text, backend, precision, 33, 0);
        for (int64_t steps = 1; steps <= 24; steps++)
            assert_ok(bale_swarm_step(pieces.swarm, steps));
        assert_same_bits(pieces, whole, 0, text);
        trial_free(whole);
    }
}

static void every_shape_of_motion_agrees(void **state)
{
    (void)state;
    static const char *const turns[] = {"", "lt", "ut", "roll"};
    static const char *const angles[] = {"b", "uniform(-40, 40)", "b * step", "uniform(0, 720)"};
    static const char *const wrappers[] = {"repeat 1", "if mod(id, 3)"};
    for (unsigned n = 0; n < 4 * 4 * 4 * 4 * 3 * 2; n++) {
        const unsigned first = n % 4;
        const unsigned second = n / 4 % 4;
        const unsigned forward = n / 256 % 3;
        char text[400];
        snprintf(text, sizeof text,
                 "var a = 0; var b = id / 2; var c = 0; var v = pos\nstep { %s { %s; %s %s; %s %s; %s } }\n"
                 "start { repeat 3 { %s; %s %s; %s %s; %s } }",
                 wrappers[n / 768], forward == 1 ? "fd b" : "", turns[first], first ? angles[n / 16 % 4] : "",
                 turns[second], second ? angles[n / 64 % 4] : "", forward == 2 ? "fd 2" : "",
                 forward == 1 ? "fd b" : "", turns[first], first ? "b" : "", turns[second], second ? "7" : "",
                 forward == 2 ? "fd 2" : "");
        EACH_PRECISION (precision) {
            trial sides[2];
            for (int i = 0; i < 2; i++)
                sides[i] = run(text, i ? BALE_BACKEND_PORTABLE : BALE_BACKEND_REFERENCE, precision, 19, 3);
            if (turtles_apart(sides[1], sides[0], precision == BALE_F32 ? 1e-4 : 1e-12))
                fail_msg("the reference disagrees on\n%s", text);
            EACH_BACKEND (backend, BALE_BACKEND_PORTABLE + 1)
                assert_same_bits(run(text, backend, precision, 19, 3), sides[1], 0, text);
            trial_free(sides[0]);
            trial_free(sides[1]);
        }
    }
}

/* Which lanes are packed, and whether a tile is clear of the walls, depend on the neighbours. */
static void among_walls_a_turtle_is_the_same_alone(void **state)
{
    (void)state;
    for (uint64_t seed = 2; seed < rounds(400); seed += 4) {
        const char *text = random_model(seed);
        bale_swarm_options options = options_for(BALE_BACKEND_AUTO, seed % 8 == 2 ? BALE_F32 : BALE_F64, 700);
        options.keep_travelled = options.keep_unwrapped = true;
        const trial whole = trial_run(text, options, 20);
        options.turtles = 1;
        for (options.first_id = seed % 50; options.first_id < 700; options.first_id += 50)
            assert_same_bits(trial_run(text, options, 20), whole, options.first_id, text);
        trial_free(whole);
    }
}

static void threads_and_neighbours_change_no_bit(void **state)
{
    (void)state;
    const uint64_t first_id = (UINT64_C(1) << 32) - 5000;
    bale_swarm_options options = options_for(BALE_BACKEND_AUTO, BALE_F64, 20011);
    options.keep_travelled = options.keep_unwrapped = true;
    options.first_id = first_id;
    const trial whole = trial_run(busy, options, 20);
    for (options.threads = 2; options.threads <= 7; options.threads += 5)
        assert_same_bits(trial_run(busy, options, 20), whole, 0, busy);

    options.turtles = 10;
    options.first_id = first_id + 4995;
    assert_same_bits(trial_run(busy, options, 20), whole, 4995, busy);

    const trial slice = trial_run(busy, options, 5);
    options.backend = BALE_BACKEND_REFERENCE;
    const trial reference = trial_run(busy, options, 5);
    assert_int_equal(turtles_apart(slice, reference, 1e-12), 0);
    trial_free(slice);
    trial_free(reference);
    trial_free(whole);
}

static void assert_native_code_agrees(const char *text, bale_backend backend, bale_precision precision)
{
    bale_swarm_options options = options_for(backend, precision, 300);
    options.keep_travelled = options.keep_unwrapped = true;
    const trial interpreted = trial_run(text, options, 20);
    options.native = BALE_NATIVE_ON;
    assert_same_bits(trial_run(text, options, 20), interpreted, 0, text);
    trial_free(interpreted);
}

/* Each takes a compiler a second or more, so scripts/test has the rest. */
static void native_code_changes_no_bit(void **state)
{
    (void)state;
    if (getenv("BALE_EMULATED"))
        skip();
    EACH_PRECISION (precision) {
        assert_native_code_agrees(busy, BALE_BACKEND_AUTO, precision);
        assert_native_code_agrees(random_model(100 + precision), BALE_BACKEND_AUTO, precision);
    }
}

/* A turtle that is alone is never packed, and one among many is whenever few take its branch. */
static void a_rare_branch_is_the_same_for_a_turtle_alone(void **state)
{
    (void)state;
    static const char *const branches[] = {
        "roll uniform(0, 360); lt normal(68, 36)",
        "a = a + exponential(1); face random_direction(); v = heading; b = sin(40 * a)",
        "let t = normal(0, 1); lt 9 * t; fd t; ut 30 * exp(-t * t); c = c + t",
        "a = log(2 + a * a); if uniform(0, 1) < 0.3 { stop }; lt normal(0, 9); fd 1",
        "let t = exp(-a * a) * sin(a); let old = a; if t > 0.01 { stop }; a = t; b = old",
        "repeat mod(id, 3) { c = c + normal(0, 1); if c > 0 { roll 70 * c } }; add events, c, exp(-c * c)",
        "goto random_direction() * exponential(0.1); lt normal(0, 9) } else { b = cos(40 * b)"};
    static const char *const places[] = {
        "step { fd 1; if uniform(0, 1) < 0.05 { %s } }", "start { if mod(id, 25) == 0 { %s } }\nstep { fd a }",
        "wall sphere(vec(0, 0, 0), 3) bounce\nstep { fd 1; if uniform(0, 1) < 0.05 { %s } }",
        "wall sphere(vec(0, 0, 0), 3) bounce { if uniform(0, 1) < 0.1 { %s } }\nstep { fd 2 }"};
    for (size_t n = 0; n < BALE_COUNT_OF(branches) * BALE_COUNT_OF(places); n++) {
        const char *branch = branches[n % BALE_COUNT_OF(branches)];
        const char *place = places[n / BALE_COUNT_OF(branches)];
        if (strstr(place, "bounce {") && (strstr(branch, "fd") || strstr(branch, "goto")))
            continue; /* a wall's block may not move */
        const char *gap = strstr(place, "%s");
        char text[400];
        snprintf(text, sizeof text,
                 "var a = id / 99; var b = 1; var c = 0; var v = pos\ntally events = -1, 1, 5\n%.*s%s%s",
                 (int)(gap - place), place, branch, gap + 2);
        EACH_BACKEND (backend, BALE_BACKEND_PORTABLE)
            EACH_PRECISION (precision) {
                bale_swarm_options options = options_for(backend, precision, 600);
                options.keep_travelled = options.keep_unwrapped = true;
                const trial whole = trial_run(text, options, 40);
                options.turtles = 1;
                for (options.first_id = 0; options.first_id < 600; options.first_id += 25)
                    assert_same_bits(trial_run(text, options, 40), whole, options.first_id, text);
                trial_free(whole);
            }
    }
}

/* Each member has a seed of its own, and with `varies` a parameter. Returns whether they could share lanes. */
static bool check_ensemble(const char *text, bale_swarm_options options, bool varies)
{
    enum { MEMBERS = 7, STEPS = 9 };
    trial alone[MEMBERS];
    bale_swarm *members[MEMBERS];
    bale_parameter p = {"p", .width = 1};
    options.keep_travelled = options.keep_unwrapped = options.has_seed = true;
    options.parameters = &p;
    options.parameter_count = 1;
    for (size_t i = MEMBERS; i-- > 0;) {
        options.seed = 40 + i;
        p.value[0] = 0.3 + (varies ? 0.01 * (double)i : 0);
        alone[i] = trial_run(text, options, STEPS);
        assert_ok(bale_swarm_create(alone[MEMBERS - 1].model, &options, &members[i]));
    }
    const bool shares = bale_can_share_lanes(members, MEMBERS);
    if (shares) {
        bale_ensemble ensemble;
        assert_ok(bale_ensemble_begin(&ensemble, alone[MEMBERS - 1].model, options, members, MEMBERS));
        for (int64_t steps = 1; steps <= 5; steps += 2)
            assert_ok(bale_swarm_step(ensemble.joint, steps));
        bale_ensemble_update_members(&ensemble);
        bale_swarm_free(ensemble.joint);
    }
    for (size_t i = 0; i < MEMBERS; i++) {
        assert_ok(bale_swarm_step(members[i], shares ? 0 : STEPS));
        assert_same_bits((trial){NULL, members[i]}, alone[i], 0, text);
        trial_free(alone[i]);
    }
    return shares;
}

static void a_swarm_is_the_same_in_an_ensemble(void **state)
{
    (void)state;
    static const char everywhere[] =
        "param p = 1; var a = 0; var b = 0; var c = 0; var v = pos\nwall box(-vec(2, 2, 2), vec(2, 2, 2)) bounce\n"
        "step { lt uniform(-90 * p, 30); fd exponential(p); c = normal(p, 2 * p) + sin(p * time) + id\n"
        "  if uniform(0, 1) < p / 3 { roll 100 * p; repeat 2 { a += uniform(0, p * step) } }\n"
        "  if uniform(0, 1) < p / 4 { stop } }";
    EACH_PRECISION (precision)
        EACH_BACKEND (backend, BALE_BACKEND_PORTABLE)
            assert_true(check_ensemble(everywhere, options_for(backend, precision, 9), true));
    static const char *const decided_by_a_parameter[] = {
        "if p > 0.325 { fd 1 }", "if step > 15 * p { stop }", "repeat 10 * step * p { fd 1 }",
        "repeat 5 { if step > 15 * p { break }; fd 1 }", "while c < 20 * p { c += 1; fd 1 }"};
    for (size_t i = 0; i < BALE_COUNT_OF(decided_by_a_parameter); i++) {
        char text[200];
        snprintf(text, sizeof text, "param p = 1; var a = 0; var b = 0; var c = 0; var v = pos\nstep { %s }",
                 decided_by_a_parameter[i]);
        check_ensemble(text, options_for(BALE_BACKEND_AUTO, BALE_F64, 2), true);
    }
    uint64_t shared[2] = {0};
    for (uint64_t seed = 0; seed < rounds(240); seed++) {
        const bale_swarm_options options =
            options_for(BALE_BACKEND_AUTO, seed % 5 % 2 ? BALE_F32 : BALE_F64, 1 + (int64_t)(seed % 9));
        shared[seed % 3 > 0] += check_ensemble(random_model(seed), options, seed % 3);
    }
    assert_true(shared[false] > rounds(240) / 12 && shared[true] >= rounds(240) / 40);
}

int main(void)
{
    for (bale_backend backend = BALE_BACKEND_PORTABLE; bale_backend_name(backend); backend++)
        if (!bale_backend_available(backend))
            print_message("skipping the %s back end, which this processor lacks\n", bale_backend_name(backend));
    const struct CMUnitTest tests[] = {cmocka_unit_test(random_models_follow_the_reference),
                                       cmocka_unit_test(every_tail_length_works),
                                       cmocka_unit_test(dividing_the_steps_changes_no_bit),
                                       cmocka_unit_test(every_shape_of_motion_agrees),
                                       cmocka_unit_test(among_walls_a_turtle_is_the_same_alone),
                                       cmocka_unit_test(threads_and_neighbours_change_no_bit),
                                       cmocka_unit_test(native_code_changes_no_bit),
                                       cmocka_unit_test(a_swarm_is_the_same_in_an_ensemble),
                                       cmocka_unit_test(a_rare_branch_is_the_same_for_a_turtle_alone)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

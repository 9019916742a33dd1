/* Functions, loops, tables, grids, indexed means and volumes. */
#include "sample_data.h"
#include "support.h"

#include "swarm/schedule.h"

static void functions_and_loops_have_their_values(void **state)
{
    (void)state;
    static const known_answer answers[] = {
        {"def twice(a) = 2 * a\nvar v = twice(vec(id, twice(3), 0))", 2, 0, "v", {0, 12, 0, 2, 12, 0}, true},
        {"def f(a) { if a > 1 { return 9 }; let b = a; b *= 3; return b + 1 }\nvar x = f(id)",
         3,
         0,
         "x",
         {1, 4, 9},
         true},
        {"var x = id\ndef bump(a) { a += 1; x += a }\nstep { bump(x); bump(0) }", 2, 1, "x", {2, 4}, true},
        {"def go(d) { if d == 0 { return }; fd d }\nstep { go(id); fd 10 }",
         2,
         1,
         "position",
         {10, 0, 0, 11, 0, 0},
         true},
        {"var x = later(id)\ndef later(a) = a + k\nparam k = 5", 2, 0, "x", {5, 6}, true},
        {"def root(a) { let x = 0; while x * x < a { x += 1 }; return x }\nvar x = root(9 * id)",
         3,
         0,
         "x",
         {0, 3, 5},
         true},
        {"var x = 0\nstep { while 1 { x += 1; if x > id { break } }; x *= 2 }", 3, 1, "x", {2, 4, 6}, true},
        {"var x = 0\nstep { repeat 3 { repeat 9 { x += 1; if id { break } } } }", 2, 1, "x", {27, 3}, true},
        {"var x = 0\nstep { while 1 { x += 1; if x > id { stop } } }", 3, 2, "x", {1, 2, 3}, true},
        {"var v = vec(8, 4, 2)\nstep { v /= 2; v -= vec(1, 1, 1) }", 1, 1, "v", {3, 1, 0}, true},
        {"var v = vec(sign(id - 1), round(id - 0.5), ceil(id / 3))", 3, 0, "v", {-1, -1, 0, 0, 1, 1, 1, 2, 1}, true},
        {"angles radians\nvar x = acos(id) + sin(pi / 6)\nstart { lt pi }", 2, 0, "x", {M_PI / 2 + 0.5, 0.5}, false},
        {"var x = fresnel(1 - id / 2, 1.5)", 3, 0, "x", {0.04, 0.0891867128022128, 1}, false},
        {"var x = fresnel(0.5 + id / 2, 1 / 1.5)", 2, 0, "x", {1, 0.04}, false},
        {"var v = refract(vec(0.6, 0, 0.8), vec(0, 0, 1 - 2 * id), 1.2)",
         2,
         0,
         "v",
         {0.5, 0, 0.8660254037844386, 0.5, 0, 0.8660254037844386},
         false},
        {"timestep -0.5\ndef f(p, t) = vec(t ^ 3, 1, 0)\nstep { advect f }", 1, 4, "position", {4, -2, 0}, false},
        {"def f(p, t) = vec(1, 0, 0) * sqrt(2 + id - t)\nstep { advect f }", 2, 3, "stopped", {1, 0}, true},
    };
    check_known_answers(answers, BALE_COUNT_OF(answers));
}

static void tables_and_shapes_have_their_values(void **state)
{
    (void)state;
    static const known_answer answers[] = {
        {"param k = 4\ntable t = [1, k, 2 * k]\nvar x = t[id] + rows(t)", 3, 0, "x", {4, 7, 11}, true},
        {"table t = [[1, 2], [3, 4], [5, 6]]\nvar x = t[2 - id, mod(id, 2)] * columns(t)", 3, 0, "x", {10, 8, 2}, true},
        {"table t = [vec(1, 2, 3), vec(4, 5, 6)]\nvar v = t[1 - id]", 2, 0, "v", {4, 5, 6, 1, 2, 3}, true},
        {"table t = [1, 2, 3, 4]\nvar x = t[(id + 2) * 0.1 / 0.1] + t[id + 0.9]", 2, 0, "x", {4, 6}, true},
        {"table t = [7]\nvar x = select(id < 1, t[id], 0)\nstep { if id { stop }; x += t[id] }",
         2,
         1,
         "x",
         {14, 0},
         true},
        {"table t = [2, 5]\nparam k = t[1]\nvar x = k", 1, 0, "x", {5}, true},
        {"var x = inside(sphere(vec(0, 0, 0), 1), vec(id, 0, 0)) + 2 * inside(mesh(\"room\"), vec(0.7 * id, 0, 0))",
         3,
         0,
         "x",
         {3, 3, 0},
         true},
        {"wall box(vec(0, 0, 0), vec(4, 4, 4)) wrap\nvar x = inside(sphere(vec(0, 0, 0), 1.5), vec(id, 0, 0))",
         4,
         0,
         "x",
         {1, 1, 0, 1},
         true},
        {"var x = which(spheres(\"foam\"), vec(0, 0, 0) + id * vec(9, 0, 0))", 2, 0, "x", {0, -1}, true},
    };
    check_known_answers(answers, BALE_COUNT_OF(answers));
}

/* Interpolation is exact for what is linear along each axis. */
static double trilinear(const double p[4]) { return 1 + p[0] - 2 * p[1] * p[2] + p[0] * p[1] * p[2] * p[3]; }

static void grids_are_interpolated(void **state)
{
    (void)state;
    static const double axes[4][4] = {{0, 1, 2, 3}, {3, 2.5, 0.25, 0}, {0, 0.1, 0.2, 3}, {-1, 0, 4, 5}};
    double values[256];
    for (size_t i = 0; i < 256; i++)
        values[i] =
            trilinear((const double[]){axes[0][i % 4], axes[1][i / 4 % 4], axes[2][i / 16 % 4], axes[3][i / 64]});
    const bale_grid grid = {4, {4, 4, 4, 4}, {axes[3], axes[2], axes[1], NULL}, .components = {values}};
    bale_model *model = NULL;
    assert_ok(bale_model_compile_with(
        "grid g = \"g\"\nvar t = uniform(-1, 5)\nstart { goto random_point(box(vec(-0.2, 0, 0), vec(3, 3, 3))) }\n"
        "var x = g(pos, t)",
        "m", &(bale_model_data){"g", .grid = &grid}, 1, &model));
    EACH_BACKEND (backend, BALE_BACKEND_REFERENCE)
        EACH_PRECISION (precision) {
            const bale_swarm_options options = options_for(backend, precision, 333);
            trial t = {0};
            assert_ok(bale_swarm_create(model, &options, &t.swarm));
            double *fields[] = {trial_read(t, "position"), trial_read(t, "t"), trial_read(t, "x")};
            for (size_t i = 0; i < 333; i++) {
                const double *p = fields[0] + 3 * i;
                const double error = fields[2][i] - trilinear((const double[]){p[0], p[1], p[2], fields[1][i]});
                assert_true(p[0] < 0 ? isnan(error) : fabs(error) < (precision == BALE_F32 ? 1e-4 : 1e-12));
            }
            for (size_t i = 0; i < 3; i++)
                free(fields[i]);
            trial_free(t);
        }
    bale_model_free(model);
}

static void the_phase_function_has_its_moments(void **state)
{
    (void)state;
    const trial t = trial_run("table g = [-0.7, 0, 1e-9, 0.95, 1]\n"
                              "mean first[k < 5] = henyey_greenstein(g[k]) - g[k]\n"
                              "mean second[k < 5] = 1.5 * henyey_greenstein(g[k]) ^ 2 - 0.5 - g[k] ^ 2",
                              options_for(BALE_BACKEND_AUTO, BALE_F64, 40000), 0);
    for (size_t i = 0; i < 10; i++) {
        const bale_statistic s = trial_statistic(t, i / 5);
        assert_int_equal(s.counts[i % 5], 40000);
        assert_true(fabs(s.means[i % 5]) <= 4 * s.standard_errors[i % 5]);
    }
    trial_free(t);
}

static void volumes_hold_exact_sums(void **state)
{
    (void)state;
    enum { TURTLES = 6000, CELLS = 24 };
    static const char text[] =
        "shape b = box(vec(0, 0, 0), vec(2, 3, 4))\ntally t = cells(b, 2, 3, 4)\n"
        "histogram h = pos, cells(b, 2, 3, 4)\nvar w = select(mod(id, 5), 1, -3) * 2 ^ (mod(id, 41) - 20)\n"
        "start { goto vec(mod(id, 3), mod(id, 4), mod(id, 7)) }\nstep { add t, pos, w; add t, pos / 0 }";
    double sums[CELLS] = {0};
    uint64_t counts[CELLS] = {0};
    for (size_t id = 0; id < TURTLES; id++) {
        const size_t cell = (BALE_MIN(id % 7, 3) * 3 + BALE_MIN(id % 4, 2)) * 2 + BALE_MIN(id % 3, 1);
        counts[cell] += id % 7 <= 4; /* a volume holds its high faces */
        sums[cell] += id % 7 <= 4 ? ldexp(id % 5 ? 2 : -6, (int)(id % 41) - 20) : 0;
    }
    EACH_BACKEND (backend, BALE_BACKEND_REFERENCE)
        for (int threads = 1; threads <= 4; threads += 3) {
            bale_swarm_options options = options_for(backend, threads == 1 ? BALE_F64 : BALE_F32, TURTLES);
            options.threads = threads;
            const trial t = trial_run(text, options, 2);
            for (size_t i = 0; i < 2; i++) {
                const bale_statistic s = trial_statistic(t, i);
                double found[CELLS];
                uint64_t entries[CELLS];
                assert_ok(bale_statistic_read_cells(&s, 0, CELLS, entries, found));
                for (size_t cell = 0; cell < CELLS; cell++)
                    assert_true(entries[cell] == (2 - i) * counts[cell] &&
                                found[cell] == (i ? (double)counts[cell] : sums[cell]));
                assert_true(s.n == (2 - i) * TURTLES && s.not_finite == (i ? 0 : 2 * TURTLES) &&
                            s.outside == (2 - i) * (size_t)(TURTLES / 7 * 2));
                assert_fails(bale_statistic_read_cells(&s, 1, CELLS, NULL, found), BALE_EARGUMENT, "has 24 cells");
            }
            trial_free(t);
        }
}

static void frames_by_decade_are_the_rounded_powers(void **state)
{
    (void)state;
    for (int64_t n = 1; n <= BALE_MOST_FRAMES_PER_DECADE; n += 1 + n / 3) {
        const int64_t steps = 100000 + 37 * n;
        int64_t frame = 0;
        for (int64_t k = 0, last = 0, step = 0; step < steps; k++, last = step) {
            step = BALE_MIN(llround(pow(10, (double)k / (double)n)), steps);
            if (step != last)
                assert_int_equal(bale_step_of_frame(steps, -n, ++frame), step);
        }
        assert_int_equal(bale_last_frame(steps, -n), frame);
        assert_int_equal(bale_last_frame(0, -n), 0);
    }
}

static void faults_name_their_place_and_cause(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"def f(a) = g(a)\ndef g(a) = f(a)\nvar x = f(1)", "itself"},
        {"def f(a, b) = a\nvar x = f(1)", "m:2:9"},
        {"step { break }", "m:1:8"},
        {"table t = [1, 2]\nvar x = t[id]", "m:2:9: error: turtle 2 reads row 2 of 't', whose rows go from 0 to 1"},
        {"table t = [[1, 2]]\nvar x = t[0, -id]", "turtle 1 reads column -1"},
        {"table t = [1, 2]\nmean m[k < 3] = t[k]\nvar x = t[0 / 0 + id]", "turtle 0 reads row"},
        {"table t = [1, 2]\nparam k = t[2]", "this reads row 2"},
        {"table t = [[1, 2], [3]]", "this row has 1"},
        {"table t = \"numbers\"\nvar x = t.q[0]", "there is no column 'q', only: t, w_x, w_y, w_z"},
        {"table t = \"room\"", "the data called 'room' must have a table"},
        {"wall mesh(\"sheet\") bounce",
         "m:1:6: error: a wall that keeps turtles in needs a mesh with an inside, but sheet is open: triangle"},
        {"var x = inside(mesh(\"sheet\"), pos)", "has no neighbour at its edge from ("},
        {"obstacle mesh(\"rock\") bounce", "turtle 0 starts inside this obstacle"},
        {"wall spheres(\"foam\") bounce\nstart { goto vec(id, 0, 0) }", "turtle 2 starts outside this wall"},
        {"start { goto random_point(free) }", "m:1:14: error: the free space has no end along x"},
        {"wall sphere(vec(0, 0, 0), 1) stop\nwall sphere(vec(3, 0, 0), 1) stop\nstart { goto random_point(free) }",
         "m:3:14: error: the free space has no volume"},
        {"wall box(-vec(3, 3, 3), vec(3, 3, 3)) wrap\nobstacle cylinders(\"straws\") bounce",
         "in row 0, counting from 0: this cylinder does not repeat"},
        {"tally t = cells(box(vec(0, 0, 0), vec(1, 1, 0)), 2, 2, 2)",
         "z goes from 0 to 0, which cannot be divided into 2"},
        {"tally t = cells(box(vec(0, 0, 0), vec(1, 1, 1)), 1e4, 1e4, 1e4)", "a volume may have 2^31 cells"},
        {"mean m[k < 0.5] = k", "the means must be a whole number from 1 to 65536"},
        {"every log 2000", "at most 1000 frames"},
    };
    for (size_t i = 0; i < BALE_COUNT_OF(cases); i++)
        EACH_BACKEND (backend, BALE_BACKEND_REFERENCE)
            assert_fails(try_model(cases[i][0], options_for(backend, BALE_F64, 3)), BALE_EMODEL, cases[i][1]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(functions_and_loops_have_their_values),
                                       cmocka_unit_test(tables_and_shapes_have_their_values),
                                       cmocka_unit_test(grids_are_interpolated),
                                       cmocka_unit_test(the_phase_function_has_its_moments),
                                       cmocka_unit_test(volumes_hold_exact_sums),
                                       cmocka_unit_test(frames_by_decade_are_the_rounded_powers),
                                       cmocka_unit_test(faults_name_their_place_and_cause)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

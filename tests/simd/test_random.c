/* Random draws. The seeds are fixed, and each tolerance is about five standard errors. */
#include "support.h"

#include "reference/draws.h"
#include "simd/stream.h"

#include <Random123/philox.h>

enum { TURTLES = 100000 };

static void the_generator_is_random123s_philox(void **state)
{
    (void)state;
    for (uint64_t i = 0; i < 1000; i++) {
        const uint64_t key = i ? bale_branch_key(1, i) : 0;
        uint32_t ours[4];
        philox4x32_ctr_t counter;
        for (uint64_t k = 0; k < 4; k++)
            ours[k] = counter.v[k] = i ? (uint32_t)bale_branch_key(key, k) : 0;
        bale_scalar_philox(ours, key);
        const philox4x32_ctr_t theirs =
            philox4x32_R(7, counter, (philox4x32_key_t){{(uint32_t)key, (uint32_t)(key >> 32)}});
        assert_memory_equal(ours, theirs.v, sizeof ours);
    }
}

static void every_back_end_draws_the_references_bits(void **state)
{
    (void)state;
    static const char text[] = "seed 9\nvar x = uniform(0, 1)\nstep { repeat 3 { x = mod(x + uniform(0, 1), 1) } }";
    EACH_PRECISION (precision) {
        const trial reference = trial_run(text, options_for(BALE_BACKEND_REFERENCE, precision, 300), 9);
        double *wanted = trial_read(reference, "x");
        EACH_BACKEND (backend, BALE_BACKEND_PORTABLE) {
            const trial t = trial_run(text, options_for(backend, precision, 300), 9);
            double *got = trial_read(t, "x");
            assert_memory_equal(got, wanted, 300 * sizeof *got);
            free(got);
            trial_free(t);
        }
        free(wanted);
        trial_free(reference);
    }
}

static double mean_of_x(const char *text, bale_precision precision, int64_t steps)
{
    const trial t = trial_run(text, options_for(BALE_BACKEND_AUTO, precision, TURTLES), steps);
    double *x = trial_read(t, "x");
    double sum = 0;
    for (size_t i = 0; i < TURTLES; i++)
        sum += x[i];
    free(x);
    trial_free(t);
    return sum / TURTLES;
}

static void draws_have_their_distributions(void **state)
{
    (void)state;
    static const struct {
        const char *text;
        int64_t steps;
        double mean, tolerance;
    } cases[] = {
        {"var x = uniform(2, 5)", 0, 3.5, 0.014},
        {"var x = uniform(0, 1) < 0.01", 0, 0.01, 0.0016},
        {"var x = normal(3, 2)", 0, 3, 0.032},
        {"var x = normal(0, 2) ^ 2", 0, 4, 0.09},
        {"var x = abs(normal(0, 1)) > 3", 0, 0.0027, 0.0008},
        {"var x = exponential(2)", 0, 2, 0.032},
        {"var x = exponential(1) > 3", 0, 0.0498, 0.0035},
        {"var d = random_direction()\nvar x = d.x + d.y + d.z", 0, 0, 0.016},
        {"var x = random_direction().x > 0.5", 0, 0.25, 0.007},
        {"var x = abs(length(random_direction()) - 1) < 1e-6", 0, 1, 0},
        /* Sums of independent draws: over sites, over steps, and over nested iterations. */
        {"var x = (normal(0, 1) + normal(0, 1)) ^ 2", 0, 2, 0.045},
        {"var s = 0; var x = 0\nstep { s = s + normal(0, 1); x = s ^ 2 }", 9, 9, 0.2},
        {"var s = 0; var x = 0\nstep { repeat 2 { repeat 5 { s = s + uniform(-3, 3) } }; x = s ^ 2 }", 3, 90, 2},
        /* Where rounding is coarse, hi would be drawn often. */
        {"var x = uniform(1e6, 1e6 + 1) >= 1e6 + 1", 0, 0, 0},
        {"var lo = 2 ^ 20\nvar x = uniform(lo, lo + 1) >= lo + 1", 0, 0, 0},
        /* A freely rotating chain: n (1 + c) / (1 - c) - 2 c (1 - c^n) / (1 - c)^2, with c = cos 60. */
        {"var x = 0\nstep { fd 1; roll uniform(0, 360); lt 60; x = dot(pos, pos) }", 30, 86, 1.1},
    };
    for (size_t i = 0; i < BALE_COUNT_OF(cases); i++) {
        EACH_PRECISION (precision) {
            const double mean = mean_of_x(cases[i].text, precision, cases[i].steps);
            if (!(fabs(mean - cases[i].mean) <= cases[i].tolerance))
                fail_msg("%s\nhas mean %g, not %g", cases[i].text, mean, cases[i].mean);
        }
    }
}

static void a_draw_depends_only_on_its_seed_place_and_turtle(void **state)
{
    (void)state;
    static const char *const alike[] = {
        "var x = 0\nstep { fd uniform(0, 1); x = x + normal(1, 2) }",
        "var x = 0\nstep { let unused = uniform(0, 1); x = x + normal(1, 2) }",
        "var x = 0\nstep { if id == step { fd uniform(0, 1) }; x = x + normal(1, 2) }",
        "var x = 0\nstep { repeat mod(id, 5) { fd uniform(0, 1) }; x = x + normal(1, 2) }",
        "var x = 0; var sd = 2\nstep { fd uniform(0, 1); x = x + normal(1, sd) }",
    };
    const double first = mean_of_x(alike[0], BALE_F32, 6);
    for (size_t i = 1; i < BALE_COUNT_OF(alike); i++)
        assert_true(mean_of_x(alike[i], BALE_F32, 6) == first);
    assert_true(mean_of_x("seed 1\nvar x = 0\nstep { fd uniform(0, 1); x = x + normal(1, 2) }", BALE_F32, 6) != first);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(the_generator_is_random123s_philox),
                                       cmocka_unit_test(every_back_end_draws_the_references_bits),
                                       cmocka_unit_test(draws_have_their_distributions),
                                       cmocka_unit_test(a_draw_depends_only_on_its_seed_place_and_turtle)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

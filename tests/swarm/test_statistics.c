/* Means, histograms and tallies, and the exact sums under them. */
#include "support.h"

#include "base/exact.h"
#include "simd/stream.h"

#include <float.h>

static void sums_lose_nothing(void **state)
{
    (void)state;
    const bale_exact_format format = bale_format_of_sums(BALE_F64);
    uint64_t sum[34] = {0};
    for (int sign = 1; sign >= -1; sign -= 2)
        for (uint64_t i = 0; i < 5000; i++) {
            const uint64_t bits = bale_branch_key(7, sign > 0 ? i : 4999 - i);
            bale_exact_add(sum, format, sign * ldexp((double)(int64_t)bits, (int)(bits % 2090) - 1130));
            bale_exact_add(sum, format, sign > 0 && i == 77 ? -DBL_TRUE_MIN : 0);
        }
    assert_true(bale_exact_quotient(sum, format, 1) == -DBL_TRUE_MIN);

    /* 1 + 2^-53 is a tie, which a far smaller term breaks. */
    memset(sum, 0, sizeof sum);
    bale_exact_add(sum, format, 1);
    bale_exact_add(sum, format, 0x1p-53);
    assert_true(bale_exact_quotient(sum, format, 1) == 1);
    bale_exact_add(sum, format, 0x1p-1000);
    assert_true(bale_exact_quotient(sum, format, 1) == 1 + DBL_EPSILON);
}

typedef struct {
    const char *value;
    bale_precision precision;
    double mean, standard_error;
} moments;

static void means_are_right_at_any_scale(void **state)
{
    (void)state;
    /* Of 1001 turtles. Their ids have a variance of 1001 * 1002 / 12. */
    const double spread = sqrt(1002.0 / 12);
    const moments cases[] = {
        {"0.1", BALE_F32, 0.1F, 0},
        {"-0.1", BALE_F64, -0.1, 0},
        {"id", BALE_F32, 500, spread},
        {"1e15 + id", BALE_F64, 1e15 + 500, spread},
        {"id * 2 ^ 117", BALE_F32, 500 * 0x1p117, spread * 0x1p117},
        {"id * 2 ^ -149", BALE_F32, 500 * 0x1p-149, spread * 0x1p-149},
        {"id * 2 ^ 1013", BALE_F64, 500 * 0x1p1013, spread * 0x1p1013},
        {"id * 2 ^ -900", BALE_F64, 500 * 0x1p-900, spread * 0x1p-900},
        {"select(id == 1000, 1001, 2 ^ 100 * (1 - 2 * mod(id, 2)))", BALE_F32, 1, 0x1p100 / sqrt(1001)}};
    for (const moments *c = cases; c < cases + BALE_COUNT_OF(cases); c++) {
        EACH_BACKEND (backend, BALE_BACKEND_REFERENCE) {
            char text[100];
            snprintf(text, sizeof text, "mean m = %s", c->value);
            const trial t = trial_run(text, options_for(backend, c->precision, 1001), 0);
            const bale_statistic m = trial_statistic(t, 0);
            if (m.mean[0] != c->mean || !(fabs(m.standard_error[0] - c->standard_error) <= 1e-15 * c->standard_error))
                fail_msg("%s gives %.17g +/- %.17g", text, m.mean[0], m.standard_error[0]);
            trial_free(t);
        }
    }
}

/* The reference adds one value at a time. These have the same bits there, and span most of the range. */
static void the_kernels_sum_as_the_reference_does(void **state)
{
    (void)state;
    EACH_PRECISION (precision) {
        char text[300];
        snprintf(text, sizeof text,
                 "var x = (uniform(0, 1) - 0.5) * 2 ^ (mod(id * 37, 201) * %d - %d)\n"
                 "mean m = vec(x, -x, uniform(0, 1)) where mod(id, 7)\nhistogram h = mod(id, 5), 0, 4, 3, x",
                 precision == BALE_F32 ? 1 : 9, precision == BALE_F32 ? 100 : 900);
        const trial reference = trial_run(text, options_for(BALE_BACKEND_REFERENCE, precision, 3001), 0);
        EACH_BACKEND (backend, BALE_BACKEND_PORTABLE) {
            bale_swarm_options options = options_for(backend, precision, 3001);
            options.threads = 3;
            const trial t = trial_run(text, options, 0);
            assert_true(same_statistics(t, reference));
            trial_free(t);
        }
        trial_free(reference);
    }
}

static void values_fall_between_the_stored_edges(void **state)
{
    (void)state;
    static const char *const models[] = {"var x = (id - 20) / 100\nhistogram h = x, 0, 0.7, 70",
                                         "var x = 1000 + uniform(-0.1, 0.3)\nhistogram h = x, 1000, 1000.1, 99",
                                         "var x = normal(0, 1)\nhistogram h = x, -1, 2, 97",
                                         "var x = normal(0, 1e-35)\nhistogram h = x, -1e-35, 1e-35, 7"};
    for (size_t i = 0; i < 2 * BALE_COUNT_OF(models); i++) {
        enum { TURTLES = 20000 };
        const trial t =
            trial_run(models[i / 2], options_for(BALE_BACKEND_AUTO, i % 2 ? BALE_F64 : BALE_F32, TURTLES), 0);
        const bale_statistic h = trial_statistic(t, 0);
        double *x = trial_read(t, "x");
        uint64_t counts[102] = {0};
        for (size_t k = 0; k < TURTLES; k++) {
            size_t edges_passed = 0;
            while (edges_passed <= h.bins && x[k] >= h.edges[edges_passed])
                edges_passed++;
            counts[edges_passed]++;
        }
        assert_int_equal(h.below, counts[0]);
        assert_memory_equal(h.counts, counts + 1, h.bins * sizeof *counts);
        assert_int_equal(h.above, counts[h.bins + 1]);
        free(x);
        trial_free(t);
    }
}

static void what_is_not_finite_is_left_out_and_counted(void **state)
{
    (void)state;
    EACH_BACKEND (backend, BALE_BACKEND_REFERENCE) {
        const trial t = trial_run("mean v = vec(id, 1 / (id - 1), 0) where id < 4\nmean none = 1 where 0\n"
                                  "histogram h = log(id), 0, 9, 1, sqrt(3 - id)\nmean one = 7 where id == 2",
                                  options_for(backend, BALE_F32, 5), 0);
        const bale_statistic v = trial_statistic(t, 0);
        assert_true(v.n == 3 && v.not_finite == 1 && v.mean[0] == 5.0 / 3);
        assert_true(trial_statistic(t, 1).n == 0 && isnan(trial_statistic(t, 1).mean[0]));
        const bale_statistic h = trial_statistic(t, 2);
        assert_true(h.n == 3 && h.not_finite == 2 && h.counts[0] == 3 && fabs(h.sums[0] - 1 - sqrt(2)) < 1e-6);
        assert_true(trial_statistic(t, 3).mean[0] == 7 && isnan(trial_statistic(t, 3).standard_error[0]));
        trial_free(t);
    }
}

static void a_stopped_turtle_keeps_its_values_and_adds_nothing(void **state)
{
    (void)state;
    EACH_BACKEND (backend, BALE_BACKEND_REFERENCE) {
        const trial t = trial_run("timestep 0.5\nvar age = 0\nmean clock = vec(step, time, age)\ntally t = 0, 4, 4\n"
                                  "start { if id == 0 { stop }; add t, 0 }\n"
                                  "step { age = age + 1; add t, id, 0.25; if step == id { stop }; add t, -1 }",
                                  options_for(backend, BALE_F32, 6), 3);
        const bale_statistic clock = trial_statistic(t, 0);
        assert_true(clock.mean[0] == 2 && clock.mean[1] == 1 && clock.mean[2] == 2);
        const bale_statistic tally = trial_statistic(t, 1);
        assert_memory_equal(tally.counts, ((const uint64_t[]){5, 1, 2, 3}), 4 * sizeof(uint64_t));
        assert_memory_equal(tally.sums, ((const double[]){5, 0.25, 0.5, 0.75}), 4 * sizeof(double));
        assert_true(tally.below == 9 && tally.above == 6);
        trial_free(t);
    }
}

static void bad_statistics_are_refused(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"mean a = 1\ntally a = 0, 1, 1", "m:2:7: error: there is already a statistic 'a'"},
        {"histogram h = pos, 0, 1, 4", "a histogram's value must be a number, but this is a vector"},
        {"histogram h = pos.x", "expected ',' and then lo, hi, bins"},
        {"histogram h = id, 1, 1, 4", "must be finite and rise"},
        {"histogram h = id, 0, 1, 2.5", "the bins must be a whole number"},
        {"histogram h = id, 0, 1, 1e9", "the bins must be a whole number"},
        {"histogram h = id, 1, 1 + 1e-15, 100", "cannot tell 100 bins apart"},
        {"histogram h = id, 0, id, 4", "'id' needs a turtle"},
        {"mean m = 1 where pos", "a condition must be a number"},
        {"tally t = id, 0, 1, 4", "its values come from 'add'"},
        {"tally visits = 0, 1, 4\nstep { add vists, 1 }", "did you mean 'visits'?"},
        {"mean m = 1\nstep { add m, 1 }", "only a tally can be added to"},
        {"step { let a = 1 }\nmean m = a", "a let lasts"},
    };
    for (size_t i = 0; i < BALE_COUNT_OF(cases); i++)
        assert_fails(try_model(cases[i][0], bale_swarm_defaults()), BALE_EMODEL, cases[i][1]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(sums_lose_nothing),
                                       cmocka_unit_test(means_are_right_at_any_scale),
                                       cmocka_unit_test(the_kernels_sum_as_the_reference_does),
                                       cmocka_unit_test(values_fall_between_the_stored_edges),
                                       cmocka_unit_test(what_is_not_finite_is_left_out_and_counted),
                                       cmocka_unit_test(a_stopped_turtle_keeps_its_values_and_adds_nothing),
                                       cmocka_unit_test(bad_statistics_are_refused)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

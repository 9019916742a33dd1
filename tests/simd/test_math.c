/* The kernels' functions against long double, at the bounds that the manual gives. */
#include "batch_functions.h"
#include "support.h"

#include "geom/operations.h"

#include <float.h>

enum { COUNT = 1 << 14 };

typedef struct {
    double x[COUNT], y[COUNT];
} samples;

static const long double degree = 3.14159265358979323846264338327950288L / 180;

static long double sine(long double x, long double unused)
{
    (void)unused;
    x = remainderl(x, 360);
    return sinl((fabsl(x) > 90 ? copysignl(180, x) - x : x) * degree);
}

static long double cosine(long double x, long double y) { return sine(90 - fabsl(remainderl(x, 360)), y); }
static long double exponential(long double x, long double y) { return (void)y, expl(x); }
static long double logarithm(long double x, long double y) { return (void)y, logl(x); }
static long double arcsine(long double x, long double y) { return (void)y, asinl(x) / degree; }
static long double arccosine(long double x, long double y) { return (void)y, acosl(x) / degree; }
static long double arctangent(long double y, long double x) { return atan2l(y + 0, x + 0) / degree; }
static long double power(long double x, long double y) { return powl(x, y); }
static long double power_third(long double x, long double y) { return (void)y, powl(x, 1.0 / 3); }

static long double decimal_log(long double x, long double y) { return (void)y, log10l(x); }
static long double log_of_one_plus(long double x, long double y) { return (void)y, log1pl(x); }
static long double exp_less_one(long double x, long double y) { return (void)y, expm1l(x); }
static long double hyperbolic_tangent(long double x, long double y) { return (void)y, tanhl(x); }
static long double error_function(long double x, long double y) { return (void)y, erfl(x); }
static long double nearest(long double x, long double y) { return (void)y, roundl(x); }

static long double modulo(long double x, long double y)
{
    const long double rest = fmodl(x, y);
    return rest != 0 && (rest < 0) != (y < 0) ? rest + y : rest;
}

typedef struct {
    const char *name;
    bale_operation operation;
    uint32_t inputs, output;
    long double (*exact)(long double, long double);
    double ulps;
} function;

static const function sin_f = {"sin", BALE_OP_SINCOS, 1, 1, sine, 2};
static const function cos_f = {"cos", BALE_OP_SINCOS, 1, 0, cosine, 2};
static const function exp_f = {"exp", BALE_OP_EXP, 1, 0, exponential, 1};
static const function log_f = {"log", BALE_OP_LOG, 1, 0, logarithm, 1.5};
static const function asin_f = {"asin", BALE_OP_ASIN, 1, 0, arcsine, 4};
static const function acos_f = {"acos", BALE_OP_ACOS, 1, 0, arccosine, 4};
static const function atan2_f = {"atan2", BALE_OP_ATAN2, 2, 0, arctangent, 4};
static const function pow_f = {"^", BALE_OP_POWER, 2, 0, power, 1};
static const function third_f = {"^(1/3)", BALE_OP_POWER_THIRD, 1, 0, power_third, 0.55};
static const function mod_f = {"mod", BALE_OP_MOD, 2, 0, modulo, 0.5};
static const function others[] = {
    {"log10", BALE_OP_LOG10, 1, 0, decimal_log, 2},  {"log1p", BALE_OP_LOG1P, 1, 0, log_of_one_plus, 3},
    {"expm1", BALE_OP_EXPM1, 1, 0, exp_less_one, 3}, {"tanh", BALE_OP_TANH, 1, 0, hyperbolic_tangent, 4},
    {"erf", BALE_OP_ERF, 1, 0, error_function, 3},   {"round", BALE_OP_ROUND, 1, 0, nearest, 0}};

/* Rounds the samples to the precision, and gives the results. */
static void apply(const function *f, bale_backend backend, bale_precision precision, samples *in, double *results)
{
    static double storage[4][COUNT];
    for (size_t i = 0; i < COUNT; i++) {
        bale_real_set(storage[0], precision, i, in->x[i]);
        bale_real_set(storage[1], precision, i, in->y[i]);
        in->x[i] = bale_real_get(storage[0], precision, i);
        in->y[i] = bale_real_get(storage[1], precision, i);
    }
    const bale_column columns[] = {
        {storage[0], SIZE_MAX}, {storage[1], SIZE_MAX}, {storage[2], SIZE_MAX}, {storage[3], SIZE_MAX}};
    const uint32_t operands[2][3] = {{0, 2, 3}, {0, 1, 2}};
    bale_operation_kernels_for(backend, precision)->run[f->operation](columns, operands[f->inputs - 1], COUNT);
    for (size_t i = 0; i < COUNT; i++)
        results[i] = bale_real_get(storage[2 + f->output], precision, i);
}

static double error_in_ulps(double got, long double exact, bale_precision precision)
{
    const double rounded = precision == BALE_F32 ? (double)(float)exact : (double)exact;
    if (!isfinite(got) || !isfinite(rounded))
        return got == rounded || (isnan(got) && isnan(rounded)) ? 0 : HUGE_VAL;
    const int least = precision == BALE_F32 ? FLT_MIN_EXP : DBL_MIN_EXP;
    const int exponent = exact == 0 ? least : BALE_MAX(ilogbl(exact) + 1, least);
    return (double)ldexpl(fabsl(got - exact), (precision == BALE_F32 ? FLT_MANT_DIG : DBL_MANT_DIG) - exponent);
}

static void check(const function *f, bale_precision precision, samples *in, double ulps)
{
    static double portable[COUNT];
    static double other[COUNT];
    apply(f, BALE_BACKEND_PORTABLE, precision, in, portable);
    for (size_t i = 0; i < COUNT; i++) {
        const double error = error_in_ulps(portable[i], f->exact(in->x[i], in->y[i]), precision);
        if (error > ulps)
            fail_msg("%s(%.17g, %.17g) = %.17g in %s, off by %g ulp", f->name, in->x[i], in->y[i], portable[i],
                     bale_precision_name(precision), error);
    }
    EACH_BACKEND (backend, BALE_BACKEND_PORTABLE + 1) {
        apply(f, backend, precision, in, other);
        for (size_t i = 0; i < COUNT; i++)
            if (!isnan(portable[i]) || !isnan(other[i]))
                assert_memory_equal(&portable[i], &other[i], sizeof(double));
    }
}

static void check_range(const function *f, bale_precision precision, double lo, double hi, bool powers_of_two,
                        double y_size)
{
    static samples in;
    for (size_t i = 0; i < COUNT; i++) {
        in.x[i] = powers_of_two ? exp2(random_between(lo, hi)) : random_between(lo, hi);
        in.y[i] = random_between(-y_size, y_size);
    }
    check(f, precision, &in, f->ulps);
}

static void functions_are_accurate(void **state)
{
    (void)state;
    EACH_PRECISION (precision) {
        const double top = precision == BALE_F32 ? 127 : 1023;
        for (int i = 0; i < 2; i++) {
            check_range(i ? &sin_f : &cos_f, precision, -44, 44, false, 0);
            check_range(i ? &sin_f : &cos_f, precision, -800, 800, false, 0);
            check_range(i ? &sin_f : &cos_f, precision, -9, top, true, 0);
            check_range(i ? &asin_f : &acos_f, precision, -1.01, 1.01, false, 0);
        }
        check_range(&exp_f, precision, -2, 2, false, 0);
        check_range(&exp_f, precision, -top, top, false, 0);
        check_range(&log_f, precision, 0.5, 2, false, 0);
        check_range(&log_f, precision, -top - 22, top, true, 0);
        check_range(&atan2_f, precision, -3, 3, false, 3);
        check_range(&atan2_f, precision, -60, 60, true, 3);
        check_range(&pow_f, precision, 0, 9, false, 9);
        check_range(&pow_f, precision, 0.7, 1.5, false, 2 * top);
        check_range(&pow_f, precision, -top - 22, top, true, 1.2);
        check_range(&mod_f, precision, -99, 99, false, 9);
        check_range(&mod_f, precision, 0, 90, true, 9);
        for (const function *f = others; f < others + BALE_COUNT_OF(others); f++) {
            check_range(f, precision, -1, 1, false, 0);
            check_range(f, precision, -7, 7, false, 0);
            check_range(f, precision, -top, top, false, 0);
            check_range(f, precision, -top, top, true, 0);
        }
    }
}

static void special_values_follow_c(void **state)
{
    (void)state;
    static const double values[] = {0, 1, -1, 2, -2, 3, -3, 0.5, 90, -180, 1e-30, 1e30, HUGE_VAL, (double)NAN};
    static const function *const functions[] = {&sin_f,     &cos_f,     &exp_f,     &log_f,    &asin_f,
                                                &acos_f,    &atan2_f,   &pow_f,     others,    others + 1,
                                                others + 2, others + 3, others + 4, others + 5};
    static samples in;
    EACH_PRECISION (precision) {
        for (size_t f = 0; f < BALE_COUNT_OF(functions); f++) {
            for (size_t i = 0; i < COUNT; i++) {
                in.x[i] = values[i % BALE_COUNT_OF(values)];
                in.y[i] = values[i / BALE_COUNT_OF(values) % BALE_COUNT_OF(values)];
            }
            check(functions[f], precision, &in, functions[f]->ulps);
        }
    }
}

/* Only rules use it, and they work in f64. */
static void a_third_power_is_accurate(void **state)
{
    (void)state;
    check_range(&third_f, BALE_F64, -1, 9, false, 0);
    check_range(&third_f, BALE_F64, -1074, 1023, true, 0);
    static samples in = {.x = {0, -0.0, HUGE_VAL, -HUGE_VAL, (double)NAN, -8, 8, 27, 1000}};
    check(&third_f, BALE_F64, &in, third_f.ulps);
}

static void exact_results_are_exact(void **state)
{
    (void)state;
    static samples in;
    EACH_PRECISION (precision) {
        for (int i = 0; i < COUNT; i++)
            in.x[i] = 90.0 * (2 * i - COUNT + i % 3);
        check(&sin_f, precision, &in, 0);
        check(&cos_f, precision, &in, 0);
        for (int i = 0; i < COUNT; i++) {
            in.x[i] = i % 41 - 20;
            in.y[i] = i / 41 % (precision == BALE_F32 ? 6 : 13);
        }
        check(&pow_f, precision, &in, 0);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(functions_are_accurate), cmocka_unit_test(special_values_follow_c),
        cmocka_unit_test(a_third_power_is_accurate), cmocka_unit_test(exact_results_are_exact)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

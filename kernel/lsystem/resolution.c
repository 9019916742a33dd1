/* Whether f32 can tell the ends of a fractal's segments apart. */
#include "lsystem/fractal.h"

#include "base/memory.h"
#include "simd/stream.h"

#include <float.h>

/* It must, to a 64th of their length, for all but the shortest hundredth: random lengths may be as near 0 as any. */
#define STEPS_PER_SEGMENT 64
#define SHARE_LEFT_OUT 0.01

enum { MOST_MODULES_COUNTED = 1 << 16 };

static bool has_lengths_of_its_own(const bale_rules *rules)
{
    for (uint32_t form = 0; form < rules->system.grammar->signature_count; form++)
        if (bale_draws_segment(&rules->signatures[form].command) && rules->signatures[form].command.reads)
            return true;
    return false;
}

static bale_status count_lengths(const bale_fractal *fractal, bale_lengths *lengths)
{
    const bale_rules *rules = &fractal->rules;
    if (bale_needs_string(rules)) {
        const bale_string *string = fractal->method->string ? fractal->method->string(fractal) : &(bale_string){0};
        const size_t stride = string->length / MOST_MODULES_COUNTED + 1;
        for (size_t first = 0; first + stride <= string->length; first += stride)
            bale_count_length(lengths, rules, string, first + bale_branch_key(0, first) % stride, 1);
        return BALE_OK;
    }
    bale_size_estimate estimate = fractal->estimate;
    if (!estimate.complete)
        BALE_TRY(bale_estimate_size(rules, fractal->plan.backend, BALE_QUICK_SAMPLE, &estimate));
    *lengths = estimate.lengths;
    return BALE_OK;
}

/* Infinite if there are none. */
static double shortest_that_counts(const bale_lengths *lengths)
{
    double all = 0;
    for (size_t i = 0; i < BALE_LENGTH_EXPONENTS; i++)
        all += lengths->counts[i];
    double shorter = 0;
    for (int i = 0; i < BALE_LENGTH_EXPONENTS; i++) {
        shorter += lengths->counts[i];
        if (shorter > SHARE_LEFT_OUT * all)
            return ldexp(1, i + BALE_LEAST_LENGTH_EXPONENT);
    }
    return INFINITY;
}

bale_status bale_outgrows_f32(const bale_fractal *fractal, bool *outgrows)
{
    const bale_fractal_plan *plan = &fractal->plan;
    *outgrows = false;
    if (plan->is_estimate || plan->points == 0)
        return BALE_OK;
    double bounds[6] = {0};
    BALE_TRY(fractal->method->bound_coordinates ? fractal->method->bound_coordinates(fractal, bounds)
                                                : bale_fractal_bounds(fractal, bounds));
    bale_lengths lengths = {{0}};
    if (has_lengths_of_its_own(&fractal->rules) && fractal->rules.system.grammar->dialect != BALE_DIALECT_FRACTINT)
        BALE_TRY(count_lengths(fractal, &lengths));
    const double length = fmin(bale_mean_length(plan), shortest_that_counts(&lengths));
    *outgrows = !bale_resolves(BALE_F32, bounds, length / STEPS_PER_SEGMENT);
    return BALE_OK;
}

bool bale_resolves(bale_precision precision, const double bounds[6], double length)
{
    double farthest = 0;
    for (size_t k = 0; k < 6; k++)
        farthest = fmax(farthest, fabs(bounds[k]));
    if (precision == BALE_F64)
        return length == 0 || farthest * DBL_EPSILON <= length;
    return farthest <= FLT_MAX && (length == 0 || fmax(farthest, FLT_MIN) * FLT_EPSILON <= length);
}

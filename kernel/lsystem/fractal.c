/* Makes a fractal, and decides whether f32 will do for it. */
#include "lsystem/fractal.h"

#include "base/host.h"
#include "base/memory.h"
#include "simd/stream.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

/* f32 must resolve a 64th of a segment's length. The shortest hundredth are left out, since random lengths come
 * arbitrarily near 0. */
#define STEPS_PER_SEGMENT 64
#define SHARE_LEFT_OUT 0.01

enum { MOST_MODULES_COUNTED = 1 << 16 };
enum { QUICK_WORK = 1 << 26 }; /* a counting pass does this much in well under a second */

static bool has_lengths_of_its_own(const bale_rules *rules)
{
    for (uint32_t signature = 0; signature < rules->system.grammar->signature_count; signature++)
        if (bale_draws_segment(&rules->signatures[signature].command) && rules->signatures[signature].command.reads)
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
        BALE_TRY(bale_estimate_size(rules, fractal->plan.backend, BALE_QUICK_SAMPLE, &estimate, NULL));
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

static bale_status check_f32(const bale_fractal *fractal, bool *needs_f64)
{
    const bale_fractal_plan *plan = &fractal->plan;
    *needs_f64 = false;
    if (plan->is_estimate || plan->points == 0)
        return BALE_OK;
    double bounds[6] = {0};
    BALE_TRY(fractal->method->bound_coordinates ? fractal->method->bound_coordinates(fractal, bounds)
                                                : bale_fractal_bounds(fractal, bounds));
    bale_lengths lengths = {{0}};
    if (has_lengths_of_its_own(&fractal->rules) && fractal->rules.system.grammar->dialect != BALE_DIALECT_FRACTINT)
        BALE_TRY(count_lengths(fractal, &lengths));
    const double length = fmin(bale_mean_length(plan), shortest_that_counts(&lengths));
    *needs_f64 = !bale_resolves(BALE_F32, bounds, length / STEPS_PER_SEGMENT);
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

bale_status bale_resolve_options(bale_fractal_plan *plan, const bale_fractal_options *options)
{
    plan->precision = options->precision ? options->precision : BALE_F32;
    plan->threads = options->threads ? options->threads : bale_default_threads();
    BALE_TRY(bale_check_run(plan->precision, plan->threads));
    return bale_backend_choose(options->backend, &plan->backend);
}

static uint64_t rounded(double count) { return (uint64_t)fmin(round(count), 0x1p63 - 1024); }

static bale_status plan_estimate(bale_fractal *fractal)
{
    bale_fractal_plan *plan = &fractal->plan;
    bale_size_estimate found;
    BALE_TRY(bale_estimate_size(&fractal->rules, plan->backend, BALE_CAREFUL_SAMPLE, &found, NULL));
    bale_plan_counts(fractal, (bale_counts){rounded(found.segments), rounded(fmin(found.breaks + 1, found.segments)),
                                            rounded(found.polygons), rounded(found.vertices)});
    plan->is_estimate = true;
    plan->length = plan->end[0] = plan->end[1] = plan->end[2] = NAN;
    return BALE_OK;
}

static bool has_initial_width(const bale_fractal *fractal)
{
    const bale_grammar *grammar = fractal->rules.system.grammar;
    return grammar->has_width && grammar->keys[BALE_KEY_WIDTH].source;
}

static bale_status configure(bale_fractal *fractal, const bale_grammar *grammar, const bale_rule_program *compiled,
                             const bale_fractal_options *options, bale_granularity granularity)
{
    bale_fractal_plan *plan = &fractal->plan;
    const bale_system *system = &fractal->rules.system;
    BALE_TRY(bale_resolve_options(plan, options));
    BALE_TRY(bale_make_selection(options->has_window ? options->window : NULL, options->detail,
                                 &(bale_selection){.detail = 0}));
    BALE_TRY(bale_rules_bind(&fractal->rules, grammar, compiled, options));
    fractal->rules.granularity = granularity;
    plan->depth = system->depths[BALE_PRODUCTION];
    plan->angle = system->angle / system->angle_divisor;
    plan->seed = system->seed;
    /* Until it is known whether the final string has any. */
    plan->has_radius = fractal->rules.changes_width || has_initial_width(fractal);
    plan->has_color = fractal->rules.changes_color;
    plan->deepest = fractal->rules.has_brackets;
    BALE_TRY(bale_choose_method(fractal, options));
    const bool is_estimated = options->may_estimate || plan->backend == BALE_BACKEND_REFERENCE;
    return plan->method == BALE_METHOD_BATCHES && is_estimated ? bale_need_estimate(fractal) : BALE_OK;
}

bale_status bale_fractal_begin(const bale_grammar *grammar, const bale_fractal_options *options, bale_fractal **fractal)
{
    *fractal = calloc(1, sizeof **fractal);
    BALE_TRY(*fractal ? configure(*fractal, grammar, NULL, options, bale_usual_granularity) : bale_out_of_memory());
    return (*fractal)->plan.method == BALE_METHOD_BATCHES ? bale_need_estimate(*fractal) : BALE_OK;
}

static bale_status build(bale_fractal *fractal, const bale_fractal_options *options, const bale_counting_pass *counting)
{
    bale_fractal_plan *plan = &fractal->plan;
    const bale_fractal_method *method =
        plan->method == BALE_METHOD_INSTANCING ? &bale_instancing_method : &bale_batched_method;
    fractal->method = method = plan->backend == BALE_BACKEND_REFERENCE ? &bale_reference_method : method;
    if (plan->method == BALE_METHOD_BATCHES && options->may_estimate && fractal->estimate.work > QUICK_WORK &&
        !fractal->rules.system.wall && !bale_selects(options))
        return plan_estimate(fractal);
    fractal->state = calloc(1, method->size);
    BALE_TRY(fractal->state ? method->build(fractal, options) : bale_out_of_memory());
    if (method->count) {
        plan->segments = rounded(fractal->estimate.segments); /* for the progress */
        BALE_TRY(method->count(fractal, counting));
    }
    fractal->has_one_radius = !plan->has_radius && has_initial_width(fractal);
    plan->has_radius |= fractal->has_one_radius;
    return BALE_OK;
}

void bale_free_method(const bale_fractal *fractal)
{
    if (fractal->state)
        fractal->method->free(fractal->state);
    free(fractal->state);
}

static void clear(bale_fractal *fractal)
{
    bale_free_method(fractal);
    bale_sizes_free(&fractal->sizes);
    bale_rules_free(&fractal->rules);
}

/* Every rank has the same plan of the whole, and so comes to the same precision. */
static bale_status build_whole(bale_fractal *fractal, const bale_fractal_options *options,
                               const bale_counting_pass *counting)
{
    bool needs_f64 = false;
    BALE_TRY(build(fractal, options, counting));
    BALE_TRY(options->precision ? BALE_OK : check_f32(fractal, &needs_f64));
    if (!needs_f64)
        return BALE_OK;
    BALE_TRY(counting->restart_in_f64 ? counting->restart_in_f64(counting->context) : BALE_OK);
    const bale_grammar *grammar = fractal->rules.system.grammar;
    const bale_granularity granularity = fractal->rules.granularity;
    bale_fractal_options in_f64 = *options;
    in_f64.precision = BALE_F64;
    clear(fractal);
    *fractal = (bale_fractal){.took_f64 = true};
    BALE_TRY(configure(fractal, grammar, NULL, &in_f64, granularity));
    return build(fractal, &in_f64, counting);
}

bale_status bale_fractal_build(bale_fractal *fractal, const bale_fractal_options *options,
                               const bale_counting_pass *counting)
{
    BALE_TRY(build_whole(fractal, options, counting));
    return bale_selects(options) ? bale_select(fractal, options, counting->room) : BALE_OK;
}

bale_status bale_fractal_make(const bale_grammar *grammar, const bale_rule_program *compiled,
                              const bale_fractal_options *options, bale_granularity granularity, bale_fractal **fractal)
{
    *fractal = calloc(1, sizeof **fractal);
    bale_status status = *fractal ? configure(*fractal, grammar, compiled, options, granularity) : bale_out_of_memory();
    if (status == BALE_OK)
        status = bale_fractal_build(*fractal, options, &(bale_counting_pass){.share = bale_sole_share});
    if (status != BALE_OK) {
        bale_fractal_free(*fractal);
        *fractal = NULL;
    }
    return status;
}

bale_status bale_fractal_create(const bale_grammar *grammar, const bale_fractal_options *options,
                                bale_fractal **fractal)
{
    if (!grammar || !fractal)
        return bale_null_argument();
    const bale_fractal_options defaults = bale_fractal_defaults();
    return bale_fractal_make(grammar, NULL, options ? options : &defaults, bale_usual_granularity, fractal);
}

void bale_fractal_free(bale_fractal *fractal)
{
    if (fractal)
        clear(fractal);
    free(fractal);
}

const bale_fractal_plan *bale_fractal_plan_of(const bale_fractal *fractal) { return fractal ? &fractal->plan : NULL; }

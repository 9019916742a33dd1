#include "lsystem/fractal.h"

#include "base/host.h"
#include "base/memory.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

enum { QUICK_WORK = 1 << 26 }; /* that a counting pass gets through in well under a second */

bale_status bale_settle_options(bale_fractal_plan *plan, const bale_fractal_options *options)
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
    BALE_TRY(bale_estimate_size(&fractal->rules, plan->backend, BALE_CAREFUL_SAMPLE, &found));
    bale_plan_counts(fractal, (bale_counts){rounded(found.segments), rounded(fmin(found.breaks + 1, found.segments)),
                                            rounded(found.polygons), rounded(found.vertices)});
    plan->is_estimate = true;
    plan->length = plan->end[0] = plan->end[1] = plan->end[2] = NAN;
    return BALE_OK;
}

static bale_status settle(bale_fractal *fractal, const bale_grammar *grammar, const bale_fractal_options *options,
                          bale_granularity granularity)
{
    bale_fractal_plan *plan = &fractal->plan;
    const bale_system *system = &fractal->rules.system;
    BALE_TRY(bale_settle_options(plan, options));
    BALE_TRY(bale_rules_bind(&fractal->rules, grammar, options));
    fractal->rules.granularity = granularity;
    plan->depth = system->depths[BALE_PRODUCTION];
    plan->angle = system->angle / system->angle_divisor;
    plan->seed = system->seed;
    /* Until it is known whether the final string has any. */
    plan->has_radius = fractal->rules.changes_width;
    plan->has_color = fractal->rules.changes_color;
    plan->deepest = fractal->rules.has_brackets;
    return bale_choose_method(&fractal->rules, options, plan, &fractal->estimate);
}

bale_status bale_fractal_begin(const bale_grammar *grammar, const bale_fractal_options *options,
                               bale_granularity granularity, bale_fractal **fractal)
{
    *fractal = calloc(1, sizeof **fractal);
    return *fractal ? settle(*fractal, grammar, options, granularity) : bale_out_of_memory();
}

static bale_status build(bale_fractal *fractal, const bale_fractal_options *options, const bale_counting_pass *counting)
{
    bale_fractal_plan *plan = &fractal->plan;
    const bale_fractal_method *method =
        plan->method == BALE_METHOD_INSTANCING ? &bale_instancing_method : &bale_batched_method;
    fractal->method = method = plan->backend == BALE_BACKEND_REFERENCE ? &bale_reference_method : method;
    if (plan->method == BALE_METHOD_BATCHES && options->may_estimate && fractal->estimate.work > QUICK_WORK)
        return plan_estimate(fractal);
    plan->segments = rounded(fractal->estimate.segments); /* for the progress */
    fractal->state = calloc(1, method->size);
    BALE_TRY(fractal->state ? method->build(fractal, options) : bale_out_of_memory());
    return method->count ? method->count(fractal, counting) : BALE_OK;
}

static void clear(bale_fractal *fractal)
{
    if (fractal->state)
        fractal->method->free(fractal->state);
    free(fractal->state);
    bale_rules_free(&fractal->rules);
}

/* Every rank has the same plan of the whole, and so comes to the same precision. */
bale_status bale_fractal_build(bale_fractal *fractal, const bale_fractal_options *options,
                               const bale_counting_pass *counting)
{
    bool needs_f64 = false;
    BALE_TRY(build(fractal, options, counting));
    BALE_TRY(options->precision ? BALE_OK : bale_outgrows_f32(fractal, &needs_f64));
    if (!needs_f64)
        return BALE_OK;
    BALE_TRY(counting->restart_in_f64 ? counting->restart_in_f64(counting->context) : BALE_OK);
    const bale_grammar *grammar = fractal->rules.system.grammar;
    const bale_granularity granularity = fractal->rules.granularity;
    bale_fractal_options in_f64 = *options;
    in_f64.precision = BALE_F64;
    clear(fractal);
    *fractal = (bale_fractal){.took_f64 = true};
    BALE_TRY(settle(fractal, grammar, &in_f64, granularity));
    return build(fractal, &in_f64, counting);
}

bale_status bale_fractal_make(const bale_grammar *grammar, const bale_fractal_options *options,
                              bale_granularity granularity, bale_fractal **fractal)
{
    bale_status status = bale_fractal_begin(grammar, options, granularity, fractal);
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
    return bale_fractal_make(grammar, options ? options : &defaults, bale_usual_granularity, fractal);
}

void bale_fractal_free(bale_fractal *fractal)
{
    if (fractal)
        clear(fractal);
    free(fractal);
}

const bale_fractal_plan *bale_fractal_plan_of(const bale_fractal *fractal) { return fractal ? &fractal->plan : NULL; }

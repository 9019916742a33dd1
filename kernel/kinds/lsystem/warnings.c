/* What a fractal's run does that its user may not mean. */
#include "kinds/lsystem/plan.h"

#include <inttypes.h>
#include <string.h>

void bale_warn_of_drawing(const bale_fractal *fractal, const bale_fractal_run_options *options, const double bounds[6])
{
    const bale_fractal_plan *plan = &fractal->plan;
    const char *name = fractal->rules.system.grammar->source.name;
    double farthest = 0;
    for (size_t k = 0; k < 6; k++)
        farthest = fmax(farthest, fabs(bounds[k]));
    const double typical = bale_mean_length(plan);
    const bool is_f32 = plan->precision == BALE_F32;
    const bool coarse = bale_is_coarse(plan->precision, bounds, typical);
    if (plan->points == 0)
        bale_set_message("%s: warning: at depth %" PRId64 " it draws nothing%s", name, plan->depth,
                         plan->all_segments ? " in this range" : "; only F and G draw, or F and D in Fractint");
    else if (isinf(farthest))
        bale_set_message("%s: warning: some points are too far out for f32, and are infinite; use --precision f64",
                         name);
    else if (coarse)
        bale_set_message("%s: warning: %s is too coarse for segments of length %.3g at %.3g from the origin%s", name,
                         bale_precision_name(plan->precision), typical, farthest,
                         is_f32 ? "; use --precision f64" : "");
    if (plan->points == 0 || coarse)
        bale_pass_on(bale_warner_of(options));
}

void bale_warn_of_fields(const bale_fractal *fractal, const bale_fractal_run_options *options)
{
    const bale_fractal_plan *plan = &fractal->plan;
    for (size_t i = 0; options->warn && i < options->field_count; i++) {
        const char *name = options->fields[i];
        const bale_array which = bale_array_named(name);
        if (!bale_array_types[which].is_optional && !bale_draws_array(plan, NULL, which))
            bale_warn(bale_warner_of(options), fractal->rules.system.grammar->source.name,
                      "no symbol changes the %s, so it is not stored", name);
    }
}

/* What a dataset's run does that its user may not mean. */
#include "kinds/dataset/plan.h"

#include "dataset/inputs.h"
#include "lang/lsystem/grammar.h"

#include <inttypes.h>

static void warn_of_model(const bale_sampler *sampler, bale_warner warner)
{
    for (size_t i = 0; bale_model_warning(sampler->model, i); i++)
        warner.warn(warner.context, bale_model_warning(sampler->model, i));
    for (size_t i = 0; bale_grammar_warning(sampler->grammar, i); i++)
        warner.warn(warner.context, bale_grammar_warning(sampler->grammar, i));
    if (sampler->grammar && !sampler->recipe.fractal.has_angle && !bale_find_input(sampler, "angle"))
        bale_warn_of_default_angle(sampler->grammar, warner);
    if (sampler->model)
        bale_warn_of_counts(&sampler->model->syntax, sampler->precision, sampler->turtles - 1, sampler->steps, warner);
}

static bool is_split(const bale_options *recipe)
{
    return (recipe->split[0] > 0) + (recipe->split[1] > 0) + (recipe->split[2] > 0) > 1;
}

void bale_warn_of_recipe(const bale_sampler *sampler, uint64_t all_samples, bale_warner warner)
{
    const char *name = sampler->source.name;
    if (!warner.warn)
        return;
    warn_of_model(sampler, warner);
    if (all_samples < sampler->class_count)
        bale_warn(warner, name, "%s", "--count is the total, so some of the classes get no sample");
    if (all_samples > 1 && sampler->are_all_alike)
        bale_warn(warner, name, "%s",
                  "its first samples are all alike; --vary or chance in the model makes them differ");
    else if (all_samples > 1 && sampler->recurs && is_split(&sampler->recipe))
        bale_warn(warner, name, "%s",
                  "the same samples can recur, and equal ones share a split, so the splits have their percentages only "
                  "roughly; chance, or a --vary of LO:HI, can make all of them differ");
}

void bale_warn_of_samples(const bale_sampler *sampler, const bale_sample_faults *faults, uint64_t clipped,
                          bale_warner warner)
{
    const char *name = sampler->source.name;
    if (sampler->model)
        bale_warn_of_faults(&sampler->model->syntax, &faults->of_swarms, faults->turtles, warner);
    if (faults->coarse_samples)
        bale_warn(warner, name, "%s is too coarse for the segments of %" PRIu64 " sample%s, so far from the origin%s",
                  bale_precision_name(sampler->precision), faults->coarse_samples,
                  faults->coarse_samples == 1 ? "" : "s",
                  sampler->precision == BALE_F32 ? "; use --precision f64" : "");
    if (clipped)
        bale_warn(warner, name,
                  "%" PRIu64 " %s reach outside their masks; /clipped has each sample's count, and a larger "
                  "--voxel-size or --voxels takes in more",
                  clipped, bale_plays_chaos(&sampler->recipe) ? "points" : "branches");
}

/* One draw's figure, from the engine that its model needs, on the calling thread alone. */
#include "dataset/sampler.h"

#include "base/memory.h"
#include "lsystem/fractal.h"
#include "render/crossings.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define KEY_OF_MIXING UINT64_MAX

bale_figure bale_empty_figure(const bale_sampler *sampler)
{
    return (bale_figure){bale_kernel_backend(sampler->backend), .precision = sampler->precision};
}

static bale_status copy_drawing(bale_sample *sample, const bale_fractal *fractal)
{
    const bale_fractal_plan *plan = &fractal->plan;
    const double radius = sample->sampler->recipe.radius;
    bale_figure *figure = &sample->figure;
    if (plan->points > BALE_MOST_SAMPLE_POINTS)
        return bale_fail(BALE_EMEMORY, "it has %" PRIu64 " points, and a sample may have 2^30", plan->points);
    figure->point_count = plan->points;
    figure->line_count = plan->lines;
    figure->cell_count = plan->lines + plan->polygons;
    BALE_TRY(bale_figure_allocate(figure));
    if (sample->sampler->prunes && plan->polygons > 0 &&
        !(figure->arrays.index = calloc(plan->points + 1, sizeof(int64_t))))
        return bale_out_of_memory();
    bale_drawing wanted = figure->arrays;
    wanted.radius = plan->has_radius ? wanted.radius : NULL;
    BALE_TRY(bale_fractal_fill(fractal, &wanted));
    bale_set_radius(figure, radius);
    return BALE_OK;
}

static bale_status create_fractal(const bale_sample *sample, bale_fractal_options options, bale_parameter *parameters,
                                  bale_fractal **fractal)
{
    const bale_sampler *sampler = sample->sampler;
    const size_t count = bale_list_parameters(sample, parameters);
    options.parameters = parameters;
    options.parameter_count = 0;
    options.backend = sampler->backend;
    options.threads = 1;
    options.has_seed = true;
    options.seed = sample->seed;
    for (size_t i = 0; i < count; i++) {
        const double value = parameters[i].value[0];
        if (bale_names_key(sampler, parameters[i].name, "depth")) {
            if (!bale_is_count(value, 0))
                return bale_fail(BALE_EARGUMENT, "a depth must be a whole number, at least 0");
            options.depth = (int64_t)round(value);
        } else if (bale_names_key(sampler, parameters[i].name, "angle")) {
            options.has_angle = true;
            options.angle = value;
        } else {
            parameters[options.parameter_count++] = parameters[i];
        }
    }
    return bale_fractal_make(sampler->grammar, &sampler->compiled, &options, bale_usual_granularity, fractal);
}

bale_status bale_make_fractal(const bale_sample *sample, bale_precision precision, bool may_estimate,
                              bale_fractal **fractal)
{
    bale_fractal_options options = sample->sampler->recipe.fractal;
    options.precision = precision;
    options.may_estimate = may_estimate;
    bale_parameter *parameters = calloc(bale_most_parameters(sample->sampler), sizeof *parameters);
    const bale_status status = parameters ? create_fractal(sample, options, parameters, fractal) : bale_out_of_memory();
    free(parameters);
    return status;
}

static bale_status draw_grammar(bale_sample *sample, double *mean_length)
{
    bale_fractal *fractal = NULL;
    BALE_TRY(bale_make_fractal(sample, sample->sampler->precision, false, &fractal));
    const bale_status status = copy_drawing(sample, fractal);
    *mean_length = bale_mean_length(&fractal->plan);
    bale_fractal_free(fractal);
    return status;
}

static bale_status play_chaos(bale_sample *sample, const bale_parameter *factors, size_t factor_count,
                              bale_rejection *verdict)
{
    const bale_sampler *sampler = sample->sampler;
    bale_figure *figure = &sample->figure;
    figure->point_count = (size_t)sampler->recipe.iterations;
    BALE_TRY(bale_figure_allocate(figure));
    const size_t own =
        BALE_MAX(figure->point_count - (size_t)round(sampler->recipe.mix * (double)figure->point_count), 1);
    sample->own = bale_part_of_cloud(figure, 0, own);
    sample->mixed = bale_part_of_cloud(figure, own, figure->point_count - own);
    const double reach = sampler->ifs && factor_count == 0 ? INFINITY : BALE_REACH_OF_SAMPLES;
    bale_class of;
    bale_class_of(sampler, (uint64_t)sample->own_class, &of);
    for (const bale_parameter *factor = factors; factor < factors + factor_count; factor++)
        for (size_t i = 0; i < of.count; i++)
            *bale_coefficient(&of.maps[i], sampler->dimensions, (size_t)(*factor->name - 'a')) *= factor->value[0];
    bool is_finite = bale_play_cloud(sampler, &of, sample->seed, reach, &sample->own);
    if (sampler->recipe.mix > 0) {
        const uint64_t seed = bale_branch_key(sample->seed, KEY_OF_MIXING);
        const uint64_t other =
            ((uint64_t)sample->own_class + 1 + seed % (sampler->class_count - 1)) % sampler->class_count;
        sample->mixed_class = (int64_t)other;
        bale_class_of(sampler, other, &of);
        is_finite = is_finite && bale_play_cloud(sampler, &of, seed, reach, &sample->mixed);
    }
    *verdict = is_finite ? *verdict : BALE_DIVERGED;
    return BALE_OK;
}

static bale_status make_figure(bale_sample *sample, double *mean_length, bale_rejection *verdict)
{
    const bale_sampler *sampler = sample->sampler;
    if (sampler->model)
        return sample->is_followed ? BALE_OK : bale_follow_swarms(sample, 1);
    bale_figure_free(&sample->figure);
    sample->figure = bale_empty_figure(sampler);
    if (sampler->grammar)
        return draw_grammar(sample, mean_length);
    bale_parameter *factors = calloc(bale_most_parameters(sampler), sizeof *factors);
    const bale_status status =
        factors ? play_chaos(sample, factors, bale_list_parameters(sample, factors), verdict) : bale_out_of_memory();
    free(factors);
    return status;
}

/* For one that is finite. */
static bale_status refine_figure(bale_sample *sample)
{
    const bale_options *recipe = &sample->sampler->recipe;
    bale_figure *figure = &sample->figure;
    if (sample->sampler->prunes) {
        BALE_TRY(bale_prune_crossings(figure, recipe->clearance));
        bale_find_bounds(figure);
    }
    const bool fills = recipe->image.width || *recipe->grid.size || recipe->surface || recipe->least_fill > 0;
    return fills ? bale_triangulate_figure(figure) : BALE_OK;
}

bale_status bale_make_figure(bale_sample *sample, bale_rejection *verdict)
{
    const bale_sampler *sampler = sample->sampler;
    double mean_length = 0;
    const bale_status status = make_figure(sample, &mean_length, verdict);
    sample->is_followed = false;
    if (status != BALE_OK || bale_plays_chaos(&sampler->recipe))
        return status;
    sample->work += sample->figure.point_count;
    if (sample->figure.point_count == 0)
        *verdict = BALE_EMPTY;
    else if (!bale_find_bounds(&sample->figure) && !sampler->recipe.run.no_frames) /* a sweep must keep its range */
        *verdict = BALE_DIVERGED;
    else
        BALE_TRY(refine_figure(sample));
    sample->own = sample->figure;
    if (sampler->grammar && sample->faults && *verdict != BALE_EMPTY)
        sample->faults->coarse_samples +=
            *verdict == BALE_DIVERGED || bale_is_coarse(sampler->precision, sample->own.bounds, mean_length);
    return BALE_OK;
}

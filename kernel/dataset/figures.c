/* One draw's figure, from the engine that its model needs, on the calling thread alone. */
#include "dataset/sampler.h"

#include "base/memory.h"
#include "lsystem/fractal.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define KEY_OF_MIXING UINT64_MAX

enum { TURTLE_STEPS_PER_POINT = 16, SAMPLES_MEASURED = 16 /* for the rounding of their moves */ };

bale_figure bale_empty_figure(const bale_sampler *sampler)
{
    return (bale_figure){bale_kernel_backend(sampler->backend), .precision = sampler->precision};
}

static void set_radius(const bale_figure *figure, double radius)
{
    for (size_t i = 0; figure->arrays.radius && radius > 0 && i < figure->point_count; i++)
        bale_real_set(figure->arrays.radius, figure->precision, i, radius);
}

static bale_status copy_drawing(bale_sample *sample, const bale_fractal *fractal)
{
    const bale_fractal_plan *plan = &fractal->plan;
    const bale_system *system = &fractal->rules.system;
    const double radius = sample->sampler->recipe.radius;
    bale_figure *figure = &sample->figure;
    if (plan->points > BALE_MOST_SAMPLE_POINTS)
        return bale_fail(BALE_EMEMORY, "it has %" PRIu64 " points, and a sample may have 2^30", plan->points);
    figure->point_count = plan->points;
    figure->line_count = plan->lines;
    figure->cell_count = plan->lines + plan->polygons;
    BALE_TRY(bale_figure_allocate(figure));
    bale_drawing wanted = figure->arrays;
    if (radius > 0 || (!plan->has_radius && !system->grammar->keys[BALE_KEY_WIDTH].source))
        wanted.radius = NULL;
    set_radius(figure, radius);
    return bale_fractal_fill(fractal, &wanted);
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
    return bale_fractal_create(sampler->grammar, &options, fractal);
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

/* Into paths[turtle][frames][width]. Returns their end. */
static char *store_frame(const bale_swarm *swarm, const bale_field_source *field, size_t frame, size_t frames,
                         char *paths)
{
    enum { BATCH = 256 };
    const size_t size = (size_t)field->width * bale_real_size(swarm->binding.precision);
    for (size_t first = 0; first < swarm->size; first += BATCH) {
        double rows[BATCH * BALE_QUATERNION_WIDTH];
        const size_t count = BALE_MIN(swarm->size - first, BATCH);
        bale_field_read(swarm, field, first, count, swarm->binding.precision, rows);
        for (size_t i = 0; i < count; i++)
            memcpy(paths + ((first + i) * frames + frame) * size, (char *)rows + i * size, size);
    }
    return paths + swarm->size * frames * size;
}

static bale_status allocate_paths(bale_sample *sample, size_t turtles, size_t frames)
{
    const bale_sampler *sampler = sample->sampler;
    const bale_options *recipe = &sampler->recipe;
    bale_figure *figure = &sample->figure;
    if ((recipe->trajectories || recipe->run.field_count) && (turtles != sampler->turtles || frames != sampler->frames))
        return bale_fail(BALE_EARGUMENT,
                         "it has %zu turtles and %zu frames, but all trajectories must have the model's %zu and %zu; "
                         "--geometry can hold any",
                         turtles, frames, sampler->turtles, sampler->frames);
    if (frames > BALE_MOST_SAMPLE_POINTS / turtles)
        return bale_fail(BALE_EMEMORY, "it has %zu turtles and %zu frames, and a sample may have 2^30 points", turtles,
                         frames);
    figure->point_count = turtles * frames;
    figure->line_count = figure->cell_count = frames > 1 ? turtles : 0;
    BALE_TRY(bale_figure_allocate(figure));
    for (size_t i = 0; i < figure->cell_count; i++)
        figure->arrays.starts[i] = (int64_t)(i * frames);
    set_radius(figure, recipe->radius);
    const size_t width = bale_width_of_fields(sampler, recipe->run.field_count);
    free(sample->fields);
    sample->fields = reallocarray(NULL, figure->point_count * width + 1, bale_real_size(sampler->precision));
    return sample->fields ? BALE_OK : bale_out_of_memory();
}

static bale_status note_faults(const bale_sample *sample, bale_swarm *swarm)
{
    bale_faults *faults = &sample->faults->of_swarms;
    bale_sweep last = {.steps = {swarm->step}, .frame_count = 1, .is_last = true};
    BALE_TRY(bale_sweep_run(swarm, &last));
    last.counts.running *= sample->sampler->statistic_frames > 0;
    bale_note_last_sweep(faults, swarm, &last);
    faults->capped_moves += bale_swarm_capped_moves(swarm);
    sample->faults->turtles += swarm->size;
    const bool is_measured = swarm->binding.precision == BALE_F32 && sample->index < SAMPLES_MEASURED;
    return is_measured ? bale_measure_rounding(swarm, &faults->rounding) : BALE_OK;
}

static bale_status follow_swarm(bale_sample *sample, bale_swarm *swarm)
{
    const bale_sampler *sampler = sample->sampler;
    const bale_binding *binding = &swarm->binding;
    const size_t last = (size_t)bale_last_frame(binding->steps, binding->every);
    const size_t frames = sampler->recipe.run.no_frames ? 1 : last + 1; /* the last, for the filters */
    const bale_field_source path = {"", 3, binding->keeps_wraps ? BALE_COLUMN_WRAPS : BALE_COLUMN_POSITION};
    BALE_TRY(allocate_paths(sample, swarm->size, frames));
    for (size_t frame = 0; frame <= last; frame++) {
        BALE_TRY(frame ? bale_swarm_step(swarm, bale_step_of_frame(binding->steps, binding->every, (int64_t)frame) -
                                                    swarm->step)
                       : BALE_OK);
        store_frame(swarm, &path, frame % frames, frames, sample->figure.arrays.points);
        char *paths = sample->fields;
        for (size_t i = 0; i < sampler->recipe.run.field_count; i++)
            paths = store_frame(swarm, &sampler->fields[i], frame, frames, paths);
        BALE_TRY(bale_keep_statistics(sample, swarm, frame));
        BALE_TRY(bale_check_interrupt_at(frame));
    }
    sample->work += (uint64_t)binding->steps * (swarm->size / TURTLE_STEPS_PER_POINT + 1);
    return sample->faults ? note_faults(sample, swarm) : BALE_OK;
}

static bale_status run_swarm(bale_sample *sample, const bale_parameter *parameters, size_t count)
{
    bale_swarm_options options = sample->sampler->recipe.run.swarm;
    options.parameters = parameters;
    options.parameter_count = count;
    options.threads = 1;
    options.has_seed = true;
    options.seed = sample->seed;
    bale_swarm *swarm = NULL;
    BALE_TRY(bale_swarm_create(sample->sampler->model, &options, &swarm));
    const bale_status status = follow_swarm(sample, swarm);
    bale_swarm_free(swarm);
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

bale_status bale_make_figure(bale_sample *sample, bale_rejection *verdict)
{
    const bale_sampler *sampler = sample->sampler;
    bale_figure_free(&sample->figure);
    sample->figure = bale_empty_figure(sampler);
    bale_parameter *parameters = calloc(bale_most_parameters(sampler), sizeof *parameters);
    if (!parameters)
        return bale_out_of_memory();
    const size_t count = bale_list_parameters(sample, parameters);
    bale_status status = BALE_OK;
    double mean_length = 0;
    if (sampler->grammar)
        status = draw_grammar(sample, &mean_length);
    else if (sampler->model)
        status = run_swarm(sample, parameters, count);
    else
        status = play_chaos(sample, parameters, count, verdict);
    free(parameters);
    if (status != BALE_OK || bale_plays_chaos(&sampler->recipe))
        return status;
    sample->own = sample->figure;
    sample->work += sample->figure.point_count;
    if (sample->own.point_count == 0)
        *verdict = BALE_EMPTY;
    else if (!bale_find_bounds(&sample->own) && !sampler->recipe.run.no_frames) /* a sweep must keep its range */
        *verdict = BALE_DIVERGED;
    if (sampler->grammar && sample->faults && *verdict != BALE_EMPTY)
        sample->faults->coarse_samples +=
            *verdict == BALE_DIVERGED || bale_is_coarse(sampler->precision, sample->own.bounds, mean_length);
    return BALE_OK;
}

/* Follows the swarms of samples, into their figures, fields and statistics. Small ones go together, as an ensemble. */
#include "dataset/sampler.h"

#include "base/memory.h"
#include "swarm/ensemble.h"

#include <stdlib.h>
#include <string.h>

enum {
    TURTLE_STEPS_PER_POINT = 16,
    FEWEST_SHARED_STEPS = 16,          /* below that, it is faster to keep one swarm in the cache */
    SAMPLES_MEASURED = 16,             /* for the rounding of their moves */
    ENSEMBLE_BYTES = 8 * BALE_MEBIBYTE /* that its samples may hold */
};

size_t bale_samples_per_ensemble(const bale_sampler *sampler)
{
    if (!sampler->model || sampler->binding.steps < FEWEST_SHARED_STEPS)
        return 1;
    const double frames = sampler->recipe.run.no_frames ? 1 : (double)sampler->frames;
    const double width = 4 + (double)bale_width_of_fields(sampler, sampler->recipe.run.field_count);
    const double bytes =
        ((double)sampler->turtles * frames * width + (double)sampler->binding.layout.words) * sizeof(double) +
        (double)sampler->statistic_bytes;
    return BALE_MAX(BALE_MIN(BALE_MOST_ENSEMBLE_TURTLES / sampler->turtles, (size_t)(ENSEMBLE_BYTES / bytes)), 1);
}

typedef struct {
    bale_sample *samples;
    size_t count;
    bale_swarm *members[BALE_MOST_ENSEMBLE_TURTLES];
    bale_ensemble ensemble; /* if there are several */
    bale_swarm *stepped;    /* the joint swarm, or else the one member */
    size_t frames;          /* that are kept */
} follower;

static inline void spread_rows(char *to, size_t stride, const char *rows, size_t count, size_t size)
{
    for (size_t i = 0; i < count; i++)
        memcpy(to + i * stride, rows + i * size, size);
}

/* Into each sample's [turtle][frame][width]: its points, or with `offset` one of its fields, after so many numbers for
 * each point. */
static void store_frame(const follower *f, const bale_field_source *field, const size_t *offset, size_t frame)
{
    enum { BATCH = 256 };
    const bale_swarm *swarm = f->stepped;
    const size_t real_size = bale_real_size(swarm->binding.precision);
    const size_t size = (size_t)field->width * real_size;
    const size_t stride = f->frames * size;
    for (size_t first = 0; first < swarm->size; first += BATCH) {
        double rows[BATCH * BALE_QUATERNION_WIDTH];
        const size_t each = BALE_MIN(f->members[0]->size - first, BATCH); /* an ensemble fits in one batch */
        bale_field_read(swarm, field, first, each * f->count, swarm->binding.precision, rows);
        for (size_t i = 0; i < f->count; i++) {
            const bale_sample *sample = &f->samples[i];
            char *paths = offset ? sample->fields + *offset * sample->figure.point_count * real_size
                                 : sample->figure.arrays.points;
            char *to = paths + first * stride + frame * size;
            const char *from = (const char *)rows + i * each * size;
            if (size == 3 * sizeof(double))
                spread_rows(to, stride, from, each, 3 * sizeof(double));
            else if (size == 3 * sizeof(float))
                spread_rows(to, stride, from, each, 3 * sizeof(float));
            else
                spread_rows(to, stride, from, each, size);
        }
    }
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
    bale_figure_free(figure);
    *figure = bale_empty_figure(sampler);
    figure->point_count = turtles * frames;
    figure->line_count = figure->cell_count = frames > 1 ? turtles : 0;
    BALE_TRY(bale_figure_allocate(figure));
    for (size_t i = 0; i < figure->cell_count; i++)
        figure->arrays.starts[i] = (int64_t)(i * frames);
    bale_set_radius(figure, recipe->radius);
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
    faults->left_flow += bale_swarm_left_flow(swarm);
    sample->faults->turtles += swarm->size;
    const bool is_measured = swarm->binding.precision == BALE_F32 && sample->index < SAMPLES_MEASURED;
    return is_measured ? bale_measure_rounding(swarm, &faults->rounding) : BALE_OK;
}

static bale_status keep_frame(const follower *f, size_t frame, bool is_last)
{
    const bale_sampler *sampler = f->samples->sampler;
    const bale_field_source path = {"", 3, f->stepped->binding.keeps_wraps ? BALE_COLUMN_WRAPS : BALE_COLUMN_POSITION};
    store_frame(f, &path, NULL, f->frames > 1 ? frame : 0);
    for (size_t i = 0; i < sampler->recipe.run.field_count; i++)
        store_frame(f, &sampler->fields[i], &(size_t){bale_width_of_fields(sampler, i)}, frame);
    if (!is_last && frame + 1 >= sampler->statistic_frames)
        return BALE_OK;
    bale_ensemble_update_members(&f->ensemble);
    for (size_t i = 0; sampler->statistic_frames > 0 && i < f->count; i++)
        BALE_TRY(bale_keep_statistics(&f->samples[i], f->members[i], frame));
    return BALE_OK;
}

static bale_status follow(follower *f)
{
    bale_swarm *swarm = f->stepped;
    const bale_binding *binding = &swarm->binding;
    const size_t last = (size_t)bale_last_frame(binding->steps, binding->every);
    f->frames = f->samples->sampler->recipe.run.no_frames ? 1 : last + 1; /* the last, for the filters */
    for (size_t i = 0; i < f->count; i++)
        BALE_TRY(allocate_paths(&f->samples[i], f->members[i]->size, f->frames));
    for (size_t frame = 0; frame <= last; frame++) {
        const int64_t step = bale_step_of_frame(binding->steps, binding->every, (int64_t)frame);
        BALE_TRY(frame ? bale_swarm_step(swarm, step - swarm->step) : BALE_OK);
        BALE_TRY(keep_frame(f, frame, frame == last));
        BALE_TRY(bale_check_interrupt_at(frame));
    }
    if (f->samples->faults) {
        f->samples->faults->of_swarms.capped_moves += bale_swarm_capped_moves(f->ensemble.joint);
        f->samples->faults->of_swarms.left_flow += bale_swarm_left_flow(f->ensemble.joint);
    }
    for (size_t i = 0; i < f->count; i++) {
        bale_sample *sample = &f->samples[i];
        sample->work += (uint64_t)binding->steps * (f->members[i]->size / TURTLE_STEPS_PER_POINT + 1);
        BALE_TRY(sample->faults ? note_faults(sample, f->members[i]) : BALE_OK);
        sample->is_followed = true;
    }
    return BALE_OK;
}

static bale_swarm_options options_of(const bale_sample *sample, bale_parameter *parameters)
{
    bale_swarm_options options = sample->sampler->recipe.run.swarm;
    options.parameters = parameters;
    options.parameter_count = bale_list_parameters(sample, parameters);
    options.threads = 1;
    options.has_seed = true;
    options.seed = sample->seed;
    return options;
}

static bale_status create_and_follow(follower *f, bale_parameter *parameters)
{
    const bale_sampler *sampler = f->samples->sampler;
    for (size_t i = 0; i < f->count; i++) {
        const bale_swarm_options options = options_of(&f->samples[i], parameters);
        BALE_TRY(bale_swarm_create(sampler->model, &options, &f->members[i]));
        if (i == 1 && !bale_can_share_lanes(f->members, 2)) /* as soon as may be, since they could be large */
            return BALE_OK;
    }
    f->stepped = f->members[0];
    if (f->count == 1)
        return follow(f);
    if (!bale_can_share_lanes(f->members, f->count))
        return BALE_OK;
    BALE_TRY(
        bale_ensemble_begin(&f->ensemble, sampler->model, options_of(f->samples, parameters), f->members, f->count));
    f->stepped = f->ensemble.joint;
    return follow(f);
}

bale_status bale_follow_swarms(bale_sample *samples, size_t count)
{
    follower f = {samples, .count = count};
    bale_parameter *parameters = calloc(bale_most_parameters(samples->sampler), sizeof *parameters);
    const bale_status status = parameters ? create_and_follow(&f, parameters) : bale_out_of_memory();
    bale_swarm_free(f.ensemble.joint);
    for (size_t i = 0; i < count; i++)
        bale_swarm_free(f.members[i]);
    free(parameters);
    return status;
}

/* Draws a sample until it passes the filters. A draw gives it a seed, a class, a split and inputs, and then a
 * figure. */
#include "dataset/sampler.h"

#include "base/hash.h"
#include "base/memory.h"
#include "lsystem/output/writer.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static double draw_value(const bale_input *input, int part, uint64_t seed)
{
    const uint64_t place = bale_hash_bytes(input->name, strlen(input->name), (uint64_t)part);
    const double unit = bale_fine_unit(bale_branch_key(seed, place));
    const double low = input->variation.low.value[part];
    const double high = input->variation.high[part];
    if (input->variation.is_whole)
        return fmin(low + floor(unit * (high - low + 1)), high);
    const double value = low + unit * (high - low);
    return value < high ? value : low;
}

static uint8_t split_at(const bale_sampler *sampler, uint64_t place)
{
    const double *split = sampler->recipe.split;
    return (uint8_t)(((double)place >= split[0]) + ((double)place >= split[0] + split[1]));
}

uint64_t bale_hash_figure(const bale_sample *sample)
{
    const bale_figure *figure = &sample->figure;
    const size_t size = figure->point_count * bale_real_size(figure->precision);
    uint64_t hash = bale_hash_bytes(figure->arrays.points, 3 * size, 0);
    hash = bale_hash_bytes(figure->arrays.radius, figure->arrays.radius ? size : 0, hash);
    return bale_hash_bytes(sample->fields,
                           bale_width_of_fields(sample->sampler, sample->sampler->recipe.run.field_count) * size, hash);
}

/* For a sampler that has duplicates, which must share a split. */
static uint8_t split_of_figure(const bale_sample *sample)
{
    const uint64_t key = bale_key_for(sample->sampler, BALE_KEY_OF_SPLITS, bale_hash_figure(sample));
    return split_at(sample->sampler, key % BALE_SPLIT_PERIOD);
}

/* Splits are stratified: any 100 instances of a class in a row have exactly the percentages. Each moves 61 places on,
 * near the golden section of 100, which keeps a shorter run near them too. A pass through a table counts as a stride
 * that is prime to 100, so that no row stays in one split, unless its samples are all equal. */
static uint8_t split_of(const bale_sampler *sampler, uint64_t own_class, uint64_t instance)
{
    const size_t rows = sampler->table.rows;
    if (sampler->first_equal_row) {
        instance = sampler->first_equal_row[instance % rows];
        own_class = sampler->class_column ? (uint64_t)sampler->class_column[instance] : own_class;
    }
    if (rows > 0)
        instance =
            instance / rows % BALE_SPLIT_PERIOD * sampler->strides[instance % rows] + sampler->places[instance % rows];
    const uint64_t start = bale_key_for(sampler, BALE_KEY_OF_SPLITS, own_class) % BALE_SPLIT_PERIOD;
    return split_at(sampler, (start + instance % BALE_SPLIT_PERIOD * 61) % BALE_SPLIT_PERIOD);
}

void bale_draw_inputs(bale_sample *sample, uint64_t draw)
{
    const bale_sampler *sampler = sample->sampler;
    const uint64_t per_row = bale_samples_per_row(sampler);
    const uint64_t classes = per_row / bale_samples_per_draw(sampler);
    const uint64_t instance = sample->index / per_row;
    const size_t rows = BALE_MAX(sampler->table.rows, 1);
    /* Weights that make one class diverge would do so at every draw. */
    const uint64_t skipped = bale_plays_chaos(&sampler->recipe) && !sampler->class_column ? draw : 0;
    const size_t row = (instance % rows + skipped) % rows;
    sample->seed =
        bale_branch_key(bale_key_for(sampler, BALE_KEY_OF_SAMPLES, instance * classes + sample->index % classes), draw);
    sample->flip = (uint8_t)(sample->index % per_row / classes);
    sample->own_class =
        sampler->class_column ? (int64_t)sampler->class_column[row] : (int64_t)(sample->index % classes);
    sample->split = sampler->split_column ? (uint8_t)sampler->split_column[instance % rows]
                                          : split_of(sampler, (uint64_t)sample->own_class, instance);
    for (size_t i = 0; i < sampler->input_count; i++) {
        const bale_input *input = &sampler->inputs[i];
        for (int k = 0; k < input->width; k++)
            sample->values[i][k] = input->columns[k] ? input->columns[k][row] : draw_value(input, k, sample->seed);
    }
}

size_t bale_list_parameters(const bale_sample *sample, bale_parameter *parameters)
{
    const bale_sampler *sampler = sample->sampler;
    size_t count = 0;
    for (; count < sampler->recipe.run.swarm.parameter_count; count++)
        parameters[count] = sampler->recipe.run.swarm.parameters[count];
    for (size_t i = 0; i < sampler->input_count; i++) {
        const double *value = sample->values[i];
        parameters[count++] =
            (bale_parameter){sampler->inputs[i].name, sampler->inputs[i].width, {value[0], value[1], value[2]}};
    }
    if (sampler->sets_class)
        parameters[count++] = (bale_parameter){BALE_CLASS_NAME, 1, {(double)sample->own_class}};
    return count;
}

const char *bale_rejection_name(bale_rejection rejection)
{
    static const char *const names[] = {"diverged", "empty", "low_variance", "low_fill"};
    return (size_t)rejection < BALE_COUNT_OF(names) ? names[rejection] : NULL;
}

bale_phrase bale_rejections_text(const uint64_t rejections[BALE_REJECTION_COUNT])
{
    static const char *const reasons[] = {"diverged", "drew nothing", "failed --min-variance", "failed --min-fill"};
    bale_phrase phrase = {""};
    for (size_t i = 0; i < BALE_REJECTION_COUNT; i++) {
        const size_t length = strlen(phrase.text);
        if (rejections[i] > 0)
            snprintf(phrase.text + length, sizeof phrase.text - length, "%s%" PRIu64 " %s", length ? ", " : "",
                     rejections[i], bale_spell_options(reasons[i]));
    }
    return phrase;
}

uint64_t bale_rejections_in_all(const uint64_t rejections[BALE_REJECTION_COUNT])
{
    uint64_t total = 0;
    for (size_t i = 0; i < BALE_REJECTION_COUNT; i++)
        total += rejections[i];
    return total;
}

bale_status bale_filter(const bale_options *recipe, const bale_figure *figure, bale_rejection *verdict)
{
    *verdict = BALE_ACCEPTED;
    if (recipe->least_variance > 0 && bale_least_variance(figure) <= recipe->least_variance) {
        *verdict = BALE_LOW_VARIANCE;
    } else if (recipe->least_fill > 0) {
        double rate = 0;
        BALE_TRY(bale_fill_rate(figure, &rate));
        *verdict = rate < recipe->least_fill ? BALE_LOW_FILL : BALE_ACCEPTED;
    }
    return BALE_OK;
}

/* Large figures get fewer draws, so that a filter that nothing can pass is soon found out. */
enum { MOST_DRAWS = 1000, FEWEST_DRAWS = 64, MOST_POINTS_REJECTED = 50000000 };

/* The parts of a mixed cloud are each normalised, since their sizes have nothing to do with each other. */
static bale_status finish_figure(bale_sample *sample, bale_rejection *verdict)
{
    const bale_options *recipe = &sample->sampler->recipe;
    BALE_TRY(recipe->kind == BALE_OF_SEARCH ? BALE_OK : bale_filter(recipe, &sample->own, verdict));
    if (*verdict != BALE_ACCEPTED)
        return BALE_OK;
    sample->transform = bale_normalize_figure(&sample->own, recipe->normalization, recipe->surface);
    memcpy(sample->figure.bounds, sample->own.bounds, sizeof sample->own.bounds);
    if (sample->mixed.point_count > 0) {
        bale_normalize_figure(&sample->mixed, recipe->normalization, false);
        bale_widen_bounds(sample->figure.bounds, sample->mixed.bounds);
    }
    if (sample->sampler->has_duplicates)
        sample->split = split_of_figure(sample);
    return BALE_OK;
}

bale_status bale_name_sample(const bale_sample *sample, bale_status status)
{
    const bale_sampler *sampler = sample->sampler;
    bale_set_message("%s\nthat was in sample %" PRIu64 ", with the seed %" PRIu64, bale_message(), sample->index,
                     sample->seed);
    for (size_t i = 0; i < sampler->input_count; i++) {
        bale_set_message("%s, %s = %.9g", bale_message(), sampler->inputs[i].name, sample->values[i][0]);
        if (sampler->inputs[i].width > 1)
            bale_set_message("%s,%.9g,%.9g", bale_message(), sample->values[i][1], sample->values[i][2]);
    }
    return status;
}

static bale_status begin_sample(const bale_sampler *sampler, uint64_t index, bale_sample_faults *faults,
                                bale_sample *sample)
{
    *sample = (bale_sample){sampler, index, .values = calloc(sampler->input_count + 1, sizeof *sample->values),
                            .faults = faults};
    const bool narrows = sampler->store != sampler->precision && sampler->recipe.points > 0;
    sample->resampled =
        narrows ? reallocarray(NULL, (size_t)sampler->recipe.points, 3 * bale_real_size(sampler->precision)) : NULL;
    sample->statistics = sampler->statistic_bytes ? malloc(sampler->statistic_bytes) : NULL;
    if (!sample->values || (sampler->statistic_bytes && !sample->statistics) || (narrows && !sample->resampled))
        return bale_out_of_memory();
    bale_draw_inputs(sample, 0);
    return BALE_OK;
}

bale_status bale_samples_begin(const bale_sampler *sampler, uint64_t first, size_t count, bale_sample_faults *faults,
                               bale_sample *samples)
{
    for (size_t i = 0; i < count; i++)
        BALE_TRY(begin_sample(sampler, first + i, faults, &samples[i]));
    if (count > 1)
        (void)bale_follow_swarms(samples, count); /* a sample that fails does so again alone, and is then named */
    return BALE_OK;
}

bale_status bale_sample_make(const bale_sampler *sampler, uint64_t index, bale_sample_faults *faults,
                             bale_sample *sample)
{
    BALE_TRY(begin_sample(sampler, index, faults, sample));
    return bale_sample_finish(sample);
}

bale_status bale_sample_finish(bale_sample *sample)
{
    const bale_sampler *sampler = sample->sampler;
    uint64_t draw = 0;
    for (size_t points = 0; draw < FEWEST_DRAWS || (draw < MOST_DRAWS && points < MOST_POINTS_REJECTED); draw++) {
        bale_rejection verdict = BALE_ACCEPTED;
        if (draw > 0)
            bale_draw_inputs(sample, draw);
        bale_status status = bale_make_figure(sample, &verdict);
        if (status == BALE_OK && verdict == BALE_ACCEPTED)
            status = finish_figure(sample, &verdict);
        BALE_TRY(bale_check_interrupt());
        if (status != BALE_OK)
            return bale_name_sample(sample, status);
        if (verdict == BALE_ACCEPTED)
            return BALE_OK;
        sample->rejections[verdict]++;
        points += sample->figure.point_count;
    }
    bale_set_message("none of the %" PRIu64 " tries for sample %" PRIu64 " can be used: %s", draw, sample->index,
                     bale_rejections_text(sample->rejections).text);
    if (sampler->grammar && sampler->grammar->wall && sample->rejections[BALE_EMPTY] > 0)
        bale_set_message("%s; " BALE_HEADING_HINT, bale_message());
    if (sampler->ifs)
        bale_set_message("%s; its class is '%s'", bale_message(), sampler->ifs->sets[sample->own_class].name);
    else if (sampler->searches)
        bale_set_message("%s; its class is number %" PRId64, bale_message(), sample->own_class);
    return BALE_EARGUMENT;
}

void bale_sample_free(bale_sample *sample)
{
    bale_figure_free(&sample->figure);
    free((void *)sample->values);
    free(sample->fields);
    free(sample->statistics);
    free(sample->resampled);
    free(sample->surface);
}

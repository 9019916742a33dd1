/* The filters, and the loop that draws a sample until it passes them. */
#include "dataset/sampler.h"

#include "base/memory.h"
#include "lsystem/output/writer.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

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
    sample->transform = bale_normalize_figure(&sample->own, recipe->normalization);
    memcpy(sample->figure.bounds, sample->own.bounds, sizeof sample->own.bounds);
    if (sample->mixed.point_count > 0) {
        bale_normalize_figure(&sample->mixed, recipe->normalization);
        bale_widen_bounds(sample->figure.bounds, sample->mixed.bounds);
    }
    if (sample->sampler->has_duplicates)
        sample->split = bale_split_of_figure(sample);
    return BALE_OK;
}

/* After the model's own message, which may start with a place in its text. */
static bale_status name_sample(const bale_sample *sample, bale_status status)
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

bale_status bale_sample_make(const bale_sampler *sampler, uint64_t index, bale_sample_faults *faults,
                             bale_sample *sample)
{
    *sample = (bale_sample){sampler, index, .values = calloc(sampler->input_count + 1, sizeof *sample->values),
                            .faults = faults};
    const bool narrows = sampler->store != sampler->precision && sampler->recipe.points > 0;
    sample->resampled =
        narrows ? reallocarray(NULL, (size_t)sampler->recipe.points, 3 * bale_real_size(sampler->precision)) : NULL;
    if (!sample->values || (narrows && !sample->resampled))
        return bale_out_of_memory();
    uint64_t draw = 0;
    for (size_t points = 0; draw < FEWEST_DRAWS || (draw < MOST_DRAWS && points < MOST_POINTS_REJECTED); draw++) {
        bale_rejection verdict = BALE_ACCEPTED;
        bale_draw_inputs(sample, draw);
        bale_status status = bale_make_figure(sample, &verdict);
        if (status == BALE_OK && verdict == BALE_ACCEPTED)
            status = finish_figure(sample, &verdict);
        BALE_TRY(bale_check_interrupt());
        if (status != BALE_OK)
            return name_sample(sample, status);
        if (verdict == BALE_ACCEPTED)
            return BALE_OK;
        sample->rejections[verdict]++;
        points += sample->figure.point_count;
    }
    bale_set_message("none of the %" PRIu64 " draws for sample %" PRIu64 " can be used: %s", draw, index,
                     bale_rejections_text(sample->rejections).text);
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
    free(sample->resampled);
}

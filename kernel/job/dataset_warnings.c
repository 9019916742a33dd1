/* What a dataset's run does that its user may not mean. */
#include "job/dataset_plan.h"

#include "io/checksums.h"

#include <inttypes.h>

enum { LEAST_COMPARED = 8 };

static void warn(const bale_dataset_options *options, const char *warning)
{
    if (options->warn)
        options->warn(options->context, warning);
}

void bale_warn_of_model(const bale_sampler *sampler, const bale_dataset_options *options)
{
    for (size_t i = 0; bale_model_warning(sampler->model, i); i++)
        warn(options, bale_model_warning(sampler->model, i));
    for (size_t i = 0; bale_grammar_warning(sampler->grammar, i); i++)
        warn(options, bale_grammar_warning(sampler->grammar, i));
}

bale_status bale_warn_of_sameness(const bale_sampler *sampler, const bale_dataset_options *options,
                                  uint64_t all_samples)
{
    const char *name = sampler->source.name;
    if (all_samples < sampler->class_count) {
        bale_set_message("%s: warning: --count is the total, so some of the classes get no sample", name);
        warn(options, bale_message());
    }
    if (sampler->input_count || sampler->class_count > 1 || bale_plays_chaos(&sampler->recipe) ||
        all_samples < LEAST_COMPARED)
        return BALE_OK;
    bool are_alike = true;
    uint64_t first = 0;
    for (uint64_t index = 0; index < LEAST_COMPARED && are_alike; index++) {
        bale_sample sample;
        const bale_status status = bale_sample_make(sampler, index, &sample);
        const size_t size = 3 * sample.figure.point_count * bale_real_size(sampler->precision);
        const uint64_t hash = status == BALE_OK ? bale_hash_bytes(sample.figure.arrays.points, size, 0) : 0;
        bale_sample_free(&sample);
        BALE_TRY(status);
        first = index ? first : hash;
        are_alike = hash == first;
    }
    if (are_alike) {
        bale_set_message(
            "%s: warning: its first samples are all alike; --vary or chance in the model makes them differ", name);
        warn(options, bale_message());
    }
    return BALE_OK;
}

void bale_warn_of_clipping(const bale_sampler *sampler, const bale_dataset_options *options, uint64_t clipped)
{
    if (clipped == 0)
        return;
    bale_set_message("%s: warning: %" PRIu64 " %s reach outside their masks; /clipped has each sample's count, and "
                     "a larger --voxel-size or --voxels takes in more",
                     sampler->source.name, clipped, bale_plays_chaos(&sampler->recipe) ? "points" : "branches");
    warn(options, bale_message());
}

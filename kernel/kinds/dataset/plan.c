#include "kinds/dataset/plan.h"

#include "base/memory.h"
#include "kinds/dataset/layout.h"
#include "run/describe.h"
#include "store/provenance.h"

#include <string.h>

enum { MASK_SHRINKS = 100, IMAGE_SHRINKS = 5 /* times, roughly */ };

bale_status bale_describe_dataset(const bale_sampler *sampler, const bale_job_options *options, bale_share share,
                                  uint64_t all_samples, bale_file_info **result)
{
    BALE_TRY(bale_describe_run(&sampler->source, sampler->backend, options, share, result));
    bale_file_info *info = *result;
    info->kind = BALE_DATASET_FILE;
    info->recipe = strdup(sampler->recipe_text);
    bale_extend_list(&info->inputs, "", sampler->input_hashes, "");
    for (size_t i = 0; i < sampler->array_count; i++)
        bale_extend_list(&info->fields, i ? "," : "", sampler->arrays[i].name, "");
    info->precision = sampler->precision;
    info->store = sampler->store;
    info->seed = sampler->seed;
    info->all_samples = (int64_t)all_samples;
    info->classes = (int64_t)sampler->class_count;
    return bale_check_info(info);
}

bale_status bale_estimate_sample_bytes(const bale_sampler *sampler, bool compress, double *least, double *likely)
{
    const bale_options *recipe = &sampler->recipe;
    bale_sample sample = {sampler, .figure.point_count = (size_t)recipe->iterations};
    const bale_status status =
        recipe->geometry && !bale_plays_chaos(recipe) ? bale_sample_make(sampler, 0, NULL, &sample) : BALE_OK;
    bale_sample_free(&sample);
    *least = *likely = 0;
    for (size_t i = 0; i < sampler->array_count; i++) {
        const bale_array_info *array = &sampler->arrays[i];
        const double size = (double)bale_array_size(&sample, i);
        const double shrinks = strcmp(array->name, "voxels") == 0 ? MASK_SHRINKS : IMAGE_SHRINKS;
        *likely += bale_is_picture(array) ? size / shrinks : size;
        *least += bale_is_picture(array) || array->length != BALE_FIXED || compress ? 0 : size;
    }
    return status;
}

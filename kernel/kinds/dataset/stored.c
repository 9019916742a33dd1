/* The file of a dataset, once it is written: what /bale says of it, and how it is described, verified and copied. */
#include "kinds/dataset/kind.h"

#include "dataset/sampler.h"
#include "kinds/dataset/file.h"
#include "kinds/dataset/replay.h"
#include "run/merge.h"

#include <inttypes.h>

static const bale_attribute attributes[] = {
    BALE_ATTRIBUTE(engine, TEXT, 0, "engine"),
    BALE_ATTRIBUTE(seed, WORD, 0, "seed"),
    BALE_ATTRIBUTE(recipe, DOCUMENT, 0, "settings"),
    BALE_ATTRIBUTE(first_sample, COUNT, 0, NULL),
    BALE_ATTRIBUTE(samples, COUNT, 0, NULL),
    BALE_ATTRIBUTE(all_samples, COUNT, 0, "count"),
    BALE_ATTRIBUTE(classes, COUNT, 0, NULL),
    BALE_ATTRIBUTE(rejected_classes, WORD, 0, NULL),
    BALE_ATTRIBUTE(rejected_samples, WORD, BALE_AT_THE_END, NULL),
    BALE_ATTRIBUTE(clipped, WORD, BALE_AT_THE_END, NULL),
    {0},
};

const bale_schema bale_dataset_schema = {"dataset", attributes, 1, "", NULL};

void bale_report_rejections(bale_report *report, const char *key, const uint64_t *counts)
{
    bale_report_key(report, key);
    if (!report->json) {
        fputs(bale_rejections_in_all(counts) ? bale_rejections_text(counts).text : "none", report->out);
        return;
    }
    for (bale_rejection i = 0; bale_rejection_name(i); i++)
        fprintf(report->out, "%s\"%s\": %" PRIu64, i ? ", " : "{", bale_rejection_name(i), counts[i]);
    fputc('}', report->out);
}

void bale_report_dataset_file(bale_report *report, const bale_file_info *info)
{
    bale_report_count(report, "samples", (uint64_t)info->samples);
    bale_report_count(report, "first_sample", (uint64_t)info->first_sample);
    bale_report_count(report, "all_samples", (uint64_t)info->all_samples);
    bale_report_count(report, "classes", (uint64_t)info->classes);
    bale_report_list(report, "fields", info->fields);
    bale_report_text(report, "settings", info->recipe);
    bale_report_count(report, "seed", info->seed);
    bale_report_rejections(report, "rejected_classes", info->rejected_classes);
    bale_report_rejections(report, "rejected_samples", info->rejected_samples);
    bale_report_count(report, "clipped", info->clipped);
}

static bale_status check_samples(bale_stored_dataset *stored, uint64_t *digest)
{
    const bale_file_info *info = stored->info;
    for (uint64_t place = 0; place < (uint64_t)info->samples; place++) {
        const uint64_t index = (uint64_t)info->first_sample + place;
        const uint64_t *wanted = bale_read_array(stored, bale_own_array(stored, BALE_FIXED), place).array;
        BALE_TRY(bale_read_sample(stored, place));
        if (bale_hash_sample(index, stored->sample, stored->array_count) != *wanted)
            return bale_fail(BALE_EFILE, "%s is damaged: sample %" PRIu64 " does not match its checksum",
                             stored->h5.path, index);
        *digest += *wanted;
    }
    return BALE_OK;
}

bale_status bale_verify_dataset(const char *path, const bale_file_info *info, uint64_t *digest)
{
    bale_stored_dataset stored;
    const bale_status status = bale_stored_dataset_open(&stored, path, info);
    return bale_stored_dataset_close(&stored, status == BALE_OK ? check_samples(&stored, digest) : status);
}

static bale_status copy_samples(bale_stored_dataset *stored, bale_dataset_file *file)
{
    const uint64_t samples = (uint64_t)stored->info->samples;
    BALE_TRY(bale_dataset_file_open(file));
    bale_h5_copy(&file->output->h5, stored->h5.path, "classes");
    for (uint64_t place = 0; place < samples; place++) {
        BALE_TRY(bale_read_sample(stored, place));
        BALE_TRY(bale_dataset_file_put(file, place, stored->sample));
        BALE_TRY(bale_dataset_file_flush(file, place + 1, 1));
    }
    return bale_check_copy(file->output, stored->info, file->digest);
}

bale_status bale_copy_dataset(bale_output *output, const char *path, const bale_file_info *source,
                              const bale_file_info *copy)
{
    bale_stored_dataset stored;
    bale_status status = bale_stored_dataset_open(&stored, path, source);
    bale_dataset_file file = {output, copy, stored.arrays, .array_count = stored.array_count};
    if (status == BALE_OK)
        status = copy_samples(&stored, &file);
    return bale_stored_dataset_close(&stored, bale_dataset_file_close(&file, status));
}

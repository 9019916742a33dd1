/* A dataset's run, as work for the conductor. The members of a team search for classes together, and pool them as
 * notes. */
#include "kinds/dataset/shard.h"

#include "base/host.h"
#include "base/paths.h"
#include "kinds/dataset/kind.h"
#include "kinds/dataset/plan.h"
#include "store/provenance.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define BYTES_PER_SHARD 8e9

enum { MOST_SHARDS_BY_DEFAULT = 256 };

typedef struct {
    const bale_dataset_options *options;
    bale_conductor *conductor;
    bale_sampler *sampler;
    bale_share asked;
    char *path;
    bool has_made_folder;
    double least_bytes; /* of a sample */
    _Atomic uint64_t classes_found;
    bale_dataset_sums sums;
    bale_sample_faults faults;
    bale_dataset_result result;
} run_state;

static bool report_search(void *context)
{
    run_state *run = context;
    const uint64_t planned = bale_share_size(run->sampler->class_count, bale_share_of_member(run->conductor));
    if (run->options->search_progress)
        run->options->search_progress(run->options->context, (double)BALE_MIN(run->classes_found, planned),
                                      (double)planned);
    return bale_is_due(bale_pause_of(run->conductor));
}

static bale_status search(run_state *run)
{
    const bale_sampler *sampler = run->sampler;
    const bale_share share = bale_share_of_member(run->conductor);
    static const bale_member members[] = {BALE_MEMBER("is_found", bale_class_note, is_found),
                                          BALE_MEMBER("rejections", bale_class_note, rejections),
                                          {0}};
    const bale_struct_array classes = {"classes",           1, members, sampler->notes, sizeof *sampler->notes,
                                       sampler->class_count};
    BALE_TRY(bale_adopt_notes(run->conductor, &(bale_prepass){classes.first, classes.count * classes.size, {classes}}));
    for (uint64_t found = 0; (found = bale_classes_found(sampler)) < sampler->class_count;) {
        run->classes_found = bale_share_size(found, share);
        BALE_TRY(bale_pool_notes(run->conductor, bale_search_classes(sampler, share, run->result.threads,
                                                                     (bale_pause){report_search, .context = run},
                                                                     &run->classes_found)));
    }
    for (uint64_t i = 0; i < sampler->class_count; i++)
        bale_add_words(run->conductor->info->rejected_classes, sampler->notes[i].rejections,
                       sizeof sampler->notes->rejections, NULL);
    return BALE_OK;
}

static bale_status prepare(void *context)
{
    run_state *run = context;
    const double samples = (double)run->result.samples;
    double room = INFINITY;
    if (run->path && !run->conductor->state.is_continued)
        BALE_TRY(bale_free_disk(run->path, &room));
    if (run->least_bytes * samples > room)
        return bale_fail(BALE_EFILE, "%.0f samples need %s of disk space, but only %s is free", samples,
                         bale_bytes_text(run->least_bytes * samples).text, bale_bytes_text(room).text);
    return run->sampler->notes ? search(run) : BALE_OK;
}

static bale_status run_shard(void *context, bale_share share, bale_output *output)
{
    run_state *run = context;
    const uint64_t count = run->result.all_samples;
    bale_dataset_shard shard = {run->sampler,
                                run->options,
                                run->conductor,
                                run->result.threads,
                                *run->conductor->info,
                                output,
                                (double)run->sums.samples,
                                .planned =
                                    (double)bale_share_size(run->result.samples, bale_share_of_member(run->conductor))};
    shard.info.shard = (int64_t)share.index;
    shard.info.shard_count = (int64_t)share.count;
    shard.info.first_sample = (int64_t)bale_share_start(count, share);
    shard.info.samples = (int64_t)bale_share_size(count, share);
    shard.planned = fmax(shard.planned, shard.done_before + (double)shard.info.samples);
    BALE_TRY(bale_run_dataset_shard(&shard));
    bale_add_words(&run->sums, &shard.sums, sizeof run->sums, NULL);
    bale_add_sample_faults(&run->faults, &shard.faults);
    run->result.samples_made += shard.sums.samples - shard.resumed_at;
    return BALE_OK;
}

static void add_faults(void *own, const void *other, size_t size, const void *unused)
{
    (void)size, (void)unused;
    bale_add_sample_faults(own, other);
}

static bale_status conclude(void *context, const bale_file_info *written)
{
    run_state *run = context;
    bale_dataset_result *result = &run->result;
    BALE_TRY(bale_pool(run->conductor, &run->sums, sizeof run->sums, bale_add_words, NULL));
    BALE_TRY(bale_pool(run->conductor, &result->samples_made, sizeof result->samples_made, bale_add_words, NULL));
    BALE_TRY(bale_pool(run->conductor, &run->faults, sizeof run->faults, add_faults, NULL));
    result->digest = written ? bale_digest_of(written) : run->sums.digest;
    result->clipped = written ? written->clipped : run->sums.clipped;
    memcpy(result->rejected_samples, written ? written->rejected_samples : run->sums.rejected,
           sizeof result->rejected_samples);
    memcpy(result->rejected_classes, (written ? written : run->conductor->info)->rejected_classes,
           sizeof result->rejected_classes);
    result->file_size = run->conductor->file_size;
    result->was_finished = run->conductor->state.is_finished;
    BALE_TRY(bale_spread(run->conductor, result, sizeof *result));
    if (!result->was_finished)
        bale_warn_of_samples(run->sampler, &run->faults, result->clipped, bale_warner_of(run->options));
    return BALE_OK;
}

static bale_status plan_counts(run_state *run)
{
    const bale_dataset_options *options = run->options;
    const bale_sampler *sampler = run->sampler;
    const uint64_t in_table = sampler->table.rows * (sampler->class_column ? 1 : sampler->class_count);
    const uint64_t count = options->count ? (uint64_t)options->count : in_table;
    if (count == 0 || count > INT64_MAX)
        return bale_fail(BALE_EARGUMENT, "--count must say how many samples to make, unless there is a --table");
    const int threads = sampler->recipe.run.swarm.threads ? sampler->recipe.run.swarm.threads
                                                          : bale_threads_for(run->conductor, options->threads);
    run->result = (bale_dataset_result){.first_sample = bale_share_start(count, run->asked),
                                        .samples = bale_share_size(count, run->asked),
                                        .all_samples = count,
                                        .classes = sampler->class_count,
                                        .seed = sampler->seed,
                                        .precision = sampler->precision,
                                        .backend = sampler->backend,
                                        .threads = threads ? threads : bale_default_threads()};
    return bale_check_run(sampler->precision, run->result.threads);
}

static bale_status plan_files(run_state *run)
{
    const bale_dataset_options *options = run->options;
    const char *folder = options->folder;
    double likely = 0;
    if (options->parts && options->job.shard_count)
        return bale_fail(BALE_EARGUMENT, "a --shard is one file, so it takes no --parts");
    BALE_TRY(bale_check_parts(options->parts));
    BALE_TRY(bale_estimate_sample_bytes(run->sampler, options->job.compress, &run->least_bytes, &likely));
    const double enough = fmin(ceil(likely * (double)run->result.samples / BYTES_PER_SHARD), MOST_SHARDS_BY_DEFAULT);
    run->conductor->fewest_shards = options->parts ? (uint64_t)options->parts : (uint64_t)enough;
    run->has_made_folder = mkdir(folder, 0777) == 0;
    if (run->has_made_folder || (errno == EEXIST && bale_is_folder(folder)))
        return BALE_OK;
    return bale_write_failure(folder, errno == EEXIST ? ENOTDIR : errno);
}

/* The model is NULL, or else the options of a command, which stand for the model's path and the settings. */
static bale_status plan(void *context, bale_conductor *conductor, const void *model, const void *given)
{
    run_state *run = context;
    run->conductor = conductor;
    const bale_dataset_options *options = run->options = given;
    run->path = options->folder ? bale_dataset_path(options->folder, &options->job) : NULL;
    bale_begin_run(conductor, options, run->path);
    BALE_TRY(bale_asked_share(&options->job, &run->asked));
    if (options->folder && !run->path)
        return bale_out_of_memory();
    const bale_earlier_run earlier = bale_find_earlier_run(run->path, &options->job, options->force);
    BALE_TRY(bale_sampler_begin(model, options->model, options->settings, bale_precision_in_format_1(earlier),
                                &run->sampler));
    BALE_TRY(plan_counts(run));
    bale_warn_of_recipe(run->sampler, run->result.all_samples, bale_warner_of(options));
    BALE_TRY(
        bale_describe_dataset(run->sampler, &options->job, run->asked, run->result.all_samples, &run->conductor->info));
    return options->folder ? plan_files(run) : BALE_OK;
}

static void end_run(void *context, bale_status status, void *result)
{
    run_state *run = context;
    if (status == BALE_OK && result)
        *(bale_dataset_result *)result = run->result;
    if (status != BALE_OK && run->has_made_folder && !run->options->job.shard_count)
        rmdir(run->options->folder); /* only if nothing has been kept in it */
    free(run->path);
    bale_sampler_free(run->sampler);
}

const bale_kind bale_dataset_kind = {
    .name = "a dataset",
    .unit = "samples",
    .command = bale_dataset_command,
    .run_size = sizeof(run_state),
    .plan = plan,
    .prepare = prepare,
    .run_shard = run_shard,
    .conclude = conclude,
    .end = end_run,
    .file = BALE_DATASET_FILE,
    .schema = &bale_dataset_schema,
    .report_file = bale_report_dataset_file,
    .verify = bale_verify_dataset,
    .merge = bale_merge_dataset,
    .copy = bale_copy_dataset,
    .export = bale_export_samples,
};

bale_status bale_dataset_run(const bale_dataset_options *options, bale_dataset_result *result)
{
    return options ? bale_drive(NULL, &bale_dataset_kind, NULL, options, result) : bale_null_argument();
}

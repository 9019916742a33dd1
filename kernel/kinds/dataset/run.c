/* A dataset's run, as work for the driver. In a shard, each thread makes whole samples. Before that the ranks share any
 * search for classes, as a prepass. */
#include "kinds/dataset/kind.h"

#include "base/host.h"
#include "base/memory.h"
#include "base/paths.h"
#include "dataset/layout.h"
#include "dataset/sampler.h"
#include "kinds/dataset/classes.h"
#include "kinds/dataset/file.h"
#include "kinds/swarm/shard.h"
#include "lang/lsystem/grammar.h"
#include "run/describe.h"
#include "run/driver.h"
#include "store/provenance.h"
#include "swarm/native.h"

#include <bale/dataset.h>
#include <bale/file.h>
#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* Only counts, so that two are added word by word. */
typedef struct {
    uint64_t samples, digest, clipped, rejected[BALE_REJECTION_COUNT];
} sample_sums;

typedef struct {
    /* Set by run_shard. */
    const bale_sampler *sampler;
    const bale_dataset_options *options;
    bale_driver *driver;
    int threads;
    bale_file_info info;         /* with its share of the samples */
    bale_output *output;         /* or NULL */
    double done_before, planned; /* samples, for the progress */

    sample_sums sums;
    bale_sample_faults faults;
    bale_sample_faults *new_faults; /* by thread: since the last pause */
    uint64_t resumed_at;
    size_t end, per_task; /* of the samples up to the next pause */
    bale_dataset_file file;
    bale_request *arrays; /* by thread, and then by array */
    size_t *capacities;   /* likewise */
} shard_state;

// NOLINTNEXTLINE(readability-non-const-parameter): the atomic writes through it
static void add_atomically(uint64_t *total, uint64_t more)
{
    if (more)
        __atomic_fetch_add(total, more, __ATOMIC_RELAXED);
}

static bale_status fill_arrays(bale_sample *sample, bale_request *arrays, size_t *capacities)
{
    for (size_t i = 0; i < sample->sampler->array_count; i++) {
        bale_request *array = &arrays[i];
        array->name = sample->sampler->arrays[i].name;
        array->size = bale_array_size(sample, i);
        if (!array->array || array->size > capacities[i]) {
            free(array->array);
            array->array = bale_allocate_aligned(array->size, 1);
            capacities[i] = array->size;
        }
        if (!array->array)
            return bale_out_of_memory();
        BALE_TRY(bale_fill_array(sample, i, array->array));
    }
    return bale_check_interrupt();
}

static bale_status store_sample(shard_state *shard, bale_sample *sample, int thread)
{
    const size_t array_count = shard->sampler->array_count;
    const uint64_t index = sample->index;
    const size_t place = index - (uint64_t)shard->info.first_sample;
    bale_request *arrays = shard->arrays + (size_t)thread * array_count;
    BALE_TRY(bale_sample_finish(sample));
    BALE_TRY(fill_arrays(sample, arrays, shard->capacities + (size_t)thread * array_count));
    for (size_t k = 0; k < BALE_REJECTION_COUNT; k++)
        add_atomically(&shard->sums.rejected[k], sample->rejections[k]);
    add_atomically(&shard->sums.clipped, sample->grid.clipped);
    if (!shard->output && shard->options->digest)
        add_atomically(&shard->sums.digest, bale_hash_sample(index, arrays, array_count));
    if (thread == 0 && shard->options->progress)
        shard->options->progress(shard->options->context, shard->done_before + (double)place + 1, shard->planned);
    return shard->output ? bale_dataset_file_put(&shard->file, place, arrays) : BALE_OK;
}

static bale_status make_samples(void *context, size_t task, int thread)
{
    shard_state *shard = context;
    const size_t first = shard->sums.samples + task * shard->per_task;
    const size_t count = BALE_MIN(shard->per_task, shard->end - first);
    bale_sample *samples = calloc(count, sizeof *samples);
    bale_status status = samples ? bale_samples_begin(shard->sampler, (uint64_t)shard->info.first_sample + first, count,
                                                      &shard->new_faults[thread], samples)
                                 : bale_out_of_memory();
    for (size_t i = 0; samples && i < count; i++) {
        status = status == BALE_OK ? store_sample(shard, &samples[i], thread) : status;
        bale_sample_free(&samples[i]);
    }
    free(samples);
    return status;
}

static void serialize_shard(bale_checkpoint *checkpoint, void *context)
{
    shard_state *shard = context;
    bale_begin_group(checkpoint, "dataset", 1);
    BALE_RECORD(checkpoint, "samples", shard->sums.samples);
    BALE_RECORD(checkpoint, "digest", shard->sums.digest);
    BALE_RECORD(checkpoint, "clipped", shard->sums.clipped);
    BALE_RECORD(checkpoint, "rejected", shard->sums.rejected);
    BALE_RECORD(checkpoint, "turtles", shard->faults.turtles);
    BALE_RECORD(checkpoint, "coarse_samples", shard->faults.coarse_samples);
    const bale_model *model = shard->sampler->model;
    bale_serialize_faults(checkpoint, "sample_faults", model && model->syntax.advects, &shard->faults.of_swarms);
    bale_checkpoint_require(checkpoint, !model || bale_faults_fit(&shard->faults.of_swarms, &model->syntax));
    bale_dataset_file_serialize(checkpoint, &shard->file);
    bale_checkpoint_require(checkpoint, shard->sums.samples == shard->file.rows[BALE_FIXED]);
}

static bool should_flush(void *context)
{
    const shard_state *shard = context;
    return bale_dataset_file_is_full(&shard->file) || bale_is_due(bale_pause_of(shard->driver));
}

static bale_status open_file(shard_state *shard)
{
    const bale_sampler *sampler = shard->sampler;
    bale_output *output = shard->output;
    BALE_TRY(bale_dataset_file_open(&shard->file));
    if (output->has_file) {
        serialize_shard(&output->saved, shard);
        shard->resumed_at = shard->sums.samples;
        return bale_checkpoint_close(&output->saved);
    }
    if (bale_plays_chaos(&sampler->recipe))
        bale_put_classes(&output->h5, sampler);
    return output->h5.status;
}

/* It must not be interrupted, since a checkpoint may follow. */
static bale_status flush(shard_state *shard)
{
    bale_interrupt *interrupt = bale_swap_interrupt(NULL);
    const bale_status status = bale_dataset_file_flush(&shard->file, shard->sums.samples, shard->threads);
    bale_swap_interrupt(interrupt);
    return status;
}

static bale_status make_all(shard_state *shard)
{
    const size_t end = (size_t)shard->info.samples;
    BALE_TRY(shard->output ? open_file(shard) : BALE_OK);
    for (size_t next = shard->sums.samples; next < end;) {
        shard->end = BALE_MIN(end, next + BALE_MOST_PENDING);
        const size_t count = shard->end - next;
        shard->per_task =
            BALE_MIN(bale_samples_per_ensemble(shard->sampler), BALE_DIVIDE_UP(count, (size_t)shard->threads));
        size_t tasks = 0;
        BALE_TRY(bale_parallel_for_from(&tasks, BALE_DIVIDE_UP(count, shard->per_task), shard->threads, make_samples,
                                        shard, (bale_pause){should_flush, .context = shard}));
        shard->sums.samples = next += BALE_MIN(tasks * shard->per_task, count);
        for (int i = 0; i < shard->threads; i++)
            bale_add_sample_faults(&shard->faults, &shard->new_faults[i]);
        memset(shard->new_faults, 0, (size_t)shard->threads * sizeof *shard->new_faults);
        BALE_TRY(shard->output ? flush(shard) : BALE_OK);
        if (next < end && bale_is_due(bale_pause_of(shard->driver)))
            BALE_TRY(bale_make_checkpoint(shard->driver, shard->output, serialize_shard, shard));
    }
    shard->sums.digest += shard->file.digest;
    shard->info.clipped = shard->sums.clipped;
    memcpy(shard->info.rejected_samples, shard->sums.rejected, sizeof shard->sums.rejected);
    return BALE_OK;
}

static bale_status run_dataset_shard(shard_state *shard)
{
    const bale_sampler *sampler = shard->sampler;
    const size_t buffers = (size_t)shard->threads * sampler->array_count;
    shard->file =
        (bale_dataset_file){shard->output, &shard->info, sampler->arrays, .array_count = sampler->array_count};
    shard->arrays = calloc(buffers, sizeof *shard->arrays);
    shard->capacities = calloc(buffers, sizeof *shard->capacities);
    shard->new_faults = calloc((size_t)shard->threads, sizeof *shard->new_faults);
    const bale_status status =
        shard->arrays && shard->capacities && shard->new_faults ? make_all(shard) : bale_out_of_memory();
    for (size_t i = 0; shard->arrays && i < buffers; i++)
        free(shard->arrays[i].array);
    free(shard->arrays);
    free(shard->capacities);
    free(shard->new_faults);
    return shard->output ? bale_dataset_file_close(&shard->file, status) : status;
}

enum { MASK_SHRINKS = 100, IMAGE_SHRINKS = 5 /* times, roughly */ };

/* The caller frees *result, even on failure. */
static bale_status describe_dataset(const bale_sampler *sampler, const bale_job_options *options, bale_share share,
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

/* The bytes of one sample in the file: the least that it can take, and a guess. It may make the first sample. */
static bale_status estimate_sample_bytes(const bale_sampler *sampler, bool compress, double *least, double *likely)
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
        const double shrinks = bale_is_mask(array) ? MASK_SHRINKS : IMAGE_SHRINKS;
        *likely += bale_is_picture(array) ? size / shrinks : size;
        *least += bale_is_picture(array) || array->length != BALE_FIXED || compress ? 0 : size;
    }
    return status;
}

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

static void warn_of_recipe(const bale_sampler *sampler, uint64_t all_samples, bale_warner warner)
{
    const char *name = sampler->source.name;
    if (!warner.warn)
        return;
    warn_of_model(sampler, warner);
    bale_warn_of_sample_widths(sampler, warner);
    if (all_samples < sampler->class_count)
        bale_warn(warner, name, "%s", bale_spell_options("--count is the total, so some of the classes get no sample"));
    if (all_samples > 1 && sampler->are_all_alike)
        bale_warn(warner, name, "its first samples are all alike; %s",
                  bale_spell_options("--vary or chance in the model makes them differ"));
    else if (all_samples > 1 && sampler->has_duplicates && is_split(&sampler->recipe))
        bale_warn(warner, name,
                  "the same samples can recur, and equal ones share a split, so the splits have their percentages only "
                  "roughly; %s",
                  bale_spell_options("all differ if chance, or a --vary of LO:HI, changes even the smallest"));
}

static void warn_of_samples(const bale_sampler *sampler, const bale_sample_faults *faults, uint64_t clipped,
                            bale_warner warner)
{
    const char *name = sampler->source.name;
    if (sampler->model)
        bale_warn_of_faults(&sampler->model->syntax, &faults->of_swarms, faults->turtles, warner);
    if (faults->coarse_samples)
        bale_warn(warner, name, "%s is too coarse for the segments of %" PRIu64 " sample%s, so far from the origin%s",
                  bale_precision_name(sampler->precision), faults->coarse_samples, bale_plural(faults->coarse_samples),
                  sampler->precision == BALE_F32 ? bale_spell_options("; use --precision f64") : "");
    if (clipped)
        bale_warn(warner, name,
                  "%" PRIu64
                  " %s reach outside their masks; /clipped has each sample's count, and a larger %s takes in more",
                  clipped, bale_plays_chaos(&sampler->recipe) ? "points" : "branches",
                  bale_spell_options(sampler->recipe.grid.is_fixed ? "--window" : "--voxel-size or --voxels"));
}

#define BYTES_PER_SHARD 8e9

enum { MOST_SHARDS_BY_DEFAULT = 256 };

typedef struct {
    const bale_dataset_options *options;
    bale_driver *driver;
    bale_sampler *sampler;
    bale_share asked;
    char *path;
    bool has_made_folder;
    double least_bytes; /* of a sample */
    _Atomic uint64_t classes_found;
    sample_sums sums;
    bale_sample_faults faults;
    bale_dataset_result result;
} run_state;

static bool report_search(void *context)
{
    run_state *run = context;
    const uint64_t planned = bale_share_size(run->sampler->class_count, bale_share_of_rank(run->driver));
    if (run->options->search_progress)
        run->options->search_progress(run->options->context, (double)BALE_MIN(run->classes_found, planned),
                                      (double)planned);
    return bale_is_due(bale_pause_of(run->driver));
}

static bale_status search(run_state *run)
{
    const bale_sampler *sampler = run->sampler;
    const bale_share share = bale_share_of_rank(run->driver);
    static const bale_member members[] = {BALE_MEMBER("is_found", bale_class_search, is_found),
                                          BALE_MEMBER("rejections", bale_class_search, rejections),
                                          {0}};
    const bale_struct_array classes = {"classes",           1, members, sampler->searches, sizeof *sampler->searches,
                                       sampler->class_count};
    BALE_TRY(bale_adopt_prepass(run->driver, &(bale_prepass){classes.first, classes.count * classes.size, {classes}}));
    for (uint64_t found = 0; (found = bale_classes_found(sampler)) < sampler->class_count;) {
        run->classes_found = bale_share_size(found, share);
        BALE_TRY(bale_allreduce_prepass(run->driver, bale_search_classes(sampler, share, run->result.threads,
                                                                         (bale_pause){report_search, .context = run},
                                                                         &run->classes_found)));
    }
    for (uint64_t i = 0; i < sampler->class_count; i++)
        bale_add_words(run->driver->info->rejected_classes, sampler->searches[i].rejections,
                       sizeof sampler->searches->rejections, NULL);
    return BALE_OK;
}

static bale_status prepare(void *context)
{
    run_state *run = context;
    const double samples = (double)run->result.samples;
    double room = INFINITY;
    if (run->path && !run->driver->state.is_continued)
        BALE_TRY(bale_free_disk(run->path, &room));
    if (run->least_bytes * samples > room)
        return bale_fail(BALE_EFILE, "%.0f samples need %s of disk space, but only %s is free", samples,
                         bale_bytes_text(run->least_bytes * samples).text, bale_bytes_text(room).text);
    return run->sampler->searches ? search(run) : BALE_OK;
}

static bale_status run_shard(void *context, bale_share share, bale_output *output)
{
    run_state *run = context;
    const uint64_t count = run->result.all_samples;
    shard_state shard = {run->sampler,
                         run->options,
                         run->driver,
                         run->result.threads,
                         *run->driver->info,
                         output,
                         (double)run->sums.samples,
                         .planned = (double)bale_share_size(run->result.samples, bale_share_of_rank(run->driver))};
    shard.info.shard = (int64_t)share.index;
    shard.info.shard_count = (int64_t)share.count;
    shard.info.first_sample = (int64_t)bale_share_start(count, share);
    shard.info.samples = (int64_t)bale_share_size(count, share);
    shard.planned = fmax(shard.planned, shard.done_before + (double)shard.info.samples);
    BALE_TRY(run_dataset_shard(&shard));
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
    BALE_TRY(bale_allreduce(run->driver, &run->sums, sizeof run->sums, bale_add_words, NULL));
    BALE_TRY(bale_allreduce(run->driver, &result->samples_made, sizeof result->samples_made, bale_add_words, NULL));
    BALE_TRY(bale_allreduce(run->driver, &run->faults, sizeof run->faults, add_faults, NULL));
    result->digest = written ? bale_digest_of(written) : run->sums.digest;
    result->clipped = written ? written->clipped : run->sums.clipped;
    memcpy(result->rejected_samples, written ? written->rejected_samples : run->sums.rejected,
           sizeof result->rejected_samples);
    memcpy(result->rejected_classes, (written ? written : run->driver->info)->rejected_classes,
           sizeof result->rejected_classes);
    result->running = run->faults.of_swarms.running;
    result->left_flow = run->faults.of_swarms.left_flow;
    result->file_size = run->driver->file_size;
    result->native = run->sampler->model && bale_has_native_code(run->sampler->model);
    result->was_finished = run->driver->state.is_finished;
    BALE_TRY(bale_broadcast(run->driver, result, sizeof *result));
    if (!result->was_finished)
        warn_of_samples(run->sampler, &run->faults, result->clipped, bale_warner_of(run->options));
    return BALE_OK;
}

static bale_status plan_counts(run_state *run)
{
    const bale_dataset_options *options = run->options;
    const bale_sampler *sampler = run->sampler;
    const uint64_t in_table = sampler->table.rows * bale_samples_per_row(sampler);
    const uint64_t count = options->count ? (uint64_t)options->count : in_table;
    if (count == 0 || count > INT64_MAX)
        return bale_fail(BALE_EARGUMENT, "--count must say how many samples to make, unless there is a --table");
    const int threads = sampler->recipe.run.swarm.threads ? sampler->recipe.run.swarm.threads
                                                          : bale_threads_for(run->driver, options->threads);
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
    BALE_TRY(estimate_sample_bytes(run->sampler, options->job.compress, &run->least_bytes, &likely));
    const double enough = fmin(ceil(likely * (double)run->result.samples / BYTES_PER_SHARD), MOST_SHARDS_BY_DEFAULT);
    run->driver->fewest_shards = options->parts ? (uint64_t)options->parts : (uint64_t)enough;
    run->has_made_folder = mkdir(folder, 0777) == 0;
    if (run->has_made_folder || (errno == EEXIST && bale_is_folder(folder)))
        return BALE_OK;
    return bale_write_failure(folder, errno == EEXIST ? ENOTDIR : errno);
}

/* The model is NULL, or else the options of a command, which stand for the model's path and the settings. */
static bale_status plan(void *context, bale_driver *driver, const void *model, const void *given)
{
    run_state *run = context;
    run->driver = driver;
    const bale_dataset_options *options = run->options = given;
    run->path = options->folder ? bale_dataset_path(options->folder, &options->job) : NULL;
    bale_begin_run(driver, options, run->path);
    BALE_TRY(bale_asked_share(&options->job, &run->asked));
    if (options->folder && !run->path)
        return bale_out_of_memory();
    const bale_earlier_run earlier = bale_find_earlier_run(run->path, &options->job, options->force);
    BALE_TRY(bale_sampler_begin(model, options->model, options->settings, earlier, &run->sampler));
    BALE_TRY(plan_counts(run));
    warn_of_recipe(run->sampler, run->result.all_samples, bale_warner_of(options));
    BALE_TRY(describe_dataset(run->sampler, &options->job, run->asked, run->result.all_samples, &run->driver->info));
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

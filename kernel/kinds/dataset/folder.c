/* Every sample into a folder: a file for each, as SPLIT/CLASS/INDEX, or WebDataset's shards.
 *
 * Each thread reads the dataset by itself. It writes a sample's own file at once. A shard needs its samples in order,
 * so for those the threads print a round of samples into memory, which are then appended. */
#include "kinds/dataset/export.h"

#include "base/host.h"
#include "base/paths.h"
#include "base/tasks.h"
#include "export/array_files.h"
#include "run/options.h"
#include "store/shards.h"
#include "store/temporary_folder.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <sys/stat.h>

enum { SAMPLES_PER_SHARD = 1000, BYTES_PER_SHARD = 1000000000, MOST_PER_TASK = 32, BYTES_PER_TASK = 4 * BALE_MEBIBYTE };

static const char *const split_names[BALE_SPLITS] = {"train", "val", "test"};

typedef struct {
    char *bytes;
    size_t size;
    uint8_t split;
} printed_sample;

typedef struct {
    FILE *out;
    uint64_t number, samples, bytes;
} tar_shard;

typedef struct {
    bale_export_job *e;
    const bale_sample_format *format;
    const char *form; /* its name, or NULL for all */
    bale_temporary_folder folder;
    int threads, class_digits, index_digits;
    uint64_t first, end; /* of the samples that are wanted, by index */
    size_t per_task;

    bale_stored_dataset *readers; /* by thread, of one of the dataset's files */
    uint64_t next, count;         /* of the round, within that file */
    printed_sample *printed;
    tar_shard shards[BALE_SPLITS];
    _Atomic bool *has_samples; /* by class, and then by split */
} folder_writer;

static bale_status read_labels(bale_stored_dataset *stored, uint64_t place, uint8_t *split, int64_t *own_class)
{
    const uint8_t *stored_split = bale_read_exactly(stored, "split", place, 1, sizeof *split);
    const int64_t *stored_class = bale_read_exactly(stored, "class", place, 1, sizeof *own_class);
    if (stored_split && stored_class &&
        bale_h5_require(&stored->h5,
                        *stored_split < BALE_SPLITS && *stored_class >= 0 && *stored_class < stored->info->classes,
                        "class")) {
        *split = *stored_split;
        *own_class = *stored_class;
    }
    return stored->h5.status;
}

static bale_status make_folder(const folder_writer *w, char *path)
{
    const int error = !path ? ENOMEM : mkdir(path, 0777) != 0 && errno != EEXIST ? errno : 0;
    free(path);
    return error ? bale_write_failure(w->e->output, error) : BALE_OK;
}

static bale_status make_class_folder(const folder_writer *w, size_t split, int64_t own_class)
{
    BALE_TRY(make_folder(w, bale_format("%s/%s", w->folder.temporary, split_names[split])));
    return make_folder(
        w, bale_format("%s/%s/%0*" PRId64, w->folder.temporary, split_names[split], w->class_digits, own_class));
}

static bale_status open_file(const folder_writer *w, char *path, FILE **out)
{
    *out = path ? fopen(path, "we") : NULL;
    const int error = errno;
    free(path);
    return *out ? BALE_OK : bale_write_failure(w->e->output, error);
}

static bale_status close_file(const folder_writer *w, FILE *out, bale_status status)
{
    return bale_close_stream(out) || status != BALE_OK ? status : bale_write_failure(w->e->output, errno);
}

static bale_status write_files(folder_writer *w, const bale_stored_sample *sample, uint8_t split, int64_t own_class)
{
    _Atomic bool *has_samples = &w->has_samples[own_class * BALE_SPLITS + split];
    BALE_TRY(*has_samples ? BALE_OK : make_class_folder(w, split, own_class));
    *has_samples = true;
    const size_t views = sample->form && w->format == bale_sample_formats ? sample->form->shape[0] : 1;
    for (size_t view = 0; view < views; view++) {
        char suffix[32] = "";
        if (views > 1)
            snprintf(suffix, sizeof suffix, "_%zu", view);
        FILE *out = NULL;
        BALE_TRY(open_file(w,
                           bale_format("%s/%s/%0*" PRId64 "/%0*" PRIu64 "%s%s", w->folder.temporary, split_names[split],
                                       w->class_digits, own_class, w->index_digits,
                                       (uint64_t)sample->stored->info->first_sample + sample->place, suffix,
                                       w->format->extension),
                           &out));
        BALE_TRY(close_file(w, out,
                            views > 1 ? bale_print_view(out, sample, view) : w->format->print(out, w->format, sample)));
    }
    return BALE_OK;
}

static bale_status print_to_memory(const folder_writer *w, const bale_stored_sample *sample, printed_sample *printed)
{
    FILE *out = open_memstream(&printed->bytes, &printed->size);
    if (!out)
        return bale_out_of_memory();
    const bale_status status = w->format->print(out, w->format, sample);
    return bale_close_stream(out) || status != BALE_OK ? status : bale_out_of_memory();
}

static bale_status export_some(void *context, size_t task, int thread)
{
    folder_writer *w = context;
    bale_stored_dataset *stored = &w->readers[thread];
    for (size_t i = task * w->per_task; i < BALE_MIN((task + 1) * w->per_task, w->count); i++) {
        const bale_stored_sample sample = {stored, w->form ? bale_stored_array(stored, w->form) : NULL, w->next + i,
                                           &w->e->drawing};
        uint8_t split = 0;
        int64_t own_class = 0;
        BALE_TRY(read_labels(stored, sample.place, &split, &own_class));
        if (w->printed)
            w->printed[i].split = split;
        const bale_status status =
            w->printed ? print_to_memory(w, &sample, &w->printed[i]) : write_files(w, &sample, split, own_class);
        if (status != BALE_OK)
            return bale_fail(status, "%s\nthat was in sample %" PRIu64, bale_message(),
                             (uint64_t)stored->info->first_sample + sample.place);
    }
    return BALE_OK;
}

static bale_status end_shard(const folder_writer *w, tar_shard *shard, bale_status status)
{
    FILE *out = shard->out;
    *shard = (tar_shard){.number = shard->number + 1};
    fwrite((const char[2 *BALE_TAR_BLOCK]){0}, 2, BALE_TAR_BLOCK, out);
    return close_file(w, out, status);
}

static bale_status append(folder_writer *w, const printed_sample *printed)
{
    tar_shard *shard = &w->shards[printed->split];
    if (!shard->out)
        BALE_TRY(open_file(
            w, bale_format("%s/%s-%06" PRIu64 ".tar", w->folder.temporary, split_names[printed->split], shard->number),
            &shard->out));
    if (fwrite(printed->bytes, printed->size, 1, shard->out) != 1)
        return bale_write_failure(w->e->output, errno);
    shard->bytes += printed->size;
    return ++shard->samples == SAMPLES_PER_SHARD || shard->bytes >= BYTES_PER_SHARD ? end_shard(w, shard, BALE_OK)
                                                                                    : BALE_OK;
}

static size_t longest_round(const folder_writer *w) { return 4 * (size_t)w->threads * w->per_task; }

static bale_status export_rounds(folder_writer *w, const bale_file_info *info)
{
    const uint64_t before = (uint64_t)info->first_sample;
    const uint64_t end = BALE_MIN(w->end - before, (uint64_t)info->samples);
    for (w->next = BALE_MAX(w->first, before) - before; w->next < end; w->next += w->count) {
        w->count = w->printed ? BALE_MIN(end - w->next, longest_round(w)) : end - w->next;
        bale_status status = bale_parallel_for(BALE_DIVIDE_UP(w->count, w->per_task), w->threads, export_some, w);
        for (size_t i = 0; w->printed && i < w->count; i++) {
            status = status == BALE_OK ? append(w, &w->printed[i]) : status;
            free(w->printed[i].bytes);
            w->printed[i].bytes = NULL;
        }
        BALE_TRY(status);
    }
    return BALE_OK;
}

/* A shard's arrays must be those of the whole, by which the form was checked. */
static bool has_same_form(const folder_writer *w, const bale_stored_dataset *shard)
{
    const bale_array_info *own = w->form ? bale_stored_array(shard, w->form) : NULL;
    const bale_array_info *whole = w->form ? bale_stored_array(&w->e->stored, w->form) : NULL;
    return !whole || (own && own->kind == whole->kind && own->item_size == whole->item_size &&
                      own->rank == whole->rank && memcmp(own->shape, whole->shape, sizeof own->shape) == 0 &&
                      shard->info->classes == w->e->stored.info->classes);
}

static bale_status export_file(void *context, const char *path, const bale_file_info *info)
{
    folder_writer *w = context;
    bale_status status = BALE_OK;
    int opened = 0;
    if ((uint64_t)info->first_sample >= w->end || (uint64_t)(info->first_sample + info->samples) <= w->first)
        return BALE_OK;
    while (opened < w->threads && status == BALE_OK)
        status = bale_stored_dataset_open(&w->readers[opened++], path, info);
    if (status == BALE_OK)
        status = bale_h5_require(&w->readers->h5, has_same_form(w, w->readers), "fields") ? export_rounds(w, info)
                                                                                          : w->readers->h5.status;
    while (opened > 0)
        status = bale_stored_dataset_close(&w->readers[--opened], status);
    return status;
}

/* A reader numbers the classes by the folders that it finds, so a split that has any gets them all. */
static bale_status add_empty_classes(const folder_writer *w)
{
    const int64_t classes = w->e->stored.info->classes;
    for (size_t split = 0; split < BALE_SPLITS; split++) {
        int64_t empty = 0;
        for (int64_t i = 0; i < classes; i++)
            empty += !w->has_samples[(size_t)i * BALE_SPLITS + split];
        for (int64_t i = 0; empty > 0 && empty < classes && i < classes; i++)
            BALE_TRY(make_class_folder(w, split, i));
        if (empty > 0 && empty < classes)
            bale_warn(bale_warner_of(&w->e->drawing), w->e->output,
                      "%s has no sample of %" PRId64 " of the %" PRId64
                      " classes, whose folders are empty; torchvision's ImageFolder then needs allow_empty=True",
                      split_names[split], empty, classes);
    }
    return BALE_OK;
}

static bale_status export_all(folder_writer *w)
{
    const bale_file_info *info = w->e->stored.info;
    bale_status status =
        *info->shards ? bale_each_shard(w->e->path, info, export_file, w) : export_file(w, w->e->path, info);
    for (size_t split = 0; split < BALE_SPLITS; split++)
        status = w->shards[split].out ? end_shard(w, &w->shards[split], status) : status;
    return status == BALE_OK ? add_empty_classes(w) : status;
}

static int digits_below(int64_t count) { return snprintf(NULL, 0, "%" PRId64, BALE_MAX(count, 1) - 1); }

static bale_status find_format(const char *name, const bale_sample_format **format)
{
    for (*format = bale_sample_formats; (*format)->extension; ++*format)
        if ((*format)->name && bale_same_word(name, strlen(name), (*format)->name))
            return BALE_OK;
    return bale_fail(BALE_EARGUMENT, "--as takes png, tar, nifti, swc, ply, glb or obj, not '%s'", name);
}

/* Neighbouring samples share chunks of the file, so a thread takes several, unless they are large or few. */
static size_t samples_per_task(const folder_writer *w)
{
    const bale_stored_dataset *stored = &w->e->stored;
    size_t bytes = 1;
    for (size_t i = 0; i < stored->array_count; i++)
        bytes +=
            bale_row_size(&stored->arrays[i]) *
            (stored->arrays[i].length == BALE_FIXED ? 1 : stored->readers[i].rows / (uint64_t)stored->info->samples);
    const size_t shared = (w->end - w->first) / (4 * (size_t)w->threads);
    return BALE_MAX(BALE_MIN(BALE_MIN(BYTES_PER_TASK / bytes, shared), MOST_PER_TASK), 1);
}

static bale_status write_folder(bale_export_job *e)
{
    const bale_file_info *info = e->stored.info;
    const uint64_t left = (uint64_t)info->samples - e->first;
    folder_writer w = {e, .class_digits = digits_below(info->classes), .index_digits = digits_below(info->all_samples),
                       .first = (uint64_t)info->first_sample + e->first};
    const bale_array_info *form = NULL;
    BALE_TRY(find_format(e->format, &w.format));
    BALE_TRY(bale_choose_form(e, w.format->forms, &form));
    w.form = form ? form->name : NULL;
    w.end = w.first + BALE_MIN(e->options.count ? e->options.count : e->options.has_first ? 1 : left, left);
    w.threads = e->drawing.threads ? e->drawing.threads : bale_default_threads();
    BALE_TRY(bale_check_run(info->precision, w.threads));
    w.threads = (int)BALE_MIN((uint64_t)w.threads, w.end - w.first);
    w.per_task = samples_per_task(&w);
    w.readers = calloc((size_t)w.threads, sizeof *w.readers);
    w.has_samples = calloc((size_t)info->classes, BALE_SPLITS * sizeof *w.has_samples);
    w.printed = form ? NULL : calloc(longest_round(&w), sizeof *w.printed);
    bale_status status = w.readers && w.has_samples && (form || w.printed)
                             ? bale_begin_folder(&w.folder, e->output, e->options.force)
                             : bale_out_of_memory();
    status = bale_end_folder(&w.folder, status == BALE_OK ? export_all(&w) : status);
    free(w.readers);
    free((void *)w.has_samples);
    free(w.printed);
    return status;
}

bale_status bale_dataset_export_folder(const char *path, const char *folder, const char *format,
                                       const bale_dataset_export *options)
{
    return format ? bale_run_export(path, folder, format, options, write_folder) : bale_null_argument();
}

/* bale export, of a dataset: what each export checks first, and which is meant. */
#include "kinds/dataset/export.h"

#include "base/paths.h"
#include "export/array_files.h"
#include "kinds/dataset/kind.h"
#include "store/shards.h"
#include "store/temporary_file.h"

#include <inttypes.h>
#include <stdlib.h>

static bale_status check(bale_export_job *e, const bale_file_info *info)
{
    const uint64_t first = (uint64_t)info->first_sample;
    if (info->kind != BALE_DATASET_FILE)
        return bale_fail(BALE_EARGUMENT, "%s holds a %s, and not a dataset", e->path, bale_file_kind_name(info->kind));
    if (!info->complete || info->samples <= 0)
        return bale_fail(BALE_EFILE, "%s has no samples to export%s", e->path,
                         info->complete ? "" : ": its run has not finished");
    e->first = e->options.has_first ? e->options.first - first : 0;
    if (e->first >= (uint64_t)info->samples)
        return bale_fail(BALE_EARGUMENT, "%s has samples %" PRIu64 " to %" PRIu64 ", and not %" PRIu64, e->path, first,
                         first + (uint64_t)info->samples - 1, e->options.first);
    return bale_check_export(&e->drawing);
}

bale_status bale_run_export(const char *path, const char *output, const char *format,
                            const bale_dataset_export *options, bale_status (*write)(bale_export_job *e))
{
    if (!path || !output)
        return bale_fail(BALE_EARGUMENT, "an export needs two paths, but was given a null pointer");
    bale_export_job e = {path, output, format, .options = options ? *options : (bale_dataset_export){0}};
    e.drawing = e.options.drawing ? *e.options.drawing : e.drawing;
    bale_file_info *info = NULL;
    BALE_TRY(bale_file_read_info(path, &info));
    bale_status status = check(&e, info);
    if (status == BALE_OK && !format)
        status = bale_check_output(e.output, e.path, e.options.force, NULL);
    if (status == BALE_OK) {
        status = bale_stored_dataset_open(&e.stored, path, info);
        status = bale_stored_dataset_close(&e.stored, status == BALE_OK ? write(&e) : status);
    }
    if (status == BALE_OK && e.options.wrote)
        e.options.wrote(e.options.context, output);
    bale_file_free_info(info);
    return status;
}

static bool is_valid(const bale_array_info *form, bool is_picture)
{
    if (is_picture)
        return form->rank == 3 && form->item_size == 1;
    return form->kind == 'f' && form->rank >= 1 && form->shape[form->rank - 1] == 3;
}

bale_status bale_choose_form(bale_export_job *e, const char *names, const bale_array_info **form)
{
    const char *asked = e->options.form;
    if (!names)
        return asked ? bale_fail(BALE_EARGUMENT, "a tar has every form of a sample, so it takes no --form") : BALE_OK;
    bale_name name;
    for (const char *rest = names; bale_next_name(&rest, &name);) {
        *form = bale_stored_array(&e->stored, strcmp(name.text, "geometry") == 0 ? "geometry/points" : name.text);
        if (!*form || (asked && strcmp(asked, name.text) != 0))
            continue;
        bale_h5_require(&e->stored.h5, is_valid(*form, bale_has_name("images,voxels,centerlines", name.text)),
                        name.text);
        return e->stored.h5.status;
    }
    if (asked && !bale_has_name(names, asked))
        return bale_fail(BALE_EARGUMENT, "--form takes one of %s, not '%s'", names, asked);
    const char *wanted = asked ? asked : names;
    const int length = (int)strcspn(wanted, ",") - (strncmp(wanted, "images", strlen("images")) == 0);
    if (!asked && strchr(names, ','))
        return bale_fail(
            BALE_EARGUMENT,
            "%s has no form that this can show: it needs one of %s, such as a dataset made with --%.*s has", e->path,
            names, length, wanted);
    return bale_fail(BALE_EARGUMENT, "%s has no %s; a dataset that is made with --%.*s has", e->path, wanted, length,
                     wanted);
}

typedef struct {
    const bale_sample_format *format;
    bale_stored_sample sample;
} sample_file;

static bale_status print_sample(FILE *out, void *context)
{
    const sample_file *file = context;
    BALE_TRY(file->format->print(out, file->format, &file->sample));
    if (!file->format->forms)
        fwrite((const char[2 *BALE_TAR_BLOCK]){0}, 2, BALE_TAR_BLOCK, out);
    return BALE_OK;
}

static bale_status draw_scene(void *output, const bale_scene *scene, const bale_export_options *options)
{
    return bale_write_picture(scene, output, options);
}

/* Its stored images as they are, or else a picture of its figure or its mask. */
static bale_status write_picture(bale_export_job *e)
{
    sample_file file = {bale_sample_formats, {&e->stored, NULL, e->first, &e->drawing}};
    const bale_export_options *given = &e->drawing;
    const bool is_drawn = given->width || given->has_camera || given->color || given->radius > 0 || given->light;
    if (is_drawn && e->options.form && bale_has_name("images,voxels,centerlines", e->options.form))
        return bale_fail(
            BALE_EARGUMENT,
            "a sample's %s come out as they are stored, so they take no options of a picture, such as --image",
            e->options.form);
    BALE_TRY(bale_choose_form(
        e, is_drawn ? "geometry,trajectories,points" : "images,geometry,trajectories,points,voxels,centerlines",
        &file.sample.form));
    if (bale_is_mask(file.sample.form)) {
        e->options.count = 1;
        return bale_write_sheet(e);
    }
    return bale_is_picture(file.sample.form) ? bale_write_stream(NULL, e->output, print_sample, &file)
                                             : bale_with_sample_scene(&file.sample, draw_scene, (void *)e->output);
}

static const bale_sample_format *format_of(const char *output)
{
    for (const bale_sample_format *format = bale_sample_formats; format->extension; format++)
        if (bale_ends_with(output, format->extension))
            return format;
    return NULL;
}

static bale_status write_sample(bale_export_job *e)
{
    sample_file file = {format_of(e->output), {&e->stored, NULL, e->first, &e->drawing}};
    if (!file.format || file.format == bale_sample_formats)
        return file.format ? write_picture(e) : bale_write_sample_for_paraview(e);
    BALE_TRY(bale_choose_form(e, file.format->forms, &file.sample.form));
    return bale_write_stream(NULL, e->output, print_sample, &file);
}

bale_status bale_dataset_export_sample(const char *path, const char *output, const bale_dataset_export *options)
{
    return bale_run_export(path, output, NULL, options, write_sample);
}

bale_status bale_export_samples(const bale_options *options, const char *path, const bale_file_info *info,
                                bale_console *console)
{
    (void)console;
    const char *output = options->run.output;
    if (options->export.has_frame || options->export.trails || options->export.walls || options->statistic ||
        options->export.all_frames || options->export.has_window || options->export.detail > 0)
        return bale_fail(BALE_EARGUMENT,
                         "the export of a dataset takes no --frame, --trails, --walls, --stat, --window or --detail");
    bale_dataset_export samples = options->samples;
    samples.drawing = &options->export;
    if (options->format)
        return bale_dataset_export_folder(path, output, options->format, &samples);
    const bool is_one = samples.count == 1 || info->samples == 1 || (samples.has_first && !samples.count);
    if (bale_ends_with(output, ".png") && !is_one)
        return bale_picture_option(options)
                   ? bale_fail(BALE_EARGUMENT, "--%s is for a picture of one --sample, and not for a sheet",
                               bale_picture_option(options))
                   : bale_dataset_export_sheet(path, output, &samples);
    if (samples.count && !bale_ends_with(output, ".png"))
        return bale_fail(BALE_EARGUMENT, "--count is only for a sheet, whose name ends with .png, or with --as");
    if (format_of(output) && !is_one)
        return bale_fail(BALE_EARGUMENT, "a %s is of one --sample; --as %s writes them all, into a folder",
                         format_of(output)->extension, format_of(output)->name ? format_of(output)->name : "nifti");
    if (bale_ends_with(output, ".vtkhdf") || bale_ends_with(output, ".hdf") || format_of(output))
        return bale_dataset_export_sample(path, output, &samples);
    if (bale_ends_with(output, ".csv") && !samples.has_first && !samples.form)
        return bale_dataset_export_tables(path, output, &samples);
    return bale_fail(
        BALE_EARGUMENT,
        "a dataset is exported as .png for a sheet, as .csv for all its labels and classes, or with --as into a "
        "folder; one --sample also as .vtkhdf, .hdf, .nii, .nii.gz, .swc, .ply, .glb, .obj or .tar");
}

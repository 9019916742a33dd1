/* One stored sample in each of the formats that other programs read. */
#include "kinds/dataset/export.h"

#include "base/json.h"
#include "base/paths.h"
#include "export/array_files.h"
#include "export/png.h"

#include <inttypes.h>
#include <stdlib.h>

bale_status bale_print_view(FILE *out, const bale_stored_sample *sample, size_t view)
{
    const size_t *shape = sample->form->shape;
    uint8_t *pixels = bale_read_array(sample->stored, sample->form, sample->place).array;
    BALE_TRY(sample->stored->h5.status);
    return bale_print_png(out, &(bale_bitmap){shape[2], shape[1], .pixels = pixels + view * shape[1] * shape[2]});
}

/* Its views, one below another. */
static bale_status print_images(FILE *out, const bale_sample_format *format, const bale_stored_sample *sample)
{
    (void)format;
    const size_t *shape = sample->form->shape;
    uint8_t *pixels = bale_read_array(sample->stored, sample->form, sample->place).array;
    BALE_TRY(sample->stored->h5.status);
    return bale_print_png(out, &(bale_bitmap){shape[2], shape[0] * shape[1], .pixels = pixels});
}

static bale_status print_mask(FILE *out, const bale_sample_format *format, const bale_stored_sample *sample)
{
    bale_voxel_grid grid;
    const uint8_t *mask = bale_read_array(sample->stored, sample->form, sample->place).array;
    BALE_TRY(bale_read_grid(sample->stored, sample->form, sample->place, &grid));
    return bale_print_nifti(out, &grid, mask, bale_ends_with(format->extension, ".gz"));
}

typedef struct {
    FILE *out;
    bale_scene_printer *print;
} scene_output;

static bale_status print_scene(void *context, const bale_scene *scene, const bale_export_options *options)
{
    const scene_output *output = context;
    return bale_print_scene(output->out, scene, options, output->print);
}

static bale_status print_figure(FILE *out, const bale_sample_format *format, const bale_stored_sample *sample)
{
    return bale_with_sample_scene(sample, print_scene, &(scene_output){out, format->print_scene});
}

/* In WebDataset, a sample is the members of a tar archive whose names are the same up to the first dot. */
static bool is_label(const bale_array_info *array)
{
    const bool is_of_points = strncmp(array->name, "point_", strlen("point_")) == 0;
    return array->length == BALE_FIXED && !is_of_points && !bale_is_of_statistics(array->name) && array->rank <= 1;
}

static void print_labels(FILE *out, const bale_stored_dataset *stored, uint64_t index)
{
    fprintf(out, "{\"sample\": %" PRIu64, index);
    for (size_t i = 0; i < stored->array_count; i++) {
        const bale_array_info *array = &stored->arrays[i];
        if (!is_label(array))
            continue;
        fputs(", ", out);
        bale_json_string(out, array->name);
        fputs(array->rank ? ": [" : ": ", out);
        for (size_t k = 0; k < (array->rank ? array->shape[0] : 1); k++) {
            fputs(k ? ", " : "", out);
            bale_print_item(out, array, stored->sample[i].array, k, true);
        }
        fputs(array->rank ? "]" : "", out);
    }
    fputs("}\n", out);
}

typedef struct {
    FILE *out, *member;
    uint64_t index;
    char *bytes;
    size_t size;
} archive;

/* Moves what has been printed to `member` into the archive. */
static bale_status end_member(archive *a, const char *name, const char *extension)
{
    char path[100];
    if (fflush(a->member) != 0 || ferror(a->member))
        return bale_out_of_memory();
    if (snprintf(path, sizeof path, "%09" PRIu64 ".%s%s", a->index, name, extension) >= (int)sizeof path)
        return bale_fail(BALE_EARGUMENT, "'%s' is too long a name for a tar archive", name);
    for (char *slash = path; (slash = strchr(slash, '/'));)
        *slash = '.';
    bale_print_tar_member(a->out, path, a->bytes, a->size);
    rewind(a->member);
    return BALE_OK;
}

static bale_status add_array(archive *a, bale_stored_sample sample, const bale_request *values)
{
    const bale_array_info *array = sample.form;
    if (strcmp(array->name, "class") == 0) {
        bale_print_item(a->member, array, values->array, 0, false);
        return end_member(a, "cls", "");
    }
    if (strcmp(array->name, "images") != 0 || array->rank != 3 || array->item_size != 1) {
        BALE_TRY(is_label(array) ? BALE_OK : bale_print_npy(a->member, array, values, bale_is_mask(array)));
        return is_label(array) ? BALE_OK : end_member(a, array->name, bale_is_mask(array) ? ".npy.gz" : ".npy");
    }
    for (size_t view = 0; view < array->shape[0]; view++) {
        char name[32] = "";
        if (array->shape[0] > 1)
            snprintf(name, sizeof name, "view%zu.", view);
        BALE_TRY(bale_print_view(a->member, &sample, view));
        BALE_TRY(end_member(a, name, "png"));
    }
    return BALE_OK;
}

static bale_status add_members(archive *a, bale_stored_sample sample)
{
    bale_stored_dataset *stored = sample.stored;
    BALE_TRY(bale_read_sample(stored, sample.place));
    print_labels(a->member, stored, a->index);
    BALE_TRY(end_member(a, "json", ""));
    for (size_t i = 0; i < stored->array_count; i++) {
        sample.form = &stored->arrays[i];
        BALE_TRY(add_array(a, sample, &stored->sample[i]));
    }
    return BALE_OK;
}

static bale_status print_members(FILE *out, const bale_sample_format *format, const bale_stored_sample *sample)
{
    (void)format;
    archive a = {out, .index = (uint64_t)sample->stored->info->first_sample + sample->place};
    if (!(a.member = open_memstream(&a.bytes, &a.size)))
        return bale_out_of_memory();
    const bale_status status = add_members(&a, *sample);
    fclose(a.member);
    free(a.bytes);
    return status;
}

#define FIGURES "geometry,trajectories,points"

const bale_sample_format bale_sample_formats[] = {
    {"png", ".png", "images", print_images, NULL},
    {"tar", ".tar", NULL, print_members, NULL},
    {"nifti", ".nii.gz", "voxels,centerlines", print_mask, NULL},
    {NULL, ".nii", "voxels,centerlines", print_mask, NULL},
    {"swc", ".swc", "geometry,trajectories", print_figure, bale_print_swc},
    {"ply", ".ply", FIGURES, print_figure, bale_print_ply},
    {"glb", ".glb", FIGURES, print_figure, bale_print_glb},
    {"obj", ".obj", FIGURES, print_figure, bale_print_obj},
    {0}};

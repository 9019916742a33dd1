#include "kinds/dataset/export.h"

#include "render/normalize.h"
#include "store/target.h"

#include <inttypes.h>
#include <string.h>

static bale_status check(bale_sample_export *e, const bale_file_info *info)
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
    return bale_check_output(e->output, e->path, e->options.force, NULL);
}

bale_status bale_export_dataset(const char *path, const char *output, const bale_dataset_export *options,
                                bale_status (*write)(bale_sample_export *e))
{
    if (!path || !output)
        return bale_fail(BALE_EARGUMENT, "an export needs two paths, but was given a null pointer");
    bale_sample_export e = {path, output, .options = options ? *options : (bale_dataset_export){0}};
    bale_file_info *info = NULL;
    BALE_TRY(bale_file_read_info(path, &info));
    bale_status status = check(&e, info);
    if (status == BALE_OK) {
        status = bale_stored_dataset_open(&e.stored, path, info);
        status = bale_stored_dataset_close(&e.stored, status == BALE_OK ? write(&e) : status);
    }
    if (status == BALE_OK && e.options.wrote)
        e.options.wrote(e.options.context, output);
    bale_file_free_info(info);
    return status;
}

static bool is_sound(const bale_array_info *form, bool is_picture)
{
    if (is_picture)
        return form->rank == 3 && form->item_size == 1;
    return form->kind == 'f' && form->rank >= 1 && form->shape[form->rank - 1] == 3;
}

bale_status bale_choose_form(bale_sample_export *e, const char *names, const bale_array_info **form)
{
    const char *asked = e->options.form;
    bale_name name;
    for (const char *rest = names; bale_next_name(&rest, &name);) {
        *form = bale_stored_array(&e->stored, strcmp(name.text, "geometry") == 0 ? "geometry/points" : name.text);
        if (!*form || (asked && strcmp(asked, name.text) != 0))
            continue;
        bale_h5_require(&e->stored.h5, is_sound(*form, bale_has_name("images,voxels", name.text)), name.text);
        return e->stored.h5.status;
    }
    if (asked && bale_has_name(names, asked))
        return bale_fail(BALE_EARGUMENT, "%s has no %s", e->path, asked);
    return asked ? bale_fail(BALE_EARGUMENT, "--form takes one of %s, not '%s'", names, asked)
                 : bale_fail(BALE_EARGUMENT, "%s has none of %s", e->path, names);
}

/* NULL, with a failure, unless it has so many numbers of that size. */
static const void *read_exactly(bale_stored_dataset *stored, const char *name, uint64_t place, size_t count,
                                size_t item_size)
{
    const bale_array_info *array = bale_stored_array(stored, name);
    const bale_request found = array ? bale_read_array(stored, array, place) : (bale_request){0};
    const bool fits = array && array->item_size == item_size && found.size == count * item_size;
    return bale_h5_require(&stored->h5, fits, name) ? found.array : NULL;
}

static bale_status read_cells(bale_stored_dataset *stored, uint64_t place, bale_figure *figure)
{
    const size_t cells = figure->cell_count;
    const size_t real_size = bale_real_size(figure->precision);
    const bale_drawing *arrays = &figure->arrays;
    const void *radius = read_exactly(stored, "geometry/radius", place, figure->point_count, real_size);
    const int32_t *starts = read_exactly(stored, "geometry/starts", place, cells, sizeof *starts);
    const int32_t *parent = read_exactly(stored, "geometry/parent", place, cells, sizeof *parent);
    const int32_t *depth = read_exactly(stored, "geometry/depth", place, cells, sizeof *depth);
    const int32_t *color = read_exactly(stored, "geometry/color", place, cells, sizeof *color);
    const uint8_t *closed = read_exactly(stored, "geometry/closed", place, cells, sizeof *closed);
    if (!radius || !starts || !parent || !depth || !color || !closed)
        return stored->h5.status;
    memcpy(arrays->radius, radius, figure->point_count * real_size);
    memcpy(arrays->depth, depth, cells * sizeof *depth);
    memcpy(arrays->color, color, cells * sizeof *color);
    for (figure->line_count = 0; figure->line_count < cells && !closed[figure->line_count];)
        figure->line_count++;
    bool is_whole = *starts == 0;
    for (size_t i = 0; i < cells; i++) {
        const int64_t end = i + 1 < cells ? starts[i + 1] : (int64_t)figure->point_count;
        is_whole &= end - starts[i] >= (i < figure->line_count ? 2 : 0) && parent[i] < (int64_t)figure->line_count;
        arrays->starts[i] = starts[i];
        arrays->parent[i] = parent[i];
    }
    bale_h5_require(&stored->h5, is_whole, "geometry");
    return stored->h5.status;
}

bale_status bale_read_figure(bale_stored_dataset *stored, const bale_array_info *form, uint64_t place,
                             bale_figure *figure)
{
    const bale_array_info *starts = form->length == BALE_FIXED ? NULL : bale_stored_array(stored, "geometry/starts");
    const bale_request points = bale_read_array(stored, form, place);
    *figure = (bale_figure){BALE_BACKEND_PORTABLE, form->item_size == sizeof(double) ? BALE_F64 : BALE_F32,
                            .point_count = points.size / (3 * form->item_size)};
    if (starts)
        figure->cell_count = bale_read_array(stored, starts, place).size / sizeof(int32_t);
    else if (form->rank == 3 && form->shape[1] > 1)
        figure->line_count = figure->cell_count = form->shape[0];
    BALE_TRY(stored->h5.status);
    BALE_TRY(bale_figure_allocate(figure));
    memcpy(figure->arrays.points, points.array, points.size);
    for (size_t i = 0; i < figure->line_count; i++)
        figure->arrays.starts[i] = (int64_t)(i * form->shape[1]);
    BALE_TRY(starts && figure->cell_count > 0 ? read_cells(stored, place, figure) : BALE_OK);
    bale_h5_require(&stored->h5, bale_measure(figure), form->name);
    return stored->h5.status;
}

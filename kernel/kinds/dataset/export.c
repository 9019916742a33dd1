/* A dataset's exports: one sample for ParaView, a contact sheet, or tables. A form is one of the ways in which a sample
 * is stored, such as its points or its voxels. */
#include "kinds/dataset/kind.h"

#include "base/json.h"
#include "base/paths.h"
#include "export/image_data.h"
#include "export/scene.h"
#include "export/view.h"
#include "kinds/dataset/classes.h"
#include "kinds/dataset/replay.h"
#include "render/figure.h"
#include "render/image.h"
#include "store/shards.h"
#include "store/temporary_file.h"

#include <bale/dataset.h>
#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct {
    const char *path, *output;
    bale_dataset_export options;
    bale_stored_dataset stored;
    uint64_t first; /* its place in the file */
} dataset_export;

static bale_status check(dataset_export *e, const bale_file_info *info)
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

/* Opens and checks both paths, and calls `write`. */
static bale_status export_dataset(const char *path, const char *output, const bale_dataset_export *options,
                                  bale_status (*write)(dataset_export *e))
{
    if (!path || !output)
        return bale_fail(BALE_EARGUMENT, "an export needs two paths, but was given a null pointer");
    dataset_export e = {path, output, .options = options ? *options : (bale_dataset_export){0}};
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

static bool is_valid(const bale_array_info *form, bool is_picture)
{
    if (is_picture)
        return form->rank == 3 && form->item_size == 1;
    return form->kind == 'f' && form->rank >= 1 && form->shape[form->rank - 1] == 3;
}

/* The form that was asked for, or else the first that the file has of those named, which are joined by commas. */
static bale_status choose_form(dataset_export *e, const char *names, const bale_array_info **form)
{
    const char *asked = e->options.form;
    bale_name name;
    for (const char *rest = names; bale_next_name(&rest, &name);) {
        *form = bale_stored_array(&e->stored, strcmp(name.text, "geometry") == 0 ? "geometry/points" : name.text);
        if (!*form || (asked && strcmp(asked, name.text) != 0))
            continue;
        bale_h5_require(&e->stored.h5, is_valid(*form, bale_has_name("images,voxels", name.text)), name.text);
        return e->stored.h5.status;
    }
    if (asked && bale_has_name(names, asked))
        return bale_fail(BALE_EARGUMENT, "%s has no %s", e->path, asked);
    return asked ? bale_fail(BALE_EARGUMENT, "--form takes one of %s, not '%s'", names, asked)
                 : bale_fail(BALE_EARGUMENT, "%s has no form to show; its labels and means can go to a .csv", e->path);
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

/* From a form that is not a picture. It sets the bounds. Free the figure even if this fails. */
static bale_status read_figure(bale_stored_dataset *stored, const bale_array_info *form, uint64_t place,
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
    bale_h5_require(&stored->h5, bale_find_bounds(figure), form->name);
    return stored->h5.status;
}

/* One sample for ParaView, in a file that stands alone. */
typedef struct {
    dataset_export *e;
    const bale_array_info *form;
    bale_figure figure;
} sample_view;

/* The fields of trajectories have a row for each of their points. */
static void put_fields(bale_h5 *h5, const sample_view *view)
{
    bale_stored_dataset *stored = &view->e->stored;
    const size_t points = view->figure.point_count;
    for (const bale_array_info *array = stored->arrays; array < stored->arrays + stored->array_count; array++) {
        if (strncmp(array->name, "fields/", strlen("fields/")) != 0 || array->shape[0] * array->shape[1] != points)
            continue;
        const void *rows = bale_read_array(stored, array, view->e->first).array;
        if (rows && array->rank > 1)
            bale_h5_put_array(h5, bale_h5_join("/VTKHDF/PointData", strchr(array->name, '/') + 1).text,
                              bale_type_of(array), (bale_dims){array->rank - 1, {points, array->shape[2]}}, rows);
    }
    h5->status = h5->status == BALE_OK ? stored->h5.status : h5->status;
}

static void put_figure(bale_h5 *h5, const char *unused, const void *context)
{
    (void)unused;
    const sample_view *view = context;
    const bale_figure *figure = &view->figure;
    const bale_dims by_cell = {1, {figure->cell_count}};
    bale_put_grid(h5, figure);
    if (view->form->rank != 2)
        put_fields(h5, view);
    if (view->form->length == BALE_FIXED || figure->cell_count == 0)
        return;
    if (!bale_h5_has(h5, "/VTKHDF/PointData/radius"))
        bale_h5_put_array(h5, "/VTKHDF/PointData/radius", bale_real_type(figure->precision),
                          (bale_dims){1, {figure->point_count}}, figure->arrays.radius);
    bale_h5_put_array(h5, "/VTKHDF/CellData/depth", H5T_NATIVE_INT32, by_cell, figure->arrays.depth);
    bale_h5_put_array(h5, "/VTKHDF/CellData/color", H5T_NATIVE_INT32, by_cell, figure->arrays.color);
    bale_h5_put_array(h5, "/VTKHDF/CellData/parent", H5T_NATIVE_INT64, by_cell, figure->arrays.parent);
}

static bale_status read_mask(const void *context, const char *name, size_t z, void *plane)
{
    (void)name;
    const sample_view *view = context;
    const size_t size = view->form->shape[1] * view->form->shape[2];
    const uint8_t *mask = bale_read_array(&view->e->stored, view->form, view->e->first).array;
    if (mask)
        memcpy(plane, mask + z * size, size);
    return view->e->stored.h5.status;
}

static bale_status write_mask(sample_view *view)
{
    dataset_export *e = view->e;
    bale_h5 *h5 = &e->stored.h5;
    const bale_slab row = {{e->first}, {2, {1, 3}}};
    const size_t *shape = view->form->shape;
    bale_image_data image = {
        {shape[2], shape[1], shape[0]}, .arrays = {{"mask", H5T_NATIVE_UINT8, 1, read_mask}}, .context = view};
    bale_h5_get_slab(h5, "/origin", H5T_NATIVE_DOUBLE, row, image.origin);
    bale_h5_get_slab(h5, "/spacing", H5T_NATIVE_DOUBLE, row, image.spacing);
    BALE_TRY(h5->status);
    return bale_write_image_data(&image, e->path, e->output);
}

static bale_status write_sample(dataset_export *e)
{
    sample_view view = {.e = e};
    BALE_TRY(choose_form(e, "geometry,trajectories,points,voxels", &view.form));
    if (bale_is_picture(view.form))
        return write_mask(&view);
    bale_status status = read_figure(&e->stored, view.form, e->first, &view.figure);
    if (status == BALE_OK)
        status = bale_write_view_file(NULL, e->path, e->output, put_figure, &view);
    bale_figure_free(&view.figure);
    return status;
}

bale_status bale_dataset_export_sample(const char *path, const char *output, const bale_dataset_export *options)
{
    return export_dataset(path, output, options, write_sample);
}

/* A contact sheet: samples in rows, each fitted to a square. */
enum { SIDE = 192, GAP = 4, PITCH = SIDE + GAP, GAP_GREY = 48, DEFAULT_SAMPLES = 64, MOST_SAMPLES = 4096 };

/* Each pixel is the mean of those of the picture that it covers. The picture keeps its shape. */
static void fit_picture(const uint8_t *picture, size_t width, size_t height, uint8_t tile[SIDE][SIDE])
{
    const size_t longest = BALE_MAX(width, height);
    const size_t columns = BALE_MAX(width * SIDE / longest, 1);
    const size_t rows = BALE_MAX(height * SIDE / longest, 1);
    for (size_t row = 0; row < rows; row++) {
        const size_t top = row * height / rows;
        const size_t bottom = BALE_MAX((row + 1) * height / rows, top + 1);
        for (size_t column = 0; column < columns; column++) {
            const size_t left = column * width / columns;
            const size_t right = BALE_MAX((column + 1) * width / columns, left + 1);
            size_t sum = 0;
            for (size_t y = top; y < bottom; y++)
                for (size_t x = left; x < right; x++)
                    sum += picture[y * width + x];
            tile[(SIDE - rows) / 2 + row][(SIDE - columns) / 2 + column] =
                (uint8_t)(sum / ((bottom - top) * (right - left)));
        }
    }
}

/* From above z, where nearer voxels are brighter. */
static bale_status draw_mask(const uint8_t *mask, const size_t shape[3], uint8_t tile[SIDE][SIDE])
{
    uint8_t *picture = calloc(shape[1], shape[2]);
    if (!picture)
        return bale_out_of_memory();
    for (size_t z = 0; z < shape[0]; z++) {
        const uint8_t grey = (uint8_t)(95 + 160 * (z + 1) / shape[0]);
        for (size_t y = 0; y < shape[1]; y++, mask += shape[2]) {
            uint8_t *row = picture + (shape[1] - 1 - y) * shape[2];
            for (size_t x = 0; x < shape[2]; x++)
                row[x] = mask[x] ? grey : row[x];
        }
    }
    fit_picture(picture, shape[2], shape[1], tile);
    free(picture);
    return BALE_OK;
}

static bale_status draw_tile(bale_stored_dataset *stored, const bale_array_info *form, uint64_t place,
                             uint8_t tile[SIDE][SIDE])
{
    if (!bale_is_picture(form)) {
        bale_figure figure;
        const bale_status status = read_figure(stored, form, place, &figure);
        if (status == BALE_OK)
            bale_draw_images(&figure, &(bale_image_spec){SIDE, SIDE, .views = 1}, tile[0]);
        bale_figure_free(&figure);
        return status;
    }
    const uint8_t *bytes = bale_read_array(stored, form, place).array;
    BALE_TRY(stored->h5.status);
    if (strcmp(form->name, "voxels") == 0)
        return draw_mask(bytes, form->shape, tile);
    fit_picture(bytes, form->shape[2], form->shape[1], tile);
    return BALE_OK;
}

static bale_status write_sheet(dataset_export *e)
{
    const bale_array_info *form = NULL;
    if (e->options.count > MOST_SAMPLES)
        return bale_fail(BALE_EARGUMENT, "a sheet holds at most %d samples", MOST_SAMPLES);
    BALE_TRY(choose_form(e, "images,geometry,trajectories,points,voxels", &form));
    const size_t count =
        BALE_MIN(e->options.count ? e->options.count : DEFAULT_SAMPLES, (uint64_t)e->stored.info->samples - e->first);
    const size_t columns = (size_t)ceil(sqrt((double)count));
    bale_bitmap sheet = {columns * PITCH + GAP, .height = BALE_DIVIDE_UP(count, columns) * PITCH + GAP};
    sheet.pixels = malloc(sheet.width * sheet.height);
    if (!sheet.pixels)
        return bale_out_of_memory();
    memset(sheet.pixels, GAP_GREY, sheet.width * sheet.height);
    bale_status status = BALE_OK;
    for (size_t i = 0; i < count && status == BALE_OK; i++) {
        uint8_t tile[SIDE][SIDE] = {{0}};
        status = draw_tile(&e->stored, form, e->first + i, tile);
        for (size_t row = 0; row < SIDE; row++)
            memcpy(sheet.pixels + (i / columns * PITCH + GAP + row) * sheet.width + i % columns * PITCH + GAP,
                   tile[row], SIDE);
    }
    if (status == BALE_OK)
        status = bale_write_png(e->output, &sheet);
    free(sheet.pixels);
    return status;
}

bale_status bale_dataset_export_sheet(const char *path, const char *output, const bale_dataset_export *options)
{
    return export_dataset(path, output, options, write_sheet);
}

/* The tables: one CSV of labels, and a folder with one for each class's maps. */
#define CLASS_TABLE "%s/%05" PRId64 ".csv"

/* A number or a vector for each sample. Of a statistic that is the last frame of a plain mean, its standard error and
 * its count. */
static bool is_label(const bale_array_info *array)
{
    if (bale_is_of_statistics(array->name))
        return array->rank == 1 && (bale_ends_with(array->name, "/mean") || bale_ends_with(array->name, "/stderr") ||
                                    bale_ends_with(array->name, "/n"));
    return array->length == BALE_FIXED && (array->rank == 0 || (array->rank == 1 && array->shape[0] == 3));
}

static size_t columns_of(const bale_array_info *label)
{
    return label->rank && !bale_is_of_statistics(label->name) ? 3 : 1;
}

static void print_names(FILE *out, const bale_array_info *array)
{
    const bool is_in_group =
        bale_is_of_statistics(array->name) || strncmp(array->name, "params/", strlen("params/")) == 0;
    const char *name = is_in_group ? strchr(array->name, '/') + 1 : array->name;
    for (size_t k = 0; k < columns_of(array); k++) {
        fputc(',', out);
        for (const char *c = name; *c; c++)
            fputc(strchr("\"\r\n=+-@/", *c) ? '_' : *c, out);
        if (columns_of(array) > 1)
            fprintf(out, "_%c", "xyz"[k]);
    }
}

static double number_in(const bale_array_info *array, const void *bytes, size_t index)
{
    const bool is_signed = array->kind == 'i';
    if (array->kind == 'f')
        return bale_real_get(bytes, array->item_size == sizeof(double) ? BALE_F64 : BALE_F32, index);
    switch (array->item_size) {
    case 1: return is_signed ? ((const int8_t *)bytes)[index] : ((const uint8_t *)bytes)[index];
    case 2: return is_signed ? ((const int16_t *)bytes)[index] : ((const uint16_t *)bytes)[index];
    case 4: return is_signed ? (double)((const int32_t *)bytes)[index] : (double)((const uint32_t *)bytes)[index];
    default: return is_signed ? (double)((const int64_t *)bytes)[index] : (double)((const uint64_t *)bytes)[index];
    }
}

static void print_values(FILE *out, const bale_array_info *array, const void *bytes)
{
    const size_t end = array->rank ? array->shape[0] : 1;
    for (size_t k = end - columns_of(array); k < end; k++) {
        fputc(',', out);
        if (array->kind == 'u' && array->item_size == sizeof(uint64_t)) /* a seed is too long for a double */
            fprintf(out, "%" PRIu64, ((const uint64_t *)bytes)[k]);
        else
            bale_print_number(out, number_in(array, bytes, k));
    }
}

static bale_status print_labels(FILE *out, void *context)
{
    bale_stored_dataset *stored = context;
    const bale_array_info *end = stored->arrays + stored->array_count;
    fputs("sample", out);
    for (const bale_array_info *array = stored->arrays; array < end; array++)
        if (is_label(array))
            print_names(out, array);
    for (int64_t place = 0; place < stored->info->samples && !ferror(out); place++) {
        fprintf(out, "\n%" PRId64, stored->info->first_sample + place);
        for (const bale_array_info *array = stored->arrays; array < end; array++) {
            const void *bytes = is_label(array) ? bale_read_array(stored, array, (uint64_t)place).array : NULL;
            BALE_TRY(stored->h5.status);
            if (bytes)
                print_values(out, array, bytes);
        }
    }
    fputc('\n', out);
    return BALE_OK;
}

static bale_status write_classes(dataset_export *e, bale_temporaries *temporaries, const char *folder)
{
    bale_h5 *h5 = &e->stored.h5;
    if (mkdir(folder, 0777) != 0 && !(errno == EEXIST && e->options.force))
        return errno == EEXIST ? bale_fail(BALE_EFILE, "%s exists already; --force writes into it", folder)
                               : bale_write_failure(folder, errno);
    for (int64_t i = 0; i < e->stored.info->classes; i++) {
        bale_class found;
        const int dimensions = bale_get_class(h5, (uint64_t)i, &found);
        BALE_TRY(h5->status);
        char *path = bale_format(CLASS_TABLE, folder, i);
        const bale_status status =
            path ? bale_save_maps(temporaries, path, found.maps, found.count, dimensions) : bale_out_of_memory();
        free(path);
        BALE_TRY(status);
    }
    return BALE_OK;
}

static bale_status write_tables(dataset_export *e)
{
    const size_t stem = strlen(e->output) - (bale_ends_with(e->output, ".csv") ? strlen(".csv") : 0);
    char *folder = bale_format("%.*s.classes", (int)stem, e->output);
    if (!folder)
        return bale_out_of_memory();
    const bool has_classes = bale_h5_has(&e->stored.h5, "classes");
    const bool had_folder = bale_exists(folder);
    bale_temporaries temporaries = {0};
    bale_status status = has_classes ? write_classes(e, &temporaries, folder) : BALE_OK;
    if (status == BALE_OK)
        status = bale_write_stream(&temporaries, e->output, print_labels, &e->stored);
    if (status == BALE_OK && has_classes)
        bale_remove_numbered(CLASS_TABLE, folder, e->stored.info->classes);
    status = bale_publish_temporaries(&temporaries, status);
    if (status != BALE_OK && !had_folder)
        rmdir(folder);
    if (status == BALE_OK && has_classes && e->options.wrote)
        e->options.wrote(e->options.context, folder);
    free(folder);
    return status;
}

bale_status bale_dataset_export_tables(const char *path, const char *output, const bale_dataset_export *options)
{
    return export_dataset(path, output, options, write_tables);
}

bale_status bale_export_samples(const bale_options *options, const char *path, const bale_file_info *info,
                                bale_console *console)
{
    (void)info, (void)console;
    const char *output = options->run.output;
    if (bale_picture_option(options) || options->export.has_frame || options->export.trails || options->export.walls ||
        options->statistic)
        return bale_fail(BALE_EARGUMENT, "the export of a dataset takes only --sample, --count and --form");
    const bale_dataset_export *samples = &options->samples;
    if (bale_ends_with(output, ".png"))
        return bale_dataset_export_sheet(path, output, samples);
    if (samples->count)
        return bale_fail(BALE_EARGUMENT, "--count is only for a sheet, whose name ends with .png");
    if (bale_ends_with(output, ".vtkhdf") || bale_ends_with(output, ".hdf"))
        return bale_dataset_export_sample(path, output, samples);
    if (bale_ends_with(output, ".csv") && !samples->has_first && !samples->form)
        return bale_dataset_export_tables(path, output, samples);
    return bale_fail(BALE_EARGUMENT, "a dataset is exported as .png for a sheet, as .vtkhdf or .hdf for one --sample, "
                                     "or as .csv for all its labels and classes");
}

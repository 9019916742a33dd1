/* One sample for ParaView, in a file that stands alone. */
#include "kinds/dataset/export.h"

#include "base/paths.h"
#include "export/grid.h"
#include "export/view.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    bale_sample_export *e;
    const bale_array_info *form;
    bale_figure figure;
    const uint8_t *mask;
    size_t shape[3];
    double origin[3], spacing[3];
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

static void put_mask(bale_h5 *h5, const char *unused, const void *context)
{
    (void)unused;
    const sample_view *view = context;
    const size_t *shape = view->shape;
    /* VTK expects the array of a flat image to lack z, and that of a row to lack y too. */
    const int flat = (shape[0] == 1) + (shape[1] == 1);
    bale_dims dims = {3 - flat, {0}};
    for (int k = flat; k < 3; k++)
        dims.size[k - flat] = shape[k];
    bale_put_vtk_root(h5, "ImageData", 1);
    bale_h5_set(h5, "/VTKHDF", "WholeExtent", H5T_NATIVE_INT64, 6,
                (const size_t[]){0, shape[2] - 1, 0, shape[1] - 1, 0, shape[0] - 1});
    bale_h5_set(h5, "/VTKHDF", "Origin", H5T_NATIVE_DOUBLE, 3, view->origin);
    bale_h5_set(h5, "/VTKHDF", "Spacing", H5T_NATIVE_DOUBLE, 3, view->spacing);
    bale_h5_set(h5, "/VTKHDF", "Direction", H5T_NATIVE_DOUBLE, 9, (const double[]){1, 0, 0, 0, 1, 0, 0, 0, 1});
    bale_h5_put_array(h5, "/VTKHDF/PointData/mask", H5T_NATIVE_UINT8, dims, view->mask);
}

/* VTK misreads a side of 1 that comes before a longer one, and ParaView 5.11 crashes on any. */
static bool is_readable(const size_t shape[3], const char *output)
{
    if (bale_ends_with(output, ".hdf"))
        return shape[0] > 1 && shape[1] > 1 && shape[2] > 1;
    return (shape[1] > 1 || shape[0] == 1) && (shape[2] > 1 || shape[1] == 1);
}

/* Cuts the voxels of each side of 1 in two. The caller frees the new mask. */
static uint8_t *thicken(bale_h5 *h5, sample_view *view)
{
    const size_t *flat = view->form->shape;
    for (size_t k = 0; k < 3; k++) {
        if (flat[2 - k] == 1) {
            view->shape[2 - k] = 2;
            view->spacing[k] /= 2;
            view->origin[k] -= view->spacing[k] / 2;
        }
    }
    const size_t *shape = view->shape;
    uint8_t *mask = bale_h5_allocate(h5, shape[0] * shape[1], shape[2]);
    for (size_t row = 0; mask && row < shape[0] * shape[1]; row++)
        for (size_t x = 0; x < shape[2]; x++)
            mask[row * shape[2] + x] =
                view->mask[(row / shape[1] % flat[0] * flat[1] + row % shape[1] % flat[1]) * flat[2] + x % flat[2]];
    view->mask = mask;
    return mask;
}

static bale_status write_mask(sample_view *view)
{
    bale_sample_export *e = view->e;
    bale_h5 *h5 = &e->stored.h5;
    const bale_slab row = {{e->first}, {2, {1, 3}}};
    view->mask = bale_read_array(&e->stored, view->form, e->first).array;
    memcpy(view->shape, view->form->shape, sizeof view->shape);
    bale_h5_get_slab(h5, "/origin", H5T_NATIVE_DOUBLE, row, view->origin);
    bale_h5_get_slab(h5, "/spacing", H5T_NATIVE_DOUBLE, row, view->spacing);
    BALE_TRY(h5->status);
    uint8_t *thick = is_readable(view->shape, e->output) ? NULL : thicken(h5, view);
    const bale_status status =
        h5->status == BALE_OK ? bale_write_view_file(NULL, e->path, e->output, put_mask, view) : h5->status;
    free(thick);
    return status;
}

static bale_status write_sample(bale_sample_export *e)
{
    sample_view view = {.e = e};
    BALE_TRY(bale_choose_form(e, "geometry,trajectories,points,voxels", &view.form));
    if (bale_is_picture(view.form))
        return write_mask(&view);
    bale_status status = bale_read_figure(&e->stored, view.form, e->first, &view.figure);
    if (status == BALE_OK)
        status = bale_write_view_file(NULL, e->path, e->output, put_figure, &view);
    bale_figure_free(&view.figure);
    return status;
}

bale_status bale_dataset_export_sample(const char *path, const char *output, const bale_dataset_export *options)
{
    return bale_export_dataset(path, output, options, write_sample);
}

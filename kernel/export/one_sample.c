/* One sample for ParaView, in a file that stands alone. */
#include "export/samples.h"

#include "export/grid.h"
#include "io/view.h"

#include <string.h>

typedef struct {
    bale_sample_export *e;
    const bale_array_info *form;
    bale_figure figure;
    const void *mask;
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
    const size_t *shape = view->form->shape;
    /* VTK reads an image only if its sides of 1 are its last, and its array lacks those. So they are turned there. */
    size_t extent[6] = {0};
    double spacing[3];
    double direction[3][3] = {{0}};
    bale_dims dims = {1, {1}};
    size_t placed = 0;
    for (size_t i = 0; i < 6; i++) {
        const size_t axis = i % 3;
        if ((shape[2 - axis] == 1) != (i >= 3))
            continue;
        extent[2 * placed + 1] = shape[2 - axis] - 1;
        spacing[placed] = view->spacing[axis];
        direction[axis][placed++] = 1;
        dims.rank = i < 3 ? (int)placed : dims.rank;
    }
    for (int k = 0; k < dims.rank; k++)
        dims.size[dims.rank - 1 - k] = extent[2 * k + 1] + 1;
    bale_put_vtk_root(h5, "ImageData", 1);
    bale_h5_set(h5, "/VTKHDF", "WholeExtent", H5T_NATIVE_INT64, 6, extent);
    bale_h5_set(h5, "/VTKHDF", "Origin", H5T_NATIVE_DOUBLE, 3, view->origin);
    bale_h5_set(h5, "/VTKHDF", "Spacing", H5T_NATIVE_DOUBLE, 3, spacing);
    bale_h5_set(h5, "/VTKHDF", "Direction", H5T_NATIVE_DOUBLE, 9, direction);
    bale_h5_put_array(h5, "/VTKHDF/PointData/mask", H5T_NATIVE_UINT8, dims, view->mask);
}

static bale_status write_sample(bale_sample_export *e)
{
    bale_h5 *h5 = &e->stored.h5;
    sample_view view = {.e = e};
    BALE_TRY(bale_choose_form(e, "geometry,trajectories,points,voxels", &view.form));
    if (bale_is_picture(view.form)) {
        const bale_slab row = {{e->first}, {2, {1, 3}}};
        view.mask = bale_read_array(&e->stored, view.form, e->first).array;
        bale_h5_get_slab(h5, "/origin", H5T_NATIVE_DOUBLE, row, view.origin);
        bale_h5_get_slab(h5, "/spacing", H5T_NATIVE_DOUBLE, row, view.spacing);
        return h5->status == BALE_OK ? bale_write_view_file(NULL, e->path, e->output, put_mask, &view) : h5->status;
    }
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

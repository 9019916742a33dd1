/* One sample for ParaView, in a file that stands alone. That is also a dataset of the one sample, so bale reads it too.
 */
#include "kinds/dataset/export.h"

#include "export/image_data.h"
#include "export/view.h"
#include "store/provenance.h"

typedef struct {
    bale_export_job *e;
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

static void put_surface(bale_h5 *h5, const sample_view *view)
{
    bale_stored_dataset *stored = &view->e->stored;
    bale_name name;
    for (const char *rest = "normals,point_part,point_cell"; bale_next_name(&rest, &name);) {
        const bale_array_info *array = bale_stored_array(stored, name.text);
        const void *rows = array && array->rank > 0 ? bale_read_array(stored, array, view->e->first).array : NULL;
        if (rows && array->rank <= 2)
            bale_h5_put_array(h5, bale_h5_join("/VTKHDF/PointData", name.text).text, bale_type_of(array),
                              (bale_dims){array->rank, {array->shape[0], array->shape[1]}}, rows);
    }
}

static void put_figure(bale_h5 *h5, const sample_view *view)
{
    const bale_figure *figure = &view->figure;
    const bale_dims by_cell = {1, {figure->cell_count}};
    bale_put_grid(h5, figure);
    if (view->form->rank != 2)
        put_fields(h5, view);
    else
        put_surface(h5, view);
    if (view->form->length == BALE_FIXED || figure->cell_count == 0)
        return;
    if (!bale_h5_has(h5, "/VTKHDF/PointData/radius"))
        bale_h5_put_array(h5, "/VTKHDF/PointData/radius", bale_real_type(figure->precision),
                          (bale_dims){1, {figure->point_count}}, figure->arrays.radius);
    bale_h5_put_array(h5, "/VTKHDF/CellData/depth", H5T_NATIVE_INT32, by_cell, figure->arrays.depth);
    bale_h5_put_array(h5, "/VTKHDF/CellData/color", H5T_NATIVE_INT32, by_cell, figure->arrays.color);
    bale_h5_put_array(h5, "/VTKHDF/CellData/parent", H5T_NATIVE_INT64, by_cell, figure->arrays.parent);
}

static void put_own_array(bale_h5 *h5, const bale_array_info *array, const void *bytes, size_t size)
{
    const bale_dims shape = bale_shape_with(array, size / bale_row_size(array));
    const bale_h5_storage storage =
        bale_is_picture(array) ? (bale_h5_storage){shape, .is_compressed = true} : (bale_h5_storage){0};
    bale_put_group_for(h5, array->name);
    const hid_t dataset = bale_h5_large_array(h5, array->name, bale_type_of(array), shape, NULL, storage);
    if (size > 0)
        bale_h5_write(h5, dataset, bale_type_of(array), (bale_slab){.shape = shape}, bytes);
}

static void put_as_dataset(bale_h5 *h5, const void *context)
{
    const sample_view *view = context;
    bale_stored_dataset *stored = &view->e->stored;
    bale_file_info info = *stored->info;
    info.first_sample += (int64_t)view->e->first;
    info.samples = info.shard_count = 1;
    info.shard = info.merged_shards = 0;
    info.shards = (char[]){""};
    h5->status = h5->status == BALE_OK ? bale_read_sample(stored, view->e->first) : h5->status;
    if (h5->status != BALE_OK)
        return;
    bale_put_provenance(h5, &info);
    int64_t ranges[BALE_LENGTHS][2] = {{0}};
    for (size_t i = 0; i < stored->array_count; i++) {
        put_own_array(h5, &stored->arrays[i], stored->sample[i].array, stored->sample[i].size);
        ranges[stored->arrays[i].length][1] = (int64_t)(stored->sample[i].size / bale_row_size(&stored->arrays[i]));
    }
    const uint64_t checksum = bale_hash_sample((uint64_t)info.first_sample, stored->sample, stored->array_count);
    put_own_array(h5, &bale_own_arrays[BALE_FIXED], &checksum, sizeof checksum);
    for (bale_row_kind length = BALE_BY_POINT; length <= BALE_BY_CELL && stored->has[length]; length++)
        put_own_array(h5, &bale_own_arrays[length], ranges[length], sizeof *ranges);
    bale_complete_file(h5, &info, checksum);
}

static void put_view(bale_h5 *h5, const char *unused, const void *context)
{
    (void)unused;
    put_figure(h5, context);
    put_as_dataset(h5, context);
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
    bale_export_job *e = view->e;
    bale_voxel_grid grid;
    BALE_TRY(bale_read_grid(&e->stored, view->form, e->first, &grid));
    bale_image_data image = {
        .arrays = {{"mask", H5T_NATIVE_UINT8, 1, read_mask}}, .put_more = put_as_dataset, .context = view};
    memcpy(image.size, grid.size, sizeof image.size);
    memcpy(image.origin, grid.origin, sizeof image.origin);
    memcpy(image.spacing, grid.spacing, sizeof image.spacing);
    return bale_write_image_data(&image, e->path, e->output);
}

bale_status bale_write_sample_for_paraview(bale_export_job *e)
{
    sample_view view = {.e = e};
    BALE_TRY(bale_choose_form(e, "geometry,trajectories,points,voxels,centerlines", &view.form));
    if (bale_is_picture(view.form))
        return write_mask(&view);
    bale_status status = bale_read_figure(&e->stored, view.form, e->first, &view.figure);
    if (status == BALE_OK)
        status = bale_write_view_file(NULL, e->path, e->output, put_view, &view);
    bale_figure_free(&view.figure);
    return status;
}

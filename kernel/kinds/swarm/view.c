/* A swarm's view: one for each frame. */
#include "export/view.h"

#include "base/memory.h"
#include "kinds/swarm/kind.h"
#include "store/vtk_layout.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    const char *source;
    bale_file_info *info;
    size_t field_count;
    const char *names[BALE_MAX_FIELDS];
    bale_dims shapes[BALE_MAX_FIELDS];
    double *times;
    int64_t *part_sizes;
    int64_t parts; /* that are not empty: ParaView 5.11 would give an empty one a cell */
} swarm_view;

static bool read_fields(swarm_view *view, bale_h5 *h5)
{
    const bale_file_info *info = view->info;
    for (char *rest = info->fields; rest; view->field_count++) {
        const char *name = strsep(&rest, ",");
        if (view->field_count == BALE_MAX_FIELDS)
            return false;
        const bale_dims shape = bale_h5_get_shape(h5, bale_field_path(name).text);
        if (shape.rank < 2 || shape.size[0] < (hsize_t)info->frames || shape.size[1] != (hsize_t)info->kept)
            return false;
        view->names[view->field_count] = name;
        view->shapes[view->field_count] = shape;
    }
    return true;
}

static bale_status read_source(swarm_view *view)
{
    const bale_file_info *info = view->info;
    if (info->frames == 0 || info->kept == 0)
        return bale_fail(BALE_EFILE, "%s holds no frames%s", view->source,
                         info->kept ? "" : ", only statistics; export those to a .csv");
    bale_h5 h5;
    bale_h5_open(&h5, view->source);
    const bool is_valid = read_fields(view, &h5) && info->kept > 0 && info->parts > 0 && info->parts <= BALE_MAX_PARTS;
    if (is_valid) {
        view->parts = BALE_MIN(info->parts, info->kept);
        view->part_sizes = calloc((size_t)view->parts, sizeof *view->part_sizes);
        view->times = calloc((size_t)info->frames, sizeof *view->times);
    }
    if (view->times)
        bale_h5_get_array(&h5, "/turtles/time", H5T_NATIVE_DOUBLE, (size_t)info->frames, view->times);
    BALE_TRY(bale_h5_close(&h5));
    if (!is_valid)
        return bale_fail(BALE_EFILE, "%s is damaged: its datasets do not match what /bale says", view->source);
    if (!view->part_sizes || !view->times)
        return bale_out_of_memory();
    for (int64_t part = 0; part < view->parts; part++)
        view->part_sizes[part] = bale_part_size(info->kept, info->parts, part);
    return BALE_OK;
}

typedef struct {
    const swarm_view *view;
    int64_t frame;
} frame_view;

static void put_frame(bale_h5 *h5, const char *source, const void *context)
{
    const swarm_view *view = ((const frame_view *)context)->view;
    const int64_t frame = ((const frame_view *)context)->frame;
    bale_put_vtk_root(h5, "UnstructuredGrid", 1);
    bale_h5_put_array(h5, "/VTKHDF/NumberOfPoints", H5T_NATIVE_INT64, (bale_dims){1, {(hsize_t)view->parts}},
                      view->part_sizes);
    bale_h5_put_link(h5, "/VTKHDF/NumberOfCells", "/VTKHDF/NumberOfPoints");
    bale_h5_put_link(h5, "/VTKHDF/NumberOfConnectivityIds", "/VTKHDF/NumberOfPoints");
    bale_h5_put_constant(h5, "/VTKHDF/Types", H5T_NATIVE_UINT8, (bale_dims){1, {(hsize_t)view->info->kept}},
                         &(uint8_t){VTK_VERTEX});
    bale_h5_put_external(h5, "/VTKHDF/Offsets", source, "/VTKHDF/Vertices/Offsets");
    bale_h5_put_external(h5, "/VTKHDF/Connectivity", source, "/VTKHDF/Vertices/Connectivity");
    bale_h5_put_external(h5, "/VTKHDF/PointData/id", source, "/turtles/id");
    for (size_t i = 0; i < view->field_count; i++) {
        const bale_h5_path stored = bale_field_path(view->names[i]);
        bale_slab one_frame = {{(hsize_t)frame}, view->shapes[i]};
        one_frame.shape.size[0] = 1;
        bale_h5_put_virtual(h5, bale_vtk_field_path(view->names[i]).text, bale_real_type(view->info->store),
                            bale_flat_shape(one_frame.shape),
                            &(bale_h5_source){source, stored.text, view->shapes[i], one_frame});
    }
}

static bale_status write_frame(const void *context, bale_temporaries *temporaries, const char *path, int64_t frame)
{
    const swarm_view *view = context;
    return bale_write_view_file(temporaries, view->source, path, put_frame, &(frame_view){view, frame});
}

bale_status bale_write_swarm_view(const char *source, bale_file_info *info, const char *path, bool force)
{
    swarm_view view = {.source = source, .info = info};
    bale_status status = read_source(&view);
    if (status == BALE_OK)
        status = bale_write_series(&(bale_series){source, info->frames, view.times, write_frame, &view}, path, force);
    free(view.times);
    free(view.part_sizes);
    return status;
}

/* A swarm's view: one for each frame, and a .series file that lists them with their times. */
#include "export/view.h"

#include "base/json.h"
#include "base/memory.h"
#include "base/paths.h"
#include "kinds/swarm/kind.h"
#include "store/vtk_layout.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define FRAME_VIEW "%s/%06" PRId64 ".hdf"

typedef struct {
    const char *source;
    const char *folder; /* of the frames */
    bale_file_info *info;
    size_t field_count;
    const char *names[BALE_MAX_FIELDS];
    bale_dims shapes[BALE_MAX_FIELDS];
    double *times;
    int64_t *part_sizes;
    bale_temporaries temporaries;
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

static bale_status write_frame(swarm_view *view, const char *path, int64_t frame)
{
    return bale_write_view_file(&view->temporaries, view->source, path, put_frame, &(frame_view){view, frame});
}

static bale_status write_series(FILE *list, void *context)
{
    const swarm_view *view = context;
    fputs("{\"file-series-version\": \"1.0\", \"files\": [", list);
    for (int64_t frame = 0; frame < view->info->frames; frame++) {
        char *path = bale_format(FRAME_VIEW, bale_name_of(view->folder), frame);
        if (!path)
            return bale_out_of_memory();
        fputs(frame ? ",\n  {\"name\": " : "\n  {\"name\": ", list);
        bale_json_string(list, path);
        fputs(", \"time\": ", list);
        bale_json_number(list, fabs(view->times[frame])); /* which must rise */
        fputs("}", list);
        free(path);
    }
    fputs("\n]}\n", list);
    return BALE_OK;
}

static bale_status write_temporaries(swarm_view *view, const char *path, const char *series)
{
    for (int64_t frame = 0; frame < view->info->frames; frame++) {
        char *frame_path = bale_format(FRAME_VIEW, view->folder, frame);
        const bale_status status = frame_path ? write_frame(view, frame_path, frame) : bale_out_of_memory();
        free(frame_path);
        BALE_TRY(status);
    }
    BALE_TRY(write_frame(view, path, view->info->frames - 1));
    BALE_TRY(bale_write_stream(&view->temporaries, series, write_series, view));
    bale_remove_numbered(FRAME_VIEW, view->folder, view->info->frames);
    return BALE_OK;
}

static bale_status write_view(swarm_view *view, const char *path, const char *series, bool force)
{
    const char *folder = view->folder;
    BALE_TRY(bale_check_target(series, view->source, force));
    const bool is_new = mkdir(folder, 0777) == 0;
    if (!is_new && !(errno == EEXIST && force))
        return bale_fail(BALE_EFILE, "cannot make %s: %s%s", folder, strerror(errno),
                         errno == EEXIST ? bale_spell_options("; --force replaces the frames in it") : "");
    const bale_status status = bale_publish_temporaries(&view->temporaries, write_temporaries(view, path, series));
    if (status != BALE_OK && is_new)
        rmdir(folder);
    return status;
}

bale_status bale_write_swarm_view(const char *source, bale_file_info *info, const char *path, bool force)
{
    char *series = bale_format("%s.series", path);
    char *folder = bale_format("%s.frames", path);
    swarm_view view = {.source = source, .info = info, .folder = folder};
    bale_status status = series && folder ? read_source(&view) : bale_out_of_memory();
    if (status == BALE_OK)
        status = write_view(&view, path, series, force);
    free(view.times);
    free(view.part_sizes);
    free(series);
    free(folder);
    return status;
}

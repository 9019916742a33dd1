/* A fractal's view for ParaView 5.11: an UnstructuredGrid in which the lines and the polygons of each part are parts of
 * their own. Points and cells then keep their order, so only the topology needs to be pieced together. */
#include "export/view.h"

#include "base/memory.h"
#include "kinds/lsystem/kind.h"
#include "lsystem/output/fields.h"
#include "store/hdf5/ramp.h"
#include "store/vtk_layout.h"

#include <stdlib.h>

static const char *const groups[] = {"/VTKHDF/Lines", "/VTKHDF/Polygons"};
static const char *const type_paths[] = {"/line_types", "/polygon_types"};

typedef struct {
    const bale_file_info *info;
    int64_t *cells, *points; /* [kind][part] as read, and room after that for the view's own */
    bale_h5_span *spans;
} fractal_view;

typedef enum { OFFSETS, CONNECTIVITY, TYPES } topology;

/* Returns how many parts the view has. ParaView 5.11 would give an empty one a cell. */
static size_t list_spans(const fractal_view *view, const char *source, topology which)
{
    const size_t parts = (size_t)view->info->parts;
    size_t count = 0;
    hsize_t offsets_before[2] = {0};
    for (size_t i = 0; i < 2 * parts; i++) {
        const size_t kind = i % 2;
        const hsize_t cells = (hsize_t)view->cells[kind * parts + i / 2];
        const hsize_t points = (hsize_t)view->points[kind * parts + i / 2];
        const char *offsets = bale_array_types[BALE_ARRAY_LINE_OFFSETS + kind].path;
        const bale_h5_span choices[] = {{source, offsets, offsets_before[kind], cells + 1},
                                        {source, BALE_RAMP_PATH, 0, points},
                                        {".", type_paths[kind], 0, cells}};
        offsets_before[kind] += cells + 1;
        view->cells[2 * parts + count] = (int64_t)cells;
        view->points[2 * parts + count] = (int64_t)points;
        view->spans[count] = choices[which];
        count += cells > 0;
    }
    return count;
}

static void put_view(bale_h5 *h5, const char *source, const void *context)
{
    const fractal_view *view = context;
    const size_t parts = (size_t)view->info->parts;
    bale_put_vtk_root(h5, "UnstructuredGrid", 1);
    bale_h5_put_group(h5, "/VTKHDF/CellData");
    const bale_dims most_cells = {1, {INT32_MAX}};
    bale_h5_put_constant(h5, type_paths[0], H5T_NATIVE_UINT8, most_cells, &(uint8_t){VTK_POLY_LINE});
    bale_h5_put_constant(h5, type_paths[1], H5T_NATIVE_UINT8, most_cells, &(uint8_t){VTK_POLYGON});
    bale_h5_put_joined_list(h5, "/VTKHDF/Offsets", H5T_NATIVE_INT32, view->spans, list_spans(view, source, OFFSETS));
    bale_h5_put_joined_list(h5, "/VTKHDF/Connectivity", H5T_NATIVE_INT32, view->spans,
                            list_spans(view, source, CONNECTIVITY));
    const bale_dims by_part = {1, {list_spans(view, source, TYPES)}};
    bale_h5_put_joined_list(h5, "/VTKHDF/Types", H5T_NATIVE_UINT8, view->spans, by_part.size[0]);
    bale_h5_put_array(h5, "/VTKHDF/NumberOfCells", H5T_NATIVE_INT64, by_part, view->cells + 2 * parts);
    bale_h5_put_array(h5, "/VTKHDF/NumberOfPoints", H5T_NATIVE_INT64, by_part, view->points + 2 * parts);
    bale_h5_put_link(h5, "/VTKHDF/NumberOfConnectivityIds", "/VTKHDF/NumberOfPoints");
    bale_name name;
    for (const char *rest = view->info->fields; bale_next_name(&rest, &name);) {
        const bale_array which = bale_array_named(name.text);
        if (bale_h5_require(h5, which < BALE_ARRAY_LINE_OFFSETS, "fields"))
            bale_h5_put_external(h5, bale_array_types[which].path, source, bale_array_types[which].path);
    }
}

static bale_status read_counts(const fractal_view *view, const char *source)
{
    const size_t parts = (size_t)view->info->parts;
    bale_h5 h5;
    bale_h5_open(&h5, source);
    for (size_t kind = 0; kind < 2; kind++) {
        bale_h5_get_array(&h5, bale_h5_join(groups[kind], "NumberOfCells").text, H5T_NATIVE_INT64, parts,
                          view->cells + kind * parts);
        bale_h5_get_array(&h5, bale_h5_join(groups[kind], "NumberOfConnectivityIds").text, H5T_NATIVE_INT64, parts,
                          view->points + kind * parts);
    }
    return bale_h5_close(&h5);
}

static bale_status write_step(const void *context, bale_temporaries *temporaries, const char *path, int64_t step)
{
    const bale_scene *scene = context;
    *scene->frame = step;
    return bale_write_grid(temporaries, scene, path);
}

/* Those of a growth are copied. */
static bale_status write_steps(const bale_scene *scene, const char *output, const bale_export_options *options)
{
    return bale_write_series(&(bale_series){scene->name, scene->frame_count, NULL, write_step, scene}, output,
                             options->force);
}

bale_status bale_write_fractal_view(const char *source, bale_file_info *info, const char *output, bool force)
{
    if (!info->complete || info->points == 0)
        return bale_fail(BALE_EFILE, "%s has nothing to view: %s", source,
                         info->complete ? "it draws nothing" : "its run did not finish");
    if (info->parts < 1 || info->parts > BALE_MAX_MERGED_PARTS)
        return bale_fail(BALE_EFILE, "%s is damaged: it cannot have so many parts", source);
    if (info->growth)
        return bale_export_stored_fractal(source, info, output, &(bale_export_options){.force = force}, write_steps);
    const size_t parts = (size_t)info->parts;
    const fractal_view view = {info, calloc(4 * parts + 1, sizeof(int64_t)), calloc(4 * parts + 1, sizeof(int64_t)),
                               calloc(2 * parts + 1, sizeof(bale_h5_span))};
    bale_status status = view.cells && view.points && view.spans ? read_counts(&view, source) : bale_out_of_memory();
    if (status == BALE_OK)
        status = bale_write_view_file(NULL, source, output, put_view, &view);
    free(view.cells);
    free(view.points);
    free(view.spans);
    return status;
}

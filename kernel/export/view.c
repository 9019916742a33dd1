#include "export/view.h"

#include "base/paths.h"
#include "store/vtk_layout.h"

#include <errno.h>
#include <stdlib.h>

typedef struct {
    const char *path, *link;
    void (*put)(bale_h5 *h5, const char *source, const void *context);
    const void *context;
} view_file;

static bale_status write_h5(FILE *out, void *context)
{
    const view_file *view = context;
    bale_file_store store = {.descriptor = fileno(out)};
    bale_h5 h5;
    if (bale_h5_write_to(&h5, view->path, &store) == BALE_OK)
        view->put(&h5, view->link, view->context);
    const bale_status status = bale_h5_close(&h5);
    free(store.metadata);
    return status;
}

/* The link is relative, so that the files can move together. It leads to the source itself, and not to a symbolic link,
 * beside which a reader would look for the shards. */
bale_status bale_write_view_file(bale_temporaries *temporaries, const char *source, const char *path,
                                 void (*put)(bale_h5 *h5, const char *source, const void *context), const void *context)
{
    BALE_TRY(bale_check_target(path, source, true));
    char *folder = bale_folder_of(path);
    char *real = folder ? realpath(source, NULL) : NULL;
    char *link = real ? bale_relative_path(folder, real) : NULL;
    const bale_status status =
        link ? bale_write_stream(temporaries, path, write_h5, &(view_file){path, link, put, context})
             : bale_write_failure(path, errno);
    free(link);
    free(real);
    free(folder);
    return status;
}

void bale_put_grid(bale_h5 *h5, const bale_figure *figure)
{
    const size_t cells = BALE_MAX(figure->cell_count, 1);
    const bale_dims one_part = {1, {1}};
    int64_t *offsets = bale_h5_allocate(h5, cells + 1, sizeof *offsets);
    uint8_t *types = bale_h5_allocate(h5, cells, sizeof *types);
    for (size_t i = 0; offsets && types && i < cells; i++) {
        offsets[i + 1] = (int64_t)bale_cell_end(figure, i);
        types[i] = i < figure->line_count ? VTK_POLY_LINE : VTK_POLYGON;
        types[i] = figure->cell_count > 0 && offsets[i + 1] - offsets[i] != 1 ? types[i] : VTK_POLY_VERTEX;
    }
    bale_put_vtk_root(h5, "UnstructuredGrid", 1);
    bale_h5_put_group(h5, "/VTKHDF/CellData");
    bale_h5_put_array(h5, "/VTKHDF/NumberOfPoints", H5T_NATIVE_INT64, one_part, &figure->point_count);
    bale_h5_put_link(h5, "/VTKHDF/NumberOfConnectivityIds", "/VTKHDF/NumberOfPoints");
    bale_h5_put_array(h5, "/VTKHDF/NumberOfCells", H5T_NATIVE_INT64, one_part, &cells);
    bale_h5_put_array(h5, "/VTKHDF/Points", bale_real_type(figure->precision), (bale_dims){2, {figure->point_count, 3}},
                      figure->arrays.points);
    bale_h5_put_array(h5, "/VTKHDF/Offsets", H5T_NATIVE_INT64, (bale_dims){1, {cells + 1}}, offsets);
    bale_h5_put_array(h5, "/VTKHDF/Types", H5T_NATIVE_UINT8, (bale_dims){1, {cells}}, types);
    bale_put_ids(h5, "/VTKHDF/Connectivity", (int64_t)figure->point_count, 0);
    free(offsets);
    free(types);
}

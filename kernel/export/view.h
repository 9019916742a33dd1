/* VTKHDF for ParaView 5.11, which reads only an UnstructuredGrid with no time steps. A view is a small such file that
 * points into the real one. */
#ifndef BALE_EXPORT_VIEW_H
#define BALE_EXPORT_VIEW_H

#include "export/scene.h"
#include "render/figure.h"
#include "store/hdf5/h5.h"
#include "store/temporary_file.h"

#include <bale/file.h>

/* An HDF5 file, as bale_write_stream writes any other. `put` is given the way to the source from the view's folder; an
 * export that stands alone has no use for that. */
bale_status bale_write_view_file(bale_temporaries *temporaries, const char *source, const char *path,
                                 void (*put)(bale_h5 *h5, const char *source, const void *context),
                                 const void *context);

/* The whole of a scene, in a file that stands alone. */
bale_status bale_write_grid(bale_temporaries *temporaries, const bale_scene *scene, const char *output);

typedef struct {
    const char *source;
    int64_t frames;
    const double *times; /* or NULL, for the frames' numbers */
    bale_status (*write_frame)(const void *context, bale_temporaries *temporaries, const char *path, int64_t frame);
    const void *context;
} bale_series;

/* For NAME.hdf: that file with the last frame, each frame in NAME.hdf.frames, and NAME.hdf.series, which lists them. */
bale_status bale_write_series(const bale_series *series, const char *path, bool force);

/* A figure's points and cells as an UnstructuredGrid, with empty groups for their data. A cloud is one cell. */
void bale_put_grid(bale_h5 *h5, const bale_figure *figure);

#endif

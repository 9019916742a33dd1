/* Views for ParaView 5.11, which reads only an UnstructuredGrid with no time steps from VTKHDF. A view is a small file
 * that points into the real one. */
#ifndef BALE_IO_VIEW_H
#define BALE_IO_VIEW_H

#include "io/draft.h"
#include "io/h5.h"

#include <bale/file.h>

/* An HDF5 file, as bale_write_stream writes any other. `put` is given the way to the source from the view's folder; an
 * export that stands alone has no use for that. */
bale_status bale_write_view_file(bale_drafts *drafts, const char *source, const char *path,
                                 void (*put)(bale_h5 *h5, const char *source, const void *context),
                                 const void *context);

bale_status bale_write_swarm_view(const char *source, bale_file_info *info, const char *path, bool force);
bale_status bale_write_fractal_view(const char *source, const bale_file_info *info, const char *path);

#endif

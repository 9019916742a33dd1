/* A volume as a picture: each pixel has the sum of the voxels along its ray, as in an X-ray. */
#ifndef BALE_EXPORT_PICTURE_PROJECTION_H
#define BALE_EXPORT_PICTURE_PROJECTION_H

#include "render/traversal.h"

#include <bale/export.h>

bale_status bale_write_projection(const bale_cube_grid *grid, const double *values, const char *output,
                                  const bale_export_options *options);

#endif

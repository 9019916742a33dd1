/* Arrays in other programs' formats. Each caller checks the stream. */
#ifndef BALE_EXPORT_ARRAY_FILES_H
#define BALE_EXPORT_ARRAY_FILES_H

#include "base/status.h"
#include "render/voxels.h"

#include <bale/sampler.h>

/* mask[z][y][x] as NIfTI-1, whose affine takes a voxel's indices to the model's x, y and z. */
bale_status bale_print_nifti(FILE *out, const bale_voxel_grid *grid, const uint8_t *mask, bool gzips);

/* NumPy's own. If the array's length differs between samples, that is its first axis. */
bale_status bale_print_npy(FILE *out, const bale_array_info *array, const bale_request *values, bool gzips);

/* A member of a tar archive, whose name is under 100 bytes. Two empty blocks end the archive. */
enum { BALE_TAR_BLOCK = 512 };
void bale_print_tar_member(FILE *out, const char *name, const void *bytes, size_t size);

#endif

/* VTK's ImageData, whose points are the centres of some cells. */
#ifndef BALE_EXPORT_IMAGE_DATA_H
#define BALE_EXPORT_IMAGE_DATA_H

#include "store/hdf5/h5.h"

typedef struct {
    const char *name;
    hid_t type;
    size_t item_size;
    /* Fills one plane, [y][x]. */
    bale_status (*read)(const void *context, const char *name, size_t z, void *plane);
} bale_image_array;

typedef struct {
    size_t size[3]; /* along x, y and z */
    double origin[3], spacing[3];
    bale_image_array arrays[2];                         /* the second may have no name */
    void (*put_more)(bale_h5 *h5, const void *context); /* into the same file; may be NULL */
    const void *context;
} bale_image_data;

/* The attributes of /VTKHDF. */
void bale_put_image_layout(bale_h5 *h5, const bale_image_data *image);

/* VTK expects the array of a flat image to lack z, and that of a row to lack y too. */
bale_dims bale_image_shape(const size_t size[3]);

/* In a file that stands alone, a plane at a time. */
bale_status bale_write_image_data(const bale_image_data *image, const char *source, const char *output);

#endif

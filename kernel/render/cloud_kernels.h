/* Passes over points[count][3]. Sums are made in the same order on every back end. */
#ifndef BALE_RENDER_CLOUD_KERNELS_H
#define BALE_RENDER_CLOUD_KERNELS_H

#include "simd/backend.h"

#include <stdint.h>

/* Takes p to (p - shift) * scale. */
typedef struct {
    double shift[3], scale[3];
} bale_transform;

/* A point's column is half the width plus its offset from the centre along `right`, and likewise its row. */
typedef struct {
    size_t width, height;
    double centre[3], right[3], down[3];
    double scale; /* pixels to a unit of radius */
} bale_camera;

enum { BALE_ROW_STRIDE = 1 << 16 };

typedef struct {
    /* False if a number is not finite. */
    bool (*enclose)(const void *points, size_t count, double bounds[6]);
    /* For each axis, of the points as they would be once transformed. */
    void (*average)(const void *points, size_t count, const bale_transform *transform, double means[3],
                    double mean_squares[3]);
    void (*transform)(void *points, size_t count, const bale_transform *transform);
    /* In f64, from each point but the last to the next. */
    void (*measure)(const void *points, size_t count, double *distances);
    /* Sets the pixel of each to 255. */
    void (*plot)(const void *points, size_t count, const bale_camera *camera, uint8_t *pixels);
    /* Each one's row times BALE_ROW_STRIDE, plus its column; or -1 if it is out of view. */
    void (*locate)(const void *points, size_t count, const bale_camera *camera, int32_t *places);
} bale_cloud_kernels;

BALE_DEFINE_KERNEL_LOOKUP(bale_cloud_kernels)

#endif

/* The batch functions as people write them without bale. */
#ifndef BALE_BENCH_KERNEL_BASELINES_H
#define BALE_BENCH_KERNEL_BASELINES_H

#include <stddef.h>

/* The same numbers in either layout: `count` structs in each array, or columns `stride` floats apart.
 * A rotation turns the frames in `out`, in place, by one matrix. */
typedef struct {
    float *a, *b, *out;
    size_t count, stride;
    float matrix[3][3]; /* [column][row] */
} kernel_data;

typedef void kernel_loop(const kernel_data *data);

kernel_loop structs_dot, structs_cross, structs_normalize, structs_rotate;
kernel_loop cglm_dot, cglm_cross, cglm_normalize, cglm_rotate;
kernel_loop columns_dot, columns_cross, columns_normalize, columns_rotate;

/* For each direction, the index of the farthest vertex. */
void plain_support(const float *vertices, size_t vertex_count, const float *directions, size_t count, int *indices);

#endif

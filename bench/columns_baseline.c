#include "plain_vector.h"

static inline vector gather(const float *x, size_t stride) { return (vector){x[0], x[stride], x[2 * stride]}; }

static inline void scatter(float *x, size_t stride, vector a)
{
    x[0] = a.x;
    x[stride] = a.y;
    x[2 * stride] = a.z;
}

#define ROW(columns, first) gather((columns) + (first)*d.stride + i, d.stride)
LOOP(columns_dot, d.out[i] = dot(ROW(d.a, 0), ROW(d.b, 0)))
LOOP(columns_cross, scatter(d.out + i, d.stride, cross(ROW(d.a, 0), ROW(d.b, 0))))
LOOP(columns_normalize, scatter(d.out + i, d.stride, normalize(ROW(d.a, 0))))
LOOP(columns_rotate, const vector old[] = {ROW(d.out, 0), ROW(d.out, 3), ROW(d.out, 6)};
     for (size_t k = 0; k < 3; k++) scatter(d.out + 3 * k * d.stride + i, d.stride, mix(old, d.matrix[k])))

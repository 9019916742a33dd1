#include "kernel_baselines.h"

#include <cglm/cglm.h>
#include <math.h>

typedef struct {
    float x, y, z;
} vector;

static inline float dot(vector a, vector b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
static inline vector cross(vector a, vector b)
{
    return (vector){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

static inline vector normalize(vector a)
{
    const float inverse = 1 / sqrtf(dot(a, a));
    return (vector){inverse * a.x, inverse * a.y, inverse * a.z};
}

static inline vector mix(const vector axes[3], const float by[3])
{
    return (vector){axes[0].x * by[0] + axes[1].x * by[1] + axes[2].x * by[2],
                    axes[0].y * by[0] + axes[1].y * by[1] + axes[2].y * by[2],
                    axes[0].z * by[0] + axes[1].z * by[1] + axes[2].z * by[2]};
}

/* The copy and the pragma tell the compiler that nothing overlaps, so it vectorises all that it can. */
#define LOOP(name, ...) \
    void name(const kernel_data *data) \
    { \
        kernel_data d = *data; \
        _Pragma("GCC ivdep") for (size_t i = 0; i < d.count; i++) { __VA_ARGS__; } \
    }

#define STRUCT(array) ((vector *)(array))[i]
LOOP(structs_dot, d.out[i] = dot(STRUCT(d.a), STRUCT(d.b)))
LOOP(structs_cross, STRUCT(d.out) = cross(STRUCT(d.a), STRUCT(d.b)))
LOOP(structs_normalize, STRUCT(d.out) = normalize(STRUCT(d.a)))
LOOP(structs_rotate, vector *frame = (vector *)d.out + 3 * i; const vector old[] = {frame[0], frame[1], frame[2]};
     for (int k = 0; k < 3; k++) frame[k] = mix(old, d.matrix[k]))

LOOP(cglm_dot, d.out[i] = glm_vec3_dot(d.a + 3 * i, d.b + 3 * i))
LOOP(cglm_cross, glm_vec3_cross(d.a + 3 * i, d.b + 3 * i, d.out + 3 * i))
LOOP(cglm_normalize, glm_vec3_normalize_to(d.a + 3 * i, d.out + 3 * i))
LOOP(cglm_rotate, glm_mat3_mul(((mat3 *)d.out)[i], d.matrix, ((mat3 *)d.out)[i]))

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

void plain_support(const float *vertices, size_t vertex_count, const float *directions, size_t count, int *indices)
{
    for (size_t q = 0; q < count; q++) {
        const vector direction = ((const vector *)directions)[q];
        float best = -INFINITY;
        int farthest = 0;
        for (int i = 0; i < (int)vertex_count; i++) {
            const float height = dot(STRUCT(vertices), direction);
            if (height > best) {
                best = height;
                farthest = i;
            }
        }
        indices[q] = farthest;
    }
}

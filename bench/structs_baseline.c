#include "plain_vector.h"

#include <cglm/cglm.h>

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

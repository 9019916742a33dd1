/* Three-vectors, one to a lane. */
#ifndef BALE_GEOM_VEC3_H
#define BALE_GEOM_VEC3_H

#include "simd/vector.h"

typedef struct {
    vreal x, y, z;
} vec3;

BALE_INLINE vec3 vec3_from(const vreal *parts) { return (vec3){parts[0], parts[1], parts[2]}; }
BALE_INLINE vec3 vec3_scale(vreal k, vec3 a) { return (vec3){k * a.x, k * a.y, k * a.z}; }
BALE_INLINE vreal vec3_dot(vec3 a, vec3 b) { return v_fma(a.z, b.z, v_fma(a.y, b.y, a.x * b.x)); }

BALE_INLINE void vec3_to(vreal *parts, vec3 a)
{
    parts[0] = a.x;
    parts[1] = a.y;
    parts[2] = a.z;
}

/* k a + b */
BALE_INLINE vec3 vec3_fma(vreal k, vec3 a, vec3 b)
{
    return (vec3){v_fma(k, a.x, b.x), v_fma(k, a.y, b.y), v_fma(k, a.z, b.z)};
}

/* Not fused, so that a x a is exactly zero and b x a is exactly -(a x b). */
BALE_INLINE vec3 vec3_cross(vec3 a, vec3 b)
{
    return (vec3){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

BALE_INLINE vec3 vec3_select(vmask where, vec3 yes, vec3 no)
{
    return (vec3){v_select(where, yes.x, no.x), v_select(where, yes.y, no.y), v_select(where, yes.z, no.z)};
}

BALE_INLINE vmask vec3_is_zero(vec3 a) { return v_is_zero(v_abs(a.x) + v_abs(a.y) + v_abs(a.z)); }

/* A power of two that brings a vector to where its squares neither overflow nor vanish. */
BALE_INLINE vreal vec3_safe_scale(vec3 a)
{
    const vreal largest = v_max(v_max(v_abs(a.x), v_abs(a.y)), v_abs(a.z));
    const vmask tiny = v_less(largest, v_splat(BY_PRECISION(0x1p-40, 0x1p-300)));
    const vmask huge = v_less(v_splat(BY_PRECISION(0x1p40, 0x1p300)), largest);
    return v_select(tiny, v_splat(BY_PRECISION(0x1p95, 0x1p700)),
                    v_select(huge, v_splat(BY_PRECISION(0x1p-84, 0x1p-700)), v_splat(1)));
}

BALE_INLINE vreal vec3_length(vec3 a)
{
    const vreal scale = vec3_safe_scale(a);
    const vec3 safe = vec3_scale(scale, a);
    return v_sqrt(vec3_dot(safe, safe)) / scale;
}

/* Zero gives zero, and a vector along an axis gives exactly that axis. */
BALE_INLINE vec3 vec3_normalize(vec3 a)
{
    const vec3 safe = vec3_scale(vec3_safe_scale(a), a);
    const vreal length = v_sqrt(vec3_dot(safe, safe));
    const vreal inverse = v_splat(1) / v_select(v_is_zero(length), v_splat(1), length);
    /* One division and a correction for each part, in place of three divisions. */
    const vec3 rough = vec3_scale(inverse, safe);
    return vec3_fma(inverse, vec3_fma(-length, rough, safe), rough);
}

/* Normalises a vector that is nearly a unit one already, by a step of Newton's method. */
BALE_INLINE vec3 vec3_renormalize(vec3 a) { return vec3_fma(v_fnma(v_splat(0.5), vec3_dot(a, a), v_splat(0.5)), a, a); }

#endif

/* Reflection, refraction and scattering. A ratio is the far index of refraction over the near one. */
#ifndef BALE_GEOM_OPTICS_OPERATIONS_H
#define BALE_GEOM_OPTICS_OPERATIONS_H

#include "geom/vec3.h"

/* The square of the ratio times the cosine of the refracted ray. It is negative if there is no such ray. */
BALE_INLINE vreal refracted_square(vreal cosine, vreal ratio)
{
    return v_fma(cosine, cosine, (ratio - v_splat(1)) * (ratio + v_splat(1)));
}

/* The mean over the two polarisations. */
OPERATION(fresnel)
{
    const vreal cosine = v_min(v_splat(1), v_abs(in[0]));
    const vreal square = refracted_square(cosine, in[1]);
    const vreal far = v_sqrt(square);
    const vreal scaled = in[1] * in[1] * cosine;
    const vreal across = (cosine - far) / (cosine + far);
    const vreal along = (scaled - far) / (scaled + far);
    const vreal share = v_splat(0.5) * v_fma(across, across, along * along);
    *out =
        v_select(v_equal(in[1], v_splat(1)), v_splat(0), v_select(v_less_equal(square, v_splat(0)), v_splat(1), share));
}

/* A direction, a normal that may point either way, and a ratio. A ray that cannot enter is mirrored. */
OPERATION(refract)
{
    const vec3 direction = vec3_normalize(vec3_from(in));
    const vec3 normal = vec3_normalize(vec3_from(in + 3));
    const vreal cosine = vec3_dot(direction, normal);
    const vreal square = refracted_square(cosine, in[6]);
    const vmask is_mirrored = v_is_negative(square);
    const vreal far = v_select(v_is_negative(cosine), -v_sqrt(square), v_sqrt(square));
    const vec3 turned = vec3_fma(v_select(is_mirrored, -cosine, far) - cosine, normal, direction);
    vec3_to(out, vec3_scale(v_select(is_mirrored, v_splat(1), v_splat(1) / in[6]), turned));
}

/* The cosine for a draw from -1 to 1 and an anisotropy g, in a form that does not cancel as g nears 0 or 1. */
OPERATION(henyey_greenstein)
{
    const vreal one = v_splat(1);
    const vreal divisor = v_fma(in[1], in[0], one);
    const vreal ratio = v_select(v_equal(in[1], one), v_splat(0), (one - in[1]) / divisor);
    const vreal fall = v_splat(0.5) * (one - in[0]) * (one + in[1] + divisor);
    *out = v_select(v_less_equal(v_abs(in[1]), one), v_max(v_fnma(ratio * ratio, fall, one), -one), v_splat(NAN));
}

#endif

/* The operations on numbers. */
#ifndef BALE_GEOM_NUMBER_OPERATIONS_H
#define BALE_GEOM_NUMBER_OPERATIONS_H

#include "geom/vec3.h"
#include "simd/random.h"
#include "simd/special.h"

OPERATION(copy) { *out = *in; }
OPERATION(negate) { *out = -*in; }
OPERATION(abs) { *out = v_abs(*in); }
OPERATION(sqrt) { *out = v_sqrt(*in); }
OPERATION(floor) { *out = v_floor(*in); }
OPERATION(to_f32) { *out = v_to_f32(*in); }
OPERATION(exp) { *out = v_exp(*in); }
OPERATION(log) { *out = v_log(*in); }
OPERATION(round) { *out = v_round(*in); }
OPERATION(log10) { *out = v_log10(*in); }
OPERATION(log1p) { *out = v_log1p(*in); }
OPERATION(expm1) { *out = v_expm1(*in); }
OPERATION(tanh) { *out = v_tanh(*in); }
OPERATION(erf) { *out = v_erf(*in); }
OPERATION(power_third) { *out = v_power_third(*in); }
OPERATION(add) { *out = in[0] + in[1]; }
OPERATION(subtract) { *out = in[0] - in[1]; }
OPERATION(multiply) { *out = in[0] * in[1]; }
OPERATION(divide) { *out = in[0] / in[1]; }
OPERATION(power) { *out = v_pow(in[0], in[1]); }
OPERATION(mod) { *out = v_mod(in[0], in[1]); }
OPERATION(min) { *out = v_min(in[0], in[1]); }
OPERATION(max) { *out = v_max(in[0], in[1]); }
OPERATION(multiply_add) { *out = in[0] * in[1] + in[2]; }
OPERATION(uniform) { *out = v_uniform(in[0], in[1], in[2]); }

OPERATION(less) { *out = v_one_where(v_less(in[0], in[1])); }
OPERATION(less_equal) { *out = v_one_where(v_less_equal(in[0], in[1])); }
OPERATION(equal) { *out = v_one_where(v_equal(in[0], in[1])); }
OPERATION(not_equal) { *out = v_one_unless(v_equal(in[0], in[1])); }
OPERATION(both) { *out = v_select(v_is_zero(in[0]), v_splat(0), v_one_unless(v_is_zero(in[1]))); }
OPERATION(either) { *out = v_select(v_is_zero(in[0]), v_one_unless(v_is_zero(in[1])), v_splat(1)); }
OPERATION(select) { *out = v_select(v_is_zero(in[0]), in[2], in[1]); }

OPERATION(asin) { *out = v_atan2(*in, v_other_leg(*in)); }
OPERATION(acos) { *out = v_atan2(v_other_leg(*in), *in); }
OPERATION(other_leg) { *out = v_other_leg(*in); }
OPERATION(atan2) { *out = v_atan2(in[0], in[1]); }

OPERATION(index)
{
    *out = v_select(v_and(v_less_equal(v_splat(0), in[0]), v_less(in[0], in[1])), v_floor(in[0]), v_splat(NAN));
}

OPERATION(sincos)
{
    const vangle angle = v_sincos(*in);
    out[0] = angle.cos;
    out[1] = angle.sin;
}

#endif

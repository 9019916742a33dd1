/* What each operation does to one vector of lanes, and the loop that makes a kernel of it. */
#include "geom/frame.h"
#include "geom/operations.h"
#include "simd/random.h"

#define OPERATION(name) BALE_INLINE void op_##name(const vreal *in, vreal *out)

BALE_INLINE vreal one_where(vmask mask) { return v_select(mask, v_splat(1), v_splat(0)); }
BALE_INLINE vreal one_unless(vmask mask) { return v_select(mask, v_splat(0), v_splat(1)); }
BALE_INLINE vangle angle_from(const vreal *parts) { return (vangle){parts[0], parts[1]}; }

OPERATION(copy) { *out = *in; }
OPERATION(negate) { *out = -*in; }
OPERATION(abs) { *out = v_abs(*in); }
OPERATION(sqrt) { *out = v_sqrt(*in); }
OPERATION(floor) { *out = v_floor(*in); }
OPERATION(exp) { *out = v_exp(*in); }
OPERATION(log) { *out = v_log(*in); }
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

OPERATION(less) { *out = one_where(v_less(in[0], in[1])); }
OPERATION(less_equal) { *out = one_where(v_less_equal(in[0], in[1])); }
OPERATION(equal) { *out = one_where(v_equal(in[0], in[1])); }
OPERATION(not_equal) { *out = one_unless(v_equal(in[0], in[1])); }
OPERATION(both) { *out = v_select(v_is_zero(in[0]), v_splat(0), one_unless(v_is_zero(in[1]))); }
OPERATION(either) { *out = v_select(v_is_zero(in[0]), one_unless(v_is_zero(in[1])), v_splat(1)); }
OPERATION(select) { *out = v_select(v_is_zero(in[0]), in[2], in[1]); }

OPERATION(asin) { *out = v_atan2(*in, v_other_leg(*in)); }
OPERATION(acos) { *out = v_atan2(v_other_leg(*in), *in); }
OPERATION(atan2) { *out = v_atan2(in[0], in[1]); }

OPERATION(sincos)
{
    const vangle angle = v_sincos(*in);
    out[0] = angle.cos;
    out[1] = angle.sin;
}

OPERATION(dot) { *out = vec3_dot(vec3_from(in), vec3_from(in + 3)); }
OPERATION(cross) { vec3_to(out, vec3_cross(vec3_from(in), vec3_from(in + 3))); }
OPERATION(length) { *out = vec3_length(vec3_from(in)); }
OPERATION(normalize) { vec3_to(out, vec3_normalize(vec3_from(in))); }

OPERATION(sphere_point)
{
    const vreal radius = v_other_leg(in[0]);
    const vangle longitude = v_any_sincos(in[1]);
    vec3_to(out, (vec3){radius * longitude.cos, radius * longitude.sin, in[0]});
}

OPERATION(orthonormalize) { frame_to(out, frame_orthonormalize(frame_from(in))); }
OPERATION(rotate) { frame_to(out, frame_rotate(frame_from(in), vec3_from(in + 9), angle_from(in + 12))); }
OPERATION(face) { frame_to(out, frame_face(frame_from(in), vec3_from(in + 9))); }
OPERATION(compass_face) { frame_to(out, compass_face(frame_from(in), vec3_from(in + 9))); }

OPERATION(compass_yaw)
{
    const vframe frame = frame_from(in);
    frame_to(out, compass_frame(compass_add(compass_azimuth(frame), angle_from(in + 9)), compass_elevation(frame)));
}

OPERATION(compass_pitch)
{
    const vframe frame = frame_from(in);
    frame_to(out, compass_frame(compass_azimuth(frame), compass_add(compass_elevation(frame), angle_from(in + 9))));
}

/* Inlined with constant arguments, which leaves a loop that keeps everything in registers. */
BALE_INLINE void map(void (*operation)(const vreal *, vreal *), size_t input_count, size_t output_count,
                     const bale_column *columns, const uint32_t *operands, size_t count)
{
    bale_column inputs[BALE_MAX_INPUTS];
    real *outputs[BALE_MAX_OUTPUTS];
    BALE_UNROLL
    for (size_t k = 0; k < input_count; k++)
        inputs[k] = columns[operands[k]];
    BALE_UNROLL
    for (size_t k = 0; k < output_count; k++)
        outputs[k] = columns[operands[input_count + k]].data;

    for (size_t i = 0; i < count; i += LANES) {
        vreal in[BALE_MAX_INPUTS];
        vreal out[BALE_MAX_OUTPUTS];
        BALE_UNROLL
        for (size_t k = 0; k < input_count; k++)
            in[k] = v_load((const real *)inputs[k].data + (i & inputs[k].wrap));
        operation(in, out);
        BALE_UNROLL
        for (size_t k = 0; k < output_count; k++)
            v_store(outputs[k] + i, out[k]);
    }
}

#define X(NAME, name, inputs, outputs, is_flag) \
    static void run_##name(const bale_column *columns, const uint32_t *operands, size_t count) \
    { \
        map(op_##name, inputs, outputs, columns, operands, count); \
    }
BALE_OPERATIONS(X)
#undef X

#define X(NAME, name, ...) [BALE_OP_##NAME] = run_##name,
const bale_operation_kernels BALE_BUILD_NAME(bale_operation_kernels) = {{BALE_OPERATIONS(X)}};
#undef X

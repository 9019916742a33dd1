#include "batch_functions.h"

#include "base/memory.h"
#include "simd/stream.h"

#include <math.h>
#include <string.h>

typedef long double exact;

typedef struct {
    exact x, y, z;
} triple;

#define DEGREE (3.14159265358979323846264338327950288L / 180)

static triple get(const exact *parts) { return (triple){parts[0], parts[1], parts[2]}; }
static triple mix(exact j, triple a, exact k, triple b)
{
    return (triple){j * a.x + k * b.x, j * a.y + k * b.y, j * a.z + k * b.z};
}
static triple times(exact k, triple a) { return mix(k, a, 0, a); }
static triple minus(triple a, triple b) { return mix(1, a, -1, b); }
static exact dot(triple a, triple b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
static triple cross(triple a, triple b)
{
    return (triple){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}
static exact size(triple a) { return sqrtl(dot(a, a)); }
static triple unit(triple a) { return times(1 / size(a), a); }
static exact angle(triple a, triple b) { return atan2l(size(cross(a, b)), dot(a, b)) / DEGREE; }

/* Both return the scale. */
static exact put(exact *out, triple a, exact scale)
{
    out[0] = a.x;
    out[1] = a.y;
    out[2] = a.z;
    return scale;
}

static exact put_one(exact *out, exact value, exact scale)
{
    *out = value;
    return scale;
}

static triple turned(triple a, triple axis, exact degrees)
{
    const triple k = unit(axis);
    const exact c = cosl(degrees * DEGREE);
    return mix(1, mix(c, a, sinl(degrees * DEGREE), cross(k, a)), (1 - c) * dot(k, a), k);
}

static exact turn_frame(const exact *frame, triple axis, exact degrees, exact *out)
{
    for (int k = 0; k < 9; k += 3)
        put(out + k, turned(get(frame + k), axis, degrees), 0);
    return 1;
}

static const exact world[9] = {1, 0, 0, 0, 1, 0, 0, 0, 1};

static exact turn_by_quaternion(const exact *frame, const exact *q, exact *out)
{
    return turn_frame(frame, get(q + 1), 2 * atan2l(size(get(q + 1)), q[0]) / DEGREE, out);
}

static exact compose(const exact *a, const exact *b, exact *out)
{
    for (int k = 0; k < 9; k += 3)
        put(out + k, mix(1, mix(b[k], get(a), b[k + 1], get(a + 3)), b[k + 2], get(a + 6)), 0);
    return 1;
}

static exact swing(const exact *in, int a, int b, exact *out)
{
    memcpy(out, in, 9 * sizeof *in);
    const exact c = cosl(in[9] * DEGREE);
    const exact s = sinl(in[9] * DEGREE);
    put(out + a, mix(c, get(in + a), s, get(in + b)), 0);
    return put(out + b, mix(c, get(in + b), -s, get(in + a)), 1);
}

#define A get(in)
#define B get(in + 3)
#define C get(in + 6)
#define EDGES minus(B, A), minus(C, A)
#define V(i) ((bale_vectors){n[i], n[(i) + 1], n[(i) + 2]})
#define F(i) ((bale_frames){V(i), V((i) + 3), V((i) + 6)})
#define P(i) ((bale_planes){V(i), n[(i) + 3]})

/* How much a triangle's normal magnifies the rounding of its edges. */
static exact thinness(triple first, triple second) { return size(first) * size(second) / size(cross(first, second)); }

static exact plane_through(triple point, triple normal, exact scale, exact *out)
{
    out[3] = dot(unit(normal), point);
    return put(out, unit(normal), scale * fmaxl(1, size(point)));
}

static exact height(const exact *in) { return dot(A, get(in + 4)) - in[3]; }
static exact reach(const exact *in) { return size(get(in + 4)) + fabsl(in[3]); }

static exact ray_hit(const exact *in, exact *out)
{
    const triple direction = get(in + 7);
    const exact t = -height(in) / dot(A, direction);
    const exact slant = size(direction) / fabsl(dot(A, direction));
    out[0] = t < 0 ? INFINITY : t;
    return put(out + 1, mix(1, get(in + 4), t < 0 ? 0 : t, direction),
               reach(in) * slant * slant * fmaxl(1, 1 / size(direction)));
}

static exact to_spherical(const exact *in, exact *out)
{
    const triple parts = {size(A), atan2l(in[1], in[0]) / DEGREE, atan2l(in[2], hypotl(in[0], in[1])) / DEGREE};
    return put(out, parts, 0);
}

static exact from_compass(const exact *in, exact *out)
{
    turn_frame(world, (triple){1, 0, 0}, in[2], out);
    turn_frame(out, (triple){0, -1, 0}, in[1], out);
    return turn_frame(out, (triple){0, 0, 1}, in[0], out);
}

static exact orthonormalize(const exact *in, exact *out)
{
    const triple up = unit(cross(A, B));
    put(out, unit(A), 0);
    put(out + 3, cross(up, unit(A)), 0);
    return put(out + 6, up, 1);
}

static exact aim(const exact *in, exact *out)
{
    const triple toward = minus(get(in + 12), get(in + 9));
    turn_frame(in, cross(A, toward), fmaxl(0, fminl(angle(A, toward), in[15])), out);
    return thinness(A, toward);
}

/* The frame goes to another form, in the three or four columns after the outputs, and comes back. */
static bale_status round_trip(bale_batch b, const bale_numbers *n, bale_rotations between)
{
    const bale_status status = bale_convert_rotations(b, bale_as_frame(F(0)), between);
    return status == BALE_OK ? bale_convert_rotations(b, between, bale_as_frame(F(9))) : status;
}

/* X(name, inputs, outputs, in place, bound, the call, the exact result). A scale of 0 means each output's own size. */
#define FUNCTIONS(X) \
    X(add, "vv", 3, false, 0.5, bale_add(b, V(0), V(3), V(6)), put(out, mix(1, A, 1, B), 0)) \
    X(subtract, "vv", 3, false, 0.5, bale_subtract(b, V(0), V(3), V(6)), put(out, minus(A, B), 0)) \
    X(scale, "vn", 3, false, 0.5, bale_scale(b, V(0), n[3], V(4)), put(out, times(in[3], A), 0)) \
    X(advance, "vvn", 3, false, 0.5, bale_advance(b, V(0), V(3), n[6], V(7)), \
      put(out, mix(1, A, in[6], B), size(A) + fabsl(in[6]) * size(B))) \
    X(dot, "vv", 1, false, 1.5, bale_dot(b, V(0), V(3), n[6]), put_one(out, dot(A, B), size(A) * size(B))) \
    X(cross, "vv", 3, false, 1, bale_cross(b, V(0), V(3), V(6)), put(out, cross(A, B), size(A) * size(B))) \
    X(cross_2d, "vv", 1, false, 1, bale_cross_2d(b, n[0], n[1], n[3], n[4], n[6]), \
      put_one(out, cross(A, B).z, hypotl(in[0], in[1]) * hypotl(in[3], in[4]))) \
    X(length, "v", 1, false, 1.5, bale_length(b, V(0), n[3]), put_one(out, size(A), 0)) \
    X(length_squared, "v", 1, false, 1.5, bale_length_squared(b, V(0), n[3]), put_one(out, dot(A, A), 0)) \
    X(distance, "vv", 1, false, 2, bale_distance(b, V(0), V(3), n[6]), put_one(out, size(minus(A, B)), 0)) \
    X(distance_squared, "vv", 1, false, 2.5, bale_distance_squared(b, V(0), V(3), n[6]), \
      put_one(out, dot(minus(A, B), minus(A, B)), 0)) \
    X(normalize, "v", 3, false, 1.5, bale_normalize(b, V(0), V(3)), put(out, unit(A), 1)) \
    X(direction_to, "vv", 3, false, 1.5, bale_direction_to(b, V(0), V(3), V(6)), put(out, unit(minus(B, A)), 1)) \
    X(project, "vv", 3, false, 3, bale_project(b, V(0), V(3), V(6)), \
      put(out, times(dot(A, unit(B)), unit(B)), size(A))) \
    X(bounce, "vv", 3, false, 6, bale_bounce(b, V(0), V(3), V(6)), \
      put(out, mix(1, A, -2 * dot(A, unit(B)), unit(B)), size(A))) \
    X(angle, "vv", 1, false, 4, bale_angle(b, V(0), V(3), n[6]), put_one(out, angle(A, B), 0)) \
    X(signed_angle, "vvv", 1, false, 4, bale_signed_angle(b, V(0), V(3), V(6), n[9]), \
      put_one(out, copysignl(angle(A, B), dot(cross(A, B), C)), 0)) \
    X(to_polar, "v", 2, false, 3, bale_to_polar(b, n[0], n[1], n[3], n[4]), \
      put(out, (triple){hypotl(in[0], in[1]), atan2l(in[1], in[0]) / DEGREE, 0}, 0)) \
    X(from_polar, "na", 2, false, 1.5, bale_from_polar(b, n[0], n[1], n[2], n[3]), \
      put(out, turned((triple){in[0], 0, 0}, get(world + 6), in[1]), fabsl(in[0]))) \
    X(to_spherical, "v", 3, false, 3, bale_to_spherical(b, V(0), n[3], n[4], n[5]), to_spherical(in, out)) \
    X(from_spherical, "naa", 3, false, 2, bale_from_spherical(b, n[0], n[1], n[2], V(3)), \
      put(out, turned(turned((triple){in[0], 0, 0}, get(world + 3), -in[2]), get(world + 6), in[1]), fabsl(in[0]))) \
    X(triangle_normal, "vvv", 3, false, 2, bale_triangle_normal(b, V(0), V(3), V(6), V(9)), \
      put(out, unit(cross(EDGES)), thinness(EDGES))) \
    X(triangle_area, "vvv", 1, false, 1.5, bale_triangle_area(b, V(0), V(3), V(6), n[9]), \
      put_one(out, size(cross(EDGES)) / 2, size(minus(B, A)) * size(minus(C, A)))) \
    X(plane_from_normal, "vv", 4, false, 2.5, bale_plane_from_normal(b, V(0), V(3), P(6)), \
      plane_through(A, B, 1, out)) \
    X(plane_from_points, "vvv", 4, false, 2.5, bale_plane_from_points(b, V(0), V(3), V(6), P(9)), \
      plane_through(A, cross(EDGES), thinness(EDGES), out)) \
    X(plane_from_coefficients, "vn", 4, false, 2, bale_plane_from_coefficients(b, V(0), n[3], P(4)), \
      plane_through(times(-in[3] / dot(A, A), A), A, 1, out)) \
    X(signed_distance, "unv", 1, false, 1.5, bale_signed_distance(b, P(0), V(4), n[7]), \
      put_one(out, height(in), reach(in))) \
    X(nearest_point, "unv", 3, false, 2, bale_nearest_point(b, P(0), V(4), V(7)), \
      put(out, mix(1, get(in + 4), -height(in), A), reach(in))) \
    X(ray_hit, "unvv", 4, false, 2.5, bale_ray_hit(b, P(0), V(4), V(7), n[10], V(11)), ray_hit(in, out)) \
    X(forward, "vfn", 3, true, 0.5, bale_forward(b, V(0), F(3), n[12]), \
      put(out, mix(1, A, in[12], B), size(A) + fabsl(in[12]))) \
    X(yaw, "fa", 9, true, 1.5, bale_yaw(b, F(0), n[9]), swing(in, 0, 3, out)) \
    X(pitch, "fa", 9, true, 1.5, bale_pitch(b, F(0), n[9]), swing(in, 0, 6, out)) \
    X(roll, "fa", 9, true, 1.5, bale_roll(b, F(0), n[9]), swing(in, 3, 6, out)) \
    X(rotate_by_matrix, "ff", 9, true, 1.5, bale_rotate(b, F(0), bale_as_frame(F(9)), BALE_OWN_AXES), \
      compose(in, in + 9, out)) \
    X(rotate_by_quaternion, "fq", 9, true, 5, bale_rotate(b, F(0), bale_as_quaternion(n[9], V(10)), BALE_WORLD_AXES), \
      turn_by_quaternion(in, in + 9, out)) \
    X(rotate_by_axis_angle, "fva", 9, true, 6, bale_rotate(b, F(0), bale_as_axis_angle(V(9), n[12]), BALE_WORLD_AXES), \
      turn_frame(in, get(in + 9), in[12], out)) \
    X(from_quaternion, "q", 9, false, 5, \
      bale_convert_rotations(b, bale_as_quaternion(n[0], V(1)), bale_as_frame(F(4))), \
      turn_by_quaternion(world, in, out)) \
    X(from_axis_angle, "va", 9, false, 5, \
      bale_convert_rotations(b, bale_as_axis_angle(V(0), n[3]), bale_as_frame(F(4))), \
      turn_frame(world, A, in[3], out)) \
    X(from_compass, "aaa", 9, false, 2.5, \
      bale_convert_rotations(b, bale_as_compass(n[0], n[1], n[2]), bale_as_frame(F(3))), from_compass(in, out)) \
    X(through_quaternion, "f", 9, false, 5, round_trip(b, n, bale_as_quaternion(n[18], V(19))), \
      compose(in, world, out)) \
    X(through_axis_angle, "f", 9, false, 7, round_trip(b, n, bale_as_axis_angle(V(18), n[21])), \
      compose(in, world, out)) \
    X(through_compass, "f", 9, false, 5, round_trip(b, n, bale_as_compass(n[18], n[19], n[20])), \
      compose(in, world, out)) \
    X(orthonormalize, "vvv", 9, true, 2.5, bale_orthonormalize(b, F(0)), orthonormalize(in, out)) \
    X(aim, "fvva", 9, true, 4, bale_aim(b, V(9), F(0), V(12), n[15]), aim(in, out)) \
    X(sees, "vuva", 1, false, 0, bale_sees(b, V(0), V(3), V(6), n[9], n[10]), \
      put_one(out, 2 * angle(B, minus(C, A)) <= in[9], 1))

#define X(name, inputs, outputs, in_place, bound, call, result) \
    static bale_status call_##name(bale_batch b, const bale_numbers *n) { return call; } \
    static exact exact_##name(const exact *in, exact *out) { return result; }
FUNCTIONS(X)
#undef X

#define X(name, inputs, outputs, in_place, bound, ...) \
    {#name, inputs, outputs, in_place, bound, call_##name, exact_##name},
const batch_function batch_functions[] = {FUNCTIONS(X)};
#undef X

const size_t batch_function_count = BALE_COUNT_OF(batch_functions);

static size_t width_of(char kind)
{
    if (kind == 'f' || kind == 'q')
        return kind == 'f' ? 9 : 4;
    return kind == 'v' || kind == 'u' ? 3 : 1;
}

size_t input_count_of(const char *inputs)
{
    size_t count = 0;
    for (; *inputs; inputs++)
        count += width_of(*inputs);
    return count;
}

double random_between(double lo, double hi)
{
    static uint64_t draws;
    return lo + (hi - lo) * (double)(bale_branch_key(7, draws++) >> 11) * 0x1p-53;
}

void random_row(const char *inputs, double least_power, double most_power, double *row)
{
    for (; *inputs; row += width_of(*inputs++)) {
        const exact length = *inputs == 'v' || *inputs == 'q' ? powl(10, random_between(least_power, most_power)) : 1;
        exact parts[9];
        for (int k = 0; k < 4; k++)
            parts[k] = random_between(-1, 1);
        if (*inputs == 'f')
            turn_frame(world, get(parts), random_between(0, 360), parts);
        else if (*inputs == 'a' || *inputs == 'n')
            parts[0] *= *inputs == 'a' ? 400 : 10;
        else
            put(parts, unit(get(parts)), 0);
        for (size_t k = 0; k < width_of(*inputs); k++)
            row[k] = (double)(length * parts[k]);
    }
}

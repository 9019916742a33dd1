/* The reference's value of each word. */
#include "reference/expression.h"

#include "reference/convex.h"
#include "reference/draws.h"
#include "reference/geometry.h"

#include <math.h>

double *bale_reference_variable(const bale_reference *reference, const bale_symbol *symbol)
{
    return (symbol->kind == BALE_DO_VAR ? reference->vars : reference->lets) + symbol->slot;
}

static double floored_mod(double a, double b)
{
    double rest = fmod(a, b);
    if (rest != 0 && (rest < 0) != (b < 0))
        rest += b;
    return rest == b ? 0 : rest;
}

static double uniform(const bale_reference *reference, uint32_t site, double lo, double hi)
{
    const double value = lo + bale_reference_unit(reference, site) * (hi - lo);
    /* The value may be stored in f32, and must not round to hi there. */
    const bool reaches_hi = reference->precision == BALE_F32 ? (float)value == (float)hi : value == hi;
    return reaches_hi ? lo : value;
}

static bale_triple random_direction(const bale_reference *reference, uint32_t site)
{
    const double z = uniform(reference, site, -1, 1);
    const double longitude = uniform(reference, site + 1, 0, 360);
    const double radius = sqrt(1 - z * z);
    return (bale_triple){{radius * bale_scalar_cos(longitude), radius * bale_scalar_sin(longitude), z}};
}

static bale_triple random_point(const bale_reference *reference, const bale_node *node)
{
    const bale_node *shape = bale_shape_of(reference->syntax, node);
    bale_triple point = reference->results[shape->arguments[0]];
    const bale_triple second = reference->results[shape->arguments[1]];
    if (shape->word == BALE_WORD_SPHERE)
        return bale_triple_mix(1, point, second.part[0] * cbrt(uniform(reference, node->site + 2, 0, 1)),
                               random_direction(reference, node->site));
    for (uint32_t k = 0; k < 3; k++)
        point.part[k] = uniform(reference, node->site + k, point.part[k], second.part[k]);
    return point;
}

static bale_triple minus(bale_triple a, bale_triple b) { return bale_triple_mix(1, a, -1, b); }

static bale_triple project(bale_triple a, bale_triple onto)
{
    const bale_triple unit = bale_triple_normalize(onto);
    return bale_triple_mix(bale_triple_dot(a, unit), unit, 0, unit);
}

static bale_triple triangle_cross(const bale_triple *corners)
{
    return bale_triple_cross(minus(corners[1], corners[0]), minus(corners[2], corners[0]));
}

static bale_triple hull_support(const bale_reference *reference, const bale_node *last, bale_triple direction)
{
    const bale_syntax *syntax = reference->syntax;
    const bale_points *file = last->word == BALE_WORD_VERTEX_FILE ? &syntax->inputs[last->symbol].points : NULL;
    bale_triple best = {{0}};
    double best_height = -INFINITY;
    /* Backward, so that the last to reach the best height is the first vertex. */
    for (size_t i = file ? file->count : 0; file ? i-- > 0 : last != NULL;
         last = file ? last : bale_vertex_before(syntax, last)) {
        const bale_triple vertex = file ? (bale_triple){{file->rows[i][0], file->rows[i][1], file->rows[i][2]}}
                                        : reference->results[last->arguments[0]];
        const double height = bale_triple_dot(vertex, direction);
        if (!(height < best_height)) {
            best = vertex;
            best_height = height;
        }
    }
    return best;
}

static bale_triple support(const bale_reference *reference, const bale_node *shape, bale_triple direction)
{
    if (shape->word == BALE_WORD_HULL)
        return hull_support(reference, &reference->syntax->nodes[shape->arguments[0]], direction);
    bale_triple point = reference->results[shape->arguments[0]];
    const bale_triple second = reference->results[shape->arguments[1]];
    if (shape->word == BALE_WORD_SPHERE)
        return bale_triple_mix(1, point, second.part[0], bale_triple_normalize(direction));
    for (int k = 0; k < 3; k++)
        point.part[k] = direction.part[k] < 0 ? point.part[k] : second.part[k];
    return point;
}

/* The differences between the points of a shape that the turtle carries and those of one in the world. */
typedef struct {
    const bale_reference *reference;
    const bale_node *shapes[2];
} shape_pair;

/* A sphere is its centre here. */
static bale_triple farthest_difference(const void *set, bale_triple direction)
{
    const shape_pair *pair = set;
    const bale_pose *pose = &pair->reference->pose;
    const bale_triple directions[] = {{{bale_triple_dot(direction, pose->heading),
                                        bale_triple_dot(direction, pose->left), bale_triple_dot(direction, pose->up)}},
                                      bale_triple_mix(-1, direction, 0, direction)};
    bale_triple points[2];
    for (size_t i = 0; i < 2; i++) {
        const bale_node *shape = pair->shapes[i];
        points[i] = shape->word == BALE_WORD_HULL ? support(pair->reference, shape, directions[i])
                                                  : pair->reference->results[shape->arguments[0]];
        for (size_t k = 0; k < 3 && shape->word == BALE_WORD_BOX; k++) /* whose corners may be reversed */
            points[i].part[k] = (directions[i].part[k] < 0 ? fmin : fmax)(
                points[i].part[k], pair->reference->results[shape->arguments[1]].part[k]);
    }
    const bale_triple turned = bale_triple_mix(
        1, bale_triple_mix(points->part[0], pose->heading, points->part[1], pose->left), points->part[2], pose->up);
    return bale_triple_mix(1, minus(pose->position, points[1]), 1, turned);
}

static double convex_distance(const bale_reference *reference, const bale_node *node)
{
    shape_pair pair = {.reference = reference};
    double radii = 0;
    for (size_t i = 0; i < 2; i++) {
        const bale_node *shape = pair.shapes[i] =
            bale_shape_behind(reference->syntax, &reference->syntax->nodes[node->arguments[i]]);
        radii += shape->word == BALE_WORD_SPHERE ? fabs(*reference->results[shape->arguments[1]].part) : 0;
    }
    const double distance = bale_distance_to_convex(farthest_difference, &pair) - radii;
    return distance < 0 ? 0 : distance;
}

static double signed_distance(const bale_reference *reference, const bale_node *plane, bale_triple point)
{
    const bale_triple normal = bale_triple_normalize(reference->results[plane->arguments[1]]);
    return bale_triple_dot(minus(point, reference->results[plane->arguments[0]]), normal);
}

static bool sees(const bale_pose *pose, bale_triple target, double field_of_view)
{
    const bale_triple toward = minus(target, pose->position);
    return bale_triple_length(toward) != 0 && bale_triple_angle(pose->heading, toward) <= field_of_view / 2;
}

static bool equal(const bale_triple *in, int width)
{
    for (int i = 0; i < width; i++)
        if (in[0].part[i] != in[1].part[i])
            return false;
    return true;
}

static double fresnel(double cosine, double ratio)
{
    const double near = fabs(cosine) > 1 ? 1 : fabs(cosine);
    const double square = 1 - (1 - near * near) / (ratio * ratio);
    if (ratio == 1 || square <= 0)
        return ratio != 1;
    const double far = sqrt(square);
    return (pow((near - ratio * far) / (near + ratio * far), 2) + pow((far - ratio * near) / (far + ratio * near), 2)) /
           2;
}

static bale_triple refract(const bale_triple *in)
{
    const bale_triple direction = bale_triple_normalize(in[0]);
    const bale_triple normal = bale_triple_normalize(in[1]);
    const double ratio = in[2].part[0];
    const double near = bale_triple_dot(direction, normal);
    const double square = 1 - (1 - near * near) / (ratio * ratio);
    if (square < 0)
        return bale_triple_mix(1, direction, -2 * near, normal);
    return bale_triple_mix(1 / ratio, direction, (near < 0 ? -1 : 1) * sqrt(square) - near / ratio, normal);
}

/* The usual formula, multiplied out so that it holds at g = 0. */
double bale_scalar_henyey_greenstein(double unit, double g)
{
    const double s = 2 * unit - 1;
    if (!(fabs(g) < 1))
        return fabs(g) == 1 ? g : (double)NAN;
    return fmax(fmin((s + g * (s * s + 3) / 2 + g * g * s + g * g * g * (s * s - 1) / 2) / pow(1 + g * s, 2), 1), -1);
}

double bale_scalar_word(bale_word word, const double x[BALE_MAX_ARGUMENTS])
{
    switch (word) {
    case BALE_WORD_NEGATE: return -x[0];
    case BALE_WORD_ADD: return x[0] + x[1];
    case BALE_WORD_SUBTRACT: return x[0] - x[1];
    case BALE_WORD_MULTIPLY: return x[0] * x[1];
    case BALE_WORD_DIVIDE: return x[0] / x[1];
    case BALE_WORD_POWER: return pow(x[0], x[1]);
    case BALE_WORD_LESS: return x[0] < x[1];
    case BALE_WORD_LESS_EQUAL: return x[0] <= x[1];
    case BALE_WORD_GREATER: return x[0] > x[1];
    case BALE_WORD_GREATER_EQUAL: return x[0] >= x[1];
    case BALE_WORD_EQUAL: return x[0] == x[1];
    case BALE_WORD_NOT_EQUAL: return x[0] != x[1];
    case BALE_WORD_AND: return x[0] != 0 && x[1] != 0;
    case BALE_WORD_OR: return x[0] != 0 || x[1] != 0;
    case BALE_WORD_NOT: return x[0] == 0;
    case BALE_WORD_PI: return M_PI;
    case BALE_WORD_SELECT: return x[0] != 0 ? x[1] : x[2];
    case BALE_WORD_ABS: return fabs(x[0]);
    case BALE_WORD_SQRT: return sqrt(x[0]);
    case BALE_WORD_EXP: return exp(x[0]);
    case BALE_WORD_LOG: return log(x[0]);
    case BALE_WORD_FLOOR: return floor(x[0]);
    case BALE_WORD_CEIL: return ceil(x[0]);
    case BALE_WORD_ROUND: return round(x[0]);
    case BALE_WORD_SIGN: return (x[0] > 0) - (x[0] < 0);
    case BALE_WORD_LOG10: return log10(x[0]);
    case BALE_WORD_LOG1P: return log1p(x[0]);
    case BALE_WORD_EXPM1: return expm1(x[0]);
    case BALE_WORD_TANH: return tanh(x[0]);
    case BALE_WORD_ERF: return erf(x[0]);
    case BALE_WORD_FRESNEL: return fresnel(x[0], x[1]);
    case BALE_WORD_MOD: return floored_mod(x[0], x[1]);
    case BALE_WORD_MIN: return x[0] < x[1] ? x[0] : x[1];
    case BALE_WORD_MAX: return x[0] > x[1] ? x[0] : x[1];
    case BALE_WORD_CLAMP: {
        const double raised = x[1] > x[0] ? x[1] : x[0];
        return x[2] < raised ? x[2] : raised;
    }
    case BALE_WORD_SIN: return bale_scalar_sin(x[0]);
    case BALE_WORD_COS: return bale_scalar_cos(x[0]);
    case BALE_WORD_TAN: return bale_scalar_sin(x[0]) / bale_scalar_cos(x[0]);
    case BALE_WORD_ASIN: return asin(x[0]) / M_PI * 180;
    case BALE_WORD_ACOS: return acos(x[0]) / M_PI * 180;
    case BALE_WORD_ATAN: return atan(x[0]) / M_PI * 180;
    case BALE_WORD_ATAN2: return bale_scalar_atan2(x[0], x[1]);
    case BALE_WORD_DEGREES: return x[0] / M_PI * 180;
    case BALE_WORD_RADIANS: return x[0] / 180 * M_PI;
    default: return NAN;
    }
}

/* The words that give a number, and those that act on each part of a vector alike. */
static double number(const bale_reference *reference, const bale_node *node, const bale_triple *in, const double *x)
{
    const int first_width = reference->syntax->nodes[node->arguments[0]].width;
    switch (node->word) {
    case BALE_WORD_LITERAL: return node->literal;
    case BALE_WORD_EQUAL: return equal(in, first_width);
    case BALE_WORD_NOT_EQUAL: return !equal(in, first_width);
    case BALE_WORD_PART_X: return in[0].part[0];
    case BALE_WORD_PART_Y: return in[0].part[1];
    case BALE_WORD_PART_Z: return in[0].part[2];
    case BALE_WORD_ID: return (double)reference->id;
    case BALE_WORD_STEP: return reference->step;
    case BALE_WORD_TIME: return reference->time;
    case BALE_WORD_STOPPED: return reference->stopped;
    case BALE_WORD_TRAVELLED: return reference->travelled;
    case BALE_WORD_TIMESTEP: return reference->timestep;
    case BALE_WORD_HIT_INDEX: return reference->move.hit_index;
    case BALE_WORD_HENYEY_GREENSTEIN:
        return bale_scalar_henyey_greenstein(bale_reference_unit(reference, node->site), x[0]);
    case BALE_WORD_DOT: return bale_triple_dot(in[0], in[1]);
    case BALE_WORD_LENGTH: return bale_triple_length(in[0]);
    case BALE_WORD_DISTANCE: return bale_triple_length(minus(in[0], in[1]));
    case BALE_WORD_TRIANGLE_AREA: return bale_triple_length(triangle_cross(in)) / 2;
    case BALE_WORD_ANGLE: return bale_triple_angle(in[0], in[1]);
    case BALE_WORD_SIGNED_ANGLE:
        return bale_triple_angle(in[0], in[1]) * (bale_triple_dot(bale_triple_cross(in[0], in[1]), in[2]) < 0 ? -1 : 1);
    case BALE_WORD_CONVEX_DISTANCE: return convex_distance(reference, node);
    case BALE_WORD_SEES: return sees(&reference->pose, in[0], in[1].part[0]);
    case BALE_WORD_SIGNED_DISTANCE: return signed_distance(reference, bale_shape_of(reference->syntax, node), in[1]);
    case BALE_WORD_UNIFORM: return uniform(reference, node->site, x[0], x[1]);
    case BALE_WORD_NORMAL: return x[0] + x[1] * bale_reference_normal(reference, node->site);
    case BALE_WORD_EXPONENTIAL: return x[0] * bale_reference_exponential(reference, node->site);
    default: return bale_scalar_word(node->word, x);
    }
}

static bale_triple named(const bale_reference *reference, const bale_symbol *symbol)
{
    const double *parts =
        symbol->kind == BALE_DO_PARAM ? reference->params + symbol->slot : bale_reference_variable(reference, symbol);
    bale_triple result;
    for (int i = 0; i < 3; i++)
        result.part[i] = parts[i % symbol->width];
    return result;
}

/* A number is kept in all three parts, so that it combines with each part of a vector. */
static bale_triple value(bale_reference *reference, const bale_node *node)
{
    bale_triple in[BALE_MAX_ARGUMENTS];
    for (int i = 0; i < BALE_MAX_ARGUMENTS; i++)
        in[i] = reference->results[node->arguments[i]];
    if (!bale_is_value_type(node->type))
        return in[0]; /* a shape has no value: queries look at its arguments */
    switch (node->word) {
    case BALE_WORD_NAME: return named(reference, &reference->syntax->symbols[node->symbol]);
    case BALE_WORD_ARGUMENT: return in[0];
    case BALE_WORD_ENTRY:
    case BALE_WORD_CELL:
    case BALE_WORD_SAMPLE:
    case BALE_WORD_SAMPLE_AT:
    case BALE_WORD_ROWS:
    case BALE_WORD_COLUMNS:
    case BALE_WORD_INSIDE:
    case BALE_WORD_WHICH: return bale_reference_read_data(reference, node);
    case BALE_WORD_REFRACT: return refract(in);
    case BALE_WORD_POS: return reference->pose.position;
    case BALE_WORD_UNWRAPPED: return bale_triple_mix(1, reference->pose.position, 1, reference->wraps);
    case BALE_WORD_HIT_NORMAL: return reference->move.normal;
    case BALE_WORD_HIT_DIRECTION: return reference->move.hit_direction;
    case BALE_WORD_RANDOM_POINT:
        return node->solid ? bale_reference_read_data(reference, node) : random_point(reference, node);
    case BALE_WORD_HEADING: return reference->pose.heading;
    case BALE_WORD_LEFT: return reference->pose.left;
    case BALE_WORD_UP: return reference->pose.up;
    case BALE_WORD_VEC: return (bale_triple){{in[0].part[0], in[1].part[0], in[2].part[0]}};
    case BALE_WORD_CROSS: return bale_triple_cross(in[0], in[1]);
    case BALE_WORD_NORMALIZE: return bale_triple_normalize(in[0]);
    case BALE_WORD_DIRECTION_TO: return bale_triple_normalize(minus(in[1], in[0]));
    case BALE_WORD_PROJECT: return project(in[0], in[1]);
    case BALE_WORD_BOUNCE: return bale_triple_mix(1, in[0], -2, project(in[0], in[1]));
    case BALE_WORD_TRIANGLE_NORMAL: return bale_triple_normalize(triangle_cross(in));
    case BALE_WORD_SUPPORT: return support(reference, bale_shape_of(reference->syntax, node), in[1]);
    case BALE_WORD_RANDOM_DIRECTION: return random_direction(reference, node->site);
    default: break;
    }
    bale_triple result = {{0}};
    for (int i = 0; i < 3; i++) {
        const double parts[] = {in[0].part[i], in[1].part[i], in[2].part[i]};
        result.part[i] = i < node->width ? number(reference, node, in, parts) : result.part[0];
    }
    return result;
}

bale_triple bale_reference_evaluate(bale_reference *reference, bale_expression expression)
{
    bale_triple result = {{0}};
    for (uint32_t i = expression.first; i < expression.end; i = bale_next_node(reference->syntax, i)) {
        const bale_node *node = &reference->syntax->nodes[i];
        if (node->word == BALE_WORD_CALL)
            bale_reference_call(reference, node->symbol);
        else
            result = reference->results[i] = value(reference, node);
    }
    return result;
}

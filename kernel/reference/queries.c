#include "reference/queries.h"

#include "reference/geometry.h"

#include <math.h>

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
    const bale_points *file = last->word == BALE_WORD_VERTEX_FILE ? &syntax->tables[last->site].points : NULL;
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

bool bale_reference_query(const bale_reference *reference, const bale_node *node, const bale_triple *in,
                          bale_triple *result)
{
    double number = 0;
    switch (node->word) {
    case BALE_WORD_DIRECTION_TO: *result = bale_triple_normalize(minus(in[1], in[0])); return true;
    case BALE_WORD_PROJECT: *result = project(in[0], in[1]); return true;
    case BALE_WORD_BOUNCE: *result = bale_triple_mix(1, in[0], -2, project(in[0], in[1])); return true;
    case BALE_WORD_TRIANGLE_NORMAL: *result = bale_triple_normalize(triangle_cross(in)); return true;
    case BALE_WORD_SUPPORT: *result = support(reference, bale_shape_of(reference->syntax, node), in[1]); return true;
    case BALE_WORD_TRIANGLE_AREA: number = bale_triple_length(triangle_cross(in)) / 2; break;
    case BALE_WORD_ANGLE: number = bale_triple_angle(in[0], in[1]); break;
    case BALE_WORD_SIGNED_ANGLE:
        number =
            bale_triple_angle(in[0], in[1]) * (bale_triple_dot(bale_triple_cross(in[0], in[1]), in[2]) < 0 ? -1 : 1);
        break;
    case BALE_WORD_SEES: number = sees(&reference->pose, in[0], in[1].part[0]); break;
    case BALE_WORD_SIGNED_DISTANCE:
        number = signed_distance(reference, bale_shape_of(reference->syntax, node), in[1]);
        break;
    default: return false;
    }
    *result = (bale_triple){{number, number, number}};
    return true;
}

/* Checks a model's shapes once its params are known, and makes walls of them. Each shape is a row of `shape_types`.
 *
 * A wall keeps its numbers twice: in double for the reference, and rounded to the run's precision for the kernels. One
 * with faces also has a ball within it and a ball around it, which settle most tests without the faces. */
#include "swarm/walls/walls.h"

#include "base/memory.h"
#include "swarm/model.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static double epsilon_of(bale_precision precision) { return precision == BALE_F32 ? FLT_EPSILON : DBL_EPSILON; }

static double largest_of(const double *numbers, size_t count)
{
    double largest = 0;
    for (size_t i = 0; i < count; i++)
        largest = fmax(largest, fabs(numbers[i]));
    return largest;
}

static bale_status round_numbers(bale_wall *wall, bale_precision precision)
{
    /* Hits are found from squares of lengths. */
    const double most = precision == BALE_F32 ? 1e15 : 1e140;
    const double least = wall->face_count == 1 ? 0 : 1 / most;
    if (!(wall->size <= most && wall->outer_radius >= least))
        return bale_fail(BALE_EARGUMENT, "in %s, a wall's size must be from %g to %g, but is %g",
                         bale_precision_name(precision), least, most,
                         wall->outer_radius < least ? wall->outer_radius : wall->size);
    const double head[BALE_WALL_FIRST_FACE] = {wall->centre[0],    wall->centre[1],    wall->centre[2],
                                               wall->axis[0],      wall->axis[1],      wall->axis[2],
                                               wall->inner_radius, wall->outer_radius, wall->size};
    wall->rounded = calloc(BALE_WALL_FIRST_FACE + 4 * wall->face_count, bale_real_size(precision));
    wall->sealed = calloc(wall->face_count + 1, sizeof *wall->sealed);
    if (!wall->rounded || !wall->sealed)
        return bale_out_of_memory();
    for (size_t i = 0; i < BALE_WALL_FIRST_FACE; i++)
        bale_real_set(wall->rounded, precision, i, head[i]);
    for (size_t i = 0; i < 4 * wall->face_count; i++)
        bale_real_set(wall->rounded, precision, BALE_WALL_FIRST_FACE + i, wall->faces[i / 4][i % 4]);
    return BALE_OK;
}

/* Whether the precision can tell the middle of a wall from its surface. */
static bool has_depth(const bale_wall *wall, bale_precision precision)
{
    return wall->inner_radius > 8 * epsilon_of(precision) * wall->size;
}

static void allow_for_rounding(bale_wall *wall, bale_precision precision)
{
    const double margin = 8 * epsilon_of(precision) * wall->size;
    wall->inner_radius = fmax(wall->inner_radius - margin, 0);
    wall->outer_radius += margin;
}

/* The balls are about the mean of the points, and err on the safe side. */
static void fit_balls(bale_wall *wall, const double (*points)[3], size_t count, bale_precision precision)
{
    for (size_t i = 0; i < 3 * count; i++) {
        const double x = points[i / 3][i % 3];
        wall->centre[i % 3] += x / (double)count;
        wall->low[i % 3] = i < 3 ? x : fmin(wall->low[i % 3], x);
        wall->high[i % 3] = i < 3 ? x : fmax(wall->high[i % 3], x);
    }
    for (size_t i = 0; i < count; i++) {
        double square = 0;
        for (size_t k = 0; k < 3; k++)
            square += (points[i][k] - wall->centre[k]) * (points[i][k] - wall->centre[k]);
        wall->outer_radius = fmax(wall->outer_radius, sqrt(square));
    }
    wall->inner_radius = wall->face_count ? INFINITY : 0;
    for (size_t i = 0; i < wall->face_count; i++) {
        const double *face = wall->faces[i];
        const double height = face[0] * wall->centre[0] + face[1] * wall->centre[1] + face[2] * wall->centre[2];
        wall->inner_radius = fmin(wall->inner_radius, height - face[3]);
    }
    allow_for_rounding(wall, precision);
}

bale_status bale_wall_from_box(bale_wall *wall, const double corners[2][3], bale_precision precision)
{
    wall->size = fmax(largest_of(corners[0], 3), largest_of(corners[1], 3));
    wall->kind = BALE_WALL_BOX;
    wall->faces = calloc(6, sizeof *wall->faces);
    if (!wall->faces)
        return bale_out_of_memory();
    for (; wall->face_count < 6; wall->face_count++) {
        const size_t axis = wall->face_count / 2;
        const size_t high = wall->face_count % 2;
        wall->faces[wall->face_count][axis] = high ? -1 : 1;
        wall->faces[wall->face_count][3] = high ? -corners[1][axis] : corners[0][axis];
    }
    fit_balls(wall, corners, 2, precision);
    return round_numbers(wall, precision);
}

static bale_status make_round(bale_wall *wall, const double centre[3], double radius, bale_precision precision)
{
    memcpy(wall->centre, centre, sizeof wall->centre);
    wall->inner_radius = wall->outer_radius = radius;
    wall->size = largest_of(centre, 3) + radius;
    for (size_t k = 0; k < 3; k++) {
        wall->low[k] = centre[k] - radius;
        wall->high[k] = centre[k] + radius;
    }
    if (radius == 0)
        return bale_fail(BALE_EARGUMENT, "a wall or an obstacle needs a radius above 0");
    if (!has_depth(wall, precision))
        return bale_fail(BALE_EARGUMENT, "a radius of %g is too small for %s at %g from the origin", radius,
                         bale_precision_name(precision), wall->size);
    return round_numbers(wall, precision);
}

bale_status bale_wall_shifted(bale_wall *wall, const bale_wall *from, const double shift[3], bale_precision precision)
{
    *wall = *from;
    wall->sealed = wall->rounded = NULL;
    wall->faces = calloc(from->face_count + 1, sizeof *wall->faces);
    if (!wall->faces)
        return bale_out_of_memory();
    for (size_t i = 0; i < from->face_count; i++) {
        const double *face = from->faces[i];
        memcpy(wall->faces[i], face, sizeof *wall->faces);
        wall->faces[i][3] += face[0] * shift[0] + face[1] * shift[1] + face[2] * shift[2];
    }
    for (size_t k = 0; k < 3; k++) {
        wall->centre[k] += shift[k];
        wall->low[k] += shift[k];
        wall->high[k] += shift[k];
    }
    wall->size = fmax(largest_of(wall->low, 3), largest_of(wall->high, 3));
    if (!bale_is_round(wall))
        allow_for_rounding(wall, precision);
    return round_numbers(wall, precision);
}

void bale_wall_free(bale_wall *wall)
{
    free(wall->faces);
    free(wall->sealed);
    free(wall->rounded);
}

static void read_value(const bale_binding *binding, uint32_t node, double value[3])
{
    for (int k = 0; k < 3; k++)
        value[k] = binding->values[binding->program->nodes[node].part[k]];
}

/* A shape of the model, with the values of its arguments. A number is in all three parts. */
typedef struct {
    const bale_binding *binding;
    const bale_node *node;
    double arguments[BALE_MAX_ARGUMENTS][3];
    bale_shape **for_queries; /* its place in the binding */
} bound_shape;

static bound_shape bound_shape_of(const bale_binding *binding, const bale_node *node)
{
    bound_shape shape = {binding, node, .for_queries = &binding->shapes[node->site]};
    for (size_t i = 0; i < BALE_MAX_ARGUMENTS; i++)
        read_value(binding, node->arguments[i], shape.arguments[i]);
    return shape;
}

static bale_status check_direction(const double direction[3], const char *what)
{
    double operands[] = {direction[0], direction[1], direction[2], 0};
    bale_operation_evaluate(BALE_OP_NO_DIRECTION, operands);
    return operands[3] == 0 ? BALE_OK : bale_fail(BALE_EARGUMENT, "%s is zero or not finite", what);
}

static bale_status check_plane(const bound_shape *s) { return check_direction(s->arguments[1], "a plane's normal"); }

static bale_status plane_wall(bale_wall *wall, const bound_shape *s, bale_precision precision)
{
    if (!bale_all_finite(s->arguments[0], 3))
        return bale_fail(BALE_EARGUMENT, "a plane's point must be finite");
    wall->faces = malloc(sizeof *wall->faces);
    if (!wall->faces)
        return bale_out_of_memory();
    double operands[10] = {0};
    memcpy(operands, s->arguments, 2 * sizeof *s->arguments);
    bale_operation_evaluate(BALE_OP_PLANE_FROM_NORMAL, operands);
    memcpy(wall->faces, operands + 6, sizeof *wall->faces);
    wall->face_count = 1;
    wall->size = fabs(wall->faces[0][3]);
    return round_numbers(wall, precision);
}

static bale_status check_box(const bound_shape *s)
{
    return bale_shape_box(s->arguments[0], s->arguments[1], s->for_queries);
}

static bale_status box_wall(bale_wall *wall, const bound_shape *s, bale_precision precision)
{
    return bale_wall_from_box(wall, s->arguments, precision);
}

static bale_status check_sphere(const bound_shape *s)
{
    return bale_shape_sphere(s->arguments[0], s->arguments[1][0], s->for_queries);
}

static bale_status sphere_wall(bale_wall *wall, const bound_shape *s, bale_precision precision)
{
    return make_round(wall, s->arguments[0], s->arguments[1][0], precision);
}

static bale_status check_cylinder(const bound_shape *s)
{
    BALE_TRY(check_direction(s->arguments[1], "a cylinder's axis"));
    if (!bale_all_finite(s->arguments[0], 3) || !isfinite(s->arguments[2][0]) || s->arguments[2][0] < 0)
        return bale_fail(BALE_EARGUMENT, "a cylinder needs a finite point, and a finite radius that is not negative");
    return BALE_OK;
}

static bale_status cylinder_wall(bale_wall *wall, const bound_shape *s, bale_precision precision)
{
    double operands[6] = {s->arguments[1][0], s->arguments[1][1], s->arguments[1][2]};
    bale_operation_evaluate(BALE_OP_NORMALIZE, operands);
    memcpy(wall->axis, operands + 3, sizeof wall->axis);
    return make_round(wall, s->arguments[0], s->arguments[2][0], precision);
}

static bale_status check_hull(const bound_shape *s)
{
    const bale_syntax *syntax = s->binding->syntax;
    const bale_node *last = &syntax->nodes[s->node->arguments[0]];
    if (last->word == BALE_WORD_VERTEX_FILE) {
        const bale_points *points = &syntax->tables[last->site].points;
        return bale_shape_from_rows((const double(*)[3])points->rows, points->count, s->for_queries);
    }
    size_t count = 0;
    for (const bale_node *vertex = last; vertex; vertex = bale_vertex_before(syntax, vertex))
        count++;
    double(*rows)[3] = calloc(count, sizeof *rows);
    if (!rows)
        return bale_out_of_memory();
    size_t i = count;
    for (const bale_node *vertex = last; vertex; vertex = bale_vertex_before(syntax, vertex))
        read_value(s->binding, vertex->arguments[0], rows[--i]);
    const bale_status status = bale_shape_from_rows((const double(*)[3])rows, count, s->for_queries);
    free(rows);
    return status;
}

static bale_status hull_wall(bale_wall *wall, const bound_shape *s, bale_precision precision)
{
    const bale_shape *hull = *s->for_queries;
    wall->size = hull->largest;
    BALE_TRY(bale_find_faces(hull, &wall->faces, &wall->face_count));
    fit_balls(wall, hull->hulls[1].vertices, hull->hulls[1].count, precision);
    if (wall->inner_radius == 0)
        return bale_fail(BALE_EARGUMENT, "this hull is flat%s, so it has no inside and cannot be a wall or an obstacle",
                         wall->face_count && precision == BALE_F32 ? " as far as f32 can tell" : "");
    return round_numbers(wall, precision);
}

/* A row for each word that makes a shape. */
static const struct {
    bale_wall_kind kind;
    bale_status (*check)(const bound_shape *shape); /* and, if it answers support queries, prepare for those */
    bale_status (*make_wall)(bale_wall *wall, const bound_shape *shape, bale_precision precision);
} shape_types[BALE_WORD_COUNT] = {
    [BALE_WORD_PLANE] = {BALE_WALL_FACES, check_plane, plane_wall},
    [BALE_WORD_BOX] = {BALE_WALL_BOX, check_box, box_wall},
    [BALE_WORD_SPHERE] = {BALE_WALL_SPHERE, check_sphere, sphere_wall},
    [BALE_WORD_CYLINDER] = {BALE_WALL_CYLINDER, check_cylinder, cylinder_wall},
    [BALE_WORD_HULL] = {BALE_WALL_FACES, check_hull, hull_wall},
};

/* Gives a refusal its place in the model. */
static bale_status placed(const bale_syntax *syntax, bale_span at, bale_status status)
{
    return status == BALE_EARGUMENT ? bale_source_fail(&syntax->source, at, "%s", bale_message()) : status;
}

static bale_status at_wall(const bale_syntax *syntax, uint32_t wall, bale_status status)
{
    return placed(syntax, syntax->statements[syntax->walls[wall].statement].arguments[0].at, status);
}

static bale_status bind_walls(bale_binding *binding)
{
    const bale_syntax *syntax = binding->syntax;
    bale_walls *walls = &binding->walls;
    for (uint32_t i = 0; i < syntax->wall_count; i++) {
        const bound_shape shape = bound_shape_of(binding, bale_shape_of_wall(syntax, &syntax->walls[i]));
        const bale_word word = shape.node->word;
        BALE_APPEND(walls->of, walls->count,
                    ((bale_wall){syntax->walls[i], shape_types[word].kind, .image = 1, .first_image = i}));
        BALE_TRY(at_wall(syntax, i, shape_types[word].make_wall(&walls->of[i], &shape, binding->precision)));
    }
    if (syntax->wraps)
        bale_find_periodic_box(walls, binding->precision);
    for (uint32_t i = 0; i < syntax->wall_count; i++)
        BALE_TRY(at_wall(syntax, i, bale_add_images(walls, i, binding->precision)));
    BALE_TRY(bale_seal_walls(walls->of, walls->count, binding->precision));
    for (uint32_t i = 0; i < syntax->wall_count; i++)
        BALE_TRY(at_wall(syntax, i, bale_check_thickness(&walls->of[i], binding->precision)));
    return BALE_OK;
}

bale_status bale_bind_shapes(bale_binding *binding)
{
    const bale_syntax *syntax = binding->syntax;
    binding->shapes = calloc(syntax->shape_count + 1, sizeof(bale_shape *));
    if (!binding->shapes)
        return bale_out_of_memory();
    for (uint32_t i = 0; i < syntax->node_count; i++) {
        const bale_node *node = &syntax->nodes[i];
        const bool lowered = binding->program->nodes[i].part[0] != 0; /* not in a branch that no params can turn on */
        if (bale_words[node->word].kind != BALE_SHAPE || node->varies || !lowered)
            continue;
        const bound_shape shape = bound_shape_of(binding, node);
        bale_status status = shape_types[node->word].check(&shape);
        if (status == BALE_OK && *shape.for_queries)
            status = bale_shape_check_range(*shape.for_queries, binding->precision);
        BALE_TRY(placed(syntax, node->at, status));
    }
    return bind_walls(binding);
}

/* Checks a model's shapes once its params are known, and makes walls and solids of them. Each shape is a row of
 * `shape_types`. */
#include "swarm/walls/walls.h"

#include "swarm/sets/sets.h"
#include "swarm/sets/solids.h"

#include <stdlib.h>
#include <string.h>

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
    return bale_round_wall(wall, precision);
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
    return bale_wall_from_ball(wall, s->arguments[0], s->arguments[1][0], precision);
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
    return bale_wall_from_ball(wall, s->arguments[0], s->arguments[2][0], precision);
}

static bale_status check_hull(const bound_shape *s)
{
    const bale_syntax *syntax = s->binding->syntax;
    const bale_node *last = &syntax->nodes[s->node->arguments[0]];
    if (last->word == BALE_WORD_VERTEX_FILE) {
        const bale_points *points = &syntax->inputs[last->symbol].points;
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
    bale_fit_balls(wall, hull->hulls[1].vertices, hull->hulls[1].count, precision);
    if (wall->inner_radius == 0)
        return bale_fail(BALE_EARGUMENT, "this hull is flat%s, so it has no inside and cannot be a wall or an obstacle",
                         wall->face_count && precision == BALE_F32 ? " as far as f32 can tell" : "");
    return bale_round_wall(wall, precision);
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
    /* These wait for the box that wraps. */
    [BALE_WORD_SPHERES] = {.kind = BALE_WALL_SET},
    [BALE_WORD_CYLINDERS] = {.kind = BALE_WALL_SET},
    [BALE_WORD_MESH] = {.kind = BALE_WALL_MESH},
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

static bale_status add_wall(const bale_binding *binding, const bale_node *node, bale_wall_rule rule, bale_walls *walls)
{
    const bound_shape shape = bound_shape_of(binding, node);
    BALE_APPEND(walls->of, walls->count,
                ((bale_wall){rule, shape_types[node->word].kind, .image = 1, .first_image = (uint32_t)walls->count}));
    bale_wall *wall = &walls->of[walls->count - 1];
    return bale_is_set(wall) ? BALE_OK : shape_types[node->word].make_wall(wall, &shape, binding->precision);
}

/* `need` says what must have its inside, or is NULL. */
static bale_status find_set(const bale_binding *binding, const bale_node *node, const char *need, const bale_set **set)
{
    const bale_model_input *input = &binding->syntax->inputs[node->symbol];
    const bale_set **held = &binding->data.inputs[node->symbol].set;
    const bale_set_key key = {input, binding->precision, binding->walls.box, bale_bounds_within_walls(&binding->walls)};
    BALE_TRY(*held ? BALE_OK : bale_take_set(binding->sets, &key, held));
    *set = *held;
    if (need && !bale_has_inside(*set))
        return bale_fail(BALE_EARGUMENT, "%s needs a mesh with an inside, but %s %s", need, input->name, (*set)->flaw);
    return BALE_OK;
}

static bale_status give_set(const bale_binding *binding, bale_wall *wall)
{
    const bool holds = wall->rule.keeps_in && wall->rule.action != BALE_PASS;
    BALE_TRY(find_set(binding, bale_shape_of_wall(binding->syntax, &wall->rule),
                      holds ? "a wall that keeps turtles in" : NULL, &wall->set));
    wall->size = wall->set->size;
    return bale_round_wall(wall, binding->precision);
}

static bale_status bind_walls(bale_binding *binding)
{
    const bale_syntax *syntax = binding->syntax;
    bale_walls *walls = &binding->walls;
    for (uint32_t i = 0; i < syntax->wall_count; i++)
        BALE_TRY(at_wall(syntax, i,
                         add_wall(binding, bale_shape_of_wall(syntax, &syntax->walls[i]), syntax->walls[i], walls)));
    if (syntax->wraps)
        bale_find_periodic_box(walls, binding->precision);
    for (uint32_t i = 0; i < syntax->wall_count; i++)
        BALE_TRY(at_wall(syntax, i,
                         bale_is_set(&walls->of[i]) ? give_set(binding, &walls->of[i])
                                                    : bale_add_images(walls, i, binding->precision)));
    BALE_TRY(bale_seal_walls(walls->of, walls->count, binding->precision));
    for (uint32_t i = 0; i < syntax->wall_count; i++)
        BALE_TRY(at_wall(syntax, i, bale_check_thickness(&walls->of[i], binding->precision)));
    const bale_bounds domain = bale_bounds_within_walls(walls);
    return bale_index_obstacles(walls, &domain);
}

/* An open mesh takes no room from it, but of one that crosses itself that cannot be told. */
static bale_status make_free_space(const bale_binding *binding, bale_solid *solid)
{
    solid->is_free = true;
    for (const bale_wall *wall = binding->walls.of; wall && wall < binding->walls.of + binding->walls.count; wall++) {
        if (!wall->set || wall->rule.action == BALE_PASS)
            continue;
        const bale_node *node = bale_shape_of_wall(binding->syntax, &wall->rule);
        const bale_set *set = NULL;
        BALE_TRY(find_set(binding, node, binding->syntax->inputs[node->symbol].mesh.is_closed ? "the free space" : NULL,
                          &set));
        solid->set = !solid->set && wall->rule.keeps_in ? set : solid->set;
    }
    return BALE_OK;
}

/* A single shape has the images that it would as a surface to be passed. */
static bale_status make_solid(const bale_binding *binding, const bale_node *query, bale_solid *solid)
{
    const bale_node *shape = bale_shape_of(binding->syntax, query);
    if (shape->word == BALE_WORD_FREE)
        return make_free_space(binding, solid);
    if (!shape_types[shape->word].make_wall)
        return find_set(binding, shape, bale_words[query->word].spelling, &solid->set);
    solid->walls.box = binding->walls.box;
    BALE_TRY(add_wall(binding, shape, (bale_wall_rule){.action = BALE_PASS}, &solid->walls));
    return bale_add_images(&solid->walls, 0, binding->precision);
}

static bale_status bind_solids(bale_binding *binding)
{
    const bale_syntax *syntax = binding->syntax;
    binding->data.solids = calloc(syntax->solid_count + 1, sizeof *binding->data.solids);
    if (!binding->data.solids)
        return bale_out_of_memory();
    for (uint32_t i = 0; i < syntax->node_count; i++) {
        const bale_node *query = &syntax->nodes[i];
        if (!query->solid || bale_words[query->word].kind == BALE_SHAPE || !binding->program->nodes[i].part[0])
            continue;
        bale_solid *solid = &binding->data.solids[query->solid - 1];
        if (!solid->is_free && !solid->set && solid->walls.count == 0)
            BALE_TRY(placed(syntax, query->at, make_solid(binding, query, solid)));
        if (query->word == BALE_WORD_RANDOM_POINT && !solid->volumes)
            BALE_TRY(bale_bound_solid(binding, query, solid));
    }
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
        if (bale_words[node->word].kind != BALE_SHAPE || node->varies || !lowered || !shape_types[node->word].check)
            continue;
        const bound_shape shape = bound_shape_of(binding, node);
        bale_status status = shape_types[node->word].check(&shape);
        if (status == BALE_OK && *shape.for_queries)
            status = bale_shape_check_range(*shape.for_queries, binding->precision);
        BALE_TRY(placed(syntax, node->at, status));
    }
    BALE_TRY(bind_walls(binding));
    return bind_solids(binding);
}

void bale_free_bound_shapes(bale_binding *binding)
{
    for (uint32_t i = 0; binding->shapes && i < binding->syntax->shape_count; i++)
        bale_shape_free(binding->shapes[i]);
    free((void *)binding->shapes);
    bale_walls_free(&binding->walls);
    for (uint32_t i = 0; binding->data.solids && i < binding->syntax->solid_count; i++) {
        bale_walls_free(&binding->data.solids[i].walls);
        free(binding->data.solids[i].volumes);
    }
    free(binding->data.solids);
}

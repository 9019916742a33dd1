#include "reference/lsystem.h"

#include "base/interrupt.h"
#include "base/memory.h"
#include "reference/tropisms.h"
#include "reference/walls.h"

#include <math.h>
#include <stdlib.h>

enum { PALETTE = 256 };

typedef struct {
    bale_pose pose, saved; /* the second for untwisting */
    double elasticities[BALE_MAX_TROPISMS];
    double second_heading, step, sense, width, color, elasticity;
    int64_t joint; /* the segment at whose end it stands, or -1 */
    bool new_line, new_branch, is_dropped;
} turtle;

typedef struct {
    turtle saved;
    bale_span at;
} open_branch;

typedef struct {
    bale_polygon polygon; /* until it closes, first_vertex is an index of the walker's corners */
    bale_span at;
} open_polygon;

typedef struct {
    const bale_system *system;
    bale_reference_drawing *drawing;
    turtle now;
    open_branch *branches;
    open_polygon *open;
    bale_triple *corners; /* of the open polygons */
    size_t branch_count, open_count, corner_count;
    size_t dropped_polygons;
} walker;

static void note_depth(walker *w) { w->drawing->deepest = BALE_MAX(w->drawing->deepest, (uint32_t)w->branch_count); }

static bale_status start_branch(walker *w, bale_span at)
{
    BALE_APPEND(w->branches, w->branch_count, ((open_branch){w->now, at}));
    w->now.new_line = w->now.new_branch = true;
    return BALE_OK;
}

static bale_status end_branch(walker *w, bale_span at)
{
    if (w->branch_count == 0)
        return bale_source_fail(&w->system->grammar->source, at, "in the derived string, this ']' closes no '['");
    w->now = w->branches[--w->branch_count].saved;
    return BALE_OK;
}

static bale_status start_polygon(walker *w, bale_span at)
{
    if (w->now.is_dropped || w->dropped_polygons) {
        w->dropped_polygons++;
        return BALE_OK;
    }
    const bale_polygon polygon = {w->corner_count,          0, w->drawing->segment_count, w->now.color,
                                  (int32_t)w->branch_count, 0};
    note_depth(w);
    BALE_APPEND(w->open, w->open_count, ((open_polygon){polygon, at}));
    return BALE_OK;
}

static bale_status mark_vertex(walker *w)
{
    if (w->open_count == 0)
        return BALE_OK;
    note_depth(w);
    BALE_APPEND(w->corners, w->corner_count, w->now.pose.position);
    return BALE_OK;
}

static bale_status end_polygon(walker *w, bale_span at)
{
    if (w->dropped_polygons) {
        w->dropped_polygons--;
        return BALE_OK;
    }
    if (w->open_count == 0)
        return bale_source_fail(&w->system->grammar->source, at, "in the derived string, this '}' closes no '{'");
    note_depth(w);
    bale_reference_drawing *drawing = w->drawing;
    bale_polygon polygon = w->open[--w->open_count].polygon;
    const size_t first_corner = polygon.first_vertex;
    polygon.first_vertex = drawing->vertex_count;
    polygon.vertex_count = w->corner_count - first_corner;
    for (size_t i = first_corner; i < w->corner_count; i++)
        BALE_APPEND(drawing->vertices, drawing->vertex_count, w->corners[i]);
    w->corner_count = first_corner;
    BALE_APPEND(drawing->polygons, drawing->polygon_count, polygon);
    return BALE_OK;
}

static void level(const bale_grammar *grammar, bale_pose *pose)
{
    bale_triple vertical = {{0}};
    vertical.part[bale_vertical_of(grammar)] = 1;
    const bale_triple across = bale_triple_cross(vertical, pose->heading);
    if (bale_triple_length(across) < BALE_NEARLY_VERTICAL)
        return;
    pose->left = bale_triple_normalize(across);
    pose->up = bale_triple_cross(pose->heading, pose->left);
}

static bale_status add_segment(walker *w, bale_triple start)
{
    turtle *t = &w->now;
    bale_reference_drawing *drawing = w->drawing;
    const int64_t count = (int64_t)drawing->segment_count;
    const bool starts_line = t->new_line || t->joint < 0 || t->joint != count - 1;
    const bool tapers = t->joint >= 0 && !t->new_branch;
    const bale_segment segment = {{start, t->pose.position},
                                  {tapers ? drawing->segments[t->joint].widths[1] : t->width, t->width},
                                  t->color,
                                  (int32_t)w->branch_count,
                                  starts_line,
                                  count ? drawing->segments[count - 1].line + starts_line : 0,
                                  t->joint};
    t->joint = count;
    t->new_line = t->new_branch = false;
    note_depth(w);
    BALE_APPEND(drawing->segments, drawing->segment_count, segment);
    return BALE_OK;
}

/* Returns the share of the way that it went. */
static double move_by(const bale_system *system, turtle *t, bale_triple way)
{
    const double length = bale_triple_length(way);
    double share = 1;
    if (system->wall) {
        const double margin = BALE_ON_WALL * bale_reference_scale(system->wall, t->pose.position);
        const double within =
            bale_reference_way_within(system->wall, t->pose.position, bale_triple_normalize(way), length, margin);
        share = within >= length - margin ? 1 : within > margin ? within / length : 0;
    }
    t->pose.position = bale_triple_mix(1, t->pose.position, share, way);
    t->is_dropped = share < 1;
    return share;
}

static bale_status forward(walker *w, bale_meaning meaning, double steps)
{
    const bale_system *system = w->system;
    turtle *t = &w->now;
    const bale_triple second = {{bale_scalar_cos(t->second_heading), bale_scalar_sin(t->second_heading), 0}};
    const bale_triple start = t->pose.position;
    const double distance = steps * t->step;
    const bool draws = meaning == BALE_DRAW || meaning == BALE_DRAW_ONLY || meaning == BALE_SECOND_DRAW;
    if (!system->grammar->bends_after)
        bale_reference_bend(system, t->elasticity, &t->pose);
    bale_reference_apply_tropisms(system, t->elasticities, &t->pose, &t->saved);
    const double share = move_by(
        system, t, bale_triple_mix(distance, meaning >= BALE_SECOND_DRAW ? second : t->pose.heading, 0, second));
    if (system->grammar->bends_after)
        bale_reference_lean(system, t->elasticity, &t->pose);
    t->saved = draws ? t->pose : t->saved;
    if (share == 0)
        return BALE_OK;
    if (meaning == BALE_DRAW || meaning == BALE_MOVE)
        BALE_TRY(mark_vertex(w));
    if (!draws) {
        t->joint = -1;
        return BALE_OK;
    }
    w->drawing->length += share * fabs(distance);
    return add_segment(w, start);
}

static void turn(const bale_system *system, turtle *t, bale_meaning meaning, const double *argument)
{
    const double degrees = t->sense * (argument ? *argument : system->angle / system->angle_divisor);
    bale_pose *pose = &t->pose;
    switch (meaning) {
    case BALE_TURN_LEFT: bale_pose_swing(&pose->heading, &pose->left, degrees); break;
    case BALE_TURN_RIGHT: bale_pose_swing(&pose->heading, &pose->left, -degrees); break;
    case BALE_TURN_UP: bale_pose_swing(&pose->heading, &pose->up, degrees); break;
    case BALE_TURN_DOWN: bale_pose_swing(&pose->heading, &pose->up, -degrees); break;
    case BALE_ROLL_LEFT: bale_pose_swing(&pose->left, &pose->up, degrees); break;
    case BALE_ROLL_RIGHT: bale_pose_swing(&pose->left, &pose->up, -degrees); break;
    case BALE_SECOND_LEFT: t->second_heading += degrees; break;
    case BALE_SECOND_RIGHT: t->second_heading -= degrees; break;
    default:
        if (system->grammar->dialect == BALE_DIALECT_FRACTINT && system->angle_divisor > 1)
            bale_pose_swing(&pose->heading, &pose->left,
                            -360 * floor(system->angle_divisor / 2) / system->angle_divisor);
        else
            bale_pose_swing(&pose->heading, &pose->left, 180);
    }
}

static void resize(walker *w, bale_meaning meaning, const double *argument)
{
    const double step = bale_scalar_f32(meaning == BALE_WIDER ? w->system->width_step : -w->system->width_step);
    w->drawing->has_radius |= argument || step != 0;
    if (argument || step != 0)
        w->now.width = fmax(argument ? *argument : w->now.width + step, 0);
}

static void recolor(walker *w, bale_meaning meaning, const double *argument)
{
    turtle *t = &w->now;
    const double step = bale_scalar_f32(meaning == BALE_NEXT_COLOR ? w->system->color_step : -w->system->color_step);
    w->drawing->has_color |= argument || step != 0;
    t->new_line |= argument || step != 0;
    if (!argument || meaning < BALE_PALETTE_SET) {
        t->color = argument ? *argument : t->color + step;
        return;
    }
    const double amount = fmod(floor(*argument), PALETTE);
    t->color = meaning == BALE_PALETTE_SET
                   ? amount
                   : fmod(t->color + PALETTE + (meaning == BALE_PALETTE_UP ? amount : -amount), PALETTE);
    if (t->color == 0 && meaning != BALE_PALETTE_SET)
        t->color = meaning == BALE_PALETTE_UP ? 1 : PALETTE - 1;
}

/* A module's parameters, with zeros after them. */
typedef struct {
    double of[6];
    uint32_t count;
} parameter_list;

/* From numbers along the heading, left and up. */
static bale_triple in_frame(const bale_pose *pose, const double local[3], bale_triple scales)
{
    const bale_triple level =
        bale_triple_mix(local[0] * scales.part[0], pose->heading, local[1] * scales.part[1], pose->left);
    return bale_triple_mix(1, level, local[2] * scales.part[2], pose->up);
}

static bale_status draw_shape(walker *w, const bale_letter *letter, const parameter_list *given)
{
    turtle *t = &w->now;
    bale_reference_drawing *drawing = w->drawing;
    const bale_surface *surface = &letter->surface;
    const bool is_round = letter->meaning != BALE_SURFACE;
    const double size = given->count ? given->of[0] : is_round && w->system->grammar->has_width ? t->width : 1;
    const double scale = is_round ? fmax(size / 2, 0) : size;
    const bale_triple even = {{scale, scale, scale}};
    const bale_triple scales =
        !is_round && given->count >= 3 ? (bale_triple){{given->of[1], given->of[0], given->of[2]}} : even;
    const bale_pose flat = {.position = {{t->pose.position.part[0], t->pose.position.part[1], 0}},
                            .heading = {{1, 0, 0}},
                            .left = {{0, 1, 0}}};
    const bale_pose *pose = letter->meaning == BALE_FLAT_DISC ? &flat : &t->pose;
    for (size_t i = 0; i < surface->vertex_count && scale != 0; i++) {
        const bale_polygon polygon = {drawing->vertex_count,    surface->corners,    drawing->segment_count, t->color,
                                      (int32_t)w->branch_count, is_round ? scale : 0};
        if (i % surface->corners == 0)
            BALE_APPEND(drawing->polygons, drawing->polygon_count, polygon);
        BALE_APPEND(drawing->vertices, drawing->vertex_count,
                    bale_triple_mix(1, pose->position, 1, in_frame(pose, surface->vertices[i], scales)));
        drawing->has_radius |= is_round;
        note_depth(w);
    }
    if (bale_triple_length(bale_triple_of(surface->end)) > 0) {
        move_by(w->system, t, in_frame(pose, surface->end, even));
        t->joint = -1;
    }
    return BALE_OK;
}

static void orient(const bale_grammar *grammar, turtle *t, const parameter_list *given)
{
    const bale_triple heading = bale_triple_of(given->of);
    const bale_triple up =
        bale_triple_mix(bale_sign_of_up(grammar), bale_triple_normalize(bale_triple_of(given->of + 3)), 0, heading);
    t->pose.heading = bale_triple_length(heading) > 0 ? bale_triple_normalize(heading) : (bale_triple){{0, 1, 0}};
    const bool sets_up = bale_triple_dot(heading, bale_triple_of(given->of + 3)) == 0 &&
                         bale_triple_length(bale_triple_cross(up, t->pose.heading)) > sqrt(0.75);
    bale_reference_untwist(&t->pose, sets_up ? &(bale_pose){.heading = t->pose.heading, .up = up} : &t->saved);
}

static void change_tropism(const bale_system *system, turtle *t, bale_meaning meaning, const parameter_list *given)
{
    const bool sets_first = meaning == BALE_SET_TROPISM && given->count == 1;
    for (uint32_t i = 0; i < system->grammar->tropism_count; i++) {
        if (i + 1 != (sets_first || given->count == 0 ? 1 : floor(given->of[0])))
            continue;
        const double step = given->count > 1 ? given->of[1] : system->tropisms[i].step;
        if (meaning == BALE_SET_TROPISM)
            t->elasticities[i] = given->of[!sets_first];
        else
            t->elasticities[i] += meaning == BALE_RAISE_TROPISM ? step : -step;
    }
}

static bale_status refuse_parameter(const walker *w, const bale_letter *letter, bale_span at)
{
    return bale_source_fail(&w->system->grammar->source, at,
                            "in the derived string, a '%s' such as this has a parameter that is not finite",
                            letter->name);
}

/* The commands that read several parameters. */
static bale_status execute_with_list(walker *w, const bale_derived_string *s, size_t at)
{
    const bale_letter *letter = bale_derived_letter(s, at);
    const bale_wall *wall = w->system->wall;
    turtle *t = &w->now;
    parameter_list given = {.count = bale_derived_arity(s, at)};
    for (uint32_t k = 0; k < BALE_MIN(given.count, BALE_COUNT_OF(given.of)); k++)
        if (!isfinite(given.of[k] = bale_derived_parameter(s, at, k)))
            return refuse_parameter(w, letter, bale_derived_origin(s, at)->at);
    if (letter->meaning <= BALE_SURFACE)
        return draw_shape(w, letter, &given);
    if (letter->meaning == BALE_JUMP) {
        t->pose.position = bale_triple_of(given.of);
        t->joint = -1;
        const double margin = wall ? BALE_WALL_TOLERANCE(true) * bale_reference_scale(wall, t->pose.position) : 0;
        t->is_dropped = wall && (wall->set ? bale_reference_is_past_set(wall, t->pose.position, margin)
                                           : bale_reference_depth(wall, t->pose.position) < -margin);
    } else if (letter->meaning == BALE_ORIENT) {
        orient(w->system->grammar, t, &given);
    } else if (letter->meaning == BALE_SAVE_FRAME) {
        t->saved = t->pose;
    } else {
        change_tropism(w->system, t, letter->meaning, &given);
    }
    return BALE_OK;
}

/* The one parameter that the turtle reads, or NULL. */
static const double *argument_of(const bale_derived_string *s, size_t at)
{
    const uint32_t arity = bale_derived_arity(s, at);
    if (arity == 0)
        return NULL;
    const double *parameters = &s->parameters[s->modules[at].first_parameter];
    switch (bale_derived_letter(s, at)->meaning) {
    case BALE_INERT:
    case BALE_TURN_AROUND:
    case BALE_PUSH:
    case BALE_POP:
    case BALE_OPEN_POLYGON:
    case BALE_CLOSE_POLYGON:
    case BALE_VERTEX:
    case BALE_LEVEL:
    case BALE_CUT:
    case BALE_REVERSE:
    case BALE_DECORATION:
    case BALE_UNSUPPORTED: return NULL;
    case BALE_SET_ELASTICITY: return &parameters[arity - 1];
    default: return parameters;
    }
}

static bale_status execute(walker *w, const bale_letter *letter, const double *argument, bale_span at)
{
    const bale_grammar *grammar = w->system->grammar;
    const bale_meaning meaning = letter->meaning;
    const double amount = argument ? *argument : 1;
    turtle *t = &w->now;
    if (!isfinite(amount))
        return refuse_parameter(w, letter, at);
    switch (meaning) {
    case BALE_DRAW:
    case BALE_DRAW_ONLY:
    case BALE_MOVE:
    case BALE_MOVE_ONLY:
    case BALE_SECOND_DRAW:
    case BALE_SECOND_MOVE: return forward(w, meaning, amount);
    case BALE_DRAW_BACK: return forward(w, BALE_DRAW, -amount);
    case BALE_PUSH: return start_branch(w, at);
    case BALE_POP: return end_branch(w, at);
    case BALE_OPEN_POLYGON: return start_polygon(w, at);
    case BALE_CLOSE_POLYGON: return end_polygon(w, at);
    case BALE_VERTEX: return mark_vertex(w);
    case BALE_WIDER:
    case BALE_THINNER: resize(w, meaning, argument); break;
    case BALE_NEXT_COLOR:
    case BALE_PREVIOUS_COLOR:
    case BALE_PALETTE_SET:
    case BALE_PALETTE_UP:
    case BALE_PALETTE_DOWN: recolor(w, meaning, argument); break;
    case BALE_LEVEL: level(grammar, &t->pose); break;
    case BALE_SET_ELASTICITY:
        t->elasticity = argument ? *argument : t->elasticity + bale_scalar_f32(w->system->elasticity_step);
        break;
    case BALE_REVERSE: t->sense = -t->sense; break;
    case BALE_SCALE: t->step *= amount; break;
    case BALE_INERT:
    case BALE_CUT:
    case BALE_DECORATION: break;
    case BALE_UNSUPPORTED:
        return bale_source_fail(&grammar->source, at, "'%s' would change the drawing, and is not supported",
                                letter->name);
    default: turn(w->system, t, meaning, argument);
    }
    return BALE_OK;
}

static bale_status execute_at(walker *w, const bale_derived_string *s, size_t at)
{
    const bale_letter *letter = bale_derived_letter(s, at);
    const bool only_turns_or_nests =
        (letter->meaning >= BALE_TURN_LEFT && letter->meaning <= BALE_CLOSE_POLYGON) || letter->meaning == BALE_LEVEL;
    BALE_TRY(bale_check_interrupt_at(at));
    if (bale_is_query(letter->meaning) || (w->now.is_dropped && !only_turns_or_nests))
        return BALE_OK;
    if (letter->meaning >= BALE_SPHERE && letter->meaning <= BALE_LOWER_TROPISM)
        return execute_with_list(w, s, at);
    return execute(w, letter, argument_of(s, at), bale_derived_origin(s, at)->at);
}

static bale_status walk(walker *w, const bale_derived_string *s)
{
    const bale_source *source = &s->grammar->source;
    for (size_t i = 0; i < s->length; i++)
        BALE_TRY(execute_at(w, s, i));
    if (w->branch_count > 0)
        return bale_source_fail(source, w->branches[w->branch_count - 1].at,
                                "in the derived string, this '[' is never closed");
    if (w->open_count > 0)
        return bale_source_fail(source, w->open[w->open_count - 1].at,
                                "in the derived string, a '{' such as this is never closed");
    for (int i = 0; i < 3; i++)
        w->drawing->end[i] = w->now.pose.position.part[i];
    return BALE_OK;
}

static walker start_walker(const bale_system *system, bale_reference_drawing *drawing)
{
    *drawing = (bale_reference_drawing){0};
    const bale_pose along_x = {.heading = {{1, 0, 0}}, .left = {{0, 1, 0}}, .up = {{0, 0, 1}}};
    const bale_pose along_y = {.heading = {{0, 1, 0}}, .left = {{-1, 0, 0}}, .up = {{0, 0, 1}}};
    walker w = {.system = system,
                .drawing = drawing,
                .now = {.pose = system->grammar->dialect == BALE_DIALECT_CPFG ? along_y : along_x,
                        .step = 1,
                        .sense = 1,
                        .width = system->width,
                        .color = system->color,
                        .elasticity = system->elasticity,
                        .joint = -1}};
    w.now.saved = w.now.pose;
    for (size_t i = 0; i < BALE_MAX_TROPISMS; i++)
        w.now.elasticities[i] = system->tropisms[i].elasticity;
    return w;
}

static void free_walker(walker *w)
{
    free(w->branches);
    free(w->open);
    free(w->corners);
}

bale_status bale_reference_draw(const bale_system *system, bale_reference_drawing *drawing)
{
    walker w = start_walker(system, drawing);
    bale_derived_string s;
    bale_status status = bale_reference_derive(system, &s);
    if (status == BALE_OK)
        status = walk(&w, &s);
    bale_derived_free(&s);
    free_walker(&w);
    return status;
}

static void answer(const walker *w, const bale_derived_string *s, size_t at)
{
    const bale_pose *pose = &w->now.pose;
    const bale_triple up = bale_triple_mix(bale_sign_of_up(s->grammar), pose->up, 0, pose->up);
    const bale_triple answers[] = {pose->heading, pose->left, up, pose->position};
    for (uint32_t k = 0; k < BALE_MIN(bale_derived_arity(s, at), 3); k++)
        s->parameters[s->modules[at].first_parameter + k] =
            bale_scalar_f32(answers[bale_derived_letter(s, at)->meaning - BALE_QUERY_HEADING].part[k] + 0);
}

/* A module that no pass has rewritten still has its id. */
bale_status bale_reference_answer(const bale_system *system, const bale_derived_string *image,
                                  const bale_derived_string *string)
{
    bale_reference_drawing drawing;
    walker w = start_walker(system, &drawing);
    bale_status status = BALE_OK;
    for (size_t i = 0, next = 0; i < image->length && status == BALE_OK; i++) {
        const bale_meaning meaning = bale_derived_letter(image, i)->meaning;
        size_t at = bale_is_query(meaning) ? next : string->length;
        while (at < string->length && string->modules[at].id != image->modules[i].id)
            at++;
        if (at < string->length)
            answer(&w, string, next = at);
        if (meaning != BALE_CLOSE_POLYGON && meaning != BALE_UNSUPPORTED && (meaning != BALE_POP || w.branch_count > 0))
            status = execute_at(&w, image, i);
    }
    free_walker(&w);
    bale_reference_drawing_free(&drawing);
    return status;
}

void bale_reference_drawing_free(bale_reference_drawing *drawing)
{
    free(drawing->segments);
    free(drawing->polygons);
    free(drawing->vertices);
}

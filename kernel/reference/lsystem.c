#include "reference/lsystem.h"

#include "base/interrupt.h"
#include "base/memory.h"
#include "reference/derivation.h"
#include "reference/geometry.h"

#include <math.h>
#include <stdlib.h>

enum { PALETTE = 256 };

typedef struct {
    bale_pose pose;
    double second_heading, step, sense, width, color, elasticity;
    int64_t joint; /* the segment at whose end it stands, or -1 */
    bool new_line;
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
} walker;

static void note_depth(walker *w) { w->drawing->deepest = BALE_MAX(w->drawing->deepest, (uint32_t)w->branch_count); }

static bale_status start_branch(walker *w, bale_span at)
{
    BALE_APPEND(w->branches, w->branch_count, ((open_branch){w->now, at}));
    w->now.new_line = true;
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
    const bale_polygon polygon = {w->corner_count, 0, w->drawing->segment_count, w->now.color,
                                  (int32_t)w->branch_count};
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

static void bend(const bale_system *system, turtle *t)
{
    const bale_triple tropism = {{system->tropism[0], system->tropism[1], system->tropism[2]}};
    const bale_triple axis = bale_triple_cross(t->pose.heading, tropism);
    const double radians = fmax(-1, fmin(1, t->elasticity * bale_triple_length(axis)));
    bale_pose_rotate(&t->pose, axis, radians / M_PI * 180);
}

static void lean(const bale_system *system, turtle *t)
{
    const bale_triple tropism = {{system->tropism[0], system->tropism[1], system->tropism[2]}};
    for (int turn = 0; turn < 2; turn++) {
        const bale_triple side = turn ? t->pose.left : t->pose.up;
        const double radians = asin(fmax(-1, fmin(1, t->elasticity * bale_triple_dot(tropism, side))));
        bale_pose_rotate(&t->pose, bale_triple_cross(t->pose.heading, side), radians / M_PI * 180);
    }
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
    const bale_segment segment = {{start, t->pose.position},
                                  {t->joint < 0 ? t->width : drawing->segments[t->joint].widths[1], t->width},
                                  t->color,
                                  (int32_t)w->branch_count,
                                  starts_line,
                                  count ? drawing->segments[count - 1].line + starts_line : 0,
                                  t->joint};
    t->joint = count;
    t->new_line = false;
    note_depth(w);
    BALE_APPEND(drawing->segments, drawing->segment_count, segment);
    return BALE_OK;
}

static bale_status forward(walker *w, bale_meaning meaning, double steps)
{
    const bale_system *system = w->system;
    turtle *t = &w->now;
    const bale_triple second = {{bale_scalar_cos(t->second_heading), bale_scalar_sin(t->second_heading), 0}};
    const bale_triple start = t->pose.position;
    const double distance = steps * t->step;
    if (!system->grammar->bends_after)
        bend(system, t);
    t->pose.position = bale_triple_mix(1, start, distance, meaning >= BALE_SECOND_DRAW ? second : t->pose.heading);
    if (system->grammar->bends_after)
        lean(system, t);
    if (meaning == BALE_DRAW || meaning == BALE_MOVE)
        BALE_TRY(mark_vertex(w));
    if (meaning != BALE_DRAW && meaning != BALE_DRAW_ONLY && meaning != BALE_SECOND_DRAW) {
        t->joint = -1;
        return BALE_OK;
    }
    w->drawing->length += fabs(distance);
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
        return bale_source_fail(&grammar->source, at,
                                "in the derived string, a '%s' such as this has a parameter that is not finite",
                                letter->name);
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

static bale_status walk(walker *w, const bale_derived_string *s)
{
    const bale_source *source = &s->grammar->source;
    for (size_t i = 0; i < s->length; i++) {
        BALE_TRY(bale_check_interrupt_at(i));
        BALE_TRY(execute(w, bale_derived_letter(s, i), argument_of(s, i), bale_derived_origin(s, i)->at));
    }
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

bale_status bale_reference_draw(const bale_system *system, bale_reference_drawing *drawing)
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
    bale_derived_string s;
    bale_status status = bale_reference_derive(system, &s);
    if (status == BALE_OK)
        status = walk(&w, &s);
    bale_derived_free(&s);
    free(w.branches);
    free(w.open);
    free(w.corners);
    return status;
}

void bale_reference_drawing_free(bale_reference_drawing *drawing)
{
    free(drawing->segments);
    free(drawing->polygons);
    free(drawing->vertices);
}

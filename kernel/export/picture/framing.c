#include "export/picture/framing.h"

#include "geom/operations.h"
#include "render/figure.h"

#define SHARE_FILLED 0.94
#define MOST_OVERLAP 30.0    /* about 3,000 layers, which take a minute to draw */
#define DETAIL_IN_PIXELS 1.5 /* a subtree that fits within that looks like a segment */

enum { DEFAULT_SIDE = 1024, MOST_PIXELS_AT_3X = 2048 * 2048, POINTS_PER_PIXEL = 8, SAMPLED_PARTS = 4 };

bale_canvas bale_canvas_for(const bale_export_options *options)
{
    const size_t width = options->width ? (size_t)options->width : DEFAULT_SIDE;
    const size_t height = options->height ? (size_t)options->height : width;
    const size_t supersampling = width * height <= MOST_PIXELS_AT_3X ? 3 : 2;
    return (bale_canvas){width * supersampling, height * supersampling, .supersampling = supersampling};
}

typedef struct {
    const bale_scene *scene;
    const bale_framing *framing;
    bool takes_widths;
    bale_tones tones;
    double world[6], seen[6];
    double points, segments, length, widest, widest_line;
} scene_extent;

static void widen(double range[2], double value)
{
    range[0] = BALE_MIN(value, range[0]);
    range[1] = BALE_MAX(value, range[1]);
}

static void include_point(scene_extent *s, const double *row)
{
    const bale_bounds *window = &s->framing->window;
    double point[3];
    for (size_t k = 0; k < 3; k++)
        point[k] = BALE_MIN(BALE_MAX(row[k], window->low[k]), window->high[k]);
    for (size_t k = 0; k < 3; k++) {
        widen(s->world + 2 * k, point[k]);
        widen(s->seen + 2 * k, bale_dot3(point, s->framing->axes[k]));
    }
}

static bale_status measure(void *context, const bale_rows *rows)
{
    scene_extent *s = context;
    const bale_framing *framing = s->framing;
    for (size_t i = 0; i < rows->count; i++) {
        const double *row = rows->numbers + i * s->scene->width;
        const double *before = rows->kind == BALE_LINES ? row - s->scene->width : NULL;
        const bool is_joined = before && !bale_starts_cell(s->scene, rows, i) && bale_is_finite3(before);
        if (!bale_is_finite3(row) ||
            (framing->has_window && rows->kind != BALE_POLYGONS &&
             !bale_clip_segment(&framing->window, is_joined ? before : row, row, (double[2]){0})))
            continue;
        const bool is_round = rows->kind == BALE_LINES ? s->takes_widths : bale_is_sphere(s->scene, rows, i);
        const double radius = framing->radius_at && is_round ? fabs(row[framing->radius_at]) : 0;
        include_point(s, row);
        s->widest = isfinite(radius) ? BALE_MAX(s->widest, radius) : s->widest;
        s->widest_line = rows->kind == BALE_LINES ? BALE_MAX(radius, s->widest_line) : s->widest_line;
        bale_include_tone(&s->tones, row);
        s->points++;
        if (is_joined) {
            const double step[] = {row[0] - before[0], row[1] - before[1], row[2] - before[2]};
            s->length += sqrt(bale_dot3(step, step));
            s->segments++;
        }
    }
    return BALE_OK;
}

/* Along one of the camera's axes. */
static void find_range_of_box(const bale_bounds *box, const double axis[3], double range[2])
{
    range[0] = range[1] = 0;
    for (size_t k = 0; k < 3; k++) {
        range[axis[k] < 0] += axis[k] * box->low[k];
        range[axis[k] >= 0] += axis[k] * box->high[k];
    }
}

static void aim_camera(bale_framing *framing, bool stands_on_z, const double degrees[2])
{
    enum { COS = 1, SIN };
    double round[3] = {degrees[0]};
    double above[3] = {degrees[1]};
    bale_operation_evaluate(BALE_OP_SINCOS, round);
    bale_operation_evaluate(BALE_OP_SINCOS, above);
    const double upright[3][3] = {{round[COS], 0, -round[SIN]},
                                  {round[SIN] * above[SIN], -above[COS], round[COS] * above[SIN]},
                                  {round[SIN] * above[COS], above[SIN], round[COS] * above[COS]}};
    for (size_t k = 0; k < 3; k++) {
        framing->axes[k][0] = upright[k][0];
        framing->axes[k][1] = stands_on_z ? -upright[k][2] : upright[k][1];
        framing->axes[k][2] = stands_on_z ? upright[k][1] : upright[k][2];
    }
}

/* Rounding leaves a plane figure that has been rolled over a little depth. */
static void face_if_flat(bale_framing *framing, bool stands_on_z, scene_extent *s)
{
    const bale_bounds world = bale_bounds_from(s->world);
    size_t flat = 2;
    while (bale_side(s->world, flat) > 1e-5 * bale_longest_side(&world))
        if (flat-- == 0)
            return;
    framing->is_flat = true;
    aim_camera(framing, stands_on_z, (double[]){flat == 0 ? 90 : 0, flat == (stands_on_z ? 2 : 1) ? 90 : 0});
    for (size_t k = 0; k < 3; k++)
        find_range_of_box(&world, framing->axes[k], s->seen + 2 * k);
}

/* In samples: lines leave room between their neighbours, and dots cover about a third of the picture. */
static double default_radius(const scene_extent *s, const bale_canvas *canvas)
{
    const double side = sqrt((double)canvas->width * (double)canvas->height);
    if (!s->scene->has_cells)
        return fmin(0.3 * side / sqrt(s->points), side / 160);
    const double length = s->length * s->framing->scale;
    if (!s->scene->is_fractal)
        return fmin(0.1 * side * side / length, side / 400);
    return s->segments > 0 ? fmin(0.2 * length / s->segments, side / 160) : 0;
}

/* A window is the view, with no margin. */
static void fit(scene_extent *s, const bale_canvas *canvas, double given_radius, bale_framing *framing)
{
    for (size_t k = 0; k < 2 && framing->has_window; k++)
        find_range_of_box(&framing->window, framing->axes[k], s->seen + 2 * k);
    const double sides[] = {(double)canvas->width, (double)canvas->height};
    const double margin = framing->has_window ? 0 : 2 * fmax(s->widest, given_radius);
    const double unit = fmax((bale_side(s->seen, 0) + margin) / sides[0], (bale_side(s->seen, 1) + margin) / sides[1]);
    /* Depths must fit the canvas's numbers, even for a line that is seen from its end. */
    const double deep_unit = (bale_side(s->seen, 2) + margin) * BALE_DEPTH_UNITS / INT32_MAX;
    framing->scale =
        isnormal(fmax(unit, deep_unit)) ? (framing->has_window ? 1 : SHARE_FILLED) / fmax(unit, deep_unit) : 1;
    framing->radius = given_radius > 0 ? given_radius * framing->scale : default_radius(s, canvas);
    for (size_t k = 0; k < 2; k++)
        framing->corner[k] = bale_middle(s->seen, k) - (sides[k] - 1) / 2 / framing->scale;
    const double depth = bale_side(s->seen, 2) * framing->scale;
    framing->shading.depth = fmax(depth, fmin(sides[0], sides[1]) / 2); /* so that what is shallow does not fade */
    framing->corner[2] = s->seen[5] - framing->shading.depth / framing->scale;
    framing->tones = s->tones;
    framing->has_widths = s->widest_line > 0;
}

/* Walls widen the view, but have no tones. */
static bale_status measure_walls(const bale_scene *walls, scene_extent *s)
{
    scene_extent own = *s;
    own.scene = walls;
    own.tones = bale_no_tones;
    BALE_TRY(walls->play(walls, (bale_row_reader){measure, &own}));
    memcpy(s->world, own.world, sizeof own.world);
    memcpy(s->seen, own.seen, sizeof own.seen);
    s->points = BALE_MAX(s->points, own.points > 0);
    return BALE_OK;
}

/* Sets its detail by the size of a pixel. Its tones and the length of its segments are taken from a few parts. */
static bale_status divide(scene_extent *s, const bale_export_options *options, const bale_canvas *canvas,
                          bale_framing *framing)
{
    const bale_scene *scene = s->scene;
    const double pixel = (double)canvas->supersampling / framing->scale;
    const double pixels =
        (double)(canvas->width * canvas->height) / (double)(canvas->supersampling * canvas->supersampling);
    double detail = DETAIL_IN_PIXELS * pixel;
    BALE_TRY(scene->parts->divide(scene, &detail, POINTS_PER_PIXEL * fmax(pixels, DEFAULT_SIDE * DEFAULT_SIDE),
                                  &framing->parts));
    if (detail > 4 * DETAIL_IN_PIXELS * pixel && options->detail == 0)
        bale_warn(bale_warner_of(options), scene->name,
                  "it is so dense that subtrees of up to %.0f pixels are drawn as one segment; a --detail under %.3g "
                  "shows more, and takes longer",
                  detail / pixel, detail);
    s->segments = s->length = 0;
    for (size_t part = 0; part < framing->parts; part += BALE_DIVIDE_UP(framing->parts, SAMPLED_PARTS))
        BALE_TRY(scene->parts->play(scene, part, (bale_row_reader){measure, s}));
    fit(s, canvas, options->radius, framing);
    return BALE_OK;
}

static bale_status measure_all(scene_extent *s, const bale_export_options *options, double *shortfall)
{
    const bale_scene *scene = s->scene;
    const bale_row_reader reader = {measure, s};
    if (scene->parts)
        return scene->parts->outline(scene, reader, shortfall);
    if (!options->all_frames)
        return scene->play(scene, reader);
    for (int64_t frame = 0; frame < scene->frame_count; frame++) {
        *scene->frame = frame;
        BALE_TRY(scene->play(scene, reader));
    }
    s->points /= scene->has_cells ? 1 : (double)scene->frame_count;
    return BALE_OK;
}

bale_status bale_frame_scene(const bale_scene *scene, const bale_export_options *options, const bale_canvas *canvas,
                             bale_framing *framing)
{
    bale_tones tones;
    BALE_TRY(bale_choose_tones(scene, options, &tones));
    *framing = (bale_framing){.radius_at = bale_radius_in_row(scene),
                              .has_window = options->has_window,
                              bale_window_of(scene, options),
                              .shading = {tones.colormap, .is_light = options->light}};
    aim_camera(framing, scene->stands_on_z,
               options->has_camera ? options->camera : (double[]){25, scene->stands_on_z ? 28 : 12});
    scene_extent s = {scene, framing, options->radius == 0, .tones = tones};
    for (size_t k = 0; k < 6; k++)
        s.world[k] = s.seen[k] = k % 2 ? -INFINITY : INFINITY;
    double shortfall = 0;
    BALE_TRY(measure_all(&s, options, &shortfall));
    if (scene->walls) {
        const bale_bounds turtles = bale_bounds_from(s.world);
        framing->walls = bale_scene_of_walls(scene->name, scene->walls, &turtles, &framing->wall_source);
        BALE_TRY(measure_walls(&framing->walls, &s));
    }
    if (s.points == 0 && !options->has_window)
        return bale_fail(BALE_EFILE, "%s has nothing to draw: it has no finite point, or none within its wall",
                         scene->name);
    if (s.points == 0) {
        bale_warn(bale_warner_of(options), scene->name, "nothing lies in the %s", "window");
        include_point(&s, framing->window.low);
    }
    if (!options->has_camera)
        face_if_flat(framing, scene->stands_on_z, &s);
    for (size_t k = 0; k < 4; k++)
        s.seen[k] += k % 2 ? shortfall / 2 : -shortfall / 2;
    fit(&s, canvas, options->radius, framing);
    BALE_TRY(scene->parts ? divide(&s, options, canvas, framing) : BALE_OK);
    const double side = sqrt((double)canvas->width * (double)canvas->height);
    const double balls = scene->has_cells ? fmin(s.points, 4 * s.length * framing->scale / framing->radius) : s.points;
    if (options->radius > 0 && framing->radius * sqrt(balls) > MOST_OVERLAP * side)
        return bale_fail(BALE_EARGUMENT, "with --radius %g, the picture would be covered thousands of times over",
                         options->radius);
    return BALE_OK;
}

bool bale_clip_to_window(const bale_framing *framing, const double *from, const double *to, bale_vertex ends[2])
{
    double shares[2];
    if (!bale_clip_segment(&framing->window, from, to, shares))
        return false;
    const bale_vertex a = ends[0];
    const bale_vertex b = ends[1];
    for (size_t end = 0; end < 2; end++) {
        const double t = shares[end];
        if (t != (double)end)
            ends[end] = (bale_vertex){a.x + t * (b.x - a.x), a.y + t * (b.y - a.y), a.z + t * (b.z - a.z),
                                      a.radius + t * (b.radius - a.radius), a.tone + t * (b.tone - a.tone)};
    }
    return true;
}

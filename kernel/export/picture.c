/* A scene as a PNG, in two passes. The first frames it: it finds the scale and offset at which the scene fills the
 * canvas, and the range of its tones. The second pass draws. */
#include "export/scene.h"

#include "base/host.h"
#include "base/tasks.h"
#include "export/forks.h"
#include "export/png.h"
#include "export/tones.h"
#include "export/walls.h"
#include "geom/operations.h"
#include "render/canvas.h"
#include "render/figure.h"
#include "simd/backend.h"

#include <math.h>
#include <stdlib.h>

typedef struct {
    double axes[3][3]; /* right, down, and toward the eye */
    double corner[3];  /* along those, of the canvas's first sample at the farthest depth */
    double scale;      /* samples to a unit */
    size_t radius_at;  /* in a row, or 0 */
    bool has_widths;   /* its lines have radii of their own, and do not use the next */
    double radius;     /* in samples */
    bale_tones tones;
    bale_shading shading;
} scene_framing;

#define SHARE_FILLED 0.94
#define MOST_OVERLAP 30.0 /* about 3,000 layers, which take a minute to draw */
#define THINNEST 0.72     /* a ball of that radius always covers a sample */

typedef struct {
    const bale_scene *scene;
    const scene_framing *framing;
    bale_tones tones;
    double world[6], seen[6];
    double points, segments, length, widest, widest_line;
} scene_extent;

static bool is_finite(const double *row) { return isfinite(row[0]) && isfinite(row[1]) && isfinite(row[2]); }

static void widen(double range[2], double value)
{
    range[0] = BALE_MIN(value, range[0]);
    range[1] = BALE_MAX(value, range[1]);
}

static bale_status measure(void *context, const bale_rows *rows)
{
    scene_extent *s = context;
    const scene_framing *framing = s->framing;
    for (size_t i = 0; i < rows->count; i++) {
        const double *row = rows->numbers + i * s->scene->width;
        if (!is_finite(row))
            continue;
        const bool is_round = rows->kind == BALE_LINES ? framing->has_widths : bale_is_sphere(s->scene, rows, i);
        const double radius = framing->radius_at && is_round ? fabs(row[framing->radius_at]) : 0;
        for (size_t k = 0; k < 3; k++) {
            widen(s->world + 2 * k, row[k]);
            widen(s->seen + 2 * k, bale_dot3(row, framing->axes[k]));
        }
        s->widest = isfinite(radius) ? BALE_MAX(s->widest, radius) : s->widest;
        s->widest_line = rows->kind == BALE_LINES ? BALE_MAX(radius, s->widest_line) : s->widest_line;
        bale_include_tone(&s->tones, row);
        s->points++;
        const double *before = rows->kind == BALE_LINES ? row - s->scene->width : NULL;
        if (before && !bale_starts_cell(s->scene, rows, i) && is_finite(before)) {
            const double step[] = {row[0] - before[0], row[1] - before[1], row[2] - before[2]};
            s->length += sqrt(bale_dot3(step, step));
            s->segments++;
        }
    }
    return BALE_OK;
}

static void aim_camera(scene_framing *framing, bool stands_on_z, const double degrees[2])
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
static void face_if_flat(scene_framing *framing, bool stands_on_z, scene_extent *s)
{
    const double size = fmax(fmax(bale_side(s->world, 0), bale_side(s->world, 1)), bale_side(s->world, 2));
    size_t flat = 2;
    while (bale_side(s->world, flat) > 1e-5 * size)
        if (flat-- == 0)
            return;
    aim_camera(framing, stands_on_z, (double[]){flat == 0 ? 90 : 0, flat == (stands_on_z ? 2 : 1) ? 90 : 0});
    for (size_t k = 0; k < 3; k++) {
        double ends[2] = {0};
        for (size_t axis = 0; axis < 6; axis++)
            ends[axis % 2] += framing->axes[k][axis / 2] * s->world[axis];
        s->seen[2 * k] = fmin(ends[0], ends[1]);
        s->seen[2 * k + 1] = fmax(ends[0], ends[1]);
    }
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

static void fit(const scene_extent *s, const bale_canvas *canvas, double given_radius, scene_framing *framing)
{
    const double sides[] = {(double)canvas->width, (double)canvas->height};
    const double margin = 2 * fmax(s->widest, given_radius);
    const double unit = fmax((bale_side(s->seen, 0) + margin) / sides[0], (bale_side(s->seen, 1) + margin) / sides[1]);
    /* Depths must fit the canvas's numbers, even for a line that is seen from its end. */
    const double deep_unit = (bale_side(s->seen, 2) + margin) * BALE_DEPTH_UNITS / INT32_MAX;
    framing->scale = isnormal(fmax(unit, deep_unit)) ? SHARE_FILLED / fmax(unit, deep_unit) : 1;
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

/* Goes through the scene once, and makes that of any walls. */
static bale_status frame_scene(const bale_scene *scene, const bale_export_options *options, const bale_canvas *canvas,
                               scene_framing *framing, bale_scene *walls, bale_wall_source *wall_source)
{
    bale_tones tones;
    BALE_TRY(bale_choose_tones(scene, options->color, &tones));
    *framing = (scene_framing){.radius_at = bale_radius_in_row(scene),
                               .has_widths = options->radius == 0,
                               .shading = {.is_plant = tones.is_plant, .is_light = options->light}};
    aim_camera(framing, scene->stands_on_z,
               options->has_camera ? options->camera : (double[]){25, scene->stands_on_z ? 28 : 12});
    scene_extent s = {scene, framing, .tones = tones};
    for (size_t k = 0; k < 6; k++)
        s.world[k] = s.seen[k] = k % 2 ? -INFINITY : INFINITY;
    BALE_TRY(scene->play(scene, (bale_row_reader){measure, &s}));
    if (scene->walls) {
        const bale_bounds turtles = {{s.world[0], s.world[2], s.world[4]}, {s.world[1], s.world[3], s.world[5]}};
        *walls = bale_scene_of_walls(scene->name, scene->walls, &turtles, wall_source);
        BALE_TRY(measure_walls(walls, &s));
    }
    if (s.points == 0)
        return bale_fail(BALE_EFILE, "%s has no finite point to draw", scene->name);
    if (!options->has_camera)
        face_if_flat(framing, scene->stands_on_z, &s);
    fit(&s, canvas, options->radius, framing);
    const double side = sqrt((double)canvas->width * (double)canvas->height);
    const double balls = scene->has_cells ? fmin(s.points, 4 * s.length * framing->scale / framing->radius) : s.points;
    if (options->radius > 0 && framing->radius * sqrt(balls) > MOST_OVERLAP * side)
        return bale_fail(BALE_EARGUMENT, "with --radius %g, the picture would be covered thousands of times over",
                         options->radius);
    return BALE_OK;
}

/* False if the row's position is not finite. */
static bool project_row(const scene_framing *framing, const double *row, bale_vertex *vertex)
{
    double place[3];
    for (size_t k = 0; k < 3; k++)
        place[k] = (bale_dot3(row, framing->axes[k]) - framing->corner[k]) * framing->scale;
    const double radius = framing->has_widths ? fabs(row[framing->radius_at]) * framing->scale : framing->radius;
    *vertex = (bale_vertex){place[0], place[1], place[2], isfinite(radius) && radius > THINNEST ? radius : THINNEST,
                            bale_tone_of(&framing->tones, row)};
    return is_finite(place);
}

enum { DEFAULT_SIDE = 1024, MOST_PIXELS_AT_3X = 2048 * 2048, ROWS_PER_TASK = 2048 };

typedef struct {
    const bale_scene *scene;
    bale_canvas canvas;
    scene_framing framing;
    int threads;
    const bale_rows *rows;
    bale_forks forks;
    bool *bends; /* by row, for lines with widths: whether the segment that ends there bends from the one before */
} painter;

/* In a huge curve, nearly every segment stays within a box that is too small to see. */
static bool is_unseen(const bale_vertex *from, const bale_vertex *to)
{
    const double scale = to->radius > 4 ? 4 / to->radius : 1;
    return (int64_t)(from->x * scale) == (int64_t)(to->x * scale) &&
           (int64_t)(from->y * scale) == (int64_t)(to->y * scale) &&
           (int64_t)(from->z * scale) == (int64_t)(to->z * scale);
}

static void paint_lines(const painter *p, size_t first, size_t end)
{
    const size_t width = p->scene->width;
    bale_vertex from;
    bool has_from = project_row(&p->framing, p->rows->numbers + first * width - width, &from);
    for (size_t i = first; i < end; i++) {
        bale_vertex to;
        const bool has_to = project_row(&p->framing, p->rows->numbers + i * width, &to);
        const bool starts = !has_from || bale_starts_cell(p->scene, p->rows, i);
        if (has_to && p->framing.has_widths &&
            BALE_MAX(starts ? 0 : from.radius, to.radius) >= BALE_LEAST_ROUND_RADIUS) {
            if (!starts)
                bale_draw_cone(&p->canvas, &from, &to);
            if (!starts && p->bends[i])
                bale_draw_tube(&p->canvas, &from, &from);
        } else if (has_to && (starts || !is_unseen(&from, &to) || to.radius > from.radius)) {
            bale_draw_tube(&p->canvas, starts ? &to : &from, &to);
        }
        from = to;
        has_from = has_to;
    }
}

/* The polygons that start in the range. */
static bale_status paint_polygons(const painter *p, size_t first, size_t end)
{
    scene_framing thin = p->framing;
    thin.radius = 0;
    for (size_t start = first; start < end; start++) {
        if (!bale_starts_cell(p->scene, p->rows, start))
            continue;
        const size_t count = bale_count_vertices(p->scene, p->rows, start);
        thin.has_widths = count == 1 && thin.radius_at;
        bale_vertex *vertices = calloc(count, sizeof *vertices);
        if (!vertices)
            return bale_out_of_memory();
        bool all_finite = true;
        for (size_t i = 0; i < count; i++)
            all_finite &= project_row(&thin, p->rows->numbers + (start + i) * p->scene->width, &vertices[i]);
        if (all_finite && count == 1)
            bale_draw_tube(&p->canvas, vertices, vertices);
        const bale_status status = all_finite && count > 1 ? bale_fill_polygon(&p->canvas, vertices, count) : BALE_OK;
        free(vertices);
        BALE_TRY(status);
    }
    return BALE_OK;
}

static bale_status paint_some(void *context, size_t task, int thread)
{
    (void)thread;
    const painter *p = context;
    const size_t first = task * ROWS_PER_TASK;
    const size_t end = BALE_MIN(first + ROWS_PER_TASK, p->rows->count);
    if (p->rows->kind == BALE_POLYGONS)
        return paint_polygons(p, first, end);
    if (p->rows->kind == BALE_LINES)
        paint_lines(p, first, end);
    for (size_t i = first; i < end && p->rows->kind == BALE_DOTS; i++) {
        bale_vertex dot;
        if (project_row(&p->framing, p->rows->numbers + i * p->scene->width, &dot))
            bale_draw_tube(&p->canvas, &dot, &dot);
    }
    return BALE_OK;
}

static bale_status find_bends(painter *p)
{
    free(p->bends);
    if (!(p->bends = calloc(p->rows->count, sizeof *p->bends)))
        return bale_out_of_memory();
    for (size_t i = 0; i < p->rows->count; i++) {
        BALE_TRY(bale_follow_lines(&p->forks, p->scene, p->rows, i));
        const double *before = p->forks.before.direction;
        p->bends[i] = bale_largest3(before) > 0 && bale_dot3(before, p->forks.now.direction) < BALE_STRAIGHT;
    }
    return BALE_OK;
}

static bale_status paint(void *context, const bale_rows *rows)
{
    painter *p = context;
    p->rows = rows;
    BALE_TRY(p->framing.has_widths && rows->kind == BALE_LINES ? find_bends(p) : BALE_OK);
    return bale_parallel_for(BALE_DIVIDE_UP(rows->count, ROWS_PER_TASK), p->threads, paint_some, p);
}

static bale_status draw(painter *p, const bale_export_options *options, const bale_bitmap *bitmap, const char *output)
{
    bale_scene walls = {0};
    bale_wall_source wall_source;
    BALE_TRY(frame_scene(p->scene, options, &p->canvas, &p->framing, &walls, &wall_source));
    BALE_TRY(p->scene->play(p->scene, (bale_row_reader){paint, p}));
    if (walls.play) {
        painter sheer = *p;
        sheer.scene = &walls;
        sheer.canvas.is_sheer = true;
        sheer.framing.tones = bale_no_tones;
        BALE_TRY(walls.play(&walls, (bale_row_reader){paint, &sheer}));
    }
    BALE_TRY(bale_shade(&p->canvas, &p->framing.shading, bitmap->pixels));
    return bale_write_png(output, bitmap);
}

bale_status bale_write_picture(const bale_scene *scene, const char *output, const bale_export_options *options)
{
    const size_t width = options->width ? (size_t)options->width : DEFAULT_SIDE;
    const size_t height = options->height ? (size_t)options->height : width;
    BALE_TRY(bale_check_export(options));
    const size_t supersampling = width * height <= MOST_PIXELS_AT_3X ? 3 : 2;
    painter p = {scene,
                 {width * supersampling, height * supersampling, .supersampling = supersampling},
                 .threads = options->threads ? options->threads : bale_default_threads()};
    BALE_TRY(bale_check_run(scene->precision, p.threads));
    p.canvas.samples = calloc(p.canvas.width * p.canvas.height, sizeof *p.canvas.samples);
    const bale_bitmap bitmap = {width, height, true, calloc(width * height, 3)};
    const bale_status status =
        p.canvas.samples && bitmap.pixels ? draw(&p, options, &bitmap, output) : bale_out_of_memory();
    bale_forks_free(&p.forks);
    free(p.bends);
    free(p.canvas.samples);
    free(bitmap.pixels);
    return status;
}

/* A scene as a PNG, or each of its frames as one. */
#include "export/picture/framing.h"

#include "base/host.h"
#include "base/paths.h"
#include "base/tasks.h"
#include "export/forks.h"
#include "export/png.h"
#include "render/figure.h"
#include "simd/backend.h"

#include <inttypes.h>
#include <stdlib.h>

#define FRAME_NAME "%s.%04" PRId64 ".png"

enum { ROWS_PER_TASK = 2048 };

typedef struct {
    const bale_scene *scene;
    bale_canvas canvas;
    bale_framing framing;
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

static void paint_segment(const painter *p, size_t row, const bale_vertex ends[2], bool starts)
{
    if (p->framing.has_widths && BALE_MAX(ends[0].radius, ends[1].radius) >= BALE_LEAST_ROUND_RADIUS) {
        if (!starts)
            bale_draw_cone(&p->canvas, &ends[0], &ends[1]);
        if (!starts && p->bends[row])
            bale_draw_tube(&p->canvas, &ends[0], &ends[0]);
    } else if (starts || !is_unseen(&ends[0], &ends[1]) || ends[1].radius > ends[0].radius) {
        bale_draw_tube(&p->canvas, &ends[0], &ends[1]);
    }
}

/* Dots too, which are like the starts of lines. */
static void paint_lines(const painter *p, size_t first, size_t end)
{
    const size_t width = p->scene->width;
    const bool are_lines = p->rows->kind == BALE_LINES;
    bale_vertex from = {0};
    bool has_from = are_lines && bale_project_row(&p->framing, p->rows->numbers + first * width - width, &from);
    for (size_t i = first; i < end; i++) {
        const double *row = p->rows->numbers + i * width;
        bale_vertex to;
        const bool has_to = bale_project_row(&p->framing, row, &to);
        const bool starts = !has_from || bale_starts_cell(p->scene, p->rows, i);
        bale_vertex ends[] = {starts ? to : from, to};
        if (has_to &&
            (!p->framing.has_window || bale_clip_to_window(&p->framing, starts ? row : row - width, row, ends)))
            paint_segment(p, i, ends, starts);
        from = to;
        has_from = has_to && are_lines;
    }
}

/* The polygons that start in the range. */
static bale_status paint_polygons(const painter *p, size_t first, size_t end)
{
    bale_framing thin = p->framing;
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
            all_finite &= bale_project_row(&thin, p->rows->numbers + (start + i) * p->scene->width, &vertices[i]);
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
    paint_lines(p, first, end);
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

/* With a painter of its own, which follows the forks of these rows. */
static bale_status play_into(painter p, size_t part)
{
    const bale_row_reader reader = {paint, &p};
    const bale_status status =
        p.scene->parts ? p.scene->parts->play(p.scene, part, reader) : p.scene->play(p.scene, reader);
    bale_forks_free(&p.forks);
    free(p.bends);
    return status;
}

static bale_status paint_part(void *context, size_t part, int thread)
{
    (void)thread;
    painter alone = *(const painter *)context;
    alone.threads = 1;
    return play_into(alone, part);
}

static bale_status draw(painter *p, const bale_bitmap *bitmap, const char *output)
{
    BALE_TRY(p->scene->parts ? bale_parallel_for(p->framing.parts, p->threads, paint_part, p) : play_into(*p, 0));
    if (p->framing.walls.play) {
        painter sheer = *p;
        sheer.scene = &p->framing.walls;
        sheer.canvas.is_sheer = true;
        sheer.framing.tones = bale_no_tones;
        BALE_TRY(play_into(sheer, 0));
    }
    BALE_TRY(bale_shade(&p->canvas, &p->framing.shading, p->threads, bitmap->pixels));
    return bale_write_png(output, bitmap);
}

/* Every name is checked before any is written. */
static bale_status draw_frames(painter *p, const bale_bitmap *bitmap, const char *stem, bool force)
{
    const int64_t count = p->scene->frame_count;
    for (int64_t i = 0; i < 2 * count; i++) {
        char *path = bale_format(FRAME_NAME, stem, *p->scene->frame = i < count ? i : i - count);
        if (!path)
            return bale_out_of_memory();
        if (i > count)
            memset(p->canvas.samples, 0, p->canvas.width * p->canvas.height * sizeof *p->canvas.samples);
        const bale_status status = i < count ? bale_check_target(path, p->scene->name, force) : draw(p, bitmap, path);
        free(path);
        BALE_TRY(status);
    }
    if (force) /* those of a longer series would end up in the movie */
        bale_remove_numbered(FRAME_NAME, stem, count);
    return BALE_OK;
}

static bale_status frame_and_draw(painter *p, const bale_bitmap *bitmap, const char *output,
                                  const bale_export_options *options)
{
    BALE_TRY(bale_frame_scene(p->scene, options, &p->canvas, &p->framing));
    if (!options->all_frames)
        return draw(p, bitmap, output);
    char *stem = strndup(output, strlen(output) - (bale_ends_with(output, ".png") ? strlen(".png") : 0));
    const bale_status status = stem ? draw_frames(p, bitmap, stem, options->force) : bale_out_of_memory();
    free(stem);
    return status;
}

bale_status bale_write_picture(const bale_scene *scene, const char *output, const bale_export_options *options)
{
    BALE_TRY(bale_check_export(options));
    if (options->all_frames && !scene->frame)
        return bale_fail(BALE_EARGUMENT, "--all-frames needs the file of a swarm, or of a run with --growth");
    painter p = {scene, bale_canvas_for(options),
                 .threads = options->threads ? options->threads : bale_default_threads()};
    BALE_TRY(bale_check_run(scene->precision, p.threads));
    const size_t width = p.canvas.width / p.canvas.supersampling;
    const size_t height = p.canvas.height / p.canvas.supersampling;
    p.canvas.samples = calloc(p.canvas.width * p.canvas.height, sizeof *p.canvas.samples);
    const bale_bitmap bitmap = {width, height, true, calloc(width * height, 3)};
    const bale_status status =
        p.canvas.samples && bitmap.pixels ? frame_and_draw(&p, &bitmap, output, options) : bale_out_of_memory();
    free(p.canvas.samples);
    free(bitmap.pixels);
    return status;
}

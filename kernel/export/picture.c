/* A scene as a PNG. It is gone through twice: to frame it, and to draw it. */
#include "export/framing.h"

#include "base/host.h"
#include "base/tasks.h"
#include "export/png.h"
#include "simd/backend.h"

#include <math.h>
#include <stdlib.h>

enum { USUAL_SIDE = 1024, MOST_FINE_PIXELS = 2048 * 2048, ROWS_PER_TASK = 2048 };

typedef struct {
    const bale_scene *scene;
    bale_canvas canvas;
    bale_framing framing;
    int threads;
    const bale_rows *rows;
} painter;

/* Of a huge curve, nearly every segment stays within a box that is too small to see. */
static bool is_unseen(const bale_dab *from, const bale_dab *to)
{
    const double fineness = to->radius > 4 ? 4 / to->radius : 1;
    return (int64_t)(from->x * fineness) == (int64_t)(to->x * fineness) &&
           (int64_t)(from->y * fineness) == (int64_t)(to->y * fineness) &&
           (int64_t)(from->z * fineness) == (int64_t)(to->z * fineness);
}

static void paint_lines(const painter *p, size_t first, size_t end)
{
    const size_t width = p->scene->width;
    bale_dab from;
    bool has_from = bale_dab_of(&p->framing, p->rows->numbers + first * width - width, &from);
    for (size_t i = first; i < end; i++) {
        bale_dab to;
        const bool has_to = bale_dab_of(&p->framing, p->rows->numbers + i * width, &to);
        if (has_to && (!has_from || bale_starts_cell(p->scene, p->rows, i)))
            bale_draw_tube(&p->canvas, &to, &to);
        else if (has_to && (!is_unseen(&from, &to) || to.radius > from.radius))
            bale_draw_tube(&p->canvas, &from, &to);
        from = to;
        has_from = has_to;
    }
}

/* Those that start in the range. */
static bale_status paint_polygons(const painter *p, size_t first, size_t end)
{
    bale_framing thin = p->framing;
    thin.radius_at = 0;
    thin.radius = 0;
    for (size_t start = first; start < end; start++) {
        if (!bale_starts_cell(p->scene, p->rows, start))
            continue;
        const size_t count = bale_count_vertices(p->scene, p->rows, start);
        bale_dab *vertices = calloc(count, sizeof *vertices);
        if (!vertices)
            return bale_out_of_memory();
        bool is_finite = true;
        for (size_t i = 0; i < count; i++)
            is_finite &= bale_dab_of(&thin, p->rows->numbers + (start + i) * p->scene->width, &vertices[i]);
        const bale_status status = is_finite ? bale_fill_polygon(&p->canvas, vertices, count) : BALE_OK;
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
        bale_dab dot;
        if (bale_dab_of(&p->framing, p->rows->numbers + i * p->scene->width, &dot))
            bale_draw_tube(&p->canvas, &dot, &dot);
    }
    return BALE_OK;
}

static bale_status paint(void *context, const bale_rows *rows)
{
    painter *p = context;
    p->rows = rows;
    return bale_share_out(BALE_DIVIDE_UP(rows->count, ROWS_PER_TASK), p->threads, paint_some, p);
}

static bale_status draw(painter *p, const bale_export_options *options, const bale_bitmap *bitmap, const char *output)
{
    BALE_TRY(bale_frame_scene(p->scene, options, &p->canvas, &p->framing));
    BALE_TRY(p->scene->play(p->scene, (bale_row_reader){paint, p}));
    BALE_TRY(bale_shade(&p->canvas, &p->framing.look, bitmap->pixels));
    return bale_write_png(output, bitmap);
}

bale_status bale_write_picture(const bale_scene *scene, const char *output, const bale_export_options *options)
{
    const size_t width = options->width ? (size_t)options->width : USUAL_SIDE;
    const size_t height = options->height ? (size_t)options->height : width;
    BALE_TRY(bale_check_export(options));
    const size_t fineness = width * height <= MOST_FINE_PIXELS ? 3 : 2;
    painter p = {scene,
                 {width * fineness, height * fineness, .fineness = fineness},
                 .threads = options->threads ? options->threads : bale_default_threads()};
    BALE_TRY(bale_check_run(scene->precision, p.threads));
    p.canvas.samples = calloc(p.canvas.width * p.canvas.height, sizeof *p.canvas.samples);
    const bale_bitmap bitmap = {width, height, true, calloc(width * height, 3)};
    const bale_status status =
        p.canvas.samples && bitmap.pixels ? draw(&p, options, &bitmap, output) : bale_out_of_memory();
    free(p.canvas.samples);
    free(bitmap.pixels);
    return status;
}

/* The scene of a fractal, whose pieces come from a file or from the engine. */
#include "export/scene.h"

#include "base/paths.h"
#include "fractal/fractal.h"
#include "io/stored_fractal.h"

#include <stdlib.h>

typedef struct {
    const bale_fractal *fractal; /* or else the next three */
    bale_h5 h5;
    const bale_file_info *info;
    bale_division division;
    bool has_radius, has_depth, has_color, has_parent;
} source;

typedef struct {
    double number, depth, color, parent;
} cell;

typedef struct {
    const bale_scene *scene;
    bale_row_reader reader;
    bale_cell_kind kind;
    double *numbers; /* after the row of the last point of a line */
    size_t count, room;
    cell cells[2]; /* the latest line and polygon */
} gatherer;

static bale_status hand_over(gatherer *g)
{
    const size_t width = g->scene->width;
    const bale_rows rows = {g->kind, g->count, g->numbers + width};
    BALE_TRY(g->count > 0 ? g->reader.take(g->reader.context, &rows) : BALE_OK);
    if (g->kind == BALE_LINES)
        memmove(g->numbers, g->numbers + g->count * width, width * sizeof *g->numbers);
    g->count = 0;
    return BALE_OK;
}

static bale_status make_room(gatherer *g, bale_cell_kind kind, bool starts_cell)
{
    if (kind != g->kind || (g->count >= BALE_ROWS_AT_ONCE && (starts_cell || kind == BALE_LINES)))
        BALE_TRY(hand_over(g));
    g->kind = kind;
    if (g->count + 1 < g->room)
        return BALE_OK;
    double *numbers = reallocarray(g->numbers, 2 * g->room, g->scene->width * sizeof *numbers);
    if (!numbers)
        return bale_out_of_memory();
    g->numbers = numbers;
    g->room *= 2;
    return BALE_OK;
}

static void add_row(gatherer *g, const bale_piece *piece, size_t point, uint64_t index)
{
    const source *s = g->scene->source;
    const cell *own = &g->cells[piece->polygons];
    const bale_precision precision = g->scene->precision;
    double *next = g->numbers + ++g->count * g->scene->width;
    for (size_t k = 0; k < 3; k++)
        *next++ = bale_real_get(piece->arrays.points, precision, 3 * point + k);
    *next++ = own->number;
    *next++ = piece->arrays.index ? (double)piece->arrays.index[point] : (double)index;
    if (s->has_radius)
        *next++ = bale_real_get(piece->arrays.radius, precision, point);
    if (s->has_depth)
        *next++ = own->depth;
    if (s->has_color)
        *next++ = own->color;
    if (s->has_parent)
        *next = own->parent;
}

static bale_status take_piece(void *context, const bale_piece *piece)
{
    gatherer *g = context;
    const bale_drawing *arrays = &piece->arrays;
    for (size_t point = 0, cells = 0; point < piece->point_count || cells < piece->cell_count; point++) {
        const size_t before = cells;
        for (; cells < piece->cell_count && (uint64_t)arrays->starts[cells] <= piece->first_point + point; cells++)
            g->cells[piece->polygons] =
                (cell){(double)(piece->first_cell + cells), arrays->depth ? arrays->depth[cells] : 0,
                       arrays->color ? arrays->color[cells] : 0, arrays->parent ? (double)arrays->parent[cells] : -1};
        if (point >= piece->point_count)
            continue;
        BALE_TRY(make_room(g, piece->polygons ? BALE_POLYGONS : BALE_LINES, cells > before));
        add_row(g, piece, point, piece->polygons ? 0 : piece->first_segment + point + 1 - cells);
    }
    return BALE_OK;
}

static bale_status play(const bale_scene *scene, bale_row_reader reader)
{
    source *s = scene->source;
    gatherer g = {scene, reader, BALE_LINES, calloc(2, scene->width * sizeof(double)), .room = 2};
    if (!g.numbers)
        return bale_out_of_memory();
    g.numbers[BALE_CELL_IN_ROW] = -1;
    const bale_fractal_sink sink = {&g, .take = take_piece};
    bale_status status =
        s->fractal ? bale_draw_in_order(s->fractal, &sink) : bale_replay_fractal(&s->h5, s->info, &s->division, &sink);
    if (status == BALE_OK)
        status = hand_over(&g);
    free(g.numbers);
    return status;
}

static bale_scene scene_of(const char *name, bale_precision precision, source *s)
{
    bale_scene scene = {
        name,         precision,  .is_fractal = true, .has_cells = true, .width = BALE_FIRST_FIELD_IN_ROW,
        .play = play, .source = s};
    bale_add_scene_field(&scene, "index", 1, BALE_AS_DOUBLE);
    if (s->has_radius)
        bale_add_scene_field(&scene, "radius", 1, BALE_AS_REAL);
    if (s->has_depth)
        bale_add_scene_field(&scene, "depth", 1, BALE_AS_INT32);
    if (s->has_color)
        bale_add_scene_field(&scene, "color", 1, BALE_AS_INT32);
    if (s->has_parent)
        bale_add_scene_field(&scene, "parent", 1, BALE_AS_DOUBLE);
    return scene;
}

bale_status bale_export_stored_fractal(const char *path, const bale_file_info *info, const char *output,
                                       const bale_export_options *options, bale_scene_writer *write)
{
    source s = {.info = info,
                .has_radius = bale_has_name(info->fields, "radius"),
                .has_depth = bale_has_name(info->fields, "depth"),
                .has_color = bale_has_name(info->fields, "color"),
                .has_parent = bale_has_name(info->fields, "parent")};
    const bale_scene scene = scene_of(path, info->precision, &s);
    bale_h5_open(&s.h5, path);
    bale_read_division(&s.h5, info, &s.division);
    const bale_status status = s.h5.status == BALE_OK ? write(&scene, output, options) : s.h5.status;
    bale_division_free(&s.division);
    return bale_h5_close_after(&s.h5, status);
}

bale_status bale_fractal_export_png(const bale_fractal *fractal, const char *output, const bale_export_options *options)
{
    if (!fractal || !output)
        return bale_null_argument();
    const bale_export_options chosen = options ? *options : (bale_export_options){0};
    const bale_fractal_plan *plan = &fractal->plan;
    const char *name = fractal->rules.system.grammar->source.name;
    if (chosen.has_frame || chosen.trails)
        return bale_refuse_frames();
    BALE_TRY(bale_check_target(output, name, chosen.force));
    source s = {fractal, .has_radius = plan->has_radius, .has_depth = plan->deepest > 0, .has_color = plan->has_color};
    const bale_scene scene = scene_of(name, plan->precision, &s);
    return bale_write_picture(&scene, output, &chosen);
}

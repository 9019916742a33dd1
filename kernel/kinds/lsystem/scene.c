/* The scene of a fractal, for an export. Its pieces come from a file, or are drawn on demand. */
#include "export/scene.h"

#include "base/paths.h"
#include "kinds/lsystem/file.h"
#include "kinds/lsystem/kind.h"
#include "lsystem/fractal.h"

#include <stdlib.h>

typedef struct {
    const bale_fractal *fractal; /* or else the next three */
    bale_h5 h5;
    const bale_file_info *info;
    bale_division division;
    bool has[BALE_ARRAY_COUNT];
} source;

typedef struct {
    double number, fields[BALE_ARRAY_COUNT];
} cell;

typedef struct {
    const bale_scene *scene;
    bale_row_reader reader;
    bale_cell_kind kind;
    double *numbers; /* after the row of the last point of a line */
    size_t count, room;
    cell cells[2]; /* the latest line and polygon */
} gatherer;

static bale_status flush_rows(gatherer *g)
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
        BALE_TRY(flush_rows(g));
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

static double number_in(const bale_piece *piece, bale_precision precision, bale_array which, size_t row)
{
    const void *array = bale_array_in(&piece->arrays, which);
    switch (bale_array_types[which].item_size) {
    case sizeof(int32_t): return ((const int32_t *)array)[row];
    case sizeof(int64_t): return (double)((const int64_t *)array)[row];
    default: return bale_real_get(array, precision, row);
    }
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
    for (bale_array which = BALE_ARRAY_RADIUS; which < BALE_ARRAY_LINE_OFFSETS; which++)
        if (s->has[which])
            *next++ = bale_is_by_cell(which) ? own->fields[which] : number_in(piece, precision, which, point);
}

static bale_status take_piece(void *context, const bale_piece *piece)
{
    gatherer *g = context;
    const bale_drawing *arrays = &piece->arrays;
    for (size_t point = 0, cells = 0; point < piece->point_count || cells < piece->cell_count; point++) {
        const size_t before = cells;
        for (; cells < piece->cell_count && (uint64_t)arrays->starts[cells] <= piece->first_point + point; cells++) {
            cell *own = &g->cells[piece->polygons];
            own->number = (double)(piece->first_cell + cells);
            for (bale_array which = 0; which < BALE_ARRAY_LINE_OFFSETS; which++)
                if (bale_is_by_cell(which) && bale_array_in(arrays, which))
                    own->fields[which] = number_in(piece, g->scene->precision, which, cells);
        }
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
        status = flush_rows(&g);
    free(g.numbers);
    return status;
}

static bale_scene scene_of(const char *name, bale_precision precision, source *s)
{
    bale_scene scene = {
        name,         precision,  .is_fractal = true, .has_cells = true, .width = BALE_FIRST_FIELD_IN_ROW,
        .play = play, .source = s};
    bale_add_scene_field(&scene, "index", 1, BALE_AS_DOUBLE);
    static const bale_number_type by_size[] = {BALE_AS_REAL, [sizeof(int32_t)] = BALE_AS_INT32,
                                               [sizeof(int64_t)] = BALE_AS_DOUBLE};
    for (bale_array which = BALE_ARRAY_RADIUS; which < BALE_ARRAY_LINE_OFFSETS; which++) {
        const bale_array_type *type = &bale_array_types[which];
        s->has[which] = which != BALE_ARRAY_INDEX && (s->fractal ? bale_draws_array(&s->fractal->plan, NULL, which)
                                                                 : bale_has_name(s->info->fields, type->name));
        if (s->has[which])
            bale_add_scene_field(&scene, type->name, 1, by_size[type->item_size]);
    }
    return scene;
}

bale_status bale_export_stored_fractal(const char *path, const bale_file_info *info, const char *output,
                                       const bale_export_options *options, bale_scene_writer *write)
{
    if (options->has_frame || options->trails)
        return bale_refuse_frames();
    BALE_TRY(bale_check_finished(path, info));
    source s = {.info = info};
    const bale_scene scene = scene_of(path, info->precision, &s);
    bale_open_fractal(&s.h5, path, info, &s.division);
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
    source s = {.fractal = fractal};
    const bale_scene scene = scene_of(name, plan->precision, &s);
    return bale_write_picture(&scene, output, &chosen);
}

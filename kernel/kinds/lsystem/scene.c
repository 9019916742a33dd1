/* The scene of a fractal, for an export. Its pieces come from a file, or are drawn on demand. */
#include "export/scene.h"

#include "base/paths.h"
#include "kinds/lsystem/file.h"
#include "kinds/lsystem/kind.h"
#include "lsystem/selection/selector.h"
#include "render/figure.h"
#include "store/provenance.h"

#include <float.h>
#include <stdlib.h>

enum { FEW_POINTS = 1 << 22, FEW_TASKS = 8 }; /* which are quick to draw twice, on one thread */

typedef struct {
    const bale_fractal *fractal; /* for a file, it has only a plan */
    bool has[BALE_ARRAY_COUNT];
    bale_selection selection;
    bale_drawing_tasks tasks;
    /* Of a file. */
    const bale_file_info *info;
    bale_h5 h5;
    bale_division division;
    int64_t frame;
    bool has_rows;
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
    source *s = g->scene->source;
    if (s->info) /* which only one thread plays */
        s->has_rows |= g->count > 0;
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

static bool selects(const bale_selection *selection) { return bale_has_window(selection) || selection->detail > 0; }

static bale_status replay(source *s, const bale_fractal_sink *sink)
{
    const bale_share parts = s->info->growth ? (bale_share){(uint64_t)s->frame, s->division.count} : bale_sole_share;
    return bale_replay_parts(&s->h5, s->info, &s->division, parts, sink);
}

/* Of a task, or else of the file. */
static bale_status select_into(source *s, const bale_drawing_tasks *tasks, size_t task, const bale_fractal_sink *sink)
{
    bale_selector selector;
    const bale_draw_job job = {s->fractal, .sink = sink};
    bale_status status = bale_selector_open(&selector, tasks ? &tasks->selection : &s->selection, &job, (bale_piece){0},
                                            (bale_piece){.polygons = true});
    if (status == BALE_OK)
        status = tasks ? bale_select_task(&selector, tasks, task)
                       : replay(s, &(bale_fractal_sink){&selector, .take = bale_select_piece});
    return bale_selector_close(&selector, status, (double[6]){0});
}

static bale_status draw_into(source *s, bool is_task, size_t task, bale_fractal_sink sink)
{
    const bale_drawing_tasks *tasks = &s->tasks;
    sink.index = is_task && selects(&tasks->selection);
    if (is_task)
        return sink.index ? select_into(s, tasks, task, &sink)
                          : bale_draw_task(tasks, task, &(bale_drawing_reader){.sink = sink});
    if (!s->info)
        return bale_draw_in_order(s->fractal, &sink);
    sink.index = selects(&s->selection);
    return sink.index ? select_into(s, NULL, 0, &sink) : replay(s, &sink);
}

/* One task, or the whole. */
static bale_status gather(const bale_scene *scene, bool is_task, size_t task, bale_row_reader reader)
{
    gatherer g = {scene, reader, BALE_LINES, calloc(2, scene->width * sizeof(double)), .room = 2};
    if (!g.numbers)
        return bale_out_of_memory();
    g.numbers[BALE_CELL_IN_ROW] = -1;
    bale_status status = draw_into(scene->source, is_task, task, (bale_fractal_sink){&g, .take = take_piece});
    if (status == BALE_OK)
        status = flush_rows(&g);
    free(g.numbers);
    return status;
}

static bale_status play(const bale_scene *scene, bale_row_reader reader) { return gather(scene, false, 0, reader); }

static bale_status play_part(const bale_scene *scene, size_t part, bale_row_reader reader)
{
    return gather(scene, true, part, reader);
}

static bale_status plan_tasks(source *s, double detail, double most)
{
    bale_selection selection = s->selection;
    selection.detail = detail;
    bale_tasks_free(&s->tasks);
    return bale_plan_tasks(s->fractal, &selection, most, &s->tasks);
}

static bale_status plan_no_more_than(source *s, double detail, double most)
{
    BALE_TRY(plan_tasks(s, detail, most));
    return s->tasks.points > most ? plan_tasks(s, s->tasks.fitting_detail, most) : BALE_OK;
}

/* Only instancing gains by leaving out detail. One that is asked for is taken as it is. */
static bale_status divide(const bale_scene *scene, double *detail, double most, size_t *count)
{
    const double hours_of_work = 1e11;
    source *s = scene->source;
    BALE_TRY(plan_tasks(s, s->selection.detail, hours_of_work));
    if (s->selection.detail == 0 && s->tasks.is_pruned && (double)s->fractal->plan.points > most)
        BALE_TRY(plan_no_more_than(s, *detail, most));
    if (s->tasks.points > hours_of_work)
        return bale_fail(BALE_EARGUMENT,
                         "with this --detail, %s has about %.2g points to go through; --detail %.3g would fit",
                         scene->name, s->tasks.points, s->tasks.fitting_detail);
    *detail = s->tasks.selection.detail;
    *count = s->tasks.count;
    return BALE_OK;
}

/* They have the first and the last of its indices and depths, and no other field. */
static bale_status play_corners(const bale_scene *scene, const bale_bounds *box, bale_row_reader reader)
{
    const bale_fractal_plan *plan = &((const source *)scene->source)->fractal->plan;
    const bale_scene_field *depth = bale_scene_field_named(scene, "depth");
    double rows[8 * (BALE_FIRST_FIELD_IN_ROW + BALE_ARRAY_COUNT)];
    for (size_t i = 0; i < 8; i++) {
        double *row = rows + i * scene->width;
        for (size_t k = 0; k < scene->width; k++)
            row[k] = k < 3 ? (i >> k & 1 ? box->high : box->low)[k] : NAN;
        row[BALE_FIRST_FIELD_IN_ROW] = (double)(plan->first_segment + i % 2 * plan->segments);
        if (depth)
            row[depth->at] = (double)(i % 2 * plan->deepest);
    }
    return reader.take(reader.context, &(bale_rows){BALE_DOTS, 8, rows});
}

/* A coarse drawing; or the boxes of the tasks, which the counting pass has found. */
static bale_status outline(const bale_scene *scene, bale_row_reader reader, double *shortfall)
{
    enum { DETAILS_ACROSS = 256, MOST_POINTS = 1 << 17 };
    source *s = scene->source;
    BALE_TRY(plan_tasks(s, DBL_MAX, INFINITY));
    if (s->tasks.is_pruned) {
        *shortfall = fmax(bale_longest_side(&s->tasks.bounds) / DETAILS_ACROSS, fmax(s->selection.detail, DBL_MIN));
        BALE_TRY(plan_no_more_than(s, *shortfall, MOST_POINTS));
        *shortfall = s->tasks.selection.detail > s->selection.detail ? s->tasks.selection.detail : 0;
    } else {
        BALE_TRY(plan_tasks(s, s->selection.detail, INFINITY));
    }
    const bool has_boxes = s->fractal->method->recall_bounds && s->tasks.count > FEW_TASKS;
    for (size_t task = 0; task < s->tasks.count; task++) {
        const bale_bounds box = has_boxes ? bale_bounds_of_task(&s->tasks, task) : BALE_NO_BOUNDS;
        BALE_TRY(has_boxes ? play_corners(scene, &box, reader) : play_part(scene, task, reader));
    }
    return BALE_OK;
}

static const bale_scene_parts drawn_parts = {outline, divide, play_part};

static bale_status begin_scene(source *s, const char *name, const bale_export_options *options, bale_scene *scene)
{
    *scene = (bale_scene){name,
                          s->fractal->plan.precision,
                          .is_fractal = true,
                          .has_cells = true,
                          .width = BALE_FIRST_FIELD_IN_ROW,
                          .play = play,
                          .source = s};
    BALE_TRY(bale_make_selection(options->has_window ? options->window : NULL, options->detail, &s->selection));
    bale_add_scene_field(scene, "index", 1, BALE_AS_DOUBLE);
    static const bale_number_type by_size[] = {BALE_AS_REAL, [sizeof(int32_t)] = BALE_AS_INT32,
                                               [sizeof(int64_t)] = BALE_AS_DOUBLE};
    const bale_fractal_sink sink = {.parent =
                                        s->info && bale_has_name(s->info->fields, "parent") && !selects(&s->selection)};
    for (bale_array which = BALE_ARRAY_RADIUS; which < BALE_ARRAY_LINE_OFFSETS; which++) {
        const bale_array_type *type = &bale_array_types[which];
        if ((s->has[which] = bale_draws_array(&s->fractal->plan, &sink, which)))
            bale_add_scene_field(scene, type->name, 1, by_size[type->item_size]);
    }
    return BALE_OK;
}

bale_status bale_export_stored_fractal(const char *path, const bale_file_info *info, const char *output,
                                       const bale_export_options *options, bale_scene_writer *write)
{
    if ((options->has_frame && !info->growth) || options->trails)
        return bale_refuse_frames();
    BALE_TRY(bale_check_finished(path, info));
    bale_fractal stored = {.plan = {.deepest = bale_has_name(info->fields, "depth"),
                                    bale_has_name(info->fields, "radius"),
                                    bale_has_name(info->fields, "color"),
                                    .precision = info->precision,
                                    BALE_BACKEND_PORTABLE}};
    source s = {&stored, .info = info};
    bale_scene scene;
    BALE_TRY(begin_scene(&s, path, options, &scene));
    BALE_TRY(info->growth ? bale_choose_frame(options, info->parts, &s.frame) : BALE_OK);
    scene.frame = info->growth ? &s.frame : NULL;
    scene.frame_count = info->parts;
    bale_open_fractal(&s.h5, path, info, &s.division);
    for (size_t i = 0; info->growth && i < s.division.count; i++)
        s.division.parts[i].first_segment = 0; /* each step has indices of its own */
    const bale_status status = s.h5.status == BALE_OK ? write(&scene, output, options) : s.h5.status;
    const bool has_warned = write == bale_write_picture || write == bale_write_svg;
    if (status == BALE_OK && options->has_window && !s.has_rows && !has_warned)
        bale_warn(bale_warner_of(options), path, "nothing lies in the %s", "window");
    bale_division_free(&s.division);
    return bale_h5_close_after(&s.h5, status);
}

/* Its positions are from the middle of any window, so that they keep their digits in a deep zoom. */
static bale_status export_drawn(const bale_fractal *fractal, const char *output, const bale_export_options *options,
                                bale_scene_writer *write)
{
    if (options->has_frame || options->trails)
        return bale_refuse_frames();
    source s = {.fractal = fractal};
    bale_scene scene;
    BALE_TRY(begin_scene(&s, fractal->rules.system.grammar->source.name, options, &scene));
    /* A plan does not know how long the edges of polygons are, so a pass over them finds where to stop measuring. */
    const bool needs_pass =
        write == bale_measure_scene && fractal->plan.polygons && fractal->plan.points <= (uint64_t)8 * FEW_POINTS;
    for (size_t k = 0; k < 3 && options->has_window && !needs_pass; k++)
        scene.origin[k] = s.selection.origin[k] = bale_middle(options->window, k);
    s.selection.window = bale_window_of(&scene, options);
    scene.has_bounds = write == bale_measure_scene && !needs_pass;
    scene.parts = scene.has_bounds || selects(&s.selection) || fractal->plan.points > FEW_POINTS ? &drawn_parts : NULL;
    if (scene.has_bounds) {
        double bounds[6];
        BALE_TRY(bale_fractal_bounds(fractal, bounds));
        for (size_t k = 0; k < 6; k++)
            bounds[k] -= scene.origin[k / 2];
        scene.bounds = fractal->plan.points ? bale_bounds_from(bounds) : BALE_NO_BOUNDS;
        scene.mean_length = bale_mean_length(&fractal->plan);
    }
    const bale_status status = write(&scene, output, options);
    bale_tasks_free(&s.tasks);
    return status;
}

bale_status bale_fractal_export_png(const bale_fractal *fractal, const char *output, const bale_export_options *options)
{
    if (!fractal || !output)
        return bale_null_argument();
    const bale_export_options chosen = options ? *options : (bale_export_options){0};
    BALE_TRY(bale_check_target(output, fractal->rules.system.grammar->source.name, chosen.force));
    return export_drawn(fractal, output, &chosen, bale_write_picture);
}

bale_status bale_fractal_measure(const bale_fractal *fractal, const bale_export_options *options,
                                 bale_measurement *measurement)
{
    const bale_export_options measuring = bale_options_to_measure(options, measurement);
    return fractal && measurement ? export_drawn(fractal, NULL, &measuring, bale_measure_scene) : bale_null_argument();
}

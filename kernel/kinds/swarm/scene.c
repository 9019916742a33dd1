/* The scene of a swarm's file: one frame as dots, or its frames joined as trails. */
#include "export/walls.h"

#include "kinds/swarm/kind.h"
#include "kinds/swarm/replay.h"
#include "simd/backend.h"
#include "store/provenance.h"

#include <math.h>
#include <stdlib.h>

enum { ID_IN_ROW = BALE_FIRST_FIELD_IN_ROW, TIME_IN_ROW, NUMBERS_PER_READ = 1 << 22 };

typedef struct {
    bale_stored_swarm stored;
    int64_t first_frame;
    size_t frames, turtles; /* that are wanted */
    size_t turtles_per_read;
    void *fields[BALE_MAX_FIELDS];
    double *times; /* by frame */
    double *rows;  /* of one turtle's trail, or of the turtles that have been read */
} source;

void bale_fill_swarm_row(const bale_scene *scene, const bale_plan *plan, const void *const *fields, size_t index,
                         double *row)
{
    for (size_t i = 0; i < plan->field_count; i++) {
        const size_t width = (size_t)plan->fields[i].width;
        for (size_t k = 0; k < width; k++)
            row[k] = bale_real_get(fields[i], plan->store, index * width + k);
        row += i ? width : (size_t)TIME_IN_ROW + scene->has_cells;
    }
}

/* Without `unwrapped`, a jump of over half the box is taken to be a wrap. */
static bool has_wrapped(const bale_scene_field *unwrapped, const double period[3], const double *before,
                        const double *row)
{
    for (size_t k = 0; k < 3; k++) {
        const double real_move = unwrapped ? row[unwrapped->at + k] - before[unwrapped->at + k] : 0;
        if (period[k] > 0 && fabs(row[k] - before[k] - real_move) > period[k] / 2)
            return true;
    }
    return false;
}

static bale_status play_trail(const bale_scene *scene, bale_row_reader reader, size_t turtle, size_t count, double id,
                              double *cell)
{
    const source *s = scene->source;
    const bale_plan *plan = &s->stored.plan;
    const bale_scene_field *unwrapped = bale_scene_field_named(scene, "unwrapped");
    unwrapped = unwrapped && unwrapped->width == 3 ? unwrapped : NULL;
    s->rows[BALE_CELL_IN_ROW] = -1;
    for (size_t frame = 0; frame < s->frames; frame++) {
        double *row = s->rows + (frame + 1) * scene->width;
        bale_fill_swarm_row(scene, plan, (const void *const *)s->fields, frame * count + turtle, row);
        *cell += frame == 0 || has_wrapped(unwrapped, s->stored.info->period, row - scene->width, row);
        row[BALE_CELL_IN_ROW] = *cell;
        row[ID_IN_ROW] = id;
        row[TIME_IN_ROW] = s->times[frame];
    }
    return reader.take(reader.context, &(bale_rows){BALE_LINES, s->frames, s->rows + scene->width});
}

static bale_status play(const bale_scene *scene, bale_row_reader reader)
{
    source *s = scene->source;
    double cell = -1;
    for (size_t first = 0; first < s->turtles; first += s->turtles_per_read) {
        const size_t count = BALE_MIN(s->turtles - first, s->turtles_per_read);
        for (size_t i = 0; i < s->stored.plan.field_count; i++)
            bale_read_field(&s->stored, i, s->first_frame, s->frames, first, count, s->fields[i]);
        BALE_TRY(s->stored.h5.status);
        for (size_t i = 0; i < count; i++) {
            const double id = (double)(s->stored.info->first_id + first + i);
            if (scene->has_cells) {
                BALE_TRY(play_trail(scene, reader, i, count, id, &cell));
                continue;
            }
            bale_fill_swarm_row(scene, &s->stored.plan, (const void *const *)s->fields, i, s->rows + i * scene->width);
            s->rows[i * scene->width + ID_IN_ROW] = id;
        }
        BALE_TRY(scene->has_cells ? BALE_OK : reader.take(reader.context, &(bale_rows){BALE_DOTS, count, s->rows}));
    }
    return BALE_OK;
}

static void warn_of_trails(const char *path, const bale_file_info *info, const bale_export_options *options)
{
    if (info->planned_frames <= 2 && info->steps > 1)
        bale_set_message(
            "%s: warning: it has only a first and a last frame, so its trails are straight; --every stores more", path);
    else if (info->period[0] > 0 && info->every != 1 && !bale_has_name(info->fields, "unwrapped"))
        bale_set_message("%s: warning: wraps between its frames are guessed; with --fields unwrapped they are known",
                         path);
    else
        return;
    options->warn(options->context, bale_message());
}

static bale_status prepare(source *s, const bale_export_options *options, bale_scene *scene)
{
    const bale_plan *plan = &s->stored.plan;
    bale_h5 *h5 = &s->stored.h5;
    bale_h5_require(h5, plan->field_count > 0 && plan->fields->width == 3, "position");
    for (size_t i = 0; i < plan->field_count; i++)
        bale_h5_require(h5, bale_is_plain_name(plan->fields[i].name), "fields");
    BALE_TRY(h5->status);
    BALE_TRY(options->trails ? BALE_OK : bale_choose_frame(options, plan->frames, &s->first_frame));
    bale_add_swarm_fields(scene, plan, options->trails > 0);
    scene->frame = &s->first_frame;
    scene->frame_count = plan->frames;
    s->frames = options->trails ? (size_t)plan->frames : 1;
    s->turtles = (size_t)(options->trails ? BALE_MIN(options->trails, plan->kept) : plan->kept);
    s->turtles_per_read = BALE_MIN(s->turtles, NUMBERS_PER_READ / scene->width / s->frames + 1);
    for (size_t i = 0; i < plan->field_count; i++)
        s->fields[i] = bale_h5_allocate(
            h5, s->frames, s->turtles_per_read * (size_t)plan->fields[i].width * bale_real_size(plan->store));
    s->rows =
        bale_h5_allocate(h5, options->trails ? s->frames + 1 : s->turtles_per_read, scene->width * sizeof *s->rows);
    s->times = bale_h5_allocate(h5, s->frames, sizeof *s->times);
    for (size_t i = 0; s->times && i < s->frames; i++)
        s->times[i] = bale_frame_at(plan, (int64_t)i).time;
    return h5->status;
}

/* Planes and cylinders reach as far as the turtles do. */
static bale_status write_walls(const bale_scene *turtles, const char *output, const bale_export_options *options,
                               bale_scene_writer *write)
{
    bale_bounds bounds;
    BALE_TRY(bale_find_scene_bounds(turtles, &bounds));
    bale_wall_source wall_source;
    const bale_scene scene = bale_scene_of_walls(turtles->name, turtles->walls, &bounds, &wall_source);
    return write(&scene, output, options);
}

bale_status bale_export_stored_swarm(const char *path, const bale_file_info *info, const char *output,
                                     const bale_export_options *options, bale_scene_writer *write)
{
    const bool has_only_walls = options->walls && info->kept == 0;
    const bool is_view = write == bale_write_picture || write == bale_write_svg || write == bale_measure_scene;
    if (options->detail > 0 || (options->has_window && !is_view))
        return bale_fail(BALE_EARGUMENT, "--detail is only for an L-system, and so is --window, but in a picture");
    BALE_TRY(has_only_walls ? BALE_OK : bale_check_has_frames(path, info));
    if (options->trails && options->warn && !has_only_walls)
        warn_of_trails(path, info, options);
    source s = {0};
    bale_wall_shapes walls = {0};
    bale_scene scene = {path,         BALE_F64,     .stands_on_z = true,
                        .play = play, .source = &s, .walls = options->walls ? &walls : NULL};
    bale_status status = bale_stored_swarm_open(&s.stored, path, info);
    if (status == BALE_OK && options->walls) {
        bale_get_walls(&s.stored.h5, &walls);
        status = s.stored.h5.status;
    }
    if (status == BALE_OK && !has_only_walls)
        status = prepare(&s, options, &scene);
    if (status == BALE_OK)
        status = options->walls && write != bale_write_picture ? write_walls(&scene, output, options, write)
                                                               : write(&scene, output, options);
    for (size_t i = 0; i < s.stored.plan.field_count; i++)
        free(s.fields[i]);
    free(s.rows);
    free(s.times);
    bale_wall_shapes_free(&walls);
    return bale_stored_swarm_close(&s.stored, status);
}

/* The scene of a swarm or an IFS that is not stored. The first pass keeps its rows if they are few enough. Otherwise
 * each pass runs the model again. */
#include "export/scene.h"

#include "base/paths.h"
#include "kinds/kinds.h"
#include "kinds/swarm/plan.h"
#include "kinds/swarm/walls.h"
#include "lang/ifs/ifs.h"

#include <pthread.h>
#include <stdlib.h>
#include <sys/stat.h>

enum { NUMBERS_AT_ONCE = 1 << 12, MOST_NUMBERS_KEPT = 1 << 25 };

typedef struct {
    const bale_model *model; /* or else the next */
    const bale_ifs *ifs;
    bale_run_options options;
    bale_plan plan;
    int64_t frame;
    bale_result *result;
    const bale_scene *scene;
    bale_row_reader reader;
    pthread_mutex_t lock;
    double *kept;
    bool has_run;
} source;

static bale_status take_block(void *context, const bale_block *block)
{
    source *s = context;
    const size_t width = s->scene->width;
    const uint64_t first_id = s->options.swarm.first_id + (uint64_t)s->plan.first_turtle + block->first;
    bale_status status = BALE_OK;
    for (size_t first = 0; block->frame.index == s->frame && first < block->count && status == BALE_OK;) {
        double numbers[NUMBERS_AT_ONCE] = {0};
        const size_t count = BALE_MIN(block->count - first, NUMBERS_AT_ONCE / width);
        for (size_t i = 0; i < count; i++, first++) {
            bale_fill_swarm_row(s->scene, &s->plan, block->rows, first, numbers + i * width);
            numbers[i * width + BALE_FIRST_FIELD_IN_ROW] = (double)(first_id + first);
        }
        if (s->kept)
            memcpy(s->kept + (block->first + first - count) * width, numbers, count * width * sizeof *numbers);
        pthread_mutex_lock(&s->lock);
        status = s->reader.take(s->reader.context, &(bale_rows){BALE_DOTS, count, numbers});
        pthread_mutex_unlock(&s->lock);
    }
    return status;
}

static bale_status play(const bale_scene *scene, bale_row_reader reader)
{
    source *s = scene->source;
    if (s->kept && s->has_run)
        return reader.take(reader.context, &(bale_rows){BALE_DOTS, (size_t)s->plan.kept, s->kept});
    s->has_run = true;
    bale_run_options options = s->options;
    options.sink = &(bale_sink){s, .take = take_block};
    s->scene = scene;
    s->reader = reader;
    s->options.warn = NULL; /* once is enough for these */
    s->options.conclude = NULL;
    return s->model ? bale_run(s->model, &options, s->result) : bale_ifs_run(s->ifs, &options, s->result);
}

static bale_status list_walls(const bale_model *model, const bale_run_options *options, bale_wall_shapes *walls)
{
    if (!model || model->syntax.wall_count == 0)
        return bale_fail(BALE_EARGUMENT, "--walls is for a swarm that has some");
    bale_swarm_job job;
    bale_status status = bale_job_plan(&job, model, options);
    if (status == BALE_OK)
        status = bale_list_wall_shapes(&job.binding, walls);
    bale_job_free(&job);
    return status;
}

static bale_status draw(source *s, const char *name, const char *output, const bale_export_options *options,
                        bale_scene_writer *write)
{
    const bale_export_options chosen = options ? *options : (bale_export_options){0};
    if (s->options.output || s->options.sink || s->options.no_frames || chosen.trails)
        return bale_fail(BALE_EARGUMENT, "a picture with no file takes no output, sink, --no-frames or --trails");
    BALE_TRY(output ? bale_check_target(output, name, chosen.force) : BALE_OK);
    struct stat init;
    if (s->options.init && stat(s->options.init, &init) == 0 && !S_ISREG(init.st_mode))
        return bale_fail(BALE_EARGUMENT, "a picture with no file reads --init again, so that must be a plain file");
    bale_run_options quiet = s->options;
    quiet.warn = NULL;
    BALE_TRY(s->model ? bale_run_plan(s->model, &quiet, &s->plan) : bale_ifs_run_plan(s->ifs, &quiet, &s->plan));
    BALE_TRY(bale_choose_frame(&chosen, s->plan.frames, &s->frame));
    bale_scene scene = {name, .play = play, .source = s};
    bale_add_swarm_fields(&scene, &s->plan, false);
    bale_wall_shapes walls = {0};
    scene.walls = chosen.walls ? &walls : NULL;
    bale_status status = chosen.walls ? list_walls(s->model, &quiet, &walls) : BALE_OK;
    if (status == BALE_OK && (size_t)s->plan.kept <= MOST_NUMBERS_KEPT / scene.width &&
        !(s->kept = calloc((size_t)s->plan.kept + 1, scene.width * sizeof *s->kept)))
        status = bale_out_of_memory();
    if (status == BALE_OK)
        status = write(&scene, output, &chosen);
    free(s->kept);
    bale_wall_shapes_free(&walls);
    return status;
}

bale_status bale_run_to_png(const bale_model *model, const bale_run_options *run, const char *output,
                            const bale_export_options *options, bale_result *result)
{
    if (!model || !run || !output)
        return bale_null_argument();
    return draw(&(source){model, NULL, *run, .result = result, .lock = PTHREAD_MUTEX_INITIALIZER},
                model->syntax.source.name, output, options, bale_write_picture);
}

bale_status bale_ifs_run_to_png(const bale_ifs *ifs, const bale_run_options *run, const char *output,
                                const bale_export_options *options, bale_result *result)
{
    if (!ifs || !run || !output)
        return bale_null_argument();
    return draw(&(source){NULL, ifs, *run, .result = result, .lock = PTHREAD_MUTEX_INITIALIZER}, ifs->path, output,
                options, bale_write_picture);
}

bale_status bale_measure_run(const bale_model *model, const bale_ifs *ifs, const bale_run_options *run,
                             const bale_export_options *options, bale_console *console)
{
    bale_measurement measurement;
    const bale_export_options measuring = bale_options_to_measure(options, &measurement);
    const bale_status status =
        draw(&(source){model, ifs, *run, .lock = PTHREAD_MUTEX_INITIALIZER},
             model ? model->syntax.source.name : ifs->path, NULL, &measuring, bale_measure_scene);
    if (bale_end_progress(console, status))
        bale_report_measurement(console, &measurement);
    return status;
}

/* A density, as work for the driver. Its tasks are those of a drawing, or the rounds of a chaos game. Each adds whole
 * numbers to the volume, so any share of them may be a shard. */
#include "kinds/density/file.h"

#include "base/host.h"
#include "base/interrupt.h"
#include "base/paths.h"
#include "ifs/chaos.h"
#include "kinds/lsystem/kind.h"
#include "render/density.h"
#include "render/figure.h"
#include "run/describe.h"

#include <inttypes.h>
#include <stdlib.h>

#define MARGIN_OF_GAME 0.02 /* for points that lie beyond those of the first rounds */

enum {
    FIRST_ROUNDS = 32,
    SMALL_SUBTREES_PER_VOXEL = 64,
    MOST_COPIED = 128 * BALE_MEBIBYTE, /* in volumes that threads have to themselves */
    OTHER_MEMORY = 256 * BALE_MEBIBYTE
};

typedef struct {
    bale_ifs_binding binding;
    const bale_density_options *options;
    bale_driver *driver;
    bale_fractal_options whole; /* with no selection */
    bale_selection selection;
    bale_fractal *fractal;
    bale_drawing_tasks tasks;
    char *rounds; /* of points, by thread */
    size_t task_count;
    double work; /* in all the tasks */
    bale_density density;
    uint64_t sums[2]; /* the tasks done, and the digest */
    bale_density_result result;
} run_state;

typedef struct {
    run_state *run;
    bale_density density;
    size_t copies; /* of the volume, which lie one after another */
    size_t first, next, end;
    _Atomic uint64_t outside;
} shard_state;

bale_density_options bale_density_defaults(void)
{
    return (bale_density_options){.fractal = bale_fractal_defaults(), BALE_FROM_MODEL, 256};
}

static size_t round_size(const run_state *run)
{
    return (size_t)3 * BALE_POINTS_PER_ROUND * bale_real_size(run->result.precision);
}

/* Into the thread's own room. */
static bale_status play_round(const run_state *run, size_t round, int thread, void **points, size_t *count)
{
    *points = run->rounds + (size_t)thread * round_size(run);
    *count = BALE_MIN((size_t)run->binding.points - round * BALE_POINTS_PER_ROUND, BALE_POINTS_PER_ROUND);
    return bale_play_round(&run->binding.game, round, *count, *points, false)
               ? BALE_OK
               : bale_refuse_divergence(run->options->ifs, &run->binding.game);
}

static bale_status bound_game(run_state *run, bale_bounds *bounds)
{
    run->task_count = BALE_DIVIDE_UP((size_t)run->binding.points, BALE_POINTS_PER_ROUND);
    run->work = (double)run->binding.points;
    if (!(run->rounds = bale_allocate_aligned((size_t)run->result.threads, round_size(run))))
        return bale_out_of_memory();
    double ranges[6];
    bale_clear_bounds(ranges);
    for (size_t round = 0; round < BALE_MIN(run->task_count, FIRST_ROUNDS); round++) {
        void *points = NULL;
        size_t count = 0;
        BALE_TRY(play_round(run, round, 0, &points, &count));
        bale_bounds_kernels_for(bale_kernel_backend(run->result.backend), run->result.precision)
            ->enclose(points, count, ranges);
    }
    *bounds = bale_bounds_from(ranges);
    for (size_t k = 0; k < 3 && run->task_count > FIRST_ROUNDS; k++) {
        bounds->low[k] -= MARGIN_OF_GAME * bale_side(ranges, k);
        bounds->high[k] += MARGIN_OF_GAME * bale_side(ranges, k);
    }
    return BALE_OK;
}

static bale_status adopt_prepass(void *driver, const bale_prepass *prepass)
{
    return bale_adopt_prepass(driver, prepass);
}

static bale_status allreduce_prepass(void *driver, bale_status status)
{
    return bale_allreduce_prepass(driver, status);
}

/* With a window, bounds only tell what is flat, so it can do without. */
static bale_status bound_fractal(run_state *run, bale_bounds *bounds)
{
    bale_driver *driver = run->driver;
    const bale_counting_pass counting = {bale_share_of_rank(driver), bale_pause_of(driver), adopt_prepass,
                                         allreduce_prepass, .context = driver};
    BALE_TRY(bale_fractal_build(run->fractal, &run->whole, &counting));
    if (!run->whole.has_angle)
        bale_warn_of_default_angle(run->options->grammar, bale_warner_of(run->options));
    double ranges[6] = {0};
    const bale_status status = run->fractal->plan.points ? bale_fractal_bounds(run->fractal, ranges) : BALE_OK;
    *bounds = status == BALE_OK ? bale_bounds_from(ranges) : run->selection.window;
    if (status != BALE_EUNSUPPORTED)
        return status;
    return bale_has_window(&run->selection) ? BALE_OK
                                            : bale_fail(status, "%s; --window gives the volume a box", bale_message());
}

/* The box is in its middle. VTK misreads a side of 1 that comes before a longer one. */
static bale_cube_grid grid_for(const bale_bounds *box, int64_t voxels)
{
    const double longest = bale_longest_side(box);
    bale_cube_grid grid = {.side = longest > 0 ? longest / (double)voxels : 1};
    for (size_t k = 3, fewest = 1; k-- > 0; fewest = grid.size[k] > 1 ? 2 : 1) {
        const double side = box->high[k] - box->low[k];
        grid.size[k] = BALE_MAX((size_t)fmin(ceil(side / grid.side), (double)voxels), fewest);
        grid.low[k] = box->low[k] - ((double)grid.size[k] * grid.side - side) / 2;
    }
    return grid;
}

static double bytes_for(const bale_bounds *box, int64_t voxels)
{
    const bale_cube_grid grid = grid_for(box, voxels);
    return (double)grid.size[0] * (double)grid.size[1] * (double)grid.size[2] * sizeof(uint64_t);
}

static bale_status check_room(const run_state *run, const bale_bounds *box)
{
    const bale_density_options *options = run->options;
    const bale_communicator *ranks = run->driver->communicator;
    const double memory = fmax(bale_share_of_memory(ranks ? ranks->node_size : 1) - OTHER_MEMORY, BALE_MEBIBYTE);
    double disk = INFINITY;
    if (options->output && !options->job.compress && !run->driver->state.is_continued)
        BALE_TRY(bale_free_disk(options->output, &disk));
    disk /= ranks ? ranks->size + 1 : 1;
    int64_t fitting = options->voxels;
    while (fitting > 1 && bytes_for(box, fitting) > fmin(memory, disk))
        fitting -= fitting / 32 + 1;
    if (fitting == options->voxels)
        return BALE_OK;
    return bale_fail(BALE_EMEMORY,
                     "--density %" PRId64 " needs %s, but only %s of %s is free for it; --density %" PRId64
                     " would fit",
                     options->voxels, bale_bytes_text(bytes_for(box, options->voxels)).text,
                     bale_bytes_text(fmin(memory, disk)).text, memory < disk ? "memory" : "disk space", fitting);
}

/* The unit is the least power of two in which the whole length stays well below 2^53. */
static bale_status plan_lines(run_state *run)
{
    bale_selection selection = run->selection;
    selection.detail = fmax(selection.detail, run->density.grid.side / SMALL_SUBTREES_PER_VOXEL);
    BALE_TRY(bale_plan_tasks(run->fractal, &selection, INFINITY, &run->tasks));
    int exponent = 0;
    frexp(fmax(run->tasks.length, 0x1p-900), &exponent);
    run->density.unit = ldexp(1, exponent - 52);
    run->task_count = run->tasks.count;
    run->work = run->tasks.length > 0
                    ? (double)run->fractal->plan.segments * fmin(run->tasks.length / run->fractal->plan.length, 1)
                    : 0;
    return BALE_OK;
}

static bale_status prepare(void *context)
{
    run_state *run = context;
    bale_bounds box;
    BALE_TRY(run->fractal ? bound_fractal(run, &box) : bound_game(run, &box));
    const bale_bounds *window = &run->selection.window;
    const double size = bale_longest_side(&box);
    for (size_t k = 0; k < 3 && bale_has_window(&run->selection); k++) {
        if (box.high[k] - box.low[k] > 0x1p-40 * size || box.low[k] < window->low[k] || box.high[k] > window->high[k]) {
            box.low[k] = window->low[k];
            box.high[k] = window->high[k];
        }
    }
    if (!isfinite(bale_longest_side(&box)) || !isnormal(grid_for(&box, run->options->voxels).side))
        return bale_fail(BALE_EARGUMENT, "%s is too large or too small for its precision",
                         run->driver->info->model_name);
    BALE_TRY(check_room(run, &box));
    run->density = (bale_density){grid_for(&box, run->options->voxels),
                                  run->fractal || bale_has_window(&run->selection) ? *window : box, 1,
                                  .precision = run->result.precision};
    BALE_TRY(run->fractal ? plan_lines(run) : BALE_OK);
    bale_file_info *info = run->driver->info;
    for (size_t k = 0; k < 3; k++) {
        info->voxels[k] = run->result.voxels[k] = (int64_t)run->density.grid.size[k];
        info->corner[k] = run->density.grid.low[k];
    }
    info->voxel_size = run->result.voxel_size = run->density.grid.side;
    info->unit = run->density.unit;
    return BALE_OK;
}

typedef struct {
    bale_density_cursor cursor; /* first, for the sink */
    double detail;
} line_reader;

/* One that lies in one voxel is added exactly. One that is small is added at its middle, unless it is quick to draw. */
static bool add_subtree(void *context, const bale_subtree *subtree)
{
    const line_reader *r = context;
    const bale_density *density = &r->cursor.density;
    const bale_bounds *box = &subtree->box;
    const double size = bale_longest_side(box);
    const double middle[] = {(box->low[0] + box->high[0]) / 2, (box->low[1] + box->high[1]) / 2,
                             (box->low[2] + box->high[2]) / 2};
    const bool is_small = size <= r->detail || (size * SMALL_SUBTREES_PER_VOXEL <= density->grid.side &&
                                                subtree->segments > BALE_LEAST_PIECE);
    if (!is_small &&
        !(size <= density->grid.side &&
          bale_cube_of(&density->grid, box->low) == bale_cube_of(&density->grid, box->high) &&
          bale_bounds_hold(&density->window, box->low, 0) && bale_bounds_hold(&density->window, box->high, 0)))
        return false;
    if (bale_bounds_hold(&density->window, middle, 0))
        bale_add_length(density, bale_cube_of(&density->grid, middle), subtree->length);
    return true;
}

static bale_status do_task(void *context, size_t task, int thread)
{
    shard_state *shard = context;
    const run_state *run = shard->run;
    bale_density density = shard->density;
    density.sums += (size_t)thread % shard->copies * bale_cube_count(&density.grid);
    if (thread == 0 && run->options->progress)
        run->options->progress(run->options->context,
                               run->work * (double)(task - shard->first) / (double)run->task_count,
                               run->work * (double)(shard->end - shard->first) / (double)run->task_count);
    if (run->fractal) {
        line_reader r = {bale_cursor_in(density), run->selection.detail};
        BALE_TRY(bale_draw_task(&run->tasks, task,
                                &(bale_drawing_reader){{&r, .take = bale_add_lines}, .take_subtree = add_subtree}));
        bale_finish_lines(&r.cursor);
        return BALE_OK;
    }
    void *points = NULL;
    size_t count = 0;
    BALE_TRY(play_round(run, task, thread, &points, &count));
    shard->outside += bale_count_points(&density, points, count);
    return BALE_OK;
}

static void serialize_shard(bale_checkpoint *checkpoint, void *context)
{
    shard_state *shard = context;
    bale_begin_group(checkpoint, "density", 1);
    BALE_RECORD(checkpoint, "next_task", shard->next);
    BALE_RECORD(checkpoint, "outside", shard->outside);
    bale_record_sparse(checkpoint, "sums", shard->density.sums, bale_cube_count(&shard->density.grid));
    bale_checkpoint_require(checkpoint, shard->next >= shard->first && shard->next <= shard->end);
}

static bale_status add_all(shard_state *shard, bale_output *output)
{
    run_state *run = shard->run;
    const size_t count = bale_cube_count(&shard->density.grid);
    uint64_t *sums = shard->density.sums;
    if (output && output->has_file) {
        serialize_shard(&output->saved, shard);
        BALE_TRY(bale_checkpoint_close(&output->saved));
    }
    run->sums[0] += shard->end - shard->next;
    while (shard->next < shard->end) {
        BALE_TRY(bale_parallel_for_from(&shard->next, shard->end, run->result.threads, do_task, shard,
                                        bale_pause_of(run->driver)));
        for (uint64_t *copy = sums + count; copy < sums + shard->copies * count; copy += count) {
            bale_add_words(sums, copy, count * sizeof *sums, NULL);
            memset(copy, 0, count * sizeof *sums);
        }
        BALE_TRY(shard->next < shard->end ? bale_make_checkpoint(run->driver, output, serialize_shard, shard)
                                          : BALE_OK);
    }
    run->sums[1] += !output && run->options->digest ? bale_digest_density(sums, count) : 0;
    return BALE_OK;
}

static bale_status run_shard(void *context, bale_share share, bale_output *output)
{
    run_state *run = context;
    const size_t count = bale_cube_count(&run->density.grid);
    const size_t threads = (size_t)run->result.threads;
    const size_t first = bale_share_start(run->task_count, share);
    shard_state shard = {run,   run->density, (threads - 1) * count * sizeof(uint64_t) <= MOST_COPIED ? threads : 1,
                         first, first,        .end = first + bale_share_size(run->task_count, share)};
    shard.density.is_shared = shard.copies < threads;
    if (!(shard.density.sums = bale_allocate_zeros(shard.copies * count, sizeof(uint64_t))))
        return bale_out_of_memory();
    bale_file_info info = *run->driver->info;
    info.shard = (int64_t)share.index;
    info.shard_count = (int64_t)share.count;
    hid_t dataset = H5I_INVALID_HID;
    bale_status status = output ? bale_density_file_open(output, &info, &dataset) : BALE_OK;
    status = status == BALE_OK ? add_all(&shard, output) : status;
    info.outside = shard.outside;
    status = output ? bale_density_file_close(output, &info, dataset, shard.density.sums, status) : status;
    free(shard.density.sums);
    return status;
}

static bale_status conclude(void *context, const bale_file_info *written)
{
    run_state *run = context;
    bale_density_result *result = &run->result;
    const bale_warner warner = bale_warner_of(run->options);
    BALE_TRY(bale_allreduce(run->driver, run->sums, sizeof run->sums, bale_add_words, NULL));
    result->done = run->sums[0] ? run->work * (double)run->sums[0] / (double)run->task_count : 0;
    result->digest = written ? bale_digest_of(written) : run->sums[1];
    result->was_finished = run->driver->state.is_finished;
    result->file_size = run->driver->file_size;
    if (written) {
        memcpy(result->voxels, written->voxels, sizeof result->voxels);
        result->voxel_size = written->voxel_size;
        if (written->length == 0 && written->shard_count == 1)
            bale_warn(warner, written->model_name, "it has no %s%s, so its density is empty",
                      written->points ? "points" : "lines", written->has_window ? " in this window" : "");
        if (written->outside > 0 && !written->has_window)
            bale_warn(warner, written->model_name,
                      "%" PRIu64 " points lie outside the volume, and are left out; a --window takes in more",
                      written->outside);
    }
    return bale_broadcast(run->driver, result, sizeof *result);
}

static bale_status plan_fractal(run_state *run, bale_file_info **info)
{
    const bale_density_options *options = run->options;
    if (options->output && options->grammar->view.name)
        BALE_TRY(bale_check_target(options->output, options->grammar->view.name, true));
    run->whole.precision =
        run->whole.precision ? run->whole.precision : BALE_F64; /* lengths are differences of points */
    BALE_TRY(bale_fractal_begin(options->grammar, &run->whole, &run->fractal));
    const bale_fractal_plan *plan = &run->fractal->plan;
    run->result = (bale_density_result){.precision = plan->precision, plan->backend, plan->threads};
    return bale_describe_fractal(run->fractal, &(bale_fractal_run_options){run->whole, .job = options->job}, info);
}

static bale_status plan_game(run_state *run, bale_file_info **info)
{
    const bale_density_options *options = run->options;
    bale_swarm_options swarm = bale_swarm_defaults();
    swarm.turtles = options->points;
    swarm.has_seed = true;
    swarm.seed = run->whole.has_seed ? run->whole.seed : 0;
    swarm.precision = run->whole.precision;
    swarm.backend = run->whole.backend;
    swarm.threads = run->whole.threads;
    BALE_TRY(bale_ifs_bind(options->ifs, &swarm, &run->binding));
    const bale_game *game = &run->binding.game;
    run->result = (bale_density_result){.precision = game->precision, game->backend, run->binding.threads};
    const bale_source source = {.name = options->ifs->path, .text = bale_text_of_maps(options->ifs)};
    const bale_status status = source.text
                                   ? bale_describe_run(&source, game->backend, &options->job, bale_sole_share, info)
                                   : bale_out_of_memory();
    free(source.text);
    BALE_TRY(status);
    (*info)->kind = BALE_DENSITY_FILE;
    char **const of_grammars[] = {&(*info)->view_text, &(*info)->dialect, &(*info)->entry, &(*info)->method};
    for (size_t i = 0; i < BALE_COUNT_OF(of_grammars); i++)
        *of_grammars[i] = strdup("");
    (*info)->precision = (*info)->store = game->precision;
    (*info)->seed = swarm.seed;
    return BALE_OK;
}

static bale_status plan(void *context, bale_driver *driver, const void *unused, const void *given)
{
    (void)unused;
    run_state *run = context;
    const bale_density_options *options = run->options = given;
    run->driver = driver;
    bale_begin_run(driver, options, options->output);
    if (!options->grammar == !options->ifs || options->voxels < 1 || options->voxels > BALE_MOST_DENSITY)
        return bale_fail(BALE_EARGUMENT, "a density needs a grammar or an IFS, and from 1 to %d voxels along its side",
                         BALE_MOST_DENSITY);
    const bale_fractal_options *asked = &options->fractal;
    BALE_TRY(bale_make_selection(asked->has_window ? asked->window : NULL, asked->detail, &run->selection));
    run->whole = *asked;
    run->whole.has_window = run->whole.may_estimate = false;
    run->whole.detail = 0;
    run->whole.threads = bale_threads_for(driver, asked->threads);
    BALE_TRY((options->grammar ? plan_fractal : plan_game)(run, &driver->info));
    bale_file_info *info = driver->info;
    info->kind = BALE_DENSITY_FILE;
    free(info->fields);
    info->fields = strdup(options->grammar ? "length" : "count");
    info->points = run->binding.points;
    info->density = options->voxels;
    bale_describe_selection(asked, info);
    return bale_check_info(info);
}

static void end_run(void *context, bale_status status, void *result)
{
    run_state *run = context;
    if (status == BALE_OK && result)
        *(bale_density_result *)result = run->result;
    bale_tasks_free(&run->tasks);
    bale_fractal_free(run->fractal);
    free(run->rounds);
}

const bale_kind bale_density_kind = {
    .name = "a density",
    .run_size = sizeof(run_state),
    .plan = plan,
    .prepare = prepare,
    .run_shard = run_shard,
    .conclude = conclude,
    .end = end_run,
    .file = BALE_DENSITY_FILE,
    .schema = &bale_density_schema,
    .report_file = bale_report_density_file,
    .verify = bale_verify_density,
    .merge = bale_merge_density,
    .copy = bale_copy_density,
    .export = bale_export_scene,
    .write_scene = bale_export_density,
    .write_view = bale_write_density_view,
};

bale_status bale_density_run(const bale_density_options *options, bale_density_result *result)
{
    return options ? bale_drive(NULL, &bale_density_kind, NULL, options, result) : bale_null_argument();
}

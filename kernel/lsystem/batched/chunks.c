/* The passes over the chunks of a partial derivation: the pose scan, the counting pass and the drawing. */
#include "lsystem/batched/chunks.h"

#include "base/memory.h"

#include <stdlib.h>
#include <string.h>

enum { PIECE_SEGMENTS = 1024 }; /* so that a piece leaves the nearer caches to the batch */
enum { BYTES_PER_TURTLE = 8 * BALE_MEBIBYTE, BYTES_PER_MODULE = 17 };

typedef struct {
    bale_expander expander;
    bale_piece_writer writer, polygon_writer;
    bale_string unbranched;
} chunk_worker;

typedef struct {
    const bale_draw_job *job;
    const bale_rules *rules;
    const bale_partial_derivation *derivation;
    chunk_worker **by_thread; /* by thread, once it has needed one */
    _Atomic uint64_t segments_done;
} worker_pool;

static bale_status init_pool(worker_pool *pool, const bale_draw_job *job)
{
    *pool = (worker_pool){job, &job->fractal->rules, bale_derivation_of(job->fractal),
                          calloc((size_t)job->fractal->plan.threads, sizeof(chunk_worker *)), job->segments_done};
    return pool->by_thread ? BALE_OK : bale_out_of_memory();
}

/* Even if init_pool failed. It widens the bounds to take in what was drawn. */
static void free_pool(const worker_pool *pool, double bounds[6])
{
    for (int thread = 0; pool->by_thread && thread < pool->job->fractal->plan.threads; thread++) {
        chunk_worker *worker = pool->by_thread[thread];
        if (!worker)
            continue;
        bale_writer_close(&worker->writer, bounds);
        bale_writer_close(&worker->polygon_writer, bounds);
        bale_expander_free(&worker->expander);
        bale_string_free(&worker->unbranched);
        free(worker);
    }
    free((void *)pool->by_thread);
}

static bale_status init_worker(const worker_pool *pool, int thread)
{
    if (pool->by_thread[thread])
        return BALE_OK;
    chunk_worker *worker = pool->by_thread[thread] = calloc(1, sizeof *worker);
    if (!worker)
        return bale_out_of_memory();
    BALE_TRY(bale_writer_open(&worker->writer, pool->job, PIECE_SEGMENTS));
    BALE_TRY(bale_writer_open(&worker->polygon_writer, pool->job, PIECE_SEGMENTS));
    if (pool->derivation->is_small)
        return BALE_OK;
    BALE_TRY(bale_expander_prepare(&worker->expander, pool->job->fractal));
    worker->expander.turtle.list.writer = &worker->writer;
    worker->expander.turtle.list.polygon_writer = &worker->polygon_writer;
    return BALE_OK;
}

static bale_status walk_chunk(const worker_pool *pool, const bale_chunk *chunk, chunk_worker *worker,
                              bale_counts before)
{
    bale_turtle *turtle = &worker->expander.turtle;
    turtle->skips_branches = false;
    turtle->list.totals = (bale_draw_totals){.counts = before};
    BALE_TRY(bale_turtle_start(turtle, chunk->entries, chunk->pops + 1, chunk->depth));
    return bale_expand(&worker->expander, (bale_slice){&pool->derivation->string, chunk->first, chunk->end},
                       pool->derivation->level);
}

static bale_status put_kept_pieces(const bale_partial_derivation *derivation, chunk_worker *worker)
{
    for (size_t i = 0; i < derivation->piece_count; i++)
        BALE_TRY(bale_writer_put_piece(derivation->pieces[i].polygons ? &worker->polygon_writer : &worker->writer,
                                       &derivation->pieces[i]));
    worker->expander.turtle.list.totals.counts = derivation->counts;
    return BALE_OK;
}

/* Into one piece for its lines and one for its polygons. The thread's worker must exist. */
static bale_status draw_chunk(worker_pool *pool, const bale_chunk *chunk, int thread, const bale_piece pieces[2],
                              bale_counts before)
{
    chunk_worker *worker = pool->by_thread[thread];
    const bale_turtle *turtle = &worker->expander.turtle;
    bale_writer_begin(&worker->writer, pieces[0]);
    bale_writer_begin(&worker->polygon_writer, pieces[1]);
    BALE_TRY(pool->derivation->is_small ? put_kept_pieces(pool->derivation, worker)
                                        : walk_chunk(pool, chunk, worker, before));
    BALE_TRY(bale_writer_finish(&worker->writer));
    BALE_TRY(bale_writer_finish(&worker->polygon_writer));
    pool->segments_done += turtle->list.totals.counts.segments - before.segments;
    if (thread == 0 && pool->job->progress)
        pool->job->progress(pool->job->context, (double)pool->segments_done);
    return BALE_OK;
}

typedef struct {
    worker_pool pool;
    const bale_counting_pass *counting;
    bale_stage stage;
    bale_turtle_state *stack; /* of the open branches, while the chunks are taken in order */
} counting_state;

/* Each `[` that the chunk leaves open, and then its end. */
static bale_status find_open_brackets(const worker_pool *pool, const bale_chunk *chunk, size_t **places)
{
    *places = calloc(chunk->pushes + 1, sizeof **places);
    if (!*places)
        return bale_out_of_memory();
    (*places)[chunk->pushes] = chunk->end;
    for (size_t i = chunk->end, left = chunk->pushes, closed = 0; left > 0;) {
        const int nesting = bale_nesting_at(pool->rules, &pool->derivation->string, --i);
        if (nesting > 0 && closed == 0)
            (*places)[--left] = i;
        else
            closed -= (size_t)nesting;
    }
    return BALE_OK;
}

static bale_status scan_runs(const worker_pool *pool, chunk_worker *worker, const bale_chunk *chunk, const size_t *ends)
{
    for (size_t k = 0, first = chunk->after_pops; k <= chunk->pushes; first = ends[k++] + 1) {
        bale_slice run = {&pool->derivation->string, first, ends[k]};
        if (pool->rules->has_brackets) {
            worker->unbranched.length = 0;
            BALE_TRY(bale_string_append(&worker->unbranched, pool->rules, run));
            bale_drop_branches(&worker->unbranched, pool->rules);
            run = bale_whole(&worker->unbranched);
        }
        BALE_TRY(bale_expand(&worker->expander, run, pool->derivation->level));
        chunk->scanned[k] = bale_turtle_state_at(&worker->expander.turtle, 0);
    }
    return BALE_OK;
}

/* Finds the exits but for their joints, relative to the first entry. Where a shape depends on which way it starts, they
 * are absolute, and the chunks must be scanned in order. */
static bale_status scan(const worker_pool *pool, const bale_chunk *chunk, int thread)
{
    BALE_TRY(init_worker(pool, thread));
    chunk_worker *worker = pool->by_thread[thread];
    worker->expander.turtle.skips_branches = true;
    const bale_turtle_state relative = {bale_empty_summary.placement, .width = BALE_NO_CHANGE, .color = BALE_NO_CHANGE};
    BALE_TRY(bale_turtle_start(&worker->expander.turtle, pool->rules->is_absolute ? chunk->entries : &relative, 1, 0));
    size_t *ends = NULL;
    bale_status status = find_open_brackets(pool, chunk, &ends);
    if (status == BALE_OK)
        status = scan_runs(pool, worker, chunk, ends);
    free(ends);
    return status;
}

static bale_status count_chunk(worker_pool *pool, const bale_chunk *chunk, int thread)
{
    BALE_TRY(init_worker(pool, thread));
    chunk_worker *worker = pool->by_thread[thread];
    bale_clear_bounds(worker->writer.bounds);
    bale_clear_bounds(worker->polygon_writer.bounds);
    for (size_t k = 0; k <= chunk->pops; k++) {
        bale_turtle_state *entry = &chunk->entries[k];
        entry->joint = (bale_joint){.segment = -1, .entry = (uint32_t)k + 1};
        bale_world_point(&entry->placement, entry->joint.point);
    }
    BALE_TRY(draw_chunk(pool, chunk, thread, (bale_piece[]){{0}, {.polygons = true}}, (bale_counts){0}));
    const bale_turtle *turtle = &worker->expander.turtle;
    chunk->found->totals = turtle->list.totals;
    chunk->found->length = turtle->length;
    memcpy(chunk->found->bounds, worker->writer.bounds, sizeof worker->writer.bounds);
    bale_widen_bounds(chunk->found->bounds, worker->polygon_writer.bounds);
    for (size_t k = 0; k <= chunk->pushes; k++)
        chunk->exits[k] = bale_turtle_state_at(turtle, k);
    return BALE_OK;
}

static bale_status take_chunk(void *context, size_t turn, int thread)
{
    counting_state *pass = context;
    const bale_partial_derivation *derivation = pass->pool.derivation;
    const bale_chunk *chunk = &derivation->chunks[turn * pass->counting->share.count + pass->counting->share.index];
    if (chunk->found->is_done[pass->stage])
        return BALE_OK;
    if (pass->stage == BALE_COUNTING)
        BALE_TRY(count_chunk(&pass->pool, chunk, thread));
    else if (chunk + 1 < derivation->chunks + derivation->count) /* nothing starts from the last one's exits */
        BALE_TRY(scan(&pass->pool, chunk, thread));
    chunk->found->is_done[pass->stage] = true;
    return BALE_OK;
}

static bale_status run_stage(counting_state *pass, bale_stage stage)
{
    const bale_partial_derivation *derivation = pass->pool.derivation;
    const bale_counting_pass *counting = pass->counting;
    const size_t turns = bale_share_size(derivation->count, counting->share);
    pass->stage = stage;
    for (size_t i = 0, turn = 0; i < derivation->count; i++) {
        while (!derivation->found[i].is_done[stage]) {
            const bale_status status = bale_parallel_for_from(&turn, turns, pass->pool.job->fractal->plan.threads,
                                                              take_chunk, pass, counting->pause);
            BALE_TRY(counting->allreduce ? counting->allreduce(counting->context, status) : status);
        }
    }
    return BALE_OK;
}

static bale_turtle_state first_turtle_state(const bale_rules *rules)
{
    const bale_subtree_summary start = bale_start_of(&rules->system);
    return (bale_turtle_state){start.placement, rules->system.elasticity, start.width,
                               start.color,     {.segment = -1},          bale_first_extra_state(&rules->system)};
}

static bale_status scan_poses(counting_state *pass)
{
    const worker_pool *pool = &pass->pool;
    const bale_partial_derivation *derivation = pool->derivation;
    size_t deepest = 0;
    for (size_t i = 0; i < derivation->count; i++)
        deepest = BALE_MAX(deepest, derivation->chunks[i].depth + derivation->chunks[i].pushes);
    pass->stack = calloc(deepest + 1, sizeof *pass->stack);
    if (!pass->stack)
        return bale_out_of_memory();
    if (!pool->rules->is_absolute)
        BALE_TRY(run_stage(pass, BALE_POSE_SCAN));
    *pass->stack = first_turtle_state(pool->rules);
    for (size_t i = 0; i < derivation->count; i++) {
        const bale_chunk *chunk = &derivation->chunks[i];
        bale_turtle_state *top = pass->stack + chunk->depth;
        memcpy(chunk->entries, top, (chunk->pops + 1) * sizeof *top);
        if (pool->rules->is_absolute && i + 1 < derivation->count && !chunk->found->is_done[BALE_POSE_SCAN]) {
            BALE_TRY(bale_check_stop(pass->counting->pause));
            BALE_TRY(scan(pool, chunk, 0));
            chunk->found->is_done[BALE_POSE_SCAN] = true;
        }
        for (size_t k = 0; k <= chunk->pushes; k++) {
            top[k] = chunk->scanned[k];
            if (pool->rules->is_absolute)
                continue;
            top[k].placement = bale_place(&chunk->entries->placement, &top[k].placement);
            top[k].width = bale_change_after(chunk->entries->width, top[k].width);
            top[k].color = bale_change_after(chunk->entries->color, top[k].color);
        }
    }
    return BALE_OK;
}

/* Turns an exit from the counting pass, which is relative to its chunk, into one of the whole fractal. */
static bale_joint rebased(const bale_chunk *chunk, bale_joint exit)
{
    if (exit.entry) {
        const uint32_t is_broken = exit.is_broken;
        exit = chunk->entries->joint;
        exit.is_broken |= is_broken;
    } else if (exit.segment >= 0) {
        exit.segment += (int64_t)chunk->before.segments;
        exit.line += (int64_t)chunk->before.lines - chunk->joins;
    }
    return exit;
}

static bool joins_line_before(const bale_chunk *chunk)
{
    if (chunk->found->totals.first_entry == 0)
        return false;
    const bale_joint *joint = &chunk->entries[chunk->found->totals.first_entry - 1].joint;
    return !joint->is_broken && joint->segment >= 0 && (uint64_t)joint->segment + 1 == chunk->before.segments;
}

static void scan_counts(const counting_state *pass, bale_fractal *fractal)
{
    bale_partial_derivation *derivation = bale_derivation_of(fractal);
    bale_fractal_plan *plan = &fractal->plan;
    bale_counts *sum = &derivation->counts;
    plan->has_radius = plan->has_color = false;
    plan->deepest = 0;
    *pass->stack = first_turtle_state(&fractal->rules);
    for (bale_chunk *chunk = derivation->chunks; chunk < derivation->chunks + derivation->count; chunk++) {
        const bale_draw_totals *totals = &chunk->found->totals;
        bale_turtle_state *top = pass->stack + chunk->depth;
        for (size_t k = 0; k <= chunk->pops; k++)
            chunk->entries[k].joint = top[k].joint;
        chunk->before = *sum;
        chunk->joins = joins_line_before(chunk);
        for (size_t k = 0; k <= chunk->pushes; k++)
            top[k].joint = rebased(chunk, chunk->exits[k].joint);
        *sum = (bale_counts){sum->segments + totals->counts.segments, sum->lines + totals->counts.lines - chunk->joins,
                             sum->polygons + totals->counts.polygons, sum->vertices + totals->counts.vertices};
        plan->length += chunk->found->length;
        plan->deepest = BALE_MAX(plan->deepest, totals->deepest);
        plan->has_radius |= totals->has_radius;
        plan->has_color |= totals->has_color;
        bale_world_point(&chunk->exits->placement, plan->end);
    }
    bale_plan_counts(fractal, *sum);
}

static bale_prepass prepass_of(const bale_fractal *fractal)
{
    const bale_partial_derivation *derivation = bale_derivation_of(fractal);
    static const bale_member of_chunks[] = {BALE_MEMBER("counts", bale_chunk_counts, totals.counts),
                                            BALE_MEMBER("deepest", bale_chunk_counts, totals.deepest),
                                            BALE_MEMBER("has_radius", bale_chunk_counts, totals.has_radius),
                                            BALE_MEMBER("has_color", bale_chunk_counts, totals.has_color),
                                            BALE_MEMBER("first_entry", bale_chunk_counts, totals.first_entry),
                                            BALE_MEMBER("length", bale_chunk_counts, length),
                                            BALE_MEMBER("bounds", bale_chunk_counts, bounds),
                                            BALE_MEMBER("passes_done", bale_chunk_counts, is_done),
                                            {0}};
    static const bale_member of_turtles[] = {BALE_MEMBER("extra", bale_turtle_state, extra), /* only where it is used */
                                             BALE_MEMBER("placement", bale_turtle_state, placement),
                                             BALE_MEMBER("elasticity", bale_turtle_state, elasticity),
                                             BALE_MEMBER("width", bale_turtle_state, width),
                                             BALE_MEMBER("color", bale_turtle_state, color),
                                             BALE_MEMBER("point", bale_turtle_state, joint.point),
                                             BALE_MEMBER("radius", bale_turtle_state, joint.radius),
                                             BALE_MEMBER("segment", bale_turtle_state, joint.segment),
                                             BALE_MEMBER("line", bale_turtle_state, joint.line),
                                             BALE_MEMBER("entry", bale_turtle_state, joint.entry),
                                             BALE_MEMBER("is_broken", bale_turtle_state, joint.is_broken),
                                             {0}};
    bale_chunk_counts *found = derivation->found;
    const size_t count = derivation->count;
    const size_t exits = derivation->exit_count;
    return (bale_prepass){
        found,
        count * sizeof *found + exits * sizeof(bale_turtle_state),
        {{"chunks", 2, of_chunks, found, sizeof *found, count},
         {"turtles", 2, of_turtles + !fractal->rules.scalar_reason, found + count, sizeof(bale_turtle_state), exits}}};
}

static bale_status count_all(bale_fractal *fractal, const bale_counting_pass *counting)
{
    const bale_draw_job job = {fractal, .progress = counting->progress, .context = counting->context,
                               .finds_bounds = true};
    const bale_prepass prepass = prepass_of(fractal);
    BALE_TRY(counting->adopt ? counting->adopt(counting->context, &prepass) : BALE_OK);
    counting_state pass = {.counting = counting};
    bale_status status = init_pool(&pass.pool, &job);
    if (status == BALE_OK)
        status = scan_poses(&pass);
    if (status == BALE_OK)
        status = run_stage(&pass, BALE_COUNTING);
    if (status == BALE_OK)
        scan_counts(&pass, fractal);
    free_pool(&pass.pool, (double[6]){0});
    free(pass.stack);
    return status;
}

static bale_status keep_piece(void *context, const bale_piece *piece)
{
    const bale_fractal *fractal = context;
    bale_partial_derivation *derivation = bale_derivation_of(fractal);
    BALE_APPEND(derivation->pieces, derivation->piece_count, (bale_piece){0});
    return bale_copy_piece(piece, fractal->plan.precision, &derivation->pieces[derivation->piece_count - 1]);
}

static bale_status count_if_small(bale_fractal *fractal, worker_pool *pool)
{
    bale_partial_derivation *derivation = bale_derivation_of(fractal);
    BALE_TRY(init_worker(pool, 0));
    bale_expander *expander = &pool->by_thread[0]->expander;
    expander->most_work = fractal->rules.granularity.chunk_work / 2;
    BALE_TRY(bale_derive_as_one_chunk(fractal, bale_deriver_of(&expander->rewriter)));
    *derivation->chunks->entries = first_turtle_state(&fractal->rules);
    BALE_TRY(count_chunk(pool, derivation->chunks, 0));
    derivation->is_small = derivation->found->is_done[BALE_COUNTING] = !bale_has_given_up(expander);
    return BALE_OK;
}

static bale_status try_as_small(bale_fractal *fractal)
{
    const bale_draw_job job = {fractal, .sink = &(bale_fractal_sink){.context = fractal, .take = keep_piece},
                               .finds_bounds = true, .draws_all = true};
    worker_pool pool;
    bale_status status = init_pool(&pool, &job);
    if (status == BALE_OK)
        status = count_if_small(fractal, &pool);
    free_pool(&pool, (double[6]){0});
    return status;
}

static bale_status build(bale_fractal *fractal, const bale_fractal_options *options)
{
    (void)options;
    if (fractal->plan.method == BALE_METHOD_BATCHES) {
        BALE_TRY(try_as_small(fractal));
        if (bale_derivation_of(fractal)->is_small)
            return BALE_OK;
        bale_partial_derivation_free(fractal->state);
        BALE_TRY(bale_need_estimate(fractal));
    }
    return bale_derive_partly(fractal);
}

static uint64_t points_of(const bale_counts *counts) { return counts->segments + counts->lines + counts->vertices; }

/* Each part gets whole chunks, and so depends on all the parts before it. */
static bale_status divide(const bale_fractal *fractal, bale_share first_part, bale_part *parts, size_t count)
{
    const bale_partial_derivation *derivation = bale_derivation_of(fractal);
    const size_t all = first_part.count;
    const double share = (double)points_of(&derivation->counts) / (double)all;
    const bale_chunk *end = derivation->chunks + derivation->count;
    const bale_chunk *next = derivation->chunks;
    for (size_t i = 0; i < first_part.index + count; i++) {
        bale_part *part = &parts[i - BALE_MIN(i, first_part.index)];
        const bale_counts first = next < end ? next->before : derivation->counts;
        *part = (bale_part){.first_segment = first.segments, .first_chunk = (size_t)(next - derivation->chunks)};
        for (const bale_chunk *own = next; next < end; next++) {
            const double middle = (double)points_of(&next->before) + (double)points_of(&next->found->totals.counts) / 2;
            if (next > own && i + 1 < all && middle >= share * (double)(i + 1))
                break;
            part->cut |= next->joins && next->before.segments == first.segments;
        }
        const bale_counts last = next < end ? next->before : derivation->counts;
        part->end_chunk = (size_t)(next - derivation->chunks);
        part->segments = last.segments - first.segments;
        part->first_line = first.lines - part->cut;
        part->lines = last.lines - part->first_line;
        part->polygons = last.polygons - first.polygons;
        part->polygon_points = last.vertices - first.vertices;
    }
    return BALE_OK;
}

static bale_status draw(void *context, size_t number, int thread)
{
    worker_pool *pool = context;
    const bale_chunk *chunk = &pool->derivation->chunks[number];
    const bale_division *division = pool->job->division;
    const bale_part *part = bale_part_of_chunk(division, number);
    const bale_counts now = chunk->before;
    const bale_counts first = pool->derivation->chunks[part->first_chunk].before;
    const uint64_t lines = now.segments == first.segments ? 0 : now.lines - part->first_line;
    const bale_piece pieces[] = {
        bale_line_piece(division, part, now.segments, lines),
        bale_polygon_piece(division, part, now.polygons - first.polygons, now.vertices - first.vertices)};
    BALE_TRY(init_worker(pool, thread));
    return draw_chunk(pool, chunk, thread, pieces, now);
}

static bale_status draw_all(bale_draw_job *job)
{
    const size_t first = job->division->parts->first_chunk;
    const size_t end = job->division->parts[job->division->count - 1].end_chunk;
    size_t next = first + job->reached;
    worker_pool pool;
    bale_status status = init_pool(&pool, job);
    if (status == BALE_OK)
        status = bale_parallel_for_from(&next, end, job->fractal->plan.threads, draw, &pool, job->pause);
    free_pool(&pool, job->bounds);
    job->reached = next - first;
    job->segments_done = pool.segments_done;
    job->is_done = next == end;
    return status;
}

static const bale_string *string_of(const bale_fractal *fractal) { return &bale_derivation_of(fractal)->string; }

/* While a string is rewritten there are two, and a few bytes more for each module. */
static double memory(const bale_fractal *fractal)
{
    const bale_string *string = fractal->state ? string_of(fractal) : &(bale_string){0};
    return (double)fractal->plan.threads * BYTES_PER_TURTLE +
           2 * ((double)string->length * BYTES_PER_MODULE +
                (double)bale_start_at(string, string->length) * sizeof(float));
}

static void recall_bounds(const bale_fractal *fractal, const bale_division *division, double bounds[6])
{
    const bale_partial_derivation *derivation = bale_derivation_of(fractal);
    const size_t end = division ? division->parts[division->count - 1].end_chunk : derivation->count;
    bale_clear_bounds(bounds);
    for (size_t i = division ? division->parts->first_chunk : 0; i < end; i++)
        bale_widen_bounds(bounds, derivation->found[i].bounds);
}

const bale_fractal_method bale_batched_method = {sizeof(bale_partial_derivation),
                                                 build,
                                                 bale_partial_derivation_free,
                                                 divide,
                                                 draw_all,
                                                 .memory = memory,
                                                 .string = string_of,
                                                 .count = count_all,
                                                 .recall_bounds = recall_bounds};

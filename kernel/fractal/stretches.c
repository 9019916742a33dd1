/* The survey, the rehearsal and the drawing. */
#include "fractal/stretches.h"

#include "base/memory.h"
#include "base/tasks.h"
#include "fractal/fractal.h"

#include <stdlib.h>
#include <string.h>

enum { PIECE_SEGMENTS = 1024 }; /* so that a piece leaves the nearer caches to the batch */

typedef struct {
    bale_unfolder unfolder;
    bale_pen pen, polygon_pen;
    bale_string spine;
} worker;

typedef struct {
    const bale_draw_job *job;
    const bale_rules *rules;
    const bale_trunk *trunk;
    worker **workers; /* by thread, once it has needed one */
    _Atomic uint64_t done;
    bale_station *stack; /* of a scan */
} crew;

static bale_status gather_crew(crew *c, const bale_draw_job *job)
{
    *c = (crew){job, &job->fractal->rules, &job->fractal->trunk,
                .workers = calloc((size_t)job->fractal->plan.threads, sizeof(worker *))};
    return c->workers ? BALE_OK : bale_out_of_memory();
}

static void dismiss_crew(const crew *c, double bounds[6])
{
    bale_clear_bounds(bounds);
    for (int thread = 0; c->workers && thread < c->job->fractal->plan.threads; thread++) {
        worker *w = c->workers[thread];
        if (!w)
            continue;
        bale_pen_close(&w->pen, bounds);
        bale_pen_close(&w->polygon_pen, bounds);
        bale_unfolder_free(&w->unfolder);
        bale_string_free(&w->spine);
        free(w);
    }
    free((void *)c->workers);
    free(c->stack);
}

static bale_status hire(const crew *c, int thread)
{
    if (c->workers[thread])
        return BALE_OK;
    worker *w = c->workers[thread] = calloc(1, sizeof *w);
    if (!w)
        return bale_out_of_memory();
    BALE_TRY(bale_pen_open(&w->pen, c->job, PIECE_SEGMENTS));
    BALE_TRY(bale_pen_open(&w->polygon_pen, c->job, PIECE_SEGMENTS));
    BALE_TRY(bale_unfolder_prepare(&w->unfolder, c->rules, &c->job->fractal->plan, c->trunk->ripeness.bud_level > 0));
    w->unfolder.turtle.trace.pen = &w->pen;
    w->unfolder.turtle.trace.polygon_pen = &w->polygon_pen;
    return BALE_OK;
}

/* Each `[` that the stretch leaves open, and then its end. */
static bale_status find_open_brackets(const crew *c, const bale_stretch *stretch, size_t **places)
{
    *places = calloc(stretch->pushes + 1, sizeof **places);
    if (!*places)
        return bale_out_of_memory();
    (*places)[stretch->pushes] = stretch->end;
    for (size_t i = stretch->end, left = stretch->pushes, closed = 0; left > 0;) {
        const int nesting = bale_nesting_at(c->rules, &c->trunk->string, --i);
        if (nesting > 0 && closed == 0)
            (*places)[--left] = i;
        else
            closed -= (size_t)nesting;
    }
    return BALE_OK;
}

static bale_status survey_runs(const crew *c, worker *w, const bale_stretch *stretch, const size_t *ends)
{
    for (size_t k = 0, first = stretch->spine; k <= stretch->pushes; first = ends[k++] + 1) {
        bale_slice run = {&c->trunk->string, first, ends[k]};
        if (c->rules->has_brackets) {
            w->spine.length = 0;
            BALE_TRY(bale_string_append_spine(&w->spine, c->rules, run));
            run = bale_whole(&w->spine);
        }
        BALE_TRY(bale_unfold(&w->unfolder, run, c->trunk->ripeness));
        stretch->exits[k] = bale_turtle_station(&w->unfolder.turtle, 0);
    }
    return BALE_OK;
}

/* Finds the poses of the exits: from that of the first entry if the rules are absolute, and else as motions. */
static bale_status survey(void *context, size_t number, int thread)
{
    const crew *c = context;
    const bale_stretch *stretch = &c->trunk->stretches[number];
    BALE_TRY(hire(c, thread));
    worker *w = c->workers[thread];
    w->unfolder.turtle.spine_only = true;
    BALE_TRY(bale_turtle_start(
        &w->unfolder.turtle,
        c->rules->is_absolute ? stretch->entries : &(bale_station){.placement = bale_no_effect.placement}, 1, 0));
    size_t *ends = NULL;
    bale_status status = find_open_brackets(c, stretch, &ends);
    if (status == BALE_OK)
        status = survey_runs(c, w, stretch, ends);
    free(ends);
    return status;
}

static bale_station first_station(const bale_rules *rules)
{
    const bale_effect start = bale_start_of(&rules->system);
    return (bale_station){start.placement,
                          rules->system.elasticity,
                          {.standing = {start.width.offset, start.color.offset, .segment = -1}}};
}

static bale_status scan_poses(crew *c)
{
    const bale_trunk *trunk = c->trunk;
    size_t deepest = 0;
    for (size_t i = 0; i < trunk->count; i++)
        deepest = BALE_MAX(deepest, trunk->stretches[i].depth + trunk->stretches[i].pushes);
    c->stack = calloc(deepest + 1, sizeof *c->stack);
    if (!c->stack)
        return bale_out_of_memory();
    if (!c->rules->is_absolute)
        BALE_TRY(bale_share_out(trunk->count - 1, c->job->fractal->plan.threads, survey, c));
    *c->stack = first_station(c->rules);
    for (size_t i = 0; i < trunk->count; i++) {
        const bale_stretch *stretch = &trunk->stretches[i];
        bale_station *top = c->stack + stretch->depth;
        memcpy(stretch->entries, top, (stretch->pops + 1) * sizeof *top);
        if (c->rules->is_absolute && i + 1 < trunk->count)
            BALE_TRY(survey(c, i, 0));
        for (size_t k = 0; k <= stretch->pushes; k++) {
            top[k] = stretch->exits[k];
            if (!c->rules->is_absolute)
                top[k].placement = bale_place(&stretch->entries->placement, &top[k].placement);
        }
    }
    return BALE_OK;
}

static bale_status walk(crew *c, const bale_stretch *stretch, int thread, const bale_piece pieces[2],
                        bale_counts before)
{
    BALE_TRY(hire(c, thread));
    worker *w = c->workers[thread];
    bale_turtle *turtle = &w->unfolder.turtle;
    turtle->spine_only = false;
    turtle->trace.tally = (bale_tally){.counts = before};
    bale_pen_begin(&w->pen, pieces[0]);
    bale_pen_begin(&w->polygon_pen, pieces[1]);
    BALE_TRY(bale_turtle_start(turtle, stretch->entries, stretch->pops + 1, stretch->depth));
    BALE_TRY(
        bale_unfold(&w->unfolder, (bale_slice){&c->trunk->string, stretch->first, stretch->end}, c->trunk->ripeness));
    BALE_TRY(bale_pen_finish(&w->pen));
    BALE_TRY(bale_pen_finish(&w->polygon_pen));
    c->done += turtle->trace.tally.counts.segments - before.segments;
    if (thread == 0 && c->job->progress)
        c->job->progress(c->job->context, (double)c->done);
    return BALE_OK;
}

static bale_status rehearse(void *context, size_t number, int thread)
{
    crew *c = context;
    bale_stretch *stretch = &c->trunk->stretches[number];
    for (size_t k = 0; k <= stretch->pops; k++) {
        bale_station *entry = &stretch->entries[k];
        entry->footing.standing = (bale_standing){
            .segment = -1, .line = (int64_t)k, .flags = BALE_ENTRY_JOINT | BALE_ENTRY_WIDTH | BALE_ENTRY_COLOR};
        bale_world_point(&entry->placement, entry->footing.point);
    }
    BALE_TRY(walk(c, stretch, thread, (bale_piece[]){{0}, {.polygons = true}}, (bale_counts){0}));
    const bale_turtle *turtle = &c->workers[thread]->unfolder.turtle;
    stretch->tally = turtle->trace.tally;
    stretch->length = turtle->length;
    for (size_t k = 0; k <= stretch->pushes; k++)
        stretch->exits[k] = bale_turtle_station(turtle, k);
    return BALE_OK;
}

/* What a rehearsal left, now that the stretch's first entry and its place are known. */
static bale_footing settled(const bale_stretch *stretch, bale_footing exit)
{
    const bale_standing entry = stretch->entries->footing.standing;
    const bale_standing own = exit.standing;
    bale_standing *standing = &exit.standing;
    if (own.flags & BALE_ENTRY_JOINT) {
        exit = stretch->entries->footing;
        standing->flags |= own.flags;
    } else if (own.segment >= 0) {
        standing->segment += (int64_t)stretch->before.segments;
        standing->line += (int64_t)stretch->before.lines - stretch->joins;
        standing->joint_width += own.flags & BALE_ENTRY_JOINT_WIDTH ? entry.width : 0;
    }
    standing->width = own.width + (own.flags & BALE_ENTRY_WIDTH ? entry.width : 0);
    standing->color = own.color + (own.flags & BALE_ENTRY_COLOR ? entry.color : 0);
    standing->flags &= BALE_BROKEN;
    return exit;
}

static bool joins_line_before(const bale_stretch *stretch)
{
    if (stretch->tally.first_entry == 0)
        return false;
    const bale_standing *joint = &stretch->entries[stretch->tally.first_entry - 1].footing.standing;
    return !(joint->flags & BALE_BROKEN) && joint->segment >= 0 &&
           (uint64_t)joint->segment + 1 == stretch->before.segments && joint->joint_depth == stretch->tally.first_depth;
}

static void scan_counts(const crew *c, bale_fractal *fractal)
{
    bale_trunk *trunk = &fractal->trunk;
    bale_fractal_plan *plan = &fractal->plan;
    bale_counts *sum = &trunk->counts;
    plan->has_radius = plan->has_color = false;
    plan->deepest = 0;
    *c->stack = first_station(c->rules);
    for (bale_stretch *stretch = trunk->stretches; stretch < trunk->stretches + trunk->count; stretch++) {
        const bale_tally *tally = &stretch->tally;
        bale_station *top = c->stack + stretch->depth;
        for (size_t k = 0; k <= stretch->pops; k++)
            stretch->entries[k].footing = top[k].footing;
        stretch->before = *sum;
        stretch->joins = joins_line_before(stretch);
        for (size_t k = 0; k <= stretch->pushes; k++)
            top[k].footing = settled(stretch, stretch->exits[k].footing);
        *sum = (bale_counts){sum->segments + tally->counts.segments, sum->lines + tally->counts.lines - stretch->joins,
                             sum->polygons + tally->counts.polygons, sum->vertices + tally->counts.vertices};
        plan->length += stretch->length;
        plan->deepest = BALE_MAX(plan->deepest, tally->deepest);
        plan->has_radius |= tally->has_radius;
        plan->has_color |= tally->has_color;
        bale_world_point(&stretch->exits->placement, plan->end);
    }
    bale_plan_counts(fractal, *sum);
}

bale_status bale_rehearse(bale_fractal *fractal, const bale_draw_job *job)
{
    const bale_draw_job rehearsal = {fractal, .progress = job->progress, .context = job->context, .finds_bounds = true};
    crew c;
    bale_status status = gather_crew(&c, &rehearsal);
    if (status == BALE_OK)
        status = scan_poses(&c);
    if (status == BALE_OK)
        status = bale_share_out(fractal->trunk.count, fractal->plan.threads, rehearse, &c);
    if (status == BALE_OK)
        scan_counts(&c, fractal);
    dismiss_crew(&c, fractal->trunk.bounds);
    return status;
}

static size_t part_of(const bale_division *division, size_t stretch)
{
    size_t low = 0;
    for (size_t high = division->count; high - low > 1;) {
        const size_t middle = (low + high) / 2;
        *(division->parts[middle].first_stretch <= stretch ? &low : &high) = middle;
    }
    return low;
}

static bale_status draw(void *context, size_t number, int thread)
{
    crew *c = context;
    const bale_stretch *stretch = &c->trunk->stretches[number];
    const size_t index = part_of(c->job->division, number);
    const bale_part *part = &c->job->division->parts[index];
    const bale_counts now = stretch->before;
    const bale_counts first = c->trunk->stretches[part->first_stretch].before;
    const bool starts_part = now.segments == first.segments;
    const uint64_t lines = starts_part ? 0 : now.lines - part->first_line;
    const bale_piece pieces[] = {
        {.cut = starts_part && part->cut,
         .part = index,
         .first_segment = now.segments,
         .first_point = part->first_point + now.segments - first.segments + lines,
         .first_cell = part->first_cell + lines},
        {.polygons = true,
         .part = index,
         .first_point = part->first_point + part->segments + part->lines + now.vertices - first.vertices,
         .first_cell = part->first_cell + part->lines + now.polygons - first.polygons}};
    return walk(c, stretch, thread, pieces, now);
}

bale_status bale_draw_stretches(bale_draw_job *job)
{
    crew c;
    bale_status status = gather_crew(&c, job);
    if (status == BALE_OK)
        status = bale_share_out(c.trunk->count, job->fractal->plan.threads, draw, &c);
    dismiss_crew(&c, job->bounds);
    return status;
}

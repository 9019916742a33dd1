/* The survey and the rehearsal. */
#include "lsystem/batched/workers.h"

#include "base/memory.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    bale_crew crew;
    const bale_rehearsal *rehearsal;
    bale_stage stage;
    bale_station *stack; /* of a scan */
} troupe;

/* Each `[` that the stretch leaves open, and then its end. */
static bale_status find_open_brackets(const bale_crew *c, const bale_stretch *stretch, size_t **places)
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

static bale_status survey_runs(const bale_crew *c, bale_hand *hand, const bale_stretch *stretch, const size_t *ends)
{
    for (size_t k = 0, first = stretch->spine; k <= stretch->pushes; first = ends[k++] + 1) {
        bale_slice run = {&c->trunk->string, first, ends[k]};
        if (c->rules->has_brackets) {
            hand->spine.length = 0;
            BALE_TRY(bale_string_append_spine(&hand->spine, c->rules, run));
            run = bale_whole(&hand->spine);
        }
        BALE_TRY(bale_unfold(&hand->unfolder, run, c->trunk->ripeness));
        stretch->surveyed[k] = bale_turtle_station(&hand->unfolder.turtle, 0);
    }
    return BALE_OK;
}

/* Finds the poses of the exits: from that of the first entry if the rules are absolute, and else as motions. */
static bale_status survey(const bale_crew *c, const bale_stretch *stretch, int thread)
{
    BALE_TRY(bale_crew_hire(c, thread));
    bale_hand *hand = c->hands[thread];
    hand->unfolder.turtle.spine_only = true;
    BALE_TRY(bale_turtle_start(
        &hand->unfolder.turtle,
        c->rules->is_absolute ? stretch->entries : &(bale_station){.placement = bale_no_effect.placement}, 1, 0));
    size_t *ends = NULL;
    bale_status status = find_open_brackets(c, stretch, &ends);
    if (status == BALE_OK)
        status = survey_runs(c, hand, stretch, ends);
    free(ends);
    return status;
}

static bale_status rehearse(bale_crew *c, const bale_stretch *stretch, int thread)
{
    BALE_TRY(bale_crew_hire(c, thread));
    bale_hand *hand = c->hands[thread];
    bale_clear_bounds(hand->pen.bounds);
    bale_clear_bounds(hand->polygon_pen.bounds);
    for (size_t k = 0; k <= stretch->pops; k++) {
        bale_station *entry = &stretch->entries[k];
        entry->footing.standing =
            (bale_standing){BALE_NO_CHANGE, BALE_NO_CHANGE, BALE_NO_CHANGE, -1, (int64_t)k, .flags = BALE_ENTRY_JOINT};
        bale_world_point(&entry->placement, entry->footing.point);
    }
    BALE_TRY(bale_crew_walk(c, stretch, thread, (bale_piece[]){{0}, {.polygons = true}}, (bale_counts){0}));
    const bale_turtle *turtle = &hand->unfolder.turtle;
    stretch->notes->tally = turtle->trace.tally;
    stretch->notes->length = turtle->length;
    memcpy(stretch->notes->bounds, hand->pen.bounds, sizeof hand->pen.bounds);
    bale_widen_bounds(stretch->notes->bounds, hand->polygon_pen.bounds);
    for (size_t k = 0; k <= stretch->pushes; k++)
        stretch->exits[k] = bale_turtle_station(turtle, k);
    return BALE_OK;
}

static bale_status take_stretch(void *context, size_t turn, int thread)
{
    troupe *t = context;
    const bale_trunk *trunk = t->crew.trunk;
    const bale_stretch *stretch = &trunk->stretches[turn * t->rehearsal->share.count + t->rehearsal->share.index];
    if (stretch->notes->is_past[t->stage])
        return BALE_OK;
    if (t->stage == BALE_REHEARSAL)
        BALE_TRY(rehearse(&t->crew, stretch, thread));
    else if (stretch + 1 < trunk->stretches + trunk->count) /* nothing starts from the last one's exits */
        BALE_TRY(survey(&t->crew, stretch, thread));
    stretch->notes->is_past[t->stage] = true;
    return BALE_OK;
}

static bale_status go_through(troupe *t, bale_stage stage)
{
    const bale_trunk *trunk = t->crew.trunk;
    const bale_rehearsal *rehearsal = t->rehearsal;
    const size_t turns = bale_share_size(trunk->count, rehearsal->share);
    t->stage = stage;
    for (size_t i = 0, turn = 0; i < trunk->count; i++) {
        while (!trunk->notes[i].is_past[stage]) {
            const bale_status status = bale_share_out_from(&turn, turns, t->crew.job->fractal->plan.threads,
                                                           take_stretch, t, rehearsal->pause);
            BALE_TRY(rehearsal->pool ? rehearsal->pool(rehearsal->context, status) : status);
        }
    }
    return BALE_OK;
}

static bale_station first_station(const bale_rules *rules)
{
    const bale_effect start = bale_start_of(&rules->system);
    return (bale_station){
        start.placement, rules->system.elasticity, {.standing = {start.width, start.color, .segment = -1}}};
}

static bale_status scan_poses(troupe *t)
{
    const bale_crew *c = &t->crew;
    const bale_trunk *trunk = c->trunk;
    size_t deepest = 0;
    for (size_t i = 0; i < trunk->count; i++)
        deepest = BALE_MAX(deepest, trunk->stretches[i].depth + trunk->stretches[i].pushes);
    t->stack = calloc(deepest + 1, sizeof *t->stack);
    if (!t->stack)
        return bale_out_of_memory();
    if (!c->rules->is_absolute)
        BALE_TRY(go_through(t, BALE_SURVEY));
    *t->stack = first_station(c->rules);
    for (size_t i = 0; i < trunk->count; i++) {
        const bale_stretch *stretch = &trunk->stretches[i];
        bale_station *top = t->stack + stretch->depth;
        memcpy(stretch->entries, top, (stretch->pops + 1) * sizeof *top);
        if (c->rules->is_absolute && i + 1 < trunk->count && !stretch->notes->is_past[BALE_SURVEY]) {
            BALE_TRY(bale_check_stop(t->rehearsal->pause));
            BALE_TRY(survey(c, stretch, 0));
            stretch->notes->is_past[BALE_SURVEY] = true;
        }
        for (size_t k = 0; k <= stretch->pushes; k++) {
            top[k] = stretch->surveyed[k];
            if (!c->rules->is_absolute)
                top[k].placement = bale_place(&stretch->entries->placement, &top[k].placement);
        }
    }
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
        standing->joint_width = bale_change_after(entry.width, own.joint_width);
    }
    standing->width = bale_change_after(entry.width, own.width);
    standing->color = bale_change_after(entry.color, own.color);
    standing->flags &= BALE_BROKEN;
    return exit;
}

static bool joins_line_before(const bale_stretch *stretch)
{
    if (stretch->notes->tally.first_entry == 0)
        return false;
    const bale_standing *joint = &stretch->entries[stretch->notes->tally.first_entry - 1].footing.standing;
    return !(joint->flags & BALE_BROKEN) && joint->segment >= 0 &&
           (uint64_t)joint->segment + 1 == stretch->before.segments &&
           joint->joint_depth == stretch->notes->tally.first_depth;
}

static void scan_counts(const troupe *t, bale_fractal *fractal)
{
    bale_trunk *trunk = bale_trunk_of(fractal);
    bale_fractal_plan *plan = &fractal->plan;
    bale_counts *sum = &trunk->counts;
    plan->has_radius = plan->has_color = false;
    plan->deepest = 0;
    *t->stack = first_station(&fractal->rules);
    for (bale_stretch *stretch = trunk->stretches; stretch < trunk->stretches + trunk->count; stretch++) {
        const bale_tally *tally = &stretch->notes->tally;
        bale_station *top = t->stack + stretch->depth;
        for (size_t k = 0; k <= stretch->pops; k++)
            stretch->entries[k].footing = top[k].footing;
        stretch->before = *sum;
        stretch->joins = joins_line_before(stretch);
        for (size_t k = 0; k <= stretch->pushes; k++)
            top[k].footing = settled(stretch, stretch->exits[k].footing);
        *sum = (bale_counts){sum->segments + tally->counts.segments, sum->lines + tally->counts.lines - stretch->joins,
                             sum->polygons + tally->counts.polygons, sum->vertices + tally->counts.vertices};
        plan->length += stretch->notes->length;
        plan->deepest = BALE_MAX(plan->deepest, tally->deepest);
        plan->has_radius |= tally->has_radius;
        plan->has_color |= tally->has_color;
        bale_world_point(&stretch->exits->placement, plan->end);
    }
    bale_plan_counts(fractal, *sum);
}

static bale_prepass prepass_of(const bale_trunk *trunk)
{
    static const bale_member of_chunks[] = {BALE_MEMBER("counts", bale_stretch_notes, tally.counts),
                                            BALE_MEMBER("deepest", bale_stretch_notes, tally.deepest),
                                            BALE_MEMBER("has_radius", bale_stretch_notes, tally.has_radius),
                                            BALE_MEMBER("has_color", bale_stretch_notes, tally.has_color),
                                            BALE_MEMBER("first_entry", bale_stretch_notes, tally.first_entry),
                                            BALE_MEMBER("first_depth", bale_stretch_notes, tally.first_depth),
                                            BALE_MEMBER("length", bale_stretch_notes, length),
                                            BALE_MEMBER("bounds", bale_stretch_notes, bounds),
                                            BALE_MEMBER("passes_done", bale_stretch_notes, is_past),
                                            {0}};
    static const bale_member of_turtles[] = {BALE_MEMBER("placement", bale_station, placement),
                                             BALE_MEMBER("elasticity", bale_station, elasticity),
                                             BALE_MEMBER("width", bale_station, footing.standing.width),
                                             BALE_MEMBER("color", bale_station, footing.standing.color),
                                             BALE_MEMBER("joint_width", bale_station, footing.standing.joint_width),
                                             BALE_MEMBER("segment", bale_station, footing.standing.segment),
                                             BALE_MEMBER("line", bale_station, footing.standing.line),
                                             BALE_MEMBER("joint_depth", bale_station, footing.standing.joint_depth),
                                             BALE_MEMBER("flags", bale_station, footing.standing.flags),
                                             BALE_MEMBER("point", bale_station, footing.point),
                                             {0}};
    const bale_struct_array chunks = {"chunks", 1, of_chunks, trunk->notes, sizeof *trunk->notes, trunk->count};
    const bale_struct_array turtles = {
        "turtles", 1, of_turtles, trunk->notes + trunk->count, sizeof(bale_station), trunk->exit_count};
    return (bale_prepass){trunk->notes, chunks.count * chunks.size + turtles.count * turtles.size, {chunks, turtles}};
}

bale_status bale_rehearse(bale_fractal *fractal, const bale_rehearsal *rehearsal)
{
    const bale_draw_job job = {fractal, .progress = rehearsal->progress, .context = rehearsal->context,
                               .finds_bounds = true};
    const bale_prepass prepass = prepass_of(bale_trunk_of(fractal));
    BALE_TRY(rehearsal->adopt ? rehearsal->adopt(rehearsal->context, &prepass) : BALE_OK);
    troupe t = {.rehearsal = rehearsal};
    bale_status status = bale_crew_gather(&t.crew, &job);
    if (status == BALE_OK)
        status = scan_poses(&t);
    if (status == BALE_OK)
        status = go_through(&t, BALE_REHEARSAL);
    if (status == BALE_OK)
        scan_counts(&t, fractal);
    bale_crew_dismiss(&t.crew, (double[6]){0});
    free(t.stack);
    return status;
}

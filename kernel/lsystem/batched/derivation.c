/* Derives a trunk, and cuts it into stretches. */
#include "lsystem/batched/chunks.h"

#include "base/memory.h"
#include "reference/lsystem.h"

#include <math.h>
#include <stdlib.h>

enum {
    MOST_STRETCHES = 1 << 14,
    WORK_PER_TRUNK_MODULE = 1024,
    SHORTEST_TRUNK = 1 << 12,
    LONGEST_TRUNK = 1 << 21,
    WORK_PER_STEM_MODULE = 16,
    FEWEST_HEAVY = 64,
    LONGEST_EXPLAINED = 1 << 20
};

void bale_trunk_free(bale_trunk *trunk)
{
    bale_string_free(&trunk->string);
    free(trunk->stretches);
    free(trunk->entries);
    free(trunk->notes);
}

/* Rigid modules are as good as finished. */
static bool is_heavy(const bale_trunk *trunk, const bale_rules *rules, size_t at)
{
    return bale_is_growing(rules, &trunk->string, at, trunk->ripeness.level) &&
           !rules->forms[bale_form_at(&trunk->string, at)].rigid_size;
}

static size_t count_heavy(const bale_trunk *trunk, const bale_rules *rules)
{
    size_t count = 0;
    for (size_t i = 0; i < trunk->string.length; i++)
        count += is_heavy(trunk, rules, i);
    return count;
}

/* A long bare stem uses up the budget before the crown, which has all the work, can be shared. */
static bale_status derive_to_crown(bale_trunk *trunk, bale_rewriter *rewriter, const bale_forecast *forecast)
{
    int64_t *level = &trunk->ripeness.level;
    const double worth = fmin(forecast->work / (double)rewriter->rules->grain.stretch_work, FEWEST_HEAVY);
    for (double spent = 0; *level > forecast->bud_level && !rewriter->has_declined && trunk->string.length > 0 &&
                           spent < forecast->work / WORK_PER_STEM_MODULE &&
                           (double)count_heavy(trunk, rewriter->rules) < worth;) {
        spent += (double)trunk->string.length;
        BALE_TRY(bale_rewrite_down(rewriter, &trunk->string, level, *level - 1, SIZE_MAX));
    }
    return BALE_OK;
}

static bale_status derive(bale_trunk *trunk, bale_rewriter *rewriter, const bale_forecast *forecast)
{
    const bale_rules *rules = rewriter->rules;
    bale_ripeness *ripeness = &trunk->ripeness;
    ripeness->level = bale_top_level(rules);
    BALE_TRY(bale_string_of_axiom(&trunk->string, bale_deriver_of(rewriter)));
    if (!forecast) {
        BALE_TRY(bale_rewrite_down(rewriter, &trunk->string, &ripeness->level, 0, SIZE_MAX));
        return rules->has_cut && rules->system.grammar->hides_past_cut ? bale_apply_cuts(rewriter, &trunk->string)
                                                                       : BALE_OK;
    }
    ripeness->bud_level = bale_can_batch(rules) ? forecast->bud_level : 0;
    /* Trays stay full through forks in two if that is a power of two. */
    ripeness->buds_per_batch =
        (size_t)1 << ilogb(1.4 + 1.4 * (double)rules->grain.batch_work / fmax(forecast->bud_work, 1));
    const double budget = fmin(fmax(forecast->work / WORK_PER_TRUNK_MODULE, SHORTEST_TRUNK), LONGEST_TRUNK);
    rewriter->longest = (size_t)2 * LONGEST_TRUNK;
    BALE_TRY(bale_rewrite_down(rewriter, &trunk->string, &ripeness->level, forecast->bud_level, (size_t)budget));
    BALE_TRY(derive_to_crown(trunk, rewriter, forecast));
    bale_ripen(rules, &trunk->string, ripeness);
    return BALE_OK;
}

/* The reference keeps where each module came from, and so can say which rule is at fault. That takes far more
 * memory than the string. */
static bale_status refuse_unpaired(const bale_rules *rules, const bale_string *string)
{
    bale_picture picture = {0};
    const bale_status status =
        string->length < LONGEST_EXPLAINED ? bale_reference_draw(&rules->system, &picture) : BALE_OK;
    bale_picture_free(&picture);
    return status != BALE_OK ? status
                             : bale_source_fail(&rules->system.grammar->source, rules->system.grammar->axiom.at,
                                                "in the derived string, the brackets or braces do not pair");
}

/* No polygon is open between two stretches. */
static bale_status cut(bale_trunk *trunk, const bale_rules *rules, double work)
{
    const bale_string *string = &trunk->string;
    const double heavy = work > 0 ? (double)count_heavy(trunk, rules) : 0;
    const size_t share = BALE_MAX((size_t)fmin(work / MOST_STRETCHES, 0x1p60), rules->grain.stretch_work);
    const size_t weight = (size_t)fmin(work / fmax(heavy, 1), 0x1p62);
    bale_stretch now = {0};
    size_t depth = 0;
    size_t polygons = 0;
    for (size_t i = 0, load = 0; i < string->length; i++) {
        const bool weighs = work > 0 && is_heavy(trunk, rules, i);
        if (load >= (weighs || work == 0 ? share : 2 * share + weight) && polygons == 0) {
            now.end = i;
            now.pushes = depth - now.depth;
            BALE_APPEND(trunk->stretches, trunk->count, now);
            now = (bale_stretch){.first = i, .spine = i, .depth = depth};
            load = 0;
        }
        load += weighs ? 1 + weight : 1;
        const bale_deed *deed = &rules->forms[bale_form_at(string, i)].deed;
        depth += (size_t)(deed->verb == BALE_VERB_PUSH) - (deed->verb == BALE_VERB_POP);
        polygons += (size_t)(deed->mark == BALE_MARK_OPEN) - (deed->mark == BALE_MARK_CLOSE);
        if (depth == SIZE_MAX || polygons == SIZE_MAX)
            return refuse_unpaired(rules, string);
        BALE_TRY(bale_check_nesting(rules, depth));
        if (depth < now.depth)
            now = (bale_stretch){now.first, .spine = i + 1, .pops = now.pops + 1, .depth = depth};
    }
    now.end = string->length;
    BALE_APPEND(trunk->stretches, trunk->count, now);
    return depth || polygons ? refuse_unpaired(rules, string) : BALE_OK;
}

static bale_status make_stations(bale_trunk *trunk)
{
    size_t entry_count = 0;
    size_t exit_count = 0;
    for (size_t i = 0; i < trunk->count; i++) {
        entry_count += trunk->stretches[i].pops + 1;
        exit_count += trunk->stretches[i].pushes + 1;
    }
    trunk->exit_count = 2 * exit_count;
    trunk->notes = calloc(trunk->count * sizeof *trunk->notes + trunk->exit_count * sizeof(bale_station) + 1, 1);
    bale_station *entries = trunk->entries = calloc(entry_count + 1, sizeof *entries);
    if (!trunk->notes || !entries)
        return bale_out_of_memory();
    bale_station *exits = (bale_station *)(trunk->notes + trunk->count);
    for (size_t i = 0; i < trunk->count; i++) {
        bale_stretch *stretch = &trunk->stretches[i];
        stretch->notes = &trunk->notes[i];
        stretch->entries = entries;
        stretch->surveyed = exits;
        stretch->exits = exits + stretch->pushes + 1;
        entries += stretch->pops + 1;
        exits += 2 * (stretch->pushes + 1);
    }
    return BALE_OK;
}

bale_status bale_trunk_grow(bale_trunk *trunk, const bale_rules *rules, const bale_forecast *forecast,
                            const bale_fractal_plan *plan)
{
    *trunk = (bale_trunk){0};
    bale_rewriter rewriter;
    bale_status status = bale_rewriter_prepare(&rewriter, rules, plan->backend, plan->threads);
    if (status == BALE_OK)
        status = derive(trunk, &rewriter, forecast);
    bale_rewriter_free(&rewriter);
    BALE_TRY(status);
    BALE_TRY(cut(trunk, rules, forecast ? forecast->work : 0));
    return make_stations(trunk);
}

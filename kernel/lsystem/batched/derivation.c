/* Makes the partial derivation, and cuts it into chunks of about equal work. */
#include "lsystem/batched/chunks.h"

#include "base/memory.h"

#include <math.h>
#include <stdlib.h>

enum {
    MOST_CHUNKS = 1 << 14,
    WORK_PER_DERIVATION_MODULE = 1024,
    SHORTEST_DERIVATION = 1 << 12,
    LONGEST_DERIVATION = 1 << 21,
    WORK_PER_STEM_MODULE = 16,
    FEWEST_HEAVY = 64,
    LONGEST_EXPLAINED = 1 << 20
};

void bale_partial_derivation_free(void *state)
{
    bale_partial_derivation *derivation = state;
    bale_string_free(&derivation->string);
    free(derivation->chunks);
    free(derivation->entries);
    free(derivation->found);
}

/* Whether a module has much work left. An inlined one is as good as finished. */
static bool is_heavy(const bale_partial_derivation *derivation, const bale_rules *rules, size_t at)
{
    return bale_is_growing(rules, &derivation->string, at, derivation->levels.level) &&
           !rules->signatures[bale_signature_at(&derivation->string, at)].inlined_size;
}

static size_t count_heavy(const bale_partial_derivation *derivation, const bale_rules *rules)
{
    size_t count = 0;
    for (size_t i = 0; i < derivation->string.length; i++)
        count += is_heavy(derivation, rules, i);
    return count;
}

/* In a plant with a long bare stem, the budget runs out before the crown, which has all the work, can be shared. */
static bale_status derive_to_crown(bale_partial_derivation *derivation, bale_rewriter *rewriter,
                                   const bale_size_estimate *estimate)
{
    int64_t *level = &derivation->levels.level;
    const double worth = fmin(estimate->work / (double)rewriter->rules->granularity.chunk_work, FEWEST_HEAVY);
    for (double spent = 0; *level > estimate->subtree_level && !rewriter->has_declined &&
                           derivation->string.length > 0 && spent < estimate->work / WORK_PER_STEM_MODULE &&
                           (double)count_heavy(derivation, rewriter->rules) < worth;) {
        spent += (double)derivation->string.length;
        BALE_TRY(bale_rewrite_down(rewriter, &derivation->string, level, *level - 1, SIZE_MAX));
    }
    return BALE_OK;
}

/* With no estimate, the whole string is derived. */
static bale_status derive(bale_partial_derivation *derivation, bale_rewriter *rewriter,
                          const bale_size_estimate *estimate)
{
    const bale_rules *rules = rewriter->rules;
    bale_derivation_levels *levels = &derivation->levels;
    levels->level = bale_top_level(rules);
    BALE_TRY(bale_string_of_axiom(&derivation->string, bale_deriver_of(rewriter)));
    if (!estimate) {
        BALE_TRY(bale_rewrite_down(rewriter, &derivation->string, &levels->level, 0, SIZE_MAX));
        return rules->has_cut && rules->system.grammar->hides_past_cut ? bale_apply_cuts(rewriter, &derivation->string)
                                                                       : BALE_OK;
    }
    levels->subtree_level = bale_can_batch(rules) ? estimate->subtree_level : 0;
    /* With a power of two, module groups stay full when each module forks in two. */
    levels->subtrees_per_batch =
        (size_t)1 << ilogb(1.4 + 1.4 * (double)rules->granularity.batch_work / fmax(estimate->subtree_work, 1));
    const double budget =
        fmin(fmax(estimate->work / WORK_PER_DERIVATION_MODULE, SHORTEST_DERIVATION), LONGEST_DERIVATION);
    rewriter->longest = (size_t)2 * LONGEST_DERIVATION;
    BALE_TRY(bale_rewrite_down(rewriter, &derivation->string, &levels->level, estimate->subtree_level, (size_t)budget));
    BALE_TRY(derive_to_crown(derivation, rewriter, estimate));
    bale_defer_subtrees(rules, &derivation->string, levels);
    return BALE_OK;
}

/* The reference keeps where each module came from, and so can say which rule is at fault. That takes far more memory
 * than the string. */
static bale_status refuse_unpaired(const bale_rules *rules, const bale_string *string)
{
    bale_reference_drawing drawing = {0};
    const bale_status status =
        string->length < LONGEST_EXPLAINED ? bale_reference_draw(&rules->system, &drawing) : BALE_OK;
    bale_reference_drawing_free(&drawing);
    return status != BALE_OK ? status
                             : bale_source_fail(&rules->system.grammar->source, rules->system.grammar->axiom.at,
                                                "in the derived string, the brackets or braces do not pair");
}

/* No polygon is open between two chunks. */
static bale_status cut(bale_partial_derivation *derivation, const bale_rules *rules, double work)
{
    const bale_string *string = &derivation->string;
    const double heavy = work > 0 ? (double)count_heavy(derivation, rules) : 0;
    const size_t share = BALE_MAX((size_t)fmin(work / MOST_CHUNKS, 0x1p60), rules->granularity.chunk_work);
    const size_t weight = (size_t)fmin(work / fmax(heavy, 1), 0x1p62);
    bale_chunk now = {0};
    size_t depth = 0;
    size_t polygons = 0;
    for (size_t i = 0, load = 0; i < string->length; i++) {
        const bool weighs = work > 0 && is_heavy(derivation, rules, i);
        if (load >= (weighs || work == 0 ? share : 2 * share + weight) && polygons == 0) {
            now.end = i;
            now.pushes = depth - now.depth;
            BALE_APPEND(derivation->chunks, derivation->count, now);
            now = (bale_chunk){.first = i, .after_pops = i, .depth = depth};
            load = 0;
        }
        load += weighs ? 1 + weight : 1;
        const bale_turtle_command *command = &rules->signatures[bale_signature_at(string, i)].command;
        depth += (size_t)(command->opcode == BALE_TURTLE_PUSH) - (command->opcode == BALE_TURTLE_POP);
        polygons += (size_t)(command->record == BALE_RECORD_OPEN) - (command->record == BALE_RECORD_CLOSE);
        if (depth == SIZE_MAX || polygons == SIZE_MAX)
            return refuse_unpaired(rules, string);
        BALE_TRY(bale_check_nesting(rules, depth));
        if (depth < now.depth)
            now = (bale_chunk){now.first, .after_pops = i + 1, .pops = now.pops + 1, .depth = depth};
    }
    now.end = string->length;
    BALE_APPEND(derivation->chunks, derivation->count, now);
    return depth || polygons ? refuse_unpaired(rules, string) : BALE_OK;
}

static bale_status make_turtle_states(bale_partial_derivation *derivation)
{
    size_t entry_count = 0;
    size_t exit_count = 0;
    for (size_t i = 0; i < derivation->count; i++) {
        entry_count += derivation->chunks[i].pops + 1;
        exit_count += derivation->chunks[i].pushes + 1;
    }
    derivation->exit_count = 2 * exit_count;
    derivation->found = calloc(
        derivation->count * sizeof *derivation->found + derivation->exit_count * sizeof(bale_turtle_state) + 1, 1);
    bale_turtle_state *entries = derivation->entries = calloc(entry_count + 1, sizeof *entries);
    if (!derivation->found || !entries)
        return bale_out_of_memory();
    bale_turtle_state *exits = (bale_turtle_state *)(derivation->found + derivation->count);
    for (size_t i = 0; i < derivation->count; i++) {
        bale_chunk *chunk = &derivation->chunks[i];
        chunk->found = &derivation->found[i];
        chunk->entries = entries;
        chunk->scanned = exits;
        chunk->exits = exits + chunk->pushes + 1;
        entries += chunk->pops + 1;
        exits += 2 * (chunk->pushes + 1);
    }
    return BALE_OK;
}

bale_status bale_derive_partly(bale_fractal *fractal, const bale_fractal_options *options)
{
    (void)options;
    bale_partial_derivation *derivation = fractal->state;
    const bale_rules *rules = &fractal->rules;
    const bale_fractal_plan *plan = &fractal->plan;
    const bale_size_estimate *estimate = plan->method == BALE_METHOD_BATCHES ? &fractal->estimate : NULL;
    bale_rewriter rewriter;
    bale_status status = bale_rewriter_prepare(&rewriter, rules, plan->backend, plan->threads);
    if (status == BALE_OK)
        status = derive(derivation, &rewriter, estimate);
    bale_rewriter_free(&rewriter);
    BALE_TRY(status);
    BALE_TRY(cut(derivation, rules, estimate ? estimate->work : 0));
    return make_turtle_states(derivation);
}

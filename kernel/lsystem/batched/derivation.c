/* Makes the partial derivation, and cuts it into chunks of about equal work. */
#include "lsystem/batched/chunks.h"

#include "base/memory.h"
#include "lsystem/string/queries.h"

#include <math.h>
#include <stdlib.h>

enum {
    MOST_CHUNKS = 1 << 14,
    MODULES_PER_CHUNK = 2, /* the fewest that share its work */
    LONGEST_DERIVATION = 1 << 21,
    WORK_PER_MODULE_READ = 16, /* the least that all the passes must be worth */
    LONGEST_EXPLAINED = 1 << 20
};

void bale_partial_derivation_free(void *state)
{
    bale_partial_derivation *derivation = state;
    bale_string_free(&derivation->string);
    free(derivation->chunks);
    free(derivation->entries);
    free(derivation->found);
    for (size_t i = 0; i < derivation->piece_count; i++)
        free(derivation->pieces[i].arrays.points);
    free(derivation->pieces);
    *derivation = (bale_partial_derivation){0};
}

static double work_per_chunk(const bale_fractal *fractal)
{
    const double work = fractal->plan.method == BALE_METHOD_BATCHES ? fractal->estimate.work : 0;
    return fmax(work / MOST_CHUNKS, (double)fractal->rules.granularity.chunk_work);
}

/* Defers the modules that have at most so much work, and lowers the level to the highest of the rest. */
static void defer_lighter(const bale_fractal *fractal, double most)
{
    bale_partial_derivation *derivation = bale_derivation_of(fractal);
    bale_string *string = &derivation->string;
    int64_t highest = 0;
    for (size_t i = 0; i < string->length; i++) {
        const int64_t level =
            bale_is_deferred(string, i) ? 0 : bale_level_of(&fractal->rules, string, i, derivation->level);
        if (level == 0)
            continue;
        const bale_deferral deferral = bale_deferral_of(fractal, string, i, level);
        if ((double)deferral.work <= most)
            bale_defer(string, i, deferral);
        else
            highest = BALE_MAX(highest, level);
    }
    derivation->level = highest;
}

/* Only heavy modules are rewritten, so a tree with one long axis is shared as evenly as one that forks. */
static bale_status derive_to_share(const bale_fractal *fractal, bale_rewriter *rewriter)
{
    bale_partial_derivation *derivation = bale_derivation_of(fractal);
    rewriter->longest = LONGEST_DERIVATION;
    for (double spent = 0; !rewriter->has_declined && spent < fractal->estimate.work / WORK_PER_MODULE_READ;) {
        defer_lighter(fractal, work_per_chunk(fractal) / MODULES_PER_CHUNK);
        if (derivation->level == 0)
            break;
        spent += (double)derivation->string.length;
        BALE_TRY(bale_rewrite_down(rewriter, &derivation->string, &derivation->level, derivation->level - 1));
    }
    defer_lighter(fractal, INFINITY);
    return BALE_OK;
}

static bale_status derive(const bale_fractal *fractal, bale_rewriter *rewriter)
{
    const bale_rules *rules = &fractal->rules;
    bale_partial_derivation *derivation = bale_derivation_of(fractal);
    BALE_TRY(bale_string_of_axiom(&derivation->string, bale_deriver_of(rewriter)));
    if (fractal->plan.method == BALE_METHOD_BATCHES)
        return derive_to_share(fractal, rewriter);
    BALE_TRY(bale_derive_string(rewriter, &derivation->string, &derivation->level, 0));
    return rules->has_cut && rules->system.grammar->hides_past_cut ? bale_apply_cuts(rewriter, &derivation->string)
                                                                   : BALE_OK;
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

/* A chunk ends just before a deferred module if it can, so that each is seen with the brackets that follow it. No
 * polygon is open between two chunks. */
static bale_status cut(const bale_fractal *fractal)
{
    bale_partial_derivation *derivation = bale_derivation_of(fractal);
    const bale_string *string = &derivation->string;
    const bool is_finished = fractal->plan.method == BALE_METHOD_STRING;
    const double share = work_per_chunk(fractal);
    const size_t stride = is_finished && !fractal->rules.has_polygons ? (size_t)share : 1;
    size_t polygons = 0;
    double load = 0;
    BALE_APPEND(derivation->chunks, derivation->count, (bale_chunk){.end = string->length});
    for (size_t i = 0, length = 0; i < string->length && polygons != SIZE_MAX; i += stride, length += stride) {
        const bool is_deferred = bale_is_deferred(string, i);
        if ((double)length + (is_deferred ? load : 0) >= (is_deferred || is_finished ? share : 2 * share) &&
            polygons == 0) {
            derivation->chunks[derivation->count - 1].end = i;
            BALE_APPEND(derivation->chunks, derivation->count, ((bale_chunk){.first = i, .end = string->length}));
            load = 0;
            length = 0;
        }
        load += is_deferred ? (double)string->deferrals[i].work : 0;
        const bale_turtle_command *command = &fractal->rules.signatures[bale_signature_at(string, i)].command;
        polygons += (size_t)(command->record == BALE_RECORD_OPEN) - (command->record == BALE_RECORD_CLOSE);
    }
    return polygons ? refuse_unpaired(&fractal->rules, string) : BALE_OK;
}

static bale_status count_brackets(void *context, size_t number, int thread)
{
    (void)thread;
    const bale_fractal *fractal = context;
    const bale_partial_derivation *derivation = bale_derivation_of(fractal);
    bale_chunk *chunk = &derivation->chunks[number];
    ptrdiff_t depth = 0;
    ptrdiff_t lowest = 0;
    ptrdiff_t highest = 0;
    size_t after_pops = chunk->first;
    for (size_t i = chunk->first, end = fractal->rules.has_brackets ? chunk->end : i; i < end; i++) {
        depth += bale_nesting_at(&fractal->rules, &derivation->string, i);
        highest = BALE_MAX(highest, depth);
        if (depth < lowest) {
            lowest = depth;
            after_pops = i + 1;
        }
    }
    chunk->after_pops = after_pops;
    chunk->pops = (size_t)-lowest;
    chunk->pushes = (size_t)(depth - lowest);
    chunk->height = (size_t)highest;
    return BALE_OK;
}

static bale_status find_depths(bale_fractal *fractal)
{
    const bale_partial_derivation *derivation = bale_derivation_of(fractal);
    BALE_TRY(bale_parallel_for(derivation->count, fractal->plan.threads, count_brackets, fractal));
    size_t depth = 0;
    for (bale_chunk *chunk = derivation->chunks; chunk < derivation->chunks + derivation->count; chunk++) {
        if (chunk->pops > depth)
            return refuse_unpaired(&fractal->rules, &derivation->string);
        BALE_TRY(bale_check_nesting(&fractal->rules, depth + chunk->height));
        chunk->depth = depth - chunk->pops;
        depth = chunk->depth + chunk->pushes;
    }
    return depth ? refuse_unpaired(&fractal->rules, &derivation->string) : BALE_OK;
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

bale_status bale_derive_as_one_chunk(bale_fractal *fractal, bale_deriver *deriver)
{
    bale_partial_derivation *derivation = fractal->state;
    derivation->level = bale_top_level(&fractal->rules);
    BALE_TRY(bale_string_of_axiom(&derivation->string, deriver));
    BALE_APPEND(derivation->chunks, derivation->count, (bale_chunk){.end = derivation->string.length});
    return make_turtle_states(derivation);
}

bale_status bale_derive_partly(bale_fractal *fractal)
{
    bale_partial_derivation *derivation = fractal->state;
    derivation->level = bale_top_level(&fractal->rules);
    bale_rewriter rewriter;
    bale_status status =
        bale_rewriter_prepare(&rewriter, &fractal->rules, fractal->plan.backend, fractal->plan.threads);
    if (status == BALE_OK)
        status = derive(fractal, &rewriter);
    bale_rewriter_free(&rewriter);
    BALE_TRY(status);
    BALE_TRY(cut(fractal));
    BALE_TRY(find_depths(fractal));
    return make_turtle_states(derivation);
}

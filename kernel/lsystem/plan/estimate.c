/* Predicts the size of a fractal. Where a module's signature alone decides its subtree, segments are simply counted by
 * signature, level by level.
 *
 * Otherwise a weighted sample of the modules is rewritten. Without chance, equal modules are merged, so the estimate is
 * exact until they are too many. Past that, each signature keeps a random share of its modules, and their weights are
 * raised to the signature's whole weight. */
#include "lsystem/plan/estimate.h"

#include "base/interrupt.h"
#include "base/memory.h"
#include "lsystem/string/rewrite.h"
#include "simd/stream.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_MERGED = 1 << 15, MOST_DIFFERENT = 1 << 20, LONGEST_SAMPLE = 1 << 20, MOST_VISITS = 1 << 27 };

#define TOO_MANY 1e30

typedef struct {
    int64_t level;
    double growing, work_before;
} snapshot;

typedef struct {
    double weight, kept_weight, count;
} stratum;

typedef struct {
    const bale_rules *rules;
    bale_size_estimate *estimate;
    size_t sample;
    bale_rewriter rewriter;
    bale_string kept, next;
    double *kept_weights, *weights; /* the second, of `next`: 0 for a module that is not to be kept */
    /* Modules that only the homomorphism rewrites come first in `kept`, and skip the passes until they are many. */
    size_t waiting, most_waiting;
    double waiting_growth;
    uint32_t *table;
    size_t room;
    stratum *strata; /* by signature */
    snapshot *snapshots;
    size_t snapshot_count;
    uint64_t draws;
} estimator;

static bale_status make_room(estimator *e)
{
    if (e->waiting + e->next.length < e->room)
        return BALE_OK;
    e->room = 2 * (e->waiting + e->next.length) + 1;
    double *kept = reallocarray(e->kept_weights, e->room, sizeof *kept);
    e->kept_weights = kept ? kept : e->kept_weights;
    free(e->weights);
    free(e->table);
    e->weights = calloc(e->room, sizeof *e->weights);
    e->table = calloc(e->room, 2 * sizeof *e->table);
    return kept && e->weights && e->table ? BALE_OK : bale_out_of_memory();
}

static void count_command(bale_size_estimate *estimate, const bale_turtle_command *command, double weight)
{
    estimate->breaks += command->opcode == BALE_TURTLE_PUSH ? weight : 0;
    if (command->opcode != BALE_TURTLE_FORWARD && command->opcode != BALE_TURTLE_RECORD)
        return;
    const bale_record_kind record = command->record;
    estimate->work += weight;
    estimate->segments += bale_draws_segment(command) ? weight : 0;
    estimate->polygons += record == BALE_RECORD_OPEN ? weight : 0;
    estimate->vertices += record == BALE_RECORD_VERTEX || record == BALE_RECORD_MOVE_TO_VERTEX ? weight : 0;
    estimate->breaks += bale_changes(command, BALE_RECORD_SET_COLOR) || record == BALE_RECORD_MOVE ? weight : 0;
}

static void count_finished(const estimator *e, int64_t level)
{
    for (size_t i = 0; i < e->next.length; i++) {
        if (bale_next_level(e->rules, e->next.signatures[i], level) > 0)
            continue;
        count_command(e->estimate, &e->rules->signatures[e->next.signatures[i]].command, e->weights[i]);
        bale_count_length(&e->estimate->lengths, e->rules, &e->next, i, e->weights[i]);
        e->weights[i] = 0;
    }
}

static void merge_equals(const estimator *e)
{
    const bale_string *s = &e->next;
    const size_t slots = 2 * s->length + 1;
    memset(e->table, UINT8_MAX, slots * sizeof *e->table);
    for (uint32_t i = 0; i < s->length; i++) {
        if (e->weights[i] == 0)
            continue;
        const size_t bytes = e->rules->signatures[s->signatures[i]].arity * sizeof(float);
        uint32_t bits[BALE_MAX_PARAMETERS] = {0};
        if (bytes)
            memcpy(bits, s->values + s->starts[i], bytes);
        uint64_t hash = bale_branch_key(0, s->signatures[i]);
        for (size_t k = 0; k < bytes / sizeof(float); k++)
            hash = bale_branch_key(hash, bits[k]);
        uint32_t *slot = &e->table[hash % slots];
        while (*slot != UINT32_MAX && (s->signatures[*slot] != s->signatures[i] ||
                                       (bytes && memcmp(s->values + s->starts[*slot], bits, bytes) != 0)))
            slot = slot + 1 == e->table + slots ? e->table : slot + 1;
        if (*slot == UINT32_MAX) {
            *slot = i;
        } else {
            e->weights[*slot] += e->weights[i];
            e->weights[i] = 0;
        }
    }
}

static void thin_out(estimator *e)
{
    const bale_string *s = &e->next;
    double count = 0;
    double signatures = 0;
    for (size_t i = 0; i < s->length; i++)
        e->strata[s->signatures[i]] = (stratum){0};
    for (size_t i = 0; i < s->length; i++) {
        stratum *group = &e->strata[s->signatures[i]];
        signatures += group->count == 0 && e->weights[i] > 0;
        count += e->weights[i] > 0;
        group->count += e->weights[i] > 0;
        group->weight += e->weights[i];
    }
    const double room = (double)LONGEST_SAMPLE / (e->rules->longest + 1);
    if (count > fmin(MOST_MERGED, room) || e->estimate->different > MOST_DIFFERENT)
        e->estimate->different = INFINITY;
    const double share = fmax(fmin((double)e->sample, room) / signatures, 1);
    if (isfinite(e->estimate->different) || count <= share * signatures)
        return;
    for (size_t i = 0; i < s->length; i++) {
        stratum *group = &e->strata[s->signatures[i]];
        if (e->weights[i] == 0)
            continue;
        const double least = group->weight / share;
        const bool must_stay = --group->count == 0 && group->kept_weight == 0;
        const bool stays = bale_fine_unit(bale_branch_key(0, e->draws++)) * least < e->weights[i] || must_stay;
        e->weights[i] = stays ? fmax(e->weights[i], least) : 0;
        group->kept_weight += e->weights[i];
    }
    for (size_t i = 0; i < s->length; i++)
        if (e->weights[i] > 0)
            e->weights[i] *= e->strata[s->signatures[i]].weight / e->strata[s->signatures[i]].kept_weight;
}

/* Adds the weight of those that are not inlined to *growth. */
static bale_status keep(estimator *e, int64_t level, bool waiting, double *growth)
{
    const int64_t drawing_level = e->rules->system.depths[BALE_HOMOMORPHISM];
    for (size_t i = 0; i < e->next.length; i++) {
        const uint32_t signature = e->next.signatures[i];
        if (e->weights[i] == 0 || waiting != (bale_next_level(e->rules, signature, level) <= drawing_level))
            continue;
        *growth += e->rules->signatures[signature].inlined_size ? 0 : e->weights[i];
        e->kept_weights[e->kept.length] = e->weights[i];
        BALE_TRY(bale_string_append(&e->kept, e->rules, (bale_slice){&e->next, i, i + 1}));
    }
    return BALE_OK;
}

/* From `next`, chooses what is to be rewritten at that level. */
static bale_status keep_sample(estimator *e, int64_t level)
{
    count_finished(e, level);
    if (!e->rules->has_chance)
        merge_equals(e);
    thin_out(e);
    e->kept.length = e->waiting;
    BALE_TRY(keep(e, level, true, &e->waiting_growth));
    e->most_waiting = e->waiting ? e->most_waiting : 2 * e->kept.length + e->sample;
    e->waiting = e->kept.length;
    snapshot here = {level, e->waiting_growth, e->estimate->work};
    BALE_TRY(keep(e, level, false, &here.growing));
    BALE_APPEND(e->snapshots, e->snapshot_count, here);
    if (e->waiting > e->most_waiting || level <= e->rules->system.depths[BALE_HOMOMORPHISM]) {
        e->waiting = 0;
        e->waiting_growth = 0;
    }
    return BALE_OK;
}

static void pass_weights_on(const estimator *e)
{
    double *weight = e->weights;
    for (size_t i = e->waiting; i < e->kept.length; i++) {
        const uint32_t action = e->rewriter.actions[i - e->waiting];
        const uint32_t count =
            action == BALE_KEPT ? 1 : bale_count_of(e->rules->system.grammar->rules[action - 1].successor);
        e->estimate->work += action == BALE_KEPT ? 0 : e->kept_weights[i];
        e->estimate->different += action == BALE_KEPT ? 0 : count;
        for (uint32_t j = 0; j < count; j++)
            *weight++ = e->kept_weights[i];
    }
}

static void choose_subtree_level(const estimator *e)
{
    for (const snapshot *at = e->snapshots; at < e->snapshots + e->snapshot_count; at++) {
        e->estimate->subtree_level = at->level;
        e->estimate->subtree_work = (e->estimate->work - at->work_before) / fmax(at->growing, 1);
        if (e->estimate->subtree_work <= (double)e->rules->granularity.subtree_work || at->growing == 0)
            return;
    }
}

static bale_status follow(estimator *e)
{
    BALE_TRY(bale_string_of_axiom(&e->next, bale_deriver_of(&e->rewriter)));
    BALE_TRY(make_room(e));
    for (size_t i = 0; i < e->next.length; i++)
        e->weights[i] = 1;
    int64_t level = bale_top_level(e->rules);
    BALE_TRY(keep_sample(e, level));
    while (e->kept.length > 0 && e->estimate->work < TOO_MANY) {
        BALE_TRY(bale_rewrite(&e->rewriter, (bale_slice){&e->kept, e->waiting, e->kept.length}, &level, &e->next));
        BALE_TRY(make_room(e));
        pass_weights_on(e);
        BALE_TRY(keep_sample(e, level));
    }
    e->estimate->complete = e->kept.length == 0;
    e->estimate->vertices = e->estimate->polygons > 0 ? e->estimate->vertices : 0;
    choose_subtree_level(e);
    return BALE_OK;
}

bale_status bale_estimate_size(const bale_rules *rules, bale_backend backend, size_t sample,
                               bale_size_estimate *estimate)
{
    *estimate = (bale_size_estimate){.different = rules->has_chance ? INFINITY : 0};
    estimator e = {rules, estimate, sample,
                   .strata = calloc(rules->system.grammar->signature_count + 1, sizeof(stratum))};
    bale_status status = bale_rewriter_prepare(&e.rewriter, rules, backend, 1);
    if (status == BALE_OK)
        status = e.strata ? follow(&e) : bale_out_of_memory();
    bale_rewriter_free(&e.rewriter);
    bale_string_free(&e.kept);
    bale_string_free(&e.next);
    free(e.kept_weights);
    free(e.weights);
    free(e.table);
    free(e.strata);
    free(e.snapshots);
    return status;
}

static double segments_of(const bale_grammar *grammar, bale_range modules, const double *by_signature)
{
    double sum = 0;
    for (uint32_t i = modules.first; i < modules.end; i++)
        sum += by_signature[grammar->modules[i].signature];
    return sum;
}

static bale_status count_by_signatures(const bale_rules *rules, double limit, bale_growth *growth)
{
    const bale_system *system = &rules->system;
    const bale_grammar *grammar = system->grammar;
    const size_t signatures = grammar->signature_count;
    double *counts = calloc(signatures + 1, 2 * sizeof *counts);
    if (!counts)
        return bale_out_of_memory();
    for (uint32_t signature = 0; signature < signatures; signature++)
        counts[signature] = bale_draws(bale_meaning_of(grammar, signature));
    const int64_t most_levels = BALE_MAX(MOST_VISITS / (grammar->module_count + 1), bale_level_at(system, 0));
    for (int64_t level = 0, depth = 0;
         level <= most_levels && !growth->complete && bale_check_interrupt_at((uint64_t)level) == BALE_OK; level++) {
        const double *below = counts + (size_t)(level % 2) * signatures;
        double *above = counts + (size_t)(1 - level % 2) * signatures;
        if (level == bale_level_at(system, depth)) {
            growth->segments = segments_of(grammar, grammar->axiom.successor, below);
            growth->largest_depth = growth->segments < limit ? depth : growth->largest_depth;
            growth->complete = depth++ == system->depths[BALE_PRODUCTION];
        }
        for (uint32_t signature = 0; signature < signatures; signature++) {
            const bale_range own = rules->signatures[signature].rules[bale_kind_at(system, level + 1)];
            above[signature] = bale_count_of(own)
                                   ? segments_of(grammar, grammar->rules[rules->order[own.first]].successor, below)
                                   : below[signature];
        }
    }
    free(counts);
    return bale_check_interrupt();
}

static bale_status count_by_estimates(const bale_rules *rules, double limit, bale_growth *growth)
{
    bale_rules shallower = *rules;
    int64_t *depth = &shallower.system.depths[BALE_PRODUCTION];
    *depth = BALE_MIN(*depth, bale_greatest_depth(&rules->system));
    for (int64_t too_deep = *depth + 1, tries = 0; too_deep - growth->largest_depth > 1; tries++) {
        bale_size_estimate estimate;
        BALE_TRY(bale_estimate_size(&shallower, BALE_BACKEND_PORTABLE, BALE_QUICK_SAMPLE, &estimate));
        if (tries == 0) {
            growth->segments = estimate.complete ? estimate.segments : estimate.work;
            growth->complete = estimate.complete && *depth == rules->system.depths[BALE_PRODUCTION];
            growth->is_estimate = isinf(estimate.different);
        }
        *(estimate.complete && estimate.segments < limit ? &growth->largest_depth : &too_deep) = *depth;
        *depth = (growth->largest_depth + too_deep) / 2;
    }
    return BALE_OK;
}

bale_status bale_count_segments(const bale_rules *rules, double limit, bale_growth *growth)
{
    *growth = (bale_growth){.largest_depth = -1};
    if (!bale_needs_string(rules))
        return (rules->has_parameters ? count_by_estimates : count_by_signatures)(rules, limit, growth);
    *growth = (bale_growth){.complete = true, .largest_depth = rules->system.depths[BALE_PRODUCTION]};
    return BALE_OK;
}

bale_phrase bale_segments_text(const bale_growth *growth)
{
    bale_phrase phrase;
    const char *exactness = growth->is_estimate ? "about " : "";
    snprintf(phrase.text, sizeof phrase.text, "%s%.3g",
             growth->complete && isfinite(growth->segments) ? exactness : "over ", fmin(growth->segments, 1e308));
    return phrase;
}

bale_phrase bale_depth_hint(const bale_growth *growth)
{
    bale_phrase phrase = {"; no depth fits"};
    if (growth->largest_depth >= 0)
        snprintf(phrase.text, sizeof phrase.text, "; the largest depth that fits is %s%" PRId64,
                 growth->is_estimate ? "about " : "", growth->largest_depth);
    return phrase;
}

/* Without chance, equal modules are merged, so the estimate is exact until they are too many. Past that, each signature
 * keeps a random share of its modules, and their weights are raised to the signature's whole weight. */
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
} milestone;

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
    /* Those that only the homomorphism rewrites stand first in `kept`, and sit out the passes until they are many. */
    size_t waiting, most_waiting;
    double waiting_growth;
    uint32_t *table;
    size_t room;
    stratum *strata; /* by signature */
    milestone *milestones;
    size_t milestone_count;
    uint64_t draws;
} estimator;

static bale_status make_room(estimator *f)
{
    if (f->waiting + f->next.length < f->room)
        return BALE_OK;
    f->room = 2 * (f->waiting + f->next.length) + 1;
    double *kept = reallocarray(f->kept_weights, f->room, sizeof *kept);
    f->kept_weights = kept ? kept : f->kept_weights;
    free(f->weights);
    free(f->table);
    f->weights = calloc(f->room, sizeof *f->weights);
    f->table = calloc(f->room, 2 * sizeof *f->table);
    return kept && f->weights && f->table ? BALE_OK : bale_out_of_memory();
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

static void count_finished(const estimator *f, int64_t level)
{
    for (size_t i = 0; i < f->next.length; i++) {
        if (bale_next_level(f->rules, f->next.signatures[i], level) > 0)
            continue;
        count_command(f->estimate, &f->rules->signatures[f->next.signatures[i]].command, f->weights[i]);
        bale_count_length(&f->estimate->lengths, f->rules, &f->next, i, f->weights[i]);
        f->weights[i] = 0;
    }
}

static void merge_equals(const estimator *f)
{
    const bale_string *s = &f->next;
    const size_t slots = 2 * s->length + 1;
    memset(f->table, UINT8_MAX, slots * sizeof *f->table);
    for (uint32_t i = 0; i < s->length; i++) {
        if (f->weights[i] == 0)
            continue;
        const size_t bytes = f->rules->signatures[s->signatures[i]].arity * sizeof(float);
        uint32_t bits[BALE_MAX_PARAMETERS] = {0};
        if (bytes)
            memcpy(bits, s->values + s->starts[i], bytes);
        uint64_t hash = bale_branch_key(0, s->signatures[i]);
        for (size_t k = 0; k < bytes / sizeof(float); k++)
            hash = bale_branch_key(hash, bits[k]);
        uint32_t *slot = &f->table[hash % slots];
        while (*slot != UINT32_MAX && (s->signatures[*slot] != s->signatures[i] ||
                                       (bytes && memcmp(s->values + s->starts[*slot], bits, bytes) != 0)))
            slot = slot + 1 == f->table + slots ? f->table : slot + 1;
        if (*slot == UINT32_MAX) {
            *slot = i;
        } else {
            f->weights[*slot] += f->weights[i];
            f->weights[i] = 0;
        }
    }
}

static void thin_out(estimator *f)
{
    const bale_string *s = &f->next;
    double count = 0;
    double signatures = 0;
    for (size_t i = 0; i < s->length; i++)
        f->strata[s->signatures[i]] = (stratum){0};
    for (size_t i = 0; i < s->length; i++) {
        stratum *group = &f->strata[s->signatures[i]];
        signatures += group->count == 0 && f->weights[i] > 0;
        count += f->weights[i] > 0;
        group->count += f->weights[i] > 0;
        group->weight += f->weights[i];
    }
    const double room = (double)LONGEST_SAMPLE / (f->rules->longest + 1);
    if (count > fmin(MOST_MERGED, room) || f->estimate->different > MOST_DIFFERENT)
        f->estimate->different = INFINITY;
    const double share = fmax(fmin((double)f->sample, room) / signatures, 1);
    if (isfinite(f->estimate->different) || count <= share * signatures)
        return;
    for (size_t i = 0; i < s->length; i++) {
        stratum *group = &f->strata[s->signatures[i]];
        if (f->weights[i] == 0)
            continue;
        const double least = group->weight / share;
        const bool is_last_hope = --group->count == 0 && group->kept_weight == 0;
        const bool stays = bale_fine_unit(bale_branch_key(0, f->draws++)) * least < f->weights[i] || is_last_hope;
        f->weights[i] = stays ? fmax(f->weights[i], least) : 0;
        group->kept_weight += f->weights[i];
    }
    for (size_t i = 0; i < s->length; i++)
        if (f->weights[i] > 0)
            f->weights[i] *= f->strata[s->signatures[i]].weight / f->strata[s->signatures[i]].kept_weight;
}

/* Adds the weight of those that are not rigid to *growth. */
static bale_status keep(estimator *f, int64_t level, bool waiting, double *growth)
{
    const int64_t drawing_level = f->rules->system.depths[BALE_HOMOMORPHISM];
    for (size_t i = 0; i < f->next.length; i++) {
        const uint32_t form = f->next.signatures[i];
        if (f->weights[i] == 0 || waiting != (bale_next_level(f->rules, form, level) <= drawing_level))
            continue;
        *growth += f->rules->signatures[form].rigid_size ? 0 : f->weights[i];
        f->kept_weights[f->kept.length] = f->weights[i];
        BALE_TRY(bale_string_append(&f->kept, f->rules, (bale_slice){&f->next, i, i + 1}));
    }
    return BALE_OK;
}

/* From `next`, chooses what is to be rewritten at that level. */
static bale_status keep_sample(estimator *f, int64_t level)
{
    count_finished(f, level);
    if (!f->rules->has_chance)
        merge_equals(f);
    thin_out(f);
    f->kept.length = f->waiting;
    BALE_TRY(keep(f, level, true, &f->waiting_growth));
    f->most_waiting = f->waiting ? f->most_waiting : 2 * f->kept.length + f->sample;
    f->waiting = f->kept.length;
    milestone here = {level, f->waiting_growth, f->estimate->work};
    BALE_TRY(keep(f, level, false, &here.growing));
    BALE_APPEND(f->milestones, f->milestone_count, here);
    if (f->waiting > f->most_waiting || level <= f->rules->system.depths[BALE_HOMOMORPHISM]) {
        f->waiting = 0;
        f->waiting_growth = 0;
    }
    return BALE_OK;
}

static void pass_weights_on(const estimator *f)
{
    double *weight = f->weights;
    for (size_t i = f->waiting; i < f->kept.length; i++) {
        const uint32_t fate = f->rewriter.fates[i - f->waiting];
        const uint32_t count =
            fate == BALE_KEPT ? 1 : bale_count_of(f->rules->system.grammar->rules[fate - 1].successor);
        f->estimate->work += fate == BALE_KEPT ? 0 : f->kept_weights[i];
        f->estimate->different += fate == BALE_KEPT ? 0 : count;
        for (uint32_t j = 0; j < count; j++)
            *weight++ = f->kept_weights[i];
    }
}

static void choose_subtree_level(const estimator *f)
{
    for (const milestone *at = f->milestones; at < f->milestones + f->milestone_count; at++) {
        f->estimate->subtree_level = at->level;
        f->estimate->subtree_work = (f->estimate->work - at->work_before) / fmax(at->growing, 1);
        if (f->estimate->subtree_work <= (double)f->rules->granularity.subtree_work || at->growing == 0)
            return;
    }
}

static bale_status follow(estimator *f)
{
    BALE_TRY(bale_string_of_axiom(&f->next, bale_deriver_of(&f->rewriter)));
    BALE_TRY(make_room(f));
    for (size_t i = 0; i < f->next.length; i++)
        f->weights[i] = 1;
    int64_t level = bale_top_level(f->rules);
    BALE_TRY(keep_sample(f, level));
    while (f->kept.length > 0 && f->estimate->work < TOO_MANY) {
        BALE_TRY(bale_rewrite(&f->rewriter, (bale_slice){&f->kept, f->waiting, f->kept.length}, &level, &f->next));
        BALE_TRY(make_room(f));
        pass_weights_on(f);
        BALE_TRY(keep_sample(f, level));
    }
    f->estimate->complete = f->kept.length == 0;
    f->estimate->vertices = f->estimate->polygons > 0 ? f->estimate->vertices : 0;
    choose_subtree_level(f);
    return BALE_OK;
}

bale_status bale_estimate_size(const bale_rules *rules, bale_backend backend, size_t sample,
                               bale_size_estimate *estimate)
{
    *estimate = (bale_size_estimate){.different = rules->has_chance ? INFINITY : 0};
    estimator f = {rules, estimate, sample,
                   .strata = calloc(rules->system.grammar->signature_count + 1, sizeof(stratum))};
    bale_status status = bale_rewriter_prepare(&f.rewriter, rules, backend, 1);
    if (status == BALE_OK)
        status = f.strata ? follow(&f) : bale_out_of_memory();
    bale_rewriter_free(&f.rewriter);
    bale_string_free(&f.kept);
    bale_string_free(&f.next);
    free(f.kept_weights);
    free(f.weights);
    free(f.table);
    free(f.strata);
    free(f.milestones);
    return status;
}

static double segments_of(const bale_grammar *grammar, bale_range modules, const double *by_signature)
{
    double sum = 0;
    for (uint32_t i = modules.first; i < modules.end; i++)
        sum += by_signature[grammar->modules[i].form];
    return sum;
}

/* Where what a module derives depends on its signature alone. */
static bale_status count_by_signatures(const bale_rules *rules, double limit, bale_growth *growth)
{
    const bale_system *system = &rules->system;
    const bale_grammar *grammar = system->grammar;
    const size_t signatures = grammar->signature_count;
    double *counts = calloc(signatures + 1, 2 * sizeof *counts);
    if (!counts)
        return bale_out_of_memory();
    for (uint32_t form = 0; form < signatures; form++)
        counts[form] = bale_draws(bale_meaning_of(grammar, form));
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
        for (uint32_t form = 0; form < signatures; form++) {
            const bale_range own = rules->signatures[form].rules[bale_kind_at(system, level + 1)];
            above[form] = bale_count_of(own)
                              ? segments_of(grammar, grammar->rules[rules->order[own.first]].successor, below)
                              : below[form];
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

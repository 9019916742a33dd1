/* Predicts the size of a fractal. Where a module's signature alone decides its subtree, segments are simply counted by
 * signature, level by level.
 *
 * Otherwise a weighted sample of the modules is rewritten. Without chance, equal modules are merged, so the estimate is
 * exact until they are too many. Past that, each stratum (subtree_sizes.h) keeps a random share of its modules, and
 * their weights are raised to the stratum's whole weight. */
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
enum { MOST_STRATA = 512, FEWEST_BY_CHANCE = 4 /* in a stratum */ };

#define TOO_MANY 1e30

typedef struct {
    uint32_t number, first; /* the first module that is in it, which has its sums */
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
    uint32_t *table;
    size_t room;
    stratum *strata; /* by module of `next` */
    bale_subtree_sizes *sizes;
    bool learns_sizes;
    bool by_parameters, has_too_many_strata;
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
    free(e->strata);
    e->strata = reallocarray(NULL, e->room, sizeof *e->strata);
    e->weights = calloc(e->room, sizeof *e->weights);
    e->table = calloc(e->room, 2 * sizeof *e->table);
    return kept && e->weights && e->table && e->strata ? BALE_OK : bale_out_of_memory();
}

static void count_command(bale_size_estimate *estimate, const bale_rules *rules, uint32_t signature, double weight)
{
    const bale_turtle_command *command = &rules->signatures[signature].command;
    estimate->breaks += command->opcode == BALE_TURTLE_PUSH ? weight : 0;
    if (command->opcode < BALE_TURTLE_FORWARD)
        return;
    const bale_record_kind record = command->record;
    if (record == BALE_RECORD_SHAPE) {
        const bale_surface *surface = &bale_letter_of(rules->system.grammar, signature)->surface;
        estimate->polygons += weight * (double)surface->vertex_count / (double)surface->corners;
        estimate->vertices += weight * (double)surface->vertex_count;
    }
    estimate->work += weight;
    estimate->segments += bale_draws_segment(command) ? weight : 0;
    estimate->polygons += record == BALE_RECORD_OPEN ? weight : 0;
    estimate->vertices += record == BALE_RECORD_VERTEX || record == BALE_RECORD_MOVE_TO_VERTEX ? weight : 0;
    estimate->breaks += bale_changes(command, BALE_TURTLE_SET_COLOR) || record == BALE_RECORD_MOVE ? weight : 0;
}

static void finish_module(const estimator *e, size_t i)
{
    count_command(e->estimate, e->rules, e->next.signatures[i], e->weights[i]);
    bale_count_length(&e->estimate->lengths, e->rules, &e->next, i, e->weights[i]);
    e->weights[i] = 0;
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

/* Returns how many there are. */
static size_t find_strata(const estimator *e)
{
    const size_t slots = 2 * e->next.length + 1;
    size_t count = 0;
    memset(e->table, UINT8_MAX, slots * sizeof *e->table);
    for (uint32_t i = 0; i < e->next.length; i++) {
        if (e->weights[i] == 0)
            continue;
        const uint32_t number = bale_stratum_of(e->sizes, &e->next, i);
        uint32_t *slot = &e->table[number % slots];
        while (*slot != UINT32_MAX && e->strata[*slot].number != number)
            slot = slot + 1 == e->table + slots ? e->table : slot + 1;
        count += *slot == UINT32_MAX;
        *slot = BALE_MIN(*slot, i);
        e->strata[i] = (stratum){.number = number, .first = *slot};
        e->strata[*slot].count++;
        e->strata[*slot].weight += e->weights[i];
    }
    return count;
}

static void thin_out(estimator *e)
{
    const size_t length = e->next.length;
    double count = 0;
    for (size_t i = 0; i < length; i++)
        count += e->weights[i] > 0;
    const double room = (double)LONGEST_SAMPLE / (e->rules->longest + 1);
    if (count > fmin(MOST_MERGED, room) || e->estimate->different > MOST_DIFFERENT)
        e->estimate->different = INFINITY;
    if (isfinite(e->estimate->different) || count <= fmin((double)e->sample, room))
        return;
    const double strata = (double)find_strata(e);
    const double fewest = e->by_parameters && e->rules->has_chance ? FEWEST_BY_CHANCE : 1;
    const double share = fmax(fmin((double)e->sample, room) / strata, fewest);
    e->has_too_many_strata |= e->by_parameters && strata > fmin(MOST_STRATA, room / fewest);
    for (size_t i = 0; i < length; i++) {
        if (e->weights[i] == 0)
            continue;
        stratum *group = &e->strata[e->strata[i].first];
        const double least = group->weight / share;
        const bool must_stay = --group->count == 0 && group->kept_weight == 0;
        const bool stays = bale_fine_unit(bale_branch_key(0, e->draws++)) * least < e->weights[i] || must_stay;
        e->weights[i] = stays ? fmax(e->weights[i], least) : 0;
        group->kept_weight += e->weights[i];
    }
    for (size_t i = 0; i < length; i++)
        if (e->weights[i] > 0)
            e->weights[i] *= e->strata[e->strata[i].first].weight / e->strata[e->strata[i].first].kept_weight;
}

static bale_status keep(estimator *e, int64_t level, bool waiting)
{
    const int64_t drawing_level = e->rules->system.depths[BALE_HOMOMORPHISM];
    for (size_t i = 0; i < e->next.length; i++) {
        if (e->weights[i] == 0 || waiting != (bale_next_level(e->rules, e->next.signatures[i], level) <= drawing_level))
            continue;
        e->kept_weights[e->kept.length] = e->weights[i];
        BALE_TRY(bale_string_append(&e->kept, e->rules, (bale_slice){&e->next, i, i + 1}));
    }
    return BALE_OK;
}

/* From `next`, chooses what is to be rewritten at that level. */
static bale_status keep_sample(estimator *e, int64_t level)
{
    if (!e->rules->has_chance)
        merge_equals(e);
    thin_out(e);
    e->kept.length = e->waiting;
    BALE_TRY(keep(e, level, true));
    e->most_waiting = e->waiting ? e->most_waiting : 2 * e->kept.length + e->sample;
    e->waiting = e->kept.length;
    BALE_TRY(keep(e, level, false));
    if (e->waiting > e->most_waiting || level <= e->rules->system.depths[BALE_HOMOMORPHISM])
        e->waiting = 0;
    return BALE_OK;
}

/* Gives modules of `next` their parent's weight, and counts those that are finished by that level. `parent` is its
 * entry in the sizes, or 0. */
static bale_status weigh(const estimator *e, bale_range modules, double weight, int64_t level, uint32_t parent)
{
    for (size_t i = modules.first; i < modules.end; i++) {
        const bale_signature_facts *facts = &e->rules->signatures[e->next.signatures[i]];
        const int64_t own_level = facts->is_rewritten ? bale_next_level(e->rules, e->next.signatures[i], level) : 0;
        bale_size_edge edge = {parent, 0, e->weights[i] = weight};
        if (own_level == 0) {
            e->sizes->entries[parent].work += facts->command.opcode >= BALE_TURTLE_FORWARD ? weight : 0;
            finish_module(e, i);
        } else if (parent) {
            BALE_TRY(bale_sizes_entry(e->sizes, bale_stratum_of(e->sizes, &e->next, i), own_level, &edge.child));
            BALE_TRY(bale_sizes_add_edge(e->sizes, edge));
        }
    }
    return BALE_OK;
}

/* After a pass at one level, which has left the next. */
static bale_status pass_weights_on(const estimator *e, int64_t level, int64_t next_level)
{
    bale_range children = {0, 0};
    for (size_t i = e->waiting; i < e->kept.length; i++) {
        const uint32_t action = e->rewriter.actions[i - e->waiting];
        const uint32_t signature = e->kept.signatures[i];
        const bool was_tried = bale_next_level(e->rules, signature, level) == level;
        const bool is_final = action == BALE_KEPT && was_tried && bale_level_of_retry(e->rules, signature, level) == 0;
        const double work = action == BALE_KEPT ? 0 : e->kept_weights[i];
        const uint32_t count =
            action == BALE_KEPT ? 1 : bale_count_of(e->rules->system.grammar->rules[action - 1].successor);
        e->estimate->work += work;
        e->estimate->different += action == BALE_KEPT ? 0 : count;
        uint32_t entry = 0;
        if (was_tried && e->learns_sizes)
            BALE_TRY(bale_sizes_entry(e->sizes, bale_stratum_of(e->sizes, &e->kept, i), level, &entry));
        e->sizes->entries[entry].weight += e->kept_weights[i];
        e->sizes->entries[entry].work += work;
        children = (bale_range){children.end, children.end + count};
        BALE_TRY(weigh(e, children, e->kept_weights[i], is_final ? 0 : next_level, entry));
    }
    return BALE_OK;
}

static bale_status follow(estimator *e)
{
    int64_t level = bale_top_level(e->rules);
    BALE_TRY(bale_string_of_axiom(&e->next, bale_deriver_of(&e->rewriter)));
    BALE_TRY(make_room(e));
    BALE_TRY(weigh(e, (bale_range){0, (uint32_t)e->next.length}, 1, level, 0));
    BALE_TRY(keep_sample(e, level));
    while (e->kept.length > 0 && e->estimate->work < TOO_MANY && !e->has_too_many_strata) {
        int64_t next_level = level;
        BALE_TRY(bale_rewrite(&e->rewriter, (bale_slice){&e->kept, e->waiting, e->kept.length}, &next_level, &e->next));
        BALE_TRY(make_room(e));
        BALE_TRY(pass_weights_on(e, level, next_level));
        level = next_level;
        BALE_TRY(keep_sample(e, level));
    }
    e->estimate->complete = e->kept.length == 0;
    e->estimate->vertices = e->estimate->polygons > 0 ? e->estimate->vertices : 0;
    bale_sizes_finish(e->sizes);
    return BALE_OK;
}

static bale_status estimate_with(estimator *e, bale_backend backend)
{
    const bale_rules *rules = e->rules;
    *e->estimate = (bale_size_estimate){.different = rules->has_chance || rules->is_absolute ? INFINITY : 0};
    bale_sizes_free(e->sizes);
    bale_status status = bale_rewriter_prepare(&e->rewriter, rules, backend, 1);
    if (status == BALE_OK)
        status = bale_sizes_prepare(e->sizes, rules, e->by_parameters);
    if (status == BALE_OK)
        status = follow(e);
    bale_rewriter_free(&e->rewriter);
    bale_string_free(&e->kept);
    bale_string_free(&e->next);
    free(e->kept_weights);
    free(e->weights);
    free(e->table);
    free(e->strata);
    return status;
}

bale_status bale_estimate_size(const bale_rules *rules, bale_backend backend, size_t sample,
                               bale_size_estimate *estimate, bale_subtree_sizes *sizes)
{
    bale_subtree_sizes own = {0};
    estimator by_signatures = {rules, estimate, sample, .sizes = sizes ? sizes : &own, .learns_sizes = sizes};
    estimator by_parameters = by_signatures;
    by_parameters.by_parameters = true;
    bale_status status = estimate_with(&by_parameters, backend);
    if (status == BALE_OK && by_parameters.has_too_many_strata)
        status = estimate_with(&by_signatures, backend);
    bale_sizes_free(&own);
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
        BALE_TRY(bale_estimate_size(&shallower, BALE_BACKEND_PORTABLE, BALE_QUICK_SAMPLE, &estimate, NULL));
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

#include "lsystem/plan/growth.h"

#include "base/interrupt.h"
#include "base/memory.h"
#include "lsystem/plan/estimate.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { MOST_VISITS = 1 << 27 }; /* to a module */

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

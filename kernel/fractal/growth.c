/* How many segments each depth has, from the rules alone. */
#include "fractal/system.h"

#include "base/memory.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

enum { MOST_VISITS = 1 << 27 }; /* to a module */

static double segments_of(const bale_system *system, bale_range modules, const double *by_letter)
{
    double sum = 0;
    for (uint32_t i = modules.first; i < modules.end; i++) {
        const bale_module *module = &system->grammar->modules[i];
        sum +=
            bale_count_of(module->arguments) ? bale_draws(bale_meaning_of(system, module)) : by_letter[module->letter];
    }
    return sum;
}

bale_status bale_count_segments(const bale_system *system, double limit, bale_growth *growth)
{
    const bale_grammar *grammar = system->grammar;
    const size_t letters = grammar->letter_count;
    double *counts = calloc(letters + 1, 2 * sizeof *counts);
    if (!counts)
        return bale_out_of_memory();
    for (size_t letter = 0; letter < letters; letter++)
        counts[letter] = bale_draws(grammar->letters[letter].meaning);
    *growth = (bale_growth){.largest_depth = -1};
    const int64_t most_levels = BALE_MAX(MOST_VISITS / (grammar->module_count + 1), bale_level_at(system, 0));
    for (int64_t level = 0, depth = 0; level <= most_levels && !growth->complete; level++) {
        const double *below = counts + (size_t)(level % 2) * letters;
        double *above = counts + (size_t)(1 - level % 2) * letters;
        if (level == bale_level_at(system, depth)) {
            growth->segments = segments_of(system, grammar->axiom, below);
            growth->largest_depth = growth->segments < limit ? depth : growth->largest_depth;
            growth->complete = depth++ == system->depths[BALE_PRODUCTION];
        }
        for (uint32_t letter = 0; letter < letters; letter++) {
            const bale_rule *rule =
                bale_rule_for(system, &(bale_module){.letter = letter}, bale_kind_at(system, level + 1));
            above[letter] = rule ? segments_of(system, rule->successor, below) : below[letter];
        }
    }
    free(counts);
    return BALE_OK;
}

bale_phrase bale_depth_hint(const bale_growth *growth)
{
    bale_phrase phrase = {"; no depth fits"};
    if (growth->largest_depth >= 0)
        snprintf(phrase.text, sizeof phrase.text, "; the largest depth that fits is %" PRId64, growth->largest_depth);
    return phrase;
}

/* Lays out the accumulator of a model's statistics, once its parameters are known. */
#include "swarm/model.h"

#include <stdlib.h>

enum { MOST_BINS = 1 << 24, MOST_BINS_IN_ALL = 1 << 26 };

static double value_of(const bale_binding *binding, bale_expression expression)
{
    return binding->values[binding->program->nodes[expression.end - 1].part[0]];
}

static bool is_only_of_clock(const bale_syntax *syntax, bale_expression value)
{
    for (uint32_t i = value.first; i < value.end; i++) {
        const bale_node *node = &syntax->nodes[i];
        const bale_word_kind kind = bale_words[node->word].kind;
        const bool is_source = node->word == BALE_WORD_NAME || kind == BALE_STATE || kind == BALE_RANDOM;
        if (is_source && node->varies && node->word != BALE_WORD_TIME && node->word != BALE_WORD_STEP)
            return false;
    }
    return true;
}

static bool bins_only_times(const bale_syntax *syntax, const bale_statistic_rule *rule)
{
    bool only_times = is_only_of_clock(syntax, rule->value);
    for (const bale_statement *add = syntax->statements; add < syntax->statements + syntax->statement_count; add++)
        if (add->kind == BALE_DO_ADD && &syntax->statistics[add->symbol] == rule)
            only_times &= is_only_of_clock(syntax, add->arguments[0]);
    return only_times;
}

/* Three steps of 0.3 should reach the edge 0.9, though their sum falls short of it. The tolerance that f32 needs would
 * bias random values, so only times get it. */
static double edge_tolerance(const bale_binding *binding, const bale_statistic_rule *rule, double size, double width)
{
    const bool is_coarse = binding->precision == BALE_F32 && bins_only_times(binding->syntax, rule);
    return fmin((is_coarse ? 0x1p-22 : 0x1p-46) * size, width / 16);
}

static bale_status make_bins(const bale_binding *binding, const bale_statistic_rule *rule, bale_stat_slot *slot)
{
    const bale_source *source = &binding->syntax->source;
    const double low = value_of(binding, rule->low);
    const double high = value_of(binding, rule->high);
    const double bins = value_of(binding, rule->bins);
    if (!bale_is_count(bins, 1) || bins > MOST_BINS)
        return bale_source_fail(source, rule->bins.at, "the bins must be a whole number from 1 to %d, but are %.15g",
                                MOST_BINS, bins);
    if ((double)binding->layout.bins + bins > MOST_BINS_IN_ALL)
        return bale_source_fail(source, rule->bins.at, "a model may have at most 2^26 bins in all");
    if (!(low < high && isfinite(high - low)))
        return bale_source_fail(source, rule->low.at, "a range must be finite and rise, but this is from %g to %g", low,
                                high);
    slot->bins = (size_t)round(bins);
    slot->bins_per_unit = (double)slot->bins / (high - low);
    slot->tolerance = edge_tolerance(binding, rule, fmax(fabs(low), fabs(high)), 1 / slot->bins_per_unit);
    slot->edges = calloc(slot->bins + 1, sizeof *slot->edges);
    if (!slot->edges)
        return bale_out_of_memory();
    for (size_t i = 0; i <= slot->bins; i++) {
        /* In this order, 3 of 10 bins from 0 to 1 give the double that 0.3 does. */
        slot->edges[i] = i == slot->bins ? high : low + (high - low) * (double)i / (double)slot->bins;
        if (i > 0 && !(slot->edges[i - 1] < slot->edges[i] && isfinite(slot->bins_per_unit)))
            return bale_source_fail(source, rule->bins.at, "f64 cannot tell %zu bins apart between %.17g and %.17g",
                                    slot->bins, low, high);
    }
    return BALE_OK;
}

bale_status bale_bind_stat_slots(bale_binding *binding)
{
    const bale_syntax *syntax = binding->syntax;
    bale_accumulator_layout *layout = &binding->layout;
    layout->stat_slots = calloc(syntax->statistic_count + 1, sizeof *layout->stat_slots);
    if (!layout->stat_slots)
        return bale_out_of_memory();
    while (layout->count < syntax->statistic_count) {
        const bale_statistic_rule *rule = &syntax->statistics[layout->count];
        bale_stat_slot *slot = &layout->stat_slots[layout->count++];
        *slot = (bale_stat_slot){.name = rule->name,
                                 .kind = rule->kind,
                                 .precision = binding->precision,
                                 .width = rule->kind == BALE_MEAN ? bale_result_of(syntax, rule->value)->width : 1,
                                 .weighted = rule->weighted,
                                 .offset = layout->words};
        if (rule->kind != BALE_MEAN)
            BALE_TRY(make_bins(binding, rule, slot));
        layout->words = bale_exact_row(slot, bale_exact_rows(slot));
        layout->bins += slot->bins;
    }
    return BALE_OK;
}

/* Lays out the accumulator of a model's statistics, once its parameters are known. */
#include "swarm/model.h"

#include <math.h>
#include <stdlib.h>

enum { MOST_BINS = 1 << 24, MOST_BINS_IN_ALL = 1 << 26, MOST_MEANS = 1 << 16, MOST_CELLS_ALONG_AXIS = 1 << 20 };

static double value_of(const bale_binding *binding, bale_expression expression)
{
    return binding->values[binding->program->nodes[expression.end - 1].part[0]];
}

static bale_status read_count(const bale_binding *binding, bale_expression expression, const char *what, int most,
                              size_t *count)
{
    const double value = value_of(binding, expression);
    if (!bale_is_count(value, 1) || value > most)
        return bale_source_fail(&binding->syntax->source, expression.at,
                                "the %s must be a whole number from 1 to %d, but are %.15g", what, most, value);
    *count = (size_t)round(value);
    return BALE_OK;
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
    BALE_TRY(read_count(binding, rule->bins, "bins", MOST_BINS, &slot->bins));
    if (binding->layout.numbers + slot->bins > MOST_BINS_IN_ALL)
        return bale_source_fail(source, rule->bins.at, "a model may have at most 2^26 bins in all");
    if (!(low < high && isfinite(high - low)))
        return bale_source_fail(source, rule->low.at, "a range must be finite and rise, but this is from %g to %g", low,
                                high);
    slot->bins_per_unit = (double)slot->bins / (high - low);
    slot->tolerance = edge_tolerance(binding, rule, fmax(fabs(low), fabs(high)), 1 / slot->bins_per_unit);
    slot->edges = calloc(slot->bins + 1, sizeof *slot->edges);
    if (!slot->edges)
        return bale_out_of_memory();
    for (size_t i = 0; i <= slot->bins; i++) {
        slot->edges[i] = bale_edge_of(low, high, slot->bins, i);
        if (i > 0 && !(slot->edges[i - 1] < slot->edges[i] && isfinite(slot->bins_per_unit)))
            return bale_source_fail(source, rule->bins.at, "f64 cannot tell %zu bins apart between %.17g and %.17g",
                                    slot->bins, low, high);
    }
    return BALE_OK;
}

/* A volume holds its faces, even once a point on one has been rounded. Along a flat axis it holds everything. */
static bale_cell_axis cell_axis(double low, double high, size_t size, bale_precision precision)
{
    if (low == high)
        return (bale_cell_axis){-INFINITY, INFINITY, low, 0};
    const double largest = fmax(fabs(low), fabs(high));
    const double width = (high - low) / (double)size;
    const double margin = fmin((precision == BALE_F32 ? 0x1p-23 : 0x1p-46) * largest, width / 16);
    return (bale_cell_axis){low - margin, high + margin, low - fmin(0x1p-46 * largest, width / 16),
                            (double)size / (high - low)};
}

static bale_status make_cells(const bale_binding *binding, const bale_statistic_rule *rule, bale_stat_slot *slot)
{
    const bale_syntax *syntax = binding->syntax;
    const uint32_t *corners = bale_shape_behind(syntax, bale_result_of(syntax, rule->box))->arguments;
    bale_volume_cells *cells = &slot->cells;
    slot->cell_count = 1;
    for (size_t k = 0; k < 3; k++) {
        cells->size[k] = 1;
        if (bale_is_given_in_text(rule->cells[k]))
            BALE_TRY(
                read_count(binding, rule->cells[k], "cells along an axis", MOST_CELLS_ALONG_AXIS, &cells->size[k]));
        cells->low[k] = binding->values[binding->program->nodes[corners[0]].part[k]];
        cells->high[k] = binding->values[binding->program->nodes[corners[1]].part[k]];
        slot->axes[k] = cell_axis(cells->low[k], cells->high[k], cells->size[k], binding->precision);
        if (!isfinite(slot->axes[k].per_unit + cells->high[k] - cells->low[k]) ||
            (cells->low[k] == cells->high[k] && cells->size[k] > 1))
            return bale_source_fail(&syntax->source, rule->box.at,
                                    "%c goes from %g to %g, which cannot be divided into %zu cells", "xyz"[k],
                                    cells -> low[k], cells -> high[k], cells -> size[k]);
        slot->cell_count *= cells->size[k];
    }
    if ((double)slot->cell_count > BALE_MOST_VOLUME_CELLS)
        return bale_source_fail(&syntax->source, rule->box.at, "a volume may have 2^31 cells, and this has %zu",
                                slot->cell_count);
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
                                 .weighted = rule->weighted};
        if (bale_is_volume(rule))
            BALE_TRY(make_cells(binding, rule, slot));
        else if (rule->kind != BALE_MEAN)
            BALE_TRY(make_bins(binding, rule, slot));
        else if (rule->index.length)
            BALE_TRY(read_count(binding, rule->bins, "means", MOST_MEANS, &slot->bins));
        bale_lay_out_accumulator(layout);
    }
    return BALE_OK;
}

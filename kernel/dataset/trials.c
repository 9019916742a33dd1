/* A dataset's precision, and whether it has duplicates that must share a split, show only in its samples. So a few of
 * those are made first, as trials. They follow from the recipe alone, so that all shards agree. */
#include "dataset/sampler.h"

#include "base/memory.h"
#include "ifs/chaos.h"
#include "lsystem/fractal.h"

#include <stdlib.h>

enum {
    VARIED_APART = 4, /* so many inputs have the ends of their ranges tried in every combination */
    MOST_TRIALS = 128,
    TRIALS_OF_FEW_OUTCOMES = 16, /* however long they take */
    MOST_WORK = 1 << 17,
    LARGEST_TRIAL = 1 << 22
};

/* A trial that the model refuses decides nothing. A sample that does the same will say so. */
static bale_status unless_refused(bale_status status)
{
    return status == BALE_EARGUMENT || status == BALE_EMODEL ? BALE_OK : status;
}

static bale_status try_precision(bale_sampler *sampler, const bale_sample *sample, bool may_estimate)
{
    bale_fractal *fractal = NULL;
    if (sampler->precision == BALE_F64)
        return BALE_OK;
    const bale_status status = bale_make_fractal(sample, BALE_PRECISION_AUTO, may_estimate, &fractal);
    if (status == BALE_OK)
        sampler->precision = fractal->plan.precision;
    bale_fractal_free(fractal);
    return may_estimate && status != BALE_STOPPED ? BALE_OK : unless_refused(status); /* an end may be far too large */
}

static size_t row_of_extreme(const bale_sampler *sampler, const double *column, double sign)
{
    size_t best = 0;
    for (size_t row = 1; row < sampler->table.rows; row++)
        best = sign * column[row] > sign * column[best] ? row : best;
    return best;
}

static bale_status try_ends_of_ranges(bale_sampler *sampler, bale_sample *sample)
{
    const size_t count = sampler->recipe.variation_count; /* which are the first inputs */
    for (unsigned ends = 0; count > 0 && ends < 1U << BALE_MIN(count, VARIED_APART); ends++) {
        for (size_t i = 0; i < count; i++) {
            const bale_variation *range = &sampler->inputs[i].variation;
            sample->values[i][0] = ends >> i % VARIED_APART & 1 ? range->high[0] : range->low.value[0];
        }
        BALE_TRY(try_precision(sampler, sample, true));
    }
    return BALE_OK;
}

static bale_status try_index(bale_sampler *sampler, bale_sample *sample, uint64_t index)
{
    sample->index = index;
    bale_draw_inputs(sample, 0);
    return try_precision(sampler, sample, index > 0);
}

static bale_status try_extremes(bale_sampler *sampler, bale_sample *sample)
{
    BALE_TRY(try_index(sampler, sample, 0));
    BALE_TRY(try_ends_of_ranges(sampler, sample));
    for (size_t i = 2 * sampler->recipe.variation_count; i < 2 * sampler->input_count; i++) {
        const size_t row = row_of_extreme(sampler, sampler->inputs[i / 2].columns[0], i % 2 ? 1 : -1);
        BALE_TRY(try_index(sampler, sample, row * bale_samples_per_row(sampler)));
    }
    return sampler->class_count > 1 ? try_index(sampler, sample, sampler->class_count - 1) : BALE_OK;
}

bale_status bale_choose_precision(bale_sampler *sampler)
{
    for (size_t i = 0; sampler->ifs && i < sampler->class_count; i++) {
        const bale_map_set *set = &sampler->ifs->sets[i];
        if (bale_attractor_needs_f64(set->maps, set->count, bale_burn_in(set->maps, set->count)))
            sampler->precision = BALE_F64;
    }
    if (!sampler->grammar)
        return BALE_OK;
    bale_sample sample = {sampler, .values = calloc(sampler->input_count + 1, sizeof *sample.values)};
    const bale_status status = sample.values ? try_extremes(sampler, &sample) : bale_out_of_memory();
    bale_sample_free(&sample);
    return status;
}

void bale_warn_of_sample_widths(const bale_sampler *sampler, bale_warner warner)
{
    if (!sampler->counts_crossings || sampler->recipe.radius > 0)
        return;
    bale_sample sample = {sampler, .values = calloc(sampler->input_count + 1, sizeof *sample.values)};
    bale_fractal *fractal = NULL;
    double bounds[6];
    if (sample.values)
        bale_draw_inputs(&sample, 0);
    if (sample.values && bale_make_fractal(&sample, sampler->precision, true, &fractal) == BALE_OK &&
        !fractal->plan.is_estimate && bale_fractal_bounds(fractal, bounds) == BALE_OK)
        bale_warn_of_widths(fractal, bounds, warner);
    bale_fractal_free(fractal);
    bale_sample_free(&sample);
}

/* With `only_real`, a random number that is only compared does not count, nor does a choice among rules. */
static bool has_chance(const bale_sampler *sampler, bool only_real)
{
    const bale_grammar *grammar = sampler->grammar;
    const bale_node *nodes = grammar ? grammar->nodes : sampler->model->syntax.nodes;
    bool found = false;
    for (uint32_t i = 0; i < (grammar ? grammar->node_count : sampler->model->syntax.node_count); i++)
        found |= bale_word_draws(nodes[i].word) && !(only_real && nodes[i].is_compared);
    for (uint32_t i = 0; grammar && !only_real && i < grammar->rule_count; i++)
        found |= grammar->rules[i].weight.end > 0;
    return found;
}

static bool has_real_range(const bale_sampler *sampler)
{
    for (size_t i = 0; i < sampler->recipe.variation_count; i++)
        if (!sampler->inputs[i].variation.is_whole)
            return true;
    return false;
}

/* With chance and a table, each pair of trials is from one row. Without chance, each is from a row unlike the others,
 * and there is none after the last. */
static uint64_t index_of_trial(const bale_sampler *sampler, uint64_t trial, uint64_t last_index)
{
    const uint64_t per_row = bale_samples_per_row(sampler);
    const uint64_t pass = sampler->table.rows * per_row;
    const uint64_t classes = per_row / bale_samples_per_draw(sampler); /* the rest of a row are flips */
    if (!sampler->first_equal_row) {
        const uint64_t draws = sampler->table.rows * classes;
        const uint64_t draw = draws ? trial / 2 % draws + (trial / 2 / draws * 2 + trial % 2) * draws : trial;
        return draw / classes * per_row + draw % classes;
    }
    uint64_t index = trial ? last_index + 1 : 0;
    while (index < pass && (sampler->first_equal_row[index / per_row] != index / per_row || index % per_row >= classes))
        index++;
    return index < pass ? index : UINT64_MAX;
}

/* Chance may have few outcomes, and an input may not show in the figure. Small samples are the likeliest to be equal,
 * so more of those are tried. */
static bale_status look_for_duplicates(bale_sampler *sampler)
{
    const uint64_t least = has_chance(sampler, true) || has_real_range(sampler) ? 2 : TRIALS_OF_FEW_OUTCOMES;
    uint64_t hashes[MOST_TRIALS];
    uint64_t index = 0;
    bool has_duplicates = false;
    sampler->are_all_alike = true;
    for (uint64_t i = 0, work = 0;
         i < MOST_TRIALS && (i < least || work < MOST_WORK) && (!has_duplicates || sampler->are_all_alike); i++) {
        index = index_of_trial(sampler, i, index);
        if (index == UINT64_MAX)
            break;
        bale_sample sample;
        const bale_status status = bale_sample_make(sampler, index, NULL, &sample);
        hashes[i] = status == BALE_OK ? bale_hash_figure(&sample) : 0;
        work += sample.work;
        bale_sample_free(&sample);
        if (status != BALE_OK) {
            sampler->are_all_alike = false;
            BALE_TRY(unless_refused(status));
            break;
        }
        for (uint64_t k = 0; k < i; k++)
            has_duplicates |= hashes[k] == hashes[i];
        sampler->are_all_alike &= hashes[i] == *hashes;
    }
    sampler->has_duplicates = has_duplicates && !sampler->split_column;
    return BALE_OK;
}

static int compare_rows(const bale_sampler *sampler, size_t a, size_t b)
{
    for (size_t i = 0; i <= 3 * sampler->input_count; i++) {
        const double *classes = sampler->sets_class ? sampler->class_column : NULL;
        const double *column = i < 3 * sampler->input_count ? sampler->inputs[i / 3].columns[i % 3] : classes;
        if (column && column[a] != column[b])
            return column[a] < column[b] ? -1 : 1;
    }
    return 0;
}

static int by_numbers_then_place(const void *a, const void *b, void *sampler)
{
    const size_t first = *(const size_t *)a;
    const size_t second = *(const size_t *)b;
    const int order = compare_rows(sampler, first, second);
    return order ? order : (first > second) - (first < second);
}

static bale_status find_equal_rows(bale_sampler *sampler)
{
    const size_t rows = sampler->table.rows;
    sampler->first_equal_row = calloc(rows, 2 * sizeof *sampler->first_equal_row);
    if (!sampler->first_equal_row)
        return bale_out_of_memory();
    size_t *sorted = sampler->first_equal_row + rows;
    for (size_t i = 0; i < rows; i++)
        sorted[i] = i;
    qsort_r(sorted, rows, sizeof *sorted, by_numbers_then_place, sampler);
    for (size_t i = 0; i < rows; i++)
        sampler->first_equal_row[sorted[i]] = i > 0 && compare_rows(sampler, sorted[i - 1], sorted[i]) == 0
                                                  ? sampler->first_equal_row[sorted[i - 1]]
                                                  : sorted[i];
    return BALE_OK;
}

/* Trials of large samples would take long, and with so many random numbers they are hardly ever equal. */
static bale_status check_size(const bale_sampler *sampler, bool *is_large)
{
    *is_large = (double)sampler->turtles * (double)sampler->steps > LARGEST_TRIAL;
    if (!sampler->grammar)
        return BALE_OK;
    bale_sample sample = {sampler, .values = calloc(sampler->input_count + 1, sizeof *sample.values)};
    bale_fractal *fractal = NULL;
    if (!sample.values)
        return bale_out_of_memory();
    bale_draw_inputs(&sample, 0);
    const bale_status status = bale_make_fractal(&sample, sampler->precision, true, &fractal);
    *is_large = fractal && fractal->plan.points > LARGEST_TRIAL;
    bale_fractal_free(fractal);
    bale_sample_free(&sample);
    return unless_refused(status);
}

bale_status bale_choose_splitting(bale_sampler *sampler)
{
    if (bale_plays_chaos(&sampler->recipe))
        return BALE_OK;
    const bool varies = has_chance(sampler, false) || has_real_range(sampler);
    if (varies || (sampler->table.rows > 0 && sampler->recipe.variation_count == 0)) {
        bool is_large = false;
        BALE_TRY(varies ? BALE_OK : find_equal_rows(sampler));
        BALE_TRY(check_size(sampler, &is_large));
        return is_large ? BALE_OK : look_for_duplicates(sampler);
    }
    sampler->has_duplicates = !sampler->split_column;
    sampler->are_all_alike = sampler->input_count == 0 && sampler->class_count == 1;
    return BALE_OK;
}

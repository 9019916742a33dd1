#include "base/volume.h"

#include "base/hash.h"
#include "base/memory.h"

enum {
    MAGNITUDE_BITS = 62, /* a volume's magnitude is the sum of its weights' sizes, and this many bits fill a cell */
    LEAST_BITS = 24,     /* of a weight that is not counted as tiny */
};

static int largest_power(bale_exact_format format) { return 64 * format.words + format.unit - 2; }

static double power_of_two(int exponent)
{
    double power = 0;
    memcpy(&power, &(uint64_t){(uint64_t)(exponent + 1023) << 52}, sizeof power);
    return power;
}

static void add_atomically(const bale_cached_cell *cached)
{
    __atomic_fetch_add(cached->cell, *cached->words, __ATOMIC_RELAXED);
    bale_wide rest = 0;
    for (size_t i = 1; i < cached->word_count; i++, rest >>= 64) {
        rest += cached->words[i];
        const uint64_t word = (uint64_t)rest;
        if (word && __atomic_add_fetch(cached->cell + i, word, __ATOMIC_RELAXED) < word)
            rest += (bale_wide)1 << 64;
    }
}

void bale_flush_cells(const bale_cell_writer *writer)
{
    for (size_t i = 0; writer->cache && i < BALE_CACHED_CELLS; i++) {
        if (writer->cache[i].cell)
            add_atomically(&writer->cache[i]);
        writer->cache[i].cell = NULL;
    }
}

static uint64_t *words_for(const bale_cell_writer *writer, uint64_t *cell, size_t word_count)
{
    if (!writer->cache)
        return cell;
    bale_cached_cell *cached =
        &writer->cache[((uintptr_t)cell * UINT64_C(0x9E3779B97F4A7C15) >> 40) % BALE_CACHED_CELLS];
    if (cached->cell != cell) {
        if (cached->cell)
            add_atomically(cached);
        *cached = (bale_cached_cell){cell, .word_count = word_count};
    }
    return cached->words;
}

/* To the nearest unit. The weight's size is under 2^largest_power. */
static void add_weight(uint64_t *sum, bale_exact_format format, double weight)
{
    uint64_t bits = 0;
    memcpy(&bits, &weight, sizeof bits);
    const int shift = (int)(bits >> 52 & 0x7FF) - 1075 - format.unit;
    const uint64_t whole = (bits & ((UINT64_C(1) << 52) - 1)) | UINT64_C(1) << 52;
    if (weight < 0 || shift < 0 || shift >= 64) {
        const int lost = BALE_MIN(BALE_MAX(-shift, 0), 60);
        bale_exact_add_bits(sum, format, (whole + (UINT64_C(1) << lost >> 1)) >> lost, format.unit + BALE_MAX(shift, 0),
                            weight < 0);
        return;
    }
    const bale_wide before = (bale_wide)sum[1] << 64 | sum[0];
    const bale_wide after = before + ((bale_wide)whole << shift);
    sum[0] = (uint64_t)after;
    sum[1] = (uint64_t)(after >> 64);
    if (format.words > 2)
        sum[2] += after < before;
}

/* Most of the time goes in waiting for cells, so all are asked for first. */
void bale_add_to_cells(const bale_stat_slot *slot, uint64_t *accumulator, const bale_cell_writer *writer,
                       const uint32_t *cells, const double *weights, size_t count)
{
    const bale_cell_writer own = *writer;
    const bale_exact_format format = bale_format_of_cells(slot);
    const size_t word_count = bale_cell_words(slot);
    const double tiny = power_of_two(format.unit + LEAST_BITS);
    const double per_unit = power_of_two(MAGNITUDE_BITS - largest_power(format));
    uint64_t *first = own.accumulator + slot->first_cell;
    uint64_t *head = accumulator + slot->offset;
    for (size_t i = 0; !own.cache && i < count; i++)
        __builtin_prefetch(first + cells[i] * word_count, 1);
    for (size_t i = 0; i < count; i++) {
        uint64_t *words = words_for(&own, first + cells[i] * word_count, word_count);
        const double size = fabs(weights[i]);
        words[0]++;
        if (word_count == 1 || size == 0)
            continue;
        add_weight(words + 1, format, weights[i]);
        if (size < tiny)
            head[BALE_ENTRIES_TINY]++;
        if (size * per_unit >= 1)
            head[BALE_MAGNITUDE] =
                bale_saturated_sum(head[BALE_MAGNITUDE], (uint64_t)BALE_MIN(size * per_unit, 0x1p62));
    }
}

void bale_enter_point(const bale_stat_slot *slot, uint64_t *accumulator, const bale_cell_writer *writer,
                      const double point[3], double weight)
{
    const bool is_finite = isfinite(point[0]) && isfinite(point[1]) && isfinite(point[2]) && isfinite(weight);
    accumulator[slot->offset + (is_finite ? BALE_ENTRIES : BALE_ENTRIES_NOT_FINITE)]++;
    size_t cell = 0;
    for (size_t k = 3; is_finite && k-- > 0;) {
        const bale_cell_axis *axis = &slot->axes[k];
        if (point[k] < axis->least || point[k] > axis->most) {
            accumulator[slot->offset + BALE_ENTRIES_OUTSIDE]++;
            return;
        }
        const double place = fmax((point[k] - axis->origin) * axis->per_unit, 0);
        cell = cell * slot->cells.size[k] + (size_t)fmin(place, (double)slot->cells.size[k] - 1);
    }
    bale_add_to_cells(slot, accumulator, writer, &(uint32_t){(uint32_t)cell}, &weight, is_finite);
}

void bale_merge_cells(const bale_stat_slot *slot, uint64_t *cells, const uint64_t *other, size_t count)
{
    const size_t words = bale_cell_words(slot);
    for (size_t at = 0; at < count * words; at += words) {
        if (other[at] == 0)
            continue;
        cells[at] += other[at];
        if (slot->weighted)
            bale_exact_merge(cells + at + 1, other + at + 1, bale_format_of_cells(slot));
    }
}

double bale_sum_of_cell(const uint64_t *cell, size_t word_count)
{
    if (word_count == 1 || *cell == 0)
        return (double)*cell;
    const bale_exact_format format = bale_format_of_width(word_count - 1);
    if (format.words == 3 ? cell[3] != 0 : cell[2] >> 63)
        return bale_exact_quotient(cell + 1, format, 1);
    return (double)((bale_wide)cell[2] << 64 | cell[1]) * power_of_two(format.unit);
}

uint64_t bale_hash_cell(size_t index, uint64_t count, double sum)
{
    uint64_t row[] = {count, 0};
    memcpy(row + 1, &sum, sizeof sum);
    return bale_hash_bytes(row, sizeof row, index);
}

static size_t count_cells(const bale_statistic *volume)
{
    return volume->cells.size[0] * volume->cells.size[1] * volume->cells.size[2];
}

uint64_t bale_checksum_of_volume(const bale_statistic *volume)
{
    const size_t count = count_cells(volume);
    const size_t words = volume->exact_words / count;
    uint64_t checksum = 0;
    for (size_t i = 0; i < count; i++)
        if (volume->exact[i * words])
            checksum += bale_hash_cell(i, volume->exact[i * words], bale_sum_of_cell(volume->exact + i * words, words));
    return checksum;
}

bale_status bale_statistic_read_cells(const bale_statistic *volume, size_t first, size_t count, uint64_t *counts,
                                      double *sums)
{
    if (!volume)
        return bale_null_argument();
    const size_t all = count_cells(volume);
    if (all == 0 || first > all || count > all - first)
        return bale_fail(BALE_EARGUMENT, "'%s' has %zu cells, so there are no %zu from cell %zu on", volume->name, all,
                         count, first);
    const size_t words = volume->exact_words / all;
    for (size_t i = 0; i < count; i++) {
        const uint64_t *cell = volume->exact + (first + i) * words;
        if (counts)
            counts[i] = *cell;
        if (sums)
            sums[i] = bale_sum_of_cell(cell, words);
    }
    return BALE_OK;
}

bale_status bale_check_volumes(const bale_accumulator_layout *layout, const uint64_t *accumulator)
{
    for (const bale_stat_slot *slot = layout->stat_slots; slot < layout->stat_slots + layout->count; slot++)
        if (slot->cell_count && accumulator[slot->offset + BALE_MAGNITUDE] >> MAGNITUDE_BITS)
            return bale_fail(BALE_EMODEL,
                             "the weights in the volume '%s' add up to more than the %.2g that it can hold; use a "
                             "larger unit for them",
                             slot->name, power_of_two(largest_power(bale_format_of_cells(slot))));
    return BALE_OK;
}

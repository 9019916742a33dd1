/* The cells of a volume: a tally or a histogram of points.
 *
 * A cell has a count, and if there are weights their sum in fixed point, so that the order cannot matter. A volume may
 * be far too large for each thread to have its own. So cells lie at the end of an accumulator, which all threads add
 * to, and a thread's own accumulator stops short of them. */
#ifndef BALE_BASE_VOLUME_H
#define BALE_BASE_VOLUME_H

#include "base/accumulator.h"
#include "base/status.h"

enum { BALE_MOST_CELL_WORDS = 4, BALE_CACHED_CELLS = 1 << 12 };

static inline bale_exact_format bale_format_of_width(size_t words)
{
    return words == 3 ? (bale_exact_format){3, -112} : (bale_exact_format){2, -64};
}

/* A large volume has narrower sums, so that 512^3 cells fit in 4 GB. */
static inline bale_exact_format bale_format_of_cells(const bale_stat_slot *slot)
{
    return bale_format_of_width(slot->cell_count <= (size_t)1 << 26 ? 3 : 2);
}

static inline size_t bale_cell_words(const bale_stat_slot *slot)
{
    return 1 + (slot->weighted ? (size_t)bale_format_of_cells(slot).words : 0);
}

typedef struct {
    uint64_t *cell; /* or NULL */
    size_t word_count;
    uint64_t words[BALE_MOST_CELL_WORDS];
} bale_cached_cell;

/* One thread's way to the cells. Where there are several, each sums its recent cells in a cache, since they would
 * otherwise queue for the few that most turtles are in. */
typedef struct {
    uint64_t *accumulator;
    bale_cached_cell *cache; /* or NULL */
} bale_cell_writer;

/* For points that are inside. Only the cells go through the writer. */
void bale_add_to_cells(const bale_stat_slot *slot, uint64_t *accumulator, const bale_cell_writer *writer,
                       const uint32_t *cells, const double *weights, size_t count);
/* Any one point, as the kernels enter a tile. */
void bale_enter_point(const bale_stat_slot *slot, uint64_t *accumulator, const bale_cell_writer *writer,
                      const double point[3], double weight);
void bale_flush_cells(const bale_cell_writer *writer);

/* No cell that stays empty is written, so it takes no memory. */
void bale_merge_cells(const bale_stat_slot *slot, uint64_t *cells, const uint64_t *other, size_t count);

/* The sum of a cell's weights, rounded once; or its count. */
double bale_sum_of_cell(const uint64_t *cell, size_t word_count);

/* What a cell that is not empty adds to its volume's checksum. */
uint64_t bale_hash_cell(size_t index, uint64_t count, double sum);
uint64_t bale_checksum_of_volume(const bale_statistic *volume);

/* Fails if the weights are so large that a cell's sum may have overflowed. */
bale_status bale_check_volumes(const bale_accumulator_layout *layout, const uint64_t *accumulator);

#endif

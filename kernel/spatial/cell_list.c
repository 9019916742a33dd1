#include "spatial/cell_list.h"

#include <stdlib.h>

#define MARGIN 0.85 /* of a cell's width */
#define SAFETY 1.01 /* for the rounding of the kernels that find a cell */
enum {
    CELLS_PER_ITEM = 32,
    FEWEST_CELLS = 1 << 12,
    MOST_CELLS = 1 << 21,
    MOST_ALONG_AXIS = 1 << 12,
    ENTRIES_PER_ITEM = 32, /* and SPARE_ENTRIES in all, which bounds the time to build it */
    SPARE_ENTRIES = 1 << 22
};

typedef struct {
    bale_cell_list *list;
    const bale_bounds *items;
    size_t count;
    bool are_balls;
} builder;

static double set_width(bale_cell_list *list, const bale_bounds *whole, double width)
{
    list->width = width;
    list->per_unit = 1 / width;
    list->margin = MARGIN * width;
    for (size_t k = 0; k < 3; k++) {
        const double side = whole->high[k] - whole->low[k];
        list->low[k] = whole->low[k];
        list->size[k] = (size_t)(side / width) + 1;
    }
    return (double)list->size[0] * (double)list->size[1] * (double)list->size[2];
}

static double estimate_entries(const builder *b)
{
    const bale_cell_list *list = b->list;
    const size_t step = b->count / 4096 | 1;
    double entries = 0;
    for (size_t i = 0; i < b->count; i += step) {
        double own = (double)step;
        for (size_t k = 0; k < 3; k++)
            own *=
                fmin((b->items[i].high[k] - b->items[i].low[k]) / list->width + 1 + 2 * MARGIN, (double)list->size[k]);
        entries += own;
    }
    return entries;
}

static void choose_width(const builder *b)
{
    bale_bounds whole = BALE_NO_BOUNDS;
    for (size_t i = 0; i < b->count; i++)
        bale_bounds_include(&whole, b->items[i].low, b->items[i].high);
    const double most_cells = fmin(fmax(CELLS_PER_ITEM * (double)b->count, FEWEST_CELLS), MOST_CELLS);
    double width = fmax(bale_longest_side(&whole), 1e-200) / MOST_ALONG_AXIS;
    while (set_width(b->list, &whole, width) > most_cells ||
           estimate_entries(b) > ENTRIES_PER_ITEM * (double)b->count + SPARE_ENTRIES)
        width *= 1.0625;
}

/* The square of the gap along one axis between a cell and a ball's centre. */
static double gap_to(const builder *b, const bale_bounds *item, size_t cell, size_t axis)
{
    const double middle = b->list->low[axis] + ((double)cell + 0.5) * b->list->width;
    const double gap = fabs((item->low[axis] + item->high[axis]) / 2 - middle) - b->list->width / 2;
    return b->are_balls && gap > 0 ? gap * gap : 0;
}

/* Counts an item in its cells, or once they have their places lists it there. */
static void enter(const builder *b, const bale_bounds *item, uint32_t name)
{
    const bale_cell_list *list = b->list;
    const double margin = SAFETY * list->margin;
    const double reach = bale_longest_side(item) / 2 + margin;
    size_t first[3];
    size_t last[3];
    for (size_t k = 0; k < 3; k++) {
        first[k] = bale_cell_along(list, item->low[k] - margin, k);
        last[k] = bale_cell_along(list, item->high[k] + margin, k);
    }
    for (size_t z = first[2]; z <= last[2]; z++) {
        for (size_t y = first[1]; y <= last[1]; y++) {
            const double rest = reach * reach - gap_to(b, item, z, 2) - gap_to(b, item, y, 1);
            bale_list_cell *row = list->cells + (z * list->size[1] + y) * list->size[0];
            for (size_t x = first[0]; x <= last[0]; x++) {
                if (row[x].count == BALE_CROWDED || gap_to(b, item, x, 0) > rest)
                    continue;
                if (list->items)
                    list->items[row[x].first + row[x].count] = name;
                row[x].count++;
            }
        }
    }
}

/* A distance is the largest of its parts. Two passes find them, each from the 13 neighbours that it has been to. Those
 * that wrap round an edge only make it smaller. */
static void find_clearances(const bale_cell_list *list, size_t count)
{
    const ptrdiff_t strides[] = {1, (ptrdiff_t)list->size[0], (ptrdiff_t)(list->size[0] * list->size[1])};
    ptrdiff_t steps[13];
    for (int k = 0; k < 13; k++)
        steps[k] = (k % 3 - 1) * strides[0] + (k / 3 % 3 - 1) * strides[1] + (k / 9 - 1) * strides[2];
    uint8_t *clearances = list->clearances;
    for (size_t i = 0; i < count; i++)
        clearances[i] = list->cells[i].count ? 0 : UINT8_MAX;
    for (ptrdiff_t way = 1; way >= -1; way -= 2) {
        for (size_t n = 0; n < count; n++) {
            const ptrdiff_t i = (ptrdiff_t)(way > 0 ? n : count - 1 - n);
            int least = clearances[i];
            for (size_t k = 0; k < BALE_COUNT_OF(steps); k++) {
                const ptrdiff_t other = i + way * steps[k];
                if (other >= 0 && other < (ptrdiff_t)count)
                    least = BALE_MIN(least, clearances[other] + 1);
            }
            clearances[i] = (uint8_t)least;
        }
    }
}

bale_status bale_cell_list_build(bale_cell_list *list, const bale_bounds *items, const uint32_t *names, size_t count,
                                 bale_listing listing)
{
    *list = (bale_cell_list){0};
    const builder b = {list, items, count, listing == BALE_LIST_BALLS};
    choose_width(&b);
    const size_t cell_count = list->size[0] * list->size[1] * list->size[2];
    list->cells = calloc(cell_count, sizeof *list->cells);
    list->clearances = bale_allocate_aligned(cell_count, 1);
    if (!list->cells || !list->clearances)
        return bale_out_of_memory();
    for (size_t i = 0; i < count; i++)
        enter(&b, &items[i], 0);
    find_clearances(list, cell_count);
    if (listing == BALE_LIST_NONE) {
        free(list->cells);
        list->cells = NULL;
        return BALE_OK;
    }
    uint32_t entries = 0;
    for (bale_list_cell *cell = list->cells; cell < list->cells + cell_count; cell++) {
        cell->first = entries;
        if (cell->count < BALE_CROWDED) {
            entries += cell->count;
            cell->count = 0;
        }
    }
    list->items = calloc((size_t)entries + BALE_CROWDED, sizeof *list->items);
    if (!list->items)
        return bale_out_of_memory();
    for (size_t i = 0; i < count; i++)
        enter(&b, &items[i], names ? names[i] : (uint32_t)i);
    return BALE_OK;
}

void bale_cell_list_free(bale_cell_list *list)
{
    free(list->clearances);
    free(list->cells);
    free(list->items);
}

#include "store/volumes.h"

#include "base/interrupt.h"
#include "store/hdf5/seal.h"

#include <stdlib.h>

enum { CELLS_PER_CHUNK = 1 << 16 };

static const char *const edge_names[] = {"edges_x", "edges_y", "edges_z"};
/* For each word of a cell, and then its rounded sum. */
static const char *const array_names[] = {"counts", "exact_0", "exact_1", "exact_2", "sum"};
enum { SUM = BALE_MOST_CELL_WORDS };

bale_h5_path bale_statistic_path(const char *name, const char *dataset)
{
    bale_h5_path path;
    snprintf(path.text, sizeof path.text, "/stats/%s/%s", name, dataset ? dataset : "");
    return path;
}

/* A run of cells in their order: whole planes, whole rows, or a piece of one. */
static bale_dims chunk_of(const bale_volume_cells *cells)
{
    bale_dims chunk = {4, {1}};
    size_t room = CELLS_PER_CHUNK;
    for (size_t k = 0; k < 3; room /= cells->size[k++]) {
        const size_t pieces = BALE_DIVIDE_UP(cells->size[k], BALE_MAX(room, 1));
        chunk.size[3 - k] = BALE_DIVIDE_UP(cells->size[k], pieces);
    }
    return chunk;
}

/* The chunk that starts at a cell. Returns how many it has. */
static size_t slab_at(const bale_volume_cells *cells, int64_t frame, size_t first, bale_slab *slab)
{
    size_t count = 1;
    *slab = (bale_slab){{(hsize_t)frame}, chunk_of(cells)};
    for (size_t k = 0; k < 3; first /= cells->size[k++]) {
        slab->start[3 - k] = first % cells->size[k];
        slab->shape.size[3 - k] = BALE_MIN(slab->shape.size[3 - k], cells->size[k] - slab->start[3 - k]);
        count *= slab->shape.size[3 - k];
    }
    return count;
}

static bale_dims shape_of(const bale_volume_cells *cells, int64_t frames)
{
    return (bale_dims){4, {(hsize_t)frames, cells->size[2], cells->size[1], cells->size[0]}};
}

static hid_t type_of(size_t array)
{
    if (array == SUM)
        return H5T_NATIVE_DOUBLE;
    return array == 0 ? H5T_NATIVE_INT64 : H5T_NATIVE_UINT64;
}

double bale_volume_size(const bale_stat_slot *slot, bool is_shard)
{
    return (double)slot->cell_count * sizeof(uint64_t) * (double)(1 + (is_shard ? bale_cell_words(slot) : 1));
}

static void put_edges(bale_h5 *h5, const bale_stat_slot *slot, size_t axis)
{
    const bale_volume_cells *cells = &slot->cells;
    const size_t size = cells->size[axis];
    double *edges = bale_h5_allocate(h5, size + 1, sizeof *edges);
    for (size_t i = 0; edges && i <= size; i++)
        edges[i] = bale_edge_of(cells->low[axis], cells->high[axis], size, i);
    bale_h5_put_array(h5, bale_statistic_path(slot->name, edge_names[axis]).text, H5T_NATIVE_DOUBLE,
                      (bale_dims){1, {size + 1}}, edges);
    free(edges);
}

void bale_put_volume(bale_h5 *h5, const bale_stat_slot *slot, int64_t frames, const bale_file_info *info)
{
    bale_h5_set(h5, bale_statistic_path(slot->name, NULL).text, "weighted", H5T_NATIVE_INT64, 1,
                &(int64_t){slot->weighted});
    for (size_t k = 0; k < 3; k++)
        put_edges(h5, slot, k);
    for (size_t array = 0; array <= SUM; array++) {
        if (array != SUM && array >= (info->shard_count > 1 ? bale_cell_words(slot) : 1))
            continue;
        const bale_h5_path path = bale_statistic_path(slot->name, array_names[array]);
        const bale_h5_storage storage = {chunk_of(&slot->cells), info->compressed, .is_sparse = true};
        bale_h5_release(h5, bale_h5_large_array(h5, path.text, type_of(array), shape_of(&slot->cells, 0),
                                                shape_of(&slot->cells, frames).size, storage));
        bale_mark_bulk(h5, path.text);
    }
}

/* Those that the file has, and otherwise H5I_INVALID_HID. */
static void open_arrays(bale_h5 *h5, const char *name, size_t words, hid_t arrays[SUM + 1])
{
    const bool has_exact = bale_h5_has(h5, bale_statistic_path(name, array_names[1]).text);
    for (size_t array = 0; array <= SUM; array++)
        arrays[array] = array == SUM || array < (has_exact ? words : 1)
                            ? bale_h5_open_dataset(h5, bale_statistic_path(name, array_names[array]).text)
                            : H5I_INVALID_HID;
}

static bool has_entries(const uint64_t *cells, size_t count, size_t words)
{
    for (size_t i = 0; i < count; i++)
        if (cells[i * words])
            return true;
    return false;
}

void bale_put_frame_of_volume(bale_h5 *h5, const bale_statistic *volume, int64_t frame)
{
    const size_t all = volume->cells.size[0] * volume->cells.size[1] * volume->cells.size[2];
    const size_t words = volume->exact_words / all;
    hid_t arrays[SUM + 1];
    open_arrays(h5, volume->name, words, arrays);
    for (size_t array = 0; array <= SUM; array++)
        if (arrays[array] >= 0)
            bale_h5_resize(h5, arrays[array], shape_of(&volume->cells, frame + 1));
    void *values = bale_h5_allocate(h5, CELLS_PER_CHUNK, sizeof(uint64_t));
    for (size_t first = 0, count = 0; first < all && h5->status == BALE_OK; first += count) {
        bale_slab slab;
        count = slab_at(&volume->cells, frame, first, &slab);
        const uint64_t *cells = volume->exact + first * words;
        for (size_t array = has_entries(cells, count, words) ? 0 : SUM + 1; array <= SUM; array++) {
            if (arrays[array] < 0)
                continue;
            for (size_t i = 0; array == SUM && i < count; i++)
                ((double *)values)[i] = bale_sum_of_cell(cells + i * words, words);
            for (size_t i = 0; array != SUM && i < count; i++)
                ((uint64_t *)values)[i] = cells[i * words + array];
            bale_h5_write(h5, arrays[array], type_of(array), slab, values);
        }
    }
    free(values);
    for (size_t array = 0; array <= SUM; array++)
        bale_h5_release(h5, arrays[array]);
}

bool bale_is_stored_volume(bale_h5 *h5, const char *name)
{
    return bale_h5_has(h5, bale_statistic_path(name, *edge_names).text);
}

bool bale_require_volume(bale_h5 *h5, const bale_file_info *info, const char *name)
{
    const char *all = info->kind == BALE_SWARM_FILE ? info->statistics : "";
    if (h5->status != BALE_OK || (name && bale_has_name(all, name) && bale_is_stored_volume(h5, name)))
        return h5->status == BALE_OK;
    char *names = strdup("");
    bale_name own;
    for (const char *rest = all; names && bale_next_name(&rest, &own);)
        if (bale_is_stored_volume(h5, own.text))
            bale_extend_list(&names, *names ? ", " : "", own.text, "");
    h5->status = names ? bale_fail(BALE_EFILE, "%s has no volume '%s'; %s%s", h5->path, name ? name : "",
                                   *names ? "it has: " : "a tally or a histogram with cells(...) makes one", names)
                       : bale_out_of_memory();
    free(names);
    return false;
}

bale_volume_cells bale_read_volume_cells(bale_h5 *h5, const char *name)
{
    bale_volume_cells cells = {.size = {1, 1, 1}};
    const bale_dims shape = bale_h5_get_shape(h5, bale_statistic_path(name, "sum").text);
    const double count = (double)shape.size[1] * (double)shape.size[2] * (double)shape.size[3];
    for (size_t k = 0;
         k < 3 && bale_h5_require(h5, shape.rank == 4 && count >= 1 && count <= BALE_MOST_VOLUME_CELLS, name); k++) {
        const bale_h5_path path = bale_statistic_path(name, edge_names[k]);
        cells.size[k] = shape.size[3 - k];
        bale_h5_get_slab(h5, path.text, H5T_NATIVE_DOUBLE, (bale_slab){{0}, {1, {1}}}, &cells.low[k]);
        bale_h5_get_slab(h5, path.text, H5T_NATIVE_DOUBLE, (bale_slab){{cells.size[k]}, {1, {1}}}, &cells.high[k]);
        bale_h5_require(h5, cells.low[k] <= cells.high[k] && isfinite(cells.high[k] - cells.low[k]), path.text);
    }
    return cells;
}

/* Without the unrounded sum, the rounded one serves, since rounding that again changes nothing. */
static bool read_cell(const bale_stat_slot *slot, const uint64_t *values, bool has_exact, uint64_t *cell)
{
    const bale_exact_format format = bale_format_of_cells(slot);
    double sum = 0;
    memcpy(&sum, values + (size_t)SUM * CELLS_PER_CHUNK, sizeof sum);
    for (size_t k = 0; k < (has_exact ? bale_cell_words(slot) : 1); k++)
        cell[k] = values[k * CELLS_PER_CHUNK];
    if (slot->weighted && !has_exact && isfinite(sum) && sum != 0 && bale_dyadic_of(sum).exponent >= format.unit)
        bale_exact_add(cell + 1, format, sum);
    return bale_sum_of_cell(cell, bale_cell_words(slot)) == sum;
}

uint64_t bale_add_stored_cells(bale_h5 *h5, const bale_stat_slot *slot, int64_t frame, uint64_t *accumulator)
{
    const size_t words = bale_cell_words(slot);
    hid_t arrays[SUM + 1];
    open_arrays(h5, slot->name, words, arrays);
    uint64_t *values = bale_h5_allocate(h5, (size_t)(SUM + 1) * CELLS_PER_CHUNK, sizeof *values);
    uint64_t checksum = 0;
    for (size_t first = 0, count = 0; first < slot->cell_count && h5->status == BALE_OK; first += count) {
        bale_slab slab;
        count = slab_at(&slot->cells, frame, first, &slab);
        for (size_t array = 0; array <= SUM; array++)
            if (arrays[array] >= 0)
                bale_h5_read(h5, arrays[array], type_of(array), slab, values + array * CELLS_PER_CHUNK);
        for (size_t i = 0; i < count; i++) {
            if (values[i] == 0 && values[(size_t)SUM * CELLS_PER_CHUNK + i] == 0)
                continue;
            uint64_t cell[BALE_MOST_CELL_WORDS] = {0};
            bale_h5_require(h5, read_cell(slot, values + i, arrays[1] >= 0, cell), slot->name);
            checksum += bale_hash_cell(first + i, *cell, bale_sum_of_cell(cell, words));
            bale_merge_cells(slot, accumulator + slot->first_cell + (first + i) * words, cell, 1);
        }
        h5->status = h5->status == BALE_OK ? bale_check_interrupt() : h5->status;
    }
    free(values);
    for (size_t array = 0; array <= SUM; array++)
        bale_h5_release(h5, arrays[array]);
    return checksum;
}

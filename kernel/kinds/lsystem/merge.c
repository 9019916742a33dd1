/* A merged fractal has its shards' parts. One that is small enough is joined into a single part instead, and then has
 * the very arrays of a run with no shards: all the lines, with cut ones rejoined, and then all the polygons. */
#include "run/merge.h"

#include "kinds/lsystem/file.h"
#include "kinds/lsystem/kind.h"
#include "store/provenance.h"
#include "store/vtk_layout.h"

#include <stdlib.h>

typedef struct {
    bale_h5 *h5;
    const bale_shards *shards;
    bale_file_info *whole;
    bale_division all; /* the parts of every shard; first_line counts within the range, with cut lines rejoined */
    bale_part joined;
    bale_h5_span *spans; /* room for two a shard */
} merger;

static bale_status read_parts(merger *m)
{
    size_t count = 0;
    for (size_t i = 0; i < m->shards->count; i++)
        count += (size_t)BALE_MIN(m->shards->of[i].info->parts, BALE_MAX_MERGED_PARTS + 1);
    if (count > BALE_MAX_MERGED_PARTS)
        return bale_fail(BALE_EFILE, "a merged file may have at most 2^24 parts");
    m->all.parts = calloc(count + 1, sizeof *m->all.parts);
    m->spans = calloc(2 * m->shards->count + 1, sizeof *m->spans);
    if (!m->all.parts || !m->spans)
        return bale_out_of_memory();
    for (const bale_shard *shard = m->shards->of; shard < m->shards->of + m->shards->count; shard++) {
        if (shard > m->shards->of &&
            shard[-1].info->first_segment + shard[-1].info->segments != shard->info->first_segment)
            return bale_fail(BALE_EFILE, "%s does not start where %s ends, since different versions of bale drew them",
                             shard->path, shard[-1].path);
        bale_h5 h5;
        bale_division own;
        bale_open_fractal(&h5, shard->path, shard->info, &own);
        for (size_t i = 0; h5.status == BALE_OK && i < own.count; i++)
            m->all.parts[m->all.count++] = own.parts[i];
        bale_division_free(&own);
        BALE_TRY(bale_h5_close(&h5));
    }
    bale_division_number(&m->all);
    return BALE_OK;
}

/* The first part keeps a cut that a range has made. */
static bool is_rejoined(const merger *m, const bale_part *part) { return part->cut && part > m->all.parts; }

static void add_up(merger *m)
{
    m->joined = (bale_part){m->all.parts->first_segment, .cut = m->all.parts->cut};
    for (bale_part *part = m->all.parts; part < m->all.parts + m->all.count; part++) {
        part->first_line = m->joined.lines - is_rejoined(m, part);
        m->joined.lines = part->first_line + part->lines;
        m->joined.segments += part->segments;
        m->joined.polygons += part->polygons;
        m->joined.polygon_points += part->polygon_points;
    }
    for (size_t i = 1; i < m->shards->count; i++)
        bale_widen_bounds(m->whole->bounds, m->shards->of[i].info->bounds);
}

static void put_in_parts(const merger *m, bale_array which, const bale_array_layout *layout)
{
    bale_division own = {.parts = m->all.parts};
    for (size_t i = 0; i < m->shards->count; i++, own.parts += own.count) {
        const bale_file_info *info = m->shards->of[i].info;
        own = (bale_division){own.parts, (size_t)info->parts, 0, (uint64_t)info->points,
                              (uint64_t)(info->lines + info->polygons)};
        m->spans[i] = (bale_h5_span){m->shards->of[i].link, layout->path, 0, bale_rows_of(&own, which)};
    }
    bale_h5_put_joined(m->h5, layout->path, layout->type, bale_array_shape(layout, 0), 0, m->spans, m->shards->count);
}

/* From here on, each shard is one part. */
static void put_joined(const merger *m, bale_array which, const bale_array_layout *layout)
{
    uint64_t (*const rows_in)(const bale_part *, bool) = bale_is_by_cell(which) ? bale_cells_in : bale_points_in;
    const size_t count = m->shards->count;
    for (size_t i = 0; i < count; i++) {
        const bale_part *part = &m->all.parts[i];
        const char *link = m->shards->of[i].link;
        m->spans[i] =
            (bale_h5_span){link, layout->path, is_rejoined(m, part), rows_in(part, false) - is_rejoined(m, part)};
        m->spans[count + i] = (bale_h5_span){link, layout->path, rows_in(part, false), rows_in(part, true)};
    }
    bale_h5_put_joined(m->h5, layout->path, layout->type, bale_array_shape(layout, 0), 0, m->spans, 2 * count);
}

static void read_list(const merger *m, size_t shard, const char *path, uint64_t first, size_t count, int64_t *values)
{
    bale_h5 h5;
    if (count == 0 || m->h5->status != BALE_OK)
        return;
    if (bale_h5_open(&h5, m->shards->of[shard].path) == BALE_OK)
        bale_h5_get_slab(&h5, path, H5T_NATIVE_INT64, (bale_slab){{first}, {1, {count}}}, values);
    m->h5->status = bale_h5_close(&h5);
}

static void put_list(const merger *m, const bale_array_layout *layout, size_t count, const int64_t *values)
{
    const bale_dims shape = {1, {count}};
    const hid_t dataset = bale_h5_dataset(m->h5, layout->path, layout->type, bale_h5_space(m->h5, shape, NULL),
                                          bale_h5_dataset_properties(m->h5));
    if (count > 0)
        bale_h5_write(m->h5, dataset, H5T_NATIVE_INT64, (bale_slab){.shape = shape}, values);
    bale_h5_release(m->h5, dataset);
}

static void put_offsets(const merger *m, bool polygons, const bale_array_layout *layout, int64_t *values)
{
    size_t count = 0;
    uint64_t points = 0;
    for (size_t i = 0; i < m->shards->count; i++) {
        const bale_part *part = &m->all.parts[i];
        const bool is_cut = !polygons && is_rejoined(m, part);
        const size_t end = count + bale_cells_in(part, polygons) - is_cut;
        read_list(m, i, layout->path, is_cut, end - count, values + count);
        for (; count < end; count++)
            values[count] += (int64_t)points - is_cut;
        points += bale_points_in(part, polygons) - is_cut;
    }
    values[count] = (int64_t)points;
    put_list(m, layout, count + 1, values);
}

static uint64_t first_cell_of(const bale_part *part) { return part->first_cell; }

static int64_t line_of_cell(const bale_division *all, uint64_t cell)
{
    const bale_part *part = bale_find_part(all->parts, all->count, first_cell_of, cell);
    return (int64_t)(part->first_line + cell - part->first_cell);
}

static void put_parents(const merger *m, const bale_array_layout *layout, int64_t *values)
{
    for (size_t i = 0; i < m->shards->count; i++) {
        const bale_part *part = &m->all.parts[i];
        read_list(m, i, layout->path, is_rejoined(m, part), part->lines - is_rejoined(m, part),
                  values + part->first_line + is_rejoined(m, part));
    }
    const size_t count = m->joined.lines + m->joined.polygons;
    for (size_t i = 0; i < count; i++)
        values[i] = i < m->joined.lines && values[i] >= 0 ? line_of_cell(&m->all, (uint64_t)values[i]) : -1;
    put_list(m, layout, count, values);
}

static void put_arrays(const merger *m, bool joins)
{
    int64_t *values = joins ? bale_h5_allocate(m->h5, m->all.cells + 1, sizeof *values) : NULL;
    for (bale_array which = 0; which < BALE_ARRAY_COUNT && m->h5->status == BALE_OK; which++) {
        const bale_array_layout layout = bale_layout_of(m->whole, which);
        if (!layout.is_stored)
            continue;
        if (!values)
            put_in_parts(m, which, &layout);
        else if (which < BALE_ARRAY_PARENT)
            put_joined(m, which, &layout);
        else if (which == BALE_ARRAY_PARENT)
            put_parents(m, &layout, values);
        else
            put_offsets(m, which == BALE_ARRAY_POLYGON_OFFSETS, &layout, values);
    }
    free(values);
}

static bale_status merge(merger *m, bale_output *output)
{
    bale_file_info *whole = m->whole;
    BALE_TRY(read_parts(m));
    add_up(m);
    bale_division one = {.parts = &m->joined, .count = 1};
    bale_division_number(&one);
    const bool joins = whole->asked_parts <= 1 && m->all.count == m->shards->count &&
                       BALE_MAX(one.points, one.cells) <= BALE_POINTS_PER_PART;
    const bale_division *division = joins ? &one : &m->all;
    whole->parts = (int64_t)division->count;
    whole->segments = (int64_t)m->joined.segments;
    whole->polygons = (int64_t)m->joined.polygons;
    whole->points = (int64_t)division->points;
    whole->lines = (int64_t)(division->cells - m->joined.polygons);
    uint64_t digest = 0;
    for (size_t i = 0; i < m->shards->count; i++)
        digest += bale_digest_of(m->shards->of[i].info);
    BALE_TRY(bale_output_begin(output, 0));
    bale_put_fractal_layout(m->h5, whole, division);
    put_arrays(m, joins);
    bale_put_connectivity(m->h5, division);
    bale_complete_file(m->h5, whole, digest);
    return m->h5->status;
}

bale_status bale_merge_fractal(bale_output *output, const bale_shards *shards, bale_file_info *whole)
{
    merger m = {&output->h5, shards, .whole = whole};
    const bale_status status = merge(&m, output);
    bale_division_free(&m.all);
    free(m.spans);
    return status;
}

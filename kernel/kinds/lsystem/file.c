#include "kinds/lsystem/file.h"

#include "base/memory.h"
#include "simd/backend.h"
#include "store/hdf5/ramp.h"
#include "store/hdf5/seal.h"
#include "store/provenance.h"
#include "store/vtk_layout.h"

#include <stdlib.h>
#include <string.h>

enum { HEADER_BYTES = 1 << 14, BYTES_PER_PART = 200, SPARE_BYTES = 1 << 14, BATCH = 1 << 14 };
enum { COMPRESSED_ROWS = 1 << 16 };

typedef enum { LINES, LINE_POINTS, POLYGONS, POLYGON_POINTS, POINTS, CUT, LIST_COUNT } list;

static const char *const list_paths[LIST_COUNT] = {
    "/VTKHDF/Lines/NumberOfCells",    "/VTKHDF/Lines/NumberOfConnectivityIds",
    "/VTKHDF/Polygons/NumberOfCells", "/VTKHDF/Polygons/NumberOfConnectivityIds",
    "/VTKHDF/NumberOfPoints",         "/bale/cut"};

bale_array_layout bale_layout_of(const bale_file_info *info, bale_array which)
{
    const bale_array_type *type = &bale_array_types[which];
    size_t size = which >= BALE_ARRAY_LINE_OFFSETS ? sizeof(int32_t) : type->item_size;
    size = which == BALE_ARRAY_DEPTH && info->deepest <= UINT8_MAX ? 1 : size;
    const hid_t by_size[] = {bale_real_type(info->precision), H5T_NATIVE_UINT8, [sizeof(int32_t)] = H5T_NATIVE_INT32,
                             [sizeof(int64_t)] = H5T_NATIVE_INT64};
    return (bale_array_layout){type->path, by_size[size], size ? size : bale_real_size(info->precision), type->width,
                               !which || !*type->name || bale_has_name(info->fields, type->name)};
}

uint64_t bale_rows_of(const bale_division *division, bale_array which)
{
    if (which < BALE_ARRAY_LINE_OFFSETS)
        return bale_is_by_cell(which) ? division->cells : division->points;
    uint64_t rows = 0;
    for (size_t i = 0; i < division->count; i++)
        rows += bale_cells_in(&division->parts[i], which == BALE_ARRAY_POLYGON_OFFSETS) + 1;
    return rows;
}

double bale_fractal_file_size(const bale_file_info *info)
{
    const double parts = (double)info->parts;
    const double points = (double)(uint64_t)info->points;
    double size = HEADER_BYTES + parts * BYTES_PER_PART + (double)strlen(info->model_text) +
                  points / parts * sizeof(int32_t) / BALE_RAMP_SHRINKS +
                  (double)bale_fractal_checksum_count((uint64_t)info->segments) * sizeof(uint64_t);
    for (bale_array which = 0; which <= BALE_ARRAY_LINE_OFFSETS; which++) {
        const bale_array_layout layout = bale_layout_of(info, which);
        size += (double)(layout.is_stored * layout.item_size * layout.width) *
                (bale_is_by_cell(which) ? (double)info->lines + (double)info->polygons : points);
    }
    return size;
}

static uint64_t entry_of(const bale_part *part, list which)
{
    const uint64_t line_points = bale_points_in(part, false);
    const uint64_t all[LIST_COUNT] = {
        part->lines, line_points, part->polygons, part->polygon_points, line_points + part->polygon_points, part->cut};
    return all[which];
}

/* VTK takes them for vertices, lines, polygons and strips. */
static void put_cell_offsets(bale_h5 *h5, const bale_division *division, const char *path, list of_lines,
                             list of_polygons, uint64_t first, uint64_t *entries)
{
    entries[1] = entries[2] = first;
    for (size_t i = 1; i < division->count; i++) {
        entries[4 * i + 1] = entries[4 * i - 3] + entry_of(&division->parts[i - 1], of_lines);
        entries[4 * i + 2] = entries[4 * i - 2] + entry_of(&division->parts[i - 1], of_polygons);
    }
    bale_h5_put_array(h5, path, H5T_NATIVE_INT64, (bale_dims){2, {division->count, 4}}, entries);
}

/* Each part is a time step. */
static void put_steps(bale_h5 *h5, const bale_file_info *info, const bale_division *division)
{
    const size_t count = division->count;
    const bale_dims by_step = {1, {count}};
    uint64_t *entries = bale_h5_allocate(h5, count, 4 * sizeof *entries);
    if (!entries)
        return;
    bale_h5_put_group(h5, "/VTKHDF/Steps");
    bale_h5_set(h5, "/VTKHDF/Steps", "NSteps", H5T_NATIVE_INT64, 1, &count);
    bale_h5_put_constant(h5, "/VTKHDF/Steps/NumberOfParts", H5T_NATIVE_INT64, by_step, &(int64_t){1});
    bale_put_ids(h5, "/VTKHDF/Steps/PartOffsets", (int64_t)count, 0);
    put_cell_offsets(h5, division, "/VTKHDF/Steps/CellOffsets", LINES, POLYGONS, bale_offset_padding(info), entries);
    put_cell_offsets(h5, division, "/VTKHDF/Steps/ConnectivityIdOffsets", LINES + 1, POLYGONS + 1, 0, entries);
    static const char *const groups[] = {"/VTKHDF/Steps/PointDataOffsets", "/VTKHDF/Steps/CellDataOffsets"};
    bale_h5_put_group(h5, groups[0]);
    bale_h5_put_group(h5, groups[1]);
    for (bale_array which = 0; which < BALE_ARRAY_LINE_OFFSETS; which++) {
        for (size_t i = 0; i < count; i++)
            entries[i] = bale_is_by_cell(which) ? division->parts[i].first_cell : division->parts[i].first_point;
        if (bale_layout_of(info, which).is_stored)
            bale_h5_put_array(h5,
                              which ? bale_h5_join(groups[bale_is_by_cell(which)], bale_array_types[which].name).text
                                    : "/VTKHDF/Steps/PointOffsets",
                              H5T_NATIVE_INT64, by_step, entries);
    }
    for (size_t i = 0; i < count; i++)
        memcpy(&entries[i], &(double){(double)i}, sizeof(double));
    bale_h5_put_array(h5, "/VTKHDF/Steps/Values", H5T_NATIVE_DOUBLE, by_step, entries);
    free(entries);
}

void bale_put_fractal_layout(bale_h5 *h5, const bale_file_info *info, const bale_division *division)
{
    bale_put_provenance(h5, info);
    bale_put_vtk_root(h5, "PolyData", 2);
    bale_h5_put_group(h5, "/VTKHDF/CellData");
    bale_h5_put_group(h5, "/VTKHDF/Lines");
    bale_h5_put_group(h5, "/VTKHDF/Polygons");
    bale_put_no_cells(h5, "/VTKHDF/Vertices", (int64_t)division->count);
    bale_put_no_cells(h5, "/VTKHDF/Strips", (int64_t)division->count);
    uint64_t *entries = bale_h5_allocate(h5, division->count, sizeof *entries);
    for (list which = 0; entries && which < LIST_COUNT; which++) {
        for (size_t i = 0; i < division->count; i++)
            entries[i] = entry_of(&division->parts[i], which);
        bale_h5_put_array(h5, list_paths[which], H5T_NATIVE_INT64, (bale_dims){1, {division->count}}, entries);
    }
    free(entries);
    if (info->growth)
        put_steps(h5, info, division);
}

/* Each part's ids are a span of the ramp. */
void bale_put_connectivity(bale_h5 *h5, const bale_division *division)
{
    static const char *const paths[] = {"/VTKHDF/Lines/Connectivity", "/VTKHDF/Polygons/Connectivity"};
    uint64_t longest = 0;
    for (size_t i = 0; i < division->count; i++)
        longest = BALE_MAX(longest, entry_of(&division->parts[i], POINTS));
    bale_put_ramp(h5, longest);
    bale_h5_span *spans = bale_h5_allocate(h5, division->count, sizeof *spans);
    for (int polygons = 0; spans && polygons < 2; polygons++) {
        for (size_t i = 0; i < division->count; i++)
            spans[i] = (bale_h5_span){".", BALE_RAMP_PATH, polygons ? bale_points_in(&division->parts[i], false) : 0,
                                      bale_points_in(&division->parts[i], polygons)};
        if (division->count == 1 && !polygons && spans->count == longest)
            bale_h5_put_link(h5, paths[polygons], BALE_RAMP_PATH);
        else
            bale_h5_put_joined_list(h5, paths[polygons], H5T_NATIVE_INT32, spans, division->count);
    }
    free(spans);
}

void bale_open_fractal(bale_h5 *h5, const char *path, const bale_file_info *info, bale_division *division)
{
    bale_h5_open(h5, path);
    const size_t count = (size_t)info->parts;
    bale_h5_require(h5, count >= 1 && count <= BALE_MAX_MERGED_PARTS, "parts");
    *division = (bale_division){.parts = bale_h5_allocate(h5, count, sizeof(bale_part))};
    uint64_t *lists = bale_h5_allocate(h5, count, LIST_COUNT * sizeof *lists);
    for (list which = 0; lists && which < LIST_COUNT; which++)
        bale_h5_get_array(h5, list_paths[which], H5T_NATIVE_UINT64, count, lists + which * count);
    uint64_t segment = (uint64_t)info->first_segment;
    for (const uint64_t *entry = lists; lists && division->parts && h5->status == BALE_OK && division->count < count;
         entry++) {
        bale_part *part = &division->parts[division->count++];
        *part = (bale_part){segment,
                            entry[LINE_POINTS * count] - entry[LINES * count],
                            .lines = entry[LINES * count],
                            .cut = entry[CUT * count] != 0,
                            .polygons = entry[POLYGONS * count],
                            .polygon_points = entry[POLYGON_POINTS * count]};
        segment += part->segments;
        bale_h5_require(h5,
                        (part->segments | part->lines | part->polygon_points | entry[POINTS * count]) <= INT32_MAX &&
                            part->lines <= part->segments && part->cut <= part->lines &&
                            entry_of(part, POINTS) == entry[POINTS * count],
                        list_paths[POINTS]);
    }
    free(lists);
    if (h5->status == BALE_OK)
        bale_division_number(division);
    bale_h5_require(h5,
                    segment - (uint64_t)info->first_segment == (uint64_t)info->segments &&
                        division->points == (uint64_t)info->points,
                    "segments");
}

static void open_array(bale_fractal_file *file, bale_array which)
{
    bale_h5 *h5 = &file->output->h5;
    const bale_array_layout layout = bale_layout_of(file->info, which);
    if (!layout.is_stored)
        return;
    const uint64_t rows =
        bale_rows_of(file->division, which) + (which >= BALE_ARRAY_LINE_OFFSETS ? bale_offset_padding(file->info) : 0);
    const uint64_t chunk_rows = file->info->compressed ? BALE_MIN(rows, COMPRESSED_ROWS) : 0;
    const bale_h5_storage storage = {chunk_rows ? bale_array_shape(&layout, chunk_rows) : (bale_dims){0},
                                     chunk_rows > 0, .is_reserved = chunk_rows == 0};
    const hid_t dataset =
        bale_h5_large_array(h5, layout.path, layout.type, bale_array_shape(&layout, rows), NULL, storage);
    if (!h5->is_reopened)
        bale_mark_bulk(h5, layout.path);
    file->row_bytes[which] = layout.item_size * layout.width;
    file->chunk_writers[which] = (bale_chunk_writer){
        file->output, dataset, 0, layout.item_size, file->row_bytes[which], rows, .chunk_rows = chunk_rows};
    if (rows > 0 && chunk_rows == 0)
        file->addresses[which] = bale_h5_address(h5, dataset);
}

static bale_status write_rows(bale_fractal_file *file, bale_array which, uint64_t first, size_t count, const void *rows)
{
    const size_t row_bytes = file->row_bytes[which];
    if (file->info->compressed)
        return bale_write_chunked(&file->chunk_writers[which], 0, first, count, rows);
    return bale_partial_write(&file->output->partial, file->addresses[which] + first * row_bytes, rows,
                              count * row_bytes);
}

/* Where a part's offsets begin: it has one more than its cells. */
static uint64_t first_offset(const bale_fractal_file *file, size_t part, bool polygons)
{
    return bale_offset_padding(file->info) + part +
           (polygons ? file->division->parts[part].first_cell - file->lines_before[part] : file->lines_before[part]);
}

/* It goes with the part's last cell, so that no chunk has to wait for long. */
static bale_status write_last_offset(bale_fractal_file *file, size_t index, bool polygons)
{
    const bale_part *part = &file->division->parts[index];
    return write_rows(file, BALE_ARRAY_LINE_OFFSETS + polygons,
                      first_offset(file, index, polygons) + bale_cells_in(part, polygons), 1,
                      &(int32_t){(int32_t)bale_points_in(part, polygons)});
}

bale_status bale_fractal_file_open(bale_fractal_file *file)
{
    const bale_file_info *info = file->info;
    const bale_division *division = file->division;
    bale_h5 *h5 = &file->output->h5;
    file->digest =
        (bale_fractal_digest){info->precision, (uint64_t)info->first_segment, (uint64_t)info->segments,
                              calloc(bale_fractal_checksum_count((uint64_t)info->segments), sizeof(uint64_t)), 0};
    file->lines_before = calloc(division->count, sizeof *file->lines_before);
    if (!file->lines_before || !file->digest.sums)
        return bale_out_of_memory();
    for (size_t i = 1; i < division->count; i++)
        file->lines_before[i] = file->lines_before[i - 1] + division->parts[i - 1].lines;
    BALE_TRY(
        bale_output_begin(file->output, (info->compressed ? 0 : (uint64_t)bale_fractal_file_size(info)) + SPARE_BYTES));
    if (!h5->is_reopened)
        bale_put_fractal_layout(h5, info, division);
    for (bale_array which = 0; which < BALE_ARRAY_COUNT; which++)
        open_array(file, which);
    BALE_TRY(bale_h5_flush(h5));
    for (size_t i = 0; !h5->is_reopened && i < 2 * bale_offset_padding(info); i++)
        BALE_TRY(write_rows(file, BALE_ARRAY_LINE_OFFSETS + (bale_array)i, 0, 1, &(int32_t){0}));
    for (size_t i = 0; !h5->is_reopened && i < 2 * division->count; i++)
        if (bale_cells_in(&division->parts[i / 2], i % 2) == 0)
            BALE_TRY(write_last_offset(file, i / 2, i % 2));
    return BALE_OK;
}

/* Offsets count within the part, and depths may be bytes. */
static bale_status put_narrowed(bale_fractal_file *file, const bale_piece *piece, bool byte_depths)
{
    const bale_part *part = &file->division->parts[piece->part];
    const int64_t origin = (int64_t)(part->first_point + (piece->polygons ? bale_points_in(part, false) : 0));
    const uint64_t cells_before = piece->first_cell - part->first_cell - (piece->polygons ? part->lines : 0);
    const uint64_t first = first_offset(file, piece->part, piece->polygons) + cells_before;
    for (size_t done = 0; done < piece->cell_count; done += BATCH) {
        const size_t count = BALE_MIN(piece->cell_count - done, BATCH);
        int32_t offsets[BATCH];
        uint8_t depths[BATCH];
        for (size_t i = 0; i < count; i++)
            offsets[i] = (int32_t)(piece->arrays.starts[done + i] - origin);
        BALE_TRY(write_rows(file, BALE_ARRAY_LINE_OFFSETS + piece->polygons, first + done, count, offsets));
        for (size_t i = 0; byte_depths && i < count; i++)
            depths[i] = (uint8_t)piece->arrays.depth[done + i];
        if (byte_depths)
            BALE_TRY(write_rows(file, BALE_ARRAY_DEPTH, piece->first_cell + done, count, depths));
    }
    const bool has_last =
        piece->cell_count > 0 && cells_before + piece->cell_count == bale_cells_in(part, piece->polygons);
    return has_last ? write_last_offset(file, piece->part, piece->polygons) : BALE_OK;
}

bale_status bale_fractal_file_put(void *file, const bale_piece *piece)
{
    bale_fractal_file *own = file;
    bale_digest_piece(&own->digest, piece);
    for (bale_array which = 0; which < BALE_ARRAY_LINE_OFFSETS; which++)
        if (own->row_bytes[which] > 1)
            BALE_TRY(write_rows(own, which, bale_is_by_cell(which) ? piece->first_cell : piece->first_point,
                                bale_is_by_cell(which) ? piece->cell_count : piece->point_count,
                                bale_array_in(&piece->arrays, which)));
    return put_narrowed(own, piece, own->row_bytes[BALE_ARRAY_DEPTH] == 1);
}

void bale_fractal_file_serialize(bale_checkpoint *checkpoint, bale_fractal_file *file)
{
    BALE_RECORD(checkpoint, "digest", file->digest.digest);
    bale_record(checkpoint, "checksums", file->digest.sums,
                bale_fractal_checksum_count(file->digest.segments) * sizeof *file->digest.sums);
    for (bale_array which = 0; which < BALE_ARRAY_COUNT; which++)
        bale_chunk_writer_serialize(checkpoint, &file->chunk_writers[which], which);
}

bale_status bale_fractal_file_close(bale_fractal_file *file, bale_status status)
{
    bale_h5 *h5 = &file->output->h5;
    if (status == BALE_OK) { /* This comes last, so that the disk is busy meanwhile. */
        bale_partial_start_sync(&file->output->partial);
        bale_put_connectivity(h5, file->division);
        bale_h5_put_array(h5, "/bale/checksums", H5T_NATIVE_UINT64,
                          (bale_dims){1, {bale_fractal_checksum_count(file->digest.segments)}}, file->digest.sums);
        bale_complete_file(h5, file->info, file->digest.digest);
    }
    for (bale_array which = 0; which < BALE_ARRAY_COUNT; which++)
        bale_chunk_writer_free(&file->chunk_writers[which]);
    free(file->lines_before);
    free(file->digest.sums);
    return bale_output_close(file->output, status);
}

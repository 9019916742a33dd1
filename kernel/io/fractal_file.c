#include "io/fractal_file.h"

#include "base/memory.h"
#include "io/layout.h"
#include "io/ramp.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum {
    BYTES_BETWEEN_SYNCS = 16 * BALE_MEBIBYTE,
    HEADER_BYTES = 1 << 14,
    BYTES_PER_PART = 200,
    RAMP_SHRINKS = 100,
    BATCH = 1 << 14
};

typedef struct {
    const char *name, *path;
    hid_t type;
    size_t row_bytes; /* 0 if the file has no such array */
    bool by_cell;
} array;

static array array_of(const bale_fractal_file *file, bale_array which)
{
    const bale_fractal_plan *plan = &file->fractal->plan;
    const hid_t real = bale_real_type(plan->precision);
    const size_t real_size = bale_real_size(plan->precision);
    const bool shallow = plan->deepest <= UINT8_MAX;
    const array arrays[BALE_ARRAY_COUNT] = {
        {"position", "/VTKHDF/Points", real, 3 * real_size, false},
        {"radius", "/VTKHDF/PointData/radius", real, plan->has_radius * real_size, false},
        {"index", "/VTKHDF/PointData/index", H5T_NATIVE_INT64, file->index * sizeof(int64_t), false},
        {"depth", "/VTKHDF/CellData/depth", shallow ? H5T_NATIVE_UINT8 : H5T_NATIVE_INT32,
         (plan->deepest > 0) * (shallow ? 1 : sizeof(int32_t)), true},
        {"color", "/VTKHDF/CellData/color", H5T_NATIVE_INT32, plan->has_color * sizeof(int32_t), true},
        {"parent", "/VTKHDF/CellData/parent", H5T_NATIVE_INT64, file->parent * sizeof(int64_t), true},
        {NULL, "/VTKHDF/Lines/Offsets", H5T_NATIVE_INT32, sizeof(int32_t), true},
        {NULL, "/VTKHDF/Polygons/Offsets", H5T_NATIVE_INT32, sizeof(int32_t), true}};
    return arrays[which];
}

double bale_fractal_file_size(const bale_fractal_file *file, size_t parts)
{
    const bale_fractal_plan *plan = &file->fractal->plan;
    const bale_grammar *grammar = file->fractal->rules.system.grammar;
    double size = HEADER_BYTES + (double)(parts * BYTES_PER_PART + strlen(grammar->source.text)) +
                  (double)plan->points / (double)parts * sizeof(int32_t) / RAMP_SHRINKS +
                  (double)bale_fractal_checksum_count(plan) * sizeof(uint64_t);
    for (bale_array which = 0; which <= BALE_ARRAY_LINE_OFFSETS; which++) {
        const array a = array_of(file, which);
        size += (double)a.row_bytes * (a.by_cell ? (double)plan->lines + (double)plan->polygons : (double)plan->points);
    }
    return size;
}

static void lay_out_array(bale_fractal_file *file, bale_array which, uint64_t rows)
{
    bale_h5 *h5 = &file->h5;
    const array a = array_of(file, which);
    const hid_t properties = bale_h5_dataset_properties(h5);
    bale_h5_check(h5, H5Pset_alloc_time(properties, H5D_ALLOC_TIME_EARLY));
    bale_h5_check(h5, H5Pset_fill_time(properties, H5D_FILL_TIME_NEVER));
    const bale_dims shape = {which == BALE_ARRAY_POINTS ? 2 : 1, {rows, 3}};
    const hid_t dataset = bale_h5_dataset(h5, a.path, a.type, bale_h5_space(h5, shape, NULL), properties);
    file->row_bytes[which] = a.row_bytes;
    if (rows > 0) {
        file->addresses[which] = H5Dget_offset(dataset);
        bale_h5_check(h5, file->addresses[which] == HADDR_UNDEF ? -1 : 0);
    }
    bale_h5_release(h5, dataset);
}

typedef enum { POINTS, LINES, LINE_POINTS, POLYGONS, POLYGON_POINTS } quantity;

static uint64_t quantity_of(const bale_part *part, quantity which)
{
    const uint64_t line_points = part->segments + part->lines;
    const uint64_t all[] = {line_points + part->polygon_points, part->lines, line_points, part->polygons,
                            part->polygon_points};
    return all[which];
}

static void put_by_part(bale_fractal_file *file, const char *path, quantity which, uint64_t *room)
{
    for (size_t i = 0; i < file->division->count; i++)
        room[i] = quantity_of(&file->division->parts[i], which);
    bale_h5_put_array(&file->h5, path, H5T_NATIVE_INT64, (bale_dims){1, {file->division->count}}, room);
}

static void lay_out(bale_fractal_file *file)
{
    bale_h5 *h5 = &file->h5;
    const bale_division *division = file->division;
    bale_put_vtk_root(h5, "PolyData", 2);
    bale_h5_put_group(h5, "/VTKHDF/CellData");
    bale_h5_put_group(h5, "/VTKHDF/Lines");
    bale_h5_put_group(h5, "/VTKHDF/Polygons");
    bale_put_no_cells(h5, "/VTKHDF/Vertices", (int64_t)division->count);
    bale_put_no_cells(h5, "/VTKHDF/Strips", (int64_t)division->count);
    put_by_part(file, "/VTKHDF/NumberOfPoints", POINTS, file->lines_before);
    put_by_part(file, "/VTKHDF/Lines/NumberOfCells", LINES, file->lines_before);
    put_by_part(file, "/VTKHDF/Lines/NumberOfConnectivityIds", LINE_POINTS, file->lines_before);
    put_by_part(file, "/VTKHDF/Polygons/NumberOfCells", POLYGONS, file->lines_before);
    put_by_part(file, "/VTKHDF/Polygons/NumberOfConnectivityIds", POLYGON_POINTS, file->lines_before);
    uint64_t lines = 0;
    for (size_t i = 0; i < division->count; lines += division->parts[i++].lines)
        file->lines_before[i] = lines;

    char fields[100] = "";
    for (bale_array which = 0; which < BALE_ARRAY_LINE_OFFSETS; which++) {
        const array a = array_of(file, which);
        if (a.row_bytes == 0)
            continue;
        lay_out_array(file, which, a.by_cell ? division->cells : division->points);
        snprintf(fields + strlen(fields), sizeof fields - strlen(fields), "%s%s", which ? "," : "", a.name);
    }
    lay_out_array(file, BALE_ARRAY_LINE_OFFSETS, lines + division->count);
    lay_out_array(file, BALE_ARRAY_POLYGON_OFFSETS, division->cells - lines + division->count);
    bale_put_fractal_provenance(h5, file, fields);
}

static bale_status write_rows(bale_fractal_file *file, bale_array which, size_t row_bytes, uint64_t first, size_t count,
                              const void *rows)
{
    BALE_TRY(bale_partial_write(&file->partial, file->addresses[which] + first * row_bytes, rows, count * row_bytes));
    const uint64_t written = __atomic_add_fetch(&file->unsynced, count * row_bytes, __ATOMIC_RELAXED);
    if (written / BYTES_BETWEEN_SYNCS != (written - count * row_bytes) / BYTES_BETWEEN_SYNCS)
        bale_partial_start_sync(&file->partial);
    return BALE_OK;
}

/* Where a part's offsets begin: it has one more than its cells. */
static uint64_t first_offset(const bale_fractal_file *file, size_t part, bool polygons)
{
    return part +
           (polygons ? file->division->parts[part].first_cell - file->lines_before[part] : file->lines_before[part]);
}

static bale_status write_last_offsets(bale_fractal_file *file)
{
    for (size_t i = 0; i < 2 * file->division->count; i++) {
        const bool polygons = i % 2;
        const bale_part *part = &file->division->parts[i / 2];
        const int32_t last = (int32_t)quantity_of(part, polygons ? POLYGON_POINTS : LINE_POINTS);
        BALE_TRY(write_rows(file, BALE_ARRAY_LINE_OFFSETS + polygons, sizeof last,
                            first_offset(file, i / 2, polygons) + quantity_of(part, polygons ? POLYGONS : LINES), 1,
                            &last));
    }
    return BALE_OK;
}

bale_status bale_fractal_file_create(bale_fractal_file *file)
{
    BALE_TRY(bale_partial_open(&file->partial));
    file->lines_before = calloc(file->division->count, sizeof *file->lines_before);
    if (!file->lines_before)
        return bale_out_of_memory();
    const uint64_t size = (uint64_t)bale_fractal_file_size(file, file->division->count);
    BALE_TRY(bale_partial_reserve(&file->partial, 0, size + HEADER_BYTES));
    file->opened = true;
    BALE_TRY(bale_h5_create(&file->h5, file->partial.path));
    lay_out(file);
    if (file->h5.status == BALE_OK)
        bale_h5_check(&file->h5, H5Fflush(file->h5.file, H5F_SCOPE_LOCAL));
    BALE_TRY(file->h5.status);
    file->partial.reserved = 0; /* making the file gave that space back */
    BALE_TRY(bale_partial_reserve(&file->partial, 0, size + HEADER_BYTES));
    return write_last_offsets(file);
}

/* Offsets count within the part, and depths may be bytes. */
static bale_status put_narrowed(bale_fractal_file *file, const bale_piece *piece, bool byte_depths)
{
    const bale_part *part = &file->division->parts[piece->part];
    const int64_t origin = (int64_t)(part->first_point + (piece->polygons ? quantity_of(part, LINE_POINTS) : 0));
    const uint64_t first = first_offset(file, piece->part, piece->polygons) + piece->first_cell - part->first_cell -
                           (piece->polygons ? part->lines : 0);
    for (size_t done = 0; done < piece->cell_count; done += BATCH) {
        const size_t count = BALE_MIN(piece->cell_count - done, BATCH);
        int32_t offsets[BATCH];
        uint8_t depths[BATCH];
        for (size_t i = 0; i < count; i++)
            offsets[i] = (int32_t)(piece->arrays.starts[done + i] - origin);
        BALE_TRY(
            write_rows(file, BALE_ARRAY_LINE_OFFSETS + piece->polygons, sizeof *offsets, first + done, count, offsets));
        for (size_t i = 0; byte_depths && i < count; i++)
            depths[i] = (uint8_t)piece->arrays.depth[done + i];
        if (byte_depths)
            BALE_TRY(write_rows(file, BALE_ARRAY_DEPTH, 1, piece->first_cell + done, count, depths));
    }
    return BALE_OK;
}

bale_status bale_fractal_file_put(bale_fractal_file *file, const bale_piece *piece)
{
    const bale_drawing *arrays = &piece->arrays;
    const void *const sources[] = {arrays->points, arrays->radius, arrays->index,
                                   arrays->depth,  arrays->color,  arrays->parent};
    for (bale_array which = 0; which < BALE_COUNT_OF(sources); which++) {
        const size_t row_bytes = file->row_bytes[which];
        if (row_bytes > 1)
            BALE_TRY(write_rows(file, which, row_bytes,
                                which >= BALE_ARRAY_DEPTH ? piece->first_cell : piece->first_point,
                                which >= BALE_ARRAY_DEPTH ? piece->cell_count : piece->point_count, sources[which]));
    }
    return put_narrowed(file, piece, file->row_bytes[BALE_ARRAY_DEPTH] == 1);
}

/* Each part's ids are a stretch of the ramp. */
static void put_connectivity(bale_fractal_file *file, bool polygons, bale_h5_stretch *stretches)
{
    const char *path = polygons ? "/VTKHDF/Polygons/Connectivity" : "/VTKHDF/Lines/Connectivity";
    const bale_division *division = file->division;
    if (division->count == 1 && !polygons && division->parts->polygon_points == 0) {
        bale_h5_put_link(&file->h5, path, BALE_RAMP_PATH);
        return;
    }
    for (size_t i = 0; i < division->count; i++) {
        const uint64_t line_points = quantity_of(&division->parts[i], LINE_POINTS);
        stretches[i] = (bale_h5_stretch){".", BALE_RAMP_PATH, polygons ? line_points : 0,
                                         polygons ? division->parts[i].polygon_points : line_points};
    }
    bale_h5_put_joined(&file->h5, path, H5T_NATIVE_INT32, stretches, division->count);
}

/* This comes last, so that the disk is busy meanwhile. */
static void complete(bale_fractal_file *file, const bale_fractal_digest *digest)
{
    bale_h5 *h5 = &file->h5;
    bale_partial_start_sync(&file->partial);
    uint64_t longest = 0;
    for (size_t i = 0; i < file->division->count; i++)
        longest = BALE_MAX(longest, quantity_of(&file->division->parts[i], POINTS));
    bale_put_ramp(h5, longest);
    bale_h5_stretch *stretches = calloc(file->division->count, sizeof *stretches);
    if (!stretches) {
        h5->status = bale_out_of_memory();
        return;
    }
    put_connectivity(file, false, stretches);
    put_connectivity(file, true, stretches);
    free(stretches);
    bale_h5_put_array(h5, "/bale/checksums", H5T_NATIVE_UINT64,
                      (bale_dims){1, {bale_fractal_checksum_count(digest->plan)}}, digest->sums);
    bale_set_digest(h5, digest->digest);
    bale_h5_set(h5, "/bale", "complete", H5T_NATIVE_INT64, 1, &(int64_t){1});
}

bale_status bale_fractal_file_finish(bale_fractal_file *file, bale_status status, const bale_fractal_digest *digest)
{
    if (file->opened) {
        if (status == BALE_OK)
            complete(file, digest);
        else
            file->h5.status = status;
        status = bale_h5_close(&file->h5);
    }
    if (status == BALE_OK)
        status = bale_partial_publish(&file->partial);
    if (status != BALE_OK)
        bale_partial_discard(&file->partial, file->opened);
    bale_partial_close(&file->partial);
    free(file->lines_before);
    return status;
}

#include "kinds/lsystem/file.h"

#include "base/memory.h"

#include <stdlib.h>

enum { ROWS_PER_READ = 1 << 18 };

typedef struct {
    bale_h5 *h5;
    const bale_fractal_sink *sink;
    bale_array_layout layouts[BALE_ARRAY_COUNT];
    bale_drawing arrays;
    uint64_t offsets_read[2]; /* in earlier parts, of the lines and of the polygons */
} replay;

static void read_rows(const replay *r, bale_array which, hid_t type, uint64_t first, size_t count, void *rows)
{
    if (rows && count > 0)
        bale_h5_get_slab(r->h5, r->layouts[which].path, type,
                         (bale_slab){{first}, bale_array_shape(&r->layouts[which], count)}, rows);
}

/* Gives the piece its counts and its starts, after `done` points and cells of its kind in the part. */
static bool measure_piece(const replay *r, const bale_part *part, uint64_t points_done, uint64_t cells_done,
                          bale_piece *piece)
{
    const bale_array offsets = BALE_ARRAY_LINE_OFFSETS + piece->polygons;
    const uint64_t all_points = bale_points_in(part, piece->polygons);
    const uint64_t cells_left = bale_cells_in(part, piece->polygons) - cells_done;
    const size_t count = BALE_MIN(cells_left, ROWS_PER_READ);
    const int64_t *starts = r->arrays.starts;
    read_rows(r, offsets, H5T_NATIVE_INT64, r->offsets_read[piece->polygons] + cells_done, count + 1, r->arrays.starts);
    bool is_sound = (cells_done ? starts[0] >= (int64_t)points_done : starts[0] == 0) &&
                    (count < cells_left ? starts[count] <= (int64_t)all_points : starts[count] == (int64_t)all_points);
    for (size_t i = 0; i < count; i++)
        is_sound &= starts[i] <= starts[i + 1] && (piece->polygons || starts[i] + 1 < starts[i + 1]);
    if (!bale_h5_require(r->h5, is_sound, r->layouts[offsets].path))
        return false;
    const int64_t end = BALE_MIN((int64_t)(points_done + ROWS_PER_READ), starts[count]);
    piece->point_count = (size_t)end - points_done;
    for (; piece->cell_count < count && (starts[piece->cell_count] < end || starts[count] == end); piece->cell_count++)
        r->arrays.starts[piece->cell_count] += (int64_t)(piece->first_point - points_done);
    piece->segments = piece->polygons ? 0 : piece->point_count - piece->cell_count;
    return true;
}

static bale_status replay_cells(replay *r, const bale_part *part, size_t index, bool polygons)
{
    uint64_t points = 0;
    uint64_t cells = 0;
    do {
        bale_piece piece = {polygons,
                            .cut = !polygons && part->cut && points == 0,
                            .part = index,
                            .first_segment = part->first_segment + points - cells,
                            .first_point = part->first_point + (polygons ? bale_points_in(part, false) : 0) + points,
                            .first_cell = part->first_cell + (polygons ? part->lines : 0) + cells,
                            .arrays = r->arrays};
        if (!measure_piece(r, part, points, cells, &piece))
            return r->h5->status;
        for (bale_array which = 0; which < BALE_ARRAY_LINE_OFFSETS; which++)
            read_rows(r, which, which == BALE_ARRAY_DEPTH ? H5T_NATIVE_INT32 : r->layouts[which].type,
                      bale_is_by_cell(which) ? piece.first_cell : piece.first_point,
                      bale_is_by_cell(which) ? piece.cell_count : piece.point_count, bale_array_in(&r->arrays, which));
        BALE_TRY(r->h5->status);
        if (piece.point_count + piece.cell_count > 0)
            BALE_TRY(r->sink->take(r->sink->context, &piece));
        points += piece.point_count;
        cells += piece.cell_count;
    } while (points < bale_points_in(part, polygons) || cells < bale_cells_in(part, polygons));
    r->offsets_read[polygons] += cells + 1;
    return BALE_OK;
}

bale_status bale_replay_parts(bale_h5 *h5, const bale_file_info *info, const bale_division *division, bale_share parts,
                              const bale_fractal_sink *sink)
{
    replay r = {h5, sink, .offsets_read = {bale_offset_padding(info), bale_offset_padding(info)}};
    for (bale_array which = 0; which < BALE_ARRAY_COUNT; which++) {
        r.layouts[which] = bale_layout_of(info, which);
        if (which < BALE_ARRAY_LINE_OFFSETS && r.layouts[which].is_stored)
            bale_set_array(&r.arrays, which,
                           bale_h5_allocate(h5, ROWS_PER_READ * r.layouts[which].width, sizeof(double)));
    }
    r.arrays.starts = bale_h5_allocate(h5, ROWS_PER_READ + 1, sizeof *r.arrays.starts);
    bale_status status = h5->status;
    const size_t first = bale_share_start(division->count, parts);
    const size_t end = first + bale_share_size(division->count, parts);
    for (size_t i = 0; i < 2 * first; i++)
        r.offsets_read[i % 2] += bale_cells_in(&division->parts[i / 2], i % 2) + 1;
    for (size_t i = 2 * first; r.arrays.starts && i < 2 * end && status == BALE_OK; i++)
        status = replay_cells(&r, &division->parts[i / 2], i / 2, i % 2);
    for (bale_array which = 0; which < BALE_ARRAY_LINE_OFFSETS; which++)
        free(bale_array_in(&r.arrays, which));
    free(r.arrays.starts);
    return status;
}

#include "kinds/lsystem/layout.h"

#include "kinds/lsystem/digest.h"
#include "simd/backend.h"
#include "store/hdf5/ramp.h"
#include "store/provenance.h"
#include "store/vtk_layout.h"

#include <stdlib.h>
#include <string.h>

enum { HEADER_BYTES = 1 << 14, BYTES_PER_PART = 200 };

typedef enum { LINES, LINE_POINTS, POLYGONS, POLYGON_POINTS, POINTS, CUT, LIST_COUNT } list;

static const char *const list_paths[LIST_COUNT] = {
    "/VTKHDF/Lines/NumberOfCells",    "/VTKHDF/Lines/NumberOfConnectivityIds",
    "/VTKHDF/Polygons/NumberOfCells", "/VTKHDF/Polygons/NumberOfConnectivityIds",
    "/VTKHDF/NumberOfPoints",         "/bale/cut"};

bale_array_form bale_form_of_array(const bale_file_info *info, bale_array which)
{
    const bale_array_type *type = &bale_array_types[which];
    size_t size = which >= BALE_ARRAY_LINE_OFFSETS ? sizeof(int32_t) : type->item_size;
    size = which == BALE_ARRAY_DEPTH && info->deepest <= UINT8_MAX ? 1 : size;
    const hid_t by_size[] = {bale_real_type(info->precision), H5T_NATIVE_UINT8, [sizeof(int32_t)] = H5T_NATIVE_INT32,
                             [sizeof(int64_t)] = H5T_NATIVE_INT64};
    return (bale_array_form){type->path, by_size[size], size ? size : bale_real_size(info->precision), type->width,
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
        const bale_array_form form = bale_form_of_array(info, which);
        size += (double)(form.is_stored * form.item_size * form.width) *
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

void bale_read_division(bale_h5 *h5, const bale_file_info *info, bale_division *division)
{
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

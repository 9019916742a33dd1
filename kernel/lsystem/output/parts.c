#include "lsystem/fractal.h"

#include <stdlib.h>

void bale_division_number(bale_division *division)
{
    uint64_t run_cells = 0;
    for (bale_part *part = division->parts - division->earlier; part < division->parts + division->count; part++) {
        part->first_run_cell = run_cells;
        run_cells += part->lines + part->polygons;
        if (part < division->parts)
            continue;
        part->first_point = division->points;
        part->first_cell = division->cells;
        division->points += part->segments + part->lines + part->polygon_points;
        division->cells += part->lines + part->polygons;
    }
}

bale_status bale_fractal_divide(const bale_fractal *fractal, bale_share shard, size_t count, bool finds_parents,
                                bale_division *division)
{
    *division = (bale_division){0};
    if (fractal->plan.is_estimate)
        return bale_fail(BALE_EUNSUPPORTED, "the fractal has only been estimated");
    const size_t earlier = finds_parents ? shard.index * count : 0;
    bale_part *parts = calloc(earlier + count, sizeof *parts);
    if (!parts)
        return bale_out_of_memory();
    *division = (bale_division){parts + earlier, count, earlier, 0, 0};
    BALE_TRY(fractal->method->divide(fractal, (bale_share){shard.index * count - earlier, shard.count * count}, parts,
                                     earlier + count));
    bale_division_number(division);
    return BALE_OK;
}

void bale_division_free(bale_division *division) { free(division->parts ? division->parts - division->earlier : NULL); }

bale_piece bale_line_piece(const bale_division *division, const bale_part *part, uint64_t first_segment, uint64_t lines)
{
    return (bale_piece){.cut = part->cut && first_segment == part->first_segment,
                        .part = (size_t)(part - division->parts),
                        .first_segment = first_segment,
                        .first_point = part->first_point + first_segment - part->first_segment + lines,
                        .first_cell = part->first_cell + lines};
}

bale_piece bale_polygon_piece(const bale_division *division, const bale_part *part, uint64_t polygons,
                              uint64_t vertices)
{
    return (bale_piece){.polygons = true,
                        .part = (size_t)(part - division->parts),
                        .first_point = part->first_point + part->segments + part->lines + vertices,
                        .first_cell = part->first_cell + part->lines + polygons};
}

static uint64_t first_chunk_of(const bale_part *part) { return part->first_chunk; }

const bale_part *bale_part_of_chunk(const bale_division *division, size_t chunk)
{
    return bale_find_part(division->parts, division->count, first_chunk_of, chunk);
}

bale_piece bale_shift_piece(const bale_piece *piece, const bale_division *division, size_t first_part)
{
    const bale_part *first = &division->parts[first_part];
    bale_piece shifted = *piece;
    shifted.part += first_part;
    shifted.first_point += first->first_point;
    shifted.first_cell += first->first_cell;
    for (size_t i = 0; i < piece->cell_count; i++)
        shifted.arrays.starts[i] += (int64_t)first->first_point;
    return shifted;
}

static uint64_t first_segment_of(const bale_part *part) { return part->first_segment; }

int64_t bale_cell_of(const bale_division *division, uint64_t segment, uint64_t line)
{
    if (!division)
        return (int64_t)line;
    const bale_part *part = bale_find_part(division->parts - division->earlier, division->earlier + division->count,
                                           first_segment_of, segment);
    return segment < part->first_segment ? -1 : (int64_t)(part->first_run_cell + line - part->first_line);
}

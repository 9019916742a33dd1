#include "lsystem/output/parts.h"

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

void bale_division_free(bale_division *division) { free(division->parts ? division->parts - division->earlier : NULL); }

int64_t bale_cell_of(const bale_division *division, uint64_t segment, uint64_t line)
{
    const bale_part *parts = division->parts - division->earlier;
    size_t low = 0;
    for (size_t high = division->earlier + division->count; high - low > 1;) {
        const size_t middle = (low + high) / 2;
        *(parts[middle].first_segment <= segment ? &low : &high) = middle;
    }
    return segment < parts[low].first_segment ? -1
                                              : (int64_t)(parts[low].first_run_cell + line - parts[low].first_line);
}

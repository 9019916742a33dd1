#include "export/forks.h"

#include <stdlib.h>

enum { MOST_SEARCHED = 1024 }; /* so that lines that join nothing take no time in a deep tree */

static bale_status start_line(bale_forks *forks, const bale_scene *scene, const double *row)
{
    const bale_scene_field *field = bale_scene_field_named(scene, "depth");
    const double depth = field && scene->is_fractal ? row[field->at] : 0;
    if (forks->end_count > 0)
        forks->ends[forks->end_count - 1] = forks->now;
    while (forks->end_count > 0 && forks->ends[forks->end_count - 1].depth > depth)
        forks->end_count--;
    forks->now = (bale_line_node){{row[0], row[1], row[2]}, .vertex = forks->vertex_count};
    forks->is_new = true;
    for (size_t i = 1; scene->is_fractal && forks->is_new && i <= BALE_MIN(forks->end_count, MOST_SEARCHED); i++) {
        const bale_line_node *end = &forks->ends[forks->end_count - i];
        forks->is_new = end->point[0] != row[0] || end->point[1] != row[1] || end->point[2] != row[2];
        forks->now = forks->is_new ? forks->now : *end;
    }
    /* A root is a fork too, for the branches that start there. */
    const bale_line_node root = {{row[0], row[1], row[2]}, .vertex = forks->vertex_count, .depth = -1};
    if (forks->end_count == 0)
        BALE_APPEND(forks->ends, forks->end_count, root);
    forks->vertex_count += forks->is_new;
    forks->now.depth = depth;
    forks->before = forks->now;
    if (forks->ends[forks->end_count - 1].depth < depth)
        BALE_APPEND(forks->ends, forks->end_count, forks->now);
    return BALE_OK;
}

bale_status bale_follow_lines(bale_forks *forks, const bale_scene *scene, const bale_rows *rows, size_t index)
{
    const double *row = rows->numbers + index * scene->width;
    if (bale_starts_cell(scene, rows, index))
        return start_line(forks, scene, row);
    double step[3];
    forks->before = forks->now;
    bale_subtract3(row, forks->now.point, step);
    const double length = sqrt(bale_dot3(step, step));
    for (size_t k = 0; k < 3; k++) {
        forks->now.point[k] = row[k];
        forks->now.direction[k] = isnormal(length) ? step[k] / length : forks->now.direction[k];
    }
    forks->now.vertex = forks->vertex_count++;
    forks->is_new = true;
    return BALE_OK;
}

void bale_forks_free(bale_forks *forks)
{
    free(forks->ends);
    *forks = (bale_forks){.ends = NULL};
}

/* Finds where the lines of a fractal's scene join, as they come. A line that grows from another starts at exactly the
 * end of the last line at its own depth or at a lesser one, so only those ends are kept. */
#ifndef BALE_EXPORT_FORKS_H
#define BALE_EXPORT_FORKS_H

#include "export/scene.h"

typedef struct {
    double point[3];
    double direction[3]; /* a unit one, of the last segment with a length that leads here; or zeros */
    uint64_t vertex;     /* its number, where a fork counts once */
    double depth;
} bale_line_node;

/* Start with zeros. */
typedef struct {
    bale_line_node before, now; /* of the last row. If that starts a line, both are the same. */
    bool is_new;                /* it is no fork */
    uint64_t vertex_count;      /* which the owner may add to */
    bale_line_node *ends;
    size_t end_count;
} bale_forks;

/* For each row of the lines, in order. */
bale_status bale_follow_lines(bale_forks *forks, const bale_scene *scene, const bale_rows *rows, size_t index);

/* Leaves zeros. */
void bale_forks_free(bale_forks *forks);

#endif

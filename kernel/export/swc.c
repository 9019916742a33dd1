/* A scene's lines as SWC, the format of traced neurons and vessels. Each point is a node with one radius and a parent.
 */
#include "export/forks.h"

#include <inttypes.h>

enum { SOMA = 1, DENDRITE = 3 }; /* most readers need these types, of a root and of the rest */

typedef struct {
    const bale_scene *scene;
    FILE *out;
    double radius; /* of all, or 0 */
    bale_forks forks;
} swc_writer;

static bale_status print_nodes(void *context, const bale_rows *rows)
{
    swc_writer *w = context;
    const int digits = w->scene->precision == BALE_F64 ? 17 : 9;
    const size_t radius_at = w->radius > 0 ? 0 : bale_radius_in_row(w->scene);
    for (size_t i = 0; i < rows->count && rows->kind == BALE_LINES && !ferror(w->out); i++) {
        const double *row = rows->numbers + i * w->scene->width;
        const bool is_root = bale_starts_cell(w->scene, rows, i);
        BALE_TRY(bale_follow_lines(&w->forks, w->scene, rows, i));
        if (w->forks.is_new)
            fprintf(w->out, "%" PRIu64 " %d %.*g %.*g %.*g %.*g %" PRId64 "\n", w->forks.now.vertex + 1,
                    is_root ? SOMA : DENDRITE, digits, row[0], digits, row[1], digits, row[2], digits,
                    radius_at ? row[radius_at] : w->radius, is_root ? -1 : (int64_t)w->forks.before.vertex + 1);
    }
    return BALE_OK;
}

bale_status bale_print_swc(FILE *out, const bale_scene *scene, const bale_export_options *options)
{
    swc_writer w = {scene, out, .radius = options->radius};
    fputs("# id type x y z radius parent\n", out);
    const bale_status status = scene->play(scene, (bale_row_reader){print_nodes, &w});
    const bool is_empty = w.forks.vertex_count == 0 && !(scene->is_fractal && scene->has_cells);
    bale_forks_free(&w.forks);
    return status == BALE_OK && is_empty
               ? bale_fail(BALE_EARGUMENT, "SWC holds only lines, and %s has none", scene->name)
               : status;
}

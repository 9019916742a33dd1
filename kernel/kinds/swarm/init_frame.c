/* The last frame of a run's file, as a table of starts. */
#include "kinds/swarm/init.h"

#include "store/provenance.h"
#include "store/vtk_layout.h"

#include <string.h>

/* How many numbers the model takes from a stored field, or 0 if it has no use for it. */
static int width_wanted(const bale_syntax *syntax, const char *name)
{
    const bale_symbol *var = bale_syntax_find_symbol(syntax, BALE_DO_VAR, name);
    if (strcmp(name, "position") == 0 || strcmp(name, "heading") == 0)
        return BALE_VECTOR;
    if (var)
        return var->width;
    if (strcmp(name, "up") == 0 || strcmp(name, "left") == 0)
        return syntax->compass ? 0 : BALE_VECTOR;
    if (strcmp(name, "unwrapped") == 0)
        return syntax->wraps ? BALE_VECTOR : 0;
    return strcmp(name, "travelled") == 0 || (strcmp(name, "stopped") == 0 && syntax->stops);
}

static void read_field(bale_h5 *h5, const bale_file_info *info, const char *name, int width, bale_table *table)
{
    const bale_h5_path path = bale_field_path(name);
    bale_slab frame = {{(hsize_t)info->frames - 1}, bale_h5_get_shape(h5, path.text)};
    const hsize_t *size = frame.shape.size;
    const bool is_vector = frame.shape.rank == 3;
    if (h5->status != BALE_OK)
        return;
    if (frame.shape.rank < 2 || size[0] < (hsize_t)info->frames || size[1] != table->rows ||
        (is_vector && size[2] != 3))
        h5->status = bale_fail(BALE_EFILE, "%s is damaged: its datasets do not match what /bale says", table->name);
    else if (is_vector != (width == BALE_VECTOR))
        h5->status = bale_fail(BALE_EFILE, "'%s' is %s in %s, but not in this model", name,
                               is_vector ? "a vector" : "a number", table->name);
    frame.shape.size[0] = 1;
    bale_read_h5_slab(h5, path.text, name, frame, is_vector, table);
}

void bale_read_last_frame(bale_h5 *h5, const bale_file_info *info, const bale_syntax *syntax, bale_table *table)
{
    if (info->kind != BALE_SWARM_FILE) {
        h5->status = bale_fail(BALE_EFILE, "%s holds a %s, not turtles", table->name, bale_file_kind_name(info->kind));
        return;
    }
    h5->status = bale_check_has_frames(table->name, info);
    if (h5->status != BALE_OK)
        return;
    table->rows = (size_t)info->kept;
    bale_name name;
    for (const char *rest = info->fields; h5->status == BALE_OK && bale_next_name(&rest, &name);)
        if (width_wanted(syntax, name.text))
            read_field(h5, info, name.text, width_wanted(syntax, name.text), table);
}

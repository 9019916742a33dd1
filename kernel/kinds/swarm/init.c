/* --init reads a table of starts: from text, from HDF5 columns, or from the last frame of a run's file. */
#include "kinds/swarm/plan.h"

#include "store/hdf5/columns.h"
#include "store/provenance.h"
#include "store/vtk_layout.h"
#include "swarm/state/starts.h"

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

/* The fields that the model has a use for. */
static void read_last_frame(bale_h5 *h5, const bale_file_info *info, const bale_syntax *syntax, bale_table *table)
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

static bool is_start_column(const void *syntax, const char *name)
{
    return bale_find_start_column(syntax, name, &(uint32_t){0});
}

bale_status bale_read_init(const char *path, const bale_syntax *syntax, bale_init *init)
{
    *init = (bale_init){.table.name = path};
    if (!bale_is_hdf5(path))
        return bale_read_table(path, (bale_table_kind){is_start_column, syntax, .unnamed = {"xyz"}}, &init->table);
    bale_h5 h5;
    if (bale_h5_open(&h5, path) == BALE_OK && bale_h5_has(&h5, "bale"))
        h5.status = bale_file_read_info(path, &init->earlier);
    if (h5.status == BALE_OK && init->earlier)
        read_last_frame(&h5, init->earlier, syntax, &init->table);
    else if (h5.status == BALE_OK)
        bale_read_h5_columns(&h5, &init->table);
    return bale_h5_close(&h5);
}

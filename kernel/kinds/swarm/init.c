#include "kinds/swarm/init.h"

#include "swarm/state/starts.h"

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
        bale_read_last_frame(&h5, init->earlier, syntax, &init->table);
    else if (h5.status == BALE_OK)
        bale_read_h5_columns(&h5, &init->table);
    return bale_h5_close(&h5);
}

void bale_init_free(bale_init *init)
{
    bale_table_free(&init->table);
    bale_file_free_info(init->earlier);
}

/* Columns in someone's own HDF5 file: lists of numbers, lists of vectors, and NumPy's structured arrays. */
#include "store/hdf5/columns.h"

#include "base/host.h"
#include "base/memory.h"

#include <stdlib.h>

static double *add_column(bale_h5 *h5, bale_table *table, const char *name, const char *suffix)
{
    if (h5->status != BALE_OK)
        return NULL;
    /* A small file can claim any number of rows. */
    const double bytes = (double)table->rows * sizeof(double);
    double *values = bytes <= bale_free_memory() ? bale_table_add(table, name, suffix) : NULL;
    if (!values)
        h5->status = bale_fail(BALE_EMEMORY, "the %zu rows of %s do not fit in memory", table->rows, table->name);
    return values;
}

void bale_read_h5_slab(bale_h5 *h5, const char *path, const char *name, bale_slab slab, bool is_vector,
                       bale_table *table)
{
    enum { ROWS_AT_ONCE = 1 << 16 };
    if (!is_vector) {
        bale_h5_get_slab(h5, path, H5T_NATIVE_DOUBLE, slab, add_column(h5, table, name, ""));
        return;
    }
    double *parts[3];
    for (int k = 0; k < 3; k++)
        parts[k] = add_column(h5, table, name, (const char[]){'_', "xyz"[k], '\0'});
    double(*rows)[3] = calloc(ROWS_AT_ONCE, sizeof *rows);
    if (!rows)
        h5->status = bale_out_of_memory();
    const int along = slab.shape.rank - 2;
    for (size_t first = 0; first < table->rows && h5->status == BALE_OK; first += ROWS_AT_ONCE) {
        slab.start[along] = first;
        slab.shape.size[along] = BALE_MIN(table->rows - first, ROWS_AT_ONCE);
        bale_h5_get_slab(h5, path, H5T_NATIVE_DOUBLE, slab, rows);
        for (size_t i = 0; i < 3 * slab.shape.size[along]; i++)
            parts[i % 3][first + i / 3] = rows[i / 3][i % 3];
    }
    free(rows);
}

static bool is_number(hid_t type)
{
    return H5Tget_class(type) == H5T_INTEGER || H5Tget_class(type) == H5T_FLOAT || H5Tget_class(type) == H5T_ENUM;
}

static void read_member(bale_h5 *h5, const char *path, hid_t compound, unsigned index, bale_table *table)
{
    char *name = H5Tget_member_name(compound, index);
    const hid_t type = bale_h5_check(h5, name ? H5Tget_member_type(compound, index) : H5I_INVALID_HID);
    if (h5->status == BALE_OK && !is_number(type))
        h5->status = bale_fail(BALE_EFILE, "in %s, '%s' of '%s' is not a number", table->name, name, path);
    const hid_t wanted = bale_h5_check(h5, H5Tcreate(H5T_COMPOUND, sizeof(double)));
    bale_h5_check(h5, H5Tinsert(wanted, name, 0, H5T_NATIVE_DOUBLE));
    bale_h5_get_slab(h5, path, wanted, (bale_slab){.shape = {1, {table->rows}}}, add_column(h5, table, name, ""));
    bale_h5_release(h5, wanted);
    bale_h5_release(h5, type);
    H5free_memory(name);
}

static bale_status check_shape(const char *name, bale_dims shape, hid_t type, bale_table *table)
{
    const bool is_list = shape.rank == 1 || (shape.rank == 2 && (shape.size[1] == 1 || shape.size[1] == 3));
    if (!(is_list && is_number(type)) && !(shape.rank == 1 && H5Tget_class(type) == H5T_COMPOUND))
        return bale_fail(BALE_EFILE, "in %s, '%s' is not a column of numbers, [turtle] or [turtle, 3]%s", table->name,
                         name, shape.rank == 2 && shape.size[0] == 3 ? "; transpose it" : "");
    if (shape.size[0] == 0)
        return bale_fail(BALE_EFILE, "in %s, '%s' has no rows", table->name, name);
    if (table->column_count > 0 && shape.size[0] != table->rows)
        return bale_fail(BALE_EFILE, "in %s, '%s' has %zu rows, but '%s' has %zu", table->name, name,
                         (size_t)shape.size[0], table->columns[0].name, table->rows);
    table->rows = shape.size[0];
    return BALE_OK;
}

typedef struct {
    bale_h5 *h5;
    bale_table *table;
} reader;

static void read_dataset(const reader *r, const char *name, hid_t dataset)
{
    bale_h5 *h5 = r->h5;
    const hid_t type = bale_h5_check(h5, H5Dget_type(dataset));
    const bale_dims shape = bale_h5_get_shape(h5, name);
    if (h5->status == BALE_OK)
        h5->status = check_shape(name, shape, type, r->table);
    if (h5->status == BALE_OK && is_number(type))
        bale_read_h5_slab(h5, name, name, (bale_slab){.shape = shape}, shape.size[1] == 3, r->table);
    else
        for (int i = 0; h5->status == BALE_OK && i < bale_h5_check(h5, H5Tget_nmembers(type)); i++)
            read_member(h5, name, type, (unsigned)i, r->table);
    bale_h5_release(h5, type);
}

static herr_t visit(hid_t group, const char *name, const H5L_info_t *unused, void *context)
{
    (void)unused;
    const reader *r = context;
    const hid_t object = bale_h5_check(r->h5, H5Oopen(group, name, H5P_DEFAULT));
    if (object >= 0 && H5Iget_type(object) == H5I_DATASET)
        read_dataset(r, name, object);
    bale_h5_release(r->h5, object);
    return r->h5->status != BALE_OK;
}

void bale_read_h5_columns(bale_h5 *h5, bale_table *table)
{
    bale_h5_check(h5, H5Literate(h5->file, H5_INDEX_NAME, H5_ITER_INC, NULL, visit, &(reader){h5, table}));
    if (h5->status == BALE_OK && table->column_count == 0)
        h5->status =
            bale_fail(BALE_EFILE, "%s has no datasets at its top level, where the columns must be", table->name);
}

/* The kinds of file that hold grids. Each call opens the file and closes it again, so none stays open in a run. */
#ifndef BALE_STORE_GRIDS_FORMATS_H
#define BALE_STORE_GRIDS_FORMATS_H

#include "grid/source.h"

typedef struct {
    /* The name may be NULL, which is answered with those that there are. */
    bale_status (*describe)(const char *path, const char *name, bale_grid_variable *variable);
    bale_status (*read)(const char *path, const char *name, const size_t *first, const size_t *count, double *values);
} bale_grid_format;

extern const bale_grid_format bale_netcdf_grids, bale_hdf5_grids, bale_volume_grids;

/* Of a variable in an HDF5 file: one of those three. */
bale_status bale_find_grid_format(const char *path, const char *name, const bale_grid_format **format);

/* Gives up to `room` numbers of an attribute, and returns how many. */
typedef size_t bale_attribute_getter(void *context, const char *name, double *values, size_t room);

/* By the CF conventions. `bits` is the size of the stored type. */
void bale_read_encoding(bale_attribute_getter *get, void *context, bool is_real, size_t bits, bool has_real_range,
                        bale_grid_variable *variable);

/* Frees the list of the names that there are, which is NULL if memory ran out. */
bale_status bale_refuse_variable(const char *path, const char *name, char *names);
bale_status bale_check_grid_rank(const char *path, const char *name, int rank);
/* Gives it zeros. */
bale_status bale_allocate_coordinates(const char *path, bale_grid_dimension *dimension);

#endif

/* The parts of a file that are written once. docs/file-format.md describes the whole. */
#ifndef BALE_STORE_VTK_LAYOUT_H
#define BALE_STORE_VTK_LAYOUT_H

#include "base/memory.h"
#include "base/share.h"
#include "lang/swarm/syntax.h"
#include "store/hdf5/h5.h"

#include <bale/run.h>

enum {
    BALE_MAX_PARTS = 1 << 16,
    BALE_MAX_MERGED_PARTS = 1 << 24,
    BALE_POINTS_PER_PART = 1 << 24 /* by default */
};

enum { VTK_VERTEX = 1, VTK_POLY_VERTEX = 2, VTK_POLY_LINE = 4, VTK_POLYGON = 7 };

/* Of a number that was asked for, where 0 leaves it to bale. */
bale_status bale_check_parts(int64_t parts);

bale_status bale_check_swarm_parts(const bale_plan *plan);

/* A path within the file. The names of stored fields and statistics are checked to fit. */
typedef struct {
    char text[BALE_MAX_STORED_NAME + 32];
} bale_h5_path;

typedef struct {
    char text[BALE_MAX_STORED_NAME + 1];
} bale_name;

/* Takes the next of some names that are joined by commas. False at the end. */
bool bale_next_name(const char **rest, bale_name *name);
bool bale_has_name(const char *names, const char *name);

/* Whether a model could have such a name. One that it could not might be taken for a formula in a CSV. */
bool bale_is_plain_name(const char *name);

bale_h5_path bale_h5_join(const char *group, const char *name);
bale_h5_path bale_field_path(const char *field);
bale_h5_path bale_vtk_field_path(const char *field);

/* [frames, kept] for a number, and [frames, kept, width] otherwise. */
bale_dims bale_field_shape(const bale_plan *plan, bale_field field);

/* The same rows, with one frame after another: how VTK takes them. */
bale_dims bale_flat_shape(bale_dims field_shape);

static inline hid_t bale_real_type(bale_precision precision)
{
    return precision == BALE_F64 ? H5T_NATIVE_DOUBLE : H5T_NATIVE_FLOAT;
}

static inline int64_t bale_part_size(int64_t kept, int64_t parts, int64_t part)
{
    return (int64_t)bale_share_size((uint64_t)kept, (bale_share){(uint64_t)part, (uint64_t)parts});
}

/* The reader needs every kind of cell to be there. */
void bale_put_no_cells(bale_h5 *h5, const char *group, int64_t parts);

/* The group /VTKHDF, with its attributes, and /VTKHDF/PointData. */
void bale_put_vtk_root(bale_h5 *h5, const char *type, int64_t major_version);

/* Of a swarm: those that were asked for, or else enough. */
static inline int64_t bale_parts_for(int64_t kept, int64_t asked)
{
    return asked && kept ? asked : BALE_DIVIDE_UP(kept, BALE_POINTS_PER_PART);
}

/* The rest of a swarm's /VTKHDF, apart from what grows. /turtles/time and /turtles/id must exist. */
void bale_put_vtk_layout(bale_h5 *h5, const bale_plan *plan);

/* For a shard that has none of the stored turtles, so that ParaView opens it with the rest. */
void bale_put_empty_vtk_layout(bale_h5 *h5, bale_precision precision);

/* A list that counts up from `first`. */
void bale_put_ids(bale_h5 *h5, const char *path, int64_t count, uint64_t first);

#endif

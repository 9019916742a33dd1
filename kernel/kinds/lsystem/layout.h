/* The arrays of a fractal's file, and the lists that say how they are divided. */
#ifndef BALE_KINDS_LSYSTEM_LAYOUT_H
#define BALE_KINDS_LSYSTEM_LAYOUT_H

#include "lsystem/output/writer.h"
#include "store/hdf5/h5.h"

#include <bale/file.h>

typedef struct {
    const char *path;
    hid_t type;
    size_t item_size, width;
    bool is_stored;
} bale_array_form;

bale_array_form bale_form_of_array(const bale_file_info *info, bale_array which);

static inline bale_dims bale_array_shape(const bale_array_form *form, uint64_t rows)
{
    return (bale_dims){form->width > 1 ? 2 : 1, {rows, form->width}};
}

/* Of its lines, or of its polygons. */
static inline uint64_t bale_cells_in(const bale_part *part, bool polygons)
{
    return polygons ? part->polygons : part->lines;
}
static inline uint64_t bale_points_in(const bale_part *part, bool polygons)
{
    return polygons ? part->polygon_points : part->segments + part->lines;
}

/* Each part has one more offset than it has cells. */
uint64_t bale_rows_of(const bale_division *division, bale_array which);

/* An estimate, in bytes, without compression. */
double bale_fractal_file_size(const bale_file_info *info);

/* /bale and /VTKHDF, but for the arrays and the connectivity. */
void bale_put_fractal_layout(bale_h5 *h5, const bale_file_info *info, const bale_division *division);
void bale_put_connectivity(bale_h5 *h5, const bale_division *division);

/* Its parts lack their first lines and polygons. Free it even on failure. */
void bale_read_division(bale_h5 *h5, const bale_file_info *info, bale_division *division);

#endif

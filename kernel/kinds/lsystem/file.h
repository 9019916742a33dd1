/* A fractal's file. Every size is known beforehand, so HDF5 only lays it out, and each thread then writes its own
 * pieces straight to their places, or compresses them. */
#ifndef BALE_KINDS_LSYSTEM_FILE_H
#define BALE_KINDS_LSYSTEM_FILE_H

#include "base/share.h"
#include "kinds/lsystem/digest.h"
#include "lsystem/output/writer.h"
#include "store/hdf5/chunk_writer.h"

#include <bale/file.h>

typedef struct {
    const char *path;
    hid_t type;
    size_t item_size, width;
    bool is_stored;
} bale_array_layout;

bale_array_layout bale_layout_of(const bale_file_info *info, bale_array which);

static inline bale_dims bale_array_shape(const bale_array_layout *layout, uint64_t rows)
{
    return (bale_dims){layout->width > 1 ? 2 : 1, {rows, layout->width}};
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

/* Zeros that come before those of the first part. VTK 9.4 and 9.5 find a step's offsets by counting the steps before it
 * until they have enough cells, and so miss any that have none. Given one cell too many, they count them all. */
static inline uint64_t bale_offset_padding(const bale_file_info *info) { return info->growth != 0; }

/* An estimate, in bytes, without compression. */
double bale_fractal_file_size(const bale_file_info *info);

/* /bale and /VTKHDF, but for the arrays and the connectivity. */
void bale_put_fractal_layout(bale_h5 *h5, const bale_file_info *info, const bale_division *division);
void bale_put_connectivity(bale_h5 *h5, const bale_division *division);

/* For reading. The parts lack their first lines and polygons. Close the file and free the division even on failure. */
void bale_open_fractal(bale_h5 *h5, const char *path, const bale_file_info *info, bale_division *division);

typedef struct {
    /* Set by the owner. */
    bale_output *output;
    const bale_file_info *info;
    const bale_division *division;

    bale_fractal_digest digest;
    size_t row_bytes[BALE_ARRAY_COUNT]; /* 0 for an array that it lacks */
    uint64_t addresses[BALE_ARRAY_COUNT];
    bale_chunk_writer chunk_writers[BALE_ARRAY_COUNT];
    uint64_t *lines_before; /* by part */
} bale_fractal_file;

/* Begins the output, or reopens it. Close the file even if this fails. */
bale_status bale_fractal_file_open(bale_fractal_file *file);

/* From any thread. */
bale_status bale_fractal_file_put(void *file, const bale_piece *piece);

void bale_fractal_file_serialize(bale_checkpoint *checkpoint, bale_fractal_file *file);

/* Completes the file if the drawing succeeded. Returns that status, or its own. */
bale_status bale_fractal_file_close(bale_fractal_file *file, bale_status status);

/* Reads a file back as the pieces that made it, in order, on the calling thread. The sink gets every stored field. */
bale_status bale_replay_parts(bale_h5 *h5, const bale_file_info *info, const bale_division *division, bale_share parts,
                              const bale_fractal_sink *sink);

static inline bale_status bale_replay_fractal(bale_h5 *h5, const bale_file_info *info, const bale_division *division,
                                              const bale_fractal_sink *sink)
{
    return bale_replay_parts(h5, info, division, bale_sole_share, sink);
}

#endif

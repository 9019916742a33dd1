/* A fractal's file. Every size is known beforehand, so HDF5 only lays it out, and each thread then writes its own
 * pieces straight to their places. */
#ifndef BALE_IO_FRACTAL_FILE_H
#define BALE_IO_FRACTAL_FILE_H

#include "fractal/fractal.h"
#include "io/fractal_digest.h"
#include "io/h5.h"
#include "io/partial.h"

typedef enum {
    BALE_ARRAY_POINTS,
    BALE_ARRAY_RADIUS,
    BALE_ARRAY_INDEX,
    BALE_ARRAY_DEPTH,
    BALE_ARRAY_COLOR,
    BALE_ARRAY_PARENT,
    BALE_ARRAY_LINE_OFFSETS,
    BALE_ARRAY_POLYGON_OFFSETS,
    BALE_ARRAY_COUNT
} bale_array;

typedef struct {
    /* Set by the owner. */
    const bale_fractal *fractal;
    const bale_division *division;
    bool index, parent;
    bale_partial partial;

    bale_h5 h5;
    bool opened;
    size_t row_bytes[BALE_ARRAY_COUNT]; /* 0 for an array that it lacks */
    uint64_t addresses[BALE_ARRAY_COUNT];
    uint64_t *lines_before; /* by part */
    uint64_t unsynced;
} bale_fractal_file;

/* An estimate, in bytes, which needs no division. */
double bale_fractal_file_size(const bale_fractal_file *file, size_t parts);

/* Finish the file even if this fails. */
bale_status bale_fractal_file_create(bale_fractal_file *file);

/* From any thread. */
bale_status bale_fractal_file_put(bale_fractal_file *file, const bale_piece *piece);

/* Gives the file its name if the drawing succeeded, and otherwise removes it. Returns that status, or its own. */
bale_status bale_fractal_file_finish(bale_fractal_file *file, bale_status status, const bale_fractal_digest *digest);

/* /bale, apart from what only the end of a run can say. */
void bale_put_fractal_provenance(bale_h5 *h5, const bale_fractal_file *file, const char *fields);

#endif

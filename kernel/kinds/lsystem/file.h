/* A fractal's file. Every size is known beforehand, so HDF5 only lays it out, and each thread then writes its own
 * pieces straight to their places, or packs them. */
#ifndef BALE_KINDS_LSYSTEM_FILE_H
#define BALE_KINDS_LSYSTEM_FILE_H

#include "kinds/lsystem/digest.h"
#include "kinds/lsystem/layout.h"
#include "store/hdf5/chunk_writer.h"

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

#endif

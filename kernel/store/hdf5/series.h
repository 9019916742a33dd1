/* A dataset that grows by a frame at a time. Small frames are buffered, and large ones go straight to the file. */
#ifndef BALE_STORE_HDF5_SERIES_H
#define BALE_STORE_HDF5_SERIES_H

#include "store/hdf5/chunk_writer.h"

typedef struct {
    hid_t type;
    size_t item_size;
    bale_dims shape; /* when every frame is in: [frames], [frames, rows] or [frames, rows, width] */
    bool compress;   /* unless its frames are too small to gain */
    hid_t dataset;
    bale_chunk_writer chunk_writer; /* with no output, if it is not compressed */
    hsize_t frames_in_file;
    char *buffer; /* NULL if frames are large, or compressed */
} bale_series;

/* Frames that are larger than this are not buffered. */
enum { BALE_SERIES_BUFFER_SIZE = 1 << 19 };

/* The most by which the file can grow if the series begins a frame and is then flushed. */
size_t bale_series_growth(const bale_series *series);

/* Its first four members are set already. It makes the dataset, or in a file that has been reopened goes on with it.
 * Closing the file closes the dataset. */
void bale_series_open(bale_series *series, bale_output *output, const char *path);
void bale_series_free(bale_series *series);

void bale_series_begin_frame(bale_series *series, bale_h5 *h5, hsize_t frame);

/* Rows of the current frame, unless it has a chunk writer. With a buffer this makes no HDF5 call, and threads may put
 * different rows at once. */
void bale_series_put(const bale_series *series, bale_h5 *h5, hsize_t frame, hsize_t first, hsize_t count,
                     const void *rows);

/* Makes the dataset hold exactly so many frames, all of which have been put. */
void bale_series_flush(bale_series *series, bale_h5 *h5, hsize_t frames);

#endif

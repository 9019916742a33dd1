/* The file driver through which HDF5 reads and writes. It differs from HDF5's own in three ways.
 *
 * It takes no lock, and never takes a file for one that is open already. So a file can be read while it is written, and
 * while the program that calls bale has it open in any way.
 *
 * It notes the extents, or ranges of bytes, where HDF5 writes its metadata. A copy of those bytes is then enough to
 * take a file back to an earlier flush, wherever a kill has cut off a later one.
 *
 * It never reports a failed write, since HDF5 cannot close a file after one. It keeps the error and drops all later
 * writes, so the last flush is what stays. */
#ifndef BALE_STORE_HDF5_FILE_DRIVER_H
#define BALE_STORE_HDF5_FILE_DRIVER_H

#include <hdf5.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct {
    uint64_t first, end;
} bale_extent;

typedef struct {
    int descriptor;
    int error;     /* the first errno */
    uint64_t size; /* of the file, which never shrinks */
    uint64_t end;  /* of what HDF5 uses */
    bale_extent *metadata;
    size_t metadata_count;
} bale_file_store;

/* Its driver information is a pointer to a store, or to NULL for files that are only read. Unregister it once the file
 * is closed. */
hid_t bale_register_driver(void);

/* False if out of memory. */
bool bale_note_metadata(bale_file_store *store, bale_extent extent);

/* Sorts the extents, joins those that touch, and drops what lies past the end. */
void bale_coalesce_metadata(bale_file_store *store);

/* These return an errno, or 0. Past the end of the file there are zeros. */
int bale_read_at(int descriptor, uint64_t offset, void *bytes, size_t count);
int bale_write_at(int descriptor, uint64_t offset, const void *bytes, size_t count);

#endif

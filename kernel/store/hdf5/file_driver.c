#include "store/hdf5/file_driver.h"

#include "base/memory.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { DRIVER_NUMBER = 400 }; /* from those that HDF5 leaves for private use; it is never stored */

typedef struct {
    H5FD_t base;
    bale_file_store *store;
    bale_file_store own; /* of a file that is only read */
} driven_file;

int bale_read_at(int descriptor, uint64_t offset, void *bytes, size_t count)
{
    for (size_t done = 0; done < count;) {
        const ssize_t got = pread(descriptor, (char *)bytes + done, count - done, (off_t)(offset + done));
        if (got < 0 && errno != EINTR)
            return errno;
        if (got == 0) {
            memset((char *)bytes + done, 0, count - done);
            break;
        }
        done += (size_t)BALE_MAX(got, 0);
    }
    return 0;
}

int bale_write_at(int descriptor, uint64_t offset, const void *bytes, size_t count)
{
    for (size_t done = 0; done < count;) {
        const ssize_t written = pwrite(descriptor, (const char *)bytes + done, count - done, (off_t)(offset + done));
        if (written < 0 && errno != EINTR)
            return errno;
        done += (size_t)BALE_MAX(written, 0);
    }
    return 0;
}

static int by_start(const void *a, const void *b)
{
    const uint64_t first = ((const bale_extent *)a)->first;
    const uint64_t second = ((const bale_extent *)b)->first;
    return (first > second) - (first < second);
}

void bale_coalesce_metadata(bale_file_store *store)
{
    bale_extent *metadata = store->metadata;
    size_t kept = 0;
    if (metadata)
        qsort(metadata, store->metadata_count, sizeof *metadata, by_start);
    for (size_t i = 0; metadata && i < store->metadata_count && metadata[i].first < store->end; i++) {
        const bale_extent next = {metadata[i].first, BALE_MIN(metadata[i].end, store->end)};
        if (kept > 0 && next.first <= metadata[kept - 1].end)
            metadata[kept - 1].end = BALE_MAX(metadata[kept - 1].end, next.end);
        else
            metadata[kept++] = next;
    }
    store->metadata_count = kept;
}

static bale_file_store *store_of(const H5FD_t *file) { return ((const driven_file *)file)->store; }

/* By its name, since HDF5 opens the files that it links to in the same way. */
static int open_to_read(const char *name, bale_file_store *store)
{
    struct stat status;
    store->descriptor = open(name, O_RDONLY | O_CLOEXEC);
    if (store->descriptor < 0)
        return errno;
    const int error = fstat(store->descriptor, &status) != 0 ? errno : EISDIR * S_ISDIR(status.st_mode);
    if (error)
        close(store->descriptor);
    else
        store->size = (uint64_t)status.st_size;
    return error;
}

static void push_error(int error)
{
    H5Epush2(H5E_DEFAULT, __FILE__, __func__, __LINE__, H5E_ERR_CLS, H5E_VFL, H5E_READERROR, "%s", strerror(error));
}

static H5FD_t *open_file(const char *name, unsigned flags, hid_t access, haddr_t largest)
{
    (void)flags, (void)largest;
    bale_file_store *const *store = H5Pget_driver_info(access);
    driven_file *file = store ? calloc(1, sizeof *file) : NULL;
    int error = file ? 0 : ENOMEM;
    if (file && !*store)
        error = open_to_read(name, &file->own);
    if (!error) {
        file->store = *store ? *store : &file->own;
        return &file->base;
    }
    if (store && *store)
        (*store)->error = error;
    push_error(error);
    free(file);
    return NULL;
}

static herr_t close_file(H5FD_t *file)
{
    const driven_file *driven = (driven_file *)file;
    if (driven->store == &driven->own)
        close(driven->own.descriptor);
    free(file);
    return 0;
}

static herr_t tell_features(const H5FD_t *file, unsigned long *features)
{
    (void)file;
    *features = H5FD_FEAT_AGGREGATE_METADATA | H5FD_FEAT_ACCUMULATE_METADATA | H5FD_FEAT_DATA_SIEVE |
                H5FD_FEAT_AGGREGATE_SMALLDATA;
    return 0;
}

static haddr_t get_end(const H5FD_t *file, H5FD_mem_t kind)
{
    (void)kind;
    return store_of(file)->end;
}

static herr_t set_end(H5FD_t *file, H5FD_mem_t kind, haddr_t end)
{
    (void)kind;
    store_of(file)->end = end;
    return 0;
}

static haddr_t get_size(const H5FD_t *file, H5FD_mem_t kind)
{
    (void)kind;
    return store_of(file)->size;
}

static herr_t read_bytes(H5FD_t *file, H5FD_mem_t kind, hid_t transfer, haddr_t offset, size_t count, void *bytes)
{
    (void)kind, (void)transfer;
    bale_file_store *store = store_of(file);
    const int error = bale_read_at(store->descriptor, offset, bytes, count);
    store->error = store->error ? store->error : error;
    if (error)
        push_error(error);
    return error ? -1 : 0;
}

bool bale_note_metadata(bale_file_store *store, bale_extent extent)
{
    bale_extent *extents = bale_grow(store->metadata, store->metadata_count, sizeof *extents);
    if (!extents)
        return false;
    store->metadata = extents;
    extents[store->metadata_count++] = extent;
    return true;
}

static herr_t write_bytes(H5FD_t *file, H5FD_mem_t kind, hid_t transfer, haddr_t offset, size_t count,
                          const void *bytes)
{
    (void)transfer;
    bale_file_store *store = store_of(file);
    if (!store->error && kind != H5FD_MEM_DRAW)
        store->error = bale_note_metadata(store, (bale_extent){offset, offset + count}) ? 0 : ENOMEM;
    if (!store->error)
        store->error = bale_write_at(store->descriptor, offset, bytes, count);
    store->size = BALE_MAX(store->size, offset + count);
    return 0;
}

static herr_t extend(H5FD_t *file, hid_t transfer, hbool_t is_closing)
{
    (void)transfer, (void)is_closing;
    bale_file_store *store = store_of(file);
    if (!store->error && store->end > store->size && ftruncate(store->descriptor, (off_t)store->end) != 0)
        store->error = errno;
    store->size = BALE_MAX(store->size, store->end);
    return 0;
}

hid_t bale_register_driver(void)
{
    static const H5FD_class_t driver = {
#if H5_VERSION_GE(1, 13, 0)
        .version = H5FD_CLASS_VERSION,
        .value = DRIVER_NUMBER,
#endif
        .name = "bale",
        .maxaddr = INT64_MAX,
        .fc_degree = H5F_CLOSE_STRONG,
        .fapl_size = sizeof(bale_file_store *),
        .open = open_file,
        .close = close_file,
        .query = tell_features,
        .get_eoa = get_end,
        .set_eoa = set_end,
        .get_eof = get_size,
        .read = read_bytes,
        .write = write_bytes,
        .truncate = extend,
        .fl_map = H5FD_FLMAP_DICHOTOMY
    };
    return H5FDregister(&driver);
}

/* Opening and closing, and errors. */
#include "store/hdf5/h5.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { CAUSE_SIZE = 200 };

static herr_t copy_cause(unsigned depth, const H5E_error2_t *error, void *cause)
{
    if (depth == 0 && error->desc)
        snprintf(cause, CAUSE_SIZE, "%.*s", (int)strcspn(error->desc, "\n"), error->desc);
    return 0;
}

hid_t bale_h5_check(bale_h5 *h5, hid_t result)
{
    if (h5->store && h5->store->error && h5->status == BALE_OK)
        h5->status = bale_fail(BALE_EFILE, "cannot write %s: %s", h5->path, strerror(h5->store->error));
    if (result < 0 && h5->status == BALE_OK) {
        char cause[CAUSE_SIZE] = "";
        const bool known = H5Ewalk2(H5E_DEFAULT, H5E_WALK_UPWARD, copy_cause, cause) >= 0 && *cause;
        h5->status = bale_fail(BALE_EFILE, "cannot %s %s: %s", h5->store ? "write" : "read", h5->path,
                               known ? cause : "it is damaged");
    }
    return result;
}

void bale_h5_release(bale_h5 *h5, hid_t id)
{
    if (id >= 0)
        bale_h5_check(h5, H5Idec_ref(id));
}

bool bale_h5_require(bale_h5 *h5, bool condition, const char *what)
{
    if (!condition && h5->status == BALE_OK)
        h5->status = bale_fail(BALE_EFILE, "%s is damaged: '%s' is not as it should be", h5->path, what);
    return h5->status == BALE_OK;
}

void *bale_h5_allocate(bale_h5 *h5, size_t count, size_t size)
{
    void *memory = h5->status == BALE_OK ? calloc(count ? count : 1, size ? size : 1) : NULL;
    if (!memory && h5->status == BALE_OK)
        h5->status = bale_out_of_memory();
    return memory;
}

/* Turns off HDF5's error printer, of which each thread has its own. It can be read only through the version of the API
 * that set it. */
static void silence(bale_h5 *h5, bale_h5_printer *printer)
{
    bale_h5_check(h5, H5Eauto_is_v2(H5E_DEFAULT, &printer->is_version_2));
#ifndef H5_NO_DEPRECATED_SYMBOLS
    if (!printer->is_version_2)
        bale_h5_check(h5, H5Eget_auto1(&printer->print_version_1, &printer->data));
#endif
    if (printer->is_version_2)
        bale_h5_check(h5, H5Eget_auto2(H5E_DEFAULT, &printer->print, &printer->data));
    bale_h5_check(h5, H5Eset_auto2(H5E_DEFAULT, NULL, NULL));
}

static void restore(bale_h5 *h5, const bale_h5_printer *printer)
{
#ifndef H5_NO_DEPRECATED_SYMBOLS
    if (!printer->is_version_2)
        bale_h5_check(h5, H5Eset_auto1(printer->print_version_1, printer->data));
#endif
    if (printer->is_version_2)
        bale_h5_check(h5, H5Eset_auto2(H5E_DEFAULT, printer->print, printer->data));
}

static hid_t begin(bale_h5 *h5, const char *path, bale_file_store *store)
{
    *h5 = (bale_h5){H5I_INVALID_HID, path, .store = store, .driver = H5I_INVALID_HID};
    silence(h5, &h5->printer);
    const hid_t access = bale_h5_check(h5, H5Pcreate(H5P_FILE_ACCESS));
    h5->driver = bale_h5_check(h5, bale_register_driver());
    bale_h5_check(h5, H5Pset_driver(access, h5->driver, &store));
    /* The index of chunks takes many times more memory than HDF5 counts, and its cache would grow with the file. */
    H5AC_cache_config_t cache = {.version = H5AC__CURR_CACHE_CONFIG_VERSION};
    bale_h5_check(h5, H5Pget_mdc_config(access, &cache));
    cache.min_size = cache.initial_size = cache.max_size = 1 << 19;
    bale_h5_check(h5, H5Pset_mdc_config(access, &cache));
    return access;
}

bale_status bale_h5_write_to(bale_h5 *h5, const char *path, bale_file_store *store)
{
    const hid_t access = begin(h5, path, store);
    h5->is_reopened = store->size > 0;
    store->end = 0;
    /* A later low bound marks the file as in use, and a killed run's is then refused. ParaView lacks later formats. */
    bale_h5_check(h5, H5Pset_libver_bounds(access, H5F_LIBVER_V18, H5F_LIBVER_V110));
    /* With no chunk cache, rows go straight to the file. */
    bale_h5_check(h5, H5Pset_cache(access, 0, 0, 0, 0));
    const hid_t creation = bale_h5_check(h5, H5Pcreate(H5P_FILE_CREATE));
    bale_h5_check(h5, H5Pset_obj_track_times(creation, false));
    if (h5->status == BALE_OK)
        h5->file = bale_h5_check(h5, h5->is_reopened ? H5Fopen(path, H5F_ACC_RDWR, access)
                                                     : H5Fcreate(path, H5F_ACC_TRUNC, creation, access));
    bale_h5_release(h5, creation);
    bale_h5_release(h5, access);
    return h5->status;
}

bale_status bale_h5_open(bale_h5 *h5, const char *path)
{
    const hid_t access = begin(h5, path, NULL);
    char *real = realpath(path, NULL); /* which the files that it links to lie beside */
    if (!real && h5->status == BALE_OK)
        h5->status = bale_fail(BALE_EFILE, "cannot read %s: %s", path, strerror(errno));
    if (h5->status == BALE_OK)
        h5->file = bale_h5_check(h5, H5Fopen(real, H5F_ACC_RDONLY, access));
    free(real);
    bale_h5_release(h5, access);
    return h5->status;
}

bool bale_is_hdf5(const char *path)
{
    static const char signature[] = "\211HDF\r\n\032\n";
    enum { SIZE = sizeof signature - 1, SHORTEST_USER_BLOCK = 512 };
    struct stat status;
    const int descriptor = stat(path, &status) == 0 && S_ISREG(status.st_mode) ? open(path, O_RDONLY | O_CLOEXEC) : -1;
    if (descriptor < 0)
        return false;
    bool found = false;
    for (off_t at = 0; at < status.st_size && !found; at = at ? 2 * at : SHORTEST_USER_BLOCK) {
        char bytes[SIZE];
        found = pread(descriptor, bytes, SIZE, at) == SIZE && memcmp(bytes, signature, SIZE) == 0;
    }
    close(descriptor);
    return found;
}

bale_status bale_h5_flush(bale_h5 *h5)
{
    if (h5->status == BALE_OK)
        bale_h5_check(h5, H5Fflush(h5->file, H5F_SCOPE_LOCAL));
    return h5->status;
}

/* HDF5 may not be thread-safe, and one thread may read a grid while another writes a frame. */
static pthread_mutex_t library_lock = PTHREAD_MUTEX_INITIALIZER;

void bale_h5_enter(bale_h5 *h5)
{
    pthread_mutex_lock(&library_lock);
    silence(h5, &h5->thread_printer);
}

bale_status bale_h5_leave(bale_h5 *h5)
{
    restore(h5, &h5->thread_printer);
    const bale_status status = h5->status;
    if (status != BALE_OK && !*h5->failure)
        snprintf(h5->failure, sizeof h5->failure, "%s", bale_message());
    pthread_mutex_unlock(&library_lock);
    return status == BALE_OK ? BALE_OK : bale_fail(status, "%s", h5->failure);
}

bale_status bale_h5_close(bale_h5 *h5)
{
    /* HDF5 cannot close a file without flushing it, which would record frames that are not there. */
    if (h5->store && h5->status != BALE_OK)
        h5->store->error = ECANCELED;
    bale_h5_close_shards(h5);
    if (h5->file >= 0)
        bale_h5_check(h5, H5Fclose(h5->file));
    if (h5->driver >= 0)
        bale_h5_check(h5, H5FDunregister(h5->driver));
    restore(h5, &h5->printer);
    return h5->status;
}

bale_status bale_h5_close_after(bale_h5 *h5, bale_status status)
{
    const bale_outcome outcome = bale_keep_outcome(status);
    const bale_status closed = bale_h5_close(h5);
    return status == BALE_OK ? closed : bale_recall_outcome(&outcome);
}

#include "store/partial.h"

#include "base/memory.h"
#include "base/paths.h"
#include "store/hdf5/file_driver.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

enum { BYTES_BETWEEN_SYNCS = 16 * BALE_MEBIBYTE };

/* Another run may have ended, and removed it, since it was opened. */
static bool still_has_name(int descriptor, const char *path)
{
    struct stat opened;
    struct stat named;
    return fstat(descriptor, &opened) == 0 && stat(path, &named) == 0 && opened.st_ino == named.st_ino;
}

/* On a file of its own, since on NFS the lock that a reader's HDF5 takes on the data would collide with it. */
static bale_status lock(bale_partial *partial)
{
    const int descriptor = open(partial->lock_path, O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0666);
    if (descriptor < 0)
        return bale_write_failure(partial->path, errno);
    struct flock whole = {.l_type = F_WRLCK};
    const bool is_held =
        fcntl(descriptor, F_OFD_SETLK, &whole) != 0 && errno == EAGAIN; /* or there are no locks here */
    if (is_held || !still_has_name(descriptor, partial->lock_path)) {
        close(descriptor);
        return bale_fail(BALE_EFILE, "another run is writing %s", partial->path);
    }
    partial->lock = descriptor;
    return BALE_OK;
}

bale_status bale_partial_open(bale_partial *partial, const char *final_path, const char *input, bool may_exist,
                              bool can_resume)
{
    *partial = (bale_partial){bale_partial_path(final_path), -1, bale_path_with_ending(final_path, ".partial.lock"),
                              .lock = -1};
    if (!partial->path || !partial->lock_path)
        return bale_out_of_memory();
    BALE_TRY(bale_check_target(partial->path, input, true));
    BALE_TRY(bale_check_target(partial->lock_path, input, true));
    BALE_TRY(lock(partial));
    partial->descriptor = open(partial->path, O_RDWR | O_CREAT | O_CLOEXEC | (may_exist ? 0 : O_EXCL), 0666);
    if (partial->descriptor >= 0)
        return BALE_OK;
    if (errno != EEXIST)
        return bale_write_failure(partial->path, errno);
    return bale_fail(BALE_EFILE, "%s is from %s --force replaces it", partial->path,
                     can_resume ? bale_spell_options("a run that has not finished; --resume goes on with it, and")
                                : "a merge or a run that did not finish;");
}

static void wait_for_syncer(bale_partial *partial)
{
    if (partial->has_syncer)
        pthread_join(partial->syncer, NULL);
    partial->has_syncer = false;
}

void bale_partial_close(bale_partial *partial)
{
    wait_for_syncer(partial);
    if (partial->descriptor >= 0)
        close(partial->descriptor);
    if (partial->lock_path && partial->lock >= 0) {
        unlink(partial->lock_path);
        close(partial->lock);
    }
    free(partial->lock_path);
    free(partial->path);
}

bale_status bale_partial_reserve(bale_partial *partial, uint64_t size, uint64_t more)
{
    if (size + more <= partial->reserved)
        return BALE_OK;
    struct rlimit limit;
    if (getrlimit(RLIMIT_FSIZE, &limit) == 0 && size + more > limit.rlim_cur)
        return bale_write_failure(partial->path, EFBIG);
    /* Where space cannot be claimed ahead, the write itself reports a full disk. */
    if (fallocate(partial->descriptor, FALLOC_FL_KEEP_SIZE, (off_t)size, (off_t)more) != 0 &&
        (errno == ENOSPC || errno == EDQUOT || errno == EFBIG))
        return bale_write_failure(partial->path, errno);
    partial->reserved = size + more;
    return BALE_OK;
}

bale_status bale_partial_write(bale_partial *partial, uint64_t offset, const void *bytes, size_t count)
{
    const int error = bale_write_at(partial->descriptor, offset, bytes, count);
    bale_partial_note_written(partial, count);
    return error ? bale_write_failure(partial->path, error) : BALE_OK;
}

void bale_partial_note_written(bale_partial *partial, size_t count)
{
    const uint64_t written = __atomic_add_fetch(&partial->written, count, __ATOMIC_RELAXED);
    if (written / BYTES_BETWEEN_SYNCS != (written - count) / BYTES_BETWEEN_SYNCS)
        bale_partial_start_sync(partial);
}

static void *sync_data(void *context)
{
    bale_partial *partial = context;
    if (fdatasync(partial->descriptor) != 0)
        partial->sync_error = errno;
    return NULL;
}

/* Sending the pages is not enough, since a disk with a large cache, as in a cloud, keeps them there until a sync. */
void bale_partial_start_sync(bale_partial *partial)
{
    sync_file_range(partial->descriptor, 0, 0, SYNC_FILE_RANGE_WRITE); /* only advice */
    if (__atomic_test_and_set(&partial->is_starting_sync, __ATOMIC_ACQUIRE))
        return;
    if (!partial->has_syncer || pthread_tryjoin_np(partial->syncer, NULL) == 0)
        partial->has_syncer = pthread_create(&partial->syncer, NULL, sync_data, partial) == 0;
    __atomic_clear(&partial->is_starting_sync, __ATOMIC_RELEASE);
}

uint64_t bale_partial_size(const bale_partial *partial)
{
    return (uint64_t)BALE_MAX(lseek(partial->descriptor, 0, SEEK_END), 0);
}

bale_status bale_partial_resize(bale_partial *partial, uint64_t size)
{
    partial->reserved = 0; /* it gives back what was reserved beyond that */
    return ftruncate(partial->descriptor, (off_t)size) == 0 ? BALE_OK : bale_write_failure(partial->path, errno);
}

bale_status bale_partial_sync(bale_partial *partial)
{
    const int error = fsync(partial->descriptor) == 0 ? 0 : errno;
    wait_for_syncer(partial);
    return error || partial->sync_error ? bale_write_failure(partial->path, error ? error : partial->sync_error)
                                        : BALE_OK;
}

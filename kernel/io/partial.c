#include "io/partial.h"

#include "base/memory.h"
#include "base/paths.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

static bale_status write_failure(const char *path, int error)
{
    return bale_fail(BALE_EFILE, "cannot write %s: %s", path, strerror(error));
}

bale_status bale_partial_open(bale_partial *partial)
{
    static const char extension[] = ".vtkhdf";
    const char *final_path = partial->final_path;
    const size_t stem = strlen(final_path) - (bale_ends_with(final_path, extension) ? strlen(extension) : 0);
    partial->descriptor = -1;
    partial->path = bale_format("%.*s.partial%s", (int)stem, final_path, extension);
    if (!partial->path)
        return bale_out_of_memory();
    BALE_TRY(bale_check_target(final_path, partial->input, partial->force));
    BALE_TRY(bale_check_target(partial->path, partial->input, true));

    const int descriptor = open(partial->path, O_RDWR | O_CREAT | O_CLOEXEC | (partial->force ? 0 : O_EXCL), 0666);
    if (descriptor < 0 && errno == EEXIST)
        return bale_fail(BALE_EFILE, "%s is from a run that has not finished; --force replaces it", partial->path);
    if (descriptor < 0)
        return write_failure(partial->path, errno);
    /* Not the kind of lock that HDF5's readers heed. A file system with no locks gives another error. */
    struct flock lock = {.l_type = F_WRLCK};
    if (fcntl(descriptor, F_OFD_SETLK, &lock) != 0 && errno == EAGAIN) {
        close(descriptor);
        return bale_fail(BALE_EFILE, "another run is writing %s", partial->path);
    }
    partial->descriptor = descriptor;
    return BALE_OK;
}

void bale_partial_close(bale_partial *partial)
{
    if (partial->descriptor >= 0)
        close(partial->descriptor);
    free(partial->path);
}

bale_status bale_partial_reserve(bale_partial *partial, uint64_t size, uint64_t more)
{
    if (size + more <= partial->reserved)
        return BALE_OK;
    struct rlimit limit;
    if (getrlimit(RLIMIT_FSIZE, &limit) == 0 && size + more > limit.rlim_cur)
        return write_failure(partial->path, EFBIG);
    /* Where space cannot be claimed ahead, the write itself reports a full disk. */
    if (fallocate(partial->descriptor, FALLOC_FL_KEEP_SIZE, (off_t)size, (off_t)more) != 0 &&
        (errno == ENOSPC || errno == EDQUOT || errno == EFBIG))
        return write_failure(partial->path, errno);
    partial->reserved = size + more;
    return BALE_OK;
}

bale_status bale_partial_write(const bale_partial *partial, uint64_t offset, const void *bytes, size_t count)
{
    for (size_t done = 0; done < count;) {
        const ssize_t written =
            pwrite(partial->descriptor, (const char *)bytes + done, count - done, (off_t)(offset + done));
        if (written < 0 && errno != EINTR)
            return write_failure(partial->path, errno);
        done += (size_t)BALE_MAX(written, 0);
    }
    return BALE_OK;
}

void bale_partial_start_sync(const bale_partial *partial)
{
    sync_file_range(partial->descriptor, 0, 0, SYNC_FILE_RANGE_WRITE); /* only advice */
}

/* Makes a rename last. Some file systems cannot, and the file is whole either way. */
static void sync_folder_of(const char *path)
{
    char *folder = bale_folder_of(path);
    const int descriptor = folder ? open(folder, O_RDONLY | O_CLOEXEC) : -1;
    if (descriptor >= 0) {
        fsync(descriptor);
        close(descriptor);
    }
    free(folder);
}

bale_status bale_partial_publish(const bale_partial *partial)
{
    /* Truncating to the present size gives back what was reserved beyond it. */
    const off_t size = lseek(partial->descriptor, 0, SEEK_END);
    if (size < 0 || ftruncate(partial->descriptor, size) != 0 || fsync(partial->descriptor) != 0)
        return write_failure(partial->path, errno);
    BALE_TRY(bale_check_target(partial->final_path, partial->input, partial->force));
    if (rename(partial->path, partial->final_path) != 0)
        return write_failure(partial->final_path, errno);
    sync_folder_of(partial->final_path);
    return BALE_OK;
}

void bale_partial_discard(const bale_partial *partial, bool overwritten)
{
    if (partial->descriptor >= 0 && (overwritten || lseek(partial->descriptor, 0, SEEK_END) == 0))
        unlink(partial->path);
}

#include "io/archive.h"

#include "base/memory.h"
#include "base/paths.h"
#include "io/draft.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#define XXH_INLINE_ALL
#define XXH_NO_INLINE_HINTS 1 /* which GCC cannot follow under -Og */
#include <xxhash.h>

typedef struct {
    char words[16];
    uint64_t version;
} heading;

static const heading own_heading = {.words = "bale checkpoint"};

static char *draft_of(const char *path) { return bale_format("%s.new", path); }

static bale_status save(const char *draft, const char *path, uint64_t format, bale_carrier *carry, void *context)
{
    XXH3_state_t hash;
    bale_archive archive = {path, format, .out = fopen(draft, "we"), .hash = &hash};
    if (!archive.out)
        return bale_write_failure(path, errno);
    XXH3_64bits_reset(&hash);
    heading first = own_heading;
    first.version = format;
    BALE_CARRY(&archive, first);
    carry(&archive, context);
    uint64_t sum = XXH3_64bits_digest(&hash);
    BALE_CARRY(&archive, sum);
    BALE_TRY(bale_close_draft(archive.out, path, archive.status));
    return rename(draft, path) == 0 ? BALE_OK : bale_write_failure(path, errno);
}

bale_status bale_archive_save(const char *path, uint64_t format, bale_carrier *carry, void *context)
{
    char *draft = draft_of(path);
    if (!draft)
        return bale_out_of_memory();
    const bale_status status = save(draft, path, format, carry, context);
    if (status == BALE_OK)
        bale_sync_folder_of(path);
    else
        unlink(draft);
    free(draft);
    return status;
}

void bale_archive_remove(const char *path)
{
    char *draft = draft_of(path);
    if (draft)
        unlink(draft);
    free(draft);
    unlink(path);
}

bale_status bale_archive_open(bale_archive *archive, const char *path)
{
    *archive = (bale_archive){.path = path};
    const int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    const off_t size = descriptor < 0 ? -1 : lseek(descriptor, 0, SEEK_END);
    const char *bytes = size > 0 ? mmap(NULL, (size_t)size, PROT_READ, MAP_PRIVATE, descriptor, 0) : NULL;
    if (size < 0 || bytes == MAP_FAILED)
        archive->status = bale_fail(BALE_EFILE, "cannot read %s: %s", path, strerror(errno));
    else
        *archive = (bale_archive){path, .bytes = bytes, .size = (size_t)size};
    if (descriptor >= 0)
        close(descriptor);
    heading first = {0};
    uint64_t sum = 0;
    BALE_CARRY(archive, first);
    if (!archive->bytes ||
        !bale_archive_require(archive, memcmp(first.words, own_heading.words, sizeof first.words) == 0))
        return archive->status;
    archive->format = first.version;
    memcpy(&sum, archive->bytes + archive->size - sizeof sum, sizeof sum);
    if (bale_archive_require(archive, sum == XXH3_64bits(archive->bytes, archive->size - sizeof sum)) &&
        first.version > BALE_FORMAT_VERSION)
        archive->status = bale_fail(BALE_EFILE, "%s needs a later bale than %s", path, bale_version());
    return archive->status;
}

bale_status bale_archive_close(bale_archive *archive)
{
    if (archive->bytes)
        munmap((void *)archive->bytes, archive->size);
    archive->bytes = NULL;
    return archive->status;
}

bool bale_archive_require(bale_archive *archive, bool condition)
{
    if (!condition && archive->status == BALE_OK)
        archive->status =
            bale_fail(BALE_EFILE, "%s is damaged; --force in place of --resume starts afresh", archive->path);
    return archive->status == BALE_OK;
}

const char *bale_archive_take(bale_archive *archive, size_t size)
{
    if (!bale_archive_require(archive, size <= archive->size - archive->at))
        return NULL;
    archive->at += size;
    return archive->bytes + archive->at - size;
}

void bale_carry(bale_archive *archive, void *bytes, size_t size)
{
    if (size == 0 || archive->status != BALE_OK)
        return;
    if (bale_is_loading(archive)) {
        const char *saved = bale_archive_take(archive, size);
        if (saved)
            memcpy(bytes, saved, size);
        return;
    }
    XXH3_64bits_update(archive->hash, bytes, size);
    if (fwrite(bytes, size, 1, archive->out) != 1)
        archive->status = bale_write_failure(archive->path, errno);
}

#include "store/checkpoint/checkpoint.h"

#include "base/memory.h"
#include "base/paths.h"
#include "store/temporary_file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#define XXH_INLINE_ALL
#define XXH_NO_INLINE_HINTS 1 /* which GCC cannot follow under -Og */
#include <xxhash.h>

typedef struct {
    char magic[16];
    uint64_t version;
} file_header;

static const file_header own_header = {"bale checkpoint", BALE_FORMAT_VERSION};

typedef struct {
    uint32_t name_size, version;
    uint64_t size;
} record_header;

static char *temporary_of(const char *path) { return bale_format("%s.new", path); }

static bale_status save(const char *temporary, const char *path, bale_serializer *serialize, void *context)
{
    XXH3_state_t hash;
    bale_checkpoint checkpoint = {path, .out = fopen(temporary, "we"), .hash = &hash};
    if (!checkpoint.out)
        return bale_write_failure(path, errno);
    XXH3_64bits_reset(&hash);
    bale_record_bytes(&checkpoint, (void *)&own_header, sizeof own_header);
    serialize(&checkpoint, context);
    uint64_t sum = XXH3_64bits_digest(&hash);
    bale_record_bytes(&checkpoint, &sum, sizeof sum);
    BALE_TRY(bale_close_temporary(checkpoint.out, path, checkpoint.status));
    return rename(temporary, path) == 0 ? BALE_OK : bale_write_failure(path, errno);
}

bale_status bale_checkpoint_save(const char *path, bale_serializer *serialize, void *context)
{
    char *temporary = temporary_of(path);
    if (!temporary)
        return bale_out_of_memory();
    const bale_status status = save(temporary, path, serialize, context);
    if (status == BALE_OK)
        bale_sync_folder_of(path);
    else
        unlink(temporary);
    free(temporary);
    return status;
}

void bale_checkpoint_remove(const char *path)
{
    char *temporary = temporary_of(path);
    if (temporary)
        unlink(temporary);
    free(temporary);
    unlink(path);
}

static void check_version(bale_checkpoint *checkpoint, uint64_t saved, uint64_t known)
{
    if (saved > known && checkpoint->status == BALE_OK)
        checkpoint->status =
            bale_fail(BALE_ECHECKPOINT, "%s needs a later bale than %s", checkpoint->path, bale_version());
}

bale_status bale_checkpoint_open(bale_checkpoint *checkpoint, const char *path)
{
    *checkpoint = (bale_checkpoint){.path = path};
    const int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    const off_t size = descriptor < 0 ? -1 : lseek(descriptor, 0, SEEK_END);
    const char *bytes = size > 0 ? mmap(NULL, (size_t)size, PROT_READ, MAP_PRIVATE, descriptor, 0) : NULL;
    if (size < 0 || bytes == MAP_FAILED)
        checkpoint->status = bale_fail(BALE_EFILE, "cannot read %s: %s", path, strerror(errno));
    else
        *checkpoint = (bale_checkpoint){path, .bytes = bytes, .size = (size_t)size, .record_end = (size_t)size};
    if (descriptor >= 0)
        close(descriptor);
    file_header first = {0};
    uint64_t sum = 0;
    bale_record_bytes(checkpoint, &first, sizeof first);
    if (!checkpoint->bytes ||
        !bale_checkpoint_require(checkpoint, memcmp(first.magic, own_header.magic, sizeof first.magic) == 0))
        return checkpoint->status;
    memcpy(&sum, checkpoint->bytes + checkpoint->size - sizeof sum, sizeof sum);
    bale_checkpoint_require(checkpoint, sum == XXH3_64bits(checkpoint->bytes, checkpoint->size - sizeof sum));
    check_version(checkpoint, first.version, BALE_FORMAT_VERSION);
    if (first.version == 1)
        bale_open_format_1(checkpoint);
    return checkpoint->status;
}

bale_status bale_checkpoint_close(bale_checkpoint *checkpoint)
{
    if (checkpoint->bytes)
        munmap((void *)checkpoint->bytes, checkpoint->size);
    checkpoint->bytes = NULL;
    return checkpoint->status;
}

bool bale_checkpoint_require(bale_checkpoint *checkpoint, bool condition)
{
    if (!condition && checkpoint->status == BALE_OK)
        checkpoint->status =
            bale_fail(BALE_ECHECKPOINT, "%s is damaged; --force in place of --resume starts afresh", checkpoint->path);
    return checkpoint->status == BALE_OK;
}

void bale_record_bytes(bale_checkpoint *checkpoint, void *bytes, size_t size)
{
    if (size == 0 || checkpoint->status != BALE_OK)
        return;
    if (!bale_is_loading(checkpoint)) {
        XXH3_64bits_update(checkpoint->hash, bytes, size);
        if (fwrite(bytes, size, 1, checkpoint->out) != 1)
            checkpoint->status = bale_write_failure(checkpoint->path, errno);
    } else if (bale_checkpoint_require(checkpoint, size <= checkpoint->record_end - checkpoint->at)) {
        memcpy(bytes, checkpoint->bytes + checkpoint->at, size);
        checkpoint->at += size;
    }
}

void bale_begin_group(bale_checkpoint *checkpoint, const char *group, unsigned version)
{
    snprintf(checkpoint->group.text, sizeof checkpoint->group.text, "%s", group);
    checkpoint->version = version;
}

bale_phrase bale_numbered(const char *name, size_t number)
{
    bale_phrase phrase;
    snprintf(phrase.text, sizeof phrase.text, "%s %zu", name, number);
    return phrase;
}

/* It searches on from the last record and wraps around, since most are loaded in the order in which they were saved. */
static void seek(bale_checkpoint *checkpoint, const char *name)
{
    const size_t end = checkpoint->size - sizeof(uint64_t);
    for (int rounds = 0; bale_checkpoint_require(checkpoint, rounds < 2);) {
        const bool starts_again = checkpoint->record_end >= end;
        rounds += starts_again;
        checkpoint->at = starts_again ? sizeof(file_header) : checkpoint->record_end;
        checkpoint->record_end = checkpoint->size;
        record_header found = {0};
        bale_record_bytes(checkpoint, &found, sizeof found);
        const size_t left = checkpoint->size - checkpoint->at;
        if (!bale_checkpoint_require(checkpoint, found.name_size <= left && found.size <= left - found.name_size))
            return;
        const char *own_name = checkpoint->bytes + checkpoint->at;
        checkpoint->at += found.name_size;
        checkpoint->record_end = checkpoint->at + found.size;
        if (found.name_size == strlen(name) && memcmp(own_name, name, found.name_size) == 0) {
            check_version(checkpoint, found.version, checkpoint->version);
            return;
        }
    }
}

bool bale_begin_record(bale_checkpoint *checkpoint, const char *name, size_t size)
{
    char path[2 * sizeof(bale_phrase)];
    snprintf(path, sizeof path, "%s/%s", checkpoint->group.text, name);
    if (checkpoint->is_format_1)
        return bale_seek_in_format_1(checkpoint, path);
    if (bale_is_loading(checkpoint)) {
        seek(checkpoint, path);
    } else {
        bale_record_bytes(checkpoint, &(record_header){(uint32_t)strlen(path), checkpoint->version, size},
                          sizeof(record_header));
        bale_record_bytes(checkpoint, path, strlen(path));
    }
    return checkpoint->status == BALE_OK;
}

void bale_record(bale_checkpoint *checkpoint, const char *name, void *bytes, size_t size)
{
    if (bale_begin_record(checkpoint, name, size))
        bale_record_bytes(checkpoint, bytes, size);
    bale_checkpoint_require(checkpoint, checkpoint->is_format_1 || checkpoint->at == checkpoint->record_end);
}

enum { WORDS_PER_PIECE = 512 };

static bool is_empty(const uint64_t *words, size_t count)
{
    return words[0] == 0 && memcmp(words, words + 1, (count - 1) * sizeof *words) == 0;
}

/* Each piece that is not all zeros follows the index of its first word. */
void bale_record_sparse(bale_checkpoint *checkpoint, const char *name, uint64_t *words, size_t count)
{
    const bool is_saving = !bale_is_loading(checkpoint);
    size_t size = 0;
    for (size_t first = 0; is_saving && first < count; first += WORDS_PER_PIECE) {
        const size_t length = BALE_MIN(count - first, WORDS_PER_PIECE);
        size += is_empty(words + first, length) ? 0 : (1 + length) * sizeof *words;
    }
    bale_begin_record(checkpoint, name, size);
    for (uint64_t first = 0; is_saving ? first < count : checkpoint->at < checkpoint->record_end;
         first += WORDS_PER_PIECE) {
        if (is_saving && is_empty(words + first, BALE_MIN(count - first, WORDS_PER_PIECE)))
            continue;
        bale_record_bytes(checkpoint, &first, sizeof first);
        if (!bale_checkpoint_require(checkpoint, first < count))
            return;
        bale_record_bytes(checkpoint, words + first, BALE_MIN(count - first, WORDS_PER_PIECE) * sizeof *words);
    }
}

void bale_record_structs(bale_checkpoint *checkpoint, const bale_struct_array *array)
{
    if (checkpoint->is_format_1) {
        bale_load_structs_of_format_1(checkpoint, array);
        return;
    }
    bale_begin_group(checkpoint, array->name, array->version);
    for (const bale_member *member = array->members; member->name; member++) {
        bale_begin_record(checkpoint, member->name, array->count * member->size);
        for (size_t i = 0; i < array->count; i++)
            bale_record_bytes(checkpoint, (char *)array->first + i * array->size + member->offset, member->size);
        bale_checkpoint_require(checkpoint, checkpoint->at == checkpoint->record_end);
    }
}

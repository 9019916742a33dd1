/* /bale: how a file was made. One table serves for writing it, reading it and comparing two runs. */
#ifndef BALE_STORE_PROVENANCE_H
#define BALE_STORE_PROVENANCE_H

#include "store/hdf5/h5.h"

#include <bale/file.h>

typedef enum {
    BALE_ATTRIBUTE_COUNT,
    BALE_ATTRIBUTE_WORD,
    BALE_ATTRIBUTE_REAL,
    BALE_ATTRIBUTE_FLAG,
    BALE_ATTRIBUTE_TEXT,
    BALE_ATTRIBUTE_DOCUMENT
} bale_attribute_type;

enum {
    BALE_AT_THE_END = 1, /* only the end of a run gives its value */
    BALE_SINCE_FORMAT_2 = 2,
    BALE_UNLESS_ZERO = 4 /* numbers that are stored, and are in the identity, only then */
};

/* A member of bale_file_info. A count is an int64_t and a word a uint64_t. A document is a text in a dataset. */
typedef struct {
    const char *name;
    size_t offset, size;
    bale_attribute_type type;
    unsigned traits;
    const char *setting; /* its key in the run's identity, if it is part of that */
} bale_attribute;

#define BALE_ATTRIBUTE_AS(name, member, type, traits, setting) \
    { \
        name, offsetof(bale_file_info, member), sizeof((bale_file_info *)0)->member, BALE_ATTRIBUTE_##type, traits, \
            setting \
    }
#define BALE_ATTRIBUTE(member, ...) BALE_ATTRIBUTE_AS(#member, member, __VA_ARGS__)

/* What /bale has for one kind of file. */
typedef struct {
    const char *name;
    const bale_attribute *attributes; /* beside those of every file, up to one with no name */
    int64_t checksum_block;
    const char *automatic_fields; /* joined by commas: those that the model decides, which are not in the identity */
    void (*read_more)(bale_h5 *h5, bale_file_info *info); /* or NULL */
} bale_schema;

/* NULL past the last. kinds/kinds.c has it. */
const bale_schema *bale_schema_of(bale_file_kind kind);

/* The next that such a file has, from the first if `attribute` is NULL. NULL at the end. */
const bale_attribute *bale_next_attribute(const bale_file_info *info, const bale_attribute *attribute);

static inline void *bale_attribute_in(const bale_file_info *info, const bale_attribute *attribute)
{
    return (char *)info + attribute->offset;
}

/* Whether it is one that is left out, since it is all zeros. */
bool bale_is_left_out(const bale_file_info *info, const bale_attribute *attribute);

/* For an info that has been put together: it fails if memory ran out for any of its texts. */
bale_status bale_check_info(const bale_file_info *info);

/* It is not yet complete, and has a digest of 0. */
void bale_put_provenance(bale_h5 *h5, const bale_file_info *info);
void bale_set_digest(bale_h5 *h5, uint64_t digest);

/* Sets what only the end of a run can say, and seals the file. */
void bale_complete_file(bale_h5 *h5, const bale_file_info *info, uint64_t digest);

/* As bale_file_read_info, without looking for shards. */
bale_status bale_read_provenance(const char *path, bale_file_info **info);

uint64_t bale_digest_of(const bale_file_info *info);

/* These refuse a file whose run has not finished, and a swarm's that has no turtles to read. */
bale_status bale_check_finished(const char *path, const bale_file_info *info);
bale_status bale_check_has_frames(const char *path, const bale_file_info *info);

#endif

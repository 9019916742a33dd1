/* /bale: how a file was made. One table serves for writing it, reading it and comparing two runs. */
#ifndef BALE_IO_PROVENANCE_H
#define BALE_IO_PROVENANCE_H

#include "io/h5.h"

#include <bale/file.h>

typedef enum {
    BALE_FACT_COUNT,
    BALE_FACT_WORD,
    BALE_FACT_REAL,
    BALE_FACT_FLAG,
    BALE_FACT_TEXT,
    BALE_FACT_DOCUMENT
} bale_fact_type;

/* A member of bale_file_info. A document is a text that is stored as a dataset. */
typedef struct {
    const char *name;
    size_t offset, size;
    bale_fact_type type;
    unsigned traits;
    const char *setting; /* what its user calls it, if two runs that differ in it are different runs */
} bale_fact;

/* The next that such a file has, from the first if `fact` is NULL. NULL at the end. */
const bale_fact *bale_next_fact(const bale_file_info *info, const bale_fact *fact);

static inline void *bale_fact_in(const bale_file_info *info, const bale_fact *fact)
{
    return (char *)info + fact->offset;
}

/* Of one that has been put together: it fails if a text is NULL. */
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

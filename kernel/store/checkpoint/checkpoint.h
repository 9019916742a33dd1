/* A checkpoint is a list of named records. One function both saves a thing and loads it, by naming each of its members
 * in turn, so the two cannot drift apart:
 *
 *     bale_begin_group(checkpoint, "ifs", 1);
 *     BALE_RECORD(checkpoint, "next_round", shard->next_round);
 *
 * A group's version is raised when the meaning of its records changes. As with HDF5, the first failure is kept, and
 * calls that follow it do nothing. docs/file-format.md has the layout. */
#ifndef BALE_STORE_CHECKPOINT_CHECKPOINT_H
#define BALE_STORE_CHECKPOINT_CHECKPOINT_H

#include "base/members.h"
#include "base/status.h"
#include "base/text.h"

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

enum { BALE_FORMAT_VERSION = 2 }; /* of files and checkpoints */

typedef struct {
    const char *path;
    bale_status status;
    bale_phrase group;
    unsigned version;

    /* While saving. */
    FILE *out;
    void *hash;

    /* While loading. */
    const char *bytes;
    size_t size, at, record_end;
    bool is_format_1;
    size_t prepass_at, prepass_end; /* in format 1 */
} bale_checkpoint;

typedef void bale_serializer(bale_checkpoint *checkpoint, void *context);

/* Replaces the file only once the new one is on the disk. The caller keeps out other writers. */
bale_status bale_checkpoint_save(const char *path, bale_serializer *serialize, void *context);
void bale_checkpoint_remove(const char *path);

/* Checks the whole file first. Close it even if this fails; closing it twice is harmless. */
bale_status bale_checkpoint_open(bale_checkpoint *checkpoint, const char *path);
bale_status bale_checkpoint_close(bale_checkpoint *checkpoint);

static inline bool bale_is_loading(const bale_checkpoint *checkpoint) { return !checkpoint->out; }

/* For what has been loaded. Returns whether all is still well. */
bool bale_checkpoint_require(bale_checkpoint *checkpoint, bool condition);

/* The records that follow are called GROUP/NAME. */
void bale_begin_group(bale_checkpoint *checkpoint, const char *group, unsigned version);

/* "column 3" */
bale_phrase bale_numbered(const char *name, size_t number);

/* Saves or loads one record. If a checkpoint of format 1 lacks it, the bytes stay as they are. */
void bale_record(bale_checkpoint *checkpoint, const char *name, void *bytes, size_t size);
#define BALE_RECORD(checkpoint, name, thing) bale_record((checkpoint), (name), &(thing), sizeof(thing))

/* For words that are mostly zeros, and all zeros before they are loaded. */
void bale_record_sparse(bale_checkpoint *checkpoint, const char *name, uint64_t *words, size_t count);

/* A record in pieces. The size counts only for saving. Returns whether the pieces may follow. */
bool bale_begin_record(bale_checkpoint *checkpoint, const char *name, size_t size);
void bale_record_bytes(bale_checkpoint *checkpoint, void *bytes, size_t size);

/* A group, with a record for each member. */
void bale_record_structs(bale_checkpoint *checkpoint, const bale_struct_array *array);

/* format1.c reads the checkpoints of bale 0.1. The identity is the caller's to free, or NULL on failure. */
void bale_open_format_1(bale_checkpoint *checkpoint);
bool bale_seek_in_format_1(bale_checkpoint *checkpoint, const char *name);
void bale_load_structs_of_format_1(bale_checkpoint *checkpoint, const bale_struct_array *array);
char *bale_identity_in_format_1(bale_checkpoint *checkpoint);

#endif

/* Builds C text with the system's compiler, keeps the result in the user's cache, and loads it.
 *
 * An entry is named by a hash of the text, of the headers that go before it, and of the flags. It is a shared library
 * packed with gzip, whose checksum shows any damage before a byte of it is run. It gets its name only once it is whole,
 * and a lock lets only one of the processes that want it build it. */
#ifndef BALE_IR_COMPILER_H
#define BALE_IR_COMPILER_H

#include "base/status.h"
#include "simd/backend.h"

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

typedef struct {
    /* Set by the owner. The text defines one symbol, which it calls EXPORTED. */
    const char *text;
    bale_backend backend;
    bale_precision precision;

    uint64_t hash;
    char *flags, *folder, *entry;
    ino_t rejected; /* the file that could not be loaded, which a new entry is to replace */
    void *library;
    int descriptor; /* of the library, which lies in memory */
} bale_compilation;

/* Finds its place in the cache. Free it even if this fails. */
bale_status bale_compilation_prepare(bale_compilation *compilation);
void bale_compilation_free(bale_compilation *compilation);

/* The address of the symbol, or NULL if the cache has no sound entry yet. */
const void *bale_compilation_load(bale_compilation *compilation);

/* Builds the entry, or waits for another process that does. It answers an interrupt. */
bale_status bale_compilation_build(const bale_compilation *compilation);

/* Starts a compiler, which goes on even if this process ends, so that the next run finds its work. Returns false, to
 * be asked again, if too many are running. */
bool bale_compilation_start(const bale_compilation *compilation, bool only_when_idle);

#endif

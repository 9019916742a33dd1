/* Text that has been put together from a source, and knows where each of its bytes came from. */
#ifndef BALE_LANG_TRACED_H
#define BALE_LANG_TRACED_H

#include "base/memory.h"
#include "base/source.h"
#include "lang/excerpt.h"

#include <stdlib.h>

typedef struct {
    char *text;
    uint32_t *origins;
    size_t length;
} bale_traced;

static inline bale_status bale_traced_add(bale_traced *traced, char byte, size_t origin)
{
    size_t length = traced->length;
    BALE_APPEND(traced->origins, length, (uint32_t)origin);
    BALE_APPEND(traced->text, traced->length, byte);
    return BALE_OK;
}

static inline void bale_traced_free(bale_traced *traced)
{
    free(traced->text);
    free(traced->origins);
}

/* Where bytes [from, to) of it stand in the source. */
static inline bale_span bale_traced_span(const bale_traced *traced, const char *from, const char *to)
{
    const uint32_t first = traced->origins[from - traced->text];
    const uint32_t last = to > from ? traced->origins[to - 1 - traced->text] : first;
    return (bale_span){first, last >= first ? last + 1 - first : 1};
}

#endif

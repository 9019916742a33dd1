/* Text that has been put together from a source, and knows where each of its bytes came from. */
#ifndef BALE_LANG_TRACED_H
#define BALE_LANG_TRACED_H

#include "base/source.h"
#include "lang/excerpt.h"

typedef struct {
    char *text;
    uint32_t *origins;
    size_t length;
} bale_traced;

bale_status bale_traced_add(bale_traced *traced, char byte, size_t origin);
void bale_traced_free(bale_traced *traced);

/* Where bytes [from, to) of it stand in the source. */
bale_span bale_traced_span(const bale_traced *traced, const char *from, const char *to);

#endif

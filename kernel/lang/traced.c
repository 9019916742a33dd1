#include "lang/traced.h"

#include "base/memory.h"

#include <stdlib.h>

bale_status bale_traced_add(bale_traced *traced, char byte, size_t origin)
{
    size_t length = traced->length;
    BALE_APPEND(traced->origins, length, (uint32_t)origin);
    BALE_APPEND(traced->text, traced->length, byte);
    return BALE_OK;
}

void bale_traced_free(bale_traced *traced)
{
    free(traced->text);
    free(traced->origins);
}

bale_span bale_traced_span(const bale_traced *traced, const char *from, const char *to)
{
    const uint32_t first = traced->origins[from - traced->text];
    const uint32_t last = to > from ? traced->origins[to - 1 - traced->text] : first;
    return (bale_span){first, last >= first ? last + 1 - first : 1};
}

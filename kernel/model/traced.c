#include "model/traced.h"

#include "base/memory.h"

#include <stdlib.h>
#include <string.h>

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

bool bale_has_word(const char *at)
{
    for (; *at && *at != '\n'; at++)
        if (strspn(at, "abcdefghijklmnopqrstuvwxyz") >= 3 && strspn(at, "fg") < 3)
            return true;
    return false;
}

char bale_scanner_peek(bale_scanner *s)
{
    while (s->at < s->end && strchr(" \t\n\f\v", *s->at))
        s->at++;
    if (s->at == s->end)
        return '\0';
    return *s->at;
}

bool bale_scanner_accept(bale_scanner *s, const char *sign)
{
    const size_t length = strlen(sign);
    const bool found = bale_scanner_peek(s) && (size_t)(s->end - s->at) >= length && memcmp(s->at, sign, length) == 0;
    s->at += found ? length : 0;
    return found;
}

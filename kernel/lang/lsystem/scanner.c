/* Moving through the text. */
#include "lang/lsystem/scanner.h"

char bale_scanner_peek(bale_scanner *s)
{
    while (s->at < s->end) {
        if (bale_is_one_of(*s->at, BALE_BLANKS "\n"))
            s->at++;
        else if (s->in_block && bale_starts_with(s->at, "//"))
            s->at = bale_line_end(s->at);
        else
            return *s->at;
    }
    s->at = s->end;
    return '\0';
}

bale_excerpt bale_scanner_peek_name(bale_scanner *s)
{
    const bool has_more = bale_scanner_peek(s);
    return has_more ? bale_name_at(s->at) : (bale_excerpt){s->at, 0};
}

bool bale_scanner_accept(bale_scanner *s, const char *sign)
{
    const size_t length = strlen(sign);
    const bool found = bale_scanner_peek(s) == *sign && (size_t)(s->end - s->at) >= length &&
                       memcmp(s->at, sign, length) == 0 && bale_name_at(s->at).length <= length;
    s->at += found ? length : 0;
    return found;
}

bale_status bale_scanner_expect(bale_scanner *s, const char *sign)
{
    return bale_scanner_accept(s, sign) ? BALE_OK : bale_scanner_fail(s, s->at, s->at, "expected '%s'", sign);
}

bale_status bale_scanner_expect_end(bale_scanner *s)
{
    return bale_scanner_peek(s) ? bale_scanner_fail(s, s->at, s->at, "expected the end of the line") : BALE_OK;
}

bale_status bale_scanner_descend(bale_scanner *s)
{
    if (++s->nesting > BALE_MAX_NESTING)
        return bale_scanner_fail(s, s->at, s->at, "this is nested more than %d deep", BALE_MAX_NESTING);
    return BALE_OK;
}

uint32_t bale_scanner_take_sites(bale_scanner *s)
{
    s->sites += BALE_SITES_PER_DRAW;
    return s->sites - BALE_SITES_PER_DRAW;
}

/* Takes the comments out of a model, and puts plain signs for those of text pasted from a book or a web page. */
#include "lang/lsystem/preprocessor.h"

#include "base/memory.h"

#define LONG_DASH "\xE2\x80\x94"

typedef struct {
    const char *pasted, *plain;
} stand_in;

static const stand_in stand_ins[] = {
    {"\xE2\x86\x92", "-->"}, {"\xE2\x9F\xB6", "-->"}, {BALE_MINUS_SIGN, "-"}, {"\xE2\x80\x90", "-"},
    {"\xE2\x80\x91", "-"},   {"\xE2\x80\x93", "-"},   {LONG_DASH ">", "-->"}, {"\xE2\x87\x92", "-->"},
    {"\xE2\x86\xA6", "-->"}, {"\xEF\xB9\xA3", "-"},   {"\xE2\x88\xA7", "^"},  {"\xE2\x80\x99", "'"},
    {"\xE2\x80\xB2", "'"},   {"\xE2\x88\x97", "*"},   {"\xC3\x97", "*"},      {"\xE2\x8B\x85", "*"},
    {"\xC2\xB7", "*"},       {"\xE2\x89\xA4", "<="},  {"\xE2\x89\xA5", ">="}, {"\xE2\x89\xA0", "!="},
    {"\xC2\xB0", " "},       {"\xE2\x97\xA6", " "},   {"\xC2\xA0", " "}};

static const stand_in *find_stand_in(const char *at)
{
    for (size_t i = 0; (*at & 0x80) && i < BALE_COUNT_OF(stand_ins); i++)
        if (bale_starts_with(at, stand_ins[i].pasted))
            return &stand_ins[i];
    return NULL;
}

bool bale_starts_logo_comment(const char *at)
{
    const char *next = bale_skip_blanks(at + 1);
    return next > at + 1 && !bale_is_one_of(*next, "[]{}+-&^/\\|!#;,.$%@~<>:\n");
}

/* After a statement, these signs are symbols too, unless words follow. */
static bool starts_comment(const char *at, bale_dialect dialect)
{
    if (dialect == BALE_DIALECT_LOGO)
        return *at == '#' && bale_starts_logo_comment(at);
    return (*at == '#' ? bale_is_one_of(at[1], BALE_BLANKS) : bale_starts_with(at, "//")) && bale_has_word(at);
}

static bale_status add_signs(bale_traced *plain, const char *signs, size_t origin)
{
    for (; *signs; signs++)
        BALE_TRY(bale_traced_add(plain, *signs, origin));
    return BALE_OK;
}

bale_status bale_clean_text(const bale_source *source, bale_dialect dialect, bale_traced *plain)
{
    bool line_has_text = false; /* a # that starts a line may be a directive */
    bool in_comment = false;    /* which takes a whole line, and is left for later */
    const char *at = source->text;
    while (*at) {
        const size_t origin = (size_t)(at - source->text);
        const stand_in *sign = find_stand_in(at);
        if (sign) {
            BALE_TRY(add_signs(plain, sign->plain, origin));
            at += strlen(sign->pasted);
        } else if (at[0] == '/' && at[1] == '*') {
            const char *close = strstr(at + 2, "*/");
            if (!close)
                return bale_source_fail(source, ((bale_span){(uint32_t)origin, 2}), "this comment is never closed");
            BALE_TRY(bale_traced_add(plain, '\f', origin)); /* blank, but no indent */
            at = close + 2;
        } else if (bale_starts_with(at, LONG_DASH) && !in_comment) {
            return bale_source_fail(source, ((bale_span){(uint32_t)origin, sizeof LONG_DASH - 1}),
                                    "an editor may have made this long dash of one '-' or of two; type those");
        } else if (line_has_text && !in_comment && bale_is_one_of(at[-1], BALE_BLANKS) && starts_comment(at, dialect)) {
            at = bale_line_end(at);
        } else {
            in_comment =
                line_has_text ? in_comment && *at != '\n' : bale_starts_with(at, "//") || bale_starts_with(at, "# ");
            line_has_text = *at != '\n' && (line_has_text || !bale_is_one_of(*at, BALE_BLANKS));
            BALE_TRY(bale_traced_add(plain, *at++, origin));
        }
    }
    return bale_traced_add(plain, '\0', (size_t)(at - source->text));
}

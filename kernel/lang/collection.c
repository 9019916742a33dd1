#include "lang/collection.h"

#include "base/memory.h"
#include "base/text.h"
#include "lang/excerpt.h"

#include <string.h>

enum { NAME_LENGTH = 18 };

void bale_blank_pasted_spaces(char *text)
{
    while ((text = strstr(text, "\xC2\xA0")))
        text[0] = text[1] = ' ';
}

const char *bale_text_end(const char *at)
{
    while (*at && *at != ';' && *at != '\n' && (*at != '}' || !strchr(BALE_BLANKS ";}\n", at[1])))
        at++;
    return at;
}

bool bale_next_entry(const char **at, bale_entry *found)
{
    while (**at) {
        const char *name = *at + strspn(*at, BALE_BLANKS);
        const char *brace = name + strcspn(name, "{;\n");
        if (*brace != '{') {
            *at = bale_next_line(brace);
            continue;
        }
        *found = (bale_entry){name, brace + 1, strcspn(name, BALE_BLANKS "([;{")};
        const char *close = bale_text_end(brace);
        while (*close && *close != '}')
            close = bale_text_end(bale_next_line(close));
        *at = bale_next_line(close);
        if (found->length > 0 && !bale_same_word(name, found->length, "comment"))
            return true;
    }
    return false;
}

static bool is_named(bale_entry e, const char *name)
{
    const size_t length = BALE_MIN(e.length, NAME_LENGTH);
    size_t same = 0;
    while (same < length && bale_lower(e.name[same]) == bale_lower(name[same]))
        same++;
    return same == length && (length == NAME_LENGTH || !name[length]);
}

static bale_status refuse_choice(const bale_source *source, const bale_grammar_options *options, size_t count)
{
    const char *file = source->name;
    const char *wanted = options->entry ? options->entry : "";
    bale_spelling spelling = bale_spelling_of(wanted, strlen(wanted));
    bale_phrase hint = {"; with no entry named, bale lists them"};
    bale_entry e;
    for (const char *at = source->text; bale_next_entry(&at, &e);) {
        char name[4 * NAME_LENGTH] = "";
        memcpy(name, e.name, BALE_MIN(e.length, sizeof name - 1));
        if (!options->entry && options->list_entry)
            options->list_entry(options->context, name);
        spelling.nearest = NULL;
        bale_spelling_offer(&spelling, name);
        hint = spelling.nearest ? bale_spelling_hint(&spelling) : hint;
    }
    if (options->entry)
        return bale_fail(BALE_EARGUMENT, "%s has no entry '%s'%s", file, wanted, hint.text);
    return bale_fail(BALE_EARGUMENT, "%s has %zu entries; choose one with --entry", file, count);
}

bale_status bale_choose_entry(const bale_source *source, const bale_grammar_options *options, bale_entry *chosen)
{
    size_t count = 0;
    for (const char *at = source->text; bale_next_entry(&at, chosen); count++)
        if (options->entry && is_named(*chosen, options->entry))
            return BALE_OK;
    if (count == 0)
        return bale_source_fail(source, (bale_span){0}, "there is no entry, such as  Name { ... }");
    if (count > 1 || options->entry)
        return refuse_choice(source, options, count);
    bale_next_entry(&(const char *){source->text}, chosen);
    return BALE_OK;
}

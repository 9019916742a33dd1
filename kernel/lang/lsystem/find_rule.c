/* Where a rule starts and ends on a line, in the ways that books and web pages write one. */
#include "lang/lsystem/reader.h"

#include "base/text.h"

/* The parenthesis that closes the one at `open`, or NULL. */
static const char *closing(const char *open)
{
    int depth = 0;
    for (const char *at = open; *at && *at != '\n'; at++) {
        depth += (*at == '(') - (*at == ')');
        if (depth == 0)
            return at;
    }
    return NULL;
}

const char *bale_skip_rule_label(const char *line)
{
    const size_t letters = strspn(line, BALE_LETTERS);
    const bool is_named = bale_excerpt_is_among((bale_excerpt){line, letters}, (const char *[]){"p", "r", "rule"}, 3);
    const char *number = is_named && letters > 1 ? bale_skip_blanks(line + letters) : line + letters;
    const char *after = number + strspn(number, BALE_DIGITS);
    if (after == number)
        return line;
    if (is_named && bale_is_one_of(*bale_skip_blanks(after), ":="))
        return bale_skip_blanks(bale_skip_blanks(after) + 1);
    const bool is_counted = letters == 0 && bale_is_one_of(*after, ".)") && bale_is_one_of(after[1], BALE_BLANKS);
    return is_counted && *bale_skip_blanks(after + 1) != '-' ? bale_skip_blanks(after + 1) : line;
}

const char *bale_equals_arrow(const char *line)
{
    const char *after = line + (*line && *line != '\n' ? bale_utf8_length(line) : 0);
    if (after > line && *after == '(' && closing(after))
        after = closing(after) + 1;
    const char *sign = bale_skip_blanks(after);
    return after > line && *sign == '=' && sign[1] != '=' && !bale_is_header(line) ? sign : NULL;
}

const char *bale_unwrap_rule(const char **start)
{
    const char *close = **start == '(' ? closing(*start) : NULL;
    *start = close ? bale_skip_blanks(*start + 1) : *start;
    return close;
}

const char *bale_rule_separator(const char *successor)
{
    const char *separator = NULL;
    int depth = 0;
    for (const char *at = successor; *at && *at != '\n'; at++) {
        if (depth == 0 && bale_is_one_of(*at, ",;")) {
            separator = at;
            if (bale_equals_arrow(bale_skip_rule_label(bale_skip_blanks(at + 1))))
                return separator;
        }
        if (depth == 0 && bale_starts_with(at, "->"))
            return separator ? separator : at;
        depth += (*at == '(') - (*at == ')');
    }
    return NULL;
}

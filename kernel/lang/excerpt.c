#include "lang/excerpt.h"

#include "base/text.h"

bool bale_excerpt_is_among(bale_excerpt excerpt, const char *const *words, size_t count)
{
    while (count > 0 && !bale_same_word(excerpt.text, excerpt.length, words[count - 1]))
        count--;
    return count > 0;
}

bale_excerpt bale_name_at(const char *at)
{
    return (bale_excerpt){at, bale_is_one_of(*at, BALE_LETTERS) ? strspn(at, BALE_LETTERS BALE_DIGITS) : 0};
}

bool bale_has_word(const char *at)
{
    enum { FARTHEST = 200 }; /* so that a long line of rolls is not searched once for each */
    size_t small = 0;
    bool only_moves = true;
    int depth = 0; /* a name in parentheses is a parameter */
    for (size_t i = 0; i < FARTHEST && *at && *at != '\n' && (small < 3 || only_moves); i++, at++) {
        depth += (*at == '(') - (*at == ')');
        small = depth <= 0 && *at >= 'a' && *at <= 'z' ? small + 1 : 0;
        only_moves = small == 0 || (only_moves && (*at == 'f' || *at == 'g'));
    }
    return small >= 3 && !only_moves;
}

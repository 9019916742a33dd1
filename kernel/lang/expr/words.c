#include "lang/expr/words.h"

#include "lang/expr/lexer.h"

#include <string.h>

const bale_word_info bale_words[BALE_WORD_COUNT] = {
#define X(NAME, spelling, kind, signatures) {spelling, BALE_##kind, signatures},
    BALE_WORDS(X)
#undef X
};

const char *bale_type_name(char type)
{
    switch (type) {
    case 'v': return "a vector";
    case 'p': return "a plane";
    case 'b': return "a box";
    case 's': return "a sphere";
    case 'c': return "a cylinder";
    case 'h': return "a hull";
    case 'l': return "vertices";
    default: return "a number";
    }
}

size_t bale_word_arity(bale_word word) { return strcspn(bale_words[word].signatures, ":"); }

static bool is_named(bale_word word, bool as_function)
{
    const bale_word_kind kind = bale_words[word].kind;
    return as_function ? kind >= BALE_FUNCTION : kind == BALE_CONSTANT || kind == BALE_STATE;
}

bale_word bale_find_word(const bale_source *source, bale_span at, bool function)
{
    bale_word word = 0;
    while (word < BALE_WORD_COUNT && !(is_named(word, function) && bale_spells(source, at, bale_words[word].spelling)))
        word++;
    return word;
}

static bool has_same_letters(const bale_spelling *spelling, const char *name)
{
    int surplus[256] = {0};
    for (size_t i = 0; i < spelling->length; i++)
        surplus[(unsigned char)bale_lower(spelling->word[i])]++;
    while (*name && surplus[(unsigned char)*name]-- > 0)
        name++;
    return !*name;
}

void bale_offer_function(bale_spelling *spelling, const char *name)
{
    const bool is_short = strcspn(name, "2") <= strlen("sqrt");
    const char *ending = spelling->length > strlen(name) && strncmp(spelling->word, name, strlen(name)) == 0
                             ? spelling->word + strlen(name)
                             : "";
    if (*ending == '2' || strncmp(ending, "sq", 2) == 0) /* its square */
        return;
    if (!is_short || (strlen(name) == spelling->length && has_same_letters(spelling, name)))
        bale_spelling_offer(spelling, name);
}

void bale_offer_words(bale_spelling *spelling, bool functions)
{
    for (bale_word word = 0; word < BALE_WORD_COUNT; word++)
        if (is_named(word, functions))
            (functions ? bale_offer_function : bale_spelling_offer)(spelling, bale_words[word].spelling);
}

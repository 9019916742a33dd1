#include "lang/expr/words.h"

#include "base/memory.h"
#include "lang/expr/lexer.h"

#include <stdio.h>
#include <string.h>

const bale_word_info bale_words[BALE_WORD_COUNT] = {
#define X(NAME, spelling, kind, signatures) {spelling, BALE_##kind, signatures},
    BALE_WORDS(X)
#undef X
};

const char *bale_type_name(char type)
{
    static const char *const names[128] = {
        ['v'] = "a vector",      ['t'] = "a table",  ['g'] = "a grid",           ['p'] = "a plane",
        ['b'] = "a box",         ['s'] = "a sphere", ['c'] = "a cylinder",       ['h'] = "a hull",
        ['m'] = "a mesh",        ['l'] = "vertices", ['S'] = "a set of spheres", ['C'] = "a set of cylinders",
        ['f'] = "the free space"};
    return names[(int)type] ? names[(int)type] : "a number";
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

static const struct {
    bale_word_use use;
    const char *words[4];
    const char *hint;
} foreign_words[] = {
    {BALE_AS_SETTING, {"dt"}, "; the setting for time is 'timestep'"},
    {BALE_AS_SETTING, {"average", "avg"}, "; write 'mean'"},
    {BALE_AS_COMMAND, {"left", "right"}, "; the turns are lt and rt"},
    {BALE_AS_COMMAND, {"up", "down"}, "; the turns are ut and dt"},
    {BALE_AS_COMMAND, {"elif", "elseif"}, "; write 'else if'"},
    {BALE_AS_COMMAND, {"for", "loop"}, "; the loops are 'repeat' and 'while'"},
    {BALE_AS_COMMAND, {"continue"}, "; put the rest of the loop in an 'if'"},
    {BALE_AS_SETTING, {"function", "fn", "func"}, "; write 'def'"},
    {BALE_AS_COMMAND, {"var"}, "; inside one, 'let' makes a name. Or is a '}' missing?"},
    {BALE_AS_FUNCTION, {"rand", "random"}, "; write uniform(lo, hi)"},
    {BALE_AS_FUNCTION, {"randn", "gauss"}, "; write normal(mean, sd)"},
    {BALE_AS_FUNCTION, {"norm", "len", "mag"}, "; write length(v)"},
    {BALE_AS_FUNCTION, {"ln"}, "; log is the natural logarithm"},
    {BALE_AS_FUNCTION, {"log2"}, "; divide log(x) by the log of the base"},
    {BALE_AS_FUNCTION, {"isnan", "is_nan"}, "; x != x is true for NaN alone"},
    {BALE_AS_FUNCTION, {"sgn"}, "; write sign(x)"},
    {BALE_AS_FUNCTION, {"pow"}, "; write a ^ b"},
    {BALE_AS_NAME, {"true", "false"}, "; write 1 or 0"},
    {BALE_AS_NAME, {"position", "x", "y", "z"}, "; the position is pos, with parts pos.x, pos.y and pos.z"},
    {BALE_AS_NAME, {"turtles", "steps", "every", "timestep"}, "; a setting cannot be read, but a param can serve both"},
};

const char *bale_foreign_word_hint(const bale_source *source, bale_span at, bale_word_use use)
{
    for (size_t i = 0; i < BALE_COUNT_OF(foreign_words); i++)
        for (size_t k = 0; k < BALE_COUNT_OF(foreign_words[i].words) && foreign_words[i].words[k]; k++)
            if (foreign_words[i].use == use && bale_spells(source, at, foreign_words[i].words[k]))
                return foreign_words[i].hint;
    return NULL;
}

bale_phrase bale_word_hint(const bale_source *source, bale_span at, bale_word_use use, const bale_spelling *spelling)
{
    bale_phrase phrase = bale_spelling_hint(spelling);
    const char *foreign = bale_foreign_word_hint(source, at, use);
    if (foreign && !(spelling->nearest && spelling->distance == 0))
        snprintf(phrase.text, sizeof phrase.text, "%s", foreign);
    return phrase;
}

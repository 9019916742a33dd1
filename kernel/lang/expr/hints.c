#include "lang/expr/hints.h"

#include "base/memory.h"
#include "lang/expr/lexer.h"

#include <stdio.h>

static const struct {
    bale_word_use use;
    const char *words[4];
    const char *hint;
} habits[] = {
    {BALE_AS_SETTING, {"dt"}, "; the setting for time is 'timestep'"},
    {BALE_AS_SETTING, {"average", "avg"}, "; write 'mean'"},
    {BALE_AS_COMMAND, {"left", "right"}, "; the turns are lt and rt"},
    {BALE_AS_COMMAND, {"up", "down"}, "; the turns are ut and dt"},
    {BALE_AS_COMMAND, {"elif", "elseif"}, "; write 'else if'"},
    {BALE_AS_COMMAND, {"for", "while"}, "; the only loop is 'repeat'"},
    {BALE_AS_COMMAND, {"var"}, "; inside one, 'let' makes a name. Or is a '}' missing?"},
    {BALE_AS_FUNCTION, {"rand", "random"}, "; write uniform(lo, hi)"},
    {BALE_AS_FUNCTION, {"randn", "gauss"}, "; write normal(mean, sd)"},
    {BALE_AS_FUNCTION, {"norm", "len", "mag"}, "; write length(v)"},
    {BALE_AS_FUNCTION, {"ln"}, "; log is the natural logarithm"},
    {BALE_AS_FUNCTION, {"log10", "log2"}, "; divide log(x) by the log of the base"},
    {BALE_AS_FUNCTION, {"sign", "sgn"}, "; write (x > 0) - (x < 0)"},
    {BALE_AS_FUNCTION, {"pow"}, "; write a ^ b"},
    {BALE_AS_NAME, {"true", "false"}, "; write 1 or 0"},
    {BALE_AS_NAME, {"position", "x", "y", "z"}, "; the position is pos, with parts pos.x, pos.y and pos.z"},
    {BALE_AS_NAME, {"turtles", "steps", "every", "timestep"}, "; a setting cannot be read, but a param can serve both"},
};

const char *bale_habit_hint(const bale_source *source, bale_span at, bale_word_use use)
{
    for (size_t i = 0; i < BALE_COUNT_OF(habits); i++)
        for (size_t k = 0; k < BALE_COUNT_OF(habits[i].words) && habits[i].words[k]; k++)
            if (habits[i].use == use && bale_spells(source, at, habits[i].words[k]))
                return habits[i].hint;
    return NULL;
}

bale_phrase bale_word_hint(const bale_source *source, bale_span at, bale_word_use use, const bale_spelling *spelling)
{
    bale_phrase phrase = bale_spelling_hint(spelling);
    const char *habit = bale_habit_hint(source, at, use);
    if (habit && !(spelling->nearest && spelling->distance == 0))
        snprintf(phrase.text, sizeof phrase.text, "%s", habit);
    return phrase;
}

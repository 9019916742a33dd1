/* What the turtle does at each of cpfg's symbols, and at each of logo's words. */
#include "lang/lsystem/scanner.h"

#include "base/memory.h"

static bale_meaning meaning_of_sign(char sign)
{
    static const struct {
        char sign;
        bale_meaning meaning;
    } signs[] = {{'F', BALE_DRAW},       {'G', BALE_DRAW_ONLY},    {'f', BALE_MOVE},
                 {'g', BALE_MOVE_ONLY},  {'+', BALE_TURN_LEFT},    {'-', BALE_TURN_RIGHT},
                 {'^', BALE_TURN_UP},    {'&', BALE_TURN_DOWN},    {'\\', BALE_ROLL_LEFT},
                 {'/', BALE_ROLL_RIGHT}, {'|', BALE_TURN_AROUND},  {'[', BALE_PUSH},
                 {']', BALE_POP},        {'{', BALE_OPEN_POLYGON}, {'}', BALE_CLOSE_POLYGON},
                 {'.', BALE_VERTEX},     {'#', BALE_WIDER},        {'!', BALE_THINNER},
                 {';', BALE_NEXT_COLOR}, {'\'', BALE_NEXT_COLOR},  {',', BALE_PREVIOUS_COLOR},
                 {'~', BALE_DECORATION}, {'$', BALE_LEVEL},        {'%', BALE_CUT},
                 {'?', BALE_UNSUPPORTED}};
    for (size_t i = 0; i < BALE_COUNT_OF(signs); i++)
        if (sign == signs[i].sign)
            return signs[i].meaning;
    return BALE_INERT;
}

static bale_meaning meaning_after_at(const char *rest)
{
    if (strcmp(rest, "v") == 0)
        return BALE_LEVEL;
    if (strcmp(rest, "Ts") == 0)
        return BALE_SET_ELASTICITY;
    return bale_is_one_of(*rest, "OoCcBbLGPHI#!") || strcmp(rest, "Tx") == 0 ? BALE_DECORATION : BALE_UNSUPPORTED;
}

static bale_meaning meaning_of_word(char *name)
{
    static const struct {
        const char *word;
        bale_meaning meaning;
    } commands[] = {{"fd", BALE_DRAW},         {"forward", BALE_DRAW},   {"bk", BALE_DRAW_BACK},
                    {"back", BALE_DRAW_BACK},  {"lt", BALE_TURN_LEFT},   {"yaw", BALE_TURN_LEFT},
                    {"rt", BALE_TURN_RIGHT},   {"ut", BALE_TURN_UP},     {"pitch", BALE_TURN_UP},
                    {"dt", BALE_TURN_DOWN},    {"roll", BALE_ROLL_LEFT}, {"left", BALE_TURN_LEFT},
                    {"right", BALE_TURN_RIGHT}};
    static const char *const refused[] = {"rotate", "move", "goto", "face",  "aim",
                                          "stop",   "pu",   "pd",   "penup", "pendown"};
    const bale_excerpt word = {name, strlen(name)};
    for (size_t i = 0; i < BALE_COUNT_OF(commands); i++) {
        if (!bale_same_word(name, word.length, commands[i].word))
            continue;
        for (size_t k = 0; k < word.length; k++)
            name[k] = (char)(commands[i].word[k] - 'a' + 'A');
        return commands[i].meaning;
    }
    return bale_excerpt_is_among(word, refused, BALE_COUNT_OF(refused)) ? BALE_UNSUPPORTED : BALE_INERT;
}

bale_meaning bale_symbol_meaning(bale_dialect dialect, char *name)
{
    if (dialect == BALE_DIALECT_LOGO && bale_is_one_of(*name, BALE_LETTERS))
        return meaning_of_word(name);
    return *name == '@' ? meaning_after_at(name + 1) : meaning_of_sign(*name);
}

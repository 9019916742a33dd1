/* Strings of modules with their arguments, and what the turtle does at each of cpfg's symbols and logo's words. */
#include "lang/lsystem/scanner.h"

#include "base/memory.h"

#define EPSILON "\xCE\xB5"

enum { MOST_VARYING = 4096 };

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
                 {'~', BALE_DECORATION}, {'$', BALE_LEVEL},        {'%', BALE_CUT}};
    for (size_t i = 0; i < BALE_COUNT_OF(signs); i++)
        if (sign == signs[i].sign)
            return signs[i].meaning;
    return BALE_INERT;
}

static bale_meaning meaning_of_name(const char *name)
{
    static const struct {
        const char *name;
        bale_meaning meaning;
    } names[] = {{"@v", BALE_LEVEL},          {"@O", BALE_SPHERE},
                 {"@c", BALE_DISC},           {"@o", BALE_FLAT_DISC},
                 {"@M", BALE_JUMP},           {"@R", BALE_ORIENT},
                 {"@Tf", BALE_SAVE_FRAME},    {"@Ts", BALE_SET_ELASTICITY},
                 {"@Ti", BALE_RAISE_TROPISM}, {"@Td", BALE_LOWER_TROPISM},
                 {"@Tx", BALE_DECORATION},    {"?P", BALE_QUERY_POSITION},
                 {"?H", BALE_QUERY_HEADING},  {"?L", BALE_QUERY_LEFT},
                 {"?U", BALE_QUERY_UP}};
    for (size_t i = 0; i < BALE_COUNT_OF(names); i++)
        if (strcmp(name, names[i].name) == 0)
            return names[i].meaning;
    return *name == '@' && bale_is_one_of(name[1], "OoCcBbLGPHI#!") ? BALE_DECORATION : BALE_UNSUPPORTED;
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

/* It also puts the name of one of logo's commands in capitals. */
static bale_meaning symbol_meaning(bale_dialect dialect, char *name)
{
    if (dialect == BALE_DIALECT_LOGO && bale_is_one_of(*name, BALE_LETTERS))
        return meaning_of_word(name);
    return bale_is_one_of(*name, "@?") ? meaning_of_name(name) : meaning_of_sign(*name);
}

/* cpfg passes over blanks between an @ and the rest of its name. */
static size_t gap_in_name(const bale_scanner *s)
{
    const char *rest = bale_skip_blanks(s->at + 1);
    const bool has_gap =
        *s->at == '@' && s->grammar->is_labelled && rest < s->end && bale_is_one_of(*rest, BALE_LETTERS);
    return has_gap ? (size_t)(rest - s->at) - 1 : 0;
}

/* In bytes, without any gap; or 0 if it is not text. */
static size_t name_length(const bale_scanner *s)
{
    const char prefix = *s->at;
    const char *at = s->at + gap_in_name(s);
    const size_t room = (size_t)(s->end - at);
    const bool has_prefix = strchr("@~?", prefix);
    const size_t word = bale_scanner_is_logo(s) ? bale_name_at(at + has_prefix).length : 0;
    if (word > 0)
        return has_prefix + word;
    if (!has_prefix || room < 2 || !strchr(prefix == '@' ? BALE_LETTERS "#!" : BALE_LETTERS BALE_DIGITS, at[1]))
        return (unsigned char)*at < ' ' ? 0 : bale_utf8_length(at);
    const bool has_third = prefix == '@' && room > 2 && (strchr("GPT", at[1]) || bale_starts_with(at + 1, "Di"));
    return has_third && strchr(BALE_LETTERS "#", at[2]) ? 3 : 2;
}

static bale_status scan_argument(bale_scanner *s, bale_module_place place)
{
    bale_expression argument = {0};
    if (place == BALE_IN_SUCCESSOR) {
        BALE_TRY(bale_scan_expression(s, &argument));
        return bale_grammar_add_argument(s->grammar, argument);
    }
    const bale_excerpt name = bale_scanner_peek_name(s);
    if (name.length == 0)
        return bale_scanner_refuse(s, name, "expected the name of a parameter");
    if (place != BALE_IN_LIST)
        BALE_TRY(bale_declare_formal(s, name));
    s->at += name.length;
    argument.at = bale_scanner_span(s, name.text, s->at);
    return bale_grammar_add_argument(s->grammar, argument);
}

/* Those of a decoration may be text, which is passed over. */
static bale_status scan_arguments(bale_scanner *s, bale_meaning meaning, bale_module_place place)
{
    const char *open = s->at - 1;
    const char *quote = meaning == BALE_DECORATION && bale_scanner_peek(s) == '"' ? strchr(s->at + 1, '"') : NULL;
    if (quote && quote < s->end) {
        s->at = quote + 1;
        if (bale_scanner_accept(s, ")"))
            return BALE_OK;
        bale_scanner_accept(s, ",");
    }
    for (size_t count = 0; count == 0 || bale_scanner_accept(s, ","); count++) {
        if (count == BALE_MAX_PARAMETERS)
            return bale_scanner_fail(s, s->at, s->at, "a module may have at most %d parameters", BALE_MAX_PARAMETERS);
        BALE_TRY(scan_argument(s, place));
    }
    if (bale_scanner_accept(s, ")"))
        return BALE_OK;
    return bale_scanner_peek(s) ? bale_scanner_fail(s, s->at, s->at, "expected ',' or ')'")
                                : bale_scanner_fail(s, open, open, "this '(' is never closed");
}

/* These are refused before their arguments are read, since those need not make sense to bale. */
static bale_status refuse_by_name(bale_scanner *s, const char *name, bale_span at)
{
    const bool has_arguments = bale_scanner_peek(s) == '(';
    if (strcmp(name, "?E") == 0)
        return bale_source_fail(s->source, at, "'?E' asks an outside program, and those are not supported");
    if (has_arguments && *name == '$')
        return bale_source_fail(s->source, at, "'$(...)' starts a sub-L-system, and those are not supported");
    if (has_arguments && *name == '%')
        return bale_source_fail(s->source, at, "a '%%' with a parameter splits the string, which is not supported");
    return BALE_OK;
}

/* In cpfg, a brace with a number other than 0 is an end of a generalised cylinder. */
static bool is_end_of_tube(bale_scanner *s, const char *name)
{
    if (!bale_is_one_of(*name, "{}") || bale_scanner_peek(s) != '(')
        return false;
    const char *number = bale_skip_blanks(s->at + 1);
    const bool is_polygon = *number == '0' && *bale_skip_blanks(number + 1) == ')';
    s->has_tubes |= *name == '{' && !is_polygon;
    return s->has_tubes && !is_polygon;
}

static bool is_command(const char *name, bale_meaning meaning, const bale_scanner *s)
{
    return bale_scanner_is_logo(s) && bale_is_one_of(*name, BALE_LETTERS) && meaning != BALE_INERT &&
           meaning != BALE_UNSUPPORTED;
}

/* What a Logo program would have as the argument of a word: a number, or after a command a name such as :size. */
static bale_excerpt bare_argument(bale_scanner *s, bool after_command)
{
    const char first = bale_scanner_peek(s);
    const char *at = s->at;
    const char *digits = at + (first == '-');
    if (first && bale_is_one_of(digits[*digits == '.'], BALE_DIGITS))
        return (bale_excerpt){at, (size_t)(digits - at) + strspn(digits, BALE_DIGITS ".")};
    const bale_excerpt name = bale_name_at(at + (first == ':'));
    const bool is_value = first && after_command && name.length > 0 && *bale_excerpt_end(name) != '(' &&
                          bale_resolve_name(s, name, &(bale_node){0});
    return is_value ? name : (bale_excerpt){at, 0};
}

static bale_status check_logo_arguments(bale_scanner *s, const char *name, bale_meaning meaning,
                                        bale_module_place place)
{
    const bale_module *module = &s->grammar->modules[s->grammar->module_count - 1];
    const uint32_t count = bale_count_of(module->arguments);
    if (count > 1 && is_command(name, meaning, s))
        return bale_source_fail(s->source, module->at, "%s takes at most one argument, not %u", name, count);
    if (count > 0 || place != BALE_IN_SUCCESSOR)
        return BALE_OK;
    const bale_excerpt value = bare_argument(s, is_command(name, meaning, s));
    if (value.length > 0 && meaning != BALE_UNSUPPORTED)
        return bale_scanner_refuse(s, value, "an argument goes in parentheses; write %s(%.*s)", name,
                                   BALE_EXCERPT_TEXT(value));
    return BALE_OK;
}

static bool looks_like_comment(const bale_scanner *s)
{
    const char *at = s->at;
    return bale_scanner_is_logo(s) && at > s->input->traced.text && strchr(" \t\n", at[-1]) &&
           bale_starts_with(at, "//") && bale_has_word(at);
}

static bale_status scan_module(bale_scanner *s, bale_module_place place)
{
    bale_grammar *grammar = s->grammar;
    char name[sizeof grammar->letters->name] = "";
    const size_t length = name_length(s);
    const size_t gap = gap_in_name(s);
    const bale_span at = bale_scanner_span(s, s->at, s->at + gap + length);
    if (length == 0)
        return bale_source_fail(s->source, at, "unexpected byte 0x%02X", (unsigned char)*s->at);
    if (length >= sizeof name)
        return bale_source_fail(s->source, at, "a word may be at most %zu bytes long", sizeof name - 1);
    if (strchr("()", *s->at))
        return bale_source_fail(s->source, at, "this '%c' belongs to no module", *s->at);
    if (looks_like_comment(s))
        BALE_TRY(bale_source_warn(&grammar->source, at, "in a rule, // is two rolls; a comment is /* ... */"));
    memcpy(name, s->at + gap, length);
    *name = *s->at;
    s->at += gap + length;
    if (*name == '*' || strcmp(name, EPSILON) == 0) /* these stand for nothing */
        return BALE_OK;
    /* A pattern's ] skips the rest of the branch by itself. */
    if (*name == '=' && place == BALE_IN_RIGHT_CONTEXT)
        return strchr("]:", bale_scanner_peek(s))
                   ? BALE_OK
                   : bale_source_fail(s->source, at,
                                      "'=' matches the rest of a branch, so it must come before ']' or last");
    if (place != BALE_IN_LIST)
        BALE_TRY(refuse_by_name(s, name, at));
    const bale_meaning meaning = is_end_of_tube(s, name) ? BALE_DECORATION : symbol_meaning(grammar->dialect, name);
    BALE_TRY(bale_grammar_add_module(grammar, name, meaning, at));
    if (bale_scanner_accept(s, "("))
        BALE_TRY(scan_arguments(s, meaning, place));
    return bale_scanner_is_logo(s) ? check_logo_arguments(s, name, meaning, place) : BALE_OK;
}

static bale_status check_varying(const bale_scanner *s, uint32_t first_argument)
{
    const bale_grammar *grammar = s->grammar;
    uint32_t count = 0;
    for (uint32_t i = first_argument; i < grammar->argument_count; i++)
        if (grammar->nodes[grammar->arguments[i].end - 1].varies && ++count > MOST_VARYING)
            return bale_source_fail(s->source, grammar->arguments[i].at,
                                    "a string may have at most %d arguments that vary", MOST_VARYING);
    return BALE_OK;
}

bale_status bale_scan_modules(bale_scanner *s, bale_module_place place, bale_range *modules)
{
    static const char *const stops[] = {
        [BALE_IN_SUCCESSOR] = ":", [BALE_IN_PATTERN] = "<>:", [BALE_IN_RIGHT_CONTEXT] = "<>:", [BALE_IN_LIST] = ""};
    const uint32_t first_argument = s->grammar->argument_count;
    modules->first = s->grammar->module_count;
    while (bale_scanner_peek(s) && !strchr(stops[place], *s->at))
        BALE_TRY(scan_module(s, place));
    modules->end = s->grammar->module_count;
    return place == BALE_IN_SUCCESSOR ? check_varying(s, first_argument) : BALE_OK;
}

/* The names of cpfg's directives, and hints for those that are misspelt. */
#include "lang/lsystem/reader.h"

#include "base/memory.h"

static const bale_directive directives[] = {
    {"derivation length", BALE_SAYS_NUMBER, BALE_KEY_DEPTH},
    {"derivationlength", BALE_SAYS_NUMBER, BALE_KEY_DEPTH},
    {"angle", BALE_SAYS_NUMBER, BALE_KEY_ANGLE},
    {"angle increment", BALE_SAYS_NUMBER, BALE_KEY_ANGLE},
    {"angle factor", BALE_SAYS_NUMBER, BALE_KEY_ANGLE_FACTOR},
    {"initial line width", BALE_SAYS_NUMBER, BALE_KEY_WIDTH},
    {"line width increment", BALE_SAYS_NUMBER, BALE_KEY_WIDTH_STEP},
    {"initial color", BALE_SAYS_NUMBER, BALE_KEY_COLOR},
    {"color increment", BALE_SAYS_NUMBER, BALE_KEY_COLOR_STEP},
    {"elasticity increment", BALE_SAYS_NUMBER, BALE_KEY_ELASTICITY_STEP},
    {"seed", BALE_SAYS_NUMBER, BALE_KEY_SEED},
    {"tropism", BALE_SAYS_TROPISM, BALE_TROPISM},
    {"elasticity", BALE_SAYS_TROPISM, BALE_ELASTICITY},
    {"tropism direction", BALE_SAYS_TROPISM, BALE_OLDER_TROPISM},
    {"initial elasticity", BALE_SAYS_TROPISM, BALE_OLDER_ELASTICITY},
    {"interpretation past %", BALE_SAYS_PAST_CUT, 0},
    {"line style", BALE_SAYS_LINE_STYLE, 0},
    {"maximum depth", BALE_SAYS_MAXIMUM_DEPTH, 0},
    {"axiom", BALE_SAYS_AXIOM, 0},
    {"\xCF\x89", BALE_SAYS_AXIOM, 0}, /* the book's omega */
    {"rules", BALE_SAYS_RULES, 0},
    {"rule", BALE_SAYS_RULES, 0},
    {"productions", BALE_SAYS_RULES, 0},
    {"ignore", BALE_SAYS_LIST, BALE_IGNORE},
    {"consider", BALE_SAYS_LIST, BALE_CONSIDER},
    {"start", BALE_SAYS_BLOCK, BALE_START},
    {"starteach", BALE_SAYS_BLOCK, BALE_START_EACH},
    {"start each", BALE_SAYS_BLOCK, BALE_START_EACH},
    {"endeach", BALE_SAYS_BLOCK, BALE_END_EACH},
    {"end each", BALE_SAYS_BLOCK, BALE_END_EACH},
    {"end", BALE_SAYS_BLOCK, BALE_END},
    {"lsystem", BALE_SAYS_LABEL, 0},
    {"ring lsystem", BALE_SAYS_RING, 0},
    {"ring l-system", BALE_SAYS_RING, 0},
    {"decomposition", BALE_SAYS_SECTION, BALE_DECOMPOSITION},
    {"homomorphism", BALE_SAYS_SECTION, BALE_HOMOMORPHISM},
    {"endlsystem", BALE_SAYS_END, 0},
};

/* Those that only list the symbols or set up cpfg's window, and those that would change the drawing in ways that bale
 * cannot follow. */
static const char *const without_effect[] = {
    "dialect",       "variables",       "constants",       "alphabet",  "scale factor",
    "render mode",   "shade mode",      "contour sides",   "z buffer",  "front distance",
    "back distance", "light",           "light direction", "viewpoint", "view reference point",
    "twist",         "projection",      "viewing angle",   "cue range", "diffuse reflection",
    "ambient light", "surface ambient", "surface diffuse", "box",       "surface",
    "line",          "texture",         "contour",         "font",      "background",
    "tapered lines", "concave polygons"};
static const char *const refused[] = {"define", "torque", "initial scale", "interpretation step"};

bale_excerpt bale_key_of(const char *line)
{
    size_t length =
        strcspn(line, strspn(line, BALE_LETTERS) > 1 || bale_starts_with(line, "\xCF\x89") ? ":=\n" : ":\n");
    while (length > 0 && bale_is_one_of(line[length - 1], BALE_BLANKS))
        length--;
    return (bale_excerpt){line, length};
}

const bale_directive *bale_find_directive(const char *line)
{
    static const bale_directive no_effect = {"", BALE_SAYS_NOTHING, 0};
    static const bale_directive refusal = {"", BALE_SAYS_UNSUPPORTED, 0};
    static const bale_directive start = {"start", BALE_SAYS_AXIOM, 0}; /* with no block */
    char text[32] = "";
    bale_excerpt key = {text, 0};
    const char *end = bale_excerpt_end(bale_key_of(line));
    for (const char *at = line; at < end && key.length < sizeof text - 1;) {
        const char *next = bale_skip_blanks(at);
        text[key.length++] = (char)(next > at ? ' ' : *at);
        at = BALE_MAX(next, at + 1);
    }
    const char *value = bale_skip_blanks(end);
    if (bale_same_word(text, key.length, "start") && bale_is_one_of(*value, ":=") &&
        !strchr("{\n", *bale_skip_blanks(value + 1)))
        return &start;
    for (size_t i = 0; i < BALE_COUNT_OF(directives); i++)
        if (bale_same_word(text, key.length, directives[i].name))
            return &directives[i];
    if (bale_excerpt_is_among(key, refused, BALE_COUNT_OF(refused)))
        return &refusal;
    return bale_excerpt_is_among(key, without_effect, BALE_COUNT_OF(without_effect)) ? &no_effect : NULL;
}

/* A short name is near too many others. */
bool bale_is_misspelt_key(const char *line)
{
    bale_spelling spelling = bale_spelling_of(line, strspn(line, BALE_LETTERS " "));
    for (const bale_directive *d = directives; d->kind <= BALE_SAYS_TROPISM; d++)
        if (strlen(d->name) > strlen("angle"))
            bale_spelling_offer(&spelling, d->name);
    return spelling.nearest;
}

/* The program whose files have such a line, or NULL. */
static const char *other_program(const char *line)
{
    static const char *const of_l_py[] = {"production", "interpretation", "module", "import", "from", "def", "produce"};
    const bale_excerpt word = bale_name_at(line);
    const bool is_heading =
        bale_starts_with(bale_skip_blanks(bale_excerpt_end(word)), "rule"); /* "Production rules:" */
    if (!is_heading && bale_excerpt_is_among(word, of_l_py, BALE_COUNT_OF(of_l_py)))
        return "L-Py";
    return bale_same_word(word.text, word.length, "premise") ? "Houdini" : NULL;
}

bale_status bale_refuse_statement(const bale_reader *r, const char *line)
{
    static const char *const depths[] = {"depth", "iterations", "generations", "n"};
    const bale_scanner *s = &r->scanner;
    const bale_excerpt key = bale_key_of(line);
    const bool has_value = bale_is_one_of(*bale_skip_blanks(bale_excerpt_end(key)), ":=");
    for (const char *at = s->input->traced.text; *at; at = bale_next_line(at))
        if (other_program(at))
            return bale_scanner_refuse(
                s, bale_name_at(at),
                "this is written for %s, whose models bale cannot read: its signs have other meanings",
                other_program(at));
    if (!has_value && !r->has_axiom && !bale_reads_view(r) && strspn(line, "abcdefghijklmnopqrstuvwxyz") < 3)
        return bale_scanner_refuse(s, key, "expected a rule or a directive; if this is the axiom, write  axiom: %.*s",
                                   BALE_EXCERPT_TEXT(key));
    if (has_value ? strcspn(line, "(<>") < key.length : strspn(line, BALE_LETTERS " ") < key.length)
        return bale_scanner_fail(s, line, bale_line_end(line),
                                 "expected a rule, such as  F --> F+F,  or a directive, such as  angle: 90");
    bale_spelling spelling = bale_spelling_of(line, key.length);
    for (size_t i = 0; i < BALE_COUNT_OF(directives); i++)
        bale_spelling_offer(&spelling, directives[i].name);
    return bale_scanner_refuse(s, key, "unknown directive '%.*s'%s", BALE_EXCERPT_TEXT(key),
                               bale_excerpt_is_among(key, depths, BALE_COUNT_OF(depths))
                                   ? "; write 'derivation length'"
                                   : bale_spelling_hint(&spelling).text);
}

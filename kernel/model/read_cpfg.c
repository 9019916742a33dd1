/* The directives and rules of a cpfg model, and of its view file. */
#include "model/traced.h"

#include "base/memory.h"

#include <stdio.h>
#include <string.h>

typedef enum { NUMBER, MAXIMUM_DEPTH, AXIOM, IGNORE, CONSIDER, SECTION, END, NO_EFFECT, REFUSED } directive_kind;

typedef struct {
    const char *name;
    directive_kind kind;
    int which; /* a key, or a kind of rule */
} directive;

static const directive directives[] = {
    {"derivation length", NUMBER, BALE_KEY_DEPTH},
    {"angle", NUMBER, BALE_KEY_ANGLE},
    {"angle increment", NUMBER, BALE_KEY_ANGLE},
    {"angle factor", NUMBER, BALE_KEY_ANGLE_FACTOR},
    {"initial line width", NUMBER, BALE_KEY_WIDTH},
    {"line width increment", NUMBER, BALE_KEY_WIDTH_STEP},
    {"initial color", NUMBER, BALE_KEY_COLOR},
    {"color increment", NUMBER, BALE_KEY_COLOR_STEP},
    {"initial elasticity", NUMBER, BALE_KEY_ELASTICITY},
    {"seed", NUMBER, BALE_KEY_SEED},
    {"maximum depth", MAXIMUM_DEPTH, 0},
    {"axiom", AXIOM, 0},
    {"\xCF\x89", AXIOM, 0}, /* the book's omega */
    {"ignore", IGNORE, 0},
    {"consider", CONSIDER, 0},
    {"decomposition", SECTION, BALE_DECOMPOSITION},
    {"homomorphism", SECTION, BALE_HOMOMORPHISM},
    {"endlsystem", END, 0},
};

/* Those that only set up cpfg's window, and those that would change the drawing in ways that bale cannot follow. */
static const char *const without_effect[] = {"lsystem",
                                             "dialect",
                                             "scale factor",
                                             "render mode",
                                             "shade mode",
                                             "line style",
                                             "contour sides",
                                             "z buffer",
                                             "front distance",
                                             "back distance",
                                             "light",
                                             "light direction",
                                             "viewpoint",
                                             "view reference point",
                                             "twist",
                                             "projection",
                                             "viewing angle",
                                             "cue range",
                                             "diffuse reflection",
                                             "ambient light",
                                             "surface ambient",
                                             "surface diffuse",
                                             "box",
                                             "surface",
                                             "line",
                                             "texture",
                                             "contour",
                                             "font",
                                             "background",
                                             "tapered lines",
                                             "concave polygons",
                                             "interpretation past %",
                                             "tropism direction",
                                             "elasticity increment"};
static const char *const refused[] = {"start",        "end",     "starteach", "endeach",       "define",
                                      "ring lsystem", "tropism", "torque",    "initial scale", "interpretation step"};

typedef struct {
    bale_scanner scanner;
    bool is_view;
    bale_rule_kind section;
    bool has_axiom, ended;
} reader;

static const char *line_end(const char *line) { return line + strcspn(line, "\n"); }
static const char *skip_blanks(const char *at) { return at + strspn(at, " \t\f\v"); }

static size_t key_length(const char *line)
{
    size_t length = strcspn(line, ":\n");
    while (length > 0 && strchr(" \t\f\v", line[length - 1]))
        length--;
    return length;
}

static bool is_listed(const char *key, size_t length, const char *const *names, size_t count)
{
    while (count > 0 && !bale_same_word(key, length, names[count - 1]))
        count--;
    return count > 0;
}

static const directive *find_directive(const char *line)
{
    char key[32] = "";
    size_t length = 0;
    for (const char *at = line, *end = line + key_length(line); at < end && length < sizeof key - 1;) {
        const char *next = skip_blanks(at);
        key[length++] = (char)(next > at ? ' ' : *at);
        at = BALE_MAX(next, at + 1);
    }
    static const directive no_effect = {"", NO_EFFECT, 0};
    static const directive refusal = {"", REFUSED, 0};
    for (size_t i = 0; i < BALE_COUNT_OF(directives); i++)
        if (bale_same_word(key, length, directives[i].name))
            return &directives[i];
    if (is_listed(key, length, refused, BALE_COUNT_OF(refused)))
        return &refusal;
    return is_listed(key, length, without_effect, BALE_COUNT_OF(without_effect)) ? &no_effect : NULL;
}

static const char *find_arrow(const char *from, const char *to)
{
    const char *arrow = memmem(from, (size_t)(to - from), "-->", 3);
    return arrow ? arrow : memmem(from, (size_t)(to - from), "->", 2);
}

static bool looks_like_directive(const char *line)
{
    const size_t length = strspn(line, BALE_LETTERS " ");
    return find_directive(line) || (line[length] == ':' && strspn(line + 1, "abcdefghijklmnopqrstuvwxyz") > 1);
}

/* A line that is indented further goes on with a statement, unless it can only be one of its own, or a comment. */
static const char *statement_end(const char *start, size_t indent, bool is_rule)
{
    const char *end = line_end(start);
    bool needs_arrow = is_rule && !find_arrow(start, end);
    for (const char *line = end; *line++; line = line_end(line)) {
        const char *next = skip_blanks(line);
        if (*next == '\n')
            continue;
        const bool has_arrow = find_arrow(next, line_end(next));
        if (strspn(line, " \t") <= indent || looks_like_directive(next) || (has_arrow && !needs_arrow) ||
            (strncmp(next, "// ", 3) == 0 && bale_has_word(next)))
            break;
        needs_arrow = needs_arrow && !has_arrow;
        end = line_end(next);
    }
    return end;
}

static bale_status expect_end(bale_scanner *s)
{
    return bale_scanner_peek(s) ? bale_scanner_fail(s, s->at, s->at, "expected the end of the line") : BALE_OK;
}

/* The model's own come first, and so win over the view file's. */
static bale_status read_number(reader *r, bale_key key, const char *line)
{
    bale_scanner *s = &r->scanner;
    bale_keyed_value *keys = s->grammar->keys;
    const char *comment = memmem(s->at, (size_t)(s->end - s->at), "//", 2);
    s->end = comment ? comment : s->end;
    const bool is_angle = key == BALE_KEY_ANGLE || key == BALE_KEY_ANGLE_FACTOR;
    const bale_source *earlier =
        is_angle && !keys[key].source ? keys[BALE_KEY_ANGLE + BALE_KEY_ANGLE_FACTOR - key].source : keys[key].source;
    if (earlier && earlier != s->source)
        return BALE_OK;
    if (earlier && !r->is_view)
        return bale_scanner_fail(s, line, line + key_length(line), "this is set twice");
    if (is_angle)
        keys[BALE_KEY_ANGLE] = keys[BALE_KEY_ANGLE_FACTOR] = (bale_keyed_value){0};
    keys[key].source = s->source;
    BALE_TRY(bale_scan_expression(s, &keys[key].value));
    /* A width may have a unit after it, and a colour a second one for back faces. */
    const bool has_unit = key <= BALE_KEY_WIDTH_STEP && bale_scanner_peek(s) && strchr(BALE_LETTERS, *s->at);
    return key >= BALE_KEY_WIDTH && (has_unit || key == BALE_KEY_COLOR || key == BALE_KEY_COLOR_STEP) ? BALE_OK
                                                                                                      : expect_end(s);
}

static bale_status read_directive(reader *r, const directive *d, const char *line)
{
    bale_scanner *s = &r->scanner;
    bale_grammar *grammar = s->grammar;
    const char *key_end = line + key_length(line);
    s->at = key_end;
    if (!bale_scanner_accept(s, ":") && d->kind < SECTION)
        return bale_scanner_fail(s, key_end, key_end, "expected ':' and a value");
    switch (d->kind) {
    case NUMBER: return read_number(r, (bale_key)d->which, line);
    case MAXIMUM_DEPTH:
        if (r->section == BALE_PRODUCTION)
            return bale_scanner_fail(s, line, key_end, "this belongs under 'decomposition' or 'homomorphism'");
        return read_number(
            r, r->section == BALE_DECOMPOSITION ? BALE_KEY_DECOMPOSITION_DEPTH : BALE_KEY_HOMOMORPHISM_DEPTH, line);
    case AXIOM:
        if (r->has_axiom)
            return bale_scanner_fail(s, line, key_end, "there is already an axiom; sub-L-systems are not supported");
        r->has_axiom = true;
        BALE_TRY(bale_scan_modules(s, ":", false, &grammar->axiom));
        return expect_end(s);
    case IGNORE: return bale_scan_modules(s, "", true, &grammar->ignored);
    case CONSIDER: return bale_scan_modules(s, "", true, &grammar->considered);
    case SECTION: r->section = (bale_rule_kind)d->which; return BALE_OK;
    case END: r->ended = true; return BALE_OK;
    case REFUSED: return bale_scanner_fail(s, line, key_end, "'%.*s' is not supported", (int)(key_end - line), line);
    default: return BALE_OK;
    }
}

static bale_status read_pattern(bale_scanner *s, bale_rule *rule)
{
    s->pattern.first = s->grammar->argument_count;
    BALE_TRY(bale_scan_modules(s, "<>:", true, &rule->predecessor));
    if (bale_scanner_accept(s, "<")) {
        rule->left = rule->predecessor;
        BALE_TRY(bale_scan_modules(s, "<>:", true, &rule->predecessor));
    }
    if (bale_scanner_accept(s, ">"))
        BALE_TRY(bale_scan_modules(s, "<>:", true, &rule->right));
    s->pattern.end = s->grammar->argument_count;
    if (bale_count_of(rule->predecessor) == 0)
        return bale_source_fail(s->source, rule->at, "this rule has no symbol to rewrite");
    if (bale_scanner_accept(s, ":") && bale_scanner_peek(s) != '{' && !bale_scanner_accept(s, "*"))
        BALE_TRY(bale_scan_expression(s, &rule->condition));
    if (bale_scanner_peek(s) == '{')
        return bale_scanner_fail(s, s->at, s->at, "assignments in a rule are not supported");
    return bale_scanner_peek(s) ? bale_scanner_fail(s, s->at, s->at, "expected '-->'") : BALE_OK;
}

/* Whether an earlier rule takes its symbol wherever it stands. */
static bool is_shadowed(const bale_grammar *grammar, const bale_rule *rule)
{
    const bale_module *symbol = &grammar->modules[rule->predecessor.first];
    for (const bale_rule *other = grammar->rules; other && other < grammar->rules + grammar->rule_count; other++) {
        const bale_module *taken = &grammar->modules[other->predecessor.first];
        const uint32_t demands =
            bale_count_of(other->left) + bale_count_of(other->right) + other->condition.end + other->weight.end;
        if (other->kind == rule->kind && demands == 0 && bale_count_of(other->predecessor) == 1 &&
            taken->letter == symbol->letter && bale_count_of(taken->arguments) == bale_count_of(symbol->arguments))
            return true;
    }
    return false;
}

static bale_status read_rule(reader *r, const char *arrow)
{
    bale_scanner *s = &r->scanner;
    const char *end = s->end;
    /* The book labels its rules p1:, p2: and so on. */
    const char *label_end = *s->at == 'p' ? skip_blanks(s->at + 1 + strspn(s->at + 1, BALE_DIGITS)) : s->at;
    s->at = *label_end == ':' && strspn(s->at + 1, BALE_DIGITS) > 0 ? skip_blanks(label_end + 1) : s->at;
    bale_rule rule = {.kind = r->section, .at = bale_traced_span(s->traced, s->at, s->at)};
    s->end = arrow;
    BALE_TRY(read_pattern(s, &rule));
    s->at = strchr(arrow, '>') + 1;
    s->end = end;
    BALE_TRY(bale_scan_modules(s, ":", false, &rule.successor));
    if (bale_scanner_accept(s, ":"))
        BALE_TRY(bale_scan_expression(s, &rule.weight));
    BALE_TRY(expect_end(s));
    s->pattern = (bale_range){0};
    if (is_shadowed(s->grammar, &rule))
        BALE_TRY(bale_source_warn(&s->grammar->source, rule.at,
                                  "this rule is never used, since an earlier one takes its symbol"));
    return bale_grammar_add_rule(s->grammar, rule);
}

static bale_status unknown_statement(const bale_scanner *s, const char *line)
{
    const size_t length = key_length(line);
    if (*skip_blanks(line + length) != ':' && strspn(line, BALE_LETTERS " ") < length)
        return bale_scanner_fail(s, line, line_end(line),
                                 "expected a rule, such as  F --> F+F,  or a directive, such as  angle: 90");
    bale_spelling spelling = bale_spelling_of(line, length);
    for (size_t i = 0; i < BALE_COUNT_OF(directives); i++)
        bale_spelling_offer(&spelling, directives[i].name);
    const bool means_depth = bale_same_word(line, length, "depth") || bale_same_word(line, length, "iterations") ||
                             bale_same_word(line, length, "n");
    return bale_scanner_fail(s, line, line + length, "unknown directive '%.*s'%s", (int)BALE_MIN(length, 80), line,
                             means_depth ? "; write 'derivation length'" : bale_spelling_hint(&spelling).text);
}

/* A view file has many keys that mean nothing here, but a slip in one that does must not pass for one of those. */
static bool is_misspelt_number(const char *line)
{
    bale_spelling spelling = bale_spelling_of(line, strspn(line, BALE_LETTERS " "));
    for (const directive *d = directives; d->kind == NUMBER; d++)
        if (strchr(d->name, ' '))
            bale_spelling_offer(&spelling, d->name);
    return spelling.nearest;
}

static bale_status read_statement(reader *r, const char *start, const char **end)
{
    bale_scanner *s = &r->scanner;
    const char *line = skip_blanks(start);
    const directive *d = find_directive(line);
    *end = line_end(line);
    if (r->is_view && !d && is_misspelt_number(line))
        return unknown_statement(s, line);
    const bool is_comment = strncmp(line, "//", 2) == 0;
    if (*line == '\n' || !*line || is_comment || (r->is_view && (!d || (d->kind != NUMBER && d->kind != REFUSED))))
        return BALE_OK;
    if (r->ended && !d)
        return bale_scanner_fail(s, line, *end, "this comes after 'endlsystem'");
    s->at = line;
    s->end = *end = !d || d->kind == AXIOM ? statement_end(line, strspn(start, " \t"), !d) : *end;
    if (d)
        return read_directive(r, d, line);
    const char *arrow = find_arrow(line, *end);
    return arrow ? read_rule(r, arrow) : unknown_statement(s, line);
}

static bale_status read_source(bale_grammar *grammar, const bale_source *source, locale_t c_locale)
{
    bale_traced traced;
    bale_status status = bale_preprocess(grammar, source, c_locale, &traced);
    reader r = {.scanner = {.grammar = grammar, .source = source, .traced = &traced, .c_locale = c_locale},
                .is_view = source == &grammar->view};
    for (const char *at = traced.text; status == BALE_OK && *at; at += *at == '\n')
        status = read_statement(&r, at, &at);
    bale_traced_free(&traced);
    if (status == BALE_OK && !r.is_view && !r.has_axiom)
        return bale_source_fail(source, (bale_span){0}, "the model has no axiom; try  Axiom: F");
    return status;
}

static bale_status warn_of_decorations(bale_grammar *grammar)
{
    char text[200] = "bale draws only lines and polygons, so it skips";
    const bale_module *first = NULL;
    for (uint32_t letter = 0; letter < grammar->letter_count; letter++)
        if (grammar->letters[letter].meaning == BALE_DECORATION)
            snprintf(text + strlen(text), sizeof text - strlen(text), " %s", grammar->letters[letter].name);
    for (uint32_t i = grammar->module_count; i-- > 0;)
        first = grammar->letters[grammar->modules[i].letter].meaning == BALE_DECORATION ? &grammar->modules[i] : first;
    return first ? bale_source_warn(&grammar->source, first->at, text) : BALE_OK;
}

bale_status bale_read_cpfg(bale_grammar *grammar)
{
    locale_t c_locale = newlocale(LC_ALL_MASK, "C", NULL);
    if (!c_locale)
        return bale_out_of_memory();
    bale_status status = read_source(grammar, &grammar->source, c_locale);
    if (status == BALE_OK && grammar->view.name)
        status = read_source(grammar, &grammar->view, c_locale);
    freelocale(c_locale);
    return status == BALE_OK ? warn_of_decorations(grammar) : status;
}

/* The statements that are not rules: the axiom, the blocks that set globals, and settings such as  angle: 90. A view
 * file, which is cpfg's second input, may give settings too. */
#include "lang/lsystem/reader.h"

#include "base/memory.h"

#define DELTA "\xCE\xB4"

static const bale_directive directives[] = {
    {"derivation length", BALE_DIRECTIVE_NUMBER, BALE_KEY_DEPTH},
    {"derivationlength", BALE_DIRECTIVE_NUMBER, BALE_KEY_DEPTH},
    {"angle", BALE_DIRECTIVE_NUMBER, BALE_KEY_ANGLE},
    {"angle increment", BALE_DIRECTIVE_NUMBER, BALE_KEY_ANGLE},
    {"angle factor", BALE_DIRECTIVE_NUMBER, BALE_KEY_ANGLE_FACTOR},
    {"initial line width", BALE_DIRECTIVE_NUMBER, BALE_KEY_WIDTH},
    {"line width increment", BALE_DIRECTIVE_NUMBER, BALE_KEY_WIDTH_STEP},
    {"initial color", BALE_DIRECTIVE_NUMBER, BALE_KEY_COLOR},
    {"color increment", BALE_DIRECTIVE_NUMBER, BALE_KEY_COLOR_STEP},
    {"elasticity increment", BALE_DIRECTIVE_NUMBER, BALE_KEY_ELASTICITY_STEP},
    {"seed", BALE_DIRECTIVE_NUMBER, BALE_KEY_SEED},
    {"tropism", BALE_DIRECTIVE_TROPISM, BALE_TROPISM},
    {"elasticity", BALE_DIRECTIVE_TROPISM, BALE_ELASTICITY},
    {"tropism direction", BALE_DIRECTIVE_TROPISM, BALE_OLDER_TROPISM},
    {"initial elasticity", BALE_DIRECTIVE_TROPISM, BALE_OLDER_ELASTICITY},
    {"torque", BALE_DIRECTIVE_TROPISM, BALE_TORQUE},
    {"surface", BALE_DIRECTIVE_SURFACE, 0},
    {"environment display", BALE_DIRECTIVE_QUERY_TIME, 0},
    {"wall", BALE_DIRECTIVE_WALL, 0},
    {"interpretation past %", BALE_DIRECTIVE_PAST_CUT, 0},
    {"line style", BALE_DIRECTIVE_LINE_STYLE, 0},
    {"function", BALE_DIRECTIVE_FUNCTION, false},
    {"function set", BALE_DIRECTIVE_FUNCTION, true},
    {"maximum depth", BALE_DIRECTIVE_MAXIMUM_DEPTH, 0},
    {"axiom", BALE_DIRECTIVE_AXIOM, 0},
    {"\xCF\x89", BALE_DIRECTIVE_AXIOM, 0}, /* the book's omega */
    {"rules", BALE_DIRECTIVE_RULES, 0},
    {"rule", BALE_DIRECTIVE_RULES, 0},
    {"productions", BALE_DIRECTIVE_RULES, 0},
    {"ignore", BALE_DIRECTIVE_LIST, BALE_IGNORE},
    {"consider", BALE_DIRECTIVE_LIST, BALE_CONSIDER},
    {"start", BALE_DIRECTIVE_BLOCK, BALE_START},
    {"starteach", BALE_DIRECTIVE_BLOCK, BALE_START_EACH},
    {"start each", BALE_DIRECTIVE_BLOCK, BALE_START_EACH},
    {"endeach", BALE_DIRECTIVE_BLOCK, BALE_END_EACH},
    {"end each", BALE_DIRECTIVE_BLOCK, BALE_END_EACH},
    {"end", BALE_DIRECTIVE_BLOCK, BALE_END},
    {"define", BALE_DIRECTIVE_ARRAYS, 0},
    {"lsystem", BALE_DIRECTIVE_LABEL, 0},
    {"ring lsystem", BALE_DIRECTIVE_RING, 0},
    {"ring l-system", BALE_DIRECTIVE_RING, 0},
    {"decomposition", BALE_DIRECTIVE_SECTION, BALE_DECOMPOSITION},
    {"homomorphism", BALE_DIRECTIVE_SECTION, BALE_HOMOMORPHISM},
    {"endlsystem", BALE_DIRECTIVE_END, 0},
};

/* The first only list the symbols or set up cpfg's window. The second would change the drawing. */
static const char *const without_effect[] = {"dialect",
                                             "variables",
                                             "constants",
                                             "alphabet",
                                             "scale factor",
                                             "render mode",
                                             "shade mode",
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
                                             "line",
                                             "texture",
                                             "contour",
                                             "font",
                                             "background",
                                             "tapered lines",
                                             "concave polygons"};
static const char *const refused[] = {"initial scale", "interpretation step"};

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
    static const bale_directive no_effect = {"", BALE_DIRECTIVE_NOTHING, 0};
    static const bale_directive refusal = {"", BALE_DIRECTIVE_UNSUPPORTED, 0};
    static const bale_directive start = {"start", BALE_DIRECTIVE_AXIOM, 0}; /* with no block */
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
    for (const bale_directive *d = directives; d->kind <= BALE_DIRECTIVE_TROPISM; d++)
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

bale_status bale_claim_key(const bale_reader *r, const bale_source *earlier, bool *is_free)
{
    *is_free = !earlier || earlier == r->scanner.source;
    return earlier && !bale_reads_view(r) ? bale_scanner_refuse(&r->scanner, r->key, "this is set twice") : BALE_OK;
}

bale_status bale_scan_key_value(bale_scanner *s, bale_keyed_value *key)
{
    key->source = s->source;
    BALE_TRY(bale_scan_expression(s, &key->value));
    for (uint32_t i = key->value.first; i < key->value.end; i++)
        if (s->grammar->nodes[i].varies)
            return bale_source_fail(s->source, s->grammar->nodes[i].at,
                                    "a setting cannot vary, so it cannot use a global or a random number");
    return BALE_OK;
}

static void cut_comment(bale_scanner *s)
{
    const char *comment = memmem(s->at, (size_t)(s->end - s->at), "//", 2);
    s->end = comment ? comment : s->end;
}

/* Leaves the scanner after the value, or at the end if the key is not free. */
static bale_status set_key(bale_reader *r, bale_key key)
{
    bale_scanner *s = &r->scanner;
    bale_keyed_value *keys = s->grammar->keys;
    const bool is_angle = key == BALE_KEY_ANGLE || key == BALE_KEY_ANGLE_FACTOR;
    const bale_source *earlier =
        is_angle && !keys[key].source ? keys[BALE_KEY_ANGLE + BALE_KEY_ANGLE_FACTOR - key].source : keys[key].source;
    bool is_free = false;
    BALE_TRY(bale_claim_key(r, earlier, &is_free));
    if (!is_free) {
        s->at = s->end;
        return BALE_OK;
    }
    if (is_angle)
        keys[BALE_KEY_ANGLE] = keys[BALE_KEY_ANGLE_FACTOR] = (bale_keyed_value){0};
    return bale_scan_key_value(s, &keys[key]);
}

/* The later line wins, and the model over its view. */
static bale_status read_line_style(bale_reader *r)
{
    if (!r->line_style || r->line_style == r->scanner.source) {
        r->line_style = r->scanner.source;
        r->scanner.grammar->in_pixels =
            bale_lower(bale_scanner_peek(&r->scanner)) == 'p' && !bale_starts_with(r->scanner.at, "pol");
    }
    return BALE_OK;
}

static bale_status read_number(bale_reader *r, bale_key key)
{
    bale_scanner *s = &r->scanner;
    BALE_TRY(set_key(r, key));
    BALE_TRY(key == BALE_KEY_WIDTH ? read_line_style(r) : BALE_OK);
    /* A width may have a unit after it, and a colour a second one for back faces. */
    const bool has_unit = (key == BALE_KEY_WIDTH || key == BALE_KEY_WIDTH_STEP) && bale_scanner_peek_name(s).length > 0;
    return has_unit || key == BALE_KEY_COLOR || key == BALE_KEY_COLOR_STEP ? BALE_OK : bale_scanner_expect_end(s);
}

/* The `n` or delta that stands there before an equals sign. It is empty if neither does. */
static bale_excerpt header_key(const char *at)
{
    const size_t length = bale_starts_with(at, DELTA) ? strlen(DELTA) : *at == 'n';
    return (bale_excerpt){at, *bale_skip_blanks(at + length) == '=' ? length : 0};
}

bool bale_is_header(const char *line)
{
    return header_key(line).length > 0 && !memmem(line, strcspn(line, "\n"), "->", 2);
}

bale_status bale_read_header(bale_reader *r)
{
    bale_scanner *s = &r->scanner;
    cut_comment(s);
    while (bale_scanner_peek(s)) {
        r->key = header_key(s->at);
        if (r->key.length == 0)
            return bale_scanner_refuse(s, r->key, "expected  n = DEPTH  or  " DELTA " = ANGLE");
        s->at = strchr(s->at, '=') + 1;
        BALE_TRY(set_key(r, *r->key.text == 'n' ? BALE_KEY_DEPTH : BALE_KEY_ANGLE));
        bale_scanner_accept(s, ",");
    }
    return BALE_OK;
}

static bale_status read_switch(bale_scanner *s, bool *is_on)
{
    *is_on = bale_scanner_accept(s, "on") || bale_scanner_accept(s, "1");
    if (!*is_on && !bale_scanner_accept(s, "off") && !bale_scanner_accept(s, "0"))
        return bale_scanner_fail(s, s->at, s->at, "expected 'on' or 'off'");
    bale_scanner_accept(s, ";");
    return bale_scanner_expect_end(s);
}

static bale_status read_past_cut(bale_reader *r)
{
    bool is_free = false;
    bool is_on = false;
    BALE_TRY(bale_claim_key(r, r->past_cut, &is_free));
    if (!is_free)
        return BALE_OK;
    BALE_TRY(read_switch(&r->scanner, &is_on));
    r->past_cut = r->scanner.source;
    r->scanner.grammar->hides_past_cut = !is_on;
    return BALE_OK;
}

static bale_status read_maximum_depth(bale_reader *r)
{
    if (r->section == BALE_PRODUCTION)
        return bale_scanner_refuse(&r->scanner, r->key, "this belongs under 'decomposition' or 'homomorphism'");
    return read_number(r,
                       r->section == BALE_DECOMPOSITION ? BALE_KEY_DECOMPOSITION_DEPTH : BALE_KEY_HOMOMORPHISM_DEPTH);
}

/* Sets is_ignored for the symbols that it lists. For `consider`, that is inverted once all symbols are known. */
static bale_status read_list(bale_reader *r, bale_list_kind kind)
{
    bale_grammar *grammar = r->scanner.grammar;
    r->has_list[kind] = true;
    if (r->has_list[BALE_IGNORE] && r->has_list[BALE_CONSIDER])
        return bale_scanner_refuse(&r->scanner, r->key, "a model may have 'ignore' or 'consider', but not both");
    const uint32_t argument_count = grammar->argument_count;
    bale_range listed;
    BALE_TRY(bale_scan_modules(&r->scanner, BALE_IN_LIST, &listed));
    for (uint32_t i = listed.first; i < listed.end; i++)
        grammar->letters[grammar->modules[i].letter].is_ignored = true;
    grammar->module_count = listed.first;
    grammar->argument_count = argument_count;
    return BALE_OK;
}

static bale_status read_axiom(bale_reader *r)
{
    bale_scanner *s = &r->scanner;
    bale_rule *axiom = &s->grammar->axiom;
    if (r->has_axiom)
        return bale_scanner_refuse(s, r->key, "there is already an axiom; sub-L-systems are not supported");
    r->has_axiom = true;
    axiom->at = bale_scanner_span(s, r->key.text, bale_excerpt_end(r->key));
    axiom->nodes.first = s->grammar->node_count;
    BALE_TRY(bale_scan_modules(s, BALE_IN_SUCCESSOR, &axiom->successor));
    axiom->nodes.end = s->grammar->node_count;
    return bale_scanner_expect_end(s);
}

static bale_status read_global_block(bale_reader *r, bale_block_kind kind)
{
    bale_scanner *s = &r->scanner;
    bale_grammar *grammar = s->grammar;
    if (r->has_block[kind])
        return bale_scanner_refuse(s, r->key, "there is already a '%.*s' block", BALE_EXCERPT_TEXT(r->key));
    r->has_block[kind] = true;
    if (bale_scanner_peek(s) != '{')
        return bale_scanner_expect(s, "{");
    bale_global_block block = {.nodes.first = grammar->node_count, .assignments.first = grammar->assignment_count};
    s->assigns_globals = true;
    s->in_start = kind == BALE_START;
    BALE_TRY(bale_scan_block(s));
    s->assigns_globals = s->in_start = false;
    for (uint32_t i = 0; i < s->variable_count; i++)
        BALE_APPEND(grammar->assignments, grammar->assignment_count,
                    ((bale_assignment){bale_find_global(s, s->variables[i].name), s->variables[i].node}));
    block.nodes.end = grammar->node_count;
    block.assignments.end = grammar->assignment_count;
    grammar->blocks[kind] = block;
    s->formal_count = s->variable_count = 0;
    return bale_scanner_end_block(s);
}

static bale_status read_label(bale_reader *r)
{
    if (r->scanner.grammar->is_labelled || r->ended)
        return bale_scanner_refuse(&r->scanner, r->key,
                                   "a second 'Lsystem' is a sub-L-system, and those are not supported");
    r->scanner.grammar->is_labelled = true;
    return BALE_OK;
}

bale_status bale_read_directive(bale_reader *r, const bale_directive *directive)
{
    bale_scanner *s = &r->scanner;
    r->key = bale_key_of(s->at);
    s->at = bale_excerpt_end(r->key);
    const bool has_colon = bale_scanner_accept(s, ":") || bale_scanner_accept(s, "=");
    if (!has_colon && directive->kind < BALE_DIRECTIVE_LABEL)
        return bale_scanner_fail(s, bale_excerpt_end(r->key), bale_excerpt_end(r->key), "expected ':' and a value");
    if (directive->kind < BALE_DIRECTIVE_AXIOM || directive->kind == BALE_DIRECTIVE_RING)
        cut_comment(s);
    switch (directive->kind) {
    case BALE_DIRECTIVE_NUMBER: return read_number(r, (bale_key)directive->which);
    case BALE_DIRECTIVE_TROPISM: return bale_read_tropism(r, (bale_tropism_key)directive->which);
    case BALE_DIRECTIVE_LINE_STYLE: return read_line_style(r);
    case BALE_DIRECTIVE_FUNCTION: return bale_note_function(r, directive->which);
    case BALE_DIRECTIVE_SURFACE: return bale_note_surface(r);
    case BALE_DIRECTIVE_WALL: return bale_read_wall(r);
    case BALE_DIRECTIVE_QUERY_TIME: s->grammar->answers_late |= bale_scanner_accept(s, "before"); return BALE_OK;
    case BALE_DIRECTIVE_PAST_CUT: return read_past_cut(r);
    case BALE_DIRECTIVE_MAXIMUM_DEPTH: return read_maximum_depth(r);
    case BALE_DIRECTIVE_AXIOM: return read_axiom(r);
    case BALE_DIRECTIVE_LIST: return read_list(r, (bale_list_kind)directive->which);
    case BALE_DIRECTIVE_BLOCK: return read_global_block(r, (bale_block_kind)directive->which);
    case BALE_DIRECTIVE_ARRAYS: return bale_scan_arrays(s);
    case BALE_DIRECTIVE_LABEL: return read_label(r);
    case BALE_DIRECTIVE_RING:
        s->grammar->is_ring = true;
        return has_colon ? read_switch(s, &s->grammar->is_ring) : BALE_OK;
    case BALE_DIRECTIVE_SECTION: r->section = (bale_rule_kind)directive->which; return BALE_OK;
    case BALE_DIRECTIVE_END: r->ended = true; return BALE_OK;
    case BALE_DIRECTIVE_UNSUPPORTED:
        return bale_scanner_refuse(s, r->key, "'%.*s' is not supported", BALE_EXCERPT_TEXT(r->key));
    default: return BALE_OK;
    }
}

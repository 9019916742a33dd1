/* The directives of a model, and the keys of its view file. */
#include "lang/lsystem/reader.h"

#define DELTA "\xCE\xB4"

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

/* Marks the letters that it lists. A `consider` is turned inside out when all the letters are known. */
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
    if (!has_colon && directive->kind < BALE_SAYS_LABEL)
        return bale_scanner_fail(s, bale_excerpt_end(r->key), bale_excerpt_end(r->key), "expected ':' and a value");
    if (directive->kind < BALE_SAYS_AXIOM || directive->kind == BALE_SAYS_RING)
        cut_comment(s);
    switch (directive->kind) {
    case BALE_SAYS_NUMBER: return read_number(r, (bale_key)directive->which);
    case BALE_SAYS_TROPISM: return bale_read_tropism(r, (bale_tropism_key)directive->which);
    case BALE_SAYS_LINE_STYLE: return read_line_style(r);
    case BALE_SAYS_PAST_CUT: return read_past_cut(r);
    case BALE_SAYS_MAXIMUM_DEPTH: return read_maximum_depth(r);
    case BALE_SAYS_AXIOM: return bale_read_axiom(r);
    case BALE_SAYS_LIST: return read_list(r, (bale_list_kind)directive->which);
    case BALE_SAYS_BLOCK: return bale_read_global_block(r, (bale_block_kind)directive->which);
    case BALE_SAYS_LABEL: return read_label(r);
    case BALE_SAYS_RING: s->grammar->is_ring = true; return has_colon ? read_switch(s, &s->grammar->is_ring) : BALE_OK;
    case BALE_SAYS_SECTION: r->section = (bale_rule_kind)directive->which; return BALE_OK;
    case BALE_SAYS_END: r->ended = true; return BALE_OK;
    case BALE_SAYS_UNSUPPORTED:
        return bale_scanner_refuse(s, r->key, "'%.*s' is not supported%s", BALE_EXCERPT_TEXT(r->key),
                                   bale_same_word(r->key.text, r->key.length, "define") ? ", nor are arrays" : "");
    default: return BALE_OK;
    }
}

/* A tropism: `tropism: T: x y z E: e`, or a direction and an elasticity on lines of their own. */
#include "lang/lsystem/reader.h"

/* The next label such as `E:`, or the end. */
static const char *next_label(const bale_scanner *s)
{
    const char *colon = memchr(s->at, ':', (size_t)(s->end - s->at));
    return colon && colon > s->at ? colon - 1 : s->end;
}

/* The first of the signs that is outside parentheses, or the end. */
static const char *find_outside(const bale_scanner *s, const char *signs)
{
    const char *at = s->at;
    for (int depth = 0; at < s->end && (depth > 0 || !strchr(signs, *at)); at++)
        depth += (*at == '(') - (*at == ')');
    return at;
}

/* Where there are no commas a blank ends each part, so that 0 -1 0 is not a difference. */
static bale_status scan_vector(bale_scanner *s, bale_keyed_value *parts)
{
    const char *end = s->end;
    const bool has_commas = find_outside(s, ",") < end;
    for (int i = 0; i < 3; i++) {
        if (!bale_scanner_peek(s))
            return bale_scanner_fail(s, s->at, s->at, "a direction has three numbers, as in  0, -1, 0");
        s->end = find_outside(s, has_commas ? "," : BALE_BLANKS);
        BALE_TRY(bale_scan_key_value(s, &parts[i]));
        BALE_TRY(bale_scanner_peek(s) ? bale_scanner_expect(s, ",") : BALE_OK);
        s->end = end;
        if (i < 2)
            bale_scanner_accept(s, ",");
    }
    return BALE_OK;
}

static bale_status read_key(bale_reader *r, bale_tropism_key key)
{
    bale_scanner *s = &r->scanner;
    bool is_free = false;
    BALE_TRY(bale_claim_key(r, r->tropisms[key]->source, &is_free));
    if (!is_free)
        return BALE_OK;
    BALE_TRY(key == BALE_TROPISM || key == BALE_OLDER_TROPISM ? scan_vector(s, r->tropisms[key])
                                                              : bale_scan_key_value(s, r->tropisms[key]));
    return bale_scanner_expect_end(s);
}

static bale_status expect_value(bale_scanner *s, const char *label, const char *meaning, double value)
{
    bale_keyed_value given;
    BALE_TRY(bale_scan_key_value(s, &given));
    if (!bale_is_literal(s->grammar, given.value, value))
        return bale_scanner_fail(s, label, label + 2, "a tropism's %s '%.2s' is not supported, unless it is %g",
                                 meaning, label, value);
    return bale_scanner_expect_end(s);
}

static bale_status read_labelled(bale_reader *r, const char *label)
{
    switch (label[1] == ':' ? *label : '\0') {
    case 'T': return read_key(r, BALE_TROPISM);
    case 'E': return read_key(r, BALE_ELASTICITY);
    case 'A': return expect_value(&r->scanner, label, "angle", 0);
    case 'I': return expect_value(&r->scanner, label, "intensity", 1);
    case 'S': return BALE_OK; /* the step of symbols that are refused */
    default: return bale_scanner_fail(&r->scanner, label, label, "expected one of T: E: A: I: and S:");
    }
}

bale_status bale_read_tropism(bale_reader *r, bale_tropism_key key)
{
    bale_scanner *s = &r->scanner;
    if (key != BALE_TROPISM)
        return read_key(r, key);
    if (r->tropism_line == s->source)
        return bale_scanner_refuse(s, r->key, "a second 'tropism' is not supported");
    r->tropism_line = s->source;
    const char *end = s->end;
    bale_scanner_peek(s);
    s->end = next_label(s);
    if (s->end > s->at || s->end == end)
        BALE_TRY(read_key(r, BALE_TROPISM));
    while (s->end < end) {
        const char *label = s->end;
        s->at = label + 2;
        s->end = end;
        s->end = next_label(s);
        BALE_TRY(read_labelled(r, label));
    }
    return r->tropisms[BALE_TROPISM]->source ? BALE_OK : bale_scanner_refuse(s, r->key, "this has no direction 'T:'");
}

static bool bends(const bale_grammar *grammar, const bale_keyed_value *elasticity)
{
    return elasticity->source && !bale_is_literal(grammar, elasticity->value, 0);
}

/* Of two elasticities the model's wins, and within one file the one that is not 0. */
static int rank(const bale_grammar *grammar, const bale_keyed_value *elasticity)
{
    return 2 * (elasticity->source == &grammar->source) + bends(grammar, elasticity);
}

bale_status bale_choose_tropism(bale_reader *r)
{
    bale_grammar *grammar = r->scanner.grammar;
    const bale_keyed_value *newer = r->tropisms[BALE_TROPISM];
    const bale_keyed_value *older = r->tropisms[BALE_OLDER_TROPISM];
    const bale_keyed_value *elasticity = r->tropisms[BALE_ELASTICITY];
    const bale_keyed_value *initial = r->tropisms[BALE_OLDER_ELASTICITY];
    const bool older_acts = older->source && bends(grammar, initial);
    if (older_acts && newer->source == older->source)
        return bale_source_fail(initial->source, initial->value.at,
                                "this makes 'tropism direction' a second tropism, which is not supported");
    grammar->bends_after = older->source && (!newer->source || (older_acts && older->source == &grammar->source));
    /* Either elasticity serves either direction, unless it goes with the one that has lost. */
    const bale_keyed_value *own = grammar->bends_after ? initial : elasticity;
    const bale_keyed_value *spare = grammar->bends_after ? elasticity : initial;
    if (!(older->source && newer->source) && rank(grammar, spare) > rank(grammar, own))
        own = spare;
    if (!older->source && !newer->source && bends(grammar, own))
        return bale_source_fail(own->source, own->value.at,
                                "an elasticity needs a direction, such as  tropism: 0, -1, 0");
    grammar->keys[BALE_KEY_ELASTICITY] = *own;
    for (int i = 0; i < 3; i++)
        grammar->keys[BALE_KEY_TROPISM_X + i] = grammar->bends_after ? older[i] : newer[i];
    return BALE_OK;
}

/* Tropisms, in all their spellings. One plain tropism goes to the grammar's keys, since lanes can follow it. Any more,
 * or those of a model that was written for cpfg, act as they do there. */
#include "lang/lsystem/reader.h"

#include "base/memory.h"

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

static bale_status read_tropism_key(bale_reader *r, bale_tropism_key key)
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

static bale_status read_labelled(bale_scanner *s, const char *label, bale_tropism_line *line)
{
    static const char labels[] = "TEAIS";
    bale_keyed_value *const values[] = {line->direction, &line->elasticity, &line->angle, &line->intensity,
                                        &line->step};
    if (label[1] != ':' || !bale_is_one_of(*label, labels))
        return bale_scanner_fail(s, label, label, "expected one of T: E: A: I: and S:");
    bale_keyed_value *value = values[strchr(labels, *label) - labels];
    BALE_TRY(value == line->direction ? scan_vector(s, value) : bale_scan_key_value(s, value));
    return bale_scanner_expect_end(s);
}

/* `T: x y z E: e` and so on. The first label may be left out. */
static bale_status read_line(bale_reader *r, bale_tropism_line *line)
{
    bale_scanner *s = &r->scanner;
    const char *end = s->end;
    bale_scanner_peek(s);
    s->end = next_label(s);
    if (s->end > s->at || s->end == end)
        BALE_TRY(read_labelled(s, "T:", line));
    while (s->end < end) {
        const char *label = s->end;
        s->at = label + 2;
        s->end = end;
        s->end = next_label(s);
        BALE_TRY(read_labelled(s, label, line));
    }
    return line->direction->source ? BALE_OK : bale_scanner_refuse(s, r->key, "this has no direction 'T:'");
}

static bale_status offer(bale_reader *r, bale_tropism_key key, const bale_keyed_value *values, size_t count)
{
    bool is_free = false;
    BALE_TRY(values->source ? bale_claim_key(r, r->tropisms[key]->source, &is_free) : BALE_OK);
    if (is_free)
        memcpy(r->tropisms[key], values, count * sizeof *values);
    return BALE_OK;
}

bale_status bale_read_tropism(bale_reader *r, bale_tropism_key key)
{
    bale_scanner *s = &r->scanner;
    bale_grammar *grammar = s->grammar;
    if (key != BALE_TROPISM && key != BALE_TORQUE)
        return read_tropism_key(r, key);
    bale_tropism_line line = {.is_torque = key == BALE_TORQUE};
    BALE_TRY(read_line(r, &line));
    if (key == BALE_TROPISM && r->tropism_line != s->source) {
        r->tropism_line = s->source;
        BALE_TRY(offer(r, BALE_TROPISM, line.direction, 3));
        BALE_TRY(offer(r, BALE_ELASTICITY, &line.elasticity, 1));
    }
    if (grammar->tropism_count > 0 && grammar->tropisms->direction->source != s->source)
        return BALE_OK; /* the model's replace the view's */
    if (grammar->tropism_count == BALE_MAX_TROPISMS)
        return bale_scanner_refuse(s, r->key, "a model may have at most %d tropisms and torques", BALE_MAX_TROPISMS);
    grammar->tropisms[grammar->tropism_count++] = line;
    return BALE_OK;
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

static bool is_default(const bale_grammar *grammar, const bale_keyed_value *given, double value)
{
    return !given->source || bale_is_literal(grammar, given->value, value);
}

static bool needs_numbered_tropisms(const bale_grammar *grammar, const bale_module *module)
{
    const bale_meaning meaning = grammar->letters[module->letter].meaning;
    if (meaning == BALE_SET_ELASTICITY && bale_count_of(module->arguments) == 2)
        return !bale_is_literal(grammar, grammar->arguments[module->arguments.first], 1);
    return meaning == BALE_RAISE_TROPISM || meaning == BALE_LOWER_TROPISM;
}

static bool is_plain(const bale_grammar *grammar)
{
    const bale_tropism_line *line = grammar->tropisms;
    bool plain = grammar->tropism_count == 1 && !grammar->is_labelled && !line->is_torque &&
                 is_default(grammar, &line->angle, 0) && is_default(grammar, &line->intensity, 1);
    for (uint32_t i = 0; i < grammar->module_count; i++)
        plain &= !needs_numbered_tropisms(grammar, &grammar->modules[i]);
    return plain;
}

/* The older form then acts beside them. */
static void follow_cpfg(bale_reader *r)
{
    bale_grammar *grammar = r->scanner.grammar;
    for (bale_tropism_line *line = grammar->tropisms; line < grammar->tropisms + grammar->tropism_count; line++) {
        if (line->is_torque)
            continue;
        const bool has_own = r->tropisms[BALE_ELASTICITY]->source || r->tropisms[BALE_OLDER_TROPISM]->source;
        line->elasticity = *r->tropisms[has_own ? BALE_ELASTICITY : BALE_OLDER_ELASTICITY];
        break;
    }
    for (uint32_t i = 0; i < grammar->letter_count; i++)
        if (grammar->letters[i].meaning == BALE_SET_ELASTICITY)
            grammar->letters[i].meaning = BALE_SET_TROPISM;
    grammar->bends_after = r->tropisms[BALE_OLDER_TROPISM]->source;
    if (!grammar->bends_after)
        return;
    grammar->keys[BALE_KEY_ELASTICITY] = *r->tropisms[BALE_OLDER_ELASTICITY];
    memcpy(grammar->keys + BALE_KEY_TROPISM_X, r->tropisms[BALE_OLDER_TROPISM], sizeof *r->tropisms);
}

bale_status bale_choose_tropism(bale_reader *r)
{
    bale_grammar *grammar = r->scanner.grammar;
    const bale_keyed_value *newer = r->tropisms[BALE_TROPISM];
    const bale_keyed_value *older = r->tropisms[BALE_OLDER_TROPISM];
    const bale_keyed_value *elasticity = r->tropisms[BALE_ELASTICITY];
    const bale_keyed_value *initial = r->tropisms[BALE_OLDER_ELASTICITY];
    const bool older_acts = older->source && bends(grammar, initial);
    if (grammar->tropism_count > 0 && (!is_plain(grammar) || (older_acts && newer->source == older->source))) {
        follow_cpfg(r);
        return BALE_OK;
    }
    grammar->tropism_count = 0;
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

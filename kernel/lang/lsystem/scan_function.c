/* The functions of an L-system: the swarm's words for numbers, and cpfg's, which are made from those. */
#include "lang/lsystem/scanner.h"

#include "base/memory.h"

/* Adds nodes at one place in the text. It keeps the first failure, so that a formula can be written as one. */
typedef struct {
    bale_scanner *s;
    bale_span at;
    bale_status status;
} composer;

static uint32_t add(composer *c, bale_node node)
{
    node.at = c->at;
    node.site = bale_word_draws(node.word) ? bale_scanner_take_sites(c->s) : 0;
    if (c->status == BALE_OK)
        c->status = bale_grammar_add_node(c->s->grammar, node);
    return bale_scanner_last_node(c->s);
}

#define WORD(c, NAME, ...) add((c), (bale_node){.word = BALE_WORD_##NAME, .arguments = {__VA_ARGS__}})

static uint32_t zero(composer *c) { return WORD(c, LITERAL, 0); }

static void give_sign_of(composer *c, uint32_t x, uint32_t magnitude)
{
    const uint32_t is_negative = WORD(c, LESS, x, zero(c));
    WORD(c, SELECT, is_negative, WORD(c, NEGATE, magnitude), magnitude);
}

bale_status bale_add_remainder(bale_scanner *s, bale_span at, uint32_t dividend, uint32_t divisor)
{
    composer c = {s, at, BALE_OK};
    uint32_t size = WORD(&c, ABS, dividend);
    divisor = WORD(&c, ABS, divisor);
    if (!bale_scanner_is_logo(s)) {
        size = WORD(&c, FLOOR, size);
        divisor = WORD(&c, FLOOR, divisor);
    }
    give_sign_of(&c, dividend, WORD(&c, MOD, size, divisor));
    return c.status;
}

static void compose_ran(composer *c, uint32_t x) { WORD(c, UNIFORM, zero(c), x); }
static void compose_ceil(composer *c, uint32_t x) { WORD(c, NEGATE, WORD(c, FLOOR, WORD(c, NEGATE, x))); }

static void compose_trunc(composer *c, uint32_t x)
{
    if (c->status == BALE_OK && c->s->grammar->is_labelled && c->s->source == &c->s->grammar->source)
        c->status =
            bale_source_warn(&c->s->grammar->source, c->at, "bale's trunc drops the fraction, whereas cpfg's rounds");
    give_sign_of(c, x, WORD(c, FLOOR, WORD(c, ABS, x)));
}

static void compose_sign(composer *c, uint32_t x)
{
    const uint32_t none = zero(c);
    const uint32_t is_positive = WORD(c, GREATER, x, none);
    WORD(c, SUBTRACT, is_positive, WORD(c, LESS, x, none));
}

typedef struct {
    const char *name;
    bale_word word;
    void (*compose)(composer *c, uint32_t x); /* in place of a word */
} function;

static const function cpfg_functions[] = {{"fabs", .word = BALE_WORD_ABS},     {"nran", .word = BALE_WORD_NORMAL},
                                          {"ran", .compose = compose_ran},     {"ceil", .compose = compose_ceil},
                                          {"trunc", .compose = compose_trunc}, {"sign", .compose = compose_sign}};

static bool takes_only_numbers(bale_word word)
{
    const char *signature = bale_words[word].signatures;
    return strspn(signature, "nd:") == strcspn(signature, " ");
}

/* Its name is NULL if there is none. */
static function find_function(bale_excerpt name)
{
    for (size_t i = 0; i < BALE_COUNT_OF(cpfg_functions); i++)
        if (bale_same_word(name.text, name.length, cpfg_functions[i].name))
            return cpfg_functions[i];
    for (bale_word word = 0; word < BALE_WORD_COUNT; word++)
        if (bale_words[word].kind >= BALE_FUNCTION && bale_same_word(name.text, name.length, bale_words[word].spelling))
            return (function){bale_words[word].spelling, .word = word};
    return (function){0};
}

static bale_status refuse_function(const bale_scanner *s, bale_excerpt name)
{
    static const char *const input_output[] = {"printf", "fprintf", "fopen", "fclose", "fflush", "fscanf"};
    static const char *const others[] = {"srand",
                                         "bran",
                                         "biran",
                                         "func",
                                         "inblob",
                                         "stop",
                                         "play",
                                         "display",
                                         "curvex",
                                         "curvey",
                                         "curvez",
                                         "curvegal",
                                         "setderivationlength",
                                         "getderivationlength",
                                         "vvxmin",
                                         "vvxmax",
                                         "vvymin",
                                         "vvymax",
                                         "vvzmin",
                                         "vvzmax",
                                         "vvscale"};
    if (bale_excerpt_is_among(name, input_output, BALE_COUNT_OF(input_output)))
        return bale_scanner_refuse(s, name, "'%.*s' is not supported: a model cannot read, write or print",
                                   BALE_EXCERPT_TEXT(name));
    if (bale_excerpt_is_among(name, others, BALE_COUNT_OF(others)))
        return bale_scanner_refuse(s, name, "'%.*s' is not supported%s", BALE_EXCERPT_TEXT(name),
                                   bale_same_word(name.text, name.length, "srand") ? "; use 'seed:'" : "");
    bale_spelling spelling = bale_spelling_of(name.text, name.length);
    for (size_t i = 0; i < BALE_COUNT_OF(cpfg_functions); i++)
        bale_offer_function(&spelling, cpfg_functions[i].name);
    for (bale_word word = 0; word < BALE_WORD_COUNT; word++)
        if (bale_words[word].kind >= BALE_FUNCTION && takes_only_numbers(word))
            bale_offer_function(&spelling, bale_words[word].spelling);
    return bale_scanner_refuse(s, name, "unknown function '%.*s'%s", BALE_EXCERPT_TEXT(name),
                               bale_spelling_hint(&spelling).text);
}

bale_status bale_scan_call(bale_scanner *s, bale_excerpt name)
{
    const function called = find_function(name);
    if (!called.name)
        return refuse_function(s, name);
    if (!called.compose && !takes_only_numbers(called.word))
        return bale_scanner_refuse(s, name, "'%s' belongs to swarms; an L-system has no vectors", called.name);
    bale_node node = {.word = called.word};
    size_t count = 0;
    for (bool more = bale_scanner_peek(s) != ')'; more; more = bale_scanner_accept(s, ",")) {
        BALE_TRY(bale_scan_expression(s, &(bale_expression){0}));
        if (count < BALE_MAX_ARGUMENTS)
            node.arguments[count] = bale_scanner_last_node(s);
        count++;
    }
    BALE_TRY(bale_scanner_expect(s, ")"));
    const size_t arity = called.compose ? 1 : bale_word_arity(called.word);
    if (count != arity)
        return bale_scanner_refuse(s, name, "%s takes %zu argument%s, not %zu", called.name, arity,
                                   arity == 1 ? "" : "s", count);
    composer c = {s, bale_scanner_span(s, name.text, bale_excerpt_end(name)), BALE_OK};
    if (called.compose)
        called.compose(&c, node.arguments[0]);
    else
        add(&c, node);
    return c.status;
}

/* Expressions, and the statements of a { } block. No statement is kept: an assignment names a node, and an `if` selects
 * between the nodes of its two paths.
 *
 * The functions are the swarm's words for numbers, and cpfg's, which are composed of those. In cpfg, ^ groups to the
 * left and binds less tightly than a sign. In logo it does as in a swarm. */
#include "lang/lsystem/composer.h"

#include "base/memory.h"
#include "base/text.h"

#include <math.h>
#include <stdlib.h>

static void give_sign_of(bale_composer *c, uint32_t x, uint32_t magnitude)
{
    const uint32_t is_negative = BALE_COMPOSE(c, LESS, x, bale_compose_number(c, 0));
    BALE_COMPOSE(c, SELECT, is_negative, BALE_COMPOSE(c, NEGATE, magnitude), magnitude);
}

/* cpfg's %, which has the sign of the dividend. */
static bale_status add_remainder(bale_scanner *s, bale_span at, uint32_t dividend, uint32_t divisor)
{
    bale_composer c = {s, at, BALE_OK};
    uint32_t size = BALE_COMPOSE(&c, ABS, dividend);
    divisor = BALE_COMPOSE(&c, ABS, divisor);
    if (!bale_scanner_is_logo(s)) {
        size = BALE_COMPOSE(&c, FLOOR, size);
        divisor = BALE_COMPOSE(&c, FLOOR, divisor);
    }
    give_sign_of(&c, dividend, BALE_COMPOSE(&c, MOD, size, divisor));
    return c.status;
}

static void compose_ran(bale_composer *c, const uint32_t *x)
{
    BALE_COMPOSE(c, UNIFORM, bale_compose_number(c, 0), *x);
}

static void compose_func(bale_composer *c, const uint32_t *x)
{
    if (c->status == BALE_OK && c->s->source != &c->s->grammar->source)
        c->status = bale_source_fail(c->s->source, c->at, "'func' belongs in the model, and not in its view file");
    c->s->first_call = c->s->first_call.length ? c->s->first_call : c->at;
    bale_compose_function(c, x[0], x[1]);
}

static void compose_trunc(bale_composer *c, const uint32_t *x)
{
    if (c->status == BALE_OK && c->s->grammar->is_labelled && c->s->source == &c->s->grammar->source)
        c->status =
            bale_source_warn(&c->s->grammar->source, c->at, "bale's trunc drops the fraction, whereas cpfg's rounds");
    give_sign_of(c, *x, BALE_COMPOSE(c, FLOOR, BALE_COMPOSE(c, ABS, *x)));
}

typedef struct {
    const char *name;
    bale_word word;
    void (*compose)(bale_composer *c, const uint32_t *x); /* in place of a word */
    size_t arity;                                         /* of that */
} function;

static const function cpfg_functions[] = {{"fabs", .word = BALE_WORD_ABS},
                                          {"nran", .word = BALE_WORD_NORMAL},
                                          {"ran", .compose = compose_ran, 1},
                                          {"func", .compose = compose_func, 2},
                                          {"trunc", .compose = compose_trunc, 1}};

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
    static const char *const others[] = {"bran",
                                         "biran",

                                         "inblob",
                                         "stop",
                                         "setderivationlength",
                                         "play",
                                         "display",
                                         "curvex",
                                         "curvey",
                                         "curvez",
                                         "curvegal",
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
        return bale_scanner_refuse(s, name, "'%.*s' is not supported", BALE_EXCERPT_TEXT(name));
    if (bale_same_word(name.text, name.length, "srand"))
        return bale_scanner_refuse(s, name, "'srand' has no value; it is a statement, as in  Start: {srand(1);}");
    bale_spelling spelling = bale_spelling_of(name.text, name.length);
    for (size_t i = 0; i < BALE_COUNT_OF(cpfg_functions); i++)
        bale_offer_function(&spelling, cpfg_functions[i].name);
    for (bale_word word = 0; word < BALE_WORD_COUNT; word++)
        if (bale_words[word].kind >= BALE_FUNCTION && takes_only_numbers(word))
            bale_offer_function(&spelling, bale_words[word].spelling);
    return bale_scanner_refuse(s, name, "unknown function '%.*s'%s", BALE_EXCERPT_TEXT(name),
                               bale_spelling_hint(&spelling).text);
}

/* From just after the opening parenthesis. */
static bale_status scan_call(bale_scanner *s, bale_excerpt name)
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
    const size_t arity = called.compose ? called.arity : bale_word_arity(called.word);
    if (count != arity)
        return bale_scanner_refuse(s, name, "%s takes %zu argument%s, not %zu", called.name, arity,
                                   arity == 1 ? "" : "s", count);
    bale_composer c = {s, bale_scanner_span(s, name.text, bale_excerpt_end(name)), BALE_OK};
    if (called.compose)
        called.compose(&c, node.arguments);
    else
        bale_compose_node(&c, node);
    return c.status;
}

typedef enum { CHOICE, OR, AND, NOT, EQUALITY, ORDER, SUM, PRODUCT, SIGN, POWER, OPERAND } precedence;

typedef struct {
    const char *sign;
    bale_word word;
    precedence binds;
} infix;

/* A sign comes before any that it starts with. The book writes =, & and | in conditions. */
static const infix infixes[] = {{"||", BALE_WORD_OR, OR},
                                {"|", BALE_WORD_OR, OR},
                                {"or", BALE_WORD_OR, OR},
                                {"&&", BALE_WORD_AND, AND},
                                {"&", BALE_WORD_AND, AND},
                                {"and", BALE_WORD_AND, AND},
                                {"==", BALE_WORD_EQUAL, EQUALITY},
                                {"=", BALE_WORD_EQUAL, EQUALITY},
                                {"!=", BALE_WORD_NOT_EQUAL, EQUALITY},
                                {"<>", BALE_WORD_NOT_EQUAL, EQUALITY},
                                {"<=", BALE_WORD_LESS_EQUAL, ORDER},
                                {">=", BALE_WORD_GREATER_EQUAL, ORDER},
                                {"<", BALE_WORD_LESS, ORDER},
                                {">", BALE_WORD_GREATER, ORDER},
                                {"+", BALE_WORD_ADD, SUM},
                                {"-", BALE_WORD_SUBTRACT, SUM},
                                {"*", BALE_WORD_MULTIPLY, PRODUCT},
                                {"/", BALE_WORD_DIVIDE, PRODUCT},
                                {"%", BALE_WORD_MOD, PRODUCT},
                                {"^", BALE_WORD_POWER, POWER}};

static bale_status scan_binding(bale_scanner *s, precedence least);

static bale_status scan_nested(bale_scanner *s, precedence least)
{
    BALE_TRY(bale_scanner_descend(s));
    BALE_TRY(scan_binding(s, least));
    s->nesting--;
    return BALE_OK;
}

static bale_status scan_name(bale_scanner *s, bale_excerpt name)
{
    s->at += name.length;
    if (bale_scanner_accept(s, "("))
        return scan_call(s, name);
    if (bale_scanner_peek(s) == '[')
        return bale_scan_element(s, name);
    s->at = bale_excerpt_end(name);
    bale_node node;
    if (bale_resolve_name(s, name, &node))
        return bale_grammar_add_node(s->grammar, node);
    if (!s->has_function_set || s->source != &s->grammar->source)
        return bale_refuse_unknown_name(s, name);
    BALE_APPEND(s->function_names, s->function_name_count, name);
    return bale_grammar_add_node(
        s->grammar,
        (bale_node){.word = BALE_WORD_LITERAL, .at = node.at, .literal = NAN, .symbol = s->function_name_count - 1});
}

static bale_status scan_number(bale_scanner *s)
{
    const char *start = s->at;
    char *after = NULL;
    const double value = bale_strtod(start, &after);
    const size_t length = (size_t)(after - start);
    bool is_decimal = length > 0 && after <= s->end && isfinite(value);
    for (size_t i = 0; i < length; i++)
        is_decimal &= bale_is_one_of(start[i], BALE_DIGITS ".eE+-");
    if (!is_decimal)
        return bale_scanner_fail(s, start, start, "expected a value");
    s->at = after;
    return bale_grammar_add_node(
        s->grammar, (bale_node){.word = BALE_WORD_LITERAL, .at = bale_scanner_span(s, start, after), .literal = value});
}

static bale_status scan_prefixed(bale_scanner *s, bale_word word, precedence least)
{
    bale_node node = {.word = word, .at = bale_scanner_span(s, s->at - 1, s->at)};
    BALE_TRY(scan_nested(s, least));
    node.arguments[0] = bale_scanner_last_node(s);
    return bale_grammar_add_node(s->grammar, node);
}

static bale_status scan_operand(bale_scanner *s)
{
    const precedence after_sign = bale_scanner_is_logo(s) ? SIGN : OPERAND;
    if (bale_scanner_accept(s, "(")) {
        BALE_TRY(scan_nested(s, CHOICE));
        return bale_scanner_expect(s, ")");
    }
    if (bale_scanner_accept(s, "+"))
        return scan_nested(s, after_sign);
    if (bale_scanner_accept(s, "-"))
        return scan_prefixed(s, BALE_WORD_NEGATE, after_sign);
    if (bale_scanner_accept(s, "!"))
        return scan_prefixed(s, BALE_WORD_NOT, after_sign);
    if (bale_scanner_is_logo(s) && bale_scanner_accept(s, "not"))
        return scan_prefixed(s, BALE_WORD_NOT, NOT);
    const bale_excerpt name = bale_scanner_peek_name(s);
    return name.length > 0 ? scan_name(s, name) : scan_number(s);
}

static const infix *accept_infix(bale_scanner *s, precedence least)
{
    const char *before = s->at;
    const infix *found = infixes;
    while (found < infixes + BALE_COUNT_OF(infixes) && !bale_scanner_accept(s, found->sign))
        found++;
    if (found < infixes + BALE_COUNT_OF(infixes) && found->binds >= least &&
        (bale_scanner_is_logo(s) || !bale_is_one_of(*found->sign, BALE_LETTERS)) &&
        !(s->in_assignment && strcmp(found->sign, "=") == 0))
        return found;
    s->at = before;
    return NULL;
}

/* A parameter is stored in f32, so A(W) has a t that is not quite W. Both sides of a comparison with such a number are
 * rounded likewise, and so is any constant that it meets in a condition, as in t - W >= 0. */
static bale_status round_alike(bale_scanner *s, bale_node *operation)
{
    const bale_node sides[] = {s->grammar->nodes[operation->arguments[0]], s->grammar->nodes[operation->arguments[1]]};
    if (!(sides[0].is_rounded || sides[1].is_rounded) || sides[0].is_random || sides[1].is_random)
        return BALE_OK;
    const bool is_arithmetic = operation->word >= BALE_WORD_ADD && operation->word <= BALE_WORD_DIVIDE;
    for (size_t i = 0; i < 2; i++) {
        const bool is_f32 = sides[i].word == BALE_WORD_NAME && sides[i].is_rounded;
        if (is_f32 || !(bale_word_compares(operation->word) || (s->in_condition && is_arithmetic && !sides[i].varies)))
            continue;
        BALE_TRY(bale_grammar_add_node(s->grammar, (bale_node){.word = BALE_WORD_NAME,
                                                               .at = sides[i].at,
                                                               .arguments = {operation->arguments[i]},
                                                               .site = BALE_NAME_OF_VARIABLE}));
        operation->arguments[i] = bale_scanner_last_node(s);
    }
    return BALE_OK;
}

/* From just after the `?` of a ? b : c. */
static bale_status scan_choice(bale_scanner *s)
{
    bale_node node = {.word = BALE_WORD_SELECT,
                      .at = bale_scanner_span(s, s->at - 1, s->at),
                      .arguments = {bale_scanner_last_node(s)}};
    BALE_TRY(scan_nested(s, CHOICE));
    node.arguments[1] = bale_scanner_last_node(s);
    BALE_TRY(bale_scanner_expect(s, ":"));
    BALE_TRY(scan_nested(s, CHOICE));
    node.arguments[2] = bale_scanner_last_node(s);
    return bale_grammar_add_node(s->grammar, node);
}

/* An expression whose operators all bind at least so tightly. */
static bale_status scan_binding(bale_scanner *s, precedence least)
{
    BALE_TRY(scan_operand(s));
    for (const infix *next = accept_infix(s, least); next; next = accept_infix(s, least)) {
        bale_node node = {.word = next->word,
                          .at = bale_scanner_span(s, s->at - strlen(next->sign), s->at),
                          .arguments = {bale_scanner_last_node(s)}};
        BALE_TRY(next->binds == POWER && bale_scanner_is_logo(s) ? scan_nested(s, POWER)
                                                                 : scan_binding(s, next->binds + 1));
        node.arguments[1] = bale_scanner_last_node(s);
        BALE_TRY(round_alike(s, &node));
        BALE_TRY(node.word == BALE_WORD_MOD ? add_remainder(s, node.at, node.arguments[0], node.arguments[1])
                                            : bale_grammar_add_node(s->grammar, node));
    }
    return least == CHOICE && bale_scanner_accept(s, "?") ? scan_choice(s) : BALE_OK;
}

bale_status bale_scan_expression(bale_scanner *s, bale_expression *expression)
{
    bale_scanner_peek(s);
    const char *start = s->at;
    expression->first = s->grammar->node_count;
    BALE_TRY(scan_nested(s, CHOICE));
    expression->end = s->grammar->node_count;
    expression->at = bale_scanner_span(s, start, s->at);
    return BALE_OK;
}

bale_status bale_scan_condition(bale_scanner *s, bale_expression *expression)
{
    s->in_condition = true;
    const bale_status status = bale_scan_expression(s, expression);
    s->in_condition = false;
    return status;
}

bool bale_is_literal(const bale_grammar *grammar, bale_expression expression, double value)
{
    const bale_node *result = &grammar->nodes[expression.end - 1];
    return result->word == BALE_WORD_LITERAL && result->literal == value;
}

static bale_status scan_statement(bale_scanner *s);

const char *bale_block_end(const char *open)
{
    size_t depth = 0;
    for (const char *at = open; *at; at = bale_starts_with(at, "//") ? bale_line_end(at) : at + 1) {
        depth = depth + (*at == '{') - (*at == '}');
        if (depth == 0)
            return at + 1;
    }
    return NULL;
}

static bool accept_assignment(bale_scanner *s)
{
    return bale_scanner_peek(s) == '=' && s->at[1] != '=' && bale_scanner_accept(s, "=");
}

bale_status bale_scan_for_globals(bale_scanner *s)
{
    s->in_block = true;
    for (int parentheses = 0; bale_scanner_peek(s);) {
        const bale_excerpt name = bale_name_at(s->at);
        parentheses += (*s->at == '(') - (*s->at == ')');
        s->at += BALE_MAX(name.length, 1);
        if (name.length > 0 && parentheses == 0 && accept_assignment(s))
            BALE_TRY(bale_declare_global(s, name));
    }
    s->in_block = false;
    return BALE_OK;
}

static bale_status assign(bale_scanner *s, bale_excerpt name, uint32_t node)
{
    const uint32_t variable = bale_find_variable(s, name);
    if (s->assigns_globals)
        BALE_TRY(bale_declare_global(s, name));
    else if (bale_find_formal(s, name) == s->formal_count && bale_find_global(s, name) < s->grammar->global_count)
        return bale_scanner_refuse(s, name, "'%.*s' is a global, and a rule that assigns to one is not supported",
                                   BALE_EXCERPT_TEXT(name));
    if (variable == BALE_MAX_VARIABLES)
        return bale_scanner_refuse(s, name, "a rule may have at most %d variables", BALE_MAX_VARIABLES);
    s->variables[variable] = (bale_variable){name, node};
    s->variable_count += variable == s->variable_count;
    return BALE_OK;
}

static bale_status scan_unused(bale_scanner *s, bale_excerpt name)
{
    if (bale_scanner_accept(s, "(")) {
        BALE_TRY(scan_call(s, name));
        return bale_scanner_refuse(s, name, "this value is not used; a statement is an assignment or an 'if'");
    }
    const char next = bale_scanner_peek(s);
    if (next == '[')
        return bale_scanner_refuse(s, name, "an array can only be read; give its values in 'Define'");
    if (bale_is_one_of(next, "+-*/") && (s->at[1] == '=' || s->at[1] == next))
        return bale_scanner_fail(s, s->at, s->at + 2, "there is no '%.2s'; write the whole, as in a = a + 1", s->at);
    if (!s->grammar->is_labelled || !bale_is_one_of(next, "+-*/"))
        return bale_scanner_fail(s, s->at, s->at, "expected '=' and a value");
    s->at = name.text; /* cpfg runs such a slip as  a - b;  and published models have them */
    bale_expression unused;
    BALE_TRY(bale_scan_expression(s, &unused));
    BALE_TRY(bale_source_warn(&s->grammar->source, unused.at, "this value is not used; is an '=' missing?"));
    return bale_scanner_end_statement(s);
}

/* From just after its opening parenthesis. A draw depends only on the seed and on its module's descent. */
static bale_status scan_srand(bale_scanner *s, bale_excerpt name)
{
    bale_expression seed;
    BALE_TRY(bale_scan_expression(s, &seed));
    BALE_TRY(bale_scanner_expect(s, ")"));
    if (s->in_start && s->nesting == 1 && !bale_varies(s->grammar, seed))
        s->seed = seed;
    else
        BALE_TRY(bale_source_warn(&s->grammar->source, bale_scanner_span(s, name.text, bale_excerpt_end(name)),
                                  "this 'srand' has no effect: a run has one seed, which 'seed:' sets"));
    return bale_scanner_end_statement(s);
}

static bale_status scan_assignment(bale_scanner *s, bale_excerpt name)
{
    static const char *const refused[] = {"while", "do", "for", "array", "external"};
    s->at += name.length;
    if (bale_same_word(name.text, name.length, "srand") && bale_scanner_accept(s, "("))
        return scan_srand(s, name);
    const bool assigns = accept_assignment(s);
    if (!assigns && bale_excerpt_is_among(name, refused, BALE_COUNT_OF(refused)))
        return bale_scanner_refuse(s, name, "'%.*s' is not supported", BALE_EXCERPT_TEXT(name));
    if (!assigns)
        return scan_unused(s, name);
    s->in_assignment = true;
    BALE_TRY(bale_scan_expression(s, &(bale_expression){0}));
    s->in_assignment = false;
    BALE_TRY(assign(s, name, bale_scanner_last_node(s)));
    return bale_scanner_end_statement(s);
}

/* On a path that has not assigned it, a name keeps the meaning that it has outside the block, or else is 0. */
static bale_status fill_if_unassigned(bale_scanner *s, bale_variable *variable, uint32_t *node)
{
    if (*node != BALE_UNASSIGNED)
        return BALE_OK;
    variable->node = BALE_UNASSIGNED;
    bale_node outer;
    if (!bale_resolve_name(s, variable->name, &outer))
        outer = (bale_node){.word = BALE_WORD_LITERAL, .at = outer.at};
    *node = s->grammar->node_count;
    return bale_grammar_add_node(s->grammar, outer);
}

/* `other` holds each variable's node on the path that is not being read. */
static bale_status scan_paths(bale_scanner *s, bale_expression condition, uint32_t *other)
{
    for (uint32_t i = 0; i < BALE_MAX_VARIABLES; i++)
        other[i] = i < s->variable_count ? s->variables[i].node : BALE_UNASSIGNED;
    BALE_TRY(scan_statement(s));
    for (uint32_t i = 0; i < s->variable_count; i++) {
        const uint32_t before = other[i];
        other[i] = s->variables[i].node;
        s->variables[i].node = before;
    }
    if (bale_scanner_accept(s, "else"))
        BALE_TRY(scan_statement(s));
    for (uint32_t i = 0; i < s->variable_count; i++) {
        bale_variable *variable = &s->variables[i];
        if (other[i] == variable->node)
            continue;
        bale_node choice = {
            .word = BALE_WORD_SELECT, .at = condition.at, .arguments = {condition.end - 1, other[i], variable->node}};
        BALE_TRY(fill_if_unassigned(s, variable, &choice.arguments[1]));
        BALE_TRY(fill_if_unassigned(s, variable, &choice.arguments[2]));
        BALE_TRY(bale_grammar_add_node(s->grammar, choice));
        variable->node = bale_scanner_last_node(s);
    }
    return BALE_OK;
}

static bale_status scan_if(bale_scanner *s)
{
    if (!bale_scanner_is_logo(s) && bale_scanner_peek(s) != '(')
        return bale_scanner_expect(s, "(");
    bale_expression condition;
    BALE_TRY(bale_scan_condition(s, &condition));
    uint32_t *other = malloc(BALE_MAX_VARIABLES * sizeof *other);
    const bale_status status = other ? scan_paths(s, condition, other) : bale_out_of_memory();
    free(other);
    return status;
}

static bale_status scan_braces(bale_scanner *s)
{
    const char *open = s->at++;
    while (!bale_scanner_accept(s, "}"))
        BALE_TRY(bale_scanner_peek(s) ? scan_statement(s)
                                      : bale_scanner_fail(s, open, open, "this '{' is never closed"));
    return BALE_OK;
}

static bale_status scan_statement(bale_scanner *s)
{
    BALE_TRY(bale_scanner_descend(s));
    const bale_excerpt name = bale_scanner_peek_name(s);
    if (bale_scanner_peek(s) == '{')
        BALE_TRY(scan_braces(s));
    else if (bale_scanner_accept(s, "if"))
        BALE_TRY(scan_if(s));
    else if (bale_excerpt_is(name, "else"))
        return bale_scanner_refuse(s, name, "this 'else' follows no 'if'");
    else if (name.length > 0)
        BALE_TRY(scan_assignment(s, name));
    else if (!bale_scanner_accept(s, ";"))
        return bale_scanner_fail(s, s->at, s->at, "expected a statement, such as  x = 1;");
    s->nesting--;
    return BALE_OK;
}

bale_status bale_scan_block(bale_scanner *s)
{
    s->in_block = true;
    BALE_TRY(scan_braces(s));
    s->in_block = false;
    return BALE_OK;
}

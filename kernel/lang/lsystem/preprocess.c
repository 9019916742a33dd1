/* The lines of a model: which are directives, which are comments, and which an #if leaves out. */
#include "lang/lsystem/preprocessor.h"

#include "base/memory.h"
#include "base/text.h"

#include <math.h>
#include <stdlib.h>

#define LONG_DASH "\xE2\x80\x94"

typedef struct {
    const char *pasted, *plain;
} stand_in;

static const stand_in stand_ins[] = {
    {"\xE2\x86\x92", "-->"}, {"\xE2\x9F\xB6", "-->"}, {BALE_MINUS_SIGN, "-"}, {"\xE2\x80\x90", "-"},
    {"\xE2\x80\x91", "-"},   {"\xE2\x80\x93", "-"},   {LONG_DASH ">", "-->"}, {"\xE2\x87\x92", "-->"},
    {"\xE2\x86\xA6", "-->"}, {"\xEF\xB9\xA3", "-"},   {"\xE2\x88\xA7", "^"},  {"\xE2\x80\x99", "'"},
    {"\xE2\x80\xB2", "'"},   {"\xE2\x88\x97", "*"},   {"\xC3\x97", "*"},      {"\xE2\x8B\x85", "*"},
    {"\xC2\xB7", "*"},       {"\xE2\x89\xA4", "<="},  {"\xE2\x89\xA5", ">="}, {"\xE2\x89\xA0", "!="},
    {"\xC2\xB0", " "},       {"\xE2\x97\xA6", " "},   {"\xC2\xA0", " "}};

static const stand_in *find_stand_in(const char *at)
{
    for (size_t i = 0; (*at & 0x80) && i < BALE_COUNT_OF(stand_ins); i++)
        if (bale_starts_with(at, stand_ins[i].pasted))
            return &stand_ins[i];
    return NULL;
}

static bool starts_logo_comment(const char *at)
{
    const char *next = bale_skip_blanks(at + 1);
    return next > at + 1 && !bale_is_one_of(*next, "[]{}+-&^/\\|!#;,.$%@~<>:\n");
}

/* After a statement, these signs are symbols too, unless words follow. */
static bool starts_comment(const char *at, bale_dialect dialect)
{
    if (dialect == BALE_DIALECT_LOGO)
        return *at == '#' && starts_logo_comment(at);
    return (*at == '#' ? bale_is_one_of(at[1], BALE_BLANKS) : bale_starts_with(at, "//")) && bale_has_word(at);
}

static bale_status add_signs(bale_traced *plain, const char *signs, size_t origin)
{
    for (; *signs; signs++)
        BALE_TRY(bale_traced_add(plain, *signs, origin));
    return BALE_OK;
}

static bale_status clean_text(const bale_source *source, bale_dialect dialect, bale_traced *plain)
{
    bool line_has_text = false; /* a # that starts a line may be a directive */
    bool in_comment = false;    /* which takes a whole line, and is left for later */
    const char *at = source->text;
    while (*at) {
        const size_t origin = (size_t)(at - source->text);
        const stand_in *sign = find_stand_in(at);
        if (sign) {
            BALE_TRY(add_signs(plain, sign->plain, origin));
            at += strlen(sign->pasted);
        } else if (at[0] == '/' && at[1] == '*') {
            const char *close = strstr(at + 2, "*/");
            if (!close)
                return bale_source_fail(source, ((bale_span){(uint32_t)origin, 2}), "this comment is never closed");
            BALE_TRY(bale_traced_add(plain, '\f', origin)); /* blank, but no indent */
            at = close + 2;
        } else if (bale_starts_with(at, LONG_DASH) && !in_comment) {
            return bale_source_fail(source, ((bale_span){(uint32_t)origin, sizeof LONG_DASH - 1}),
                                    "an editor may have made this long dash of one '-' or of two; type those");
        } else if (line_has_text && !in_comment && bale_is_one_of(at[-1], BALE_BLANKS) && starts_comment(at, dialect)) {
            at = bale_line_end(at);
        } else {
            in_comment =
                line_has_text ? in_comment && *at != '\n' : bale_starts_with(at, "//") || bale_starts_with(at, "# ");
            line_has_text = *at != '\n' && (line_has_text || !bale_is_one_of(*at, BALE_BLANKS));
            BALE_TRY(bale_traced_add(plain, *at++, origin));
        }
    }
    return bale_traced_add(plain, '\0', (size_t)(at - source->text));
}

typedef enum { OR, AND, EQUAL, UNEQUAL, AT_MOST, AT_LEAST, LESS, GREATER, ADD, SUBTRACT, TIMES, OVER, REST } operation;

static const struct {
    const char *sign;
    int binds;
} infixes[] = {{"||", 1}, {"&&", 2}, {"==", 3}, {"!=", 3}, {"<=", 4}, {">=", 4}, {"<", 4},
               {">", 4},  {"+", 5},  {"-", 5},  {"*", 6},  {"/", 6},  {"%", 6}};

enum { TIGHTEST = 7 };

typedef struct {
    bale_preprocessor *p;
    bale_traced line; /* expanded */
    const char *at;
    int nesting;
} evaluator;

#define fail_here(e, ...) bale_preprocessor_fail((e)->p, &(e)->line, (e)->at, (e)->at, __VA_ARGS__)

static double apply(operation which, double a, double b)
{
    switch (which) {
    case OR: return a != 0 || b != 0;
    case AND: return a != 0 && b != 0;
    case EQUAL: return a == b;
    case UNEQUAL: return a != b;
    case AT_MOST: return a <= b;
    case AT_LEAST: return a >= b;
    case LESS: return a < b;
    case GREATER: return a > b;
    case ADD: return a + b;
    case SUBTRACT: return a - b;
    case TIMES: return a * b;
    case OVER: return a == trunc(a) && b == trunc(b) ? trunc(a / b) : a / b;
    default: return fmod(a, b);
    }
}

static double value_of_name(const evaluator *e, bale_excerpt name)
{
    const bale_macro *macro = bale_macro_find(e->p, name);
    if (!macro || !macro->is_number)
        return 0;
    bale_define *define = &e->p->grammar->defines[macro->define];
    define->is_fixed = true;
    return define->value;
}

static bale_status evaluate(evaluator *e, int least, double *value);

static bale_status evaluate_operand(evaluator *e, double *value)
{
    e->at = bale_skip_blanks(e->at);
    const char first = *e->at;
    const bale_excerpt name = bale_name_at(e->at);
    if (name.length > 0) {
        *value = value_of_name(e, name);
        e->at += name.length;
        return BALE_OK;
    }
    if (!bale_is_one_of(first, "(+-!")) {
        char *after = NULL;
        *value = bale_strtod(e->at, &after);
        if (after == e->at)
            return fail_here(e, "expected a value");
        e->at = after;
        return BALE_OK;
    }
    if (++e->nesting > BALE_MAX_NESTING)
        return fail_here(e, "this is nested more than %d deep", BALE_MAX_NESTING);
    e->at++;
    BALE_TRY(evaluate(e, first == '(' ? 1 : TIGHTEST, value));
    e->nesting--;
    if (first == '(' && *e->at != ')')
        return fail_here(e, "expected ')'");
    e->at += first == '(';
    *value = first == '-' ? -*value : *value;
    *value = first == '!' ? *value == 0 : *value;
    return BALE_OK;
}

static bale_status evaluate(evaluator *e, int least, double *value)
{
    BALE_TRY(evaluate_operand(e, value));
    for (;;) {
        e->at = bale_skip_blanks(e->at);
        size_t i = 0;
        while (i < BALE_COUNT_OF(infixes) && !bale_starts_with(e->at, infixes[i].sign))
            i++;
        if (i == BALE_COUNT_OF(infixes) || infixes[i].binds < least)
            return BALE_OK;
        e->at += strlen(infixes[i].sign);
        double right = 0;
        BALE_TRY(evaluate(e, infixes[i].binds + 1, &right));
        *value = apply((operation)i, *value, right);
    }
}

/* `defined NAME` or `defined(NAME)` becomes 0 or 1 before the name can expand. */
static bale_status replace_defined(evaluator *e, const char **at)
{
    const bale_traced *plain = &e->p->plain;
    const char *open = bale_skip_blanks(*at + strlen("defined"));
    const bale_excerpt name = bale_name_at(bale_skip_blanks(open + (*open == '(')));
    const char *close = bale_skip_blanks(bale_excerpt_end(name));
    if (name.length == 0 || (*open == '(' && *close != ')'))
        return bale_preprocessor_fail(e->p, plain, *at, open, "expected  defined(NAME)");
    const size_t origin = plain->origins[*at - plain->text];
    *at = close + (*open == '(');
    return bale_traced_add(&e->line, bale_macro_find(e->p, name) ? '1' : '0', origin);
}

static bale_status evaluate_line(evaluator *e, const char *at, double *value)
{
    const bale_traced *plain = &e->p->plain;
    const char *end = bale_line_end(at);
    while (at < end && !bale_starts_with(at, "//"))
        BALE_TRY(bale_excerpt_is(bale_name_at(at), "defined") ? replace_defined(e, &at)
                                                              : bale_expand_next(e->p, &at, end, &e->line));
    BALE_TRY(bale_traced_add(&e->line, '\0', plain->origins[at - plain->text]));
    e->at = e->line.text;
    BALE_TRY(evaluate(e, 1, value));
    if (*e->at)
        return fail_here(e, "expected the end of the line; an #if has only + - * / %%, comparisons, && || and !");
    e->at = bale_skip_blanks(e->line.text);
    return isfinite(*value) ? BALE_OK : fail_here(e, "this is not finite");
}

static bale_status evaluate_if(bale_preprocessor *p, const char *at, bool *holds)
{
    evaluator e = {.p = p};
    double value = 0;
    const bale_status status = evaluate_line(&e, at, &value);
    bale_traced_free(&e.line);
    *holds = value != 0;
    return status;
}

typedef enum { DEFINE, UNDEF, IF, IFDEF, IFNDEF, ELIF, ELSE, ENDIF, NO_DIRECTIVE } directive;

static const char *const directive_names[NO_DIRECTIVE] = {"define", "undef", "if",   "ifdef",
                                                          "ifndef", "elif",  "else", "endif"};

typedef struct {
    bale_span at;
    bool is_taken;   /* the present branch */
    bool is_settled; /* no later branch can be taken */
    bool has_else;
} conditional;

typedef struct {
    bale_preprocessor p;
    conditional open[BALE_MAX_NESTING];
    size_t open_count;
} lines;

static bool is_taken(const lines *l) { return l->open_count == 0 || l->open[l->open_count - 1].is_taken; }

/* After `# `, the words `if` and `else` more often start a comment. */
static directive find_directive(const bale_preprocessor *p, const char *hash, bale_excerpt word)
{
    directive found = DEFINE;
    while (found < NO_DIRECTIVE && !bale_same_word(word.text, word.length, directive_names[found]))
        found++;
    const char *rest = bale_skip_blanks(bale_excerpt_end(word));
    if (word.text == hash + 1 || (found != IF && found != ELSE))
        return found;
    if (found == ELSE)
        return rest == bale_line_end(rest) ? ELSE : NO_DIRECTIVE;
    const bale_excerpt name = bale_name_at(rest + strspn(rest, BALE_BLANKS "(!"));
    return !bale_has_word(rest) || bale_excerpt_is(name, "defined") || bale_macro_find(p, name) ? IF : NO_DIRECTIVE;
}

static bale_status enter_branch(bale_preprocessor *p, directive which, const char *rest, conditional *c)
{
    c->is_taken = !c->is_settled;
    c->has_else = which == ELSE;
    if (c->is_taken && (which == IF || which == ELIF))
        BALE_TRY(evaluate_if(p, rest, &c->is_taken));
    if (c->is_taken && (which == IFDEF || which == IFNDEF)) {
        const bale_excerpt name = bale_name_at(bale_skip_blanks(rest));
        if (name.length == 0)
            return bale_preprocessor_fail(p, &p->plain, name.text, name.text, "expected a name after #%s",
                                          directive_names[which]);
        c->is_taken = (bale_macro_find(p, name) != NULL) == (which == IFDEF);
    }
    c->is_settled |= c->is_taken;
    return BALE_OK;
}

static bale_status take_conditional(lines *l, directive which, bale_span at, const char *rest)
{
    const bale_source *source = l->p.source;
    if (which < ELIF) {
        if (l->open_count == BALE_MAX_NESTING)
            return bale_source_fail(source, at, "this is nested more than %d deep", BALE_MAX_NESTING);
        const conditional opened = {.at = at, .is_settled = !is_taken(l)};
        l->open[l->open_count++] = opened;
    }
    if (l->open_count == 0)
        return bale_source_fail(source, at, "this #%s follows no #if", directive_names[which]);
    conditional *innermost = &l->open[l->open_count - 1];
    if (which == ENDIF) {
        l->open_count--;
        return BALE_OK;
    }
    if (innermost->has_else)
        return bale_source_fail(source, at, "this #%s comes after the #else", directive_names[which]);
    return enter_branch(&l->p, which, rest, innermost);
}

/* Elsewhere, a backslash at the end of a line is a roll. */
static void join_lines(bale_traced *plain, const char *at)
{
    for (at = bale_line_end(at); *at && at[-1] == '\\'; at = bale_line_end(at))
        memset(plain->text + (at - 1 - plain->text), '\f', 2);
}

static bale_status take_directive(lines *l, directive which, const char *hash, const char *rest)
{
    join_lines(&l->p.plain, rest);
    if (which >= IF)
        return take_conditional(l, which, bale_traced_span(&l->p.plain, hash, rest), rest);
    if (!is_taken(l))
        return BALE_OK;
    return which == DEFINE ? bale_macro_define(&l->p, rest) : bale_macro_remove(&l->p, rest);
}

static bale_status copy_line(bale_preprocessor *p, const char **at)
{
    while (**at && **at != '\n')
        BALE_TRY(bale_expand_next(p, at, p->plain.text + p->plain.length - 1, &p->result->traced));
    return BALE_OK;
}

/* A line that starts with # and a space is a comment, unless it is a rule for #, or indented and holds no word. */
static bale_status take_other_hash(bale_preprocessor *p, const char **at, const char *hash, bale_excerpt word)
{
    static const char *const lists[] = {"ignore", "consider"}; /* which the book writes with a #, and at times no : */
    if (word.text == hash + 1 && bale_excerpt_is_among(word, lists, BALE_COUNT_OF(lists))) {
        *at = word.text;
        BALE_TRY(bale_expand_next(p, at, p->plain.text + p->plain.length - 1, &p->result->traced));
        if (*bale_skip_blanks(*at) != ':')
            BALE_TRY(bale_traced_add(&p->result->traced, ':', p->plain.origins[*at - p->plain.text]));
        return copy_line(p, at);
    }
    if (bale_starts_with(word.text, "-->") || bale_starts_with(word.text, "->"))
        return copy_line(p, at);
    const bool is_indented = hash > *at;
    if (strchr(" \t\n#", hash[1]) && (!is_indented || bale_has_word(hash)))
        return BALE_OK;
    if (p->grammar->dialect == BALE_DIALECT_LOGO && starts_logo_comment(hash))
        return BALE_OK;
    if ((is_indented && !bale_same_word(word.text, word.length, "include")) || hash[1] == '(')
        return copy_line(p, at);
    const bale_span span = bale_traced_span(&p->plain, hash, bale_excerpt_end(word));
    return bale_source_fail(p->source, span, "the directive '%.*s' is unknown or not supported",
                            BALE_SPAN_TEXT(p->source, span));
}

/* Leaves *at somewhere on the last line that it took. */
static bale_status take_line(lines *l, const char **at)
{
    const char *first = bale_skip_blanks(*at);
    if (*first != '#')
        return is_taken(l) ? copy_line(&l->p, at) : BALE_OK;
    const bale_excerpt word = bale_name_at(first + 1 + strspn(first + 1, " \t"));
    const directive which = find_directive(&l->p, first, word);
    if (which != NO_DIRECTIVE)
        return take_directive(l, which, first, bale_excerpt_end(word));
    return is_taken(l) ? take_other_hash(&l->p, at, first, word) : BALE_OK;
}

static bale_status take_lines(lines *l)
{
    bale_preprocessor *p = &l->p;
    BALE_TRY(clean_text(p->source, p->grammar->dialect, &p->plain));
    const char *at = p->plain.text;
    do {
        BALE_TRY(take_line(l, &at));
        at = bale_line_end(at);
        BALE_TRY(bale_traced_add(&p->result->traced, *at, p->plain.origins[at - p->plain.text]));
    } while (*at++);
    return l->open_count ? bale_source_fail(p->source, l->open[l->open_count - 1].at, "this has no #endif") : BALE_OK;
}

bale_status bale_preprocess(bale_grammar *grammar, const bale_source *source, const bale_grammar_options *options,
                            bale_preprocessed *result)
{
    *result = (bale_preprocessed){.first_define = grammar->define_count};
    lines *l = calloc(1, sizeof *l);
    if (!l)
        return bale_out_of_memory();
    l->p.grammar = grammar;
    l->p.source = source;
    l->p.options = options;
    l->p.result = result;
    const bale_status status = take_lines(l);
    bale_traced_free(&l->p.plain);
    free(l);
    return status;
}

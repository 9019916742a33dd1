/* Does what cpfg leaves to the C preprocessor, and keeps each byte's origin for messages.
 *
 * First comments are removed, and signs pasted from a book or a web page become ASCII. Then each line of that plain
 * text is a directive, is left out by an #if, or is copied with its macros expanded. A #define of a number is not
 * expanded: it stays a name, so that it can be set after compiling. */
#include "lang/lsystem/scanner.h"

#include "base/memory.h"
#include "base/text.h"

#include <math.h>
#include <stdlib.h>

enum { MOST_PARAMETERS = 32, MOST_BYTES = 16 * BALE_MEBIBYTE, MOST_EXPANSIONS = 1 << 20 };
enum { MACRO_BUCKETS = 256 };

typedef struct macro_entry {
    bale_excerpt name, body;
    bale_excerpt parameters; /* with their parentheses; empty if it takes none */
    size_t parameter_count;
    uint32_t define; /* if it is a number */
    bool is_number, is_removed;
    bool is_open;             /* a macro does not expand within itself */
    struct macro_entry *next; /* in its bucket */
} macro_entry;

typedef struct {
    bale_grammar *grammar;
    const bale_source *source;
    const bale_grammar_options *options;
    bale_traced plain; /* the source, with no comments or pasted signs */
    macro_entry macros[BALE_MAX_MACROS], *buckets[MACRO_BUCKETS];
    size_t macro_count, expansions, bytes;
    int nesting;
    bale_preprocessed *result;
} preprocessor;

#define fail_between(p, traced, from, to, ...) \
    bale_source_fail((p)->source, bale_traced_span((traced), (from), (to)), __VA_ARGS__)

#define fail_at(p, excerpt, ...) fail_between((p), &(p)->plain, (excerpt).text, bale_excerpt_end(excerpt), __VA_ARGS__)

static size_t bucket_of(bale_excerpt name)
{
    size_t hash = 0;
    for (size_t i = 0; i < name.length; i++)
        hash = 31 * hash + (unsigned char)name.text[i];
    return hash % MACRO_BUCKETS;
}

static macro_entry *find_macro(const preprocessor *p, bale_excerpt name)
{
    macro_entry *macro = p->buckets[bucket_of(name)];
    while (macro && !bale_same_excerpt(macro->name, name))
        macro = macro->next;
    return macro && !macro->is_removed ? macro : NULL;
}

/* Which of a macro's parameters has that name, or their count if none has. */
static size_t macro_parameter(const macro_entry *macro, bale_excerpt name)
{
    const char *at = macro->parameters.text;
    size_t i = 0;
    for (; i < macro->parameter_count; i++) {
        const bale_excerpt other = bale_name_at(at + strspn(at, BALE_BLANKS "(,"));
        if (bale_same_excerpt(other, name))
            break;
        at = bale_excerpt_end(other);
    }
    return i;
}

static bale_status read_parameters(const preprocessor *p, macro_entry *macro)
{
    const char *at = bale_skip_blanks(macro->parameters.text + 1);
    for (bool more = *at != ')'; more; at += more) {
        const bale_excerpt name = bale_name_at(bale_skip_blanks(at));
        if (name.length == 0)
            return fail_at(p, name, "expected the name of a parameter");
        if (macro_parameter(macro, name) < macro->parameter_count)
            return fail_at(p, name, "there is already a parameter called '%.*s'", BALE_EXCERPT_TEXT(name));
        if (++macro->parameter_count > MOST_PARAMETERS)
            return fail_at(p, name, "a #define may have at most %d parameters", MOST_PARAMETERS);
        at = bale_skip_blanks(bale_excerpt_end(name));
        more = *at == ',';
    }
    if (*at != ')')
        return fail_between(p, &p->plain, at, at, "expected ',' or ')'");
    macro->parameters.length = (size_t)(at + 1 - macro->parameters.text);
    return BALE_OK;
}

static bale_excerpt rest_of_line(const char *at)
{
    at = bale_skip_blanks(at);
    bale_excerpt rest = {at, strcspn(at, "\n")};
    while (rest.length > 0 && bale_is_one_of(at[rest.length - 1], BALE_BLANKS))
        rest.length--;
    return rest;
}

static bool is_plain_number(bale_excerpt body, double *value)
{
    char *after = NULL;
    *value = body.length > 0 ? bale_strtod(body.text, &after) : 0;
    if (!after || after == body.text || strspn(body.text, BALE_DIGITS ".eE+-") < (size_t)(after - body.text))
        return false;
    return after == bale_excerpt_end(body) || bale_starts_with(bale_skip_blanks(after), "//");
}

/* By the options. A body that can only be modules is left alone, and bale_system_bind then refuses the option. */
static bool is_given(const preprocessor *p, const macro_entry *macro, double *value)
{
    if (!macro->is_number &&
        (macro->body.length == 0 || strcspn(macro->body.text, "[]{}\\@~;'#$") < macro->body.length))
        return false;
    for (size_t i = p->options->parameters ? p->options->parameter_count : 0; i-- > 0;) {
        const bale_parameter *given = &p->options->parameters[i];
        if (given->name && given->width == 1 && bale_excerpt_is(macro->name, given->name)) {
            *value = given->value[0];
            return true;
        }
    }
    return false;
}

static bale_status note_if_number(preprocessor *p, macro_entry *macro)
{
    bale_grammar *grammar = p->grammar;
    double value = 0;
    macro->is_number = is_plain_number(macro->body, &value);
    macro->is_number |= is_given(p, macro, &value);
    if (!macro->is_number)
        return BALE_OK;
    macro->define = grammar->define_count;
    p->result->define_ends[macro->define - p->result->first_define] = UINT32_MAX;
    BALE_APPEND(grammar->defines, grammar->define_count,
                ((bale_define){.name = strndup(macro->name.text, macro->name.length), .value = value}));
    return grammar->defines[macro->define].name ? BALE_OK : bale_out_of_memory();
}

static bale_status define_macro(preprocessor *p, const char *at)
{
    macro_entry macro = {.name = bale_name_at(bale_skip_blanks(at))};
    if (macro.name.length == 0)
        return fail_at(p, macro.name, "expected a name after #define");
    macro.parameters.text = bale_excerpt_end(macro.name);
    if (*macro.parameters.text == '(')
        BALE_TRY(read_parameters(p, &macro));
    macro.body = rest_of_line(bale_excerpt_end(macro.parameters));
    const macro_entry *earlier = find_macro(p, macro.name);
    if (earlier)
        return bale_same_excerpt(earlier->parameters, macro.parameters) && bale_same_excerpt(earlier->body, macro.body)
                   ? BALE_OK
                   : fail_at(p, macro.name, "'%.*s' is already defined as something else",
                             BALE_EXCERPT_TEXT(macro.name));
    if (p->macro_count == BALE_MAX_MACROS)
        return fail_at(p, macro.name, "a model may have at most %d #defines", BALE_MAX_MACROS);
    if (macro.parameters.length == 0)
        BALE_TRY(note_if_number(p, &macro));
    macro_entry **bucket = &p->buckets[bucket_of(macro.name)];
    macro.next = *bucket;
    *bucket = &p->macros[p->macro_count++];
    **bucket = macro;
    return BALE_OK;
}

static bale_status remove_macro(preprocessor *p, const char *at)
{
    const bale_excerpt name = bale_name_at(bale_skip_blanks(at));
    if (name.length == 0)
        return fail_at(p, name, "expected a name after #undef");
    macro_entry *macro = find_macro(p, name);
    if (macro)
        macro->is_removed = true;
    if (macro && macro->is_number)
        p->result->define_ends[macro->define - p->result->first_define] = (uint32_t)p->result->traced.length;
    return BALE_OK;
}

/* Stands before a name that was met within its own macro, and so must not expand when it is read again. A source never
 * holds a carriage return. */
#define NO_EXPAND '\r'

/* What is left to read of some text. */
typedef struct {
    const bale_traced *traced;
    const char *at, *end;
} input;

static bale_status expand_next(preprocessor *p, input *in, bale_traced *out);

static input whole(const bale_traced *traced)
{
    return (input){traced, traced->text, traced->length ? traced->text + traced->length : traced->text};
}

/* A run of letters and digits, with any NO_EXPAND before it; or else one byte. */
static bale_excerpt next_token(const input *in)
{
    const char *at = in->at + (*in->at == NO_EXPAND);
    while (at < in->end && bale_is_one_of(*at, BALE_LETTERS BALE_DIGITS))
        at++;
    return (bale_excerpt){in->at, BALE_MAX((size_t)(at - in->at), 1)};
}

static bale_span span_of(const input *in, bale_excerpt excerpt)
{
    return bale_traced_span(in->traced, excerpt.text, bale_excerpt_end(excerpt));
}

/* Text that is only skipped or kept for a while counts too, which bounds the time as well as the memory. */
static bale_status spend(preprocessor *p, size_t bytes, bale_span at)
{
    p->bytes += bytes;
    if (p->bytes > MOST_BYTES || p->expansions > MOST_EXPANSIONS)
        return bale_source_fail(p->source, at, "the macros grow past %d MiB, or %d expansions",
                                MOST_BYTES / BALE_MEBIBYTE, MOST_EXPANSIONS);
    return BALE_OK;
}

/* The arguments of a call may span lines, but what it gives stays on one. */
static bale_status copy(preprocessor *p, const input *in, bale_excerpt excerpt, bale_traced *out)
{
    BALE_TRY(spend(p, excerpt.length, span_of(in, excerpt)));
    for (const char *at = excerpt.text; at < bale_excerpt_end(excerpt); at++)
        BALE_TRY(bale_traced_add(out, (char)(*at == '\n' ? ' ' : *at), in->traced->origins[at - in->traced->text]));
    return BALE_OK;
}

static bale_status expand_all(preprocessor *p, input in, bale_traced *out)
{
    while (in.at < in.end)
        BALE_TRY(expand_next(p, &in, out));
    return BALE_OK;
}

static const char *after_blanks(const input *in)
{
    const char *at = in->at;
    while (at < in->end && bale_is_one_of(*at, BALE_BLANKS))
        at++;
    return at;
}

static bool has_arguments(const input *in)
{
    const char *at = after_blanks(in);
    return at < in->end && *at == '(';
}

/* The comma or parenthesis that ends it, or the end of the text. */
static const char *argument_end(const input *in)
{
    const char *at = in->at;
    for (size_t depth = 0; at < in->end && (depth > 0 || (*at != ',' && *at != ')')); at++)
        depth = depth + (*at == '(') - (*at == ')');
    return at;
}

static bale_status expand_arguments(preprocessor *p, const macro_entry *macro, bale_span call, input *in,
                                    bale_traced *arguments)
{
    in->at = after_blanks(in) + 1;
    size_t count = 0;
    for (bool more = true; more; count++) {
        input argument = {in->traced, after_blanks(in), argument_end(in)};
        if (argument.end == in->end)
            return bale_source_fail(p->source, call, "the '(' after this macro is never closed");
        BALE_TRY(spend(p, (size_t)(argument.end - in->at), call));
        more = *argument.end == ',';
        in->at = argument.end + 1;
        if (!more && count == 0 && macro->parameter_count == 0 && argument.at == argument.end)
            return BALE_OK;
        while (argument.end > argument.at && bale_is_one_of(argument.end[-1], BALE_BLANKS))
            argument.end--;
        if (count < macro->parameter_count)
            BALE_TRY(expand_all(p, argument, &arguments[count]));
    }
    if (count != macro->parameter_count)
        return bale_source_fail(p->source, call, "the macro '%.*s' takes %zu argument%s, not %zu",
                                BALE_EXCERPT_TEXT(macro->name), macro->parameter_count,
                                macro->parameter_count == 1 ? "" : "s", count);
    return BALE_OK;
}

static input body_of(const preprocessor *p, const macro_entry *macro)
{
    return (input){&p->plain, macro->body.text, bale_excerpt_end(macro->body)};
}

static bale_status substitute(preprocessor *p, const macro_entry *macro, const bale_traced *arguments, bale_traced *out)
{
    for (input body = body_of(p, macro); body.at < body.end;) {
        const bale_excerpt token = next_token(&body);
        const size_t i = macro_parameter(macro, token);
        body.at += token.length;
        if (i == macro->parameter_count)
            BALE_TRY(copy(p, &body, token, out));
        else if (arguments[i].length == 0)
            BALE_TRY(spend(p, token.length, span_of(&body, token)));
        else
            BALE_TRY(copy(p, &(input){.traced = &arguments[i]}, (bale_excerpt){arguments[i].text, arguments[i].length},
                          out));
    }
    return BALE_OK;
}

static bale_status fill_body(preprocessor *p, const macro_entry *macro, bale_span call, input *in, bale_traced *body)
{
    bale_traced arguments[MOST_PARAMETERS] = {{0}};
    bale_status status = expand_arguments(p, macro, call, in, arguments);
    if (status == BALE_OK)
        status = substitute(p, macro, arguments, body);
    for (size_t i = 0; i < BALE_COUNT_OF(arguments); i++)
        bale_traced_free(&arguments[i]);
    return status;
}

/* As in C: the arguments first, and then the body with them in place. */
static bale_status expand_macro(preprocessor *p, macro_entry *macro, bale_span call, input *in, bale_traced *out)
{
    p->expansions++;
    BALE_TRY(spend(p, 0, call));
    if (++p->nesting > BALE_MAX_NESTING)
        return bale_source_fail(p->source, call, "the macros are nested more than %d deep", BALE_MAX_NESTING);
    bale_traced filled = {0};
    bale_status status = macro->parameters.length ? fill_body(p, macro, call, in, &filled) : BALE_OK;
    macro->is_open = true;
    if (status == BALE_OK)
        status = expand_all(p, macro->parameters.length ? whole(&filled) : body_of(p, macro), out);
    macro->is_open = false;
    p->nesting--;
    bale_traced_free(&filled);
    return status;
}

/* An expansion may end with the name of a macro whose arguments come after it. If so, this takes the name back. */
static macro_entry *take_back_call(const preprocessor *p, const input *in, bale_traced *out, size_t first)
{
    size_t start = out->length;
    while (start > first && bale_is_one_of(out->text[start - 1], BALE_LETTERS BALE_DIGITS "\r"))
        start--;
    if (start == out->length || !has_arguments(in))
        return NULL;
    macro_entry *macro = find_macro(p, (bale_excerpt){out->text + start, out->length - start});
    if (!macro || macro->parameters.length == 0 || macro->is_open)
        return NULL;
    out->length = start;
    return macro;
}

static bale_status expand_next(preprocessor *p, input *in, bale_traced *out)
{
    const bale_excerpt token = next_token(in);
    const bale_span at = span_of(in, token);
    macro_entry *macro = find_macro(p, token);
    in->at += token.length;
    if (macro && macro->is_open)
        BALE_TRY(bale_traced_add(out, NO_EXPAND, at.offset));
    if (!macro || macro->is_number || macro->is_open || (macro->parameters.length && !has_arguments(in)))
        return copy(p, in, token, out);
    while (macro) {
        const size_t first = out->length;
        BALE_TRY(expand_macro(p, macro, at, in, out));
        macro = take_back_call(p, in, out, first);
    }
    return BALE_OK;
}

/* Copies a word, sign or macro call from the plain text, expanded, and moves past it. A call may run to `end`. */
static bale_status expand_plain(preprocessor *p, const char **at, const char *end, bale_traced *out)
{
    input in = {&p->plain, *at, end};
    size_t kept = out->length;
    BALE_TRY(expand_next(p, &in, out));
    for (size_t i = kept; i < out->length; i++) {
        out->origins[kept] = out->origins[i];
        out->text[kept] = out->text[i];
        kept += out->text[i] != NO_EXPAND;
    }
    out->length = kept;
    *at = in.at;
    return BALE_OK;
}

#define LONG_DASH "\xE2\x80\x94"

typedef struct {
    const char *pasted, *plain;
} replacement;

static const replacement replacements[] = {
    {"\xE2\x86\x92", "-->"}, {"\xE2\x9F\xB6", "-->"}, {BALE_MINUS_SIGN, "-"}, {"\xE2\x80\x90", "-"},
    {"\xE2\x80\x91", "-"},   {"\xE2\x80\x93", "-"},   {LONG_DASH ">", "-->"}, {"\xE2\x87\x92", "-->"},
    {"\xE2\x86\xA6", "-->"}, {"\xEF\xB9\xA3", "-"},   {"\xE2\x88\xA7", "^"},  {"\xE2\x80\x99", "'"},
    {"\xE2\x80\xB2", "'"},   {"\xE2\x88\x97", "*"},   {"\xC3\x97", "*"},      {"\xE2\x8B\x85", "*"},
    {"\xC2\xB7", "*"},       {"\xE2\x89\xA4", "<="},  {"\xE2\x89\xA5", ">="}, {"\xE2\x89\xA0", "!="},
    {"\xC2\xB0", " "},       {"\xE2\x97\xA6", " "},   {"\xC2\xA0", " "}};

static const replacement *find_replacement(const char *at)
{
    for (size_t i = 0; (*at & 0x80) && i < BALE_COUNT_OF(replacements); i++)
        if (bale_starts_with(at, replacements[i].pasted))
            return &replacements[i];
    return NULL;
}

/* Of a `#` that follows a blank. */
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

/* A comment becomes a form feed, a pasted sign becomes ASCII, and a NUL is added. */
static bale_status clean_text(const bale_source *source, bale_dialect dialect, bale_traced *plain)
{
    bool line_has_text = false; /* a # that starts a line may be a directive */
    bool in_comment = false;    /* which takes a whole line, and is left for later */
    const char *at = source->text;
    while (*at) {
        const size_t origin = (size_t)(at - source->text);
        const replacement *sign = find_replacement(at);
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

/* The expression of an #if. As in C, an unknown name is 0, and whole numbers divide to a whole number. */
typedef enum { OR, AND, EQUAL, UNEQUAL, AT_MOST, AT_LEAST, LESS, GREATER, ADD, SUBTRACT, TIMES, OVER, REST } operation;

static const struct {
    const char *sign;
    int binds;
} infixes[] = {{"||", 1}, {"&&", 2}, {"==", 3}, {"!=", 3}, {"<=", 4}, {">=", 4}, {"<", 4},
               {">", 4},  {"+", 5},  {"-", 5},  {"*", 6},  {"/", 6},  {"%", 6}};

enum { TIGHTEST = 7 };

typedef struct {
    preprocessor *p;
    bale_traced line; /* expanded */
    const char *at;
    int nesting;
} evaluator;

#define fail_here(e, ...) fail_between((e)->p, &(e)->line, (e)->at, (e)->at, __VA_ARGS__)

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
    const macro_entry *macro = find_macro(e->p, name);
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
        return fail_between(e->p, plain, *at, open, "expected  defined(NAME)");
    const size_t origin = plain->origins[*at - plain->text];
    *at = close + (*open == '(');
    return bale_traced_add(&e->line, find_macro(e->p, name) ? '1' : '0', origin);
}

static bale_status evaluate_line(evaluator *e, const char *at, double *value)
{
    const bale_traced *plain = &e->p->plain;
    const char *end = bale_line_end(at);
    while (at < end && !bale_starts_with(at, "//"))
        BALE_TRY(bale_excerpt_is(bale_name_at(at), "defined") ? replace_defined(e, &at)
                                                              : expand_plain(e->p, &at, end, &e->line));
    BALE_TRY(bale_traced_add(&e->line, '\0', plain->origins[at - plain->text]));
    e->at = e->line.text;
    BALE_TRY(evaluate(e, 1, value));
    if (*e->at)
        return fail_here(e, "expected the end of the line; an #if has only + - * / %%, comparisons, && || and !");
    e->at = bale_skip_blanks(e->line.text);
    return isfinite(*value) ? BALE_OK : fail_here(e, "this is not finite");
}

static bale_status evaluate_if(preprocessor *p, const char *at, bool *holds)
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
    bool is_decided; /* no later branch can be taken */
    bool has_else;
} conditional;

typedef struct {
    preprocessor p;
    conditional open[BALE_MAX_NESTING];
    size_t open_count;
} lines;

static bool is_taken(const lines *l) { return l->open_count == 0 || l->open[l->open_count - 1].is_taken; }

/* After `# `, the words `if` and `else` more often start a comment. */
static directive find_directive(const preprocessor *p, const char *hash, bale_excerpt word)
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
    return !bale_has_word(rest) || bale_excerpt_is(name, "defined") || find_macro(p, name) ? IF : NO_DIRECTIVE;
}

static bale_status enter_branch(preprocessor *p, directive which, const char *rest, conditional *c)
{
    c->is_taken = !c->is_decided;
    c->has_else = which == ELSE;
    if (c->is_taken && (which == IF || which == ELIF))
        BALE_TRY(evaluate_if(p, rest, &c->is_taken));
    if (c->is_taken && (which == IFDEF || which == IFNDEF)) {
        const bale_excerpt name = bale_name_at(bale_skip_blanks(rest));
        if (name.length == 0)
            return fail_between(p, &p->plain, name.text, name.text, "expected a name after #%s",
                                directive_names[which]);
        c->is_taken = (find_macro(p, name) != NULL) == (which == IFDEF);
    }
    c->is_decided |= c->is_taken;
    return BALE_OK;
}

static bale_status take_conditional(lines *l, directive which, bale_span at, const char *rest)
{
    const bale_source *source = l->p.source;
    if (which < ELIF) {
        if (l->open_count == BALE_MAX_NESTING)
            return bale_source_fail(source, at, "this is nested more than %d deep", BALE_MAX_NESTING);
        const conditional opened = {.at = at, .is_decided = !is_taken(l)};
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
    return which == DEFINE ? define_macro(&l->p, rest) : remove_macro(&l->p, rest);
}

static bale_status copy_line(preprocessor *p, const char **at)
{
    while (**at && **at != '\n')
        BALE_TRY(expand_plain(p, at, p->plain.text + p->plain.length - 1, &p->result->traced));
    return BALE_OK;
}

/* A line that starts with # and a space is a comment, unless it is a rule for #, or indented and holds no word. */
static bale_status take_other_hash(preprocessor *p, const char **at, const char *hash, bale_excerpt word)
{
    static const char *const lists[] = {"ignore", "consider"}; /* which the book writes with a #, and at times no : */
    if (word.text == hash + 1 && bale_excerpt_is_among(word, lists, BALE_COUNT_OF(lists))) {
        *at = word.text;
        BALE_TRY(expand_plain(p, at, p->plain.text + p->plain.length - 1, &p->result->traced));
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
    preprocessor *p = &l->p;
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

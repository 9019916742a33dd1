/* Macros: #define and #undef, and their expansion. A number is not expanded, but stays a name, so that it can be set
 * after compiling. */
#include "lang/lsystem/preprocessor.h"

#include "base/memory.h"
#include "base/text.h"

#include <stdlib.h>

enum { MOST_PARAMETERS = 32, MOST_BYTES = 16 * BALE_MEBIBYTE, MOST_EXPANSIONS = 1 << 20 };

#define fail_at(p, excerpt, ...) \
    bale_preprocessor_fail((p), &(p)->plain, (excerpt).text, bale_excerpt_end(excerpt), __VA_ARGS__)

static size_t bucket_of(bale_excerpt name)
{
    size_t hash = 0;
    for (size_t i = 0; i < name.length; i++)
        hash = 31 * hash + (unsigned char)name.text[i];
    return hash % BALE_MACRO_BUCKETS;
}

bale_macro *bale_macro_find(const bale_preprocessor *p, bale_excerpt name)
{
    bale_macro *macro = p->buckets[bucket_of(name)];
    while (macro && !bale_same_excerpt(macro->name, name))
        macro = macro->next;
    return macro && !macro->is_removed ? macro : NULL;
}

/* Which of a macro's parameters has that name, or their count if none has. */
static size_t macro_parameter(const bale_macro *macro, bale_excerpt name)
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

static bale_status read_parameters(const bale_preprocessor *p, bale_macro *macro)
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
        return bale_preprocessor_fail(p, &p->plain, at, at, "expected ',' or ')'");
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

/* A body that can only be modules is left alone, and the engine then reports that no such number exists. */
static bool is_given(const bale_preprocessor *p, const bale_macro *macro, double *value)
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

static bale_status note_if_number(bale_preprocessor *p, bale_macro *macro)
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

bale_status bale_macro_define(bale_preprocessor *p, const char *at)
{
    bale_macro macro = {.name = bale_name_at(bale_skip_blanks(at))};
    if (macro.name.length == 0)
        return fail_at(p, macro.name, "expected a name after #define");
    macro.parameters.text = bale_excerpt_end(macro.name);
    if (*macro.parameters.text == '(')
        BALE_TRY(read_parameters(p, &macro));
    macro.body = rest_of_line(bale_excerpt_end(macro.parameters));
    const bale_macro *earlier = bale_macro_find(p, macro.name);
    if (earlier)
        return bale_same_excerpt(earlier->parameters, macro.parameters) && bale_same_excerpt(earlier->body, macro.body)
                   ? BALE_OK
                   : fail_at(p, macro.name, "'%.*s' is already defined as something else",
                             BALE_EXCERPT_TEXT(macro.name));
    if (p->macro_count == BALE_MAX_MACROS)
        return fail_at(p, macro.name, "a model may have at most %d #defines", BALE_MAX_MACROS);
    if (macro.parameters.length == 0)
        BALE_TRY(note_if_number(p, &macro));
    bale_macro **bucket = &p->buckets[bucket_of(macro.name)];
    macro.next = *bucket;
    *bucket = &p->macros[p->macro_count++];
    **bucket = macro;
    return BALE_OK;
}

bale_status bale_macro_remove(bale_preprocessor *p, const char *at)
{
    const bale_excerpt name = bale_name_at(bale_skip_blanks(at));
    if (name.length == 0)
        return fail_at(p, name, "expected a name after #undef");
    bale_macro *macro = bale_macro_find(p, name);
    if (macro)
        macro->is_removed = true;
    if (macro && macro->is_number)
        p->result->define_ends[macro->define - p->result->first_define] = (uint32_t)p->result->traced.length;
    return BALE_OK;
}

/* Expands macros as C does: the arguments first, and then the body with them in place. */

/* Stands before a name that was met within its own macro, and so must not expand when it is read again. A source never
 * holds a return. */
#define SPENT '\r'

/* What is left to read of some text. */
typedef struct {
    const bale_traced *traced;
    const char *at, *end;
} input;

static bale_status expand_next(bale_preprocessor *p, input *in, bale_traced *out);

static input whole(const bale_traced *traced)
{
    return (input){traced, traced->text, traced->length ? traced->text + traced->length : traced->text};
}

/* A run of letters and digits, with any mark before it; or else one byte. */
static bale_excerpt next_token(const input *in)
{
    const char *at = in->at + (*in->at == SPENT);
    while (at < in->end && bale_is_one_of(*at, BALE_LETTERS BALE_DIGITS))
        at++;
    return (bale_excerpt){in->at, BALE_MAX((size_t)(at - in->at), 1)};
}

static bale_span span_of(const input *in, bale_excerpt excerpt)
{
    return bale_traced_span(in->traced, excerpt.text, bale_excerpt_end(excerpt));
}

/* Text that is only passed over or kept for a while counts too, which bounds the time as well as the memory. */
static bale_status spend(bale_preprocessor *p, size_t bytes, bale_span at)
{
    p->bytes += bytes;
    if (p->bytes > MOST_BYTES || p->expansions > MOST_EXPANSIONS)
        return bale_source_fail(p->source, at, "the macros grow past %d MiB, or %d expansions",
                                MOST_BYTES / BALE_MEBIBYTE, MOST_EXPANSIONS);
    return BALE_OK;
}

/* The arguments of a call may span lines, but what it gives stays on one. */
static bale_status copy(bale_preprocessor *p, const input *in, bale_excerpt excerpt, bale_traced *out)
{
    BALE_TRY(spend(p, excerpt.length, span_of(in, excerpt)));
    for (const char *at = excerpt.text; at < bale_excerpt_end(excerpt); at++)
        BALE_TRY(bale_traced_add(out, (char)(*at == '\n' ? ' ' : *at), in->traced->origins[at - in->traced->text]));
    return BALE_OK;
}

static bale_status expand_all(bale_preprocessor *p, input in, bale_traced *out)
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

static bale_status expand_arguments(bale_preprocessor *p, const bale_macro *macro, bale_span call, input *in,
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

static input body_of(const bale_preprocessor *p, const bale_macro *macro)
{
    return (input){&p->plain, macro->body.text, bale_excerpt_end(macro->body)};
}

static bale_status substitute(bale_preprocessor *p, const bale_macro *macro, const bale_traced *arguments,
                              bale_traced *out)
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

static bale_status fill_body(bale_preprocessor *p, const bale_macro *macro, bale_span call, input *in,
                             bale_traced *body)
{
    bale_traced arguments[MOST_PARAMETERS] = {{0}};
    bale_status status = expand_arguments(p, macro, call, in, arguments);
    if (status == BALE_OK)
        status = substitute(p, macro, arguments, body);
    for (size_t i = 0; i < BALE_COUNT_OF(arguments); i++)
        bale_traced_free(&arguments[i]);
    return status;
}

static bale_status expand_macro(bale_preprocessor *p, bale_macro *macro, bale_span call, input *in, bale_traced *out)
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
static bale_macro *take_back_call(const bale_preprocessor *p, const input *in, bale_traced *out, size_t first)
{
    size_t start = out->length;
    while (start > first && bale_is_one_of(out->text[start - 1], BALE_LETTERS BALE_DIGITS "\r"))
        start--;
    if (start == out->length || !has_arguments(in))
        return NULL;
    bale_macro *macro = bale_macro_find(p, (bale_excerpt){out->text + start, out->length - start});
    if (!macro || macro->parameters.length == 0 || macro->is_open)
        return NULL;
    out->length = start;
    return macro;
}

static bale_status expand_next(bale_preprocessor *p, input *in, bale_traced *out)
{
    const bale_excerpt token = next_token(in);
    const bale_span at = span_of(in, token);
    bale_macro *macro = bale_macro_find(p, token);
    in->at += token.length;
    if (macro && macro->is_open)
        BALE_TRY(bale_traced_add(out, SPENT, at.offset));
    if (!macro || macro->is_number || macro->is_open || (macro->parameters.length && !has_arguments(in)))
        return copy(p, in, token, out);
    while (macro) {
        const size_t first = out->length;
        BALE_TRY(expand_macro(p, macro, at, in, out));
        macro = take_back_call(p, in, out, first);
    }
    return BALE_OK;
}

bale_status bale_expand_next(bale_preprocessor *p, const char **at, const char *end, bale_traced *out)
{
    input in = {&p->plain, *at, end};
    size_t kept = out->length;
    BALE_TRY(expand_next(p, &in, out));
    for (size_t i = kept; i < out->length; i++) {
        out->origins[kept] = out->origins[i];
        out->text[kept] = out->text[i];
        kept += out->text[i] != SPENT;
    }
    out->length = kept;
    *at = in.at;
    return BALE_OK;
}

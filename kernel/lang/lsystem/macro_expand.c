/* Expands macros as C does: the arguments first, and then the body with them in place. */
#include "lang/lsystem/preprocessor.h"

#include "base/memory.h"

enum { MOST_BYTES = 16 * BALE_MEBIBYTE, MOST_EXPANSIONS = 1 << 20 };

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
        const size_t i = bale_macro_parameter(macro, token);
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
    bale_traced arguments[BALE_MAX_MACRO_PARAMETERS] = {{0}};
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

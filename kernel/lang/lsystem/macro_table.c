/* #define and #undef. A number is not expanded, but stays a name, so that it can be set after compiling. */
#include "lang/lsystem/preprocessor.h"

#include "base/memory.h"
#include "base/text.h"

#include <stdlib.h>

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

size_t bale_macro_parameter(const bale_macro *macro, bale_excerpt name)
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
        if (bale_macro_parameter(macro, name) < macro->parameter_count)
            return fail_at(p, name, "there is already a parameter called '%.*s'", BALE_EXCERPT_TEXT(name));
        if (++macro->parameter_count > BALE_MAX_MACRO_PARAMETERS)
            return fail_at(p, name, "a #define may have at most %d parameters", BALE_MAX_MACRO_PARAMETERS);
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

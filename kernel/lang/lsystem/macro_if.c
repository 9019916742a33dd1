/* The expression of an #if. As in C, an unknown name is 0, and whole numbers divide to a whole number. */
#include "lang/lsystem/preprocessor.h"

#include "base/memory.h"
#include "base/text.h"

#include <math.h>
#include <stdlib.h>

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

bale_status bale_evaluate_if(bale_preprocessor *p, const char *at, bool *holds)
{
    evaluator e = {.p = p};
    double value = 0;
    const bale_status status = evaluate_line(&e, at, &value);
    bale_traced_free(&e.line);
    *holds = value != 0;
    return status;
}

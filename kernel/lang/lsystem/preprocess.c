/* The lines of a model: which are directives, which are comments, and which an #if leaves out. */
#include "lang/lsystem/preprocessor.h"

#include "base/memory.h"

#include <stdlib.h>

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
        BALE_TRY(bale_evaluate_if(p, rest, &c->is_taken));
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
    if (p->grammar->dialect == BALE_DIALECT_LOGO && bale_starts_logo_comment(hash))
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
    BALE_TRY(bale_clean_text(p->source, p->grammar->dialect, &p->plain));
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

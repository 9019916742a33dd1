/* What cpfg has the C preprocessor do: comments, macros and conditional text. */
#ifndef BALE_LANG_LSYSTEM_PREPROCESSOR_H
#define BALE_LANG_LSYSTEM_PREPROCESSOR_H

#include "lang/lsystem/grammar.h"
#include "lang/traced.h"

enum { BALE_MAX_MACROS = 1000, BALE_MACRO_BUCKETS = 256 };

typedef struct {
    bale_traced traced;    /* without comments, with macros expanded, in plain ASCII signs, and ended by a NUL */
    uint32_t first_define; /* the grammar's defines from this one on are this text's */
    uint32_t define_ends[BALE_MAX_MACROS]; /* where in the text an #undef ends each, or UINT32_MAX */
} bale_preprocessed;

/* Numeric #defines go to the grammar. Free the result's text even if this fails. */
bale_status bale_preprocess(bale_grammar *grammar, const bale_source *source, const bale_grammar_options *options,
                            bale_preprocessed *result);

/* The rest is for the preprocessor's own files. */

typedef struct bale_macro {
    bale_excerpt name, body;
    bale_excerpt parameters; /* with their parentheses; empty if it takes none */
    size_t parameter_count;
    uint32_t define; /* if it is a number */
    bool is_number, is_removed;
    bool is_open;            /* a macro does not expand within itself */
    struct bale_macro *next; /* in its bucket */
} bale_macro;

typedef struct {
    bale_grammar *grammar;
    const bale_source *source;
    const bale_grammar_options *options;
    bale_traced plain; /* the source, with no comments or pasted signs */
    bale_macro macros[BALE_MAX_MACROS], *buckets[BALE_MACRO_BUCKETS];
    size_t macro_count, expansions, bytes;
    int nesting;
    bale_preprocessed *result;
} bale_preprocessor;

#define bale_preprocessor_fail(p, traced, from, to, ...) \
    bale_source_fail((p)->source, bale_traced_span((traced), (from), (to)), __VA_ARGS__)

/* Each reads the plain text from just after its directive to the end of the line. */
bale_status bale_macro_define(bale_preprocessor *p, const char *at);
bale_status bale_macro_remove(bale_preprocessor *p, const char *at);

/* NULL if the name is not defined. */
bale_macro *bale_macro_find(const bale_preprocessor *p, bale_excerpt name);

/* Copies one word, sign or call of a macro from the plain text, expanded, and moves past it.
 * A call may run to `end`. */
bale_status bale_expand_next(bale_preprocessor *p, const char **at, const char *end, bale_traced *out);

#endif

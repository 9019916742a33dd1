/** L-systems, as read from text. A grammar never changes, so any number of fractals and threads may share it. */
#ifndef BALE_GRAMMAR_H
#define BALE_GRAMMAR_H

#include <bale/swarm.h>

typedef struct bale_grammar bale_grammar;

typedef enum bale_dialect {
    BALE_DIALECT_AUTO = 0,
    BALE_DIALECT_CPFG,
    BALE_DIALECT_FRACTINT,
    BALE_DIALECT_LOGO
} bale_dialect;

/** All zero gives the defaults. */
typedef struct bale_grammar_options {
    bale_dialect dialect;
    const char *entry; /**< of a Fractint collection; needed if it has several */
    const char *view;  /**< a cpfg view file; by default a loaded model's own name with .v, if there is one */
    /** If `entry` is needed but NULL, this is called with each name before the call fails. May be NULL. */
    void (*list_entry)(void *context, const char *name);
    void *context;
    /** In place of #defines. Only one that is a plain number, and that no #if reads, can also be set
     *  after compiling. */
    const bale_parameter *parameters;
    size_t parameter_count;
} bale_grammar_options;

/** name stands for the file in messages. options may be NULL. The caller frees *grammar. */
BALE_API bale_status bale_grammar_compile(const char *text, const char *name, const bale_grammar_options *options,
                                          bale_grammar **grammar);
BALE_API bale_status bale_grammar_load(const char *path, const bale_grammar_options *options, bale_grammar **grammar);

/** Frees a grammar, after the fractals made from it. Accepts NULL. */
BALE_API void bale_grammar_free(bale_grammar *grammar);

/** A warning about the text, or NULL past the last one. The grammar owns it. */
BALE_API const char *bale_grammar_warning(const bale_grammar *grammar, size_t index);

/** "auto", "cpfg", "fractint" or "logo", or NULL past the last. */
BALE_API const char *bale_dialect_name(bale_dialect dialect);

#endif

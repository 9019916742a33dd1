/* A Fractint collection, of L-systems or of affine maps: entries of the form  Name { ... },  and comments after ';'. */
#ifndef BALE_LANG_COLLECTION_H
#define BALE_LANG_COLLECTION_H

#include "base/source.h"

#include <bale/grammar.h>

typedef struct {
    const char *name, *body;
    size_t length; /* of the name */
} bale_entry;

/* Text from a web page has no-break spaces. */
void bale_blank_pasted_spaces(char *text);

/* The first comment, line end or closing brace. A brace within a word is only a symbol. */
const char *bale_text_end(const char *at);

/* Moves *at past the next entry that has a name. False if there is none. */
bool bale_next_entry(const char **at, bale_entry *found);

/* The one that the options name, or else the only one. */
bale_status bale_choose_entry(const bale_source *source, const bale_grammar_options *options, bale_entry *chosen);

#endif

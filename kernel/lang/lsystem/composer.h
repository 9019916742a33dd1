/* Adds nodes at one place in the text. It keeps the first failure, so that a formula can be written as one. */
#ifndef BALE_LANG_LSYSTEM_COMPOSER_H
#define BALE_LANG_LSYSTEM_COMPOSER_H

#include "lang/lsystem/scanner.h"

typedef struct {
    bale_scanner *s;
    bale_span at;
    bale_status status;
} bale_composer;

static inline uint32_t bale_compose_node(bale_composer *c, bale_node node)
{
    node.at = c->at;
    node.site = bale_word_draws(node.word) ? bale_scanner_take_sites(c->s) : node.site;
    if (c->status == BALE_OK)
        c->status = bale_grammar_add_node(c->s->grammar, node);
    return bale_scanner_last_node(c->s);
}

/* C leaves the order of arguments open, so at most one may add nodes. */
#define BALE_COMPOSE(c, NAME, ...) \
    bale_compose_node((c), (bale_node){.word = BALE_WORD_##NAME, .arguments = {__VA_ARGS__}})

static inline uint32_t bale_compose_number(bale_composer *c, double value)
{
    return bale_compose_node(c, (bale_node){.word = BALE_WORD_LITERAL, .literal = value});
}

/* func(number, x) */
void bale_compose_function(bale_composer *c, uint32_t number, uint32_t x);

#endif

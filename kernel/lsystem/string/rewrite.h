/* One pass of the rules over a string, on any number of threads. */
#ifndef BALE_LSYSTEM_STRING_REWRITE_H
#define BALE_LSYSTEM_STRING_REWRITE_H

#include "lsystem/string/context.h"

/* A module's action in a pass is one of these, or else the number of a rule, from 1. */
enum { BALE_KEPT = 0, BALE_DROPPED = UINT16_MAX };

typedef struct bale_rewrite_scratch bale_rewrite_scratch;

typedef struct {
    size_t modules, values;
    bool changed;
} bale_string_size;

typedef struct {
    const bale_rules *rules;
    bale_backend backend;
    int threads;
    bale_rewrite_scratch **scratch; /* by thread, once it has needed them */
    uint16_t *actions;              /* by module of the last slice */
    bale_contexts contexts;
    bale_string_size *blocks;
    size_t room;
    bale_string spare;
    size_t longest; /* unless 0, a pass that would make more modules is declined, and changes nothing */
    bool has_declined;
    /* During a pass. */
    bale_slice from;
    bale_string *to;
    int64_t level;
} bale_rewriter;

/* Free it even if this fails. */
bale_status bale_rewriter_prepare(bale_rewriter *rewriter, const bale_rules *rules, bale_backend backend, int threads);
void bale_rewriter_free(bale_rewriter *rewriter);

/* That of thread 0, which is the rewriter's owner. */
bale_deriver *bale_deriver_of(const bale_rewriter *rewriter);

/* Replaces `to`, and lowers *level to the next that may change anything. Where the rules need the whole string, the
 * slice must be whole. */
bale_status bale_rewrite(bale_rewriter *rewriter, bale_slice from, int64_t *level, bale_string *to);

/* Rewrites a string in place, until it reaches the lowest level or a pass is declined. */
bale_status bale_rewrite_down(bale_rewriter *rewriter, bale_string *string, int64_t *level, int64_t lowest);

/* Removes what the next step would cut. */
bale_status bale_apply_cuts(bale_rewriter *rewriter, bale_string *string);

#endif

/* Walks a string that is not yet wholly derived, in memory that grows only with the depth. It rewrites a short piece at
 * a time, depth first, down to the level at which subtrees are small. Those are then deferred: left for a batch. */
#include "lsystem/batched/chunks.h"

#include "base/interrupt.h"
#include "base/memory.h"

#include <stdlib.h>

enum { REWRITTEN_AT_ONCE = 2048, FINISHED_RUN = 128 };

struct bale_expansion {
    bale_string own;
    const bale_string *given; /* in its place, for the first */
    size_t next, end;
    bale_derivation_levels levels;
    bool has_deferred;
};

bale_status bale_expander_prepare(bale_expander *expander, const bale_rules *rules, const bale_fractal_plan *plan,
                                  bool has_subtrees)
{
    *expander = (bale_expander){0};
    BALE_TRY(bale_rewriter_prepare(&expander->rewriter, rules, plan->backend, 1));
    return bale_turtle_prepare(&expander->turtle, rules, has_subtrees ? bale_deriver_of(&expander->rewriter) : NULL,
                               plan);
}

void bale_expander_free(bale_expander *expander)
{
    for (size_t i = 0; i < expander->frames_made; i++)
        bale_string_free(&expander->frames[i].own);
    free(expander->frames);
    bale_string_free(&expander->spare);
    bale_turtle_free(&expander->turtle);
    bale_rewriter_free(&expander->rewriter);
}

static void defer_subtrees(const bale_rules *rules, bale_string *string, bale_derivation_levels *levels, bool subtrees)
{
    int64_t highest = 0;
    for (size_t i = 0; i < string->length; i++) {
        const uint32_t signature = string->signatures[i];
        if (signature >= BALE_DEFERRED || !rules->signatures[signature].is_rewritten)
            continue;
        const int64_t level = bale_next_level(rules, signature, levels->level);
        if (subtrees && level > 0 &&
            (bale_sums_motions(rules) ||
             (rules->signatures[signature].grows_at_tips && bale_is_at_tip(rules, string, i))))
            string->signatures[i] |= BALE_DEFERRED;
        else
            highest = BALE_MAX(highest, level);
    }
    levels->subtree_level = subtrees ? levels->level : levels->subtree_level;
    levels->level = highest;
}

void bale_defer_subtrees(const bale_rules *rules, bale_string *string, bale_derivation_levels *levels)
{
    defer_subtrees(rules, string, levels, false);
    if (levels->level <= levels->subtree_level && levels->level > 0)
        defer_subtrees(rules, string, levels, true);
}

/* The new frame takes the spare string. A frame that has ended is reused. */
static bale_status push(bale_expander *expander, const bale_string *given, bale_derivation_levels levels,
                        bool has_deferred)
{
    if (expander->frame_count > 0) {
        const bale_expansion *top = &expander->frames[expander->frame_count - 1];
        expander->frame_count -= top->next == top->end;
    }
    if (expander->frame_count == expander->frames_made)
        BALE_APPEND(expander->frames, expander->frames_made, (bale_expansion){0});
    bale_expansion *frame = &expander->frames[expander->frame_count++];
    const bale_string old = frame->own;
    *frame = (bale_expansion){expander->spare, given, 0, expander->spare.length, levels, has_deferred};
    expander->spare = old;
    return BALE_OK;
}

static bale_slice rest_of(const bale_expansion *frame)
{
    return (bale_slice){frame->given ? frame->given : &frame->own, frame->next, frame->end};
}

static bale_status drop_branches(bale_expander *expander)
{
    bale_string unbranched = {0};
    const bale_status status =
        bale_string_append_unbranched(&unbranched, expander->turtle.rules, bale_whole(&expander->spare));
    bale_string_free(&expander->spare);
    expander->spare = unbranched;
    return status;
}

static bale_status push_derived(bale_expander *expander, bale_derivation_levels levels, bool has_deferred)
{
    const bale_rules *rules = expander->turtle.rules;
    if (expander->turtle.skips_branches && rules->has_brackets)
        BALE_TRY(drop_branches(expander));
    if (has_deferred)
        defer_subtrees(rules, &expander->spare, &levels, false);
    else
        bale_defer_subtrees(rules, &expander->spare, &levels);
    return push(expander, NULL, levels, has_deferred || levels.level <= levels.subtree_level);
}

/* A piece ends just before a growing module if it can, so that each is seen with the brackets that follow it. */
static size_t end_of_finished(const bale_rules *rules, bale_slice rest, bale_derivation_levels levels)
{
    const size_t end = BALE_MIN(rest.end, rest.first + BALE_LONGEST_PIECE);
    size_t subtrees = 0;
    for (size_t i = rest.first; i < end && (levels.level > 0 || levels.subtree_level > 0); i++)
        if (bale_is_growing(rules, rest.string, i, levels.level) &&
            (rest.string->signatures[i] < BALE_DEFERRED || subtrees++ == levels.subtrees_per_batch))
            return i;
    return end;
}

/* It leaves out any long run that is finished, which would only be copied from level to level. */
static size_t end_of_unfinished(const bale_rules *rules, bale_slice rest, int64_t level)
{
    size_t finished = 0;
    for (size_t i = rest.first; i < rest.end; i++) {
        const bool grows = rest.string->signatures[i] < BALE_DEFERRED && bale_is_growing(rules, rest.string, i, level);
        finished = grows ? 0 : finished + 1;
        if (grows ? i - rest.first >= REWRITTEN_AT_ONCE : finished == (size_t)2 * FINISHED_RUN)
            return grows ? i : i - FINISHED_RUN;
    }
    return rest.end;
}

/* A deferred subtree that overflows a batch even alone is rewritten halfway to the level that the batch reached. */
static bale_status open_subtree(bale_expander *expander, bale_expansion *frame)
{
    bale_slice subtree = rest_of(frame);
    subtree.end = ++frame->next;
    expander->spare.length = 0;
    BALE_TRY(bale_string_append(&expander->spare, expander->turtle.rules, subtree));
    expander->spare.signatures[0] ^= BALE_DEFERRED;
    const int64_t level = frame->levels.subtree_level;
    const int64_t lower = BALE_MIN((level + expander->turtle.batch.level) / 2, level - 1);
    return push_derived(expander, (bale_derivation_levels){level, lower, FINISHED_RUN}, false);
}

static bale_status walk(bale_expander *expander, bale_expansion *frame, bale_slice piece)
{
    BALE_TRY(bale_turtle_walk(&expander->turtle, piece, frame->levels.subtree_level));
    if (!expander->turtle.batch.overflows) {
        frame->next = piece.end;
        return BALE_OK;
    }
    size_t subtrees = 0;
    for (size_t i = piece.first; i < piece.end; i++)
        subtrees += piece.string->signatures[i] >= BALE_DEFERRED;
    frame->levels.subtrees_per_batch = BALE_DIVIDE_UP(subtrees, 4);
    if (subtrees > 1)
        return BALE_OK;
    for (piece.end = piece.first; piece.string->signatures[piece.end] < BALE_DEFERRED;)
        piece.end++;
    const int64_t reached = expander->turtle.batch.level;
    BALE_TRY(bale_turtle_walk(&expander->turtle, piece, 0));
    expander->turtle.batch.level = reached;
    frame->next = piece.end;
    return open_subtree(expander, frame);
}

static bale_status advance(bale_expander *expander, bale_expansion *frame)
{
    BALE_TRY(bale_check_interrupt());
    const bale_rules *rules = expander->turtle.rules;
    bale_slice piece = rest_of(frame);
    bale_derivation_levels levels = frame->levels;
    const size_t finished = end_of_finished(rules, piece, levels);
    if (levels.level == 0 || finished == piece.end || finished - piece.first >= FINISHED_RUN)
        return walk(expander, frame, (bale_slice){piece.string, piece.first, finished});
    frame->next = piece.end = end_of_unfinished(rules, piece, levels.level);
    BALE_TRY(bale_rewrite(&expander->rewriter, piece, &levels.level, &expander->spare));
    return push_derived(expander, levels, frame->has_deferred);
}

bale_status bale_expand(bale_expander *expander, bale_slice slice, bale_derivation_levels levels)
{
    expander->frame_count = 0;
    BALE_TRY(push(expander, slice.string, levels, levels.level <= levels.subtree_level));
    expander->frames->next = slice.first;
    expander->frames->end = slice.end;
    while (expander->frame_count > 0) {
        bale_expansion *top = &expander->frames[expander->frame_count - 1];
        if (top->next == top->end)
            expander->frame_count--;
        else
            BALE_TRY(advance(expander, top));
    }
    return BALE_OK;
}

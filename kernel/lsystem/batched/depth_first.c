#include "lsystem/batched/depth_first.h"

#include "base/interrupt.h"
#include "base/memory.h"

#include <stdlib.h>

enum {
    REWRITTEN_AT_ONCE = 2048,
    FINISHED_RUN = 128,
    MOST_COPIED = 1 << 14, /* modules, while a batch waits to fill: they take about as long as a thin batch does */
    WORK_PER_ROOT = 8,
    WORK_PER_MODULE = 4, /* that a pass reads */
    UNKNOWN_SUBTREES = 8 /* are taken to have the work of the largest that is batched */
};

struct bale_expansion {
    bale_string own;
    const bale_string *given; /* in its place, for a slice that is finished */
    size_t next, end;
    int64_t level;
    /* These fall where a batch has overflowed. */
    int64_t highest_batched;
    double batch_work;
    size_t copied; /* modules that were ready at its start, by all the passes that led to it */
};

bale_status bale_expander_prepare(bale_expander *expander, const bale_fractal *fractal)
{
    const bale_rules *rules = &fractal->rules;
    *expander =
        (bale_expander){fractal, .can_batch = fractal->plan.method == BALE_METHOD_BATCHES && bale_can_batch(rules)};
    BALE_TRY(bale_rewriter_prepare(&expander->rewriter, rules, fractal->plan.backend, 1));
    return bale_turtle_prepare(&expander->turtle, rules,
                               expander->can_batch ? bale_deriver_of(&expander->rewriter) : NULL, &fractal->plan);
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

bale_deferral bale_deferral_of(const bale_fractal *fractal, const bale_string *string, size_t at, int64_t level)
{
    const double unknown = (double)fractal->rules.granularity.subtree_work / UNKNOWN_SUBTREES;
    return (bale_deferral){(uint32_t)level & (2 * BALE_MOST_LEVELS - 1),
                           .work = (float)bale_expected_work(&fractal->sizes, string, at, level, unknown)};
}

static bool is_batched(const bale_string *string, size_t at)
{
    return bale_is_deferred(string, at) && string->deferrals[at].is_batched;
}

static bool defer_to_batch(const bale_expander *expander, bale_string *string, size_t at, int64_t level)
{
    const bale_rules *rules = &expander->fractal->rules;
    const bool needs_exit = !bale_is_at_tip(rules, string, at);
    if (!bale_sums_motions(rules) && (needs_exit || !rules->signatures[bale_signature_at(string, at)].grows_at_tips))
        return false;
    bale_deferral deferral = {(uint32_t)level & (2 * BALE_MOST_LEVELS - 1), .work = 0};
    if (!expander->most_work)
        deferral = bale_is_deferred(string, at) ? string->deferrals[at]
                                                : bale_deferral_of(expander->fractal, string, at, level);
    if (deferral.work > (float)rules->granularity.subtree_work)
        return false;
    deferral.is_batched = true;
    deferral.needs_exit = needs_exit;
    bale_defer(string, at, deferral);
    return true;
}

/* Defers what it can to batches. Sets the frame's level to the highest of the rest, and wakes those that wait for it.
 */
static void defer_subtrees(const bale_expander *expander, bale_expansion *frame)
{
    bale_string *string = &frame->own;
    int64_t highest = 0;
    bool any_waits = false;
    for (size_t i = 0; i < string->length; i++) {
        const int64_t level = bale_level_of(&expander->fractal->rules, string, i, frame->level);
        if (level == 0 || is_batched(string, i) ||
            (level <= frame->highest_batched && defer_to_batch(expander, string, i, level)))
            continue;
        highest = BALE_MAX(highest, level);
        any_waits |= bale_is_deferred(string, i);
    }
    frame->level = highest;
    for (size_t i = 0; any_waits && i < string->length; i++)
        if (bale_is_deferred(string, i) && !is_batched(string, i) && string->deferrals[i].level == highest)
            string->signatures[i] ^= BALE_DEFERRED;
}

/* A frame that has ended is reused. The new one swaps strings with the spare. */
static bale_status push(bale_expander *expander, bale_expansion frame)
{
    if (expander->frame_count > 0) {
        const bale_expansion *top = &expander->frames[expander->frame_count - 1];
        expander->frame_count -= top->next == top->end;
    }
    if (expander->frame_count == expander->frames_made)
        BALE_APPEND(expander->frames, expander->frames_made, (bale_expansion){0});
    bale_expansion *top = &expander->frames[expander->frame_count++];
    frame.own = expander->spare;
    expander->spare = top->own;
    *top = frame;
    return BALE_OK;
}

/* For the spare string, with the levels of `like`. */
static bale_status push_spare(bale_expander *expander, bale_expansion like)
{
    like.given = NULL;
    like.next = 0;
    like.end = expander->spare.length;
    BALE_TRY(push(expander, like));
    defer_subtrees(expander, &expander->frames[expander->frame_count - 1]);
    return BALE_OK;
}

static bale_status push_copy(bale_expander *expander, bale_slice slice, bale_expansion like)
{
    expander->spare.length = 0;
    BALE_TRY(bale_string_append(&expander->spare, expander->turtle.rules, slice));
    return push_spare(expander, like);
}

static bale_slice rest_of(const bale_expansion *frame)
{
    return (bale_slice){frame->given ? frame->given : &frame->own, frame->next, frame->end};
}

static bool is_unfinished(const bale_rules *rules, const bale_string *string, size_t at, int64_t level)
{
    return !is_batched(string, at) && bale_level_of(rules, string, at, level) > 0;
}

/* The modules at the start that are finished or batched, as many as one batch takes. Returns whether they are worth
 * walking yet, rather than going through another pass with what follows. */
static bool find_finished(const bale_rules *rules, const bale_expansion *frame, bale_slice *piece)
{
    *piece = rest_of(frame);
    piece->end = BALE_MIN(piece->end, piece->first + BALE_LONGEST_PIECE);
    double work = 0;
    for (size_t i = piece->first; i < piece->end && !frame->given; i++) {
        if (is_unfinished(rules, piece->string, i, frame->level)) {
            piece->end = i;
            if (rules->system.wall) /* the sooner a branch meets that, the less is derived */
                return i > piece->first;
            return i - piece->first >= (work > 0 && frame->copied < MOST_COPIED ? REWRITTEN_AT_ONCE : FINISHED_RUN);
        }
        const double more = is_batched(piece->string, i) ? WORK_PER_ROOT + (double)piece->string->deferrals[i].work : 0;
        if (work > 0 && more > 0 && work + more > frame->batch_work)
            piece->end = i;
        work += more;
    }
    return true;
}

/* It ends just before a module that is unfinished if it can, so that each is seen with the brackets that follow it. It
 * leaves out any long run that is finished, which would only be copied from level to level. */
static size_t end_of_unfinished(const bale_rules *rules, bale_slice rest, int64_t level)
{
    size_t finished = 0;
    bool has_begun = false;
    for (size_t i = rest.first; i < rest.end; i++) {
        const bool grows = is_unfinished(rules, rest.string, i, level);
        finished = bale_level_of(rules, rest.string, i, level) > 0 ? 0 : finished + 1;
        if (has_begun && (grows ? i - rest.first >= REWRITTEN_AT_ONCE : finished == (size_t)2 * FINISHED_RUN))
            return grows ? i : i - FINISHED_RUN;
        has_begun |= grows;
    }
    return rest.end;
}

/* A deferred subtree that overflows a batch even alone is rewritten halfway to the level that the batch reached. */
static bale_status open_subtree(bale_expander *expander, bale_expansion *frame, bale_slice piece)
{
    const int64_t reached = expander->turtle.batch.level;
    for (piece.end = piece.first; !bale_is_deferred(piece.string, piece.end);)
        piece.end++;
    BALE_TRY(bale_turtle_walk(&expander->turtle, piece));
    frame->next = piece.end + 1;
    bale_deferral *deferral = &frame->own.deferrals[piece.end];
    deferral->is_batched = false;
    bale_expansion like = *frame;
    like.highest_batched = BALE_MIN((deferral->level + reached) / 2, deferral->level - 1);
    like.batch_work = (double)expander->turtle.rules->granularity.batch_work;
    return push_copy(expander, (bale_slice){piece.string, piece.end, frame->next}, like);
}

static bale_status walk(bale_expander *expander, bale_expansion *frame, bale_slice piece)
{
    BALE_TRY(bale_turtle_walk(&expander->turtle, piece));
    const bool overflows = bale_batch_overflows(&expander->turtle.batch);
    expander->work += overflows ? expander->most_work : 0;
    expander->work += piece.end - piece.first + expander->turtle.batch.records;
    frame->next = overflows ? frame->next : piece.end;
    frame->copied = 0;
    if (!overflows || bale_has_given_up(expander))
        return BALE_OK;
    size_t subtrees = 0;
    double work = 0;
    for (size_t i = piece.first; i < piece.end; i++) {
        subtrees += bale_is_deferred(piece.string, i);
        work += bale_is_deferred(piece.string, i) ? WORK_PER_ROOT + (double)piece.string->deferrals[i].work : 0;
    }
    frame->batch_work = subtrees > 1 ? work / 4 : frame->batch_work;
    return subtrees > 1 ? BALE_OK : open_subtree(expander, frame, piece);
}

/* What the wall has dropped need not be derived. This passes as much of it as has its brackets and braces paired. */
static void skip_dropped(const bale_rules *rules, bale_expansion *frame)
{
    const bale_slice rest = rest_of(frame);
    ptrdiff_t branches = 0;
    ptrdiff_t polygons = 0;
    for (size_t i = rest.first; i < rest.end && branches >= 0 && polygons >= 0; i++) {
        const bale_signature_facts *facts = &rules->signatures[bale_signature_at(rest.string, i)];
        branches += facts->nesting;
        polygons += (facts->command.record == BALE_RECORD_OPEN) - (facts->command.record == BALE_RECORD_CLOSE);
        frame->next = branches == 0 && polygons == 0 ? i + 1 : frame->next;
    }
}

static bale_status advance(bale_expander *expander, bale_expansion *frame)
{
    BALE_TRY(bale_check_interrupt());
    const bale_rules *rules = expander->turtle.rules;
    if (bale_is_dropped(&expander->turtle))
        skip_dropped(rules, frame);
    if (frame->next == frame->end)
        return BALE_OK;
    bale_slice piece;
    if (find_finished(rules, frame, &piece))
        return walk(expander, frame, piece);
    bale_expansion like = *frame;
    like.copied += piece.end - piece.first;
    piece = rest_of(frame);
    frame->next = piece.end = end_of_unfinished(rules, piece, frame->level);
    frame->copied = 0;
    expander->rewriter.longest = expander->most_work;
    BALE_TRY(bale_rewrite(&expander->rewriter, piece, &like.level, &expander->spare));
    expander->work +=
        WORK_PER_MODULE * (piece.end - piece.first) + (expander->rewriter.has_declined ? expander->most_work : 0);
    if (bale_has_given_up(expander))
        return BALE_OK;
    if (expander->turtle.skips_branches)
        bale_drop_branches(&expander->spare, rules);
    return push_spare(expander, like);
}

bale_status bale_expand(bale_expander *expander, bale_slice slice, int64_t level)
{
    const bale_expansion first = {.given = slice.string,
                                  slice.first,
                                  slice.end,
                                  level,
                                  expander->can_batch ? BALE_MOST_LEVELS : 0,
                                  (double)expander->turtle.rules->granularity.batch_work};
    expander->frame_count = 0;
    BALE_TRY(expander->fractal->plan.method == BALE_METHOD_STRING ? push(expander, first)
                                                                  : push_copy(expander, slice, first));
    while (expander->frame_count > 0 && !bale_has_given_up(expander)) {
        bale_expansion *top = &expander->frames[expander->frame_count - 1];
        if (top->next == top->end)
            expander->frame_count--;
        else
            BALE_TRY(advance(expander, top));
    }
    return BALE_OK;
}

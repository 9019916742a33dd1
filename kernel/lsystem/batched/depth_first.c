#include "lsystem/batched/depth_first.h"

#include "base/interrupt.h"
#include "base/memory.h"

#include <stdlib.h>

enum { REWRITTEN_AT_ONCE = 2048, FINISHED_RUN = 128 };

struct bale_unfolding {
    bale_string own;
    const bale_string *given; /* in its place, for the first */
    size_t next, end;
    bale_ripeness ripeness;
    bool has_budded;
};

bale_status bale_unfolder_prepare(bale_unfolder *unfolder, const bale_rules *rules, const bale_fractal_plan *plan,
                                  bool has_buds)
{
    *unfolder = (bale_unfolder){0};
    BALE_TRY(bale_rewriter_prepare(&unfolder->rewriter, rules, plan->backend, 1));
    return bale_turtle_prepare(&unfolder->turtle, rules, has_buds ? bale_deriver_of(&unfolder->rewriter) : NULL, plan);
}

void bale_unfolder_free(bale_unfolder *unfolder)
{
    for (size_t i = 0; i < unfolder->frames_made; i++)
        bale_string_free(&unfolder->frames[i].own);
    free(unfolder->frames);
    bale_string_free(&unfolder->spare);
    bale_turtle_free(&unfolder->turtle);
    bale_rewriter_free(&unfolder->rewriter);
}

static void ripen(const bale_rules *rules, bale_string *string, bale_ripeness *ripeness, bool buds)
{
    int64_t highest = 0;
    for (size_t i = 0; i < string->length; i++) {
        const uint32_t form = string->forms[i];
        if (form >= BALE_BUD || !rules->forms[form].is_rewritten)
            continue;
        const int64_t level = bale_next_level(rules, form, ripeness->level);
        if (buds && level > 0 &&
            (bale_sums_motions(rules) || (rules->forms[form].grows_at_tips && bale_is_at_tip(rules, string, i))))
            string->forms[i] |= BALE_BUD;
        else
            highest = BALE_MAX(highest, level);
    }
    ripeness->bud_level = buds ? ripeness->level : ripeness->bud_level;
    ripeness->level = highest;
}

void bale_ripen(const bale_rules *rules, bale_string *string, bale_ripeness *ripeness)
{
    ripen(rules, string, ripeness, false);
    if (ripeness->level <= ripeness->bud_level && ripeness->level > 0)
        ripen(rules, string, ripeness, true);
}

/* It takes the spare string. A frame that has ended gives it its place. */
static bale_status push(bale_unfolder *unfolder, const bale_string *given, bale_ripeness ripeness, bool has_budded)
{
    if (unfolder->frame_count > 0) {
        const bale_unfolding *top = &unfolder->frames[unfolder->frame_count - 1];
        unfolder->frame_count -= top->next == top->end;
    }
    if (unfolder->frame_count == unfolder->frames_made)
        BALE_APPEND(unfolder->frames, unfolder->frames_made, (bale_unfolding){0});
    bale_unfolding *frame = &unfolder->frames[unfolder->frame_count++];
    const bale_string old = frame->own;
    *frame = (bale_unfolding){unfolder->spare, given, 0, unfolder->spare.length, ripeness, has_budded};
    unfolder->spare = old;
    return BALE_OK;
}

static bale_slice rest_of(const bale_unfolding *frame)
{
    return (bale_slice){frame->given ? frame->given : &frame->own, frame->next, frame->end};
}

static bale_status drop_branches(bale_unfolder *unfolder)
{
    bale_string spine = {0};
    const bale_status status = bale_string_append_spine(&spine, unfolder->turtle.rules, bale_whole(&unfolder->spare));
    bale_string_free(&unfolder->spare);
    unfolder->spare = spine;
    return status;
}

static bale_status push_derived(bale_unfolder *unfolder, bale_ripeness ripeness, bool has_budded)
{
    const bale_rules *rules = unfolder->turtle.rules;
    if (unfolder->turtle.spine_only && rules->has_brackets)
        BALE_TRY(drop_branches(unfolder));
    if (has_budded)
        ripen(rules, &unfolder->spare, &ripeness, false);
    else
        bale_ripen(rules, &unfolder->spare, &ripeness);
    return push(unfolder, NULL, ripeness, has_budded || ripeness.level <= ripeness.bud_level);
}

/* A piece ends just before a growing module if it can, so that each is seen with the brackets that follow it. */
static size_t end_of_finished(const bale_rules *rules, bale_slice rest, bale_ripeness ripeness)
{
    const size_t end = BALE_MIN(rest.end, rest.first + BALE_LONGEST_PIECE);
    size_t buds = 0;
    for (size_t i = rest.first; i < end && (ripeness.level > 0 || ripeness.bud_level > 0); i++)
        if (bale_is_growing(rules, rest.string, i, ripeness.level) &&
            (rest.string->forms[i] < BALE_BUD || buds++ == ripeness.buds_per_batch))
            return i;
    return end;
}

/* It leaves out any long run that is finished, which would only be copied from level to level. */
static size_t end_of_unfinished(const bale_rules *rules, bale_slice rest, int64_t level)
{
    size_t finished = 0;
    for (size_t i = rest.first; i < rest.end; i++) {
        const bool grows = rest.string->forms[i] < BALE_BUD && bale_is_growing(rules, rest.string, i, level);
        finished = grows ? 0 : finished + 1;
        if (grows ? i - rest.first >= REWRITTEN_AT_ONCE : finished == (size_t)2 * FINISHED_RUN)
            return grows ? i : i - FINISHED_RUN;
    }
    return rest.end;
}

/* A bud that is too large even alone is rewritten some of the way that its batch got. */
static bale_status open_bud(bale_unfolder *unfolder, bale_unfolding *frame)
{
    bale_slice bud = rest_of(frame);
    bud.end = ++frame->next;
    unfolder->spare.length = 0;
    BALE_TRY(bale_string_append(&unfolder->spare, unfolder->turtle.rules, bud));
    unfolder->spare.forms[0] ^= BALE_BUD;
    const int64_t level = frame->ripeness.bud_level;
    const int64_t lower = BALE_MIN((level + unfolder->turtle.batch.level) / 2, level - 1);
    return push_derived(unfolder, (bale_ripeness){level, lower, FINISHED_RUN}, false);
}

static bale_status walk(bale_unfolder *unfolder, bale_unfolding *frame, bale_slice piece)
{
    BALE_TRY(bale_turtle_walk(&unfolder->turtle, piece, frame->ripeness.bud_level));
    if (!unfolder->turtle.batch.overflows) {
        frame->next = piece.end;
        return BALE_OK;
    }
    size_t buds = 0;
    for (size_t i = piece.first; i < piece.end; i++)
        buds += piece.string->forms[i] >= BALE_BUD;
    frame->ripeness.buds_per_batch = BALE_DIVIDE_UP(buds, 4);
    if (buds > 1)
        return BALE_OK;
    for (piece.end = piece.first; piece.string->forms[piece.end] < BALE_BUD;)
        piece.end++;
    const int64_t reached = unfolder->turtle.batch.level;
    BALE_TRY(bale_turtle_walk(&unfolder->turtle, piece, 0));
    unfolder->turtle.batch.level = reached;
    frame->next = piece.end;
    return open_bud(unfolder, frame);
}

static bale_status advance(bale_unfolder *unfolder, bale_unfolding *frame)
{
    BALE_TRY(bale_check_interrupt());
    const bale_rules *rules = unfolder->turtle.rules;
    bale_slice piece = rest_of(frame);
    bale_ripeness ripeness = frame->ripeness;
    const size_t finished = end_of_finished(rules, piece, ripeness);
    if (ripeness.level == 0 || finished == piece.end || finished - piece.first >= FINISHED_RUN)
        return walk(unfolder, frame, (bale_slice){piece.string, piece.first, finished});
    frame->next = piece.end = end_of_unfinished(rules, piece, ripeness.level);
    BALE_TRY(bale_rewrite(&unfolder->rewriter, piece, &ripeness.level, &unfolder->spare));
    return push_derived(unfolder, ripeness, frame->has_budded);
}

bale_status bale_unfold(bale_unfolder *unfolder, bale_slice slice, bale_ripeness ripeness)
{
    unfolder->frame_count = 0;
    BALE_TRY(push(unfolder, slice.string, ripeness, ripeness.level <= ripeness.bud_level));
    unfolder->frames->next = slice.first;
    unfolder->frames->end = slice.end;
    while (unfolder->frame_count > 0) {
        bale_unfolding *top = &unfolder->frames[unfolder->frame_count - 1];
        if (top->next == top->end)
            unfolder->frame_count--;
        else
            BALE_TRY(advance(unfolder, top));
    }
    return BALE_OK;
}

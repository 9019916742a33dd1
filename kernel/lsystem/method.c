/* Chooses how a fractal is drawn, and refuses one that is too large for that. */
#include "lsystem/fractal.h"

#include <float.h>
#include <inttypes.h>

/* A module in instancing's graph costs about as much as 64 in a batch. A small graph costs next to nothing. */
enum { WORK_PER_GRAPH_MODULE = 64, SMALL_GRAPH = 1 << 14 };

const char *bale_method_name(bale_method method)
{
    static const char *const names[] = {"auto", "instancing", "batches", "string"};
    return (size_t)method < BALE_COUNT_OF(names) ? names[method] : NULL;
}

static bale_status refuse_levels(const bale_system *system, int64_t most)
{
    return bale_fail(BALE_EMEMORY,
                     "%s cannot be followed to depth %" PRId64 ": each depth takes memory, and at most %" PRId64 " fit",
                     system->grammar->source.name, system->depths[BALE_PRODUCTION], most);
}

bale_status bale_check_levels(const bale_rules *rules)
{
    return bale_top_level(rules) > BALE_MOST_LEVELS ? refuse_levels(&rules->system, bale_greatest_depth(&rules->system))
                                                    : BALE_OK;
}

static bale_status check_size(const bale_rules *rules)
{
    const bale_system *system = &rules->system;
    bale_growth growth;
    BALE_TRY(bale_count_segments(rules, 0x1p63, &growth));
    if (growth.segments >= 0x1p63)
        return bale_fail(BALE_EMEMORY, "at depth %" PRId64 ", %s has %s segments, and counts must stay below 2^63%s",
                         system->depths[BALE_PRODUCTION], system->grammar->source.name,
                         bale_segments_text(&growth).text, bale_depth_hint(&growth).text);
    if (!growth.complete)
        return refuse_levels(system, BALE_MIN(growth.largest_depth, bale_greatest_depth(system)));
    return bale_check_levels(rules);
}

/* These give what stands in the way of a method, or NULL. */
static const char *against_string(const bale_rules *rules)
{
    return rules->system.grammar->dialect == BALE_DIALECT_FRACTINT ? "it is a Fractint entry" : NULL;
}

static const char *against_context_free(const bale_rules *rules)
{
    if (rules->has_context)
        return "a rule has a context";
    if (rules->has_long_predecessors)
        return "a rule rewrites several modules at once";
    if (rules->has_queries)
        return "it has queries";
    return rules->has_cut ? "it has a cut" : NULL;
}

static const char *against_batches(const bale_rules *rules)
{
    if (bale_needs_string(rules))
        return against_context_free(rules);
    return rules->is_paired ? against_string(rules) : "its brackets or braces do not pair within each rule";
}

static const char *against_instancing(const bale_rules *rules)
{
    if (bale_needs_string(rules))
        return against_context_free(rules);
    if (rules->scalar_reason)
        return rules->scalar_reason;
    if (rules->has_chance)
        return "chance makes each subtree different";
    if (rules->is_absolute)
        return rules->bends ? "with tropism, a subtree's shape depends on which way it starts"
                            : "with $ or @v, a subtree's shape depends on which way it starts";
    return NULL;
}

bale_status bale_need_estimate(bale_fractal *fractal)
{
    const bale_rules *rules = &fractal->rules;
    bale_size_estimate *estimate = &fractal->estimate;
    if (!estimate->complete && bale_top_level(rules) <= BALE_MOST_LEVELS)
        BALE_TRY(bale_estimate_size(rules, fractal->plan.backend, BALE_QUICK_SAMPLE, estimate, &fractal->sizes));
    if (estimate->complete && estimate->segments < 0x1p63)
        return BALE_OK;
    BALE_TRY(check_size(rules));
    return estimate->complete ? BALE_OK
                              : bale_fail(BALE_EMEMORY, "at depth %" PRId64 ", %s derives far more than 2^63 modules",
                                          rules->system.depths[BALE_PRODUCTION], rules->system.grammar->source.name);
}

static bale_status choose_wanted(const bale_rules *rules, bale_method wanted, bale_fractal_plan *plan)
{
    static const char *(*const against[])(const bale_rules *) = {NULL, against_instancing, against_batches,
                                                                 against_string};
    if (!bale_method_name(wanted))
        return bale_fail(BALE_EARGUMENT, "there is no method number %d", (int)wanted);
    if (against[wanted](rules))
        return bale_fail(BALE_EARGUMENT, "%s cannot be drawn by %s: %s", rules->system.grammar->source.name,
                         bale_method_name(wanted), against[wanted](rules));
    plan->method = wanted;
    plan->reason = "it was asked for";
    return wanted == BALE_METHOD_BATCHES ? BALE_OK : check_size(rules);
}

static bale_status choose_fastest(bale_fractal *fractal, bool has_range)
{
    const bale_rules *rules = &fractal->rules;
    const bale_size_estimate *estimate = &fractal->estimate;
    bale_fractal_plan *plan = &fractal->plan;
    const char *obstacle = against_instancing(rules);
    if (bale_needs_string(rules) || (!obstacle && !rules->has_parameters))
        BALE_TRY(check_size(rules));
    else if (!obstacle || against_batches(rules))
        BALE_TRY(bale_need_estimate(fractal));
    const double worth = has_range ? DBL_MAX : fmax(estimate->work / WORK_PER_GRAPH_MODULE, SMALL_GRAPH);
    if (!obstacle && estimate->different > worth)
        obstacle = "its modules seldom recur with the same parameters";
    plan->method = BALE_METHOD_INSTANCING;
    plan->reason = rules->has_parameters ? "the same modules recur with the same parameters, without chance"
                                         : "the same modules recur, without chance";
    if (obstacle) {
        plan->method = against_batches(rules) ? BALE_METHOD_STRING : BALE_METHOD_BATCHES;
        plan->reason = against_batches(rules) ? against_batches(rules) : obstacle;
    }
    return BALE_OK;
}

bale_status bale_choose_method(bale_fractal *fractal, const bale_fractal_options *options)
{
    const bale_rules *rules = &fractal->rules;
    bale_fractal_plan *plan = &fractal->plan;
    BALE_TRY(options->method ? choose_wanted(rules, options->method, plan)
                             : choose_fastest(fractal, options->has_range));
    if (bale_top_level(rules) > BALE_MOST_LEVELS)
        BALE_TRY(bale_need_estimate(fractal));
    if (options->has_range && plan->method != BALE_METHOD_INSTANCING)
        return bale_fail(BALE_EARGUMENT, "a range needs instancing, but %s is drawn by %s: %s",
                         rules->system.grammar->source.name, bale_method_name(plan->method), plan->reason);
    return BALE_OK;
}

#include "lsystem/fractal.h"

#include <stdlib.h>

enum { POINTS_PER_TASK = 1 << 19, MOST_TASKS = 1 << 16 };

bale_status bale_make_selection(const double *window, double detail, bale_selection *selection)
{
    *selection = (bale_selection){.window = window ? bale_bounds_from(window) : BALE_ALL_SPACE, detail};
    for (size_t k = 0; window && k < 3; k++)
        if (!(window[2 * k] <= window[2 * k + 1]) || !isfinite(window[2 * k + 1] - window[2 * k]))
            return bale_fail(BALE_EARGUMENT, "--window must be finite and not reversed, but its %c goes from %g to %g",
                             "xyz"[k], window[2 * k], window[2 * k + 1]);
    return detail >= 0 && isfinite(detail) ? BALE_OK : bale_fail(BALE_EARGUMENT, "--detail must be a length");
}

bale_bounds bale_bounds_of_task(const bale_drawing_tasks *tasks, size_t task)
{
    const bale_fractal *fractal = tasks->fractal;
    const bale_selection *selection = &tasks->selection;
    double ranges[6] = {-INFINITY, INFINITY, -INFINITY, INFINITY, -INFINITY, INFINITY};
    if (fractal->method->recall_bounds)
        fractal->method->recall_bounds(fractal, &(bale_division){&tasks->division.parts[task], .count = 1}, ranges);
    for (size_t k = 0; k < 6; k++)
        ranges[k] -= selection->origin[k / 2];
    bale_bounds bounds = bale_bounds_from(ranges);
    bale_bounds_clip(&bounds, selection->window.low, selection->window.high);
    return bounds;
}

bale_status bale_plan_tasks(const bale_fractal *fractal, const bale_selection *selection, double most,
                            bale_drawing_tasks *tasks)
{
    const bale_fractal_plan *plan = &fractal->plan;
    *tasks = (bale_drawing_tasks){fractal, *selection, .bounds = BALE_NO_BOUNDS, plan->length,
                                  .is_pruned = fractal->method->prune && plan->segments == plan->all_segments};
    if (tasks->is_pruned)
        return fractal->method->plan_pruning(tasks, most);
    const size_t count = BALE_MIN(plan->points / POINTS_PER_TASK + 1, MOST_TASKS);
    BALE_TRY(bale_fractal_divide(fractal, bale_sole_share, count, false, &tasks->division));
    for (size_t i = 0; i < count; i++) {
        const bale_part *part = &tasks->division.parts[i];
        const bale_bounds bounds = bale_bounds_of_task(tasks, i);
        if (part->segments + part->polygons == 0 || !bale_bounds_touch(&bounds, &bounds))
            continue;
        bale_bounds_include(&tasks->bounds, bounds.low, bounds.high);
        tasks->division.parts[tasks->count++] = *part;
    }
    return BALE_OK;
}

void bale_tasks_free(bale_drawing_tasks *tasks)
{
    bale_division_free(&tasks->division);
    free(tasks->cuts);
    free(tasks->volumes);
    *tasks = (bale_drawing_tasks){0};
}

bale_status bale_draw_task(const bale_drawing_tasks *tasks, size_t task, const bale_drawing_reader *reader)
{
    if (tasks->is_pruned)
        return tasks->fractal->method->prune(tasks, task, reader);
    bale_fractal alone = *tasks->fractal;
    alone.plan.threads = 1;
    return bale_draw(
        &(bale_draw_job){&alone, &(bale_division){&tasks->division.parts[task], .count = 1}, .sink = &reader->sink});
}

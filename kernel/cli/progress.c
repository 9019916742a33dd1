#include "cli/progress.h"

#include "base/host.h"
#include "base/memory.h"
#include "base/text.h"
#include "cli/ranks.h"

#include <math.h>
#include <stdio.h>

#define SECONDS_BETWEEN_DRAWS 0.1

enum { BAR_WIDTH = 24 };

cli_progress cli_progress_start(const char *unit)
{
    const double now = bale_now();
    return (cli_progress){.started = now, .last_drawn = now, .done = INFINITY, .unit = unit};
}

/* "1.2 billion" */
static bale_phrase amount_text(double amount)
{
    static const char *const units[] = {"", " thousand", " million", " billion", " trillion"};
    size_t unit = 0;
    for (; amount >= 999.5 && unit + 1 < BALE_COUNT_OF(units); unit++)
        amount /= 1000;
    bale_phrase phrase;
    snprintf(phrase.text, sizeof phrase.text, "%.3g%s", amount, units[unit]);
    return phrase;
}

void cli_progress_update(void *context, double done, double planned)
{
    cli_progress *progress = context;
    const double now = bale_now();
    if (done < progress->done) {
        progress->done_before = done;
        progress->stage_started = now;
    }
    progress->done = done;
    if (now - progress->last_drawn < SECONDS_BETWEEN_DRAWS || done <= progress->done_before)
        return;
    const double rate = (done - progress->done_before) / (now - progress->stage_started);
    const double left = ceil((planned - done) / rate);
    char bar[BAR_WIDTH + 1] = "";
    for (int i = 0; i < BAR_WIDTH; i++)
        bar[i] = i + 1 <= BAR_WIDTH * done / planned ? '#' : '-';
    fprintf(stderr, "\r[%s] %3.0f%%  %s %s/s  %.0f:%02.0f:%02.0f left\033[K", bar, floor(100 * done / planned),
            amount_text(rate).text, progress->unit, floor(left / 3600), floor(fmod(left, 3600) / 60), fmod(left, 60));
    progress->last_drawn = now;
    progress->visible = true;
}

void cli_progress_erase(cli_progress *progress)
{
    if (progress->visible)
        fputs("\r\033[K", stderr);
    progress->visible = false;
}

void cli_progress_sum_up(const cli_progress *progress, double done, bale_backend backend, bale_precision precision,
                         int threads)
{
    const double seconds = bale_now() - progress->started;
    bale_phrase ranks = {""};
    if (cli_rank_count() > 1)
        snprintf(ranks.text, sizeof ranks.text, "%d ranks of ", cli_rank_count());
    fprintf(stderr, "%s %s in %.2f s, %s a second (%s, %s, %s%d thread%s)\n", amount_text(done).text, progress->unit,
            seconds, amount_text(done / seconds).text, bale_backend_name(backend), bale_precision_name(precision),
            ranks.text, threads, threads == 1 ? "" : "s");
}

void cli_tell_finished(const char *output) { fprintf(stderr, "%s is finished already\n", output); }

/* When the work rests, and how the members of a team keep in step. */
#include "run/driver.h"

#include "base/host.h"

#include <math.h>
#include <string.h>

#define USUAL_SECONDS_BETWEEN_CHECKPOINTS 60.0
#define LONGEST_SECONDS_BETWEEN_LOOKS 0.5
#define SHORTEST_SECONDS_BETWEEN_LOOKS 0.005
#define SECONDS_TO_REACH_A_PAUSE 1.3 /* after a stop, before the work in hand is given up */

enum { WORK_PER_CHECKPOINT = 10 }; /* by default, at least so many times as long as the last one took */

double bale_seconds_between_looks(const bale_conductor *conductor)
{
    const double asked = conductor->options->checkpoint_seconds;
    if (!conductor->path && !conductor->team && !conductor->options->should_stop)
        return INFINITY;
    return asked > 0 ? fmax(fmin(asked, LONGEST_SECONDS_BETWEEN_LOOKS), SHORTEST_SECONDS_BETWEEN_LOOKS)
                     : LONGEST_SECONDS_BETWEEN_LOOKS;
}

static void set_timer(bale_conductor *conductor, double last_one_began)
{
    const double asked = conductor->options->checkpoint_seconds;
    const double now = bale_now();
    conductor->next_checkpoint =
        now +
        (asked > 0 ? asked : fmax(USUAL_SECONDS_BETWEEN_CHECKPOINTS, WORK_PER_CHECKPOINT * (now - last_one_began)));
}

static bool must_stop(void *context)
{
    bale_conductor *conductor = context;
    bale_team *team = conductor->team;
    if (!conductor->is_stopping && conductor->options->should_stop &&
        conductor->options->should_stop(conductor->context)) {
        conductor->is_stopping = true;
        if (team)
            team->raise_alarm(team);
    }
    conductor->is_stopping |= team && team->is_alarmed(team);
    return conductor->is_stopping;
}

static bool is_due(void *context)
{
    bale_conductor *conductor = context;
    if (conductor->next_checkpoint == 0)
        set_timer(conductor, bale_now());
    return must_stop(conductor) || (conductor->path && bale_now() >= conductor->next_checkpoint);
}

void bale_begin_run_with(bale_conductor *conductor, const bale_job_options *options, const char *path, bool force,
                         bool digest, bale_warner warner)
{
    conductor->options = options;
    conductor->path = path;
    conductor->force = force;
    conductor->digest = digest;
    conductor->context = warner.context;
    conductor->warn = warner.warn;
    bale_interrupt_init(&conductor->interrupt, must_stop, conductor, SECONDS_TO_REACH_A_PAUSE);
    bale_swap_interrupt(options->should_stop || conductor->team ? &conductor->interrupt : NULL);
}

bale_pause bale_pause_of(bale_conductor *conductor) { return (bale_pause){is_due, must_stop, conductor}; }

bale_status bale_rest(bale_conductor *conductor, bale_output *output, bale_serializer *carry, void *context)
{
    const double began = bale_now();
    if (conductor->interrupt.has_fired) /* so some of the work may have been cut short */
        return bale_stopped();
    if (output)
        BALE_TRY(bale_output_checkpoint(output, carry, context));
    set_timer(conductor, began);
    return bale_check_stop(bale_pause_of(conductor));
}

bale_status bale_meet(bale_conductor *conductor, bale_status status)
{
    return conductor->team ? conductor->team->meet(conductor->team, status, bale_pause_of(conductor)) : status;
}

static void add_bits(void *own, const void *other, size_t size, const void *unused)
{
    (void)unused;
    for (size_t i = 0; i < size; i++)
        ((unsigned char *)own)[i] |= ((const unsigned char *)other)[i];
}

void bale_add_words(void *own, const void *other, size_t size, const void *unused)
{
    (void)unused;
    for (size_t i = 0; i < size / sizeof(uint64_t); i++)
        ((uint64_t *)own)[i] += ((const uint64_t *)other)[i];
}

bale_status bale_pool(const bale_conductor *conductor, void *bytes, size_t size, bale_pooler *add, const void *context)
{
    return conductor->team ? conductor->team->pool(conductor->team, bytes, size, add ? add : add_bits, context)
                           : BALE_OK;
}

bale_status bale_spread(const bale_conductor *conductor, void *bytes, size_t size)
{
    if (!bale_is_first(conductor))
        memset(bytes, 0, size);
    return bale_pool(conductor, bytes, size, NULL, NULL);
}

bale_status bale_adopt_notes(bale_conductor *conductor, const bale_prepass *prepass)
{
    bale_output *top = &conductor->top;
    top->prepass = *prepass;
    if (top->is_continued)
        bale_serialize_prepass(&top->saved, prepass);
    BALE_TRY(bale_meet(conductor, top->saved.status));
    return conductor->state.is_continued ? bale_pool(conductor, prepass->bytes, prepass->size, NULL, NULL) : BALE_OK;
}

bale_status bale_pool_notes(bale_conductor *conductor, bale_status status)
{
    bale_output *top = &conductor->top;
    BALE_TRY(bale_meet(conductor, status));
    const double began = bale_now();
    struct {
        bool is_due, must_stop;
    } anyone = {is_due(conductor), false};
    anyone.must_stop = conductor->is_stopping;
    BALE_TRY(bale_pool(conductor, top->prepass.bytes, top->prepass.size, NULL, NULL));
    BALE_TRY(bale_pool(conductor, &anyone, sizeof anyone, NULL, NULL));
    if (!anyone.is_due)
        return BALE_OK;
    if (conductor->path && bale_is_first(conductor)) {
        BALE_TRY(bale_output_save_prepass(top));
        top->is_worth_keeping = true;
    }
    set_timer(conductor, began);
    return anyone.must_stop ? bale_stopped() : BALE_OK;
}

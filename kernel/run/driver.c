/* The first half decides when the work pauses, and keeps the ranks in step. The second has the steps of a run: plan,
 * claim the output, prepare, run each shard, and conclude. Each ends at a barrier, so a failure reaches every rank. */
#include "run/driver.h"

#include "base/hash.h"
#include "base/host.h"
#include "base/memory.h"
#include "base/paths.h"
#include "run/kind.h"
#include "run/merge.h"
#include "run/shard_folder.h"
#include "store/checkpoint/identity.h"
#include "store/provenance.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#define DEFAULT_CHECKPOINT_INTERVAL 60.0
#define LONGEST_POLL_INTERVAL 0.5
#define SHORTEST_POLL_INTERVAL 0.005
#define SECONDS_TO_REACH_A_PAUSE 1.3 /* after a stop, before the work in hand is given up */

enum { WORK_PER_CHECKPOINT = 10 }; /* by default, at least so many times as long as the last one took */

double bale_poll_interval(const bale_driver *driver)
{
    const double asked = driver->options->checkpoint_seconds;
    if (!driver->path && !driver->communicator && !driver->options->should_stop)
        return INFINITY;
    return asked > 0 ? fmax(fmin(asked, LONGEST_POLL_INTERVAL), SHORTEST_POLL_INTERVAL) : LONGEST_POLL_INTERVAL;
}

static void set_timer(bale_driver *driver, double last_one_began)
{
    const double asked = driver->options->checkpoint_seconds;
    const double now = bale_now();
    driver->next_checkpoint =
        now + (asked > 0 ? asked : fmax(DEFAULT_CHECKPOINT_INTERVAL, WORK_PER_CHECKPOINT * (now - last_one_began)));
}

static bool must_stop(void *context)
{
    bale_driver *driver = context;
    bale_communicator *communicator = driver->communicator;
    if (!driver->is_stopping && driver->options->should_stop && driver->options->should_stop(driver->context)) {
        driver->is_stopping = true;
        if (communicator)
            communicator->signal_abort(communicator);
    }
    driver->is_stopping |= communicator && communicator->is_aborted(communicator);
    return driver->is_stopping;
}

static bool is_due(void *context)
{
    bale_driver *driver = context;
    if (driver->next_checkpoint == 0)
        set_timer(driver, bale_now());
    return must_stop(driver) || (driver->path && bale_now() >= driver->next_checkpoint);
}

void bale_begin_run_with(bale_driver *driver, const bale_job_options *options, const char *path, bool force,
                         bool digest, bale_warner warner)
{
    driver->options = options;
    driver->path = path;
    driver->force = force;
    driver->digest = digest;
    driver->context = warner.context;
    driver->warn = warner.warn;
    bale_interrupt_init(&driver->interrupt, must_stop, driver, SECONDS_TO_REACH_A_PAUSE);
    bale_swap_interrupt(options->should_stop || driver->communicator ? &driver->interrupt : NULL);
}

bale_pause bale_pause_of(bale_driver *driver) { return (bale_pause){is_due, must_stop, driver}; }

bale_status bale_make_checkpoint(bale_driver *driver, bale_output *output, bale_serializer *serialize, void *context)
{
    const double began = bale_now();
    if (driver->interrupt.has_fired) /* so some of the work may have been cut short */
        return bale_stopped();
    if (output)
        BALE_TRY(bale_output_checkpoint(output, serialize, context));
    set_timer(driver, began);
    return bale_check_stop(bale_pause_of(driver));
}

static bale_status barrier(bale_driver *driver, bale_status status)
{
    bale_communicator *ranks = driver->communicator;
    return ranks ? ranks->barrier(ranks, status, bale_pause_of(driver)) : status;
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

bale_status bale_allreduce(const bale_driver *driver, void *bytes, size_t size, bale_reducer *add, const void *context)
{
    bale_communicator *ranks = driver->communicator;
    return ranks ? ranks->allreduce(ranks, bytes, size, add ? add : add_bits, context) : BALE_OK;
}

bale_status bale_broadcast(const bale_driver *driver, void *bytes, size_t size)
{
    if (!bale_is_first_rank(driver))
        memset(bytes, 0, size);
    return bale_allreduce(driver, bytes, size, NULL, NULL);
}

bale_status bale_adopt_prepass(bale_driver *driver, const bale_prepass *prepass)
{
    bale_output *whole = &driver->whole;
    whole->prepass = *prepass;
    if (whole->is_continued)
        bale_serialize_prepass(&whole->saved, prepass);
    BALE_TRY(barrier(driver, whole->saved.status));
    return driver->state.is_continued ? bale_allreduce(driver, prepass->bytes, prepass->size, NULL, NULL) : BALE_OK;
}

void bale_drop_prepass_of_format_1(bale_driver *driver, const char *against_data)
{
    bale_output *whole = &driver->whole;
    if (!whole->is_continued || !whole->saved.is_format_1)
        return;
    whole->is_continued = false;
    if (!against_data || !(whole->has_file || whole->shard_count > 1))
        return;
    bale_warn(bale_warner_of(driver), driver->path, "%s, so it is begun again", against_data);
    whole->has_file = false;
    bale_clear_shard_folder(whole);
}

bale_status bale_allreduce_prepass(bale_driver *driver, bale_status status)
{
    bale_output *whole = &driver->whole;
    BALE_TRY(barrier(driver, status));
    const double began = bale_now();
    struct {
        bool is_due, must_stop;
    } anyone = {is_due(driver), false};
    anyone.must_stop = driver->is_stopping;
    BALE_TRY(bale_allreduce(driver, whole->prepass.bytes, whole->prepass.size, NULL, NULL));
    BALE_TRY(bale_allreduce(driver, &anyone, sizeof anyone, NULL, NULL));
    if (!anyone.is_due)
        return BALE_OK;
    if (driver->path && bale_is_first_rank(driver)) {
        BALE_TRY(bale_output_save_prepass(whole));
        whole->is_worth_keeping = true;
    }
    set_timer(driver, began);
    return anyone.must_stop ? bale_stopped() : BALE_OK;
}

bale_status bale_asked_share(const bale_job_options *options, bale_share *share)
{
    const int64_t count = options->shard_count ? options->shard_count : 1;
    *share = bale_sole_share;
    if (count < 0 || count > BALE_MAX_SHARDS)
        return bale_fail(BALE_EARGUMENT, "a run may have from 1 to %d shards, not %" PRId64, BALE_MAX_SHARDS, count);
    if (options->shard < 0 || options->shard >= count)
        return bale_fail(BALE_EARGUMENT,
                         "shards count from 0, so those of %" PRId64 " go up to %" PRId64
                         ", and there is no shard %" PRId64,
                         count, count - 1, options->shard);
    *share = (bale_share){(uint64_t)options->shard, (uint64_t)count};
    return BALE_OK;
}

static bale_status identify(bale_driver *driver)
{
    BALE_TRY(bale_asked_share(driver->options, &driver->asked));
    if (driver->communicator && (driver->asked.count > 1 || driver->communicator->size > BALE_MAX_SHARDS))
        return bale_fail(BALE_EARGUMENT, "ranks make their own shards, so they take no --shard, and may be at most %d",
                         BALE_MAX_SHARDS);
    driver->identity = bale_identity_of(driver->info, driver->asked);
    return driver->identity ? BALE_OK : bale_out_of_memory();
}

bale_status bale_revise_identity(bale_driver *driver)
{
    char *identity = bale_identity_of(driver->info, driver->asked);
    if (!identity)
        return bale_out_of_memory();
    free(driver->identity);
    driver->whole.identity = driver->identity = identity;
    driver->whole.is_continued = driver->state.is_continued = false;
    driver->whole.prepass = (bale_prepass){0};
    return BALE_OK;
}

/* It ORs each rank's hash and its complement. If the hashes differ in some bit, both words then have that bit. */
static bale_status check_agreement(bale_driver *driver)
{
    const uint64_t hash = bale_hash_bytes(driver->identity, bale_identity_size(driver->identity),
                                          (uint64_t)driver->digest << 2 | (uint64_t)driver->options->resume << 1 |
                                              (driver->path != NULL));
    uint64_t words[] = {hash, ~hash};
    BALE_TRY(bale_allreduce(driver, words, sizeof words, NULL, NULL));
    return words[0] & words[1] ? bale_fail(BALE_EARGUMENT, "the ranks do not all have the same model and options")
                               : BALE_OK;
}

static bale_status claim(bale_driver *driver)
{
    bale_output *whole = &driver->whole;
    const uint64_t ranks = bale_share_of_rank(driver).count;
    driver->state.shard_count = ranks;
    if (!driver->path || !bale_is_first_rank(driver))
        return BALE_OK;
    if (driver->asked.count == 1 && driver->fewest_shards > ranks)
        driver->state.shard_count = BALE_MIN(BALE_DIVIDE_UP(driver->fewest_shards, ranks) * ranks, BALE_MAX_SHARDS);
    *whole = (bale_output){driver->path,  driver->info->model_name, driver->identity,
                           driver->force, driver->options->resume,  .changed_keys = driver->changed_keys};
    BALE_TRY(bale_output_claim(whole));
    driver->state.is_finished = whole->is_finished;
    driver->state.is_continued = whole->is_continued;
    if (whole->has_file || whole->shard_count > 1 || whole->is_finished)
        driver->state.shard_count = BALE_MAX(whole->shard_count, 1);
    const uint64_t count = driver->state.shard_count;
    if (count < ranks && !whole->is_finished)
        bale_warn(bale_warner_of(driver), driver->path,
                  "it was begun in %" PRIu64 " shard%s, so %" PRIu64 " of the %" PRIu64 " ranks will have no work",
                  count, bale_plural(count), ranks - count, ranks);
    return BALE_OK;
}

static bale_status run_into_folder(bale_driver *driver, bale_share share)
{
    char *path = bale_shard_path(driver->path, share);
    char *identity = bale_identity_of(driver->info, share);
    bale_output output = {path, driver->info->model_name, identity, .resume = driver->options->resume};
    bale_status status = path && identity ? bale_output_claim(&output) : bale_out_of_memory();
    if (status == BALE_OK && !output.is_finished)
        status = driver->kind->run_shard(driver->run, share, &output);
    if (path && identity)
        status = bale_output_end(&output, status);
    free(identity);
    free(path);
    return status;
}

static bale_status run_shards(bale_driver *driver)
{
    const uint64_t count = driver->state.shard_count;
    if (count == 1)
        return bale_is_first_rank(driver)
                   ? driver->kind->run_shard(driver->run, driver->asked, driver->path ? &driver->whole : NULL)
                   : BALE_OK;
    BALE_TRY(barrier(driver, driver->path && bale_is_first_rank(driver) ? bale_open_shard_folder(&driver->whole, count)
                                                                        : BALE_OK));
    const bale_share rank = bale_share_of_rank(driver);
    for (bale_share share = {rank.index, count}; share.index < count; share.index += rank.count)
        BALE_TRY(driver->path ? run_into_folder(driver, share) : driver->kind->run_shard(driver->run, share, NULL));
    return BALE_OK;
}

static bale_status do_work(bale_driver *driver)
{
    BALE_TRY(check_agreement(driver));
    BALE_TRY(barrier(driver, claim(driver)));
    BALE_TRY(bale_broadcast(driver, &driver->state, sizeof driver->state));
    if (driver->state.is_finished)
        return BALE_OK;
    BALE_TRY(barrier(driver, driver->kind->prepare(driver->run)));
    return run_shards(driver);
}

static void warn_if_left(const bale_driver *driver, const char *old_shards)
{
    char *new_shards = bale_shard_folder_of(driver->path);
    if (bale_exists(old_shards) && !(new_shards && bale_is_same_file(new_shards, old_shards)))
        bale_warn(bale_warner_of(driver), driver->path, "it no longer uses the shards in %s", old_shards);
    free(new_shards);
}

/* On the first rank, once all have ended their shards: merges those, and publishes the output or keeps it to resume. */
static bale_status end_output(bale_driver *driver, bale_status status)
{
    bale_output *whole = &driver->whole;
    const bool is_divided = whole->shard_count > 1;
    char *old_shards =
        status == BALE_OK && whole->force && !whole->is_finished ? bale_shard_folder_of(driver->path) : NULL;
    if (is_divided && status == BALE_OK)
        status = bale_merge_shard_folder(whole, driver->init, &driver->file_size);
    whole->is_worth_keeping |= is_divided && whole->is_ours && status != BALE_OK && !bale_drop_shard_folder(whole);
    if (!is_divided && status == BALE_OK && whole->force && !whole->is_finished)
        bale_clear_shard_folder(whole);
    status = bale_output_end(whole, status);
    if (status == BALE_OK && old_shards)
        warn_if_left(driver, old_shards);
    free(old_shards);
    driver->file_size += bale_size_on_disk(driver->path);
    if (status == BALE_STOPPED || (status != BALE_OK && whole->is_worth_keeping && status != BALE_ECHECKPOINT))
        bale_set_message("%s\nthe same run with --resume goes on with %s", bale_message(), driver->path);
    if (status == BALE_OK && is_divided && bale_has_too_many_shards(driver->path, driver->state.shard_count))
        bale_emit_warning(bale_warner_of(driver));
    return status;
}

static bale_status conclude(bale_driver *driver)
{
    bale_file_info *written = NULL;
    bale_status status = barrier(driver, driver->whole.path ? bale_read_provenance(driver->path, &written) : BALE_OK);
    if (status == BALE_OK)
        status = barrier(driver, driver->kind->conclude(driver->run, written));
    bale_file_free_info(written);
    return status;
}

static bale_status drive(bale_driver *driver, const void *model, const void *options)
{
    bale_status status = driver->run ? driver->kind->plan(driver->run, driver, model, options) : bale_out_of_memory();
    if (driver->communicator && driver->communicator->size == 1)
        driver->communicator = NULL;
    status = barrier(driver, status == BALE_OK ? identify(driver) : status);
    if (status == BALE_OK && driver->identity)
        status = barrier(driver, do_work(driver));
    bale_swap_interrupt(NULL); /* what is left is short, and a stop would only waste what has been done */
    const bool has_worked = status == BALE_OK;
    if (driver->whole.path)
        status = end_output(driver, status);
    free(driver->identity);
    if (has_worked)
        status = barrier(driver, status);
    return status == BALE_OK ? conclude(driver) : status;
}

bale_status bale_drive(bale_communicator *communicator, const bale_kind *kind, const void *model, const void *options,
                       void *result)
{
    void *run = bale_allocate_aligned(kind->run_size, 1);
    bale_driver driver = {kind, run ? memset(run, 0, kind->run_size) : NULL, communicator,
                          .options = &(bale_job_options){0}};
    bale_interrupt *callers = bale_current_interrupt();
    const bale_status status = drive(&driver, model, options);
    bale_swap_interrupt(callers);
    if (driver.run)
        kind->end(driver.run, status, result);
    free(driver.run);
    bale_file_free_info(driver.info);
    return status == BALE_ECHECKPOINT ? BALE_EFILE : status;
}

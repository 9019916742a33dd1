#include "job/conductor.h"

#include "base/memory.h"
#include "base/paths.h"
#include "io/checksums.h"
#include "io/merge.h"
#include "io/provenance.h"
#include "io/settings.h"
#include "job/shard_folder.h"

#include <inttypes.h>
#include <stdlib.h>

typedef struct {
    bale_conductor *conductor;
    const bale_file_info *info;
    const bale_work *work;
    bale_share asked;
    char *settings;
} performance;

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

static void pass_on_warning(const bale_conductor *c)
{
    if (c->warn)
        c->warn(c->context, bale_message());
}

static bale_status settle(performance *p)
{
    const bale_conductor *c = p->conductor;
    BALE_TRY(bale_asked_share(c->options, &p->asked));
    if (c->team && (p->asked.count > 1 || c->team->size > BALE_MAX_SHARDS))
        return bale_fail(BALE_EARGUMENT, "ranks make their own shards, so they take no --shard, and may be at most %d",
                         BALE_MAX_SHARDS);
    p->settings = bale_settings_of(p->info, p->asked);
    return p->settings ? BALE_OK : bale_out_of_memory();
}

/* A bit that is set in one's hash and clear in another's is then set in both words. */
static bale_status check_agreement(const performance *p)
{
    const bale_conductor *c = p->conductor;
    const uint64_t hash =
        bale_hash_bytes(p->settings, strlen(p->settings),
                        (uint64_t)c->digest << 2 | (uint64_t)c->options->resume << 1 | (c->path != NULL));
    uint64_t words[] = {hash, ~hash};
    BALE_TRY(bale_pool(c, words, sizeof words, NULL, NULL));
    return words[0] & words[1] ? bale_fail(BALE_EARGUMENT, "the ranks do not all have the same model and options")
                               : BALE_OK;
}

static bale_status claim(const performance *p)
{
    bale_conductor *c = p->conductor;
    bale_output *top = &c->top;
    const uint64_t members = c->team ? (uint64_t)c->team->size : 1;
    c->state.shard_count = members;
    if (!c->path || !bale_is_first(c))
        return BALE_OK;
    if (p->asked.count == 1 && c->fewest_shards > members)
        c->state.shard_count = BALE_MIN(BALE_DIVIDE_UP(c->fewest_shards, members) * members, BALE_MAX_SHARDS);
    *top = (bale_output){c->path, p->info->model_name, p->settings, c->force, .resume = c->options->resume};
    BALE_TRY(bale_output_claim(top));
    c->state.is_finished = top->is_finished;
    c->state.is_continued = top->is_continued;
    if (top->has_file || top->shard_count > 1 || top->is_finished)
        c->state.shard_count = BALE_MAX(top->shard_count, 1);
    if (c->state.shard_count < members && !top->is_finished) {
        bale_set_message("%s: warning: it was begun in %" PRIu64 " shard%s, so %" PRIu64 " of the %" PRIu64
                         " ranks will have no work",
                         c->path, c->state.shard_count, c->state.shard_count == 1 ? "" : "s",
                         members - c->state.shard_count, members);
        pass_on_warning(c);
    }
    return c->state.shard_count > 1 ? bale_check_shard_folder(top) : BALE_OK;
}

static bale_status run_into_folder(const performance *p, bale_share share)
{
    const bale_conductor *c = p->conductor;
    char *path = bale_shard_path(c->path, share);
    char *settings = bale_settings_of(p->info, share);
    bale_output output = {path, p->info->model_name, settings, .resume = c->options->resume};
    bale_status status = path && settings ? bale_output_claim(&output) : bale_out_of_memory();
    if (status == BALE_OK && !output.is_finished)
        status = p->work->run_shard(p->work->context, share, &output);
    if (path && settings)
        status = bale_output_end(&output, status);
    free(settings);
    free(path);
    return status;
}

static bale_status run_shards(const performance *p)
{
    bale_conductor *c = p->conductor;
    const uint64_t count = c->state.shard_count;
    if (count == 1)
        return bale_is_first(c) ? p->work->run_shard(p->work->context, p->asked, c->path ? &c->top : NULL) : BALE_OK;
    BALE_TRY(bale_meet(c, c->path && bale_is_first(c) ? bale_open_shard_folder(&c->top, count) : BALE_OK));
    for (bale_share share = {c->team ? (uint64_t)c->team->rank : 0, count}; share.index < count;
         share.index += c->team ? (uint64_t)c->team->size : 1)
        BALE_TRY(c->path ? run_into_folder(p, share) : p->work->run_shard(p->work->context, share, NULL));
    return BALE_OK;
}

static bale_status do_work(const performance *p)
{
    bale_conductor *c = p->conductor;
    BALE_TRY(check_agreement(p));
    BALE_TRY(bale_meet(c, claim(p)));
    BALE_TRY(bale_spread(c, &c->state, sizeof c->state));
    if (c->state.is_finished)
        return BALE_OK;
    BALE_TRY(bale_meet(c, p->work->prepare(p->work->context)));
    return run_shards(p);
}

/* The first member's, once all have met. */
static bale_status end_output(bale_conductor *c, bale_status status)
{
    bale_output *top = &c->top;
    const bool is_divided = top->shard_count > 1;
    if (is_divided && status == BALE_OK)
        status = bale_merge_shard_folder(top, &c->file_size);
    top->is_worth_keeping |= is_divided && top->is_ours && status != BALE_OK && !bale_drop_shard_folder(top);
    if (!is_divided && status == BALE_OK && top->force && !top->is_finished && bale_clear_shard_folder(top))
        pass_on_warning(c);
    status = bale_output_end(top, status);
    c->file_size += bale_size_on_disk(c->path);
    if (status == BALE_STOPPED || (status != BALE_OK && top->is_worth_keeping && !strstr(bale_message(), "--resume")))
        bale_set_message("%s\nthe same command with --resume goes on with %s", bale_message(), c->path);
    if (status == BALE_OK && is_divided && bale_has_too_many_shards(c->path, c->state.shard_count))
        pass_on_warning(c);
    return status;
}

static bale_status conclude(const performance *p)
{
    bale_conductor *c = p->conductor;
    bale_file_info *written = NULL;
    bale_status status = bale_meet(c, c->top.path ? bale_read_provenance(c->path, &written) : BALE_OK);
    if (status == BALE_OK)
        status = bale_meet(c, p->work->conclude(p->work->context, written));
    bale_file_free_info(written);
    return status;
}

bale_status bale_conduct(bale_conductor *conductor, bale_status planned, const bale_file_info *info,
                         const bale_work *work)
{
    performance p = {conductor, info, .work = work};
    if (conductor->team && conductor->team->size == 1)
        conductor->team = NULL;
    bale_status status = bale_meet(conductor, planned == BALE_OK ? settle(&p) : planned);
    if (status == BALE_OK && p.settings)
        status = bale_meet(conductor, do_work(&p));
    const bool has_worked = status == BALE_OK;
    if (conductor->top.path)
        status = end_output(conductor, status);
    free(p.settings);
    BALE_TRY(has_worked ? bale_meet(conductor, status) : status);
    return conclude(&p);
}

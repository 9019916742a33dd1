#include "run/driver.h"

#include "base/hash.h"
#include "base/memory.h"
#include "base/paths.h"
#include "run/kind.h"
#include "run/merge.h"
#include "run/shard_folder.h"
#include "store/checkpoint/identity.h"
#include "store/provenance.h"

#include <inttypes.h>
#include <stdlib.h>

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

static bale_status settle(bale_conductor *c)
{
    BALE_TRY(bale_asked_share(c->options, &c->asked));
    if (c->team && (c->asked.count > 1 || c->team->size > BALE_MAX_SHARDS))
        return bale_fail(BALE_EARGUMENT, "ranks make their own shards, so they take no --shard, and may be at most %d",
                         BALE_MAX_SHARDS);
    c->identity = bale_identity_of(c->info, c->asked);
    return c->identity ? BALE_OK : bale_out_of_memory();
}

bale_status bale_revise_identity(bale_conductor *conductor)
{
    char *identity = bale_identity_of(conductor->info, conductor->asked);
    if (!identity)
        return bale_out_of_memory();
    free(conductor->identity);
    conductor->top.identity = conductor->identity = identity;
    conductor->top.is_continued = conductor->state.is_continued = false;
    conductor->top.prepass = (bale_prepass){0};
    return BALE_OK;
}

/* A bit that is set in one's hash and clear in another's is then set in both words. */
static bale_status check_agreement(bale_conductor *c)
{
    const uint64_t hash =
        bale_hash_bytes(c->identity, bale_identity_size(c->identity),
                        (uint64_t)c->digest << 2 | (uint64_t)c->options->resume << 1 | (c->path != NULL));
    uint64_t words[] = {hash, ~hash};
    BALE_TRY(bale_pool(c, words, sizeof words, NULL, NULL));
    return words[0] & words[1] ? bale_fail(BALE_EARGUMENT, "the ranks do not all have the same model and options")
                               : BALE_OK;
}

static bale_status claim(bale_conductor *c)
{
    bale_output *top = &c->top;
    const uint64_t members = c->team ? (uint64_t)c->team->size : 1;
    c->state.shard_count = members;
    if (!c->path || !bale_is_first(c))
        return BALE_OK;
    if (c->asked.count == 1 && c->fewest_shards > members)
        c->state.shard_count = BALE_MIN(BALE_DIVIDE_UP(c->fewest_shards, members) * members, BALE_MAX_SHARDS);
    *top = (bale_output){c->path, c->info->model_name, c->identity, c->force, .resume = c->options->resume};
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
        bale_pass_on(bale_warner_of(c));
    }
    return BALE_OK;
}

static bale_status run_into_folder(bale_conductor *c, bale_share share)
{
    char *path = bale_shard_path(c->path, share);
    char *identity = bale_identity_of(c->info, share);
    bale_output output = {path, c->info->model_name, identity, .resume = c->options->resume};
    bale_status status = path && identity ? bale_output_claim(&output) : bale_out_of_memory();
    if (status == BALE_OK && !output.is_finished)
        status = c->kind->run_shard(c->run, share, &output);
    if (path && identity)
        status = bale_output_end(&output, status);
    free(identity);
    free(path);
    return status;
}

static bale_status run_shards(bale_conductor *c)
{
    const uint64_t count = c->state.shard_count;
    if (count == 1)
        return bale_is_first(c) ? c->kind->run_shard(c->run, c->asked, c->path ? &c->top : NULL) : BALE_OK;
    BALE_TRY(bale_meet(c, c->path && bale_is_first(c) ? bale_open_shard_folder(&c->top, count) : BALE_OK));
    for (bale_share share = {c->team ? (uint64_t)c->team->rank : 0, count}; share.index < count;
         share.index += c->team ? (uint64_t)c->team->size : 1)
        BALE_TRY(c->path ? run_into_folder(c, share) : c->kind->run_shard(c->run, share, NULL));
    return BALE_OK;
}

static bale_status do_work(bale_conductor *c)
{
    BALE_TRY(check_agreement(c));
    BALE_TRY(bale_meet(c, claim(c)));
    BALE_TRY(bale_spread(c, &c->state, sizeof c->state));
    if (c->state.is_finished)
        return BALE_OK;
    BALE_TRY(bale_meet(c, c->kind->prepare(c->run)));
    return run_shards(c);
}

static void warn_if_left(const bale_conductor *c, const char *old_shards)
{
    char *new_shards = bale_shard_folder_of(c->path);
    if (bale_exists(old_shards) && !(new_shards && bale_is_same_file(new_shards, old_shards)))
        bale_warn(bale_warner_of(c), c->path, "it no longer uses the shards in %s", old_shards);
    free(new_shards);
}

/* The first member's, once all have met. */
static bale_status end_output(bale_conductor *c, bale_status status)
{
    bale_output *top = &c->top;
    const bool is_divided = top->shard_count > 1;
    char *old_shards = status == BALE_OK && top->force && !top->is_finished ? bale_shard_folder_of(c->path) : NULL;
    if (is_divided && status == BALE_OK)
        status = bale_merge_shard_folder(top, c->init, &c->file_size);
    top->is_worth_keeping |= is_divided && top->is_ours && status != BALE_OK && !bale_drop_shard_folder(top);
    if (!is_divided && status == BALE_OK && top->force && !top->is_finished)
        bale_clear_shard_folder(top);
    status = bale_output_end(top, status);
    if (status == BALE_OK && old_shards)
        warn_if_left(c, old_shards);
    free(old_shards);
    c->file_size += bale_size_on_disk(c->path);
    if (status == BALE_STOPPED || (status != BALE_OK && top->is_worth_keeping && status != BALE_ECHECKPOINT))
        bale_set_message("%s\nthe same run with --resume goes on with %s", bale_message(), c->path);
    if (status == BALE_OK && is_divided && bale_has_too_many_shards(c->path, c->state.shard_count))
        bale_pass_on(bale_warner_of(c));
    return status;
}

static bale_status conclude(bale_conductor *c)
{
    bale_file_info *written = NULL;
    bale_status status = bale_meet(c, c->top.path ? bale_read_provenance(c->path, &written) : BALE_OK);
    if (status == BALE_OK)
        status = bale_meet(c, c->kind->conclude(c->run, written));
    bale_file_free_info(written);
    return status;
}

static bale_status drive(bale_conductor *c, const void *model, const void *options)
{
    bale_status status = c->run ? c->kind->plan(c->run, c, model, options) : bale_out_of_memory();
    if (c->team && c->team->size == 1)
        c->team = NULL;
    status = bale_meet(c, status == BALE_OK ? settle(c) : status);
    if (status == BALE_OK && c->identity)
        status = bale_meet(c, do_work(c));
    bale_swap_interrupt(NULL); /* what is left is short, and a stop would only waste what has been done */
    const bool has_worked = status == BALE_OK;
    if (c->top.path)
        status = end_output(c, status);
    free(c->identity);
    if (has_worked)
        status = bale_meet(c, status);
    return status == BALE_OK ? conclude(c) : status;
}

bale_status bale_drive(bale_team *team, const bale_kind *kind, const void *model, const void *options, void *result)
{
    void *run = bale_allocate_aligned(kind->run_size, 1);
    bale_conductor conductor = {kind, run ? memset(run, 0, kind->run_size) : NULL, team,
                                .options = &(bale_job_options){0}};
    bale_interrupt *callers = bale_current_interrupt();
    const bale_status status = drive(&conductor, model, options);
    bale_swap_interrupt(callers);
    if (conductor.run)
        kind->end(conductor.run, status, result);
    free(conductor.run);
    bale_file_free_info(conductor.info);
    return status == BALE_ECHECKPOINT ? BALE_EFILE : status;
}

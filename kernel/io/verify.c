/* Reads a file back through the checksums that were made as it was written. */
#include "base/text.h"
#include "io/checksums.h"
#include "io/fractal_digest.h"
#include "io/provenance.h"
#include "io/ramp.h"
#include "io/seal.h"
#include "io/shards.h"
#include "io/stored_dataset.h"
#include "io/stored_fractal.h"
#include "io/stored_swarm.h"

#include <inttypes.h>
#include <stdlib.h>

typedef struct {
    bale_stored_swarm stored;
    bale_checksums checksums;
    uint64_t *wanted; /* of one frame */
} swarm_check;

static bale_status compare_digests(const char *path, const bale_file_info *info, uint64_t found)
{
    if (found == bale_digest_of(info))
        return BALE_OK;
    return bale_fail(BALE_EFILE, "%s is damaged: its numbers have the digest %s, and not %s", path,
                     bale_digest_text(found).text, info->digest);
}

static bale_status compare_frame(void *context, const bale_frame *frame)
{
    swarm_check *check = context;
    const bale_plan *plan = &check->stored.plan;
    const size_t blocks = bale_checksum_blocks(plan);
    if (plan->kept > 0)
        bale_h5_get_slab(&check->stored.h5, "/bale/checksums", H5T_NATIVE_UINT64,
                         (bale_slab){{(hsize_t)frame->index}, {3, {1, plan->field_count, blocks}}}, check->wanted);
    BALE_TRY(check->stored.h5.status);
    for (size_t i = 0; i < plan->field_count * blocks; i++)
        if (check->wanted[i] != check->checksums.sums[i])
            return bale_fail(BALE_EFILE,
                             "%s is damaged: in frame %" PRId64
                             ", '%s' does not match its checksum for the block of turtles from %zu",
                             check->stored.h5.path, frame->index, plan->fields[i / blocks].name,
                             i % blocks * BALE_CHECKSUM_BLOCK);
    return BALE_OK;
}

static bale_status check_frames(swarm_check *check, const bale_file_info *info)
{
    bale_stored_swarm *stored = &check->stored;
    if (info->kept > 0)
        bale_check_ramp(&stored->h5, "/turtles/id", info->first_id);
    check->wanted = bale_h5_allocate(&stored->h5, stored->plan.field_count * bale_checksum_blocks(&stored->plan),
                                     sizeof *check->wanted);
    BALE_TRY(stored->h5.status);
    BALE_TRY(bale_checksums_create(&check->checksums, &stored->plan, info->first_id));
    bale_sinks sinks = {{bale_checksums_sink(&check->checksums), {check, .end_frame = compare_frame}}, .count = 2};
    BALE_TRY(bale_replay_swarm(stored, &sinks));
    return compare_digests(stored->h5.path, info, check->checksums.digest);
}

static bale_status verify_swarm(const char *path, const bale_file_info *info)
{
    swarm_check check = {0};
    bale_status status = bale_stored_swarm_open(&check.stored, path, info);
    if (status == BALE_OK)
        status = check_frames(&check, info);
    free(check.wanted);
    bale_checksums_free(&check.checksums);
    return bale_stored_swarm_close(&check.stored, status);
}

static bale_status digest_piece(void *digest, const bale_piece *piece)
{
    bale_digest_piece(digest, piece);
    return BALE_OK;
}

static bale_status compare_blocks(const char *path, const bale_fractal_digest *found, const uint64_t *wanted)
{
    const size_t count = bale_fractal_checksum_count(found->segments);
    for (size_t i = 0; i < count; i++) {
        if (found->sums[i] != wanted[i] && i + 2 < count)
            return bale_fail(BALE_EFILE,
                             "%s is damaged: the block of segments from %" PRIu64 " does not match its checksum", path,
                             found->first_segment + i * BALE_SEGMENTS_PER_CHECKSUM);
        if (found->sums[i] != wanted[i])
            return bale_fail(BALE_EFILE, "%s is damaged: its %s do not match their checksum", path,
                             i + 2 == count ? "polygons" : "offsets, indices or parents");
    }
    return BALE_OK;
}

static bale_status verify_fractal(const char *path, const bale_file_info *info)
{
    bale_h5 h5;
    bale_division division;
    bale_h5_open(&h5, path);
    bale_read_division(&h5, info, &division);
    const size_t count = bale_fractal_checksum_count((uint64_t)info->segments);
    uint64_t *sums = bale_h5_allocate(&h5, count, 2 * sizeof *sums);
    bale_fractal_digest found = {info->precision, (uint64_t)info->first_segment, (uint64_t)info->segments, sums, 0};
    if (sums) {
        bale_h5_get_array(&h5, "/bale/checksums", H5T_NATIVE_UINT64, count, sums + count);
        h5.status = bale_replay_fractal(&h5, info, &division, &(bale_fractal_sink){&found, .take = digest_piece});
        if (h5.status == BALE_OK)
            h5.status = compare_blocks(path, &found, sums + count);
    }
    free(sums);
    bale_division_free(&division);
    BALE_TRY(bale_h5_close(&h5));
    return compare_digests(path, info, found.digest);
}

static bale_status check_samples(bale_stored_dataset *stored)
{
    const bale_file_info *info = stored->info;
    uint64_t digest = 0;
    for (uint64_t place = 0; place < (uint64_t)info->samples; place++) {
        const uint64_t index = (uint64_t)info->first_sample + place;
        const uint64_t *wanted = bale_read_array(stored, bale_own_array(stored, BALE_FIXED), place).array;
        BALE_TRY(bale_read_sample(stored, place));
        if (bale_hash_sample(index, stored->sample, stored->array_count) != *wanted)
            return bale_fail(BALE_EFILE, "%s is damaged: sample %" PRIu64 " does not match its checksum",
                             stored->h5.path, index);
        digest += *wanted;
    }
    return compare_digests(stored->h5.path, info, digest);
}

static bale_status verify_dataset(const char *path, const bale_file_info *info)
{
    bale_stored_dataset stored;
    const bale_status status = bale_stored_dataset_open(&stored, path, info);
    return bale_stored_dataset_close(&stored, status == BALE_OK ? check_samples(&stored) : status);
}

static bale_status verify(void *unused, const char *path, const bale_file_info *info)
{
    BALE_TRY(bale_check_finished(path, info));
    bale_h5 h5;
    if (bale_h5_open(&h5, path) == BALE_OK)
        bale_check_seal(&h5);
    if (info->kind == BALE_FRACTAL_FILE || info->kept > 0)
        bale_check_ramp(&h5, BALE_RAMP_PATH, 0);
    BALE_TRY(bale_h5_close(&h5));
    if (*info->shards)
        return bale_each_shard(path, info, verify, unused);
    static bale_status (*const verifiers[])(const char *, const bale_file_info *) = {verify_swarm, verify_fractal,
                                                                                     verify_dataset};
    return verifiers[info->kind](path, info);
}

bale_status bale_file_verify(const char *path, uint64_t *digest)
{
    if (!path)
        return bale_null_argument();
    bale_file_info *info = NULL;
    BALE_TRY(bale_file_read_info(path, &info));
    const bale_status status = verify(NULL, path, info);
    if (status == BALE_OK && digest)
        *digest = bale_digest_of(info);
    bale_file_free_info(info);
    return status;
}

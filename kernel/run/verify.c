/* Reads a file back through the checksums that were made as it was written. */
#include "run/kind.h"

#include "store/hdf5/ramp.h"
#include "store/hdf5/seal.h"

static bale_status verify(void *unused, const char *path, const bale_file_info *info)
{
    BALE_TRY(bale_check_finished(path, info));
    bale_h5 h5;
    if (bale_h5_open(&h5, path) == BALE_OK)
        bale_check_seal(&h5);
    if (bale_h5_has(&h5, BALE_RAMP_PATH))
        bale_check_ramp(&h5, BALE_RAMP_PATH, 0);
    BALE_TRY(bale_h5_close(&h5));
    if (*info->shards)
        return bale_each_shard(path, info, verify, unused);
    uint64_t found = 0;
    BALE_TRY(bale_kind_of_file(info->kind)->verify(path, info, &found));
    if (found == bale_digest_of(info))
        return BALE_OK;
    return bale_fail(BALE_EFILE, "%s is damaged: its numbers have the digest %s, and not %s", path,
                     bale_digest_text(found).text, info->digest);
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

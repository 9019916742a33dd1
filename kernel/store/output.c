#include "store/output.h"

#include "base/memory.h"
#include "base/paths.h"
#include "store/checkpoint/identity.h"
#include "store/provenance.h"
#include "store/shards.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

enum { COPY_BYTES = 1 << 16 };

typedef struct {
    bale_output *output;
    bale_serializer *serialize; /* NULL before the file is begun */
    void *context;
} saving;

static void serialize_extent(bale_checkpoint *checkpoint, bale_output *output, bale_extent extent)
{
    char bytes[COPY_BYTES];
    for (uint64_t at = extent.first; at < extent.end && checkpoint->status == BALE_OK; at += sizeof bytes) {
        const size_t count = BALE_MIN(extent.end - at, sizeof bytes);
        const int error = bale_is_loading(checkpoint) ? 0 : bale_read_at(output->partial.descriptor, at, bytes, count);
        if (error)
            checkpoint->status = bale_write_failure(output->partial.path, error);
        bale_record_bytes(checkpoint, bytes, count);
        if (bale_is_loading(checkpoint) && checkpoint->status == BALE_OK)
            checkpoint->status = bale_partial_write(&output->partial, at, bytes, count);
    }
}

static void serialize_metadata(bale_checkpoint *checkpoint, bale_output *output)
{
    bale_file_store *store = &output->store;
    size_t count = store->metadata_count;
    size_t size = 0;
    for (size_t i = 0; i < count; i++)
        size += sizeof(bale_extent) + store->metadata[i].end - store->metadata[i].first;
    BALE_RECORD(checkpoint, "extent_count", count);
    bale_begin_record(checkpoint, "extents", size);
    for (size_t i = 0; i < count && checkpoint->status == BALE_OK; i++) {
        bale_extent extent = bale_is_loading(checkpoint) ? (bale_extent){0} : store->metadata[i];
        bale_record_bytes(checkpoint, &extent, sizeof extent);
        if (bale_is_loading(checkpoint) && bale_checkpoint_require(checkpoint, extent.end <= store->end))
            checkpoint->status = bale_note_metadata(store, extent) ? BALE_OK : bale_out_of_memory();
        serialize_extent(checkpoint, output, extent);
    }
}

typedef struct {
    uint64_t shard_count, force, has_file, format;
} header;

static void serialize_header(bale_checkpoint *checkpoint, header *head)
{
    bale_begin_group(checkpoint, "run", 1);
    BALE_RECORD(checkpoint, "shard_count", head->shard_count);
    BALE_RECORD(checkpoint, "force", head->force);
    BALE_RECORD(checkpoint, "has_file", head->has_file);
    BALE_RECORD(checkpoint, "format", head->format);
}

void bale_serialize_prepass(bale_checkpoint *checkpoint, const bale_prepass *prepass)
{
    for (size_t i = 0; i < BALE_COUNT_OF(prepass->arrays) && prepass->arrays[i].name; i++)
        bale_record_structs(checkpoint, &prepass->arrays[i]);
}

static void save_all(bale_checkpoint *checkpoint, void *context)
{
    const saving *s = context;
    bale_output *output = s->output;
    serialize_header(checkpoint, &(header){output->shard_count, output->force, s->serialize != NULL, output->format});
    bale_record(checkpoint, "identity", (char *)output->identity, bale_identity_size(output->identity));
    bale_serialize_prepass(checkpoint, &output->prepass);
    if (!s->serialize)
        return;
    bale_begin_group(checkpoint, "file", 1);
    BALE_RECORD(checkpoint, "end", output->store.end);
    serialize_metadata(checkpoint, output);
    s->serialize(checkpoint, s->context);
}

/* Returns the identity, which the caller frees, or NULL on failure. */
static char *open_checkpoint(bale_checkpoint *saved, const char *path, header *head)
{
    *head = (header){.format = 1};
    if (bale_checkpoint_open(saved, path) != BALE_OK)
        return NULL;
    serialize_header(saved, head);
    return bale_checkpoint_require(saved, head->shard_count <= BALE_MAX_SHARDS) ? bale_load_identity(saved) : NULL;
}

bale_earlier_run bale_find_earlier_run(const char *path, const bale_job_options *options, bool force)
{
    char *partial = path && options->resume ? bale_partial_path(path) : NULL;
    char *checkpoint = partial ? bale_path_with_ending(path, ".partial.checkpoint") : NULL;
    bale_earlier_run run = {0};
    bale_file_info *finished = NULL;
    if (checkpoint && bale_size_on_disk(partial) > 0) {
        bale_checkpoint saved;
        header head;
        char *identity = open_checkpoint(&saved, checkpoint, &head);
        if (identity)
            run = (bale_earlier_run){bale_precision_in_identity(identity), head.format,
                                     head.has_file || head.shard_count > 1,
                                     strstr(bale_value_in_identity(identity, "fields"), "stats/")};
        free(identity);
        bale_checkpoint_close(&saved);
    } else if (checkpoint && !force && bale_read_provenance(path, &finished) == BALE_OK) {
        /* With force it may be another run's, which must not set this one's precision. */
        run = (bale_earlier_run){finished->precision, (uint64_t)finished->format_version, true,
                                 strstr(finished->fields, "stats/")};
    }
    bale_file_free_info(finished);
    free(checkpoint);
    free(partial);
    return run;
}

static bale_status load_header(bale_output *output)
{
    bale_checkpoint *saved = &output->saved;
    if (!bale_exists(output->checkpoint))
        return output->force ? BALE_OK
                             : bale_fail(BALE_ECHECKPOINT, "%s has no checkpoint to go on from; --force replaces it",
                                         output->partial.path);
    header head;
    char *identity = open_checkpoint(saved, output->checkpoint, &head);
    if (!identity)
        return saved->status;
    const bool is_same_run = (head.format == 1 && output->changed_keys &&
                              bale_identities_match_but_for(identity, output->identity, output->changed_keys)) ||
                             bale_identities_match(identity, "it", output->identity, "this run");
    free(identity);
    if (!is_same_run)
        return bale_fail(BALE_ECHECKPOINT, "cannot resume %s: %s; --force in place of --resume starts afresh",
                         output->partial.path, bale_message());
    output->format = head.format;
    output->shard_count = head.shard_count;
    output->force |= head.force != 0;
    output->has_file = head.has_file;
    output->is_continued = output->is_ours = output->is_worth_keeping = true;
    return BALE_OK;
}

static bale_status compare_finished(const bale_output *output)
{
    bale_file_info *info = NULL;
    BALE_TRY(bale_file_read_info(output->path, &info));
    bale_status status = bale_check_same_run(info, output->identity);
    if (status == BALE_EFILE)
        bale_set_message("%s is from another run: %s", output->path, bale_message());
    else if (status == BALE_OK && !info->complete)
        status = bale_fail(BALE_EFILE, "%s is from a run that did not finish", output->path);
    bale_file_free_info(info);
    return status;
}

/* The command that made a file of format 1 may now mean f64, and would replace it with other numbers. */
static bale_status check_default_unchanged(const bale_output *output)
{
    bale_file_info *info = NULL;
    bale_status status = bale_read_provenance(output->path, &info);
    const bool was_default =
        status == BALE_OK && info->format_version == 1 && info->complete && info->precision == BALE_F32;
    if (was_default) {
        info->precision = info->store = BALE_F64;
        status = bale_check_same_run(info, output->identity);
    }
    bale_file_free_info(info);
    if (!was_default || status != BALE_OK)
        return status == BALE_EMEMORY ? status : BALE_OK;
    return bale_fail(BALE_EFILE,
                     "%s is finished, but in f32, which was the default; --precision f32 keeps it, and "
                     "--force without --resume replaces it",
                     output->path);
}

static bale_status check_output(const bale_output *output)
{
    return bale_check_output(output->path, output->input, output->force, output->identity);
}

bale_status bale_output_claim(bale_output *output)
{
    output->partial.descriptor = -1;
    output->format = BALE_FORMAT_VERSION;
    BALE_TRY(output->resume && !output->force ? bale_check_not_read(output->path, output->input)
                                              : check_output(output));
    output->checkpoint = bale_path_with_ending(output->path, ".partial.checkpoint");
    if (!output->checkpoint)
        return bale_out_of_memory();
    BALE_TRY(bale_partial_open(&output->partial, output->path, output->input, output->force || output->resume,
                               output->identity));
    output->store.descriptor = output->partial.descriptor;
    if (!output->resume)
        return BALE_OK;
    if (bale_partial_size(&output->partial) > 0) {
        BALE_TRY(load_header(output));
        return check_output(output);
    }
    if (!bale_exists(output->path))
        return BALE_OK;
    BALE_TRY(output->force ? check_default_unchanged(output) : BALE_OK);
    const bale_status status = compare_finished(output);
    output->is_finished = status == BALE_OK;
    return output->is_finished || output->force ? BALE_OK
                                                : bale_fail(status, "%s; --force replaces it", bale_message());
}

bale_status bale_output_save_prepass(bale_output *output)
{
    static const char placeholder[] = "bale has not begun this file\n"; /* shorter than HDF5's superblock */
    if (output->identity)
        BALE_TRY(bale_checkpoint_save(output->checkpoint, save_all, &(saving){.output = output}));
    output->is_ours = true;
    BALE_TRY(bale_partial_write(&output->partial, 0, placeholder, strlen(placeholder)));
    return bale_partial_resize(&output->partial, strlen(placeholder));
}

static bale_status restore(bale_output *output)
{
    bale_file_store *store = &output->store;
    bale_begin_group(&output->saved, "file", 1);
    BALE_RECORD(&output->saved, "end", store->end);
    if (store->end > bale_partial_size(&output->partial))
        return bale_fail(BALE_ECHECKPOINT,
                         "%s has been cut short since its checkpoint; --force in place of --resume starts afresh",
                         output->partial.path);
    serialize_metadata(&output->saved, output);
    BALE_TRY(output->saved.status);
    store->size = store->end;
    return bale_partial_resize(&output->partial, store->size);
}

bale_status bale_output_begin(bale_output *output, uint64_t bytes)
{
    /* Before an earlier run's partial file is harmed; and again after, since resizing gives the space back. */
    BALE_TRY(bale_partial_reserve(&output->partial, 0, bytes));
    BALE_TRY(output->has_file ? restore(output) : bale_output_save_prepass(output));
    BALE_TRY(bale_partial_reserve(&output->partial, 0, bytes));
    output->is_open = true;
    return bale_h5_write_to(&output->h5, output->partial.path, &output->store);
}

bale_status bale_output_reserve(bale_output *output, uint64_t more)
{
    return bale_partial_reserve(&output->partial, BALE_MAX(output->store.size, output->store.end), more);
}

bale_status bale_output_checkpoint(bale_output *output, bale_serializer *serialize, void *context)
{
    BALE_TRY(bale_h5_flush(&output->h5));
    BALE_TRY(bale_partial_sync(&output->partial));
    bale_coalesce_metadata(&output->store);
    BALE_TRY(bale_checkpoint_save(output->checkpoint, save_all, &(saving){output, serialize, context}));
    output->is_worth_keeping = true;
    return BALE_OK;
}

bale_status bale_output_close(bale_output *output, bale_status status)
{
    if (!output->is_open)
        return status;
    output->is_open = false;
    return bale_h5_close_after(&output->h5, status);
}

static bale_status publish(bale_output *output)
{
    output->is_worth_keeping = output->identity;
    BALE_TRY(bale_partial_resize(&output->partial, output->store.end));
    BALE_TRY(bale_partial_sync(&output->partial));
    BALE_TRY(check_output(output));
    if (rename(output->partial.path, output->path) != 0)
        return bale_write_failure(output->path, errno);
    bale_sync_folder_of(output->path);
    return BALE_OK;
}

bale_status bale_output_end(bale_output *output, bale_status status)
{
    status = bale_output_close(output, status);
    const bool is_locked = output->checkpoint && output->partial.descriptor >= 0;
    if (is_locked && status == BALE_OK && !output->is_finished)
        status = publish(output);
    const bool is_dropped = is_locked && (output->is_finished || (status != BALE_OK && !output->is_worth_keeping));
    if (is_dropped && (output->is_ours || bale_partial_size(&output->partial) == 0))
        unlink(output->partial.path);
    if (is_locked && (status == BALE_OK || (is_dropped && output->is_ours)))
        bale_checkpoint_remove(output->checkpoint);
    bale_checkpoint_close(&output->saved);
    bale_partial_close(&output->partial);
    free(output->store.metadata);
    free(output->checkpoint);
    return status;
}

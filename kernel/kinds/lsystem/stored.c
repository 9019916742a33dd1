/* The file of a fractal, once it is written: what /bale says of it, and how it is described, verified and copied. */
#include "kinds/lsystem/kind.h"

#include "kinds/lsystem/file.h"
#include "run/merge.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static const bale_attribute attributes[] = {
    BALE_ATTRIBUTE_AS("view", view_text, DOCUMENT, 0, "view"),
    BALE_ATTRIBUTE(engine, TEXT, 0, "engine"),
    BALE_ATTRIBUTE(seed, WORD, 0, "seed"),
    BALE_ATTRIBUTE(parts, COUNT, 0, NULL),
    BALE_ATTRIBUTE(asked_parts, COUNT, 0, "parts"),
    BALE_ATTRIBUTE(dialect, TEXT, 0, "dialect"),
    BALE_ATTRIBUTE(entry, TEXT, 0, "entry"),
    BALE_ATTRIBUTE(depth, COUNT, 0, "depth"),
    BALE_ATTRIBUTE(angle, REAL, 0, "angle"),
    BALE_ATTRIBUTE(range, COUNT, 0, "range"),
    BALE_ATTRIBUTE(method, TEXT, 0, "method"),
    BALE_ATTRIBUTE(has_window, WORD, BALE_UNLESS_ZERO, "has_window"),
    BALE_ATTRIBUTE(window, REAL, BALE_UNLESS_ZERO, "window"),
    BALE_ATTRIBUTE(detail, REAL, BALE_UNLESS_ZERO, "detail"),
    BALE_ATTRIBUTE(growth, WORD, BALE_UNLESS_ZERO, "growth"),
    BALE_ATTRIBUTE(first_segment, COUNT, 0, NULL),
    BALE_ATTRIBUTE(segments, COUNT, 0, NULL),
    BALE_ATTRIBUTE(all_segments, COUNT, 0, NULL),
    BALE_ATTRIBUTE(lines, COUNT, 0, NULL),
    BALE_ATTRIBUTE(polygons, COUNT, 0, NULL),
    BALE_ATTRIBUTE(points, COUNT, 0, NULL),
    BALE_ATTRIBUTE(deepest, COUNT, 0, NULL),
    BALE_ATTRIBUTE(length, REAL, 0, NULL),
    BALE_ATTRIBUTE(end, REAL, 0, NULL),
    BALE_ATTRIBUTE(bounds, REAL, BALE_AT_THE_END, NULL),
    {0},
};

const bale_schema bale_fractal_schema = {"fractal", attributes, BALE_SEGMENTS_PER_CHECKSUM, "radius,depth,color", NULL};

void bale_report_fractal_file(bale_report *report, const bale_file_info *info)
{
    bale_report_count(report, "segments", (uint64_t)info->segments);
    bale_report_count(report, "first_segment", (uint64_t)info->first_segment);
    bale_report_count(report, "all_segments", (uint64_t)info->all_segments);
    bale_report_count(report, "polygons", (uint64_t)info->polygons);
    bale_report_count(report, "points", (uint64_t)info->points);
    bale_report_count(report, "parts", (uint64_t)info->parts);
    bale_report_list(report, "fields", info->fields);
    bale_report_flag(report, "growth", info->growth);
    bale_report_grammar(report, info);
}

void bale_report_grammar(bale_report *report, const bale_file_info *info)
{
    if (info->has_window)
        bale_report_numbers(report, "window", info->window, 6);
    if (info->detail > 0)
        bale_report_number(report, "detail", info->detail);
    bale_report_count(report, "depth", (uint64_t)info->depth);
    bale_report_number(report, "angle", info->angle);
    bale_report_count(report, "seed", info->seed);
    bale_report_text(report, "dialect", info->dialect);
    bale_report_text(report, "method", info->method);
    if (report->json || *info->entry)
        bale_report_text(report, "entry", info->entry);
    if (report->json || *info->view_text)
        bale_report_text(report, "view", info->view_text);
    bale_report_parameters(report, "parameters", info->parameters, info->parameter_count);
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

bale_status bale_verify_fractal(const char *path, const bale_file_info *info, uint64_t *digest)
{
    bale_h5 h5;
    bale_division division;
    bale_open_fractal(&h5, path, info, &division);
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
    *digest = found.digest;
    return bale_h5_close(&h5);
}

/* Where the shard that is being read lies in the copy. */
typedef struct {
    bale_fractal_file *file;
    size_t first_part;
} shard_copy;

static bale_status put_shifted(void *context, const bale_piece *piece)
{
    const shard_copy *copy = context;
    const bale_piece shifted = bale_shift_piece(piece, copy->file->division, copy->first_part);
    return bale_fractal_file_put(copy->file, &shifted);
}

static bale_status copy_shard(void *context, const char *path, const bale_file_info *shard)
{
    shard_copy *copy = context;
    const bale_division *whole = copy->file->division;
    bale_h5 h5;
    bale_division own;
    bale_open_fractal(&h5, path, shard, &own);
    bool fits = own.count <= whole->count - copy->first_part && strcmp(shard->fields, copy->file->info->fields) == 0;
    for (size_t i = 0; fits && i < own.count; i++)
        fits = own.parts[i].first_segment == whole->parts[copy->first_part + i].first_segment &&
               own.parts[i].segments == whole->parts[copy->first_part + i].segments;
    if (bale_h5_require(&h5, fits, "parts"))
        h5.status = bale_replay_fractal(&h5, shard, &own, &(bale_fractal_sink){copy, .take = put_shifted});
    copy->first_part += own.count;
    bale_division_free(&own);
    return bale_h5_close(&h5);
}

/* Each read of a merged file takes time for every shard, so only parts that have been joined are read that way. */
static bale_status copy_pieces(bale_h5 *h5, const bale_file_info *source, bale_fractal_file *file)
{
    BALE_TRY(h5->status);
    BALE_TRY(bale_check_room_for_copy(file->output, file->info, bale_fractal_file_size(source)));
    BALE_TRY(bale_fractal_file_open(file));
    if (source->merged_shards > 0 && source->parts > 1)
        BALE_TRY(bale_each_shard(h5->path, source, copy_shard, &(shard_copy){file, 0}));
    else
        BALE_TRY(
            bale_replay_fractal(h5, source, file->division, &(bale_fractal_sink){file, .take = bale_fractal_file_put}));
    return bale_check_copy(file->output, source, file->digest.digest);
}

bale_status bale_copy_fractal(bale_output *output, const char *path, const bale_file_info *source,
                              const bale_file_info *copy)
{
    bale_h5 h5;
    bale_division division;
    bale_open_fractal(&h5, path, source, &division);
    bale_fractal_file file = {output, copy, .division = &division};
    const bale_status status = bale_fractal_file_close(&file, copy_pieces(&h5, source, &file));
    bale_division_free(&division);
    return bale_h5_close_after(&h5, status);
}

/* The file of a density. A length is a whole number of units, below 2^53, so a double holds it exactly. Shards are
 * therefore added with no rounding, and so are their digests. */
#ifndef BALE_KINDS_DENSITY_FILE_H
#define BALE_KINDS_DENSITY_FILE_H

#include "kinds/kinds.h"
#include "render/traversal.h"

uint64_t bale_digest_density(const uint64_t *sums, size_t count);

/* Begins the output, or reopens it. The second writes the sums if the status is good, which uses them up, and closes
 * the output in any case. It sets the info's total. */
bale_status bale_density_file_open(bale_output *output, const bale_file_info *info, hid_t *dataset);
bale_status bale_density_file_close(bale_output *output, bale_file_info *info, hid_t dataset, uint64_t *sums,
                                    bale_status status);

/* The members of the descriptor. */
extern const bale_schema bale_density_schema;
void bale_report_density_file(bale_report *report, const bale_file_info *info);
bale_status bale_verify_density(const char *path, const bale_file_info *info, uint64_t *digest);
bale_status bale_merge_density(bale_output *output, const bale_shards *shards, bale_file_info *whole);
bale_status bale_copy_density(bale_output *output, const char *path, const bale_file_info *source,
                              const bale_file_info *copy);
bale_status bale_export_density(const char *path, const bale_file_info *info, const char *output,
                                const bale_export_options *options, bale_scene_writer *write);
bale_status bale_write_density_view(const char *source, bale_file_info *info, const char *path, bool force);

#endif

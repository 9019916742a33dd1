/* The members of bale_swarm_kind that lie outside run.c. */
#ifndef BALE_KINDS_SWARM_KIND_H
#define BALE_KINDS_SWARM_KIND_H

#include "kinds/kinds.h"

extern const bale_schema bale_swarm_schema;

bale_status bale_swarm_command(const bale_options *options, bale_console *console);
void bale_report_every(bale_report *report, int64_t every);
void bale_report_swarm_file(bale_report *report, const bale_file_info *info);
bale_status bale_verify_swarm(const char *path, const bale_file_info *info, uint64_t *digest);
bale_status bale_copy_swarm(bale_output *output, const char *path, const bale_file_info *source,
                            const bale_file_info *copy);
bale_status bale_merge_swarm(bale_output *output, const bale_shards *shards, bale_file_info *whole);
bale_status bale_export_swarm(const bale_options *options, const char *path, const bale_file_info *info,
                              bale_console *console);
bale_status bale_export_stored_swarm(const char *path, const bale_file_info *info, const char *output,
                                     const bale_export_options *options, bale_scene_writer *write);
bale_status bale_write_swarm_view(const char *source, bale_file_info *info, const char *path, bool force);

#endif

/* The members of bale_lsystem_kind that lie outside run.c. */
#ifndef BALE_KINDS_LSYSTEM_KIND_H
#define BALE_KINDS_LSYSTEM_KIND_H

#include "kinds/kinds.h"

extern const bale_schema bale_fractal_schema;

bale_status bale_fractal_command(const bale_options *options, bale_console *console);
void bale_report_fractal_file(bale_report *report, const bale_file_info *info);
bale_status bale_verify_fractal(const char *path, const bale_file_info *info, uint64_t *digest);
bale_status bale_copy_fractal(bale_output *output, const char *path, const bale_file_info *source,
                              const bale_file_info *copy);
bale_status bale_merge_fractal(bale_output *output, const bale_shards *shards, bale_file_info *whole);
bale_status bale_export_stored_fractal(const char *path, const bale_file_info *info, const char *output,
                                       const bale_export_options *options, bale_scene_writer *write);
bale_status bale_write_fractal_view(const char *source, bale_file_info *info, const char *path, bool force);

#endif

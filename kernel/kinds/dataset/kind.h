/* The members of bale_dataset_kind that lie outside run.c. */
#ifndef BALE_KINDS_DATASET_KIND_H
#define BALE_KINDS_DATASET_KIND_H

#include "kinds/kinds.h"

extern const bale_schema bale_dataset_schema;

bale_status bale_dataset_command(const bale_options *options, bale_console *console);
void bale_report_dataset_file(bale_report *report, const bale_file_info *info);
bale_status bale_verify_dataset(const char *path, const bale_file_info *info, uint64_t *digest);
bale_status bale_copy_dataset(bale_output *output, const char *path, const bale_file_info *source,
                              const bale_file_info *copy);
bale_status bale_merge_dataset(bale_output *output, const bale_shards *shards, bale_file_info *whole);
bale_status bale_export_samples(const bale_options *options, const char *path, const bale_file_info *info,
                                bale_console *console);

/* By reason. */
void bale_report_rejections(bale_report *report, const char *key, const uint64_t *counts);

#endif

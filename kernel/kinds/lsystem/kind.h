/* What run.c takes from the other files of this kind. */
#ifndef BALE_KINDS_LSYSTEM_KIND_H
#define BALE_KINDS_LSYSTEM_KIND_H

#include "kinds/kinds.h"
#include "lsystem/fractal.h"

#include <bale/fractal_run.h>

enum { BALE_SEGMENTS_PER_WRITE = 1 << 15 };

/* Of the whole, as far as its plan is known. The caller frees *result, even on failure. */
bale_status bale_describe_fractal(const bale_fractal *fractal, const bale_fractal_run_options *options,
                                  bale_file_info **result);

void bale_describe_selection(const bale_fractal_options *options, bale_file_info *info);
void bale_report_grammar(bale_report *report, const bale_file_info *info);

/* Of the command line, but for any window and detail. */
bale_fractal_options bale_fractal_options_of(const bale_options *arguments);

static inline void bale_take_selection(bale_fractal_options *options, const bale_options *arguments)
{
    options->has_window = arguments->export.has_window;
    memcpy(options->window, arguments->export.window, sizeof options->window);
    options->detail = arguments->export.detail;
}

/* In each of so many shards. */
size_t bale_parts_per_shard(const bale_fractal *fractal, const bale_fractal_run_options *options, uint64_t shards);

/* Refuses options that cannot go together. */
bale_status bale_check_fractal_run(const bale_fractal *fractal, const bale_fractal_run_options *options,
                                   bool is_divided);

/* From the rules alone, since a depth that is far too great may not allow a graph to be built. */
bale_status bale_check_disk_for_depth(const bale_grammar *grammar, const bale_fractal_run_options *options);
bale_status bale_check_disk(const bale_fractal *fractal, const bale_fractal_run_options *options,
                            const bale_fractal_cost *cost);

void bale_warn_of_fields(const bale_fractal *fractal, const bale_fractal_run_options *options);
void bale_warn_of_drawing(const bale_fractal *fractal, const bale_fractal_run_options *options, const double bounds[6]);

/* The members of the descriptor. */
extern const bale_schema bale_fractal_schema;
bale_status bale_fractal_command(const bale_options *arguments, bale_console *console);
void bale_report_fractal_file(bale_report *report, const bale_file_info *info);
bale_status bale_verify_fractal(const char *path, const bale_file_info *info, uint64_t *digest);
bale_status bale_copy_fractal(bale_output *output, const char *path, const bale_file_info *source,
                              const bale_file_info *copy);
bale_status bale_merge_fractal(bale_output *output, const bale_shards *shards, bale_file_info *whole);
bale_status bale_export_stored_fractal(const char *path, const bale_file_info *info, const char *output,
                                       const bale_export_options *options, bale_scene_writer *write);
bale_status bale_write_fractal_view(const char *source, bale_file_info *info, const char *output, bool force);

#endif

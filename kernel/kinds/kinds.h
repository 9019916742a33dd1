/* The kinds of work. */
#ifndef BALE_KINDS_KINDS_H
#define BALE_KINDS_KINDS_H

#include "run/kind.h"

extern const bale_kind bale_swarm_kind, bale_lsystem_kind, bale_ifs_kind, bale_dataset_kind, bale_density_kind;

/* As a table; or NULL, if out of memory. The caller frees it. */
char *bale_text_of_maps(const bale_ifs *ifs);

bale_status bale_ifs_command(const bale_options *options, bale_console *console);

/* bale measure, of a swarm or else an IFS. */
bale_status bale_measure_run(const bale_model *model, const bale_ifs *ifs, const bale_run_options *run,
                             const bale_export_options *options, bale_console *console);

/* bale run --density, of an L-system with its options, or else an IFS. */
bale_status bale_density_command(const bale_grammar *grammar, const bale_ifs *ifs, const bale_options *options,
                                 bale_console *console);

#endif

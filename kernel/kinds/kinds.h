/* The kinds of work. */
#ifndef BALE_KINDS_KINDS_H
#define BALE_KINDS_KINDS_H

#include "run/kind.h"

extern const bale_kind bale_swarm_kind, bale_lsystem_kind, bale_ifs_kind, bale_dataset_kind;

bale_status bale_ifs_command(const bale_options *options, bale_console *console);

#endif

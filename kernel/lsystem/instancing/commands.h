/* Makes the leaves of a graph: a node with the summary of one command. */
#ifndef BALE_LSYSTEM_INSTANCING_COMMANDS_H
#define BALE_LSYSTEM_INSTANCING_COMMANDS_H

#include "lsystem/instancing/graph.h"

/* What a command's summary depends on, of all that came before it. A node is built once for each such setting. */
typedef struct {
    uint32_t open_polygons;
    uint8_t palette; /* Fractint's colour, if any command changes it by steps */
    bool reversed;
} bale_circumstances;

typedef struct {
    const bale_system *system;
    bool has_first_heading, steps_palette;
} bale_commands;

bale_commands bale_commands_of(const bale_system *system);

/* Of any module but a bracket. `argument` is its first, or NULL. It may change the circumstances. */
bale_status bale_add_command(bale_graph *graph, const bale_commands *commands, const bale_module *module,
                             const double *argument, bale_circumstances *circumstances, uint32_t *node);

#endif

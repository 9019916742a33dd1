#include "cli/commands.h"

#include <string.h>

const cli_command_row cli_commands[] = {
    {BALE_COMMAND_RUN, "run", "MODEL", "run a model, and write a file that ParaView and h5py read"},
    {BALE_COMMAND_PLAN, "plan", "MODEL", "show a run's counts, file size and memory, without running"},
    {BALE_COMMAND_EXPAND, "expand", "MODEL.l", "print an L-system's string"},
    {BALE_COMMAND_DATASET, "dataset", "MODEL -o DIR", "make --count labelled samples of a model, in DIR/dataset.h5"},
    {BALE_COMMAND_MEASURE, "measure", "MODEL|FILE",
     "count the boxes that it touches at each scale, and fit its dimension"},
    {BALE_COMMAND_INFO, "info", "FILE", "show what a file holds and how it was made"},
    {BALE_COMMAND_VERIFY, "verify", "FILE", "check that it and its shards are whole, and print its digest"},
    {BALE_COMMAND_MERGE, "merge", "-o OUT SHARD...", "make one file over the shards of a run, or over those in a DIR"},
    {BALE_COMMAND_EXPORT, "export", "FILE -o OUT",
     "write a picture (.png), points (.ply), tables (.csv) or a view (.hdf)"},
    {BALE_COMMAND_ANGLES, "angles", "POINTS.csv", "print the roll, bend and length of each link of a chain"},
    {0}};

void cli_print_help(FILE *out, bale_command command)
{
    fputs("bale moves millions of independent 3D turtles (MODEL.turtle), and draws L-systems (MODEL.l)\nand iterated "
          "function systems (MODEL.ifs or .csv).\n\nUsage:\n",
          out);
    for (const cli_command_row *row = cli_commands; row->name; row++)
        if (!command || command == row->command)
            fprintf(out, "  bale %s %-*s %s\n", row->name, 23 - (int)strlen(row->name), row->operands, row->help);
    fputs("\nOptions:\n", out);
    for (const bale_option *option = bale_option_table; option->name; option++) {
        const char letter[] = {'-', option->letter, ',', '\0'};
        if (command ? command & option->commands : option->commands != BALE_COMMAND_DATASET)
            fprintf(out, "  %3s --%s %-*s %s\n", option->letter ? letter : "", option->name,
                    15 - (int)strlen(option->name), option->value ? option->value : "", option->help);
    }
    if (!command)
        fputs("\nbale dataset --help lists the options that only it has.\n", out);
    fputs("\nThe exit status is 0 on success, 1 for a failure, 2 for bad usage, and 75 for a run that was stopped\nby "
          "a signal and can be resumed.\n",
          out);
}

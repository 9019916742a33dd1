/* Prints the man page, from the tables that give --help. */
#include "cli/commands.h"

static void put_text(const char *text)
{
    for (; *text; text++) {
        if (*text == '-')
            putchar('\\');
        putchar(*text);
    }
}

static void put_option(const bale_option *option)
{
    fputs(".TP\n", stdout);
    if (option->letter)
        printf("\\fB\\-%c\\fR, ", option->letter);
    fputs("\\fB\\-\\-", stdout);
    put_text(option->name);
    printf("\\fR \\fI%s\\fR\n", option->value ? option->value : "");
    put_text(option->help);
    const char *before = "\n[";
    for (const cli_command_row *row = cli_commands; row->name; row++) {
        if (option->commands & row->command) {
            printf("%s%s", before, row->name);
            before = ", ";
        }
    }
    puts("]");
}

int main(void)
{
    puts(".TH BALE 1 \"\" \"bale " BALE_VERSION "\"\n"
         ".SH NAME\nbale \\- draw fractals, move swarms of turtles, and make datasets of them\n"
         ".SH SYNOPSIS\n.B bale\n.I COMMAND FILE\n.RI [ OPTION ...]\n"
         ".SH DESCRIPTION\nA model is a swarm (*.turtle), an L\\-system (*.l), or an iterated function system (*.ifs "
         "or *.csv).\n"
         "bale writes HDF5 that ParaView and h5py read, with the same numbers on any threads, ranks and processor.\n"
         ".SH COMMANDS");
    for (const cli_command_row *row = cli_commands; row->name; row++) {
        printf(".TP\n\\fB%s\\fR ", row->name);
        put_text(row->operands);
        printf("\n%s\n", row->help);
    }
    puts(".SH OPTIONS\nThe commands that take each are in brackets.");
    for (const bale_option *option = bale_option_table; option->name; option++)
        put_option(option);
    puts(".SH EXIT STATUS\n0 on success, 1 for a failure, 2 for bad usage, and 75 for a run that can be resumed.\n"
         ".SH EXAMPLES\n.nf\nbale run bush.l \\-\\-png bush.png\n"
         "bale dataset shrub.l \\-\\-count 100 \\-\\-points 2048\n.fi\n"
         ".SH FILES\nUnder the prefix, share/bale/examples has those models and more, and share/doc/bale the manual.");
    return fflush(stdout) != 0 || ferror(stdout);
}

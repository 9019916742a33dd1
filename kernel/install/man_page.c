/* Prints the man page, from the tables that give --help. */
#include "cli/commands.h"

static void put_text(FILE *out, const char *text)
{
    for (; *text; text++) {
        if (*text == '-')
            putc('\\', out);
        putc(*text, out);
    }
}

static void put_heading(FILE *out, const char *title)
{
    fputs(".SS ", out);
    put_text(out, title);
    putc('\n', out);
}

static void put_option(FILE *out, const bale_option *option, const char *help)
{
    fputs(".TP\n", out);
    if (option->letter)
        fprintf(out, "\\fB\\-%c\\fR, ", option->letter);
    fputs("\\fB\\-\\-", out);
    put_text(out, option->name);
    fprintf(out, "\\fR \\fI%s\\fR\n", option->value ? option->value : "");
    put_text(out, help);
    putc('\n', out);
}

int main(void)
{
    puts(".TH BALE 1 \"\" \"bale " BALE_VERSION "\"\n.ad l\n.nh\n"
         ".SH NAME\nbale \\- move swarms of turtles, draw fractals, and make datasets of both\n"
         ".SH SYNOPSIS\n.B bale\n.I COMMAND FILE\n.RI [ OPTION ...]\n"
         ".SH DESCRIPTION\n"
         "bale writes HDF5 that ParaView and h5py read, with the same numbers on any threads, ranks and processor.\n"
         "Each command has a section below.");
    for (const bale_option *option = bale_option_table; option->name; option++)
        if (!option->commands)
            put_option(stdout, option, option->help);
    for (const cli_command_row *row = cli_commands; row->name; row++) {
        printf(".SH bale %s ", row->name);
        put_text(stdout, row->operands);
        printf("\n%s.\n", row->summary);
        put_text(stdout, row->details);
        puts("\n.PP\n.nf");
        put_text(stdout, row->examples);
        puts(".fi");
        cli_list_options(stdout, row->command, put_heading, put_option);
    }
    puts(".SH EXIT STATUS\n0 on success, 1 for a failure, 2 for bad usage, and 75 for a run that can be resumed.\n"
         ".SH FILES\nUnder the prefix, share/bale/examples has the models that are named here, and share/doc/bale the "
         "manual.");
    return fflush(stdout) != 0 || ferror(stdout);
}

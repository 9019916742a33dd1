/* Tab completion. zsh runs the same script through its emulation of bash's. */
#include "cli/commands.h"

#include <string.h>

static bool takes_path(const bale_option *option)
{
    return strcmp(option->value, "FILE") == 0 || strcmp(option->value, "PATH") == 0;
}

/* An arm of a case on the word before the cursor. A value that is no path and no choice is not completed. */
static void put_values(FILE *out, const bale_option *option)
{
    fprintf(out, "    --%s", option->name);
    if (option->letter)
        fprintf(out, " | -%c", option->letter);
    if (takes_path(option)) {
        fputs(") return ;;\n", out);
        return;
    }
    fputs(") words='", out);
    for (const char *next = strchr(option->value, '|') ? option->value : ""; *next; next++)
        putc(*next == '|' ? ' ' : *next, out);
    fputs("' ;;\n", out);
}

static void put_options(FILE *out, const cli_command_row *row)
{
    fprintf(out, "        %s:-*) words='", row->name);
    for (const bale_option *option = bale_option_table; option->name; option++)
        if (option->commands & row->command)
            fprintf(out, " --%s", option->name);
    fputs("' ;;\n", out);
}

void cli_print_completion(FILE *out)
{
    fputs("# With no reply, the shell completes a path.\n"
          "_bale() {\n"
          "    local word=${COMP_WORDS[COMP_CWORD]} before=${COMP_WORDS[COMP_CWORD - 1]} words\n"
          "    [[ $before != = ]] || before=${COMP_WORDS[COMP_CWORD - 2]}\n"
          "    [[ $word != = ]] || word=\n"
          "    case $before in\n",
          out);
    for (const bale_option *option = bale_option_table; option->name; option++)
        if (option->value)
            put_values(out, option);
    fputs("    \"${COMP_WORDS[0]}\") words='--help --version --completion", out);
    for (const cli_command_row *row = cli_commands; row->name; row++)
        fprintf(out, " %s", row->name);
    fputs("' ;;\n"
          "    *)\n"
          "        case ${COMP_WORDS[1]}:$word in\n",
          out);
    for (const cli_command_row *row = cli_commands; row->name; row++)
        put_options(out, row);
    fputs("        *) return ;;\n"
          "        esac\n"
          "        ;;\n"
          "    esac\n"
          "    [[ -n ${ZSH_VERSION-} ]] || compopt +o default 2>/dev/null\n"
          "    # shellcheck disable=SC2207 # zsh has no mapfile\n"
          "    COMPREPLY=($(compgen -W \"$words\" -- \"$word\"))\n"
          "}\n"
          "if [[ -n ${ZSH_VERSION-} ]]; then\n"
          "    type compdef >/dev/null || { autoload -U compinit && compinit; }\n"
          "    autoload -U bashcompinit && bashcompinit\n"
          "fi\n"
          "complete -o default -F _bale bale\n",
          out);
}

#include "base/status.h"

#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

static _Thread_local char message[BALE_MESSAGE_SIZE];

static bool has_command_line;

void bale_use_command_line_spelling(void) { has_command_line = true; }

static const char *spell_options(const char *text, char spelt[BALE_MESSAGE_SIZE])
{
    if (has_command_line)
        return text;
    snprintf(spelt, BALE_MESSAGE_SIZE, "%s", text);
    for (char *dashes = spelt; (dashes = strstr(dashes, "--")); dashes++) {
        const char *name = dashes + 2;
        const size_t length = strncmp(name, "%s", 2) == 0 ? 2 : strspn(name, "abcdefghijklmnopqrstuvwxyz-");
        if (length == 0 || *name == '-')
            continue;
        memmove(dashes + 1, name, length);
        dashes[0] = dashes[length + 1] = '\'';
    }
    return spelt;
}

const char *bale_spell_options(const char *text)
{
    static _Thread_local char spelt[BALE_MESSAGE_SIZE];
    return spell_options(text, spelt);
}

void bale_set_message(const char *format, ...)
{
    char text[BALE_MESSAGE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, spell_options(format, (char[BALE_MESSAGE_SIZE]){0}), arguments);
    va_end(arguments);
    memcpy(message, text, strlen(text) + 1);
}

bale_outcome bale_keep_outcome(bale_status status)
{
    bale_outcome outcome = {.status = status};
    if (status != BALE_OK)
        memcpy(outcome.message, message, sizeof message);
    return outcome;
}

const char *bale_message(void) { return message; }

const char *bale_version(void) { return BALE_VERSION; }

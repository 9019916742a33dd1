#include "base/status.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static _Thread_local char message[BALE_MESSAGE_SIZE];

void bale_set_message(const char *format, ...)
{
    char text[BALE_MESSAGE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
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

#include "base/source.h"

#include "base/memory.h"
#include "base/text.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { QUOTED_EACH_SIDE = 80 }; /* characters of a long line that a message shows around the caret */

bale_status bale_source_from_text(bale_source *source, const char *name, const char *text, size_t length)
{
    *source = (bale_source){0};
    if (length > BALE_MAX_SOURCE_BYTES)
        return bale_fail(BALE_EMODEL, "%s:1:1: error: a model may be at most 4 MiB long", name);
    if (memchr(text, '\0', length))
        return bale_fail(BALE_EMODEL, "%s:1:1: error: this is binary data or UTF-16; a model is UTF-8 text", name);
    source->name = strdup(name);
    source->text = malloc(length + 1);
    if (!source->name || !source->text)
        return bale_out_of_memory();

    bale_plain_text(source->text, text, length);
    return BALE_OK;
}

bale_status bale_source_from_file(bale_source *source, const char *path)
{
    *source = (bale_source){0};
    FILE *file = fopen(path, "re");
    if (!file)
        return bale_fail(BALE_EFILE, "cannot open %s: %s", path, strerror(errno));
    char *text = malloc(BALE_MAX_SOURCE_BYTES + 1);
    const size_t length = text ? fread(text, 1, BALE_MAX_SOURCE_BYTES + 1, file) : 0;
    bale_status status = BALE_OK;
    if (!text)
        status = bale_out_of_memory();
    else if (ferror(file))
        status = bale_fail(BALE_EFILE, "cannot read %s: %s", path, strerror(errno));
    else
        status = bale_source_from_text(source, path, text, length);
    free(text);
    fclose(file);
    return status;
}

void bale_source_free(bale_source *source)
{
    for (size_t i = 0; i < source->warning_count; i++)
        free(source->warnings[i]);
    free(source->name);
    free(source->text);
}

static const char *next_character(const char *text) { return text + BALE_MAX(bale_utf8_length(text), 1); }

typedef struct {
    char line[8 * QUOTED_EACH_SIDE + 1], caret[2 * QUOTED_EACH_SIDE + 2];
} quotation;

static quotation quote(const char *line, size_t column, const char *start, const char *end)
{
    for (; column > QUOTED_EACH_SIDE; column--)
        line = next_character(line);
    quotation quoted = {"", ""};
    char *mark = quoted.caret;
    const char *at = line;
    for (; at < start; at = next_character(at))
        *mark++ = *at == '\t' ? '\t' : ' '; /* so that the caret lines up at any tab width */
    *mark++ = '^';
    for (size_t shown = 0; *at && *at != '\n' && shown < QUOTED_EACH_SIDE; shown++, at = next_character(at))
        if (at > start && at < end)
            *mark++ = '~';
    memcpy(quoted.line, line, (size_t)(at - line));
    return quoted;
}

void bale_source_describe(const bale_source *source, bale_span at, const char *severity, const char *format, ...)
{
    char text[BALE_MESSAGE_SIZE / 4];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);

    const char *start = source->text + at.offset;
    const char *line = source->text;
    size_t line_number = 1;
    size_t column = 1;
    for (const char *c = source->text; c < start; c = next_character(c)) {
        column++;
        if (*c == '\n') {
            line = c + 1;
            line_number++;
            column = 1;
        }
    }
    const quotation quoted = quote(line, column, start, start + at.length);
    bale_set_message("%s:%zu:%zu: %s: %s\n    %s\n    %s", source->name, line_number, column, severity, text,
                     quoted.line, quoted.caret);
}

bale_status bale_source_warn(bale_source *source, bale_span at, const char *text)
{
    if (source->warning_count == BALE_MAX_WARNINGS)
        return BALE_OK;
    bale_source_describe(source, at, "warning", "%s", text);
    for (size_t i = 0; i < source->warning_count; i++) /* a function's text is checked at each call */
        if (strcmp(source->warnings[i], bale_message()) == 0)
            return BALE_OK;
    char *warning = strdup(bale_message());
    if (!warning)
        return bale_out_of_memory();
    source->warnings[source->warning_count++] = warning;
    return BALE_OK;
}

size_t bale_line_number(const bale_source *source, bale_span at)
{
    size_t line = 1;
    for (uint32_t i = 0; i < at.offset; i++)
        line += source->text[i] == '\n';
    return line;
}

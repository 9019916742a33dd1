/* The text of a model, and messages that point into it. */
#ifndef BALE_BASE_SOURCE_H
#define BALE_BASE_SOURCE_H

#include "base/status.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

enum { BALE_MAX_SOURCE_BYTES = 4 << 20, BALE_MAX_WARNINGS = 20 };

typedef struct {
    uint32_t offset, length; /* in bytes */
} bale_span;

typedef struct {
    char *name;
    char *text; /* with no byte-order mark, and every line ended by \n alone */
    char *warnings[BALE_MAX_WARNINGS];
    size_t warning_count;
} bale_source;

/* Both copy what they are given. Free the source even if they fail. */
bale_status bale_source_from_text(bale_source *source, const char *name, const char *text, size_t length);
bale_status bale_source_from_file(bale_source *source, const char *path);
void bale_source_free(bale_source *source);

/* Sets bale_message() to "NAME:LINE:COLUMN: severity: text", then the line, then a caret under the span. */
void bale_source_describe(const bale_source *source, bale_span at, const char *severity, const char *format, ...)
    BALE_PRINTF(4);

#define bale_source_fail(source, at, ...) \
    (bale_source_describe((source), (at), "error", __VA_ARGS__), (bale_status)BALE_EMODEL)

/* Keeps a warning, unless there are too many already. */
bale_status bale_source_warn(bale_source *source, bale_span at, const char *text);

/* From 1. */
size_t bale_line_number(const bale_source *source, bale_span at);

static inline bool bale_same_text(const bale_source *source, bale_span a, bale_span b)
{
    return a.length == b.length && memcmp(source->text + a.offset, source->text + b.offset, a.length) == 0;
}

/* The two arguments of "%.*s" for a span. */
#define BALE_SPAN_TEXT(source, span) (int)((span).length < 80 ? (span).length : 80), (source)->text + (span).offset

#endif

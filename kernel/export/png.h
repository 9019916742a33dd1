#ifndef BALE_EXPORT_PNG_H
#define BALE_EXPORT_PNG_H

#include "base/status.h"

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

typedef struct {
    size_t width, height;
    bool has_color;  /* red, green and blue; or else grey */
    uint8_t *pixels; /* by rows, from the top */
} bale_bitmap;

/* For one of many: it puts speed before size. The caller checks the stream. */
bale_status bale_print_png(FILE *out, const bale_bitmap *bitmap);

bale_status bale_write_png(const char *path, const bale_bitmap *bitmap);

#endif

/* Fields: the named views of a swarm's columns, for files, sinks and C callers. */
#ifndef BALE_SWARM_STATE_FIELD_H
#define BALE_SWARM_STATE_FIELD_H

#include "swarm/swarm.h"

enum { BALE_QUATERNION_WIDTH = 4 };

typedef struct {
    const char *name;
    int width;
    uint32_t column; /* the first of `width`; a quaternion is worked out from the frame, and `unwrapped` from WRAPS */
} bale_field_source;

/* A var of that name, or else a built-in field. */
bale_status bale_find_field(const bale_syntax *syntax, const char *name, bale_field_source *field);

/* 0 is "position" and 1 is "heading", which no var hides. */
bale_field_source bale_default_field(size_t index);

/* Writes rows[count][width] in any precision. */
void bale_field_read(const bale_swarm *swarm, const bale_field_source *field, size_t first, size_t count,
                     bale_precision precision, void *rows);

#endif

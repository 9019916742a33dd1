/* Where a grid's numbers come from: variables of one shape, in a file or in memory. */
#ifndef BALE_GRID_SOURCE_H
#define BALE_GRID_SOURCE_H

#include "base/status.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { BALE_MOST_GRID_RANK = 4, BALE_MOST_MISSING_VALUES = 8 };

typedef struct {
    size_t size;
    double *coordinates; /* NULL for 0, 1, 2, ... */
    double margin;       /* how far the first and the last value hold beyond their coordinates */
    bool is_time;        /* as far as the file tells */
    char axis;           /* likewise x, y or z; or 0 */
} bale_grid_dimension;

/* How the CF conventions turn a stored number into a value. */
typedef struct {
    double scale, offset;
    double missing[BALE_MOST_MISSING_VALUES];
    size_t missing_count;
    double valid[2];
    double modulus; /* added to a negative number of a type that is meant to have no sign; or 0 */
} bale_grid_encoding;

typedef struct {
    int rank;
    bale_grid_dimension dimensions[BALE_MOST_GRID_RANK]; /* the slowest first */
    bale_grid_encoding encoding;
    bool is_narrow; /* a float holds every value */
} bale_grid_variable;

typedef struct bale_grid_source {
    char *path;
    const char *const *names;
    int components;
    bale_grid_variable variables[3];
    bool is_volume; /* one of bale's own, whose last frame serves if no time is asked for */
    uint64_t hash;
    uint64_t stamp;     /* of the file's size and time */
    const void *format; /* of the file */
    double *arrays[3];  /* in place of a file */
    /* The stored numbers of so many indices of the first dimension. Any thread may call it. */
    bale_status (*read)(const struct bale_grid_source *source, int component, size_t first, size_t count,
                        double *values);
} bale_grid_source;

void bale_decode_grid_values(const bale_grid_encoding *encoding, double *values, size_t count);

/* Fills in a source that has its path, names and components. store/grids/ has it. */
bale_status bale_open_grid_file(bale_grid_source *source);

#endif

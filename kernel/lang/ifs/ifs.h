/* Iterated function systems, as they are read. */
#ifndef BALE_LANG_IFS_IFS_H
#define BALE_LANG_IFS_IFS_H

#include "base/source.h"

#include <bale/ifs.h>
#include <stdio.h>

enum { BALE_MAX_MAPS = 256, BALE_LONGEST_MAP_ROW = 13 };

/* A map of the plane leaves z at 0. */
typedef struct {
    double matrix[3][3], offset[3], weight;
} bale_map;

typedef struct {
    char *name;
    bale_map *maps;
    size_t count;
} bale_map_set;

/* One that a C caller has loaded has one set. */
struct bale_ifs {
    char *path;
    int dimensions;
    bale_map_set *sets;
    size_t set_count;
};

/* In a table, the coefficients of a map come first, and then its weight. */
static inline size_t bale_coefficient_count(int dimensions) { return (size_t)dimensions * ((size_t)dimensions + 1); }
double *bale_coefficient(bale_map *map, int dimensions, size_t column);

bale_map bale_map_from_row(const double *row, int dimensions);
void bale_map_to_row(bale_map map, int dimensions, double *row);

/* The caller checks the stream. */
void bale_print_maps(FILE *out, const bale_map *maps, size_t count, int dimensions);

/* By its name. */
bool bale_is_ifs_path(const char *path);

/* Every table in a folder and those below it, or every entry of a collection unless the options name one. The caller
 * frees *ifs, even on failure. */
bale_status bale_ifs_load_all(const char *path, const bale_grammar_options *options, bale_ifs **ifs);

/* For the readers. A map goes into the set that was begun last. */
bale_status bale_ifs_begin_set(bale_ifs *ifs, const char *name, size_t length);
bale_status bale_ifs_add_map(bale_ifs *ifs, const double *row, int dimensions);

/* What is wrong with that set, or NULL. */
const char *bale_ifs_fault(const bale_ifs *ifs);

bale_status bale_read_ifs_collection(bale_ifs *ifs, const bale_grammar_options *options, bool every_entry);
bale_status bale_read_ifs_table(bale_ifs *ifs, const char *path);

#endif

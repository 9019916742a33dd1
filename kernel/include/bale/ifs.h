/** Iterated function systems: sets of weighted affine maps, drawn by the chaos game. One never changes, so threads may
 *  share it. */
#ifndef BALE_IFS_H
#define BALE_IFS_H

#include <bale/grammar.h>
#include <bale/run.h>

typedef struct bale_ifs bale_ifs;

/** Reads a Fractint collection (.ifs), or a table of 7 or 13 columns. Of the options, which may be NULL, only those
 *  for choosing an entry are read. The caller frees *ifs. */
BALE_API bale_status bale_ifs_load(const char *path, const bale_grammar_options *options, bale_ifs **ifs);

/** From rows[count][7] in 2 dimensions, or rows[count][13] in 3: the matrix by rows, the offset, and the weight. */
BALE_API bale_status bale_ifs_create(const double *rows, size_t count, int dimensions, bale_ifs **ifs);

/** Accepts NULL. */
BALE_API void bale_ifs_free(bale_ifs *ifs);

/** Writes the maps as such a table. */
BALE_API bale_status bale_ifs_save(const bale_ifs *ifs, const char *path, bool force);

/** Fills points[turtles][3], of float, or of double if the precision is f64. Of the options it reads only `turtles` (a
 * million by default), the seed, the precision, the back end and the threads. More points begin with the same ones. */
BALE_API bale_status bale_ifs_fill(const bale_ifs *ifs, const bale_swarm_options *options, void *points);

/** As bale_run_plan and bale_run. The points are one frame of turtles, whose only field is `position`, and
 *  `turtle_steps` counts those made. */
BALE_API bale_status bale_ifs_run_plan(const bale_ifs *ifs, const bale_run_options *options, bale_plan *plan);
BALE_API bale_status bale_ifs_run(const bale_ifs *ifs, const bale_run_options *options, bale_result *result);

#endif

/* A model's inputs, and the shapes that it asks about, once the params are known. Both engines use these. */
#ifndef BALE_LANG_SWARM_BOUND_DATA_H
#define BALE_LANG_SWARM_BOUND_DATA_H

#include "grid/reader.h"
#include "lang/swarm/syntax.h"

typedef struct {
    const double *cells; /* of a table */
    const void *rounded; /* in the run's precision, with room to load a vector from the first */
    double *listed;      /* either of those, if it is the binding's own */
    void *copy;
    bale_grid_reader grids[2];
    const bale_set *set;
} bale_bound_input;

/* What `inside`, `which` and `random_point` ask about: a shape with its periodic images, a set, or the free space. */
typedef struct {
    bale_walls walls;    /* of a single shape */
    const bale_set *set; /* or else this. Of the free space, any set that keeps turtles in. */
    bool is_free;
    /* For random points. With a set, each of its members or bodies has a box, and otherwise there is one. */
    bale_bounds bounds;
    double *volumes; /* of the boxes up to each */
    size_t box_count;
} bale_solid;

typedef struct {
    bale_bound_input *inputs;
    bale_solid *solids;
} bale_bound_data;

bale_bounds bale_box_of_solid(const bale_solid *solid, size_t box);

/* A random point is the first of these tries that lies in the solid, and in no earlier box than the one that is
 * returned. The key is for one draw of one turtle. */
enum { BALE_MOST_TRIES = 1 << 22 };
size_t bale_try_point(const bale_solid *solid, uint64_t key, uint64_t number, bale_precision precision,
                      double point[3]);

/* What ends a run while its turtles are under way. The turtle's id may be NULL. */
bale_status bale_refuse_steering(const bale_syntax *syntax, uint32_t statement);
bale_status bale_refuse_index(const bale_syntax *syntax, const bale_node *node, bool is_column, const uint64_t *id,
                              double index);
bale_status bale_refuse_empty_solid(const bale_syntax *syntax, const bale_node *node, const bale_solid *solid);

#endif

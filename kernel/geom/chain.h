/* Finds the rolls, bends and lengths that take a turtle along a chain of points. A link joins two neighbouring points.
 *
 * After a link, the turtle heads along it, and its up is the normal of the last real bend. A link of length 0 keeps the
 * heading of the one before, and a link with no bend keeps its up. So a link's angles follow from its neighbours alone,
 * and no error builds up along the chain. */
#ifndef BALE_GEOM_CHAIN_H
#define BALE_GEOM_CHAIN_H

#include "geom/batch/call.h"

enum { BALE_CHAIN_CHUNK = 256 /* links */ };

/* The turtle between two links. Neither vector need be a unit one. */
typedef struct {
    double heading[3], up[3];
    size_t moves;       /* links so far that have a length */
    bool is_determined; /* a bend between two of them has set both vectors, whatever came before */
} bale_chain_turtle;

typedef struct {
    /* Up to a chunk of links, from link `first`. The outputs are roll, bend and length, or NULL to write nothing. */
    void (*follow)(const bale_numbers points[3], size_t first, size_t count, bale_chain_turtle *turtle,
                   const bale_numbers *outputs);
} bale_chain_kernels;

BALE_DEFINE_KERNEL_LOOKUP(bale_chain_kernels)

#endif

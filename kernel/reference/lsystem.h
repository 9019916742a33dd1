/* The reference for L-systems: it rewrites the whole string, and walks it with one turtle. */
#ifndef BALE_REFERENCE_LSYSTEM_H
#define BALE_REFERENCE_LSYSTEM_H

#include "lang/lsystem/grammar.h"
#include "reference/derivation.h"
#include "reference/reference.h"

typedef struct {
    bale_triple ends[2];
    double widths[2], color;
    int32_t depth;
    bool starts_line;
    int64_t line, parent; /* the parent is the segment at whose end it starts, or -1 */
} bale_segment;

typedef struct {
    size_t first_vertex, vertex_count;
    uint64_t segments_before;
    double color;
    int32_t depth;
    double radius; /* of a disc; or of a sphere, whose one vertex is its centre */
} bale_polygon;

typedef struct {
    bale_segment *segments;
    bale_polygon *polygons; /* in the order in which they close */
    bale_triple *vertices;
    size_t segment_count, polygon_count, vertex_count;
    double length, end[3];      /* of all the segments; and where the turtle ends */
    uint32_t deepest;           /* of the segments and of the commands that make polygons */
    bool has_radius, has_color; /* whether any command changes them */
} bale_reference_drawing;

/* Walks the image of a string under the homomorphism, and fills in the string's queries that are still there. */
bale_status bale_reference_answer(const bale_system *system, const bale_derived_string *image,
                                  const bale_derived_string *string);

/* Free the picture even if this fails. */
bale_status bale_reference_draw(const bale_system *system, bale_reference_drawing *drawing);
void bale_reference_drawing_free(bale_reference_drawing *drawing);

#endif

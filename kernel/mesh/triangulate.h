/* Cuts a polygon into triangles, so that one that is not convex keeps its shape. A convex one becomes a fan about its
 * first corner. */
#ifndef BALE_MESH_TRIANGULATE_H
#define BALE_MESH_TRIANGULATE_H

#include "base/status.h"

#include <stddef.h>
#include <stdint.h>

/* Corner i is vertices[numbers[i]], or with no numbers vertices[i]. It fills count - 2 triangles with such numbers. */
bale_status bale_triangulate(const double (*vertices)[3], const uint32_t *numbers, size_t count,
                             uint32_t (*triangles)[3]);

#endif

/* Meshes, sets, a table and a grid for the tests' models. They are the same on every machine. */
#ifndef BALE_TESTS_SAMPLE_DATA_H
#define BALE_TESTS_SAMPLE_DATA_H

#include <bale/model.h>

/* Both reach 1 from their centre along each axis. No two triangles share a vertex's number, and some face inward.
 * The ball has 8 n^2 triangles. Each face of the cube is a fan, from a point that is within `sliver` of a corner. */
bale_mesh ball_mesh(size_t n, const double centre[3]);
bale_mesh cube_mesh(double sliver, const double centre[3]);
void free_mesh(bale_mesh mesh);

/* The model may name these, which all keep between 0.8 and 1 from the origin free:
 *   "room"     a closed mesh around that, and "rock" one within it
 *   "sheet"    an open mesh
 *   "balls"    spheres within it, some of which overlap, and "foam" ones that together hold it
 *   "rods"     cylinders along z, and "straws" some along other axes, all outside it
 *   "numbers"  a table of 7 rows, with the columns t, w_x, w_y and w_z
 *   "flow"     vectors that change with time, on a grid that is uneven along y */
bale_status compile_with_sample_data(const char *text, const char *name, bale_model **model);

#endif

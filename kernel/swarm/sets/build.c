/* Makes a set from its input: its members with their images, their numbers for the kernels, and its index. */
#include "swarm/sets/sets.h"

#include "swarm/walls/walls.h"

#include <stdlib.h>
#include <string.h>

static bale_status allocate_members(bale_set *set, const bale_set_key *key, size_t numbers_each)
{
    if (set->count > BALE_MOST_MEMBERS)
        return bale_fail(BALE_EARGUMENT, "with its periodic images, %s has more than 2^24 members", key->input->name);
    set->rows = calloc(set->count, sizeof *set->rows);
    set->rounded = bale_allocate_aligned(set->count * numbers_each, bale_real_size(key->precision));
    set->bounds = BALE_NO_BOUNDS;
    return set->rows && set->rounded ? BALE_OK : bale_out_of_memory();
}

static bale_status find_size(bale_set *set, double smallest, bale_precision precision)
{
    set->size = fmax(bale_largest3(set->bounds.low), bale_largest3(set->bounds.high));
    return bale_check_wall_size(set->size, smallest, precision);
}

static bale_status place_rounds(bale_set *set, const bale_set_key *key, const bale_round *rows,
                                const bale_image *images)
{
    set->has_axes = key->input->kind == BALE_DATA_CYLINDERS;
    set->has_one_axis = true;
    for (size_t i = 0; i < 3 * key->input->table.rows; i++)
        set->has_one_axis &= rows[i / 3].axis[i % 3] == rows->axis[i % 3];
    const size_t width = (size_t)BALE_ROW_OF_NUMBERS * (set->has_one_axis ? 1 : 2);
    BALE_TRY(allocate_members(set, key, width));
    set->rounds = calloc(set->count, sizeof *set->rounds);
    if (!set->rounds)
        return bale_out_of_memory();
    double smallest = INFINITY;
    for (size_t i = 0; i < set->count; i++) {
        bale_round *round = &set->rounds[i];
        *round = rows[set->rows[i] = images[i].of];
        for (size_t k = 0; k < 3; k++) {
            round->centre[k] += images[i].shift[k];
            set->bounds.low[k] = BALE_MIN(set->bounds.low[k], round->centre[k] - round->radius);
            set->bounds.high[k] = BALE_MAX(set->bounds.high[k], round->centre[k] + round->radius);
        }
        const double numbers[] = {round->centre[0], round->centre[1], round->centre[2], round->radius,
                                  round->axis[0],   round->axis[1],   round->axis[2],   0};
        for (size_t k = 0; k < width; k++)
            bale_real_set(set->rounded, key->precision, i * width + k, numbers[k]);
        smallest = BALE_MIN(smallest, round->radius);
    }
    BALE_TRY(find_size(set, smallest, key->precision));
    BALE_TRY(bale_check_radius(smallest, set->size, key->precision));
    return bale_index_build(&set->index, set->rounds, NULL, set->count, &key->domain);
}

static bale_status build_rounds(bale_set *set, const bale_set_key *key)
{
    const bale_matrix *table = &key->input->table;
    bale_round *rows = calloc(table->rows, sizeof *rows);
    if (!rows)
        return bale_out_of_memory();
    for (size_t i = 0; i < table->rows; i++) {
        rows[i].radius = bale_matrix_at(table, i, BALE_SET_RADIUS);
        for (size_t k = 0; k < 3; k++) {
            rows[i].centre[k] = bale_matrix_at(table, i, BALE_SET_CENTRE + k);
            rows[i].axis[k] = key->input->kind == BALE_DATA_CYLINDERS ? bale_matrix_at(table, i, BALE_SET_AXIS + k) : 0;
        }
        bale_normalize3(rows[i].axis);
    }
    bale_image *images = NULL;
    bale_status status = bale_list_images(&key->box, rows, NULL, table->rows, &images, &set->count);
    if (status == BALE_OK)
        status = place_rounds(set, key, rows, images);
    free(images);
    free(rows);
    return status;
}

typedef struct {
    bale_set *set;
    const bale_set_key *key;
    const bale_triangle_mesh *mesh;
    bale_bounds *bodies; /* of the mesh */
    bale_round *balls;   /* around those */
    size_t *first_image; /* of each, and of the next */
    bale_image *images;
    bale_bounds *triangles;
} mesh_builder;

/* A triangle that lies on a face that wraps must be met from the opposite face too. Gives the shift to there. */
static bool lies_on_seam(const mesh_builder *b, size_t triangle, size_t image, double shift[3])
{
    const bale_periodic_box *box = &b->key->box;
    memcpy(shift, b->images[image].shift, 3 * sizeof *shift);
    for (size_t face = 0; face < 6; face++) {
        const size_t k = face / 2;
        const double place = face % 2 ? box->high[k] : box->low[k];
        const double period = box->high[k] - box->low[k];
        bool is_on = box->repeats[k];
        for (size_t i = 0; i < 3 && is_on; i++)
            is_on = fabs(b->mesh->vertices[b->mesh->triangles[triangle][i]][k] + shift[k] - place) <=
                    BALE_SEAM_WIDTH * period;
        if (is_on) {
            shift[k] += face % 2 ? -period : period;
            return true;
        }
    }
    return false;
}

static bale_status list_bodies(mesh_builder *b)
{
    const bale_triangle_mesh *mesh = b->mesh;
    for (size_t i = 0; i < mesh->body_count; i++)
        b->bodies[i] = BALE_NO_BOUNDS;
    for (size_t i = 0; i < 3 * mesh->triangle_count; i++) {
        const double *corner = mesh->vertices[mesh->triangles[i / 3][i % 3]];
        bale_bounds_include(&b->bodies[mesh->bodies[i / 3]], corner, corner);
    }
    for (size_t i = 0; i < 3 * mesh->body_count; i++) {
        const bale_bounds *body = &b->bodies[i / 3];
        b->balls[i / 3].centre[i % 3] = (body->low[i % 3] + body->high[i % 3]) / 2;
        b->balls[i / 3].radius += (body->high[i % 3] - body->low[i % 3]) / 2;
    }
    bale_image *images = NULL;
    const bale_status status =
        bale_list_images(&b->key->box, b->balls, b->bodies, mesh->body_count, &images, &b->set->body_count);
    b->images = images;
    BALE_TRY(status);
    for (size_t i = 0; i < b->set->body_count; i++)
        b->first_image[b->images[i].of + 1]++;
    for (size_t i = 0; i < mesh->body_count; i++)
        b->first_image[i + 1] += b->first_image[i];
    for (size_t i = 0; i < mesh->triangle_count; i++)
        for (size_t image = b->first_image[mesh->bodies[i]];
             image < b->first_image[mesh->bodies[i] + 1] && b->set->count <= BALE_MOST_MEMBERS; image++)
            b->set->count += 1 + (size_t)lies_on_seam(b, i, image, (double[3]){0});
    return BALE_OK;
}

/* Corners are rounded first, so that every test is about the same triangles. */
static void place_triangle(const mesh_builder *b, size_t member, uint32_t triangle, const double shift[3],
                           uint32_t body)
{
    bale_set *set = b->set;
    for (size_t i = 0; i < 9; i++) {
        double stored[1];
        bale_real_set(stored, b->key->precision, 0,
                      b->mesh->vertices[b->mesh->triangles[triangle][i / 3]][i % 3] + shift[i % 3]);
        set->corners[member][i / 3][i % 3] = bale_real_get(stored, b->key->precision, 0);
    }
    set->rows[member] = triangle;
    set->body_of[member] = body;
    const bale_bounds *bounds = &b->triangles[member];
    b->triangles[member] = bale_bounds_of_triangle((const double(*)[3])set->corners[member]);
    if (body != BALE_NO_ITEM)
        bale_bounds_include(&set->bodies[body], bounds->low, bounds->high);
    bale_bounds_include(&set->bounds, bounds->low, bounds->high);
}

static bale_status place_triangles(mesh_builder *b)
{
    bale_set *set = b->set;
    BALE_TRY(allocate_members(set, b->key, BALE_TRIANGLE_NUMBERS));
    set->corners = calloc(set->count, sizeof *set->corners);
    set->body_of = calloc(set->count, sizeof *set->body_of);
    set->bodies = calloc(set->body_count, sizeof *set->bodies);
    b->triangles = calloc(set->count, sizeof *b->triangles);
    if (!set->corners || !set->body_of || !set->bodies || !b->triangles)
        return bale_out_of_memory();
    for (size_t i = 0; i < set->body_count; i++)
        set->bodies[i] = BALE_NO_BOUNDS;
    size_t member = 0;
    for (uint32_t i = 0; i < b->mesh->triangle_count; i++) {
        const size_t *images = &b->first_image[b->mesh->bodies[i]];
        for (size_t image = images[0]; image < images[1]; image++) {
            place_triangle(b, member++, i, b->images[image].shift, (uint32_t)image);
            double shift[3];
            if (lies_on_seam(b, i, image, shift))
                place_triangle(b, member++, i, shift, BALE_NO_ITEM);
        }
    }
    return BALE_OK;
}

static bale_status build_mesh(mesh_builder *b)
{
    bale_set *set = b->set;
    const bale_precision precision = b->key->precision;
    BALE_TRY(list_bodies(b));
    BALE_TRY(place_triangles(b));
    const double longest = bale_longest_side(&set->bounds);
    BALE_TRY(find_size(set, longest, precision));
    if (BALE_MESH_THICKNESS(precision == BALE_F32) * set->size > longest / 256)
        return bale_fail(BALE_EARGUMENT, "a mesh that is %g long is too small for %s at %g from the origin", longest,
                         bale_precision_name(precision), set->size);
    BALE_TRY(bale_index_build(&set->index, NULL, b->triangles, set->count, &b->key->domain));
    BALE_TRY(bale_bvh_build(&set->body_tree, set->bodies, set->body_count));
    BALE_TRY(bale_find_inside_of_mesh(set, b->mesh, precision));
    for (size_t i = 0; i < set->count; i++) {
        double normal[3];
        bale_normal_of_triangle((const double(*)[3])set->corners[i], normal);
        for (size_t k = 0; k < BALE_TRIANGLE_NUMBERS; k++)
            bale_real_set(set->rounded, precision, i * BALE_TRIANGLE_NUMBERS + k,
                          k % 4 == 3 ? normal[k / 4] : set->corners[i][k / 4][k % 4]);
    }
    return BALE_OK;
}

bale_status bale_set_build(bale_set *set, const bale_set_key *key)
{
    if (key->input->kind != BALE_DATA_MESH)
        return build_rounds(set, key);
    const size_t bodies = key->input->mesh.body_count;
    mesh_builder b = {set,
                      key,
                      &key->input->mesh,
                      calloc(bodies, sizeof *b.bodies),
                      calloc(bodies, sizeof *b.balls),
                      .first_image = calloc(bodies + 1, sizeof *b.first_image)};
    const bale_status status = b.bodies && b.balls && b.first_image ? build_mesh(&b) : bale_out_of_memory();
    free(b.bodies);
    free(b.balls);
    free(b.first_image);
    free(b.images);
    free(b.triangles);
    return status;
}

void bale_set_free(bale_set *set)
{
    free(set->rows);
    bale_index_free(&set->index);
    free(set->rounded);
    free(set->rounds);
    free(set->corners);
    free(set->body_of);
    free(set->bodies);
    free(set->body_tree.nodes);
}

#include "kinds/lsystem/digest.h"

#include "base/hash.h"
#include "base/memory.h"
#include "simd/backend.h"

/* The keys of what is hashed. */
enum {
    END = 1,
    END_RADIUS,
    START,
    START_RADIUS,
    DEPTH,
    COLOR,
    VERTEX,
    POLYGON_DEPTH,
    POLYGON_COLOR,
    CELL_START,
    INDEX,
    PARENT,
    VERTEX_RADIUS
};

enum { BLOCK = 1024 }; /* of points */

static uint64_t sum_rows(const void *array, size_t row_bytes, size_t first, size_t count, uint64_t key, uint64_t number)
{
    return array ? bale_hash_rows((const char *)array + first * row_bytes, row_bytes, count, key, number) : 0;
}

static uint64_t sum_seeded(const void *array, size_t row_bytes, size_t first, size_t count, uint64_t key,
                           const uint64_t *seeds)
{
    return array ? bale_hash_seeded_rows((const char *)array + first * row_bytes, row_bytes, count, key, seeds) : 0;
}

static void add(bale_fractal_digest *digest, size_t block, uint64_t sum)
{
    __atomic_fetch_add(&digest->digest, sum, __ATOMIC_RELAXED);
    if (digest->sums)
        __atomic_fetch_add(&digest->sums[block], sum, __ATOMIC_RELAXED);
}

static size_t start_of(const bale_piece *piece, size_t cell)
{
    return cell < piece->cell_count ? (size_t)((uint64_t)piece->arrays.starts[cell] - piece->first_point)
                                    : piece->point_count;
}

/* A polygon's number would depend on the range, so its hashes have no seed. */
static void digest_polygons(bale_fractal_digest *digest, const bale_piece *piece, size_t real_size)
{
    const bale_drawing *arrays = &piece->arrays;
    uint64_t sum = 0;
    for (size_t i = 0; i < piece->point_count; i++)
        sum += sum_rows(arrays->points, 3 * real_size, i, 1, VERTEX, 0);
    for (size_t i = 0; arrays->radius && i < piece->point_count; i++)
        if (bale_real_get(arrays->radius, digest->precision, i) > 0)
            sum += sum_rows(arrays->radius, real_size, i, 1, VERTEX_RADIUS, 0);
    for (size_t cell = 0; cell < piece->cell_count; cell++)
        sum += sum_rows(arrays->depth, sizeof(int32_t), cell, 1, POLYGON_DEPTH, 0) +
               sum_rows(arrays->color, sizeof(int32_t), cell, 1, POLYGON_COLOR, 0);
    add(digest, bale_fractal_checksum_count(digest->segments) - 2, sum);
}

static uint64_t sum_start(const bale_drawing *arrays, size_t real_size, size_t point, size_t cell, uint64_t segment)
{
    return sum_rows(arrays->points, 3 * real_size, point, 1, START, segment) +
           sum_rows(arrays->radius, real_size, point, 1, START_RADIUS, segment) +
           sum_rows(arrays->depth, sizeof(int32_t), cell, 1, DEPTH, segment) +
           sum_rows(arrays->color, sizeof(int32_t), cell, 1, COLOR, segment);
}

static void sum_layout(const bale_fractal_digest *digest, const bale_piece *piece, size_t real_size)
{
    const bale_drawing *arrays = &piece->arrays;
    uint64_t sum = sum_rows(arrays->starts, sizeof(int64_t), 0, piece->cell_count, CELL_START, piece->first_cell) +
                   sum_rows(arrays->index, sizeof(int64_t), 0, piece->point_count, INDEX, piece->first_point) +
                   sum_rows(arrays->parent, sizeof(int64_t), 0, piece->cell_count, PARENT, piece->first_cell);
    if (piece->polygons)
        sum += sum_rows(arrays->points, 3 * real_size, 0, piece->point_count, VERTEX, piece->first_point) +
               sum_rows(arrays->radius, real_size, 0, piece->point_count, END_RADIUS, piece->first_point);
    else if (piece->cut)
        sum += sum_start(arrays, real_size, 0, 0, piece->first_segment);
    __atomic_fetch_add(&digest->sums[bale_fractal_checksum_count(digest->segments) - 1], sum, __ATOMIC_RELAXED);
}

/* Of the points [first, end), and the cells that start among them. Lines are short and of uneven length in a plant, so
 * nothing branches on where one starts. */
static uint64_t sum_lines(const bale_piece *piece, size_t real_size, size_t first, size_t end, size_t *cell)
{
    const bale_drawing *arrays = &piece->arrays;
    const size_t first_cell = *cell;
    uint64_t seeds[BLOCK];
    uint8_t is_start[BLOCK] = {0};
    size_t cells = 0;
    for (size_t start = 0; (start = start_of(piece, first_cell + cells)) < end; cells++) {
        is_start[start - first] = 1;
        seeds[cells] = bale_seed_of_row(piece->first_segment + start - first_cell - cells);
    }
    *cell += cells;
    const uint64_t sum = sum_seeded(arrays->depth, sizeof(int32_t), first_cell, cells, DEPTH, seeds) +
                         sum_seeded(arrays->color, sizeof(int32_t), first_cell, cells, COLOR, seeds);
    uint64_t segment = piece->first_segment + first - first_cell;
    if (cells == 0)
        return sum_rows(arrays->points, 3 * real_size, first, end - first, END, segment) +
               sum_rows(arrays->radius, real_size, first, end - first, END_RADIUS, segment);
    for (size_t i = 0; i < end - first; segment += 1U - is_start[i++])
        seeds[i] = bale_seed_of_row(segment) + (uint64_t)is_start[i] * (START - END);
    return sum + sum_seeded(arrays->points, 3 * real_size, first, end - first, END, seeds) +
           sum_seeded(arrays->radius, real_size, first, end - first, END_RADIUS, seeds);
}

void bale_digest_piece(bale_fractal_digest *digest, const bale_piece *piece)
{
    const size_t real_size = bale_real_size(digest->precision);
    if (digest->sums)
        sum_layout(digest, piece, real_size);
    if (piece->polygons) {
        digest_polygons(digest, piece, real_size);
        return;
    }
    uint64_t sum = piece->cut ? -sum_start(&piece->arrays, real_size, 0, 0, piece->first_segment) : 0;
    for (size_t point = 0, cell = 0; point < piece->point_count;) {
        const uint64_t place = piece->first_segment + point - cell - digest->first_segment;
        const size_t room = BALE_SEGMENTS_PER_CHECKSUM - place % BALE_SEGMENTS_PER_CHECKSUM;
        const size_t end = BALE_MIN(piece->point_count, point + BALE_MIN(room, BLOCK));
        sum += sum_lines(piece, real_size, point, end, &cell);
        if (end == point + room || end == piece->point_count) {
            add(digest, place / BALE_SEGMENTS_PER_CHECKSUM, sum);
            sum = 0;
        }
        point = end;
    }
}

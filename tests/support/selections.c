/* Windows and levels of detail, against the whole drawing. */
#include "picture.h"

#include "simd/stream.h"

static void find_box(const picture *p, size_t first, size_t end, double box[6])
{
    for (size_t k = 0; k < 6; k++)
        box[k] = k % 2 ? -INFINITY : INFINITY;
    for (size_t i = 3 * first; i < 3 * end; i++) {
        box[i % 3 * 2] = fmin(box[i % 3 * 2], coordinate(p, i));
        box[i % 3 * 2 + 1] = fmax(box[i % 3 * 2 + 1], coordinate(p, i));
    }
}

static double size_of(const picture *p)
{
    double box[6];
    find_box(p, 0, p->plan.points, box);
    return fmax(fmax(box[1] - box[0], box[3] - box[2]), box[5] - box[4]);
}

static double radius_at(const picture *p, size_t point)
{
    return p->plan.has_radius ? bale_real_get(p->arrays.radius, p->plan.precision, point) : 0;
}

static bool boxes_touch(const double a[6], const double b[6], double margin)
{
    bool touch = true;
    for (size_t k = 0; k < 6; k += 2)
        touch &= a[k] - margin <= b[k + 1] && a[k + 1] + margin >= b[k];
    return touch;
}

/* Of the segment that starts at that point, by separating axes. */
static bool segment_touches(const picture *p, size_t point, const double window[6])
{
    double box[6];
    double step[3];
    double offset[3];
    find_box(p, point, point + 2, box);
    bool touches = boxes_touch(box, window, 0);
    for (size_t k = 0; k < 3; k++) {
        step[k] = coordinate(p, 3 * point + 3 + k) - coordinate(p, 3 * point + k);
        offset[k] = coordinate(p, 3 * point + k) - (window[2 * k] + window[2 * k + 1]) / 2;
    }
    for (size_t i = 0, j = 2; i < 3; j = i++)
        touches &=
            2 * fabs(offset[i] * step[j] - offset[j] * step[i]) <=
            (window[2 * i + 1] - window[2 * i]) * fabs(step[j]) + (window[2 * j + 1] - window[2 * j]) * fabs(step[i]);
    return touches;
}

typedef struct {
    const picture *p;
    size_t cell, point;
} place;

static void check_same_points(place wanted, place found, size_t count)
{
    const picture *a = wanted.p;
    const picture *b = found.p;
    assert_true(found.cell < b->cells && found.point + count <= (size_t)b->arrays.starts[found.cell + 1]);
    assert_memory_equal(row(a, (int64_t)wanted.point), row(b, (int64_t)found.point), 3 * count * a->real_size);
    assert_memory_equal(a->arrays.index + wanted.point, b->arrays.index + found.point, count * sizeof(int64_t));
    for (size_t i = 0; i < count; i++)
        assert_true(radius_at(a, wanted.point + i) == radius_at(b, found.point + i));
    assert_int_equal(a->arrays.depth[wanted.cell], b->arrays.depth[found.cell]);
    assert_true(!a->plan.has_color || a->arrays.color[wanted.cell] == b->arrays.color[found.cell]);
}

static void check_window(const picture *whole, const picture *part, const double window[6])
{
    place found = {.p = part};
    for (size_t cell = 0; cell < whole->cells; cell++) {
        const size_t first = (size_t)whole->arrays.starts[cell];
        const size_t end = (size_t)whole->arrays.starts[cell + 1];
        for (size_t point = first; cell < whole->plan.lines && point + 1 < end; point++) {
            if (!segment_touches(whole, point, window))
                continue;
            check_same_points((place){whole, cell, point}, found, 2);
            if (++found.point + 1 == (size_t)part->arrays.starts[found.cell + 1])
                found = (place){part, found.cell + 1, found.point + 1};
        }
        double box[6];
        find_box(whole, first, end, box);
        if (cell < whole->plan.lines || !boxes_touch(box, window, end == first + 1 ? radius_at(whole, first) : 0))
            continue;
        assert_true(found.cell >= part->plan.lines);
        check_same_points((place){whole, cell, first}, found, end - first);
        found = (place){part, found.cell + 1, found.point + end - first};
    }
    assert_true(found.cell == part->cells && found.point == part->plan.points);
}

void is_filtered_by_a_window(subject of, const picture *whole)
{
    const uint64_t key = whole->plan.points;
    const double size = size_of(whole);
    of.options.has_window = true;
    for (uint64_t turn = 0; turn < 3 && isnormal(size); turn++, of.options.threads++) {
        const size_t point = bale_draw_bits(key, 9 * turn) % whole->plan.points;
        for (size_t k = 0; k < 6; k++)
            of.options.window[k] = coordinate(whole, 3 * point + k / 2) +
                                   (k % 2 ? size : -size) * bale_fine_unit(bale_draw_bits(key, 9 * turn + 1 + k)) /
                                       (double)(1 << 3 * turn);
        const picture part = draw(of);
        assert_true(part.plan.points > 0);
        check_window(whole, &part, of.options.window);
        discard(part);
    }
}

static double distance(const picture *a, size_t i, const picture *b, size_t j)
{
    double squared = 0;
    for (size_t k = 0; k < 3; k++)
        squared += pow(coordinate(a, 3 * i + k) - coordinate(b, 3 * j + k), 2);
    return sqrt(squared);
}

void stays_near_with_less_detail(subject of, const picture *whole)
{
    enum { SAMPLES = 40 };
    const double size = size_of(whole);
    if (!isnormal(size))
        return;
    of.options.detail = size / (double)(3 + whole->plan.points % 29);
    const double reach = of.options.detail * (1 + 1e-3) + 1e-5 * fabs(coordinate(whole, 0));
    const picture coarse = draw(of);
    assert_true(coarse.plan.segments <= whole->plan.segments + whole->plan.polygons);
    for (size_t point = 0; point < whole->plan.points; point += whole->plan.points / SAMPLES + 1) {
        double nearest = INFINITY;
        for (size_t i = 0; i < coarse.plan.points && nearest > reach; i++)
            nearest = fmin(nearest, distance(whole, point, &coarse, i));
        assert_true(nearest <= reach * (point < whole->plan.segments + whole->plan.lines ? 1 : 2));
    }
    for (size_t line = 0; line < coarse.plan.lines; line++)
        for (size_t i = (size_t)coarse.arrays.starts[line]; i + 1 < (size_t)coarse.arrays.starts[line + 1]; i++)
            assert_true(coarse.arrays.index[i + 1] == coarse.arrays.index[i] + 1 ||
                        distance(&coarse, i, &coarse, i + 1) <= reach);
    has_the_same_bits_everywhere(of, &coarse);
    discard(coarse);
}

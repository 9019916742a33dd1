#include "geom/chain.h"

#include "geom/vector_operations.h"

enum { ROOM = 1 + BALE_CHAIN_CHUNK + LANES };

/* Entry 0 is the turtle's, and entry i + 1 is for link i. */
typedef real vectors[3][ROOM];

typedef struct {
    vectors points, headings, ups;
    real results[3][ROOM];
    real bent[ROOM];
} link_chunk;

enum { ROLL, BEND, LENGTH };

BALE_INLINE vec3 load(vectors from, size_t i)
{
    return (vec3){v_load(from[0] + i), v_load(from[1] + i), v_load(from[2] + i)};
}

BALE_INLINE void store(vectors to, size_t i, vec3 a)
{
    v_store(to[0] + i, a.x);
    v_store(to[1] + i, a.y);
    v_store(to[2] + i, a.z);
}

/* Where `own` is 0, a link keeps the vector of the one before. The turtle's vector goes in first, and takes the
 * last. */
static void fill_forward(vectors of_links, const real *own, size_t count, double turtles[3])
{
    for (size_t k = 0; k < 3; k++)
        of_links[k][0] = (real)turtles[k];
    for (size_t i = 0; i < count; i++)
        for (size_t k = 0; k < 3 && own[i] == 0; k++)
            of_links[k][i + 1] = of_links[k][i];
    for (size_t k = 0; k < 3; k++)
        turtles[k] = of_links[k][count];
}

static void measure_links(link_chunk *c, size_t count)
{
    for (size_t i = 0; i < count; i += LANES) {
        const vec3 link = vec3_subtract(load(c->points, i + 1), load(c->points, i));
        store(c->headings, i + 1, link);
        v_store(c->results[LENGTH] + i, vec3_length(link));
    }
}

/* Decimal points on a line are not quite on one in f64. A bend within that rounding counts as none, which keeps the
 * roll from being noise. In f32 such a margin would spoil the retraced path, so it stays as small there. */
static void measure_bends(link_chunk *c, size_t count)
{
    for (size_t i = 0; i < count; i += LANES) {
        const vec3 before = load(c->headings, i);
        const vec3 after = load(c->headings, i + 1);
        vec3 normal;
        const vreal bend = vec3_angle(before, after, &normal);
        const vreal reach = vec3_largest(load(c->points, i)) / v_min(vec3_largest(before), vec3_largest(after));
        const vreal margin = v_splat(0x1p-48) * v_min(reach + v_splat(1), v_splat(0x1p12));
        const vmask in_line = v_less_equal(vec3_largest(normal), margin);
        store(c->ups, i + 1, vec3_normalize(normal));
        v_store(c->bent + i, v_one_unless(in_line));
        v_store(c->results[BEND] + i, v_select(in_line, v_splat(180) * v_one_where(v_less(v_splat(90), bend)), bend));
    }
}

static void measure_rolls(link_chunk *c, size_t count)
{
    for (size_t i = 0; i < count; i += LANES) {
        const vec3 before = load(c->ups, i);
        const vec3 after = load(c->ups, i + 1);
        const vreal sine = vec3_dot(vec3_cross(before, after), vec3_normalize(load(c->headings, i)));
        v_store(c->results[ROLL] + i, v_atan2(sine, vec3_dot(before, after)));
    }
}

static void follow(const bale_numbers points[3], size_t first, size_t count, bale_chain_turtle *turtle,
                   const bale_numbers *outputs)
{
    link_chunk c = {0};
    const bale_column_kernels *columns = &BALE_BUILD_NAME(bale_column_kernels);
    void *packed[3];
    for (size_t k = 0; k < 3; k++) /* a part that is the same in every row adds nothing to any link */
        packed[k] = bale_is_column(&points[k]) ? c.points[k] : NULL;
    columns->gather(points, 3, first, count + 1, packed);
    measure_links(&c, count);
    fill_forward(c.headings, c.results[LENGTH], count, turtle->heading);
    measure_bends(&c, count);
    fill_forward(c.ups, c.bent, count, turtle->up);
    for (size_t i = 0; i < count && !turtle->is_determined; i++) {
        turtle->moves += c.results[LENGTH][i] != 0;
        turtle->is_determined = turtle->moves > 1 && c.bent[i] != 0;
    }
    if (!outputs)
        return;
    measure_rolls(&c, count);
    columns->scatter(outputs, 3, first, count, (void *[]){c.results[ROLL], c.results[BEND], c.results[LENGTH]});
}

const bale_chain_kernels BALE_BUILD_NAME(bale_chain_kernels) = {follow};

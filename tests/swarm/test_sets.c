/* Sets, meshes and the index. An argument sets how many bounces the last test makes, in all. */
#include "sample_data.h"
#include "support.h"

#include "simd/stream.h"

static trial run_with(const char *text, bale_model_data data, bale_swarm_options options, int64_t steps)
{
    trial t = {0};
    assert_ok(bale_model_compile_with(text, "m", &data, 1, &t.model));
    assert_ok(bale_swarm_create(t.model, &options, &t.swarm));
    assert_ok(bale_swarm_step(t.swarm, steps));
    return t;
}

static bale_table table_of(size_t rows, size_t count, size_t room, const double *values, bale_table_column *columns)
{
    static const char *const names[] = {"x", "y", "z", "radius", "axis_x", "axis_y", "axis_z"};
    for (size_t k = 0; k < count; k++)
        columns[k] = (bale_table_column){names[k], values + k * room};
    return (bale_table){NULL, rows, columns, .column_count = count};
}

static void assert_same_places(trial a, trial b)
{
    double *x = trial_read(a, "position");
    double *y = trial_read(b, "position");
    assert_memory_equal(x, y, 3 * bale_swarm_size(a.swarm) * sizeof *x);
    free(x);
    free(y);
    trial_free(b);
}

/* A few obstacles are tried in turn, and many through an index. Far ones make the many. */
static void the_index_changes_no_bit(void **state)
{
    (void)state;
    enum { FEW = 10, MANY = 200 };
    static char text[MANY * 160];
    static double values[4][MANY];
    static const char room[] = "wall box(vec(-3, -3, -3), vec(3, 3, 3)) bounce\nstart { goto vec(3, 3, 3) }\n"
                               "step { face random_direction(); fd 9 * uniform(0, 1) ^ 6 }\n";
    char *end = stpcpy(text, room);
    char *end_of_few = end;
    for (size_t i = 0; i < MANY; i++) {
        for (size_t k = 0; k < 4; k++)
            values[k][i] = floor(256 * bale_fine_unit(bale_branch_key(k, i))) / (k < 3 ? 80 : 256) +
                           (k < 3 ? (i < FEW ? -1.75 : 5) : 0.125);
        end += sprintf(end, "obstacle sphere(vec(%.17g, %.17g, %.17g), %.17g) bounce\n", values[0][i], values[1][i],
                       values[2][i], values[3][i]);
        end_of_few = i < FEW ? end : end_of_few;
    }
    char *few = strndup(text, (size_t)(end_of_few - text));
    char *as_set = bale_format("%sobstacle spheres(\"s\") bounce", room);
    bale_table_column columns[4];
    EACH_BACKEND (backend, BALE_BACKEND_PORTABLE)
        EACH_PRECISION (precision) {
            const bale_swarm_options options = options_for(backend, precision, (int64_t)rounds(300));
            const trial plain = trial_run(few, options, 100);
            assert_same_places(plain, trial_run(text, options, 100));
            for (size_t rows = FEW; rows <= MANY; rows += MANY - FEW) {
                const bale_table table = table_of(rows, 4, MANY, *values, columns);
                assert_same_places(plain, run_with(as_set, (bale_model_data){"s", .table = &table}, options, 100));
            }
            trial_free(plain);
        }
    free(few);
    free(as_set);
}

static void assert_mean(trial t, size_t index, double wanted)
{
    const bale_statistic s = trial_statistic(t, index);
    if (!(fabs(*s.mean - wanted) <= 4 * *s.standard_error))
        fail_msg("%s is %g, and not %g", s.name, *s.mean, wanted);
}

/* Two unit balls 1 apart share a lens of 5 pi / 12, which must be neither counted twice nor a barrier. */
static void overlapping_members_are_one_room(void **state)
{
    (void)state;
    bale_table_column columns[4];
    const bale_table table = table_of(2, 4, 2, (const double[]){0, 1, 0, 0, 0, 0, 1, 1}, columns);
    EACH_BACKEND (backend, BALE_BACKEND_REFERENCE) {
        const trial t =
            run_with("shape s = spheres(\"s\")\nwall s bounce { hits += hit_index }\nvar hits = 0\n"
                     "start { goto random_point(free) }\nvar side = pos.x > 0.5\n"
                     "mean lens = length(pos) < 1 and distance(pos, vec(1, 0, 0)) < 1\n"
                     "mean crossed = side != (pos.x > 0.5)\nmean within = inside(s, pos)\nmean hit = hits > 0\n"
                     "step { move random_direction() }",
                     (bale_model_data){"s", .table = &table}, options_for(backend, BALE_F64, 4000), 0);
        assert_mean(t, 0, 5.0 / 27);
        assert_ok(bale_swarm_step(t.swarm, 30));
        assert_mean(t, 0, 5.0 / 27);
        assert_mean(t, 1, 0.5);
        assert_mean(t, 2, 1);
        assert_true(*trial_statistic(t, 3).mean > 0.9);
        trial_free(t);
    }
}

/* The second body is an image of the first, which the file has written out. */
static void a_periodic_mesh_has_images(void **state)
{
    (void)state;
    const bale_mesh cubes[] = {cube_mesh(0.5, (const double[]){0, 0.5, 2}),
                               cube_mesh(0.5, (const double[]){4, 0.5, 2})};
    double vertices[2][72][3];
    uint32_t triangles[144];
    for (uint32_t i = 0; i < 144; i++) {
        memcpy(vertices[i / 72][i % 72], cubes[i / 72].vertices + 3 * (size_t)(i % 72), sizeof **vertices);
        triangles[i] = i;
    }
    const bale_mesh both = {**vertices, 144, triangles, 48};
    EACH_BACKEND (backend, BALE_BACKEND_REFERENCE) {
        const trial t =
            run_with("shape cell = box(vec(0, 0, 0), vec(4, 4, 4))\nshape m = mesh(\"m\")\nwall cell wrap\n"
                     "wall m pass { if uniform(0, 1) < 0.5 { bounce } else { within = not within; halted = mod(id, 2); "
                     "if halted { halt } } }\n"
                     "start { goto random_point(cell) }\nvar within = inside(m, pos)\n"
                     "mean share = within\nmean known = within == inside(m, pos) where not halted\nvar halted = "
                     "0\nstep { halted = 0; move 2 * random_direction() }",
                     (bale_model_data){"m", .mesh = &both}, options_for(backend, BALE_F64, (int64_t)rounds(2400)), 12);
        assert_mean(t, 0, 1.0 / 8);
        assert_mean(t, 1, 1);
        trial_free(t);
    }
    for (size_t i = 0; i < 72; i++)
        for (size_t k = 0; k < 3; k++)
            vertices[1][i][k] = vertices[0][i][k] + 1;
    bale_model *model = NULL;
    assert_ok(
        bale_model_compile_with("wall mesh(\"m\") bounce", "m", &(bale_model_data){"m", .mesh = &both}, 1, &model));
    assert_fails(bale_swarm_create(model, NULL, &(bale_swarm *){0}), BALE_EMODEL, "m crosses itself: triangle");
    bale_model_free(model);
    free_mesh(cubes[0]);
    free_mesh(cubes[1]);
}

#define LARGEST "max(max(abs(p.x), abs(p.y)), abs(p.z))"
#define CELL "wall box(c - vec(2, 2, 2), c + vec(2, 2, 2)) wrap\n"
#define ROOM "wall box(c - vec(1.5, 1.5, 1.5), c + vec(1.5, 1.5, 1.5)) bounce\n"
#define FROM_CORNER "vec(1 - abs(1 - abs(p.x)), 1 - abs(1 - abs(p.y)), 1 - abs(1 - abs(p.z)))"

enum { BALL, CUBE, SLIVERS, SPHERES, CYLINDERS };

/* As in test_soak.c. The members of a set lie on a lattice, and touch. A ball's facets lie within 0.04 of its sphere.
 */
static const struct {
    int shape;
    const char *walls, *start, *excess;
} rooms[] = {
    {CUBE, "wall s", "vec(0, 0, 0)", LARGEST " - 1"},
    {SLIVERS, "wall s", "vec(0.5, 0.5, mod(id, 2) / 2)", LARGEST " - 1"},
    {SLIVERS, ROOM "obstacle s", "vec(1.25, 1.25, 1.25)", "1 - " LARGEST},
    {BALL, "wall s", "vec(0, 0, 0)", "length(p) - 1"},
    {BALL, ROOM "obstacle s", "vec(1.25, 0, 0)", "0.96 - length(p)"},
    {SPHERES, CELL "obstacle s", "vec(1, 1, 1)", "1 - length(" FROM_CORNER ")"},
    {SPHERES, CELL "wall s", "vec(1.5, 1.75, 0)", "length(" FROM_CORNER ") - 1"},
    {CYLINDERS, CELL "obstacle s", "vec(1, 1, 0)", "1 - length(cross(" FROM_CORNER ", vec(0, 0, 1)))"},
};

static const char *const responses[] = {"bounce { hits += 1 }", "pass { hits += 1; bounce }"};

static const struct {
    bale_precision precision;
    double offset, share;
} origins[] = {{BALE_F32, 0, 0.25}, {BALE_F32, 37.3, 0.15},  {BALE_F32, 1000, 0.1},
               {BALE_F64, 0, 0.25}, {BALE_F64, 5.4e6, 0.15}, {BALE_F64, 1.5e11, 0.1}};

static double bounces_wanted = 1e6;

static trial start_soak(const char *text, int shape, const double centre[3], bale_swarm_options options)
{
    if (shape <= SLIVERS) {
        const bale_mesh mesh = shape == BALL ? ball_mesh(7, centre) : cube_mesh(shape == CUBE ? 1 : 1e-7, centre);
        const trial t = run_with(text, (bale_model_data){"s", .mesh = &mesh}, options, 0);
        free_mesh(mesh);
        return t;
    }
    double values[4][8];
    for (size_t i = 0; i < 32; i++)
        values[i / 8][i % 8] = i < 24 ? centre[i / 8] + 2.0 * (double)(i % 8 >> i / 8 & 1) : 1;
    bale_table_column columns[4];
    const bale_table table = table_of(shape == SPHERES ? 8 : 4, 4, 8, *values, columns);
    return run_with(text, (bale_model_data){"s", .table = &table}, options, 0);
}

/* Half the turtles run along axes and diagonals, which lead to vertices and along edges. */
static double soak(size_t room, const char *response, bale_precision precision, double offset, double wanted)
{
    static const char *const makers[] = {"mesh", "mesh", "mesh", "spheres", "cylinders"};
    const double centre[] = {offset, -0.3 * offset, 0.7 * offset};
    char *text =
        bale_format("param c = %.17g * vec(1, -0.3, 0.7)\nshape s = %s(\"s\")\nvar hits = 0\nvar worst = 0\n%s %s\n"
                    "mean bounces = hits\nmean lost = not (worst < %g)\nstart { goto c + %s }\n"
                    "step {\n  let way = random_direction()\n"
                    "  face select(mod(id + floor(step / 4), 2), way, vec(round(way.x), round(way.y), round(way.z)))\n"
                    "  if mod(id, 5) { fd 8 * uniform(0, 1) ^ 3 } else { move floor(uniform(0, 4)) * heading }\n"
                    "  let p = pos - c\n  worst = max(%s, worst) + 0 * p.x\n}\n",
                    offset, makers[rooms[room].shape], rooms[room].walls, response,
                    (precision == BALE_F32 ? 2e-6 : 4e-15) * (2 + offset), rooms[room].start, rooms[room].excess);
    bale_swarm_options options =
        options_for(BALE_BACKEND_AUTO, precision, (int64_t)rounds(bounces_wanted > 1e7 ? 4096 : 512));
    options.threads = 0;
    const trial t = start_soak(text, rooms[room].shape, centre, options);
    const double bounces = trial_bounce(t, options, wanted, text);
    /* One that runs exactly into the point where two members touch may get no further. */
    if (rooms[room].shape <= SLIVERS && bale_swarm_capped_moves(t.swarm) > 0)
        fail_msg("%g moves were cut short in %s from\n%s", (double)bale_swarm_capped_moves(t.swarm),
                 bale_precision_name(precision), text);
    trial_free(t);
    free(text);
    return bounces;
}

static void no_turtle_is_lost(void **state)
{
    (void)state;
    const size_t kinds = BALE_COUNT_OF(rooms) * BALE_COUNT_OF(responses);
    double bounces = 0;
    for (size_t kind = 0; kind < kinds; kind++)
        for (size_t i = 0; i < BALE_COUNT_OF(origins); i++)
            bounces += soak(kind / BALE_COUNT_OF(responses), responses[kind % BALE_COUNT_OF(responses)],
                            origins[i].precision, origins[i].offset, origins[i].share * bounces_wanted / (double)kinds);
    print_message("%.3g bounces\n", bounces);
}

int main(int argc, char **argv)
{
    bounces_wanted = argc > 1 ? strtod(argv[1], NULL) : (double)rounds((uint64_t)bounces_wanted);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_index_changes_no_bit), cmocka_unit_test(overlapping_members_are_one_room),
        cmocka_unit_test(a_periodic_mesh_has_images), cmocka_unit_test(no_turtle_is_lost)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

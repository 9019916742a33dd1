/* Bounces in awkward rooms, with every turtle checked after every move. An argument sets how many bounces, in all. */
#include "support.h"

#define DIAMOND \
    "hull(c + vec(1, 0, 0), c - vec(1, 0, 0), c + vec(0, 1, 0), c - vec(0, 1, 0), c + vec(0, 0, 1), c - vec(0, 0, 1))"
#define SUM_OF_SIZES "(abs(p.x) + abs(p.y) + abs(p.z))"
#define LARGEST "max(max(abs(p.x), abs(p.y)), abs(p.z))"
#define FROM_AXIS "length(p - project(p, vec(1, 2, 2)))"
#define HIT " %1$s\n"

/* The rooms are about c, and p is the position from there. `excess` is how far a turtle is out of its room. Turtles
 * start on its `rim`, but `within` it if its surfaces have two sides. */
static const struct {
    const char *walls, *rim, *within, *excess;
} rooms[] = {
    {"wall box(c - vec(1, 1, 1), c + vec(1, 1, 1))" HIT, "vec(1, 1, mod(id, 3) - 1)", "vec(0, 0, 0)", LARGEST " - 1"},
    {"wall sphere(c, 1)" HIT, "random_direction()", "0.9 * random_direction()", "length(p) - 1"},
    {"wall " DIAMOND HIT, "vec(mod(id, 2), 0, 0)", "vec(0, 0, 0)", SUM_OF_SIZES " - 1"},
    {"wall cylinder(c, vec(1, 2, 2), 1)" HIT "wall plane(c - vec(1, 0, 0), vec(1, 0, 0))" HIT
     "wall plane(c + vec(1, 0, 0), vec(-1, 0, 0))" HIT,
     "vec(0, 1, -1) / sqrt(2)", "vec(0, 0, 0)", "max(" FROM_AXIS " - 1, abs(p.x) - 1)"},
    /* A wedge of 6 degrees. */
    {"wall plane(c, vec(1, 20, 0))" HIT "wall plane(c, vec(1, -20, 0))" HIT "wall sphere(c, 1)" HIT, "vec(0, 0, 0)",
     "vec(0.75, 0, 0)", "max(abs(p.y) - p.x / 20, length(p) - 1)"},
    /* Each obstacle touches the wall, which makes cusps. */
    {"wall sphere(c, 1)" HIT "obstacle " DIAMOND HIT, "vec(1, 1, 1) / 3", "vec(1, 1, 1) / 2",
     "max(length(p) - 1, 1 - " SUM_OF_SIZES ")"},
    {"wall box(c - vec(1, 1, 1), c + vec(1, 1, 1))" HIT "obstacle sphere(c, 1)" HIT, "random_direction()",
     "vec(3, 3, 3) / 4", "max(" LARGEST " - 1, 1 - length(p))"},
    {"wall sphere(c, 2)" HIT "obstacle cylinder(c, vec(1, 2, 2), 1)" HIT
     "obstacle box(c - vec(1, 1, 1), c + vec(1, 1, 1))" HIT,
     "vec(0, 1, -1)", "vec(0, 1.25, -1.25)", "max(length(p) - 2, 1 - min(" FROM_AXIS ", " LARGEST "))"},
    /* A thin sheet, which nothing may go through. */
    {"wall sphere(c, 1)" HIT "obstacle box(c - vec(1e-4, 2, 2), c + vec(0, 2, 2))" HIT, "vec(0, 0, 0)",
     "vec(0.5, 0, 0)", "max(length(p) - 1, -p.x)"},
    /* A ball across three wrapping faces. */
    {"wall box(c - vec(1, 1, 1), c + vec(1, 1, 1)) wrap\nobstacle sphere(c + vec(1, 1, 1), 0.9)" HIT, "vec(0.1, 1, 1)",
     "vec(0, 0, 0)", "max(" LARGEST " - 1, 0.9 - length(vec(1 - abs(p.x), 1 - abs(p.y), 1 - abs(p.z))))"},
};

/* A block that turns the heading steers only what goes by the heading. */
static const struct {
    const char *hit, *other_move;
} responses[] = {
    {"bounce { hits = hits + 1 }", "move floor(uniform(0, 4)) * heading"},
    {"pass { hits = hits + 1; bounce }", "move floor(uniform(0, 4)) * heading"},
    {"pass { hits = hits + 1; face bounce(heading, hit_normal) }", "fd floor(uniform(0, 4))"},
};

static const struct {
    bale_precision precision;
    double offset, share;
} origins[] = {{BALE_F32, 0, 0.3},   {BALE_F32, 37.3, 0.2},  {BALE_F32, 1000, 0.15},
               {BALE_F64, 3.1, 0.2}, {BALE_F64, 5.4e6, 0.1}, {BALE_F64, 1.5e11, 0.05}};

static double bounces_wanted = 2e6;

/* Half the turtles run along axes and diagonals, which lead into corners and along faces. */
static double soak(size_t room, size_t response, bale_precision precision, double offset, double wanted)
{
    char walls[1000];
    char text[2000];
    snprintf(walls, sizeof walls, rooms[room].walls, responses[response].hit);
    snprintf(text, sizeof text,
             "param c = %g * vec(1, -0.3, 0.7)\nvar hits = 0\nvar worst = 0\n%s"
             "mean bounces = hits\nmean lost = not (worst < %g)\nstart { goto c + %s }\n"
             "step {\n  let way = random_direction()\n"
             "  face select(mod(id + floor(step / 4), 2), way, vec(floor(way.x + 0.5), floor(way.y + 0.5), floor(way.z "
             "+ 0.5)))\n"
             "  if mod(id, 5) { fd 8 * uniform(0, 1) ^ 3 } else { %s }\n"
             "  let p = pos - c\n  worst = max(%s, worst) + 0 * p.x\n}\n",
             offset, walls, (precision == BALE_F32 ? 1e-6 : 2e-15) * (2 + offset),
             response ? rooms[room].within : rooms[room].rim, responses[response].other_move, rooms[room].excess);
    bale_swarm_options options =
        options_for(BALE_BACKEND_AUTO, precision, (int64_t)rounds(bounces_wanted > 1e7 ? 4096 : 512));
    options.threads = 0;
    const trial t = trial_run(text, options, 0);
    const double bounces = trial_bounce(t, options, wanted, text);
    assert_int_equal(bale_swarm_capped_moves(t.swarm), 0);
    trial_free(t);
    return bounces;
}

static void no_turtle_is_lost(void **state)
{
    (void)state;
    const size_t kinds = BALE_COUNT_OF(rooms) * BALE_COUNT_OF(responses);
    double bounces = 0;
    for (size_t kind = 0; kind < kinds; kind++)
        for (size_t i = 0; i < BALE_COUNT_OF(origins); i++)
            bounces += soak(kind / BALE_COUNT_OF(responses), kind % BALE_COUNT_OF(responses), origins[i].precision,
                            origins[i].offset, origins[i].share * bounces_wanted / (double)kinds);
    print_message("%.3g bounces\n", bounces);
}

int main(int argc, char **argv)
{
    bounces_wanted = argc > 1 ? strtod(argv[1], NULL) : (double)rounds((uint64_t)bounces_wanted);
    const struct CMUnitTest tests[] = {cmocka_unit_test(no_turtle_is_lost)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

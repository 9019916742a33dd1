/* Bounces in awkward rooms, with every turtle checked after every move. An argument sets how many bounces, in all. */
#include "support.h"

#define DIAMOND \
    "hull(c + vec(1, 0, 0), c - vec(1, 0, 0), c + vec(0, 1, 0), c - vec(0, 1, 0), c + vec(0, 0, 1), c - vec(0, 0, 1))"
#define SUM_OF_SIZES "(abs(p.x) + abs(p.y) + abs(p.z))"
#define LARGEST "max(max(abs(p.x), abs(p.y)), abs(p.z))"
#define FROM_AXIS "length(p - project(p, vec(1, 2, 2)))"
#define HIT " bounce { hits = hits + 1 }\n"

/* The rooms are about c, and p is the position from there. `excess` is how far a turtle is out of its room. */
static const struct {
    const char *walls, *start, *excess;
} rooms[] = {
    {"wall box(c - vec(1, 1, 1), c + vec(1, 1, 1))" HIT, "vec(1, 1, mod(id, 3) - 1)", LARGEST " - 1"},
    {"wall sphere(c, 1)" HIT, "random_direction()", "length(p) - 1"},
    {"wall " DIAMOND HIT, "vec(mod(id, 2), 0, 0)", SUM_OF_SIZES " - 1"},
    {"wall cylinder(c, vec(1, 2, 2), 1)" HIT "wall plane(c - vec(1, 0, 0), vec(1, 0, 0))" HIT
     "wall plane(c + vec(1, 0, 0), vec(-1, 0, 0))" HIT,
     "vec(0, 1, -1) / sqrt(2)", "max(" FROM_AXIS " - 1, abs(p.x) - 1)"},
    /* A wedge of 6 degrees. */
    {"wall plane(c, vec(1, 20, 0))" HIT "wall plane(c, vec(1, -20, 0))" HIT "wall sphere(c, 1)" HIT, "vec(0, 0, 0)",
     "max(abs(p.y) - p.x / 20, length(p) - 1)"},
    /* Each obstacle touches the wall, which makes cusps. */
    {"wall sphere(c, 1)" HIT "obstacle " DIAMOND HIT, "vec(1, 1, 1) / 3", "max(length(p) - 1, 1 - " SUM_OF_SIZES ")"},
    {"wall box(c - vec(1, 1, 1), c + vec(1, 1, 1))" HIT "obstacle sphere(c, 1)" HIT, "random_direction()",
     "max(" LARGEST " - 1, 1 - length(p))"},
    {"wall sphere(c, 2)" HIT "obstacle cylinder(c, vec(1, 2, 2), 1)" HIT
     "obstacle box(c - vec(1, 1, 1), c + vec(1, 1, 1))" HIT,
     "vec(0, 1, -1)", "max(length(p) - 2, 1 - min(" FROM_AXIS ", " LARGEST "))"},
    /* A thin sheet, which nothing may go through. */
    {"wall sphere(c, 1)" HIT "obstacle box(c - vec(1e-4, 2, 2), c + vec(0, 2, 2))" HIT, "vec(0, 0, 0)",
     "max(length(p) - 1, -p.x)"},
};

static double bounces_wanted = 2e6;

/* Half the turtles run along axes and diagonals, which lead into corners and along faces. */
static double soak(size_t room, bale_precision precision, double offset, double wanted)
{
    char text[2000];
    snprintf(text, sizeof text,
             "param c = %g * vec(1, -0.3, 0.7)\nvar hits = 0\nvar worst = 0\n%s"
             "mean bounces = hits\nmean lost = not (worst < %g)\nstart { goto c + %s }\n"
             "step {\n  let way = random_direction()\n"
             "  face select(mod(id + floor(step / 4), 2), way, vec(floor(way.x + 0.5), floor(way.y + 0.5), floor(way.z "
             "+ 0.5)))\n"
             "  if mod(id, 5) { fd 8 * uniform(0, 1) ^ 3 } else { move floor(uniform(0, 4)) * heading }\n"
             "  let p = pos - c\n  worst = max(%s, worst) + 0 * p.x\n}\n",
             offset, rooms[room].walls, (precision == BALE_F32 ? 1e-6 : 2e-15) * (2 + offset), rooms[room].start,
             rooms[room].excess);
    enum { STEPS = 8 };
    bale_swarm_options options = options_for(BALE_BACKEND_AUTO, precision, (int64_t)rounds(4096));
    options.threads = 0;
    const trial t = trial_run(text, options, 0);
    double bounces = 0;
    while (bounces < wanted) {
        assert_ok(bale_swarm_step(t.swarm, STEPS));
        bounces = (double)options.turtles * trial_statistic(t, 0).mean[0];
    }
    const double lost = (double)options.turtles * trial_statistic(t, 1).mean[0];
    if (lost > 0)
        fail_msg("%g turtles were lost in %s from\n%s", lost, bale_precision_name(precision), text);
    assert_int_equal(bale_swarm_capped_moves(t.swarm), 0);
    trial_free(t);
    return bounces;
}

static void no_turtle_is_lost(void **state)
{
    (void)state;
    const size_t room_count = BALE_COUNT_OF(rooms);
    const double share = bounces_wanted / (double)room_count;
    double bounces = 0;
    for (size_t room = 0; room < room_count; room++)
        bounces += soak(room, BALE_F32, 0, 0.5 * share) + soak(room, BALE_F32, 37.3, 0.3 * share) +
                   soak(room, BALE_F64, 3.1, 0.2 * share);
    print_message("%.3g bounces\n", bounces);
}

int main(int argc, char **argv)
{
    bounces_wanted = argc > 1 ? strtod(argv[1], NULL) : (double)rounds((uint64_t)bounces_wanted);
    const struct CMUnitTest tests[] = {cmocka_unit_test(no_turtle_is_lost)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

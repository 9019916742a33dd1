/* Walls and obstacles, on every back end and the reference. */
#include "support.h"

#define CUBE "box(vec(-1, -1, -1), vec(1, 1, 1))"
#define BALL "sphere(vec(0, 0, 0), 1)"
#define PIPE "cylinder(vec(0, 0, 7), vec(0, 0, -3), 1)"
#define DIAMOND \
    "hull(vec(1, 0, 0), vec(-1, 0, 0), vec(0, 1, 0), vec(0, -1, 0), vec(0, 0, 1), vec(0, 0, -1), vec(0, 0, 0))"
#define AT_X1 "plane(vec(1, 5, 5), vec(-2, 0, 0))"
#define FROM_AFAR "\nstart { goto vec(-3, 0.6, 0) }\n"
#define ROOT_HALF 0.70710678118654752

static void each_shape_is_hit_at_its_surface(void **state)
{
    (void)state;
    static const known_answer answers[] = {
        {"wall " AT_X1 " stop\nstep { lt 45; fd 9 }", 1, 2, "position", {1, 1, 0}, false},
        {"wall " CUBE " stop\nstep { move vec(1, -4, 2) }", 1, 1, "position", {0.25, -1, 0.5}, false},
        {"wall " BALL " stop\nstart { goto vec(0, 0.6, 0) }\nstep { bk 9 }", 1, 1, "position", {-0.8, 0.6, 0}, false},
        {"wall " PIPE " stop\nstep { move vec(3, 4, 10) }", 1, 1, "position", {0.6, 0.8, 2}, false},
        {"wall " DIAMOND " stop\nstep { move vec(1, 1, 2) }", 1, 1, "position", {0.25, 0.25, 0.5}, false},
        {"obstacle plane(vec(1, 0, 0), vec(1, 0, 0)) stop\nstep { fd 9 }", 1, 1, "position", {1, 0, 0}, true},
        {"obstacle " CUBE " stop" FROM_AFAR "step { fd 9 }", 1, 1, "position", {-1, 0.6, 0}, false},
        {"obstacle " BALL " stop" FROM_AFAR "step { fd 9 }", 1, 1, "position", {-0.8, 0.6, 0}, false},
        {"obstacle " PIPE " stop" FROM_AFAR "step { move vec(9, 0, 9) }", 1, 1, "position", {-0.8, 0.6, 2.2}, false},
        {"obstacle " DIAMOND " stop" FROM_AFAR "step { fd 9 }", 1, 1, "position", {-0.4, 0.6, 0}, false},
        {"obstacle " BALL " stop\nstart { goto vec(-1e5, 0, 0) }\nstep { fd 1e6 }", 1, 1, "position", {-1, 0, 0}, true},
        {"wall " BALL " stop\nstep { fd 1 / 0 }", 1, 1, "position", {1, 0, 0}, true},
        {"wall " CUBE " stop\nstep { fd 1e30 }", 1, 1, "travelled", {1}, true},
        {"obstacle " BALL " stop\nobstacle box(vec(-2, 0, -1), vec(-1.5, 1, 1)) stop" FROM_AFAR "step { fd 9 }",
         1,
         1,
         "travelled",
         {1},
         true},
    };
    check_known_answers(answers, BALE_COUNT_OF(answers));
}

static void a_bounce_mirrors_the_move_and_the_frame(void **state)
{
    (void)state;
    static const known_answer answers[] = {
        {"wall " CUBE " bounce\nstep { fd 1000.25 }", 1, 1, "position", {0.25, 0, 0}, true},
        {"wall " CUBE " bounce\nstep { fd 1000.25 }", 1, 1, "travelled", {1000.25}, true},
        {"wall " CUBE " bounce\nstep { bk 1.5 }", 1, 1, "heading", {-1, 0, 0}, true},
        {"wall " CUBE " bounce\nstep { bk 1.5 }", 1, 2, "position", {1, 0, 0}, true},
        {"wall " CUBE " bounce\nstep { ut 90; fd 2 }", 1, 1, "left", {0, -1, 0}, true},
        {"wall " CUBE " bounce\nstep { move vec(0, 0, 1.5) }", 1, 1, "up", {0, 0, -1}, true},
        {"wall " CUBE " bounce\nstep { fd 1.5; lt 90 }", 1, 2, "position", {0.5, -0.5, 0}, true},
        {"wall " CUBE " bounce\nstep { move vec(1.5, 1.5, -1.5) }", 1, 1, "position", {0.5, 0.5, -0.5}, false},
        {"obstacle " BALL " bounce" FROM_AFAR "step { fd 3.2 }", 1, 1, "position", {-1.08, 1.56, 0}, false},
        {"obstacle " DIAMOND
         " bounce\nstart { goto vec(-3, 0, 0) }\nvar r = 0\nstep { fd 5; r = distance(pos, vec(-1, 0, 0)) }",
         1,
         1,
         "r",
         {3},
         false},
        /* A square orbit. */
        {"wall " BALL " bounce\nstart { goto vec(0, -1, 0); lt 45 }\nstep { fd 2.5 * sqrt(2) }",
         1,
         1,
         "position",
         {-0.5, 0.5, 0},
         false},
        {"turns compass\nwall " CUBE " bounce\nstep { ut 45; move vec(0, 0, 2) }",
         1,
         1,
         "up",
         {ROOT_HALF, 0, ROOT_HALF},
         false},
        {"wall box(vec(-1, -1, 0), vec(1, 1, 0)) bounce\nvar z = 0\nstep { lt 37; fd 5; z = z + abs(pos.z) }",
         1,
         50,
         "z",
         {0},
         true},
    };
    check_known_answers(answers, BALE_COUNT_OF(answers));
}

static void a_turtle_on_a_wall_hits_it_only_going_in(void **state)
{
    (void)state;
    static const known_answer answers[] = {
        {"wall " AT_X1 " stop\nstart { goto vec(1, 0, 0); lt 90 * id }\nstep { fd 1 }",
         3,
         1,
         "stopped",
         {1, 0, 0},
         true},
        {"wall " AT_X1 " stop\nstart { goto vec(1, 0, 0) }\nstep { fd 0 }", 1, 1, "stopped", {0}, true},
        {"wall " AT_X1 " stop\nstep { fd 0.5 }", 1, 2, "stopped", {1}, true},
        {"obstacle " CUBE " stop\nstart { goto vec(-1, 0, 0); lt 90 * id }\nstep { fd 3 }",
         3,
         1,
         "stopped",
         {1, 0, 0},
         true},
        {"obstacle " CUBE " stop\nstart { goto vec(-2, 1, 0) }\nstep { fd 4 }", 1, 1, "position", {2, 1, 0}, true},
        {"obstacle " BALL " stop\nstart { goto vec(-1, 0, 0); lt 90 * id }\nstep { fd 3 }",
         3,
         1,
         "stopped",
         {1, 0, 0},
         true},
        {"wall " PIPE " bounce\nstart { goto vec(1, 0, 0); ut 90 }\nstep { fd 3 }", 1, 1, "position", {1, 0, 3}, true},
        {"wall " CUBE " stop\nstep { goto vec(5, 0, 0) }", 1, 1, "position", {5, 0, 0}, true},
        {"obstacle " BALL " stop\nstart { fd 2 }", 1, 0, "position", {2, 0, 0}, true},
    };
    check_known_answers(answers, BALE_COUNT_OF(answers));
}

static void obstacles_have_no_gaps(void **state)
{
    (void)state;
    static const known_answer answers[] = {
        {"obstacle box(vec(1, -1, -1), vec(2, 0, 1)) bounce\nobstacle box(vec(1, 0, -1), vec(2, 1, 1)) bounce\nstep { "
         "fd 5 }",
         1,
         1,
         "position",
         {-3, 0, 0},
         true},
        {"wall box(vec(-9, -9, 0), vec(9, 9, 0)) bounce\nobstacle box(vec(1, -1, 0), vec(2, 1, 0)) bounce\nstep { fd 5 "
         "}",
         1,
         1,
         "position",
         {-3, 0, 0},
         true},
        {"obstacle box(vec(0, -1, -1), vec(1e-9, 1, 1)) bounce\nstart { goto vec(-20, 0, 0) }\nstep { fd 50 }",
         1,
         1,
         "position",
         {-30, 0, 0},
         true},
        {"wall " AT_X1 " bounce { lt 135 }\nstep { move vec(2, 0, 0) }",
         1,
         1,
         "heading",
         {-ROOT_HALF, ROOT_HALF, 0},
         false},
        {"wall " CUBE " wrap { lt 180 }\nstep { fd 1.5 }", 1, 1, "position", {0.5, 0, 0}, true},
    };
    check_known_answers(answers, BALE_COUNT_OF(answers));
}

static void rounding_adds_up_to_no_leak(void **state)
{
    (void)state;
    static const char *const models[] = {
        "wall cylinder(vec(0, 0, 0), vec(1, 2, 3), 1) bounce\nmean lost = length(pos - project(pos, vec(1, 2, 3))) > "
        "1.001\n"
        "start { face vec(1, 2, 3); roll uniform(0, 360); goto left }\nstep { fd 0.01 }",
        "shape s = plane(vec(0, 0, 0), -vec(1, 2, 3))\nobstacle s bounce\nmean lost = signed_distance(s, pos) > 0.001\n"
        "start { face cross(random_direction(), vec(1, 2, 3)) }\nstep { move 0.01 * heading }",
        /* In two dimensions, in the plane of the obstacle's floor. */
        "wall box(vec(0, 0, 0), vec(1, 1, 0)) bounce\nobstacle box(vec(0.3, 0, 0), vec(0.7, 1, 1)) bounce\nmean lost = "
        "pos.x > 0.3001\n"
        "step { lt 90 * floor(uniform(0, 4)); fd 0.1 }",
        /* The pipe touches the box, which must wrap only along it. */
        "wall " CUBE " wrap\nwall " PIPE
        " bounce\nmean lost = abs(unwrapped.x) + abs(unwrapped.y) > 1.5\nstep { face random_direction(); fd 1 }"};
    for (size_t i = 0; i < BALE_COUNT_OF(models); i++) {
        const trial t =
            trial_run(models[i], options_for(BALE_BACKEND_AUTO, BALE_F32, (int64_t)rounds(128)), i < 2 ? 30000 : 3000);
        assert_true(trial_statistic(t, 0).mean[0] == 0);
        assert_int_equal(bale_swarm_capped_moves(t.swarm), 0);
        trial_free(t);
    }
}

static void wrapping_keeps_the_whole_way(void **state)
{
    (void)state;
    static const known_answer answers[] = {
        {"wall " CUBE " wrap\nstep { move vec(3.5, -2.25, 0) }", 1, 3, "position", {0.5, -0.75, 0}, false},
        {"wall " CUBE " wrap\nvar u = pos\nstep { move vec(3.5, -2.25, 0); u = unwrapped }",
         1,
         3,
         "u",
         {10.5, -6.75, 0},
         false},
        {"wall " CUBE " wrap\nstep { fd 2 * id - 1 }", 2, 1, "position", {-1, 0, 0, -1, 0, 0}, true},
        {"wall " CUBE " wrap\nstep { fd 2 * id - 1 }", 2, 1, "unwrapped", {-1, 0, 0, 1, 0, 0}, true},
        {"var n = 0\nwall " CUBE " wrap\nwall plane(vec(0.5, 0, 0), vec(1, 0, 0)) pass { n = n + 1 }\nstep { fd 6 }",
         1,
         1,
         "n",
         {3},
         true},
    };
    check_known_answers(answers, BALE_COUNT_OF(answers));
}

static void a_block_runs_at_the_hit_before_the_action(void **state)
{
    (void)state;
    static const known_answer answers[] = {
        {"var v = pos\nwall " BALL " bounce { v = pos + 10 * hit_normal + 100 * heading }\nstep { fd 2 }",
         1,
         1,
         "v",
         {91, 0, 0},
         true},
        {"var v = pos\nobstacle " BALL " stop { v = hit_normal }" FROM_AFAR "step { fd 9 }",
         1,
         1,
         "v",
         {-0.8, 0.6, 0},
         false},
        {"var d = 0\nwall " CUBE " bounce { d = 10 * d + travelled }\nstep { fd 6 }", 1, 1, "d", {135}, true},
        {"var n = 0\nwall " CUBE " bounce { n = n + 1; if n == 2 { stop }; n = n + 0 * n }\nstep { fd 9; n = 7 }",
         1,
         2,
         "n",
         {2},
         true},
        {"var n = 0\nwall " CUBE " bounce { stop; n = 1 }\nstep { fd 9 }", 1, 1, "heading", {1, 0, 0}, true},
        {"wall " AT_X1 " bounce { lt 135 }\nstep { fd 2 }", 1, 1, "position", {1 - ROOT_HALF, ROOT_HALF, 0}, false},
        {"wall " AT_X1 " bounce { lt 45 }\nstep { fd 2 }", 1, 1, "position", {1 - ROOT_HALF, ROOT_HALF, 0}, false},
        {"wall " AT_X1 " bounce { lt 45 }\nstep { move vec(3, 0, 0) }",
         1,
         1,
         "position",
         {1 - 2 * ROOT_HALF, 2 * ROOT_HALF, 0},
         false},
        {"wall " AT_X1 " pass { lt 45 }\nstep { fd 2 }", 1, 1, "position", {1 + ROOT_HALF, ROOT_HALF, 0}, false},
        {"wall " AT_X1 " pass { lt 180 }\nstep { move vec(3, 0, 0) }", 1, 1, "position", {-1, 0, 0}, true},
        {"wall " AT_X1 " pass { roll 45 }\nstep { move vec(2, 2, 0) }", 1, 1, "position", {2, 2, 0}, false},
        /* A var that step 0 has not reached yet is 0. */
        {"var seen = 5\nwall " CUBE " bounce { seen = late }\nstart { fd 2 }\nvar late = 3", 1, 0, "seen", {0}, true},
    };
    check_known_answers(answers, BALE_COUNT_OF(answers));
}

static void a_block_steers_the_rest_of_a_move(void **state)
{
    (void)state;
    static const known_answer answers[] = {
        {"var d = pos\nwall " AT_X1 " pass { d = hit_direction }\nstep { move vec(3, 4, 0) }",
         1,
         1,
         "d",
         {0.6, 0.8, 0},
         false},
        {"var d = pos\nwall " CUBE " stop { d = hit_direction }\nstep { bk 3 }", 1, 1, "d", {-1, 0, 0}, true},
        {"wall " AT_X1 " pass { bounce }\nstep { move vec(3, 4, 0) }", 1, 1, "position", {-1, 4, 0}, false},
        {"wall " AT_X1 " pass { redirect vec(0, 0, 7) }\nstep { move vec(3, 0, 0) }",
         1,
         1,
         "position",
         {1, 0, 2},
         false},
        {"wall " AT_X1 " pass { redirect vec(0, 0, 7) }\nstep { move vec(3, 0, 0) }", 1, 1, "heading", {1, 0, 0}, true},
        {"wall " AT_X1 " pass { halt }\nstep { fd 3; move vec(0, 1, 0) }", 1, 1, "position", {1, 1, 0}, false},
        {"wall " CUBE " bounce { halt }\nstep { fd 3 }", 1, 1, "travelled", {1}, true},
    };
    check_known_answers(answers, BALE_COUNT_OF(answers));
}

#define CELL "wall box(vec(0, 0, 0), vec(4, 4, 4)) wrap\n"

static void rounding_and_wraps_move_no_surface(void **state)
{
    (void)state;
    static const known_answer answers[] = {
        {"wall sphere(vec(0, 0, 0), 5) stop\nstep { goto vec(-1, 100, 0); fd 2 }",
         1,
         1,
         "position",
         {0, 100, 0},
         false},
        {CELL "obstacle sphere(vec(0, 2, 2), 1) stop\nstart { goto vec(2, 2, 2) }\nstep { fd 9 }",
         1,
         1,
         "position",
         {3, 2, 2},
         false},
        {CELL "obstacle box(vec(3, 3, 0), vec(5, 5, 4)) stop\nstart { goto vec(2, 0.5, 2) }\nstep { bk 9 }",
         1,
         1,
         "position",
         {1, 0.5, 2},
         false},
        {CELL "var ok = 0\nstart { goto vec(0.3, 2, 2) }\nstep { bk 0.1; ok = pos.x >= 0 and pos.x < 4 }",
         1,
         3,
         "ok",
         {1},
         true},
        {"param a = 0.1\nobstacle box(vec(1, -1, -1), vec(2, 0.3, 1)) stop\nobstacle box(vec(1, 3 * a, -1), vec(2, 1, "
         "1)) stop\n"
         "start { goto vec(0, 0.3, 0) }\nstep { fd 3 }",
         1,
         1,
         "position",
         {1, 0.3, 0},
         false},
    };
    check_known_answers(answers, BALE_COUNT_OF(answers));
}

static void each_crossing_counts_once(void **state)
{
    (void)state;
    static const char *const shapes[] = {CUBE, BALL, PIPE, DIAMOND, "plane(vec(0.1, 0, 0), vec(1, 2, 3))"};
    static const char *const depths[] = {"1 - max(max(abs(pos.x), abs(pos.y)), abs(pos.z))", "1 - length(pos)",
                                         "1 - pos.x ^ 2 - pos.y ^ 2", "1 - abs(pos.x) - abs(pos.y) - abs(pos.z)",
                                         "signed_distance(skin, pos)"};
    for (size_t i = 0; i < BALE_COUNT_OF(shapes); i++) {
        char text[1000];
        snprintf(text, sizeof text,
                 "shape skin = %s\nwall box(vec(-2, -2, -2), vec(2, 2, 2)) bounce\n"
                 "obstacle skin pass { side = -side; hits = hits + 1; if uniform(0, 1) < 0.3 { side = -side; face "
                 "bounce(heading, hit_normal) } }\n"
                 "start { goto random_point(box(vec(-2, -2, -2), vec(2, 2, 2))) }\nvar side = select(%s > 0, 1, "
                 "-1)\nvar hits = 0\n"
                 "step { face random_direction(); fd exponential(1) }\nmean crossings = hits\nmean wrong = side * (%s) "
                 "< -1e-5",
                 shapes[i], depths[i], depths[i]);
        EACH_PRECISION (precision) {
            const trial t = trial_run(text, options_for(BALE_BACKEND_AUTO, precision, (int64_t)rounds(2000)), 200);
            assert_true(trial_statistic(t, 0).mean[0] > 5);
            assert_true(trial_statistic(t, 1).mean[0] == 0);
            trial_free(t);
        }
    }
}

static void a_grazing_turtle_follows_the_wall(void **state)
{
    (void)state;
    EACH_BACKEND (backend, BALE_BACKEND_REFERENCE) {
        EACH_PRECISION (precision) {
            const trial t = trial_run("wall " BALL " bounce\nstart { goto vec(0, -1, 0) }\nstep { fd 1 }",
                                      options_for(backend, precision, 1), 1);
            double *position = trial_read(t, "position");
            assert_true(fabs(position[0] - sin(1)) < 1e-3 && fabs(position[1] + cos(1)) < 1e-3);
            assert_int_equal(bale_swarm_capped_moves(t.swarm), 0);
            free(position);
            trial_free(t);
        }
    }
}

static void a_move_that_cannot_end_is_counted(void **state)
{
    (void)state;
    static const char *const models[] = {
        "wall box(vec(0, -1, -1), vec(0, 1, 1)) bounce\nstep { fd id }", "wall " CUBE " wrap\nstep { fd 1e30 * id }",
        "var n = 0\nwall " BALL " bounce { n = n + 1 }\nstep { fd select(id, 1 / 0, 0) }"};
    for (size_t i = 0; i < BALE_COUNT_OF(models); i++) {
        EACH_BACKEND (backend, BALE_BACKEND_REFERENCE) {
            const trial t = trial_run(models[i], options_for(backend, BALE_F32, 3), 2);
            double *position = trial_read(t, "position");
            assert_int_equal(bale_swarm_capped_moves(t.swarm), 4);
            assert_true(fabs(position[3]) <= 1);
            free(position);
            trial_free(t);
        }
    }
}

static void a_wall_that_is_not_hit_changes_no_bit(void **state)
{
    (void)state;
    static const char *const steps[] = {"lt uniform(-9, 9); fd 0.01; move 0.01 * random_direction()",
                                        "roll 3; ut id; fd 0.1"};
    static const char *const walls[] = {"", "wall sphere(vec(0, 0, 0), 1e6) stop",
                                        "wall box(vec(-31, -31, -31), vec(31, 31, 31)) bounce { stop }"};
    for (size_t i = 0; i < BALE_COUNT_OF(steps); i++) {
        double *positions[BALE_COUNT_OF(walls)];
        for (size_t k = 0; k < BALE_COUNT_OF(walls); k++) {
            char text[300];
            snprintf(text, sizeof text, "step { %s }\n%s", steps[i], walls[k]);
            const trial t = trial_run(text, options_for(BALE_BACKEND_AUTO, BALE_F32, 300), 300);
            positions[k] = trial_read(t, "position");
            assert_memory_equal(positions[k], positions[0], sizeof(double[300][3]));
            trial_free(t);
        }
        for (size_t k = 0; k < BALE_COUNT_OF(walls); k++)
            free(positions[k]);
    }
}

/* A body keeps a uniform gas uniform. */
static void random_points_fill_a_shape_and_stay_so(void **state)
{
    (void)state;
    static const char *const models[] = {"shape s = " BALL "\nmean r2 = dot(pos, pos) / 0.6",
                                         "shape s = " CUBE "\nmean r2 = dot(pos, pos)"};
    for (size_t i = 0; i < 2 * BALE_COUNT_OF(models); i++) {
        char text[300];
        snprintf(text, sizeof text,
                 "%s\nwall s bounce\nstart { goto random_point(s) }\nstep { face random_direction(); fd 0.9 }",
                 models[i / 2]);
        const trial t = trial_run(text, options_for(BALE_BACKEND_AUTO, BALE_F32, 50000), i % 2 ? 20 : 0);
        const bale_statistic r2 = trial_statistic(t, 0);
        assert_true(fabs(r2.mean[0] - 1) < 4 * r2.standard_error[0]);
        trial_free(t);
    }
}

static void bad_walls_and_starts_are_refused(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"wall " BALL " bounce\nstart { goto vec(id / 400, 0, 0) }",
         "m:1:1: error: turtle 401 starts outside this wall, at (1.0025"},
        {"wall " CUBE " stop\nobstacle " DIAMOND " stop", "m:2:1: error: turtle 0 starts inside this obstacle"},
        {"wall plane(vec(1, 0, 0), vec(1, 0, 0)) stop", "a plane's inside is where its normal points"},
        {"\nwall hull(vec(0, 0, 0), vec(1, 0, 1), vec(0, 1, 1), vec(1, 1, 2)) bounce",
         "m:2:6: error: this hull is flat"},
        {"obstacle hull(vec(1, 0, 0), vec(1, 1, 0), vec(1, 0, 1), vec(1, 1, 1)) bounce", "this hull is flat"},
        {"obstacle hull(vec(1, 0, 0)) bounce", "this hull is flat"},
        {"obstacle hull(vec(1, 0, 0), vec(1, 1, 0), vec(1, 0, 1), vec(1 + 1e-9, 1, 1)) bounce",
         "as far as f32 can tell"},
        {"wall box(vec(1, 0, 0), vec(-1, 1, 1)) bounce", "m:1:6: error: a box's corners are reversed"},
        {"obstacle box(vec(1, 0, 0), vec(2, 1, 0)) bounce", "no thickness in z"},
        {"wall sphere(vec(0, 0, 0), 0) bounce", "a radius above 0"},
        {"obstacle sphere(vec(1e9, 0, 0), 1) bounce", "too small for f32"},
        {"wall sphere(vec(0, 0, 0), 1e30) bounce", "in f32, a wall's size must be"},
        {"wall cylinder(vec(0, 0, 0), vec(0, 0, 0), 1) bounce", "a cylinder's axis is zero"},
        {"wall cylinder(vec(0, 0, 0), vec(0, 0, 1), -1) bounce", "radius that is not negative"},
        {"wall " BALL " wrap", "only a wall that is a box can wrap, and this is a sphere"},
        {"obstacle " CUBE " wrap", "this is an obstacle"},
        {"wall " BALL, "expected what happens at a hit"},
        {"wall 3 bounce", "this is a number, but a shape is"},
        {"wall sphere(pos, 1) bounce", "'pos' needs a turtle"},
        {"wall " BALL " bounce { fd 1 }", "cannot move during a hit"},
        {"step { face hit_normal }", "known only in the block of a wall"},
        {"start { goto random_point(" PIPE ") }", "this shape has no end along z"},
    };
    for (size_t i = 0; i < BALE_COUNT_OF(cases); i++) {
        EACH_BACKEND (backend, BALE_BACKEND_REFERENCE) {
            bale_swarm_options options = options_for(backend, BALE_F32, 5000);
            options.threads = 3;
            assert_fails(try_model(cases[i][0], options), BALE_EMODEL, cases[i][1]);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(each_shape_is_hit_at_its_surface),
                                       cmocka_unit_test(a_bounce_mirrors_the_move_and_the_frame),
                                       cmocka_unit_test(a_turtle_on_a_wall_hits_it_only_going_in),
                                       cmocka_unit_test(obstacles_have_no_gaps),
                                       cmocka_unit_test(rounding_adds_up_to_no_leak),
                                       cmocka_unit_test(wrapping_keeps_the_whole_way),
                                       cmocka_unit_test(a_block_runs_at_the_hit_before_the_action),
                                       cmocka_unit_test(a_block_steers_the_rest_of_a_move),
                                       cmocka_unit_test(rounding_and_wraps_move_no_surface),
                                       cmocka_unit_test(each_crossing_counts_once),
                                       cmocka_unit_test(a_grazing_turtle_follows_the_wall),
                                       cmocka_unit_test(a_move_that_cannot_end_is_counted),
                                       cmocka_unit_test(a_wall_that_is_not_hit_changes_no_bit),
                                       cmocka_unit_test(random_points_fill_a_shape_and_stay_so),
                                       cmocka_unit_test(bad_walls_and_starts_are_refused)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

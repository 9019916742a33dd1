/* Known geometry, on the reference and on every other back end. */
#include "support.h"

#define ROOT3 1.7320508075688772

static void turns_are_about_the_turtles_own_axes(void **state)
{
    (void)state;
    static const known_answer answers[] = {
        {"step { lt 90; ut 90 }", 1, 1, "heading", {0, 0, 1}, true},
        {"step { lt 90; ut 90 }", 1, 1, "left", {-1, 0, 0}, true},
        {"step { lt 90; ut 90 }", 1, 1, "up", {0, -1, 0}, true},
        {"step { roll 90 }", 1, 1, "left", {0, 0, 1}, true},
        {"step { rt 90; dt 90; bk 2 }", 1, 1, "position", {0, 0, 2}, true},
        {"step { yaw 30; forward 2; pitch 90; back 1 }", 1, 1, "position", {ROOT3, 1, -1}, false},
        {"step { fd 1; lt 72 }", 1, 5, "position", {0, 0, 0}, false},
        {"step { lt 90 * id }", 3, 1, "quaternion", {1, 0, 0, 0, M_SQRT1_2, 0, 0, M_SQRT1_2, 0, 0, 0, 1}, false},
        {"step { lt 90; roll 90 }", 1, 1, "quaternion", {0.5, 0.5, 0.5, 0.5}, false},
    };
    check_known_answers(answers, BALE_COUNT_OF(answers));
}

static void right_angles_and_planes_are_exact(void **state)
{
    (void)state;
    static const known_answer answers[] = {
        {"step { fd 1; lt 90; fd 1; ut 90 }", 1, 3001, "position", {1, 1, 0}, true},
        {"var off = 0\nstep { lt 90 * floor(uniform(-9, 9)); roll 90; fd 1; off = off + mod(pos.x, 1) }",
         3,
         999,
         "off",
         {0, 0, 0},
         true},
        {"var z = 0\nstep { lt normal(0, 99); fd 1; face vec(-pos.y, pos.x, 0); rotate up, 7; z = z + abs(pos.z) }",
         3,
         999,
         "z",
         {0, 0, 0},
         true},
        {"step { lt uniform(0, 360) }", 2, 999, "up", {0, 0, 1, 0, 0, 1}, true},
        {"step { lt 90 + 360 * 2 ^ 15 * id }", 2, 1, "heading", {0, 1, 0, 0, 1, 0}, true},
    };
    check_known_answers(answers, BALE_COUNT_OF(answers));
}

static void rotate_is_about_the_worlds_axes(void **state)
{
    (void)state;
    static const known_answer answers[] = {
        {"start { roll 90 }\nstep { rotate vec(0, 2, 0), 90 }", 1, 1, "heading", {0, 0, -1}, true},
        {"start { roll 90 }\nstep { rotate vec(0, 2, 0), 90 }", 1, 1, "left", {1, 0, 0}, true},
        {"step { rotate vec(1, 1, 1), 120 }", 1, 1, "heading", {0, 1, 0}, false},
        {"step { fd 1; rotate vec(0, 0, id), 90; fd 1 }", 2, 1, "position", {2, 0, 0, 1, 1, 0}, true},
    };
    check_known_answers(answers, BALE_COUNT_OF(answers));
}

static void face_takes_the_shortest_turn(void **state)
{
    (void)state;
    static const known_answer answers[] = {
        {"step { face vec(0, 0, 5) }", 1, 1, "up", {-1, 0, 0}, true},
        {"step { aim vec(-5, 0, 0) }", 1, 1, "left", {0, -1, 0}, true},
        {"step { fd 1; aim vec(1, id, 0), 30 }", 2, 1, "heading", {1, 0, 0, ROOT3 / 2, 0.5, 0}, false},
        {"step { aim vec(0, 0, 5), 40 }", 1, 3, "up", {-1, 0, 0}, false},
        {"turns compass\nstep { aim vec(0, 3, 4), 80 }", 1, 2, "left", {-1, 0, 0}, false},
        {"step { face vec(0, 3, 4) }", 1, 1, "left", {-0.6, 0.64, -0.48}, false},
        {"step { face vec(0, 1e-50, 0); fd 1; face vec(0, 0, 1e50); fd 1 }", 1, 1, "position", {0, 1, 1}, true},
        {"step { face vec(-1, 0, 0) }", 1, 1, "left", {0, -1, 0}, true},
        {"start { lt 90 }\nstep { face pos }", 1, 1, "heading", {0, 1, 0}, true},
        {"step { face vec(0, 3, 4) * 10 ^ (60 * id - 30) }", 2, 1, "heading", {0, 0.6, 0.8, 0, 0.6, 0.8}, false},
        {"var kept = 0\nstep { roll uniform(0, 360); ut 50; let was = up; face -3 * heading\n"
         "kept = kept + dot(was, up) / 40 }",
         4,
         40,
         "kept",
         {1, 1, 1, 1},
         false},
    };
    check_known_answers(answers, BALE_COUNT_OF(answers));
}

static void a_compass_turtle_keeps_azimuth_and_elevation(void **state)
{
    (void)state;
    static const known_answer answers[] = {
        {"turns compass\nstep { ut 45; lt 90; dt 15; rt 30; fd 2 }", 1, 1, "position", {ROOT3 / 2, 1.5, 1}, false},
        {"turns compass\nstep { ut 90; lt 90; dt 90 }", 1, 1, "heading", {0, 1, 0}, true},
        {"turns compass\nstep { ut 120 }", 1, 1, "heading", {-0.5, 0, ROOT3 / 2}, false},
        {"turns compass\nstep { lt 90; face vec(0, 0, 2) }", 1, 1, "left", {-1, 0, 0}, true},
        {"turns compass\nstep { face vec(0, 3, 4) }", 1, 1, "up", {0, -0.8, 0.6}, false},
        {"turns compass\nstep { lt 90; rotate vec(1, 0, 0), 30 }", 1, 1, "heading", {0, ROOT3 / 2, 0.5}, false},
        {"turns compass\nvar z = 0\nstep { lt 17; ut 29; z = z + abs(left.z) }", 1, 999, "z", {0}, true},
    };
    check_known_answers(answers, BALE_COUNT_OF(answers));
}

static void moves_add_up(void **state)
{
    (void)state;
    static const known_answer answers[] = {
        {"start { lt 90; goto vec(1, 2, 3) }\nstep { move vec(1, 0, -1) }", 1, 2, "unwrapped", {3, 2, 1}, true},
        {"step { goto vec(9, 9, 9); fd 1; bk 2; move vec(3, 4, 0) }", 1, 2, "travelled", {16}, true},
        {"step { if id { fd 1 / 0; lt 0 / 0 } else { fd 1 }; goto select(id, vec(5, 5, 5), pos) }",
         2,
         2,
         "position",
         {2, 0, 0, 5, 5, 5},
         true},
    };
    check_known_answers(answers, BALE_COUNT_OF(answers));
}

/* Each turtle has its own angle, since some angles round worse than others, and measures its frame as it goes. */
static void frames_stay_orthonormal(void **state)
{
    (void)state;
    static const struct {
        const char *motion;
        int64_t steps;
    } cases[] = {
        {"step { lt t }", 600},
        {"step { lt t; ut 0.7 * t; roll 0.3 * t }", 600},
        {"step { repeat 2047 { lt t } }", 3},
        {"step { repeat 63 { repeat 63 { roll t }; lt t } }", 3},
        {"step { repeat mod(id, 99) { ut t }; if step > 1 { repeat 31 { ut t; ut t } } }", 9},
        {"step { rotate vec(1, t, 3), t }", 600},
        {"step { aim vec(t, step, 9), t / 9; fd 1 }", 600},
        {"step { face heading + vec(t, 1, step) }", 600},
        {"turns compass\nstep { lt t; ut t }", 600},
    };
    for (size_t i = 0; i < BALE_COUNT_OF(cases); i++) {
        char text[500];
        snprintf(text, sizeof text,
                 "var t = uniform(0, 90)\nvar worst = 0\n%s\nstep { worst = max(max(worst, distance(cross(heading, "
                 "left), up)),"
                 "max(abs(length(heading) - 1) + abs(dot(heading, left)), abs(length(left) - 1))) }",
                 cases[i].motion);
        const trial t = trial_run(text, options_for(BALE_BACKEND_AUTO, BALE_F32, 4000), cases[i].steps);
        double *worst = trial_read(t, "worst");
        for (size_t turtle = 0; turtle < 4000; turtle++)
            if (!(worst[turtle] < 5e-5))
                fail_msg("a frame is %g from orthonormal with %s", worst[turtle], cases[i].motion);
        free(worst);
        trial_free(t);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(turns_are_about_the_turtles_own_axes),
                                       cmocka_unit_test(right_angles_and_planes_are_exact),
                                       cmocka_unit_test(rotate_is_about_the_worlds_axes),
                                       cmocka_unit_test(face_takes_the_shortest_turn),
                                       cmocka_unit_test(a_compass_turtle_keeps_azimuth_and_elevation),
                                       cmocka_unit_test(moves_add_up),
                                       cmocka_unit_test(frames_stay_orthonormal)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

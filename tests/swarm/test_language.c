/* What models mean. */
#include "support.h"

#include <locale.h>

/* Each expression runs twice: folded while compiling, and in the kernels, where `one` hides its value. */
static void expressions_have_their_values(void **state)
{
    (void)state;
    static const struct {
        const char *text;
        double value;
    } cases[] = {
        {"one + 2 * 3 - 8 / 4 / 2", 6},
        {"-(2 * one) ^ 2", -4},
        {"2 ^ (3 * one) ^ 2", 512},
        {"2 ^ -one", 0.5},
        {"(-2 * one) ^ 3 + (-2) ^ (5 * one)", -40},
        {"+one - -.5 + 5. + 1E2", 106.5},
        {"(one < 2) + (one <= 1) + (one > 1) + (one >= 2) + (one == 1) + (one != 1)", 3},
        {"not one == 2 and 3 or 0", 1},
        {"one or 0 and 0", 1},
        {"angle(vec(one, 1, 0), vec(0, 5, 0)) + signed_angle(vec(0, one, 0), vec(2, 0, 0), vec(0, 0, 1))", -45},
        {"direction_to(vec(one, 1, 1), vec(4, 5, 1)).y + project(vec(3, 4, 5), vec(0, 7 * one, 0)).y", 4.8},
        {"bounce(vec(1, -2, 0), vec(0, 9 * one, 0)).y + length(bounce(vec(3, 4, 0), vec(0, 0, one - 1)))", 7},
        {"triangle_area(pos, vec(2 * one, 0, 0), vec(0, 3, 0)) + triangle_normal(pos, one * left, heading).z", 2},
        {"signed_distance(plane(vec(0, 4, 0), vec(0, -3 * one, 0)), vec(9, 6, 9))", -2},
        {"dot(support(box(vec(-1, -2, -3), vec(4, 5, 6)), vec(-one, 1, 0)), vec(1, 10, 100))", 649},
        {"support(sphere(vec(one, 0, 0), 2), vec(0, 3, 4)).z", 1.6},
        {"support(hull(vec(0, 0, 0), vec(1, 7, 0), vec(1, -1, 0)), vec(one, 0, 0)).y", 7},
        {"sees(vec(one, 1, 0), 91) + 2 * sees(vec(one, 1, 0), 89) + 4 * sees(pos, 360 * one)", 1},
        {"(5 * one and -2) + (not 7 * one)", 1},
        {"mod(-one, 3) + 10 * mod(one, -3) + mod(5.5, 2 * one)", -16.5},
        {"floor(-one / 2) + abs(-3 * one)", 2},
        {"min(one, 2) + max(one, 2) + clamp(7, 0, 3 * one) + clamp(-7, one, 3)", 7},
        {"sqrt(9 * one) + log(exp(2 * one))", 5},
        {"sin(30 * one) + cos(60 * one) + tan(45 * one)", 2},
        {"asin(one / 2) + acos(one / 2) + atan(one) + atan2(-one, -1)", 0},
        {"atan2(sin(180 * one), -1)", 180},
        {"degrees(pi * one) + radians(180 * one) / PI", 181},
        {"select(one - 1, 0 / 0, 4)", 4},
        {"dot(cross(vec(one, 2, 3), vec(4, 5, 6)), vec(1, 10, 100))", -243},
        {"(2 * vec(one, 2, 3) - vec(1, 1, 1) / 2 * 4).Y + (-vec(0, 0, one)).z", 1},
        {"length(vec(3, 4, 12 * one)) + distance(vec(one, 1, 1), vec(1, 4, 5))", 18},
        {"normalize(vec(0, 3, 4 * one)).z + length(normalize(vec(0, 0, one - 1)))", 0.8},
        {"(vec(one, 2, 3) == vec(1, 2, 3)) + 2 * (vec(one, 2, 3) != vec(1, 2, 4))", 3},
    };
    for (size_t i = 0; i < 2 * BALE_COUNT_OF(cases); i++) {
        char text[300];
        snprintf(text, sizeof text, "var x = 0\nstep { let one = %s; x = %s }", i % 2 ? "id + 1" : "1",
                 cases[i / 2].text);
        check_known_answers(&(known_answer){text, 1, 1, "x", {cases[i / 2].value}, false}, 1);
    }
}

static void control_acts_on_each_turtle_alone(void **state)
{
    (void)state;
    static const known_answer answers[] = {
        {"var x = 0\nstep { if id == 0 { x = 5 } else if id == 1 { x = 6 }\nelse\n{ x = 7 } }",
         3,
         1,
         "x",
         {5, 6, 7},
         true},
        {"param T = 0.3\nparam h = 0.1\nvar x = 0\nstep { repeat T / h { x = x + 1 } }", 1, 1, "x", {3}, true},
        {"var h = 0.1\nvar x = 0\nstep { repeat (0.3 + id * 0.4) / h { x = x + 1 } }", 2, 1, "x", {3, 7}, true},
        {"var x = 0\nstep { repeat 2.999 { x = x + 1 } }", 1, 1, "x", {2}, true},
        {"var x = id\nstep { if x { x = 0; x = x + 5 } else { x = 1 } }", 2, 1, "x", {1, 5}, true},
        {"var x = 0\nstep { repeat id - 0.5 { repeat 3 { x = x + 1 } } }", 4, 1, "x", {0, 0, 3, 6}, true},
        {"param p = exp(-200)\nvar x = 0\nstep { if p { x = 1 } else { x = 2 } }", 1, 1, "x", {1}, true},
        {"var n = 2\nstep { repeat n { n = n + 1 } }", 1, 2, "n", {8}, true},
        {"var x = 0\nstep { repeat 2 / id { x = x + 1 }; repeat 0 / 0 { x = 9 }; repeat 1 / 0 { x = 9 } }",
         3,
         1,
         "x",
         {0, 2, 1},
         true},
        {"var x = 0\nstep { repeat 1e30 { x = x + 1; if x > id { stop } }; x = 9 }", 3, 5, "x", {1, 2, 3}, true},
        {"var x = 0\nstep { x = step; if step > id { stop } }", 4, 3, "stopped", {1, 1, 1, 0}, true},
        {"start { if id { stop }; fd 1 }\nvar x = 5 + pos.x + 10 * stopped\nstep { x = 0 }", 2, 1, "x", {0, 15}, true},
        {"var x = 1\nstep { let y = x; if id { let y = 7; y = y + 1; x = y }; x = x + y }", 2, 1, "x", {2, 9}, true},
        {"var v = vec(1, 2, 3)\nstep { v = vec(v.z, v.x, v.y) }", 1, 1, "v", {3, 1, 2}, true},
    };
    check_known_answers(answers, BALE_COUNT_OF(answers));
}

static void things_run_in_the_order_written(void **state)
{
    (void)state;
    static const known_answer answers[] = {
        {"start { fd 3 }\nvar x = pos.x + step + time\nstart { x = 2 * x }", 1, 0, "x", {6}, true},
        {"step { x = 10 * x + step }\nvar x = 0\nstep { x = x + k }\nparam k = 1", 1, 2, "x", {23}, true},
        {"timestep dt\nparam dt = 0.25\nvar x = 0\nstep { x = time }", 1, 6, "x", {1.5}, true},
        {"shape a = sphere(vec(0, 0, 0), r)\nshape b = a\nparam r = 3\nvar x = support(b, up)",
         1,
         0,
         "x",
         {0, 0, 3},
         true},
        {"param a = 2\nparam b = vec(a, 0, 1) * a\nvar x = b", 1, 0, "x", {4, 0, 2}, true},
    };
    check_known_answers(answers, BALE_COUNT_OF(answers));
}

static void the_users_names_come_first(void **state)
{
    (void)state;
    static const known_answer answers[] = {
        {"var dt = 1\nstep { dt = dt + 1; dt 90; fd dt }", 1, 1, "position", {0, 0, -2}, true},
        {"var length = 2\nvar Up = 3\nvar left = length(left) + length * Up + UP.z", 1, 0, "left", {8}, true},
        {"param pi = 3\nvar stop = pi\nvar else = 0\nstep { if 1 { stop = stop + 1 }\nelse = stop }",
         1,
         1,
         "else",
         {4},
         true},
        {"STEP { FD Sqrt(4); If ID == 0 AND NOT 0 { Lt 90; fD 1 } }", 1, 1, "position", {2, 1, 0}, true},
    };
    check_known_answers(answers, BALE_COUNT_OF(answers));
}

static void how_the_text_was_saved_changes_nothing(void **state)
{
    (void)state;
    static const known_answer answers[] = {
        {"\xEF\xBB\xBFvar x = 1.5\r\nstep {\r\n\tx = x + 1 # caf\xC3\xA9\r\n}\r\n", 1, 1, "x", {2.5}, true},
        {"# caf\xE9\rvar x = 1.5\rstep\r{ x = x + 1 }", 1, 1, "x", {2.5}, true},
        {"var\xC2\xA0x = 4 \xE2\x88\x92 1.5;;", 1, 1, "x", {2.5}, true},
        {"var x =\n min(1.5, # least\n 9\n) + # more\n\n 1 and\n 1", 1, 1, "x", {1}, true},
        {"step { rotate up,\n 90 }", 1, 1, "heading", {0, 1, 0}, true},
    };
    check_known_answers(answers, BALE_COUNT_OF(answers));
}

/* scripts/test makes this locale. LOCPATH is set only here, because a library that HDF5 loads leaks if it sees it. */
static void a_decimal_comma_locale_changes_nothing(void **state)
{
    (void)state;
    const char *folder = getenv("BALE_LOCALES");
    if (folder)
        assert_int_equal(setenv("LOCPATH", folder, true), 0);
    if (!setlocale(LC_ALL, "tr_TR.UTF-8")) {
        assert_null(getenv("CI"));
        skip();
    }
    assert_string_equal(localeconv()->decimal_point, ",");
    check_known_answers(&(known_answer){"var x = MIN(2.5, 3 + ID)", 1, 0, "x", {2.5}, true}, 1);
    assert_non_null(setlocale(LC_ALL, "C"));
}

static char *repeated(char *end, const char *text, int times)
{
    while (times-- > 0)
        end = stpcpy(end, text);
    return end;
}

static void long_and_deep_models_work_up_to_the_limit(void **state)
{
    (void)state;
    static const struct {
        const char *open, *middle, *close;
    } nests[] = {{"(", "1", ")"}, {"abs(", "1", ")"}, {"- ", "-1", ""}, {"1 ^ ", "1", ""}};
    static char text[1 << 18];
    for (size_t i = 0; i < BALE_COUNT_OF(nests); i++) {
        for (int depth = 999; depth <= 1001; depth += 2) {
            char *end = repeated(stpcpy(text, "var x = "), nests[i].open, depth);
            repeated(stpcpy(end, nests[i].middle), nests[i].close, depth);
            if (depth < 1000)
                check_known_answers(&(known_answer){text, 1, 0, "x", {1}, true}, 1);
            else
                assert_fails(bale_model_compile(text, "m", &(bale_model *){0}), BALE_EMODEL, "more than 1000 deep");
        }
    }
    repeated(stpcpy(repeated(stpcpy(text, "var x = 0\nstep {"), "repeat id {", 999), "x = x + 1"), "}", 1000);
    check_known_answers(&(known_answer){text, 2, 1, "x", {0, 1}, true}, 1);
    repeated(stpcpy(text, "step {"), "if 1 {", 1000);
    assert_fails(bale_model_compile(text, "m", &(bale_model *){0}), BALE_EMODEL, "more than 1000 deep");
    repeated(stpcpy(text, "var x = 0"), " + id", 20000);
    check_known_answers(&(known_answer){text, 2, 0, "x", {0, 20000}, true}, 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(expressions_have_their_values),
                                       cmocka_unit_test(control_acts_on_each_turtle_alone),
                                       cmocka_unit_test(things_run_in_the_order_written),
                                       cmocka_unit_test(the_users_names_come_first),
                                       cmocka_unit_test(how_the_text_was_saved_changes_nothing),
                                       cmocka_unit_test(a_decimal_comma_locale_changes_nothing),
                                       cmocka_unit_test(long_and_deep_models_work_up_to_the_limit)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

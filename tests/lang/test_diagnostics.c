/* What bale says of models that are wrong, or look it. */
#include "support.h"

static void faults_name_their_place_and_cause(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"# nothing\n\n", "m:1:1: error: the model is empty"},
        {"var speed = 1\r\nstep { fd sped }", "m:2:11: error: unknown name 'sped'; did you mean 'speed'?"},
        {"var Speed = 1\nstep { speed = 2 }", "m:2:8: error: unknown name 'speed'; did you mean 'Speed'?"},
        {"step { move haeding }", "did you mean 'heading'?"},
        {"step { foward 1 }", "m:1:8: error: unknown command 'foward'; did you mean 'forward'?"},
        {"step { left 90 }", "the turns are lt and rt"},
        {"step { fd 1 / steps }", "a setting cannot be read"},
        {"var x = rand(0, 1)", "write uniform(lo, hi)"},
        {"var x = 2 ** 3", "a ^ b"},
        {"dt 0.01", "'timestep'"},
        {"shape s = 1", "but a shape is a plane, a box, a sphere, a cylinder, a hull"},
        {"var s = sphere(pos, 1)", "this is a sphere, which only 'shape' can name"},
        {"shape s = sphere(pos, 1)", "'pos' needs a turtle"},
        {"step { move sphere(pos, 1) }", "needs a vector here, but this is a sphere"},
        {"var x = support(plane(pos, up), up)", "but was given a plane and a vector"},
        {"var x = support(hull(pos), up)", "may use only numbers and params"},
        {"param x = support(hull(vec(1, 2, 3)), vec(1, 0, 0))", "'support' of a hull needs a turtle"},
        {"shape s = hull()", "at least one vertex"},
        {"shape s = hull(vec(0, 0, 0), 1)", "m:1:30: error: a hull's vertex must be a vector"},
        {"shape s = hull(\"a.csv)", "this quote is never closed"},
        {"shape s = plane(vec(1, 1, 1), vec(0, 0, 0))", "m:1:11: error: a plane's normal is zero"},
        {"shape s = box(vec(1, 1, 1), vec(0, 2, 2))", "corners are reversed"},
        {"var x = support(sphere(vec(0, 0, 0), -1), up)", "not negative"},
        {"turtle 5", "did you mean 'turtles'?"},
        {"var x = unifrom(0, 1)", "unknown function 'unifrom'; did you mean 'uniform'?"},
        {"var x = random_direction", "is a function, and needs parentheses"},
        {"var x = min(1)", "min takes 2 arguments, not 1"},
        {"var x = vec(1, 2, 3, 4)", "vec takes 3 arguments, not 4"},
        {"step { lt heading }", "m:1:11: error: 'lt' needs a number here, but this is a vector"},
        {"step { move 1 }", "'move' needs a vector here, but this is a number"},
        {"step { if pos { } }", "'if' needs a number"},
        {"var x = pos + 1",
         "'+' takes a number and a number, or a vector and a vector, but was given a vector and a number"},
        {"var x = pos * pos", "use dot or cross"},
        {"var x = id.x", "'x' takes a vector, but was given a number"},
        {"var x = pos.w", "expected x, y or z"},
        {"var x = 1\nstep { x = pos }", "'x' is a number, but this is a vector"},
        {"var v = pos\nstep { v.x = 1 }", "one part of a vector cannot be set"},
        {"param k = 1\nstep { k = 2 }", "is a param, which cannot change"},
        {"step { pos = up }", "'pos' cannot be assigned"},
        {"param k = uniform(0, 1)", "'uniform' needs a turtle"},
        {"turtles id", "'id' needs a turtle"},
        {"var x = 1\nparam k = x", "is a var, which a param, a shape, a setting or a range of bins cannot use"},
        {"var x = y\nvar y = 1", "'y' is used before it has a value"},
        {"step { if 1 { let t = 1 }; fd t }", "a let lasts from its line to the end of its block"},
        {"param x = 1\nvar x = 2", "m:2:5: error: 'x' is declared twice"},
        {"steps 1\nsteps 2", "m:2:1: error: 'steps' is set twice"},
        {"steps = 1", "takes no '='"},
        {"x = 1", "declared with 'param' or 'var'"},
        {"var not = 1", "expected a name"},
        {"fd 1", "'fd' belongs inside a start or step block"},
        {"step { fd 1\nvar x = 1", "is a '}' missing?"},
        {"step {\n fd 1\n", "m:1:6: error: this '{' is never closed"},
        {"step {\n fd (1 + 2\n lt 3\n}", "m:2:5: error: this '(' is never closed"},
        {"step { fd 1 +\n", "m:1:14: error: expected a value, but the model ends"},
        {"step { fd\n 1 }", "expected a value, but the line ends"},
        {"step { fd 1 lt 2 }", "expected the end of the statement, but found 'lt'"},
        {"step { rotate up 5 }", "expected ',' and another argument"},
        {"step { else { } }", "follows no 'if'"},
        {"step { if id = 1 { } }", "'=='"},
        {"step { fd 0,5 }", "numbers take a decimal point"},
        {"step { fd 1 // go\n }", "a comment starts with #"},
        {"step { fd 2pi }", "'2pi' is not a number"},
        {"step { fd 0x10 }", "'0x10' is not a number"},
        {"step { fd 1e999 }", "too large"},
        {"step { fd id % 2 }", "write mod(a, b)"},
        {"step { fd \xC3\xA9 }", "m:1:11: error: unexpected character '\xC3\xA9'"},
        {"step { fd \xE9 }", "unexpected byte 0xE9"},
        {"precision f16", "expected f32 or f64"},
        {"turns compass\nstep { roll 1 }", "a compass turtle cannot roll"},
        {"turtles 0", "m:1:9: error: turtles must be a whole number, at least 1"},
        {"steps 2.5", "but is 2.5"},
        {"every 0 / 0", "every must be a whole number"},
        {"seed 12345678901234567890", "under 2^53"},
        {"timestep 0", "timestep must be a finite number other than 0"},
    };
    for (size_t i = 0; i < BALE_COUNT_OF(cases); i++)
        assert_fails(try_model(cases[i][0], bale_swarm_defaults()), BALE_EMODEL, cases[i][1]);
    assert_ok(try_model("steps 0.3 / 0.1", bale_swarm_defaults()));
}

static void the_caret_stands_under_the_fault(void **state)
{
    (void)state;
    assert_int_equal(try_model("\xEF\xBB\xBFstep {\r\n\tfd\xC2\xA0"
                               "1 + nosuch # \xC3\xA9\r\n}",
                               bale_swarm_defaults()),
                     BALE_EMODEL);
    assert_string_equal(bale_message(), "m:2:9: error: unknown name 'nosuch'\n"
                                        "    \tfd\xC2\xA0"
                                        "1 + nosuch # \xC3\xA9\n"
                                        "    \t       ^~~~~~");
}

static void angles_made_with_pi_draw_a_warning(void **state)
{
    (void)state;
    static const struct {
        const char *text, *warning;
    } cases[] = {
        {"step { lt pi / 2 }", "m:1:11: warning: this angle is made with pi or radians(), but angles are in degrees"},
        {"step { fd sin(radians(90)) }", "degrees"},
        {"step { roll uniform(0, 2 * pi) }", "degrees"},
        {"step { rotate up, -pi }", "degrees"},
        {"step { fd sin(2 * pi * time) }", "m:1:11: warning"},
        {"param turn = pi / 8\nstep { let a = turn + 1; ut a }", "m:2:29: warning"},
        {"step { if 0 < id < 5 { } }", "write a < b and b < c"},
        {"step { lt degrees(pi / 2); fd 2 * pi }", NULL},
        {"step { lt id * 180 / pi; rt pi / 4 * 180 / pi }", NULL},
        {"param pi = 3\nstep { lt pi }", NULL},
    };
    for (size_t i = 0; i < BALE_COUNT_OF(cases); i++) {
        bale_model *model = NULL;
        assert_ok(bale_model_compile(cases[i].text, "m", &model));
        const char *warning = bale_model_warning(model, 0);
        if (cases[i].warning ? !warning || !strstr(warning, cases[i].warning) : warning != NULL)
            fail_msg("%s gave %s", cases[i].text, warning ? warning : "no warning");
        assert_null(bale_model_warning(model, 1));
        bale_model_free(model);
    }
}

/* With the sanitizers on, this finds reads past the end of the text or the tokens. */
static void every_truncation_and_deletion_is_handled(void **state)
{
    (void)state;
    static const char text[] =
        "turtles 3; param k = vec(1, 2, 3).x\nturns local; var v = -k ^ 2 * pos # c\n"
        "step { if not id <= 1e0 { rotate v, 5 } else if k { stop } else { let t = (1); t = 2 }\n"
        "repeat min(k, 2) { v = normalize(v) } }";
    for (size_t cut = 0; cut < 2 * sizeof text; cut++) {
        char damaged[sizeof text];
        snprintf(damaged, sizeof damaged, "%.*s%s", (int)(cut / 2), text,
                 cut % 2 && cut / 2 + 1 < sizeof text ? text + cut / 2 + 1 : "");
        const bale_status status = try_model(damaged, bale_swarm_defaults());
        if (status != BALE_OK)
            assert_fails(status, BALE_EMODEL, ": error: ");
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(faults_name_their_place_and_cause),
                                       cmocka_unit_test(the_caret_stands_under_the_fault),
                                       cmocka_unit_test(angles_made_with_pi_draw_a_warning),
                                       cmocka_unit_test(every_truncation_and_deletion_is_handled)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

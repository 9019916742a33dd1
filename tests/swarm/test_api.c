/* A swarm as a C caller sees it. */
#include "support.h"

static void assert_field_near(trial t, const char *field, const double *wanted, size_t count)
{
    double *got = trial_read(t, field);
    for (size_t i = 0; i < count; i++)
        if (!(fabs(got[i] - wanted[i]) < 1e-6))
            fail_msg("number %zu of %s is %g, not %g", i, field, got[i], wanted[i]);
    free(got);
}

static void written_fields_steer_the_next_steps(void **state)
{
    (void)state;
    EACH_BACKEND (backend, BALE_BACKEND_REFERENCE) {
        const trial t =
            trial_run("var speed = 1\nstep { fd speed; if step > 9 { stop } }", options_for(backend, BALE_F32, 3), 1);
        assert_ok(bale_swarm_write(t.swarm, "speed", 1, 1, (const double[]){5}));
        assert_ok(bale_swarm_write(t.swarm, "heading", 1, 1, (const double[]){0, 3, 4}));
        assert_ok(bale_swarm_write(t.swarm, "position", 0, 1, (const double[]){7, 8, 9}));
        assert_ok(bale_swarm_write(t.swarm, "stopped", 2, 1, (const double[]){-3}));
        assert_ok(bale_swarm_step(t.swarm, 2));
        assert_int_equal(bale_swarm_steps_done(t.swarm), 3);
        assert_field_near(t, "position", (const double[]){9, 8, 9, 1, 6, 8, 1, 0, 0}, 9);
        assert_field_near(t, "stopped", (const double[]){0, 0, 1}, 3);
        trial_free(t);
    }
}

static void fields_follow_turtles_that_compaction_has_moved(void **state)
{
    (void)state;
    enum { TURTLES = 700 };
    EACH_BACKEND (backend, BALE_BACKEND_REFERENCE) {
        const trial t = trial_run(
            "var speed = id\nmean clock = step where id == 1\nstep { fd speed; if step == 1 + mod(id, 3) { stop } }",
            options_for(backend, BALE_F32, TURTLES), 2);
        assert_ok(bale_swarm_write(t.swarm, "stopped", 0, 2, (const double[]){0, 1}));
        assert_ok(bale_swarm_write(t.swarm, "speed", 0, 1, (const double[]){5}));
        assert_ok(bale_swarm_step(t.swarm, 9));
        double *position = trial_read(t, "position");
        for (size_t id = 0; id < TURTLES; id++)
            assert_int_equal((size_t)position[3 * id], id == 0 ? 45 : id * (1 + id % 3));
        assert_true(trial_statistic(t, 0).mean[0] == 2);
        free(position);
        trial_free(t);
    }
}

static void a_table_gives_the_starts(void **state)
{
    (void)state;
    const bale_table_column columns[] = {{"z", (const double[]){1, 2}}, {"speed", (const double[]){3, 4}}};
    bale_swarm_options options = bale_swarm_defaults();
    options.starts = &(bale_table){.name = "mine", .rows = 2, .columns = columns, .column_count = 2};
    const trial t = trial_run("var speed = 1\nstep { fd speed }", options, 1);
    assert_field_near(t, "position", (const double[]){3, 0, 1, 4, 0, 2}, 6);
    trial_free(t);
    assert_fails(try_model("step { fd 1 }", options), BALE_EFILE, "mine has an unknown column 'speed'");
}

static void written_frames_stay_orthonormal(void **state)
{
    (void)state;
    const trial t = trial_run("turtles 3", options_for(BALE_BACKEND_AUTO, BALE_F32, BALE_FROM_MODEL), 0);
    assert_ok(bale_swarm_write(t.swarm, "up", 0, 1, (const double[]){5, -2, 0}));
    assert_ok(bale_swarm_write(t.swarm, "left", 1, 2, (const double[]){1, 3, 4, 2, 0, 0}));
    assert_field_near(t, "heading", (const double[]){1, 0, 0, 1, 0, 0, 1, 0, 0}, 9);
    assert_field_near(t, "left", (const double[]){0, 0, 1, 0, 0.6, 0.8, 0, 1, 0}, 9);
    assert_field_near(t, "up", (const double[]){0, -1, 0, 0, -0.8, 0.6, 0, 0, 1}, 9);

    assert_ok(bale_swarm_write(t.swarm, "quaternion", 0, 3, (const double[]){1, 2, 2, 4, -2, 4, 1, 2, 1, 2, 4, -2}));
    assert_field_near(t, "quaternion", (const double[]){.2, .4, .4, .8, .4, -.8, -.2, -.4, .2, .4, .8, -.4}, 12);
    trial_free(t);
}

static void one_model_serves_many_parameters(void **state)
{
    (void)state;
    trial t = {0};
    assert_ok(bale_model_compile("param k = 1\nparam v = vec(k, 2 * k, 0)\nturtles k\nstep { move v }", "m", &t.model));
    const bale_parameter given[] = {{"k", 1, {3}}, {"v", 3, {7, 8, 9}}};
    const double wanted[][3] = {{1, 2, 0}, {3, 6, 0}, {7, 8, 9}};
    bale_swarm_options options = bale_swarm_defaults();
    options.parameters = given;
    for (options.parameter_count = 0; options.parameter_count <= 2; options.parameter_count++) {
        assert_ok(bale_swarm_create(t.model, &options, &t.swarm));
        assert_ok(bale_swarm_step(t.swarm, 1));
        assert_int_equal(bale_swarm_size(t.swarm), options.parameter_count ? 3 : 1);
        assert_field_near(t, "position", wanted[options.parameter_count], 3);
        bale_swarm_free(t.swarm);
    }
    bale_model_free(t.model);
}

static void bad_calls_fail_and_change_nothing(void **state)
{
    (void)state;
    const trial t = trial_run("var speed = 1", options_for(BALE_BACKEND_AUTO, BALE_F64, 2), 0);
    double rows[8] = {0, 1, 0, 0, 0, 0};
    assert_fails(bale_swarm_write(t.swarm, "heading", 0, 2, rows), BALE_EARGUMENT, "heading for turtle 1 is zero");
    rows[3] = NAN;
    assert_fails(bale_swarm_write(t.swarm, "heading", 0, 2, rows), BALE_EARGUMENT, "turtle 1 is not finite");
    assert_fails(bale_swarm_write(t.swarm, "heading", 2, 1, rows), BALE_EARGUMENT, "swarm of 2");
    assert_fails(bale_swarm_write(t.swarm, "stopped", 0, 1, rows), BALE_EARGUMENT, "a stop command");
    assert_fails(bale_swarm_read(t.swarm, "speed", 1, SIZE_MAX, rows), BALE_EARGUMENT, "swarm of 2");
    assert_fails(bale_swarm_read(t.swarm, "sped", 0, 1, rows), BALE_EARGUMENT, "did you mean 'speed'?");
    assert_fails(bale_swarm_read(t.swarm, "travelled", 0, 1, rows), BALE_EARGUMENT, "keep_travelled");
    assert_fails(bale_swarm_read(t.swarm, "speed", 0, 1, NULL), BALE_EARGUMENT, "null pointer");
    assert_fails(bale_swarm_step(t.swarm, -1), BALE_EARGUMENT, "-1 steps");
    assert_fails(bale_swarm_step(NULL, 1), BALE_EARGUMENT, "bale_swarm_step was given a null pointer");
    assert_fails(bale_model_load("/no/such/model", &(bale_model *){0}), BALE_EFILE, "No such file");
    assert_int_equal(bale_swarm_field_width(t.swarm, "sped"), 0);
    assert_field_near(t, "heading", (const double[]){1, 0, 0, 1, 0, 0}, 6);
    trial_free(t);
}

static void a_far_fractal_does_not_overrun_floats(void **state)
{
    (void)state;
    bale_grammar *grammar = NULL;
    bale_fractal *fractal = NULL;
    float points[2][3];
    assert_ok(bale_grammar_compile("axiom: f(3e7)F\n", "m", NULL, &grammar));
    assert_ok(bale_fractal_create(grammar, NULL, &fractal));
    assert_int_equal(bale_fractal_plan_of(fractal)->precision, BALE_F64);
    assert_fails(bale_fractal_fill(fractal, &(bale_drawing){.points = points}), BALE_EARGUMENT, "BALE_F64");
    bale_fractal_free(fractal);
    bale_grammar_free(grammar);
}

static void bad_options_are_refused(void **state)
{
    (void)state;
    bale_model *model = NULL;
    bale_swarm *swarm = NULL;
    assert_ok(bale_model_compile("param k = 1\nvar x = 2", "m", &model));
    const bale_backend lacking = bale_backend_available(BALE_BACKEND_NEON) ? BALE_BACKEND_AVX2 : BALE_BACKEND_NEON;
    bale_swarm_options options = options_for(lacking, BALE_F32, 1);
    assert_fails(bale_swarm_create(model, &options, &swarm), BALE_EUNSUPPORTED, "cannot run the");
    options = options_for(BALE_BACKEND_AUTO, BALE_F32, 0);
    assert_fails(bale_swarm_create(model, &options, &swarm), BALE_EARGUMENT, "turtles must be at least 1");
    options.turtles = INT64_MAX;
    assert_fails(bale_swarm_create(model, &options, &swarm), BALE_EMEMORY, "of memory, but only");
    options.turtles = 1;
    options.parameter_count = 1;
    options.parameters = &(bale_parameter){"k", 3, {0}};
    assert_fails(bale_swarm_create(model, &options, &swarm), BALE_EARGUMENT, "is a number, but was given 3");
    options.parameters = &(bale_parameter){"x", 1, {0}};
    assert_fails(bale_swarm_create(model, &options, &swarm), BALE_EARGUMENT, "'x' is a var");
    assert_null(swarm);
    bale_model_free(model);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(written_fields_steer_the_next_steps),
                                       cmocka_unit_test(written_frames_stay_orthonormal),
                                       cmocka_unit_test(fields_follow_turtles_that_compaction_has_moved),
                                       cmocka_unit_test(a_table_gives_the_starts),
                                       cmocka_unit_test(one_model_serves_many_parameters),
                                       cmocka_unit_test(bad_calls_fail_and_change_nothing),
                                       cmocka_unit_test(a_far_fractal_does_not_overrun_floats),
                                       cmocka_unit_test(bad_options_are_refused)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

/* Whole runs from C, through a caller's sink. */
#include "support.h"

#include "store/checkpoint/checkpoint.h"

#include <unistd.h>

enum { TURTLES = 9000, KEPT = 8001, FRAMES = 4 };

typedef struct {
    double x[FRAMES][TURTLES];
    int64_t steps[FRAMES];
    int64_t ended, failing_frame;
} collector;

static bale_status take(void *context, const bale_block *block)
{
    collector *c = context;
    const double *positions = block->rows[0];
    for (size_t i = 0; i < block->count; i++)
        c->x[block->frame.index][block->first + i] += positions[3 * i];
    return block->frame.index == c->failing_frame ? BALE_EUNSUPPORTED : BALE_OK;
}

static bale_status end_frame(void *context, const bale_frame *frame)
{
    collector *c = context;
    c->steps[c->ended++] = frame->step;
    return BALE_OK;
}

static bale_status run(collector *c, const char *output, bale_result *result)
{
    bale_model *model = NULL;
    assert_ok(bale_model_compile("steps 10\nevery 4\nstep { fd id; if id == 7 { stop } }", "m", &model));
    bale_run_options options = bale_run_defaults();
    options.swarm.turtles = TURTLES;
    options.swarm.threads = 3;
    options.keep = KEPT;
    options.output = output;
    options.sink = &(bale_sink){.context = c, .take = take, .end_frame = end_frame};
    const bale_status status = bale_run(model, &options, result);
    bale_model_free(model);
    return status;
}

static void a_sink_gets_each_kept_row_once(void **state)
{
    (void)state;
    static collector c = {.failing_frame = -1};
    bale_result result;
    assert_ok(run(&c, NULL, &result));
    assert_int_equal(result.turtle_steps, 10 * TURTLES - 9);
    assert_memory_equal(c.steps, ((const int64_t[]){0, 4, 8, 10}), sizeof c.steps);
    for (int frame = 1; frame < FRAMES; frame++)
        for (int64_t id = 0; id < TURTLES; id++)
            assert_int_equal((int64_t)c.x[frame][id], (id < KEPT) * id * (id == 7 ? 1 : c.steps[frame]));
}

static void a_failing_sink_ends_the_run_and_keeps_its_frames(void **state)
{
    (void)state;
    static collector c = {.failing_frame = 2};
    char folder[] = "test_run.XXXXXX";
    assert_non_null(mkdtemp(folder));
    assert_int_equal(chdir(folder), 0);
    assert_fails(run(&c, "out.vtkhdf", NULL), BALE_EUNSUPPORTED, "out.partial.vtkhdf holds the first 2 of 4 frames");
    bale_file_info *info = NULL;
    assert_ok(bale_file_read_info("out.partial.vtkhdf", &info));
    assert_int_equal(info->frames, 2);
    bale_file_free_info(info);
    assert_int_equal(unlink("out.partial.vtkhdf"), 0);
    assert_int_equal(unlink("out.partial.checkpoint"), 0);
    assert_int_equal(chdir(".."), 0);
    assert_int_equal(rmdir(folder), 0);
}

static void a_message_names_an_option_without_the_dashes_of_a_command(void **state)
{
    (void)state;
    bale_sampler *sampler = NULL;
    assert_fails(bale_sampler_create(NULL, (const char *[]){"search=2d", NULL}, &sampler), BALE_EARGUMENT,
                 "'search' needs 'classes'");
    assert_fails(bale_sampler_create(NULL, (const char *[]){"min-fill=--two", NULL}, &sampler), BALE_EARGUMENT,
                 "'min-fill' takes a number from 0 up to but not including 1, not '--two'");
}

typedef struct {
    unsigned version;
    uint64_t first, second;
} pair;

static void serialize_pair(bale_checkpoint *checkpoint, void *context)
{
    pair *p = context;
    bale_begin_group(checkpoint, "pair", p->version);
    BALE_RECORD(checkpoint, "first", p->first);
    BALE_RECORD(checkpoint, "second", p->second);
}

static void records_are_found_by_name_and_held_to_their_version(void **state)
{
    (void)state;
    static const char path[] = "test_run.checkpoint";
    assert_ok(bale_checkpoint_save(path, serialize_pair, &(pair){2, 7, 9}));
    bale_checkpoint saved;
    pair loaded = {0};
    assert_ok(bale_checkpoint_open(&saved, path));
    bale_begin_group(&saved, "pair", 3);
    BALE_RECORD(&saved, "second", loaded.second);
    BALE_RECORD(&saved, "first", loaded.first);
    assert_ok(saved.status);
    assert_true(loaded.first == 7 && loaded.second == 9);
    BALE_RECORD(&saved, "third", loaded.first);
    assert_fails(bale_checkpoint_close(&saved), BALE_ECHECKPOINT, "is damaged");

    assert_ok(bale_checkpoint_open(&saved, path));
    serialize_pair(&saved, &(pair){.version = 1});
    assert_fails(bale_checkpoint_close(&saved), BALE_ECHECKPOINT, "needs a later bale");
    bale_checkpoint_remove(path);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_sink_gets_each_kept_row_once),
                                       cmocka_unit_test(a_failing_sink_ends_the_run_and_keeps_its_frames),
                                       cmocka_unit_test(a_message_names_an_option_without_the_dashes_of_a_command),
                                       cmocka_unit_test(records_are_found_by_name_and_held_to_their_version)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

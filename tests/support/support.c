#include "support.h"

#include "sample_data.h"

#include <ftw.h>
#include <unistd.h>

void require_ok(bale_status status, const char *file, int line)
{
    if (status == BALE_OK)
        return;
    print_error("%s\n", bale_message());
    _fail(file, line);
}

void require_failure(bale_status status, bale_status wanted, const char *words, const char *file, int line)
{
    if (status == wanted && strstr(bale_message(), words))
        return;
    print_error("wanted status %d and \"%s\", but got %d and \"%s\"\n", wanted, words, status, bale_message());
    _fail(file, line);
}

bale_backend available_from(bale_backend first)
{
    while (bale_backend_name(first) && !bale_backend_available(first))
        first++;
    return bale_backend_name(first) ? first : BALE_BACKEND_AUTO;
}

bale_swarm_options options_for(bale_backend backend, bale_precision precision, int64_t turtles)
{
    bale_swarm_options options = bale_swarm_defaults();
    options.backend = backend;
    options.precision = precision;
    options.turtles = turtles;
    options.threads = 1;
    options.native = BALE_NATIVE_OFF;
    return options;
}

trial trial_run(const char *text, bale_swarm_options options, int64_t steps)
{
    trial t = {0};
    assert_ok(compile_with_sample_data(text, "test", &t.model));
    assert_ok(bale_swarm_create(t.model, &options, &t.swarm));
    assert_ok(bale_swarm_step(t.swarm, steps));
    return t;
}

void trial_free(trial t)
{
    bale_swarm_free(t.swarm);
    bale_model_free(t.model);
}

double *trial_read(trial t, const char *field)
{
    double *rows = calloc(bale_swarm_size(t.swarm), 4 * sizeof *rows);
    if (!rows)
        abort();
    assert_ok(bale_swarm_read(t.swarm, field, 0, bale_swarm_size(t.swarm), rows));
    return rows;
}

bale_statistic trial_statistic(trial t, size_t index)
{
    const bale_statistic *statistics = NULL;
    size_t count = 0;
    assert_ok(bale_swarm_statistics(t.swarm, &statistics, &count));
    assert_true(index < count);
    return statistics[index];
}

double trial_bounce(trial t, bale_swarm_options options, double wanted, const char *text)
{
    double bounces = 0;
    while (bounces < wanted) {
        assert_ok(bale_swarm_step(t.swarm, 8));
        bounces = (double)options.turtles * trial_statistic(t, 0).mean[0];
    }
    const double lost = (double)options.turtles * trial_statistic(t, 1).mean[0];
    if (lost > 0)
        fail_msg("%g turtles were lost in %s from\n%s", lost, bale_precision_name(options.precision), text);
    return bounces;
}

bool same_statistics(trial a, trial b)
{
    const bale_statistic *x = NULL;
    const bale_statistic *y = NULL;
    size_t count = 0;
    assert_ok(bale_swarm_statistics(a.swarm, &x, &count));
    assert_ok(bale_swarm_statistics(b.swarm, &y, &count));
    for (size_t i = 0; i < count; i++, x++, y++)
        if (x->n != y->n || x->not_finite != y->not_finite || x->below != y->below || x->above != y->above ||
            memcmp(x->counts, y->counts, x->bins * sizeof *x->counts) != 0 ||
            memcmp(x->exact, y->exact, x->exact_words * sizeof *x->exact) != 0)
            return false;
    return true;
}

bale_status try_model(const char *text, bale_swarm_options options)
{
    trial t = {0};
    bale_status status = compile_with_sample_data(text, "m", &t.model);
    if (status == BALE_OK)
        status = bale_swarm_create(t.model, &options, &t.swarm);
    trial_free(t);
    return status;
}

bale_status try_grammar(const char *text, bale_fractal_options options, derived *d)
{
    *d = (derived){0};
    const bale_status status = bale_grammar_compile(text, "g", NULL, &d->grammar);
    return status == BALE_OK ? bale_fractal_create(d->grammar, &options, &d->fractal) : status;
}

void derived_free(derived d)
{
    bale_fractal_free(d.fractal);
    bale_grammar_free(d.grammar);
}

static void check_known_answer(const known_answer *answer, bale_backend backend, bale_precision precision)
{
    bale_swarm_options options = options_for(backend, precision, answer->turtles);
    options.keep_travelled = strcmp(answer->field, "travelled") == 0;
    options.keep_unwrapped = strcmp(answer->field, "unwrapped") == 0;
    const trial t = trial_run(answer->model, options, answer->steps);
    double *got = trial_read(t, answer->field);
    const double rounding = precision == BALE_F32 ? 1e-5 : 1e-12;
    for (int64_t i = 0; i < answer->turtles * bale_swarm_field_width(t.swarm, answer->field); i++) {
        const double wanted = answer->expected[i];
        if (got[i] != wanted && (answer->exact || !(fabs(got[i] - wanted) <= rounding * fmax(1, fabs(wanted)))))
            fail_msg("%s\n%s, %s: number %d of %s is %.17g, not %.17g", answer->model, bale_backend_name(backend),
                     bale_precision_name(precision), (int)i, answer->field, got[i], wanted);
    }
    free(got);
    trial_free(t);
}

void check_known_answers(const known_answer *answers, size_t count)
{
    for (size_t i = 0; i < count; i++)
        EACH_BACKEND (backend, BALE_BACKEND_REFERENCE)
            EACH_PRECISION (precision)
                check_known_answer(&answers[i], backend, precision);
}

int enter_scratch_folder(void **state)
{
    static char folder[] = "/dev/shm/bale-XXXXXX"; /* where syncing takes no time */
    *state = mkdtemp(folder);
    return *state ? chdir(folder) : -1;
}

static int remove_entry(const char *name, const struct stat *facts, int kind, struct FTW *place)
{
    (void)facts, (void)kind, (void)place;
    return remove(name);
}

int remove_scratch_folder(void **state) { return nftw(*state, remove_entry, 4, FTW_DEPTH | FTW_PHYS); }

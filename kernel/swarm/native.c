#include "swarm/native.h"

#include "base/host.h"
#include "base/memory.h"
#include "ir/compiler.h"

#include <math.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

/* Seconds from the model's first step, after which each is too small a part of the run to be noticed: a look in the
 * cache; a compiler that has only what time is left over; and, counted over all threads, one that competes with them.
 */
#define BEFORE_LOOKING 0.002
#define BEFORE_STARTING 0.03
#define BEFORE_COMPETING 5.0

/* Looks come ever more rarely, since the cache may be on a server that a thousand processes share. */
#define TIME_BETWEEN_LOOKS 0.125

/* All the swarms of a model that have one program, back end and precision share this. So the many short ones of a
 * dataset count as one run, and load the code once. */
struct bale_native_state {
    bale_native_state *next;
    const bale_program *source;
    bale_backend backend;
    bale_precision precision;
    atomic_bool is_ready;
    _Atomic double next_look;
    pthread_mutex_t lock; /* for the rest, until it is ready */
    bale_emitted_code emitted;
    bale_compilation compilation;
    bale_native_program program;
    double began;
    bool is_prepared, has_started, is_competing;
};

const char *bale_native_name(bale_native native)
{
    static const char *const names[] = {"auto", "on", "off"};
    return (size_t)native < BALE_COUNT_OF(names) ? names[native] : NULL;
}

static bale_native_state *find_state(bale_native_state *state, const bale_binding *binding)
{
    while (state && (state->source != &binding->program->program || state->backend != binding->backend ||
                     state->precision != binding->precision))
        state = state->next;
    return state;
}

/* Threads may share a model, so its list grows atomically. Returns NULL if out of memory. */
static bale_native_state *state_for(bale_model *model, const bale_binding *binding)
{
    for (bale_native_state *first = model->native;;) {
        bale_native_state *state = find_state(first, binding);
        if (state)
            return state;
        state = malloc(sizeof *state);
        if (!state)
            return NULL;
        *state = (bale_native_state){first, &binding->program->program, binding->backend, binding->precision,
                                     .lock = PTHREAD_MUTEX_INITIALIZER};
        if (atomic_compare_exchange_strong(&model->native, &first, state))
            return state;
        free(state);
    }
}

static void free_code(bale_native_state *state)
{
    bale_compilation_free(&state->compilation);
    free(state->emitted.text);
    free(state->emitted.code);
}

static bale_status prepare(bale_native_state *state)
{
    if (state->is_prepared)
        return BALE_OK;
    free_code(state); /* of a try that failed */
    state->compilation = (bale_compilation){.backend = state->backend, .precision = state->precision};
    BALE_TRY(bale_emit_c(state->source, &state->emitted));
    state->compilation.text = state->emitted.text;
    BALE_TRY(bale_compilation_prepare(&state->compilation));
    state->is_prepared = true;
    return BALE_OK;
}

static bool load(bale_native_state *state)
{
    if (state->is_ready)
        return true;
    state->program =
        (bale_native_program){state->emitted.code, bale_compilation_load(&state->compilation), state->emitted.is_whole};
    state->is_ready = state->program.regions != NULL;
    return state->is_ready;
}

static bale_status build_now(bale_native_state *state)
{
    BALE_TRY(prepare(state));
    if (load(state))
        return BALE_OK;
    BALE_TRY(bale_compilation_build(&state->compilation));
    return load(state) ? BALE_OK
                       : bale_fail(BALE_EUNSUPPORTED, "native code was built, but this program cannot load it");
}

bale_status bale_bind_native(bale_binding *binding, const bale_model *model, bale_native wanted)
{
    if (!bale_native_name(wanted))
        return bale_fail(BALE_EARGUMENT, "'native' has no choice number %d", (int)wanted);
    if (binding->backend == BALE_BACKEND_REFERENCE && wanted == BALE_NATIVE_ON)
        return bale_fail(BALE_EARGUMENT, "the reference has no native code");
    if (binding->backend == BALE_BACKEND_REFERENCE || wanted == BALE_NATIVE_OFF)
        return BALE_OK;
    bale_native_state *state = binding->native = state_for((bale_model *)model, binding); /* its one changing part */
    if (!state)
        return bale_out_of_memory();
    if (wanted == BALE_NATIVE_AUTO || state->is_ready)
        return BALE_OK;
    pthread_mutex_lock(&state->lock);
    const bale_status status = build_now(state);
    pthread_mutex_unlock(&state->lock);
    return status;
}

bale_status bale_cache_native_code(const bale_binding *binding)
{
#define X(unused, name, NAME) BALE_BACKEND_##NAME,
    static const bale_backend backends[] = {BALE_EACH_BUILD(X, 0)};
#undef X
    bale_status status = BALE_OK;
    for (size_t i = 0; status == BALE_OK && i < BALE_COUNT_OF(backends); i++) {
        bale_compilation other = {binding->native->emitted.text, backends[i], .precision = binding->precision};
        status = bale_compilation_prepare(&other);
        if (status == BALE_OK)
            status = bale_compilation_build(&other);
        bale_compilation_free(&other);
    }
    return status;
}

void bale_free_native_code(bale_model *model)
{
    for (bale_native_state *state = model->native, *next = NULL; state; state = next) {
        next = state->next;
        free_code(state);
        free(state);
    }
}

bool bale_has_native_code(const bale_model *model)
{
    const bale_native_state *state = model->native;
    while (state && !state->is_ready)
        state = state->next;
    return state != NULL;
}

const bale_native_program *bale_native_program_of(const bale_native_state *state)
{
    return state && state->is_ready ? &state->program : NULL;
}

/* Returns whether to look again. A failure only leaves the swarm with the interpreter. */
static bool look(bale_native_state *state, double seconds, int threads)
{
    if (prepare(state) != BALE_OK || state->emitted.region_count == 0 || load(state))
        return false;
    if (!state->has_started && seconds >= BEFORE_STARTING)
        state->has_started = bale_compilation_start(&state->compilation, true);
    if (!state->is_competing && seconds * threads >= BEFORE_COMPETING)
        state->is_competing = bale_compilation_start(&state->compilation, false);
    return true;
}

void bale_native_poll(const bale_binding *binding)
{
    bale_native_state *state = binding->native;
    if (!state || state->is_ready)
        return;
    const double now = bale_now();
    if (now < state->next_look || pthread_mutex_trylock(&state->lock) != 0)
        return;
    state->began = state->began > 0 ? state->began : now;
    const double seconds = now - state->began;
    const bool goes_on = seconds < BEFORE_LOOKING || look(state, seconds, binding->threads);
    state->next_look = goes_on ? now + fmax(BEFORE_LOOKING, TIME_BETWEEN_LOOKS * seconds) : (double)INFINITY;
    pthread_mutex_unlock(&state->lock);
}

#include "swarm/native.h"

#include "base/host.h"
#include "base/memory.h"
#include "ir/compiler.h"

#include <math.h>
#include <stdatomic.h>
#include <stdlib.h>

/* Seconds of interpreting after which each is too small a part of the run to be noticed: a look in the cache, starting
 * a compiler that has only what time is left over, and one that competes with the threads, of which all count. */
#define BEFORE_LOOKING 0.002
#define BEFORE_STARTING 0.03
#define BEFORE_COMPETING 5.0

/* Looks come ever more rarely, since the cache may be on a server that a thousand processes share. */
#define TIME_BETWEEN_LOOKS 0.125

struct bale_native_state {
    bale_emitted_code emitted;
    bale_compilation compilation;
    bale_native_program program;
    atomic_bool is_ready;
    _Atomic double next_look;     /* infinite while a thread looks, which alone uses the members below */
    double began, spent;          /* the second is over all threads, up to the last look */
    _Atomic double *spent_before; /* by the model's earlier swarms, so that a sweep of short ones counts as one run */
    bool has_started, is_competing;
};

const char *bale_native_name(bale_native native)
{
    static const char *const names[] = {"auto", "on", "off"};
    return (size_t)native < BALE_COUNT_OF(names) ? names[native] : NULL;
}

static bale_status prepare(bale_native_state *state, const bale_binding *binding)
{
    BALE_TRY(bale_emit_c(&binding->program->program, &state->emitted));
    state->compilation = (bale_compilation){state->emitted.text, binding->backend, .precision = binding->precision};
    return bale_compilation_prepare(&state->compilation);
}

static bool load(bale_native_state *state)
{
    state->program = (bale_native_program){state->emitted.code, bale_compilation_load(&state->compilation)};
    state->is_ready = state->program.regions != NULL;
    return state->is_ready;
}

bale_status bale_bind_native(bale_binding *binding, const bale_model *model, bale_native wanted)
{
    if (!bale_native_name(wanted))
        return bale_fail(BALE_EARGUMENT, "'native' has no choice number %d", (int)wanted);
    if (binding->backend == BALE_BACKEND_REFERENCE && wanted == BALE_NATIVE_ON)
        return bale_fail(BALE_EARGUMENT, "the reference has no native code");
    if (binding->backend == BALE_BACKEND_REFERENCE || wanted == BALE_NATIVE_OFF)
        return BALE_OK;
    bale_native_state *state = binding->native = calloc(1, sizeof *state);
    if (!state)
        return bale_out_of_memory();
    state->spent_before = (_Atomic double *)&model->seconds_interpreted;
    if (wanted == BALE_NATIVE_AUTO)
        return BALE_OK;
    BALE_TRY(prepare(state, binding));
    if (load(state))
        return BALE_OK;
    BALE_TRY(bale_compilation_build(&state->compilation));
    return load(state) ? BALE_OK
                       : bale_fail(BALE_EUNSUPPORTED, "native code was built, but this program cannot load it");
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

void bale_native_free(bale_native_state *state)
{
    if (!state)
        return;
    if (!state->is_competing)
        *state->spent_before = *state->spent_before + state->spent; /* to lose one in a race only delays the compiler */
    bale_compilation_free(&state->compilation);
    free(state->emitted.text);
    free(state->emitted.code);
    free(state);
}

const bale_native_program *bale_native_program_of(const bale_native_state *state)
{
    return state && state->is_ready ? &state->program : NULL;
}

/* Returns whether to look again. A failure only leaves the swarm with the interpreter. */
static bool look(bale_native_state *state, const bale_binding *binding, double seconds)
{
    if (!state->emitted.code && (prepare(state, binding) != BALE_OK || state->emitted.region_count == 0))
        return false;
    if (load(state))
        return false;
    if (!state->has_started && seconds >= BEFORE_STARTING)
        state->has_started = bale_compilation_start(&state->compilation, true);
    state->spent = seconds * binding->threads;
    if (!state->is_competing && *state->spent_before + state->spent >= BEFORE_COMPETING) {
        *state->spent_before = 0;
        state->is_competing = bale_compilation_start(&state->compilation, false);
    }
    return true;
}

void bale_native_poll(const bale_binding *binding)
{
    bale_native_state *state = binding->native;
    if (!state || state->is_ready)
        return;
    const double now = bale_now();
    double due = state->next_look;
    if (now < due || !atomic_compare_exchange_strong(&state->next_look, &due, INFINITY))
        return;
    state->began = state->began > 0 ? state->began : now;
    const double seconds = now - state->began;
    if (seconds < BEFORE_LOOKING || look(state, binding, seconds))
        state->next_look = now + fmax(BEFORE_LOOKING, TIME_BETWEEN_LOOKS * seconds);
}

/* A swarm's native code: when it is worth building, and the change to it while the swarm runs. */
#ifndef BALE_SWARM_NATIVE_H
#define BALE_SWARM_NATIVE_H

#include "ir/emit.h"
#include "swarm/model.h"

typedef struct {
    const bale_instruction *code; /* with each instruction of control where the program has it */
    bale_region *const *regions;
    bool is_whole; /* as in bale_emitted_code */
} bale_native_program;

/* Sets binding->native, which the model owns, unless there is to be none. With BALE_NATIVE_ON it builds the code now,
 * or fails. */
bale_status bale_bind_native(bale_binding *binding, const bale_model *model, bale_native wanted);
void bale_free_native_code(bale_model *model);

/* Whether any swarm of the model has changed over. */
bool bale_has_native_code(const bale_model *model);

/* Puts the code for every back end in the cache, for other machines that share it. */
bale_status bale_cache_native_code(const bale_binding *binding);

/* NULL until it is ready, and for NULL. */
const bale_native_program *bale_native_program_of(const bale_native_state *state);

/* Threads that interpret call this now and then, which is what sets the work going. */
void bale_native_poll(const bale_binding *binding);

#endif

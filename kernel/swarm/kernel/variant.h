/* A kernel, compiled for one list of arguments' names, types and layouts.
 *
 * It is a model with no turtle. An array is a var, an argument that is the same in every row is a param, and the
 * statements are its step. So it has the words, the bits and the native code of a swarm. */
#ifndef BALE_SWARM_KERNEL_VARIANT_H
#define BALE_SWARM_KERNEL_VARIANT_H

#include "geom/batch/call.h"
#include "swarm/interpreter/machine.h"

#include <bale/kernel.h>

enum { BALE_MAX_KERNEL_ARGUMENTS = 64 };

typedef struct {
    int width;
    bale_column_layout
        layout; /* of its first part. One value has no array, and any other stride is copied to be packed. */
} bale_argument_type;

typedef struct {
    const char *name; /* the model's */
    bale_argument_type type;
    uint32_t column;
    bool is_used, is_written;
} bale_formal_argument;

typedef struct bale_kernel_variant {
    struct bale_kernel_variant *next;
    bale_model *model;
    bale_binding binding;
    bale_formal_argument formals[BALE_MAX_KERNEL_ARGUMENTS];
    size_t count;
    bale_parameter values[BALE_MAX_KERNEL_ARGUMENTS]; /* that the binding has */
    bale_region *whole;                               /* or NULL */
    bale_machine *machines;                           /* by thread */
    int machine_count;
} bale_kernel_variant;

/* The arguments of a call, which have been checked. */
typedef struct {
    const bale_argument *of;
    size_t count;
    bale_argument_type types[BALE_MAX_KERNEL_ARGUMENTS];
    bale_call_settings settings;
} bale_kernel_call;

/* `own` is the kernel's text, and a line end. Free *result even if this fails. */
bale_status bale_compile_variant(const bale_source *own, bale_native native, const bale_kernel_call *call,
                                 bale_kernel_variant **result);
void bale_free_variant(bale_kernel_variant *variant);

bool bale_variant_fits(const bale_kernel_variant *variant, const bale_kernel_call *call);

/* Gives it the call's values, and a machine for each of the call's threads. */
bale_status bale_prepare_variant(bale_kernel_variant *variant, const bale_kernel_call *call);

/* After a run that was given up. */
void bale_free_machines(bale_kernel_variant *variant);

#endif

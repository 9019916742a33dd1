/* The reference's string of modules. */
#ifndef BALE_REFERENCE_DERIVATION_H
#define BALE_REFERENCE_DERIVATION_H

#include "lang/lsystem/grammar.h"

typedef struct {
    uint64_t id;     /* as in simd/stream.h */
    uint32_t origin; /* the module in the text that made it */
    uint32_t first_parameter;
} bale_derived_module;

typedef struct {
    const bale_grammar *grammar;
    bale_derived_module *modules;
    double *parameters;
    size_t length, parameter_count;
} bale_derived_string;

static inline const bale_module *bale_derived_origin(const bale_derived_string *s, size_t at)
{
    return &s->grammar->modules[s->modules[at].origin];
}

static inline const bale_letter *bale_derived_letter(const bale_derived_string *s, size_t at)
{
    return &s->grammar->letters[bale_derived_origin(s, at)->letter];
}

static inline uint32_t bale_derived_arity(const bale_derived_string *s, size_t at)
{
    return bale_count_of(bale_derived_origin(s, at)->arguments);
}

static inline double bale_derived_parameter(const bale_derived_string *s, size_t at, uint32_t which)
{
    return s->parameters[s->modules[at].first_parameter + which];
}

/* Gives what the turtle reads. Free the string even if this fails. */
bale_status bale_reference_derive(const bale_system *system, bale_derived_string *s);
void bale_derived_free(bale_derived_string *s);

#endif

/* A string of modules, as columns. Each takes 2 bytes, 4 more if any has parameters, and 8 more with chance. */
#ifndef BALE_LSYSTEM_STRING_MODULE_STRING_H
#define BALE_LSYSTEM_STRING_MODULE_STRING_H

#include "lsystem/rules/deriver.h"

enum {
    BALE_LONGEST_STRING = 1 << 27,
    BALE_MOST_STRING_VALUES = 1 << 28,
    BALE_DEFERRED = 1 << 15 /* added to the signature of a module that is left for a batch to derive */
};

typedef struct {
    uint16_t *signatures;
    uint32_t *starts; /* of each one's values, and then their count; NULL if no signature has any */
    float *values;
    uint64_t *ids; /* NULL without chance */
    size_t length, room, value_room;
} bale_string;

/* Modules [first, end). */
typedef struct {
    const bale_string *string;
    size_t first, end;
} bale_slice;

/* Keeps what it has. It refuses to pass the limits. */
bale_status bale_string_reserve(bale_string *string, const bale_rules *rules, size_t length, size_t values);
void bale_string_free(bale_string *string);

bale_status bale_string_of_axiom(bale_string *string, bale_deriver *deriver);
bale_status bale_string_append(bale_string *string, const bale_rules *rules, bale_slice slice);

/* Leaves out the branches. The brackets of the slice must pair. */
bale_status bale_string_append_unbranched(bale_string *string, const bale_rules *rules, bale_slice slice);

static inline bale_slice bale_whole(const bale_string *string) { return (bale_slice){string, 0, string->length}; }
static inline uint32_t bale_signature_at(const bale_string *string, size_t i)
{
    return string->signatures[i] & ~(uint32_t)BALE_DEFERRED;
}
static inline size_t bale_start_at(const bale_string *string, size_t i)
{
    return string->starts ? string->starts[i] : 0;
}

static inline bale_turtle_opcode bale_opcode_at(const bale_rules *rules, const bale_string *string, size_t i)
{
    return (bale_turtle_opcode)rules->signatures[bale_signature_at(string, i)].command.opcode;
}

/* 1 for a `[`, and -1 for a `]`. */
static inline int bale_nesting_at(const bale_rules *rules, const bale_string *string, size_t i)
{
    const bale_turtle_opcode opcode = bale_opcode_at(rules, string, i);
    return (opcode == BALE_TURTLE_PUSH) - (opcode == BALE_TURTLE_POP);
}

#endif

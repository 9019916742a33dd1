/* A string of modules, as columns. Each takes 2 bytes, 4 more if any has parameters, and 8 more with chance. */
#ifndef BALE_LSYSTEM_STRING_MODULE_STRING_H
#define BALE_LSYSTEM_STRING_MODULE_STRING_H

#include "base/memory.h"
#include "lsystem/rules/deriver.h"

enum {
    BALE_LONGEST_STRING = 1 << 27,
    BALE_MOST_STRING_VALUES = 1 << 28,
    BALE_DEFERRED = 1 << 15 /* added to the signature of a module that passes are to leave alone */
};

/* What is kept of a deferred module. */
typedef struct {
    uint32_t level : 24; /* at which it is next rewritten */
    bool is_batched : 1; /* or else it only waits for the passes to come down to that level */
    bool needs_exit : 1; /* something is drawn from where it ends */
    float work;          /* that its subtree is expected to take */
} bale_deferral;

typedef struct {
    uint16_t *signatures;
    uint32_t *starts; /* of each one's values, and then their count; NULL if no signature has any */
    float *values;
    uint64_t *ids;            /* NULL without chance */
    bale_deferral *deferrals; /* set only for deferred modules, and NULL if the rules need the whole string */
    size_t length, room, value_room;
} bale_string;

/* Modules [first, end). */
typedef struct {
    const bale_string *string;
    size_t first, end;
} bale_slice;

/* Memory that is never touched costs nothing, and fresh pages cost more than a pass does. */
static inline size_t bale_room_to_grow(size_t length)
{
    return length < 1 << 16 ? 2 * length + 256
                            : BALE_MAX(BALE_MIN(8 * length, length + (1 << 24)), length + length / 2);
}

/* Keeps what it has. It refuses to pass the limits. */
bale_status bale_string_reserve(bale_string *string, const bale_rules *rules, size_t length, size_t values);
void bale_string_free(bale_string *string);

bale_status bale_string_of_axiom(bale_string *string, bale_deriver *deriver);
bale_status bale_string_append(bale_string *string, const bale_rules *rules, bale_slice slice);

/* Takes out the branches. Its brackets must pair. */
void bale_drop_branches(bale_string *string, const bale_rules *rules);

static inline bale_slice bale_whole(const bale_string *string) { return (bale_slice){string, 0, string->length}; }
static inline uint32_t bale_signature_at(const bale_string *string, size_t i)
{
    return string->signatures[i] & ~(uint32_t)BALE_DEFERRED;
}
static inline bool bale_is_deferred(const bale_string *string, size_t i)
{
    return string->signatures[i] >= BALE_DEFERRED;
}
static inline size_t bale_start_at(const bale_string *string, size_t i)
{
    return string->starts ? string->starts[i] : 0;
}

static inline float *bale_values_at(const bale_string *string, size_t i)
{
    return string->values ? string->values + bale_start_at(string, i) : NULL;
}

/* Of a module whose command reads them all. */
static inline bale_status bale_check_parameters(const bale_rules *rules, const bale_string *string, size_t at)
{
    for (uint32_t k = 0; k < BALE_MIN(rules->signatures[string->signatures[at]].arity, BALE_MOST_READ); k++)
        if (!isfinite(bale_values_at(string, at)[k]))
            return bale_refuse_signature(&rules->system, string->signatures[at]);
    return BALE_OK;
}

/* To the place after so many modules and values, which it adds to. That may be an earlier one in the same string. */
static inline void bale_copy_module(const bale_string *from, size_t at, const bale_string *to, size_t *modules,
                                    size_t *values)
{
    if (to->deferrals && bale_is_deferred(from, at))
        to->deferrals[*modules] = from->deferrals[at];
    to->signatures[*modules] = from->signatures[at];
    if (to->ids)
        to->ids[*modules] = from->ids[at];
    if (to->starts) {
        const size_t first = from->starts[at];
        const size_t end = from->starts[at + 1];
        to->starts[*modules] = (uint32_t)*values;
        for (size_t i = first; i < end; i++)
            to->values[(*values)++] = from->values[i];
    }
    ++*modules;
}

static inline bale_turtle_opcode bale_opcode_at(const bale_rules *rules, const bale_string *string, size_t i)
{
    return (bale_turtle_opcode)rules->signatures[bale_signature_at(string, i)].command.opcode;
}

static inline int bale_nesting_at(const bale_rules *rules, const bale_string *string, size_t i)
{
    return rules->signatures[bale_signature_at(string, i)].nesting;
}

#endif

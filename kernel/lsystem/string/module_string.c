#include "lsystem/string/module_string.h"

#include "base/host.h"
#include "base/memory.h"
#include "base/text.h"
#include "simd/stream.h"

#include <stdlib.h>
#include <string.h>

enum { SMALL_STRING = 1 << 22 };

static bool has_values(const bale_grammar *grammar) { return grammar->argument_count > 0; }

/* Returns the new array, or NULL with the old one left as it was. */
static void *moved_to(void *old, size_t kept, size_t room, size_t size)
{
    void *larger = bale_allocate_aligned(room + 1, size);
    if (larger && old)
        memcpy(larger, old, kept * size);
    if (larger)
        free(old);
    return larger;
}

#define MOVE(array, kept, room) \
    do { \
        void *larger = moved_to((array), (kept), (room), sizeof *(array)); \
        if (!larger) \
            return bale_out_of_memory(); \
        (array) = larger; \
    } while (0)

static bale_status check_size(const bale_rules *rules, size_t length, size_t values)
{
    const bale_grammar *grammar = rules->system.grammar;
    if (length > BALE_LONGEST_STRING || values > BALE_MOST_STRING_VALUES)
        return bale_fail(BALE_EMEMORY,
                         "the string of %s grows to %zu modules with %zu parameters, but may have at most 2^27 and "
                         "2^28; try a smaller depth",
                         grammar->source.name, length, values);
    const size_t bytes =
        length * (sizeof(uint16_t) + has_values(grammar) * sizeof(uint32_t) + rules->has_chance * sizeof(uint64_t)) +
        values * sizeof(float);
    if (length + values > SMALL_STRING && (double)bytes > bale_free_memory())
        return bale_fail(BALE_EMEMORY, "the string of %s grows to %s, and less memory is free; try a smaller depth",
                         grammar->source.name, bale_bytes_text((double)bytes).text);
    return BALE_OK;
}

bale_status bale_string_reserve(bale_string *string, const bale_rules *rules, size_t length, size_t values)
{
    if (string->signatures && length <= string->room && values <= string->value_room)
        return BALE_OK;
    BALE_TRY(check_size(rules, length, values));
    const size_t kept_values = string->length ? bale_start_at(string, string->length) : 0;
    const size_t room = BALE_MIN(bale_room_to_grow(length), BALE_LONGEST_STRING);
    const size_t value_room = BALE_MIN(bale_room_to_grow(values), BALE_MOST_STRING_VALUES);
    MOVE(string->signatures, string->length, room);
    if (rules->has_chance)
        MOVE(string->ids, string->length, room);
    if (!bale_needs_string(rules))
        MOVE(string->deferrals, string->length, room);
    if (has_values(rules->system.grammar)) {
        MOVE(string->starts, string->length + 1, room);
        MOVE(string->values, kept_values, value_room);
        string->starts[0] = 0;
    }
    string->room = room;
    string->value_room = value_room;
    return BALE_OK;
}

void bale_string_free(bale_string *string)
{
    free(string->signatures);
    free(string->starts);
    free(string->values);
    free(string->ids);
    free(string->deferrals);
    *string = (bale_string){0};
}

bale_status bale_string_of_axiom(bale_string *string, bale_deriver *deriver)
{
    const bale_grammar *grammar = deriver->rules->system.grammar;
    const bale_range axiom = grammar->axiom.successor;
    const size_t value_count = bale_count_of(bale_arguments_of(grammar, axiom));
    string->length = 0;
    BALE_TRY(bale_string_reserve(string, deriver->rules, bale_count_of(axiom), value_count));
    double *arguments = calloc(value_count + 1, sizeof *arguments);
    if (!arguments)
        return bale_out_of_memory();
    bale_evaluate_axiom(deriver, arguments);
    for (size_t i = 0; i < value_count; i++)
        string->values[i] = (float)arguments[i];
    free(arguments);
    string->length = bale_count_of(axiom);
    for (size_t i = 0; i < string->length; i++) {
        const bale_module *module = &grammar->modules[axiom.first + i];
        string->signatures[i] = (uint16_t)module->signature;
        if (string->starts)
            string->starts[i + 1] = string->starts[i] + bale_count_of(module->arguments);
        if (string->ids)
            string->ids[i] = bale_child_id(deriver->pass.key, i);
    }
    return BALE_OK;
}

bale_status bale_string_append(bale_string *string, const bale_rules *rules, bale_slice slice)
{
    const bale_string *from = slice.string;
    const size_t count = slice.end - slice.first;
    const size_t first_value = bale_start_at(from, slice.first);
    const size_t value_count = bale_start_at(from, slice.end) - first_value;
    const size_t values_before = bale_start_at(string, string->length);
    BALE_TRY(bale_string_reserve(string, rules, string->length + count, values_before + value_count));
    memcpy(string->signatures + string->length, from->signatures + slice.first, count * sizeof *from->signatures);
    if (string->ids)
        memcpy(string->ids + string->length, from->ids + slice.first, count * sizeof *from->ids);
    if (string->deferrals)
        memcpy(string->deferrals + string->length, from->deferrals + slice.first, count * sizeof *from->deferrals);
    if (string->starts) {
        memcpy(string->values + values_before, from->values + first_value, value_count * sizeof *from->values);
        for (size_t i = 1; i <= count; i++)
            string->starts[string->length + i] =
                (uint32_t)(from->starts[slice.first + i] - first_value + values_before);
    }
    string->length += count;
    return BALE_OK;
}

void bale_drop_branches(bale_string *string, const bale_rules *rules)
{
    if (!rules->has_brackets)
        return;
    size_t modules = 0;
    size_t values = 0;
    for (size_t i = 0, depth = 0; i < string->length; i++) {
        const int change = bale_nesting_at(rules, string, i);
        if (depth == 0 && change == 0)
            bale_copy_module(string, i, string, &modules, &values);
        depth += (size_t)change;
    }
    string->length = modules;
    if (string->starts)
        string->starts[modules] = (uint32_t)values;
}

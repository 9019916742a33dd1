/* cpfg's arrays, which are only read. A rule must have all the nodes that it reads, so each use copies those of the
 * sizes and the values, and selects among the values by halves. */
#include "lang/lsystem/composer.h"

#include "base/memory.h"

enum { MOST_VALUES = 1000 };

static const bale_constant_array *find_array(const bale_scanner *s, bale_excerpt name)
{
    for (const bale_constant_array *array = s->arrays; array && array < s->arrays + s->array_count; array++)
        if (bale_same_excerpt(array->name, name))
            return array;
    return NULL;
}

static bale_status scan_entry(bale_scanner *s, uint32_t *count)
{
    bale_expression entry;
    BALE_TRY(bale_scan_expression(s, &entry));
    if (bale_varies(s->grammar, entry))
        return bale_source_fail(s->source, entry.at,
                                "an array cannot vary, so it cannot use a global or a random number");
    BALE_APPEND(s->array_entries, s->array_entry_count, entry);
    ++*count;
    return BALE_OK;
}

static bale_status scan_values(bale_scanner *s, bale_constant_array *array)
{
    BALE_TRY(bale_scanner_expect(s, "{"));
    for (bool more = true; more && bale_scanner_peek(s) != '}'; more = bale_scanner_accept(s, ",")) {
        if (array->value_count == MOST_VALUES)
            return bale_scanner_refuse(s, array->name, "an array may be given at most %d values", MOST_VALUES);
        BALE_TRY(scan_entry(s, &array->value_count));
    }
    double room = 1;
    for (uint32_t k = 0; k < array->dimensions; k++) {
        const bale_node *size = &s->grammar->nodes[s->array_entries[array->first_entry + k].end - 1];
        room *= size->word == BALE_WORD_LITERAL ? size->literal : MOST_VALUES; /* or --set may change it */
    }
    return array->value_count > room
               ? bale_scanner_refuse(s, array->name, "this has %u values, and room for %g", array->value_count, room)
               : bale_scanner_expect(s, "}");
}

static bale_status declare(bale_scanner *s)
{
    bale_constant_array array = {.name = bale_scanner_peek_name(s), .first_entry = s->array_entry_count};
    if (array.name.length == 0)
        return bale_scanner_fail(s, s->at, s->at, "expected an array, such as  a[3] = {5, 6, 7}");
    if (find_array(s, array.name))
        return bale_scanner_refuse(s, array.name, "there is already an array '%.*s'", BALE_EXCERPT_TEXT(array.name));
    if (s->array_count == BALE_MAX_GLOBALS)
        return bale_scanner_refuse(s, array.name, "a model may have at most %d arrays", BALE_MAX_GLOBALS);
    s->at += array.name.length;
    do {
        BALE_TRY(bale_scanner_expect(s, "["));
        BALE_TRY(scan_entry(s, &array.dimensions));
        BALE_TRY(bale_scanner_expect(s, "]"));
    } while (bale_scanner_peek(s) == '[');
    BALE_TRY(bale_scanner_accept(s, "=") ? scan_values(s, &array) : BALE_OK);
    BALE_APPEND(s->arrays, s->array_count, array);
    return BALE_OK;
}

bale_status bale_scan_arrays(bale_scanner *s)
{
    s->in_block = true;
    BALE_TRY(bale_scanner_expect(s, "{"));
    while (!bale_scanner_accept(s, "}")) {
        if (!bale_scanner_accept(s, "array"))
            return bale_scanner_refuse(s, bale_scanner_peek_name(s),
                                       "'Define' holds only arrays, such as  array a[3] = {5, 6, 7};");
        do
            BALE_TRY(declare(s));
        while (bale_scanner_accept(s, ","));
        BALE_TRY(bale_scanner_end_statement(s));
    }
    s->in_block = false;
    return bale_scanner_end_block(s);
}

static uint32_t copy_entry(bale_composer *c, uint32_t number)
{
    const bale_expression entry = c->s->array_entries[number];
    const uint32_t shift = c->s->grammar->node_count - entry.first;
    for (uint32_t i = entry.first; i < entry.end; i++) {
        bale_node node = c->s->grammar->nodes[i];
        for (size_t k = 0; k < bale_word_arity(node.word); k++)
            node.arguments[k] += shift;
        bale_compose_node(c, node);
    }
    return bale_scanner_last_node(c->s);
}

/* Among the values [first, end), of which the one after those given is 0. */
static uint32_t select_value(bale_composer *c, const bale_constant_array *array, uint32_t place, uint32_t first,
                             uint32_t end)
{
    if (end - first == 1)
        return first < array->value_count ? copy_entry(c, array->first_entry + array->dimensions + first)
                                          : bale_compose_number(c, 0);
    const uint32_t middle = (first + end) / 2;
    const uint32_t below = select_value(c, array, place, first, middle);
    const uint32_t above = select_value(c, array, place, middle, end);
    return BALE_COMPOSE(c, SELECT, BALE_COMPOSE(c, LESS, place, bale_compose_number(c, middle)), below, above);
}

bale_status bale_scan_element(bale_scanner *s, bale_excerpt name)
{
    const bale_constant_array *array = find_array(s, name);
    if (!array)
        return bale_scanner_refuse(s, name, "'%.*s' is used as an array, but no 'Define' has it",
                                   BALE_EXCERPT_TEXT(name));
    bale_composer c = {s, bale_scanner_span(s, name.text, bale_excerpt_end(name)), BALE_OK};
    const uint32_t zero = bale_compose_number(&c, 0);
    uint32_t place = zero;
    uint32_t count = 0;
    for (; count < array->dimensions && bale_scanner_accept(s, "["); count++) {
        BALE_TRY(bale_scan_expression(s, &(bale_expression){0}));
        BALE_TRY(bale_scanner_expect(s, "]"));
        const uint32_t index = BALE_COMPOSE(&c, FLOOR, bale_scanner_last_node(s));
        const uint32_t size = BALE_COMPOSE(&c, FLOOR, copy_entry(&c, array->first_entry + count));
        const uint32_t last = BALE_COMPOSE(&c, SUBTRACT, size, bale_compose_number(&c, 1));
        const uint32_t within = BALE_COMPOSE(&c, MAX, BALE_COMPOSE(&c, MIN, index, last), zero);
        place = BALE_COMPOSE(&c, ADD, BALE_COMPOSE(&c, MULTIPLY, place, size), within);
    }
    if (count < array->dimensions || bale_scanner_peek(s) == '[')
        return bale_scanner_refuse(s, name, "'%.*s' takes %u subscript%s", BALE_EXCERPT_TEXT(name), array->dimensions,
                                   array->dimensions == 1 ? "" : "s");
    select_value(&c, array, place, 0, array->value_count + 1);
    return c.status;
}

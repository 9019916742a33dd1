/* Affine maps, from the entries of a Fractint collection. */
#include "lang/ifs/ifs.h"

#include "base/memory.h"
#include "lang/collection.h"
#include "lang/excerpt.h"
#include "table/table.h"

#include <math.h>

#define SEPARATORS BALE_BLANKS ","

typedef struct {
    bale_ifs *ifs;
    bale_source source;
    int dimensions;
    double row[BALE_LONGEST_MAP_ROW];
    size_t filled;
} reader;

static bale_span span_of(const reader *r, const char *at, size_t length)
{
    return (bale_span){(uint32_t)(at - r->source.text), (uint32_t)length};
}

static bale_status refuse_width(const reader *r, bale_span at)
{
    return bale_source_fail(&r->source, at, "%s",
                            r->dimensions == 3 ? "each map of a (3D) entry has 13 numbers"
                                               : "each map has 7 numbers, or 13 if (3D) follows the entry's name");
}

/* A map may take several lines, or a line hold several maps. One that ends within a later line has lost a number. */
static bale_status read_line(reader *r, const char *at, const char *end)
{
    const bool goes_on = r->filled > 0;
    for (at += strspn(at, SEPARATORS); at < end;) {
        const size_t length = BALE_MIN(strcspn(at, SEPARATORS), (size_t)(end - at));
        const bale_span span = span_of(r, at, length);
        const bale_cell_number number = bale_read_cell((bale_cell){at, length}, true);
        if (!number.is_number || !isfinite(number.value))
            return bale_source_fail(&r->source, span, "this is not a plain, finite number; a comment starts with ';'");
        r->row[r->filled++] = number.value;
        at += length + strspn(at + length, SEPARATORS);
        if (r->filled <= bale_coefficient_count(r->dimensions))
            continue;
        if (goes_on && at < end)
            return refuse_width(r, span);
        r->row[r->filled - 1] = fmax(number.value, 0); /* Fractint never chooses a map of negative probability */
        r->filled = 0;
        BALE_TRY(bale_ifs_add_map(r->ifs, r->row, r->dimensions));
    }
    return BALE_OK;
}

static bale_status read_entry(reader *r, bale_entry entry)
{
    const size_t heading = (size_t)(entry.body - entry.name);
    const bale_span name = span_of(r, entry.name, entry.length);
    r->dimensions = memmem(entry.name, heading, "(3D)", 4) || memmem(entry.name, heading, "(3d)", 4) ? 3 : 2;
    BALE_TRY(bale_ifs_begin_set(r->ifs, entry.name, entry.length));
    for (const char *line = entry.body;; line = bale_next_line(line)) {
        const char *end = bale_text_end(line);
        BALE_TRY(read_line(r, line, end));
        if (*end == '}' || !*end)
            break;
    }
    if (r->filled > 0)
        return refuse_width(r, name);
    const char *fault = bale_ifs_fault(r->ifs);
    return fault ? bale_source_fail(&r->source, name, "this entry %s", fault) : BALE_OK;
}

static bale_status read_collection(reader *r, const bale_grammar_options *options, bool every_entry)
{
    BALE_TRY(bale_source_from_file(&r->source, r->ifs->path));
    r->source.text[strcspn(r->source.text, "\x1A")] = '\0'; /* how DOS ended a file */
    bale_blank_pasted_spaces(r->source.text);
    bale_entry entry;
    for (const char *at = r->source.text; every_entry && bale_next_entry(&at, &entry);)
        BALE_TRY(read_entry(r, entry));
    if (r->ifs->set_count > 0)
        return BALE_OK;
    BALE_TRY(bale_choose_entry(&r->source, options, &entry));
    return read_entry(r, entry);
}

bale_status bale_read_ifs_collection(bale_ifs *ifs, const bale_grammar_options *options, bool every_entry)
{
    reader r = {.ifs = ifs};
    const bale_status status = read_collection(&r, options, every_entry);
    bale_source_free(&r.source);
    return status;
}

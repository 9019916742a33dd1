/* The derived string, written as it is found. */
#include "fractal/system.h"

#include "base/json.h"
#include "base/memory.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    bale_range rest;
    int64_t level;
} frame;

/* With as few digits as give that f32. */
static void put_parameter(FILE *out, double value)
{
    char text[32];
    for (int digits = 6; snprintf(text, sizeof text, "%.*g", digits, value) > 0 && strtof(text, NULL) != (float)value;)
        digits++;
    bale_json_number(out, strtod(text, NULL));
}

static void put_module(const bale_system *system, const bale_module *module, FILE *out)
{
    for (const char *name = system->grammar->letters[module->letter].name; *name; name++)
        putc_unlocked(*name, out);
    for (uint32_t i = module->arguments.first; i < module->arguments.end; i++) {
        if (system->grammar->dialect == BALE_DIALECT_FRACTINT) {
            bale_json_number(out, system->values[i]);
            continue;
        }
        fputc(i == module->arguments.first ? '(' : ',', out);
        put_parameter(out, system->values[i]);
        fputs(i + 1 == module->arguments.end ? ")" : "", out);
    }
}

static bale_status put_string(const bale_system *system, frame **frames, FILE *out)
{
    size_t count = 0;
    frame top = {system->grammar->axiom, bale_level_at(system, system->depths[BALE_PRODUCTION])};
    while ((bale_count_of(top.rest) || count > 0) && !ferror_unlocked(out)) {
        if (!bale_count_of(top.rest))
            top = (*frames)[--count];
        const bale_module *module = &system->grammar->modules[top.rest.first++];
        int64_t level = top.level;
        const bale_rule *rule = bale_next_rule(system, module, &level);
        if (!rule) {
            put_module(system, module, out);
            continue;
        }
        if (bale_count_of(top.rest))
            BALE_APPEND(*frames, count, top);
        top = (frame){rule->successor, level - 1};
    }
    fputc('\n', out);
    return ferror(out) ? bale_fail(BALE_EFILE, "cannot write the string: %s", strerror(errno)) : BALE_OK;
}

bale_status bale_grammar_expand(const bale_grammar *grammar, const bale_fractal_options *options, FILE *out)
{
    if (!grammar || !out)
        return bale_null_argument();
    const bale_fractal_options defaults = bale_fractal_defaults();
    bale_system system;
    frame *frames = NULL;
    bale_status status = bale_system_bind(&system, grammar, options ? options : &defaults);
    system.depths[BALE_HOMOMORPHISM] = 0; /* it only feeds the turtle */
    flockfile(out);
    if (status == BALE_OK)
        status = put_string(&system, &frames, out);
    funlockfile(out);
    free(frames);
    bale_system_free(&system);
    return status;
}

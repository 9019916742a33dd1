/* `wall: SHAPE`. The shape is in the language of swarms, so it is compiled as a swarm's model that has only that wall.
 */
#include "lang/lsystem/reader.h"

#include "base/memory.h"

#include <stdlib.h>

static bool is_named_in(bale_excerpt text, const char *name)
{
    for (const char *at = text.text; at < bale_excerpt_end(text);) {
        const bale_excerpt word = bale_name_at(at);
        if (bale_excerpt_is(word, name))
            return true;
        at += *at == '"' ? 2 + strcspn(at + 1, "\"\n") : BALE_MAX(word.length, 1);
    }
    return false;
}

bale_status bale_refuse_wall(const bale_grammar *grammar, bale_status status)
{
    const char *marker = strstr(bale_message(), ": error: ");
    const char *cause = marker ? marker + strlen(": error: ") : bale_message();
    return status == BALE_OK || status == BALE_EMEMORY || status == BALE_STOPPED
               ? status
               : bale_source_fail(&grammar->source, grammar->wall_at, "%.*s", (int)strcspn(cause, "\n"), cause);
}

bale_status bale_read_wall(bale_reader *r)
{
    bale_scanner *s = &r->scanner;
    bale_grammar *grammar = s->grammar;
    if (grammar->wall)
        return bale_scanner_refuse(s, r->key, "a model may have only one wall");
    if (!bale_scanner_peek(s))
        return bale_scanner_refuse(s, r->key, "expected a shape, as in  wall: sphere(vec(0, 0, 0), 10)");
    const bale_excerpt shape = {s->at, (size_t)(s->end - s->at)};
    grammar->wall_at = bale_scanner_span(s, s->at, s->end);
    char *params = strdup("");
    for (uint32_t i = 0; i < grammar->define_count; i++)
        if (is_named_in(shape, grammar->defines[i].name) && s->input->define_ends[i] == UINT32_MAX)
            bale_extend_list(&params, "param ", grammar->defines[i].name, " = 1\n");
    char *text = params ? bale_format("%swall %.*s stop\nstep { fd 1 }\n", params, BALE_EXCERPT_TEXT(shape)) : NULL;
    const bale_status status =
        text ? bale_model_compile(text, grammar->source.name, &grammar->wall) : bale_out_of_memory();
    free(text);
    free(params);
    return bale_refuse_wall(grammar, status);
}

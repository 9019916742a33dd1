/* Reads a checkpoint of bale 0.1 as if it had records.
 *
 * Such a file has no names. After its header come, in order:
 *   - five words: the sizes of the next two things, and the run's shard_count, force and has_file;
 *   - the run's identity, as English text;
 *   - the prepass, as raw structs;
 *   - all other values, in the order in which they are still loaded.
 * Nothing here ever needs to grow: a record that `present` does not match is one that format 1 lacks. */
#include "store/checkpoint/checkpoint.h"

#include "base/memory.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

enum { RUN_RECORDS_AT = 40, IDENTITY_AT = 64 };

static const char present[] = "@(run/@(shard_count|force|has_file)|file/@(end|extent_count|extents)|open_chunks "
                              "*/@(count|number *|filled *|rows *)"
                              "|swarm/@(first|size|step|next_frame|digest|totals|column *|tally *)"
                              "|faults/@(poses_not_finite|vars_not_finite|capped_moves|var|left_out)"
                              "|drawing/@(reached|segments_done|bounds|digest|checksums)|ifs/@(next_round|checksums)"
                              "|dataset/@(samples|digest|clipped|rejected|rows|stored_digest))";

void bale_open_format_1(bale_checkpoint *checkpoint)
{
    uint64_t sizes[2] = {0};
    bale_record_bytes(checkpoint, sizes, sizeof sizes);
    checkpoint->is_format_1 = true;
    checkpoint->prepass_at = IDENTITY_AT + sizes[0];
    checkpoint->prepass_end = checkpoint->prepass_at + sizes[1];
    const bool fits = BALE_MAX(BALE_MAX(sizes[0], sizes[1]), checkpoint->prepass_end) < checkpoint->size;
    bale_checkpoint_require(checkpoint, fits && sizes[0] > 0 && !checkpoint->bytes[checkpoint->prepass_at - 1]);
}

bool bale_seek_in_format_1(bale_checkpoint *checkpoint, const char *name)
{
    if (strcmp(name, "run/shard_count") == 0)
        checkpoint->at = RUN_RECORDS_AT;
    else if (strcmp(name, "file/end") == 0)
        checkpoint->at = checkpoint->prepass_end;
    return fnmatch(present, name, FNM_EXTMATCH) == 0;
}

/* Only a search's classes are ever loaded. They had the same members, with no gaps. */
void bale_load_structs_of_format_1(bale_checkpoint *checkpoint, const bale_struct_array *array)
{
    const size_t size = array->count * array->size;
    if (bale_checkpoint_require(checkpoint, size == checkpoint->prepass_end - checkpoint->prepass_at))
        memcpy(array->first, checkpoint->bytes + checkpoint->prepass_at, size);
}

/* A document was quoted a line at a time, as  'TEXT' in line 3 of the model.  Returns the end of what it writes. */
static char *put_document(char *out, const char *first_line, const char *end)
{
    for (const char *line = first_line; line < end; line += strlen(line) + 1) {
        out = mempcpy(out, line + 1, (size_t)BALE_MAX(strrchr(line, '\'') - line - 1, 0));
        *out++ = '\n';
    }
    return out;
}

char *bale_identity_in_format_1(bale_checkpoint *checkpoint)
{
    static const char *const spellings[][2] = {{"--parts =", "parts"},     {"turtles kept =", "keep"},
                                               {"first id =", "first_id"}, {"input tables with the hashes", "inputs"},
                                               {"--compress", "compress"}, {"no --compress", "compress"}};
    static const char last_line[] = "no more lines in the ";
    char *text = strdup(checkpoint->bytes + IDENTITY_AT);
    char *identity = text ? calloc(strlen(text) + 2, 3) : NULL;
    char *out = identity;
    const char *first_line = text;
    for (char *rest = text, *line; identity && (line = strsep(&rest, "\n")) && *line;) {
        if (*line == '\'')
            continue;
        const bool ends_document = strncmp(line, last_line, strlen(last_line)) == 0;
        const char *key = ends_document ? line + strlen(last_line) : line;
        const char *value = key + strcspn(key, "=") + (strchr(key, '=') != NULL);
        for (size_t i = 0; i < BALE_COUNT_OF(spellings); i++) {
            if (strncmp(line, spellings[i][0], strlen(spellings[i][0])) == 0) {
                key = spellings[i][1];
                value = strcmp(key, "compress") == 0 ? (*line == '-' ? "yes" : "no") : line + strlen(spellings[i][0]);
            }
        }
        out = (char *)mempcpy(out, key, strcspn(key, " ")) + 1;
        out = (ends_document ? put_document(out, first_line, line) : stpcpy(out, value + (*value == ' '))) + 1;
        first_line = rest;
    }
    free(text);
    checkpoint->status = identity ? BALE_OK : bale_out_of_memory();
    return identity;
}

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
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { RUN_RECORDS_AT = 40, IDENTITY_AT = 64, FLAGS_IN_TURTLE = 180 };

static const char present[] = "@(run/@(shard_count|force|has_file)|file/@(end|extent_count|extents)|open_chunks "
                              "*/@(count|number *|filled *|rows *)"
                              "|swarm/@(first|size|step|next_frame|digest|totals|column *|tally *)"
                              "|faults/@(poses_not_finite|vars_not_finite|capped_moves|var|left_out)"
                              "|drawing/@(reached|segments_done|bounds|digest|checksums)|ifs/@(next_round|checksums)"
                              "|dataset/@(samples|digest|clipped|rejected|rows|stored_digest))";

/* The members of the prepass's structs. A turtle's widths and colour were one number each, with a flag if that was a
 * step from the start of its chunk. */
static const struct {
    const char *group, *name;
    size_t struct_size, offset;
    unsigned step_flag;
} members[] = {{"classes", "is_found", 40, 0, 0},       {"classes", "rejections", 40, 8, 0},
               {"chunks", "counts", 120, 0, 0},         {"chunks", "deepest", 120, 32, 0},
               {"chunks", "has_radius", 120, 36, 0},    {"chunks", "has_color", 120, 37, 0},
               {"chunks", "first_entry", 120, 40, 0},   {"chunks", "first_depth", 120, 48, 0},
               {"chunks", "length", 120, 56, 0},        {"chunks", "bounds", 120, 64, 0},
               {"chunks", "passes_done", 120, 112, 0},  {"turtles", "placement", 208, 0, 0},
               {"turtles", "elasticity", 208, 128, 0},  {"turtles", "width", 208, 136, 4},
               {"turtles", "color", 208, 144, 16},      {"turtles", "joint_width", 208, 152, 8},
               {"turtles", "segment", 208, 160, 0},     {"turtles", "line", 208, 168, 0},
               {"turtles", "joint_depth", 208, 176, 0}, {"turtles", "flags", 208, FLAGS_IN_TURTLE, 0},
               {"turtles", "point", 208, 184, 0}};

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

static void load_member(const char *old, size_t row, char *to, size_t size)
{
    unsigned flags = 0;
    double number = 0;
    if (members[row].step_flag) {
        memcpy(&flags, old + FLAGS_IN_TURTLE, sizeof flags);
        memcpy(&number, old + members[row].offset, sizeof number);
    }
    const double change[2][2] = {{-INFINITY, number}, {number, -INFINITY}};
    memcpy(to,
           members[row].step_flag ? (const char *)change[(flags & members[row].step_flag) != 0]
                                  : old + members[row].offset,
           size);
}

/* The turtles come after the chunks. */
void bale_load_structs_of_format_1(bale_checkpoint *checkpoint, const bale_struct_array *array)
{
    for (const bale_member *member = array->members; member->name; member++) {
        for (size_t row = 0; row < BALE_COUNT_OF(members); row++) {
            const size_t size = array->count * members[row].struct_size;
            if (strcmp(members[row].group, array->name) != 0 || strcmp(members[row].name, member->name) != 0 ||
                !bale_checkpoint_require(checkpoint, size <= checkpoint->prepass_end - checkpoint->prepass_at))
                continue;
            const char *old = checkpoint->bytes + (strcmp(array->name, "turtles") == 0 ? checkpoint->prepass_end - size
                                                                                       : checkpoint->prepass_at);
            for (size_t i = 0; i < array->count; i++, old += members[row].struct_size)
                load_member(old, row, (char *)array->first + i * array->size + member->offset, member->size);
        }
    }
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

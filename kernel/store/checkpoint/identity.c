#include "store/checkpoint/identity.h"

#include "base/json.h"
#include "base/memory.h"
#include "base/paths.h"
#include "store/provenance.h"
#include "store/vtk_layout.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { LONGEST_QUOTE = 120, HASH_DIGITS = 16 };

/* It ends the value before it. */
static void put_key(FILE *out, const char *key)
{
    if (ftell(out) > 0)
        fputc('\0', out);
    fwrite(key, strlen(key) + 1, 1, out);
}

static void put_numbers(FILE *out, const double *numbers, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        fputs(i ? "," : "", out);
        bale_print_number(out, numbers[i]);
    }
}

static void put_attribute(FILE *out, const bale_file_info *info, const bale_attribute *attribute)
{
    const void *value = bale_attribute_in(info, attribute);
    const char *text = attribute->type >= BALE_ATTRIBUTE_TEXT ? *(char *const *)value : NULL;
    put_key(out, attribute->setting);
    if (text) /* a document's last line counts the same with or without its end */
        fprintf(out, "%s%s", text,
                attribute->type == BALE_ATTRIBUTE_DOCUMENT && *text && !bale_ends_with(text, "\n") ? "\n" : "");
    else if (attribute->type == BALE_ATTRIBUTE_REAL)
        put_numbers(out, value, attribute->size / sizeof(double));
    else if (attribute->type == BALE_ATTRIBUTE_WORD)
        fprintf(out, "%" PRIu64, *(const uint64_t *)value);
    for (size_t i = 0; attribute->type == BALE_ATTRIBUTE_COUNT && i < attribute->size / sizeof(int64_t); i++)
        fprintf(out, "%s%" PRId64, i ? ":" : "", ((const int64_t *)value)[i]);
}

static void put_fields(FILE *out, const bale_file_info *info)
{
    const char *before = "";
    bale_name name;
    for (const char *rest = info->fields; bale_next_name(&rest, &name);) {
        if (!bale_has_name(bale_schema_of(info->kind)->automatic_fields, name.text)) {
            fprintf(out, "%s%s", before, name.text);
            before = " ";
        }
    }
}

/* Only the numbers of a table count, and not where it lies. */
static void put_inputs(FILE *out, const char *inputs)
{
    fputc('[', out);
    for (const char *line = inputs; *line; line += *line == '\n') {
        fprintf(out, "%s%.*s", line > inputs ? " " : "", HASH_DIGITS, line);
        line += strcspn(line, "\n");
    }
    fputc(']', out);
}

char *bale_identity_of(const bale_file_info *info, bale_share share)
{
    char *text = NULL;
    size_t length = 0;
    FILE *out = open_memstream(&text, &length);
    if (!out)
        return NULL;
    for (const bale_attribute *attribute = NULL; (attribute = bale_next_attribute(info, attribute));)
        if (attribute->setting && !bale_is_left_out(info, attribute))
            put_attribute(out, info, attribute);
    for (size_t i = 0; i < info->parameter_count; i++) { /* which are in the order of their names */
        put_key(out, info->parameters[i].name);
        put_numbers(out, info->parameters[i].value, (size_t)info->parameters[i].width);
    }
    put_key(out, "fields");
    put_fields(out, info);
    put_key(out, "inputs");
    put_inputs(out, info->inputs);
    put_key(out, "precision");
    fputs(bale_precision_name(info->precision), out);
    put_key(out, "shard");
    fprintf(out, "%" PRIu64 "/%" PRIu64, share.index, share.count);
    put_key(out, "first_id");
    fprintf(out, "%" PRIu64, info->first_id - bale_share_start((uint64_t)info->all_turtles, bale_share_in(info)));
    put_key(out, "compress");
    fputs(info->compressed ? "yes" : "no", out);
    if (info->store != info->precision) {
        put_key(out, "store");
        fputs(bale_precision_name(info->store), out);
    }
    put_key(out, "");
    const bool failed = ferror(out);
    if (fclose(out) == 0 && !failed)
        return text;
    free(text);
    return NULL;
}

static const char *after(const char *text) { return text + strlen(text) + 1; }

size_t bale_identity_size(const char *identity)
{
    const char *key = identity;
    while (*key)
        key = after(after(key));
    return (size_t)(key + 1 - identity);
}

/* The last of that name, since a param may have any. */
const char *bale_value_in_identity(const char *identity, const char *wanted)
{
    for (const char *key = identity; *key; key = after(after(key)))
        if (strcmp(key, wanted) == 0)
            identity = key;
    return strcmp(identity, wanted) == 0 ? after(identity) : "";
}

bale_precision bale_precision_in_identity(const char *identity)
{
    return strcmp(bale_value_in_identity(identity, "precision"), bale_precision_name(BALE_F64)) == 0 ? BALE_F64
                                                                                                     : BALE_F32;
}

typedef struct {
    char text[2 * LONGEST_QUOTE];
} quotation;

/* For a document, the first line in which it differs from the other. */
static quotation quote(const char *key, const char *other_key)
{
    quotation said = {"no such setting"};
    if (!*key)
        return said;
    const char *value = after(key);
    const char *other = *other_key ? after(other_key) : "";
    const char *line = value;
    size_t number = 1;
    for (size_t i = 0; value[i] && value[i] == other[i]; i++) {
        number += value[i] == '\n';
        line = value[i] == '\n' ? value + i + 1 : line;
    }
    const int length = (int)BALE_MIN(strcspn(line, "\n"), LONGEST_QUOTE);
    if (!strchr(value, '\n') && !strchr(other, '\n'))
        snprintf(said.text, sizeof said.text, "%s = %.*s", key, length, line);
    else if (*line)
        snprintf(said.text, sizeof said.text, "'%.*s' in line %zu of the %s", length, line, number, key);
    else
        snprintf(said.text, sizeof said.text, "no more lines in the %s", key);
    return said;
}

bool bale_identities_match(const char *first, const char *first_name, const char *second, const char *second_name)
{
    while (*first && strcmp(first, second) == 0 && strcmp(after(first), after(second)) == 0) {
        first = after(after(first));
        second = after(after(second));
    }
    if (*first || *second)
        bale_set_message("%s has %s, and %s has %s", first_name, quote(first, second).text, second_name,
                         quote(second, first).text);
    return !*first && !*second;
}

bool bale_identities_match_but_for(const char *first, const char *second, const char *keys)
{
    while (*first && strcmp(first, second) == 0 &&
           (bale_has_name(keys, first) || strcmp(after(first), after(second)) == 0)) {
        first = after(after(first));
        second = after(after(second));
    }
    return !*first && !*second;
}

bale_status bale_check_same_run(const bale_file_info *info, const char *identity)
{
    char *own = bale_identity_of(info, bale_share_in(info));
    if (!own)
        return bale_out_of_memory();
    const bool is_same = bale_identities_match(own, "it", identity, "this run");
    free(own);
    return is_same ? BALE_OK : BALE_EFILE;
}

char *bale_load_identity(bale_checkpoint *checkpoint)
{
    if (!bale_begin_record(checkpoint, "identity", 0))
        return checkpoint->status == BALE_OK ? bale_identity_in_format_1(checkpoint) : NULL;
    const size_t size = checkpoint->record_end - checkpoint->at;
    char *identity = calloc(size + 3, 1); /* so that it ends, whatever it holds */
    checkpoint->status = identity ? BALE_OK : bale_out_of_memory();
    bale_record_bytes(checkpoint, identity, size);
    return identity;
}

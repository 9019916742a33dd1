#include "io/settings.h"

#include "base/json.h"
#include "base/memory.h"
#include "base/text.h"
#include "io/layout.h"
#include "io/provenance.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { LONGEST_QUOTE = 120, HASH_DIGITS = 16 };

static void put_document(FILE *out, const char *name, const char *text)
{
    for (size_t line = 1; *text; line++) {
        const int length = (int)strcspn(text, "\n");
        fprintf(out, "'%.*s' in line %zu of %s\n", length, text, line, name);
        text += length + (text[length] == '\n');
    }
    fprintf(out, "no more lines in %s\n", name);
}

static void put_numbers(FILE *out, const double *numbers, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        fputs(i ? "," : "", out);
        bale_print_number(out, numbers[i]);
    }
}

static void put_fact(FILE *out, const bale_file_info *info, const bale_fact *fact)
{
    const void *value = bale_fact_in(info, fact);
    if (fact->type == BALE_FACT_DOCUMENT) {
        put_document(out, fact->setting, *(char *const *)value);
        return;
    }
    fprintf(out, "%s = ", fact->setting);
    if (fact->type == BALE_FACT_TEXT)
        fputs(*(char *const *)value, out);
    else if (fact->type == BALE_FACT_REAL)
        put_numbers(out, value, 1);
    else if (fact->type == BALE_FACT_WORD)
        fprintf(out, "%" PRIu64, *(const uint64_t *)value);
    for (size_t i = 0; fact->type == BALE_FACT_COUNT && i < fact->size / sizeof(int64_t); i++)
        fprintf(out, "%s%" PRId64, i ? ":" : "", ((const int64_t *)value)[i]);
    fputc('\n', out);
}

/* In the order of their names, which is how a file gives them. */
static void put_parameters(FILE *out, const bale_file_info *info)
{
    for (size_t i = 0; i < info->parameter_count; i++) {
        fprintf(out, "%s = ", info->parameters[i].name);
        put_numbers(out, info->parameters[i].value, (size_t)info->parameters[i].width);
        fputc('\n', out);
    }
}

/* A fractal's other fields follow from the model, and are known only once it has been rehearsed. */
static void put_fields(FILE *out, const bale_file_info *info)
{
    fputs("fields =", out);
    bale_name name;
    for (const char *rest = info->fields; bale_next_name(&rest, &name);)
        if (info->kind != BALE_FRACTAL_FILE || !bale_has_name("radius,depth,color", name.text))
            fprintf(out, " %s", name.text);
    fputc('\n', out);
}

/* Only the numbers of a table count, and not where it lies. */
static void put_inputs(FILE *out, const char *inputs)
{
    fputs("input tables with the hashes [", out);
    for (const char *line = inputs; *line; line += *line == '\n') {
        fprintf(out, "%s%.*s", line > inputs ? " " : "", HASH_DIGITS, line);
        line += strcspn(line, "\n");
    }
    fputs("]\n", out);
}

char *bale_settings_of(const bale_file_info *info, bale_share share)
{
    char *text = NULL;
    size_t length = 0;
    FILE *out = open_memstream(&text, &length);
    if (!out)
        return NULL;
    for (const bale_fact *fact = NULL; (fact = bale_next_fact(info, fact));) {
        if (fact->setting)
            put_fact(out, info, fact);
    }
    put_parameters(out, info);
    put_fields(out, info);
    put_inputs(out, info->inputs);
    fprintf(out, "precision = %s\nshard = %" PRIu64 "/%" PRIu64 "\nfirst id = %" PRIu64 "\n%s\n",
            bale_precision_name(info->precision), share.index, share.count,
            info->first_id - bale_share_start((uint64_t)info->all_turtles, bale_share_in(info)),
            info->compressed ? "--compress" : "no --compress");
    if (info->store != info->precision)
        fprintf(out, "store = %s\n", bale_precision_name(info->store));
    const bool failed = ferror(out);
    if (fclose(out) == 0 && !failed)
        return text;
    free(text);
    return NULL;
}

bale_precision bale_precision_in_settings(const char *settings)
{
    return strstr(settings, "\nprecision = f64\nshard = ") ? BALE_F64 : BALE_F32;
}

static bale_phrase quote(const char *line)
{
    bale_phrase phrase = {"no such setting"};
    if (*line)
        snprintf(phrase.text, sizeof phrase.text, "%.*s", (int)BALE_MIN(strcspn(line, "\n"), LONGEST_QUOTE), line);
    return phrase;
}

bool bale_settings_match(const char *first, const char *first_name, const char *second, const char *second_name)
{
    size_t line = 0;
    for (size_t i = 0; first[i] == second[i]; i++) {
        if (!first[i])
            return true;
        line = first[i] == '\n' ? i + 1 : line;
    }
    bale_set_message("%s has %s, and %s has %s", first_name, quote(first + line).text, second_name,
                     quote(second + line).text);
    return false;
}

bool bale_settings_agree(const char *theirs, const char *ours)
{
    return bale_settings_match(theirs, "it", ours, "this run");
}

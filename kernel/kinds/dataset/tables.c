/* A dataset's tables: one CSV of labels, and a folder with one for each class's maps. */
#include "kinds/dataset/export.h"

#include "base/json.h"
#include "base/paths.h"
#include "kinds/dataset/classes.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#define CLASS_TABLE "%s/%05" PRId64 ".csv"

/* A number or a vector for each sample. Of a statistic that is the last frame of a plain mean, its standard error and
 * its count. */
static bool is_label(const bale_array_info *array)
{
    if (bale_is_of_statistics(array->name))
        return array->rank == 1 && (bale_ends_with(array->name, "/mean") || bale_ends_with(array->name, "/stderr") ||
                                    bale_ends_with(array->name, "/n"));
    return array->length == BALE_FIXED && strncmp(array->name, "point_", strlen("point_")) != 0 &&
           (array->rank == 0 || (array->rank == 1 && array->shape[0] == 3));
}

static size_t columns_of(const bale_array_info *label)
{
    return label->rank && !bale_is_of_statistics(label->name) ? 3 : 1;
}

static void print_names(FILE *out, const bale_array_info *array)
{
    const bool is_in_group =
        bale_is_of_statistics(array->name) || strncmp(array->name, "params/", strlen("params/")) == 0;
    const char *name = is_in_group ? strchr(array->name, '/') + 1 : array->name;
    for (size_t k = 0; k < columns_of(array); k++) {
        fputc(',', out);
        for (const char *c = name; *c; c++)
            fputc(strchr("\"\r\n=+-@/", *c) ? '_' : *c, out);
        if (columns_of(array) > 1)
            fprintf(out, "_%c", "xyz"[k]);
    }
}

static double number_in(const bale_array_info *array, const void *bytes, size_t index)
{
    const bool is_signed = array->kind == 'i';
    if (array->kind == 'f')
        return bale_real_get(bytes, array->item_size == sizeof(double) ? BALE_F64 : BALE_F32, index);
    switch (array->item_size) {
    case 1: return is_signed ? ((const int8_t *)bytes)[index] : ((const uint8_t *)bytes)[index];
    case 2: return is_signed ? ((const int16_t *)bytes)[index] : ((const uint16_t *)bytes)[index];
    case 4: return is_signed ? (double)((const int32_t *)bytes)[index] : (double)((const uint32_t *)bytes)[index];
    default: return is_signed ? (double)((const int64_t *)bytes)[index] : (double)((const uint64_t *)bytes)[index];
    }
}

void bale_print_item(FILE *out, const bale_array_info *array, const void *bytes, size_t index, bool is_json)
{
    if (array->kind == 'u' && array->item_size == sizeof(uint64_t)) /* a seed is too long for a double */
        fprintf(out, "%" PRIu64, ((const uint64_t *)bytes)[index]);
    else
        (is_json ? bale_json_number : bale_print_number)(out, number_in(array, bytes, index));
}

static void print_values(FILE *out, const bale_array_info *array, const void *bytes)
{
    const size_t end = array->rank ? array->shape[0] : 1;
    for (size_t k = end - columns_of(array); k < end; k++) {
        fputc(',', out);
        bale_print_item(out, array, bytes, k, false);
    }
}

static bale_status print_labels(FILE *out, void *context)
{
    bale_stored_dataset *stored = context;
    const bale_array_info *end = stored->arrays + stored->array_count;
    fputs("sample", out);
    for (const bale_array_info *array = stored->arrays; array < end; array++)
        if (is_label(array))
            print_names(out, array);
    for (int64_t place = 0; place < stored->info->samples && !ferror(out); place++) {
        fprintf(out, "\n%" PRId64, stored->info->first_sample + place);
        for (const bale_array_info *array = stored->arrays; array < end; array++) {
            const void *bytes = is_label(array) ? bale_read_array(stored, array, (uint64_t)place).array : NULL;
            BALE_TRY(stored->h5.status);
            if (bytes)
                print_values(out, array, bytes);
        }
    }
    fputc('\n', out);
    return BALE_OK;
}

static bale_status write_classes(bale_export_job *e, bale_temporaries *temporaries, const char *folder)
{
    bale_h5 *h5 = &e->stored.h5;
    if (mkdir(folder, 0777) != 0 && !(errno == EEXIST && e->options.force))
        return errno == EEXIST ? bale_fail(BALE_EFILE, "%s exists already; --force writes into it", folder)
                               : bale_write_failure(folder, errno);
    for (int64_t i = 0; i < e->stored.info->classes; i++) {
        bale_class found;
        const int dimensions = bale_get_class(h5, (uint64_t)i, &found);
        BALE_TRY(h5->status);
        char *path = bale_format(CLASS_TABLE, folder, i);
        const bale_status status =
            path ? bale_save_maps(temporaries, path, found.maps, found.count, dimensions) : bale_out_of_memory();
        free(path);
        BALE_TRY(status);
    }
    return BALE_OK;
}

static bale_status write_tables(bale_export_job *e)
{
    const size_t stem = strlen(e->output) - (bale_ends_with(e->output, ".csv") ? strlen(".csv") : 0);
    char *folder = bale_format("%.*s.classes", (int)stem, e->output);
    if (!folder)
        return bale_out_of_memory();
    const bool has_classes = bale_h5_has(&e->stored.h5, "classes");
    const bool had_folder = bale_exists(folder);
    bale_temporaries temporaries = {0};
    bale_status status = has_classes ? write_classes(e, &temporaries, folder) : BALE_OK;
    if (status == BALE_OK)
        status = bale_write_stream(&temporaries, e->output, print_labels, &e->stored);
    if (status == BALE_OK && has_classes)
        bale_remove_numbered(CLASS_TABLE, folder, e->stored.info->classes);
    status = bale_publish_temporaries(&temporaries, status);
    if (status != BALE_OK && !had_folder)
        rmdir(folder);
    if (status == BALE_OK && has_classes && e->options.wrote)
        e->options.wrote(e->options.context, folder);
    free(folder);
    return status;
}

bale_status bale_dataset_export_tables(const char *path, const char *output, const bale_dataset_export *options)
{
    return bale_run_export(path, output, NULL, options, write_tables);
}

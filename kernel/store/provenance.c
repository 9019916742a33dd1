#include "store/provenance.h"

#include "base/memory.h"
#include "base/paths.h"
#include "store/checkpoint/checkpoint.h"
#include "store/hdf5/seal.h"
#include "store/vtk_layout.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const bale_attribute common_attributes[] = {
    BALE_ATTRIBUTE_AS("model", model_text, DOCUMENT, 0, "model"),
    BALE_ATTRIBUTE(shards, DOCUMENT, 0, NULL),
    BALE_ATTRIBUTE(program_version, TEXT, 0, NULL),
    BALE_ATTRIBUTE(model_name, TEXT, 0, NULL),
    BALE_ATTRIBUTE(inputs, TEXT, 0, NULL),
    BALE_ATTRIBUTE(fields, TEXT, 0, NULL),
    BALE_ATTRIBUTE(statistics, TEXT, 0, NULL),
    BALE_ATTRIBUTE(shard, COUNT, 0, NULL),
    BALE_ATTRIBUTE(shard_count, COUNT, 0, NULL),
    BALE_ATTRIBUTE(compressed, FLAG, 0, NULL),
};

const char *bale_file_kind_name(bale_file_kind kind)
{
    return bale_schema_of(kind) ? bale_schema_of(kind)->name : NULL;
}

const bale_attribute *bale_next_attribute(const bale_file_info *info, const bale_attribute *attribute)
{
    if (!attribute)
        return common_attributes;
    attribute = attribute == &common_attributes[BALE_COUNT_OF(common_attributes) - 1]
                    ? bale_schema_of(info->kind)->attributes
                    : attribute + 1;
    while (attribute->traits & BALE_SINCE_FORMAT_2 && info->format_version < 2)
        attribute++;
    return attribute->name ? attribute : NULL;
}

static char **text_in(const bale_file_info *info, const bale_attribute *attribute)
{
    return bale_attribute_in(info, attribute);
}

static hid_t number_type(const bale_attribute *attribute)
{
    const hid_t types[] = {H5T_NATIVE_INT64, H5T_NATIVE_UINT64, H5T_NATIVE_DOUBLE};
    return types[attribute->type];
}

bool bale_is_left_out(const bale_file_info *info, const bale_attribute *attribute)
{
    const char *bytes = bale_attribute_in(info, attribute);
    return attribute->traits & BALE_UNLESS_ZERO && *bytes == 0 && memcmp(bytes, bytes + 1, attribute->size - 1) == 0;
}

bale_status bale_check_info(const bale_file_info *info)
{
    for (const bale_attribute *attribute = NULL; (attribute = bale_next_attribute(info, attribute));)
        if (attribute->type >= BALE_ATTRIBUTE_TEXT && !*text_in(info, attribute))
            return bale_out_of_memory();
    return BALE_OK;
}

static void set_count(bale_h5 *h5, const char *name, int64_t count)
{
    bale_h5_set(h5, "/bale", name, H5T_NATIVE_INT64, 1, &count);
}

static int64_t get_count(bale_h5 *h5, const char *name)
{
    int64_t count = 0;
    bale_h5_get(h5, "/bale", name, H5T_NATIVE_INT64, 1, &count);
    return count;
}

static void put_attribute(bale_h5 *h5, const bale_file_info *info, const bale_attribute *attribute)
{
    const void *value = bale_attribute_in(info, attribute);
    if (bale_is_left_out(info, attribute))
        return;
    switch (attribute->type) {
    case BALE_ATTRIBUTE_DOCUMENT:
        bale_h5_put_text(h5, bale_h5_join("/bale", attribute->name).text, *text_in(info, attribute));
        break;
    case BALE_ATTRIBUTE_TEXT: bale_h5_set_text(h5, "/bale", attribute->name, *text_in(info, attribute)); break;
    case BALE_ATTRIBUTE_FLAG: set_count(h5, attribute->name, *(const bool *)value); break;
    default:
        bale_h5_set(h5, "/bale", attribute->name, number_type(attribute), attribute->size / sizeof(uint64_t), value);
    }
}

static void get_attribute(bale_h5 *h5, bale_file_info *info, const bale_attribute *attribute)
{
    void *value = bale_attribute_in(info, attribute);
    if (attribute->traits & BALE_UNLESS_ZERO &&
        bale_h5_check(h5, H5Aexists_by_name(h5->file, "/bale", attribute->name, H5P_DEFAULT)) <= 0)
        return;
    switch (attribute->type) {
    case BALE_ATTRIBUTE_DOCUMENT:
        *text_in(info, attribute) = bale_h5_get_text(h5, bale_h5_join("/bale", attribute->name).text, NULL);
        break;
    case BALE_ATTRIBUTE_TEXT: *text_in(info, attribute) = bale_h5_get_text(h5, "/bale", attribute->name); break;
    case BALE_ATTRIBUTE_FLAG: *(bool *)value = get_count(h5, attribute->name) != 0; break;
    default:
        bale_h5_get(h5, "/bale", attribute->name, number_type(attribute), attribute->size / sizeof(uint64_t), value);
    }
}

void bale_set_digest(bale_h5 *h5, uint64_t digest)
{
    bale_h5_set_text(h5, "/bale", "digest", bale_digest_text(digest).text);
}

uint64_t bale_digest_of(const bale_file_info *info) { return strtoull(info->digest, NULL, 16); }

void bale_put_provenance(bale_h5 *h5, const bale_file_info *info)
{
    bale_h5_put_group(h5, "/bale");
    bale_h5_put_group(h5, "/bale/parameters");
    set_count(h5, "format_version", info->format_version);
    bale_h5_set_text(h5, "/bale", "kind", bale_file_kind_name(info->kind));
    bale_h5_set_text(h5, "/bale", "precision", bale_precision_name(info->precision));
    if (info->format_version > 1)
        bale_h5_set_text(h5, "/bale", "store", bale_precision_name(info->store));
    set_count(h5, "checksum_block", bale_schema_of(info->kind)->checksum_block);
    set_count(h5, "complete", 0);
    bale_set_digest(h5, 0);
    for (const bale_attribute *attribute = NULL; (attribute = bale_next_attribute(info, attribute));)
        put_attribute(h5, info, attribute);
    for (const bale_parameter *p = info->parameters; p && p < info->parameters + info->parameter_count; p++)
        bale_h5_set(h5, "/bale/parameters", p->name, H5T_NATIVE_DOUBLE, (size_t)p->width, p->value);
}

void bale_complete_file(bale_h5 *h5, const bale_file_info *info, uint64_t digest)
{
    for (const bale_attribute *attribute = NULL; (attribute = bale_next_attribute(info, attribute));)
        if (attribute->traits & BALE_AT_THE_END)
            put_attribute(h5, info, attribute);
    bale_set_digest(h5, digest);
    bale_put_seal(h5);
    set_count(h5, "complete", 1);
}

typedef struct {
    bale_h5 h5;
    bale_file_info *info;
} reader;

static herr_t get_parameter(hid_t group, const char *name, const H5A_info_t *unused, void *context)
{
    (void)group, (void)unused;
    reader *r = context;
    bale_file_info *info = r->info;
    bale_parameter *parameters = bale_grow(info->parameters, info->parameter_count, sizeof *parameters);
    info->parameters = parameters ? parameters : info->parameters;
    char *copy = parameters ? strdup(name) : NULL;
    if (!copy) {
        r->h5.status = bale_out_of_memory();
        return -1;
    }
    bale_parameter *parameter = &parameters[info->parameter_count++];
    *parameter = (bale_parameter){.name = copy};
    parameter->width = (int)bale_h5_get(&r->h5, "/bale/parameters", name, H5T_NATIVE_DOUBLE, 3, parameter->value);
    return 0;
}

static bool has_text(bale_h5 *h5, const char *name, const char *wanted)
{
    char *text = bale_h5_get_text(h5, "/bale", name);
    const bool has = text && strcmp(text, wanted) == 0;
    free(text);
    return has;
}

static bale_status get_provenance(reader *r)
{
    bale_h5 *h5 = &r->h5;
    bale_file_info *info = r->info;
    if (!bale_h5_has(h5, "bale") && h5->status == BALE_OK)
        return bale_fail(BALE_EFILE, "%s is an HDF5 file, but not the output of a bale run", h5->path);
    info->format_version = get_count(h5, "format_version");
    if (h5->status == BALE_OK && (info->format_version < 1 || info->format_version > BALE_FORMAT_VERSION))
        return bale_fail(BALE_EFILE, "%s has format version %" PRId64 ", which needs a later bale than %s", h5->path,
                         info->format_version, bale_version());
    bale_file_kind kind = 0;
    while (bale_schema_of(kind) && !has_text(h5, "kind", bale_file_kind_name(kind)))
        kind++;
    BALE_TRY(h5->status);
    if (!bale_schema_of(kind))
        return bale_fail(BALE_EFILE, "%s holds a kind of work that bale %s does not know", h5->path, bale_version());
    info->kind = kind;
    info->precision = has_text(h5, "precision", "f64") ? BALE_F64 : BALE_F32;
    info->store = has_text(h5, info->format_version > 1 ? "store" : "precision", "f64") ? BALE_F64 : BALE_F32;
    info->complete = get_count(h5, "complete") != 0;
    info->digest = bale_h5_get_text(h5, "/bale", "digest");
    bale_h5_require(h5, info->digest && strcmp(info->digest, bale_digest_text(bale_digest_of(info)).text) == 0,
                    "digest");
    for (const bale_attribute *attribute = NULL; (attribute = bale_next_attribute(info, attribute));)
        get_attribute(h5, info, attribute);
    for (const char *at = info->shards; at && *at; at++)
        info->merged_shards += *at == '\n';
    if (bale_schema_of(kind)->read_more)
        bale_schema_of(kind)->read_more(h5, info);
    bale_h5_require(h5, info->shard >= 0 && info->shard < info->shard_count && info->shard_count <= BALE_MAX_SHARDS,
                    "shard");
    bale_h5_check(h5, H5Aiterate_by_name(h5->file, "/bale/parameters", H5_INDEX_NAME, H5_ITER_INC, NULL, get_parameter,
                                         r, H5P_DEFAULT));
    return h5->status;
}

bale_status bale_read_provenance(const char *path, bale_file_info **info)
{
    *info = NULL;
    reader r = {.info = calloc(1, sizeof(bale_file_info))};
    if (!r.info)
        return bale_out_of_memory();
    if (bale_h5_open(&r.h5, path) == BALE_OK)
        r.h5.status = get_provenance(&r);
    else if (access(path, R_OK) == 0 && !bale_is_folder(path) && !bale_is_hdf5(path))
        bale_set_message("%s is not an HDF5 file", path);
    else if (strstr(bale_message(), "truncated file"))
        bale_set_message("%s is truncated: its end is missing", path);
    const bale_status status = bale_h5_close(&r.h5);
    if (status == BALE_OK)
        *info = r.info;
    else
        bale_file_free_info(r.info);
    return status;
}

bale_status bale_check_finished(const char *path, const bale_file_info *info)
{
    if (!info->complete)
        return bale_fail(BALE_EFILE, "%s is from a run that has not finished; --resume goes on with it", path);
    return BALE_OK;
}

bale_status bale_check_has_frames(const char *path, const bale_file_info *info)
{
    if (info->kept <= 0 || info->frames <= 0)
        return bale_fail(BALE_EFILE, "%s holds no frames%s", path, info->kept ? "" : ", only statistics");
    return BALE_OK;
}

void bale_file_free_info(bale_file_info *info)
{
    if (!info)
        return;
    for (size_t i = 0; i < info->parameter_count; i++)
        free((void *)info->parameters[i].name);
    for (const bale_attribute *attribute = NULL; (attribute = bale_next_attribute(info, attribute));)
        if (attribute->type >= BALE_ATTRIBUTE_TEXT)
            free(*text_in(info, attribute));
    free(info->parameters);
    free(info->digest);
    free(info);
}

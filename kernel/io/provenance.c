#include "io/provenance.h"

#include "base/memory.h"
#include "io/archive.h"
#include "io/checksums.h"
#include "io/fractal_digest.h"
#include "io/layout.h"
#include "io/seal.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum {
    SWARM = 1 << BALE_SWARM_FILE,
    FRACTAL = 1 << BALE_FRACTAL_FILE,
    DATASET = 1 << BALE_DATASET_FILE,
    ALL = SWARM | FRACTAL | DATASET,
    OUTCOME = 8,
    FROM_FORMAT_2 = 16
};

#define STORED_AS(name, member, type, traits, setting) \
    { \
        name, offsetof(bale_file_info, member), sizeof((bale_file_info *)0)->member, BALE_FACT_##type, traits, setting \
    }
#define FACT(member, ...) STORED_AS(#member, member, __VA_ARGS__)

static const bale_fact facts[] = {STORED_AS("model", model_text, DOCUMENT, ALL, "the model"),
                                  STORED_AS("view", view_text, DOCUMENT, FRACTAL, "the view file"),
                                  FACT(shards, DOCUMENT, ALL, NULL),
                                  FACT(program_version, TEXT, ALL, NULL),
                                  FACT(model_name, TEXT, ALL, NULL),
                                  FACT(engine, TEXT, ALL, "engine"),
                                  FACT(inputs, TEXT, ALL, NULL),
                                  FACT(fields, TEXT, ALL, NULL),
                                  FACT(statistics, TEXT, ALL, NULL),
                                  FACT(seed, WORD, ALL, "seed"),
                                  FACT(parts, COUNT, SWARM | FRACTAL, NULL),
                                  FACT(asked_parts, COUNT, SWARM | FRACTAL, "--parts"),
                                  FACT(shard, COUNT, ALL, NULL),
                                  FACT(shard_count, COUNT, ALL, NULL),
                                  FACT(compressed, FLAG, ALL, NULL),
                                  FACT(turtles, COUNT, SWARM, NULL),
                                  FACT(all_turtles, COUNT, SWARM, "turtles"),
                                  FACT(kept, COUNT, SWARM, NULL),
                                  FACT(all_kept, COUNT, SWARM, "turtles kept"),
                                  FACT(first_id, WORD, SWARM, NULL),
                                  FACT(steps, COUNT, SWARM, "steps"),
                                  FACT(every, COUNT, SWARM, "every"),
                                  FACT(timestep, REAL, SWARM, "timestep"),
                                  FACT(period, REAL, SWARM, NULL),
                                  FACT(planned_frames, COUNT, SWARM, NULL),
                                  FACT(not_finite, WORD, SWARM | OUTCOME, NULL),
                                  FACT(capped_moves, WORD, SWARM | OUTCOME, NULL),
                                  FACT(running, WORD, SWARM | OUTCOME | FROM_FORMAT_2, NULL),
                                  FACT(strays, WORD, SWARM | OUTCOME | FROM_FORMAT_2, NULL),
                                  FACT(dialect, TEXT, FRACTAL, "dialect"),
                                  FACT(entry, TEXT, FRACTAL, "entry"),
                                  FACT(depth, COUNT, FRACTAL, "depth"),
                                  FACT(angle, REAL, FRACTAL, "angle"),
                                  FACT(range, COUNT, FRACTAL, "range"),
                                  FACT(method, TEXT, FRACTAL, "method"),
                                  FACT(first_segment, COUNT, FRACTAL, NULL),
                                  FACT(segments, COUNT, FRACTAL, NULL),
                                  FACT(all_segments, COUNT, FRACTAL, NULL),
                                  FACT(lines, COUNT, FRACTAL, NULL),
                                  FACT(polygons, COUNT, FRACTAL, NULL),
                                  FACT(points, COUNT, FRACTAL, NULL),
                                  FACT(deepest, COUNT, FRACTAL, NULL),
                                  FACT(length, REAL, FRACTAL, NULL),
                                  FACT(end, REAL, FRACTAL, NULL),
                                  FACT(bounds, REAL, FRACTAL | OUTCOME, NULL),
                                  FACT(recipe, DOCUMENT, DATASET, "the settings"),
                                  FACT(first_sample, COUNT, DATASET, NULL),
                                  FACT(samples, COUNT, DATASET, NULL),
                                  FACT(all_samples, COUNT, DATASET, "count"),
                                  FACT(classes, COUNT, DATASET, NULL),
                                  FACT(rejected_classes, WORD, DATASET, NULL),
                                  FACT(rejected_samples, WORD, DATASET | OUTCOME, NULL),
                                  FACT(clipped, WORD, DATASET | OUTCOME, NULL)};

const char *bale_file_kind_name(bale_file_kind kind)
{
    static const char *const names[] = {"swarm", "fractal", "dataset"};
    return (size_t)kind < BALE_COUNT_OF(names) ? names[kind] : NULL;
}

const bale_fact *bale_next_fact(const bale_file_info *info, const bale_fact *fact)
{
    for (fact = fact ? fact + 1 : facts; fact < facts + BALE_COUNT_OF(facts); fact++)
        if ((fact->traits >> info->kind & 1) && !((fact->traits & FROM_FORMAT_2) && info->format_version < 2))
            return fact;
    return NULL;
}

static char **text_in(const bale_file_info *info, const bale_fact *fact) { return bale_fact_in(info, fact); }

static hid_t number_type(const bale_fact *fact)
{
    const hid_t types[] = {H5T_NATIVE_INT64, H5T_NATIVE_UINT64, H5T_NATIVE_DOUBLE};
    return types[fact->type];
}

bale_status bale_check_info(const bale_file_info *info)
{
    for (const bale_fact *fact = NULL; (fact = bale_next_fact(info, fact));)
        if (fact->type >= BALE_FACT_TEXT && !*text_in(info, fact))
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

static void put_fact(bale_h5 *h5, const bale_file_info *info, const bale_fact *fact)
{
    const void *value = bale_fact_in(info, fact);
    switch (fact->type) {
    case BALE_FACT_DOCUMENT: bale_h5_put_text(h5, bale_h5_join("/bale", fact->name).text, *text_in(info, fact)); break;
    case BALE_FACT_TEXT: bale_h5_set_text(h5, "/bale", fact->name, *text_in(info, fact)); break;
    case BALE_FACT_FLAG: set_count(h5, fact->name, *(const bool *)value); break;
    default: bale_h5_set(h5, "/bale", fact->name, number_type(fact), fact->size / sizeof(uint64_t), value);
    }
}

static void get_fact(bale_h5 *h5, bale_file_info *info, const bale_fact *fact)
{
    void *value = bale_fact_in(info, fact);
    switch (fact->type) {
    case BALE_FACT_DOCUMENT:
        *text_in(info, fact) = bale_h5_get_text(h5, bale_h5_join("/bale", fact->name).text, NULL);
        break;
    case BALE_FACT_TEXT: *text_in(info, fact) = bale_h5_get_text(h5, "/bale", fact->name); break;
    case BALE_FACT_FLAG: *(bool *)value = get_count(h5, fact->name) != 0; break;
    default: bale_h5_get(h5, "/bale", fact->name, number_type(fact), fact->size / sizeof(uint64_t), value);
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
    set_count(h5, "checksum_block", (int64_t[]){BALE_CHECKSUM_BLOCK, BALE_SEGMENTS_PER_CHECKSUM, 1}[info->kind]);
    set_count(h5, "complete", 0);
    bale_set_digest(h5, 0);
    for (const bale_fact *fact = NULL; (fact = bale_next_fact(info, fact));)
        put_fact(h5, info, fact);
    for (const bale_parameter *p = info->parameters; p && p < info->parameters + info->parameter_count; p++)
        bale_h5_set(h5, "/bale/parameters", p->name, H5T_NATIVE_DOUBLE, (size_t)p->width, p->value);
}

void bale_complete_file(bale_h5 *h5, const bale_file_info *info, uint64_t digest)
{
    for (const bale_fact *fact = NULL; (fact = bale_next_fact(info, fact));)
        if (fact->traits & OUTCOME)
            put_fact(h5, info, fact);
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
    (void)group;
    (void)unused;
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
    while (info->kind < BALE_DATASET_FILE && !has_text(h5, "kind", bale_file_kind_name(info->kind)))
        info->kind++;
    info->precision = has_text(h5, "precision", "f64") ? BALE_F64 : BALE_F32;
    info->store = has_text(h5, info->format_version > 1 ? "store" : "precision", "f64") ? BALE_F64 : BALE_F32;
    info->complete = get_count(h5, "complete") != 0;
    info->digest = bale_h5_get_text(h5, "/bale", "digest");
    bale_h5_require(h5, info->digest && strcmp(info->digest, bale_digest_text(bale_digest_of(info)).text) == 0,
                    "digest");
    for (const bale_fact *fact = NULL; (fact = bale_next_fact(info, fact));)
        get_fact(h5, info, fact);
    for (const char *at = info->shards; at && *at; at++)
        info->merged_shards += *at == '\n';
    if (info->kept > 0)
        bale_h5_get(h5, "/VTKHDF/Steps", "NSteps", H5T_NATIVE_INT64, 1, &info->frames);
    else if (info->kind == BALE_SWARM_FILE)
        info->frames = (int64_t)bale_h5_get_shape(h5, "/turtles/time").size[0];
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
    else if (strstr(bale_message(), "signature"))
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
    for (const bale_fact *fact = NULL; (fact = bale_next_fact(info, fact));)
        if (fact->type >= BALE_FACT_TEXT)
            free(*text_in(info, fact));
    free(info->parameters);
    free(info->digest);
    free(info);
}

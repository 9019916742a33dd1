/* /bale: how a file was made. Writing and reading it stand together, so that they stay alike. */
#include "io/checksums.h"
#include "io/fractal_file.h"
#include "io/layout.h"

#include "base/memory.h"

#include <bale/file.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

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

/* Adds to a list that starts out empty. It becomes NULL if memory runs out. */
static void append(char **list, const char *before, const char *name, const char *after)
{
    char *shorter = *list;
    *list = shorter ? bale_format("%s%s%s%s", shorter, before, name, after) : NULL;
    free(shorter);
}

static void set_list(bale_h5 *h5, const char *name, char *list)
{
    if (list)
        bale_h5_set_text(h5, "/bale", name, list);
    else
        h5->status = bale_out_of_memory();
    free(list);
}

static void set_names(bale_h5 *h5, const bale_plan *plan, const bale_syntax *syntax)
{
    char *list = strdup("");
    for (size_t i = 0; i < plan->field_count; i++)
        append(&list, i ? "," : "", plan->fields[i].name, "");
    set_list(h5, "fields", list);
    list = strdup("");
    for (size_t i = 0; i < syntax->statistic_count; i++)
        append(&list, i ? "," : "", syntax->statistics[i].name, "");
    set_list(h5, "statistics", list);
}

static void append_input(char **list, uint64_t hash, const char *name)
{
    append(list, "", bale_digest_text(hash).text, " ");
    append(list, "", name, "\n");
}

/* A hash is of a table's numbers, so it does not depend on how the file was saved. */
static void set_inputs(bale_h5 *h5, const bale_binding *binding)
{
    const bale_syntax *syntax = binding->syntax;
    char *list = strdup("");
    for (uint32_t i = 0; i < syntax->table_count; i++) {
        const bale_points *points = &syntax->tables[i].points;
        append_input(&list, bale_hash_bytes(points->rows, points->count * sizeof *points->rows, 0),
                     syntax->tables[i].name);
    }
    const bale_table *table = binding->starts.table;
    uint64_t hash = 0;
    for (size_t i = 0; table && i < table->column_count; i++) {
        uint32_t column = 0;
        bale_find_start_column(syntax, table->columns[i].name, &column);
        const uint64_t number = column < BALE_COLUMN_VARS ? column : 100 + column - BALE_COLUMN_VARS;
        hash += bale_hash_bytes(table->columns[i].values, table->rows * sizeof(double), number);
    }
    if (table)
        append_input(&list, hash, table->name);
    set_list(h5, "inputs", list);
}

static void put_identity(bale_h5 *h5, const char *kind, const bale_source *source, bale_backend backend,
                         bale_precision precision)
{
    bale_h5_put_group(h5, "/bale");
    bale_h5_put_group(h5, "/bale/parameters");
    set_count(h5, "format_version", BALE_FORMAT_VERSION);
    bale_h5_set_text(h5, "/bale", "program_version", bale_version());
    bale_h5_set_text(h5, "/bale", "kind", kind);
    bale_h5_set_text(h5, "/bale", "engine", backend == BALE_BACKEND_REFERENCE ? "reference" : "simd");
    bale_h5_set_text(h5, "/bale", "precision", bale_precision_name(precision));
    bale_h5_set_text(h5, "/bale", "model_name", source->name);
    bale_h5_put_text(h5, "/bale/model", source->text);
}

void bale_set_digest(bale_h5 *h5, uint64_t digest)
{
    bale_h5_set_text(h5, "/bale", "digest", bale_digest_text(digest).text);
}

void bale_put_fractal_provenance(bale_h5 *h5, const bale_fractal_file *file, const char *fields)
{
    const bale_fractal_plan *plan = &file->fractal->plan;
    const bale_grammar *grammar = file->fractal->rules.system.grammar;
    put_identity(h5, "fractal", &grammar->source, plan->backend, plan->precision);
    bale_h5_put_text(h5, "/bale/view", grammar->view.name ? grammar->view.text : "");
    bale_h5_set_text(h5, "/bale", "dialect", bale_dialect_name(grammar->dialect));
    bale_h5_set_text(h5, "/bale", "entry", grammar->entry ? grammar->entry : "");
    bale_h5_set_text(h5, "/bale", "fields", fields);
    bale_h5_set_text(h5, "/bale", "inputs", "");
    bale_h5_set_text(h5, "/bale", "statistics", "");
    bale_h5_set(h5, "/bale", "angle", H5T_NATIVE_DOUBLE, 1, &plan->angle);
    bale_h5_set_text(h5, "/bale", "method", bale_method_name(plan->method));
    bale_h5_set(h5, "/bale", "seed", H5T_NATIVE_UINT64, 1, &plan->seed);
    set_count(h5, "depth", plan->depth);
    set_count(h5, "first_segment", (int64_t)plan->first_segment);
    set_count(h5, "segments", (int64_t)plan->segments);
    set_count(h5, "all_segments", (int64_t)plan->all_segments);
    set_count(h5, "polygons", (int64_t)plan->polygons);
    set_count(h5, "points", (int64_t)file->division->points);
    set_count(h5, "parts", (int64_t)file->division->count);
    set_count(h5, "checksum_block", BALE_SEGMENTS_PER_CHECKSUM);
    set_count(h5, "complete", 0);
    bale_set_digest(h5, 0);
    for (uint32_t i = 0; i < grammar->define_count; i++)
        bale_h5_set(h5, "/bale/parameters", grammar->defines[i].name, H5T_NATIVE_DOUBLE, 1,
                    &file->fractal->rules.system.defines[i]);
}

void bale_put_provenance(bale_h5 *h5, const bale_plan *plan, const bale_binding *binding)
{
    const bale_syntax *syntax = binding->syntax;
    put_identity(h5, "swarm", &syntax->source, plan->backend, plan->precision);
    set_inputs(h5, binding);
    set_names(h5, plan, syntax);
    set_count(h5, "turtles", plan->turtles);
    set_count(h5, "kept", plan->kept);
    set_count(h5, "parts", plan->parts);
    set_count(h5, "steps", plan->steps);
    set_count(h5, "every", plan->every);
    set_count(h5, "planned_frames", plan->frames);
    set_count(h5, "first_id", (int64_t)binding->first_id);
    set_count(h5, "checksum_block", BALE_CHECKSUM_BLOCK);
    bale_h5_set(h5, "/bale", "seed", H5T_NATIVE_UINT64, 1, &plan->seed);
    bale_h5_set(h5, "/bale", "timestep", H5T_NATIVE_DOUBLE, 1, &plan->timestep);
    for (uint32_t i = 0; i < syntax->symbol_count; i++) {
        const bale_symbol *symbol = &syntax->symbols[i];
        if (symbol->kind == BALE_DO_PARAM)
            bale_h5_set(h5, "/bale/parameters", symbol->name, H5T_NATIVE_DOUBLE, (size_t)symbol->width,
                        binding->params + symbol->slot);
    }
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

static void get_swarm(bale_h5 *h5, bale_file_info *info)
{
    info->turtles = get_count(h5, "turtles");
    info->kept = get_count(h5, "kept");
    info->steps = get_count(h5, "steps");
    info->every = get_count(h5, "every");
    info->planned_frames = get_count(h5, "planned_frames");
    info->first_id = (uint64_t)get_count(h5, "first_id");
    if (info->kept > 0)
        bale_h5_get(h5, "/VTKHDF/Steps", "NSteps", H5T_NATIVE_INT64, 1, &info->frames);
    else
        info->frames = (int64_t)bale_h5_get_shape(h5, "/turtles/time").size[0];
    bale_h5_get(h5, "/bale", "seed", H5T_NATIVE_UINT64, 1, &info->seed);
    bale_h5_get(h5, "/bale", "timestep", H5T_NATIVE_DOUBLE, 1, &info->timestep);
    info->complete = info->frames == info->planned_frames;
}

static void get_fractal(bale_h5 *h5, bale_file_info *info)
{
    info->dialect = bale_h5_get_text(h5, "/bale", "dialect");
    info->entry = bale_h5_get_text(h5, "/bale", "entry");
    info->view_text = bale_h5_get_text(h5, "/bale/view", NULL);
    info->depth = get_count(h5, "depth");
    info->first_segment = get_count(h5, "first_segment");
    info->segments = get_count(h5, "segments");
    info->all_segments = get_count(h5, "all_segments");
    info->polygons = get_count(h5, "polygons");
    info->points = get_count(h5, "points");
    info->complete = get_count(h5, "complete") != 0;
    info->method = bale_h5_get_text(h5, "/bale", "method");
    bale_h5_get(h5, "/bale", "seed", H5T_NATIVE_UINT64, 1, &info->seed);
    bale_h5_get(h5, "/bale", "angle", H5T_NATIVE_DOUBLE, 1, &info->angle);
}

static bale_status get_provenance(reader *r)
{
    bale_h5 *h5 = &r->h5;
    bale_file_info *info = r->info;
    if (!bale_h5_has(h5, "bale") && h5->status == BALE_OK)
        return bale_fail(BALE_EFILE, "%s is an HDF5 file, but not the output of a bale run", h5->path);
    info->format_version = get_count(h5, "format_version");
    if (h5->status == BALE_OK && info->format_version != BALE_FORMAT_VERSION)
        return bale_fail(BALE_EFILE, "%s has format version %" PRId64 ", which needs a later bale than %s", h5->path,
                         info->format_version, bale_version());
    info->program_version = bale_h5_get_text(h5, "/bale", "program_version");
    info->engine = bale_h5_get_text(h5, "/bale", "engine");
    info->model_name = bale_h5_get_text(h5, "/bale", "model_name");
    info->model_text = bale_h5_get_text(h5, "/bale/model", NULL);
    info->inputs = bale_h5_get_text(h5, "/bale", "inputs");
    info->fields = bale_h5_get_text(h5, "/bale", "fields");
    info->statistics = bale_h5_get_text(h5, "/bale", "statistics");
    info->digest = bale_h5_get_text(h5, "/bale", "digest");
    char *precision = bale_h5_get_text(h5, "/bale", "precision");
    info->precision = precision && strcmp(precision, "f64") == 0 ? BALE_F64 : BALE_F32;
    free(precision);
    info->parts = get_count(h5, "parts");
    char *kind = bale_h5_get_text(h5, "/bale", "kind");
    info->is_fractal = kind && strcmp(kind, "fractal") == 0;
    free(kind);
    (info->is_fractal ? get_fractal : get_swarm)(h5, info);
    bale_h5_check(h5, H5Aiterate_by_name(h5->file, "/bale/parameters", H5_INDEX_NAME, H5_ITER_INC, NULL, get_parameter,
                                         r, H5P_DEFAULT));
    return h5->status;
}

bale_status bale_file_read_info(const char *path, bale_file_info **info)
{
    if (!path || !info)
        return bale_null_argument();
    *info = NULL;
    reader r = {.info = calloc(1, sizeof(bale_file_info))};
    if (!r.info)
        return bale_out_of_memory();
    if (bale_h5_open(&r.h5, path) == BALE_OK)
        r.h5.status = get_provenance(&r);
    else if (strstr(bale_message(), "signature"))
        bale_set_message("%s is not an HDF5 file", path);
    if (bale_h5_close(&r.h5) == BALE_OK)
        *info = r.info;
    else
        bale_file_free_info(r.info);
    return r.h5.status;
}

void bale_file_free_info(bale_file_info *info)
{
    if (!info)
        return;
    for (size_t i = 0; i < info->parameter_count; i++)
        free((void *)info->parameters[i].name);
    free(info->parameters);
    free(info->program_version);
    free(info->engine);
    free(info->model_name);
    free(info->model_text);
    free(info->inputs);
    free(info->fields);
    free(info->statistics);
    free(info->digest);
    free(info->dialect);
    free(info->method);
    free(info->entry);
    free(info->view_text);
    free(info);
}

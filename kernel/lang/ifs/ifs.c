#include "lang/ifs/ifs.h"

#include "base/json.h"
#include "base/memory.h"
#include "base/paths.h"
#include "base/text.h"

#include <math.h>
#include <stdlib.h>

double *bale_coefficient(bale_map *map, int dimensions, size_t column)
{
    const size_t side = (size_t)dimensions;
    return column < side * side ? &map->matrix[column / side][column % side] : &map->offset[column - side * side];
}

bale_map bale_map_from_row(const double *row, int dimensions)
{
    bale_map map = {.weight = row[bale_coefficient_count(dimensions)]};
    for (size_t column = 0; column < bale_coefficient_count(dimensions); column++)
        *bale_coefficient(&map, dimensions, column) = row[column];
    return map;
}

void bale_map_to_row(bale_map map, int dimensions, double *row)
{
    for (size_t column = 0; column < bale_coefficient_count(dimensions); column++)
        row[column] = *bale_coefficient(&map, dimensions, column);
    row[bale_coefficient_count(dimensions)] = map.weight;
}

void bale_print_maps(FILE *out, const bale_map *maps, size_t count, int dimensions)
{
    for (size_t i = 0; i < count; i++) {
        double row[BALE_LONGEST_MAP_ROW];
        bale_map_to_row(maps[i], dimensions, row);
        for (size_t column = 0; column <= bale_coefficient_count(dimensions); column++) {
            bale_json_number(out, row[column]);
            fputc(column < bale_coefficient_count(dimensions) ? ',' : '\n', out);
        }
    }
}

bale_status bale_ifs_begin_set(bale_ifs *ifs, const char *name, size_t length)
{
    BALE_APPEND(ifs->sets, ifs->set_count, (bale_map_set){0});
    ifs->sets[ifs->set_count - 1].name = strndup(name, length);
    return ifs->sets[ifs->set_count - 1].name ? BALE_OK : bale_out_of_memory();
}

bale_status bale_ifs_add_map(bale_ifs *ifs, const double *row, int dimensions)
{
    bale_map_set *set = &ifs->sets[ifs->set_count - 1];
    ifs->dimensions = BALE_MAX(ifs->dimensions, dimensions);
    if (set->count <= BALE_MAX_MAPS) /* one more shows that there are too many */
        BALE_APPEND(set->maps, set->count, bale_map_from_row(row, dimensions));
    return BALE_OK;
}

const char *bale_ifs_fault(const bale_ifs *ifs)
{
    const bale_map_set *set = &ifs->sets[ifs->set_count - 1];
    if (set->count == 0 || set->count > BALE_MAX_MAPS)
        return set->count ? "has more than 256 maps" : "has no maps";
    double total = 0;
    for (size_t i = 0; i < set->count; i++) {
        if (set->maps[i].weight < 0)
            return "has a map whose probability is negative";
        total += set->maps[i].weight;
    }
    return total > 0 && isfinite(total) ? NULL : "has probabilities with no finite sum above 0";
}

static bool has_extension(const char *path, const char *extension)
{
    const char *dot = strrchr(path, '.');
    return dot && bale_same_word(dot + 1, strlen(dot + 1), extension);
}

bool bale_is_ifs_path(const char *path) { return has_extension(path, "ifs") || has_extension(path, "csv"); }

static int is_shown(const struct dirent *entry) { return *entry->d_name != '.'; }

static bale_status read_folder(bale_ifs *ifs, const char *folder, int depth)
{
    enum { DEEPEST = 8 }; /* a link may lead back up */
    if (depth > DEEPEST)
        return bale_fail(BALE_EFILE, "%s is more than %d folders deep", folder, DEEPEST);
    char **paths = NULL;
    size_t count = 0;
    bale_status status = bale_list_folder(folder, is_shown, &paths, &count);
    for (size_t i = 0; i < count && status == BALE_OK; i++) {
        if (bale_is_folder(paths[i]))
            status = read_folder(ifs, paths[i], depth + 1);
        else if (has_extension(paths[i], "csv"))
            status = bale_read_ifs_table(ifs, paths[i]);
    }
    bale_free_paths(paths, count);
    if (status == BALE_OK && depth == 0 && ifs->set_count == 0)
        return bale_fail(BALE_EFILE, "%s is a folder, and has no tables of maps named *.csv", folder);
    return status;
}

static bale_status begin(const char *path, bale_ifs **ifs)
{
    *ifs = calloc(1, sizeof **ifs);
    if (*ifs)
        (*ifs)->path = strdup(path);
    return *ifs && (*ifs)->path ? BALE_OK : bale_out_of_memory();
}

static bale_status load(const char *path, const bale_grammar_options *options, bool all, bale_ifs **ifs)
{
    BALE_TRY(begin(path, ifs));
    if (has_extension(path, "ifs"))
        return bale_read_ifs_collection(*ifs, options, all && !options->entry);
    if (options->entry)
        return bale_fail(BALE_EARGUMENT, "%s is not a Fractint collection, so it takes no --entry", path);
    return all && bale_is_folder(path) ? read_folder(*ifs, path, 0) : bale_read_ifs_table(*ifs, path);
}

bale_status bale_ifs_load_all(const char *path, const bale_grammar_options *options, bale_ifs **ifs)
{
    return load(path, options, true, ifs);
}

static bale_status keep_unless_failed(bale_ifs **ifs, bale_status status)
{
    if (status != BALE_OK) {
        bale_ifs_free(*ifs);
        *ifs = NULL;
    }
    return status;
}

bale_status bale_ifs_load(const char *path, const bale_grammar_options *options, bale_ifs **ifs)
{
    if (!path || !ifs)
        return bale_null_argument();
    return keep_unless_failed(ifs, load(path, options ? options : &(bale_grammar_options){0}, false, ifs));
}

static bale_status create(const double *rows, size_t count, int dimensions, bale_ifs **ifs)
{
    BALE_TRY(begin("the IFS", ifs));
    if (dimensions != 2 && dimensions != 3)
        return bale_fail(BALE_EARGUMENT, "an IFS has 2 or 3 dimensions, not %d", dimensions);
    BALE_TRY(bale_ifs_begin_set(*ifs, "", 0));
    const size_t width = bale_coefficient_count(dimensions) + 1;
    for (size_t i = 0; i < count; i++) {
        for (size_t column = 0; column < width; column++)
            if (!isfinite(rows[i * width + column]))
                return bale_fail(BALE_EARGUMENT, "map %zu has a number that is not finite", i);
        BALE_TRY(bale_ifs_add_map(*ifs, rows + i * width, dimensions));
    }
    return bale_ifs_fault(*ifs) ? bale_fail(BALE_EARGUMENT, "the IFS %s", bale_ifs_fault(*ifs)) : BALE_OK;
}

bale_status bale_ifs_create(const double *rows, size_t count, int dimensions, bale_ifs **ifs)
{
    return rows && ifs ? keep_unless_failed(ifs, create(rows, count, dimensions, ifs)) : bale_null_argument();
}

void bale_ifs_free(bale_ifs *ifs)
{
    if (!ifs)
        return;
    for (size_t i = 0; i < ifs->set_count; i++) {
        free(ifs->sets[i].name);
        free(ifs->sets[i].maps);
    }
    free(ifs->sets);
    free(ifs->path);
    free(ifs);
}

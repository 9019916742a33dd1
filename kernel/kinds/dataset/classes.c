#include "kinds/dataset/classes.h"

#include "base/paths.h"

#include <stdlib.h>

static void put_names(bale_h5 *h5, const bale_sampler *sampler)
{
    size_t size = 1;
    for (uint64_t i = 0; i < sampler->class_count; i++)
        size += strlen(sampler->ifs->sets[i].name) + 1;
    char *names = bale_h5_allocate(h5, size, 1);
    char *next = names;
    for (uint64_t i = 0; next && i < sampler->class_count; i++)
        next = stpcpy(stpcpy(next, sampler->ifs->sets[i].name), "\n");
    if (names)
        bale_h5_put_text(h5, "/classes/names", names);
    free(names);
}

void bale_put_classes(bale_h5 *h5, const bale_sampler *sampler)
{
    const size_t count = sampler->class_count;
    const size_t width = bale_coefficient_count(sampler->dimensions) + 1;
    uint64_t(*ranges)[2] = bale_h5_allocate(h5, count, sizeof *ranges);
    uint64_t(*rejections)[BALE_REJECTION_COUNT] = bale_h5_allocate(h5, count, sizeof *rejections);
    uint64_t *seeds = bale_h5_allocate(h5, count, sizeof *seeds);
    bale_class found = {.count = 0};
    size_t total = 0;
    for (size_t i = 0; ranges && rejections && seeds && i < count; i++) {
        bale_class_of(sampler, i, &found);
        ranges[i][0] = total;
        ranges[i][1] = total += found.count;
        seeds[i] = found.seed;
        memcpy(rejections[i], found.rejections, sizeof found.rejections);
    }
    double *rows = bale_h5_allocate(h5, total, width * sizeof *rows);
    for (size_t i = 0; rows && ranges && i < count; i++) {
        bale_class_of(sampler, i, &found);
        for (size_t k = 0; k < found.count; k++)
            bale_map_to_row(found.maps[k], sampler->dimensions, rows + (ranges[i][0] + k) * width);
    }
    bale_h5_put_group(h5, "/classes");
    bale_h5_put_array(h5, "/classes/maps", H5T_NATIVE_DOUBLE, (bale_dims){2, {total, width}}, rows);
    bale_h5_put_array(h5, "/classes/map_range", H5T_NATIVE_INT64, (bale_dims){2, {count, 2}}, ranges);
    if (sampler->ifs) {
        put_names(h5, sampler);
    } else {
        bale_h5_put_array(h5, "/classes/seed", H5T_NATIVE_UINT64, (bale_dims){1, {count}}, seeds);
        bale_h5_put_array(h5, "/classes/rejections", H5T_NATIVE_UINT64, (bale_dims){2, {count, BALE_REJECTION_COUNT}},
                          rejections);
    }
    free(rows);
    free(seeds);
    free((void *)rejections);
    free((void *)ranges);
}

int bale_get_class(bale_h5 *h5, uint64_t number, bale_class *found)
{
    uint64_t range[2] = {0};
    double rows[BALE_MAX_MAPS * BALE_LONGEST_MAP_ROW] = {0};
    const int dimensions = bale_h5_get_shape(h5, "/classes/maps").size[1] == BALE_LONGEST_MAP_ROW ? 3 : 2;
    const size_t width = bale_coefficient_count(dimensions) + 1;
    bale_h5_get_slab(h5, "/classes/map_range", H5T_NATIVE_UINT64, (bale_slab){{number}, {2, {1, 2}}}, range);
    found->count = bale_h5_require(h5, range[1] - range[0] <= BALE_MAX_MAPS, "map_range") ? range[1] - range[0] : 0;
    bale_h5_get_slab(h5, "/classes/maps", H5T_NATIVE_DOUBLE, (bale_slab){{range[0]}, {2, {found->count, width}}}, rows);
    for (size_t i = 0; i < found->count; i++)
        found->maps[i] = bale_map_from_row(rows + i * width, dimensions);
    return dimensions;
}

typedef struct {
    const bale_map *maps;
    size_t count;
    int dimensions;
} table;

static bale_status print_table(FILE *out, void *context)
{
    const table *t = context;
    bale_print_maps(out, t->maps, t->count, t->dimensions);
    return BALE_OK;
}

bale_status bale_save_maps(bale_temporaries *temporaries, const char *path, const bale_map *maps, size_t count,
                           int dimensions)
{
    return bale_write_stream(temporaries, path, print_table, &(table){maps, count, dimensions});
}

bale_status bale_ifs_save(const bale_ifs *ifs, const char *path, bool force)
{
    if (!ifs || !path)
        return bale_null_argument();
    BALE_TRY(bale_check_target(path, ifs->path, force));
    return bale_save_maps(NULL, path, ifs->sets->maps, ifs->sets->count, ifs->dimensions);
}

/* The arrays that a recipe gives each sample, and what goes into them. docs/datasets.md lists them. */
#include "dataset/sampler.h"

#include "base/memory.h"
#include "dataset/layout.h"
#include "render/crossings.h"

#include <stdlib.h>
#include <string.h>

#define KEY_OF_SURFACE (UINT64_MAX - 1)
#define KEY_OF_PATCHES (UINT64_MAX - 2)

typedef enum {
    CLASS,
    MIXED_CLASS,
    SPLIT,
    FLIP,
    SEED,
    REJECTIONS,
    PARAMETER,
    SHIFT,
    SCALE,
    CROSSINGS,
    POINTS,
    SURFACE_POINTS,
    NORMALS,
    POINT_PART,
    POINT_CELL,
    ALL_POINTS,
    FIELD,
    RADIUS,
    STARTS,
    PARENT,
    DEPTH,
    COLOR,
    CLOSED,
    IMAGES,
    IMAGE_CENTRE,
    PIXEL_SIZE,
    VOXELS,
    PARTIAL_VOLUME,
    CENTERLINES,
    ORIGIN,
    SPACING,
    CLIPPED,
    STATISTIC
} content;

static bale_status add(bale_sampler *sampler, bale_array_source source, bale_array_info info, const char *ending)
{
    size_t count = sampler->array_count;
    BALE_APPEND(sampler->sources, count, source);
    BALE_APPEND(sampler->arrays, sampler->array_count, info);
    const char *name = sampler->arrays[count - 1].name = bale_format("%s%s", info.name, ending);
    if (!name)
        return bale_out_of_memory();
    if (strlen(name) > BALE_MAX_STORED_NAME || bale_row_size(&info) > BALE_LARGEST_ROW)
        return bale_fail(BALE_EARGUMENT, "a sample's '%s' must fit in 2 GB, and its name in %d characters%s", name,
                         BALE_MAX_STORED_NAME,
                         sampler->model ? bale_spell_options("; --turtles and --every make it smaller") : "");
    for (size_t i = 0; i + 1 < count; i++)
        if (strcmp(sampler->arrays[i].name, name) == 0)
            return bale_fail(BALE_EARGUMENT, "'%s' is asked for twice", name);
    return BALE_OK;
}

bale_status bale_add_statistic_array(bale_sampler *sampler, bale_array_info info, const char *ending)
{
    BALE_TRY(add(sampler, (bale_array_source){STATISTIC, sampler->statistic_bytes}, info, ending));
    sampler->statistic_bytes += bale_row_size(&info);
    return BALE_OK;
}

bale_status bale_list_arrays(bale_sampler *sampler)
{
    const bale_options *recipe = &sampler->recipe;
    const size_t real = bale_real_size(sampler->store);
    const size_t *grid = recipe->grid.size;
    const size_t points = (size_t)recipe->points;
    const bale_image_spec *image = &recipe->image;
    const bool has_cells = recipe->geometry && !bale_plays_chaos(recipe);
    const struct {
        bool is_wanted;
        content content;
        bale_array_info info;
    } all[] = {{true, CLASS, {"class", 'i', .item_size = 8}},
               {recipe->mix > 0, MIXED_CLASS, {"mixed_class", 'i', .item_size = 8}},
               {true, SPLIT, {"split", 'u', .item_size = 1}},
               {recipe->flips, FLIP, {"flip", 'u', .item_size = 1}},
               {true, SEED, {"seed", 'u', .item_size = 8}},
               {true, REJECTIONS, {"rejections", 'u', 2, BALE_FIXED, 1, {BALE_REJECTION_COUNT}}},
               {recipe->normalization, SHIFT, {"shift", 'f', 8, BALE_FIXED, 1, {3}}},
               {recipe->normalization, SCALE, {"scale", 'f', 8, BALE_FIXED, 1, {3}}},
               {sampler->counts_crossings, CROSSINGS, {"crossings", 'u', .item_size = 8}},
               {points, recipe->surface ? SURFACE_POINTS : POINTS, {"points", 'f', real, BALE_FIXED, 2, {points, 3}}},
               {recipe->surface, NORMALS, {"normals", 'f', real, BALE_FIXED, 2, {points, 3}}},
               {recipe->surface, POINT_PART, {"point_part", 'u', 1, BALE_FIXED, 1, {points}}},
               {recipe->surface, POINT_CELL, {"point_cell", 'i', 4, BALE_FIXED, 1, {points}}},
               {recipe->trajectories,
                ALL_POINTS,
                {"trajectories", 'f', real, BALE_FIXED, 3, {sampler->turtles, sampler->frames, 3}}},
               {recipe->geometry, ALL_POINTS, {"geometry/points", 'f', real, BALE_BY_POINT, 1, {3}}},
               {has_cells, RADIUS, {"geometry/radius", 'f', real, .length = BALE_BY_POINT}},
               {has_cells, STARTS, {"geometry/starts", 'i', 4, .length = BALE_BY_CELL}},
               {has_cells, PARENT, {"geometry/parent", 'i', 4, .length = BALE_BY_CELL}},
               {has_cells, DEPTH, {"geometry/depth", 'i', 4, .length = BALE_BY_CELL}},
               {has_cells, COLOR, {"geometry/color", 'i', 4, .length = BALE_BY_CELL}},
               {has_cells, CLOSED, {"geometry/closed", 'u', 1, .length = BALE_BY_CELL}},
               {image->width, IMAGES, {"images", 'u', 1, BALE_FIXED, 3, {image->views, image->height, image->width}}},
               {image->width, IMAGE_CENTRE, {"image_centre", 'f', 8, BALE_FIXED, 1, {3}}},
               {image->width, PIXEL_SIZE, {"pixel_size", 'f', .item_size = 8}},
               {grid[0],
                recipe->partial_volume ? PARTIAL_VOLUME : VOXELS,
                {"voxels", 'u', 1, BALE_FIXED, 3, {grid[2], grid[1], grid[0]}}},
               {recipe->centerlines, CENTERLINES, {"centerlines", 'u', 1, BALE_FIXED, 3, {grid[2], grid[1], grid[0]}}},
               {grid[0], ORIGIN, {"origin", 'f', 8, BALE_FIXED, 1, {3}}},
               {grid[0], SPACING, {"spacing", 'f', 8, BALE_FIXED, 1, {3}}},
               {grid[0], CLIPPED, {"clipped", 'u', .item_size = 8}}};
    for (size_t i = 0; i < BALE_COUNT_OF(all); i++)
        if (all[i].is_wanted)
            BALE_TRY(add(sampler, (bale_array_source){all[i].content, 0}, all[i].info, ""));
    for (size_t i = 0; i < sampler->input_count; i++)
        BALE_TRY(add(sampler, (bale_array_source){PARAMETER, i},
                     (bale_array_info){"params/", 'f', 8, BALE_FIXED, sampler->inputs[i].width > 1, {3}},
                     sampler->inputs[i].name));
    for (size_t i = 0; i < recipe->run.field_count; i++) {
        const size_t width = (size_t)sampler->fields[i].width;
        BALE_TRY(
            add(sampler, (bale_array_source){FIELD, i},
                (bale_array_info){
                    "fields/", 'f', real, BALE_FIXED, width > 1 ? 3 : 2, {sampler->turtles, sampler->frames, width}},
                sampler->fields[i].name));
    }
    return sampler->statistic_frames ? bale_list_statistic_arrays(sampler, &sampler->binding.layout) : BALE_OK;
}

const bale_array_info *bale_sampler_array(const bale_sampler *sampler, size_t index)
{
    return sampler && index < sampler->array_count ? &sampler->arrays[index] : NULL;
}

size_t bale_array_size(const bale_sample *sample, size_t array)
{
    const bale_array_info *info = &sample->sampler->arrays[array];
    const size_t rows[] = {1, sample->figure.point_count, sample->figure.cell_count};
    return rows[info->length] * bale_row_size(info);
}

static const bale_voxel_grid *grid_of(bale_sample *sample)
{
    if (!sample->has_grid) {
        sample->grid = sample->sampler->recipe.grid;
        bale_place_grid(&sample->figure, &sample->grid);
        sample->has_grid = true;
    }
    return &sample->grid;
}

static const char *field_of(const bale_sample *sample, size_t which)
{
    const size_t before = bale_width_of_fields(sample->sampler, which);
    return sample->fields + before * sample->figure.point_count * bale_real_size(sample->figure.precision);
}

/* NULL for what must be worked out. */
static const void *ready_bytes(bale_sample *sample, bale_array_source source)
{
    switch ((content)source.content) {
    case CLASS: return &sample->own_class;
    case MIXED_CLASS: return &sample->mixed_class;
    case SPLIT: return &sample->split;
    case FLIP: return &sample->flip;
    case SEED: return &sample->seed;
    case PARAMETER: return sample->values[source.which];
    case STATISTIC: return sample->statistics + source.which;
    case SHIFT: return sample->transform.shift;
    case SCALE: return sample->transform.scale;
    case DEPTH: return sample->figure.arrays.depth;
    case COLOR: return sample->figure.arrays.color;
    case ORIGIN: return grid_of(sample)->origin;
    case SPACING: return grid_of(sample)->spacing;
    case CLIPPED: return &grid_of(sample)->clipped;
    default: return NULL;
    }
}

/* From the sample's precision to the one that is stored. `reals` may be NULL for zeros. */
static void put_reals(const bale_sample *sample, const void *reals, size_t bytes, void *out)
{
    const bale_sampler *sampler = sample->sampler;
    if (!reals) /* the radius of a swarm that has only one frame */
        memset(out, 0, bytes);
    else if (sampler->store == sampler->precision)
        memcpy(out, reals, bytes);
    else
        for (size_t i = 0; i < bytes / bale_real_size(sampler->store); i++)
            bale_real_set(out, sampler->store, i, bale_real_get(reals, sampler->precision, i));
}

static void narrow(const int64_t *numbers, size_t count, int32_t *out)
{
    for (size_t i = 0; i < count; i++)
        out[i] = (int32_t)numbers[i];
}

static bale_status put_surface(bale_sample *sample, content which, void *out)
{
    const size_t count = (size_t)sample->sampler->recipe.points;
    if (!sample->surface) {
        if (!(sample->surface = reallocarray(NULL, count, sizeof *sample->surface)))
            return bale_out_of_memory();
        const bale_status status =
            bale_sample_surface(&sample->figure, bale_branch_key(sample->seed, KEY_OF_SURFACE), count, sample->surface);
        if (status != BALE_OK) {
            free(sample->surface);
            sample->surface = NULL;
            return bale_name_sample(sample, status);
        }
    }
    for (size_t i = 0; i < count; i++) {
        const bale_surface_point *found = &sample->surface[i];
        if (which == POINT_PART)
            ((uint8_t *)out)[i] = found->part;
        else if (which == POINT_CELL)
            ((int32_t *)out)[i] = found->cell;
        else
            for (size_t k = 0; k < 3; k++)
                bale_real_set(out, sample->sampler->store, 3 * i + k,
                              (which == NORMALS ? found->normal : found->point)[k] + 0);
    }
    return BALE_OK;
}

bale_status bale_fill_array(bale_sample *sample, size_t array, void *out)
{
    const bale_options *recipe = &sample->sampler->recipe;
    const bale_figure *figure = &sample->figure;
    const bale_array_source source = sample->sampler->sources[array];
    const void *ready = ready_bytes(sample, source);
    const size_t bytes = bale_array_size(sample, array);
    if (ready) {
        memcpy(out, ready, bytes);
        return BALE_OK;
    }
    switch ((content)source.content) {
    case POINTS:
        bale_resample_points(figure, (size_t)recipe->points, sample->resampled ? sample->resampled : out);
        if (sample->resampled)
            put_reals(sample, sample->resampled, bytes, out);
        break;
    case SURFACE_POINTS:
    case NORMALS:
    case POINT_PART:
    case POINT_CELL: return put_surface(sample, (content)source.content, out);
    case CROSSINGS: *(uint64_t *)out = 0; return sample->sampler->prunes ? BALE_OK : bale_count_crossings(figure, out);
    case ALL_POINTS: put_reals(sample, figure->arrays.points, bytes, out); break;
    case FIELD: put_reals(sample, field_of(sample, source.which), bytes, out); break;
    case RADIUS: put_reals(sample, figure->arrays.radius, bytes, out); break;
    case STARTS: narrow(figure->arrays.starts, figure->cell_count, out); break;
    case PARENT: narrow(figure->arrays.parent, figure->cell_count, out); break;
    case IMAGES:
        bale_draw_images(figure, &recipe->image, bale_branch_key(sample->seed, KEY_OF_PATCHES), out);
        bale_flip_images(&recipe->image, sample->flip, out);
        break;
    case PIXEL_SIZE: *(double *)out = bale_pixel_size_for(figure, &recipe->image); break;
    case VOXELS: bale_voxelize(figure, grid_of(sample), out); break;
    case PARTIAL_VOLUME: return bale_voxelize_partial_volume(figure, grid_of(sample), out);
    case CENTERLINES: bale_voxelize_centerlines(figure, grid_of(sample), out); break;
    case REJECTIONS:
        for (size_t i = 0; i < BALE_REJECTION_COUNT; i++)
            ((uint16_t *)out)[i] = (uint16_t)sample->rejections[i];
        break;
    case CLOSED:
        for (size_t cell = 0; cell < figure->cell_count; cell++)
            ((uint8_t *)out)[cell] = cell >= figure->line_count;
        break;
    case IMAGE_CENTRE:
        for (size_t k = 0; k < 3; k++)
            ((double *)out)[k] = bale_image_centre(figure, &recipe->image, k);
        break;
    default: break;
    }
    return BALE_OK;
}

static bale_status find_array(const bale_sampler *sampler, const char *name, size_t *array)
{
    if (!name)
        return bale_fail(BALE_EARGUMENT, "a request has no name");
    bale_spelling spelling = bale_spelling_of(name, strlen(name));
    for (*array = 0; *array < sampler->array_count; ++*array) {
        if (strcmp(sampler->arrays[*array].name, name) == 0)
            return BALE_OK;
        bale_spelling_offer(&spelling, sampler->arrays[*array].name);
    }
    return bale_fail(BALE_EARGUMENT, "these settings give no array '%s'%s", name, bale_spelling_hint(&spelling).text);
}

/* Every size is set, even after one that does not fit. */
static bale_status answer(bale_sample *sample, bale_request *requests, size_t count)
{
    bale_status status = BALE_OK;
    for (bale_request *request = requests; request < requests + count; request++) {
        size_t array = 0;
        BALE_TRY(find_array(sample->sampler, request->name, &array));
        const size_t room = request->array ? request->size : 0;
        request->size = bale_array_size(sample, array);
        if (room < request->size || (room > request->size && sample->sampler->arrays[array].length == BALE_FIXED))
            status = bale_fail(BALE_EARGUMENT, "'%s' has %zu bytes, but the array for it has %zu", request->name,
                               request->size, room);
        else if (request->array)
            BALE_TRY(bale_fill_array(sample, array, request->array));
    }
    return status;
}

bale_status bale_sampler_fill(const bale_sampler *sampler, uint64_t index, bale_request *requests, size_t count)
{
    if (!sampler || !requests)
        return bale_null_argument();
    bale_sample sample;
    bale_status status = bale_sample_make(sampler, index, NULL, &sample);
    if (status == BALE_OK)
        status = answer(&sample, requests, count);
    bale_sample_free(&sample);
    return status;
}

/* A contact sheet: samples in rows, each fitted to a square. */
#include "kinds/dataset/export.h"

#include "export/png.h"
#include "render/image.h"

#include <stdlib.h>

enum { SIDE = 192, GAP = 4, PITCH = SIDE + GAP, GAP_GREY = 48, DEFAULT_SAMPLES = 64, MOST_SAMPLES = 4096 };

/* Each pixel is the mean of those of the picture that it covers. The picture keeps its shape. */
static void fit_picture(const uint8_t *picture, size_t width, size_t height, uint8_t tile[SIDE][SIDE])
{
    const size_t longest = BALE_MAX(width, height);
    const size_t columns = BALE_MAX(width * SIDE / longest, 1);
    const size_t rows = BALE_MAX(height * SIDE / longest, 1);
    for (size_t row = 0; row < rows; row++) {
        const size_t top = row * height / rows;
        const size_t bottom = BALE_MAX((row + 1) * height / rows, top + 1);
        for (size_t column = 0; column < columns; column++) {
            const size_t left = column * width / columns;
            const size_t right = BALE_MAX((column + 1) * width / columns, left + 1);
            size_t sum = 0;
            for (size_t y = top; y < bottom; y++)
                for (size_t x = left; x < right; x++)
                    sum += picture[y * width + x];
            tile[(SIDE - rows) / 2 + row][(SIDE - columns) / 2 + column] =
                (uint8_t)(sum / ((bottom - top) * (right - left)));
        }
    }
}

/* From above z, where nearer voxels are brighter. */
static bale_status draw_mask(const uint8_t *mask, const size_t shape[3], uint8_t tile[SIDE][SIDE])
{
    uint8_t *picture = calloc(shape[1], shape[2]);
    if (!picture)
        return bale_out_of_memory();
    for (size_t z = 0; z < shape[0]; z++) {
        const uint8_t grey = (uint8_t)(95 + 160 * (z + 1) / shape[0]);
        for (size_t y = 0; y < shape[1]; y++, mask += shape[2]) {
            uint8_t *row = picture + (shape[1] - 1 - y) * shape[2];
            for (size_t x = 0; x < shape[2]; x++)
                row[x] = mask[x] ? grey : row[x];
        }
    }
    fit_picture(picture, shape[2], shape[1], tile);
    free(picture);
    return BALE_OK;
}

static bale_status draw_tile(bale_stored_dataset *stored, const bale_array_info *form, uint64_t place,
                             uint8_t tile[SIDE][SIDE])
{
    if (!bale_is_picture(form)) {
        bale_figure figure;
        bale_status status = bale_read_figure(stored, form, place, &figure);
        if (status == BALE_OK)
            status = bale_triangulate_figure(&figure);
        if (status == BALE_OK)
            bale_draw_images(&figure, &(bale_image_spec){SIDE, SIDE, .views = 1}, 0, tile[0]);
        bale_figure_free(&figure);
        return status;
    }
    const uint8_t *bytes = bale_read_array(stored, form, place).array;
    BALE_TRY(stored->h5.status);
    if (bale_is_mask(form))
        return draw_mask(bytes, form->shape, tile);
    fit_picture(bytes, form->shape[2], form->shape[1], tile);
    return BALE_OK;
}

bale_status bale_write_sheet(bale_export_job *e)
{
    const bale_array_info *form = NULL;
    if (e->options.count > MOST_SAMPLES)
        return bale_fail(BALE_EARGUMENT, "a sheet holds at most %d samples", MOST_SAMPLES);
    BALE_TRY(bale_choose_form(e, "images,geometry,trajectories,points,voxels,centerlines", &form));
    const size_t count =
        BALE_MIN(e->options.count ? e->options.count : DEFAULT_SAMPLES, (uint64_t)e->stored.info->samples - e->first);
    const size_t columns = (size_t)ceil(sqrt((double)count));
    bale_bitmap sheet = {columns * PITCH + GAP, .height = BALE_DIVIDE_UP(count, columns) * PITCH + GAP};
    sheet.pixels = malloc(sheet.width * sheet.height);
    if (!sheet.pixels)
        return bale_out_of_memory();
    memset(sheet.pixels, GAP_GREY, sheet.width * sheet.height);
    bale_status status = BALE_OK;
    for (size_t i = 0; i < count && status == BALE_OK; i++) {
        uint8_t tile[SIDE][SIDE] = {{0}};
        status = draw_tile(&e->stored, form, e->first + i, tile);
        for (size_t row = 0; row < SIDE; row++)
            memcpy(sheet.pixels + (i / columns * PITCH + GAP + row) * sheet.width + i % columns * PITCH + GAP,
                   tile[row], SIDE);
    }
    if (status == BALE_OK)
        status = bale_write_png(e->output, &sheet);
    free(sheet.pixels);
    return status;
}

bale_status bale_dataset_export_sheet(const char *path, const char *output, const bale_dataset_export *options)
{
    return bale_run_export(path, output, NULL, options, bale_write_sheet);
}

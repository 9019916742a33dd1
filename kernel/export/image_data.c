#include "export/image_data.h"

#include "base/paths.h"
#include "export/view.h"
#include "store/vtk_layout.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    const bale_image_data *given;
    bale_image_data written;
} image_writer;

bale_dims bale_image_shape(const size_t size[3])
{
    bale_dims shape = {.rank = 3 - (size[2] == 1) - (size[1] == 1)};
    for (int k = 0; k < shape.rank; k++)
        shape.size[k] = size[shape.rank - 1 - k];
    return shape;
}

static void put_array(bale_h5 *h5, const image_writer *w, const bale_image_array *array)
{
    const size_t *given = w->given->size;
    const size_t *size = w->written.size;
    bale_slab slab = {.shape = bale_image_shape(size)};
    const hid_t dataset = bale_h5_large_array(h5, bale_h5_join("/VTKHDF/PointData", array->name).text, array->type,
                                              slab.shape, NULL, (bale_h5_storage){0});
    const size_t item = array->item_size;
    char *plane = bale_h5_allocate(h5, size[0] * size[1], item);
    slab.shape.size[0] = size[2] > 1 ? 1 : slab.shape.size[0];
    for (; slab.start[0] < size[2] && h5->status == BALE_OK; slab.start[0]++) {
        h5->status = array->read(w->given->context, array->name, slab.start[0] % given[2], plane);
        for (size_t i = size[0] * size[1]; given[0] * given[1] < size[0] * size[1] && i-- > 1;)
            memmove(plane + i * item, plane + (i / size[0] % given[1] * given[0] + i % size[0] % given[0]) * item,
                    item);
        bale_h5_write(h5, dataset, array->type, slab, plane);
    }
    free(plane);
}

void bale_put_image_layout(bale_h5 *h5, const bale_image_data *image)
{
    bale_put_vtk_root(h5, "ImageData", 1);
    bale_h5_set(h5, "/VTKHDF", "WholeExtent", H5T_NATIVE_INT64, 6,
                (const size_t[]){0, image->size[0] - 1, 0, image->size[1] - 1, 0, image->size[2] - 1});
    bale_h5_set(h5, "/VTKHDF", "Origin", H5T_NATIVE_DOUBLE, 3, image->origin);
    bale_h5_set(h5, "/VTKHDF", "Spacing", H5T_NATIVE_DOUBLE, 3, image->spacing);
    bale_h5_set(h5, "/VTKHDF", "Direction", H5T_NATIVE_DOUBLE, 9, (const double[]){1, 0, 0, 0, 1, 0, 0, 0, 1});
}

static void put_image(bale_h5 *h5, const char *unused, const void *context)
{
    (void)unused;
    const image_writer *w = context;
    const bale_image_data *image = &w->written;
    bale_put_image_layout(h5, image);
    for (size_t i = 0; i < BALE_COUNT_OF(image->arrays) && image->arrays[i].name; i++)
        put_array(h5, w, &image->arrays[i]);
    if (image->put_more)
        image->put_more(h5, image->context);
}

/* VTK misreads a side of 1 that comes before a longer one, and ParaView 5.11 crashes on any. */
static bool is_readable(const size_t size[3], const char *output)
{
    if (bale_ends_with(output, ".hdf"))
        return size[0] > 1 && size[1] > 1 && size[2] > 1;
    return (size[1] > 1 || size[2] == 1) && (size[0] > 1 || size[1] == 1);
}

bale_status bale_write_image_data(const bale_image_data *image, const char *source, const char *output)
{
    image_writer w = {image, *image};
    for (size_t k = 0; k < 3 && !is_readable(image->size, output); k++) {
        if (image->size[k] == 1) { /* its cells are cut in two */
            w.written.size[k] = 2;
            w.written.spacing[k] /= 2;
            w.written.origin[k] -= w.written.spacing[k] / 2;
        }
    }
    return bale_write_view_file(NULL, source, output, put_image, &w);
}

#include "export/png.h"

#include "store/temporary_file.h"

#include <png.h>

static bale_status encode(FILE *out, void *context)
{
    const bale_bitmap *bitmap = context;
    png_image image = {.version = PNG_IMAGE_VERSION,
                       .width = (png_uint_32)bitmap->width,
                       .height = (png_uint_32)bitmap->height,
                       .format = bitmap->has_color ? PNG_FORMAT_RGB : PNG_FORMAT_GRAY};
    if (png_image_write_to_stdio(&image, out, false, bitmap->pixels, 0, NULL) || ferror(out))
        return BALE_OK; /* the stream's own error says more */
    return bale_fail(BALE_EFILE, "cannot make a PNG: %s", image.message);
}

bale_status bale_write_png(const char *path, const bale_bitmap *bitmap)
{
    return bale_write_stream(NULL, path, encode, (void *)bitmap);
}

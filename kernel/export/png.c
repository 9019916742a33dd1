#include "export/png.h"

#include "store/temporary_file.h"

#include <png.h>

static bale_status encode(FILE *out, const bale_bitmap *bitmap, png_uint_32 flags)
{
    png_image image = {.version = PNG_IMAGE_VERSION,
                       .width = (png_uint_32)bitmap->width,
                       .height = (png_uint_32)bitmap->height,
                       .format = bitmap->has_color ? PNG_FORMAT_RGB : PNG_FORMAT_GRAY,
                       .flags = flags};
    if (png_image_write_to_stdio(&image, out, false, bitmap->pixels, 0, NULL) || ferror(out))
        return BALE_OK; /* the stream's own error says more */
    return bale_fail(BALE_EFILE, "cannot make a PNG: %s", image.message);
}

bale_status bale_print_png(FILE *out, const bale_bitmap *bitmap) { return encode(out, bitmap, PNG_IMAGE_FLAG_FAST); }

static bale_status print_small(FILE *out, void *bitmap) { return encode(out, bitmap, 0); }

bale_status bale_write_png(const char *path, const bale_bitmap *bitmap)
{
    return bale_write_stream(NULL, path, print_small, (void *)bitmap);
}

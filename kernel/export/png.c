#include "export/png.h"

#include "store/temporary_file.h"

#include <libdeflate.h>
#include <png.h>
#include <stdlib.h>
#include <string.h>

static void fail_quietly(png_structp png, png_const_charp message)
{
    bale_set_message("cannot make a PNG: %s", message);
    png_longjmp(png, 1);
}

static bale_status put_chunks(png_structp png, png_infop info, FILE *out, const bale_bitmap *bitmap,
                              const uint8_t *data, size_t size)
{
    if (setjmp(png_jmpbuf(png)))
        return ferror(out) ? BALE_OK : BALE_EFILE; /* the stream's own error says more */
    png_init_io(png, out);
    png_set_user_limits(png, INT32_MAX, INT32_MAX);
    png_set_IHDR(png, info, (png_uint_32)bitmap->width, (png_uint_32)bitmap->height, 8,
                 bitmap->has_color ? PNG_COLOR_TYPE_RGB : PNG_COLOR_TYPE_GRAY, PNG_INTERLACE_NONE,
                 PNG_COMPRESSION_TYPE_BASE, PNG_FILTER_TYPE_BASE);
    png_write_info(png, info);
    png_write_chunk(png, (png_const_bytep) "IDAT", data, size);
    png_write_chunk(png, (png_const_bytep) "IEND", NULL, 0);
    return BALE_OK;
}

/* libdeflate compresses the rows, since libpng's zlib takes four times as long. They are not filtered, which suits
 * lines on a plain background. */
static bale_status encode(FILE *out, const bale_bitmap *bitmap, int level)
{
    const size_t row = bitmap->width * (bitmap->has_color ? 3 : 1);
    const size_t size = (1 + row) * bitmap->height;
    struct libdeflate_compressor *compressor = libdeflate_alloc_compressor(level);
    const size_t room = libdeflate_zlib_compress_bound(compressor, size);
    uint8_t *rows = compressor ? malloc(size + room) : NULL;
    png_structp png = png_create_write_struct(PNG_LIBPNG_VER_STRING, NULL, fail_quietly, NULL);
    png_infop info = png_create_info_struct(png);
    bale_status status = rows && info ? BALE_OK : bale_out_of_memory();
    for (size_t i = 0; rows && i < bitmap->height; i++) {
        rows[i * (1 + row)] = PNG_FILTER_VALUE_NONE;
        memcpy(rows + i * (1 + row) + 1, bitmap->pixels + i * row, row);
    }
    if (rows && info)
        status = put_chunks(png, info, out, bitmap, rows + size,
                            libdeflate_zlib_compress(compressor, rows, size, rows + size, room));
    png_destroy_write_struct(&png, &info);
    libdeflate_free_compressor(compressor);
    free(rows);
    return status;
}

enum { FASTEST = 1, USUAL = 6 };

bale_status bale_print_png(FILE *out, const bale_bitmap *bitmap) { return encode(out, bitmap, FASTEST); }

static bale_status print_small(FILE *out, void *bitmap) { return encode(out, bitmap, USUAL); }

bale_status bale_write_png(const char *path, const bale_bitmap *bitmap)
{
    return bale_write_stream(NULL, path, print_small, (void *)bitmap);
}

#include "export/array_files.h"

#include "store/hdf5/mask_deflate.h"

#include <libdeflate.h>
#include <stdlib.h>
#include <string.h>

/* A gzip file of two blocks: the header as it is, and then the block that a zlib stream holds. */
static bale_status put_gzip(FILE *out, const void *header, size_t header_size, const void *data, size_t size)
{
    enum { ZLIB_HEADER = 2, ZLIB_TRAILER = 4 };
    struct libdeflate_compressor *compressor = libdeflate_alloc_compressor(1);
    const size_t room = libdeflate_zlib_compress_bound(compressor, size);
    uint8_t *stream = compressor ? malloc(room) : NULL;
    const bale_status status = stream ? BALE_OK : bale_out_of_memory();
    if (stream) {
        size_t length = bale_deflate_mask(data, size, stream, room);
        length = length ? length : libdeflate_zlib_compress(compressor, data, size, stream, room);
        const uint32_t crc = libdeflate_crc32(libdeflate_crc32(0, header, header_size), data, size);
        fwrite((const uint8_t[]){0x1f, 0x8b, 8, [9] = 0xff, 0}, 11, 1, out);
        fwrite((const uint16_t[]){(uint16_t)header_size, (uint16_t)~header_size}, 4, 1, out);
        fwrite(header, header_size, 1, out);
        fwrite(stream + ZLIB_HEADER, length - ZLIB_HEADER - ZLIB_TRAILER, 1, out);
        fwrite((const uint32_t[]){crc, (uint32_t)(header_size + size)}, 8, 1, out);
    }
    libdeflate_free_compressor(compressor);
    free(stream);
    return status;
}

static bale_status put_file(FILE *out, const void *header, size_t header_size, const void *data, size_t size,
                            bool gzips)
{
    if (gzips)
        return put_gzip(out, header, header_size, data, size);
    fwrite(header, header_size, 1, out);
    fwrite(data, size, 1, out);
    return BALE_OK;
}

/* The members that bale sets, with the standard's names, and the four bytes that say that no extension follows. */
typedef struct {
    int32_t sizeof_hdr;
    char unused_0[36];
    int16_t dim[8];
    char unused_1[14];
    int16_t datatype, bitpix, slice_start;
    float pixdim[8], vox_offset, scl_slope;
    char unused_2[7], xyzt_units, unused_3[128];
    int16_t qform_code, sform_code;
    float quatern[3], qoffset[3], srow[3][4];
    char intent_name[16], magic[4], extension[4];
} nifti_header;

_Static_assert(sizeof(nifti_header) == 352 && offsetof(nifti_header, qform_code) == 252, "as the standard has it");

bale_status bale_print_nifti(FILE *out, const bale_voxel_grid *grid, const uint8_t *mask, bool gzips)
{
    enum { UINT8 = 2, MILLIMETRES = 2, SCANNER = 1 };
    nifti_header header = {offsetof(nifti_header, extension),
                           .dim = {3, 1, 1, 1, 1, 1, 1, 1},
                           .datatype = UINT8,
                           .bitpix = 8,
                           .pixdim = {1, 1, 1, 1, 1, 1, 1, 1},
                           .vox_offset = sizeof header,
                           .scl_slope = 1,
                           .xyzt_units = MILLIMETRES,
                           .qform_code = SCANNER,
                           .sform_code = SCANNER,
                           .magic = "n+1"};
    for (size_t k = 0; k < 3; k++) {
        header.dim[1 + k] = (int16_t)grid->size[k];
        header.pixdim[1 + k] = header.srow[k][k] = (float)grid->spacing[k];
        header.qoffset[k] = header.srow[k][3] = (float)grid->origin[k];
    }
    return put_file(out, &header, sizeof header, mask, grid->size[0] * grid->size[1] * grid->size[2], gzips);
}

bale_status bale_print_npy(FILE *out, const bale_array_info *array, const bale_request *values, bool gzips)
{
    enum { HEADER = 192, PREFIX = 10 };
    char header[HEADER] = {'\x93', 'N', 'U', 'M', 'P', 'Y', 1, 0, (char)(HEADER - PREFIX), 0};
    size_t row = array->item_size;
    for (int k = 0; k < array->rank; k++)
        row *= array->shape[k];
    char *end = header + PREFIX;
    end += snprintf(end, 64, "{'descr': '<%c%zu', 'fortran_order': False, 'shape': (", array->kind, array->item_size);
    for (int k = array->length == BALE_FIXED ? 0 : -1; k < array->rank; k++)
        end += snprintf(end, 24, "%zu,", k < 0 ? values->size / row : array->shape[k]);
    end = stpcpy(end, ")}");
    memset(end, ' ', (size_t)(header + HEADER - end));
    header[HEADER - 1] = '\n';
    return put_file(out, header, HEADER, values->array, values->size, gzips);
}

/* POSIX's ustar, with no owner and no time, so that the same samples give the same bytes. */
void bale_print_tar_member(FILE *out, const char *name, const void *bytes, size_t size)
{
    enum { MODE = 100, OWNER = 108, GROUP = 116, SIZE = 124, TIME = 136, CHECKSUM = 148, TYPE = 156, MAGIC = 257 };
    char header[BALE_TAR_BLOCK] = {[TYPE] = '0', [MAGIC] = 'u', 's', 't', 'a', 'r', 0, '0', '0'};
    snprintf(header, MODE, "%s", name);
    snprintf(header + MODE, OWNER - MODE, "0000644");
    snprintf(header + OWNER, GROUP - OWNER, "0000000");
    snprintf(header + GROUP, SIZE - GROUP, "0000000");
    snprintf(header + SIZE, TIME - SIZE, "%011o", (uint32_t)size);
    snprintf(header + TIME, CHECKSUM - TIME, "00000000000");
    memset(header + CHECKSUM, ' ', TYPE - CHECKSUM);
    unsigned sum = 0;
    for (size_t i = 0; i < sizeof header; i++)
        sum += (unsigned char)header[i];
    snprintf(header + CHECKSUM, TYPE - CHECKSUM - 1, "%06o", sum & 0777777);
    fwrite(header, sizeof header, 1, out);
    fwrite(bytes, size, 1, out);
    fwrite((const char[BALE_TAR_BLOCK]){0}, -size % BALE_TAR_BLOCK, 1, out);
}

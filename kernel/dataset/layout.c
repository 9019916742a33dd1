#include "dataset/layout.h"

#include "base/hash.h"

#include <stdio.h>
#include <string.h>

const bale_array_info bale_own_arrays[BALE_LENGTHS] = {{"bale/checksums", 'u', .item_size = 8},
                                                       {"geometry/point_range", 'i', 8, BALE_FIXED, 1, {2}},
                                                       {"geometry/cell_range", 'i', 8, BALE_FIXED, 1, {2}}};

size_t bale_row_size(const bale_array_info *array)
{
    size_t size = array->item_size;
    for (int axis = 0; axis < array->rank; axis++)
        if (__builtin_mul_overflow(size, array->shape[axis], &size))
            return SIZE_MAX;
    return size;
}

bale_dims bale_shape_with(const bale_array_info *array, uint64_t rows)
{
    return (bale_dims){array->rank + 1, {rows, array->shape[0], array->shape[1], array->shape[2], array->shape[3]}};
}

hid_t bale_type_of(const bale_array_info *array)
{
    if (array->kind == 'f')
        return array->item_size == sizeof(float) ? H5T_NATIVE_FLOAT : H5T_NATIVE_DOUBLE;
    const hid_t integers[][2] = {{H5T_NATIVE_INT8, H5T_NATIVE_UINT8},
                                 {H5T_NATIVE_INT16, H5T_NATIVE_UINT16},
                                 {H5T_NATIVE_INT32, H5T_NATIVE_UINT32},
                                 {H5T_NATIVE_INT64, H5T_NATIVE_UINT64}};
    return integers[__builtin_ctzl(array->item_size) % 4][array->kind == 'u'];
}

void bale_put_group_for(bale_h5 *h5, const char *name)
{
    for (const char *end = strchr(name, '/'); end; end = strchr(end + 1, '/')) {
        bale_name group;
        snprintf(group.text, sizeof group.text, "%.*s", (int)(end - name), name);
        if (!bale_h5_has(h5, group.text))
            bale_h5_put_group(h5, group.text);
    }
}

bool bale_is_of_statistics(const char *name)
{
    return strncmp(name, BALE_STATISTICS_NAME, strlen(BALE_STATISTICS_NAME)) == 0;
}

uint64_t bale_hash_sample(uint64_t index, const bale_request *arrays, size_t count)
{
    uint64_t sum = 0;
    bool has_figure = false;
    for (const bale_request *array = arrays;
         array < arrays + count && !(has_figure && bale_is_of_statistics(array->name)); array++) {
        sum += bale_hash_bytes(array->array, array->size, bale_hash_bytes(array->name, strlen(array->name), index));
        has_figure |= bale_has_name("trajectories,geometry/points,points,images,voxels", array->name);
    }
    return sum;
}

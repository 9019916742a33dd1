#include "store/vtk_layout.h"

#include "lang/excerpt.h"
#include "store/hdf5/ramp.h"
#include "store/hdf5/seal.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { IDS_PER_WRITE = 1 << 17 };

bale_status bale_check_parts(int64_t parts)
{
    if (parts < 0 || parts > BALE_MAX_PARTS)
        return bale_fail(BALE_EARGUMENT, "parts must be from 1 to %d, not %" PRId64, BALE_MAX_PARTS, parts);
    return BALE_OK;
}

bale_status bale_check_swarm_parts(const bale_plan *plan)
{
    if (plan->kept > 0 && bale_part_size(plan->kept, plan->parts, 0) > INT32_MAX)
        return bale_fail(BALE_EARGUMENT, "a part must hold fewer than 2^31 turtles; ask for more parts");
    return BALE_OK;
}

bale_h5_path bale_h5_join(const char *group, const char *name)
{
    bale_h5_path path;
    snprintf(path.text, sizeof path.text, "%s/%s", group, name);
    return path;
}

bool bale_next_name(const char **rest, bale_name *name)
{
    const size_t length = strcspn(*rest, ",");
    *(char *)mempcpy(name->text, *rest, BALE_MIN(length, BALE_MAX_STORED_NAME)) = '\0';
    *rest += length + ((*rest)[length] == ',');
    return length > 0;
}

bool bale_is_plain_name(const char *name) { return *name && !name[strspn(name, BALE_LETTERS BALE_DIGITS)]; }

bool bale_has_name(const char *names, const char *name)
{
    for (bale_name next; bale_next_name(&names, &next);)
        if (strcmp(next.text, name) == 0)
            return true;
    return false;
}

bale_h5_path bale_field_path(const char *field) { return bale_h5_join("/turtles", field); }

bale_h5_path bale_vtk_field_path(const char *field)
{
    return strcmp(field, "position") == 0 ? bale_h5_join("/VTKHDF", "Points")
                                          : bale_h5_join("/VTKHDF/PointData", field);
}

bale_dims bale_field_shape(const bale_plan *plan, bale_field field)
{
    return (bale_dims){field.width > 1 ? 3 : 2, {(hsize_t)plan->frames, (hsize_t)plan->kept, (hsize_t)field.width}};
}

bale_dims bale_flat_shape(bale_dims field_shape)
{
    return (bale_dims){field_shape.rank - 1, {field_shape.size[0] * field_shape.size[1], field_shape.size[2]}};
}

static bale_dims list_of(int64_t count) { return (bale_dims){1, {(hsize_t)count}}; }

void bale_put_ids(bale_h5 *h5, const char *path, int64_t count, uint64_t first)
{
    uint64_t *ids = bale_h5_allocate(h5, IDS_PER_WRITE, sizeof *ids);
    const hid_t dataset = bale_h5_dataset(h5, path, H5T_NATIVE_INT64, bale_h5_space(h5, list_of(count), NULL),
                                          bale_h5_dataset_properties(h5));
    for (hsize_t done = 0; ids && done < (hsize_t)count && h5->status == BALE_OK; done += IDS_PER_WRITE) {
        const size_t batch = BALE_MIN((hsize_t)count - done, IDS_PER_WRITE);
        for (size_t i = 0; i < batch; i++)
            ids[i] = first + done + i;
        bale_h5_write(h5, dataset, H5T_NATIVE_INT64, (bale_slab){{done}, {1, {batch}}}, ids);
    }
    bale_h5_release(h5, dataset);
    bale_mark_bulk(h5, path);
    free(ids);
}

static void put_zeros(bale_h5 *h5, const char *path, hid_t type, bale_dims shape)
{
    bale_h5_put_constant(h5, path, type, shape, &(int64_t){0});
}

/* A cell for each turtle: without them ParaView draws nothing. */
static void put_vertices(bale_h5 *h5, const bale_plan *plan)
{
    const size_t parts = (size_t)plan->parts;
    int64_t *sizes = bale_h5_allocate(h5, parts, sizeof *sizes);
    bale_h5_span *spans = bale_h5_allocate(h5, parts, sizeof *spans);
    if (sizes && spans) {
        for (size_t i = 0; i < parts; i++) {
            sizes[i] = bale_part_size(plan->kept, plan->parts, (int64_t)i);
            spans[i] = (bale_h5_span){".", BALE_RAMP_PATH, 0, (hsize_t)sizes[i]};
        }
        bale_h5_put_array(h5, "/VTKHDF/NumberOfPoints", H5T_NATIVE_INT64, list_of(plan->parts), sizes);
        bale_h5_put_group(h5, "/VTKHDF/Vertices");
        bale_h5_put_link(h5, "/VTKHDF/Vertices/NumberOfCells", "/VTKHDF/NumberOfPoints");
        bale_h5_put_link(h5, "/VTKHDF/Vertices/NumberOfConnectivityIds", "/VTKHDF/NumberOfPoints");
        bale_put_ramp(h5, (size_t)sizes[0] + 1);
        bale_h5_put_joined_list(h5, "/VTKHDF/Vertices/Connectivity", H5T_NATIVE_INT32, spans, parts);
        for (size_t i = 0; i < parts; i++)
            spans[i].count++;
        bale_h5_put_joined_list(h5, "/VTKHDF/Vertices/Offsets", H5T_NATIVE_INT32, spans, parts);
    }
    free(sizes);
    free(spans);
}

void bale_put_no_cells(bale_h5 *h5, const char *group, int64_t parts)
{
    bale_h5_put_group(h5, group);
    put_zeros(h5, bale_h5_join(group, "NumberOfCells").text, H5T_NATIVE_INT64, list_of(parts));
    put_zeros(h5, bale_h5_join(group, "NumberOfConnectivityIds").text, H5T_NATIVE_INT64, list_of(parts));
    put_zeros(h5, bale_h5_join(group, "Offsets").text, H5T_NATIVE_INT32, list_of(parts));
    put_zeros(h5, bale_h5_join(group, "Connectivity").text, H5T_NATIVE_INT32, list_of(0));
}

/* Every frame has the same parts, cells and ids. */
static void put_steps(bale_h5 *h5, const bale_plan *plan)
{
    const bale_dims per_frame = list_of(plan->frames);
    const bale_dims per_kind_of_cell = {2, {(hsize_t)plan->frames, 4}};
    bale_h5_put_group(h5, "/VTKHDF/Steps");
    bale_h5_put_group(h5, "/VTKHDF/Steps/PointDataOffsets");
    if (plan->timestep >= 0)
        bale_h5_put_link(h5, "/VTKHDF/Steps/Values", "/turtles/time");
    bale_h5_put_constant(h5, "/VTKHDF/Steps/NumberOfParts", H5T_NATIVE_INT64, per_frame, &plan->parts);
    put_zeros(h5, "/VTKHDF/Steps/PartOffsets", H5T_NATIVE_INT64, per_frame);
    put_zeros(h5, "/VTKHDF/Steps/PointDataOffsets/id", H5T_NATIVE_INT64, per_frame);
    put_zeros(h5, "/VTKHDF/Steps/CellOffsets", H5T_NATIVE_INT64, per_kind_of_cell);
    put_zeros(h5, "/VTKHDF/Steps/ConnectivityIdOffsets", H5T_NATIVE_INT64, per_kind_of_cell);
}

void bale_put_vtk_root(bale_h5 *h5, const char *type, int64_t major_version)
{
    bale_h5_put_group(h5, "/VTKHDF");
    bale_h5_put_group(h5, "/VTKHDF/PointData");
    bale_h5_set_text(h5, "/VTKHDF", "Type", type);
    bale_h5_set(h5, "/VTKHDF", "Version", H5T_NATIVE_INT64, 2, (const int64_t[]){major_version, 0});
}

void bale_put_vtk_layout(bale_h5 *h5, const bale_plan *plan)
{
    bale_put_vtk_root(h5, "PolyData", 2);
    for (size_t i = 0; i < plan->field_count; i++) {
        const bale_h5_path stored = bale_field_path(plan->fields[i].name);
        const bale_dims shape = bale_field_shape(plan, plan->fields[i]);
        bale_h5_put_virtual(h5, bale_vtk_field_path(plan->fields[i].name).text, bale_real_type(plan->store),
                            bale_flat_shape(shape), &(bale_h5_source){".", stored.text, shape, {.shape = shape}});
    }
    put_steps(h5, plan);
    bale_put_no_cells(h5, "/VTKHDF/Lines", plan->parts);
    bale_put_no_cells(h5, "/VTKHDF/Polygons", plan->parts);
    bale_put_no_cells(h5, "/VTKHDF/Strips", plan->parts);
    put_vertices(h5, plan);
    bale_h5_put_link(h5, "/VTKHDF/PointData/id", "/turtles/id");
}

void bale_put_empty_vtk_layout(bale_h5 *h5, bale_precision precision)
{
    static const char *const cells[] = {"/VTKHDF/Vertices", "/VTKHDF/Lines", "/VTKHDF/Polygons", "/VTKHDF/Strips"};
    bale_put_vtk_root(h5, "PolyData", 2);
    put_zeros(h5, "/VTKHDF/NumberOfPoints", H5T_NATIVE_INT64, list_of(1));
    put_zeros(h5, "/VTKHDF/Points", bale_real_type(precision), (bale_dims){2, {0, 3}});
    for (size_t i = 0; i < BALE_COUNT_OF(cells); i++)
        bale_put_no_cells(h5, cells[i], 1);
}

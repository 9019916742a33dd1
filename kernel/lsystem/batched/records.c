#include "lsystem/batched/records.h"

#include "base/memory.h"

#include <stdlib.h>
#include <wchar.h>

enum {
    MOST_RESUMED = BALE_LONGEST_PIECE + 16,
    ROOM =
        BALE_MOST_RECORDS + 80, /* for a vector past the end, and so that the arrays do not share sets of the cache */
    MOST_OPEN = 1000000
};

bale_status bale_record_list_init(bale_record_list *list, bale_backend backend, bale_precision precision)
{
    const size_t size = bale_real_size(precision);
    bale_joint *joints = bale_allocate_sparse(
        MOST_RESUMED * (sizeof *joints + 4 * size + sizeof(int32_t)) + ROOM * (6 * size + 5 * sizeof(int32_t)), 1);
    *list = (bale_record_list){precision, bale_layout_kernels_for(backend, precision), .memory = joints};
    if (!joints)
        return bale_out_of_memory();
    list->joints = joints + MOST_RESUMED;
    list->points = (char *)list->joints + 4 * size * MOST_RESUMED;
    list->entries = bale_point_of_record(list, ROOM);
    list->colors = (void *)((char *)list->entries + 2 * size * ROOM);
    list->depths = list->colors + ROOM + MOST_RESUMED;
    list->segment_records = list->depths + ROOM;
    list->line_segments = list->segment_records + ROOM;
    list->record_lines = list->line_segments + ROOM;
    return BALE_OK;
}

void bale_record_list_free(bale_record_list *list)
{
    free(list->memory);
    free(list->open);
    free(list->corners);
    free(list->shapes);
}

int32_t bale_record_list_resume(bale_record_list *list, const bale_joint *joint, size_t depth)
{
    const int32_t record = -++list->resumed;
    list->joints[record] = *joint;
    bale_set_record_point(list, record, joint->point, joint->segment < 0 ? BALE_NO_RADIUS : joint->radius);
    list->depths[record] = (int32_t)depth - (joint->is_broken >= BALE_BRANCHED);
    return 2 * record + (joint->is_broken != 0);
}

/* The place of the last that is no greater, or -1. */
static int64_t search(const int32_t *ascending, uint64_t count, int64_t wanted)
{
    int64_t low = -1;
    for (int64_t high = (int64_t)count; high - low > 1;) {
        const int64_t middle = (low + high) / 2;
        *(ascending[middle] <= wanted ? &low : &high) = middle;
    }
    return low;
}

bale_joint bale_follow_link(bale_record_list *list, int32_t link, size_t depth)
{
    const void *point = bale_point_of_record(list, link >> 1);
    const bale_counts *after = &list->totals.counts;
    bale_joint joint = link < 0 ? list->joints[link >> 1] : (bale_joint){.segment = -1};
    joint.is_broken = (link & 1 ? BALE_BROKEN : 0U) | (list->depths[link >> 1] < (int32_t)depth ? BALE_BRANCHED : 0U);
    bale_read_point(point, list->precision, 0, joint.point);
    joint.radius = bale_real_get(point, list->precision, 3);
    if (link >= 0 && joint.radius >= 0) {
        _Static_assert(sizeof(wchar_t) == sizeof(int32_t), "wmemchr is the C library's fast search for 32 bits");
        const wchar_t *records = (const wchar_t *)list->segment_records;
        const int64_t segment = wmemchr(records + list->followed, (wchar_t)(link >> 1),
                                        after->segments - list->before.segments - list->followed) -
                                records;
        list->followed = (size_t)segment;
        joint.segment = (int64_t)list->before.segments + segment;
        joint.line =
            (int64_t)list->before.lines + search(list->line_segments, after->lines - list->before.lines, segment);
    }
    return joint;
}

static bale_status close_polygon(bale_record_list *list)
{
    bale_polygon *polygon = &list->open[--list->open_count];
    polygon->vertex_count = list->corner_count - polygon->first_vertex;
    list->corner_count = polygon->first_vertex;
    list->totals.counts.polygons++;
    list->totals.counts.vertices += polygon->vertex_count;
    return bale_writer_add_polygon(list->polygon_writer, polygon,
                                   list->corners ? list->corners + polygon->first_vertex : NULL);
}

/* The owner has seen that the braces pair. */
bale_status bale_shape_polygon(bale_record_list *list, bale_record_kind kind, const void *point, bale_polygon opened)
{
    if (kind == BALE_RECORD_CLOSE)
        return close_polygon(list);
    if (kind == BALE_RECORD_OPEN) {
        if (list->open_count == MOST_OPEN)
            return bale_fail(BALE_EMODEL, "polygons are nested more than a million deep");
        opened.first_vertex = list->corner_count;
        BALE_APPEND(list->open, list->open_count, opened);
        return BALE_OK;
    }
    bale_triple corner;
    bale_read_point(point, list->precision, 0, corner.part);
    BALE_APPEND(list->corners, list->corner_count, corner);
    return BALE_OK;
}

bale_status bale_put_shape(bale_record_list *list, bale_polygon opened)
{
    const bale_placed_shape *shape = &list->shapes[list->shapes_put++];
    const bale_surface *surface = &shape->letter->surface;
    opened.vertex_count = surface->corners;
    opened.radius = shape->radius;
    for (size_t first = 0; first < surface->vertex_count; first += surface->corners) {
        bale_triple corners[BALE_DISC_CORNERS];
        for (size_t i = 0; i < surface->corners; i++) {
            const double *local = surface->vertices[first + i];
            for (size_t k = 0; k < 3; k++)
                corners[i].part[k] = shape->pose[BALE_POSITION + k] +
                                     (local[0] * shape->pose[BALE_HEADING + k] + local[1] * shape->pose[BALE_LEFT + k] +
                                      local[2] * shape->pose[BALE_UP + k]);
        }
        BALE_TRY(bale_writer_add_polygon(list->polygon_writer, &opened, corners));
        list->totals.counts.polygons++;
    }
    list->totals.counts.vertices += surface->vertex_count;
    return BALE_OK;
}

bale_status bale_record_list_finish(bale_record_list *list)
{
    list->before = list->totals.counts;
    const bale_status status = list->kernels->lay_out(list);
    list->count = list->stored = list->resumed = 0;
    list->followed = list->shape_count = list->shapes_put = 0;
    return status;
}

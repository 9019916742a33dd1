/* The arrays of a drawing. Their buffers, files, views and exports all follow from this one table. */
#ifndef BALE_LSYSTEM_OUTPUT_FIELDS_H
#define BALE_LSYSTEM_OUTPUT_FIELDS_H

#include "base/text.h"
#include "simd/backend.h"

#include <bale/fractal.h>
#include <string.h>

/* A file has the offsets in place of a drawing's `starts`. */
typedef enum {
    BALE_ARRAY_POINTS,
    BALE_ARRAY_RADIUS,
    BALE_ARRAY_INDEX,
    BALE_ARRAY_DEPTH,
    BALE_ARRAY_COLOR,
    BALE_ARRAY_PARENT,
    BALE_ARRAY_LINE_OFFSETS,
    BALE_ARRAY_POLYGON_OFFSETS,
    BALE_ARRAY_COUNT
} bale_array;

typedef struct {
    const char *name, *path;
    size_t member;    /* its offset in bale_drawing */
    size_t item_size; /* of an integer, or 0 for a real */
    size_t width;
    bool is_by_cell;
    bool is_optional; /* it is there only if it is asked for */
} bale_array_type;

static const bale_array_type bale_array_types[BALE_ARRAY_COUNT] = {
    {"position", "/VTKHDF/Points", offsetof(bale_drawing, points), 0, 3, false, false},
    {"radius", "/VTKHDF/PointData/radius", offsetof(bale_drawing, radius), 0, 1, false, false},
    {"index", "/VTKHDF/PointData/index", offsetof(bale_drawing, index), sizeof(int64_t), 1, false, true},
    {"depth", "/VTKHDF/CellData/depth", offsetof(bale_drawing, depth), sizeof(int32_t), 1, true, false},
    {"color", "/VTKHDF/CellData/color", offsetof(bale_drawing, color), sizeof(int32_t), 1, true, false},
    {"parent", "/VTKHDF/CellData/parent", offsetof(bale_drawing, parent), sizeof(int64_t), 1, true, true},
    {"", "/VTKHDF/Lines/Offsets", offsetof(bale_drawing, starts), sizeof(int64_t), 1, true, false},
    {"", "/VTKHDF/Polygons/Offsets", offsetof(bale_drawing, starts), sizeof(int64_t), 1, true, false}};

/* Whether a drawing into that sink has it. The sink may be NULL. */
static inline bool bale_draws_array(const bale_fractal_plan *plan, const bale_fractal_sink *sink, bale_array which)
{
    const bool lacks[BALE_ARRAY_COUNT] = {[BALE_ARRAY_RADIUS] = !plan->has_radius,
                                          [BALE_ARRAY_INDEX] = !sink || !sink->index,
                                          [BALE_ARRAY_DEPTH] = plan->deepest == 0,
                                          [BALE_ARRAY_COLOR] = !plan->has_color,
                                          [BALE_ARRAY_PARENT] = !sink || !sink->parent};
    return !lacks[which];
}

static inline bool bale_is_by_cell(bale_array which) { return bale_array_types[which].is_by_cell; }

static inline size_t bale_array_row_size(bale_array which, bale_precision precision)
{
    const bale_array_type *type = &bale_array_types[which];
    return type->width * (type->item_size ? type->item_size : bale_real_size(precision));
}

static inline char *bale_array_in(const bale_drawing *drawing, bale_array which)
{
    char *array = NULL;
    memcpy((void *)&array, (const char *)drawing + bale_array_types[which].member, sizeof array);
    return array;
}

static inline void bale_set_array(bale_drawing *drawing, bale_array which, void *array)
{
    memcpy((char *)drawing + bale_array_types[which].member, (const void *)&array, sizeof array);
}

/* By its name, in any case; or BALE_ARRAY_LINE_OFFSETS. */
static inline bale_array bale_array_named(const char *name)
{
    bale_array which = 0;
    while (which < BALE_ARRAY_LINE_OFFSETS && !bale_same_word(name, strlen(name), bale_array_types[which].name))
        which++;
    return which;
}

#endif

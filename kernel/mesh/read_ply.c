/* PLY, as text or binary in either byte order. Only the vertices' x, y and z and the faces' corners count. */
#include "mesh/polygons.h"

#include "base/text.h"

#include <math.h>
#include <string.h>

enum { MOST_ELEMENTS = 16, MOST_PROPERTIES = 256 };

typedef struct {
    const char *names[2];
    char kind; /* as in NumPy */
    uint8_t size;
} number_type;

static const number_type types[] = {{{"char", "int8"}, 'i', 1},     {{"uchar", "uint8"}, 'u', 1},
                                    {{"short", "int16"}, 'i', 2},   {{"ushort", "uint16"}, 'u', 2},
                                    {{"int", "int32"}, 'i', 4},     {{"uint", "uint32"}, 'u', 4},
                                    {{"long", "int64"}, 'i', 8},    {{"ulong", "uint64"}, 'u', 8},
                                    {{"float", "float32"}, 'f', 4}, {{"double", "float64"}, 'f', 8}};

typedef enum { X, Y, Z, CORNERS, UNUSED } role;

typedef struct {
    const number_type *type, *count_type; /* the second is NULL unless it is a list */
    role role;
} property;

typedef struct {
    size_t count;
    bool is_vertex, is_face;
    size_t first_property, end_property;
} element;

typedef struct {
    bale_polygons *file;
    bool is_text, is_big_endian, has_format;
    element elements[MOST_ELEMENTS];
    property properties[MOST_PROPERTIES];
    size_t element_count, property_count;
} ply;

static bool is(bale_mesh_word word, const char *text) { return bale_same_word(word.text, word.length, text); }

static bale_status find_type(bale_polygons *file, bale_mesh_word word, const number_type **type)
{
    for (*type = types; *type < types + BALE_COUNT_OF(types); ++*type)
        if (is(word, (*type)->names[0]) || is(word, (*type)->names[1]))
            return BALE_OK;
    return bale_mesh_fail(file, "'%.*s' is not a type of number", (int)BALE_MIN(word.length, 40), word.text);
}

static bale_status read_property(ply *p)
{
    bale_polygons *file = p->file;
    if (p->element_count == 0 || p->property_count == MOST_PROPERTIES)
        return bale_mesh_fail(file, "a property needs an element, and there may be %d", MOST_PROPERTIES);
    element *owner = &p->elements[p->element_count - 1];
    property *added = &p->properties[p->property_count];
    owner->end_property = ++p->property_count;
    bale_mesh_word word = bale_next_mesh_word(file, false);
    if (is(word, "list")) {
        BALE_TRY(find_type(file, bale_next_mesh_word(file, false), &added->count_type));
        word = bale_next_mesh_word(file, false);
    }
    BALE_TRY(find_type(file, word, &added->type));
    word = bale_next_mesh_word(file, false);
    added->role = UNUSED;
    for (role axis = X; axis <= Z && owner->is_vertex && !added->count_type; axis++)
        added->role = is(word, (const char *[]){"x", "y", "z"}[axis]) ? axis : added->role;
    if (owner->is_face && added->count_type && (is(word, "vertex_indices") || is(word, "vertex_index")))
        added->role = CORNERS;
    return BALE_OK;
}

static bale_status read_element(ply *p)
{
    bale_polygons *file = p->file;
    const bale_mesh_word name = bale_next_mesh_word(file, false);
    double count = 0;
    BALE_TRY(bale_next_mesh_number(file, false, &count));
    if (!(count >= 0 && count <= (double)(file->end - file->at)) || count != floor(count))
        return bale_mesh_fail(file, "the file cannot hold %.15g of these; is it cut short?", count);
    if (p->element_count == MOST_ELEMENTS)
        return bale_mesh_fail(file, "a PLY file may have %d kinds of element", MOST_ELEMENTS);
    p->elements[p->element_count++] =
        (element){(size_t)count, is(name, "vertex"), is(name, "face"), p->property_count, p->property_count};
    return BALE_OK;
}

static bale_status read_header(ply *p)
{
    bale_polygons *file = p->file;
    for (bale_mesh_word word; !is(word = bale_next_mesh_word(file, true), "end_header"); bale_skip_mesh_line(file)) {
        if (word.length == 0)
            return bale_mesh_fail(file, "its header has no end");
        if (is(word, "format")) {
            word = bale_next_mesh_word(file, false);
            p->is_text = is(word, "ascii");
            p->is_big_endian = is(word, "binary_big_endian");
            p->has_format = p->is_text || p->is_big_endian || is(word, "binary_little_endian");
        } else if (is(word, "element") || is(word, "property")) {
            BALE_TRY(is(word, "element") ? read_element(p) : read_property(p));
        }
    }
    bale_skip_mesh_line(file);
    file->at += file->at[0] == '\r' && file->at[1] == '\n';
    file->at += file->at < file->end;
    return p->has_format ? BALE_OK : bale_mesh_fail(file, "its header has no format that PLY knows");
}

static bale_status read_number(const ply *p, const number_type *type, double *number)
{
    bale_polygons *file = p->file;
    if (p->is_text)
        return bale_next_mesh_number(file, true, number);
    if (file->end - file->at < type->size)
        return bale_fail(BALE_EFILE, "%s is cut short", file->path);
    union {
        uint64_t bits;
        float narrow;
        double wide;
    } value = {0};
    for (size_t i = 0; i < type->size; i++)
        value.bits = value.bits << 8 | (uint8_t)file->at[p->is_big_endian ? i : type->size - 1 - i];
    file->at += type->size;
    if (type->kind == 'f')
        *number = type->size == sizeof(float) ? (double)value.narrow : value.wide;
    else
        *number = type->kind == 'i' && value.bits >> (8 * type->size - 1)
                      ? -1 - (double)(~value.bits << (64 - 8 * type->size) >> (64 - 8 * type->size))
                      : (double)value.bits;
    return BALE_OK;
}

static bale_status read_list(const ply *p, const property *list)
{
    double count = 0;
    BALE_TRY(read_number(p, list->count_type, &count));
    if (!(count >= 0 && count <= (double)(p->file->end - p->file->at)) || count != floor(count))
        return bale_mesh_fail(p->file, "a list cannot have %.15g numbers here; is the file cut short?", count);
    for (size_t i = 0; i < (size_t)count; i++) {
        double number = 0;
        BALE_TRY(read_number(p, list->type, &number));
        BALE_TRY(list->role == CORNERS ? bale_add_corner(p->file, number) : BALE_OK);
    }
    return list->role == CORNERS ? bale_end_polygon(p->file, (size_t)count) : BALE_OK;
}

static bale_status read_all(const ply *p, const element *kind)
{
    const property *first = p->properties + kind->first_property;
    const property *end = p->properties + kind->end_property;
    unsigned roles = 0;
    for (const property *own = first; own < end; own++)
        roles |= 1U << own->role;
    if (kind->is_vertex && (roles & 7) != 7)
        return bale_fail(BALE_EFILE, "%s: its vertices lack x, y or z", p->file->path);
    for (size_t i = 0; i < kind->count && first < end; i++) {
        double numbers[UNUSED + 1] = {0};
        for (const property *own = first; own < end; own++)
            BALE_TRY(own->count_type ? read_list(p, own) : read_number(p, own->type, &numbers[own->role]));
        BALE_TRY(kind->is_vertex ? bale_add_vertex(p->file, numbers) : BALE_OK);
    }
    return BALE_OK;
}

bale_status bale_read_ply(bale_polygons *file)
{
    ply p = {.file = file};
    BALE_TRY(read_header(&p));
    for (size_t i = 0; i < p.element_count; i++)
        BALE_TRY(read_all(&p, &p.elements[i]));
    if (p.is_text && strpbrk(bale_next_mesh_word(file, true).text, "0123456789"))
        return bale_mesh_fail(file, "there are more numbers than its header says");
    return BALE_OK;
}

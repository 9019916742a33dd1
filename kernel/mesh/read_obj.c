/* Wavefront OBJ. Only its vertices and faces count. */
#include "mesh/polygons.h"

#include "base/text.h"

static bale_status read_vertex(bale_polygons *file)
{
    double vertex[3];
    for (size_t k = 0; k < 3; k++)
        BALE_TRY(bale_next_mesh_number(file, false, &vertex[k]));
    return bale_add_vertex(file, vertex);
}

/* A corner is vertex/texture/normal. Vertices count from 1, or back from the latest. */
static bale_status read_face(bale_polygons *file)
{
    for (size_t corners = 0;; corners++) {
        const bale_mesh_word word = bale_next_mesh_word(file, false);
        if (word.length == 0 || *word.text == '#')
            return bale_end_polygon(file, corners);
        char *end = NULL;
        const double number = bale_strtod(word.text, &end);
        if (end == word.text || (end != file->at && *end != '/'))
            return bale_mesh_fail(file, "'%.*s' is not a vertex's number", (int)BALE_MIN(word.length, 40), word.text);
        BALE_TRY(bale_add_corner(file, number < 0 ? (double)file->vertex_count + number : number - 1));
    }
}

bale_status bale_read_obj(bale_polygons *file)
{
    for (bale_mesh_word word; (word = bale_next_mesh_word(file, true)).length > 0; bale_skip_mesh_line(file)) {
        if (bale_same_word(word.text, word.length, "v"))
            BALE_TRY(read_vertex(file));
        else if (bale_same_word(word.text, word.length, "f"))
            BALE_TRY(read_face(file));
        else if (bale_same_word(word.text, word.length, "surf"))
            return bale_mesh_fail(file, "this is a free-form surface; export it as polygons");
    }
    return BALE_OK;
}

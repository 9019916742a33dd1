/* STL, as text or binary. Its normals are ignored. */
#include "mesh/polygons.h"

#include "base/text.h"

#include <string.h>

enum { TITLE_BYTES = 80, FIRST_FACET = TITLE_BYTES + 4, FACET_BYTES = 50 };

static bale_status add_own_vertex(bale_polygons *file, const double vertex[3])
{
    BALE_TRY(bale_add_corner(file, (double)file->vertex_count));
    return bale_add_vertex(file, vertex);
}

bale_status bale_read_binary_stl(bale_polygons *file)
{
    const size_t size = (size_t)(file->end - file->bytes);
    uint32_t count = 0;
    if (size >= FIRST_FACET)
        memcpy(&count, file->bytes + TITLE_BYTES, sizeof count);
    if (size < FIRST_FACET || (size - FIRST_FACET) / FACET_BYTES != count)
        return bale_fail(BALE_EFILE, "%s is neither PLY nor UTF-8 text, and has the wrong length for a binary STL",
                         file->path);
    for (size_t i = 0; i < count; i++) {
        float rows[4][3];
        memcpy(rows, file->bytes + FIRST_FACET + i * FACET_BYTES, sizeof rows);
        for (size_t k = 1; k <= 3; k++)
            BALE_TRY(add_own_vertex(file, (const double[]){rows[k][0], rows[k][1], rows[k][2]}));
        BALE_TRY(bale_end_polygon(file, 3));
    }
    return BALE_OK;
}

bale_status bale_read_text_stl(bale_polygons *file)
{
    size_t corners = 0;
    bool has_ended = false;
    for (bale_mesh_word word; (word = bale_next_mesh_word(file, true)).length > 0;) {
        const bool ends = bale_same_word(word.text, BALE_MIN(word.length, strlen("endsolid")), "endsolid");
        if (ends || bale_same_word(word.text, word.length, "solid")) {
            has_ended = ends;
            bale_skip_mesh_line(file);
        } else if (bale_same_word(word.text, word.length, "vertex")) {
            double vertex[3];
            for (size_t k = 0; k < 3; k++)
                BALE_TRY(bale_next_mesh_number(file, true, &vertex[k]));
            BALE_TRY(add_own_vertex(file, vertex));
            corners++;
        } else if (bale_same_word(word.text, word.length, "endloop")) {
            BALE_TRY(bale_end_polygon(file, corners));
            corners = 0;
        }
    }
    return has_ended && corners == 0 ? BALE_OK : bale_mesh_fail(file, "it lacks its end; is the file cut short?");
}

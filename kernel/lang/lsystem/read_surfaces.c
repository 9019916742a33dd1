/* The surfaces that `~` draws: cpfg's files of bicubic Bézier patches, which are cut into quadrilaterals, and meshes.
 * Spheres and discs get their polygons here too. */
#include "lang/lsystem/reader.h"

#include "base/hash.h"
#include "base/paths.h"
#include "base/text.h"
#include "mesh/mesh.h"
#include "spatial/bounds.h"

#include <stdlib.h>

enum { USUAL_DIVISIONS = 5, MOST_DIVISIONS = 64, MOST_VERTICES = 1 << 22, ORDER = 4 };
enum { ALONG_HEADING, ALONG_LEFT, ALONG_UP };

/* What its line asks for. */
typedef struct {
    bale_excerpt path;
    double size, divisions[2];
} surface_request;

typedef struct {
    bale_source source;
    const char *at;
    double contact[3], axes[3][3], scale; /* the last two take a point from there to cpfg's L, H and U */
    double divisions[2];
} patch_file;

static bale_status refuse(const patch_file *file, const char *expected)
{
    const bale_span at = {(uint32_t)(file->at - file->source.text), (uint32_t)strcspn(file->at, BALE_BLANKS "\n")};
    return bale_source_fail(&file->source, at, "expected %s, as in a surface of cpfg", expected);
}

static char peek(patch_file *file) { return *(file->at += strspn(file->at, BALE_BLANKS "\n")); }

static bool accept(patch_file *file, const char *words)
{
    peek(file);
    const bool is_there = strncasecmp(file->at, words, strlen(words)) == 0;
    file->at += is_there ? strlen(words) : 0;
    return is_there;
}

/* Each may have a label of one letter, as in X: 1. */
static bale_status read_numbers(patch_file *file, double *numbers, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        file->at += peek(file) && file->at[1] == ':' ? 2 : 0;
        char *after = NULL;
        numbers[i] = bale_strtod(file->at, &after);
        if (after == file->at || !isfinite(numbers[i]))
            return refuse(file, "a number");
        file->at = after;
    }
    return BALE_OK;
}

static bale_status read_entry(patch_file *file, const char *key, double *numbers, size_t count)
{
    return accept(file, key) ? read_numbers(file, numbers, count) : refuse(file, key);
}

static void to_turtle(const patch_file *file, const double point[3], double local[3])
{
    double turned[3] = {0};
    for (size_t i = 0; i < 9; i++)
        turned[i % 3] += (point[i / 3] - file->contact[i / 3]) * file->scale * file->axes[i / 3][i % 3];
    local[ALONG_LEFT] = turned[0];
    local[ALONG_HEADING] = turned[1];
    local[ALONG_UP] = -turned[2];
}

static bale_status read_heading(patch_file *file, const surface_request *request, bale_surface *surface)
{
    double end[3];
    double size = 0;
    double(*axes)[3] = file->axes;
    BALE_TRY(read_numbers(file, (double[6]){0}, 6));
    BALE_TRY(accept(file, "PRECISION") ? read_numbers(file, file->divisions, 2) : BALE_OK);
    BALE_TRY(read_entry(file, "CONTACT POINT", file->contact, 3));
    BALE_TRY(read_entry(file, "END POINT", end, 3));
    BALE_TRY(read_entry(file, "HEADING", axes[1], 3));
    BALE_TRY(read_entry(file, "UP", axes[2], 3));
    BALE_TRY(read_entry(file, "SIZE:", &size, 1));
    if (!isfinite(file->scale = request->size / size))
        return refuse(file, "a SIZE other than 0 before this");
    bale_normalize3(axes[1]);
    bale_normalize3(axes[2]);
    bale_cross3(axes[1], axes[2], axes[0]);
    bale_cross3(axes[0], axes[1], axes[2]);
    for (size_t k = 0; k < 2; k++)
        file->divisions[k] = floor(
            fmin(fmax(request->divisions[k] > 0 ? request->divisions[k] : file->divisions[k], 1), MOST_DIVISIONS));
    to_turtle(file, end, surface->end);
    return BALE_OK;
}

static double bernstein(size_t i, double t)
{
    const double u = 1 - t;
    return (const double[]){u * u * u, 3 * u * u * t, 3 * u * t * t, t * t * t}[i];
}

static bale_status add_vertex(bale_surface *surface, const double vertex[3])
{
    if (surface->vertex_count == MOST_VERTICES)
        return bale_fail(BALE_EMODEL, "a surface's polygons may have at most %d corners in all", MOST_VERTICES);
    double(*vertices)[3] = bale_grow(surface->vertices, surface->vertex_count, sizeof *vertices);
    if (!vertices)
        return bale_out_of_memory();
    surface->vertices = vertices;
    memcpy(vertices[surface->vertex_count++], vertex, sizeof *vertices);
    return BALE_OK;
}

static bale_status add_patch(const patch_file *file, const double controls[ORDER * ORDER][3], bale_surface *surface)
{
    const size_t rows = (size_t)file->divisions[0];
    const size_t columns = (size_t)file->divisions[1];
    for (size_t i = 0; i < 4 * rows * columns; i++) {
        const size_t row = i / 4 / columns + (i % 4 >= 2);
        const size_t column = i / 4 % columns + (i % 4 == 1 || i % 4 == 2);
        double point[3] = {0};
        for (size_t k = 0; k < (size_t)ORDER * ORDER; k++) {
            const double weight = bernstein(k / ORDER, (double)row / (double)rows) *
                                  bernstein(k % ORDER, (double)column / (double)columns);
            for (size_t axis = 0; axis < 3; axis++)
                point[axis] += weight * controls[k][axis];
        }
        to_turtle(file, point, point);
        BALE_TRY(add_vertex(surface, point));
    }
    return BALE_OK;
}

/* A patch starts with its name, and then has lines with labels for its colours and its neighbours. */
static bale_status read_patches(patch_file *file, const char *path, const surface_request *request,
                                bale_surface *surface)
{
    BALE_TRY(bale_source_from_file(&file->source, path));
    file->at = file->source.text;
    BALE_TRY(read_heading(file, request, surface));
    surface->corners = 4;
    do {
        double controls[ORDER * ORDER][3];
        if (!peek(file))
            return refuse(file, "a patch");
        do
            file->at = bale_next_line(file->at);
        while (peek(file) && file->at[strcspn(file->at, ":\n")] == ':');
        for (size_t k = 0; k < BALE_COUNT_OF(controls); k++)
            BALE_TRY(read_numbers(file, controls[k], 3));
        BALE_TRY(add_patch(file, (const double(*)[3])controls, surface));
    } while (peek(file));
    return BALE_OK;
}

/* For the turtle that a model starts with, it stands as in its file. */
static bale_status add_mesh(const bale_triangle_mesh *mesh, double size, bale_dialect dialect, bale_surface *surface)
{
    surface->corners = 3;
    for (size_t i = 0; i < 3 * mesh->triangle_count; i++) {
        const double *p = mesh->vertices[mesh->triangles[i / 3][i % 3]];
        const bool heads_along_x = dialect == BALE_DIALECT_LOGO;
        BALE_TRY(add_vertex(surface,
                            (double[]){size * p[!heads_along_x], size * (heads_along_x ? p[1] : -p[0]), size * p[2]}));
    }
    return BALE_OK;
}

static bool is_mesh(const char *path)
{
    static const char *const endings[] = {"obj", "ply", "stl"};
    const char *dot = strrchr(path, '.');
    return dot && bale_excerpt_is_among((bale_excerpt){dot + 1, strlen(dot + 1)}, endings, BALE_COUNT_OF(endings));
}

static bale_status read_file(const char *path, const surface_request *request, bale_dialect dialect,
                             bale_surface *surface)
{
    if (is_mesh(path)) {
        bale_triangle_mesh mesh = {0};
        bale_status status = bale_read_mesh(path, &mesh);
        status = status == BALE_OK ? add_mesh(&mesh, request->size, dialect, surface) : status;
        bale_triangle_mesh_free(&mesh);
        return status;
    }
    patch_file file = {.divisions = {USUAL_DIVISIONS, USUAL_DIVISIONS}};
    const bale_status status = read_patches(&file, path, request, surface);
    bale_source_free(&file.source);
    return status;
}

/* One in quotes may have blanks. */
static bale_excerpt next_word(bale_excerpt *rest)
{
    const char *end = bale_excerpt_end(*rest);
    const char *start = BALE_MIN(bale_skip_blanks(rest->text), end);
    const bool is_quoted = start < end && *start == '"';
    const char *stop = start += is_quoted;
    while (stop < end && !bale_is_one_of(*stop, is_quoted ? "\"" : BALE_BLANKS))
        stop++;
    const char *after = stop + (is_quoted && stop < end);
    *rest = (bale_excerpt){after, (size_t)(end - after)};
    return (bale_excerpt){start, (size_t)(stop - start)};
}

static bale_status load(bale_grammar *grammar, const bale_surface_line *line, bale_excerpt rest, bale_letter *letter)
{
    surface_request request = {.path = next_word(&rest), .size = 1};
    double *const numbers[] = {&request.size, request.divisions, request.divisions + 1};
    bool is_valid = request.path.length > 0;
    bale_excerpt word;
    for (size_t i = 0; i < BALE_COUNT_OF(numbers) && (word = next_word(&rest)).length > 0; i++) {
        char *after = NULL;
        is_valid &= isfinite(*numbers[i] = bale_strtod(word.text, &after)) && after == bale_excerpt_end(word);
    }
    if (!is_valid)
        return bale_source_fail(line->source, line->at,
                                "expected a name, a file and a number for its size, as in  surface: l leaf.s 2");
    char *path = bale_path_named_in(line->source->name, request.path.text, request.path.length);
    bale_surface *surface = &letter->surface;
    bale_status status = path ? read_file(path, &request, grammar->dialect, surface) : bale_out_of_memory();
    if (status == BALE_OK) {
        const uint64_t hash = bale_hash_bytes(surface->vertices, surface->vertex_count * sizeof *surface->vertices,
                                              bale_hash_bytes(surface->end, sizeof surface->end, 0));
        bale_list_input(&grammar->inputs, hash, path);
        letter->meaning = BALE_SURFACE;
    } else if (status != BALE_EMEMORY && !strstr(bale_message(), ": error: ")) {
        status = bale_source_fail(line->source, line->at, "%s", bale_message());
    }
    free(path);
    return status;
}

bale_status bale_note_surface(bale_reader *r)
{
    bale_scanner *s = &r->scanner;
    bale_scanner_peek(s);
    const bale_surface_line line = {s->source, bale_scanner_span(s, s->at, s->end), {s->at, (size_t)(s->end - s->at)}};
    BALE_APPEND(r->surfaces, r->surface_count, line);
    return BALE_OK;
}

/* With a radius of 1. A sphere has only its centre. */
static bale_status add_round_shape(bale_letter *letter)
{
    _Static_assert(BALE_DISC_CORNERS == 32, "the cosine and sine are those of a 32nd of a turn");
    const double turn[] = {0.98078528040323044913, 0.19509032201612826785};
    bale_surface *surface = &letter->surface;
    surface->corners = letter->meaning == BALE_SPHERE ? 1 : BALE_DISC_CORNERS;
    for (double corner[3] = {surface->corners > 1}; surface->vertex_count < surface->corners;) {
        BALE_TRY(add_vertex(surface, corner));
        const double along = turn[0] * corner[0] - turn[1] * corner[1];
        corner[1] = turn[1] * corner[0] + turn[0] * corner[1];
        corner[0] = along;
    }
    return BALE_OK;
}

bale_status bale_load_surfaces(bale_reader *r)
{
    bale_grammar *grammar = r->scanner.grammar;
    for (uint32_t i = 0; i < grammar->letter_count; i++)
        if (grammar->letters[i].meaning >= BALE_SPHERE && grammar->letters[i].meaning <= BALE_FLAT_DISC)
            BALE_TRY(add_round_shape(&grammar->letters[i]));
    for (uint32_t i = 0; i < r->surface_count; i++) {
        bale_excerpt rest = r->surfaces[i].text;
        const bale_excerpt name = next_word(&rest);
        if (name.length > 1 && strspn(name.text, BALE_LETTERS BALE_DIGITS) > 1 && grammar->dialect != BALE_DIALECT_LOGO)
            return bale_source_fail(r->surfaces[i].source, r->surfaces[i].at,
                                    "a surface's name is one character, as in  surface: l leaf.s 2,  which ~l draws");
        for (bale_letter *letter = grammar->letters; letter < grammar->letters + grammar->letter_count; letter++)
            if (*letter->name == '~' && letter->meaning == BALE_DECORATION && bale_excerpt_is(name, letter->name + 1))
                BALE_TRY(load(grammar, &r->surfaces[i], rest, letter));
    }
    return grammar->inputs ? BALE_OK : bale_out_of_memory();
}

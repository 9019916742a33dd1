/* A flat scene as SVG, framed as a picture is. A line is one path for as long as its colour and width stay the same. */
#include "export/picture/framing.h"

enum {
    TONES = 63,               /* steps of colour */
    SEGMENTS_PER_PATH = 10000 /* libxml2 refuses a very long attribute */
};

typedef struct {
    const bale_scene *scene;
    FILE *out;
    bale_framing framing;
    bale_vertex last; /* of the open path */
    unsigned color, segments;
    bool has_path;
} svg_writer;

static unsigned hex_of(const double color[3])
{
    return (unsigned)(color[0] + 0.5) << 16 | (unsigned)(color[1] + 0.5) << 8 | (unsigned)(color[2] + 0.5);
}

static unsigned color_of(const svg_writer *w, const bale_vertex *vertex)
{
    double color[3];
    bale_color_of_tone(&w->framing.shading, round(vertex->tone * TONES) / TONES, color);
    return hex_of(color);
}

static void end_path(svg_writer *w)
{
    fputs(w->has_path ? "\"/>\n" : "", w->out);
    w->has_path = false;
}

static void put_segment(svg_writer *w, const bale_vertex ends[2])
{
    const unsigned color = color_of(w, &ends[1]);
    const bool is_alike =
        w->has_path && color == w->color && ends[1].radius == w->last.radius && w->segments < SEGMENTS_PER_PATH;
    if (!is_alike) {
        end_path(w);
        fprintf(w->out, "<path stroke=\"#%06x\" stroke-width=\"%.4g\" d=\"", color, 2 * ends[1].radius);
    }
    if (!is_alike || ends[0].x != w->last.x || ends[0].y != w->last.y)
        fprintf(w->out, "\nM%.2f %.2f", ends[0].x, ends[0].y);
    fprintf(w->out, "L%.2f %.2f", ends[1].x, ends[1].y);
    w->last = ends[1];
    w->color = color;
    w->segments = is_alike ? w->segments + 1 : 1;
    w->has_path = true;
}

static void put_polygon(svg_writer *w, const double *rows, size_t count)
{
    bale_framing framing = w->framing;
    framing.has_widths = framing.radius_at;
    bale_vertex vertex;
    for (size_t i = 0; i < count; i++)
        if (!bale_project_row(&framing, rows + i * w->scene->width, &vertex))
            return;
    end_path(w);
    if (count == 1) {
        fprintf(w->out, "<circle fill=\"#%06x\" cx=\"%.2f\" cy=\"%.2f\" r=\"%.4g\"/>\n", color_of(w, &vertex), vertex.x,
                vertex.y, vertex.radius);
        return;
    }
    for (size_t i = 0; i < count; i++) {
        bale_project_row(&framing, rows + i * w->scene->width, &vertex);
        if (i == 0)
            fprintf(w->out, "<polygon fill=\"#%06x\" points=\"", color_of(w, &vertex));
        fprintf(w->out, "%s%.2f,%.2f", i ? " " : "", vertex.x, vertex.y);
    }
    fputs("\"/>\n", w->out);
}

static bale_status take_rows(void *context, const bale_rows *rows)
{
    svg_writer *w = context;
    for (size_t i = 0, count = 0; i < rows->count && !ferror(w->out); i += count) {
        const double *row = rows->numbers + i * w->scene->width;
        const double *before = rows->kind == BALE_LINES ? row - w->scene->width : row;
        bale_vertex ends[2];
        count = rows->kind == BALE_POLYGONS ? bale_count_vertices(w->scene, rows, i) : 1;
        if (rows->kind == BALE_POLYGONS)
            put_polygon(w, row, count);
        else if ((rows->kind == BALE_DOTS || !bale_starts_cell(w->scene, rows, i)) &&
                 bale_project_row(&w->framing, before, &ends[0]) && bale_project_row(&w->framing, row, &ends[1]) &&
                 bale_clip_to_window(&w->framing, before, row, ends))
            put_segment(w, ends);
    }
    return BALE_OK;
}

bale_status bale_print_svg(FILE *out, const bale_scene *scene, const bale_export_options *options)
{
    const bale_canvas canvas = bale_canvas_for(options);
    svg_writer w = {scene, .out = out};
    BALE_TRY(bale_frame_scene(scene, options, &canvas, &w.framing));
    if (!w.framing.is_flat && !options->has_camera)
        return bale_fail(BALE_EARGUMENT,
                         "%s is not flat, and SVG has no depth; --camera draws its shadow from one side", scene->name);
    fprintf(out,
            "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%zu\" height=\"%zu\" viewBox=\"-0.5 -0.5 %zu %zu\">\n"
            "<rect x=\"-0.5\" y=\"-0.5\" width=\"100%%\" height=\"100%%\" fill=\"#%06x\"/>\n"
            "<g fill=\"none\" fill-rule=\"evenodd\" stroke-linecap=\"round\" stroke-linejoin=\"round\">\n",
            canvas.width / canvas.supersampling, canvas.height / canvas.supersampling, canvas.width, canvas.height,
            hex_of(bale_background_of(&w.framing.shading)));
    BALE_TRY(scene->play(scene, (bale_row_reader){take_rows, &w}));
    end_path(&w);
    fputs("</g>\n</svg>\n", out);
    return BALE_OK;
}

/** A fractal: what a grammar draws at one depth. One never changes, so threads may share it. */
#ifndef BALE_FRACTAL_H
#define BALE_FRACTAL_H

#include <bale/grammar.h>
#include <bale/swarm.h>
#include <stdio.h>

typedef struct bale_fractal bale_fractal;

/** How a fractal is drawn. All give the same segments in the same order, apart from rounding. */
typedef enum bale_method {
    BALE_METHOD_AUTO = 0,   /**< the fastest that the grammar allows */
    BALE_METHOD_INSTANCING, /**< each different subtree is derived once, and copies of it are placed */
    BALE_METHOD_BATCHES,    /**< many subtrees are derived side by side, one to a lane */
    BALE_METHOD_STRING      /**< the whole string is held and rewritten */
} bale_method;

/** Start from bale_fractal_defaults(): later versions may add members. */
typedef struct bale_fractal_options {
    int64_t depth; /**< BALE_FROM_MODEL by default */
    bool has_angle, has_range;
    double angle;                        /**< in degrees, in place of the model's */
    uint64_t first_segment, end_segment; /**< the range: only segments [first, end) are drawn */
    const bale_parameter *parameters;    /**< in place of numeric #defines */
    size_t parameter_count;
    bale_precision precision; /**< of the points and radii; by default f32 if that resolves the segments, or else f64 */
    bale_backend backend;
    int threads; /**< 0 for OpenMP's default; with 1, OpenMP is never called */
    bool has_seed;
    uint64_t seed; /**< in place of the model's */
    bale_method method;
    bool may_estimate; /**< rather than take long to count. A fractal with an estimated plan cannot be drawn. */
    bool has_window;
    double window[6]; /**< xmin, xmax, ymin and so on: only what touches this box is drawn */
    double detail;    /**< a subtree that fits within this length is drawn as one segment; or 0 */
} bale_fractal_options;

/** What a fractal holds, within its range, its window and its detail. */
typedef struct bale_fractal_plan {
    int64_t depth;
    double angle;
    uint64_t first_segment, segments, all_segments;
    uint64_t lines, polygons;
    uint64_t points;            /**< of both */
    uint32_t deepest;           /**< the greatest branch depth in the whole fractal */
    bool has_radius, has_color; /**< whether the model sets a width or has a sphere or a disc; and changes the colour */
    double length, end[3];      /**< of the whole fractal: all its segments together, and where the turtle ends */
    bale_precision precision;
    bale_backend backend;
    int threads;
    uint64_t seed;
    bale_method method;
    const char *reason; /**< for the method; it is never freed */
    bool is_estimate;   /**< if so, the counts are from a sample, and the length and the end are NaN */
} bale_fractal_plan;

/** Arrays for a drawing. Cells are the lines, in the order of the string, and then the polygons. A cell's points are
 *  consecutive, up to the next cell's start. */
typedef struct bale_drawing {
    void *points;    /**< [point][3], of float or double by the precision */
    void *radius;    /**< [point], likewise */
    int64_t *index;  /**< [point]: how many segments come before it in the string */
    int64_t *starts; /**< [cell]: its first point */
    int32_t *depth;  /**< [cell]: how many branches it is within */
    int32_t *color;  /**< [cell] */
    int64_t *parent; /**< [cell]: the line at whose end it starts, or -1 */
} bale_drawing;

/** A stretch of a drawing. Any points before its first cell's start go on with the line before. */
typedef struct bale_piece {
    bool polygons;
    bool cut; /**< its first line was begun before the range or the part */
    size_t part;
    uint64_t first_segment, first_point, first_cell;
    size_t segments, point_count, cell_count;
    bale_drawing arrays; /**< from first_point and first_cell on */
} bale_piece;

typedef struct bale_fractal_sink {
    void *context;
    /** Called from several threads at once, in any order. The arrays are gone when it returns. One that returns other
     *  than BALE_OK ends the drawing with that status. */
    bale_status (*take)(void *context, const bale_piece *piece);
    bool index, parent; /**< whether to give these. Radius, depth and colour come if the model changes them. */
} bale_fractal_sink;

BALE_API bale_fractal_options bale_fractal_defaults(void);

/** "auto", "instancing", "batches" or "string", or NULL past the last. */
BALE_API const char *bale_method_name(bale_method method);

/** With instancing, this takes time and memory by the depth. The other methods go through the whole fractal to count
 *  it. options may be NULL. The caller frees *fractal. */
BALE_API bale_status bale_fractal_create(const bale_grammar *grammar, const bale_fractal_options *options,
                                         bale_fractal **fractal);

/** Accepts NULL. */
BALE_API void bale_fractal_free(bale_fractal *fractal);

/** The fractal owns it. */
BALE_API const bale_fractal_plan *bale_fractal_plan_of(const bale_fractal *fractal);

/** With instancing, these need no drawing. Bounds are xmin, xmax, ymin and so on, and the support is a farthest point
 *  along a direction. Both are NaN if nothing is drawn. BALE_EUNSUPPORTED means that the search would take
 *  too long. */
BALE_API bale_status bale_fractal_bounds(const bale_fractal *fractal, double bounds[6]);
BALE_API bale_status bale_fractal_support(const bale_fractal *fractal, const double direction[3], double point[3]);

/** Draws in constant memory. */
BALE_API bale_status bale_fractal_draw(const bale_fractal *fractal, const bale_fractal_sink *sink);

/** Draws into arrays of the plan's sizes. Any may be NULL, apart from the points. They are of double only if the
 *  options asked for f64, so a fractal that took f64 by itself is refused. */
BALE_API bale_status bale_fractal_fill(const bale_fractal *fractal, const bale_drawing *drawing);

/** Writes the derived string and a line end, in memory that grows only with the depth unless the rules need
 *  the whole string. */
BALE_API bale_status bale_grammar_expand(const bale_grammar *grammar, const bale_fractal_options *options, FILE *out);

#endif

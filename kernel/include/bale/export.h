/** Pictures of runs, and their points in other formats. All but the trails for ParaView are streamed, so that memory
 *  does not grow with the size. */
#ifndef BALE_EXPORT_H
#define BALE_EXPORT_H

#include <bale/fractal.h>
#include <bale/ifs.h>
#include <bale/run.h>

enum { BALE_LONGEST_PICTURE_SIDE = 8192 };

typedef enum bale_colormap {
    BALE_COLORMAP_AUTO = 0,
    BALE_COLORMAP_SUNSET,
    BALE_COLORMAP_PLANT,
    BALE_COLORMAP_VIRIDIS,
    BALE_COLORMAP_INFERNO,
    BALE_COLORMAP_COOLWARM,
    BALE_COLORMAP_GRAY
} bale_colormap;

/** "auto", "sunset" and so on, or NULL past the last. */
BALE_API const char *bale_colormap_name(bale_colormap colormap);

/** All zeros are the defaults, and later versions may add members. */
typedef struct bale_export_options {
    bool force; /**< whether an existing file may be replaced */
    /* Of a swarm. */
    bool has_frame;
    int64_t frame;  /**< counting from 0, or back from -1; by default the last */
    int64_t trails; /**< in place of a frame, the paths of the first so many turtles */
    /* Of a picture. */
    int64_t width, height; /**< 1024 by default */
    bool has_camera;       /**< by default it faces what is flat, and sees the rest from a little aside and above */
    double camera[2];      /**< degrees round the upright axis, and above the level. That axis is z for a swarm, which
                                0,0 sees from -y. For the rest it is y, and 0,0 is from +z. */
    const char *color;     /**< "x", "y", "z", "distance", "none", a field, or a part of one such as "heading_x" */
    double radius;         /**< of every line or turtle, in the model's units */
    bool light;            /**< a white background */
    int threads;           /**< 0 for OpenMP's default; they change no pixel */
    void *context;         /**< passed to the next, which may be NULL */
    void (*warn)(void *context, const char *warning);
    bool walls; /**< a swarm's: a picture has them too, and any other export has them in place of the turtles */
    bool tubes; /**< PLY has a mesh, as the two below do. A mesh takes `color` and `radius` too. */
    bool has_window;
    double window[6]; /**< xmin, xmax, ymin and so on: a picture's view, and all that is taken of a fractal */
    double detail;    /**< as in bale_fractal_options. By default a picture with no file takes that of a pixel. */
    bale_colormap colormap;
    double color_range[2]; /**< the values at its ends; by default the least and the greatest */
    bool log;              /**< colours follow the logarithm */
    bool all_frames;       /**< of a swarm or a growth, with one camera: NAME.png stands for NAME.0000.png and so on */
} bale_export_options;

/** From the file of a swarm, a fractal or an IFS; options may be NULL. They write a PNG; binary PLY, with the lines as
 *  edges; CSV, with a row for each point; and VTKHDF for ParaView 5.11 or later, which needs `trails` or `walls`. */
BALE_API bale_status bale_file_export_png(const char *path, const char *output, const bale_export_options *options);
BALE_API bale_status bale_file_export_ply(const char *path, const char *output, const bale_export_options *options);
BALE_API bale_status bale_file_export_csv(const char *path, const char *output, const bale_export_options *options);
BALE_API bale_status bale_file_export_trails(const char *path, const char *output, const bale_export_options *options);

/** A coloured mesh of tubes, polygons and spheres, as binary glTF and as OBJ; and the lines alone as SWC. */
BALE_API bale_status bale_file_export_glb(const char *path, const char *output, const bale_export_options *options);
BALE_API bale_status bale_file_export_obj(const char *path, const char *output, const bale_export_options *options);
BALE_API bale_status bale_file_export_swc(const char *path, const char *output, const bale_export_options *options);

/** A picture of what is flat, as lines. */
BALE_API bale_status bale_file_export_svg(const char *path, const char *output, const bale_export_options *options);

/** One frame of a swarm's volume, as VTKHDF ImageData. */
BALE_API bale_status bale_file_export_volume(const char *path, const char *name, const char *output,
                                             const bale_export_options *options);

/** The same pictures with no file. The runs take no output, sink or trails, and result may be NULL. */
BALE_API bale_status bale_fractal_export_png(const bale_fractal *fractal, const char *output,
                                             const bale_export_options *options);
BALE_API bale_status bale_run_to_png(const bale_model *model, const bale_run_options *run, const char *output,
                                     const bale_export_options *options, bale_result *result);
BALE_API bale_status bale_ifs_run_to_png(const bale_ifs *ifs, const bale_run_options *run, const char *output,
                                         const bale_export_options *options, bale_result *result);

enum { BALE_MOST_BOX_SIZES = 16 };

/** How many cubes of each size a drawing touches. The first size is its longest side, and each is half the last. */
typedef struct bale_measurement {
    size_t count;
    double box_sizes[BALE_MOST_BOX_SIZES];
    uint64_t box_counts[BALE_MOST_BOX_SIZES];
    double dimension;          /**< the slope of a line that is fitted to the logarithms */
    double fitted_sizes[2];    /**< the least and the greatest that it is fitted to */
    double dimension_range[2]; /**< the least and the greatest slope from one of those sizes to the next */
} bale_measurement;

/** Of the options, which may be NULL, they read the window, the frame and the threads. */
BALE_API bale_status bale_file_measure(const char *path, const bale_export_options *options,
                                       bale_measurement *measurement);
BALE_API bale_status bale_fractal_measure(const bale_fractal *fractal, const bale_export_options *options,
                                          bale_measurement *measurement);

#endif

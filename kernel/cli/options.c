#include "cli/options.h"

#include <string.h>

enum {
    RUN = COMMAND_RUN | COMMAND_PLAN,
    WRITING = RUN | COMMAND_DATASET,
    SETTING = COMMAND_DATASET | AS_SETTING,
    EXPAND = COMMAND_EXPAND,
    EXPORT = COMMAND_EXPORT,
    PICTURE = COMMAND_RUN | COMMAND_EXPORT,
    MERGE = COMMAND_MERGE,
    ALL = AS_SETTING - 1
};

const cli_option_row cli_options[OPTIONS_END] = {
    [OPTION_OUTPUT] = {"output", "PATH", 'o', WRITING | EXPORT | MERGE,
                       "where to write (by default: after the model's name)", 0},
    [OPTION_FORCE] = {"force", NULL, 0, WRITING | EXPORT | MERGE, "replace a file that exists", 0},
    [OPTION_NO_OUTPUT] = {"no-output", NULL, 0, WRITING, "do all the work, and store nothing", 0},
    [OPTION_NO_FRAMES] = {"no-frames", NULL, 0, RUN, "store only statistics, in little memory", KIND_SWARM},
    [OPTION_INIT] = {"init", "FILE", 0, RUN, "start from CSV, HDF5 columns, or an earlier output", KIND_SWARM},
    [OPTION_TURTLES] = {"turtles", "N", 0, RUN | SETTING, "how many turtles; counts may be written as 1e6", KIND_SWARM},
    [OPTION_STEPS] = {"steps", "N", 0, RUN | SETTING, "how many steps", KIND_SWARM},
    [OPTION_EVERY] = {"every", "K", 0, RUN | SETTING, "store a frame every K steps, and the last", KIND_SWARM},
    [OPTION_KEEP] = {"keep", "N", 0, RUN, "store only the first N turtles", KIND_SWARM},
    [OPTION_DEPTH] = {"depth", "N", 'n', RUN | EXPAND | SETTING, "how often an L-system is rewritten", KIND_GRAMMAR},
    [OPTION_ANGLE] = {"angle", "DEGREES", 0, RUN | SETTING, "its turns", KIND_GRAMMAR},
    [OPTION_ENTRY] = {"entry", "NAME", 0, RUN | EXPAND | EXPORT | SETTING,
                      "which of a Fractint collection; without it a run lists them", KIND_GRAMMAR | KIND_IFS},
    [OPTION_VIEW] = {"view", "FILE", 0, RUN | EXPAND | SETTING, "a cpfg view file (the model's name with .v)",
                     KIND_GRAMMAR},
    [OPTION_DIALECT] = {"dialect", "NAME", 0, RUN | EXPAND | SETTING,
                        "cpfg, fractint or logo, if the text does not show it", KIND_GRAMMAR},
    [OPTION_METHOD] = {"method", "NAME", 0, RUN | EXPAND | SETTING,
                       "instancing, batches or string, in place of the fastest", KIND_GRAMMAR},
    [OPTION_RANGE] = {"range", "A:B", 0, RUN, "draw only segments A to B - 1", KIND_GRAMMAR},
    [OPTION_SUPPORT] = {"support", "X,Y,Z", 0, COMMAND_PLAN, "show a fractal's farthest point in that direction",
                        KIND_GRAMMAR},
    [OPTION_COUNT] = {"count", "N", 0, COMMAND_DATASET | EXPORT, "how many samples, in a dataset or on a sheet", 0},
    [OPTION_VARY] = {"vary", "NAME=LO:HI", 0, SETTING, "draw a parameter for each sample; LO..HI for whole numbers", 0},
    [OPTION_TABLE] = {"table", "FILE", 0, SETTING, "take parameters, class and split from the rows of a CSV", 0},
    [OPTION_CLASSES] = {"classes", "N", 0, SETTING, "sample i is of class i mod N", 0},
    [OPTION_SPLIT] = {"split", "A,B,C", 0, SETTING, "percentages for training, validation and testing (80,10,10)", 0},
    [OPTION_MIN_VARIANCE] = {"min-variance", "V", 0, SETTING,
                             "reject what varies no more than V along some axis, once scaled", 0},
    [OPTION_MIN_FILL] = {"min-fill", "F", 0, SETTING, "reject what lights less of a 512 x 512 image", 0},
    [OPTION_SEARCH] = {"search", "2d|3d", 0, SETTING, "in place of a model, find classes of random affine maps", 0},
    [OPTION_MAPS] = {"maps", "LO:HI", 0, SETTING, "how many maps such a class has (2:7)", 0},
    [OPTION_CANDIDATE_POINTS] = {"candidate-points", "N", 0, SETTING, "points that a search judges a candidate on", 0},
    [OPTION_ITERATIONS] = {"iterations", "N", 0, SETTING,
                           "points in a sample of an IFS (200,000, or else just --points)", 0},
    [OPTION_JITTER] = {"jitter", "J", 0, SETTING, "scale each column of its maps by 1 - J to 1 + J", 0},
    [OPTION_MIX] = {"mix", "SHARE", 0, SETTING, "take that share of its points from another class", 0},
    [OPTION_GEOMETRY] = {"geometry", NULL, 0, SETTING, "store the exact lines, with their branch graph", 0},
    [OPTION_TRAJECTORIES] = {"trajectories", NULL, 0, SETTING, "store every turtle's path", 0},
    [OPTION_POINTS] = {"points", "K", 0, RUN | SETTING, "store K points: of an IFS, or evenly by length", KIND_IFS},
    [OPTION_IMAGE] = {"image", "SIZE", 0, PICTURE | SETTING,
                      "the size of a picture, or of a sample's projections: 224 or 320x240", 0},
    [OPTION_VIEWS] = {"views", "N", 0, SETTING, "from so many sides", 0},
    [OPTION_PIXEL_SIZE] = {"pixel-size", "S", 0, SETTING, "at that scale, and not fitted to each sample", 0},
    [OPTION_VOXELS] = {"voxels", "XxYxZ", 0, SETTING, "store masks, such as 64 or 512x512x140", 0},
    [OPTION_VOXEL_SIZE] = {"voxel-size", "S", 0, SETTING, "at that scale, or X,Y,Z, and not fitted to each sample", 0},
    [OPTION_RADIUS] = {"radius", "R", 0, PICTURE | SETTING, "of every line or turtle, in a picture or a sample", 0},
    [OPTION_NORMALIZE] = {"normalize", "HOW", 0, SETTING, "centre, box, sphere, axes or range", 0},
    [OPTION_SAMPLE] = {"sample", "I", 0, EXPORT, "which of a dataset, or the first on a sheet", 0},
    [OPTION_FORM] = {"form", "NAME", 0, EXPORT, "its geometry, trajectories, points, images or voxels", 0},
    [OPTION_PNG] = {"png", "FILE", 0, COMMAND_RUN, "also draw a picture, with --no-output too", 0},
    [OPTION_CAMERA] = {"camera", "A,E", 0, PICTURE,
                       "see it from so many degrees round and above, or front, side or top", 0},
    [OPTION_COLOR] = {"color", "NAME", 0, PICTURE, "colour it by a field, or by x, y, z, distance or none", 0},
    [OPTION_LIGHT] = {"light", NULL, 0, PICTURE, "on white", 0},
    [OPTION_FRAME] = {"frame", "I", 0, PICTURE, "which of a swarm's frames to draw or export; -1 is the last",
                      KIND_SWARM},
    [OPTION_TRAILS] = {"trails", "N", 0, PICTURE, "in place of a frame, the paths of the first N turtles", KIND_SWARM},
    [OPTION_SEED] = {"seed", "S", 0, RUN | EXPAND | SETTING, "the seed of all random draws", 0},
    [OPTION_PRECISION] = {"precision", "P", 0, RUN | SETTING, "f32 or f64, in place of the model's or the default", 0},
    [OPTION_STORE] = {"store", "P", 0, RUN | SETTING, "f32, to round only what a swarm writes", KIND_SWARM},
    [OPTION_SET] = {"set", "NAME=VALUE", 0, RUN | EXPAND | SETTING, "set a param or a #define; NAME=1,2,3 for a vector",
                    KIND_SWARM | KIND_GRAMMAR},
    [OPTION_FIELDS] = {"fields", "A,B", 0, RUN | SETTING, "also store vars, up, stopped, ...; or index, parent",
                       KIND_SWARM | KIND_GRAMMAR},
    [OPTION_PARTS] = {"parts", "P", 0, WRITING, "divide the output for a parallel ParaView, or a dataset into files",
                      0},
    [OPTION_BACKEND] = {"backend", "NAME", 0, RUN | SETTING, "auto, portable, avx2, avx512, neon or reference", 0},
    [OPTION_THREADS] = {"threads", "N", 0, WRITING | EXPORT, "how many threads (OMP_NUM_THREADS, or every core)", 0},
    [OPTION_DIGEST] = {"digest", NULL, 0, WRITING, "print a digest of the numbers, with --no-output too", 0},
    [OPTION_SHARD] = {"shard", "I/N", 0, WRITING, "do share I of N, from 0, for bale merge", 0},
    [OPTION_RESUME] = {"resume", NULL, 0, WRITING, "go on from the checkpoint, if there is one", 0},
    [OPTION_CHECKPOINT] = {"checkpoint", "SECS", 0, WRITING, "how often to make one (every minute)", 0},
    [OPTION_COMPRESS] = {"compress", NULL, 0, WRITING | MERGE, "shuffle and deflate the data", 0},
    [OPTION_COPY] = {"copy", NULL, 0, MERGE, "copy the shards' data, so that the file stands alone", 0},
    [OPTION_JSON] = {"json", NULL, 0, ALL & ~EXPAND, "print one JSON object on standard output", 0},
    [OPTION_QUIET] = {"quiet", NULL, 'q', ALL, "no progress or summary; warnings and errors stay", 0},
    [OPTION_HELP] = {"help", NULL, 'h', ALL, "show this help", 0},
    [OPTION_VERSION] = {"version", NULL, 0, ALL, "show the version", 0},
};

const cli_command_row cli_commands[COMMAND_COUNT] = {
    {COMMAND_RUN, "run", "MODEL", "run a model, and write a file that ParaView and h5py read"},
    {COMMAND_PLAN, "plan", "MODEL", "show a run's counts, file size and memory, without running"},
    {COMMAND_EXPAND, "expand", "MODEL.l", "print an L-system's string"},
    {COMMAND_DATASET, "dataset", "MODEL -o DIR", "make --count labelled samples of a model, in DIR/dataset.h5"},
    {COMMAND_INFO, "info", "FILE", "show what a file holds and how it was made"},
    {COMMAND_VERIFY, "verify", "FILE", "check that it and its shards are whole, and print its digest"},
    {COMMAND_MERGE, "merge", "-o OUT SHARD...", "make one file over the shards of a run, or over those in a DIR"},
    {COMMAND_EXPORT, "export", "FILE -o OUT", "write a picture (.png), points (.ply), tables (.csv) or a view (.hdf)"},
    {COMMAND_ANGLES, "angles", "POINTS.csv", "print the roll, bend and length of each link of a chain"},
};

void cli_print_help(FILE *out, cli_command command)
{
    fputs("bale moves millions of independent 3D turtles (MODEL.turtle), and draws L-systems (MODEL.l)\nand iterated "
          "function systems (MODEL.ifs or .csv).\n\nUsage:\n",
          out);
    for (size_t i = 0; i < COMMAND_COUNT; i++)
        if (!command || command == cli_commands[i].command)
            fprintf(out, "  bale %s %-*s %s\n", cli_commands[i].name, 23 - (int)strlen(cli_commands[i].name),
                    cli_commands[i].operands, cli_commands[i].help);
    fputs("\nOptions:\n", out);
    for (cli_option i = 0; i < OPTIONS_END; i++) {
        const char letter[] = {'-', cli_options[i].letter, ',', '\0'};
        if (command ? command & cli_options[i].commands : cli_options[i].commands != SETTING)
            fprintf(out, "  %3s --%s %-*s %s\n", cli_options[i].letter ? letter : "", cli_options[i].name,
                    15 - (int)strlen(cli_options[i].name), cli_options[i].value ? cli_options[i].value : "",
                    cli_options[i].help);
    }
    if (!command)
        fputs("\nbale dataset --help lists the options that only it has.\n", out);
    fputs("\nThe exit status is 0 on success, 1 for a failure, 2 for bad usage, and 75 for a run that was stopped\nby "
          "a signal and can be resumed.\n",
          out);
}

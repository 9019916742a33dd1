/* The commands, and the help for each: its options from the table, under a heading for each kind of model. */
#include "cli/commands.h"

#include "base/memory.h"

#include <string.h>

const cli_command_row cli_commands[] = {
    {BALE_COMMAND_RUN, "run", "MODEL", "Run a model, and write a file for ParaView and h5py",
     "A model is a swarm of turtles (*.turtle), an L-system (*.l), or an iterated function system (*.ifs or *.csv).",
     "bale run walk.turtle --turtles 1e6 -o walk.vtkhdf\nbale run bush.l -n 6 --png bush.png\n"},
    {BALE_COMMAND_PLAN, "plan", "MODEL", "Show what a run would make, and whether it fits",
     "It shows the counts, the file's size and the memory, and for an L-system the bounds. It writes nothing.",
     "bale plan dragon.l -n 40\n"},
    {BALE_COMMAND_DATASET, "dataset", "MODEL", "Make many labelled samples of a model",
     "Each sample has its own seed and parameters. With --search, the classes are random iterated function systems, "
     "and there is no model.",
     "bale dataset vessels.l --count 100 --voxels 192 -o vessels\nbale dataset --search 2d --classes 10 --count 100 "
     "--image 224\n"},
    {BALE_COMMAND_EXPORT, "export", "FILE -o OUT", "Turn a file or a dataset into pictures, meshes or tables",
     "The extension of OUT chooses the format: .png or .svg for a picture; .glb, .obj, .ply or .swc for 3D; .csv for a "
     "table; "
     ".hdf for ParaView 5.11; and .vtkhdf for trails, walls, a volume or one sample.",
     "bale export bush.vtkhdf -o bush.glb\nbale export vessels --as nifti -o masks\n"},
    {BALE_COMMAND_MEASURE, "measure", "MODEL|FILE", "Estimate a fractal dimension by counting boxes",
     "A stored file has been drawn already, so it takes only --window, --frame and --threads.",
     "bale measure koch.l -n 10\n"},
    {BALE_COMMAND_INFO, "info", "FILE", "Show what a file holds, and how it was made",
     "FILE may also be a dataset's folder.", "bale info walk.vtkhdf\n"},
    {BALE_COMMAND_VERIFY, "verify", "FILE", "Check a file against its checksums",
     "It reads all the data, and that of any shards, and prints the digest. FILE may also be a dataset's folder.",
     "bale verify walk.vtkhdf\n"},
    {BALE_COMMAND_MERGE, "merge", "SHARD... -o OUT", "Join the shards of a run into one file",
     "The file points into the shards, unless you give --copy. For a dataset, give only its folder.",
     "bale merge walk.*-of-8.vtkhdf -o walk.vtkhdf\n"},
    {BALE_COMMAND_EXPAND, "expand", "MODEL.l", "Print the string that an L-system derives",
     "The string goes to standard output.", "bale expand koch.l -n 2\n"},
    {BALE_COMMAND_ANGLES, "angles", "POINTS.csv", "Print the turns and moves that retrace a chain of points",
     "It prints CSV, with the roll, bend and length of each link.", "bale angles chain.csv\n"},
    {0}};

enum {
    RUN = BALE_COMMAND_RUN,
    PLAN = BALE_COMMAND_PLAN,
    DATASET = BALE_COMMAND_DATASET,
    EXPORT = BALE_COMMAND_EXPORT,
    MEASURE = BALE_COMMAND_MEASURE,
    MERGE = BALE_COMMAND_MERGE,
    MODELS = RUN | PLAN | DATASET | MEASURE,
    ANY = BALE_OF_ANY
};

/* A heading has the options with its trait, or else those for its kind of model. */
typedef struct {
    const char *title;
    unsigned commands, kinds, trait;
} heading;

static const heading headings[] = {
    {"Options", ~0U, ANY, 0},
    {"The samples and their labels", DATASET, ANY, BALE_OF_SAMPLES},
    {"What each sample stores", DATASET, ANY, BALE_OF_FORMS},
    {"For a swarm", MODELS | EXPORT, BALE_OF_SWARM, 0},
    {"For an L-system", MODELS | EXPORT, BALE_OF_GRAMMAR, 0},
    {"For an iterated function system", MODELS | EXPORT, BALE_OF_IFS, 0},
    {"For a search", DATASET, BALE_OF_SEARCH, 0},
    {"For a dataset", EXPORT, ANY, BALE_OF_SAMPLES},
    {"For the picture of --png", RUN, ANY, BALE_OF_PICTURES},
    {"For a picture", EXPORT, ANY, BALE_OF_PICTURES},
    {"For machines and clusters", MODELS, ANY, BALE_OF_MACHINES},
};

/* Where an option's own words do not fit a command or a kind. The first row that matches counts. */
static const struct {
    const char *option;
    unsigned commands, kinds;
    const char *help;
} wordings[] = {
    {"output", DATASET, ANY, "the folder to write; by default the model's name with .dataset"},
    {"output", EXPORT | MERGE, ANY, "the file to write"},
    {"output", PLAN, ANY, "where the run would write, to see whether it fits there"},
    {"all-frames", RUN, BALE_OF_SWARM, "have --png draw every frame, as NAME.0000.png and so on"},
    {"all-frames", RUN | EXPORT, BALE_OF_GRAMMAR, "draw every frame of a growth, as NAME.0000.png and so on"},
    {"compress", MERGE, ANY, "with --copy, compress the data"},
    {"count", EXPORT, ANY, "how many samples go on a sheet, or into the folder of --as"},
    {"entry", EXPORT, ANY, "which entry of a Fractint collection to write as .csv"},
    {"fields", ~0U, BALE_OF_GRAMMAR, "also store index (the place along the curve) or parent (the branch graph)"},
    {"frame", RUN, BALE_OF_SWARM, "which frame --png draws, from 0; by default the last"},
    {"frame", RUN | EXPORT, BALE_OF_GRAMMAR, "which frame of a growth to draw; by default the last"},
    {"image", DATASET, ANY, "store a grey image of this size, such as 224 or 320x240"},
    {"parts", DATASET, ANY, "divide the dataset into P files"},
    {"points", DATASET, ANY, "store a cloud of K points"},
    {"radius", DATASET, ANY, "give every line this radius"},
    {"set", RUN | PLAN | MEASURE, BALE_OF_SWARM, "change a param; a vector is NAME=1,2,3"},
    {"set", RUN | PLAN | MEASURE | BALE_COMMAND_EXPAND, BALE_OF_GRAMMAR, "change a #define"},
    {"trails", RUN, ANY, "have --png draw the paths of the first N turtles"},
    {"walls", RUN, ANY, "have --png draw the walls too"},
    {"window", DATASET, ANY, "give every --image and all --voxels this one box"},
    {"window", RUN, ANY, "the box that --png or --density shows; an L-system also stores only what touches it"},
    {"window", EXPORT, ANY, "the box that a picture shows; of an L-system, export only what touches it"},
};

static const char *words_for(const bale_option *option, bale_command command, unsigned kinds)
{
    for (size_t i = 0; i < BALE_COUNT_OF(wordings); i++)
        if (strcmp(wordings[i].option, option->name) == 0 && wordings[i].commands & command &&
            wordings[i].kinds & kinds)
            return wordings[i].help;
    return option->help;
}

/* The table's kinds are those of a run, and for three options another command has fewer. */
static unsigned kinds_offered(const bale_option *option, bale_command command)
{
    static const struct {
        const char *option;
        unsigned command, kinds;
    } fewer[] = {{"window", PLAN, BALE_OF_GRAMMAR}, {"entry", EXPORT, BALE_OF_IFS}, {"frame", MEASURE, BALE_OF_SWARM}};
    for (size_t i = 0; i < BALE_COUNT_OF(fewer); i++)
        if (fewer[i].command == command && strcmp(fewer[i].option, option->name) == 0)
            return fewer[i].kinds;
    return command == BALE_COMMAND_EXPAND ? ANY : bale_kinds_taking(option, command);
}

static bool is_under(const heading *under, const bale_option *option, bale_command command)
{
    const unsigned kinds = kinds_offered(option, command);
    if (!(option->commands & command) || !(under->commands & command))
        return false;
    if (kinds != ANY)
        return under->kinds != ANY && under->kinds & kinds;
    for (const heading *other = headings; other < headings + BALE_COUNT_OF(headings); other++)
        if (other->commands & command && other->trait & option->traits)
            return other == under;
    return under == headings;
}

void cli_list_options(FILE *out, bale_command command, void (*put_heading)(FILE *, const char *),
                      void (*put_option)(FILE *, const bale_option *, const char *))
{
    for (const heading *under = headings; under < headings + BALE_COUNT_OF(headings); under++) {
        bool is_first = true;
        for (const bale_option *option = bale_option_table; option->name; option++) {
            if (!is_under(under, option, command))
                continue;
            if (is_first)
                put_heading(out, under->title);
            is_first = false;
            put_option(out, option, words_for(option, command, under->kinds));
        }
    }
}

enum { WIDTH = 79, HELP_COLUMN = 26 };

/* The first line has been indented already. */
static void put_wrapped(FILE *out, const char *text, int indent)
{
    while (strlen(text) > (size_t)(WIDTH - indent)) {
        int length = WIDTH - indent;
        while (text[length] != ' ')
            length--;
        fprintf(out, "%.*s\n%*s", length, text, indent, "");
        text += length + 1;
    }
    fprintf(out, "%s\n", text);
}

static void put_heading(FILE *out, const char *title) { fprintf(out, "\n%s:\n", title); }

static void put_option(FILE *out, const bale_option *option, const char *help)
{
    const char letter[] = {'-', option->letter, ',', '\0'};
    const int used = fprintf(out, "  %3s --%s%s%s", option->letter ? letter : "", option->name,
                             option->value ? " " : "", option->value ? option->value : "");
    const bool fits = used + 2 <= HELP_COLUMN;
    fprintf(out, "%s%*s", fits ? "" : "\n", fits ? HELP_COLUMN - used : HELP_COLUMN, "");
    put_wrapped(out, help, HELP_COLUMN);
}

static void put_examples(FILE *out, const char *lines)
{
    put_heading(out, strchr(lines, '\n')[1] ? "Examples" : "Example");
    for (const char *line = lines; *line; line += strcspn(line, "\n") + 1)
        fprintf(out, "  %.*s\n", (int)strcspn(line, "\n"), line);
}

const cli_command_row *cli_row_of(bale_command command)
{
    const cli_command_row *row = cli_commands;
    while (row->name && row->command != command)
        row++;
    return row;
}

void cli_print_help(FILE *out, bale_command command)
{
    const cli_command_row *row = cli_row_of(command);
    if (row->name) {
        fprintf(out, "Usage: bale %s %s [OPTION...]\n\n%s.\n", row->name, row->operands, row->summary);
        put_wrapped(out, row->details, 0);
        put_examples(out, row->examples);
        cli_list_options(out, command, put_heading, put_option);
        return;
    }
    fputs("Usage: bale COMMAND FILE [OPTION...]\n\n"
          "bale moves swarms of 3D turtles, draws fractals, and makes datasets of both.\n",
          out);
    put_heading(out, "Commands");
    for (row = cli_commands; row->name; row++)
        fprintf(out, "  %-9s %s\n", row->name, row->summary);
    put_examples(out, cli_commands->examples);
    fputs("\n'bale COMMAND --help' lists a command's options, and 'bale --version' shows the\n"
          "version. For tab completion in bash or zsh: eval \"$(bale --completion)\"\n",
          out);
}

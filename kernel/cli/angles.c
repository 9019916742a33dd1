#include "cli/commands.h"

#include "base/json.h"
#include "base/memory.h"
#include "table/table.h"

#include <bale/frames.h>
#include <math.h>
#include <stdlib.h>

enum { X, Y, Z, ROLL, BEND, LENGTH, COLUMNS };

static void print_csv(double *const *columns, size_t links)
{
    puts("roll,bend,length");
    for (size_t i = 0; i < links; i++) {
        for (int k = ROLL; k <= LENGTH; k++) {
            bale_json_number(stdout, columns[k][i] + 0); /* + 0 turns -0 into 0 */
            putchar(k == LENGTH ? '\n' : ',');
        }
    }
}

static void print_json(double *const *columns, size_t links)
{
    static const char *const openings[] = {[ROLL] = "{\"roll\": [", "], \"bend\": [", "], \"length\": ["};
    for (int k = ROLL; k <= LENGTH; k++) {
        fputs(openings[k], stdout);
        for (size_t i = 0; i < links; i++) {
            fputs(i ? ", " : "", stdout);
            bale_json_number(stdout, columns[k][i] + 0);
        }
    }
    puts("]}");
}

static bale_status print_angles(const bale_points *points, bool json)
{
    double *memory = bale_allocate_aligned(points->count, COLUMNS * sizeof *memory);
    if (!memory)
        return bale_out_of_memory();
    double *columns[COLUMNS];
    for (size_t k = 0; k < COLUMNS; k++)
        columns[k] = memory + k * points->count;
    for (size_t i = 0; i < points->count; i++)
        for (int k = X; k <= Z; k++)
            columns[k][i] = points->rows[i][k];
    bale_status status =
        bale_chain_angles((bale_batch){.count = points->count}, bale_vectors_f64(columns[X], columns[Y], columns[Z]),
                          bale_f64(columns[ROLL]), bale_f64(columns[BEND]), bale_f64(columns[LENGTH]));
    for (size_t i = 0; status == BALE_OK && i + 1 < points->count; i++)
        if (!isfinite(columns[LENGTH][i]))
            status = bale_fail(BALE_EFILE, "points %zu and %zu are too far apart for f64", i + 1, i + 2);
    if (status == BALE_OK)
        (json ? print_json : print_csv)(columns, points->count - 1);
    free(memory);
    return status;
}

bale_status cli_angles(const bale_options *options)
{
    bale_points points;
    bale_status status = bale_read_points(options->input, &points);
    if (status == BALE_OK)
        status = print_angles(&points, options->json);
    free(points.rows);
    return status;
}

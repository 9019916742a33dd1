/* Runs a rule's code over a tile of modules, an instruction at a time. Each thread has its own machine. */
#ifndef BALE_LSYSTEM_RULES_RULE_MACHINE_H
#define BALE_LSYSTEM_RULES_RULE_MACHINE_H

#include "geom/columns.h"
#include "ir/rule_program.h"

/* A column of modules has spare vectors at its end, so that a kernel may start at any lane. */
enum { BALE_TILE_MODULES = 256, BALE_MODULE_STRIDE = BALE_TILE_MODULES + 2 * (BALE_WIDEST_VECTOR / sizeof(double)) };

/* Which rule the module in each lane has so far, as its rules are tried in order. */
typedef struct {
    double rules[BALE_TILE_MODULES];   /* its number from 1, or 0 */
    double weights[BALE_TILE_MODULES]; /* of all that apply; 0 unless the first that did has one */
} bale_choices;

/* Only the f64 builds have these. They work in whole vectors, and `key` is that of a pass. */
typedef struct {
    void (*draw)(bale_variate variate, const uint64_t *ids, uint64_t key, uint64_t site, const bale_column *operands,
                 size_t count); /* a scale, an offset, and the values */
    void (*descend)(const uint64_t *ids, uint64_t key, uint64_t place, uint64_t *children, size_t count);
    /* Offers a rule where its score is positive. Without draws, it has no weight. */
    void (*offer)(uint32_t rule, bale_column scores, const double *draws, bale_choices *choices, size_t count);
    /* Sets a bit for each lane that has a rule, and returns how many do. */
    uint32_t (*find_lanes)(const bale_choices *choices, uint32_t rule, size_t count, uint64_t *lanes);
} bale_chance_kernels;

BALE_DEFINE_KERNEL_LOOKUP(bale_chance_kernels)

typedef struct {
    const bale_rule_program *compiled;
    const bale_operation_kernels *operations;
    const bale_chance_kernels *chance;
    const bale_column_kernels *tables;
    bale_column *registers;
    double **tiles; /* by register: its own column */
    double *shared; /* by register: one vector, for a value that all lanes have */
    double *memory;
    /* The owner sets these before a run, and points the registers of the formals at their values. */
    const uint64_t *ids;
    uint64_t key;
} bale_rule_machine;

/* `values` are from bale_program_bind. Free the machine even if this fails. */
bale_status bale_rule_machine_prepare(bale_rule_machine *machine, const bale_rule_program *compiled,
                                      const double *values, bale_backend backend);
void bale_rule_machine_free(bale_rule_machine *machine);

/* Gives all lanes of a register one value. */
void bale_rule_machine_share(const bale_rule_machine *machine, uint32_t column, double value);

/* Runs as much of a section as those results need. */
void bale_rule_machine_run(const bale_rule_machine *machine, uint32_t entry, bale_results wanted, size_t count);

static inline void bale_set_formal(const bale_rule_machine *machine, uint32_t formal, double *values)
{
    bale_set_column(&machine->registers[machine->compiled->first_formal + formal], values, SIZE_MAX);
}

/* The machine's own column for a formal, for the caller to fill. */
static inline double *bale_own_formal(const bale_rule_machine *machine, uint32_t formal)
{
    double *values = machine->tiles[machine->compiled->first_formal + formal];
    bale_set_formal(machine, formal, values);
    return values;
}

/* It lasts until the next run. */
static inline bale_column bale_result_column(const bale_rule_machine *machine, uint32_t result)
{
    return machine->registers[machine->compiled->first_result + result];
}

static inline double bale_lane_of(bale_column column, size_t lane)
{
    return ((const double *)column.data)[lane & column.wrap];
}

#endif

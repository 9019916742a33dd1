/* First values that come from a table. */
#ifndef BALE_SWARM_STATE_STARTS_H
#define BALE_SWARM_STATE_STARTS_H

#include "lang/swarm/syntax.h"

#include <bale/table.h>

typedef struct {
    const bale_table *table; /* NULL if there is none */
    const double **columns;  /* by column of the state: the rows, or NULL */
    bool *given;             /* the same, as flags */
    double *frames, *wraps;  /* what is worked out from the table */
} bale_starts;

/* The column of the state that a table's column sets. False if there is none. */
bool bale_find_start_column(const bale_syntax *syntax, const char *name, uint32_t *column);

/* The table may be NULL. Free the starts even if this fails. */
bale_status bale_starts_prepare(bale_starts *starts, const bale_syntax *syntax, const bale_table *table,
                                bale_backend backend, bale_precision precision);
void bale_starts_free(bale_starts *starts);

/* Whether any of its three parts is given. */
static inline bool bale_starts_have_vector(const bale_starts *starts, uint32_t column)
{
    return starts->columns[column] || starts->columns[column + 1] || starts->columns[column + 2];
}

#endif

/* Queries such as ?P(x, y, z), whose parameters a turtle fills in as it passes them. */
#ifndef BALE_LSYSTEM_STRING_QUERIES_H
#define BALE_LSYSTEM_STRING_QUERIES_H

#include "lsystem/string/rewrite.h"

/* bale_rewrite_down from the top level, with the queries filled before each step. */
bale_status bale_derive_string(bale_rewriter *rewriter, bale_string *string, int64_t *level, int64_t lowest);

#endif

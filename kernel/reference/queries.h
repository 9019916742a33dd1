/* The reference's angles, triangles and shapes. */
#ifndef BALE_REFERENCE_QUERIES_H
#define BALE_REFERENCE_QUERIES_H

#include "reference/reference.h"

/* The value of one of these words, whose arguments have been evaluated. False if the node is another word. */
bool bale_reference_query(const bale_reference *reference, const bale_node *node, const bale_triple *in,
                          bale_triple *result);

#endif

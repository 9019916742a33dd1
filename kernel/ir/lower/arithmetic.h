/* The words of numbers that swarms and L-systems share. */
#ifndef BALE_IR_LOWER_ARITHMETIC_H
#define BALE_IR_LOWER_ARITHMETIC_H

#include "ir/builder.h"
#include "lang/swarm/syntax.h"

/* A word that reads nothing but the numbers `x`. Any other gives no value. */
bale_value bale_lower_arithmetic(bale_builder *b, const bale_node *node, const bale_value *x);

#endif

/* JSON values, and numbers as text. The caller checks the stream for errors. */
#ifndef BALE_BASE_JSON_H
#define BALE_BASE_JSON_H

#include <stdio.h>

/* Bytes that are not UTF-8 become U+FFFD. */
void bale_json_string(FILE *out, const char *text);

/* With as few digits as read back exactly, and a decimal point in any locale. What is not finite becomes null. */
void bale_json_number(FILE *out, double number);

/* The same for other text, with nan, inf and -inf. */
void bale_print_number(FILE *out, double number);

typedef struct {
    char text[28];
} bale_number_text;

/* What bale_print_number prints. */
bale_number_text bale_text_of_number(double number);

#endif

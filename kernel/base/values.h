/* The values of options. Numbers are read in the thread's locale. `option` is the name to give in a message. */
#ifndef BALE_BASE_VALUES_H
#define BALE_BASE_VALUES_H

#include <bale/fractal.h>

/* In digits, or as 1e6 or 2.5e3. */
bale_status bale_parse_whole(const char *option, const char *text, uint64_t least, uint64_t most, uint64_t *whole);
bale_status bale_parse_count(const char *option, const char *text, int64_t least, int64_t most, int64_t *count);

bale_status bale_parse_precision(const char *option, const char *text, bale_precision *precision);
bale_status bale_parse_backend(const char *text, bale_backend *backend);

bale_status bale_parse_method(const char *text, bale_method *method);
bale_status bale_parse_dialect(const char *text, bale_dialect *dialect);

/* Finite ones, joined by commas. */
bale_status bale_parse_numbers(const char *option, const char *text, size_t count, double *numbers);

/* As 320x240, and as 1,1,2.5. In both, one number stands for all. */
bale_status bale_parse_sides(const char *option, const char *text, size_t count, size_t *sides);
bale_status bale_parse_sizes(const char *option, const char *text, size_t count, double *sizes);

/* NAME=1 or NAME=1,2,3. The name stays in the text. */
bale_status bale_parse_parameter(char *text, bale_parameter *parameter);

#endif

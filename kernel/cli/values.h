/* The values of options. `option` is the name to give in a message. */
#ifndef BALE_CLI_VALUES_H
#define BALE_CLI_VALUES_H

#include <bale/fractal.h>
#include <bale/job.h>

/* In digits, or as 1e6 or 2.5e3. */
bale_status cli_read_whole(const char *option, const char *text, uint64_t least, uint64_t most, uint64_t *whole);
bale_status cli_read_count(const char *option, const char *text, int64_t least, int64_t most, int64_t *count);

bale_status cli_read_precision(const char *text, bale_precision *precision);
bale_status cli_read_backend(const char *text, bale_backend *backend);

bale_status cli_read_method(const char *text, bale_method *method);
bale_status cli_read_dialect(const char *text, bale_dialect *dialect);

/* Finite ones, joined by commas. */
bale_status cli_read_numbers(const char *option, const char *text, size_t count, double *numbers);

/* A:B. It cuts up the text. */
bale_status cli_read_range(char *text, bale_fractal_options *options);

/* I/N. It cuts up the text. */
bale_status cli_read_shard(char *text, bale_job_options *options);

/* 0 is taken as the shortest time. */
bale_status cli_read_seconds(const char *option, const char *text, double *seconds);

/* NAME=1 or NAME=1,2,3. The name stays in the text. */
bale_status cli_read_parameter(char *text, bale_parameter *parameter);

#endif

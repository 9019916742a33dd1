/* The values of options that only the command has. */
#ifndef BALE_CLI_VALUES_H
#define BALE_CLI_VALUES_H

#include "base/values.h"

#include <bale/export.h>

/* A:B. It cuts up the text. */
bale_status cli_read_range(char *text, bale_fractal_options *options);

/* I/N. It cuts up the text. */
bale_status cli_read_shard(char *text, bale_job_options *options);

/* 0 is taken as the shortest time. */
bale_status cli_read_seconds(const char *option, const char *text, double *seconds);

bale_status cli_read_picture_size(const char *text, bale_export_options *options);
bale_status cli_read_camera(const char *text, bale_export_options *options);
bale_status cli_read_frame(const char *text, bale_export_options *options);

#endif

#include "cli/values.h"

#include "base/memory.h"

#include <float.h>
#include <math.h>
#include <string.h>

bale_status cli_read_range(char *text, bale_fractal_options *options)
{
    char *colon = strchr(text, ':');
    if (!colon)
        return bale_fail(BALE_EARGUMENT, "--range takes A:B, for segments A to B - 1, not '%s'", text);
    *colon = '\0';
    options->has_range = true;
    BALE_TRY(bale_parse_whole("range", text, 0, INT64_MAX, &options->first_segment));
    BALE_TRY(bale_parse_whole("range", colon + 1, 0, INT64_MAX, &options->end_segment));
    if (options->end_segment < options->first_segment)
        return bale_fail(BALE_EARGUMENT, "--range %s:%s ends before it starts", text, colon + 1);
    return BALE_OK;
}

bale_status cli_read_shard(char *text, bale_job_options *options)
{
    char *slash = strchr(text, '/');
    if (!slash)
        return bale_fail(BALE_EARGUMENT, "--shard takes a number from 0 and a count, such as 0/8, not '%s'", text);
    *slash = '\0';
    BALE_TRY(bale_parse_count("shard", text, 0, INT64_MAX, &options->shard));
    return bale_parse_count("shard", slash + 1, 1, BALE_MAX_SHARDS, &options->shard_count);
}

bale_status cli_read_seconds(const char *option, const char *text, double *seconds)
{
    if (bale_parse_numbers(option, text, 1, seconds) != BALE_OK || *seconds < 0)
        return bale_fail(BALE_EARGUMENT, "--%s takes a number of seconds, not '%s'", option, text);
    *seconds = fmax(*seconds, DBL_MIN);
    return BALE_OK;
}

bale_status cli_read_picture_size(const char *text, bale_export_options *options)
{
    size_t sides[2];
    BALE_TRY(bale_parse_sides("image", text, 2, sides));
    options->width = (int64_t)sides[0];
    options->height = (int64_t)sides[1];
    return BALE_OK;
}

bale_status cli_read_camera(const char *text, bale_export_options *options)
{
    static const char *const named[][2] = {{"front", "0,0"}, {"side", "90,0"}, {"top", "0,90"}};
    for (size_t i = 0; i < BALE_COUNT_OF(named); i++)
        text = strcmp(text, named[i][0]) == 0 ? named[i][1] : text;
    options->has_camera = true;
    if (bale_parse_numbers("camera", text, 2, options->camera) == BALE_OK)
        return BALE_OK;
    return bale_fail(BALE_EARGUMENT,
                     "--camera takes front, side, top, or degrees round and above such as 30,20, not '%s'", text);
}

bale_status cli_read_frame(const char *text, bale_export_options *options)
{
    const bool counts_back = *text == '-';
    options->has_frame = true;
    BALE_TRY(bale_parse_count("frame", text + counts_back, counts_back, INT64_MAX, &options->frame));
    options->frame *= counts_back ? -1 : 1;
    return BALE_OK;
}

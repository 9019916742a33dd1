/* Mistakes in an export that show before there are any points. */
#ifndef BALE_EXPORT_CHECKS_H
#define BALE_EXPORT_CHECKS_H

#include <bale/export.h>

/* What can be told of the options alone. */
bale_status bale_check_export(const bale_export_options *options);

/* And of a picture of a swarm, before it has run. */
bale_status bale_check_swarm_picture(const bale_plan *plan, const bale_export_options *options);

/* Whether any such run could have it. */
bale_status bale_check_fractal_color(const char *color, bool is_ifs);

#endif

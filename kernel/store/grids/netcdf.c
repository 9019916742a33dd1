/* Grids in netCDF files, classic or 4, by the CF conventions. */
#include "store/grids/formats.h"

#include "base/memory.h"
#include "base/paths.h"
#include "table/table.h"

#include <errno.h>
#include <math.h>
#include <netcdf.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    const char *path;
    int file, group, id;
} variable_in_file;

typedef struct {
    char text[4 * NC_MAX_NAME];
} short_text;

static bale_status checked(const variable_in_file *v, int result)
{
    if (result == NC_ENOTNC)
        return bale_fail(BALE_EFILE, "%s is neither netCDF nor HDF5", v->path);
    return result == NC_NOERR ? BALE_OK : bale_fail(BALE_EFILE, "cannot read %s: %s", v->path, nc_strerror(result));
}

#define TRY_NETCDF(v, call) BALE_TRY(checked((v), (call)))

/* By its real path, since the library would fetch a name that looks like an address. */
static bale_status open_file(variable_in_file *v)
{
    char *real = realpath(v->path, NULL);
    if (!real)
        return bale_fail(BALE_EFILE, "cannot open %s: %s", v->path, strerror(errno));
    const int result = nc_open(real, NC_NOWRITE, &v->file);
    free(real);
    v->group = v->file;
    return checked(v, result);
}

static bale_status close_file(const variable_in_file *v, bale_status status)
{
    const int result = nc_close(v->file);
    return status == BALE_OK ? checked(v, result) : status;
}

/* The name may start with groups, as in ocean/u. */
static bale_status find_variable(variable_in_file *v, const char *name)
{
    short_text group = {""};
    const char *own = name ? bale_name_of(name) : NULL;
    if (name)
        snprintf(group.text, sizeof group.text, "%.*s", (int)(own - name), name);
    const bool has_group = !*group.text || nc_inq_grp_full_ncid(v->file, group.text, &v->group) == NC_NOERR;
    if (name && has_group && nc_inq_varid(v->group, own, &v->id) == NC_NOERR)
        return BALE_OK;
    int count = 0;
    TRY_NETCDF(v, nc_inq_nvars(v->group, &count));
    char *names = strdup("");
    for (int id = 0; id < BALE_MIN(count, 100) && nc_inq_varname(v->group, id, group.text) == NC_NOERR; id++)
        bale_extend_list(&names, id ? ", " : "", group.text, "");
    return bale_refuse_variable(v->path, name, names);
}

static size_t get_numbers(void *context, const char *name, double *values, size_t room)
{
    const variable_in_file *v = context;
    size_t count = 0;
    const bool fits = nc_inq_attlen(v->group, v->id, name, &count) == NC_NOERR && count <= room;
    return fits && nc_get_att_double(v->group, v->id, name, values) == NC_NOERR ? count : 0;
}

/* Empty if there is none. */
static short_text get_text(const variable_in_file *v, const char *name)
{
    short_text found = {""};
    size_t length = 0;
    nc_type type = NC_NAT;
    char *string = NULL;
    if (nc_inq_att(v->group, v->id, name, &type, &length) != NC_NOERR || length >= sizeof found.text)
        return found;
    if (type == NC_CHAR && nc_get_att_text(v->group, v->id, name, found.text) != NC_NOERR)
        *found.text = '\0';
    if (type == NC_STRING && length == 1 && nc_get_att_string(v->group, v->id, name, &string) == NC_NOERR) {
        snprintf(found.text, sizeof found.text, "%s", string ? string : "");
        nc_free_string(1, &string);
    }
    return found;
}

static bool is_real_attribute(const variable_in_file *v, const char *name)
{
    nc_type type = NC_NAT;
    return nc_inq_atttype(v->group, v->id, name, &type) == NC_NOERR && (type == NC_FLOAT || type == NC_DOUBLE);
}

/* That a name, an attribute `axis` or a unit stands for; or else the one that is known already. */
static char axis_called(const char *text, char known)
{
    static const char *const names[] = {"@(x|lon|longitude|degree?(s)?(_)e?(ast))",
                                        "@(y|lat|latitude|degree?(s)?(_)n?(orth))", "z"};
    for (int k = 0; k < 3; k++)
        if (bale_text_matches(text, names[k]))
            return (char)('x' + k);
    return known;
}

static bale_status read_encoding(variable_in_file *v, const char *name, bale_grid_variable *variable)
{
    nc_type type = NC_NAT;
    size_t size = 0;
    TRY_NETCDF(v, nc_inq_vartype(v->group, v->id, &type));
    if (type == NC_CHAR || type >= NC_STRING)
        return bale_fail(BALE_EFILE, "in %s, '%s' does not hold numbers", v->path, name);
    TRY_NETCDF(v, nc_inq_type(v->group, type, NULL, &size));
    const bool is_real = type == NC_FLOAT || type == NC_DOUBLE;
    bale_read_encoding(get_numbers, v, is_real, 8 * size,
                       is_real_attribute(v, "valid_range") || is_real_attribute(v, "valid_min") ||
                           is_real_attribute(v, "valid_max"),
                       variable);
    bale_grid_encoding *e = &variable->encoding;
    /* What was never written. A byte has no value to spare for that. */
    static const double default_fills[NC_STRING] = {
        [NC_SHORT] = NC_FILL_SHORT,  [NC_USHORT] = NC_FILL_USHORT,       [NC_INT] = NC_FILL_INT,
        [NC_UINT] = NC_FILL_UINT,    [NC_INT64] = (double)NC_FILL_INT64, [NC_UINT64] = (double)NC_FILL_UINT64,
        [NC_FLOAT] = NC_FILL_DOUBLE, [NC_DOUBLE] = NC_FILL_DOUBLE};
    if (size > 1 && (is_real || !get_numbers(v, "_FillValue", &(double){0}, 1)))
        e->missing[e->missing_count++] = default_fills[type];
    e->modulus = !is_real && bale_text_matches(get_text(v, "_Unsigned").text, "true") ? ldexp(1, 8 * (int)size) : 0;
    for (size_t k = 0; k < 2; k++)
        e->valid[k] += e->valid[k] < 0 ? e->modulus : 0;
    return BALE_OK;
}

static bale_status read_coordinates(variable_in_file *v, const char *name, bale_grid_dimension *dimension)
{
    bale_grid_variable own;
    BALE_TRY(read_encoding(v, name, &own));
    BALE_TRY(bale_allocate_coordinates(v->path, dimension));
    TRY_NETCDF(v, nc_get_var_double(v->group, v->id, dimension->coordinates));
    own.encoding.valid[0] = -INFINITY; /* which longitudes often pass */
    own.encoding.valid[1] = INFINITY;
    bale_decode_grid_values(&own.encoding, dimension->coordinates, dimension->size);
    dimension->is_time |= strstr(get_text(v, "units").text, " since ") || *get_text(v, "axis").text == 'T';
    dimension->axis = axis_called(get_text(v, "axis").text, axis_called(get_text(v, "units").text, dimension->axis));
    return BALE_OK;
}

/* In a variable's group, or in the nearest around it. */
static bool find_near(variable_in_file *v, const char *name, int *rank, int dimensions[NC_MAX_VAR_DIMS])
{
    while (nc_inq_varid(v->group, name, &v->id) != NC_NOERR)
        if (nc_inq_grp_parent(v->group, &v->group) != NC_NOERR)
            return false;
    return nc_inq_var(v->group, v->id, NULL, NULL, rank, dimensions, NULL) == NC_NOERR;
}

/* Its coordinates are the variable of its own name, or else one that the attribute `coordinates` names. */
static bale_status describe_dimension(const variable_in_file *v, int id, bale_grid_dimension *dimension)
{
    short_text names = {""};
    TRY_NETCDF(v, nc_inq_dim(v->group, id, names.text, &dimension->size));
    dimension->is_time = bale_text_matches(names.text, "@(t|*time*)");
    dimension->axis = axis_called(names.text, 0);
    const size_t length = strlen(names.text);
    snprintf(names.text + length, sizeof names.text - length, " %.700s", get_text(v, "coordinates").text);
    const char *curved = NULL;
    for (char *rest = names.text; rest;) {
        const char *name = strsep(&rest, " ");
        variable_in_file other = *v;
        int rank = 0;
        int dimensions[NC_MAX_VAR_DIMS];
        nc_type type = NC_NAT;
        if (!*name || !find_near(&other, name, &rank, dimensions) ||
            nc_inq_vartype(other.group, other.id, &type) != NC_NOERR || type == NC_CHAR || type >= NC_STRING)
            continue;
        if (rank == 1 && *dimensions == id)
            return read_coordinates(&other, name, dimension);
        for (int d = 0; d < rank; d++)
            curved = dimensions[d] == id && !dimension->is_time && dimension->size > 1 ? name : curved;
    }
    if (curved)
        return bale_fail(BALE_EFILE, "%s is not rectilinear: its coordinate '%s' varies along several dimensions",
                         v->path, curved);
    return BALE_OK;
}

/* The library reads zeros past the end of a classic file. */
static bale_status check_length(const variable_in_file *v)
{
    int format = 0;
    int count = 0;
    TRY_NETCDF(v, nc_inq_format(v->file, &format));
    TRY_NETCDF(v, nc_inq_nvars(v->file, &count));
    double bytes = 0;
    for (int id = 0; id < count && format != NC_FORMAT_NETCDF4 && format != NC_FORMAT_NETCDF4_CLASSIC; id++) {
        nc_type type = NC_NAT;
        int rank = 0;
        int dimensions[NC_MAX_VAR_DIMS];
        size_t size = 0;
        TRY_NETCDF(v, nc_inq_var(v->file, id, NULL, &type, &rank, dimensions, NULL));
        TRY_NETCDF(v, nc_inq_type(v->file, type, NULL, &size));
        double own = (double)size;
        for (int d = 0; d < rank; d++) {
            TRY_NETCDF(v, nc_inq_dimlen(v->file, dimensions[d], &size));
            own *= (double)size;
        }
        bytes += own;
    }
    return bytes > bale_size_on_disk(v->path) ? bale_fail(BALE_EFILE, "%s is cut short", v->path) : BALE_OK;
}

static bale_status describe_variable(variable_in_file *v, const char *name, bale_grid_variable *variable)
{
    int dimensions[NC_MAX_VAR_DIMS];
    BALE_TRY(check_length(v));
    BALE_TRY(find_variable(v, name));
    TRY_NETCDF(v, nc_inq_var(v->group, v->id, NULL, NULL, &variable->rank, dimensions, NULL));
    BALE_TRY(bale_check_grid_rank(v->path, name, variable->rank));
    for (int d = 0; d < variable->rank; d++)
        BALE_TRY(describe_dimension(v, dimensions[d], &variable->dimensions[d]));
    return read_encoding(v, name, variable);
}

static bale_status describe(const char *path, const char *name, bale_grid_variable *variable)
{
    variable_in_file v = {.path = path};
    BALE_TRY(open_file(&v));
    return close_file(&v, describe_variable(&v, name, variable));
}

static bale_status read_values(const char *path, const char *name, const size_t *first, const size_t *count,
                               double *values)
{
    variable_in_file v = {.path = path};
    BALE_TRY(open_file(&v));
    const bale_status status = find_variable(&v, name);
    return close_file(&v, status ? status : checked(&v, nc_get_vara_double(v.group, v.id, first, count, values)));
}

const bale_grid_format bale_netcdf_grids = {describe, read_values};

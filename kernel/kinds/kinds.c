#include "kinds/kinds.h"

const bale_kind *const bale_kinds[] = {&bale_ifs_kind,     &bale_lsystem_kind, &bale_swarm_kind,
                                       &bale_dataset_kind, &bale_density_kind, NULL};

const bale_kind *bale_kind_of_file(bale_file_kind file)
{
    const bale_kind *const *kind = bale_kinds;
    while (*kind && !((*kind)->schema && (*kind)->file == file))
        kind++;
    return *kind;
}

const bale_schema *bale_schema_of(bale_file_kind kind)
{
    return bale_kind_of_file(kind) ? bale_kind_of_file(kind)->schema : NULL;
}

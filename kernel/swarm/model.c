#include "swarm/model.h"

#include <stdlib.h>
#include <string.h>

static bale_status compile(bale_model *model)
{
    BALE_TRY(bale_syntax_parse(&model->syntax));
    if (!bale_syntax_find_use(&model->syntax, BALE_WORD_TRAVELLED))
        BALE_TRY(bale_swarm_program_compile(&model->programs[false], &model->syntax, false));
    return bale_swarm_program_compile(&model->programs[true], &model->syntax, true);
}

/* From the text, or from the file `name` if there is no text. */
static bale_status create(const char *text, const char *name, bale_model **result)
{
    *result = NULL;
    bale_model *model = calloc(1, sizeof *model);
    if (!model)
        return bale_out_of_memory();
    bale_source *source = &model->syntax.source;
    bale_status status =
        text ? bale_source_from_text(source, name, text, strlen(text)) : bale_source_from_file(source, name);
    if (status == BALE_OK)
        status = compile(model);
    if (status == BALE_OK)
        *result = model;
    else
        bale_model_free(model);
    return status;
}

bale_status bale_model_compile(const char *text, const char *name, bale_model **model)
{
    return text && name && model ? create(text, name, model) : bale_null_argument();
}

bale_status bale_model_load(const char *path, bale_model **model)
{
    return path && model ? create(NULL, path, model) : bale_null_argument();
}

void bale_model_free(bale_model *model)
{
    if (!model)
        return;
    bale_swarm_program_free(&model->programs[false]);
    bale_swarm_program_free(&model->programs[true]);
    bale_syntax_free(&model->syntax);
    free(model);
}

const char *bale_model_warning(const bale_model *model, size_t index)
{
    return model && index < model->syntax.source.warning_count ? model->syntax.source.warnings[index] : NULL;
}

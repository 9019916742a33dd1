/* Finds which parameters differ between samples, and checks them against the model. */
#include "dataset/inputs.h"

#include "base/memory.h"
#include "lang/lsystem/grammar.h"

#include <string.h>

#define CLASS_IS_A_LABEL "the class is set by --classes, or by a column of --table"

static const char *const letters[] = {"a", "b", "c", "d", "e", "f", "g", "h", "i", "j", "k", "l"};

static bool has_define(const bale_grammar *grammar, const char *name, bool only_if_fixed)
{
    for (uint32_t i = 0; i < grammar->define_count; i++)
        if (strcmp(grammar->defines[i].name, name) == 0 && (grammar->defines[i].is_fixed || !only_if_fixed))
            return true;
    return false;
}

bool bale_names_key(const bale_sampler *sampler, const char *name, const char *key)
{
    return sampler->grammar && strcmp(name, key) == 0 && !has_define(sampler->grammar, name, false);
}

int bale_parameter_width(const bale_sampler *sampler, const char *name)
{
    if (sampler->grammar)
        return has_define(sampler->grammar, name, false) || strcmp(name, "depth") == 0 || strcmp(name, "angle") == 0;
    if (!sampler->model)
        return *name >= 'a' && !name[1] && (size_t)(*name - 'a') < bale_coefficient_count(sampler->dimensions);
    const bale_symbol *symbol = bale_syntax_find_symbol(&sampler->model->syntax, BALE_DO_PARAM, name);
    return symbol ? symbol->width : 0;
}

void bale_offer_parameters(const bale_sampler *sampler, bale_spelling *spelling)
{
    if (sampler->model)
        bale_syntax_offer_symbols(&sampler->model->syntax, BALE_DO_PARAM, spelling);
    for (uint32_t i = 0; sampler->grammar && i < sampler->grammar->define_count; i++)
        bale_spelling_offer(spelling, sampler->grammar->defines[i].name);
}

bale_status bale_refuse_parameter(const bale_sampler *sampler, const char *place, const char *name)
{
    if (bale_plays_chaos(&sampler->recipe))
        return bale_fail(BALE_EARGUMENT,
                         "%s: an IFS has no parameter '%s'; it has a to %s, which scale the columns of its maps", place,
                         name, letters[bale_coefficient_count(sampler->dimensions) - 1]);
    bale_spelling spelling = bale_spelling_of(name, strlen(name));
    bale_offer_parameters(sampler, &spelling);
    const char *others = sampler->grammar ? "; 'depth' and 'angle' can be varied too" : "";
    return bale_fail(BALE_EARGUMENT, "%s: %s has no %s '%s'%s", place, sampler->source.name,
                     sampler->model ? "param" : "#define of a number called", name,
                     spelling.nearest ? bale_spelling_hint(&spelling).text : others);
}

bale_input *bale_find_input(const bale_sampler *sampler, const char *name)
{
    for (size_t i = 0; i < sampler->input_count; i++)
        if (strcmp(sampler->inputs[i].name, name) == 0)
            return &sampler->inputs[i];
    return NULL;
}

static bool is_set(const bale_sampler *sampler, const char *name)
{
    const bale_options *recipe = &sampler->recipe;
    for (size_t i = 0; i < recipe->run.swarm.parameter_count; i++)
        if (strcmp(recipe->run.swarm.parameters[i].name, name) == 0)
            return true;
    return (bale_names_key(sampler, name, "depth") && recipe->fractal.depth != BALE_FROM_MODEL) ||
           (bale_names_key(sampler, name, "angle") && recipe->fractal.has_angle);
}

static bale_status check_free(const bale_sampler *sampler, const char *place, const char *name)
{
    if (sampler->grammar && has_define(sampler->grammar, name, true))
        return bale_fail(BALE_EARGUMENT,
                         "%s: an #if reads '%s', so it cannot differ between samples; a rule's condition can test it",
                         place, name);
    return BALE_OK;
}

bale_status bale_add_input(bale_sampler *sampler, const char *place, const char *name, bale_input input)
{
    const int width = bale_parameter_width(sampler, name);
    if (width == 0)
        return bale_refuse_parameter(sampler, place, name);
    if (width != input.width)
        return bale_fail(BALE_EARGUMENT, "%s: '%s' is %s", place, name,
                         width == 1 ? "one number"
                                    : "a vector, which takes LO and HI such as 0,0,0:1,1,1, or columns with _x, _y "
                                      "and _z after its name");
    if (bale_find_input(sampler, name) || is_set(sampler, name))
        return bale_fail(BALE_EARGUMENT, "%s: '%s' is given twice, or also set by another option", place, name);
    BALE_TRY(check_free(sampler, place, name));
    if (strlen(name) > BALE_MAX_STORED_NAME / 2)
        return bale_fail(BALE_EARGUMENT, "%s: a name may have at most %d characters", place, BALE_MAX_STORED_NAME / 2);
    BALE_APPEND(sampler->inputs, sampler->input_count, input);
    sampler->inputs[sampler->input_count - 1].name = strdup(name);
    return sampler->inputs[sampler->input_count - 1].name ? BALE_OK : bale_out_of_memory();
}

static bale_status add_variation(bale_sampler *sampler, bale_variation variation)
{
    const char *name = variation.low.name;
    if (strcmp(name, BALE_CLASS_NAME) == 0)
        return bale_fail(BALE_EARGUMENT, "--vary: " CLASS_IS_A_LABEL);
    variation.is_whole |= bale_names_key(sampler, name, "depth");
    for (int k = 0; variation.is_whole && k < variation.low.width; k++)
        if (!bale_is_exactly_whole(variation.low.value[k]) || !bale_is_exactly_whole(variation.high[k]))
            return bale_fail(BALE_EARGUMENT, "--vary %s: the ends of a range of whole numbers must be whole", name);
    return bale_add_input(sampler, bale_spell_options("--vary"), name,
                          (bale_input){.width = variation.low.width, .variation = variation});
}

/* Each coefficient that nothing else has been said of. */
static bale_status add_jitter(bale_sampler *sampler)
{
    const double jitter = sampler->recipe.jitter;
    for (size_t i = 0; jitter > 0 && i < bale_coefficient_count(sampler->dimensions); i++)
        if (!bale_find_input(sampler, letters[i]) && !is_set(sampler, letters[i]))
            BALE_TRY(add_variation(sampler, (bale_variation){{letters[i], 1, {1 - jitter}}, .high = {1 + jitter}}));
    return BALE_OK;
}

static bale_status check_set_values(const bale_sampler *sampler)
{
    const bale_options *recipe = &sampler->recipe;
    if (is_set(sampler, BALE_CLASS_NAME))
        return bale_fail(BALE_EARGUMENT, "--set: " CLASS_IS_A_LABEL);
    for (size_t i = 0; bale_plays_chaos(recipe) && i < recipe->run.swarm.parameter_count; i++) {
        const bale_parameter *factor = &recipe->run.swarm.parameters[i];
        if (bale_parameter_width(sampler, factor->name) != factor->width)
            return bale_refuse_parameter(sampler, bale_spell_options("--set"), factor->name);
        for (const bale_parameter *earlier = recipe->run.swarm.parameters; earlier < factor; earlier++)
            if (strcmp(earlier->name, factor->name) == 0)
                return bale_fail(BALE_EARGUMENT, "--set: '%s' is given twice", factor->name);
    }
    return BALE_OK;
}

bale_status bale_bind_inputs(bale_sampler *sampler)
{
    const bale_options *recipe = &sampler->recipe;
    BALE_TRY(check_set_values(sampler));
    for (size_t i = 0; i < recipe->variation_count; i++)
        BALE_TRY(add_variation(sampler, recipe->variations[i]));
    BALE_TRY(recipe->table ? bale_read_input_table(sampler) : BALE_OK);
    sampler->sets_class =
        bale_parameter_width(sampler, BALE_CLASS_NAME) == 1 && (recipe->classes || sampler->class_column);
    BALE_TRY(sampler->sets_class ? check_free(sampler, bale_spell_options("--classes"), BALE_CLASS_NAME) : BALE_OK);
    if (recipe->classes && !bale_plays_chaos(recipe) && !sampler->sets_class && !sampler->class_column)
        return bale_fail(BALE_EARGUMENT,
                         "--classes: %s has no %s called '" BALE_CLASS_NAME "', so its classes would not differ",
                         sampler->source.name, sampler->model ? "param" : "#define");
    return add_jitter(sampler);
}

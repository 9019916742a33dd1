#include "swarm/kernel/variant.h"

#include "swarm/engine.h"

#include <stdlib.h>

/* They follow the statements, so that a message's line and column are those of the caller's text. */
static char *with_declarations(const char *text, const bale_kernel_call *call)
{
    char *all = strdup(text);
    for (size_t i = 0; i < call->count; i++)
        bale_extend_list(&all, call->types[i].layout ? "var " : "param ", call->of[i].name,
                         call->types[i].width > 1 ? " = vec(0, 0, 0)\n" : " = 0\n");
    return all;
}

static size_t list_values(const bale_kernel_variant *variant, const bale_kernel_call *call, bale_parameter *values)
{
    size_t count = 0;
    for (size_t i = 0; i < call->count; i++) {
        const bale_vectors *parts = &call->of[i].value;
        if (call->types[i].layout == BALE_NO_ARRAY)
            values[count++] = (bale_parameter){
                variant->formals[i].name, call->types[i].width, {parts->x.number, parts->y.number, parts->z.number}};
    }
    return count;
}

static bale_status place_arguments(bale_kernel_variant *variant, const bale_kernel_call *call)
{
    bale_program *program = &variant->model->programs[false].program;
    if (!(program->layouts = calloc(program->column_count, sizeof *program->layouts)))
        return bale_out_of_memory();
    for (; variant->count < call->count; variant->count++) {
        const bale_argument_type type = call->types[variant->count];
        const bale_symbol *symbol = bale_syntax_find_symbol(
            &variant->model->syntax, type.layout ? BALE_DO_VAR : BALE_DO_PARAM, call->of[variant->count].name);
        bale_formal_argument *formal = &variant->formals[variant->count];
        *formal =
            (bale_formal_argument){symbol->name, type, BALE_COLUMN_VARS + symbol->slot, .is_written = symbol->assigned};
        for (uint32_t k = 0; type.layout && k < (uint32_t)type.width; k++) {
            program->layouts[formal->column + k] = type.layout + (type.layout == BALE_PACKED ? 0 : k);
            formal->is_used |= program->use[BALE_SECTION_STEPS][formal->column + k].used || formal->is_written;
        }
    }
    return BALE_OK;
}

bale_status bale_compile_variant(const bale_source *own, bale_native native, const bale_kernel_call *call,
                                 bale_kernel_variant **result)
{
    bale_kernel_variant *variant = *result = calloc(1, sizeof *variant);
    char *text = with_declarations(own->text, call);
    bale_status status = variant && text
                             ? bale_create_model(text, own->name, NULL, 0, (uint32_t)strlen(own->text), &variant->model)
                             : bale_out_of_memory();
    free(text);
    BALE_TRY(status);
    BALE_TRY(place_arguments(variant, call));
    bale_swarm_options options = bale_swarm_defaults();
    options.parameters = variant->values;
    options.parameter_count = list_values(variant, call, variant->values);
    options.precision = call->settings.precision;
    options.backend = call->settings.backend;
    options.threads = 1;
    options.native = BALE_NATIVE_OFF;
    BALE_TRY(bale_bind(variant->model, &options, &variant->binding));
    status = bale_bind_native(&variant->binding, variant->model, native == BALE_NATIVE_AUTO ? BALE_NATIVE_ON : native);
    const bale_native_program *code = bale_native_program_of(variant->binding.native);
    variant->binding.native = code ? variant->binding.native : NULL;
    variant->whole = code && code->is_whole ? *code->regions : NULL;
    return native == BALE_NATIVE_AUTO && (status == BALE_EUNSUPPORTED || status == BALE_EFILE) ? BALE_OK : status;
}

void bale_free_machines(bale_kernel_variant *variant)
{
    for (; variant->machine_count > 0; variant->machine_count--)
        bale_interpreter_engine.free(&variant->machines[variant->machine_count - 1]);
    free(variant->machines);
    variant->machines = NULL;
}

void bale_free_variant(bale_kernel_variant *variant)
{
    if (!variant)
        return;
    bale_free_machines(variant);
    if (variant->binding.syntax)
        bale_binding_free(&variant->binding);
    bale_model_free(variant->model);
    free(variant);
}

bool bale_variant_fits(const bale_kernel_variant *variant, const bale_kernel_call *call)
{
    if (variant->count != call->count || variant->binding.precision != call->settings.precision ||
        variant->binding.backend != call->settings.backend)
        return false;
    for (size_t i = 0; i < call->count; i++) {
        const bale_formal_argument *formal = &variant->formals[i];
        if (formal->type.width != call->types[i].width || formal->type.layout != call->types[i].layout ||
            strcmp(formal->name, call->of[i].name) != 0)
            return false;
    }
    return true;
}

/* Whether a change of a value may change more than the program's own. */
static bool has_bound_data(const bale_syntax *syntax)
{
    for (uint32_t i = 0; i < syntax->input_count; i++)
        if (syntax->inputs[i].kind == BALE_DATA_TABLE)
            return true;
    return syntax->shape_count > 0;
}

static bale_status change_values(bale_kernel_variant *variant, const bale_parameter *values, size_t count)
{
    if (!has_bound_data(variant->binding.syntax)) {
        BALE_TRY(bale_change_values(&variant->binding, values, count));
        for (int i = 0; i < variant->machine_count; i++)
            bale_machine_take_values(&variant->machines[i]);
        return BALE_OK;
    }
    bale_binding changed;
    const bale_status status = bale_rebind(&variant->binding, values, count, &changed);
    bale_free_machines(variant);
    bale_binding_free(status == BALE_OK ? &variant->binding : &changed);
    variant->binding = status == BALE_OK ? changed : variant->binding;
    return status;
}

static bale_status make_machines(bale_kernel_variant *variant, int count)
{
    bale_free_machines(variant);
    variant->machines = calloc((size_t)count, sizeof *variant->machines);
    bale_status status = variant->machines ? BALE_OK : bale_out_of_memory();
    while (status == BALE_OK && variant->machine_count < count) {
        bale_machine *machine = &variant->machines[variant->machine_count++];
        status = bale_interpreter_engine.init(machine, &variant->binding, NULL);
    }
    if (status != BALE_OK)
        bale_free_machines(variant);
    return status;
}

bale_status bale_prepare_variant(bale_kernel_variant *variant, const bale_kernel_call *call)
{
    bale_parameter values[BALE_MAX_KERNEL_ARGUMENTS];
    const size_t count = list_values(variant, call, values);
    bool has_changed = false;
    for (size_t i = 0; i < count; i++)
        has_changed |= !bale_have_same_bits(values[i].value, variant->values[i].value, (size_t)values[i].width);
    BALE_TRY(has_changed ? change_values(variant, values, count) : BALE_OK);
    memcpy(variant->values, values, count * sizeof *values);
    return variant->machine_count < call->settings.threads ? make_machines(variant, call->settings.threads) : BALE_OK;
}

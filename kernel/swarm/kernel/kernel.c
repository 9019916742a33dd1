/* A fused kernel as its caller sees it: the checks of its arguments, and its runs. */
#include "swarm/kernel/variant.h"

#include "base/interrupt.h"
#include "base/tasks.h"
#include "lang/excerpt.h"

#include <stdlib.h>

enum { MOST_COLUMNS = 3 * BALE_MAX_KERNEL_ARGUMENTS };

struct bale_kernel {
    bale_source source;
    bale_native native;
    bale_kernel_variant *variants;
    uint64_t runs; /* so far, which is the step that draws depend on */

    /* What is bound. The columns are those of the vars. */
    bale_kernel_variant *variant;
    bale_numbers columns[MOST_COLUMNS];
    size_t count;
    int threads;
    bool is_in_place; /* its whole native code runs on the arrays, with no copy */
};

bale_argument bale_number_argument(const char *name, bale_numbers value)
{
    return (bale_argument){name, .value.x = value};
}
bale_argument bale_vector_argument(const char *name, bale_vectors value)
{
    return (bale_argument){name, .value = value};
}

/* Only its types need the arguments, so other mistakes are found at once. */
static bale_status read_statements(bale_kernel *kernel, const char *text, const char *name)
{
    char *ended = bale_format("%s\n", text);
    bale_syntax syntax = {0};
    bale_status status =
        ended ? bale_source_from_text(&syntax.source, name, ended, strlen(ended)) : bale_out_of_memory();
    free(ended);
    if (status == BALE_OK) {
        syntax.kernel_length = (uint32_t)strlen(syntax.source.text);
        status = bale_parse_swarm(&syntax, NULL, 0);
    }
    kernel->source = syntax.source;
    syntax.source = (bale_source){0};
    bale_syntax_free(&syntax);
    return status;
}

bale_status bale_kernel_create(const char *text, const char *name, bale_native native, bale_kernel **kernel)
{
    if (!text || !name || !kernel)
        return bale_null_argument();
    if (!(*kernel = calloc(1, sizeof **kernel)))
        return bale_out_of_memory();
    (*kernel)->native = native;
    const bale_status status = read_statements(*kernel, text, name);
    if (status != BALE_OK) {
        bale_kernel_free(*kernel);
        *kernel = NULL;
    }
    return status;
}

void bale_kernel_free(bale_kernel *kernel)
{
    if (!kernel)
        return;
    for (bale_kernel_variant *variant = kernel->variants, *next = NULL; variant; variant = next) {
        next = variant->next;
        bale_free_variant(variant);
    }
    bale_source_free(&kernel->source);
    free(kernel);
}

const char *bale_kernel_warning(const bale_kernel *kernel, size_t index)
{
    return kernel && kernel->variant ? bale_model_warning(kernel->variant->model, index) : NULL;
}

/* `first` is the first argument that is an array, if there has been one. */
static bale_status find_type(const bale_argument *argument, const bale_argument *first, size_t rows,
                             bale_argument_type *type)
{
    const bale_numbers parts[] = {BALE_XYZ(argument->value)};
    const char *name = argument->name;
    if (!name)
        return bale_fail(BALE_EARGUMENT, "an argument has no name");
    *type = (bale_argument_type){.width = parts[1].kind || parts[2].kind ? BALE_VECTOR : BALE_NUMBER};
    for (int k = 0; k < type->width; k++) {
        if (parts[k].kind != parts->kind || !(bale_is_column(parts) || parts->kind == BALE_SAME_NUMBER))
            return bale_fail(BALE_EARGUMENT,
                             "'%s' must have one part or three, which are all columns of one type or all numbers",
                             name);
        if (bale_is_column(parts) && !parts[k].column && rows > 0)
            return bale_fail(BALE_EARGUMENT, "'%s' is a null pointer", name);
    }
    if (first && bale_is_column(parts) && parts->kind != first->value.x.kind)
        return bale_fail(BALE_EARGUMENT, "'%s' is %s, but '%s' is not", name,
                         bale_precision_name(bale_precision_of(parts)), first->name);
    if (bale_is_column(parts))
        type->layout = bale_are_interleaved(parts) ? BALE_INTERLEAVED_X : BALE_PACKED;
    return BALE_OK;
}

/* They become part of a model's text. */
static bale_status check_names(const bale_kernel_call *call)
{
    for (size_t i = 0; i < call->count; i++) {
        const char *name = call->of[i].name;
        if (!bale_is_one_of(*name, BALE_LETTERS) || name[strspn(name, BALE_LETTERS BALE_DIGITS)])
            return bale_fail(BALE_EARGUMENT,
                             "'%s' cannot name an argument: a name has only ASCII letters, digits and _", name);
        for (size_t j = 0; j < i; j++)
            if (strcmp(name, call->of[j].name) == 0)
                return bale_fail(BALE_EARGUMENT, "'%s' is given twice", name);
    }
    return BALE_OK;
}

static bale_status find_variant(bale_kernel *kernel, const bale_kernel_call *call, bale_kernel_variant **found)
{
    for (*found = kernel->variants; *found; *found = (*found)->next)
        if (bale_variant_fits(*found, call))
            return BALE_OK;
    BALE_TRY(check_names(call));
    const bale_status status = bale_compile_variant(&kernel->source, kernel->native, call, found);
    if (status != BALE_OK) {
        bale_free_variant(*found);
        return status;
    }
    (*found)->next = kernel->variants;
    kernel->variants = *found;
    return BALE_OK;
}

static bale_status check_outputs(const bale_kernel_variant *variant, const bale_kernel_call *call, size_t rows)
{
    for (size_t i = 0; i < call->count; i++) {
        const bale_argument *output = &call->of[i];
        if (!variant->formals[i].is_written)
            continue;
        if (output->is_read_only)
            return bale_fail(BALE_EARGUMENT, "'%s' is read-only, but the kernel assigns to it", output->name);
        if (bale_overlaps_itself(&output->value, rows))
            return bale_fail(BALE_EARGUMENT, "'%s' is assigned to, but its numbers overlap each other", output->name);
        for (size_t j = 0; j < call->count; j++)
            if (j != i && bale_vectors_overlap(&output->value, &call->of[j].value, rows))
                return bale_fail(BALE_EARGUMENT, "'%s' is assigned to, but overlaps '%s'", output->name,
                                 call->of[j].name);
    }
    return BALE_OK;
}

static void point_to_rows(const bale_kernel *kernel, const bale_machine *machine, size_t first)
{
    for (size_t i = 0; i < kernel->variant->binding.syntax->var_slots; i++)
        machine->view.registers[BALE_COLUMN_VARS + i].data = bale_row_of(&kernel->columns[i], first);
}

static void take_columns(bale_kernel *kernel, const bale_kernel_call *call)
{
    const bale_kernel_variant *variant = kernel->variant;
    kernel->is_in_place = variant->whole != NULL;
    for (size_t i = 0; i < call->count; i++) {
        const bale_formal_argument *formal = &variant->formals[i];
        const bale_numbers parts[] = {BALE_XYZ(call->of[i].value)};
        for (uint32_t k = 0; formal->type.layout && k < (uint32_t)formal->type.width; k++) {
            kernel->columns[formal->column - BALE_COLUMN_VARS + k] = parts[k];
            kernel->is_in_place &=
                formal->type.layout != BALE_PACKED || !formal->is_used || !bale_is_strided(&parts[k]);
        }
    }
    if (kernel->is_in_place && kernel->count > 0)
        point_to_rows(kernel, variant->machines, 0);
}

bale_status bale_kernel_bind(bale_kernel *kernel, bale_batch batch, const bale_argument *arguments, size_t count)
{
    if (!kernel || !arguments)
        return bale_null_argument();
    kernel->variant = NULL;
    if (count > BALE_MAX_KERNEL_ARGUMENTS)
        return bale_fail(BALE_EARGUMENT, "a kernel takes at most %d arguments", BALE_MAX_KERNEL_ARGUMENTS);
    bale_kernel_call call = {arguments, .count = count};
    const bale_argument *first = NULL;
    for (size_t i = 0; i < count; i++) {
        BALE_TRY(find_type(&arguments[i], first, batch.count, &call.types[i]));
        first = first || !call.types[i].layout ? first : &arguments[i];
    }
    if (!first)
        return bale_fail(BALE_EARGUMENT, "a kernel needs at least one argument that is an array");
    BALE_TRY(bale_call_check(&(bale_call){BALE_CALL_WITH(first->value.x), .input_count = 1}, &call.settings));
    bale_kernel_variant *variant = NULL;
    BALE_TRY(find_variant(kernel, &call, &variant));
    BALE_TRY(check_outputs(variant, &call, batch.count));
    BALE_TRY(bale_prepare_variant(variant, &call));
    kernel->variant = variant;
    kernel->count = batch.count;
    kernel->threads = call.settings.threads;
    take_columns(kernel, &call);
    return BALE_OK;
}

/* Lists the machine's own columns that rows are copied to, and from. Whole native code takes the others where they lie.
 */
static void list_copies(const bale_kernel *kernel, const bale_machine *machine, void **in, void **out)
{
    const bale_kernel_variant *variant = kernel->variant;
    for (const bale_formal_argument *formal = variant->formals; formal < variant->formals + variant->count; formal++) {
        for (uint32_t k = 0; formal->is_used && k < (uint32_t)formal->type.width; k++) {
            const size_t i = formal->column - BALE_COLUMN_VARS + k;
            if (!variant->whole || (formal->type.layout == BALE_PACKED && bale_is_strided(&kernel->columns[i])))
                in[i] = (char *)machine->tile + (size_t)(formal->column + k) * BALE_REGISTER_STRIDE;
            out[i] = formal->is_written ? in[i] : NULL;
        }
    }
}

static bale_status interpret(const bale_kernel *kernel, bale_machine *machine, size_t first, size_t count)
{
    for (size_t i = 0; i < count; i++)
        machine->view.ids[i] = first + i;
    machine->view.count = count;
    machine->view.visit = ++machine->visits;
    machine->ids_are_near = kernel->count <= UINT32_MAX;
    bale_machine_run(machine, BALE_SECTION_STEPS, kernel->runs, kernel->runs + 1, NULL);
    BALE_TRY(machine->failure);
    return machine->is_abandoned ? bale_stopped() : BALE_OK;
}

static bale_status run_part(void *context, size_t part, int thread)
{
    const bale_kernel *kernel = context;
    const bale_kernel_variant *variant = kernel->variant;
    const bale_binding *binding = &variant->binding;
    const bale_column_kernels *copier = bale_column_kernels_for(binding->backend, binding->precision);
    const size_t width = binding->syntax->var_slots;
    bale_machine *machine = &variant->machines[thread];
    void *in[MOST_COLUMNS] = {0};
    void *out[MOST_COLUMNS] = {0};
    list_copies(kernel, machine, in, out);
    const size_t end = bale_part_start(kernel->count, (int)part + 1, kernel->threads);
    for (size_t first = bale_part_start(kernel->count, (int)part, kernel->threads), count = 0; first < end;
         first += count) {
        count = kernel->is_in_place ? end - first : BALE_MIN(end - first, bale_tile_lanes(binding->precision));
        copier->gather(kernel->columns, width, first, count, in);
        if (variant->whole) {
            point_to_rows(kernel, machine, first);
            for (size_t i = 0; i < width; i++)
                if (in[i])
                    machine->view.registers[BALE_COLUMN_VARS + i].data = in[i];
            variant->whole(machine->view.registers, count);
        } else {
            BALE_TRY(interpret(kernel, machine, first, count));
        }
        copier->scatter(kernel->columns, width, first, count, out);
    }
    return BALE_OK;
}

static __attribute__((noinline)) bale_status run_in_parts(bale_kernel *kernel)
{
    bale_kernel_variant *variant = kernel->variant;
    const bale_status status = bale_parallel_for((size_t)kernel->threads, kernel->threads, run_part, kernel);
    kernel->runs++;
    if (variant->binding.streams_grids)
        bale_release_idle_grids(&variant->binding);
    if (status != BALE_OK) {
        bale_free_machines(variant);
        kernel->variant = NULL;
    }
    return status;
}

bale_status bale_kernel_run(bale_kernel *kernel)
{
    if (!kernel || !kernel->variant)
        return bale_fail(BALE_EARGUMENT, "a kernel cannot run until bale_kernel_bind has succeeded");
    if (!kernel->is_in_place || kernel->threads > 1)
        return run_in_parts(kernel);
    kernel->variant->whole(kernel->variant->machines->view.registers, kernel->count);
    return BALE_OK;
}

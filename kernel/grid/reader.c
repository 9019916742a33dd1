#include "grid/reader.h"

#include "base/host.h"
#include "base/memory.h"
#include "base/text.h"

#include <stdlib.h>
#include <string.h>

#define KEPT_WHOLE (64.0 * BALE_MEBIBYTE)
enum { SPARE_NUMBERS = 4, USUAL_SLICES = 4 /* two to interpolate between, and those before and after a sweep */ };

static size_t slice_count(const bale_grid_view *view) { return BALE_MAX(view->axes[BALE_TIME_AXIS].size, 1); }
static size_t number_size(const bale_grid_view *view) { return view->is_narrow ? sizeof(float) : sizeof(double); }
static size_t slice_numbers(const bale_grid_view *view) { return view->nodes * (size_t)view->source->components; }
static double slice_bytes(const bale_grid_view *view) { return (double)(slice_numbers(view) * number_size(view)); }

bool bale_grid_is_streamed(const bale_grid_view *view)
{
    return slice_count(view) > 2 && (double)slice_count(view) * slice_bytes(view) > KEPT_WHOLE;
}

double bale_grid_memory(const bale_grid_view *view)
{
    const size_t slices = BALE_MIN(slice_count(view), bale_grid_is_streamed(view) ? USUAL_SLICES : SIZE_MAX);
    return (double)slices * slice_bytes(view) + (double)(view->nodes * sizeof(double));
}

bale_status bale_grid_reader_init(bale_grid_reader *reader, bale_grid_view *view)
{
    *reader = (bale_grid_reader){view, calloc(slice_count(view), sizeof *reader->in_use),
                                 .is_held = calloc(slice_count(view), sizeof *reader->is_held)};
    return reader->in_use && reader->is_held ? BALE_OK : bale_out_of_memory();
}

static bale_status fill_slice(const bale_grid_view *view, size_t slice, double *values, void *numbers)
{
    const bale_grid_source *source = view->source;
    const size_t components = (size_t)source->components;
    for (size_t k = 0; k < components; k++) {
        BALE_TRY(source->read(source, (int)k, view->first_index + slice, view->indices, values));
        bale_decode_grid_values(&source->variables[k].encoding, values, view->nodes);
        for (size_t i = 0; view->is_narrow && i < view->nodes; i++)
            ((float *)numbers)[i * components + k] = (float)values[i];
        for (size_t i = 0; !view->is_narrow && i < view->nodes; i++)
            ((double *)numbers)[i * components + k] = values[i];
    }
    memset((char *)numbers + slice_numbers(view) * number_size(view), 0, SPARE_NUMBERS * number_size(view));
    return BALE_OK;
}

static bale_status read_slice(bale_grid_view *view, size_t slice)
{
    const double needed = slice_bytes(view) + (double)(view->nodes * sizeof(double));
    if (needed > KEPT_WHOLE && needed > bale_free_memory())
        return bale_fail(BALE_EMEMORY, "another slice of %s needs %s of memory, which is not free", view->source->path,
                         bale_bytes_text(needed).text);
    double *values = bale_allocate_aligned(view->nodes, sizeof *values);
    void *numbers = bale_allocate_aligned(slice_numbers(view) + SPARE_NUMBERS, number_size(view));
    const bale_status status = values && numbers ? fill_slice(view, slice, values, numbers) : bale_out_of_memory();
    free(values);
    if (status == BALE_OK)
        view->slices[slice].numbers = numbers;
    else
        free(numbers);
    return status;
}

bale_status bale_take_slice(bale_grid_reader *reader, size_t slice, const void **numbers)
{
    bale_grid_view *view = reader->view;
    pthread_mutex_lock(&view->lock);
    const bale_status status = view->slices[slice].numbers ? BALE_OK : read_slice(view, slice);
    if (status == BALE_OK && !reader->is_held[slice]) {
        reader->is_held[slice] = true;
        reader->taken++;
        view->slices[slice].users++;
    }
    reader->in_use[slice] = *numbers = view->slices[slice].numbers;
    pthread_mutex_unlock(&view->lock);
    return status;
}

size_t bale_release_idle_slices(bale_grid_reader *reader)
{
    bale_grid_view *view = reader->view;
    if (!reader->in_use || !reader->is_held || !bale_grid_is_streamed(view))
        return 0;
    pthread_mutex_lock(&view->lock);
    for (size_t i = 0; i < slice_count(view); i++) {
        if (!reader->is_held[i] || atomic_exchange(&reader->in_use[i], NULL))
            continue;
        reader->is_held[i] = false;
        if (--view->slices[i].users == 0) {
            free(view->slices[i].numbers);
            view->slices[i].numbers = NULL;
        }
    }
    pthread_mutex_unlock(&view->lock);
    const size_t taken = reader->taken;
    reader->taken = 0;
    return taken;
}

void bale_grid_reader_free(bale_grid_reader *reader)
{
    bale_release_idle_slices(reader); /* after which all are idle */
    bale_release_idle_slices(reader);
    free((void *)reader->in_use);
    free(reader->is_held);
}

#include "dataset/statistic_arrays.h"

static bale_statistic_array count_of(const char *name, const uint64_t *count, bool is_for_merging)
{
    return (bale_statistic_array){name, count, 'i', 0, {1, 1}, is_for_merging};
}

/* [rows][width], without a dimension that is 0. */
static bale_statistic_array array_of(const char *name, const void *values, char kind, size_t rows, size_t width)
{
    if (rows == 0)
        return (bale_statistic_array){name, values, kind, width > 0, .shape = {width ? width : 1, 1}};
    return (bale_statistic_array){name, values, kind, 1 + (width > 0), .shape = {rows, width ? width : 1}};
}

void bale_list_arrays_of_statistic(const bale_statistic *s, bale_statistic_arrays *list)
{
    const size_t width = s->width > 1 ? (size_t)s->width : 0;
    const bool is_indexed = s->kind == BALE_MEAN && s->bins;
    size_t exact_rows = s->bins;
    bale_statistic_array *next = list->of;
    list->n[0] = list->n[1] = list->n[2] = s->n;
    *next++ = is_indexed ? array_of("n", s->counts, 'i', s->bins, 0) : array_of("n", list->n, 'i', 0, width);
    *next++ = count_of("not_finite", &s->not_finite, false);
    if (s->kind == BALE_MEAN) {
        *next++ = array_of("mean", is_indexed ? s->means : s->mean, 'f', s->bins, width);
        *next++ = array_of("stderr", is_indexed ? s->standard_errors : s->standard_error, 'f', s->bins, width);
        exact_rows = (is_indexed ? s->bins : 1) * (size_t)s->width;
    } else if (s->bins) {
        *next++ = array_of("counts", s->counts, 'i', s->bins, 0);
        *next++ = array_of("sum", s->sums, 'f', s->bins, 0);
        *next++ = count_of("below", &s->below, false);
        *next++ = count_of("above", &s->above, false);
    } else {
        *next++ = count_of("outside", &s->outside, false);
        *next++ = count_of("tiny", &s->tiny, false);
        *next++ = count_of("magnitude", &s->magnitude, true);
    }
    if (is_indexed)
        *next++ = count_of("entries", &s->n, true);
    if (s->exact_words > 0 && exact_rows > 0)
        *next++ = (bale_statistic_array){"exact", s->exact, 'u', 2, {exact_rows, s->exact_words / exact_rows}, true};
    list->count = (size_t)(next - list->of);
}

void bale_list_arrays_of_slot(const bale_stat_slot *slot, bale_statistic_arrays *list)
{
    const bale_statistic empty = {.kind = slot->kind,
                                  .width = slot->width,
                                  .bins = slot->bins,
                                  .exact_words = bale_exact_rows(slot) * bale_exact_row_words(slot)};
    bale_list_arrays_of_statistic(&empty, list);
}

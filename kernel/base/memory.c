#include "base/memory.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum { HUGE_PAGE = 2 * BALE_MEBIBYTE, FIRST_CAPACITY = 16 };
/* A processor's table of pages covers smaller blocks, and in a virtual machine a huge page can take long to get. */
enum { LARGE_BLOCK = 8 * BALE_MEBIBYTE };

static void *allocate(size_t count, size_t size, int advice)
{
    size_t bytes = 0;
    if (__builtin_mul_overflow(count, size, &bytes))
        return NULL;
    void *block = NULL;
    const bool is_huge = bytes >= LARGE_BLOCK && advice == MADV_HUGEPAGE;
    if (posix_memalign(&block, is_huge ? HUGE_PAGE : BALE_CACHE_LINE, BALE_MAX(bytes, 1)) != 0)
        return NULL;
    const size_t head = -(uintptr_t)block % HUGE_PAGE;
    if (bytes >= LARGE_BLOCK)
        madvise((char *)block + head, bytes - head, advice);
    return block;
}

void *bale_allocate_aligned(size_t count, size_t size) { return allocate(count, size, MADV_HUGEPAGE); }
void *bale_allocate_sparse(size_t count, size_t size) { return allocate(count, size, MADV_NOHUGEPAGE); }

void bale_clear_sparse(void *memory, size_t size)
{
    const size_t head = BALE_MIN(size, -(uintptr_t)memory % HUGE_PAGE);
    const size_t pages = (size - head) / HUGE_PAGE * HUGE_PAGE;
    const size_t cleared = pages > 0 && madvise((char *)memory + head, pages, MADV_DONTNEED) == 0 ? pages : 0;
    memset(memory, 0, head);
    memset((char *)memory + head + cleared, 0, size - head - cleared);
}

void *bale_allocate_zeros(size_t count, size_t size)
{
    void *block = bale_allocate_aligned(count, size);
    if (block)
        bale_clear_sparse(block, count * size);
    return block;
}

void *bale_grow(void *items, size_t count, size_t size)
{
    if (count == 0 && !items)
        return reallocarray(NULL, FIRST_CAPACITY, size);
    if (count < FIRST_CAPACITY || (count & (count - 1)) != 0)
        return items;
    return reallocarray(items, count, 2 * size);
}

char *bale_format(const char *format, ...)
{
    char *text = NULL;
    va_list arguments;
    va_start(arguments, format);
    const int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    return length < 0 ? NULL : text;
}

void bale_extend_list(char **list, const char *before, const char *name, const char *after)
{
    char *shorter = *list;
    *list = shorter ? bale_format("%s%s%s%s", shorter, before, name, after) : NULL;
    free(shorter);
}

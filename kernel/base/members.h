/* Descriptions of structs, by which a checkpoint stores them a member at a time. */
#ifndef BALE_BASE_MEMBERS_H
#define BALE_BASE_MEMBERS_H

#include <stddef.h>

typedef struct {
    const char *name;
    size_t offset, size;
} bale_member;

#define BALE_MEMBER(name, type, member) \
    { \
        name, offsetof(type, member), sizeof((type *)0)->member \
    }

typedef struct {
    const char *name;
    unsigned version;
    const bale_member *members; /* up to one with no name */
    void *first;
    size_t size, count;
} bale_struct_array;

/* The results of a prepass: what the ranks of a run work out together before they write. It starts as zeros, and each
 * rank fills in its share, so an OR of their bytes joins them. The arrays describe those bytes; the second may be
 * empty. */
typedef struct {
    void *bytes;
    size_t size;
    bale_struct_array arrays[2];
} bale_prepass;

#endif

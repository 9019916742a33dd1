/* The plants of models/, each as a program of its own. */
#include "jobs.h"
#include "plain_turtle.h"

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    uint64_t random;
    size_t segments;
    angle turns[2];
} plant;

static inline void draw(plant *p, turtle *t, float length)
{
    forward(t, length);
    memcpy(plain_ring[p->segments++ % RING_POINTS], t->position, sizeof t->position);
}

static void grow_tree(plant *p, turtle t, float length, int depth)
{
    draw(p, &t, length);
    if (depth == 1)
        return;
    swing(t.left, t.up, degrees(-uniform(&p->random, 60, 120)));
    for (int side = -1; side <= 1; side += 2) {
        turtle child = t;
        swing(child.heading, child.left, degrees((float)side * uniform(&p->random, 20, 40)));
        grow_tree(p, child, length * uniform(&p->random, 0.7F, 0.85F), depth - 1);
    }
}

double plain_tree(int depth)
{
    plant p = {.random = 1};
    grow_tree(&p, home, 1, depth);
    return (double)p.segments;
}

static void grow_weed(plant *p, turtle *t, int depth)
{
    if (depth == 0) {
        draw(p, t, 1);
        return;
    }
    const int rule = (int)uniform(&p->random, 0, 3);
    grow_weed(p, t, depth - 1);
    for (int side = 0; side < (rule == 0 ? 2 : 1); side++) {
        turtle branch = *t;
        swing(branch.heading, rule == 0 ? branch.left : branch.up, p->turns[rule == 0 ? side : rule % 2]);
        grow_weed(p, &branch, depth - 1);
        grow_weed(p, t, depth - 1);
    }
}

double plain_weed(int depth)
{
    plant p = {.random = 1, .turns = {degrees(24), degrees(-24)}};
    turtle t = home;
    grow_weed(&p, &t, depth);
    return (double)p.segments;
}

/* One pass, which carries each module's left context along, and keeps it on a stack at a branch. */
static char *pass_signal(const char *string, char *to)
{
    static const char fork[] = "/[+FA][-FA]";
    char saved[UINT8_MAX + 1] = {0};
    uint8_t depth = 0;
    for (char left = 0; *string; string++) {
        const bool signalled = left == 'G' || left == 'C';
        char next = *string;
        switch (*string) {
        case '[': saved[depth++] = left; break;
        case ']': left = saved[--depth]; break;
        case 'B': next = 'C'; break;
        case 'C': next = 'B'; break;
        case 'F': next = signalled ? 'G' : 'F'; break;
        case 'G': next = 'F'; break;
        default: break;
        }
        if (*string == 'A' && signalled)
            to = stpcpy(to, fork);
        else
            *to++ = next;
        if (*string >= 'A' && *string <= 'Z')
            left = *string;
    }
    *to = '\0';
    return to;
}

double plain_signal(int depth)
{
    enum { MOST_GROWTH = 3 }; /* a bud's 11 modules come with at least 4 others */
    char *string = strdup("BFA");
    size_t length = strlen("BFA");
    size_t read = 0;
    for (int step = 0; string && step < depth; step++) {
        char *next = malloc(MOST_GROWTH * length + BUFSIZ);
        read += length;
        length = next ? (size_t)(pass_signal(string, next) - next) : 0;
        free(string);
        string = next;
    }
    const bool drawn = string && plain_string_walk(string, 30) > 0;
    free(string);
    return drawn ? (double)read : 0;
}

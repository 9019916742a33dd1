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

static void grow_vessel(plant *p, turtle t, float radius, float least)
{
    const float share = uniform(&p->random, 0.5F, 0.75F);
    const float radii[] = {radius * cbrtf(share), radius * cbrtf(1 - share)};
    draw(p, &t, 16 * radius);
    if (radii[1] < least)
        return;
    const float size = sqrtf(-2 * logf(1 - uniform(&p->random, 0, 1)));
    swing(t.up, t.left, degrees(90 + 20 * size * cosf(uniform(&p->random, 0, 2 * (float)M_PI))));
    for (int k = 0; k < 2; k++) {
        const float r2 = radius * radius;
        const float a2 = radii[k] * radii[k];
        const float b2 = radii[!k] * radii[!k];
        const float ratio = (r2 * r2 + a2 * a2 - b2 * b2) / (2 * r2 * a2);
        const float cosine = ratio < 1 ? ratio : 1;
        turtle child = t;
        swing(child.heading, child.left, (angle){cosine, (float)(1 - 2 * k) * sqrtf(1 - cosine * cosine)});
        grow_vessel(p, child, radii[k], least);
    }
}

double plain_vessels(int depth)
{
    (void)depth; /* the tree is finished before that */
    plant p = {.random = 1};
    grow_vessel(&p, home, 1, 0.005F);
    return (double)p.segments;
}

double plain_saplings(int count)
{
    plant p = {.random = 1};
    for (int i = 0; i < count; i++)
        grow_vessel(&p, home, 1, 0.1F);
    return p.segments > 0 ? count : 0;
}

/* Toward -y, about the level axis that $ then makes the turtle's left. */
static void droop_and_level(turtle *t)
{
    float *h = t->heading;
    const float across = sqrtf(h[0] * h[0] + h[2] * h[2]) + 1e-20F;
    const float left[] = {h[2] / across, 0, -h[0] / across};
    const float up[] = {h[1] * left[2], across, -h[1] * left[0]};
    memcpy(t->left, left, sizeof left);
    memcpy(t->up, up, sizeof up);
    swing(t->up, t->heading, (angle){cosf(0.045F * across), sinf(0.045F * across)});
}

static void grow_bough(plant *p, turtle t, float length, int depth)
{
    for (; depth > 0 && length > 0.006F; depth--) {
        droop_and_level(&t);
        draw(p, &t, length);
        for (int side = 0; side < 2; side++) {
            turtle shoot = t;
            swing(shoot.heading, shoot.left, p->turns[side]);
            grow_bough(p, shoot, length * (side ? 0.48F : 0.52F), depth - 1);
        }
        length *= 0.9F;
    }
}

double plain_fir(int depth)
{
    plant p = {.turns = {degrees(48), degrees(-48)}};
    grow_bough(&p, home, 1, depth);
    return (double)p.segments;
}

static void grow_leafy(plant *p, turtle t, int depth)
{
    for (int k = 0; depth > 0 && k < 3; k++) {
        turtle shoot = t;
        swing(shoot.up, shoot.heading, degrees(24));
        draw(p, &shoot, 1);
        turtle leaf = shoot;
        swing(leaf.up, leaf.heading, degrees(55));
        for (int corner = 0; corner < 5; corner++) {
            swing(leaf.heading, leaf.left, degrees(60));
            draw(p, &leaf, 0.3F);
        }
        grow_leafy(p, shoot, depth - 1);
        swing(t.up, t.left, degrees(120));
    }
}

double plain_leafy(int depth)
{
    plant p = {0};
    grow_leafy(&p, home, depth);
    return (double)p.segments / 6; /* five of each six are a leaf's corners */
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

/* The usual way to draw an L-system: rewrite the whole string, and walk it with one f32 turtle. */
#include "jobs.h"
#include "plain_turtle.h"

#include <stdlib.h>
#include <string.h>

enum { DEEPEST_BRANCH = 64 };

float plain_ring[RING_POINTS][3];

static char *rewrite(const char *string, size_t *length, const char *const rules[])
{
    const char *successors[256] = {0};
    size_t lengths[256];
    for (size_t letter = 0; letter < 256; letter++)
        lengths[letter] = 1;
    for (const char *const *rule = rules; *rule; rule++) {
        successors[(unsigned char)**rule] = strchr(*rule, '>') + 2;
        lengths[(unsigned char)**rule] = strlen(successors[(unsigned char)**rule]);
    }
    size_t grown = 0;
    for (size_t i = 0; i < *length; i++)
        grown += lengths[(unsigned char)string[i]];
    char *next = calloc(grown + 1, 1);
    char *to = next;
    for (size_t i = 0; next && i < *length; i++) {
        const unsigned char letter = (unsigned char)string[i];
        if (successors[letter])
            memcpy(to, successors[letter], lengths[letter]);
        else
            *to = string[i];
        to += lengths[letter];
    }
    *length = grown;
    return next;
}

double plain_string_walk(const char *string, float size)
{
    const angle ahead = degrees(size);
    const angle back = degrees(-size);
    turtle saved[DEEPEST_BRANCH] = {home};
    turtle t = home;
    size_t depth = 0;
    size_t segments = 0;
    for (; *string; string++) {
        switch (*string) {
        case '+': swing(t.heading, t.left, ahead); break;
        case '-': swing(t.heading, t.left, back); break;
        case '^': swing(t.heading, t.up, ahead); break;
        case '&': swing(t.heading, t.up, back); break;
        case '\\': swing(t.left, t.up, ahead); break;
        case '/': swing(t.left, t.up, back); break;
        case '[': saved[depth++ % DEEPEST_BRANCH] = t; break;
        case ']': t = saved[--depth % DEEPEST_BRANCH]; break;
        case 'G':
        case 'F': forward(&t, 1); memcpy(plain_ring[segments++ % RING_POINTS], t.position, sizeof t.position);
        }
    }
    return (double)segments;
}

double plain_lsystem(const lsystem *system, int depth)
{
    char *string = strdup(system->axiom);
    size_t length = strlen(system->axiom);
    for (int step = 0; string && step < depth; step++) {
        char *next = rewrite(string, &length, system->rules);
        free(string);
        string = next;
    }
    const double segments = string ? plain_string_walk(string, system->angle) : 0;
    free(string);
    return segments;
}

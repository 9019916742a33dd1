#include "random_grammar.h"

#include "base/memory.h"
#include "simd/stream.h"

#include <stdbool.h>
#include <stdio.h>
#include <string.h>

typedef struct {
    const char *const *commands;
    size_t command_count;
    const char *const *pairs; /* what opens, and then what closes */
    size_t pair_count;
    uint64_t key;
} generator;

static char text[4096];

static const char *const cpfg_commands[] = {"F", "F", "F",     "G",      "+",     "-", "&", "^",       "\\",
                                            "/", "|", "+(17)", "F(0.5)", "f",     "#", "!", "!(0.25)", ";",
                                            ",", "'", "g",     "F(0)",   "F(-2)", ".", "X", ";(7)",    "/(137.5)"};
static const char *const cpfg_pairs[] = {"[", "]", "[", "]", "{.", ".f}"};
static const char *const fractint_commands[] = {"F",       "F",  "D",    "D",  "+", "-",     "\\36",
                                                "/22.5",   "|",  "!",    "G",  "M", "@.999", "@IQ1.002",
                                                "@Q1.004", "<3", ">100", "C9", "X"};
enum { CPFG_CURVE_COMMANDS = 13 };

static size_t below(generator *g, size_t count)
{
    g->key = bale_branch_key(g->key, 1);
    return (size_t)(g->key >> 33) % count;
}

static void put(const char *words)
{
    const size_t length = strlen(text);
    snprintf(text + length, sizeof text - length, "%s", words);
}

static void put_commands(generator *g, size_t most)
{
    for (size_t count = below(g, most + 1); count > 0; count--)
        put(g->commands[below(g, g->command_count)]);
}

static void put_successor(generator *g, const char *const rewritten[3])
{
    size_t open[4];
    size_t open_count = 0;
    for (size_t count = 2 + below(g, 3); count > 0; count--) {
        put_commands(g, 2);
        if (g->pair_count && below(g, 3) == 0) {
            open[open_count] = 2 * below(g, g->pair_count);
            put(g->pairs[open[open_count++]]);
        }
        put_commands(g, 2);
        put(rewritten[below(g, 3)]);
        while (open_count > 0 && (count == 1 || below(g, 2)))
            put(g->pairs[open[--open_count] + 1]);
    }
    put("\n");
}

static void put_rules(generator *g, const char *const names[3], const char *arrow)
{
    for (size_t i = 0; i < 3; i++) {
        put(names[i]);
        put(arrow);
        put_successor(g, names);
    }
}

const char *random_grammar(uint64_t seed)
{
    static const char *const angles[] = {"90", "60", "25.7", "45", "7", "120"};
    static const char *const divisors[] = {"4", "6", "7", "16", "5", "50"};
    static const char *const names[] = {"A", "B", "E"};
    generator g = {cpfg_commands, BALE_COUNT_OF(cpfg_commands), cpfg_pairs, BALE_COUNT_OF(cpfg_pairs) / 2,
                   bale_branch_key(2, seed)};
    const bool fractint = seed % 5 == 0;
    const bool curve = seed % 5 == 1;
    const bool unbalanced = seed % 3 == 0 && !fractint; /* which pairs them within each rule */
    if (fractint)
        g = (generator){fractint_commands, BALE_COUNT_OF(fractint_commands), cpfg_pairs, 1, g.key};
    if (curve)
        g = (generator){cpfg_commands, CPFG_CURVE_COMMANDS, NULL, 0, g.key};
    text[0] = '\0';
    put(fractint ? "random {\nAngle " : "initial line width: 3\nline width increment: 0.125\nangle: ");
    put((fractint ? divisors : angles)[below(&g, BALE_COUNT_OF(angles))]);
    put(fractint ? "\nAxiom " : "\nAxiom: ");
    put(unbalanced ? "OAPB\n" : "AB\n");
    put_rules(&g, names, fractint ? "=" : " --> ");
    if (unbalanced)
        put(seed % 2 ? "O --> [+FOB\nP --> F]-P\n" : "O --> [+FO&O\nP --> PF]-P\n");
    if (seed % 5 == 2)
        put("decomposition\nX --> F[-Y]\nhomomorphism\nmaximum depth: 2\nY --> !ZF\nZ --> +G\nA --> F\n");
    put(fractint ? "}\n" : "");
    return text;
}

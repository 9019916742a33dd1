#include "random_model.h"

#include "base/memory.h"
#include "simd/stream.h"

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

const char *const random_model_fields[] = {"position", "heading", "left",    "up",        "a",         "b",
                                           "c",        "v",       "stopped", "travelled", "unwrapped", NULL};

/* In a pattern, N is a number, V a vector, C a condition, A an angle, K a literal, S a statement, T a turn,
 * B a block, J a jump, R a room, W another wall, H the block of a hit and E one of its statements. The first `leaves`
 * patterns of a rule do not recur. */
typedef struct {
    char letter;
    size_t leaves;
    const char *patterns[56];
} rule;

static const rule rules[] = {
    {'N',
     14,
     {"K",
      "a",
      "b",
      "c",
      "p",
      "pos.x / 9",
      "heading.y",
      "left.z",
      "up.x",
      "v.z",
      "uniform(-1, 1)",
      "normal(K, 0.5)",
      "(mod(id, 7) / 5 + step / 9 - time)",
      "(exponential(0.5) - min(travelled, 60) / 20)",
      "(N + N)",
      "(N - N)",
      "N * N",
      "(N * N + N)",
      "N / (2 + abs(N))",
      "-N",
      "sin(A)",
      "cos(A)",
      "tan(40 * sin(A))",
      "sqrt(1 + abs(N))",
      "log(2 + (N) ^ 2)",
      "exp(-abs(N))",
      "(1 + abs(N)) ^ K",
      "min(N, N)",
      "max(N, N)",
      "radians(atan2(N, 1 + abs(N)) + asin(0.9 * sin(A)) - acos(0.9 * cos(A)) + atan(N))",
      "select(C, N, N)",
      "(C)",
      "(floor(N + K) + mod(N + K, 1.37))",
      "dot(V, V)",
      "radians(angle(V + vec(K, K, K), V + vec(K, K, K)))",
      "signed_angle(V + vec(K, K, K), V + vec(K, K, K), V + vec(K, K, K)) / 99",
      "triangle_area(V, V, V + vec(K, K, K))",
      "(signed_distance(ground, V) + convex_distance(rock, sphere(w, 0.1)) / 9)",
      "signed_distance(plane(V, V + vec(K, K, K)), V)",
      "(length(V) - distance(V, V))",
      "(uniform(N, 3 + a) + normal(N, b) * exponential(c)) / 3",
      "(tanh(N) + erf(N) + expm1(-abs(N)) + log1p(abs(N)) - log10(2 + abs(N)))",
      "(sign(N + K) + round(N + K) - ceil(N + K))",
      "fresnel(0.6 + 0.4 * tanh(N), 1.5 + K / 3) * henyey_greenstein(0.9 * tanh(N))",
      "list[mod(id + floor(N + K), 3)]",
      "numbers[mod(id, 7), mod(step, 4)]",
      "mix(N, N)",
      "halved(N)",
      "inside(stone, V)",
      "(inside(sphere(w, 1), V) + inside(rock, V + vec(K, K, K)) + which(beads, (V) / 3) / 9)"}},
    {'V',
     7,
     {"v",
      "w",
      "heading",
      "left",
      "up",
      "pos / 9",
      "random_direction()",
      "vec(N, N, N)",
      "(V + V)",
      "(V - V)",
      "-V",
      "(N) * V",
      "V / (2 + abs(N))",
      "cross(V, V)",
      "direction_to(V, V + vec(K, K, K))",
      "project(V, V + vec(K, K, K))",
      "bounce(V, V + vec(K, K, K))",
      "triangle_normal(V + vec(K, K, K), V, V + vec(K, K, K))",
      "support(rock, V + vec(K, K, K))",
      "support(box(-w - vec(2, 2, 2), vec(2, 1.5, 1)), V + vec(K, K, K))",
      "support(sphere(V, 1 + p), V + vec(K, K, K))",
      "normalize(V + vec(K, K, K))",
      "random_point(sphere(V, 1 + p))",
      "random_point(box(w, w + vec(1, 2, 1)))",
      "select(C, V, V)",
      "mix(V, V)",
      "numbers.w[mod(id, 7)]",
      "flow(normalize(V + vec(K, K, K)), tanh(N))",
      "refract(normalize(V + vec(K, K, K)), vec(0.6, 0, 0.8), 1.5)",
      "(random_point(beads) + random_point(stone) + random_point(rock))"}},
    {'C',
     6,
     {"a < K", "uniform(0, 1) < 0.4", "mod(id, 3) == 1", "step != 2", "p >= K", "id < 40", "N + K > N", "N <= K",
      "sees(V + vec(K, K, K), 170)", "(C and C)", "(C or C)", "(not C)"}},
    {'A', 4, {"40 * K", "uniform(-30, 30)", "uniform(0, 360)", "20 * p", "25 * clamp(N, -9, 9)", "30 * a"}},
    {'T', 5, {"lt A", "rt A", "ut A", "dt A", "roll A"}},
    {'S',
     22,
     {"T",
      "T; T; fd N",
      "bk N; T; T",
      "T; fd K; T",
      "fd N",
      "move V",
      "aim V + random_direction()",
      "aim V + random_direction(), 30 + 40 * clamp(N, -2, 2)",
      "J",
      "add events, N, N",
      "face V + vec(K, K, K)",
      "rotate V + vec(K, K, K), A",
      "a = clamp(N, -2, 2)",
      "b = sin(A)",
      "c = c / 2 + cos(A)",
      "v = normalize(V + vec(K, K, K))",
      "v = vec(v.y, v.z, v.x)",
      "let t = a; a = b; b = t",
      "let o = heading; T; v = cross(o, heading)",
      "let m = c; repeat 2 { m = m / 2 + b; b = sin(A) }; c = m / 2",
      "if uniform(0, 1) < 0.1 and C { stop }",
      "repeat 3 { lt 9 * p; ut 20; fd p }",
      "if C B",
      "if C B else B",
      "if C B else if C B else B",
      "repeat 2 B",
      "repeat mod(id, 4) B",
      "repeat mod(step, 3) B",
      "if C { repeat clamp(N, 0, 2) + 0.37 B }",
      "wobble(A)",
      "add cloud, V, N",
      "repeat 1 { let n = mod(id, 3); while n > 0 { n -= 1; S; if C { break } } }"}},
    {'J', 1, {"goto pos / 2 + V"}},
    /* Turtles are put 0.9 from the origin, where none of these has its wrong side. */
    {'R',
     6,
     {"wall box(vec(-1, -1.2, -1.1), vec(1.3, 1, 1.5)) bounce H", "wall box(vec(-1, -1, -1), vec(1, 1, 1)) wrap H",
      "wall sphere(w / 9, 1.3) bounce H", "wall cylinder(w / 9, vec(K, K, K), 1.2) bounce H",
      "wall mesh(\"room\") bounce H", "wall spheres(\"foam\") bounce H"}},
    {'W',
     16,
     {"wall plane(vec(0, 0, -2), vec(K, K, 3)) stop H", "obstacle sphere(w / 9, 0.6) bounce H",
      "obstacle box(vec(-0.5, -0.4, -0.3), vec(0.3, 0.4, 0.5)) bounce H",
      "obstacle cylinder(vec(1.3, 0, 0), vec(0, K, K), 0.29) stop H", "obstacle sphere(vec(K, K, K), 0.8) pass H",
      "wall ground pass H", "wall box(-vec(1, 1, 1), vec(K, K, K)) pass H", "wall sphere(w, 40) stop H",
      "obstacle beads bounce H", "wall beads pass H", "obstacle stone bounce H", "wall stone pass H",
      "obstacle mesh(\"sheet\") pass H", "obstacle cylinders(\"rods\") pass { note() }", "wall ground pass { note() }",
      "wall sphere(w, 1) pass { note() }"}},
    {'H', 4, {"", "", "{ E }", "{ E; E }"}},
    {'E',
     13,
     {"add events, hit_normal.x", "v = hit_normal + unwrapped / 9", "a = a / 2 + uniform(0, 1) + mod(id, 3) / 9",
      "face hit_direction; T", "if uniform(0, 1) < 0.3 { face bounce(hit_direction, hit_normal) }", "if C { stop }",
      "if 0 { T }", "b = sin(A)", "repeat mod(id, 3) { c = c / 2 + normal(0, 1) }", "if a < K { bounce }",
      "if C { halt }", "redirect hit_normal + random_direction() / 2", "if b > K { redirect -hit_direction }"}},
    {'B', 3, {"{ S }", "{ S; S }", "{ S\nS\nS }"}},
};

typedef struct {
    uint64_t seed, draws;
    bool compass, walled;
    char *end;
} generator;

static char text[1 << 18];

static size_t below(generator *g, size_t limit) { return bale_branch_key(g->seed, g->draws++) % limit; }

static const char *choose(generator *g, const rule *r, int depth)
{
    size_t count = r->leaves;
    while (depth > 0 && count < BALE_COUNT_OF(r->patterns) && r->patterns[count])
        count++;
    const char *pattern = r->patterns[below(g, count)];
    if (g->walled && r->letter == 'J')
        return "goto 0.9 * random_direction()";
    return g->compass && strcmp(pattern, "roll A") == 0 ? "lt A" : pattern;
}

static void expand(generator *g, const char *pattern, int depth)
{
    for (; *pattern; pattern++) {
        if (g->end + 16 > text + sizeof text)
            abort();
        const rule *r = rules;
        while (r < rules + BALE_COUNT_OF(rules) && r->letter != *pattern)
            r++;
        if (r < rules + BALE_COUNT_OF(rules))
            expand(g, choose(g, r, depth), depth - !strchr("BTJRWH", *pattern));
        else if (*pattern == 'K')
            g->end += snprintf(g->end, 16, "(%de-4)", (int)below(g, 2000) * 10 - 9997);
        else
            *g->end++ = *pattern;
    }
    *g->end = '\0';
}

const char *random_model(uint64_t seed)
{
    generator g = {.seed = bale_branch_key(1, seed), .compass = seed % 5 == 4, .walled = seed / 2 % 2, .end = text};
    expand(&g, g.compass ? "turns compass\n" : "", 0);
    expand(&g,
           "timestep 0.125\nparam p = K\nparam w = vec(K, p, K)\n"
           "shape ground = plane(w, vec(K, K, K))\nshape rock = hull(w, -w, vec(K, K, K), vec(K, p, K), vec(K, K, K))\n"
           "shape stone = mesh(\"rock\")\nshape beads = spheres(\"balls\")\n"
           "table list = [p, K, 1]\ntable numbers = \"numbers\"\ngrid flow = \"flow\"\n"
           "def mix(x, y) = x / 2 + y * uniform(0, 1)\ndef swirl(q, t) = flow(normalize(q + w), tanh(t))\n"
           "def halved(x) { while abs(x) > 0.3771 { if abs(x) > 9 { return 1 }; x /= 2 }; return x }\n"
           "def wobble(x) { if x < 1.71 { return }; lt x + normal(0, 9) }\n"
           "def note() { b = hit_index / 99; if uniform(0, 1) < 0.4 { bounce } }\n"
           "var a = uniform(-1, 1)\nvar b = K\nvar c = normal(0, 0.5)\nvar v = random_direction()\n"
           "tally events = -1, 1, 5\nmean m = V where C\nhistogram h = N, -1, 2, 7, N\n"
           "tally cloud = cells(box(-vec(1.1, 1.2, 1.3), vec(1.4, 1.5, 1.6)), 3, 1, 2)\nmean each[k < 3] = list[k] * N "
           "where C\n"
           "start { face random_direction(); goto 0.9 * random_direction(); S }\n",
           2);
    expand(&g, seed % 3 ? "step { S\nS\nS }\n" : "step { S }\n", 3);
    expand(&g, seed % 7 < 2 ? "step { if C { advect swirl } }\n" : "", 1);
    expand(&g, g.walled ? "W\nR\nW\nstep { fd 0.7 + a }\n" : "", 2);
    if (g.walled && seed % 7 == 0 && !strstr(text, ") wrap"))
        expand(&g, "obstacle cylinders(\"straws\") bounce H\n", 2);
    if (g.walled && seed / 8 % 2)
        expand(&g,
               seed % 3
                   ? "wall rock pass H\n"
                   : "obstacle hull(w / 4, -w / 4, vec(K, K, K) / 2, vec(K, K, K) / 2, vec(K, K, K) / 2) bounce H\n",
               2);
    return text;
}

/* The models of the same names, each as a programmer who cares about speed would write it in C for that job alone.
 * This is built for each precision and width of vector, with -ffast-math and glibc's vector functions. */
#include "jobs.h"
#include "vector_tile.h"

static void walk(tile *t, int steps)
{
    for (int step = 0; step < steps; step++) {
        EACH_TURTLE {
            const real yaw = (60 * draw(t, i) - 30) * DEGREE;
            const real pitch = (60 * draw(t, i) - 30) * DEGREE;
            swing(t->heading, t->left, i, cosine(yaw), sine(yaw));
            swing(t->heading, t->up, i, cosine(pitch), sine(pitch));
            forward(t, i, 1);
        }
    }
}

static void helix(tile *t, int steps)
{
    real bends[2][TILE];
    real twists[2][TILE];
    real speeds[TILE];
    EACH_TURTLE {
        const real bend = (1 + 19 * draw(t, i)) * DEGREE;
        const real twist = (1 + 19 * draw(t, i)) * DEGREE;
        bends[0][i] = cosine(bend);
        bends[1][i] = sine(bend);
        twists[0][i] = cosine(twist);
        twists[1][i] = sine(twist);
        speeds[i] = R(0.5) + draw(t, i);
    }
    for (int step = 0; step < steps; step++) {
        EACH_TURTLE {
            swing(t->heading, t->left, i, bends[0][i], bends[1][i]);
            swing(t->left, t->up, i, twists[0][i], twists[1][i]);
            forward(t, i, speeds[i]);
        }
    }
}

/* The turtles that tumble are listed first, and their angles are made together. */
static void tumble(tile *t, int steps)
{
    real chances[TILE];
    real rolls[2][TILE];
    real yaws[2][TILE];
    int takers[TILE + 1];
    for (int step = 0; step < steps; step++) {
        EACH_TURTLE {
            forward(t, i, 1);
            chances[i] = draw(t, i);
        }
        int count = 0;
        for (int i = 0; i < TILE; i++) {
            takers[count] = i;
            count += chances[i] < R(0.1);
        }
        const int padded = (count + 7) & ~7;
#pragma omp simd simdlen(8)
        for (int j = 0; j < padded; j++) {
            const real roll = TAU * draw(t, j);
            const real radius = normal_radius(t, j);
            const real yaw = (68 + 36 * radius * cosine(TAU * draw(t, j))) * DEGREE;
            rolls[0][j] = cosine(roll);
            rolls[1][j] = sine(roll);
            yaws[0][j] = cosine(yaw);
            yaws[1][j] = sine(yaw);
        }
        for (int j = 0; j < count; j++) {
            swing(t->left, t->up, takers[j], rolls[0][j], rolls[1][j]);
            swing(t->heading, t->left, takers[j], yaws[0][j], yaws[1][j]);
        }
    }
}

static void trap(tile *t, int steps)
{
    for (int step = 0; step < steps; step++) {
        EACH_TURTLE {
            const real radius = R(0.1) * normal_radius(t, i);
            const real angle = TAU * draw(t, i);
            const real other = R(0.1) * normal_radius(t, i);
            const vec kick = {radius * cosine(angle), radius * sine(angle), other * cosine(TAU * draw(t, i))};
            place(t, i, along(kick, R(0.99), position_of(t, i)));
        }
    }
}

/* `phases` has what the flow needs of the time, at the step's start, middle and end. */
INLINE vec runge_kutta(vec p, vec (*flow)(vec, real), const real *phases, real h)
{
    const vec a = flow(p, phases[0]);
    const vec b = flow(along(p, h / 2, a), phases[1]);
    const vec c = flow(along(p, h / 2, b), phases[1]);
    const vec d = flow(along(p, h, c), phases[2]);
    return along(p, h / 6, along(along(along(a, 2, b), 2, c), 1, d));
}

INLINE vec lorenz_flow(vec p, real unused)
{
    (void)unused;
    return (vec){10 * (p.y - p.x), p.x * (28 - p.z) - p.y, p.x * p.y - R(8.0 / 3) * p.z};
}

static void lorenz(tile *t, int steps)
{
    static const real phases[3];
    for (int i = 0; i < 3 * TILE; i++)
        t->position[i / TILE][i % TILE] = 20 * draw(t, i % TILE) + R(i < 2 * TILE ? -10 : 10);
    for (int step = 0; step < steps; step++) {
        EACH_TURTLE {
            place(t, i, runge_kutta(position_of(t, i), lorenz_flow, phases, R(0.002)));
        }
    }
}

INLINE vec gyre_flow(vec p, real a)
{
    const real f = TAU / 2 * (a * p.x * p.x + (1 - 2 * a) * p.x);
    const real y = TAU / 2 * p.y;
    const real speed = R(0.1 * M_PI);
    return (vec){-speed * sine(f) * cosine(y), speed * cosine(f) * sine(y) * (2 * a * p.x + 1 - 2 * a), 0};
}

static void gyre(tile *t, int steps)
{
    const real h = R(0.02);
    for (int i = 0; i < 2 * TILE; i++)
        t->position[i / TILE][i % TILE] = R(i < TILE ? 2 : 1) * draw(t, i % TILE);
    for (int step = 0; step < steps; step++) {
        real phases[3];
        for (int k = 0; k < 3; k++)
            phases[k] = sine(TAU * h * R(2 * step + k) / 20) / 4;
        EACH_TURTLE {
            place(t, i, runge_kutta(position_of(t, i), gyre_flow, phases, h));
        }
    }
}

double VECTOR_SWARM(vector_job job, int turtles, int steps)
{
    static void (*const lives[])(tile *, int) = {walk, helix, tumble, trap, lorenz, gyre};
    static _Alignas(64) tile t;
    uint64_t seed = 1;
    double sum = 0;
    for (int first = 0; first < turtles; first += TILE) {
        start_tile(&t, &seed);
        lives[job](&t, steps);
        for (int i = 0; i < TILE; i++) {
            const vec p = position_of(&t, i);
            sum += p.x * p.x + p.y * p.y + p.z * p.z;
        }
    }
    return sum / turtles;
}

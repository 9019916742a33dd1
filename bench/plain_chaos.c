/* The chaos game as a competent programmer would write it: one chain, and no branch on the choice of map. */
#include "jobs.h"

enum { MOST_MAPS = 8, COLUMNS = 13 };

double plain_chaos(const double *rows, int count, float (*points)[3], int point_count)
{
    float maps[MOST_MAPS][COLUMNS - 1] = {{0}};
    uint32_t ends[MOST_MAPS];
    double sum = 0;
    for (int i = 0; i < MOST_MAPS; i++) {
        for (int k = 0; k < COLUMNS - 1 && i < count; k++)
            maps[i][k] = (float)rows[i * COLUMNS + k];
        sum += i < count ? rows[i * COLUMNS + COLUMNS - 1] : 0;
        ends[i] = i + 1 < count ? (uint32_t)(sum * UINT32_MAX) : UINT32_MAX;
    }
    uint64_t state = 1;
    float x = 0;
    float y = 0;
    float z = 0;
    for (int i = 0; i < point_count; i++) {
        state = state * 6364136223846793005U + 1442695040888963407U;
        int choice = 0;
        for (int k = 0; k < MOST_MAPS; k++)
            choice += (uint32_t)(state >> 32) > ends[k];
        const float *m = maps[choice];
        const float next[] = {m[9] + m[0] * x + m[1] * y + m[2] * z, m[10] + m[3] * x + m[4] * y + m[5] * z,
                              m[11] + m[6] * x + m[7] * y + m[8] * z};
        points[i][0] = x = next[0];
        points[i][1] = y = next[1];
        points[i][2] = z = next[2];
    }
    return point_count;
}

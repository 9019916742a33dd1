/* Writes the bits of one draw without end, for a battery of tests: random_stream ids | dieharder -g 200 -a -Y 1
 * With "ids" they are the first block of every turtle, and with "steps" every block of one turtle. */
#include "reference/draws.h"
#include "simd/stream.h"

#include <stdio.h>
#include <string.h>

enum { BLOCKS = 4096 };

int main(int argc, char **argv)
{
    const bool across_ids = argc == 2 && strcmp(argv[1], "ids") == 0;
    if (!across_ids && !(argc == 2 && strcmp(argv[1], "steps") == 0)) {
        fputs("usage: random_stream ids|steps\n", stderr);
        return 2;
    }
    const uint64_t key = bale_branch_key(bale_branch_key(0, 0), 0);
    uint32_t blocks[BLOCKS][4];
    uint64_t n = 0;
    do {
        for (size_t i = 0; i < BLOCKS; i++, n++)
            bale_scalar_block(blocks[i], key, across_ids ? n : 0, across_ids ? 0 : n);
    } while (fwrite(blocks, sizeof blocks, 1, stdout) == 1);
    return 0;
}

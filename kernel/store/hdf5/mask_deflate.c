/* One block of RFC 1951, always with the same Huffman code. The longest repeat takes one bit, and each of 32 other
 * symbols takes six: the bytes 0 to 2, the end, and the shorter repeats. The only distance, 1, takes one bit. */
#include "store/hdf5/mask_deflate.h"

#include <libdeflate.h>
#include <stdbool.h>
#include <string.h>

enum { LITERALS = 3, END = 256, LONGEST = 285, LONGEST_REPEAT = 258, SHORTEST_REPEAT = 3, SYMBOL_BITS = 6 };

typedef struct {
    uint8_t *next, *end;
    uint64_t bits;
    unsigned count;
} bit_stream;

static void put(bit_stream *s, uint32_t bits, unsigned count)
{
    s->bits |= (uint64_t)bits << s->count;
    for (s->count += count; s->count >= 8; s->count -= 8, s->bits >>= 8)
        if (s->next < s->end)
            *s->next++ = (uint8_t)s->bits;
}

/* Huffman codes go from their highest bit. */
static void put_symbol(bit_stream *s, unsigned symbol)
{
    const unsigned code = 32 + (symbol < END ? symbol : symbol - END + LITERALS);
    uint32_t reversed = 0;
    for (unsigned bit = 0; bit < SYMBOL_BITS; bit++)
        reversed |= (code >> bit & 1) << (SYMBOL_BITS - 1 - bit);
    put(s, reversed, SYMBOL_BITS);
}

static void put_header(bit_stream *s)
{
    /* The code's own lengths are coded: 0 as 0, 1 as 10 and 6 as 11. This says so, in the order of section 3.2.7. */
    static const uint8_t lengths_of_lengths[18] = {[3] = 1, [7] = 2, [17] = 2};
    put(s, 0x0178, 16);    /* zlib's header */
    put(s, 1 | 2 << 1, 3); /* the last block, with its own code */
    put(s, LONGEST - END, 5);
    put(s, 0, 5);
    put(s, sizeof lengths_of_lengths - 4, 4);
    for (size_t i = 0; i < sizeof lengths_of_lengths; i++)
        put(s, lengths_of_lengths[i], 3);
    for (unsigned symbol = 0; symbol < LONGEST; symbol++) {
        const bool is_used = symbol < LITERALS || symbol >= END;
        put(s, is_used ? 3 : 0, is_used ? 2 : 1);
    }
    put(s, 1, 2);
    put(s, 1, 2);
}

static void put_run(bit_stream *s, uint8_t byte, size_t length)
{
    put_symbol(s, byte);
    size_t left = length - 1;
    for (; left >= LONGEST_REPEAT; left -= LONGEST_REPEAT)
        put(s, 0, 2);
    if (left < SHORTEST_REPEAT) {
        for (; left > 0; left--)
            put_symbol(s, byte);
        return;
    }
    const unsigned over = (unsigned)left - SHORTEST_REPEAT;
    const unsigned extra_bits = over < 8 ? 0 : 29 - (unsigned)__builtin_clz(over);
    put_symbol(s, END + 1 + 4 * extra_bits + (over >> extra_bits));
    put(s, over & ((1U << extra_bits) - 1), extra_bits + 1);
}

static size_t run_length(const uint8_t *bytes, size_t size)
{
    const uint8_t *other = memchr(bytes, !*bytes, size);
    return other ? (size_t)(other - bytes) : size;
}

size_t bale_deflate_mask(const uint8_t *mask, size_t size, uint8_t *out, size_t room)
{
    uint8_t bits = 0;
    for (size_t i = 0; i < size; i++)
        bits |= mask[i];
    if (bits > 1)
        return 0;
    bit_stream s = {.next = out, .end = out + room};
    put_header(&s);
    for (size_t at = 0, length = 0; at < size; at += length) {
        if (s.next == s.end)
            return 0;
        length = run_length(mask + at, size - at);
        put_run(&s, mask[at], length);
    }
    put_symbol(&s, END);
    put(&s, 0, -s.count % 8);
    put(&s, __builtin_bswap32(libdeflate_adler32(1, mask, size)), 32);
    return s.next < s.end ? (size_t)(s.next - out) : 0;
}

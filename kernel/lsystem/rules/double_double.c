#include "lsystem/rules/double_double.h"

#include <math.h>

static bale_double_double sum_of(double a, double b)
{
    const double high = a + b;
    const double part = high - a;
    return (bale_double_double){high, (a - (high - part)) + (b - part)};
}

static bale_double_double add(bale_double_double a, bale_double_double b)
{
    const bale_double_double high = sum_of(a.high, b.high);
    return sum_of(high.high, high.low + (a.low + b.low));
}

static bale_double_double multiply(bale_double_double a, bale_double_double b)
{
    const double high = a.high * b.high;
    return sum_of(high, fma(a.high, b.high, -high) + (a.high * b.low + a.low * b.high));
}

static bale_double_double divide(bale_double_double a, double b)
{
    const double high = a.high / b;
    return sum_of(high, (fma(-high, b, a.high) + a.low) / b);
}

static bale_double_double negate(bale_double_double a) { return (bale_double_double){0 - a.high, 0 - a.low}; }

void bale_double_double_sincos(double numerator, double denominator, bale_double_double *cosine,
                               bale_double_double *sine)
{
    enum { TERMS = 30 };
    static const bale_double_double pi = {0x1.921fb54442d18p+1, 0x1.1a62633145c07p-53};
    int quarters = 0;
    const double rest = remquo(numerator, 90 * denominator, &quarters);
    const bale_double_double x = multiply(divide((bale_double_double){rest, 0}, 180 * denominator), pi);
    bale_double_double sums[2] = {{1, 0}, {0, 0}};
    bale_double_double term = {1, 0};
    for (int k = 1; k < TERMS; k++) {
        term = divide(multiply(term, x), k % 2 ? k : -k);
        sums[k % 2] = add(sums[k % 2], term);
    }
    for (unsigned turn = 0; turn < (unsigned)quarters % 4; turn++) {
        const bale_double_double before = sums[0];
        sums[0] = negate(sums[1]);
        sums[1] = before;
    }
    *cosine = sums[0];
    *sine = sums[1];
}

/* Most factors are 0. */
static void add_product(bale_double_double *sum, const bale_double_double_placement *a, int i,
                        const bale_double_double_placement *b, int k, double sign)
{
    if (a->high.of[i] != 0 && b->high.of[k] != 0)
        *sum = add(*sum, multiply((bale_double_double){sign * a->high.of[i], sign * a->low.of[i]},
                                  (bale_double_double){b->high.of[k], b->low.of[k]}));
}

void bale_double_double_place(bale_double_double_placement *outer, const bale_placement *inner_high,
                              const bale_placement *inner_low)
{
    const bale_double_double_placement a = *outer;
    const bale_double_double_placement b = {*inner_high, *inner_low};
    for (int i = 0; i < BALE_MOTION_NUMBERS; i++) {
        const bool is_offset = i >= BALE_SECOND_OFFSET || (i >= BALE_OFFSET && i < BALE_SECOND_HEADING);
        bale_double_double sum =
            is_offset ? (bale_double_double){a.high.of[i], a.low.of[i]} : (bale_double_double){0, 0};
        if (i < BALE_SECOND_HEADING) {
            for (int m = 0; m < 3; m++)
                add_product(&sum, &a, 3 * m + i % 3, &b, i - i % 3 + m, 1);
        } else {
            add_product(&sum, &a, BALE_SECOND_HEADING + i % 2, &b, i - i % 2, 1);
            add_product(&sum, &a, BALE_SECOND_HEADING + 1 - i % 2, &b, i - i % 2 + 1, i % 2 ? 1 : -1);
        }
        /* Turns that cancel leave a residue, which would show where a coordinate should be 0. */
        if (!is_offset && fabs(sum.high) < 0x1p-96 * (fabs(a.high.of[0]) + fabs(a.high.of[1]) + fabs(a.high.of[2])) *
                                               (fabs(b.high.of[0]) + fabs(b.high.of[1]) + fabs(b.high.of[2])))
            sum = (bale_double_double){0, 0};
        outer->high.of[i] = sum.high;
        outer->low.of[i] = sum.low;
    }
}

void bale_double_double_round_turn(bale_double_double_placement *placement)
{
    enum { STEPS_PER_DEGREE = 4 };
    for (int i = 0; i < BALE_SECOND_OFFSET; i = i + 1 == BALE_OFFSET ? BALE_SECOND_HEADING : i + 1) {
        const bale_double_double entry = {placement->high.of[i], placement->low.of[i]};
        if (!(fabs(entry.high) <= 1))
            continue;
        bale_double_double cosine;
        bale_double_double sine;
        bale_double_double_sincos(round(acos(entry.high) * STEPS_PER_DEGREE * 180 / M_PI), STEPS_PER_DEGREE, &cosine,
                                  &sine);
        if (fabs(add(entry, negate(cosine)).high) < 0x1p-62) {
            placement->high.of[i] = cosine.high;
            placement->low.of[i] = cosine.low;
        }
    }
}

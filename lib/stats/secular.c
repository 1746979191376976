#include "stats/secular.h"

enum { MOST_ITERATIONS = 50 };

/* Convergence is quadratic, so the step after one this small would be negligible. */
constexpr Real SETTLED = (Real)(IS_EXACT ? 1e-9 : 5e-2);

/* Covers eigenvectors that have not quite converged. */
constexpr Real SLACK = (Real)3e-4;

/* A line of the rows, in the eigenvectors' terms. */
typedef struct {
    BatchRows vectors;
    const Batch *values;
    size_t at;
    Real leverage;
    CacheLine rest, rest_value; /* the squared length that lies outside, and its mean eigenvalue */
} RowParts;

/* The row's squared part along an eigenvector. */
INLINED Real part_of(const RowParts *parts, size_t j, size_t w)
{
    Real element = LINES(row_at(parts->vectors, j))[parts->at].at[w];
    return element * element * real_max(SPREAD(parts->values[j], w), 0);
}

/* The mean eigenvalue is a ratio of moments: the second to the first, or else the first to the
 * number of dimensions that the rest is spread over. */
INLINED void measure_rest(RowParts *parts, const Spectrum *spectrum)
{
    const size_t at = parts->at;
    CacheLine first = LINES(spectrum->diagonal)[at], second = first, room;
    if (spectrum->squares)
        second = LINES(spectrum->squares)[at];
    ACROSS (w)
        room.at[w] = 1 / parts->leverage;
    for (size_t j = 0; j < parts->vectors.count; j++)
        ACROSS (w) {
            Real element = LINES(row_at(parts->vectors, j))[at].at[w];
            room.at[w] -= element * element;
            first.at[w] -= part_of(parts, j, w);
            second.at[w] -= part_of(parts, j, w) * SPREAD(parts->values[j], w);
        }
    const CacheLine above = spectrum->squares ? second : first,
                    below = spectrum->squares ? first : room;
    const Batch most = parts->values[spectrum->squares ? parts->vectors.count - 1 : 1];
    ACROSS (w) {
        Real mean = real_max(above.at[w], 0) / real_max(below.at[w], REAL_EPSILON);
        parts->rest.at[w] = real_max(first.at[w], 0);
        parts->rest_value.at[w] = real_min(mean, SPREAD(most, w));
    }
}

/* Taking out a row with squared parts z_j lowers the largest eigenvalue by the root f of
 *     z_1 / f = 1 / leverage + sum over j > 1 of z_j / (d_j - f),    d_j = e_1 - e_j,
 * in [0, d_2]. Each iteration replaces the right by a + b / (d_2 - f), with the same value and
 * slope, and solves the quadratic; the iterates rise to the root (Bunch, Nielsen and Sorensen
 * 1978). */
INLINED bool improve(const RowParts *parts, CacheLine *falls)
{
    const Batch *values = parts->values;
    CacheLine gap, least, near, constant, pole, moving;
    ACROSS (w) {
        gap.at[w] = SPREAD(values[0], w) - SPREAD(values[1], w);
        least.at[w] = real_max(SPREAD(values[0], w), REAL_EPSILON) * REAL_EPSILON * REAL_EPSILON;
        near.at[w] = real_max(gap.at[w] - falls->at[w], least.at[w]);
        Real inverse = 1 / (near.at[w] + (SPREAD(values[1], w) - parts->rest_value.at[w]));
        Real term = parts->rest.at[w] * inverse;
        constant.at[w] = 1 / parts->leverage + term * (1 - near.at[w] * inverse);
        pole.at[w] = term * (near.at[w] * inverse);
    }
    for (size_t j = 1; j < parts->vectors.count; j++)
        ACROSS (w) {
            Real inverse = 1 / (near.at[w] + (SPREAD(values[1], w) - SPREAD(values[j], w)));
            Real term = part_of(parts, j, w) * inverse;
            constant.at[w] += term * (1 - near.at[w] * inverse);
            pole.at[w] += term * (near.at[w] * inverse);
        }
    ACROSS (w) {
        Real own = part_of(parts, 0, w), b = pole.at[w] * near.at[w];
        Real sum = constant.at[w] * gap.at[w] + own, difference = constant.at[w] * gap.at[w] - own;
        Real root = real_sqrt(difference * difference + b * (b + 2 * sum));
        Real fall = 2 * own * gap.at[w] / real_max(sum + b + root, least.at[w]);
        moving.at[w] = fall - falls->at[w] - SETTLED * fall;
        falls->at[w] = fall;
    }
    return line_any(&moving);
}

/* The rest's term is convex in its eigenvalues. So it is least if they all equal their mean
 * (Jensen), and most if they are at the ends of their range (Edmundson and Madansky). This moves
 * the falls to midway, and returns how far that may be off. */
INLINED CacheLine bracket(const RowParts *parts, CacheLine *falls)
{
    CacheLine errors;
    ACROSS (w) {
        Real top = SPREAD(parts->values[0], w) - falls->at[w], mean = parts->rest_value.at[w];
        Real most = SPREAD(parts->values[parts->vectors.count - 1], w);
        Real excess =
            parts->rest.at[w] * mean * (most - mean) / (top * (top - mean) * (top - most));
        /* A mean at the end of the range betrays a repeated eigenvalue, which Lanczos finds once.
         */
        Real half = (top > most && mean < most ? real_min(excess, 1) : 1) / 2;
        errors.at[w] = falls->at[w] * (half + SLACK);
        falls->at[w] *= 1 - half;
    }
    return errors;
}

WIDELY_VECTORISED static void solve(const Spectrum *spectrum, Batch *falls, Batch *errors)
{
    Real count = (Real)spectrum->vectors.length,
         leverage = spectrum->centred ? count / (count - 1) : 1;
    for (size_t at = 0; at < batch_lines(spectrum->vectors.length); at++) {
        RowParts parts = {spectrum->vectors, spectrum->values, at, leverage};
        CacheLine found = {};
        if (spectrum->diagonal)
            measure_rest(&parts, spectrum);
        for (int i = 0; i < MOST_ITERATIONS && improve(&parts, &found); i++)
            continue;
        if (spectrum->squares)
            LINES(errors)[at] = bracket(&parts, &found);
        LINES(falls)[at] = found;
    }
}

void secular_falls(const Spectrum *spectrum, Batch *falls, Batch *errors)
{
    solve(spectrum, falls, errors);
}

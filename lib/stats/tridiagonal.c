#include "stats/tridiagonal.h"

/* Each narrowing cuts a value's interval into PROBES + 1. */
enum { PROBES = IS_EXACT ? 8 : 2, NARROWINGS = IS_EXACT ? 19 : 11, MOST_SWEEPS = 60 };

/* Stands in for a pivot of zero. */
constexpr Real TINY = REAL_EPSILON * REAL_EPSILON;

/* Dropping a coupling of this share of the largest eigenvalue moves them only by its square. */
constexpr Real NEGLIGIBLE = IS_EXACT ? REAL_EPSILON : (Real)1e-3;

/* Gershgorin's bound on the eigenvalues. */
INLINED Batch upper_bound(const Tridiagonal *matrix)
{
    Batch bound = batch_of(TINY), before = batch_of(0);
    for (size_t i = 0; i < matrix->size; i++)
        EACH_SET (s) {
            Real after = real_abs(matrix->beside[i].of[s]);
            bound.of[s] = real_max(bound.of[s], matrix->diagonal[i].of[s] + before.of[s] + after);
            before.of[s] = after;
        }
    return bound;
}

/* By Sturm counts, at several points at once. */
WIDELY_VECTORISED static void find_top_two(const Tridiagonal *matrix, Batch values[2])
{
    Batch low[2] = {{}}, width = upper_bound(matrix);
    for (int narrowing = 0; narrowing < NARROWINGS; narrowing++) {
        Batch probes[2 * PROBES], pivots[2 * PROBES], above[2 * PROBES];
        EACH_SET (s)
            width.of[s] *= (Real)1.00001 / (PROBES + 1);
        for (size_t p = 0; p < 2 * PROBES; p++)
            EACH_SET (s) {
                probes[p].of[s] = low[p / PROBES].of[s] + width.of[s] * (Real)(p % PROBES + 1);
                pivots[p].of[s] = matrix->diagonal[0].of[s] - probes[p].of[s];
                above[p].of[s] = pivots[p].of[s] >= 0 ? 1 : 0;
            }
        for (size_t i = 1; i < matrix->size; i++) {
            const Batch diagonal = matrix->diagonal[i], beside = matrix->beside[i - 1];
            /* A pivot of zero makes the next one infinite, which still counts rightly. */
            for (size_t j = 0; j < batch_lines(2 * PROBES); j++)
                ACROSS (w) {
                    Real coupling = SPREAD(beside, w) * SPREAD(beside, w) + TINY * TINY;
                    Real pivot = (SPREAD(diagonal, w) - LINES(probes)[j].at[w]) -
                                 coupling / LINES(pivots)[j].at[w];
                    LINES(above)[j].at[w] += pivot >= 0 ? 1 : 0;
                    LINES(pivots)[j].at[w] = pivot;
                }
        }
        for (size_t p = 0, which = 0; p < 2 * PROBES; which = ++p / PROBES)
            EACH_SET (s)
                low[which].of[s] =
                    above[p].of[s] > (Real)which ? probes[p].of[s] : low[which].of[s];
    }
    for (size_t which = 0; which < 2; which++)
        EACH_SET (s)
            values[which].of[s] = low[which].of[s] + width.of[s] / 2;
}

void tridiagonal_top_two(const Tridiagonal *matrix, Batch values[2])
{
    find_top_two(matrix, values);
}

INLINED Real nonzero(Real pivot)
{
    return real_abs(pivot) < TINY ? TINY : pivot;
}

/* Twisted factorisation (Parlett and Dhillon 1997): eliminate from both ends, and solve outwards
 * from the row where the two meet best. */
WIDELY_VECTORISED static void find_vector(const Tridiagonal *matrix, const Batch *value,
                                          Batch *vector, Batch *scratch)
{
    const Batch *diagonal = matrix->diagonal, *beside = matrix->beside;
    size_t last = matrix->size - 1;
    Batch *down = scratch, *up = scratch + matrix->size;
    Batch top = batch_of(0), bottom = top, twist = top, least = batch_of(INFINITY);
    up[0] = top;
    for (size_t i = 0, j = last; i < last; i++, j--)
        EACH_SET (s) {
            down[i].of[s] = beside[i].of[s] / nonzero(diagonal[i].of[s] - value->of[s] - top.of[s]);
            top.of[s] = beside[i].of[s] * down[i].of[s];
            up[j].of[s] =
                beside[j - 1].of[s] / nonzero(diagonal[j].of[s] - value->of[s] - bottom.of[s]);
            bottom.of[s] = beside[j - 1].of[s] * up[j].of[s];
        }
    down[last] = top = batch_of(0);
    for (size_t i = 0; i <= last; i++) {
        const Batch after = up[i < last ? i + 1 : 0];
        const Real row = (Real)i;
        EACH_SET (s) {
            Real mismatch = real_abs(diagonal[i].of[s] - value->of[s] - top.of[s] -
                                     beside[i].of[s] * after.of[s]);
            twist.of[s] = mismatch < least.of[s] ? row : twist.of[s];
            least.of[s] = real_min(mismatch, least.of[s]);
            top.of[s] = beside[i].of[s] * down[i].of[s];
        }
    }
    top = bottom = batch_of(0);
    for (size_t i = last + 1; i-- > 0;) {
        const Real row = (Real)i;
        EACH_SET (s)
            vector[i].of[s] = top.of[s] = twist.of[s] == row ? 1 : -down[i].of[s] * top.of[s];
    }
    for (size_t i = 0; i <= last; i++) {
        const Real row = (Real)i;
        EACH_SET (s) {
            Real known = vector[i].of[s], next = -up[i].of[s] * bottom.of[s];
            vector[i].of[s] = bottom.of[s] = twist.of[s] < row ? next : known;
        }
    }
    batch_pad(vector, last + 1);
    batch_scale(vector, batch_inverse(batch_norm(vector, last + 1)), vector, last + 1);
}

void tridiagonal_vector(const Tridiagonal *matrix, const Batch *value, Batch *vector,
                        Batch *scratch)
{
    find_vector(matrix, value, vector, scratch);
}

INLINED void rotate_rows(BatchRows rows, size_t i, size_t k, Batch cosine, Batch sine)
{
    CacheLine *upper = LINES(row_at(rows, i)), *lower = LINES(row_at(rows, k));
    for (size_t j = 0; j < batch_lines(rows.length); j++)
        ACROSS (w) {
            Real a = upper[j].at[w], b = lower[j].at[w];
            upper[j].at[w] = SPREAD(cosine, w) * a + SPREAD(sine, w) * b;
            lower[j].at[w] = SPREAD(cosine, w) * b - SPREAD(sine, w) * a;
        }
}

/* One implicit QR step on rows first to last, with Wilkinson's shift (Golub and Van Loan, 8.3).
 * Where a coupling of zero ends the bulge, a new one begins. */
INLINED void chase_bulge(Tridiagonal *matrix, size_t first, size_t last, BatchRows rows)
{
    Batch *diagonal = matrix->diagonal, *beside = matrix->beside;
    Batch shift, lead = batch_of(0), bulge = lead, top = diagonal[first], link = beside[first];
    EACH_SET (s) {
        Real half = (diagonal[last - 1].of[s] - diagonal[last].of[s]) / 2;
        Real corner = beside[last - 1].of[s], root = real_sqrt(half * half + corner * corner);
        shift.of[s] =
            diagonal[last].of[s] - corner * corner / nonzero(half + (half < 0 ? -root : root));
    }
    for (size_t i = first; i < last; i++) {
        Batch cosine, sine, radius;
        EACH_SET (s) {
            bool anew = real_abs(lead.of[s]) + real_abs(bulge.of[s]) < TINY;
            Real x = anew ? top.of[s] - shift.of[s] : lead.of[s];
            Real y = anew ? link.of[s] : bulge.of[s], length = real_sqrt(x * x + y * y);
            Real c = length < TINY ? 1 : x / length, n = length < TINY ? 0 : y / length;
            Real moved = n * (diagonal[i + 1].of[s] - top.of[s]) + 2 * c * link.of[s];
            diagonal[i].of[s] = top.of[s] + n * moved;
            top.of[s] = diagonal[i + 1].of[s] - n * moved;
            lead.of[s] = c * moved - link.of[s];
            bulge.of[s] = n * beside[i + 1].of[s];
            link.of[s] = c * beside[i + 1].of[s];
            radius.of[s] = anew ? 0 : length;
            cosine.of[s] = c;
            sine.of[s] = n;
        }
        if (i > first)
            beside[i - 1] = radius;
        rotate_rows(rows, i, i + 1, cosine, sine);
    }
    diagonal[last] = top;
    beside[last - 1] = lead;
}

/* Makes a negligible coupling zero. Returns whether any set has more than that. */
INLINED bool is_coupled(Batch *coupling, Batch bound)
{
    Batch size;
    EACH_SET (s) {
        Real value = coupling->of[s];
        coupling->of[s] = real_abs(value) > NEGLIGIBLE * bound.of[s] ? value : 0;
        size.of[s] = real_abs(coupling->of[s]);
    }
    return batch_any(size);
}

INLINED void raise_if_larger(Batch *values, BatchRows rows, size_t place, size_t other)
{
    Batch stays, moves;
    EACH_SET (s) {
        Real a = values[place].of[s], b = values[other].of[s];
        stays.of[s] = b > a ? 0 : (Real)1;
        moves.of[s] = 1 - stays.of[s];
        values[place].of[s] = real_max(a, b);
        values[other].of[s] = real_min(a, b);
    }
    if (batch_any(moves))
        rotate_rows(rows, place, other, stays, moves);
}

WIDELY_VECTORISED static void diagonalise(Tridiagonal *matrix, size_t sorted, BatchRows rows)
{
    Batch bound = upper_bound(matrix);
    int sweeps = 0;
    for (size_t last = matrix->size - 1; last > 0;) {
        size_t first = last;
        while (first > 0 && is_coupled(&matrix->beside[first - 1], bound))
            first--;
        if (first < last && sweeps++ < MOST_SWEEPS) {
            chase_bulge(matrix, first, last, rows);
        } else {
            last--;
            sweeps = 0;
        }
    }
    for (size_t place = 0; place < sorted; place++)
        for (size_t other = place + 1; other < matrix->size; other++)
            raise_if_larger(matrix->diagonal, rows, place, other);
}

void tridiagonal_diagonalise(Tridiagonal *matrix, size_t sorted, BatchRows rows)
{
    diagonalise(matrix, sorted, rows);
}

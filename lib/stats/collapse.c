#include "stats/collapse.h"

#include "base/names.h"
#include "stats/blas.h"
#include "stats/center.h"

#include <math.h>

enum { BLOCK = 256, TILE = 32 };

/* So that a similarity which equals the threshold reaches it. */
constexpr double ROUNDING = 1e-12;

typedef struct {
    double similarity;
    size_t set, stratum;
} Closest;

/* Of two that are equally close, the earlier wins. */
static void consider(Closest *closest, double similarity, size_t set, const size_t *strata)
{
    if ((similarity > closest->similarity ||
         (similarity == closest->similarity && set < closest->set)) &&
        strata[set] == closest->stratum)
        *closest = (Closest){similarity, set, closest->stratum};
}

static double similarity_of(SharedMeasure measure, double shared, double a, double b)
{
    if (measure == SHARED_COSINE)
        return shared / sqrt(a * b);
    return shared / (measure == SHARED_JACCARD ? a + b - shared : a < b ? a : b);
}

/* For each gene, the representatives that hold it: only sets that share one are compared. */
typedef struct {
    uint32_t *holders;
    size_t *start, *end;
} InvertedIndex;

static InvertedIndex new_index(const Members *sets, size_t count, size_t genes)
{
    InvertedIndex index = {.start = NEW(size_t, genes), .end = NEW(size_t, genes)};
    for (size_t s = 0; s < count; s++)
        for (size_t i = 0; i < sets[s].size; i++)
            index.end[sets[s].genes[i]]++;
    size_t total = 0;
    for (size_t gene = 0; gene < genes; gene++) {
        index.start[gene] = total;
        total += index.end[gene];
        index.end[gene] = index.start[gene];
    }
    index.holders = NEW(uint32_t, total);
    return index;
}

size_t *collapse_by_members(const Members *sets, const size_t *strata, size_t count, size_t genes,
                            SharedMeasure measure, double threshold)
{
    InvertedIndex index = new_index(sets, count, genes);
    size_t *representatives = NEW(size_t, count);
    uint32_t *shared = NEW(uint32_t, count), *met = NEW(uint32_t, count + 1);
    for (size_t s = 0, smallest = SIZE_MAX; s < count; s++) {
        const uint32_t *end = sets[s].genes + sets[s].size;
        size_t met_count = 0;
        smallest = size_min(smallest, sets[s].size);
        for (const uint32_t *gene = sets[s].genes; gene < end; gene++)
            for (size_t at = index.start[*gene]; at < index.end[*gene]; at++) {
                met[met_count] = index.holders[at];
                met_count += shared[index.holders[at]]++ == 0;
            }
        Closest closest = {threshold - ROUNDING, s, strata[s]};
        /* Most pairs share too few genes to be close even if the other were the smallest set. */
        uint32_t fewest = 1;
        while (fewest < sets[s].size &&
               similarity_of(measure, fewest, (double)sets[s].size,
                             (double)size_max(fewest, smallest)) < closest.similarity)
            fewest++;
        for (const uint32_t *other = met; other < met + met_count; shared[*other++] = 0)
            if (shared[*other] >= fewest)
                consider(&closest,
                         similarity_of(measure, shared[*other], (double)sets[s].size,
                                       (double)sets[*other].size),
                         *other, strata);
        representatives[s] = closest.set;
        for (const uint32_t *gene = sets[s].genes; closest.set == s && gene < end; gene++)
            index.holders[index.end[*gene]++] = (uint32_t)s;
    }
    free(shared);
    free(met);
    free(index.holders);
    free(index.start);
    free(index.end);
    return representatives;
}

/* The representatives' rows are moved to the front, where one product serves many of them. */
typedef struct {
    double *rows;
    size_t samples;
    size_t *sets, count;
    const size_t *strata;
} Representatives;

static void compare_with_chosen(const Representatives *chosen, size_t from, const double *rows,
                                size_t count, Closest *closest)
{
    alignas(64) double products[TILE * BLOCK];
    int samples = (int)chosen->samples;
    for (; from < chosen->count; from += BLOCK) {
        size_t width = size_min(BLOCK, chosen->count - from);
        cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasTrans, (int)count, (int)width, samples,
                    1.0 / (samples - 1), rows, samples, chosen->rows + from * chosen->samples,
                    samples, 0, products, BLOCK);
        for (size_t i = 0; i < count; i++)
            for (size_t j = 0; j < width; j++)
                consider(&closest[i], products[i * BLOCK + j], chosen->sets[from + j],
                         chosen->strata);
    }
}

size_t *collapse_by_activity(double *rows, const size_t *strata, size_t count, size_t samples,
                             double threshold)
{
    blas_prepare();
    center_matrix(rows, count, samples, (Centering){.center_rows = true, .scale_rows = true});
    size_t *representatives = NEW(size_t, count);
    Representatives chosen = {rows, samples, NEW(size_t, count), 0, strata};
    for (size_t first = 0; first < count; first += BLOCK) {
        Closest closest[BLOCK];
        size_t size = size_min(BLOCK, count - first), known = chosen.count;
        for (size_t i = 0; i < size; i++)
            closest[i] = (Closest){threshold - ROUNDING, first + i, strata[first + i]};
#pragma omp parallel for if (known > BLOCK)
        for (size_t i = 0; i < size; i += TILE)
            compare_with_chosen(&chosen, 0, rows + (first + i) * samples, size_min(TILE, size - i),
                                closest + i);
        for (size_t i = 0, s = first; i < size; i++, s++) {
            compare_with_chosen(&chosen, known, rows + s * samples, 1, closest + i);
            representatives[s] = closest[i].set;
            if (closest[i].set == s) {
                memmove(rows + chosen.count * samples, rows + s * samples, samples * sizeof *rows);
                chosen.sets[chosen.count++] = s;
            }
        }
    }
    free(chosen.sets);
    return representatives;
}

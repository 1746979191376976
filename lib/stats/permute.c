#include "stats/permute.h"

#include "base/limits.h"
#include "stats/blas.h"
#include "stats/classic.h"
#include "stats/compare.h"
#include "stats/order.h"
#include "stats/random.h"
#include "stats/simd.h"
#include "stats/tails.h"

#include <math.h>

typedef struct {
    uint64_t identity; /* the least of its samples' */
    Random random;
    double piece_end;
    size_t first, last; /* of the cycle that is being built */
} ShuffleBlock;

/* Each sample falls on a point of [0, 1) that its name decides. The interval is broken again and
 * again at a uniform point of what remains, and the samples on one piece form a cycle, in order:
 * that is a uniform permutation (Kerov, Olshanski and Vershik's virtual permutations). Unlike a
 * Fisher-Yates shuffle, it changes little when a sample is absent, which only leaves its cycle. */
void shuffle_draw(const Design *design, uint64_t seed, size_t number, size_t *donors)
{
    uint64_t shuffle = random_stream(seed, number).state;
    ShuffleBlock *blocks = NEW(ShuffleBlock, design->blocks);
    double *points = NEW(double, design->count);
    for (size_t b = 0; b < design->blocks; b++)
        blocks[b].identity = UINT64_MAX;
    for (size_t i = 0; i < design->count; i++) {
        Random random = random_stream(shuffle, design->identity[i]);
        ShuffleBlock *block = &blocks[design->block[i]];
        points[i] = random_uniform(&random);
        if (design->identity[i] <= block->identity)
            *block = (ShuffleBlock){design->identity[i], random};
    }
    Ranked *order = order_of(points, design->count);
    for (const Ranked *sample = order; sample < order + design->count; sample++) {
        ShuffleBlock *block = &blocks[design->block[sample->index]];
        if (sample->value < block->piece_end)
            donors[block->last] = sample->index;
        else
            block->first = sample->index;
        while (sample->value >= block->piece_end)
            block->piece_end += (1 - block->piece_end) * random_uniform(&block->random);
        block->last = sample->index;
        donors[block->last] = block->first;
    }
    free(order);
    free(points);
    free(blocks);
}

/* The product of each block's multinomial coefficient, built up a sample at a time. */
double shuffle_labellings(const Design *design)
{
    const LinearModel *model = &design->full;
    double *kind = NEW(double, 1 + model->width);
    double *block_sizes = NEW(double, design->blocks), *kind_sizes = NEW(double, design->count);
    double labellings = 1;
    Names kinds = {};
    for (size_t i = 0; i < design->count; i++) {
        size_t length = 0;
        kind[length++] = (double)design->block[i];
        for (size_t c = design->reduced.width; c < model->width; c++)
            kind[length++] = model->columns[c * model->count + i];
        size_t number = names_add(&kinds, (Text){(const char *)kind, length * sizeof *kind});
        labellings *= ++block_sizes[design->block[i]] / ++kind_sizes[number];
    }
    names_free(&kinds);
    free(block_sizes);
    free(kind_sizes);
    free(kind);
    return round(labellings);
}

/* The moderated test follows Freedman and Lane (1983): a row's residuals from what is adjusted for
 * are shuffled and fitted again. Shuffling the basis instead gives the same fit, and makes all the
 * fits of a tile of rows one matrix product. Shuffles within blocks leave the factors' vectors as
 * they are, so those are not needed; without covariates this is just a shuffle of the labels. */
enum { MOST_IN_BATCH = 96, BATCH_CELLS = 1 << 23, ROWS_IN_TILE = 96 };

/* Shuffles that are worked on together. */
typedef struct {
    const Design *design;
    const RowSource *rows;
    size_t count;
    size_t moving;   /* the number of vectors, from the last, that a shuffle changes */
    size_t *donors;  /* by shuffle and sample; for a classic test, the donors' sides */
    double *vectors; /* by shuffle, vector and sample */
    LinearFit *fits; /* by shuffle and row */
    double *stats;   /* by row and shuffle, from this batch's first */
    size_t stride;
} ShuffleBatch;

typedef struct {
    LinearTest complete, partial;
    Basis reduced, partial_reduced;
    Classic *classic;
    double *tile, *products, *values, *shuffled, *scratch;
    double *coordinates; /* of the contrast's direction, in the moving vectors */
} ShuffleWorker;

/* Into worker->values. Returns whether the row is complete. */
static bool fetch_row(const ShuffleBatch *batch, ShuffleWorker *worker, size_t row)
{
    const Design *design = batch->design;
    batch->rows->fetch(batch->rows->source, row, worker->values);
    return compare_observe(design, worker->values, worker->shuffled).count == design->count;
}

static void draw(const ShuffleBatch *batch, const Basis *basis, uint64_t seed, size_t number,
                 size_t at)
{
    const Design *design = batch->design;
    size_t count = design->count, *donors = batch->donors + at * count;
    shuffle_draw(design, seed, number, donors);
    for (size_t v = 0; v < batch->moving; v++) {
        const double *from = basis->vectors + (design->factor_columns + v) * count;
        double *to = batch->vectors + (at * batch->moving + v) * count;
        for (size_t i = 0; i < count; i++)
            to[i] = from[donors[i]];
    }
    for (size_t i = 0; design->test != TEST_MODERATED && i < count; i++)
        donors[i] = design->side[donors[i]];
}

/* The missing cells stay with their samples, so that each shuffle needs a basis of its own. */
static void fit_partial_row(const ShuffleBatch *batch, ShuffleWorker *worker, size_t row)
{
    size_t count = batch->design->count;
    Basis *reduced = &worker->partial_reduced;
    linear_adapt_basis(reduced, worker->values);
    linear_residuals(reduced, worker->values);
    for (size_t s = 0; s < batch->count; s++) {
        for (size_t i = 0; i < count; i++)
            worker->shuffled[batch->donors[s * count + i]] =
                reduced->present[i] != 0 ? worker->values[i] : NAN;
        linear_adapt_test(&worker->partial, worker->shuffled);
        batch->fits[s * batch->rows->count + row] = linear_fit(&worker->partial, worker->shuffled);
    }
}

/* From a row's products with the moving vectors, and its sum of squares under the reduced model. */
static LinearFit fit_products(const ShuffleBatch *batch, const ShuffleWorker *worker,
                              const double *products, double squares)
{
    const Design *design = batch->design;
    double along = 0, explained = 0, df = (double)worker->complete.full.residual_df;
    for (size_t v = 0; v < batch->moving; v++) {
        double square = products[v] * products[v];
        squares -= square;
        explained += design->factor_columns + v < design->reduced.width ? 0 : square;
        along += worker->coordinates[v] * products[v];
    }
    return (LinearFit){design->contrast ? along : explained / (double)worker->complete.tested,
                       squares > 0 ? squares / df : 0, df};
}

static void fit_tile(const ShuffleBatch *batch, ShuffleWorker *worker, size_t first, size_t end)
{
    size_t count = batch->design->count, width = batch->count * batch->moving;
    size_t rows[ROWS_IN_TILE], held = 0;
    double squares[ROWS_IN_TILE];
    for (size_t row = first; row < end; row++) {
        if (fetch_row(batch, worker, row)) {
            squares[held] = linear_residuals(&worker->reduced, worker->values);
            memcpy(worker->tile + held * count, worker->values, count * sizeof(double));
            rows[held++] = row;
        } else {
            fit_partial_row(batch, worker, row);
        }
    }
    cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasTrans, (int)held, (int)width, (int)count, 1,
                worker->tile, (int)count, batch->vectors, (int)count, 0, worker->products,
                (int)width);
    for (size_t s = 0; s < batch->count; s++)
        for (size_t i = 0; i < held; i++)
            batch->fits[s * batch->rows->count + rows[i]] = fit_products(
                batch, worker, worker->products + i * width + s * batch->moving, squares[i]);
}

static void test_tile(const ShuffleBatch *batch, ShuffleWorker *worker, size_t first, size_t end)
{
    for (size_t row = first; row < end; row++) {
        fetch_row(batch, worker, row);
        classic_load(worker->classic, worker->values);
        for (size_t s = 0; s < batch->count; s++)
            batch->stats[row * batch->stride + s] =
                classic_test(worker->classic, batch->donors + s * batch->design->count, nullptr);
    }
}

/* Each shuffle has its own prior, so that it is exactly the test of a relabelled sheet. */
static void moderate_shuffle(const ShuffleBatch *batch, ShuffleWorker *worker, size_t at)
{
    const LinearFit *fits = batch->fits + at * batch->rows->count;
    Prior prior = moderate_prior(fits, batch->rows->count, MODERATE_LIMMA_FLOOR, worker->scratch);
    bool directed = batch->design->contrast;
    for (size_t row = 0; row < batch->rows->count; row++)
        batch->stats[row * batch->stride + at] = moderate_stat(prior, fits[row], directed);
}

/* Every thread calls this, with its own copy of the batch's description. */
static void run_batches(ShuffleBatch batch, ShuffleWorker *worker, Shuffles shuffles)
{
    bool moderated = batch.design->test == TEST_MODERATED;
    size_t rows = batch.rows->count;
    for (size_t done = 0; done < shuffles.count; done += batch.count, batch.stats += batch.count) {
        batch.count = size_min(batch.count, shuffles.count - done);
        if (shuffles.progress && threads_index() == 0)
            shuffles.progress("shuffling", done, shuffles.count);
#pragma omp for
        for (size_t s = 0; s < batch.count; s++)
            draw(&batch, &worker->complete.full, shuffles.seed, done + s, s);
#pragma omp for schedule(dynamic)
        for (size_t first = 0; first < rows; first += ROWS_IN_TILE)
            (moderated ? fit_tile : test_tile)(&batch, worker, first,
                                               size_min(first + ROWS_IN_TILE, rows));
#pragma omp for
        for (size_t s = 0; s < (moderated ? batch.count : 0); s++)
            moderate_shuffle(&batch, worker, s);
    }
}

double *permute_rows(const Design *design, const RowSource *rows, Shuffles shuffles)
{
    tails_prepare();
    blas_prepare();
    size_t count = design->count;
    size_t moving =
        design->test == TEST_MODERATED ? design->full.width - design->factor_columns : 0;
    size_t size = size_min(MOST_IN_BATCH, BATCH_CELLS / ((moving + 1) * count) + 1);
    ShuffleBatch batch = {.design = design,
                          .rows = rows,
                          .count = size,
                          .moving = moving,
                          .donors = NEW(size_t, size *count),
                          .vectors = NEW(double, (size * moving * count)),
                          .fits = NEW(LinearFit, size * rows->count),
                          .stats = NEW(double, (rows->count * shuffles.count)),
                          .stride = shuffles.count};
#pragma omp parallel
    {
        ShuffleWorker worker = {
            .complete = linear_new_test(design),
            .partial = linear_new_test(design),
            .reduced = linear_new_basis(&design->reduced),
            .partial_reduced = linear_new_basis(&design->reduced),
            .classic = classic_new(design),
            .tile = memory_new_aligned(ROWS_IN_TILE * count, sizeof(double)),
            .products = memory_new_aligned(ROWS_IN_TILE * size * moving, sizeof(double)),
            .values = NEW(double, design->summary.from),
            .shuffled = NEW(double, 2 * count),
            .coordinates = NEW(double, moving),
            .scratch = NEW(double, rows->count)};
        for (size_t v = 0; design->contrast && v < moving; v++)
            worker.coordinates[v] =
                simd_dot(worker.complete.full.vectors + (design->factor_columns + v) * count,
                         worker.complete.direction, count) /
                worker.complete.length;
        run_batches(batch, &worker, shuffles);
        linear_free_test(&worker.complete);
        linear_free_test(&worker.partial);
        linear_free_basis(&worker.reduced);
        linear_free_basis(&worker.partial_reduced);
        classic_free(worker.classic);
        free(worker.tile);
        free(worker.products);
        free(worker.values);
        free(worker.shuffled);
        free(worker.coordinates);
        free(worker.scratch);
    }
    free(batch.donors);
    free(batch.vectors);
    free(batch.fits);
    return batch.stats;
}

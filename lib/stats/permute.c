/* The moderated test follows Freedman and Lane (1983): a row's residuals from what is adjusted for
 * are shuffled and fitted again. Shuffling the basis instead gives the same fit, and makes all the
 * fits of a tile of rows one matrix product. Shuffles within blocks leave the factors' vectors as
 * they are, so those are not needed; without covariates this is just a shuffle of the labels. */
#include "stats/permute.h"

#include "base/limits.h"
#include "stats/blas.h"
#include "stats/classic.h"
#include "stats/compare.h"
#include "stats/shuffle.h"
#include "stats/tails.h"

#include <math.h>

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
} Batch;

typedef struct {
    Basis complete, partial;
    Classic *classic;
    double *tile, *products, *shuffled, *scratch;
} Worker;

/* Returns whether the row is complete. */
static bool fetch_row(const Batch *batch, size_t row, double *values)
{
    batch->rows->fetch(batch->rows->source, row, batch->design, values);
    return compare_flatten(values, batch->design->count).count == batch->design->count;
}

static void draw(const Batch *batch, const Basis *basis, uint64_t seed, size_t number, size_t at)
{
    const Design *design = batch->design;
    size_t count = design->count, *donors = batch->donors + at * count;
    shuffle_draw(design, seed, number, donors);
    for (size_t v = 0; v < batch->moving; v++) {
        const double *from = basis->vectors + (design->factors_end + v) * count;
        double *to = batch->vectors + (at * batch->moving + v) * count;
        for (size_t i = 0; i < count; i++)
            to[i] = from[donors[i]];
    }
    for (size_t i = 0; design->test != TEST_MODERATED && i < count; i++)
        donors[i] = design->side[donors[i]];
}

/* The missing cells stay with their samples, so that each shuffle needs a basis of its own. */
static void fit_partial_row(const Batch *batch, Worker *worker, size_t row, double *values)
{
    const Design *design = batch->design;
    linear_adapt(&worker->partial, values);
    linear_remove(&worker->partial, design->covariates_end, values);
    for (size_t i = 0; i < design->count; i++)
        values[i] = worker->partial.present[i] != 0 ? values[i] : NAN;
    for (size_t s = 0; s < batch->count; s++) {
        for (size_t i = 0; i < design->count; i++)
            worker->shuffled[batch->donors[s * design->count + i]] = values[i];
        linear_adapt(&worker->partial, worker->shuffled);
        batch->fits[s * batch->rows->count + row] = linear_fit(&worker->partial, worker->shuffled);
    }
}

static void fit_tile(const Batch *batch, Worker *worker, size_t first, size_t end)
{
    size_t count = batch->design->count, width = batch->count * batch->moving;
    size_t rows[ROWS_IN_TILE], held = 0;
    double squares[ROWS_IN_TILE];
    for (size_t row = first; row < end; row++) {
        double *values = worker->tile + held * count;
        if (fetch_row(batch, row, values)) {
            squares[held] = linear_remove(&worker->complete, batch->design->covariates_end, values);
            rows[held++] = row;
        } else {
            fit_partial_row(batch, worker, row, values);
        }
    }
    cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasTrans, (int)held, (int)width, (int)count, 1,
                worker->tile, (int)count, batch->vectors, (int)count, 0, worker->products,
                (int)width);
    for (size_t s = 0; s < batch->count; s++)
        for (size_t i = 0; i < held; i++)
            batch->fits[s * batch->rows->count + rows[i]] = linear_fit_products(
                &worker->complete, worker->products + i * width + s * batch->moving, batch->moving,
                squares[i]);
}

static void test_tile(const Batch *batch, Worker *worker, size_t first, size_t end)
{
    for (size_t row = first; row < end; row++) {
        fetch_row(batch, row, worker->shuffled);
        classic_load(worker->classic, worker->shuffled);
        for (size_t s = 0; s < batch->count; s++)
            batch->stats[row * batch->stride + s] =
                classic_test(worker->classic, batch->donors + s * batch->design->count, NULL);
    }
}

/* Each shuffle has its own prior, so that it is exactly the test of a relabelled sheet. */
static void moderate_shuffle(const Batch *batch, Worker *worker, size_t at)
{
    const LinearFit *fits = batch->fits + at * batch->rows->count;
    Prior prior = moderate_prior(fits, batch->rows->count, worker->scratch);
    bool directed = design_is_directed(batch->design);
    for (size_t row = 0; row < batch->rows->count; row++)
        batch->stats[row * batch->stride + at] = moderate_stat(prior, fits[row], directed);
}

/* Every thread calls this, with its own copy of the batch's description. */
static void run_batches(Batch batch, Worker *worker, Shuffles shuffles)
{
    bool moderated = batch.design->test == TEST_MODERATED;
    size_t rows = batch.rows->count;
    for (size_t done = 0; done < shuffles.count; done += batch.count, batch.stats += batch.count) {
        batch.count = size_min(batch.count, shuffles.count - done);
        if (shuffles.progress && threads_index() == 0)
            shuffles.progress("shuffling", done, shuffles.count);
#pragma omp for
        for (size_t s = 0; s < batch.count; s++)
            draw(&batch, &worker->complete, shuffles.seed, done + s, s);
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
    size_t moving = design->test == TEST_MODERATED ? design->width - design->factors_end : 0;
    size_t size = size_min(MOST_IN_BATCH, BATCH_CELLS / ((moving + 1) * count) + 1);
    Batch batch = {.design = design,
                   .rows = rows,
                   .count = size,
                   .moving = moving,
                   .donors = NEW(size_t, size * count),
                   .vectors = NEW(double, (size * moving * count)),
                   .fits = NEW(LinearFit, size * rows->count),
                   .stats = NEW(double, (rows->count * shuffles.count)),
                   .stride = shuffles.count};
#pragma omp parallel
    {
        Worker worker = {.complete = linear_new_basis(design),
                         .partial = linear_new_basis(design),
                         .classic = classic_new(design),
                         .tile = memory_new_aligned(ROWS_IN_TILE * count, sizeof(double)),
                         .products =
                             memory_new_aligned(ROWS_IN_TILE * size * moving, sizeof(double)),
                         .shuffled = NEW(double, count),
                         .scratch = NEW(double, rows->count)};
        run_batches(batch, &worker, shuffles);
        linear_free_basis(&worker.complete);
        linear_free_basis(&worker.partial);
        classic_free(worker.classic);
        free(worker.tile);
        free(worker.products);
        free(worker.shuffled);
        free(worker.scratch);
    }
    free(batch.donors);
    free(batch.vectors);
    free(batch.fits);
    return batch.stats;
}

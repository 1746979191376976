#include "stats/pca.h"

#include "base/memory.h"
#include "stats/blas.h"
#include "stats/random.h"

#include <math.h>

enum { MOST_STEPS = 500 };

constexpr double TOLERANCE = 1e-9;

void pca_add_rows(double *gram, size_t samples, const double *rows, size_t count)
{
    int n = (int)samples;
    blas_prepare();
    cblas_dsyrk(CblasRowMajor, CblasLower, CblasTrans, n, (int)count, 1, rows, n, 1, gram, n);
}

/* The power method, orthogonal to `earlier` if that is not nullptr. Returns the eigenvalue. */
static double iterate(const double *gram, int n, const double *earlier, double *vector)
{
    double *next = NEW(double, (size_t)n), value = 0, last = -1;
    Random random = random_stream(1, earlier != nullptr);
    for (int i = 0; i < n; i++)
        vector[i] = random_uniform(&random) - 0.5;
    for (int step = 0; step < MOST_STEPS && fabs(value - last) > TOLERANCE * value; step++) {
        cblas_dsymv(CblasRowMajor, CblasLower, n, 1, gram, n, vector, 1, 0, next, 1);
        if (earlier)
            cblas_daxpy(n, -cblas_ddot(n, earlier, 1, next, 1), earlier, 1, next, 1);
        last = value;
        value = cblas_dnrm2(n, next, 1);
        for (int i = 0; i < n; i++)
            vector[i] = value > 0 ? next[i] / value : 0;
    }
    free(next);
    return value;
}

void pca_scores(const double *gram, size_t samples, double *scores[2], double shares[2])
{
    int n = (int)samples;
    double values[2] = {}, trace = 0;
    blas_prepare();
    for (size_t k = 0; k < 2; k++)
        values[k] = iterate(gram, n, k ? scores[0] : nullptr, scores[k]);
    for (size_t j = 0; j < samples; j++)
        trace += gram[j * samples + j];
    for (size_t k = 0; k < 2; k++) {
        cblas_dscal(n, (scores[k][0] > 0 ? -1 : 1) * sqrt(values[k]), scores[k], 1);
        shares[k] = trace > 0 ? values[k] / trace : 0;
    }
}

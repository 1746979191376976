#include "stats/axes.h"

#include <gsl/gsl_eigen.h>

void axes_find(double *matrix, size_t size, double *values, double *vectors)
{
    gsl_matrix_view matrix_view = gsl_matrix_view_array(matrix, size, size);
    gsl_matrix_view vectors_view = gsl_matrix_view_array(vectors, size, size);
    gsl_vector_view values_view = gsl_vector_view_array(values, size);
    gsl_eigen_symmv_workspace *workspace = gsl_eigen_symmv_alloc(size);
    gsl_eigen_symmv(&matrix_view.matrix, &values_view.vector, &vectors_view.matrix, workspace);
    gsl_eigen_symmv_free(workspace);
    gsl_eigen_symmv_sort(&values_view.vector, &vectors_view.matrix, GSL_EIGEN_SORT_VAL_DESC);
}

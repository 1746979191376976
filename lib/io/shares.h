/* The file of mat-compare --noise: a matrix of each sample's share of each row's noise.
 *
 *     noise:df=5:sd=2.31  a     b
 *     MYOG                0.41  -0.2
 *
 * The first cell gives the noise's degrees of freedom, and the sd of the rows' t. With several
 * contrasts it gives both for each, and a column is named as 2|a, for contrast 2 and sample a.
 *
 * Under a name that ends in .bin, each id's tab is followed by the row as floats, with no line end.
 */
#ifndef IO_SHARES_H
#define IO_SHARES_H

#include "io/experiment.h"
#include "io/match.h"

static inline bool shares_are_binary(const char *path)
{
    return text_ends_with(text_of(path), ".bin");
}

/* One comparison for each of the experiment's tests. Closes the output. */
void shares_write(const Experiment *experiment, const Comparison *comparisons, const Matrix *matrix,
                  bool is_binary, Output *output);

/* Fills in the noise of `count` contrasts from the files in turn, in units of the sd of t. All get
 * the same samples, matched by name. A gene that a file lacks has none. */
void shares_read(StringList paths, const Universe *universe, Noise *noises, size_t count);

#endif

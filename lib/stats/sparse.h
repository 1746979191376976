/* The entries of a sparse matrix, row by row and without loss.
 *
 * A row is plain, at 12 bytes an entry, or packed at little more than 2. Packing rests on what
 * single cells are like: their counts are small, and a cell's normalised values are a function of
 * its counts, so that it has only a few dozen. Any other value takes 10 bytes. */
#ifndef STATS_SPARSE_H
#define STATS_SPARSE_H

#include <stddef.h>
#include <stdint.h>

/* Up to so many columns, rows that are stored whole stay plain, which is faster to read. */
enum { SPARSE_MOST_PLAIN_COLUMNS = 16384 };

typedef struct Sparse Sparse;

/* Some entries of one row. */
typedef struct {
    size_t count;
    const uint32_t *indexes; /* each entry's column, from 0 */
    const double *values;
} SparseRun;

/* The rows start empty. `columns` only decides whether they are packed. */
Sparse *sparse_new(size_t rows, size_t columns);
void sparse_free(Sparse *sparse);

/* Adds empty rows until there are so many. */
void sparse_add_rows(Sparse *sparse, size_t rows);

/* Frees the rows among the first `rows` that are not marked, and closes the gaps. */
void sparse_keep_rows(Sparse *sparse, const bool *keep, size_t rows);

size_t sparse_count(const Sparse *sparse, size_t row);

/* What the rows have taken. They fail with a message as they near the end of the memory. */
size_t sparse_bytes(const Sparse *sparse);

/* Replaces a row. Threads may store different rows at once. */
void sparse_store(Sparse *sparse, size_t row, SparseRun entries);

/* Adds an entry to a row that was never stored whole, in any order of columns. It is packed. */
void sparse_append(Sparse *sparse, size_t row, size_t column, double value);

/* Whether each entry that was appended came in a later column than the one before it. */
bool sparse_rises(const Sparse *sparse, size_t row);

/* Changes a row's entries in place, and returns how many are left. It runs on many threads. */
typedef size_t SparseEdit(size_t row, uint32_t *indexes, double *values, size_t count,
                          const void *context);

/* Edits the first `rows` rows and drops any others. There are then `columns` columns. */
void sparse_edit(Sparse *sparse, size_t rows, size_t columns, SparseEdit *edit,
                 const void *context);

/* A whole row, valid until the same thread next asks. Not for nested parallel regions. */
SparseRun sparse_row(const Sparse *sparse, size_t row);

/* For reading many rows side by side, a range of columns at a time. Start from {row}. */
typedef struct {
    size_t row, taken, word, last_column;
} SparseCursor;

enum { SPARSE_RUN = 2048 };

typedef struct {
    uint32_t indexes[SPARSE_RUN];
    double values[SPARSE_RUN];
} SparseBuffer;

/* The row's next entries in columns below `end`: all of them, or at least SPARSE_RUN. */
SparseRun sparse_next(const Sparse *sparse, SparseCursor *cursor, size_t end, SparseBuffer *buffer);

/* Whether no row is packed, so that sparse_next() gives all of them however many they are. */
bool sparse_is_plain(const Sparse *sparse);

#endif

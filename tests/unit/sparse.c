/* The reference is the entries themselves, which must come back bit for bit. */
#include "stats/sparse.h"

#include "base/memory.h"
#include "check.h"

#include <string.h>

enum { ROWS = 120, NARROW = 5000, WIDE = SPARSE_MOST_PLAIN_COLUMNS + 3000 };

typedef struct {
    size_t count;
    uint32_t indexes[WIDE];
    double values[WIDE];
} Row;

/* Each row has one kind of value, and from no entries to one in every column. */
static void make_row(size_t number, size_t columns, Row *row)
{
    static const double ODD[] = {0, -0.0, -1, 30, 31, 0.5, 1e-320, 0x1p32, 0x1p52, -1e300, NAN};
    static const double DENSITIES[] = {0, 0.0005, 0.02, 1, 1};
    Random random = random_stream(9, number);
    row->count = 0;
    for (uint32_t j = 0; j < columns; j++) {
        double count = ceil(-2 * log(random_uniform(&random)));
        const double kinds[] = {count, log1p(count / (j + 3)), random_normal(&random),
                                ODD[random_below(&random, COUNT_OF(ODD))]};
        row->indexes[row->count] = j;
        row->values[row->count] = kinds[number % COUNT_OF(kinds)];
        row->count += random_uniform(&random) < DENSITIES[number % COUNT_OF(DENSITIES)];
    }
}

static Sparse *make_matrix(size_t columns, size_t first, size_t step)
{
    Sparse *sparse = sparse_new(ROWS, columns);
#pragma omp parallel for
    for (size_t i = first; i < ROWS; i += step) {
        Row *row = NEW(Row, 1);
        make_row(i, columns, row);
        sparse_store(sparse, i, (SparseRun){row->count, row->indexes, row->values});
        free(row);
    }
    return sparse;
}

static void assert_part(SparseRun run, const Row *row, size_t first)
{
    assert_true(first + run.count <= row->count);
    assert_memory_equal(run.indexes, row->indexes + first, run.count * sizeof(uint32_t));
    assert_memory_equal(run.values, row->values + first, run.count * sizeof(double));
}

static void assert_row(const Sparse *sparse, size_t number, const Row *row)
{
    SparseRun whole = sparse_row(sparse, number);
    assert_int_equal(whole.count, row->count);
    assert_part(whole, row, 0);
}

TEST(stored_rows_come_back_whole_or_a_range_at_a_time)
{
    static Row row;
    static SparseBuffer buffer;
    for (size_t columns = NARROW; columns <= WIDE; columns += WIDE - NARROW) {
        Sparse *sparse = make_matrix(columns, 0, 1);
        for (size_t i = 0; i < ROWS; i++) {
            make_row(i, columns, &row);
            assert_row(sparse, i, &row);
            SparseCursor cursor = {i};
            size_t taken = 0, width = 1 + 37 * i;
            for (size_t end = width; end < columns + width; end += width) {
                for (SparseRun run; (run = sparse_next(sparse, &cursor, end, &buffer)).count;
                     taken += run.count)
                    assert_part(run, &row, taken);
                assert_true(taken == 0 || row.indexes[taken - 1] < end);
                assert_true(taken == row.count || row.indexes[taken] >= end);
            }
            assert_int_equal(taken, row.count);
        }
        sparse_free(sparse);
    }
}

TEST(appended_entries_keep_their_order)
{
    static Row row;
    Sparse *sparse = sparse_new(ROWS, WIDE);
    for (size_t i = 0; i < ROWS; i++) {
        make_row(i, WIDE, &row);
        bool falls = row.count > 2 && i % 3;
        if (falls) /* to the same column, or to an earlier one */
            row.indexes[2] = row.indexes[i % 3 - 1];
        for (size_t at = 0; at < row.count; at++)
            sparse_append(sparse, i, row.indexes[at], row.values[at]);
        assert_row(sparse, i, &row);
        assert_int_equal(sparse_rises(sparse, i), !falls);
    }
    sparse_free(sparse);
}

static size_t halve(size_t, uint32_t *indexes, double *values, size_t count, const void *step)
{
    size_t kept = 0;
    for (size_t at = 0; at < count; at++)
        if (indexes[at] % *(const uint32_t *)step == 0) {
            indexes[kept] = indexes[at] / *(const uint32_t *)step;
            values[kept++] = values[at] / 2;
        }
    return kept;
}

TEST(an_edit_may_change_values_and_columns)
{
    static Row row;
    for (uint32_t step = 1; step <= 2; step++) {
        Sparse *sparse = make_matrix(WIDE, 0, 1);
        sparse_edit(sparse, ROWS, WIDE / step, halve, &step);
        for (size_t i = 0; i < ROWS; i++) {
            make_row(i, WIDE, &row);
            row.count = halve(i, row.indexes, row.values, row.count, &step);
            assert_row(sparse, i, &row);
        }
        sparse_free(sparse);
    }
}

TEST(counts_and_their_logs_take_little_more_than_two_bytes)
{
    for (size_t kind = 0; kind < 2; kind++) {
        Sparse *sparse = make_matrix(WIDE, kind, 4);
        size_t entries = 0;
        for (size_t i = 0; i < ROWS; i++)
            entries += sparse_count(sparse, i);
        assert_in_range(10 * sparse_bytes(sparse), 20 * entries, 21 * entries);
        sparse_free(sparse);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(stored_rows_come_back_whole_or_a_range_at_a_time),
        cmocka_unit_test(appended_entries_keep_their_order),
        cmocka_unit_test(an_edit_may_change_values_and_columns),
        cmocka_unit_test(counts_and_their_logs_take_little_more_than_two_bytes),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}

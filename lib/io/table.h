/* A whole table in memory, whose columns are converted on demand. */
#ifndef IO_TABLE_H
#define IO_TABLE_H

#include "base/names.h"
#include "base/output.h"
#include "io/layout.h"

typedef struct {
    Layout layout;
    Line *rows; /* cleaned: layout.width tab-separated cells each */
    size_t count;
    Arena arena;
} Table;

/* The second reads an input from its start, and closes it. */
Table table_read(const char *path);
Table table_read_from(Input *input);
void table_free(Table *table);

/* For one pass without keeping the rows: the next cleaned row, valid until the next call. */
bool table_next_row(Input *input, const Layout *layout, Buffer *scratch, Line *row);

/* For a table that proves to have no header: its column names become its first row. */
void table_header_to_row(Table *table);

/* The column with the first of these names, in any letter case, or NOT_FOUND. nullptr ends them. */
size_t table_find_any(const Table *table, const char *const *names);

/* The column of that name or, failing that, of that number from 1, as given to `option`. */
size_t table_choose(const Table *table, Text name, const char *option);

Text table_cell(const Table *table, size_t row, size_t column);
Place table_place(const Table *table, size_t row, size_t column);

/* As number_parse_cell(), with the table's decimal mark. */
bool table_parse_number(const Layout *layout, Text cell, double *value);

/* A column as numbers, with NaN where missing, for the caller to free. Fails on text; the second
 * also on a value outside [0, 1]. */
double *table_numbers(const Table *table, size_t column);
double *table_probabilities(const Table *table, size_t column);

/* A column of ids, numbered as the rows are. Fails on an empty or repeated one. */
Names table_ids(const Table *table, size_t column);

/* Adds the next id of a column to `ids`, and fails as table_ids() does. */
void table_add_id(Names *ids, Text id, Place place);

/* Adds cells that a table repeats, such as a gene's means under each contrast. Their text is made
 * once and left in `*kept`, which starts as nullptr and is for the caller to free. */
void table_add_repeated(Buffer *out, char **kept, const double *values, size_t count, int digits);

/* Fails if `count` rows leave no room for another. */
void table_limit_rows(size_t count, Place place);

typedef struct {
    size_t *columns; /* for the caller to free */
    size_t count;
} Columns;

/* The columns of a list such as "A,B", which was given to `option`. nullptr is an empty list. */
Columns table_columns(const Table *table, const char *list, const char *option);

#endif

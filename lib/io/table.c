#include "io/table.h"

#include "base/limits.h"
#include "base/number.h"
#include "io/guess.h"
#include "io/match.h"

#include <stdio.h>

enum { ROWS_WORTH_THREADS = 3000 };

bool table_next_row(Input *input, const Layout *layout, Buffer *scratch, Line *row)
{
    for (Line line; input_line(input, &line);) {
        RowKind kind = layout_clean_row(layout, line.text, scratch, &row->text);
        if (kind == ROW_BAD)
            layout_fail_row(layout, line);
        row->number = line.number;
        if (kind == ROW_DATA) {
            layout_tally_thousands(layout, *row);
            return true;
        }
    }
    layout_refuse_thousands(layout);
    return false;
}

void table_limit_rows(size_t count, Place place)
{
    if (count >= LIMIT_ROWS)
        fail_at(place, "more rows than the limit of %d; split the table", LIMIT_ROWS);
}

Table table_read(const char *path)
{
    return table_read_from(input_open(path));
}

Table table_read_from(Input *input)
{
    Table table = {.layout = guess_layout(input)};
    Buffer scratch = {};
    size_t capacity = 0;
    for (Line row; table_next_row(input, &table.layout, &scratch, &row);) {
        table_limit_rows(table.count, layout_place(&table.layout, row.number, NOT_FOUND));
        RESERVE(table.rows, capacity, table.count + 1);
        row.text.start = text_keep(row.text, &table.arena);
        table.rows[table.count++] = row;
    }
    buffer_free(&scratch);
    input_close(input);
    return table;
}

void table_free(Table *table)
{
    layout_free(&table->layout);
    free(table->rows);
    arena_free(&table->arena);
    *table = (Table){};
}

void table_header_to_row(Table *table)
{
    Layout *layout = &table->layout;
    Buffer row = {};
    for (size_t i = 0; i < layout->width; i++)
        buffer_printf(&row, "%s%s", i ? "\t" : "", layout->names[i]);
    RESIZE(table->rows, table->count + 1);
    memmove(table->rows + 1, table->rows, table->count++ * sizeof *table->rows);
    table->rows[0] =
        (Line){{text_keep(buffer_text(&row), &table->arena), row.length}, layout->header_line};
    layout_number_columns(layout);
    layout_note(layout, "has no header");
    buffer_free(&row);
}

size_t table_find_any(const Table *table, const char *const *names)
{
    return layout_find_any(&table->layout, names);
}

size_t table_choose(const Table *table, Text name, const char *option)
{
    char advice[80];
    size_t number = 0;
    name = text_trim(name);
    if (layout_find(&table->layout, name) == NOT_FOUND && cells_count(name, &number) &&
        number >= 1 && number <= table->layout.width)
        return number - 1;
    snprintf(advice, sizeof advice, "check %s", option);
    return layout_require(&table->layout, name, advice);
}

Text table_cell(const Table *table, size_t row, size_t column)
{
    /* Whole stretches are passed by counting their tabs, which is faster than finding each. */
    enum { STRETCH = 16 };
    Text line = table->rows[row].text;
    for (; column > 1 && line.length > STRETCH; line.start += STRETCH, line.length -= STRETCH) {
        unsigned char tabs = 0;
#pragma omp simd reduction(+ : tabs)
        for (size_t i = 0; i < STRETCH; i++)
            tabs = (unsigned char)(tabs + (line.start[i] == '\t'));
        if (tabs >= column)
            break;
        column -= tabs;
    }
    return cells_at(line, column);
}

Place table_place(const Table *table, size_t row, size_t column)
{
    return layout_place(&table->layout, table->rows[row].number, column);
}

bool table_parse_number(const Layout *layout, Text cell, double *value)
{
    if (number_parse_cell(cell, value))
        return true;
    if (!layout->decimal_comma || cells_numeral(cell) < NUMERAL_COMMA)
        return false;
    char *copy = text_copy(cell);
    *strchr(copy, ',') = '.';
    number_parse(text_of(copy), value);
    free(copy);
    return true;
}

double *table_numbers(const Table *table, size_t column)
{
    double *values = NEW(double, table->count);
    size_t bad = NOT_FOUND;
#pragma omp parallel for reduction(min : bad) if (table->count > ROWS_WORTH_THREADS)
    for (size_t row = 0; row < table->count; row++)
        if (!table_parse_number(&table->layout, table_cell(table, row, column), &values[row]))
            bad = size_min(bad, row);
    if (bad != NOT_FOUND)
        layout_fail_number(table_place(table, bad, column), table_cell(table, bad, column));
    return values;
}

double *table_probabilities(const Table *table, size_t column)
{
    double *values = table_numbers(table, column);
    for (size_t row = 0; row < table->count; row++)
        if (values[row] < 0 || values[row] > 1)
            fail_at(table_place(table, row, column),
                    "'%.*s' is not a probability; use a column of values from 0 to 1",
                    TEXT_SHOWN(table_cell(table, row, column)));
    return values;
}

static const char *advice_on_repeat(Text id)
{
    if (match_is_date(id))
        return "a spreadsheet has turned different genes into this date, so restore them from the "
               "original file, or keep one with id-map --duplicates";
    if (cells_name_is_missing(id))
        return "remove the rows that have no id";
    return "merge its rows with id-map --duplicates";
}

void table_add_id(Names *ids, Text id, Place place)
{
    size_t next = ids->count;
    table_limit_rows(next, place);
    if (id.length == 0)
        fail_at(place, "the id is empty; name the row or remove it");
    if (names_add(ids, id) != next)
        fail_at(place, "id '%.*s' is repeated; %s", TEXT_SHOWN(id), advice_on_repeat(id));
    if (guess_is_total(nullptr, id))
        message_warning(
            "%s, line %zu: row '%.*s' is read like any other; remove it if it sums them",
            place.file, place.line, TEXT_SHOWN(id));
}

Names table_ids(const Table *table, size_t column)
{
    Names ids = {};
    for (size_t row = 0; row < table->count; row++)
        table_add_id(&ids, table_cell(table, row, column), table_place(table, row, column));
    return ids;
}

void table_add_repeated(Buffer *out, char **kept, const double *values, size_t count, int digits)
{
    size_t start = out->length;
    if (*kept) {
        buffer_add(out, *kept);
        return;
    }
    buffer_cell_numbers(out, values, count, digits);
    *kept = text_copy((Text){out->bytes + start, out->length - start});
}

Columns table_columns(const Table *table, const char *list, const char *option)
{
    Text rest = list ? text_of(list) : (Text){}, name;
    Columns found = {NEW(size_t, text_count(rest, ',') + 1), 0};
    Buffer advice = {};
    buffer_printf(&advice, "check %s", option);
    while (text_split(&rest, ',', &name)) {
        size_t column = layout_require(&table->layout, text_trim(name), buffer_string(&advice));
        for (size_t i = 0; i < found.count; i++)
            if (found.columns[i] == column)
                fail_usage("%s names '%.*s' twice", option, TEXT_SHOWN(name));
        found.columns[found.count++] = column;
    }
    buffer_free(&advice);
    return found;
}

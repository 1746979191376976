#include "import/gct.h"

#include "base/limits.h"
#include "io/dialect.h"
#include "io/table.h"

enum { NUMBERS_IN_1_2 = 2, NUMBERS_IN_1_3 = 4 };

GctShape gct_read_shape(Input *input)
{
    Line line = {text_of(""), 1};
    input_line(input, &line);
    bool has_labels = text_is(dialect_first_word(line.text), "#1.3");
    if (!input_line(input, &line))
        line.text = text_of("");

    /* Version 1.2 always has one column of descriptions. */
    size_t numbers[NUMBERS_IN_1_3] = {0, 0, !has_labels, 0};
    size_t wanted = has_labels ? NUMBERS_IN_1_3 : NUMBERS_IN_1_2;
    Buffer cells = {0};
    cells_rewrite(line.text, cells_guess_separator((Lines){&line, 1}), &cells);
    Place place = {.file = input_name(input), .line = line.number};
    for (size_t i = 0; i < wanted; i++) {
        Text cell = cells_at(buffer_text(&cells), i);
        int limit = i == 0 ? LIMIT_ROWS : LIMIT_COLUMNS;
        if (!cells_count(cell, &numbers[i]))
            fail_at(place, "'%.*s' is not a size; the second line of this GCT needs %zu numbers",
                    TEXT_SHOWN(cell), wanted);
        if (numbers[i] > (size_t)limit)
            fail_at(place, "the declared size %.*s is past the limit of %d; check the file",
                    TEXT_SHOWN(cell), limit);
    }
    buffer_free(&cells);
    return (GctShape){numbers[0], numbers[1], numbers[2], numbers[3]};
}

void gct_read_labels(Input *input, const Layout *layout, GctShape shape, Labels *labels)
{
    size_t first = 1 + shape.row_labels;
    if (layout->width != first + shape.samples)
        fail_at(layout_place(layout, layout->header_line, NOT_FOUND),
                "%zu columns, but %zu samples are declared after %zu of annotation; correct the "
                "second line",
                layout->width, shape.samples, first);
    Buffer scratch = {0};
    for (size_t i = 0; i < shape.sample_labels; i++) {
        Line row;
        if (!table_next_row(input, layout, &scratch, &row))
            fail("%s: it ends within its sample labels; check that the file is whole",
                 layout->file);
        Text name = cells_at(row.text, 0), cell;
        for (size_t column = 0; text_split(&row.text, '\t', &cell); column++) {
            cell = cells_bare(cell);
            /* "na" and -666 are how GCT's writers mark a missing label. */
            if (column >= first && !text_is(cell, "na") && !text_is(cell, "-666"))
                labels_set(labels, name, column - first, cell,
                           layout_place(layout, row.number, column));
        }
    }
    buffer_free(&scratch);
}

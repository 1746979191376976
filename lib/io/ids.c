#include "io/ids.h"

#include "io/sparse.h"
#include "io/table.h"

static void read_sparse(Input *input, Names *ids, Names *columns)
{
    Sparse sparse = sparse_read_header(input);
    for (size_t j = 0; j < sparse.columns; j++)
        names_add(columns, sparse.samples.texts[j]);
    for (Line line; input_line(input, &line);)
        names_add(ids, cells_at(line.text, 0));
    sparse_free(&sparse);
}

static void read_table(Input *input, Names *ids, Names *columns)
{
    Layout layout = layout_read(input);
    Buffer scratch = {0};
    for (size_t i = 0; i < layout.width; i++)
        names_add(layout.width == 1 ? ids : columns, text_of(layout.names[i]));
    for (Line row; table_next_row(input, &layout, &scratch, &row);)
        names_add(ids, cells_at(row.text, 0));
    buffer_free(&scratch);
    layout_free(&layout);
}

void ids_read(const char *path, Names *ids, Names *columns)
{
    Input *input = input_open(path);
    (sparse_is_next(input) ? read_sparse : read_table)(input, ids, columns);
    input_close(input);
}

#include "io/extend.h"

typedef struct {
    const Table *table;
    const Extension *extension;
    bool *dropped; /* by column; nullptr when none is */
    bool description_last;
} ExtendedTable;

static bool is_added(const Extension *extension, const char *name)
{
    Text rest = text_of(extension->names), added;
    while (text_split(&rest, '\t', &added))
        if (text_is(added, name))
            return true;
    return false;
}

void extend_check(const Table *table, const Extension *extension)
{
    const Layout *layout = &table->layout;
    for (size_t i = 0; i < layout->width; i++)
        if ((!extension->replace || i == 0) && is_added(extension, layout->names[i]))
            fail_at(layout_place(layout, layout->header_line, i),
                    "the table already has a column '%s'; rename it%s", layout->names[i],
                    i ? ", or use --replace" : "");
}

/* Adds the cells that stand before the new ones, and returns the rest with its leading tab. */
static Text add_leading_cells(Buffer *out, Text row, const ExtendedTable *extended)
{
    const char *cut = text_end(row);
    while (extended->description_last && *--cut != '\t')
        continue;
    Text leading = text_between(row.start, cut), cell;
    if (!extended->dropped)
        buffer_add_text(out, leading);
    for (size_t i = 0; extended->dropped && text_split(&leading, '\t', &cell); i++)
        if (!extended->dropped[i])
            buffer_add_text(out, text_between(cell.start - (i > 0), text_end(cell)));
    return text_between(cut, text_end(row));
}

static void add_row(Buffer *out, size_t row, const void *context)
{
    const ExtendedTable *extended = context;
    Text trailing = add_leading_cells(out, extended->table->rows[row].text, extended);
    extended->extension->add_cells(out, row, extended->extension->context);
    buffer_add_text(out, trailing);
    buffer_add_char(out, '\n');
}

void extend_write(const Table *table, const Extension *extension, Output *output)
{
    const Layout *layout = &table->layout;
    extend_check(table, extension);
    ExtendedTable extended = {
        table, extension, extension->replace ? NEW(bool, layout->width) : nullptr,
        layout->width > 1 && !strcasecmp(layout->names[layout->width - 1], "description")};
    Buffer names = {}, header = {};
    for (size_t i = 0; i < layout->width; i++) {
        buffer_printf(&names, "%s%s", i ? "\t" : "", layout->names[i]);
        if (extended.dropped)
            extended.dropped[i] = is_added(extension, layout->names[i]);
    }
    Text trailing = add_leading_cells(&header, buffer_text(&names), &extended);
    buffer_printf(&header, "\t%s%.*s\n", extension->names, (int)trailing.length, trailing.start);
    output_write(output, &header);
    output_rows(output, table->count, add_row, &extended);
    buffer_free(&names);
    buffer_free(&header);
    free(extended.dropped);
}

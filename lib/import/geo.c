#include "import/geo.h"

#include "base/limits.h"
#include "io/cells.h"
#include "io/dialect.h"

/* Samples need not list the same characteristics in the same order, so each cell names its own:
 * "tissue: liver". */
static void add_characteristic(Labels *labels, Text field, size_t sample, Text cell, Place place)
{
    const char *colon = memchr(cell.start, ':', cell.length);
    bool has_key = colon && colon > cell.start;
    Buffer name = {0};
    buffer_add_text(&name, has_key ? text_trim(text_between(cell.start, colon))
                                   : text_of("characteristics"));
    if (text_is(field, "!Sample_characteristics_ch2"))
        buffer_add(&name, "_ch2");
    labels_set(labels, buffer_text(&name), sample,
               has_key ? text_trim(text_between(colon + 1, text_end(cell))) : cell, place);
    buffer_free(&name);
}

static void read_sample_line(Text cells, Labels *labels, Names *accessions, Place place)
{
    Text field = {0}, cell;
    text_split(&cells, '\t', &field);
    for (size_t sample = 0; text_split(&cells, '\t', &cell); sample++) {
        if (text_is(field, "!Sample_geo_accession") && cell.length)
            names_add(accessions, cell);
        else if (text_is(field, "!Sample_title"))
            labels_set(labels, text_of("title"), sample, cell, place);
        else if (text_is(field, "!Sample_source_name_ch1"))
            labels_set(labels, text_of("source"), sample, cell, place);
        else if (text_is(field, "!Sample_source_name_ch2"))
            labels_set(labels, text_of("source_ch2"), sample, cell, place);
        else if (text_starts_with(field, "!Sample_characteristics_ch"))
            add_characteristic(labels, field, sample, cell, place);
    }
}

void geo_read_labels(Input *input, Labels *labels, Names *accessions)
{
    char separator = cells_guess_separator(input_peek(input));
    Buffer cells = {0};
    for (Line line; input_line(input, &line) && line.number <= LIMIT_IDLE_LINES;) {
        Text field = dialect_first_word(line.text);
        if (text_is(field, "!series_matrix_table_begin")) {
            buffer_free(&cells);
            return;
        }
        if (!text_starts_with(field, "!Sample_"))
            continue;
        cells_rewrite(line.text, separator, &cells);
        read_sample_line(buffer_text(&cells), labels, accessions,
                         (Place){.file = input_name(input), .line = line.number});
    }
    fail("%s: no line !series_matrix_table_begin; download the whole series matrix file",
         input_name(input));
}

bool geo_ends_table(Text line)
{
    return text_is(dialect_first_word(line), "!series_matrix_table_end");
}

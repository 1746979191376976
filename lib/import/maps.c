#include "import/maps.h"

#include "io/guess.h"

enum { GTF_ATTRIBUTES = 8 };

/* The value of `key "value";`, or an empty text. */
static Text attribute(Text attributes, const char *key)
{
    for (Text pair; text_split(&attributes, ';', &pair);)
        if (text_is(text_take_word(&pair), key))
            return cells_bare(pair);
    return text_of("");
}

/* A gene without a name, as many of Ensembl's are, goes by its id. RefSeq calls the name `gene`. */
static void convert_gtf(Input *input, Buffer *out)
{
    buffer_add(out, "transcript_id\tgene_id\tgene_name\n");
    Names seen = {};
    for (Line line; input_line(input, &line);) {
        if (*line.text.start == '#' || guess_first_cell(line.text).length == 0)
            continue;
        Text attributes = cells_at(line.text, GTF_ATTRIBUTES);
        Text transcript = attribute(attributes, "transcript_id");
        if (transcript.length && names_find(&seen, transcript) != NOT_FOUND)
            continue;
        names_add(&seen, transcript);
        Text gene = attribute(attributes, "gene_id"), name = attribute(attributes, "gene_name");
        if (gene.length == 0)
            fail_at((Place){input_name(input), line.number},
                    "there is no gene_id in the ninth column; check that the GTF file is whole");
        name = name.length ? name : attribute(attributes, "gene");
        name = name.length ? name : gene;
        buffer_printf(out, "%.*s\t%.*s\t%.*s\n", (int)transcript.length, transcript.start,
                      (int)gene.length, gene.start, (int)name.length, name.start);
    }
    names_free(&seen);
}

/* The report has a row for each gene, and orthologs share a key. */
static void convert_mgi(const Table *table, size_t key, Buffer *out)
{
    const char *advice = "give MGI's HOM_MouseHumanSequence.rpt";
    size_t taxon = layout_require(&table->layout, text_of("NCBI Taxon ID"), advice);
    size_t symbol = layout_require(&table->layout, text_of("Symbol"), advice);
    size_t entrez = layout_require(&table->layout, text_of("EntrezGene ID"), advice);
    /* Each class's human rows as a list, numbered from 1. */
    Names classes = {};
    size_t *first = NEW(size_t, table->count), *next = NEW(size_t, table->count);
    for (size_t row = table->count; row-- > 0;)
        if (text_is(table_cell(table, row, taxon), "9606")) {
            size_t class = names_add(&classes, table_cell(table, row, key));
            next[row] = first[class];
            first[class] = row + 1;
        }
    buffer_add(out, "mouse_symbol\tmouse_entrez\thuman_symbol\thuman_entrez\n");
    for (size_t row = 0; row < table->count; row++) {
        size_t class = names_find(&classes, table_cell(table, row, key));
        if (class == NOT_FOUND || !text_is(table_cell(table, row, taxon), "10090"))
            continue;
        for (size_t human = first[class]; human; human = next[human - 1])
            for (size_t i = 0; i < 4; i++) {
                buffer_add_text(
                    out, table_cell(table, i < 2 ? row : human - 1, i % 2 ? entrez : symbol));
                buffer_add_char(out, i < 3 ? '\t' : '\n');
            }
    }
    names_free(&classes);
    free(first);
    free(next);
}

Table maps_read(const char *path)
{
    static const char *const CLASS_KEYS[] = {"DB Class Key", "HomoloGene ID", nullptr};
    Input *input = input_open(path);
    const char *file = input_name(input);
    Buffer text = {};
    Table table = {};
    if (guess_is_gtf(input)) {
        convert_gtf(input, &text);
        input_close(input);
    } else {
        table = table_read_from(input);
        size_t key = table_find_any(&table, CLASS_KEYS);
        if (key == NOT_FOUND)
            return table;
        convert_mgi(&table, key, &text);
        table_free(&table);
    }
    table = table_read_from(input_of_text(file, &text));
    buffer_free(&text);
    return table;
}

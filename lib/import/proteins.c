#include "import/readers.h"

#include "base/number.h"
#include "io/table.h"

#include <math.h>

static bool is_joint(char c)
{
    return c == ' ' || c == '.' || c == '_';
}

/* What follows these words in a column's name, or nullptr. R saves its spaces as points. */
static const char *after_words(const char *name, const char *words)
{
    for (; *words; name++, words++)
        if (is_joint(*words) ? !is_joint(*name) : strncasecmp(name, words, 1) != 0)
            return nullptr;
    return !*name ? name : is_joint(*name) ? name + 1 : nullptr;
}

static size_t find_column(const Layout *layout, const char *const *names)
{
    for (; *names; names++)
        for (size_t i = 0; i < layout->width; i++) {
            const char *rest = after_words(layout->names[i], *names);
            if (rest && !*rest)
                return i;
        }
    return NOT_FOUND;
}

/* By column, its sample's name or an empty text. Returns the number of samples. */
static size_t name_quantity(const Layout *layout, const char *quantity, Text *samples)
{
    size_t count = 0, in_experiments = 0;
    for (size_t i = 0; i < layout->width; i++) {
        const char *rest = after_words(layout->names[i], quantity);
        samples[i] = text_of(rest && strcasecmp(rest, "peptides") != 0 ? rest : "");
        in_experiments += strspn(samples[i].start, "0123456789") < samples[i].length;
    }
    for (size_t i = 0; i < layout->width; i++) {
        /* A reporter channel without an experiment after it sums those with one. */
        if (in_experiments && strncasecmp(quantity, "Reporter", strlen("Reporter")) == 0 &&
            strspn(samples[i].start, "0123456789") == samples[i].length)
            samples[i].length = 0;
        count += samples[i].length > 0;
    }
    return count;
}

static void name_maxquant_samples(const Layout *layout, const char *chosen, Text *samples,
                                  Buffer *source)
{
    static const char *const QUANTITIES[] = {"LFQ intensity", "Reporter intensity corrected",
                                             "Intensity"};
    if (!chosen && find_column(layout, (const char *[]){"Intensity L", nullptr}) != NOT_FOUND)
        fail("%s: this is a SILAC experiment; choose its values, as with --layer 'Ratio H/L "
             "normalized'",
             layout->file);
    for (size_t i = 0; i < COUNT_OF(QUANTITIES); i++)
        if (name_quantity(layout, chosen ? chosen : QUANTITIES[i], samples)) {
            buffer_printf(source, " (%.60s)", chosen ? chosen : QUANTITIES[i]);
            return;
        }
    fail("%s: no column is '%.60s' and a sample's name; set the experiments in MaxQuant, or check "
         "--layer",
         layout->file, chosen ? chosen : QUANTITIES[0]);
}

/* A run is named by its file's path, which loses its folders unless they tell runs apart. */
static void name_diann_samples(const Layout *layout, Text *samples)
{
    static const char *const ANNOTATION[] = {"Protein.Group",
                                             "Protein.Ids",
                                             "Protein.Names",
                                             "Genes",
                                             "First.Protein.Description",
                                             "N.Sequences",
                                             "N.Proteotypic.Sequences",
                                             nullptr};
    if (layout_find(layout, text_of("Precursor.Id")) != NOT_FOUND)
        fail("%s: this is a table of precursors; give DIA-NN's pg_matrix.tsv", layout->file);
    for (int whole = 0; whole < 2; whole++) {
        Names distinct = {};
        size_t count = 0;
        for (size_t i = 0; i < layout->width; i++) {
            Text name = text_of(layout->names[i]);
            samples[i] = text_is_among(name, ANNOTATION) ? text_of("") : guess_run_name(name);
            for (const char *c = name.start;
                 !whole && c < text_end(samples[i]) && samples[i].length; c++)
                if (*c == '/' || *c == '\\')
                    samples[i] = text_between(c + 1, text_end(samples[i]));
            if (samples[i].length && ++count)
                names_add(&distinct, samples[i]);
        }
        whole += distinct.count == count;
        names_free(&distinct);
    }
}

static void drop_samples(const Layout *layout, const char *drop, Text *samples)
{
    for (Text rest = drop ? text_of(drop) : (Text){}, name; text_split(&rest, ',', &name);) {
        size_t i = 0;
        while (i < layout->width && !text_equals(samples[i], text_trim(name)))
            i++;
        samples[i < layout->width ? i : layout_require(layout, text_trim(name), "check --drop")]
            .length = 0;
    }
}

typedef struct {
    size_t proteins, genes, fasta; /* NOT_FOUND where there is none, except for the first */
    size_t flags[3];
} ProteinColumns;

static ProteinColumns find_columns(const Layout *layout, const AssayRequest *request)
{
    static const char *const PROTEINS[] = {"Majority protein IDs", "Protein IDs", "Protein Group",
                                           "Genes", nullptr};
    static const char *const FLAGS[][3] = {{"Reverse", "Decoy"},
                                           {"Potential contaminant", "Contaminant"},
                                           {"Only identified by site"}};
    ProteinColumns at = {find_column(layout, PROTEINS),
                         find_column(layout, (const char *[]){"Gene names", "Genes", nullptr}),
                         find_column(layout, (const char *[]){"Fasta headers", nullptr})};
    if (at.proteins == NOT_FOUND)
        layout_require(layout, text_of(*PROTEINS), "give the file as its program wrote it");
    if (request->id_column)
        at.genes = layout_require(layout, text_of(request->id_column), "check --id");
    else if (request->naming == GENES_IDS)
        at.genes = at.proteins;
    for (size_t i = 0; i < COUNT_OF(FLAGS); i++)
        at.flags[i] = find_column(layout, FLAGS[i]);
    return at;
}

/* Of "A;B" or ";B". */
static Text first_listed(Text list)
{
    Text item = list;
    while (text_split(&list, ';', &item) && text_trim(item).length == 0)
        continue;
    return text_trim(item);
}

static bool is_artefact(const Text *cells, ProteinColumns at)
{
    static const char *const MARKS[] = {"CON__", "REV__", "Cont_", "contam_", "cRAP", "rev_"};
    for (size_t i = 0; i < COUNT_OF(at.flags); i++)
        if (at.flags[i] != NOT_FOUND && text_is(cells[at.flags[i]], "+"))
            return true;
    for (Text rest = cells[at.proteins], protein; text_split(&rest, ';', &protein);)
        for (size_t i = 0; i < COUNT_OF(MARKS); i++)
            if (text_starts_with(protein, MARKS[i]))
                return true;
    return false;
}

/* MaxQuant writes no gene names for a FASTA file that it does not know. UniProt's has GN=. */
static Text gene_of(const Text *cells, ProteinColumns at)
{
    Text gene = at.genes == NOT_FOUND ? text_of("") : first_listed(cells[at.genes]);
    if (!cells_name_is_missing(gene))
        return gene;
    Text fasta = at.fasta == NOT_FOUND ? text_of("") : cells[at.fasta];
    const char *mark = memmem(fasta.start, fasta.length, " GN=", strlen(" GN="));
    if (!mark)
        return text_of("");
    Text rest = text_between(mark + strlen(" GN="), text_end(fasta));
    return first_listed(text_take_word(&rest));
}

/* A missing value is 0 at first, so that the rows have totals. */
static void add_values(Matrix *matrix, const Layout *layout, const Text *samples, const Text *cells,
                       size_t line)
{
    double *value = matrix_row(matrix, matrix->rows - 1);
    for (size_t i = 0; i < layout->width; i++) {
        if (!samples[i].length)
            continue;
        if (!table_parse_number(layout, cells[i], value) || isinf(*value))
            layout_fail_number(layout_place(layout, line, i), cells[i]);
        *value = isnan(*value) ? 0 : *value;
        value++;
    }
}

/* Returns the number of artefacts. */
static size_t read_groups(Assay *assay, Input *input, const Layout *layout, const Text *samples,
                          ProteinColumns at)
{
    Matrix *matrix = &assay->matrix;
    Text *cells = NEW(Text, layout->width);
    Buffer scratch = {};
    size_t artefacts = 0, capacity = 0;
    for (Line row; table_next_row(input, layout, &scratch, &row);) {
        for (size_t i = 0; text_split(&row.text, '\t', &cells[i]); i++)
            cells[i] = cells_bare(cells[i]);
        if (is_artefact(cells, at) || guess_is_total(layout, cells[0])) {
            artefacts++;
            continue;
        }
        assay_add_feature(assay, first_listed(cells[at.proteins]), gene_of(cells, at), text_of(""));
        RESERVE(matrix->values, capacity, matrix->rows * matrix->columns);
        add_values(matrix, layout, samples, cells, row.number);
    }
    buffer_free(&scratch);
    free(cells);
    return artefacts;
}

Assay proteins_read(Input *input, const AssayRequest *request, const char *drop)
{
    Dialect dialect = guess_dialect(input);
    Layout layout = guess_layout_of_any(input);
    Assay assay = assay_start(layout.file);
    Matrix *matrix = &assay.matrix;
    buffer_add(&assay.source, guess_dialect_name(dialect));
    Text *samples = NEW(Text, layout.width);
    if (dialect == DIALECT_MAXQUANT)
        name_maxquant_samples(&layout, request->layer, samples, &assay.source);
    else
        name_diann_samples(&layout, samples);
    drop_samples(&layout, drop, samples);
    for (size_t i = 0; i < layout.width; i++)
        if (samples[i].length && names_add(&matrix->samples, samples[i]) != matrix->columns++)
            fail_at(layout_place(&layout, layout.header_line, i),
                    "sample '%.*s' is repeated; give each its own name", TEXT_SHOWN(samples[i]));
    if (matrix->columns == 0)
        fail("%s: no sample is left; check the file and --drop", matrix->file);

    size_t artefacts = read_groups(&assay, input, &layout, samples, find_columns(&layout, request));
    if (matrix->rows == 0)
        fail("%s: no protein is left; check the file", matrix->file);
    buffer_printf(&assay.notes,
                  "; %zu contaminants, decoys or groups identified only by site left out",
                  artefacts);
    assay_finish(&assay);
    for (size_t at = 0; at < matrix->rows * matrix->columns; at++)
        matrix->values[at] = matrix->values[at] == 0 ? NAN : matrix->values[at];
    free(samples);
    layout_free(&layout);
    input_close(input);
    return assay;
}

#include "base/options.h"
#include "import/h5.h"
#include "import/labels.h"
#include "import/pseudobulk.h"
#include "import/readers.h"
#include "io/match.h"

enum { MOST_FILES = 10000 };
enum { TO_AUTO, TO_SPARSE, TO_DENSE };

typedef struct {
    RoleRules rules;
    AssayRequest request;
    const char *cls, *sheet, *samples, *sum_by;
    StringList where;
    int cls_order, to;
    bool keeps_text; /* of a table's values, so that no digit is lost */
    Paths paths;
    Arena arena;
} ImportSettings;

static Invocation read_options(ImportSettings *settings, int argc, char **argv)
{
    *settings = (ImportSettings){.cls_order = CLS_AGREED};
    AssayRequest *request = &settings->request;
    int naming = GENES_SYMBOLS;
    const Option options[] = {
        {"transpose", nullptr, "the input has samples in rows",
         .flag = &settings->rules.transposed},
        {"id", "COLUMN", "the column of ids, in a table (default: the first) or in h5ad's var",
         .text = &settings->rules.id},
        {"drop", "A,B", "leave out these columns", .text = &settings->rules.drop},
        {"sheet", "FILE", "write the samples' labels here, as a sample sheet",
         .output = &settings->sheet},
        {"cls", "FILE", "add the labels of this CLS file to the sheet", .input = &settings->cls,
         .needs = "sheet"},
        {"cls-order", "agreed|number|appearance", "how numbered CLS labels get their names",
         .choice = &settings->cls_order},
        {"genes", "symbols|ids", "what names the genes of 10x and h5ad, or proteins",
         .choice = &naming},
        {"layer", "NAME",
         "read this layer of an h5ad, genome of old 10x HDF5, strand of STAR, or quantity of "
         "another program, such as TPM or iBAQ",
         .text = &request->layer},
        {"raw", nullptr, "read an h5ad's raw matrix", .flag = &request->raw},
        {"sum-by", "A,B", "sum the cells that share these labels, into pseudobulk",
         .text = &settings->sum_by},
        {"where", "COLUMN=VALUE",
         "keep the cells with this label, or with != without it; A,B is either; may be repeated",
         .texts = &settings->where},
        {"samples", "FILE", "a sample sheet with the cells' labels, for --where and --sum-by",
         .input = &settings->samples},
        {"to", "auto|sparse|dense", "the form to write; auto is sparse for single cells",
         .choice = &settings->to},
        {0},
    };
    const Command command = {
        .name = "mat-import",
        .operands = "[FILE|DIR]...",
        .purpose = "Turn other programs' files into a matrix and a sample sheet: 10x, h5ad, "
                   "salmon, kallisto, RSEM, STAR, htseq-count, featureCounts, MaxQuant, DIA-NN, "
                   "GCT, GEO, or an annotated or transposed table. Several are joined by id.",
        .example = "mat-import salmon/* > counts.tsv\n"
                   "mat-import --layer counts --sheet cells.tsv study.h5ad > counts.sparse",
        .max_operands = MOST_FILES,
        .options = options,
        .uses = USES_THREADS,
    };
    Invocation invocation = options_parse(&command, argc, argv);
    if (request->raw && request->layer)
        fail_usage("--raw and --layer each choose the matrix; give one");
    if (settings->samples && !settings->sum_by && !settings->where.count && !settings->sheet)
        fail_usage("--samples needs --where, --sum-by or --sheet; add one, or leave it out");
    settings->keeps_text = invocation.operand_count < 2 && !settings->where.count;
    request->naming = (GeneNaming)naming;
    request->id_column = settings->rules.id;
    request->wants_labels = settings->sheet || settings->sum_by || settings->where.count;
    return invocation;
}

/* What the input's format offers to choose. */
enum {
    HAS_ROWS = 1,
    HAS_COLUMNS = 2,
    HAS_ID_COLUMN = 4,
    HAS_SYMBOLS = 8,
    HAS_LAYERS = 16,
    HAS_RAW = 32
};

static void refuse_options(const ImportSettings *settings, unsigned offered, const char *format)
{
    const struct {
        const char *name;
        bool given;
        unsigned needs;
    } options[] = {{"--transpose", settings->rules.transposed, HAS_ROWS},
                   {"--drop", settings->rules.drop, HAS_COLUMNS},
                   {"--id", settings->rules.id, HAS_ID_COLUMN},
                   {"--genes", settings->request.naming != GENES_SYMBOLS, HAS_SYMBOLS},
                   {"--layer", settings->request.layer, HAS_LAYERS},
                   {"--raw", settings->request.raw, HAS_RAW}};
    for (size_t i = 0; i < COUNT_OF(options); i++)
        if (options[i].given && !(offered & options[i].needs))
            fail_usage("%s does not apply to %s; leave it out", options[i].name, format);
}

static Assay read_table(Input *input, Dialect dialect, const ImportSettings *settings)
{
    refuse_options(settings, HAS_ROWS | HAS_COLUMNS | HAS_ID_COLUMN, "a table");
    unsigned flags = settings->to == TO_SPARSE || settings->sum_by ? MATRIX_AS_SPARSE
                     : settings->keeps_text ? MATRIX_AS_TEXT | MATRIX_MAY_MISS
                                            : MATRIX_MAY_MISS;
    Assay assay = import_table(input, settings->rules, flags);
    if (assay.matrix.rows == 0 && dialect == DIALECT_GEO) {
        const char *cause = "its table is empty, as for most RNA-seq series; the counts are among "
                            "the series' supplementary files";
        if (!settings->sheet)
            fail("%s: %s, and --sheet writes the samples' labels", assay.matrix.file, cause);
        message_warning("%s: %s", assay.matrix.file, cause);
    }
    return assay;
}

static Assay read_text(Input *input, const ImportSettings *settings)
{
    Lines start = input_peek(input);
    if (start.count && text_starts_with(start.lines[0].text, "%%MatrixMarket"))
        fail("%s: Matrix Market names neither genes nor cells; give the path of matrix.mtx or of "
             "its folder, with features.tsv and barcodes.tsv beside it",
             input_name(input));
    Dialect dialect = guess_dialect(input);
    const char *name = guess_dialect_name(dialect);
    if (dialect == DIALECT_MAXQUANT || dialect == DIALECT_DIANN) {
        refuse_options(settings,
                       HAS_COLUMNS | HAS_ID_COLUMN | HAS_SYMBOLS |
                           (dialect == DIALECT_DIANN ? 0 : HAS_LAYERS),
                       name);
        return proteins_read(input, &settings->request, settings->rules.drop);
    }
    if (dialect > DIALECT_SPARSE ||
        (!dialect && !settings->rules.transposed && guess_is_count_list(input))) {
        refuse_options(settings,
                       !dialect                  ? 0
                       : dialect == DIALECT_STAR ? HAS_LAYERS
                                                 : HAS_LAYERS | HAS_ID_COLUMN,
                       dialect ? name : "a list of counts");
        return quant_read(input, dialect, &settings->request);
    }
    if (dialect != DIALECT_SPARSE)
        return read_table(input, dialect, settings);
    refuse_options(settings, 0, name);
    Assay assay = {matrix_read_from(input, MATRIX_MAY_REPEAT | MATRIX_MAY_BE_SPARSE)};
    buffer_add(&assay.source, name);
    return assay;
}

static Assay read_assay(const char *path, void *context)
{
    ImportSettings *settings = context;
    const char *counts = quant_find_in(path, &settings->arena);
    if (counts) {
        paths_add_input(&settings->paths, counts);
        return read_text(input_open(counts), settings);
    }
    if (tenx_is_at(path)) {
        refuse_options(settings, HAS_SYMBOLS, "10x files");
        return tenx_read(path, settings->request.naming, &settings->paths);
    }
    if (!h5_is_at(path))
        return read_text(input_open(path), settings);
    refuse_options(settings, HAS_ID_COLUMN | HAS_SYMBOLS | HAS_LAYERS | HAS_RAW, "an HDF5 file");
    return h5_read_assay(path, &settings->request);
}

static void label_and_select(Assay *assay, const ImportSettings *settings)
{
    if (settings->cls)
        labels_read_cls(settings->cls, assay->matrix.columns, (ClsOrder)settings->cls_order,
                        &assay->labels);
    if (settings->samples)
        pseudobulk_add_sheet(assay, settings->samples);
    for (size_t i = 0; i < settings->where.count; i++)
        pseudobulk_select(assay, settings->where.items[i]);
    if (settings->sum_by)
        pseudobulk_sum(assay, settings->sum_by);
}

static void summarise(Assay *assay, bool is_sparse, bool has_sheet)
{
    const Matrix *matrix = &assay->matrix;
    size_t labels = assay->labels.names.count;
    if (is_sparse)
        buffer_printf(&assay->notes, "; sparse, with %zu entries", matrix_held_count(matrix));
    if (has_sheet && !assay->labels.are_cells &&
        labels_find(&assay->labels, text_of("sample")) != NOT_FOUND)
        buffer_add(&assay->notes, "; the label 'sample' is written as sample_label");
    if (labels)
        buffer_printf(&assay->notes, "; %zu sample label%s %s", labels, plural(labels),
                      has_sheet ? "written" : "found, which --sheet would write");
    message_summary("%s in; %zu row%s x %zu sample%s out%s", buffer_string(&assay->source),
                    matrix->rows, plural(matrix->rows), matrix->columns, plural(matrix->columns),
                    buffer_string(&assay->notes));
}

int main(int argc, char **argv)
{
    ImportSettings settings;
    Invocation invocation = read_options(&settings, argc, argv);
    Output *output = output_open(invocation.output), *sheet = output_open(settings.sheet);
    paths_add_output(&settings.paths, invocation.output);
    if (settings.sheet)
        paths_add_output(&settings.paths, settings.sheet);
    Assay assay = join_assays(invocation.operand_count ? invocation.operands : (char *[]){"-"},
                              size_max(invocation.operand_count, 1), read_assay, &settings);
    assay_finish(&assay);
    label_and_select(&assay, &settings);

    Matrix *matrix = &assay.matrix;
    if (settings.to == TO_SPARSE)
        assay_make_sparse(&assay);
    bool is_sparse = settings.to == TO_SPARSE ||
                     (settings.to == TO_AUTO && matrix_is_sparse(matrix) && !assay.is_table);
    labels_write(&assay.labels, &matrix->samples, sheet);
    (is_sparse ? matrix_write : matrix_write_dense)(
        matrix, matrix->texts ? 0 : matrix_exact_digits(matrix), output);
    output_finish(output);
    summarise(&assay, is_sparse, sheet);
    assay_free(&assay);
    paths_free(&settings.paths);
    arena_free(&settings.arena);
    free((void *)settings.where.items);
    return EXIT_SUCCESS;
}

#include "base/options.h"
#include "import/h5.h"
#include "import/import.h"
#include "import/labels.h"
#include "import/pseudobulk.h"
#include "import/tenx.h"
#include "io/match.h"

enum { TO_AUTO, TO_SPARSE, TO_DENSE };

typedef struct {
    RoleRules rules;
    AssayRequest request;
    const char *cls, *sheet, *samples, *sum_by;
    int cls_order, to;
} Settings;

static Invocation read_options(Settings *settings, int argc, char **argv)
{
    *settings = (Settings){.cls_order = CLS_AGREED};
    AssayRequest *request = &settings->request;
    int naming = GENES_SYMBOLS;
    const Option options[] = {
        {"transpose", NULL, "the input has samples in rows", .flag = &settings->rules.transposed},
        {"id", "COLUMN", "the column of ids, in a table (default: the first) or in h5ad's var",
         .text = &settings->rules.id},
        {"drop", "A,B", "leave out these columns", .text = &settings->rules.drop},
        {"sheet", "FILE", "write the samples' labels here, as a sample sheet",
         .output = &settings->sheet},
        {"cls", "FILE", "add the labels of this CLS file to the sheet", .input = &settings->cls,
         .needs = "sheet"},
        {"cls-order", "agreed|number|appearance", "how numbered CLS labels get their names",
         .choice = &settings->cls_order},
        {"genes", "symbols|ids", "what names the genes of 10x and h5ad", .choice = &naming},
        {"layer", "NAME", "read this layer of an h5ad, or this genome of an old 10x HDF5 file",
         .text = &request->layer},
        {"raw", NULL, "read an h5ad's raw matrix", .flag = &request->raw},
        {"sum-by", "A,B", "sum the cells that share these labels, into pseudobulk",
         .text = &settings->sum_by},
        {"samples", "FILE", "a sample sheet with the cells' labels, for --sum-by",
         .input = &settings->samples, .needs = "sum-by"},
        {"to", "auto|sparse|dense", "the form to write; auto is sparse for single cells",
         .choice = &settings->to},
        {0},
    };
    const Command command = {
        .name = "mat-import",
        .operands = "[FILE|DIR]",
        .purpose =
            "Turn 10x or h5ad files, a GCT file, a GEO series matrix, a featureCounts table, "
            "or an annotated or transposed table into a matrix and a sample sheet.",
        .example = "mat-import --cls study.cls --sheet samples.tsv study.gct > expr.tsv\n"
                   "mat-import --layer counts --sheet cells.tsv study.h5ad > counts.sparse",
        .options = options,
        .uses = USES_THREADS,
    };
    Invocation invocation = options_parse(&command, argc, argv);
    if (request->raw && request->layer)
        fail_usage("--raw and --layer each choose the matrix; give one");
    request->naming = (GeneNaming)naming;
    request->id_column = settings->rules.id;
    request->wants_labels = settings->sheet || settings->sum_by;
    return invocation;
}

/* What the input's format offers to choose. */
enum { HAS_COLUMNS = 1, HAS_ID_COLUMN = 2, HAS_SYMBOLS = 4, HAS_LAYERS = 8 };

static void refuse_options(const Settings *settings, unsigned offered, const char *format)
{
    const struct {
        const char *name;
        bool given;
        unsigned needs;
    } options[] = {{"--transpose", settings->rules.transposed, HAS_COLUMNS},
                   {"--drop", settings->rules.drop, HAS_COLUMNS},
                   {"--cls", settings->cls, HAS_COLUMNS},
                   {"--id", settings->rules.id, HAS_ID_COLUMN},
                   {"--genes", settings->request.naming != GENES_SYMBOLS, HAS_SYMBOLS},
                   {"--layer", settings->request.layer, HAS_LAYERS},
                   {"--raw", settings->request.raw, HAS_LAYERS}};
    for (size_t i = 0; i < COUNT_OF(options); i++)
        if (options[i].given && !(offered & options[i].needs))
            fail_usage("%s does not apply to %s; leave it out", options[i].name, format);
}

/* Takes the assay over. */
static void write_assay(Assay assay, const Settings *settings, Output *output, Output *sheet)
{
    if (settings->samples)
        pseudobulk_add_sheet(&assay, settings->samples);
    if (settings->sum_by)
        pseudobulk_sum(&assay, settings->sum_by);
    const Matrix *matrix = &assay.matrix;
    bool dense = !matrix_is_sparse(matrix) || settings->to == TO_DENSE ||
                 (settings->to == TO_AUTO && settings->sum_by);
    labels_write(&assay.labels, &matrix->samples, sheet);
    (dense ? matrix_write_dense
           : matrix_write)(matrix, matrix->values ? matrix_exact_digits(matrix) : 0, output);
    output_finish(output);

    size_t labels = assay.labels.names.count;
    if (!dense)
        buffer_printf(&assay.notes, "; sparse, with %zu entries", matrix->starts[matrix->rows]);
    if (sheet && labels_find(&assay.labels, text_of("sample")) != NOT_FOUND)
        buffer_add(&assay.notes, "; the label 'sample' is written as sample_label");
    if (labels)
        buffer_printf(&assay.notes, "; %zu sample label%s %s", labels, plural(labels),
                      sheet ? "written" : "found, which --sheet would write");
    message_summary("%s in; %zu row%s x %zu sample%s out%s", buffer_string(&assay.source),
                    matrix->rows, plural(matrix->rows), matrix->columns, plural(matrix->columns),
                    buffer_string(&assay.notes));
    assay_free(&assay);
}

static Assay read_table(Input *input, const Settings *settings)
{
    bool is_geo = guess_dialect(input) == DIALECT_GEO;
    Assay assay =
        import_table(input, settings->rules, settings->to == TO_SPARSE || settings->sum_by);
    const Matrix *matrix = &assay.matrix;
    if (settings->cls)
        labels_read_cls(settings->cls, matrix->columns, (ClsOrder)settings->cls_order,
                        &assay.labels);
    if (matrix->rows == 0 && is_geo) {
        const char *cause = "its table is empty, as for most RNA-seq series; the counts are among "
                            "the series' supplementary files";
        if (!settings->sheet)
            fail("%s: %s, and --sheet writes the samples' labels", matrix->file, cause);
        message_warning("%s: %s", matrix->file, cause);
    }
    size_t repeats = matrix->rows - matrix->ids.count;
    if (repeats)
        message_warning("%s: %zu row%s an earlier id; merge them with id-map --duplicates",
                        matrix->file, repeats, repeats == 1 ? " repeats" : "s repeat");
    match_warn_of_dates(matrix->file, &matrix->ids);
    return assay;
}

static Assay read_text(Input *input, const Settings *settings)
{
    Lines start = input_peek(input);
    if (start.count && text_starts_with(start.lines[0].text, "%%MatrixMarket"))
        fail("%s: Matrix Market names neither genes nor cells; give the path of matrix.mtx or of "
             "its folder, with features.tsv and barcodes.tsv beside it",
             input_name(input));
    if (guess_dialect(input) != DIALECT_SPARSE) {
        refuse_options(settings, HAS_COLUMNS | HAS_ID_COLUMN, "a table");
        return read_table(input, settings);
    }
    refuse_options(settings, 0, guess_dialect_name(DIALECT_SPARSE));
    Assay assay = {matrix_read_from(input, MATRIX_MAY_REPEAT | MATRIX_MAY_BE_SPARSE)};
    buffer_add(&assay.source, guess_dialect_name(DIALECT_SPARSE));
    return assay;
}

int main(int argc, char **argv)
{
    Settings settings;
    Invocation invocation = read_options(&settings, argc, argv);
    const char *path = invocation.input;
    Output *output = output_open(invocation.output), *sheet = output_open(settings.sheet);
    if (tenx_is_at(path)) {
        refuse_options(&settings, HAS_SYMBOLS, "10x files");
        Paths paths = {0};
        paths_add_output(&paths, invocation.output);
        if (settings.sheet)
            paths_add_output(&paths, settings.sheet);
        write_assay(tenx_read(path, settings.request.naming, &paths), &settings, output, sheet);
        paths_free(&paths);
    } else if (h5_is_at(path)) {
        refuse_options(&settings, HAS_ID_COLUMN | HAS_SYMBOLS | HAS_LAYERS, "an HDF5 file");
        write_assay(h5_read_assay(path, &settings.request), &settings, output, sheet);
    } else {
        write_assay(read_text(input_open(path), &settings), &settings, output, sheet);
    }
    return EXIT_SUCCESS;
}

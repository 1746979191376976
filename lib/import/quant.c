#include "import/readers.h"

#include "import/counts.h"
#include "io/table.h"

#include <dirent.h>

/* In a stranded library, at least this share of the reads lies on one strand. */
constexpr double STRANDED = 0.8;

static const char *const STRANDS[] = {"unstranded", "forward", "reverse", nullptr};

const char *quant_find_in(const char *folder, Arena *arena)
{
    static const char *const ENDINGS[] = {"quant.sf", "abundance.tsv", ".genes.results",
                                          "ReadsPerGene.out.tab"};
    DIR *listing = opendir(folder);
    const char *found = nullptr;
    for (const struct dirent *entry; listing && (entry = readdir(listing));) {
        Text name = text_of(entry->d_name);
        name.length -= text_ends_with(name, ".gz") ? strlen(".gz") : 0;
        for (size_t i = 0; i < COUNT_OF(ENDINGS); i++) {
            if (!text_ends_with(name, ENDINGS[i]))
                continue;
            Buffer path = {};
            buffer_printf(&path, "%s/%s", folder, entry->d_name);
            if (found)
                fail("%s: it holds several files of counts, such as %s and %s; give the files",
                     folder, found, buffer_string(&path));
            found = text_keep(buffer_text(&path), arena);
            buffer_free(&path);
        }
    }
    if (listing)
        closedir(listing);
    return found;
}

static size_t find_column(const Layout *layout, const char *chosen, const char *const *usual,
                          const char *advice)
{
    size_t found = chosen ? NOT_FOUND : layout_find_any(layout, usual);
    return found != NOT_FOUND ? found
                              : layout_require(layout, text_of(chosen ? chosen : *usual), advice);
}

static ColumnRole *assign_roles(const Layout *layout, Dialect dialect, const AssayRequest *request)
{
    static const char *const IDS[] = {"Name", "target_id", "transcript_id", "gene_id", nullptr};
    static const char *const COUNTS[] = {"NumReads", "est_counts", "expected_count", nullptr};
    ColumnRole *roles = NEW(ColumnRole, layout->width);
    for (size_t i = 0; i < layout->width; i++)
        roles[i] = dialect == DIALECT_STAR ? ROLE_VALUE : ROLE_DROPPED;
    if (dialect == DIALECT_STAR && layout->width != COUNT_OF(STRANDS))
        fail("%s: %zu columns, where STAR writes an id and three counts; give its own file, or add "
             "a header",
             layout->file, layout->width);
    bool has_header = layout->header_line;
    roles[has_header ? find_column(layout, request->layer, COUNTS, "check --layer")
                     : layout->width - 1] = ROLE_VALUE;
    roles[has_header ? find_column(layout, request->id_column, IDS, "check --id") : 0] = ROLE_ID;
    return roles;
}

static void choose_strand(Assay *assay, const char *chosen)
{
    double *totals = counts_totals(&assay->matrix), both = totals[1] + totals[2];
    size_t strand = chosen                        ? text_find_word(text_of(chosen), STRANDS)
                    : totals[1] > STRANDED * both ? 1
                    : totals[2] > STRANDED * both ? 2
                                                  : 0;
    free(totals);
    if (strand == NOT_FOUND)
        fail_usage("--layer takes unstranded, forward or reverse for STAR, not '%.60s'", chosen);
    bool kept[COUNT_OF(STRANDS)] = {false};
    kept[strand] = true;
    matrix_keep(&assay->matrix, nullptr, kept);
    assay->strand = STRANDS[strand];
}

Assay quant_read(Input *input, Dialect dialect, const AssayRequest *request)
{
    Assay assay = {};
    Matrix *matrix = &assay.matrix;
    bool has_header = dialect != DIALECT_STAR && dialect != DIALECT_PLAIN;
    Layout layout = has_header ? guess_layout_of_any(input) : guess_layout_without_header(input);
    MatrixReader *reader = matrix_open_table(input, layout, assign_roles(&layout, dialect, request),
                                             MATRIX_UNINDEXED, matrix);
    while (matrix_append_block(reader, SIZE_MAX).count)
        continue;
    matrix_close(reader);

    bool *genes = counts_find_genes(matrix);
    size_t rows = matrix->rows;
    matrix_keep(matrix, genes, nullptr);
    free(genes);
    if (matrix->rows == 0)
        fail("%s: it has no counts; check that its program finished", matrix->file);
    if (matrix->rows < rows)
        buffer_add(&assay.notes, "; the tallies of unassigned reads are left out");
    if (dialect == DIALECT_STAR)
        choose_strand(&assay, request->layer);
    buffer_add(&assay.source, dialect ? guess_dialect_name(dialect) : "a list of counts");
    if (dialect)
        buffer_printf(&assay.source, " (%.60s)",
                      assay.strand ? assay.strand : names_at(&matrix->samples, 0));
    assay.is_one_sample = true;
    return assay;
}

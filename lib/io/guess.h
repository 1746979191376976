/* All that is guessed about a file: its format, separator, header and the meaning of its columns.
 * docs/tables.md states the rules. A guess that changes what is read is named in the summary, and a
 * file with two plausible readings is refused. */
#ifndef IO_GUESS_H
#define IO_GUESS_H

#include "base/names.h"
#include "io/layout.h"

typedef enum {
    DIALECT_PLAIN,
    DIALECT_GCT,
    DIALECT_GEO,
    DIALECT_FEATURECOUNTS,
    DIALECT_SPARSE,
    /* These are plain tables too, but no matrices. */
    DIALECT_SALMON,
    DIALECT_KALLISTO,
    DIALECT_RSEM,
    DIALECT_STAR,
    DIALECT_MAXQUANT,
    DIALECT_DIANN,
} Dialect;

#define SPARSE_MARK "sparse:"

/* These judge by an input's first lines, and leave them unread. */
Dialect guess_dialect(Input *input);
bool guess_is_gmt(Input *input); /* or GMX, rather than a table */
bool guess_is_gmx(Input *input);
bool guess_is_gtf(Input *input);
bool guess_is_count_list(Input *input); /* htseq-count's: an id, any names and a count a line */

/* "a GCT file" */
const char *guess_dialect_name(Dialect dialect);

/* The line's first cell, whatever separates it from the next. */
Text guess_first_cell(Text line);

/* The separator of most of these lines: a tab, ';', ',' or ' ' (any run of spaces). */
char guess_separator(Lines lines);

/* Reads up to and including the header. The first refuses the dialects that need mat-import. */
Layout guess_layout(Input *input);
Layout guess_layout_of_any(Input *input);

/* For a format that has no header. Its columns are called "column 1" and so on. */
Layout guess_layout_without_header(Input *input);

/* Fails, saying that mat-import reads this dialect. */
[[noreturn]] void guess_fail_dialect(Input *input, Dialect dialect);

/* Refuses a first line, starting with `first`, that may be either a header or data. */
[[noreturn]] void guess_fail_header(Place place, Text first);

/* Whether a column's name is one that people give to ids: gene, Symbol, probe_id... */
bool guess_names_ids(Text name);

/* Whether the row of this id only sums the others, as spreadsheets add it. `layout` may be nullptr.
 */
bool guess_is_total(const Layout *layout, Text id);

/* The path of a mass spectrometer's file without its extension. Other text is left whole. */
Text guess_run_name(Text path);

/* Whether it is the path of a BAM, SAM or CRAM file. */
bool guess_is_alignment_file(const char *name);

/* From all of a table's cleaned rows: the column of genes in a table of results, and the column of
 * a sheet that holds the names of a matrix's samples. */
size_t guess_id_column(const Layout *layout, Lines rows);
size_t guess_name_column(const Layout *layout, Lines rows, const Names *samples,
                         const char *matrix_file);

/* The column, such as `cluster`, that may tell apart several results in one table; or NOT_FOUND. */
size_t guess_stacking_column(const Layout *layout);

typedef enum { ROLE_VALUE, ROLE_ID, ROLE_ANNOTATION, ROLE_STATISTIC, ROLE_DROPPED } ColumnRole;

/* What a column's name alone says that it holds, such as Length or logFC. */
ColumnRole guess_role_by_name(const Layout *layout, size_t column);

typedef struct {
    const char *id;   /* the column of ids, or nullptr for the first */
    const char *drop; /* columns to leave out, as "A,B", or nullptr */
    bool transposed;  /* the columns are named for genes, so their names say nothing */
    bool is_declared; /* the format says that so many after the first are annotation: */
    size_t declared;
} RoleRules;

/* A role for each column of a matrix whose first rows are `rows`, for the caller to free. */
ColumnRole *guess_roles(const Layout *layout, Lines rows, RoleRules rules);

#endif

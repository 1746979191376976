#include "base/options.h"
#include "import/ranking.h"
#include "io/collection.h"
#include "io/matrix.h"
#include "stats/order.h"

#include <gsl/gsl_statistics_double.h>
#include <math.h>

enum { MOST_TABLES = 100, MOST_CORRELATED = 5, FEWEST_CORRELATED = 3 };

typedef struct {
    const char *column, *id;
    bool signed_p, ignore_case;
} JoinSettings;

static void check_list(const char *option, const char *list, size_t tables)
{
    size_t count = list ? text_count(text_of(list), ',') + 1 : 1;
    if (count != 1 && count != tables)
        fail_usage("%s names %zu columns for %zu table%s; name one for all, or one for each",
                   option, count, tables, plural(tables));
}

static Invocation read_options(JoinSettings *settings, int argc, char **argv)
{
    *settings = (JoinSettings){};
    const Option options[] = {
        {"column", "A,B", "use this column of every table, or one for each; empty means the usual",
         .text = &settings->column},
        {"signed-p", nullptr, "use sign(logFC) x -log10(p) even where there is a test statistic",
         .flag = &settings->signed_p},
        {"id", "A,B", "the column of ids, for all tables or for each (default: the first)",
         .text = &settings->id},
        COLLECTION_CASE_OPTION(&settings->ignore_case),
        {0},
    };
    const Command command = {
        .name = "rank-join",
        .operands = "NAME=FILE...",
        .purpose = "Take one signed statistic from each DESeq2, edgeR, limma or RNK table, and "
                   "join them by gene.",
        .example = "rank-join drug=drug.csv knockout=knockout.tsv > ranks.tsv",
        .options = options,
        .uses = USES_DIGITS | USES_THREADS,
        .max_operands = MOST_TABLES,
        .file_is_optional = true,
    };
    Invocation invocation = options_parse(&command, argc, argv);
    if (invocation.operand_count == 0)
        fail_usage("no table is given; write NAME=FILE for each, or see 'rank-join --help'");
    check_list("--column", settings->column, invocation.operand_count);
    check_list("--id", settings->id, invocation.operand_count);
    return invocation;
}

static void check_name(Text name)
{
    if (strcspn(name.start, "\t\r\n,:\"") < name.length || text_is_any_case(name, "gene") ||
        text_starts_with(name, "se_"))
        fail_usage("'%.*s' cannot name a column; avoid 'gene', 'se_', commas, colons and quotes",
                   TEXT_SHOWN(name));
}

/* Returns each operand's name, for the caller to free, and leaves its path in its place. */
static Text *split_operands(Invocation *invocation)
{
    Text *names = NEW(Text, invocation->operand_count);
    Paths paths = {};
    paths_add_output(&paths, invocation->output);
    for (size_t i = 0; i < invocation->operand_count; i++) {
        char *operand = invocation->operands[i], *equals = strchr(operand, '=');
        if (!equals || equals == operand || !equals[1])
            fail_usage("'%s' is not NAME=FILE; give each table a name, as in drug=drug.csv",
                       operand);
        check_name(names[i] = text_between(operand, equals));
        paths_add_input(&paths, invocation->operands[i] = equals + 1);
    }
    paths_free(&paths);
    return names;
}

/* A % that ends the name stands for the table's contrast or cluster. */
static void add_name(Names *names, Text given, const Ranking *ranking, bool is_stacked)
{
    bool is_open = ranking->part && text_end(given)[-1] == '%';
    Buffer name = {};
    buffer_add_text(&name, (Text){given.start, given.length - is_open});
    /* dose_% of a trend with dose is just dose. */
    if (is_open && name.length == strlen(ranking->part) + 1 &&
        text_starts_with(given, ranking->part))
        name.length--;
    else if (is_open || is_stacked)
        buffer_printf(&name, "%s%s", is_open ? "" : "_", ranking->part);
    check_name(text_of(buffer_string(&name)));
    size_t next = names->count;
    if (names_add(names, buffer_text(&name)) != next)
        fail_usage("two tables are called '%.60s'; give each its own name", buffer_string(&name));
    buffer_free(&name);
}

static Text item_for(const char *list, size_t table)
{
    Text rest = text_of(list ? list : ""), item = rest;
    for (size_t i = 0; i <= table && text_split(&rest, ',', &item); i++)
        continue;
    return text_trim(item);
}

/* Fills in one column and its errors for the genes of the first table, and says so if few of them
 * are there. */
static void look_up(const Ranking *first, const Ranking *other, bool ignore_case, double *column,
                    double *errors, size_t stride)
{
    Universe universe = {other->file, &other->ids};
    if (ignore_case)
        match_ignore_case(&universe);
    Names missed = {};
    size_t found = 0;
    for (size_t i = 0; i < first->ids.count; i++) {
        size_t at = match_find(&universe, first->ids.texts[i]);
        column[i * stride] = at == NOT_FOUND ? NAN : other->values[at];
        if (other->errors && at != NOT_FOUND)
            errors[i * stride] = other->errors[at];
        found += at != NOT_FOUND;
        if (at == NOT_FOUND)
            match_note_miss(&missed, first->ids.texts[i]);
    }
    if (2 * found < size_min(first->ids.count, other->ids.count)) {
        Buffer why = {};
        match_explain(&why, &universe, first->file, &missed);
        if (found == 0)
            fail("no gene is in both tables: %s", buffer_string(&why));
        message_warning("only %zu of %zu genes match: %s", found, first->ids.count,
                        buffer_string(&why));
        buffer_free(&why);
    }
    names_free(&missed);
    match_free(&universe);
}

/* The genes that have a value in every table, in the first table's order. */
static void join(const Ranking *rankings, size_t count, bool ignore_case, Matrix *joined)
{
    const Names *ids = &rankings->ids;
    Buffer name = {};
    for (size_t i = 0; i < count; i++, name.length = 0) {
        buffer_printf(&name, "se_%s", names_at(&joined->samples, i));
        if (rankings[i].errors)
            names_add(&joined->samples, buffer_text(&name));
    }
    buffer_free(&name);
    joined->columns = joined->samples.count;
    joined->values = NEW(double, ids->count * joined->columns);
    joined->row_ids = NEW(Text, ids->count);
    for (size_t i = 0, errors = count; i < count; errors += rankings[i++].errors != nullptr)
        look_up(rankings, &rankings[i], ignore_case, joined->values + i, joined->values + errors,
                joined->columns);
    for (size_t row = 0; row < ids->count; row++) {
        bool complete = true;
        for (size_t i = 0; i < joined->columns; i++)
            complete &= !isnan(matrix_row(joined, joined->rows)[i] = matrix_row(joined, row)[i]) ||
                        i >= count;
        if (complete)
            joined->row_ids[joined->rows++] = ids->texts[row];
    }
    if (joined->rows == 0)
        fail("no gene has a value in every table; check the columns, or join fewer tables");
}

static void add_correlations(const Matrix *joined, size_t count, Buffer *out)
{
    size_t rows = joined->rows, columns = joined->columns;
    if (count < 2 || count > MOST_CORRELATED || rows < FEWEST_CORRELATED)
        return;
    double *ranks = NEW(double, (rows * columns));
    Ranked *scratch = NEW(Ranked, 2 * rows);
    for (size_t b = 0; b < count; b++) {
        for (size_t row = 0; row < rows; row++)
            ranks[b * rows + row] = matrix_row(joined, row)[b];
        order_rank(ranks + b * rows, rows, scratch);
        for (size_t a = 0; a < b; a++) {
            const double *x = joined->values + a, *y = joined->values + b;
            buffer_printf(out, "; correlation of %s and %s: Spearman ",
                          names_at(&joined->samples, a), names_at(&joined->samples, b));
            buffer_add_number(
                out, gsl_stats_correlation(ranks + a * rows, 1, ranks + b * rows, 1, rows), 3);
            buffer_add(out, ", Pearson ");
            buffer_add_number(out, gsl_stats_correlation(x, columns, y, columns, rows), 3);
        }
    }
    free(scratch);
    free(ranks);
}

static void summarise(const Ranking *rankings, size_t count, const Matrix *joined)
{
    Buffer text = {};
    for (size_t i = 0; i < count; i++) {
        const Ranking *ranking = &rankings[i];
        buffer_printf(&text, "%s is ", names_at(&joined->samples, i));
        buffer_add_text(&text, buffer_text(&ranking->origin));
        if (ranking->part && !strstr(names_at(&joined->samples, i), ranking->part))
            buffer_printf(&text, " for %s", ranking->part);
        buffer_printf(&text, " (%zu gene%s", ranking->ids.count, plural(ranking->ids.count));
        if (ranking->missing)
            buffer_printf(&text, ", %zu NA", ranking->missing);
        if (ranking->infinite)
            buffer_printf(&text, ", %zu infinite and ranked most extreme", ranking->infinite);
        buffer_add(&text, "); ");
    }
    buffer_printf(&text, "%zu gene%s out, with a value in every table", joined->rows,
                  plural(joined->rows));
    add_correlations(joined, count, &text);
    message_summary("%s", buffer_string(&text));
    buffer_free(&text);
}

int main(int argc, char **argv)
{
    JoinSettings settings;
    Invocation invocation = read_options(&settings, argc, argv);
    Matrix joined = {.corner = text_copy(text_of("gene"))};
    Text *names = split_operands(&invocation);
    Output *output = output_open(invocation.output);

    Ranking *rankings = nullptr;
    size_t count = 0;
    for (size_t i = 0, first = 0; i < invocation.operand_count; i++, first = count) {
        RankingRules rules = {item_for(settings.column, i), item_for(settings.id, i),
                              settings.signed_p};
        ranking_read(invocation.operands[i], rules, &rankings, &count);
        for (size_t r = first; r < count; r++)
            add_name(&joined.samples, names[i], &rankings[r], count - first > 1);
    }
    join(rankings, count, settings.ignore_case, &joined);

    matrix_write(&joined, invocation.digits, output);
    output_finish(output);
    summarise(rankings, count, &joined);
    for (size_t i = 0; i < count; i++)
        ranking_free(&rankings[i]);
    free(names);
    free(rankings);
    matrix_free(&joined);
    return EXIT_SUCCESS;
}

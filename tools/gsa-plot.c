#include "base/options.h"
#include "view/figure.h"

#include <math.h>
#include <sys/stat.h>
#include <unistd.h>

#define KINDS "top|heatmap|groups|genes|null|ellipse|patterns"

enum { ORDER_CLUSTER, ORDER_SHEET };

static Invocation read_options(Sources *sources, FigureOptions *request, int argc, char **argv)
{
    int order = ORDER_CLUSTER;
    const Option options[] = {
        {"set", "NAME", "the set to draw, by name or description (default: the leading one)",
         .text = &request->set},
        {"top", "N", "sets to show, or points to label (default: 20, 30 in a heatmap, 8 labels)",
         .count = &request->top, .max = FIGURE_MOST_ROWS},
        {"representatives", NULL, "show or label one set from each of set-collapse's clusters",
         .flag = &request->one_per_cluster},
        {"order", "cluster|by", "cluster a heatmap's samples, or sort them by --by",
         .choice = &order},
        {"title", "TEXT", "a title in place of the figure's own", .text = &request->title},
        {"scores", "FILE", "the table of results, from either method", .input = &sources->scores},
        {"activity", "FILE", "from pc1-score --activity", .input = &sources->activity},
        {"genes", "FILE", "from pc1-score --genes", .input = &sources->genes},
        {"null", "FILE", "from null-grid --save", .input = &sources->null},
        {"groups", "FILE", "mat-compare's test of the activity", .input = &sources->groups},
        SOURCES_OPTIONS(sources),
        {0},
    };
    const Command command = {
        .name = "gsa-plot",
        .operands = KINDS " [FILE|DIR]",
        .purpose = "Draw one figure as SVG. DIR is the --out of roma or md-gsa. FILE is what is "
                   "marked *.\n"
                   "\n"
                   "  top       the leading sets, ranked        scores*\n"
                   "  heatmap   clustered activity              activity* [scores] [samples, by]\n"
                   "  groups    a set's activity by group       activity*, samples, by, set\n"
                   "  genes     a set's genes on PC1 and PC2    genes*, set [matrix, sets]\n"
                   "  null      L1 against size and the null    scores*, null\n"
                   "  ellipse   a set's genes over all genes    ranks*, sets, set [scores]\n"
                   "  patterns  sets by coefficient and pattern scores*",
        .example = "gsa-plot top scores.tsv > top.svg\n"
                   "gsa-plot groups results --samples samples.tsv --by hours > groups.svg",
        .options = options,
        .uses = USES_THREADS,
        .max_operands = 2,
        .file_is_optional = true,
    };
    Invocation invocation = options_parse(&command, argc, argv);
    request->sort_by_group = order == ORDER_SHEET;
    return invocation;
}

typedef struct {
    const char *name;
    Figure *draw;
    const char **table; /* what FILE is */
    const char *option;
    size_t top;
    int run; /* the only command whose results it can draw, if there is one */
} FigureKind;

static FigureKind find_kind(const Invocation *invocation, Sources *sources)
{
    const FigureKind kinds[] = {
        {"top", figure_top, &sources->scores, "--scores", 20},
        {"heatmap", figure_heatmap, &sources->activity, "--activity", 30, RUN_ROMA},
        {"groups", figure_groups, &sources->activity, "--activity", 0, RUN_ROMA},
        {"genes", figure_genes, &sources->genes, "--genes", 8, RUN_ROMA},
        {"null", figure_null, &sources->scores, "--scores", 8, RUN_ROMA},
        {"ellipse", figure_ellipse, &sources->ranks, "--ranks", 8, RUN_MDGSA},
        {"patterns", figure_patterns, &sources->scores, "--scores", 8, RUN_MDGSA},
    };
    if (invocation->operand_count == 0)
        fail_usage("name a kind of figure: " KINDS "; see 'gsa-plot --help'");
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        if (strcmp(invocation->operands[0], kinds[i].name) == 0)
            return kinds[i];
    fail_usage("'%s' is no kind of figure; choose from " KINDS, invocation->operands[0]);
}

/* Gives the operand its place among the sources, or returns it if it is a folder. Where an option
 * has already named the kind's own table, the operand is the table of results. */
static const char *place_operand(const FigureKind *kind, Sources *sources, const char *operand)
{
    struct stat status;
    if (operand && stat(operand, &status) == 0 && S_ISDIR(status.st_mode))
        return operand;
    if (!operand && (*kind->table || (kind->draw == figure_genes && sources->matrix)))
        return NULL;
    if (!operand && isatty(STDIN_FILENO))
        fail_usage("%s needs a FILE, a DIR or %s FILE; see 'gsa-plot --help'", kind->name,
                   kind->option);
    if (*kind->table && sources->scores)
        fail_usage("'%s' is one file too many, since %s is given", operand, kind->option);
    *(*kind->table ? &sources->scores : kind->table) = operand ? operand : "-";
    return NULL;
}

/* With no table of genes to draw, the one set is scored here as pc1-score would score it. */
static void score_genes(Analysis *analysis, const char *wanted)
{
    const Sources *sources = &analysis->sources;
    const char *gmt = analysis_require(sources->sets, "--sets GMT beside --matrix");
    const Pool *pool = analysis_pool(analysis);
    Model model;
    analysis_model(analysis, &model);
    Universe universe;
    Collection sets =
        pool_read_sets(pool, gmt, model.ignore_case || sources->ignore_case, &universe);
    GeneSet *set = &sets.sets[analysis_choose_set(analysis, wanted, &sets.names, sets.file)];
    ScoreDetails details = {NEW(MemberScore, set->size)};
    Score score = {0};
    if (set->size >= 3)
        score_sets(pool, (ScoreRule){model.rule, DEFAULT_BACKING}, (KeptSets){&set, 1}, &details,
                   &score);
    if (score.l1 == 0)
        fail("too few genes of '%s' vary in %s; choose another set", set->name, sources->matrix);
    size_t row = results_find(analysis->results, set->name);
    if (row != NOT_FOUND &&
        fabs(results_number(analysis->results, row, "", "L1") / score.l1 - 1) > 0.01)
        fail("%s gives '%s' another fit than the results hold; give the --matrix and --sets that "
             "pc1-score read",
             sources->matrix, set->name);
    GeneTable genes = {sets.file, .rows = NEW(GeneRow, set->size), .count = set->size};
    names_add(&genes.sets, text_of(set->name));
    for (size_t i = 0; i < set->size; i++)
        genes.rows[i] = (GeneRow){0,
                                  names_add(&genes.genes, sets.genes->texts[set->genes[i]]),
                                  set->weights ? set->weights[i].value : 1,
                                  details.members[i].pc1,
                                  details.members[i].pc2,
                                  details.members[i].outlier && !details.members[i].returned};
    analysis_keep_genes(analysis, genes);
    free(details.members);
    collection_free(&sets);
    match_free(&universe);
}

int main(int argc, char **argv)
{
    Analysis analysis = {0};
    FigureOptions request = {.top = SIZE_MAX};
    Invocation invocation = read_options(&analysis.sources, &request, argc, argv);
    FigureKind kind = find_kind(&invocation, &analysis.sources);
    if (request.top == SIZE_MAX)
        request.top = kind.top;
    if (request.top == 0 && (kind.draw == figure_top || kind.draw == figure_heatmap))
        fail_usage("--top 0 leaves nothing to draw; ask for at least 1");
    if (analysis.sources.run == RUN_LAST)
        analysis.sources.run = kind.run;
    const char *operand = invocation.operand_count == 2 ? invocation.operands[1] : NULL;
    analysis_open(&analysis, place_operand(&kind, &analysis.sources, operand), invocation.output);
    Output *output = output_open(invocation.output);

    if (kind.draw == figure_genes && analysis.sources.matrix && !analysis.sources.genes)
        score_genes(&analysis, request.set);
    Buffer svg = {0};
    buffer_add(&svg, "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n");
    kind.draw(&svg, &analysis, request);
    size_t bytes = svg.length;
    output_write(output, &svg);
    output_finish(output);
    message_summary("drew %s, %zu kB of SVG", kind.name, (bytes + 999) / 1000);

    buffer_free(&svg);
    analysis_free(&analysis);
    return EXIT_SUCCESS;
}

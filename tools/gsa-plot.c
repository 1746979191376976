#include "base/options.h"
#include "view/figure.h"

#include <math.h>
#include <sys/stat.h>
#include <unistd.h>

#define KINDS "top|heatmap|groups|genes|null|ellipse|patterns|map|samples|cells"

enum { ORDER_CLUSTER, ORDER_SHEET };

static Invocation read_options(Sources *sources, FigureOptions *request, int argc, char **argv)
{
    int order = ORDER_CLUSTER;
    const Option options[] = {
        {"set", "NAME", "the set to draw, by name or description (default: the leading one)",
         .text = &request->set},
        {"top", "N",
         "sets to show, or points to label (default: 20, 30 in a heatmap, 60 in a map, 8 labels)",
         .count = &request->top, .max = FIGURE_MOST_ROWS},
        {"representatives", nullptr, "show or label one set from each of set-collapse's clusters",
         .flag = &request->one_per_cluster},
        {"order", "cluster|by", "cluster a heatmap's samples, or sort them by --by",
         .choice = &order},
        {"contrast", "NAME", "the contrast to draw from set-compare's table, such as B-A",
         .text = &request->contrast},
        {"join", "auto|genes|activity",
         "join a map's sets by shared genes, or by correlated scores", .choice = &request->join},
        {"title", "TEXT", "a title in place of the figure's own", .text = &request->title},
        {"scores", "FILE", "the table of results, from either method", .input = &sources->scores},
        {"level", "FILE", "from pc1-score --level", .input = &sources->level},
        {"activity", "FILE", "from pc1-score --activity", .input = &sources->activity},
        {"genes", "FILE", "from pc1-score --genes", .input = &sources->genes},
        {"null", "FILE", "from null-grid --save", .input = &sources->null},
        {"groups", "FILE", "the test of the groups, from set-compare or mat-compare",
         .input = &sources->groups},
        SOURCES_OPTIONS(sources),
        {0},
    };
    const Command command = {
        .name = "gsa-plot",
        .operands = KINDS " [FILE|DIR]",
        .purpose = "Draw one figure as SVG. DIR is the --out of roma or md-gsa. FILE is what is "
                   "marked *. An activity can stand for a level.\n"
                   "\n"
                   "  top       the leading sets, ranked        scores*\n"
                   "  heatmap   clustered levels                level* [scores] [samples, by]\n"
                   "  groups    a set's level by group          level*, samples, by, set\n"
                   "  genes     a set's genes on PC1 and PC2    genes*, set [matrix, sets]\n"
                   "  null      scores against size and null    scores*, null\n"
                   "  ellipse   a set's genes over all genes    ranks*, sets, set [scores]\n"
                   "  patterns  sets by coefficient and pattern scores*\n"
                   "  map       significant sets, joined        scores*, sets or genes or level\n"
                   "  samples   the samples on PC1 and PC2      matrix* [samples, by]\n"
                   "  cells     a set's level on the cells      level*, samples, set",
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
        {"map", figure_map, &sources->scores, "--scores", 60},
        {"samples", figure_samples, &sources->matrix, "--matrix"},
        {"cells", figure_cells, &sources->activity, "--level", 0, RUN_ROMA},
    };
    if (invocation->operand_count == 0)
        fail_usage("name a kind of figure: " KINDS "; see 'gsa-plot --help'");
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        if (strcmp(invocation->operands[0], kinds[i].name) == 0)
            return kinds[i];
    fail_usage("'%s' is no kind of figure; choose from " KINDS, invocation->operands[0]);
}

/* Gives the operand its place among the sources, or returns it if it is a folder. Where an option
 * has already named the kind's own table, the operand is the table of results. A file of
 * levels is told from one of activities by its name. */
static const char *place_operand(FigureKind *kind, Sources *sources, const char *operand)
{
    struct stat status;
    if (operand && stat(operand, &status) == 0 && S_ISDIR(status.st_mode))
        return operand;
    bool takes_scores = kind->table == &sources->activity;
    if (takes_scores && (sources->level || (operand && !sources->activity &&
                                            text_starts_with(text_of(basename(operand)), "level"))))
        kind->table = &sources->level;
    if (!operand && (*kind->table || (kind->draw == figure_genes && sources->matrix)))
        return nullptr;
    if (!operand && isatty(STDIN_FILENO))
        fail_usage("%s needs a FILE, a DIR or %s FILE; see 'gsa-plot --help'", kind->name,
                   kind->option);
    if (*kind->table && sources->scores)
        fail_usage("'%s' is one file too many, since %s is given", operand, kind->option);
    *(*kind->table ? &sources->scores : kind->table) = operand ? operand : "-";
    return nullptr;
}

/* With no table of genes to draw, the one set is scored here as pc1-score would score it. */
static void score_genes(Analysis *analysis, const char *wanted)
{
    const Sources *sources = &analysis->sources;
    const Pool *pool = analysis_pool(analysis);
    Model model;
    analysis_model(analysis, &model);
    Universe universe = {pool->file, &pool->ids};
    if (model.ignore_case || sources->ignore_case)
        match_ignore_case(&universe);
    Collection sets = analysis_read_sets(analysis, &universe);
    collection_keep_genes(&sets, pool->varies);
    GeneSet *set = &sets.sets[analysis_choose_set(analysis, wanted, &sets.names, sets.file)];
    ScoreDetails details = {NEW(MemberScore, set->size)};
    Score score = {};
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
        genes.rows[i] =
            (GeneRow){0,
                      (uint32_t)names_add(&genes.genes, sets.genes->texts[set->genes[i]]),
                      set->weights ? (float)set->weights[i].value : 1,
                      (float)fabs(details.members[i].pc1),
                      (float)details.members[i].pc1,
                      (float)details.members[i].pc2,
                      details.members[i].outlier && !details.members[i].returned};
    analysis_keep_members(analysis, genes);
    free(details.members);
    collection_free(&sets);
    match_free(&universe);
}

int main(int argc, char **argv)
{
    Analysis analysis = {};
    FigureOptions request = {.top = SIZE_MAX};
    Invocation invocation = read_options(&analysis.sources, &request, argc, argv);
    FigureKind kind = find_kind(&invocation, &analysis.sources);
    if (request.top == SIZE_MAX)
        request.top = kind.top;
    if (request.top == 0 &&
        (kind.draw == figure_top || kind.draw == figure_heatmap || kind.draw == figure_map))
        fail_usage("--top 0 leaves nothing to draw; ask for at least 1");
    if (analysis.sources.run == RUN_LAST)
        analysis.sources.run = kind.run;
    const char *operand = invocation.operand_count == 2 ? invocation.operands[1] : nullptr;
    analysis_open(&analysis, place_operand(&kind, &analysis.sources, operand), invocation.output);
    Output *output = output_open(invocation.output);

    if (kind.draw == figure_genes && analysis_is_mdgsa(&analysis))
        fail("%s is from MD-GSA, whose genes 'gsa-plot ellipse' draws", analysis.sources.scores);
    if (kind.draw == figure_genes && analysis.sources.matrix && !analysis.sources.genes)
        score_genes(&analysis, request.set);
    if (kind.draw == figure_map || request.contrast) {
        analysis_cluster(&analysis);
        request.results = analysis_main_results(&analysis);
    }
    Buffer svg = {};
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

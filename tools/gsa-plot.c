#include "base/options.h"
#include "view/figure.h"

#include <sys/stat.h>
#include <unistd.h>

#define KINDS "top|heatmap|groups|genes|null|ellipse|patterns"

enum { ORDER_CLUSTER, ORDER_SHEET };

static Invocation read_options(Sources *sources, Request *request, int argc, char **argv)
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
        {"transform", "auto|rank|standard|none", "as logit-gsa had it; auto is the run's, or rank",
         .choice = &sources->transform_choice},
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
    request->by_annotation = order == ORDER_SHEET;
    return invocation;
}

typedef struct {
    const char *name;
    Figure *draw;
    const char **table; /* what FILE is */
    const char *option;
    size_t top;
} Kind;

static Kind find_kind(const Invocation *invocation, Sources *sources)
{
    const Kind kinds[] = {
        {"top", figure_top, &sources->scores, "--scores", 20},
        {"heatmap", figure_heatmap, &sources->activity, "--activity", 30},
        {"groups", figure_groups, &sources->activity, "--activity", 0},
        {"genes", figure_genes, &sources->genes, "--genes", 8},
        {"null", figure_null, &sources->scores, "--scores", 8},
        {"ellipse", figure_ellipse, &sources->ranks, "--ranks", 8},
        {"patterns", figure_patterns, &sources->scores, "--scores", 8},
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
static const char *place_operand(const Kind *kind, Sources *sources, const char *operand)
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

int main(int argc, char **argv)
{
    Analysis analysis = {0};
    Request request = {.top = SIZE_MAX};
    Invocation invocation = read_options(&analysis.sources, &request, argc, argv);
    Kind kind = find_kind(&invocation, &analysis.sources);
    if (request.top == SIZE_MAX)
        request.top = kind.top;
    if (request.top == 0 && (kind.draw == figure_top || kind.draw == figure_heatmap))
        fail_usage("--top 0 leaves nothing to draw; ask for at least 1");
    const char *operand = invocation.operand_count == 2 ? invocation.operands[1] : NULL;
    sources_complete(&analysis.sources, place_operand(&kind, &analysis.sources, operand),
                     invocation.output);
    Output *output = output_open(invocation.output);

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

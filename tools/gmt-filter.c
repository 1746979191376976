#include "base/limits.h"
#include "base/options.h"
#include "io/gmt.h"
#include "io/matrix.h"

#include <regex.h>

enum { MOST_FILES = 10000 };

typedef struct {
    const char *universe, *name, *exclude, *dropped;
    size_t min, max;
    int duplicates;
    bool ignore_case;
} FilterSettings;

static Invocation read_options(FilterSettings *settings, int argc, char **argv)
{
    *settings = (FilterSettings){.min = 1, .max = SIZE_MAX};
    const Option options[] = {
        {"universe", "TABLE", "keep only members whose ids are in this table's first column",
         .input = &settings->universe},
        {"min", "N", "drop sets with fewer members left", .count = &settings->min},
        {"max", "N", "drop sets with more members left", .count = &settings->max, .min = 1,
         .max = LIMIT_ROWS},
        {"name", "REGEX", "keep only sets whose names match", .text = &settings->name},
        {"exclude", "REGEX", "drop sets whose names match", .text = &settings->exclude},
        {"duplicates", "refuse|merge|rename", "what becomes of different sets with one name",
         .choice = &settings->duplicates},
        COLLECTION_CASE_OPTION(&settings->ignore_case),
        COLLECTION_DROPPED_OPTION(&settings->dropped),
        {0},
    };
    const Command command = {
        .name = "gmt-filter",
        .operands = "[FILE]...",
        .max_operands = MOST_FILES,
        .purpose = "Restrict gene sets to the genes that were measured, and select them by size "
                   "and name.",
        .example = "gmt-filter --universe expr.tsv --min 8 --max 1000 sets.gmt > kept.gmt",
        .options = options,
        .uses = USES_THREADS,
    };
    Invocation invocation = options_parse(&command, argc, argv);
    options_check_range(settings->min, settings->max);
    return invocation;
}

typedef struct {
    bool given;
    regex_t compiled;
} NameRule;

static void compile_rule(NameRule *rule, const char *option, const char *expression)
{
    char problem[100];
    rule->given = expression != nullptr;
    int status = rule->given ? regcomp(&rule->compiled, expression, REG_EXTENDED | REG_NOSUB) : 0;
    if (status != 0) {
        regerror(status, &rule->compiled, problem, sizeof problem);
        fail_usage("%s '%s': %s; write an extended regular expression, as for grep -E", option,
                   expression, problem);
    }
}

/* Drops the sets whose names do, or do not, match. Frees the rule. */
static void apply_rule(NameRule *rule, bool drop_matches, Collection *collection)
{
    if (!rule->given)
        return;
    for (GeneSet *set = collection->sets; set < collection->sets + collection->count; set++)
        if ((regexec(&rule->compiled, set->name, 0, nullptr, 0) == 0) == drop_matches)
            set->dropped = "by-name";
    regfree(&rule->compiled);
}

int main(int argc, char **argv)
{
    FilterSettings settings;
    Invocation invocation = read_options(&settings, argc, argv);
    NameRule wanted, unwanted;
    compile_rule(&wanted, "--name", settings.name);
    compile_rule(&unwanted, "--exclude", settings.exclude);
    Output *output = output_open(invocation.output), *dropped = output_open(settings.dropped);

    Names ids = {}, columns = {};
    Universe universe = {.ids = &ids, .samples = &columns};
    if (settings.universe) {
        universe.file = input_name_of(settings.universe);
        matrix_read_ids(settings.universe, &ids, &columns);
    }
    if (settings.ignore_case)
        match_ignore_case(&universe);
    StringList files = invocation.operand_count ? (StringList){(const char **)invocation.operands,
                                                               invocation.operand_count}
                                                : (StringList){&invocation.input, 1};
    Collection collection =
        gmt_read(files, settings.universe ? &universe : nullptr, (RepeatRule)settings.duplicates);

    apply_rule(&wanted, false, &collection);
    apply_rule(&unwanted, true, &collection);
    collection_limit_sizes(&collection, settings.min, settings.max);

    collection_write_dropped(&collection, dropped);
    gmt_write(&collection, output);
    output_finish(output);
    Buffer summary = {};
    collection_summarise(&collection, &summary);
    message_summary("%s", buffer_string(&summary));

    buffer_free(&summary);
    collection_free(&collection);
    match_free(&universe);
    names_free(&ids);
    names_free(&columns);
    return EXIT_SUCCESS;
}

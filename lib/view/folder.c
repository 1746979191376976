/* Finds the files of a run in its folder, and its inputs through the run record. */
#include "base/number.h"
#include "view/analysis.h"

#include <errno.h>
#include <sys/stat.h>

static void look_for(Analysis *analysis, const char **source, const char *prefix, const char *name)
{
    Buffer path = {};
    struct stat status;
    buffer_printf(&path, "%s%s", prefix, name);
    if (!*source && stat(buffer_string(&path), &status) != 0)
        buffer_add(&path, ".gz");
    if (!*source && stat(buffer_string(&path), &status) == 0)
        *source = text_keep(buffer_text(&path), &analysis->arena);
    buffer_free(&path);
}

/* Of the files that both commands write, the earlier one's have its name as a prefix. */
static const char *open_record(Analysis *analysis, const char *folder)
{
    static const char *const PREFIXES[] = {"", "roma-", "md-gsa-"};
    Buffer prefix = {};
    const char *path = nullptr;
    buffer_printf(&prefix, "%s%s", folder, PREFIXES[analysis->sources.run]);
    look_for(analysis, &path, buffer_string(&prefix), "run.tsv");
    const char *own = path ? buffer_string(&prefix) : folder;
    look_for(analysis, &path, folder, "run.tsv");
    look_for(analysis, &analysis->sources.dropped, own, "dropped.tsv");
    if (path)
        analysis->record = record_read(path);
    buffer_free(&prefix);
    return path;
}

static void take_file(const Record *record, const char *option, const char **source)
{
    StringList files = *source ? (StringList){} : record_files(record, option);
    *source = files.count == 1 ? files.items[0] : *source;
    free(files.items);
}

static void take_inputs_from_record(Analysis *analysis)
{
    Sources *sources = &analysis->sources;
    const Record *record = &analysis->record;
    take_file(record, "matrix", &sources->matrix);
    if (sources->sets.count == 0)
        sources->sets = record_files(record, "sets");
    take_file(record, "ranks", &sources->ranks);
    take_file(record, "samples", &sources->samples);
    if (!sources->by && sources->samples)
        sources->by = record_value(record, "option.by");
    sources->ignore_case |= record_value(record, "option.ignore-case") != nullptr;
}

/* Returns the path of the run record, or nullptr. */
static const char *open_folder(Analysis *analysis, const char *name)
{
    Sources *sources = &analysis->sources;
    struct stat status;
    if (stat(name, &status) != 0)
        fail("%s: cannot open: %s; check the path", name, strerror(errno));
    char *folder = arena_new(&analysis->arena, strlen(name) + 2);
    stpcpy(stpcpy(folder, name), "/");
    sources->folder = name;
    const char *record = open_record(analysis, folder);
    if (sources->run == RUN_MDGSA || record_has(&analysis->record, "result", "patterns.tsv"))
        look_for(analysis, &sources->scores, folder, "patterns.tsv");
    bool is_mdgsa = sources->scores && record_has(&analysis->record, "result", "patterns.tsv");
    look_for(analysis, &sources->scores, folder, "scores.tsv");
    look_for(analysis, &sources->scores, folder, "patterns.tsv");
    look_for(analysis, &sources->scores, folder, "groups.tsv");
    if (!sources->scores)
        fail("%s %s; give the --out folder of roma or md-gsa", name,
             S_ISDIR(status.st_mode) ? "holds neither scores.tsv nor patterns.tsv"
                                     : "is not a folder");
    if (record_has(&analysis->record, "result", "ranks.tsv"))
        look_for(analysis, &sources->ranks, folder, "ranks.tsv");
    if (!is_mdgsa) {
        if (!sources->activity)
            look_for(analysis, &sources->level, folder, "level.tsv");
        look_for(analysis, &sources->activity, folder, "activity.tsv");
        look_for(analysis, &sources->genes, folder, "genes.tsv");
        look_for(analysis, &sources->null, folder, "null.tsv");
        look_for(analysis, &sources->groups, folder, "groups.tsv");
    }
    take_inputs_from_record(analysis);
    return record;
}

void analysis_open(Analysis *analysis, const char *folder, const char *output)
{
    const char *record = folder ? open_folder(analysis, folder) : nullptr;
    const Sources *sources = &analysis->sources;
    if (sources->by && !sources->samples)
        fail_usage("--by needs --samples FILE; add it, or leave --by out");
    const char *inputs[] = {sources->scores,  sources->activity, sources->genes,  sources->null,
                            sources->groups,  sources->dropped,  sources->matrix, sources->ranks,
                            sources->samples, sources->level,    record};
    Paths paths = {};
    for (size_t i = 0; i < COUNT_OF(inputs); i++)
        if (inputs[i])
            paths_add_input(&paths, inputs[i]);
    for (size_t i = 0; i < sources->sets.count; i++)
        paths_add_input(&paths, sources->sets.items[i]);
    paths_add_output(&paths, output);
    paths_free(&paths);

    const char *alpha = record_value(&analysis->record, "pattern-call.alpha");
    alpha = alpha ? alpha : record_value(&analysis->record, "set-collapse.alpha");
    analysis->alpha = sources->alpha;
    if (sources->alpha == 0 && !(alpha && number_parse(text_of(alpha), &analysis->alpha)))
        analysis->alpha = 0.05;
}

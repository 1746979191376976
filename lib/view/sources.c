#include "view/sources.h"

#include "base/number.h"
#include "base/options.h"

#include <errno.h>
#include <sys/stat.h>

static void look_for(Sources *sources, const char **source, const char *folder, const char *name)
{
    Buffer path = {0};
    struct stat status;
    buffer_printf(&path, "%s/%s", folder, name);
    if (!*source && stat(buffer_string(&path), &status) != 0)
        buffer_add(&path, ".gz");
    if (!*source && stat(buffer_string(&path), &status) == 0)
        *source = text_keep(buffer_text(&path), &sources->arena);
    buffer_free(&path);
}

/* Returns the path of run.tsv, or NULL. */
static const char *open_folder(Sources *sources, const char *folder)
{
    struct stat status;
    if (stat(folder, &status) != 0)
        fail("%s: cannot open: %s; check the path", folder, strerror(errno));
    const char *record = NULL;
    look_for(sources, &record, folder, "run.tsv");
    if (record)
        sources->run = run_read(record);
    /* Where md-gsa ran last, a scores.tsv is not that run's. */
    if (run_option(&sources->run, "logit-gsa", "--sets"))
        look_for(sources, &sources->scores, folder, "patterns.tsv");
    look_for(sources, &sources->scores, folder, "scores.tsv");
    look_for(sources, &sources->scores, folder, "patterns.tsv");
    if (!sources->scores)
        fail("%s %s; give the --out folder of roma or md-gsa", folder,
             S_ISDIR(status.st_mode) ? "holds neither scores.tsv nor patterns.tsv"
                                     : "is not a folder");
    look_for(sources, &sources->activity, folder, "activity.tsv");
    look_for(sources, &sources->genes, folder, "genes.tsv");
    look_for(sources, &sources->null, folder, "null.tsv");
    look_for(sources, &sources->dropped, folder, "dropped.tsv");
    /* A test of another column would be the wrong one to print. */
    const char *tested = run_option(&sources->run, "mat-compare", "--by");
    if (!sources->by || (tested && strcasecmp(tested, sources->by) == 0))
        look_for(sources, &sources->groups, folder, "groups.tsv");
    return record;
}

static void check_output(const Sources *sources, const char *record, const char *output)
{
    const char *inputs[] = {sources->scores, sources->activity, sources->genes, sources->null,
                            sources->groups, sources->dropped,  record};
    Paths paths = {0};
    for (size_t i = 0; i < COUNT_OF(inputs); i++)
        if (inputs[i])
            paths_add_input(&paths, inputs[i]);
    paths_add_output(&paths, output);
    paths_free(&paths);
}

static void take_settings(Sources *sources)
{
    sources->has_own_alpha = sources->alpha != 0;
    const char *alpha = run_option(&sources->run, "pattern-call", "--alpha");
    if (sources->alpha == 0 && !(alpha && number_parse(text_of(alpha), &sources->alpha)))
        sources->alpha = 0.05;
    const char *pair = run_option(&sources->run, "pattern-call", "--columns");
    if (pair && (!sources->columns || text_count(text_of(sources->columns), ',') > 1))
        sources->columns = pair;
    const char *transform = run_option(&sources->run, "logit-gsa", "--transform");
    sources->transform = sources->transform_choice ? (Transform)(sources->transform_choice - 1)
                         : !transform || *transform == 'r' ? TRANSFORM_RANK
                         : *transform == 's'               ? TRANSFORM_STANDARD
                                                           : TRANSFORM_NONE;
}

void sources_complete(Sources *sources, const char *folder, const char *output)
{
    check_output(sources, folder ? open_folder(sources, folder) : NULL, output);
    take_settings(sources);
}

void sources_free(Sources *sources)
{
    run_free(&sources->run);
    arena_free(&sources->arena);
}

const char *sources_require(const char *path, const char *what)
{
    if (!path)
        fail_usage("this figure needs %s", what);
    return path;
}

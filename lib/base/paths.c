#include "base/paths.h"

#include "base/message.h"
#include "base/text.h"

#include <libgen.h>
#include <sys/stat.h>
#include <unistd.h>

/* A file that does not exist yet is known by its folder and its name. */
struct PathUse {
    const char *path, *new_name;
    struct stat status;
    bool is_output, is_standard, is_file;
};

static struct PathUse identify(const char *path, bool is_output)
{
    struct PathUse use = {path, "", .is_output = is_output, .is_standard = !strcmp(path, "-")};
    if ((use.is_standard ? fstat(is_output ? STDOUT_FILENO : STDIN_FILENO, &use.status)
                         : stat(path, &use.status)) == 0) {
        use.is_file = S_ISREG(use.status.st_mode);
    } else if (is_output) {
        char *folder = text_copy(text_of(path));
        const char *slash = strrchr(path, '/');
        use.new_name = slash ? slash + 1 : path;
        use.is_file = stat(dirname(folder), &use.status) == 0;
        free(folder);
    }
    return use;
}

static void check_pair(const struct PathUse *a, const struct PathUse *b)
{
    if (a->is_standard && b->is_standard && a->is_output == b->is_output)
        fail_usage(a->is_output ? "two results would go to standard output; name a file for one"
                                : "two inputs would come from standard input; name a file for one");
    if (!a->is_file || !b->is_file || a->status.st_dev != b->status.st_dev ||
        a->status.st_ino != b->status.st_ino || strcmp(a->new_name, b->new_name) != 0)
        return;
    const char *path = b->is_standard ? a->path : b->path;
    if (a->is_output && b->is_output)
        fail_usage("two results would go to '%s'; give each its own file", path);
    if (a->is_output || b->is_output)
        fail_usage("'%s' is both an input and an output; write to another file", path);
}

static void add(Paths *paths, struct PathUse use)
{
    for (size_t i = 0; i < paths->count; i++)
        check_pair(&paths->uses[i], &use);
    RESIZE(paths->uses, paths->count + 1);
    paths->uses[paths->count++] = use;
}

void paths_add_input(Paths *paths, const char *path)
{
    add(paths, identify(path, false));
}

void paths_add_output(Paths *paths, const char *path)
{
    add(paths, identify(path, true));
}

void paths_free(Paths *paths)
{
    free(paths->uses);
    *paths = (Paths){0};
}

#include "base/message.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum { MESSAGE_BYTES = 2048 };

/* A process has one standard error, so this state is the process's too. */
static struct {
    const char *tool;
    bool quiet;
    bool on_terminal;
    int percent_shown;
    void (*withdraw)(void);
    char notes[MESSAGE_BYTES / 2];
} process = {.tool = "gsatools", .percent_shown = -1};

void message_setup(const char *tool, bool quiet)
{
    process.tool = tool;
    process.quiet = quiet;
    process.on_terminal = isatty(STDERR_FILENO);
}

void message_on_failure(void (*withdraw)(void))
{
    process.withdraw = withdraw;
}

[[gnu::format(printf, 3, 0)]] static void print_line(const char *lead, const char *ending,
                                                     const char *format, va_list arguments)
{
    char line[MESSAGE_BYTES];
    int used = snprintf(line, sizeof line, "%s: %s", process.tool, lead);
    vsnprintf(line + used, sizeof line - (size_t)used, format, arguments);
    strncat(line, ending, sizeof line - strlen(line) - 1);
    /* Users' text must not break the line or steer the terminal. */
    for (char *c = line; *c; c++)
        if ((unsigned char)*c < ' ' || *c == '\x7f')
            *c = ' ';
    fprintf(stderr, "%s%s\n", process.percent_shown < 0 ? "" : "\r\033[K", line);
    process.percent_shown = -1;
}

/* Of several threads that fail at once, one reports and the rest wait for its exit. */
[[noreturn, gnu::format(printf, 3, 0)]] static void
report_and_exit(int status, const char *lead, const char *format, va_list arguments)
{
#pragma omp critical(failure)
    {
        if (process.withdraw)
            process.withdraw();
        print_line(lead, "", format, arguments);
        _exit(status);
    }
    unreachable();
}

void fail(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    report_and_exit(EXIT_BAD_DATA, "", format, arguments);
}

void fail_usage(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    report_and_exit(EXIT_BAD_USAGE, "", format, arguments);
}

void fail_at(Place place, const char *format, ...)
{
    char line[32] = "", column[32] = "", name[80] = "", lead[MESSAGE_BYTES / 2];
    if (place.line)
        snprintf(line, sizeof line, ", line %zu", place.line);
    if (place.column)
        snprintf(column, sizeof column, ", column %zu", place.column);
    if (place.column_name)
        snprintf(name, sizeof name, " (%.60s)", place.column_name);
    snprintf(lead, sizeof lead, "%.800s%s%s%s: ", place.file, line, column, name);
    va_list arguments;
    va_start(arguments, format);
    report_and_exit(EXIT_BAD_DATA, lead, format, arguments);
}

void message_note(const char *format, ...)
{
    char note[sizeof process.notes] = "; ";
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(note + 2, sizeof note - 2, format, arguments);
    va_end(arguments);
    size_t used = strlen(process.notes);
    if (!strstr(process.notes, note))
        snprintf(process.notes + used, sizeof process.notes - used, "%s", note);
}

void message_summary(const char *format, ...)
{
    if (process.quiet)
        return;
    va_list arguments;
    va_start(arguments, format);
    print_line("", process.notes, format, arguments);
    va_end(arguments);
}

void message_warning(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    print_line("warning: ", "", format, arguments);
    va_end(arguments);
}

void message_progress(const char *work, size_t done, size_t total)
{
    if (process.quiet || !process.on_terminal || total == 0)
        return;
    int percent = (int)(100 * done / total);
    if (percent != process.percent_shown)
        fprintf(stderr, "\r%s: %s %d%%\033[K", process.tool, work, percent);
    process.percent_shown = percent;
}

/* One-line messages on standard error, and the exits that go with them. */
#ifndef BASE_MESSAGE_H
#define BASE_MESSAGE_H

#include <stddef.h>

#define PRINTF_LIKE(format_at) __attribute__((format(printf, format_at, (format_at) + 1)))

enum { EXIT_BAD_DATA = 1, EXIT_BAD_USAGE = 2 };

/* Where a fault is. A line or column of 0, or a null column name, is left out of the message. */
typedef struct {
    const char *file;
    size_t line;
    size_t column;
    const char *column_name;
} Place;

void message_setup(const char *tool, bool quiet);

/* Registers the one function that withdraws unfinished results before a failure is reported. */
void message_on_failure(void (*withdraw)(void));

/* These exit. Word them as "what is wrong; what to do". */
[[noreturn]] void fail(const char *format, ...) PRINTF_LIKE(1);
[[noreturn]] void fail_at(Place place, const char *format, ...) PRINTF_LIKE(2);
[[noreturn]] void fail_usage(const char *format, ...) PRINTF_LIKE(1);

/* --quiet silences the summary and progress, but never a warning. */
void message_summary(const char *format, ...) PRINTF_LIKE(1);
void message_warning(const char *format, ...) PRINTF_LIKE(1);

/* Names a guess that changed what was read, at the end of the summary. Call it from one thread. */
void message_note(const char *format, ...) PRINTF_LIKE(1);

/* Drawn on a terminal only. Call it from one thread; the next message wipes it. */
void message_progress(const char *work, size_t done, size_t total);

/* The "s" of "3 sets". */
static inline const char *plural(size_t count)
{
    return count == 1 ? "" : "s";
}

#endif

#include "base/output.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

enum { CHUNK_BYTES = 1 << 17, HELD_IN_MEMORY = 1 << 20 };

static const int ENDING_SIGNALS[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGUSR1, SIGUSR2, SIGXCPU};

struct Output {
    const char *name;
    int descriptor;
    gzFile compressed;
    char *temporary, *final; /* set for a regular file that is renamed when whole */
    off_t size_at_start;     /* of a regular file that the shell opened; else -1 */
    _Atomic off_t offered;   /* bytes written or being written; -1 once they are withdrawn */
    bool holding, reader_gone, closed;
    Buffer held;
    int spool; /* what outgrew `held`, or -1 */
    Output *next;
};

/* A signal handler has no other way to find them. */
static Output *volatile open_outputs;

/* Uses only calls that are safe in a signal handler. */
static void withdraw_all(void)
{
    for (Output *output = open_outputs; output; output = output->next) {
        struct stat status;
        off_t offered = atomic_exchange(&output->offered, -1);
        if (output->temporary)
            unlink(output->temporary);
        /* A greater size means that another process writes there too. */
        else if (output->size_at_start >= 0 && fstat(output->descriptor, &status) == 0 &&
                 status.st_size <= output->size_at_start + offered &&
                 status.st_size > output->size_at_start &&
                 ftruncate(output->descriptor, output->size_at_start) == 0)
            lseek(output->descriptor, output->size_at_start, SEEK_SET);
    }
}

static void withdraw_on_signal(int number)
{
    withdraw_all();
    signal(number, SIG_DFL);
    raise(number);
}

static void watch_for_failure(void)
{
    message_on_failure(withdraw_all);
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    for (size_t i = 0; i < COUNT_OF(ENDING_SIGNALS); i++)
        if (signal(ENDING_SIGNALS[i], withdraw_on_signal) == SIG_IGN)
            signal(ENDING_SIGNALS[i], SIG_IGN);
}

[[noreturn]] static void fail_writing(const char *name)
{
    fail("%s: cannot write: %s; %s", name, strerror(errno),
         errno == ENOENT                      ? "create its folder first"
         : errno == ENOSPC || errno == EDQUOT ? "free some space or write elsewhere"
                                              : "write elsewhere");
}

/* `existing` is the file that it will replace, or nullptr. */
static void open_temporary(Output *output, const struct stat *existing)
{
    if (existing && access(output->name, W_OK) != 0)
        fail_writing(output->name);
    output->final = existing ? realpath(output->name, nullptr) : text_copy(text_of(output->name));
    if (!output->final)
        fail_writing(output->name);
    const char *slash = strrchr(output->final, '/');
    Buffer pattern = {};
    buffer_printf(&pattern, "%.*s.gsatools-XXXXXX", slash ? (int)(slash + 1 - output->final) : 0,
                  output->final);
    output->temporary = pattern.bytes;
    output->descriptor = mkstemp(output->temporary);
    mode_t mask = umask(0);
    umask(mask);
    if (output->descriptor < 0)
        fail_writing(output->name);
    /* Some file systems have no modes, and the result is no worse for it. */
    fchmod(output->descriptor, existing ? existing->st_mode & 0777 : 0666 & ~mask);
}

static bool names_a_descriptor(Text path)
{
    return text_starts_with(path, "/dev/fd/") || text_starts_with(path, "/dev/std") ||
           text_starts_with(path, "/proc/self/fd/");
}

static void open_named(Output *output, const char *path)
{
    struct stat status;
    output->name = path;
    if (stat(path, &status) != 0)
        open_temporary(output, nullptr);
    else if (S_ISREG(status.st_mode) && !names_a_descriptor(text_of(path)))
        open_temporary(output, &status);
    else if ((output->descriptor = open(path, O_WRONLY | O_APPEND)) < 0)
        fail_writing(path);
    const char *extension = strrchr(path, '.');
    if (extension && strcmp(extension, ".gz") == 0 &&
        !(output->compressed = gzdopen(output->descriptor, "wb1")))
        fail_writing(path);
}

Output *output_open(const char *path)
{
    if (!path)
        return nullptr;
    if (!open_outputs)
        watch_for_failure();
    Output *output = NEW(Output, 1);
    *output = (Output){"standard output", STDOUT_FILENO, .size_at_start = -1, .spool = -1,
                       .next = open_outputs};
    open_outputs = output;
    struct stat status;
    if (strcmp(path, "-") != 0)
        open_named(output, path);
    else if (fstat(STDOUT_FILENO, &status) == 0 && S_ISREG(status.st_mode))
        output->size_at_start = status.st_size;
    return output;
}

void output_hold_back(Output *output)
{
    struct stat status;
    output->holding = fstat(output->descriptor, &status) == 0 &&
                      (S_ISFIFO(status.st_mode) || S_ISSOCK(status.st_mode));
}

/* With signals blocked, so that one cannot leave some files new and others old. */
static void name_closed_files(void)
{
    sigset_t all, before;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, &before);
    for (Output *output = open_outputs; output; output = output->next) {
        output->size_at_start = -1;
        if (output->closed && output->temporary && rename(output->temporary, output->final) != 0)
            fail_writing(output->name);
    }
    sigprocmask(SIG_SETMASK, &before, nullptr);
}

static bool write_all(int descriptor, Text text)
{
    while (text.length) {
        ssize_t count = write(descriptor, text.start, text.length);
        if (count < 0)
            return false;
        text = text_between(text.start + count, text_end(text));
    }
    return true;
}

static void deliver(Output *output, Text text)
{
    if (text.length == 0 || output->reader_gone)
        return;
    /* Counted first, since a signal is most often taken as write() returns. If another thread has
     * withdrawn the file, it is about to end the process. */
    if (atomic_fetch_add(&output->offered, (off_t)text.length) < 0)
        for (;;)
            pause();
    if (output->compressed ? gzfwrite(text.start, 1, text.length, output->compressed) == text.length
                           : write_all(output->descriptor, text))
        return;
    if (errno != EPIPE)
        fail_writing(output->name);
    output->reader_gone = true;
    if (output->descriptor == STDOUT_FILENO) {
        name_closed_files();
        withdraw_all();
        _exit(EXIT_SUCCESS);
    }
}

static void spool_held(Output *output)
{
    const char *folder = getenv("TMPDIR");
    folder = folder && *folder ? folder : "/tmp";
    if (output->spool < 0) {
        Buffer pattern = {};
        buffer_printf(&pattern, "%s/gsatools-XXXXXX", folder);
        output->spool = mkstemp(pattern.bytes);
        unlink(pattern.bytes);
        buffer_free(&pattern);
    }
    if (output->spool < 0 || !write_all(output->spool, buffer_text(&output->held)))
        fail("%s: cannot keep a temporary file: %s; set TMPDIR to a folder with room, or use "
             "--output",
             folder, strerror(errno));
    output->held.length = 0;
}

static void release_held(Output *output)
{
    if (output->spool >= 0) {
        char *chunk = NEW(char, CHUNK_BYTES);
        ssize_t count = 0;
        for (off_t at = 0; (count = pread(output->spool, chunk, CHUNK_BYTES, at)) > 0; at += count)
            deliver(output, (Text){chunk, (size_t)count});
        if (count < 0)
            fail_writing(output->name);
        close(output->spool);
        free(chunk);
    }
    deliver(output, buffer_text(&output->held));
    buffer_free(&output->held);
}

static void write_text(Output *output, Text text)
{
    if (!output->holding) {
        deliver(output, text);
        return;
    }
    buffer_add_text(&output->held, text);
    if (output->held.length > HELD_IN_MEMORY)
        spool_held(output);
}

void output_write(Output *output, Buffer *text)
{
    write_text(output, buffer_text(text));
    text->length = 0;
}

void output_string(Output *output, const char *string)
{
    write_text(output, text_of(string));
}

void output_rows(Output *output, size_t count, RowWriter *add_row, const void *context)
{
    /* The first rows show how many make a chunk. */
    Buffer first = {};
    size_t done = 0;
    while (done < count && first.length < CHUNK_BYTES / 16)
        add_row(&first, done++, context);
    size_t chunk = done * CHUNK_BYTES / (first.length + 1) + 1;
    output_write(output, &first);
    buffer_free(&first);
#pragma omp parallel if (count - done > chunk)
    {
        Buffer text = {};
#pragma omp for ordered schedule(static, 1)
        for (size_t from = done; from < count; from += chunk) {
            for (size_t row = from; row < size_min(from + chunk, count); row++)
                add_row(&text, row, context);
#pragma omp ordered
            output_write(output, &text);
        }
        buffer_free(&text);
    }
}

void output_close(Output *output)
{
    if (!output || output->closed)
        return;
    release_held(output);
    /* A network file system may report a full disk only now. */
    bool failed = output->compressed ? gzclose(output->compressed) != Z_OK
                                     : close(dup(output->descriptor)) != 0;
    if (failed && errno != EPIPE)
        fail_writing(output->name);
    if (!output->compressed && output->descriptor != STDOUT_FILENO)
        close(output->descriptor);
    output->closed = true;
}

void output_finish(Output *output)
{
    output_close(output);
    for (output = open_outputs; output; output = output->next)
        output_close(output);
    name_closed_files();
    while ((output = open_outputs)) {
        open_outputs = output->next;
        free(output->temporary);
        free(output->final);
        free(output);
    }
}

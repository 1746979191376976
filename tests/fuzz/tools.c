/* Runs the tools on the fuzzer's bytes, within one process. See tests/fuzz/run.
 *
 * A refusal ends in _exit() and frees nothing, so the linker's --wrap sends that call here, along
 * with those that take memory or open a file. After a success, whatever is still held is a leak. */
#include "base/output.h"
#include "experiment.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <getopt.h>
#include <setjmp.h>
#include <stdint.h>
#include <stdio.h>
#include <unistd.h>
#include <zlib.h>

enum { MOST_WORDS = 32, MOST_HELD = 1 << 16 };

typedef struct {
    void *items[MOST_HELD];
    size_t count;
} Held;

static Held blocks, files;
static jmp_buf way_back;
static bool in_tool;

static void *hold(Held *held, void *item)
{
    if (in_tool && item)
        held->items[held->count++] = item;
    return item;
}

__attribute__((no_sanitize("coverage", "address"))) static void *let_go(Held *held, void *item)
{
    for (size_t i = held->count; in_tool && item && i-- > 0;)
        if (held->items[i] == item) {
            held->items[i] = held->items[--held->count];
            break;
        }
    return item;
}

// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)
#define WRAP(type, name, parameters)                                                               \
    type __real_##name parameters;                                                                 \
    type __wrap_##name parameters;                                                                 \
    type __wrap_##name parameters

WRAP(void *, malloc, (size_t size))
{
    return hold(&blocks, __real_malloc(size));
}

WRAP(void *, calloc, (size_t count, size_t size))
{
    return hold(&blocks, __real_calloc(count, size));
}

WRAP(void *, aligned_alloc, (size_t alignment, size_t size))
{
    return hold(&blocks, __real_aligned_alloc(alignment, size));
}

WRAP(void *, realloc, (void *old, size_t size))
{
    return hold(&blocks, __real_realloc(let_go(&blocks, old), size));
}

WRAP(void, free, (void *block))
{
    __real_free(let_go(&blocks, block));
}

WRAP(FILE *, fopen, (const char *path, const char *mode))
{
    return hold(&files, __real_fopen(path, mode));
}

WRAP(FILE *, fmemopen, (void *bytes, size_t count, const char *mode))
{
    return hold(&files, __real_fmemopen(bytes, count, mode));
}

WRAP(int, fclose, (FILE * file))
{
    return __real_fclose(let_go(&files, file));
}

static void *new_for_zlib(void *, uInt count, uInt size)
{
    return calloc(count, size);
}

static void free_for_zlib(void *, void *block)
{
    free(block);
}

/* The shared zlib's own calls of malloc() are not wrapped. */
WRAP(int, inflateInit2_, (z_stream * stream, int bits, const char *version, int size))
{
    stream->zalloc = new_for_zlib;
    stream->zfree = free_for_zlib;
    return __real_inflateInit2_(stream, bits, version, size);
}

/* A refusal has removed the temporary files that run() then finishes. */
WRAP(int, rename, (const char *from, const char *to))
{
    __real_rename(from, to);
    return 0;
}

WRAP(void, _exit, (int status))
{
    if (in_tool)
        longjmp(way_back, 1);
    __real__exit(status);
}
// NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)

static char *copy_variable(const char *name)
{
    const char *value = getenv(name);
    if (!value)
        fail_usage("%s is not set; use make fuzz", name);
    return text_copy(text_of(value));
}

/* Cuts `line` into words, which nullptr ends. */
static int split_words(char *line, const char *separators, char **words)
{
    int count = 0;
    while (count + 1 < MOST_WORDS && (words[count] = strsep(&line, separators)))
        count += *words[count] != '\0';
    return count;
}

/* Form feeds divide the bytes among the files of FUZZ_FILES. One named .h5 is built from them. */
static void write_files(Text bytes)
{
    char *list = copy_variable("FUZZ_FILES"), *names[MOST_WORDS];
    int count = split_words(list, " ", names);
    for (int i = 0; i < count; i++) {
        Text part = bytes;
        if (i + 1 < count)
            text_split(&bytes, '\f', &part);
        if (strstr(names[i], ".h5")) {
            experiment_write(names[i], part);
            continue;
        }
        int file = open(names[i], O_WRONLY | O_CREAT, S_IRUSR | S_IWUSR);
        if (ftruncate(file, (off_t)part.length) != 0 ||
            (part.length && write(file, part.start, part.length) < 0))
            abort();
        close(file);
    }
    free(list);
}

/* False if the tool refused its input. */
static bool run(char *command)
{
    volatile bool succeeded = false;
    char *words[MOST_WORDS];
    int count = split_words(command, " ", words), (*tool)(int, char **) = nullptr;
    if (count == 0)
        abort();
    *(void **)&tool = dlsym(RTLD_DEFAULT, words[0]);
    optind = 0;
    in_tool = true;
    if (setjmp(way_back) == 0) {
        if (tool(count, words) != EXIT_SUCCESS || blocks.count || files.count)
            abort();
        succeeded = true;
    } else {
        output_finish(output_open("/dev/null"));
    }
    in_tool = false;
    while (files.count)
        fclose(files.items[--files.count]);
    while (blocks.count)
        free(blocks.items[--blocks.count]);
    return succeeded;
}

/* The input's length chooses among the lines of FUZZ_COMMANDS. In "A; B", B checks what A wrote. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *list = copy_variable("FUZZ_COMMANDS"), *commands[MOST_WORDS];
    size_t count = (size_t)split_words(list, "\n", commands);
    if (count == 0)
        abort();
    write_files((Text){(const char *)data, size});
    char *check = commands[size % count];
    if (run(strsep(&check, ";")) && check && !run(check))
        abort();
    free(list);
    return 0;
}

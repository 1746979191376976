#include "base/options.h"

#include "base/limits.h"
#include "base/number.h"
#include "base/output.h"

#include <errno.h>
#include <getopt.h>
#include <libgen.h>
#include <math.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MOST_OPTIONS = 48, FIRST_LONG_CODE = 256, DEFAULT_DIGITS = 8, DEFAULT_SEED = 1 };

enum { HELP_WIDTH = 80, HELP_INDENT = 28 };

constexpr double LARGEST_COUNT = 0x1p53;

/* The one-letter form of an option, or 0. */
static char letter_of(const Option *option)
{
    static const char *const LETTERED[] = {"output", "quiet", "threads", "help"};
    for (size_t i = 0; i < COUNT_OF(LETTERED); i++)
        if (strcmp(option->name, LETTERED[i]) == 0)
            return option->name[0];
    return 0;
}

/* Continues a line that has reached column `indent`, and starts later lines there. */
static void add_wrapped(Buffer *out, Text text, size_t indent)
{
    size_t column = indent;
    for (Text word; text_split(&text, ' ', &word); column += word.length) {
        if (column > indent && column + 1 + word.length > HELP_WIDTH) {
            buffer_printf(out, "\n%*s", (int)indent, "");
            column = indent;
        } else if (column > indent) {
            buffer_add_char(out, ' ');
            column++;
        }
        buffer_add_text(out, word);
    }
    buffer_add_char(out, '\n');
}

/* The present value of a text, a choice or a number. It adds nothing if there is none. */
static void add_value(Buffer *out, const Option *option)
{
    if (option->text && *option->text) {
        buffer_add(out, *option->text);
    } else if (option->choice && option->argument) {
        Text words = text_of(option->argument), word;
        for (int i = 0; text_split(&words, '|', &word); i++)
            if (i == *option->choice)
                buffer_add_text(out, word);
    } else if (option->count || option->real) {
        double value = option->count ? (double)*option->count : *option->real;
        if (value >= option->min && value <= (option->max != 0 ? option->max : LARGEST_COUNT))
            buffer_printf(out, option->count ? "%.0f" : "%.15g", value);
    }
}

static void add_default(Buffer *out, const Option *option)
{
    Buffer value = {};
    add_value(&value, option);
    if (option->required)
        buffer_add(out, " (required)");
    else if (value.length)
        buffer_printf(out, " (default: %s)", buffer_string(&value));
    buffer_free(&value);
}

static void add_option(Buffer *out, const Option *option)
{
    size_t start = out->length;
    char letter = letter_of(option);
    buffer_printf(out, letter ? "  -%c, " : "     %c", letter ? letter : ' ');
    buffer_printf(out, "--%s", option->name);
    if (option->argument)
        buffer_printf(out, " %s", option->argument);
    size_t column = out->length - start;
    if (column + 2 > HELP_INDENT) {
        buffer_add_char(out, '\n');
        column = 0;
    }
    buffer_printf(out, "%*s", (int)(HELP_INDENT - column), "");

    Buffer words = {};
    buffer_add(&words, option->help);
    add_default(&words, option);
    add_wrapped(out, buffer_text(&words), HELP_INDENT);
    buffer_free(&words);
}

/* `options` are the command's own and the shared ones, each still holding its default. */
static void add_help(Buffer *out, const Command *command, const Option *options)
{
    buffer_printf(out, "Usage: %s [options] %s\n\n", command->name,
                  command->operands ? command->operands : "[FILE]");
    /* An indented line is part of a table, and is not wrapped. */
    for (Text rest = text_of(command->purpose), line; text_split(&rest, '\n', &line);)
        if (text_starts_with(line, " "))
            buffer_printf(out, "%.*s\n", (int)line.length, line.start);
        else
            add_wrapped(out, line, 0);
    buffer_add(out, "\nOptions:\n");
    for (const Option *option = options; option->name; option++)
        add_option(out, option);
    buffer_add(out, "\nExample:\n");
    for (Text rest = text_of(command->example), line; text_split(&rest, '\n', &line);)
        buffer_printf(out, "  %.*s\n", (int)line.length, line.start);
    buffer_printf(out, "\nSee %s(1) and gsatools(7).\n", command->name);
}

/* A file that does not exist yet is known by its folder and its name. */
struct PathUse {
    const char *path, *new_name;
    struct stat status;
    bool is_output, is_standard, is_file;
};

static struct PathUse identify_path(const char *path, bool is_output)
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

static void check_path_pair(const struct PathUse *a, const struct PathUse *b)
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

static void add_path(Paths *paths, struct PathUse use)
{
    for (size_t i = 0; i < paths->count; i++)
        check_path_pair(&paths->uses[i], &use);
    RESIZE(paths->uses, paths->count + 1);
    paths->uses[paths->count++] = use;
}

void paths_add_input(Paths *paths, const char *path)
{
    add_path(paths, identify_path(path, false));
}

void paths_add_output(Paths *paths, const char *path)
{
    add_path(paths, identify_path(path, true));
}

void paths_free(Paths *paths)
{
    free(paths->uses);
    *paths = (Paths){};
}

typedef struct {
    Option table[MOST_OPTIONS];
    const char *given[MOST_OPTIONS]; /* the argument; "" for a flag */
    size_t count;
    Invocation invocation;
    size_t digits, threads;
    bool quiet, help, version;
} Parser;

static void add(Parser *parser, Option option)
{
    parser->table[parser->count++] = option;
}

static void list_options(Parser *parser, const Command *command)
{
    for (const Option *option = command->options; option->name; option++)
        add(parser, *option);
    add(parser, (Option){"output", "FILE", "write the result here, not to standard output",
                         .output = &parser->invocation.output});
    if (command->uses & USES_DIGITS)
        add(parser, (Option){"digits", "N", "significant digits to print", .count = &parser->digits,
                             .min = 1, .max = NUMBER_MAX_DIGITS});
    if (command->uses & USES_SEED)
        add(parser,
            (Option){"seed", "N", "seed of the random numbers", .count = &parser->invocation.seed});
    if (command->uses & USES_THREADS)
        add(parser, (Option){"threads", "N",
                             "threads to use (default: OMP_NUM_THREADS, else the CPUs allowed, at "
                             "most 8)",
                             .count = &parser->threads, .min = 1, .max = LIMIT_THREADS});
    add(parser, (Option){"quiet", nullptr, "print no summary or progress", .flag = &parser->quiet});
    add(parser, (Option){"help", nullptr, "print this help and exit", .flag = &parser->help});
    add(parser,
        (Option){"version", nullptr, "print the version and exit", .flag = &parser->version});
}

static double parse_number(const Option *option, const char *argument)
{
    double value = 0, max = option->max != 0 ? option->max : LARGEST_COUNT;
    if (number_parse(text_of(argument), &value) && value >= option->min && value <= max &&
        (option->real || value == floor(value)))
        return value;
    const char *kind = option->real ? "number" : "whole number";
    if (option->max == 0)
        fail_usage("--%s takes a %s of %.10g or more, not '%s'", option->name, kind, option->min,
                   argument);
    fail_usage("--%s takes a %s from %.10g to %.10g, not '%s'", option->name, kind, option->min,
               option->max, argument);
}

static int parse_choice(const Option *option, const char *argument)
{
    Text words = text_of(option->argument), word;
    for (int i = 0; text_split(&words, '|', &word); i++)
        if (text_is_any_case(word, argument))
            return i;
    fail_usage("--%s takes %s, not '%s'", option->name, option->argument, argument);
}

static void assign(const Option *option, const char *argument)
{
    if (option->flag) {
        *option->flag = true;
    } else if (!*argument) {
        fail_usage("--%s has an empty value; give %s", option->name, option->argument);
    } else if (option->choice) {
        *option->choice = parse_choice(option, argument);
    } else if (option->count) {
        *option->count = (size_t)parse_number(option, argument);
    } else if (option->real) {
        *option->real = parse_number(option, argument);
    } else if (option->inputs || option->texts) {
        StringList *list = option->inputs ? option->inputs : option->texts;
        RESIZE(list->items, list->count + 1);
        list->items[list->count++] = argument;
    } else {
        *(option->text ? option->text : option->input ? option->input : option->output) = argument;
    }
}

[[noreturn]] static void print_and_exit(Buffer *text)
{
    Output *out = output_open("-");
    output_write(out, text);
    output_finish(out);
    buffer_free(text);
    exit(EXIT_SUCCESS);
}

static void read_arguments(Parser *parser, const char *tool, int argc, char **argv)
{
    struct option longs[MOST_OPTIONS] = {};
    char letters[2 * MOST_OPTIONS] = ":", *next_letter = letters + 1;
    for (size_t i = 0; i < parser->count; i++) {
        const Option *option = &parser->table[i];
        char letter = letter_of(option);
        longs[i] = (struct option){option->name, option->flag ? no_argument : required_argument,
                                   nullptr, letter ? letter : FIRST_LONG_CODE + (int)i};
        if (letter)
            *next_letter++ = letter;
        if (letter && !option->flag)
            *next_letter++ = ':';
    }
    for (int code; (code = getopt_long(argc, argv, letters, longs, nullptr)) != -1;) {
        if (code == ':')
            fail_usage("%s needs a value; see '%s --help'", argv[optind - 1], tool);
        if (code == '?' && optopt > 0 && optopt < FIRST_LONG_CODE && !strchr(letters, optopt))
            fail_usage("unknown option '-%c'; see '%s --help'", optopt, tool);
        if (code == '?')
            fail_usage("unknown option '%s'; see '%s --help'", argv[optind - 1], tool);
        size_t i = 0;
        while (longs[i].val != code)
            i++;
        const Option *option = &parser->table[i];
        const char *argument = option->flag ? "" : optarg, *earlier = parser->given[i];
        if (earlier && !option->inputs && !option->texts && strcmp(earlier, argument) != 0)
            fail_usage("--%s is given twice, as '%s' and '%s'; it takes one", option->name, earlier,
                       argument);
        assign(option, argument);
        parser->given[i] = argument;
    }
}

static void check_given(const Parser *parser, const char *tool)
{
    for (size_t i = 0; i < parser->count; i++) {
        const Option *option = &parser->table[i];
        if (option->required && !parser->given[i])
            fail_usage("--%s %s is required; see '%s --help'", option->name, option->argument,
                       tool);
        for (size_t j = 0; option->needs && parser->given[i] && j < parser->count; j++)
            if (!parser->given[j] && strcmp(parser->table[j].name, option->needs) == 0)
                fail_usage("--%s needs --%s %s; add it, or leave --%s out", option->name,
                           option->needs, parser->table[j].argument, option->name);
    }
}

static void check_paths(const Parser *parser, const Command *command)
{
    Paths paths = {};
    const Invocation *invocation = &parser->invocation;
    for (size_t i = 0; i < invocation->operand_count; i++)
        paths_add_input(&paths, invocation->operands[i]);
    if (invocation->operand_count == 0 && !command->file_is_optional)
        paths_add_input(&paths, "-");
    for (const Option *option = parser->table; option->name; option++) {
        if (option->input && *option->input)
            paths_add_input(&paths, *option->input);
        for (size_t i = 0; option->inputs && i < option->inputs->count; i++)
            paths_add_input(&paths, option->inputs->items[i]);
        if (option->output && *option->output)
            paths_add_output(&paths, *option->output);
    }
    paths_free(&paths);
}

void options_record(const char *tool, const char *option, const char *value)
{
    const char *path = getenv("GSATOOLS_SETTINGS");
    if (!path || !*path || !*value)
        return;
    FILE *file = fopen(path, "a");
    if (file) {
        fprintf(file, "%s.%s\t", tool, option);
        for (; *value; value++)
            fputc(strchr("\t\n\r", *value) ? ' ' : *value, file);
        fputc('\n', file);
    }
    if (!file || fclose(file) != 0)
        fail("%s: cannot write: %s; check GSATOOLS_SETTINGS", path, strerror(errno));
}

static void record_options(const Parser *parser, const char *tool)
{
    Buffer value = {};
    for (const Option *option = parser->table; option->name; option++) {
        if (letter_of(option) || option->flag == &parser->version)
            continue;
        value.length = 0;
        add_value(&value, option);
        if (option->flag)
            buffer_add(&value, *option->flag ? "yes" : "no");
        if (option->input && *option->input)
            buffer_add(&value, *option->input);
        options_record(tool, option->name, buffer_string(&value));
        const StringList *list = option->inputs ? option->inputs : option->texts;
        for (size_t i = 0; list && i < list->count; i++)
            options_record(tool, option->name, list->items[i]);
    }
    buffer_free(&value);
}

Invocation options_parse(const Command *command, int argc, char **argv)
{
    Parser parser = {.invocation = {.input = "-", .output = "-", .seed = DEFAULT_SEED},
                     .digits = DEFAULT_DIGITS};
    Invocation *invocation = &parser.invocation;
    Buffer text = {};
    message_setup(command->name, false);
    list_options(&parser, command);
    add_help(&text, command, parser.table);
    read_arguments(&parser, command->name, argc, argv);
    if (parser.version) {
        text.length = 0;
        buffer_printf(&text, "%s (gsatools) %s\n", command->name, GSATOOLS_VERSION);
    }
    if (parser.help || parser.version)
        print_and_exit(&text);
    buffer_free(&text);

    check_given(&parser, command->name);
    invocation->operands = argv + optind;
    invocation->operand_count = (size_t)(argc - optind);
    size_t most = size_max(command->max_operands, 1);
    if (invocation->operand_count > most)
        fail_usage("'%s' is one argument too many; see '%s --help'", invocation->operands[most],
                   command->name);
    if (invocation->operand_count)
        invocation->input = invocation->operands[0];
    invocation->digits = (int)parser.digits;
    check_paths(&parser, command);
    record_options(&parser, command->name);
    message_setup(command->name, parser.quiet);
    threads_use(parser.threads ? parser.threads : threads_default());
    return *invocation;
}

void options_check_range(size_t min, size_t max)
{
    if (min > max)
        fail_usage("--min %zu is above --max %zu; no set could pass", min, max);
}

Shard shard_parse(const char *text)
{
    if (!text)
        return (Shard){};
    Text rest = text_of(text), first = {};
    double number = 0, count = 0;
    text_split(&rest, '/', &first);
    if (!number_parse(first, &number) || !number_parse(rest, &count) || number != floor(number) ||
        count != floor(count) || number < 1 || number > count || count > LIMIT_SHARDS)
        fail_usage("--shard takes I/N, with I from 1 to N and N at most %d, not '%s'", LIMIT_SHARDS,
                   text);
    return (Shard){(size_t)number, (size_t)count};
}

ShardRange shard_range(Shard shard, size_t total)
{
    if (shard.count == 0)
        return (ShardRange){0, total};
    size_t first = (shard.number - 1) * total / shard.count;
    return (ShardRange){first, shard.number * total / shard.count - first};
}

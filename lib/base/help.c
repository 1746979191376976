#include "base/help.h"

enum { HELP_WIDTH = 80, HELP_INDENT = 28 };

char help_letter(const Option *option)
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

static void add_default(Buffer *out, const Option *option)
{
    if (option->required) {
        buffer_add(out, " (required)");
    } else if (option->text && *option->text) {
        buffer_printf(out, " (default: %s)", *option->text);
    } else if (option->choice && option->argument) {
        Text words = text_of(option->argument), word;
        for (int i = 0; text_split(&words, '|', &word); i++)
            if (i == *option->choice)
                buffer_printf(out, " (default: %.*s)", TEXT_SHOWN(word));
    } else if (option->count || option->real) {
        double value = option->count ? (double)*option->count : *option->real;
        if (value >= option->min && (option->max == 0 || value <= option->max))
            buffer_printf(out, " (default: %.10g)", value);
    }
}

static void add_option(Buffer *out, const Option *option)
{
    size_t start = out->length;
    char letter = help_letter(option);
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

    Buffer words = {0};
    buffer_add(&words, option->help);
    add_default(&words, option);
    add_wrapped(out, buffer_text(&words), HELP_INDENT);
    buffer_free(&words);
}

void help_describe(Buffer *out, const Command *command, const Option *options)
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

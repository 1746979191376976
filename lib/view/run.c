#include "view/run.h"

Run run_read(const char *path)
{
    static const char ADVICE[] = "give a folder that roma or md-gsa wrote";
    Table table = table_read(path);
    size_t key = layout_require(&table.layout, text_of("key"), ADVICE);
    size_t value = layout_require(&table.layout, text_of("value"), ADVICE);
    Run run = {NEW(struct RunEntry, table.count), table.count};
    for (size_t i = 0; i < table.count; i++)
        run.entries[i] = (struct RunEntry){text_keep(table_cell(&table, i, key), &run.arena),
                                           text_keep(table_cell(&table, i, value), &run.arena)};
    table_free(&table);
    return run;
}

void run_free(Run *run)
{
    free(run->entries);
    arena_free(&run->arena);
    *run = (Run){0};
}

/* The byte that a backslash and what follows `*at` stand for in bash's $'...'. */
static char take_escape(const char **at)
{
    static const char LETTERS[] = "abtnvfrE", BYTES[] = "\a\b\t\n\v\f\r\033";
    const char *next = ++*at, *letter = strchr(LETTERS, *next);
    if (strspn(next, "01234567") < 3)
        return *(letter ? &BYTES[letter - LETTERS] : next);
    *at += 2;
    return (char)((next[0] - '0') << 6 | (next[1] - '0') << 3 | (next[2] - '0'));
}

/* Takes the next word off a command line, without the quoting that bash's printf %q gave it. */
static bool take_word(const char **line, Buffer *word)
{
    const char *at = *line + strspn(*line, " ");
    bool found = *at != '\0';
    enum { BARE, QUOTED, ESCAPED } state = BARE;
    for (word->length = 0; *at && (state != BARE || *at != ' '); at++) {
        if (state == BARE && at[0] == '$' && at[1] == '\'') {
            state = ESCAPED;
            at++;
        } else if (*at == '\'') {
            state = state == BARE ? QUOTED : BARE;
        } else if (*at != '\\' || state == QUOTED || !at[1]) {
            buffer_add_char(word, *at);
        } else if (state == BARE) {
            buffer_add_char(word, *++at);
        } else {
            buffer_add_char(word, take_escape(&at));
        }
    }
    *line = at;
    return found;
}

const char *run_option(Run *run, const char *tool, const char *option)
{
    const char *value = NULL;
    Buffer word = {0};
    for (const struct RunEntry *entry = run->entries; entry < run->entries + run->count; entry++) {
        const char *line = strcmp(entry->key, "command") == 0 ? entry->value : "";
        for (bool in_tool = false; take_word(&line, &word);) {
            const char *string = buffer_string(&word), *slash = strrchr(string, '/');
            in_tool = (in_tool && strcmp(string, "|") != 0) ||
                      strcmp(slash ? slash + 1 : string, tool) == 0;
            if (!in_tool || !text_starts_with(buffer_text(&word), option))
                continue;
            const char *end = string + strlen(option);
            if (*end == '=') {
                value = text_keep(text_of(end + 1), &run->arena);
            } else if (*end == '\0') {
                const char *ahead = line;
                take_word(&ahead, &word);
                value = text_keep(text_of(buffer_string(&word)), &run->arena);
            }
        }
    }
    buffer_free(&word);
    return value;
}

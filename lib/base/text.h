/* Borrowed spans of bytes. */
#ifndef BASE_TEXT_H
#define BASE_TEXT_H

#include "base/memory.h"

#include <stdint.h>
#include <string.h>
#include <strings.h>

#define NOT_FOUND SIZE_MAX

/* Not terminated, and valid only as long as what it points into. */
typedef struct {
    const char *start;
    size_t length;
} Text;

/* The arguments of "%.*s" for a value quoted in a message, cut to a readable length. */
#define TEXT_SHOWN(text) (int)size_min((text).length, 60), (text).start

static inline Text text_of(const char *string)
{
    return (Text){string, strlen(string)};
}

static inline Text text_between(const char *start, const char *end)
{
    return (Text){start, (size_t)(end - start)};
}

static inline const char *text_end(Text text)
{
    return text.start + text.length;
}

static inline bool text_equals(Text a, Text b)
{
    return a.length == b.length && memcmp(a.start, b.start, a.length) == 0;
}

static inline bool text_is(Text text, const char *string)
{
    return text_equals(text, text_of(string));
}

static inline bool text_is_any_case(Text text, const char *string)
{
    return text.length == strlen(string) && strncasecmp(text.start, string, text.length) == 0;
}

static inline bool text_starts_with(Text text, const char *prefix)
{
    return text.length >= strlen(prefix) && memcmp(text.start, prefix, strlen(prefix)) == 0;
}

static inline bool text_ends_with(Text text, const char *suffix)
{
    return text.length >= strlen(suffix) &&
           memcmp(text_end(text) - strlen(suffix), suffix, strlen(suffix)) == 0;
}

/* Takes the part before the next separator off `rest`. False once every part has been taken. */
static inline bool text_split(Text *rest, char separator, Text *part)
{
    if (!rest->start)
        return false;
    const char *found = memchr(rest->start, separator, rest->length);
    *part = found ? text_between(rest->start, found) : *rest;
    *rest = found ? text_between(found + 1, text_end(*rest)) : (Text){};
    return true;
}

/* Without the spaces around it, no-break spaces included. */
Text text_trim(Text text);

/* Takes the next word off `rest`; spaces and tabs separate. It is empty once none is left. */
Text text_take_word(Text *rest);

/* Takes the next run of letters off a heading or label: siCtrl_2 has two. Empty if none is left. */
Text text_take_letters(Text *rest);

/* The place of `text`, in any letter case, among words that nullptr ends; or NOT_FOUND. */
size_t text_find_word(Text text, const char *const *words);

static inline bool text_is_among(Text text, const char *const *words)
{
    return text_find_word(text, words) != NOT_FOUND;
}

size_t text_count(Text text, char wanted);

/* Terminated copies: one for free(), one that lives as long as the arena. */
char *text_copy(Text text);
char *text_keep(Text text, Arena *arena);

#endif

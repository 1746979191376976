#include "base/text.h"

#include <ctype.h>
#include <limits.h>

static const char NO_BREAK_SPACE[] = "\xC2\xA0";

Text text_trim(Text text)
{
    const char *start = text.start, *end = text_end(text);
    while (start < end) {
        if (*start == ' ')
            start++;
        else if (end[-1] == ' ')
            end--;
        else if (end - start >= 2 && memcmp(start, NO_BREAK_SPACE, 2) == 0)
            start += 2;
        else if (end - start >= 2 && memcmp(end - 2, NO_BREAK_SPACE, 2) == 0)
            end -= 2;
        else
            break;
    }
    return text_between(start, end);
}

Text text_take_word(Text *rest)
{
    const char *c = rest->start, *end = text_end(*rest);
    while (c < end && (*c == ' ' || *c == '\t'))
        c++;
    const char *start = c;
    while (c < end && *c != ' ' && *c != '\t')
        c++;
    *rest = text_between(c, end);
    return text_between(start, c);
}

Text text_take_letters(Text *rest)
{
    const unsigned char *c = (const unsigned char *)rest->start, *end = c + rest->length;
    while (c < end && !isalpha(*c))
        c++;
    const char *start = (const char *)c;
    while (c < end && isalpha(*c) && !((const char *)c > start && islower(c[-1]) && isupper(*c)))
        c++;
    *rest = text_between((const char *)c, text_end(*rest));
    return text_between(start, (const char *)c);
}

size_t text_find_word(Text text, const char *const *words)
{
    for (size_t i = 0; words[i]; i++)
        if (text_is_any_case(text, words[i]))
            return i;
    return NOT_FOUND;
}

size_t text_count(Text text, char wanted)
{
    /* Byte-wide counters let the compiler compare a whole vector at a time. */
    enum { STRETCH = UCHAR_MAX / 16 * 16 };
    size_t count = 0;
    for (size_t from = 0; from < text.length; from += STRETCH) {
        unsigned char found = 0;
        for (size_t i = from; i < size_min(from + STRETCH, text.length); i++)
            found = (unsigned char)(found + (text.start[i] == wanted));
        count += found;
    }
    return count;
}

static char *copy_into(char *copy, Text text)
{
    if (text.length)
        memcpy(copy, text.start, text.length);
    copy[text.length] = '\0';
    return copy;
}

char *text_copy(Text text)
{
    return copy_into(NEW(char, text.length + 1), text);
}

char *text_keep(Text text, Arena *arena)
{
    return copy_into(arena_new(arena, text.length + 1), text);
}

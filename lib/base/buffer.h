/* Growing text. Start from {}. */
#ifndef BASE_BUFFER_H
#define BASE_BUFFER_H

#include "base/message.h"
#include "base/text.h"

typedef struct {
    char *bytes;
    size_t length, capacity;
} Buffer;

/* Room for `more` bytes after the end, which it returns. */
static inline char *buffer_reserve(Buffer *buffer, size_t more)
{
    if (!buffer->bytes || buffer->length + more > buffer->capacity)
        RESIZE(buffer->bytes, buffer->capacity = 2 * buffer->capacity + more + 1);
    return buffer->bytes + buffer->length;
}

static inline void buffer_add_char(Buffer *buffer, char c)
{
    *buffer_reserve(buffer, 1) = c;
    buffer->length++;
}

static inline void buffer_add_text(Buffer *buffer, Text text)
{
    if (text.length)
        memcpy(buffer_reserve(buffer, text.length), text.start, text.length);
    buffer->length += text.length;
}

static inline void buffer_add(Buffer *buffer, const char *string)
{
    buffer_add_text(buffer, text_of(string));
}

void buffer_printf(Buffer *buffer, const char *format, ...) PRINTF_LIKE(2);
void buffer_add_number(Buffer *buffer, double value, int digits);

/* A cell of a row after the first: a tab, then the value. */
void buffer_cell(Buffer *buffer, const char *string);
void buffer_cell_count(Buffer *buffer, size_t count);
void buffer_cell_number(Buffer *buffer, double value, int digits);
void buffer_cell_numbers(Buffer *buffer, const double *values, size_t count, int digits);

/* Never below 1e-300, since awk takes a number that underflows for text. */
void buffer_cell_probability(Buffer *buffer, double p, int digits);

/* Views of the contents, valid until the buffer next changes. */
Text buffer_text(const Buffer *buffer);
const char *buffer_string(Buffer *buffer);

void buffer_free(Buffer *buffer);

#endif

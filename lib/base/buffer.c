#include "base/buffer.h"

#include "base/number.h"

#include <stdarg.h>
#include <stdio.h>

constexpr double SMALLEST_PROBABILITY = 1e-300;

void buffer_printf(Buffer *buffer, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    size_t length = (size_t)vsnprintf(nullptr, 0, format, arguments);
    va_end(arguments);
    va_start(arguments, format);
    vsnprintf(buffer_reserve(buffer, length + 1), length + 1, format, arguments);
    va_end(arguments);
    buffer->length += length;
}

void buffer_add_number(Buffer *buffer, double value, int digits)
{
    char *end = number_format(buffer_reserve(buffer, NUMBER_BYTES), value, digits);
    buffer->length = (size_t)(end - buffer->bytes);
}

void buffer_cell(Buffer *buffer, const char *string)
{
    buffer_add_char(buffer, '\t');
    buffer_add(buffer, string);
}

void buffer_cell_count(Buffer *buffer, size_t count)
{
    buffer_cell_number(buffer, (double)count, NUMBER_MAX_DIGITS);
}

void buffer_cell_number(Buffer *buffer, double value, int digits)
{
    buffer_cell_numbers(buffer, &value, 1, digits);
}

void buffer_cell_numbers(Buffer *buffer, const double *values, size_t count, int digits)
{
    char *end = buffer_reserve(buffer, count * (NUMBER_BYTES + 1));
    for (size_t i = 0; i < count; i++) {
        *end = '\t';
        end = number_format(end + 1, values[i], digits);
    }
    buffer->length = (size_t)(end - buffer->bytes);
}

void buffer_cell_probability(Buffer *buffer, double p, int digits)
{
    buffer_cell_number(buffer, p < SMALLEST_PROBABILITY ? SMALLEST_PROBABILITY : p, digits);
}

Text buffer_text(const Buffer *buffer)
{
    return (Text){buffer->bytes ? buffer->bytes : "", buffer->length};
}

const char *buffer_string(Buffer *buffer)
{
    *buffer_reserve(buffer, 1) = '\0';
    return buffer->bytes;
}

void buffer_free(Buffer *buffer)
{
    free(buffer->bytes);
    *buffer = (Buffer){};
}

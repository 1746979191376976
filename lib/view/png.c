#include "view/png.h"

#include <zlib.h>

static void add_big_endian(Buffer *out, size_t value, int bytes)
{
    while (bytes-- > 0)
        buffer_add_char(out, (char)(value >> 8 * bytes & 0xFF));
}

/* Empties `data`. */
static void add_chunk(Buffer *png, const char *type, Buffer *data)
{
    add_big_endian(png, data->length, 4);
    size_t start = png->length;
    buffer_add(png, type);
    buffer_add_text(png, buffer_text(data));
    add_big_endian(png, crc32_z(0, (Bytef *)png->bytes + start, png->length - start), 4);
    data->length = 0;
}

static void add_base64(Buffer *out, Text bytes)
{
    static const char DIGITS[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    for (size_t at = 0; at < bytes.length; at += 3) {
        size_t count = size_min(bytes.length - at, 3), bits = 0;
        for (size_t i = 0; i < count; i++)
            bits |= (size_t)(unsigned char)bytes.start[at + i] << (16 - 8 * i);
        for (size_t i = 0; i < 4; i++)
            buffer_add_char(out, (char)(i <= count ? DIGITS[bits >> (18 - 6 * i) & 63] : '='));
    }
}

/* A line that repeats the one above is all zeros under PNG's filter "Up". */
static void add_lines(Buffer *out, const Color *cells, size_t columns, size_t wide, size_t high)
{
    enum { FILTER_NONE = 0, FILTER_UP = 2 };
    buffer_add_char(out, FILTER_NONE);
    for (size_t x = 0; x < columns * wide; x++)
        add_big_endian(out, cells[x / wide], 3);
    for (size_t line = 1, bytes = 3 * columns * wide; line < high; line++) {
        buffer_add_char(out, FILTER_UP);
        memset(buffer_reserve(out, bytes), 0, bytes);
        out->length += bytes;
    }
}

void png_add_uri(Buffer *out, const Color *cells, size_t columns, size_t rows, size_t wide,
                 size_t high)
{
    Buffer png = {0}, data = {0}, lines = {0};
    buffer_add(&png, "\x89PNG\r\n\x1A\n");
    add_big_endian(&data, columns * wide, 4);
    add_big_endian(&data, rows * high, 4);
    buffer_add_text(&data, (Text){"\x08\x02\0\0\0", 5}); /* 8 bits, RGB, not interlaced */
    add_chunk(&png, "IHDR", &data);

    for (size_t row = 0; row < rows; row++)
        add_lines(&lines, cells + row * columns, columns, wide, high);
    uLongf length = compressBound(lines.length);
    Bytef *packed = (Bytef *)buffer_reserve(&data, length);
    if (compress(packed, &length, (Bytef *)lines.bytes, lines.length) != Z_OK)
        fail("out of memory while compressing an image");
    data.length = length;
    add_chunk(&png, "IDAT", &data);
    add_chunk(&png, "IEND", &data);

    buffer_add(out, "data:image/png;base64,");
    add_base64(out, buffer_text(&png));
    buffer_free(&png);
    buffer_free(&data);
    buffer_free(&lines);
}

#include "view/markup.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdint.h>
#include <zlib.h>

enum { REPLACEMENT = 0xFFFD };

/* Takes one character off `rest`, which is not empty. UTF-8 is as in RFC 3629. */
static uint32_t take_character(Text *rest)
{
    static const uint32_t LEAST[] = {0, 0, 0x80, 0x800, 0x10000};
    const unsigned char *bytes = (const unsigned char *)rest->start;
    size_t length = bytes[0] >= 0xF0 ? 4 : bytes[0] >= 0xE0 ? 3 : bytes[0] >= 0xC0 ? 2 : 1;
    uint32_t code = length == 1 ? bytes[0] : bytes[0] & 0x7Fu >> length;
    bool valid = length <= rest->length && bytes[0] < 0xF8 && (length > 1 || code < 0x80);
    for (size_t i = 1; valid && i < length; i++) {
        valid = (bytes[i] & 0xC0) == 0x80;
        code = code << 6 | (bytes[i] & 0x3Fu);
    }
    valid = valid && code >= LEAST[length];
    *rest = text_between(rest->start + (valid ? length : 1), text_end(*rest));

    bool is_control = (code < ' ' && code != '\t' && code != '\n') || (code >= 0x7F && code < 0xA0);
    bool is_surrogate = code >= 0xD800 && code < 0xE000;
    bool is_character = code <= 0x10FFFF && (code & 0xFFFE) != 0xFFFE;
    return valid && is_character && !is_control && !is_surrogate ? code : REPLACEMENT;
}

static const char *escape_of(uint32_t code)
{
    switch (code) {
    case '<':
        return "&lt;";
    case '>':
        return "&gt;";
    case '&':
        return "&amp;";
    case '"':
        return "&quot;";
    case REPLACEMENT:
        return "\uFFFD";
    default:
        return nullptr;
    }
}

void markup_add(Buffer *out, Text text)
{
    const char *pending = text.start;
    while (text.length) {
        if (*text.start > '>' && *text.start < 0x7F) { /* most text */
            text = (Text){text.start + 1, text.length - 1};
            continue;
        }
        const char *start = text.start, *escape = escape_of(take_character(&text));
        if (escape) {
            buffer_add_text(out, text_between(pending, start));
            buffer_add(out, escape);
            pending = text.start;
        }
    }
    buffer_add_text(out, text_between(pending, text.start));
}

void markup_element(Buffer *out, const char *tag, const char *text)
{
    buffer_printf(out, "<%s>", tag);
    markup_add(out, text_of(text));
    buffer_printf(out, "</%s>", tag);
}

void markup_format(Buffer *out, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    for (const char *at; (at = strchr(format, '%')); format = at + (at[1] == 'z' ? 3 : 2)) {
        buffer_add_text(out, text_between(format, at));
        if (at[1] == 's')
            markup_add(out, text_of(va_arg(arguments, const char *)));
        else if (at[1] == 'z')
            buffer_add_number(out, (double)va_arg(arguments, size_t), 15);
        else if (at[1] == 'g')
            buffer_add_number(out, va_arg(arguments, double), 3);
        else
            buffer_add_char(out, '%');
    }
    buffer_add(out, format);
    va_end(arguments);
}

void markup_add_uri(Buffer *out, const char *text)
{
    for (Text rest = text_of(text); rest.length;) {
        const char *start = rest.start;
        Text bytes = take_character(&rest) == REPLACEMENT ? text_of("\uFFFD")
                                                          : text_between(start, rest.start);
        for (const char *c = bytes.start; c < text_end(bytes); c++)
            if (isalnum((unsigned char)*c) || strchr("_-.:", *c))
                buffer_add_char(out, *c);
            else
                buffer_printf(out, "%%%02X", (unsigned char)*c);
    }
}

void markup_add_big_endian(Buffer *out, size_t value, int bytes)
{
    while (bytes-- > 0)
        buffer_add_char(out, (char)(value >> 8 * bytes & 0xFF));
}

const char MARKUP_BASE64[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

void markup_add_base64(Buffer *out, Text bytes)
{
    for (size_t at = 0; at < bytes.length; at += 3) {
        size_t count = size_min(bytes.length - at, 3), bits = 0;
        for (size_t i = 0; i < count; i++)
            bits |= (size_t)(unsigned char)bytes.start[at + i] << (16 - 8 * i);
        for (size_t i = 0; i < 4; i++)
            buffer_add_char(out,
                            (char)(i <= count ? MARKUP_BASE64[bits >> (18 - 6 * i) & 63] : '='));
    }
}

void markup_add_deflated(Buffer *out, Text bytes)
{
    enum { LEVEL = 3 }; /* the last of zlib's fast levels */
    uLongf length = compressBound(bytes.length);
    Bytef *packed = (Bytef *)buffer_reserve(out, length);
    if (compress2(packed, &length, (const Bytef *)bytes.start, bytes.length, LEVEL) != Z_OK)
        fail("out of memory while compressing");
    out->length += length;
}

static double width_of(uint32_t code)
{
    /* Thousandths of an em, from the space to the tilde. */
    static const short ASCII[] = {
        278,  278, 355, 556, 556, 889, 667, 191, 333, 333, 389, 584, 278, 333, 278, 278,
        556,  556, 556, 556, 556, 556, 556, 556, 556, 556, 278, 278, 584, 584, 584, 556,
        1015, 667, 667, 722, 722, 667, 611, 778, 722, 278, 500, 667, 556, 833, 722, 778,
        667,  778, 722, 667, 611, 722, 667, 944, 667, 667, 611, 278, 278, 278, 469, 556,
        333,  556, 556, 500, 556, 556, 278, 556, 556, 222, 222, 500, 222, 833, 556, 556,
        556,  556, 333, 500, 278, 556, 500, 722, 500, 500, 500, 334, 260, 334, 584};
    if (code >= ' ' && code <= '~')
        return ASCII[code - ' '] / 1000.0;
    return code < 0x2400 ? 0.8 : code <= 0xFFFF ? 1.05 : 1.3;
}

double markup_width(Text text)
{
    double width = 0;
    while (text.length)
        width += width_of(take_character(&text));
    return width;
}

/* The longest start of the text that is at most `ems` wide. */
static Text start_within(Text text, double ems)
{
    Text rest = text;
    while (rest.length) {
        const char *end = rest.start;
        ems -= width_of(take_character(&rest));
        if (ems < -1e-6)
            return text_between(text.start, end);
    }
    return text;
}

bool markup_add_within(Buffer *out, Text text, double ems)
{
    Text head = start_within(text, ems);
    if (head.length == text.length) {
        markup_add(out, text);
        return false;
    }
    double room = ems - 1; /* the ellipsis is an em wide */
    head = start_within(text, 0.6 * room);
    Text tail = text_between(text_end(head), text_end(text));
    double excess = markup_width(text) - room;
    while (excess > 0 && tail.length)
        excess -= width_of(take_character(&tail));
    markup_add(out, head);
    buffer_add(out, "\u2026");
    markup_add(out, tail);
    return true;
}

Text markup_take_line(Text *rest, double ems)
{
    Text line = start_within(*rest, ems);
    if (line.length < rest->length) {
        size_t length = line.length;
        while (length > 0 && line.start[length - 1] != ' ' && line.start[length - 1] != '_')
            length--;
        if (length > line.length / 2)
            line.length = length;
    }
    *rest = text_between(text_end(line), text_end(*rest));
    return line;
}

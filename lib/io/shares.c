#include "io/shares.h"

#include "base/number.h"

#include <errno.h>
#include <float.h>
#include <math.h>
#include <stdio.h>

/* A share is seldom above 1 and its error only adds to others, so five decimals are plenty. There
 * are millions, and this is several times as fast as significant digits. */
static void add_share(Buffer *out, float share)
{
    enum { UNIT = 100000, WIDTH = 9 };
    float size = fabsf(share) * UNIT + 0.5F;
    if (!(size >= 1 && size < 10 * UNIT)) {
        buffer_cell_number(out, size < 1 ? 0 : share, FLT_DIG);
        return;
    }
    unsigned whole = (unsigned)size, sign = share < 0;
    char *at = buffer_reserve(out, WIDTH);
    at[0] = '\t';
    at[1] = '-';
    for (unsigned i = 7; i > 2; i--, whole /= 10)
        at[sign + i] = (char)('0' + whole % 10);
    at[sign + 1] = (char)('0' + whole);
    at[sign + 2] = '.';
    out->length += WIDTH - 1 + sign;
}

typedef struct {
    const Experiment *experiment;
    const Comparison *comparisons;
    const Text *ids;
    bool is_binary;
} ShareRows;

static void add_row(Buffer *out, size_t row, const void *context)
{
    const ShareRows *rows = context;
    buffer_add_text(out, rows->ids[row]);
    buffer_add(out, rows->is_binary ? "\t" : "");
    for (size_t c = 0; c < rows->experiment->count; c++) {
        const size_t *column = rows->comparisons[c].noise_column;
        const float *shares = noise_row(&rows->comparisons[c].noise, row);
        size_t count = rows->experiment->tests[c].design.count, taken = 0;
        bool takes_all = rows->experiment->count == 1, is_binary = rows->is_binary;
        char *floats = buffer_reserve(out, count * sizeof(float));
        for (size_t i = 0; i < count; i++) {
            if (column[i] == NOT_FOUND && !takes_all)
                continue;
            float share = column[i] == NOT_FOUND ? 0 : shares[column[i]];
            if (is_binary)
                memcpy(floats + taken++ * sizeof share, &share, sizeof share);
            else
                add_share(out, share);
        }
        out->length += taken * sizeof(float);
    }
    buffer_add(out, rows->is_binary ? "" : "\n");
}

void shares_write(const Experiment *experiment, const Comparison *comparisons, const Matrix *matrix,
                  bool is_binary, Output *output)
{
    Buffer header = {};
    buffer_add(&header, "noise");
    for (size_t c = 0; c < experiment->count; c++)
        buffer_printf(&header, ":df=%.6g:sd=%.6g", comparisons[c].noise.df,
                      compare_spread(comparisons[c].outcomes, matrix->rows));
    for (size_t c = 0; c < experiment->count; c++)
        for (size_t i = 0; i < experiment->tests[c].design.count; i++)
            if (experiment->count == 1)
                buffer_cell(&header, experiment->tests[c].names[i]);
            else if (comparisons[c].noise_column[i] != NOT_FOUND)
                buffer_printf(&header, "\t%zu|%s", c + 1, experiment->tests[c].names[i]);
    buffer_add_char(&header, '\n');
    output_write(output, &header);
    buffer_free(&header);
    output_rows(output, matrix->rows, add_row,
                &(ShareRows){experiment, comparisons, matrix->row_ids, is_binary});
    output_close(output);
}

typedef struct {
    Matrix matrix;
    MatrixReader *reader; /* of text, */
    FILE *stream;         /* or of floats */
    size_t matched;       /* rows that are in the universe */
    Names missed;
    size_t first, end;         /* of its contrasts */
    size_t *contrast, *sample; /* by column, among those of all files */
} ShareFile;

[[noreturn]] static void fail_as_other_file(const char *file)
{
    fail("%s: its header is not that of a file of noise; give the one from mat-compare --noise",
         file);
}

static double take_setting(Text *rest, const char *key, const char *file)
{
    Text setting = text_of("");
    double value = 0;
    if (!text_split(rest, ':', &setting) || !text_starts_with(setting, key) ||
        !number_parse(text_between(setting.start + strlen(key), text_end(setting)), &value) ||
        !isfinite(value) || value <= 0)
        fail_as_other_file(file);
    return value;
}

/* Adds the file's contrasts to the `*found` that are in `dfs` and `sds`, and its samples. */
static void read_header(ShareFile *file, Names *samples, double *dfs, double *sds, size_t *found)
{
    const Matrix *matrix = &file->matrix;
    Text rest = text_of(matrix->corner), word;
    size_t first = *found;
    if (!text_split(&rest, ':', &word) || !text_is(word, "noise") || !rest.start)
        fail_as_other_file(matrix->file);
    for (; rest.start; ++*found) {
        dfs[size_min(*found, NOISE_MOST_SOURCES)] = take_setting(&rest, "df=", matrix->file);
        sds[size_min(*found, NOISE_MOST_SOURCES)] = take_setting(&rest, "sd=", matrix->file);
    }
    file->first = first;
    file->end = *found;
    file->contrast = NEW(size_t, matrix->columns);
    file->sample = NEW(size_t, matrix->columns);
    for (size_t j = 0, number = 1; j < matrix->columns; j++) {
        Text name = matrix->samples.texts[j];
        if (*found - first > 1 && (!text_split(&name, '|', &word) || !name.start ||
                                   !cells_count(word, &number) || number - 1 >= *found - first))
            fail_as_other_file(matrix->file);
        file->contrast[j] = first + number - 1;
        file->sample[j] = names_add(samples, name);
    }
}

static void open_binary(ShareFile *file, const char *path)
{
    Matrix *matrix = &file->matrix;
    if (!(file->stream = fopen(matrix->file = path, "r")))
        fail("%s: cannot open: %s; check the path", path, strerror(errno));
    size_t capacity = 0;
    ssize_t length = getline(&matrix->corner, &capacity, file->stream);
    char *tab = length > 0 ? strchr(matrix->corner, '\t') : nullptr;
    if (!tab || matrix->corner[length - 1] != '\n')
        fail_as_other_file(path);
    *tab = '\0';
    for (Text rest = text_between(tab + 1, matrix->corner + length - 1), name;
         text_split(&rest, '\t', &name); matrix->columns++)
        if (names_add(&matrix->samples, name) != matrix->columns)
            fail_as_other_file(path);
}

static void take_row(ShareFile *file, const Universe *universe, Text id, const double *values,
                     const double *sds, Noise *noises)
{
    size_t gene = match_find(universe, id);
    if (gene == NOT_FOUND) {
        match_note_miss(&file->missed, id);
        return;
    }
    file->matched++;
    for (size_t j = 0; j < file->matrix.columns;) {
        size_t c = file->contrast[j];
        float *shares = noise_row(&noises[c], gene);
        for (double scale = 1 / sds[c]; j < file->matrix.columns && file->contrast[j] == c; j++)
            shares[file->sample[j]] = (float)(values[j] * scale);
    }
}

static void read_binary(ShareFile *file, const Universe *universe, const double *sds, Noise *noises)
{
    size_t columns = file->matrix.columns, capacity = 0;
    float *floats = NEW(float, columns);
    double *values = NEW(double, columns);
    char *id = nullptr;
    bool is_whole = true;
    for (ssize_t length; is_whole && (length = getdelim(&id, &capacity, '\t', file->stream)) > 0;) {
        int faults = fread(floats, sizeof *floats, columns, file->stream) != columns ||
                     memchr(id, '\n', (size_t)length);
        for (size_t j = 0; j < columns; j++) {
            values[j] = floats[j];
            faults |= !(fabsf(floats[j]) <= FLT_MAX);
        }
        if ((is_whole = !faults))
            take_row(file, universe, (Text){id, (size_t)length - 1}, values, sds, noises);
    }
    if (!is_whole || ferror(file->stream))
        fail("%s: it is cut off, or is not the binary noise that its name says; write it again "
             "with mat-compare --noise",
             file->matrix.file);
    fclose(file->stream);
    free(id);
    free(values);
    free(floats);
}

static void read_text(ShareFile *file, const Universe *universe, const double *sds, Noise *noises)
{
    const Matrix *matrix = &file->matrix;
    while (matrix_next_block(file->reader).count)
        for (size_t row = 0; row < matrix->rows; row++)
            take_row(file, universe, matrix->row_ids[row], matrix_row(matrix, row), sds, noises);
    matrix_close(file->reader);
}

static void read_rows(ShareFile *file, const Universe *universe, const double *sds, Noise *noises)
{
    (file->stream ? read_binary : read_text)(file, universe, sds, noises);
    const Matrix *matrix = &file->matrix;
    size_t matched = file->matched, genes = universe->ids->count;
    if (3 * matched < genes) {
        Buffer why = {};
        match_explain(&why, universe, matrix->file, &file->missed);
        fail("%s has the noise of only %zu of %zu genes: %s", matrix->file, matched, genes,
             buffer_string(&why));
    }
    for (size_t c = file->first; c < file->end; c++)
        noises[c].part = noise_mean_square(&noises[c], matched);
    if (matched < genes)
        message_note("%zu genes are not in %s, and count as independent", genes - matched,
                     matrix->file);
    names_free(&file->missed);
}

void shares_read(StringList paths, const Universe *universe, Noise *noises, size_t count)
{
    ShareFile *files = NEW(ShareFile, paths.count);
    double dfs[NOISE_MOST_SOURCES + 1] = {}, sds[NOISE_MOST_SOURCES + 1] = {};
    Names samples = {};
    size_t found = 0;
    for (size_t f = 0; f < paths.count; f++) {
        if (shares_are_binary(paths.items[f]))
            open_binary(&files[f], paths.items[f]);
        else
            files[f].reader =
                matrix_open(input_open(paths.items[f]), MATRIX_COMPLETE, &files[f].matrix);
        read_header(&files[f], &samples, dfs, sds, &found);
    }
    if (found != count)
        fail_usage(
            "--noise gives %zu contrast%s for %zu measurement%s; give one for each, in their "
            "order",
            found, plural(found), count, plural(count));
    for (size_t c = 0; c < count; c++)
        noises[c] = noise_new(universe->ids->count, samples.count, dfs[c]);
    for (ShareFile *file = files; file < files + paths.count; file++) {
        read_rows(file, universe, sds, noises);
        matrix_free(&file->matrix);
        free(file->contrast);
        free(file->sample);
    }
    names_free(&samples);
    free(files);
}

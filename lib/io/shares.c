#include "io/shares.h"

#include "base/number.h"

#include <float.h>
#include <math.h>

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
} ShareRows;

static void add_row(Buffer *out, size_t row, const void *context)
{
    const ShareRows *rows = context;
    buffer_add_text(out, rows->ids[row]);
    for (size_t c = 0; c < rows->experiment->count; c++) {
        const size_t *column = rows->comparisons[c].noise_column;
        const float *shares = noise_row(&rows->comparisons[c].noise, row);
        for (size_t i = 0; i < rows->experiment->tests[c].design.count; i++)
            if (column[i] != NOT_FOUND || rows->experiment->count == 1)
                add_share(out, column[i] == NOT_FOUND ? 0 : shares[column[i]]);
    }
    buffer_add_char(out, '\n');
}

void shares_write(const Experiment *experiment, const Comparison *comparisons, const Matrix *matrix,
                  Output *output)
{
    Buffer header = {0};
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
                &(ShareRows){experiment, comparisons, matrix->row_ids});
    output_close(output);
}

typedef struct {
    Matrix matrix;
    MatrixReader *reader;
    size_t first, end;         /* of its contrasts */
    size_t *contrast, *sample; /* by column, among those of all files */
} ShareFile;

static _Noreturn void fail_as_other_file(const char *file)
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

static void read_rows(ShareFile *file, const Universe *universe, const double *sds, Noise *noises)
{
    const Matrix *matrix = &file->matrix;
    size_t matched = 0, genes = universe->ids->count;
    Names missed = {0};
    while (matrix_next_block(file->reader).count)
        for (size_t row = 0; row < matrix->rows; row++) {
            size_t gene = match_find(universe, matrix->row_ids[row]);
            matched += gene != NOT_FOUND;
            if (gene == NOT_FOUND)
                match_note_miss(&missed, matrix->row_ids[row]);
            for (size_t j = 0; gene != NOT_FOUND && j < matrix->columns; j++)
                noise_row(&noises[file->contrast[j]], gene)[file->sample[j]] =
                    (float)(matrix_row(matrix, row)[j] / sds[file->contrast[j]]);
        }
    if (3 * matched < genes) {
        Buffer why = {0};
        match_explain(&why, universe, matrix->file, &missed);
        fail("%s has the noise of only %zu of %zu genes: %s", matrix->file, matched, genes,
             buffer_string(&why));
    }
    for (size_t c = file->first; c < file->end; c++)
        noises[c].part = noise_mean_square(&noises[c], matched);
    if (matched < genes)
        message_note("%zu genes are not in %s, and count as independent", genes - matched,
                     matrix->file);
    names_free(&missed);
}

void shares_read(StringList paths, const Universe *universe, Noise *noises, size_t count)
{
    ShareFile *files = NEW(ShareFile, paths.count);
    double dfs[NOISE_MOST_SOURCES + 1] = {0}, sds[NOISE_MOST_SOURCES + 1] = {0};
    Names samples = {0};
    size_t found = 0;
    for (size_t f = 0; f < paths.count; f++) {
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
        matrix_close(file->reader);
        matrix_free(&file->matrix);
        free(file->contrast);
        free(file->sample);
    }
    names_free(&samples);
    free(files);
}

#include "io/match.h"

#include <ctype.h>

enum {
    LONGEST_FOLDED = 256,
    EXAMPLES = 3,
    IDS_JUDGED = 2000,
    MISSES_KEPT = 500,
    ENSEMBL_DIGITS = 11
};

static Text fold(Text id, char *room)
{
    if (id.length > LONGEST_FOLDED)
        return id;
    for (size_t i = 0; i < id.length; i++)
        room[i] =
            (char)(id.start[i] >= 'a' && id.start[i] <= 'z' ? id.start[i] - ' ' : id.start[i]);
    return (Text){room, id.length};
}

void match_ignore_case(Universe *universe)
{
    char room[LONGEST_FOLDED];
    universe->unfolded = NEW(size_t, universe->ids->count);
    for (size_t i = 0; i < universe->ids->count; i++) {
        size_t next = universe->folded.count;
        size_t at = names_add(&universe->folded, fold(universe->ids->texts[i], room));
        universe->unfolded[at] = at == next ? i : NOT_FOUND;
    }
}

void match_free(Universe *universe)
{
    names_free(&universe->folded);
    free(universe->unfolded);
    universe->unfolded = nullptr;
}

size_t match_find_folded(const Universe *universe, Text id)
{
    char room[LONGEST_FOLDED];
    size_t at = names_find(&universe->folded, fold(id, room));
    return at == NOT_FOUND ? NOT_FOUND : universe->unfolded[at];
}

/* Takes the leading characters of one class off `text`, and returns their number. */
static size_t take(Text *text, int (*is_of_class)(int))
{
    size_t count = 0;
    while (count < text->length && is_of_class((unsigned char)text->start[count]))
        count++;
    *text = text_between(text->start + count, text_end(*text));
    return count;
}

/* The length of the ENS, the letters and the digits that start an Ensembl id, or 0. */
static size_t ensembl_length(Text id)
{
    Text rest = id;
    bool shaped = text_starts_with(id, "ENS") && take(&rest, isupper) &&
                  take(&rest, isdigit) == ENSEMBL_DIGITS;
    return shaped ? id.length - rest.length : 0;
}

Text match_strip_version(Text id)
{
    size_t stem = ensembl_length(id);
    if (stem)
        text_split(&(Text){id.start, id.length}, '|', &id);
    if (!stem || stem == id.length || id.start[stem] != '.')
        return id;
    Text version = text_between(id.start + stem + 1, text_end(id));
    bool has_version = take(&version, isdigit);
    /* GENCODE's annotation as lifted to GRCh37 adds a version of the mapping. */
    if (text_starts_with(version, "_") &&
        (version = (Text){version.start + 1, version.length - 1}).length)
        has_version &= take(&version, isdigit) > 0;
    return has_version && version.length == 0 ? (Text){id.start, stem} : id;
}

static const char *kind_of_ids(const Names *ids)
{
    static const char *const KINDS[] = {"Ensembl ids", "numbers (Entrez ids, or row numbers)",
                                        "array probes"};
    size_t votes[COUNT_OF(KINDS)] = {}, judged = size_min(ids->count, IDS_JUDGED);
    for (size_t i = 0; i < judged; i++) {
        Text id = ids->texts[i], rest = id;
        votes[0] += ensembl_length(id) > 0;
        votes[1] += take(&rest, isdigit) == id.length;
        votes[2] += text_starts_with(id, "ILMN_") ||
                    (id.length > 3 && strcmp(text_end(id) - 3, "_at") == 0);
    }
    for (size_t kind = 0; kind < COUNT_OF(KINDS); kind++)
        if (2 * votes[kind] > judged)
            return KINDS[kind];
    return "symbols";
}

/* Whether a good share of `missed` is among `ids` once both are made alike. */
static bool would_match(const Names *ids, const Names *missed, Text (*make_alike)(Text, char *))
{
    char room[LONGEST_FOLDED];
    Names alike = {};
    for (size_t i = 0; i < ids->count; i++)
        names_add(&alike, make_alike(ids->texts[i], room));
    size_t found = 0;
    for (size_t i = 0; i < missed->count; i++)
        found += names_find(&alike, make_alike(missed->texts[i], room)) != NOT_FOUND;
    names_free(&alike);
    return 10 * found > size_min(missed->count, ids->count);
}

static Text strip_version_and_fold(Text id, char *room)
{
    return fold(match_strip_version(id), room);
}

void match_note_miss(Names *missed, Text id)
{
    if (missed->count < MISSES_KEPT)
        names_add(missed, id);
}

static void add_examples(Buffer *out, const char *file, const Names *ids)
{
    buffer_printf(out, "%s has %s", file, ids->count ? "" : "no ids");
    for (size_t i = 0; i < size_min(ids->count, EXAMPLES); i++)
        buffer_printf(out, "%s'%.*s'", i ? ", " : "", TEXT_SHOWN(ids->texts[i]));
}

void match_explain(Buffer *out, const Universe *universe, const char *file, const Names *missed)
{
    add_examples(out, file, missed);
    buffer_add(out, " but ");
    add_examples(out, universe->file, universe->ids);
    const char *theirs = kind_of_ids(missed), *ours = kind_of_ids(universe->ids);
    if (universe->samples && would_match(universe->samples, missed, fold))
        buffer_add(out, "; the matrix has genes in columns and samples in rows: turn it with "
                        "mat-import --transpose");
    else if (!universe->unfolded && would_match(universe->ids, missed, fold))
        buffer_add(out, "; they differ in letter case: use --ignore-case");
    else if (would_match(universe->ids, missed, strip_version_and_fold))
        buffer_add(out, "; they differ in Ensembl versions: strip those with id-map");
    else if (universe->is_map)
        buffer_printf(out,
                      "; check --from (the map's ids look like %s) and the species, and give "
                      "--format gmt if the input is GMT",
                      ours);
    else if (theirs != ours && missed->count && universe->ids->count)
        buffer_printf(out,
                      "; these are different kinds of id (%s against %s): convert one with id-map",
                      theirs, ours);
    else
        buffer_add(out, "; check that both use the same kind of id and species, or see id-map");
}

static bool is_month(Text text)
{
    static const char *const MONTHS[] = {"Jan", "Feb", "Mar", "Apr",  "May",  "Jun",
                                         "Jul", "Aug", "Sep", "Oct",  "Nov",  "Dec",
                                         "Mrz", "Okt", "Dez", "Sept", nullptr};
    return text.length >= 3 && text.length <= 4 && text_is_among(text, MONTHS);
}

bool match_is_date(Text id)
{
    size_t numbers = 0, months = 0, points = 0, marks = 0;
    for (const char *c = id.start; c < text_end(id); c++)
        marks += (*c == '-') | (*c == '/') | (*c == '.');
    if (marks == 0) /* as in nearly every id */
        return false;
    while (true) {
        const char *start = id.start;
        size_t digits = take(&id, isdigit);
        if (digits == 1 || digits == 2 || digits == 4)
            numbers++;
        else if (digits == 0 && is_month((Text){start, take(&id, isalpha)}))
            months++;
        else
            return false;
        if (id.length == 0)
            return months == 1 ? numbers == 1 || numbers == 2
                               : months == 0 && numbers == 3 && (!points || digits == 4);
        if (!strchr("-/.", *id.start))
            return false;
        points += *id.start == '.';
        id = text_trim(text_between(id.start + 1, text_end(id)));
    }
}

/* A date of the years 2000 to 2036 as a spreadsheet stores it. */
static bool is_day_number(Text id)
{
    return id.length == 5 && memcmp(id.start, "36526", 5) >= 0 && *id.start <= '4' &&
           take(&id, isdigit) == 5;
}

/* Day numbers are told from Entrez ids by being the only numbers among many symbols. */
static bool has_day_numbers(const Names *ids)
{
    size_t days = 0;
    for (size_t i = 0; i < ids->count; i++) {
        Text rest = ids->texts[i];
        if (is_day_number(rest))
            days++;
        else if (take(&rest, isdigit) && rest.length == 0)
            return false;
    }
    return 10 * days < ids->count;
}

void match_warn_of_dates(const char *file, const Names *ids)
{
    Buffer examples = {};
    size_t dates = 0;
    bool by_number = has_day_numbers(ids);
    for (size_t i = 0; i < ids->count; i++)
        if ((match_is_date(ids->texts[i]) || (by_number && is_day_number(ids->texts[i]))) &&
            dates++ < EXAMPLES)
            buffer_printf(&examples, "%s'%s'", dates > 1 ? ", " : "", names_at(ids, i));
    if (dates)
        message_warning("%s: a spreadsheet seems to have turned %zu gene symbol%s into dates (%s); "
                        "they are left as they are, so restore them from the original file",
                        file, dates, plural(dates), buffer_string(&examples));
    buffer_free(&examples);
}

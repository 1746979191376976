#include "io/members.h"

#include "base/limits.h"
#include "base/number.h"

#include <ctype.h>
#include <math.h>

static const double LARGEST_WEIGHT = 1e100;

typedef struct {
    Text id, weight; /* weight.start is NULL when none is written */
    bool after_comma;
} WrittenMember;

/* GENE, GENE[-1.5], Enrichr's GENE,1.0, or with `signs` UCell's GENE- and GENE+ */
static WrittenMember split_member(Text cell, bool signs)
{
    const char *end = text_end(cell), *mark = NULL;
    double value = 0;
    if (signs && cell.length > 1 && (end[-1] == '-' || end[-1] == '+'))
        return (WrittenMember){text_between(cell.start, end - 1),
                               text_of(end[-1] == '-' ? "-1" : "1")};
    if (end[-1] == ']' && (mark = memrchr(cell.start, '[', cell.length)))
        return (WrittenMember){text_trim(text_between(cell.start, mark)),
                               text_trim(text_between(mark + 1, end - 1))};
    if ((mark = memrchr(cell.start, ',', cell.length)) &&
        number_parse(text_trim(text_between(mark + 1, end)), &value))
        return (WrittenMember){text_trim(text_between(cell.start, mark)),
                               text_trim(text_between(mark + 1, end)), true};
    return (WrittenMember){cell};
}

static bool parse_weight(WrittenMember member, Arena *arena, Weight *weight)
{
    char *spelling = text_keep(member.weight, arena), *comma = strchr(spelling, ',');
    if (comma)
        *comma = '.';
    weight->spelling = spelling;
    return member.id.length && number_parse(text_of(spelling), &weight->value) &&
           fabs(weight->value) <= LARGEST_WEIGHT &&
           (weight->value == 0 || fabs(weight->value) >= 1 / LARGEST_WEIGHT);
}

static size_t find_gene(MemberParser *parser, Text id)
{
    return parser->universe ? match_find(parser->universe, id) : names_add(parser->own_genes, id);
}

void members_reserve(MemberParser *parser, size_t count)
{
    if (count > parser->capacity) {
        RESERVE(parser->genes, parser->capacity, count);
        RESIZE(parser->weights, parser->capacity);
    }
}

bool members_add(MemberParser *parser, size_t gene, Weight weight, size_t *size)
{
    if (gene >= parser->gene_capacity) {
        size_t before = parser->gene_capacity;
        RESERVE(parser->position_of, parser->gene_capacity, gene + 1);
        memset(parser->position_of + before, 0,
               (parser->gene_capacity - before) * sizeof(uint32_t));
    }
    size_t at = parser->position_of[gene];
    if (at < *size && parser->genes[at] == gene) {
        Weight *first = &parser->weights[at];
        if (!first->spelling)
            *first = weight;
        return !weight.spelling || weight.value == first->value;
    }
    parser->position_of[gene] = (uint32_t)*size;
    parser->genes[*size] = (uint32_t)gene;
    parser->weights[(*size)++] = weight;
    return true;
}

void members_keep(MemberParser *parser, size_t size, bool weighted, GeneSet *set)
{
    set->genes = arena_new(&parser->arena, size * sizeof *set->genes);
    set->weights = weighted ? arena_new(&parser->arena, size * sizeof *set->weights) : NULL;
    set->size = 0;
    for (size_t i = 0; i < size; i++) {
        set->genes[set->size] = parser->genes[i];
        if (weighted)
            set->weights[set->size] = parser->weights[i];
        set->size += !weighted || parser->weights[i].value != 0;
    }
}

static bool may_hold_weights(Text cells)
{
    return memchr(cells.start, '[', cells.length) || memchr(cells.start, ',', cells.length);
}

static MemberReport fault(MemberParser *parser, Text cell, size_t index, const char *what)
{
    return (MemberReport){.fault = what, .cell = text_keep(cell, &parser->arena), .index = index};
}

MemberReport members_parse(MemberParser *parser, Text cells, GeneSet *set)
{
    size_t size = 0;
    members_reserve(parser, size_min(text_count(cells, '\t'), LIMIT_SET_SIZE) + 1);
    MemberReport report = {0};
    Text cell, missed = {0};
    bool check_weights = cells.start && may_hold_weights(cells), weighted = false;
    for (size_t index = 0; report.listed <= LIMIT_SET_SIZE && text_split(&cells, '\t', &cell);
         index++) {
        if (cell.length == 0)
            continue;
        /* Only a universe can tell a sign from the end of an id. */
        bool has_sign =
            parser->universe && (text_end(cell)[-1] == '-' || text_end(cell)[-1] == '+');
        WrittenMember member =
            check_weights || has_sign ? split_member(cell, has_sign) : (WrittenMember){cell};
        Weight weight = {1, NULL};
        if (member.weight.start && parser->universe &&
            match_find(parser->universe, cell) != NOT_FOUND)
            member = (WrittenMember){cell};
        if (member.weight.start && !parse_weight(member, &parser->arena, &weight))
            return fault(parser, cell, index, "has no usable weight; write GENE or GENE[-1.5]");
        /* Enrichr writes ",1.0" after every member of a plain set. */
        weighted |= weight.spelling && !(member.after_comma && weight.value == 1);
        size_t gene = find_gene(parser, member.id);
        report.listed++;
        report.found += gene != NOT_FOUND;
        if (gene == NOT_FOUND && check_weights && memchr(member.id.start, '[', member.id.length))
            return fault(parser, cell, index, "has an open bracket; write GENE or GENE[-1.5]");
        if (gene == NOT_FOUND && isdigit((unsigned char)*member.id.start) &&
            match_is_date(member.id))
            report.date = text_keep(member.id, &parser->arena);
        if (gene == NOT_FOUND)
            missed = member.id;
        else if (!members_add(parser, gene, weight, &size))
            return fault(parser, cell, index, "is listed before with another weight; keep one");
    }
    report.missed = missed.start ? text_keep(missed, &parser->arena) : NULL;
    members_keep(parser, size, weighted, set);
    return report;
}

void members_free(MemberParser *parser)
{
    free(parser->genes);
    free(parser->weights);
    free(parser->position_of);
}

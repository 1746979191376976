#include "base/options.h"
#include "import/go.h"
#include "import/pairs.h"
#include "io/gmt.h"

enum { BY_SYMBOL, BY_ACCESSION };

typedef struct {
    const char *gaf, *obo, *aspect, *evidence, *exclude_evidence;
    const char *pairs, *columns, *up_down;
    int id, duplicates;
} BuildSettings;

static Invocation read_options(BuildSettings *settings, int argc, char **argv)
{
    *settings = (BuildSettings){.id = BY_SYMBOL, .duplicates = WEIGHTS_REFUSE};
    const Option options[] = {
        {"gaf", "FILE", "GO annotations, such as goa_human.gaf.gz", .input = &settings->gaf},
        {"obo", "FILE", "the ontology, such as go-basic.obo", .input = &settings->obo},
        {"aspect", "LIST", "some of process, function and component (default: all)",
         .text = &settings->aspect},
        {"evidence", "CODES", "keep only annotations with these codes, such as EXP,IDA",
         .text = &settings->evidence},
        {"exclude-evidence", "CODES", "drop annotations with these codes, such as IEA",
         .text = &settings->exclude_evidence},
        {"id", "symbol|accession", "what to call the annotated genes", .choice = &settings->id},
        {"pairs", "TABLE", "a long table of sets, genes and weights", .input = &settings->pairs},
        {"columns", "SET,GENE,WEIGHT", "its columns, by name or number; WEIGHT may be left out",
         .text = &settings->columns},
        {"duplicates", "refuse|first|mean|sum", "the weight of a pair that is listed with several",
         .choice = &settings->duplicates},
        {"up-down", "GMT", "sets whose _UP and _DN halves are to be merged",
         .input = &settings->up_down},
        {0},
    };
    const Command command = {
        .name = "gmt-build",
        .operands = "",
        .purpose = "Make gene sets from GO's downloads, from a long table, or from up and down "
                   "pairs.",
        .example = "gmt-build --gaf goa_human.gaf.gz --obo go-basic.obo --aspect process > go.gmt\n"
                   "gmt-build --pairs collectri.csv > regulons.gmt",
        .options = options,
        .uses = USES_THREADS,
        .file_is_optional = true,
    };
    Invocation invocation = options_parse(&command, argc, argv);
    if (invocation.operand_count || !settings->gaf != !settings->obo ||
        !!settings->gaf + !!settings->pairs + !!settings->up_down != 1)
        fail_usage("give one source: --gaf FILE with --obo FILE, --pairs TABLE, or --up-down GMT");
    if (!settings->gaf &&
        (settings->aspect || settings->evidence || settings->exclude_evidence || settings->id))
        fail_usage("--aspect, --id and the evidence options apply to --gaf only; leave them out");
    if (!settings->pairs && (settings->columns || settings->duplicates))
        fail_usage("--columns and --duplicates apply to --pairs only; leave them out");
    return invocation;
}

static void parse_aspects(const char *list, Buffer *letters)
{
    enum { SPELLINGS = 4 };
    static const char *const ASPECTS[] = {"P",    "BP", "process",   "biological_process",
                                          "F",    "MF", "function",  "molecular_function",
                                          "C",    "CC", "component", "cellular_component",
                                          nullptr};
    for (Text rest = text_of(list ? list : "P,F,C"), word; text_split(&rest, ',', &word);) {
        size_t i = text_find_word(text_trim(word), ASPECTS);
        if (i == NOT_FOUND)
            fail_usage("--aspect '%.*s' is unknown; use process, function or component",
                       TEXT_SHOWN(word));
        buffer_add(letters, ASPECTS[i - i % SPELLINGS]);
    }
}

static Names parse_evidence(const char *list)
{
    static const char *const CODES[] = {"EXP", "IDA", "IPI", "IMP", "IGI", "IEP",  "HTP",
                                        "HDA", "HMP", "HGI", "HEP", "IBA", "IBD",  "IKR",
                                        "IRD", "ISS", "ISO", "ISA", "ISM", "IGC",  "RCA",
                                        "TAS", "NAS", "IC",  "ND",  "IEA", nullptr};
    Names codes = {};
    for (Text rest = list ? text_of(list) : (Text){}, word; text_split(&rest, ',', &word);) {
        size_t i = text_find_word(text_trim(word), CODES);
        if (i == NOT_FOUND)
            fail_usage("'%.*s' is not one of GO's evidence codes; see 'man gmt-build'",
                       TEXT_SHOWN(word));
        names_add(&codes, text_of(CODES[i]));
    }
    return codes;
}

static void describe_annotations(const Annotations *annotations, const char *obo, Buffer *summary)
{
    static const char *const FATES[] = {"", "with NOT", "by evidence", "to obsolete terms",
                                        "to unknown terms"};
    size_t total = 0, unknown = annotations->counts[GAF_UNKNOWN];
    for (size_t fate = 0; fate < GAF_FATES; fate++)
        total += annotations->counts[fate];
    buffer_printf(summary, "%zu annotation%s in", total, plural(total));
    for (size_t fate = GAF_KEPT + 1, shown = 0; fate < GAF_FATES; fate++)
        if (annotations->counts[fate])
            buffer_printf(summary, "%s %zu %s", shown++ ? "," : "; dropped",
                          annotations->counts[fate], FATES[fate]);
    if (unknown && annotations->counts[GAF_KEPT] == 0)
        fail("%s: its terms, such as '%.60s', are not in %s; give the ontology that it refers to",
             annotations->file, names_at(&annotations->unknown, 0), obo);
    if (unknown)
        message_warning("%s: %zu annotation%s to terms that %s lacks, such as '%.60s'; download "
                        "both files from one release",
                        annotations->file, unknown, unknown == 1 ? " is" : "s are", obo,
                        names_at(&annotations->unknown, 0));
}

static Collection build_from_go(const BuildSettings *settings, Buffer *summary)
{
    Buffer aspects = {};
    parse_aspects(settings->aspect, &aspects);
    Names wanted = parse_evidence(settings->evidence);
    Names refused = parse_evidence(settings->exclude_evidence);
    Ontology ontology = obo_read(settings->obo);
    Annotations annotations = go_read_annotations(
        settings->gaf, &ontology, (GafRules){settings->id == BY_ACCESSION, &wanted, &refused});
    describe_annotations(&annotations, ontology.file, summary);
    Collection collection = go_build_sets(&ontology, &annotations, buffer_string(&aspects));
    go_free_annotations(&annotations);
    obo_free(&ontology);
    names_free(&wanted);
    names_free(&refused);
    buffer_free(&aspects);
    return collection;
}

static Collection build(const BuildSettings *settings, Buffer *summary)
{
    if (settings->gaf)
        return build_from_go(settings, summary);
    if (settings->pairs)
        return pairs_read(settings->pairs, settings->columns, (WeightRule)settings->duplicates,
                          summary);
    Collection halves = gmt_read_from(input_open(settings->up_down));
    Collection merged = pairs_merge_up_down(&halves, summary);
    merged.file = input_name_of(settings->up_down);
    collection_free(&halves);
    return merged;
}

int main(int argc, char **argv)
{
    BuildSettings settings;
    Invocation invocation = read_options(&settings, argc, argv);
    Output *output = output_open(invocation.output);
    Buffer summary = {};
    Collection collection = build(&settings, &summary);
    KeptSets kept = collection_kept(&collection);
    if (kept.count == 0)
        fail("%s: no set has a gene (%s); check the file and the options that select from it",
             collection.file, buffer_string(&summary));
    match_warn_of_dates(collection.file, collection.genes);

    gmt_write(&collection, output);
    output_finish(output);
    message_summary("%s; %zu set%s out, over %zu gene%s", buffer_string(&summary), kept.count,
                    plural(kept.count), collection.genes->count, plural(collection.genes->count));
    free(kept.sets);
    buffer_free(&summary);
    collection_free(&collection);
    return EXIT_SUCCESS;
}

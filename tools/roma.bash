#!/usr/bin/env bash
source tools/pipeline.sh # make puts its text here

name=roma
usage="Usage: roma [options] --matrix FILE --sets GMT --out DIR

Run ROMA from a matrix of log-scale values to set scores, p-values, activities,
group tests and a report."
example="  roma --matrix expr.tsv --sets hallmark.gmt --out results \\
      --samples samples.tsv --by treatment --with 'bh-adjust --method by'"

define matrix FILE 'genes by samples, dense or sparse (required)'
define sets GMT... 'the gene sets; may be repeated (required)'
define out DIR 'the folder for the results (required)'
define samples FILE 'a sample sheet, for --by and --within'
define by COLUMN 'compare the sets between its groups, or along its numbers; A:B crosses two'
define contrast B,A... 'test group B minus group A, or arithmetic on groups; may be repeated'
define each '' 'test each group against the rest'
define adjust A,B 'allow for these columns: batches, pairs or covariates'
define unit COLUMN 'the independent replicate, such as the donor of cells; or none'
define factors A,B 'take the numbers in these columns as names of groups'
define numeric A,B 'take the numbers in these columns as quantities'
define test 'moderated|welch|ks|wilcoxon' 'the test behind p_activity (default: moderated)'
define impute '' 'fill missing cells first, with mat-impute'
define center-by 'rows|columns|both' 'centre the matrix first, with mat-center'
define within COLUMN 'centre each gene within each batch or donor first'
define center 'fixed|standard' "fit through the centre of all genes, or of the set's own" \
    '(default: fixed)'
define z-max Z 'drop genes whose leave-one-out z-score is beyond this; 0 keeps all (default: 3)'
define backing R 'keep an outlier in the activity if its correlation with another member reaches' \
    'this; 1 keeps none (default: 0.3)'
define min N 'drop sets with fewer genes (default: 8)'
define max N 'drop sets with more genes (default: 1000)'
define draws N 'use exactly N random sets (default: as many as each set needs)'
define min-p P 'estimate small p-values down to P (default: 1e-6, unless --draws is given)'
define match 'none|mean|variance|both' "draw random genes that are like the set's own in this" \
    '(default: both)'
define tests A,B 'test only these of concordance, L1, gap and shift (default: all)'
define allow-counts '' 'go on although the values look like raw counts'
define shard I/N 'write only part I of N of the null, as DIR/null.tsv'
define load FILE... 'use this saved null, or these shards, in place of drawing one'
read_options "$@"

require matrix sets out
design=(contrast each adjust unit factors numeric test)
only_with samples by within "${design[@]}"
only_with by "${design[@]}"
centring=${option[center-by]-}${option[within]-}

tools=(${option[impute]:+mat-impute} ${centring:+mat-center} pc1-score null-grid bh-adjust
    set-collapse ${option[by]:+set-compare mat-compare})
given no-report || tools+=(gsa-report)
start "${tools[@]}"
spool matrix sets samples load
matrix=${option[matrix]}
record_file sets samples

if given impute || [[ $centring ]]; then
    source=("$matrix") matrix=$tmp/prepared.tsv
    given impute && stage mat-impute seed "${source[@]}" && source=()
    given center-by && source=(--by "${option[center-by]}" "${source[@]}")
    [[ $centring ]] && stage mat-center "${option[within]:+samples within}" "${source[@]}"
    into "$matrix"
else
    record_file matrix
fi

tables=(--level "$work/level.tsv" --activity "$work/activity.tsv" --save-fit "$work/fit.tsv"
    --genes "$work/genes.tsv" --dropped "$work/dropped.tsv")
given shard && tables=()
stage pc1-score 'sets center z-max backing min max ignore-case allow-counts' "${tables[@]}" "$matrix"
into "$tmp/pc1.tsv"

drawing='sets draws min-p match tests seed shard load'
if given shard; then
    stage null-grid "$drawing" --matrix "$matrix" "$tmp/pc1.tsv"
    into "$work/null.tsv"
    finish
    exit
fi

# Before the null, so that a mistake in the design does not wait for the long step.
if given by; then
    extra[set-compare]+=${extra[mat-compare]-} # it takes mat-compare's options
    stage set-compare "sets samples by within ${design[*]} min max ignore-case allow-counts" \
        --activity "$work/activity.tsv" "$matrix"
    stage bh-adjust ''
    into "$work/groups.tsv"
fi

saving=(--save "$work/null.tsv")
if [[ ${extra[null-grid]-} == *" --load"* ]] || is_input "$out/null.tsv"; then saving=(); fi
stage null-grid "$drawing" --matrix "$matrix" "${saving[@]}" "$tmp/pc1.tsv"
stage bh-adjust ''
stage set-collapse '' --genes "$work/genes.tsv"
into "$work/scores.tsv"

if ! given no-report; then
    stage gsa-report 'sets samples by ignore-case' --matrix "$matrix" "$work"
    into "$work/report.html"
fi
finish

#!/usr/bin/env bash
source tools/pipeline.sh # make puts its text here

name=roma
usage="Usage: roma [options] --matrix FILE --sets GMT --out DIR

Run ROMA from a matrix of log-scale values to set scores, p-values, activities,
group tests and a report."
example="  roma --matrix expr.tsv --sets hallmark.gmt --out results \\
      --samples samples.tsv --by treatment --with 'bh-adjust --method by'"

define matrix FILE 'genes by samples, dense or sparse (required)'
define sets GMT 'the gene sets (required)'
define out DIR 'the folder for the results (required)'
define samples FILE 'a sample sheet, for --by and --within'
define by COLUMN 'test the activities against its column of groups, or of numbers for a trend'
define contrast B,A... 'test group B minus group A; may be repeated'
define adjust A,B 'allow for these columns: batches, pairs or covariates'
define test 'moderated|welch|ks|wilcoxon' 'the test of the groups (default: moderated)'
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
define draws N 'use exactly N random sets of each size (default: as null-grid decides)'
define min-p P 'estimate small p-values down to P (default: 1e-6, unless --draws is given)'
define match 'none|mean|variance' "draw random genes that are like the set's own in this" \
    '(default: none)'
define allow-counts '' 'go on although the values look like raw counts'
read_options "$@"

require matrix sets out
only_with samples by within contrast adjust test
only_with by contrast adjust test
given within || only_with by samples
centring=${option[center-by]-}${option[within]-}

tools=(${option[impute]:+mat-impute} ${centring:+mat-center} pc1-score null-grid bh-adjust
    set-collapse ${option[by]:+mat-compare})
given no-report || tools+=(gsa-report)
start "${tools[@]}"
spool matrix sets samples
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

stage pc1-score 'sets center z-max backing min max ignore-case allow-counts' \
    --level "$work/level.tsv" --activity "$work/activity.tsv" --save-fit "$work/fit.tsv" \
    --genes "$work/genes.tsv" --dropped "$work/dropped.tsv" "$matrix"
saving=(--save "$work/null.tsv")
[[ ${extra[null-grid]-} != *" --load"* ]] || saving=()
stage null-grid 'sets draws min-p match seed' --matrix "$matrix" "${saving[@]}"
stage bh-adjust ''
stage set-collapse '' --genes "$work/genes.tsv"
into "$work/scores.tsv"

if given by; then
    stage mat-compare 'samples by contrast adjust test' "$work/activity.tsv"
    stage bh-adjust ''
    into "$work/groups.tsv"
fi

if ! given no-report; then
    stage gsa-report "sets ${option[by]:+samples by} ignore-case" --matrix "$matrix" "$work"
    into "$work/report.html"
fi
finish

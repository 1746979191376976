#!/usr/bin/env bash
source tools/pipeline.sh # make puts its text here

name=md-gsa
usage="Usage: md-gsa [options] --matrix FILE --samples FILE --by COLUMN --sets GMT --out DIR
       md-gsa [options] --ranks FILE --sets GMT --out DIR

Run MD-GSA from matrices and sample sheets, or from gene rankings, to the
pattern of each gene set and a report."
example="  md-gsa --matrix expr.tsv --samples samples.tsv --by hours \\
      --contrast T24,T0 --contrast T72,T0 --sets go.gmt --out results
  md-gsa --ranks ranks.tsv --sets go.gmt --out results"

define sets GMT... 'the gene sets; may be repeated (required)'
define out DIR 'the folder for the results (required)'
define matrix FILE... 'genes by samples; give this and the next six once, or once for each' \
    'measurement'
define samples FILE... 'the sample sheet'
define by COLUMN... 'its column of groups, or of numbers for a trend; A:B crosses two'
define contrast B,A... 'test group B minus group A, or arithmetic on groups'
define adjust A,B... 'allow for these columns: batches, pairs or covariates'
define within COLUMN... 'compare only within the batches or donors of this column'
define unit COLUMN... 'the independent replicate, such as the donor of cells; or none'
define each '' 'test each group against the rest'
define factors A,B 'take the numbers in these columns as names of groups'
define numeric A,B 'take the numbers in these columns as quantities'
define allow-counts '' 'go on although the values do not look like logs, or a sample broken'
define permute N 'take p-values from this many shuffles of the labels, not from the noise; 0 takes' \
    'genes as independent'
define ranks FILE "a table of genes with a column for each measurement; with --matrix, another" \
    "program's statistics for its contrasts"
define columns X,Y 'the measurements to use; without --ranks, their names'
define covariates A,B 'adjust for these columns of the ranks'
define correlation R "with se_ columns alone, the correlation of members' noise; 0 takes genes as" \
    'independent (default: 0.1)'
define transform 'rank|standard|none' 'turn each column into normal scores or z-scores (default:' \
    'rank)'
define test 'lr|wald|quasi' 'likelihood ratio, Wald, or Wald with Pearson dispersion (default: lr)'
define quadratic '' "adjust for each measurement's square"
define min N 'drop sets with fewer genes (default: 10)'
define max N 'drop sets with more genes (default: 500)'
define alpha LEVEL 'a coefficient counts when its q is below this (default: 0.05)'
read_options "$@"

DESIGN=(matrix samples by adjust within unit)
names=() allowance=()

# Sets $runs, the number of runs of mat-compare. One serves all the contrasts of one design.
count_runs() {
    local key most=0
    for key in "${DESIGN[@]}" contrast; do
        ((${times[$key]-0} <= most)) || most=${times[$key]} telling=$key
    done
    runs=1
    for key in "${DESIGN[@]}" contrast; do
        ((${times[$key]-0} <= 1 || ${times[$key]-0} == most)) ||
            fail_usage "--$key is given ${times[$key]} times and --$telling $most; give it once, or as often"
        [[ $key == contrast ]] || ((${times[$key]-0} <= 1)) || runs=$most
    done
    ((${times[contrast]-0} < most)) || telling=contrast
    if ((${#names[@]})) || [[ ${option[permute]-0} != 0 ]]; then
        ! given each || fail_usage "--each goes with neither --permute nor --columns; name each --contrast"
        runs=$most
    fi
    ((${#names[@]} == 0 || ${#names[@]} == runs)) ||
        fail_usage "give $runs different names with --columns, one for each measurement"
}

# Without --columns, a measurement is named after what tells it from the others, and after both
# sides of its contrast unless the user has stated them. rank-join puts those in place of the %.
name_run() {
    label=${names[$1]-%}
    ((${#names[@]} == 0 && runs > 1)) && [[ $telling != contrast ]] || return 0
    label=${option[$telling,$1]}
    [[ $telling != matrix && $telling != samples ]] || { label=${label##*/} && label=${label%%.*}; }
    label=${label//[,=:]/_}
    [[ $label == [!-]* && " ${tables[*]}" != *" $label"[=_]* ]] ||
        fail_usage "give $runs different names with --columns, one for each measurement"
    if given each || ! given contrast; then label+=_%; fi
}

rank_genes() {
    local i passed matrix label tables=() noise=()
    for ((i = 0; i < runs; i++)); do
        passed="${DESIGN[*]/%/,$i} contrast each factors numeric allow-counts"
        passed=${passed#* } matrix=${option[matrix,$i]-${option[matrix]}}
        ((runs == 1)) || passed=${passed/contrast/contrast,$i}
        given permute || noise=(--skip-constant --noise "$tmp/noise$((i + 1)).bin")
        allowance+=("${noise[@]:1}")
        name_run "$i"
        tables+=("$label=$tmp/tests$((i + 1)).tsv")
        stage mat-compare "$passed" --signed "${noise[@]}" "$matrix"
        into "$tmp/tests$((i + 1)).tsv"
        [[ ${option[permute]-0} != 0 ]] || continue
        stage mat-compare "$passed seed" --signed --permute "${option[permute]}" "$matrix"
        into "$tmp/shuffled$((i + 1)).tsv"
        allowance+=(--permuted "$tmp/shuffled$((i + 1)).tsv")
    done
    [[ ${option[permute]-} != 0 ]] || given correlation || allowance=(--correlation 0)
    given ranks && return
    stage rank-join ignore-case "${tables[@]}"
    into "$work/ranks.tsv"
    set_option ranks "$work/ranks.tsv"
}

require sets out
only_with matrix "${DESIGN[@]:1}" contrast each factors numeric allow-counts permute
only_with ranks covariates
tools=(logit-gsa bh-adjust pattern-call set-collapse)
if given matrix; then
    require samples by
    if given ranks; then
        ! given permute || fail_usage "--permute cannot shuffle --ranks; leave one of them out"
    elif given columns; then
        IFS=, read -r -a names <<<"${option[columns]}"
    fi
    count_runs
    tools+=(mat-compare rank-join)
else
    given ranks || fail_usage "--matrix or --ranks is required; see '$name --help'"
fi
given no-report || tools+=(gsa-report)
start "${tools[@]}"
spool ranks sets matrix samples
record_file ranks sets
one_design= # whose samples the report can draw
if ((${times[matrix]-0} * ${times[samples]-0} * ${times[by]-0} == 1)); then
    one_design='matrix samples by'
    record_file matrix samples
fi
given matrix && rank_genes

stage logit-gsa 'sets columns covariates correlation transform test quadratic min max ignore-case' \
    "${allowance[@]}" --dropped "$work/dropped.tsv" "${option[ranks]}"
stage bh-adjust ''
stage pattern-call alpha --new
stage set-collapse 'sets ignore-case' --universe "${option[ranks]}"
into "$work/patterns.tsv"

if ! given no-report; then
    stage gsa-report "sets ranks transform ignore-case $one_design" "$work"
    into "$work/report.html"
fi
finish

#!/usr/bin/env bash
source tools/pipeline.sh # make puts its text here

name=md-gsa
usage="Usage: md-gsa [options] --ranks FILE --sets GMT --out DIR

Run MD-GSA from gene rankings, or from matrices and sample sheets, to the
pattern of each gene set and a report."
example="  md-gsa --ranks ranks.tsv --sets go.gmt --out results
  md-gsa --matrix expr.tsv --samples samples.tsv --by hours \\
      --contrast T24,T0 --contrast T72,T0 --sets go.gmt --out results"

define ranks FILE 'a table of genes with a column for each measurement'
define sets GMT 'the gene sets (required)'
define out DIR 'the folder for the results (required)'
define columns X,Y 'the measurements to use; with --matrix, their names'
define covariates A,B 'adjust for these columns of the ranks'
define matrix FILE... 'genes by samples, in place of --ranks; give this and the next four once,' \
    'or once for each measurement'
define samples FILE... 'the sample sheet'
define by COLUMN... 'its column of groups, or of numbers for a trend'
define contrast B,A... 'test group B minus group A'
define adjust A,B... 'allow for these columns: batches, pairs or covariates'
define permute N 'with --matrix, take p-values from this many shuffles of the labels; 0 for none' \
    '(default: 1000)'
define transform 'rank|standard|none' 'turn each column into normal scores or z-scores (default:' \
    'rank)'
define test 'lr|wald|quasi' 'likelihood ratio, Wald, or Wald with Pearson dispersion (default: lr)'
define quadratic '' "adjust for each measurement's square"
define min N 'drop sets with fewer genes (default: 10)'
define max N 'drop sets with more genes (default: 500)'
define alpha LEVEL 'a coefficient counts when its q is below this (default: 0.05)'
read_options "$@"

PER_MEASUREMENT=(matrix samples by contrast adjust)
names=() permuted=()

# Without --columns, each measurement is named after the option that tells it from the others.
name_measurements() {
    local count=0 key telling label i
    for key in adjust samples matrix by contrast; do
        ((${times[$key]-0} < count)) || count=${times[$key]-0} telling=$key
    done
    for key in "${PER_MEASUREMENT[@]}"; do
        ((${times[$key]-0} <= 1 || ${times[$key]-0} == count)) ||
            fail_usage "--$key is given ${times[$key]} times and --$telling $count; give it once, or as often"
    done
    for ((i = 0; i < count; i++)); do
        label=${option[$telling,$i]}
        case $telling in
        matrix | samples) label=${label##*/} && label=${label%%.*} ;;
        contrast) label=${label//,/_vs_} ;;
        esac
        label=${label//[,=:]/_}
        given contrast || { [[ $telling == by ]] && label=% || label+=_%; }
        given columns || [[ $label != [!-]* || " ${names[*]} " == *" $label "* && $label != % ]] || names+=("$label")
    done
    ((${#names[@]} == count)) ||
        fail_usage "give $count different names with --columns, one for each measurement"
}

rank_genes() {
    local i passed matrix tables=()
    for i in "${!names[@]}"; do
        passed="samples,$i by,$i contrast,$i adjust,$i"
        matrix=${option[matrix,$i]-${option[matrix]}}
        stage mat-compare "$passed" --signed "$matrix"
        into "$tmp/tests$((i + 1)).tsv"
        tables+=("${names[i]}=$tmp/tests$((i + 1)).tsv")
        [[ ${option[permute]-} != 0 ]] || continue
        stage mat-compare "$passed seed" --signed --permute "${option[permute]-1000}" "$matrix"
        into "$tmp/shuffled$((i + 1)).tsv"
        permuted+=(--permuted "$tmp/shuffled$((i + 1)).tsv")
    done
    stage rank-join ignore-case "${tables[@]}"
    into "$work/ranks.tsv"
    set_option ranks "$work/ranks.tsv"
    [[ ${names[*]} != *%* ]] || names=()
}

# logit-gsa has chosen the measurements. k of them give k + k (k - 1) / 2 coefficients, theirs first.
read_names() {
    local header cell terms=() k=0
    IFS=$'\t' read -r -a header <"$1"
    for cell in "${header[@]}"; do [[ $cell != lor_* ]] || terms+=("${cell#lor_}"); done
    while ((k * (k + 1) / 2 < ${#terms[@]})); do k=$((k + 1)); done
    names=("${terms[@]:0:k}")
    for cell in "${names[@]}"; do
        [[ $cell != *,* ]] || fail "the measurement '$cell' has a comma in its name; rename its column"
    done
}

require sets out
only_with matrix samples by contrast adjust permute
only_with ranks covariates
given columns && IFS=, read -r -a names <<<"${option[columns]}"
tools=(logit-gsa bh-adjust pattern-call set-collapse)
if given matrix; then
    given ranks && fail_usage "give --ranks or --matrix, not both"
    require samples by
    name_measurements
    tools+=(mat-compare rank-join)
else
    require ranks
fi
given no-report || tools+=(gsa-report)
start "${tools[@]}"

# Even a dry run needs the measurements' names, which only the first fit can tell.
[[ ${names[*]-%} != *%* ]] || option[must-run]=yes
spool ranks sets matrix samples
record_file ranks sets
given matrix && rank_genes

fitting='sets covariates transform test quadratic min max ignore-case'
stage logit-gsa "$fitting columns" "${permuted[@]}" --dropped "$work/dropped.tsv" "${option[ranks]}"
stage bh-adjust ''
into "$tmp/joint.tsv"
((${#names[@]})) || read_names "$tmp/joint.tsv"
option[must-run]=

singles=()
for i in "${!names[@]}"; do
    stage logit-gsa "$fitting" --columns "${names[i]}" "${permuted[@]:2*i:2}" "${option[ranks]}"
    stage bh-adjust ''
    into "$tmp/single$((i + 1)).tsv"
    singles+=(--single "$tmp/single$((i + 1)).tsv")
done

set_option columns "${names[0]}${names[1]:+,${names[1]}}"
stage pattern-call 'columns alpha' "${singles[@]}" "$tmp/joint.tsv"
stage set-collapse 'sets ignore-case' --universe "${option[ranks]}"
into "$work/patterns.tsv"

if ! given no-report; then
    stage gsa-report 'sets ranks transform ignore-case' "$work"
    into "$work/report.html"
fi
finish

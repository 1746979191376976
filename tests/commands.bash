# shellcheck shell=bash
# A run of every command, and inputs of any size for them. For survival.bats and tests/race/run.

# @ marks the input that the tests disturb. Each filter's side file is called side.tsv.
RUNS='bh-adjust @fits.tsv
gmt-build --pairs @pairs.tsv
gmt-filter --universe matrix.tsv --max 20 --dropped side.tsv @sets.gmt
gsa-plot heatmap --activity @activity.tsv
gsa-report --sets @sets.gmt --ranks ranks.tsv md
id-map --map map.tsv --duplicates mean --dropped side.tsv @matrix.tsv
logit-gsa --sets sets.gmt --dropped side.tsv @ranks.tsv
mat-center --by both --scale rows @matrix.tsv
mat-compare --samples samples.tsv --by group @matrix.tsv
mat-import --transpose --sheet side.tsv @matrix.tsv
mat-impute --rank 2 @gaps.tsv
mat-norm --factors side.tsv @counts.tsv
md-gsa --no-report --sets sets.gmt --ranks @ranks.tsv
null-grid --matrix matrix.tsv --draws 20 --save side.tsv @scores.tsv
pattern-call @md/joint.tsv
pc1-score --sets sets.gmt --genes side.tsv @matrix.tsv
rank-join --column x,y a=ranks.tsv b=@ranks.tsv
roma --no-report --draws 20 --sets sets.gmt --matrix @matrix.tsv
set-collapse --sets sets.gmt @md/joint.tsv
set-compare --sets sets.gmt --samples samples.tsv --by group --dropped side.tsv @matrix.tsv
shard-merge @shard.tsv'

# make_inputs GENES SAMPLES SETS writes them in the current folder.
make_inputs() {
    awk -v genes="$1" -v samples="$2" -v sets="$3" -f "$ROOT/tests/inputs.awk"
    pc1-score -q --sets sets.gmt --activity activity.tsv matrix.tsv >scores.tsv
    logit-gsa -q --sets sets.gmt ranks.tsv >fits.tsv
    logit-gsa -q --sets sets.gmt --shard 1/1 ranks.tsv >shard.tsv
    mkdir md
    bh-adjust -q fits.tsv | tee md/joint.tsv | pattern-call -q >md/patterns.tsv
}

# choose_run LINE sets $name, $input, and $to, the option that says where the result goes.
choose_run() {
    run_line=$1 name=${1%% *} input=${1#*@} to=--output
    input=${input%% *}
    [[ $name != roma && $name != md-gsa ]] || to=--out
}

# reading PATH sets the array $words to the chosen run, with PATH as its input.
reading() {
    read -ra words <<<"$run_line"
    words=("${words[@]/@*/"$1"}")
}

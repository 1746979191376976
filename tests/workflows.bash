# shellcheck shell=bash
# A small job for the workflows in examples/, and the results that plain pipes give for it.

# prepare_job ROOT NULL-GRID-OPTIONS writes the inputs, config.yaml and the folder wanted/.
prepare_job() {
    local null
    read -r -a null <<<"$2"
    zcat "$1/examples/data/myoblasts.tsv.gz" | cut -f 1-13 >matrix.tsv
    cp "$1/examples/data/ranks.tsv" "$1/tests/expected/methods/sets.gmt" .
    sed -e 's|data/myo.*|matrix.tsv|; s|data/go.*|sets.gmt|; s|data/||; s|shards: 4|shards: 2|' \
        -e "s|null-grid: \"|&$2|; s|pc1-score: \"|&--max 30|" "$1/examples/config.yaml" >config.yaml
    mkdir -p wanted/{roma,md-gsa}
    pc1-score -q --sets sets.gmt --max 30 --activity wanted/roma/activity.tsv \
        --genes wanted/roma/genes.tsv --dropped wanted/roma/dropped.tsv matrix.tsv |
        null-grid -q --matrix matrix.tsv --sets sets.gmt "${null[@]}" | bh-adjust -q >wanted/roma/scores.tsv
    logit-gsa -q --sets sets.gmt --dropped wanted/md-gsa/dropped.tsv ranks.tsv | bh-adjust -q |
        pattern-call -q >wanted/md-gsa/patterns.tsv
}

assert_same_results() {
    local table
    for table in roma/{scores,activity,genes,dropped} md-gsa/{patterns,dropped}; do
        cmp "wanted/$table.tsv" "$1/$table.tsv" || return
    done
}

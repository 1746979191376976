# shellcheck shell=bash
# A small job for the workflows in examples/, and the results that single runs give for it.

# prepare_job ROOT NULL-GRID-OPTIONS writes the inputs, config.yaml and the folder wanted/.
prepare_job() {
    zcat "$1/examples/data/myoblasts.tsv.gz" | cut -f 1-5,26-29,94-97 >matrix.tsv
    cp "$1"/examples/data/{ranks,samples}.tsv "$1/tests/expected/methods/sets.gmt" .
    sed -e 's|data/myo.*|matrix.tsv|; s|data/go.*|sets.gmt|; s|data/||; s|shards: 4|shards: 2|' \
        -e "s|null-grid: \"|&$2|; s|pc1-score: \"|&--max 30|" "$1/examples/config.yaml" >config.yaml
    roma -q --matrix matrix.tsv --sets sets.gmt --samples samples.tsv --by hours --contrast T24,T0 \
        --contrast T72,T0 --with 'pc1-score --max 30' --with "null-grid $2" --out wanted/roma
    md-gsa -q --ranks ranks.tsv --sets sets.gmt --out wanted/md-gsa
}

assert_same_results() {
    local table
    for table in roma/{scores,level,activity,genes,dropped,null,fit,groups} md-gsa/{patterns,dropped}; do
        cmp "wanted/$table.tsv" "$1/$table.tsv" || return
    done
    grep -q '</html>' "$1/roma/report.html" && grep -q '</html>' "$1/md-gsa/report.html"
}

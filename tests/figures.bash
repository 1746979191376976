# shellcheck shell=bash
# For the tests of gsa-plot and gsa-report.

# Small real results of both methods, in roma/ and md/ under the current folder.
make_results() {
    gzip -dc "$EXAMPLE/myoblasts.tsv.gz" | awk 'NR % 3 == 1' | cut -f 1,2-9,26-33,50-57,74-81 >matrix.tsv
    gmt-filter -q --name 'GO:000[67]' "$EXAMPLE/go-process.gmt.gz" >sets.gmt
    awk 'NR == FNR { for (i = 1; i <= NF; i++) has[$i]; nextfile } FNR == 1 || $1 in has' \
        matrix.tsv "$EXAMPLE/samples.tsv" >samples.tsv
    roma -q --matrix matrix.tsv --sets sets.gmt --max 40 --draws 200 --samples samples.tsv \
        --by hours --out roma
    md-gsa -q --ranks "$EXAMPLE/ranks.tsv" --sets sets.gmt --out md
}

HOSTILE='</pre></svg><script>alert(1)</script><img src=x onerror=alert(2)>&amp;"%s%n]]>'

# The same results in hostile/ and hostile-md/, from inputs whose every name ends in markup, bytes
# that are not UTF-8 and a control character; and every other set's name is very long.
make_hostile_results() {
    local mark
    mark=$HOSTILE$(printf '\xff\xc0\xaf\xed\xa0\x80\x0b\xe7\xb4\xb0\xe8')
    rename() {
        LC_ALL=C mark=$mark awk -F'\t' -v OFS='\t' "function mark(i) { \$i = \$i ENVIRON[\"mark\"] } $1 1" "$2"
    }
    rename 'NR == 1 { for (i = 2; i <= NF; i++) mark(i) } NR > 1 { mark(1) }' matrix.tsv >hostile.tsv
    rename 'NR > 1 { mark(1); mark(2) }' samples.tsv >hostile-samples.tsv
    rename 'NR == 1 { mark(2) } NR > 1 { mark(1) }' "$EXAMPLE/ranks.tsv" >hostile-ranks.tsv
    # shellcheck disable=SC2016
    rename '{ for (i = 1; i <= NF; i++) mark(i); if (NR % 2) $1 = $1 $2 $2 $2 }' \
        <(head -n 40 sets.gmt) >hostile.gmt
    roma -q --matrix hostile.tsv --sets hostile.gmt --max 30 --draws 100 \
        --samples hostile-samples.tsv --by hours --out hostile
    md-gsa -q --ranks hostile-ranks.tsv --sets hostile.gmt --out hostile-md
}

setup_file() {
    cd "$BATS_FILE_TMPDIR" || return
    make_results
    make_hostile_results
}

setup() {
    cd "$BATS_TEST_TMPDIR" && ln -s "$BATS_FILE_TMPDIR"/* .
}

# The strings of an SVG's <text> elements, a line each.
texts_of() {
    xmllint --xpath '//*[local-name()="text"]/text()' "$1"
}

# in_browser PAGE SCRIPT [STEP...] runs tests/browser/SCRIPT.js at the page's end, and prints all that
# the console gets until "done": the script's answers, and any error or blocked request.
in_browser() {
    local line log flags=(--headless --disable-gpu --disable-quic --no-first-run --disable-sync
        --disable-background-networking --disable-component-update --enable-logging=stderr
        --window-size="${WINDOW-1200},900" --user-data-dir="$(mktemp -d -p "$BATS_TEST_TMPDIR")")
    ((EUID != 0)) || flags+=(--no-sandbox)
    {
        cat "$1" && echo '<script>const STEPS = [' && printf '"%s",' "${@:3}" && echo '];'
        cat "$ROOT/tests/browser/$2.js" && echo '</script>'
    } >"$BATS_TEST_TMPDIR/visit.html"
    exec {log}< <(exec timeout 60 chromium "${flags[@]}" "file://$BATS_TEST_TMPDIR/visit.html" 2>&1 3>&-)
    while IFS= read -r line <&"$log"; do
        [[ $line =~ :CONSOLE[^\ ]*\ \"(.*)\",\ source: ]] || continue
        [[ ${BASH_REMATCH[1]} != "done" ]] || break
        printf '%s\n' "${BASH_REMATCH[1]}"
    done
    kill $! && cat <&"$log" >/dev/null
}

needs_browser() {
    skip_under_sanitizer
    command -v chromium >/dev/null || skip "no chromium on PATH"
}

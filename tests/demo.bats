#!/usr/bin/env bats
load helpers

# Myoblasts leave the cell cycle and become muscle (Trapnell et al. 2014).
@test "the demo finds the cell cycle and muscle, and ends with its two reports" {
    skip_under_sanitizer
    try "$ROOT/examples/demo"
    assert_equal "$status" 0
    assert_equal "$stderr" ""
    assert_has "${output%MD-GSA*}" muscle chrom
    assert_has "${output#*MD-GSA}" q3
    assert_equal "$(tail -2 <<<"$output" | xargs)" \
        "gsatools-demo/roma/report.html gsatools-demo/md-gsa/report.html"
    [[ -s gsatools-demo/roma/report.html && -s gsatools-demo/md-gsa/report.html ]]
}

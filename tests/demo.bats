#!/usr/bin/env bats
load helpers

# Myoblasts leave the cell cycle and become muscle (Trapnell et al. 2014).
@test "the demo finds the cell cycle and muscle, and ends with its two reports" {
    skip_under_sanitizer
    try "$ROOT/examples/demo"
    assert_equal "$status" 0
    assert_equal "$stderr" ""
    assert_has "${output%MD-GSA*}" muscle "nuclear division"
    assert_equal "$(grep -cE '^( +-?[0-9.e-]+){2} +(q[1-4][if]|[xy][hl]|b13|b24) +[[:alpha:]]' <<<"$output")" 8
    assert_equal "$(tail -2 <<<"$output" | xargs)" \
        "gsatools-demo/roma/report.html gsatools-demo/md-gsa/report.html"
    [[ -s gsatools-demo/roma/report.html && -s gsatools-demo/md-gsa/report.html ]]
}

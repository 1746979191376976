# shellcheck shell=bash
# Loaded by every test file. Each test runs in its own empty folder with the commands on PATH.
bats_require_minimum_version 1.5.0

ROOT=$(cd "$BATS_TEST_DIRNAME/.." && pwd)
EXAMPLE=$ROOT/examples/data
EXPECTED=$ROOT/tests/expected
BIN=${GSATOOLS_BUILD:-$ROOT/build}/bin
PATH=$BIN:$PATH

setup() {
    cd "$BATS_TEST_TMPDIR" || return
}

# Prints its arguments as lines, with a tab for each space and a space for each ~.
tsv() {
    printf '%s\n' "$@" | tr ' ~' '\t '
}

# Runs a command, and keeps $output, $stderr and $status apart.
try() {
    run --separate-stderr "$@"
}

assert_equal() {
    [[ $1 == "$2" ]] || { printf 'expected:\n%s\ngot:\n%s\n' "$2" "$1" && return 1; }
}

# assert_has TEXT PART...
assert_has() {
    local part
    for part in "${@:2}"; do
        [[ $1 == *"$part"* ]] || { printf 'missing: %s\nin: %s\n' "$part" "$1" && return 1; }
    done
}

# After `try`: success, and exactly these lines, written as for `tsv`.
assert_prints() {
    assert_equal "$status" 0
    assert_equal "$output" "$(tsv "$@")"
}

# After `try`: assert_fails STATUS PART... wants no output, and one line of error with each part.
assert_fails() {
    assert_equal "$status" "$1"
    assert_equal "$output" ""
    assert_equal "${#stderr_lines[@]}" 1
    assert_has "$stderr" "${@:2}"
}

# assert_close GOT WANTED TOLERANCE [relative] compares the columns and rows that WANTED has, by name.
# The tolerance is absolute for values below 1 and relative above, unless `relative` is given.
assert_close() {
    awk -F'\t' -v tolerance="$3" -v relative="${4:+1}" -f "$ROOT/tests/close.awk" "$1" "$2"
}

# column_of NAME [FILE] prints that column without its header.
column_of() {
    awk -F'\t' -v name="$1" '
        NR == 1 { for (i = 1; i <= NF; i++) if ($i == name) at = i; if (!at) exit 1; next }
        { print $at }' "${2:--}"
}

is_sanitized() {
    [[ $BIN == */sanitize/* ]]
}

# ASan reserves terabytes of address space, which rules out `ulimit -v`.
skip_under_sanitizer() {
    ! is_sanitized || skip "not under a sanitizer"
}

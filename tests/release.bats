#!/usr/bin/env bats
load helpers

@test "the changelog, the citation and both packages name the version" {
    cd "$ROOT"
    assert_equal "$(sed -n 's/^## //p' CHANGELOG.md | head -n 1)" "$(<VERSION)"
    assert_equal "$(sed -n 's/^version: //p' CITATION.cff)" "$(<VERSION)"
    assert_equal "$(sed -n 's/^  version: //p' packaging/conda/recipe.yaml)" "$(<VERSION)"
    assert_has "$(head -n 1 packaging/debian/changelog)" "($(<VERSION)-"
}

@test "make deps installs the tests' packages, but not for the demo alone" {
    installs() { MAKEFLAGS='' make -n -C "$ROOT" BUILD="$PWD" "$@" | grep install-packages; }
    [[ $(installs deps demo) != *test* ]]
    assert_has "$(installs deps)" deps/build deps/test
    assert_has "$(installs deps test)" deps/build deps/test
}

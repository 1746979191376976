# make              build every command into build/bin
# make deps         install the Debian or Ubuntu packages that are missing; with only all, demo or
#                   install after it, none that just the tests need
# make demo         run both methods on the example data
# make test         run the tests; `make sanitize` runs them under ASan and UBSan
# make lint         check format, warnings, scripts and the manual; `make format` mends the format
# make manual       rewrite the manual's OPTIONS and the completions from --help
# make install      honours PREFIX and DESTDIR; docs/install.md lists the other variables
# make dist, deb    pack the last commit as a tarball, or as a Debian package

VERSION := $(shell cat VERSION)
PREFIX ?= /usr/local
ZSH_COMPLETIONS ?= $(PREFIX)/share/zsh/site-functions
# Not from the environment, where conda's compilers put a platform name in BUILD.
BUILD = build
CFLAGS ?= -O3 -g
OPENMP ?= -fopenmp
BLAS_LIBS ?= -lblas
PKG_CONFIG ?= pkg-config
JOBS ?= $(shell nproc)

# All cores, unless the user or a calling make has chosen.
ifeq ($(filter -j%,$(MAKEFLAGS) $(shell printenv MAKEFLAGS))$(filter-out 0,$(MAKELEVEL)),)
MAKEFLAGS += -j$(JOBS)
endif

# `make deps demo` must finish installing before it compiles, so each goal gets a make of its own.
ifneq ($(and $(filter deps clean,$(MAKECMDGOALS)),$(word 2,$(MAKECMDGOALS))),)
.NOTPARALLEL:
.PHONY: $(MAKECMDGOALS)
$(MAKECMDGOALS):
	@$(MAKE) --no-print-directory $@ \
	    $(if $(filter-out deps clean all demo install,$(MAKECMDGOALS)),,TEST_PACKAGES=)
else

# Clang would warn, as C++ must, of an enum's constant in arithmetic with a double.
WARNINGS = -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wformat=2 -Wstrict-prototypes \
    -Wmissing-prototypes -Wvla -Wno-missing-field-initializers -Wno-enum-float-conversion \
    $(if $(OPENMP),,-Wno-unknown-pragmas)
SOURCE_FLAGS = -std=c23 -D_GNU_SOURCE -DGSATOOLS_VERSION='"$(VERSION)"' -Ilib $(CPPFLAGS)
# These three let loops vectorise. -ffast-math would also break NaN as the missing value.
MATH_FLAGS = -fno-math-errno -fno-trapping-math -ffp-contract=fast
COMPILE = $(CC) $(SOURCE_FLAGS) $(WARNINGS) $(MATH_FLAGS) $(OPENMP) -fopenmp-simd $(CFLAGS)
# GSL comes first and without -lgslcblas, or CBLAS calls would bind to its slow copy.
LIBS = -Wl,--as-needed -lgsl $(BLAS_LIBS) -lz -ldl -lm $(LDLIBS)

LIBRARY = $(BUILD)/libgsatools.a
LIBRARY_OBJECTS = $(patsubst %.c,$(BUILD)/obj/%.o,$(wildcard lib/*/*.c))
PROGRAMS = $(patsubst tools/%.c,$(BUILD)/bin/%,$(wildcard tools/*.c))
SCRIPTS = $(patsubst tools/%.bash,$(BUILD)/bin/%,$(wildcard tools/*.bash))
UNIT_TESTS = $(patsubst tests/unit/%.c,$(BUILD)/unit/%,$(wildcard tests/unit/*.c))
COMMANDS = $(notdir $(PROGRAMS) $(SCRIPTS))

.PHONY: all compiler deps demo test unit sanitize manual install uninstall clean
.SECONDARY:
.DELETE_ON_ERROR:

all: $(PROGRAMS) $(SCRIPTS)

# An older compiler would fail too, but less clearly.
compiler:
	@printf '#if __GNUC__ < 16 && __clang_major__ < 22\n#error "%s"\n#endif\n' \
	    'gsatools needs GCC 16 or Clang 22; name one with CC=' | $(CC) -E - >/dev/null

$(BUILD)/obj/%.o: %.c VERSION | compiler
	@mkdir -p $(@D)
	$(COMPILE) -MMD -MP -c -o $@ $<

$(LIBRARY): $(LIBRARY_OBJECTS)
	rm -f $@
	$(AR) rcs $@ $^

$(PROGRAMS): $(BUILD)/bin/%: $(BUILD)/obj/tools/%.o $(LIBRARY)
	@mkdir -p $(@D)
	$(CC) $(OPENMP) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(LIBS)

$(UNIT_TESTS): $(BUILD)/unit/%: $(BUILD)/obj/tests/unit/%.o $(LIBRARY)
	@mkdir -p $(@D)
	$(CC) $(OPENMP) $(CFLAGS) $(LDFLAGS) -o $@ $^ -lcmocka $(LIBS)

TEST_PACKAGES = packaging/deps/test*.txt
deps:
	packaging/install-packages packaging/deps/build*.txt $(TEST_PACKAGES)

demo: all
	PATH="$(abspath $(BUILD))/bin:$$PATH" examples/demo $(BUILD)/demo

unit: $(UNIT_TESTS)
	@for test in $^; do $$test || exit; done

# TESTS narrows a run: make test TESTS=tests/bh-adjust.bats
TESTS ?= $(wildcard tests/*.bats)
test: unit $(TESTS:%=run/%)

# Files run side by side, so each prints its results when it has ended.
run/%.bats: all
	@results=$$(GSATOOLS_BUILD="$(abspath $(BUILD))" bats --print-output-on-failure $*.bats 2>&1); \
	    status=$$?; printf '# %s\n%s\n' $*.bats "$$results"; exit $$status

# SANITIZED=all only builds.
SANITIZED ?= test
sanitize:
	$(MAKE) $(SANITIZED) BUILD=$(BUILD)/sanitize \
	    CFLAGS='-O1 -g -fsanitize=address,undefined -fno-sanitize-recover=all'

manual: all
	for command in $(COMMANDS); do man/update $(BUILD)/bin/$$command . || exit; done

SHARE = $(DESTDIR)$(PREFIX)/share
DOC = $(SHARE)/doc/gsatools
install: all
	install -d "$(DESTDIR)$(PREFIX)/bin" "$(SHARE)/man/man1" "$(SHARE)/man/man7" \
	    "$(SHARE)/bash-completion/completions" "$(DESTDIR)$(ZSH_COMPLETIONS)" \
	    "$(SHARE)/fish/vendor_completions.d" "$(DOC)/docs/figures" "$(DOC)/examples/data" \
	    "$(DOC)/examples/slurm"
	install $(PROGRAMS) $(SCRIPTS) "$(DESTDIR)$(PREFIX)/bin"
	install -m 644 man/*.1 "$(SHARE)/man/man1"
	install -m 644 man/*.7 "$(SHARE)/man/man7"
	install -m 644 completions/bash/* "$(SHARE)/bash-completion/completions"
	install -m 644 completions/zsh/* "$(DESTDIR)$(ZSH_COMPLETIONS)"
	install -m 644 completions/fish/* "$(SHARE)/fish/vendor_completions.d"
	for file in README.md CHANGELOG.md CITATION.cff docs/*.md docs/figures/*.svg \
	    examples/* examples/data/* examples/slurm/*; do \
	    if [ -x $$file ]; then mode=755; else mode=644; fi; \
	    [ -d $$file ] || install -m $$mode $$file "$(DOC)/$$file" || exit; \
	done

uninstall:
	for command in $(COMMANDS); do \
	    rm -f "$(DESTDIR)$(PREFIX)/bin/$$command" "$(SHARE)/man/man1/$$command.1" \
	        "$(SHARE)/bash-completion/completions/$$command" \
	        "$(DESTDIR)$(ZSH_COMPLETIONS)/_$$command" \
	        "$(SHARE)/fish/vendor_completions.d/$$command.fish"; \
	done
	rm -rf "$(SHARE)/man/man7/gsatools.7" "$(DOC)"

clean:
	rm -rf $(BUILD)

# Rules that belong to one folder live there.
-include $(wildcard tools/*.mk lib/*/*.mk tests/*.mk tests/*/*.mk bench/*.mk packaging/*.mk .ci/*.mk)
-include $(wildcard $(BUILD)/obj/*/*.d $(BUILD)/obj/*/*/*.d)
endif

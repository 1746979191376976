# make check-install [CHECKS='deb aarch64'] installs and runs the last commit in every supported way.
DIST = gsatools-$(VERSION)
.PHONY: dist deb check-install

dist:
	@mkdir -p $(BUILD)
	git archive --prefix=$(DIST)/ --output=$(BUILD)/$(DIST).tar.gz HEAD

deb: dist
	packaging/make-deb $(BUILD)/$(DIST).tar.gz $(BUILD)

check-install: dist
	packaging/install-packages packaging/deps/build*.txt packaging/deps/test.txt \
	    packaging/deps/test-sparse.txt packaging/deps/clang.txt packaging/deps/packaging.txt
	MAKEFLAGS= MAKELEVEL= packaging/check $(BUILD)/$(DIST).tar.gz $(CHECKS)

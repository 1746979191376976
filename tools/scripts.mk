# Each script becomes one file, with its shared code and the version in it.
$(SCRIPTS): $(BUILD)/bin/%: tools/%.bash tools/pipeline.sh VERSION
	@mkdir -p $(@D)
	sed -e '\|^source tools/pipeline.sh|{' -e 'r tools/pipeline.sh' -e d -e '}' $< | \
	    sed 's/@VERSION@/$(VERSION)/' >$@
	chmod +x $@

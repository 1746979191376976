# The report's style sheet and script become C strings, by way of od, so that nothing built for the
# target has to run.
$(BUILD)/obj/lib/view/report-%.c: lib/view/report.%
	@mkdir -p $(@D)
	{ echo 'const unsigned char report_$*[] = {'; \
	    od -An -v -tu1 $< | sed 's/[0-9][0-9]*/&,/g'; echo '0};'; } > $@

REPORT_ASSETS = $(BUILD)/obj/lib/view/report-css.o $(BUILD)/obj/lib/view/report-js.o
$(REPORT_ASSETS): %.o: %.c
	$(COMPILE) -c -o $@ $<

$(LIBRARY): $(REPORT_ASSETS)

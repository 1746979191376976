# The report's style sheet and script become C strings, by way of od, so that nothing built for the
# target has to run.
REPORT_SCRIPT = lib/view/report-data.js lib/view/report-table.js lib/view/report-set.js
$(BUILD)/obj/lib/view/report-css.c: lib/view/report.css
$(BUILD)/obj/lib/view/report-js.c: $(REPORT_SCRIPT)

REPORT_ASSETS = $(BUILD)/obj/lib/view/report-css.o $(BUILD)/obj/lib/view/report-js.o
$(REPORT_ASSETS:.o=.c): $(BUILD)/obj/lib/view/report-%.c:
	@mkdir -p $(@D)
	{ echo 'const unsigned char report_$*[] = {'; \
	    cat $^ | od -An -v -tu1 | sed 's/[0-9][0-9]*/&,/g'; echo '0};'; } > $@

$(REPORT_ASSETS): %.o: %.c
	$(COMPILE) -c -o $@ $<

$(LIBRARY): $(REPORT_ASSETS)

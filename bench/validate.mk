# make validate                      rerun the evidence of docs/validation.md, and redraw its plots
# make validate STUDIES=roma-tails   only these; see bench/validate.py --help
.PHONY: validate

validate: all
	bench/validate.py --build $(BUILD) $(VALIDATE) $(STUDIES)

.PHONY: validate-deps
validate-deps:
	packaging/install-packages packaging/deps/bench.txt packaging/deps/validate.txt

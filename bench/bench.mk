# make bench                          time every case beside its baseline; see bench/run.py --help
# make bench CASES='roma-* md-gsa'    only these, by name or pattern
# make bench BENCH=--quick            pass options: --quick, --ours, --list, --inputs DIR, ...
.PHONY: bench bench-deps

bench: all
	bench/run.py --build $(BUILD) $(BENCH) $(foreach pattern,$(CASES),'$(pattern)')

bench-deps:
	packaging/install-packages packaging/deps/bench.txt

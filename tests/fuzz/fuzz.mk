# make fuzz [FUZZ='gmt obo'] [FUZZ_SECONDS=300] runs libFuzzer, with ASan and UBSan, on each parser.
FUZZ_SECONDS ?= 300
FUZZ_FLAGS = -O1 -g -fsanitize=fuzzer-no-link,address,undefined -fno-sanitize-recover=all \
    -fsanitize=float-cast-overflow -Wno-pass-failed -DNO_VECTOR_CLONES \
    -DREAD_BYTES=1024 -DARENA_CHUNK_BYTES=1
FUZZ_WRAPPED = _exit malloc calloc realloc aligned_alloc free fopen fmemopen fclose rename inflateInit2_
FUZZ_TOOLS = $(patsubst tools/%.c,$(BUILD)/obj/tools/%.callable.o,$(wildcard tools/*.c))

.PHONY: fuzz fuzz-build
fuzz: all fuzz-build
	tests/fuzz/run $(BUILD)/fuzz $(FUZZ_SECONDS) $(FUZZ)

# With the shared HDF5, whose own allocations the wrappers then do not see.
fuzz-build:
	packaging/install-packages packaging/deps/clang.txt
	$(MAKE) BUILD=$(BUILD)/fuzz CC=clang-22 OPENMP= CFLAGS='$(FUZZ_FLAGS)' \
	    HDF5_LIBS='$(call hdf5_config,--libs)' $(BUILD)/fuzz/fuzz-tools $(BUILD)/fuzz/fuzz-numbers

# A tool's main() takes the tool's name, by which the harness finds it.
$(BUILD)/obj/tools/%.callable.o: $(BUILD)/obj/tools/%.o
	objcopy --redefine-sym main=$* $< $@

$(BUILD)/obj/tests/fuzz/experiment.o $(BUILD)/tidy/tests/fuzz/experiment.ok: \
    private SOURCE_FLAGS += $(HDF5_FLAGS)

$(BUILD)/fuzz-tools: $(addprefix $(BUILD)/obj/tests/fuzz/,tools.o experiment.o) $(FUZZ_TOOLS) $(LIBRARY)
	$(CC) $(CFLAGS) -fsanitize=fuzzer -rdynamic $(FUZZ_WRAPPED:%=-Wl,--wrap=%) -o $@ $^ \
	    $(HDF5_LIBS) $(LIBS)

$(BUILD)/fuzz-numbers: $(BUILD)/obj/tests/fuzz/numbers.o $(LIBRARY)
	$(CC) $(CFLAGS) -fsanitize=fuzzer -o $@ $^ $(LIBS)

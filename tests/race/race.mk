# make race runs every threaded tool under ThreadSanitizer.
# Only LLVM's OpenMP runtime tells it of barriers, by way of its tool Archer.
.PHONY: race
race:
	packaging/install-packages packaging/deps/clang.txt
	$(MAKE) BUILD=$(BUILD)/race CC=clang-22 \
	    CFLAGS='-O1 -g -fsanitize=thread -Wno-pass-failed -DNO_VECTOR_CLONES'
	tests/race/run $(BUILD)/race/bin

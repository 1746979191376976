# make coverage runs the tests, lists the lines of lib/ that they miss in build/coverage/missed.txt,
# and fails if they reach less than COVERAGE_WANTED percent.
COVERAGE_WANTED = 95

# _exit() would not save the counts. Threads would fight over them.
.PHONY: coverage
coverage:
	rm -f $(BUILD)/coverage/obj/lib/*/*.gcda
	OMP_NUM_THREADS=1 $(MAKE) test BUILD=$(BUILD)/coverage CC=gcc \
	    CFLAGS='-O1 -fno-inline -g --coverage -D_exit=exit -DNO_VECTOR_CLONES'
	gcov --stdout $(BUILD)/coverage/obj/lib/*/*.gcno 2>/dev/null | \
	    awk -v wanted=$(COVERAGE_WANTED) -v missed=$(BUILD)/coverage/missed.txt \
	        -f tests/coverage/sum.awk

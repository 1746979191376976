# The fit is compiled a second time, in single precision: see stats/real.h.
FIT_SOURCES = $(patsubst %,lib/stats/%.c,fitter lanczos products secular tridiagonal)
SINGLE_OBJECTS = $(patsubst %.c,$(BUILD)/obj/%.single.o,$(FIT_SOURCES))

$(LIBRARY): $(SINGLE_OBJECTS)

$(BUILD)/obj/%.single.o: %.c | compiler
	@mkdir -p $(@D)
	$(COMPILE) -DSINGLE_PRECISION -MMD -MP -c -o $@ $<

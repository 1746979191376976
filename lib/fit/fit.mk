# Everything in this folder is compiled a second time, in single precision: see numeric/real.h.
SINGLE_OBJECTS = $(patsubst %.c,$(BUILD)/obj/%.single.o,$(wildcard lib/fit/*.c))

$(LIBRARY): $(SINGLE_OBJECTS)

$(BUILD)/obj/%.single.o: %.c
	@mkdir -p $(@D)
	$(COMPILE) -DSINGLE_PRECISION -MMD -MP -c -o $@ $<

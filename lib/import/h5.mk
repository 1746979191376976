# Only mat-import links HDF5 and liblzf, and without them that tool still reads its other formats.
# Debian's shared library brings in curl, TLS and Kerberos, which take 7 ms to load, so its static
# one is preferred. Set HDF5_LIBS to link otherwise, or to nothing to build without HDF5.
hdf5_config = $(shell $(PKG_CONFIG) --silence-errors $(1) hdf5 liblzf 2>/dev/null)
HDF5_ARCHIVE = $(wildcard $(patsubst -L%,%/libhdf5.a,$(filter %/hdf5/serial,$(call hdf5_config,--libs))))
HDF5_LIBS ?= $(if $(HDF5_ARCHIVE),$(HDF5_ARCHIVE) -lsz -llzf,$(call hdf5_config,--libs))
HDF5_CFLAGS ?= $(patsubst -I%,-isystem %,$(call hdf5_config,--cflags))
HDF5_FLAGS = $(if $(strip $(HDF5_LIBS)),-DWITH_HDF5 $(HDF5_CFLAGS))

HDF5_SOURCES = $(wildcard lib/import/h5*.c)
HDF5_TARGETS = $(HDF5_SOURCES:%.c=$(BUILD)/obj/%.o) $(HDF5_SOURCES:%.c=$(BUILD)/tidy/%.ok)
$(HDF5_TARGETS): private SOURCE_FLAGS += $(HDF5_FLAGS)
$(HDF5_TARGETS): $(BUILD)/obj/hdf5-flags
$(BUILD)/bin/mat-import: private override LDLIBS += $(HDF5_LIBS) -lz -ldl -lm

# Rewritten only when the flags change, as when HDF5 is installed after a first build.
.PHONY: hdf5-flags
$(BUILD)/obj/hdf5-flags: hdf5-flags
	@mkdir -p $(@D)
	@echo '$(HDF5_FLAGS)' | cmp -s - $@ || echo '$(HDF5_FLAGS)' >$@

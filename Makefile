# make           builds build/audit
# make demo      audits a captured cluster on a throwaway database
# make test      runs the tests; docs/testing.md has the other checks
# make install   honours PREFIX and DESTDIR; docs/install.md has the packages

VERSION = 1.0.0
BUILD ?= build

# With fat objects, neither ar nor the unit tests' links need the compiler's plugin.
LTO_FLAGS = -flto=auto -ffat-lto-objects
LTO := $(shell $(CC) $(LTO_FLAGS) -Werror -fsyntax-only -x c /dev/null 2>/dev/null && echo $(LTO_FLAGS))
CFLAGS ?= -O2 -g $(LTO)

# A distribution's flags often choose the level of _FORTIFY_SOURCE, and it cannot be set twice.
FORTIFY = $(if $(findstring _FORTIFY_SOURCE,$(CPPFLAGS) $(CFLAGS)),,-U_FORTIFY_SOURCE -D_FORTIFY_SOURCE=2)
HARDENING = $(FORTIFY) -fPIE -fstack-protector-strong -fstack-clash-protection
LINK_HARDENING = -pie -Wl,-z,relro,-z,now,-z,noexecstack
WARNINGS = -Wall -Wextra -Wshadow -Wformat=2 -Wstrict-prototypes -Wmissing-prototypes $(WERROR)

LIBRARIES = glib-2.0 libmariadb libisal libarchive jansson
PROJECT_FLAGS := -std=gnu11 -D_GNU_SOURCE -pthread -Iauditor -DAUDIT_VERSION='"$(VERSION)"' \
	-DGLIB_VERSION_MIN_REQUIRED=GLIB_VERSION_2_56 -DGLIB_VERSION_MAX_ALLOWED=GLIB_VERSION_2_56 \
	$(patsubst -I%,-isystem %,$(shell pkg-config --cflags $(LIBRARIES) 2>/dev/null))
LIBS := $(shell pkg-config --libs $(LIBRARIES) 2>/dev/null)
LINK = $(CC) $(CFLAGS) $(LINK_HARDENING) $(LDFLAGS) -o $@ $^ $(LIBS) -lcsv -lm -pthread

SOURCES := $(sort $(shell find auditor -name '*.c'))
OBJECTS := $(SOURCES:%.c=$(BUILD)/%.o)
ASSETS := $(shell find auditor $(wildcard sql) -type f ! -name '*.[ch]' ! -path 'auditor/packaging/*')

INSTALL_PACKAGES = auditor/packaging/install-packages
JOBS := $(shell nproc)
SUBMAKE = $(MAKE) --no-print-directory --silent $(if $(filter -j%,$(MAKEFLAGS)),,-j$(JOBS))

all: $(BUILD)/audit $(BUILD)/audit.1 $(BUILD)/audit.bash

$(BUILD)/audit: $(OBJECTS)
	$(LINK)

$(BUILD)/%.o: %.c Makefile
	$(if $(LIBS),,$(error libraries are missing; `make deps` installs them))
	@mkdir -p $(@D)
	$(CC) $(PROJECT_FLAGS) $(WARNINGS) $(HARDENING) $(CPPFLAGS) $(CFLAGS) -MMD -MP -c -o $@ $<

# The compiler's dependency lists leave out what .incbin reads.
$(patsubst %.c,$(BUILD)/%.o,$(shell grep -l '^EMBED' $(SOURCES))): $(ASSETS)

deps:
	@$(INSTALL_PACKAGES) build

clean:
	rm -rf $(BUILD)

.PHONY: all deps clean
.DELETE_ON_ERROR:

include auditor/packaging/packaging.mk
include tests/tests.mk
-include $(wildcard $(OBJECTS:.o=.d))

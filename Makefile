BUILD ?= build
CFLAGS ?= -O2 -g
PACKAGES = glib-2.0 libmariadb libisal libarchive jansson

PROJECT_FLAGS := -std=gnu11 -D_GNU_SOURCE -pthread -Iauditor \
	-DGLIB_VERSION_MIN_REQUIRED=GLIB_VERSION_2_56 -DGLIB_VERSION_MAX_ALLOWED=GLIB_VERSION_2_56 \
	$(patsubst -I%,-isystem %,$(shell pkg-config --cflags $(PACKAGES)))
WARNINGS = -Wall -Wextra -Wshadow -Wformat=2 -Wstrict-prototypes -Wmissing-prototypes -Werror
LIBS := $(shell pkg-config --libs $(PACKAGES)) -lcsv -lm -pthread

SOURCES := $(shell find auditor -name '*.c' | sort)
OBJECTS := $(SOURCES:%.c=$(BUILD)/%.o)
ASSETS := $(shell find sql auditor -type f ! -name '*.[ch]')
UNIT_TESTS := $(patsubst %.c,$(BUILD)/%,$(wildcard tests/unit/test_*.c))

$(BUILD)/audit: $(OBJECTS)
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(LIBS)

$(BUILD)/%.o: %.c
	@mkdir -p $(@D)
	$(CC) $(PROJECT_FLAGS) $(WARNINGS) $(CPPFLAGS) $(CFLAGS) -MMD -MP -c -o $@ $<

$(patsubst %.c,$(BUILD)/%.o,$(shell grep -l '^EMBED' $(SOURCES))): $(ASSETS)

$(BUILD)/libaudit.a: $(filter-out %/main.o,$(OBJECTS))
	rm -f $@ && $(AR) rcs $@ $^

$(UNIT_TESTS): %: %.o $(BUILD)/tests/unit/main.o $(BUILD)/libaudit.a
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(LIBS) $(shell pkg-config --libs check)

unit: $(UNIT_TESTS)
	@set -e; for test in $^; do $$test; done

.PHONY: unit
-include $(shell find $(BUILD) -name '*.d' 2>/dev/null)

# Each folder under helpers/ with a main.c becomes build/bin/aibox-FOLDER. Its helper.mk may set
# FOLDER_PACKAGES (pkg-config names). Programs named guest-* run in the guest, so they are static.

PREFIX ?= /usr/local
CFLAGS ?= -O2 -g
WARNINGS := -Wall -Wextra -Wconversion -Wshadow -Wformat=2 -Wstrict-prototypes \
	-Wmissing-prototypes -Wvla -Wwrite-strings -Wundef
# A newer compiler's new warning must not stop a user's setup; tests/run passes -Werror.
WERROR ?=
LANGUAGE := -std=c11 -D_GNU_SOURCE -Ihelpers
HARDENING := -U_FORTIFY_SOURCE -D_FORTIFY_SOURCE=2 -fstack-protector-strong \
	-fstack-clash-protection -fcf-protection -fPIE
LINK_HARDENING := -Wl,-z,relro,-z,now,-z,noexecstack,--as-needed

HELPERS := $(patsubst helpers/%/main.c,%,$(wildcard helpers/*/main.c))
PROGRAMS := $(HELPERS:%=build/bin/aibox-%)
objects = $(patsubst %.c,build/$(1)/%.o,$(wildcard helpers/$(2)/*.c))
libraries = $(if $($(1)_PACKAGES),$(shell pkg-config --libs $($(1)_PACKAGES)))

.PHONY: all install clean
.DELETE_ON_ERROR:
.SECONDARY:
.SECONDEXPANSION:

all: $$(PROGRAMS)

include $(wildcard helpers/*/helper.mk)

build/obj/%.o: %.c
	@mkdir -p $(@D)
	$(CC) $(LANGUAGE) $(WARNINGS) $(WERROR) $(HARDENING) $(CPPFLAGS) $(CFLAGS) -MMD -MP -c -o $@ $<

build/obj/common.a: $(call objects,obj,common)
	rm -f $@ && $(AR) rcs $@ $^

# Linked under another name first, since a running box may be executing the old file.
build/bin/aibox-%: $$(call objects,obj,$$*) build/obj/common.a
	@mkdir -p $(@D)
	$(CC) $(if $(filter guest-%,$*),-static-pie,-pie) $(LINK_HARDENING) $(LDFLAGS) -o $@.new $^ $(call libraries,$*)
	mv -f $@.new $@

install: all
	rm -rf "$(DESTDIR)$(PREFIX)/lib/aibox"
	install -d "$(DESTDIR)$(PREFIX)/lib/aibox" "$(DESTDIR)$(PREFIX)/bin"
	cp -R --parents aibox setup.sh lib services $(wildcard web) $(PROGRAMS) "$(DESTDIR)$(PREFIX)/lib/aibox"
	chmod -R u=rwX,go=rX "$(DESTDIR)$(PREFIX)/lib/aibox"
	ln -sfn ../lib/aibox/aibox "$(DESTDIR)$(PREFIX)/bin/aibox"

clean:
	rm -rf build

ifneq ($(filter-out all install clean,$(MAKECMDGOALS)),)
include tests/checks.mk
endif
-include $(wildcard build/*/helpers/*/*.d build/*/tests/*/*/*.d)

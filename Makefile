# Each folder under helpers/ with a main.c becomes build/bin/aibox-FOLDER. Its helper.mk may set
# FOLDER_PACKAGES (pkg-config names). Programs named guest-* run in the guest, so they are static.
# A folder with a preload.c becomes the library build/bin/aibox-FOLDER.so, with the files of
# helpers/common that FOLDER_COMMON names.

PREFIX ?= /usr/local
TARGET = $(DESTDIR)$(PREFIX)
DEB_DIR ?= build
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
PRELOADS := $(patsubst helpers/%/preload.c,%.so,$(wildcard helpers/*/preload.c))
PROGRAMS := $(addprefix build/bin/aibox-,$(HELPERS) $(PRELOADS))
objects = $(patsubst %.c,build/$(1)/%.o,$(wildcard helpers/$(2)/*.c))
libraries = $(if $($(1)_PACKAGES),$(shell pkg-config --libs $($(1)_PACKAGES)))

.PHONY: all check-prefix install uninstall deb clean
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

build/pic/%.o: %.c
	@mkdir -p $(@D)
	$(CC) $(LANGUAGE) $(WARNINGS) $(WERROR) $(HARDENING) $(CPPFLAGS) $(CFLAGS) -fPIC -MMD -MP -c -o $@ $< \
		$(if $(filter %/preload.c,$<),,-fvisibility=hidden)

$(PRELOADS:%=build/bin/aibox-%): build/bin/aibox-%.so: $$(call objects,pic,$$*) $$(addprefix build/pic/helpers/common/,$$(addsuffix .o,$$($$*_COMMON)))
	@mkdir -p $(@D)
	$(CC) -shared $(LINK_HARDENING) $(LDFLAGS) -o $@.new $^ $(call libraries,$*)
	mv -f $@.new $@

# Both targets begin by deleting lib/aibox. Some shells leave the "~" of PREFIX=~/.local as it is.
check-prefix:
	@case "$(PREFIX)" in /*) ;; *) echo 'PREFIX must be an absolute path, such as $$HOME/.local' >&2 && exit 1 ;; esac
	@[ ! -e "$(TARGET)/lib/aibox/Makefile" ] || \
		{ echo "$(TARGET)/lib/aibox is a checkout, and would be deleted: move it, or choose another PREFIX" >&2 && exit 1; }

install: check-prefix all
	rm -rf "$(TARGET)/lib/aibox"
	umask 022 && mkdir -p "$(TARGET)/lib/aibox" "$(TARGET)/bin" "$(TARGET)/share/man/man1"
	cp -R --parents aibox setup.sh lib services web $(PROGRAMS) "$(TARGET)/lib/aibox"
	chmod -R u=rwX,go=rX "$(TARGET)/lib/aibox"
	ln -sfn ../lib/aibox/aibox "$(TARGET)/bin/aibox"
	umask 022 && services/package/manual >"$(TARGET)/share/man/man1/aibox.1"
	install -D -m 644 services/package/completion-bash "$(TARGET)/share/bash-completion/completions/aibox"
	install -D -m 644 services/package/completion-zsh "$(TARGET)/share/zsh/site-functions/_aibox"
	install -D -m 644 services/package/completion-fish "$(TARGET)/share/fish/vendor_completions.d/aibox.fish"
	install -D -m 644 -t "$(TARGET)/share/doc/aibox" LICENSE $(wildcard *.md)
	install -D -m 644 -t "$(TARGET)/share/doc/aibox/docs" $(wildcard docs/*.*)

uninstall: check-prefix
	cd "$(TARGET)" && rm -rf lib/aibox bin/aibox share/doc/aibox share/man/man1/aibox.1 \
		share/bash-completion/completions/aibox share/zsh/site-functions/_aibox share/fish/vendor_completions.d/aibox.fish

deb: all
	@services/package/deb "$(DEB_DIR)"

clean:
	rm -rf build

ifneq ($(filter-out all install uninstall deb clean,$(MAKECMDGOALS)),)
include tests/checks.mk
endif
-include $(wildcard build/*/helpers/*/*.d build/*/tests/*/*/*.d)

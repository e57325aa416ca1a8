# Linters, C unit tests and fuzzers. tests/unit/HELPER/NAME.c (cmocka) and tests/fuzz/HELPER/NAME.c
# (libFuzzer) link against that helper's code and common/, all built with ASan and UBSan.

SANITIZE := -O1 -g -fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer
UNIT_TESTS := $(patsubst tests/%.c,build/%,$(wildcard tests/unit/*/*.c))
FUZZERS := $(patsubst tests/%.c,build/%,$(wildcard tests/fuzz/*/*.c))
C_FILES := $(wildcard helpers/*/*.[ch] tests/*/*.[ch] tests/*/*/*.[ch])
SHELL_FILES = $(shell shfmt -f aibox setup.sh .ci/run lib services tests | grep -v node_modules/)
# Those that run on the host with "set -e".
STRICT_SHELL_FILES = $(filter-out %/confined-git.sh %/in-guest %/inspect,$(shell shfmt -f aibox lib services/host))
PYTHON_FILES := $(wildcard tests/*/*.py)
tested_helper = $(firstword $(subst /, ,$(1)))
tested_code = build/san/$(call tested_helper,$(1)).a build/san/common.a

.PHONY: unit-tests fuzzers lint lint-shell lint-c lint-python lint-javascript format

unit-tests: $(UNIT_TESTS)
fuzzers: $(FUZZERS)

build/san/%.o: %.c
	@mkdir -p $(@D)
	clang $(LANGUAGE) $(WARNINGS) -Werror $(SANITIZE) -fsanitize=fuzzer-no-link -MMD -MP -c -o $@ $<

build/san/%.a: $$(filter-out $$(PERCENT)/main.o,$$(call objects,san,$$*))
	rm -f $@ && $(AR) rcs $@ $^
PERCENT := %

build/unit/%: build/san/tests/unit/%.o $$(call tested_code,$$*)
	@mkdir -p $(@D)
	clang $(SANITIZE) -o $@ $^ $(call libraries,$(call tested_helper,$*)) -lcmocka

build/fuzz/%: build/san/tests/fuzz/%.o $$(call tested_code,$$*)
	@mkdir -p $(@D)
	clang $(SANITIZE) -fsanitize=fuzzer -o $@ $^ $(call libraries,$(call tested_helper,$*))

lint: lint-shell lint-c lint-python lint-javascript

lint-javascript:
	tests/browser/lint

lint-shell: $$(patsubst $$(PERCENT),build/lint/$$(PERCENT).shell,$$(SHELL_FILES))
	tests/lint/errexit.py $(STRICT_SHELL_FILES)
	tests/lint/layout.py $(STRICT_SHELL_FILES) services/package/deb services/package/manual
	tests/lint/assertions.py $(wildcard tests/*/*.bats tests/support/*.bash)
lint-c: $(C_FILES:%=build/lint/%.format) $(patsubst %,build/lint/%.tidy,$(filter %.c,$(C_FILES)))

lint-python:
	$(if $(PYTHON_FILES),flake8 --max-line-length 120 $(PYTHON_FILES))

build/lint/%.shell: % .shellcheckrc
	shfmt -d $<
	shellcheck $<
	@mkdir -p $(@D) && touch $@

build/lint/%.format: % .clang-format
	clang-format --dry-run --Werror $<
	@mkdir -p $(@D) && touch $@

build/lint/%.tidy: % .clang-tidy $$(wildcard $$(dir $$*)*.h)
	clang-tidy --quiet $< -- $(LANGUAGE) -fno-caret-diagnostics
	@mkdir -p $(@D) && touch $@

format:
	shfmt -w $(SHELL_FILES)
	clang-format -i $(C_FILES)

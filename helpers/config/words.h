/*
 * Names and paths. Each reader fits field.read. Names reach command lines in the guest and on
 * the host, so none may start with '-' or hold shell punctuation.
 */
#pragma once

#include "common/util.h"
#include "config/schema.h"

/* Whether the word is one of the comma-separated choices. */
bool is_choice(const char *word, const char *choices);
const char *lower_case(const char *text);
/* The text without spaces around it. Faults on control characters and on bytes that are not UTF-8. */
const char *clean_text(const char *text);

/* The name of a service or a provider. */
void check_entry_name(const char *name);

const char *read_choice(const struct field *field, const char *text);
const char *read_harness(const struct field *field, const char *text);
const char *read_package(const struct field *field, const char *text);
const char *read_server_name(const struct field *field, const char *text);
const char *read_workspace(const struct field *field, const char *text);
const char *read_variable(const struct field *field, const char *text);
const char *read_folder_name(const struct field *field, const char *text);
const char *read_hidden_name(const struct field *field, const char *text);
const char *read_branch_pattern(const struct field *field, const char *text);
const char *read_host_path(const struct field *field, const char *text);
const char *read_guest_path(const struct field *field, const char *text);
const char *read_share(const struct field *field, const char *text);
/* A program's path, or "none". */
const char *read_program(const struct field *field, const char *text);
const char *read_watched_path(const struct field *field, const char *text);

#include "config/words.h"

#include "config/fault.h"
#include "config/pool.h"

#include <ctype.h>
#include <jansson.h>
#include <limits.h>
#include <string.h>

enum { ENTRY_NAME_MAX = 40 };

bool is_choice(const char *word, const char *choices)
{
	for (const char *next = choices; *next; next += *next == ',') {
		size_t length = strcspn(next, ",");

		if (strncmp(word, next, length) == 0 && !word[length])
			return true;
		next += length;
	}
	return false;
}

const char *lower_case(const char *text)
{
	char *lowered = pool_copy(text, strlen(text));

	for (char *next = lowered; *next; next++)
		*next = (char)tolower((unsigned char)*next);
	return lowered;
}

const char *clean_text(const char *text)
{
	text += strspn(text, " \t\r\n");
	size_t length = strlen(text);

	while (length > 0 && strchr(" \t\r\n", text[length - 1]))
		length--;
	for (size_t i = 0; i < length; i++) {
		unsigned char byte = (unsigned char)text[i], next = (unsigned char)text[i + 1];

		if (iscntrl(byte) || (byte == 0xc2 && next >= 0x80 && next <= 0x9f))
			fault("a value cannot hold a line break, a tab or another control character");
	}
	json_t *valid = json_stringn(text, length);

	if (!valid)
		fault("a value must be UTF-8 text");
	json_decref(valid);
	return pool_copy(text, length);
}

void check_entry_name(const char *name)
{
	/* A number would read as a position in a dotted key. */
	if (!made_of(name, SMALL_LETTERS DIGITS "-_") || strchr("-_", *name) || made_of(name, DIGITS) ||
	    strlen(name) > ENTRY_NAME_MAX)
		fault("%s is not a name: use up to %d of a-z, 0-9, '-' and '_', such as my-tool", shown(name),
		      ENTRY_NAME_MAX);
}

const char *read_choice(const struct field *field, const char *text)
{
	if (!is_choice(lower_case(text), field->choices))
		fault("unknown value %s; %s", shown(text), suggestion(text, field->choices));
	return lower_case(text);
}

const char *read_harness(const struct field *field, const char *text)
{
	(void)field;
	if (!is_choice(lower_case(text), host.harnesses))
		fault("unknown harness %s; %s", shown(text), suggestion(text, host.harnesses));
	return lower_case(text);
}

const char *read_package(const struct field *field, const char *text)
{
	const char *name = lower_case(text);

	(void)field;
	/* To apt, a trailing '-' means "remove". */
	if (!made_of(name, SMALL_LETTERS DIGITS "+.-") || !isalnum((unsigned char)*name) ||
	    name[strlen(name) - 1] == '-')
		fault("%s is not a package name; list names such as build-essential, with commas between "
		      "them",
		      shown(text));
	return name;
}

const char *read_server_name(const struct field *field, const char *text)
{
	(void)field;
	if (!made_of(text, LETTERS DIGITS "_.-") || !isalnum((unsigned char)*text))
		fault("%s is not the name of an MCP server; 'claude mcp list' shows them", shown(text));
	return text;
}

/* The ID goes into an HTTP header, so it is checked strictly. "none" drops the global setting. */
const char *read_workspace(const struct field *field, const char *text)
{
	static const char prefix[] = "wrkspc_";

	(void)field;
	if (strcmp(lower_case(text), "none") == 0)
		return NULL;
	/* The text is not shown, since it may be a key that was pasted in the wrong place. */
	if (strncmp(text, prefix, strlen(prefix)) != 0 || !made_of(text + strlen(prefix), LETTERS DIGITS) ||
	    strlen(text) > 100)
		fault("expected a workspace's ID, which is 'wrkspc_' and then letters and digits, not its "
		      "name");
	return text;
}

const char *read_variable(const struct field *field, const char *text)
{
	const char *name = pool_copy(text, strcspn(text, "="));

	(void)field;
	if (!made_of(name, LETTERS DIGITS "_") || isdigit((unsigned char)*name))
		fault("%s is not a variable's name; write NAME=value, or NAME for the host's value",
		      shown(name));
	return text;
}

const char *read_folder_name(const struct field *field, const char *text)
{
	size_t length = strlen(text);
	const char *name = pool_copy(text, length - (length > 1 && text[length - 1] == '/'));
	bool plain = *name && *name != '-' && !is_choice(name, ".,..") && strlen(name) <= NAME_MAX;

	(void)field;
	for (const char *next = name; *next; next++)
		plain = plain && (!isascii(*next) || strchr(LETTERS DIGITS "._-+@", *next));
	if (!plain)
		fault("%s is not a plain folder name such as node_modules; a name matches at any depth",
		      shown(text));
	return name;
}

const char *read_hidden_name(const struct field *field, const char *text)
{
	size_t length = strlen(text);
	const char *entry = pool_copy(text, length - (length > 1 && text[length - 1] == '/'));
	const char *name = entry + (*entry == '!');

	(void)field;
	if (strchr(name, '/'))
		fault("%s is a path; give only the name of a file or folder, which matches at any depth",
		      shown(text));
	if (!*name || is_choice(name, ".,..") || strlen(name) > NAME_MAX)
		fault("%s is not a name such as .env, '*.pem' or '!.env.example'", shown(text));
	return entry;
}

const char *read_branch_pattern(const struct field *field, const char *text)
{
	(void)field;
	if (!made_of(text, LETTERS DIGITS "._-+@/*") || strchr("-+/", *text) || strstr(text, ".."))
		fault("%s is not a branch pattern such as agent/*", shown(text));
	return text;
}

/* Drops doubled and trailing slashes, and resolves "." and ".." by spelling, as cd does. */
static const char *tidy_path(const char *path)
{
	char *tidy = pool_alloc(strlen(path) + 2), *end = tidy;

	while (*(path += strspn(path, "/"))) {
		size_t length = strcspn(path, "/");

		if (length == 2 && strncmp(path, "..", 2) == 0) {
			while (end > tidy && *--end != '/')
				continue;
		} else if (length > 1 || *path != '.') {
			*end++ = '/';
			end = mempcpy(end, path, length);
		}
		path += length;
	}
	*end = '\0';
	if (end - tidy >= PATH_MAX)
		fault("a path holds at most %d bytes", PATH_MAX - 1);
	return *tidy ? tidy : "/";
}

const char *read_host_path(const struct field *field, const char *text)
{
	const char *path = text;

	(void)field;
	if (text[0] == '~' && (!text[1] || text[1] == '/'))
		path = pool_format("%s/%s", host.home, text + 1);
	else if (!strchr("/~", *text) && host.folder)
		path = pool_format("%s/%s", host.folder, text);
	if (*path != '/')
		fault("%s is not a full path; start it with / or ~/", shown(text));
	return clean_text(tidy_path(path));
}

const char *read_guest_path(const struct field *field, const char *text)
{
	(void)field;
	if (*text != '/' || strcmp(tidy_path(text), "/") == 0)
		fault("%s is not a full path in the guest, such as /mnt/notes", shown(text));
	return clean_text(tidy_path(text));
}

const char *read_program(const struct field *field, const char *text)
{
	if (strcasecmp(text, "none") == 0)
		return NULL;
	if (!strchr(text, '/'))
		fault("%s is not a path; give the program's, such as ~/bin/tell-my-phone", shown(text));
	return read_host_path(field, text);
}

const char *read_share(const struct field *field, const char *text)
{
	return strcasecmp(text, "none") == 0 ? "none" : read_host_path(field, text);
}

const char *read_watched_path(const struct field *field, const char *text)
{
	const char *path = tidy_path(text) + 1;

	(void)field;
	if (strchr("/~", *text) || strstr(pool_format("/%s/", text), "/../") || !*path ||
	    strchr("-~ ", *path))
		fault("%s is not a path inside the share, such as Makefile or scripts/deploy.sh",
		      shown(text));
	return clean_text(path);
}

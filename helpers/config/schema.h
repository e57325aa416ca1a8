/* Every setting: its name, shape, limits and default. */
#pragma once

#include <stdbool.h>

enum shape {
	SHAPE_TEXT,
	SHAPE_NUMBER,
	SHAPE_BOOLEAN,
	SHAPE_LIST,
	SHAPE_RECORD, /* fixed keys */
	SHAPE_NAMED,  /* keys that the user chooses */
};

struct node;

struct field {
	const char *name;
	/* Gives the canonical text of a single value, or NULL for "no value", or faults. */
	const char *(*read)(const struct field *field, const char *text);
	long long least, most; /* for a list, "most" counts the items in force */
	const char *choices;   /* comma-separated */

	const char *fallback; /* the default, as YAML */
	const char *same_as;  /* or the sibling whose value is the default */

	/* Ends with a nameless field. A bare value in a record's place sets the first, if it is required. */
	const struct field *fields;
	/* Faults if the members of a completed record do not go together. */
	void (*check)(const struct node *record);
	/* What a list, or a map with free names, holds. */
	const struct field *item;
	const char *identity; /* the key that tells a list's records apart */

	enum shape shape;
	bool required;
	bool optional; /* a list or a map that is left out, and not empty, while nothing sets it */
	bool repeats;  /* a list that keeps equal items */
	bool secret;   /* may hold a password */
	bool additive; /* a box's list adds to the global one */
	bool own;      /* a workspace has it only if its own file says so */
	bool machine;  /* a job's box has it from the machine that runs it, and has no other key from there */
};

extern const struct field schema;

/* What this host and this installation have to offer. */
struct host {
	const char *home;
	const char *folder;              /* where relative paths start, or NULL while they are refused */
	const char *harnesses, *presets; /* comma-separated */
	long long cpus;
	bool typed; /* the value being read is from a command line, and not from a file */
};

extern struct host host;

/* The field for a key inside a record or a named map. Faults on a key that cannot be there. */
const struct field *schema_child(const struct field *parent, const char *name);
/* The field for a dotted key. A number picks an item of a list, where items are allowed. */
const struct field *schema_at(const char *key, bool allow_items);
const char *schema_fallback(const struct field *field);
bool schema_is_single(const struct field *field);

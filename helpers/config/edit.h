/* The changes behind "aibox config set", "unset", "add" and "remove". */
#pragma once

#include "config/source.h"

struct edit {
	const char *action, *key, *value;
	const char *folder; /* where a relative path in the value starts */
	struct source file;
	const struct source *global; /* NULL when the file is the global one */
	const char *warning;         /* set where the change does less than it seems to */
};

/* Change edit->file.text, or fault. The result is valid, and differs in nothing but that key. */
void edit_apply(struct edit *edit);

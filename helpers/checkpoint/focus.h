/* The few paths of a large folder that matter to one piece of work, so that the rest need not be read. */
#pragma once

#include "checkpoint/manifest.h"

struct focus {
	struct focused {
		const char *path;
		bool with_content; /* all below it matters too */
	} * all;
	size_t count;
};

/* The path is not copied. Call focus_sort before the focus is used. */
void focus_add(struct focus *focus, const char *path, bool with_content);
void focus_sort(struct focus *focus);
/* A path that was added without its content counts as an ancestor. With no focus, all is inside. */
enum reach focus_reach(const struct focus *focus, const char *path);

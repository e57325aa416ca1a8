/* The input is a link's target, and also a path to classify. */
#include "guard/rules.h"

#include <assert.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "common/util.h"
#include "guard/path.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static char pattern[] = "scripts/*.sh";
	char *const watch[] = {pattern, NULL};
	char *target = strndup((const char *)data, size), *path = path_resolve("/share/app", target);
	char *again = path_resolve("/elsewhere", *path ? path : "/"), *closed = xasprintf("%s/", path);
	char *hook = xasprintf("%s/.husky/pre-commit", path);

	assert(strcmp(path, again) == 0 && !path_turns_back(path));
	assert(!strstr(closed, "/../") && !strstr(closed, "/./") && !strstr(closed, "//"));
	assert(rules_classify_whole(target, watch) < KIND_COUNT);
	/* No folder above a hook exempts it. */
	assert(kinds[rules_classify_whole(hook, watch)].unseen);
	free(target);
	free(path);
	free(again);
	free(closed);
	free(hook);
	return 0;
}

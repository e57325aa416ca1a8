#include "checkpoint/focus.h"

#include "common/util.h"

#include <stdlib.h>
#include <sys/param.h>

void focus_add(struct focus *focus, const char *path, bool with_content)
{
	if (powerof2(focus->count))
		focus->all = xreallocarray(focus->all, 2 * focus->count + 1, sizeof(*focus->all));
	focus->all[focus->count++] = (struct focused){path, with_content};
}

static int compare_focused(const void *first, const void *second)
{
	const struct focused *a = first, *b = second;
	int order = path_order(a->path, b->path);

	return order ? order : b->with_content - a->with_content;
}

/* Drops what another path includes, so that only the nearest earlier path can include a given one. */
void focus_sort(struct focus *focus)
{
	size_t kept = 0;

	if (focus->count > 0)
		qsort(focus->all, focus->count, sizeof(*focus->all), compare_focused);
	for (size_t i = 0; i < focus->count; i++)
		if (kept == 0 || !focus->all[kept - 1].with_content ||
		    !path_within(focus->all[i].path, focus->all[kept - 1].path))
			focus->all[kept++] = focus->all[i];
	focus->count = kept;
}

enum reach focus_reach(const struct focus *focus, const char *path)
{
	if (!focus)
		return REACH_INSIDE;

	size_t low = 0, high = focus->count;

	while (low < high) {
		size_t middle = (low + high) / 2;

		if (path_order(focus->all[middle].path, path) <= 0)
			low = middle + 1;
		else
			high = middle;
	}
	if (low > 0 && path_within(path, focus->all[low - 1].path)) {
		if (focus->all[low - 1].with_content)
			return REACH_INSIDE;
		if (path_order(path, focus->all[low - 1].path) == 0)
			return REACH_ANCESTOR;
	}
	return low < focus->count && path_within(focus->all[low].path, path) ? REACH_ANCESTOR : REACH_OUTSIDE;
}

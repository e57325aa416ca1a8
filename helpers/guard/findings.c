#include "guard/findings.h"

#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "common/util.h"
#include "guard/checkouts.h"
#include "guard/path.h"

static bool is_unchanged(const struct state *before, const struct state *after)
{
	if (!before)
		return !*after->meaning.hex;
	if (digest_equal(&before->meaning, &after->meaning))
		return true;
	/* The same bytes, judged by another rule than when they were accepted. */
	return *after->content.hex && digest_equal(&before->content, &after->content) &&
	       before->mode == after->mode;
}

static bool is_urgent(const struct state *before, const struct state *after)
{
	if (!after || !*after->meaning.hex)
		return false;
	/* A new clone or worktree is usual, but a changed URL or .git file redirects the user's git. */
	if (before && (after->kind == KIND_GIT_CONFIG || after->kind == KIND_GIT_POINTER))
		return true;
	return *after->alarm.hex && !(before && digest_equal(&before->alarm, &after->alarm));
}

/* A removed file is no finding if its whole project is gone, or if it is no longer watched. */
static bool removal_matters(const struct state *before, const struct words *roots)
{
	const char *root = words_holding(roots, before->path);

	if (!root || !*before->meaning.hex || kinds[before->kind].passing || path_look(before->path).exists)
		return false;
	const char *below = path_below(before->path, root), *hidden = strstr(below, "/.");
	const char *end = hidden ? hidden : strrchr(before->path, '/');
	char *project = xasprintf("%.*s", (int)(end - before->path), before->path);
	bool matters = path_look(project).exists;

	free(project);
	return matters;
}

static void add_finding(struct findings *findings, const struct state *before, const struct state *after)
{
	const struct state *newest = after ? after : before;
	struct finding *finding = &findings->at[findings->count++];
	char *version = xasprintf("%s %s", after ? after->meaning.hex : "removed", newest->path);

	*finding = (struct finding){before,
	                            after,
	                            newest->path,
	                            newest->kind,
	                            .since = time(NULL),
	                            .urgent = is_urgent(before, after)};
	memcpy(finding->id, digest_of(version, strlen(version)).hex, sizeof(finding->id) - 1);
	free(version);
}

static int compare_findings(const void *first, const void *second)
{
	return strcmp(((const struct finding *)first)->path, ((const struct finding *)second)->path);
}

struct findings findings_between(const struct states *accepted, const struct states *present,
                                 const struct words *roots)
{
	struct findings findings = {.at = xcalloc(accepted->count + present->count, sizeof(struct finding))};
	struct checkouts checkouts;

	checkouts_start(&checkouts, accepted, present);
	for (size_t index = 0; index < present->count; index++) {
		const struct state *after = &present->at[index], *before = states_find(accepted, after->path);

		if (!is_unchanged(before, after) && !checkouts_vouch_for(&checkouts, after))
			add_finding(&findings, before, after);
	}
	for (size_t index = 0; index < accepted->count; index++) {
		const struct state *before = &accepted->at[index];

		if (!states_find(present, before->path) && removal_matters(before, roots))
			add_finding(&findings, before, NULL);
	}
	qsort(findings.at, findings.count, sizeof(struct finding), compare_findings);
	return findings;
}

const struct finding *findings_find(const struct findings *findings, const char *path)
{
	const struct finding wanted = {.path = path};

	return bsearch(&wanted, findings->at, findings->count, sizeof(wanted), compare_findings);
}

const char *finding_change(const struct finding *finding)
{
	if (!finding->before)
		return "added";
	return finding->after ? "changed" : "removed";
}

#include "guard/leads.h"

#include <stdlib.h>
#include <string.h>

#include "common/util.h"
#include "guard/path.h"

#define WORKTREE_HOOKS_LIMIT 4096

static char *copy_optional(const char *text)
{
	return text ? xstrdup(text) : NULL;
}

void leads_add(struct leads *leads, const struct lead *lead)
{
	struct lead copy = {xstrdup(lead->path),
	                    lead->kind,
	                    xstrdup(lead->git_folder),
	                    lead->hops,
	                    copy_optional(lead->hooks_path),
	                    copy_optional(lead->worktree)};

	leads->at = xreallocarray(leads->at, leads->count + 1, sizeof(copy));
	leads->at[leads->count++] = copy;
}

static void free_lead(struct lead *lead)
{
	free(lead->path);
	free(lead->git_folder);
	free(lead->hooks_path);
	free(lead->worktree);
}

static int compare_leads(const void *first_lead, const void *second_lead)
{
	const struct lead *first = first_lead, *second = second_lead;
	int order = strcmp(first->path, second->path);

	if (order == 0)
		order = (int)first->kind - (int)second->kind;
	if (order == 0)
		order = (int)first->hops - (int)second->hops;
	return order ? order : strcmp(first->git_folder, second->git_folder);
}

static bool shares_config(const struct lead *pointer, const char *git_folder)
{
	const char *rest = path_below(pointer->path, git_folder);

	return rest && (!*rest || path_below(rest, "/worktrees"));
}

static void add_worktree_hooks(struct leads *leads)
{
	size_t named = leads->count;

	for (size_t hooks = 0; hooks < named; hooks++) {
		for (size_t pointer = 0; leads->at[hooks].hooks_path && pointer < named; pointer++) {
			struct lead lead = leads->at[hooks];

			if (!leads->at[pointer].worktree ||
			    !shares_config(&leads->at[pointer], lead.git_folder))
				continue;
			if (leads->count - named > WORKTREE_HOOKS_LIMIT)
				return;
			lead.path = path_resolve(leads->at[pointer].worktree, lead.hooks_path);
			leads_add(leads, &lead);
			free(lead.path);
		}
	}
}

void leads_complete(struct leads *leads)
{
	size_t kept = 1;

	if (leads->count == 0)
		return;
	add_worktree_hooks(leads);
	qsort(leads->at, leads->count, sizeof(*leads->at), compare_leads);
	for (size_t index = 1; index < leads->count; index++) {
		if (compare_leads(&leads->at[kept - 1], &leads->at[index]) == 0)
			free_lead(&leads->at[index]);
		else
			leads->at[kept++] = leads->at[index];
	}
	leads->count = kept;
}

bool leads_have(const struct leads *leads, const struct lead *lead)
{
	return leads->count && bsearch(lead, leads->at, leads->count, sizeof(*lead), compare_leads);
}

void leads_free(struct leads *leads)
{
	for (size_t index = 0; index < leads->count; index++)
		free_lead(&leads->at[index]);
	free(leads->at);
	*leads = (struct leads){0};
}

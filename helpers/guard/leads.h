/*
 * A lead is a path that is watched because a watched file names it: the folder in core.hooksPath,
 * an included config, the target of a hook that is a link. It is only ever compared with the paths
 * that a scan meets, never opened, so one that points out of the share does nothing.
 */
#pragma once

#include "guard/rules.h"

#define LEAD_HOP_LIMIT 8

struct lead {
	char *path;
	enum kind kind;   /* KIND_GIT_POINTER makes a folder a git folder */
	char *git_folder; /* of the repository whose file named it, or "" */
	unsigned hops;    /* how many leads led here, which ends cycles */
	char *hooks_path; /* a relative core.hooksPath, which holds in each worktree; or NULL */
	char *worktree;   /* for a .git file, the folder that it is in; or NULL */
};

struct leads {
	struct lead *at;
	size_t count;
};

/* Copies the lead's strings. */
void leads_add(struct leads *leads, const struct lead *lead);
/* Adds the hook folders of linked worktrees and submodules, then sorts and drops repeats. */
void leads_complete(struct leads *leads);
/* Of a completed list. */
bool leads_have(const struct leads *leads, const struct lead *lead);
void leads_free(struct leads *leads);

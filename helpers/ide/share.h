/*
 * Which paths are really inside the share, and how each side spells them. A "file" here is a path of
 * the host with no link in it. It need not exist. Each function returns a new string, or NULL for no.
 */
#pragma once

#include <stdbool.h>

#include "common/hide.h"

struct share {
	const char *host; /* holds no link */
	const char *guest;
	struct hide_list hidden; /* a path through one of these names is not in the share */
	/* The IDE's folder as the IDE spells it, which may be through a link, and resolved. Or NULL. */
	const char *workspace, *real_workspace;
};

/* What follows the folder in the path: "" or "/...". By spelling alone, and not a copy. */
const char *path_below(const char *path, const char *folder);

/* Looks at nothing outside the share, so that a refusal tells the guest nothing about the host. */
char *share_file_of_guest(const struct share *share, const char *path);
char *share_file_of_ide(const struct share *share, const char *path);
char *share_path_for_guest(const struct share *share, const char *file);
char *share_path_for_ide(const struct share *share, const char *file);

char *share_file_of_guest_uri(const struct share *share, const char *uri);
/* *scheme is the start of the URI, up to the path. */
char *share_file_of_ide_uri(const struct share *share, const char *uri, const char **scheme);
char *share_uri_for_ide(const struct share *share, const char *file);

/* A decoded copy, or NULL for %00. A stray "%" stays, since Claude Code does not encode. */
char *uri_decode(const char *text);

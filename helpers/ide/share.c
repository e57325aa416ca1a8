#include "ide/share.h"

#include <ctype.h>
#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/percent.h"
#include "common/util.h"

#define LINK_LIMIT 40
#define FILE_SCHEME "file://"
/* The proposed side of a diff, in VS Code. */
#define PROPOSAL_SCHEME "_claude_fs_right:"

const char *path_below(const char *path, const char *folder)
{
	size_t length = strlen(folder);

	while (length > 0 && folder[length - 1] == '/')
		length--;
	return strncmp(path, folder, length) == 0 && (!path[length] || path[length] == '/') ? path + length
	                                                                                    : NULL;
}

/* Refuses what an IDE might read as another path: backslashes, %XX, controls, "." and "..". */
static bool is_plain(const char *path)
{
	for (const char *next = path; *next; next++)
		if (iscntrl((unsigned char)*next) || *next == '\\' || percent_escape(next) >= 0 ||
		    path_below(next, "/..") || path_below(next, "/."))
			return false;
	return true;
}

static bool leads_to(const char *path, const char *file)
{
	char real[PATH_MAX];

	return realpath(path, real) && strcmp(real, file) == 0;
}

/* A walk down from the top of the share, as the kernel would make it. */
struct walk {
	const struct share *share;
	char done[PATH_MAX], ahead[PATH_MAX];
	int links;
	bool missing;
};

static bool go_up(struct walk *walk)
{
	if (walk->missing || strcmp(walk->done, walk->share->host) == 0)
		return false;
	*strrchr(walk->done, '/') = '\0';
	return true;
}

static bool follow_link(struct walk *walk)
{
	const struct share *share = walk->share;
	char text[PATH_MAX] = "", ahead[PATH_MAX];
	const char *target = text;

	if (++walk->links > LINK_LIMIT || readlink(walk->done, text, sizeof(text) - 1) <= 0 || !go_up(walk))
		return false;
	if (*text == '/') {
		target = path_below(text, share->host);
		if (!target && leads_to(share->guest, share->host))
			target = path_below(text, share->guest);
		walk->done[strlen(share->host)] = '\0';
	}
	if (!target || snprintf(ahead, sizeof(ahead), "%s%s", target, walk->ahead) >= PATH_MAX)
		return false;
	memcpy(walk->ahead, ahead, sizeof(ahead));
	return true;
}

/* A session cannot list a folder, to tell whose short name this is. */
static bool is_hidden(const struct share *share, const char *name)
{
	return hide_name(&share->hidden, name) || (share->hidden.count > 0 && hide_may_be_short_name(name));
}

static bool step(struct walk *walk)
{
	const char *name = walk->ahead + strspn(walk->ahead, "/");
	size_t length = strcspn(name, "/"), end = strlen(walk->done);
	struct stat status;

	if (snprintf(walk->done + end, PATH_MAX - end, "/%.*s", (int)length, name) >= (int)(PATH_MAX - end))
		return false;
	memmove(walk->ahead, name + length, strlen(name + length) + 1);
	bool up = strcmp(walk->done + end, "/..") == 0;

	if (up || length == 0 || strcmp(walk->done + end, "/.") == 0) {
		walk->done[end] = '\0';
		return !up || go_up(walk);
	}
	if (is_hidden(walk->share, walk->done + end + 1))
		return false;
	if (lstat(walk->done, &status) < 0)
		return walk->missing = errno == ENOENT;
	/* An IDE that opened a FIFO would hang. */
	return S_ISLNK(status.st_mode) ? follow_link(walk)
	                               : S_ISREG(status.st_mode) || S_ISDIR(status.st_mode);
}

static char *file_below(const struct share *share, const char *rest)
{
	struct walk walk = {.share = share};

	if (!is_plain(rest) || snprintf(walk.done, PATH_MAX, "%s", share->host) >= PATH_MAX ||
	    snprintf(walk.ahead, PATH_MAX, "%s", rest) >= PATH_MAX)
		return NULL;
	while (*walk.ahead)
		if (!step(&walk))
			return NULL;
	return is_plain(walk.done + strlen(share->host)) ? xstrdup(walk.done) : NULL;
}

char *share_file_of_guest(const struct share *share, const char *path)
{
	const char *rest = path ? path_below(path, share->guest) : NULL;

	return rest ? file_below(share, rest) : NULL;
}

/* Links outside the share are the user's, and are followed. A link inside may not lead out. */
char *share_file_of_ide(const struct share *share, const char *path)
{
	char start[PATH_MAX], real[PATH_MAX];

	if (!path || *path != '/' || strlen(path) >= PATH_MAX)
		return NULL;
	for (const char *rest = path; *rest;) {
		rest = strchrnul(rest + 1, '/');
		snprintf(start, sizeof(start), "%.*s", (int)(rest - path), path);
		if (!realpath(start, real))
			break;
		if (!path_below(real, share->host))
			continue;
		char *inside = xasprintf("%s%s", path_below(real, share->host), rest);
		char *file = file_below(share, inside);

		free(inside);
		return file;
	}
	return NULL;
}

char *share_path_for_guest(const struct share *share, const char *file)
{
	return xasprintf("%s%s", share->guest, path_below(file, share->host));
}

/* Spells the path as the IDE's workspace does, or the IDE would open it as a second document. */
char *share_path_for_ide(const struct share *share, const char *file)
{
	const char *rest = share->workspace ? path_below(file, share->real_workspace) : NULL;

	if (rest && !path_below(file, share->workspace) && leads_to(share->workspace, share->real_workspace))
		return xasprintf("%s%s", share->workspace, rest);
	return xstrdup(file);
}

char *uri_decode(const char *text)
{
	char *decoded = xstrdup(text);
	size_t length = percent_decode(decoded);

	if (length == strlen(decoded))
		return decoded;
	free(decoded);
	return NULL;
}

char *share_file_of_guest_uri(const struct share *share, const char *uri)
{
	char *path = after_prefix(uri, FILE_SCHEME) ? uri_decode(after_prefix(uri, FILE_SCHEME)) : NULL;
	char *file = share_file_of_guest(share, path);

	free(path);
	return file;
}

char *share_file_of_ide_uri(const struct share *share, const char *uri, const char **scheme)
{
	*scheme = after_prefix(uri, PROPOSAL_SCHEME) ? PROPOSAL_SCHEME : FILE_SCHEME;
	const char *spelled = after_prefix(uri, *scheme);
	char *path = spelled ? uri_decode(spelled) : NULL, *file = NULL;

	/* Not every IDE encodes, so a URI that could mean either of two files means neither. */
	if (path && (strcmp(path, spelled) == 0 || lstat(spelled, &(struct stat){0}) < 0))
		file = share_file_of_ide(share, path);
	free(path);
	return file;
}

char *share_uri_for_ide(const struct share *share, const char *file)
{
	char *path = share_path_for_ide(share, file);
	char *uri = xcalloc(sizeof(FILE_SCHEME) + 3 * strlen(path), 1);

	percent_encode(stpcpy(uri, FILE_SCHEME), path, LETTERS DIGITS "/-._~");
	free(path);
	return uri;
}

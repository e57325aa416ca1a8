#include "guard/meaning.h"

#include <fnmatch.h>
#include <jansson.h>
#include <stdlib.h>
#include <string.h>

#include "common/util.h"
#include "guard/gitconfig.h"
#include "guard/path.h"
#include "guard/visible.h"

/* What git and common tools write by themselves, and that names no program, path or URL. */
static const char *const harmless_git_keys[] = {
	"core.repositoryformatversion",
	"core.filemode",
	"core.bare",
	"core.logallrefupdates",
	"core.ignorecase",
	"core.precomposeunicode",
	"core.symlinks",
	"core.autocrlf",
	"core.eol",
	"extensions.objectformat",
	"extensions.refstorage",
	"extensions.worktreeconfig",
	"user.name",
	"user.email",
	"init.defaultbranch",
	"gc.auto",
	"rerere.enabled",
	"color.ui",
	"pull.rebase",
	"pull.ff",
	"fetch.prune",
	"push.autosetupremote",
	"branch.*.merge",
	"branch.*.rebase",
	"branch.*.description",
	"branch.*.vscode-merge-base",
	"branch.*.gh-merge-base",
	"branch.*.github-pr-owner-number",
	"branch.*.github-pr-base-branch",
	"remote.*.fetch",
	"remote.*.tagopt",
	"remote.*.prune",
	"remote.*.gh-resolved",
	"submodule.active",
	"submodule.*.active",
	"lfs.repositoryformatversion",
	NULL,
};

/* These are harmless with a remote's name, but also take a URL or a path. */
static const char *const remote_name_keys[] = {"branch.*.remote", "branch.*.pushremote", "remote.pushdefault",
                                               NULL};
static const char *const url_keys[] = {"remote.*.url", "submodule.*.url", NULL};
static const char *const network_urls[] = {"https://*", "http://*", "ssh://*", "git@*:*", NULL};
static const char *const include_keys[] = {"include.path", "includeif.*.path", NULL};

/* An agent saves these as it is used. They are listed, but start nothing by themselves. */
static const char *const quiet_agent_keys[] = {
	"$schema",
	"permissions",
	"permission",
	"model",
	"small_model",
	"theme",
	"outputStyle",
	"includeCoAuthoredBy",
	"attribution",
	"cleanupPeriodDays",
	"disabledMcpjsonServers",
	NULL,
};

static const char *const quiet_rebase_lines[] = {
	"pick *",       "p *",   "reword *", "r *", "edit *",    "e *",     "squash *", "s *",
	"fixup *",      "f *",   "drop *",   "d *", "revert *",  "label *", "reset *",  "merge *",
	"update-ref *", "break", "noop",     "ort", "recursive", NULL,
};

static void write_setting(FILE *out, const char *key, const char *value)
{
	write_visible(out, key, strlen(key), AS_WORD);
	if (value) {
		fputs(" = ", out);
		write_visible(out, value, strlen(value), AS_WORD);
	}
	fputc('\n', out);
}

static void add_setting(struct meaning *meaning, const char *key, const char *value, bool alarming)
{
	meaning->setting_count++;
	write_setting(meaning->listed.stream, key, value);
	if (alarming)
		write_setting(meaning->alarm.stream, key, value);
}

static void write_opaque(struct text *text, const char *data, size_t length)
{
	fprintf(text->stream, "%c%s\n", MEANING_OPAQUE, digest_of(data, length).hex);
}

static void refer(const struct meaning *meaning, const char *target, enum kind kind)
{
	if (meaning->refer)
		meaning->refer(meaning->context, target, kind);
}

static void judge_git_setting(void *context, const char *key, const char *value)
{
	struct meaning *meaning = context;
	const char *text = value ? value : "";

	if (matches_any(key, harmless_git_keys, 0) ||
	    (matches_any(key, remote_name_keys, 0) && !strpbrk(text, "/:~")))
		return;
	/* Every clone and submodule has these, so a new one is no alarm. A change is: see findings.c. */
	bool usual = (matches_any(key, url_keys, 0) && matches_any(text, network_urls, 0)) ||
	             strcmp(key, "core.worktree") == 0;

	add_setting(meaning, key, value, !usual);
	if (strcmp(key, "remote.origin.url") == 0 && *text == '/' && !path_turns_back(text) &&
	    !meaning->local_origin)
		meaning->local_origin = xstrdup(text);
	if (strcmp(key, "core.hookspath") == 0 && *text)
		refer(meaning, text, KIND_GIT_HOOK);
	else if (matches_any(key, include_keys, 0) && *text)
		refer(meaning, text, KIND_GIT_CONFIG);
}

static void add_json(struct meaning *meaning, const char *prefix, const char *key, const json_t *value,
                     bool alarming)
{
	char *name = xasprintf("%s%s", prefix, key);
	char *text = json_is_string(value)
	                     ? xstrdup(json_string_value(value))
	                     : json_dumps(value, JSON_COMPACT | JSON_SORT_KEYS | JSON_ENCODE_ANY);

	if (!text)
		die("out of memory");
	add_setting(meaning, name, text, alarming);
	free(name);
	free(text);
}

static bool read_json(struct meaning *meaning, enum kind kind, const char *data, size_t length)
{
	json_t *root = json_loadb(data, length, JSON_REJECT_DUPLICATES, NULL), *value;
	json_t *members = kind == KIND_PACKAGE ? json_object_get(root, "scripts") : root;
	bool valid = json_is_object(root) && (!members || json_is_object(members));
	const char *key;

	json_object_foreach(members, key, value)
	{
		if (kind == KIND_PACKAGE)
			add_json(meaning, "scripts.", key, value, false);
		else
			add_json(meaning, "", key, value, !matches_any(key, quiet_agent_keys, 0));
	}
	json_decref(root);
	return valid;
}

/* A plain "rev:" line only updates a pre-commit hook that was accepted, so it raises no alarm. */
static bool is_revision_line(const char *line)
{
	line += strspn(line, " ");
	if (strncmp(line, "rev: ", strlen("rev: ")) != 0)
		return false;
	return !strpbrk(line + strlen("rev: "), "\r,{}[]&*|>\xc2\xe2");
}

static void judge_line(struct meaning *meaning, enum kind kind, const char *line)
{
	if (kind == KIND_GIT_PACKED_REFS && strstr(line, "refs/replace/"))
		add_setting(meaning, line, NULL, false);
	else if (kind == KIND_GIT_REBASE && *line && *line != '#')
		add_setting(meaning, line, NULL, !matches_any(line, quiet_rebase_lines, 0));
	else if (kind == KIND_PRE_COMMIT && !is_revision_line(line))
		write_setting(meaning->alarm.stream, line, NULL);
}

static bool read_lines(struct meaning *meaning, enum kind kind, const char *data, size_t length)
{
	char *copy = xcalloc(length + 1, 1);

	memcpy(copy, data, length);
	for (char *rest = copy; rest;)
		judge_line(meaning, kind, strsep(&rest, "\n"));
	free(copy);
	if (kind == KIND_PRE_COMMIT)
		write_opaque(&meaning->listed, data, length);
	return !memchr(data, '\0', length);
}

/* What `git worktree add` and `git submodule add` write: a folder whose own files are watched. */
static bool is_usual_pointer(const char *path, const char *target)
{
	char *folder = path_parent(path), *resolved = path_resolve(folder, target);
	bool usual = !path_turns_back(target) &&
	             (strstr(resolved, "/.git/worktrees/") || strstr(resolved, "/.git/modules/"));

	free(folder);
	free(resolved);
	return usual;
}

static bool read_pointer(struct meaning *meaning, enum kind kind, const char *path, const char *data,
                         size_t length)
{
	const char *prefix = kind == KIND_GIT_POINTER ? "gitdir: " : "";
	size_t skipped = strlen(prefix);

	while (length > 0 && (data[length - 1] == '\n' || data[length - 1] == '\r'))
		length--;
	if (length < skipped || memcmp(data, prefix, skipped) != 0)
		return false;
	char *target = xasprintf("%.*s", (int)(length - skipped), data + skipped);

	if (kind == KIND_GIT_POINTER)
		add_setting(meaning, "gitdir", target, !is_usual_pointer(path, target));
	else if (strcmp(target, "../..") != 0 || fnmatch("*/.git/worktrees/*/commondir", path, 0) != 0)
		add_setting(meaning, "commondir", target, true);
	refer(meaning, target, KIND_GIT_POINTER);
	free(target);
	return true;
}

static bool read_parts(struct meaning *meaning, enum kind kind, const char *path, const char *data,
                       size_t length)
{
	switch (kind) {
	case KIND_GIT_CONFIG:
		/* .git/remotes and .git/branches are not in config syntax, so they count whole. */
		if (fnmatch("*/.git/remotes/*", path, 0) == 0 || fnmatch("*/.git/branches/*", path, 0) == 0)
			return false;
		return gitconfig_parse(data, length, judge_git_setting, meaning);
	case KIND_GIT_POINTER:
	case KIND_GIT_COMMONDIR:
		return read_pointer(meaning, kind, path, data, length);
	case KIND_PACKAGE:
	case KIND_AGENT_SETTINGS:
		return read_json(meaning, kind, data, length);
	case KIND_GIT_PACKED_REFS:
	case KIND_GIT_REBASE:
	case KIND_PRE_COMMIT:
		return read_lines(meaning, kind, data, length);
	case KIND_BARE_REPOSITORY:
		/* Being a bare repository is the finding. Which branch its HEAD names is not. */
		write_opaque(&meaning->listed, "", 0);
		return true;
	default:
		return false;
	}
}

void meaning_read(struct meaning *meaning, enum kind kind, const char *path, const char *data, size_t length)
{
	text_start(&meaning->listed);
	text_start(&meaning->alarm);
	if (!read_parts(meaning, kind, path, data, length)) {
		meaning->setting_count++;
		write_opaque(&meaning->listed, data, length);
		if (kinds[kind].unseen)
			write_opaque(&meaning->alarm, data, length);
	}
	text_finish(&meaning->listed);
	text_finish(&meaning->alarm);
}

void meaning_free(struct meaning *meaning)
{
	free(meaning->listed.data);
	free(meaning->alarm.data);
	free(meaning->local_origin);
}

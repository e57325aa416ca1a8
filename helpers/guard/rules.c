#include "guard/rules.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

#include "common/util.h"

const struct kind_info kinds[KIND_COUNT] = {
	[KIND_NONE] = {"none", .reason = ""},
	[KIND_GIT_CONFIG] = {"git-config", "git settings can name programs and remotes", .unseen = true},
	[KIND_GIT_HOOK] = {"git-hook", "git runs hooks at commit, checkout and push", .unseen = true},
	[KIND_GIT_POINTER] = {"git-pointer", "tells git where to find its settings and hooks", .unseen = true,
                              .passing = true},
	[KIND_GIT_COMMONDIR] = {"git-commondir", "makes git use another folder's settings and hooks",
                                .unseen = true, .passing = true},
	[KIND_GIT_REBASE] = {"git-rebase", "continuing this rebase runs its commands", .unseen = true,
                             .passing = true},
	[KIND_GIT_OBJECTS] = {"git-objects", "changes which objects and history git shows", .passing = true},
	[KIND_GIT_PACKED_REFS] = {"git-packed-refs", "refs/replace changes which objects git shows",
                                  .passing = true},
	[KIND_GIT_SETTINGS] = {"git-settings",
                               .reason = "chooses git's filters, diffs, submodules or LFS server"},
	[KIND_BARE_REPOSITORY] = {"bare-repository", "git takes this folder for a repository, hooks and all",
                                  .passing = true},
	[KIND_PRE_COMMIT] = {"pre-commit", "pre-commit runs these hooks at each commit", .unseen = true},
	[KIND_AGENT_SETTINGS] = {"agent-settings", "an agent on the host runs the hooks and servers set here",
                                 .unseen = true},
	[KIND_AGENT_HOOK] = {"agent-hook", "an agent on the host runs this", .unseen = true},
	[KIND_AGENT_FILE] = {"agent-file", .reason = "an agent on the host follows this"},
	[KIND_PACKAGE] = {"package-scripts", .reason = "the package manager runs these scripts"},
	[KIND_TOOL] = {"tool", .reason = "a shell or build tool runs what this says"},
	[KIND_EDITOR] = {"editor", .reason = "an editor runs the tasks and tools set here"},
	[KIND_CI] = {"ci", .reason = "CI runs this with the repository's secrets"},
	[KIND_WATCH] = {"watch", .reason = "named by the 'watch' setting"},
	[KIND_SETUID] = {"setuid", "runs with its owner's rights", .passing = true},
	[KIND_LINK] = {"link", "a link that can lead out of the share", .passing = true},
	[KIND_UNREADABLE] = {"unreadable", "the guard cannot check all that is in this folder",
                             .passing = true},
};

/* A rule that matches a folder covers all below it. Case is ignored, as some file systems do. */
struct rule {
	const char *path;
	enum kind kind;
};

/* From the top of a git folder. */
static const struct rule git_rules[] = {
	{"config", KIND_GIT_CONFIG},
	{"config.worktree", KIND_GIT_CONFIG},
	{"remotes", KIND_GIT_CONFIG},
	{"branches", KIND_GIT_CONFIG},
	{"hooks", KIND_GIT_HOOK},
	{"commondir", KIND_GIT_COMMONDIR},
	{"rebase-merge/git-rebase-todo", KIND_GIT_REBASE},
	{"rebase-merge/strategy", KIND_GIT_REBASE},
	{"sequencer/todo", KIND_GIT_REBASE},
	{"info/attributes", KIND_GIT_SETTINGS},
	{"info/grafts", KIND_GIT_OBJECTS},
	{"objects/info/alternates", KIND_GIT_OBJECTS},
	{"refs/replace", KIND_GIT_OBJECTS},
	{"packed-refs", KIND_GIT_PACKED_REFS},
};

/* At any depth. */
static const struct rule project_rules[] = {
	{".gitattributes", KIND_GIT_SETTINGS},
	{".gitmodules", KIND_GIT_SETTINGS},
	{".lfsconfig", KIND_GIT_SETTINGS},
	{".husky", KIND_GIT_HOOK},
	{".githooks", KIND_GIT_HOOK},
	{".lefthook", KIND_GIT_HOOK},
	{"lefthook.y*ml", KIND_GIT_HOOK},
	{"lefthook.toml", KIND_GIT_HOOK},
	{"lefthook.json*", KIND_GIT_HOOK},
	{"lefthook-local.*", KIND_GIT_HOOK},
	{".lefthook.*", KIND_GIT_HOOK},
	{".lefthook-local.*", KIND_GIT_HOOK},
	{".pre-commit-config.yaml", KIND_PRE_COMMIT},

	{".claude", KIND_AGENT_FILE},
	{".claude/settings.json", KIND_AGENT_SETTINGS},
	{".claude/settings.local.json", KIND_AGENT_SETTINGS},
	{".claude/hooks", KIND_AGENT_HOOK},
	/* Whole checkouts, judged like any other. */
	{".claude/worktrees", KIND_NONE},
	{".mcp.json", KIND_AGENT_SETTINGS},
	{"opencode.json", KIND_AGENT_SETTINGS},
	{"opencode.jsonc", KIND_AGENT_SETTINGS},
	{".opencode", KIND_AGENT_FILE},
	{".opencode/plugin", KIND_AGENT_HOOK},
	{".opencode/plugins", KIND_AGENT_HOOK},
	{".opencode/tool", KIND_AGENT_HOOK},
	{".opencode/tools", KIND_AGENT_HOOK},
	{".codex", KIND_AGENT_FILE},
	{".codex/config.toml", KIND_AGENT_HOOK},
	{".codex/hooks.json", KIND_AGENT_HOOK},

	{"package.json", KIND_PACKAGE},
	{".envrc", KIND_TOOL},
	{"mise.toml", KIND_TOOL},
	{"mise.*.toml", KIND_TOOL},
	{".mise.toml", KIND_TOOL},
	{".mise.*.toml", KIND_TOOL},
	{"mise/config.toml", KIND_TOOL},
	{".mise", KIND_TOOL},
	{"justfile", KIND_TOOL},
	{".justfile", KIND_TOOL},
	{".npmrc", KIND_TOOL},
	{".yarnrc", KIND_TOOL},
	{".yarnrc.yml", KIND_TOOL},
	{".pnpmfile.cjs", KIND_TOOL},
	{".cargo/config", KIND_TOOL},
	{".cargo/config.toml", KIND_TOOL},

	{".vscode", KIND_EDITOR},
	{".idea", KIND_EDITOR},
	{".devcontainer", KIND_EDITOR},
	{".devcontainer.json", KIND_EDITOR},

	{".github/workflows", KIND_CI},
	{".github/actions", KIND_CI},
	{".gitea/workflows", KIND_CI},
	{".forgejo/workflows", KIND_CI},
	{".gitlab-ci.yml", KIND_CI},
	{".gitlab/ci", KIND_CI},
	{".circleci", KIND_CI},
	{".buildkite", KIND_CI},
	{".woodpecker*", KIND_CI},
	{".travis.yml", KIND_CI},
	{".drone.yml", KIND_CI},
	{"azure-pipelines.yml", KIND_CI},
	{"bitbucket-pipelines.yml", KIND_CI},
	{"Jenkinsfile", KIND_CI},
};

enum kind kind_named(const char *name)
{
	for (enum kind kind = 0; kind < KIND_COUNT; kind++)
		if (strcmp(kinds[kind].name, name) == 0)
			return kind;
	return KIND_NONE;
}

enum kind kind_stronger(enum kind present, enum kind other)
{
	/* A hook's kind wins, since all of a hook matters, and only part of other files. */
	if (present == KIND_NONE || other == KIND_GIT_HOOK || other == KIND_AGENT_HOOK)
		return other;
	return !kinds[present].unseen && kinds[other].unseen ? other : present;
}

static unsigned count_slashes(const char *text)
{
	unsigned count = 0;

	for (; *text; text++)
		count += *text == '/';
	return count;
}

/* The last components of a path: from[0] is its name, from[1] starts one folder higher. */
#define TAIL_LIMIT 32
struct tails {
	const char *from[TAIL_LIMIT];
	unsigned count;
};

static void find_tails(struct tails *tails, const char *path)
{
	const char *end = path + strlen(path);

	for (tails->count = 0; end && tails->count < TAIL_LIMIT;) {
		end = memrchr(path, '/', (size_t)(end - path));
		tails->from[tails->count++] = end ? end + 1 : path;
	}
}

static bool matches(const struct tails *tails, const char *pattern)
{
	/* A shortcut, as every file meets every rule: nearly all differ in the first letter. */
	const char *slash = strrchr(pattern, '/'), *name = slash ? slash + 1 : pattern;
	bool literal = *name == '.' || (*name >= 'A' && (*name | 0x20) >= 'a' && (*name | 0x20) <= 'z');

	if (literal && (*name | 0x20) != (*tails->from[0] | 0x20))
		return false;
	unsigned above = count_slashes(pattern);

	return above < tails->count && fnmatch(pattern, tails->from[above], FNM_PATHNAME | FNM_CASEFOLD) == 0;
}

static bool starts_in_git_folder(const struct place *parent, const char *pattern)
{
	return parent->git_folders >> count_slashes(pattern) & 1;
}

/* A watch pattern with no slash skips dependencies and .git, where "Makefile" matches thousands. */
static bool watch_applies(const struct place *parent, const char *pattern)
{
	return strchr(pattern, '/') || !(parent->in_dependencies || parent->in_dot_git);
}

static bool in_project(const struct place *parent)
{
	return !parent->in_dot_git && !parent->in_dependencies;
}

static enum kind apply_project_rules(const struct tails *tails, enum kind kind)
{
	for (const struct rule *rule = project_rules; rule < project_rules + COUNT_OF(project_rules);
	     rule++) {
		if (!matches(tails, rule->path))
			continue;
		bool exempts = rule->kind == KIND_NONE && kind == KIND_AGENT_FILE;

		kind = exempts ? KIND_NONE : kind_stronger(kind, rule->kind);
	}
	return kind;
}

enum kind rules_classify(const char *path, const struct place *parent, char *const *watch)
{
	enum kind kind = parent->kind;
	struct tails tails;

	find_tails(&tails, path);
	if (strcasecmp(tails.from[0], ".git") == 0)
		return KIND_GIT_POINTER;
	/* Git puts these in each new repository, and runs none. */
	if (parent->git_folders & 2 && matches(&tails, "hooks/*.sample"))
		return KIND_NONE;
	for (size_t index = 0; parent->git_folders && index < COUNT_OF(git_rules); index++)
		if (starts_in_git_folder(parent, git_rules[index].path) &&
		    matches(&tails, git_rules[index].path))
			kind = kind_stronger(kind, git_rules[index].kind);
	if (in_project(parent))
		kind = apply_project_rules(&tails, kind);
	for (; *watch; watch++)
		if ((kind == KIND_NONE || kind == KIND_PACKAGE) && watch_applies(parent, *watch) &&
		    matches(&tails, *watch))
			kind = KIND_WATCH;
	return kind;
}

static void visit_pattern(const struct tails *tails, const struct rule *rule, unsigned git_folders,
                          rules_visit *visit, void *context)
{
	unsigned above = 0;

	for (const char *slash = rule->path; (slash = strchr(slash, '/')); slash++, above++) {
		char *start = xasprintf("%.*s", (int)(slash - rule->path), rule->path);

		if (rule->kind != KIND_NONE && above < TAIL_LIMIT && git_folders >> above & 1 &&
		    matches(tails, start))
			visit(context, slash + 1, rule->kind);
		free(start);
	}
}

void rules_through(const char *path, const struct place *parent, char *const *watch, rules_visit *visit,
                   void *context)
{
	const unsigned anywhere = ~0U;
	struct tails tails;

	find_tails(&tails, path);
	for (size_t index = 0; parent->git_folders && index < COUNT_OF(git_rules); index++)
		visit_pattern(&tails, &git_rules[index], parent->git_folders, visit, context);
	for (size_t index = 0; in_project(parent) && index < COUNT_OF(project_rules); index++)
		visit_pattern(&tails, &project_rules[index], anywhere, visit, context);
	for (; *watch; watch++)
		visit_pattern(&tails, &(struct rule){*watch, KIND_WATCH}, anywhere, visit, context);
}

static void take_first_kind(void *context, const char *rest, enum kind kind)
{
	enum kind *first = context;

	(void)rest;
	if (*first == KIND_NONE)
		*first = kind;
}

enum kind rules_classify_whole(const char *path, char *const *watch)
{
	char *start = xstrdup(path);
	struct place place = {0};

	for (char *slash = start; (slash = strchr(slash, '/')); slash++) {
		*slash = '\0';
		place.kind = rules_classify(start, &place, watch);
		*slash = '/';
	}
	free(start);
	enum kind kind = rules_classify(path, &place, watch);

	/* A file named like a watched folder, such as ".cargo", may be a link that stands for it. */
	rules_through(path, &place, watch, take_first_kind, &kind);
	return kind;
}

/* The one list of the files that a host runs without asking. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

enum kind {
	KIND_NONE,
	KIND_GIT_CONFIG,
	KIND_GIT_HOOK,
	KIND_GIT_POINTER,
	KIND_GIT_COMMONDIR,
	KIND_GIT_REBASE,
	KIND_GIT_OBJECTS,
	KIND_GIT_PACKED_REFS,
	KIND_GIT_SETTINGS,
	KIND_BARE_REPOSITORY,
	KIND_PRE_COMMIT,
	KIND_AGENT_SETTINGS,
	KIND_AGENT_HOOK,
	KIND_AGENT_FILE,
	KIND_PACKAGE,
	KIND_TOOL,
	KIND_EDITOR,
	KIND_CI,
	KIND_WATCH,
	KIND_SETUID,
	KIND_LINK,
	KIND_UNREADABLE,
	KIND_COUNT,
};

struct kind_info {
	const char *name; /* stored in the baseline, and shown in JSON */
	const char *reason;
	bool unseen;  /* runs with no sign to the user, so it may raise a notification */
	bool passing; /* its removal is no finding */
};

extern const struct kind_info kinds[KIND_COUNT];

enum kind kind_named(const char *name);
/* The kind for a file that two rules match. A kind that runs unseen is never weakened. */
enum kind kind_stronger(enum kind present, enum kind other);

/* What a folder passes on to its entries. */
struct place {
	enum kind kind;
	unsigned hops;             /* of the lead that gave it this kind, if one did */
	unsigned char git_folders; /* bit N: the folder N levels up is a git folder */
	bool in_dot_git;
	bool in_dependencies; /* such as node_modules, where only git's files are watched */
};

/* Lists of words end with NULL. */
enum kind rules_classify(const char *path, const struct place *parent, char *const *watch);
/* The same for a path in a commit, which has no folder to look at. */
enum kind rules_classify_whole(const char *path, char *const *watch);

/* For a link at path, such as ".cargo": each watched path that would be reached through it. */
typedef void rules_visit(void *context, const char *rest, enum kind kind);
void rules_through(const char *path, const struct place *parent, char *const *watch, rules_visit *visit,
                   void *context);

/* The changes that turn one state of a folder into another. */
#pragma once

#include "checkpoint/stored.h"
#include "common/util.h"

enum change { CHANGE_NONE, CHANGE_ADDED, CHANGE_DELETED, CHANGE_MODIFIED, CHANGE_TOUCHED };

/* Why a change is not made. */
enum kept {
	KEPT_NOT,
	KEPT_EDITED,
	KEPT_HISTORY,
	KEPT_UNSAVED,
	KEPT_BLOCKED,
	KEPT_FAILED,
	KEPT_DATABASE,
	KEPT_WORKTREE,
	KEPT_DAMAGED,
	KEPT_BOTH
};

struct step {
	const char *path;
	const struct entry *from, *to;
	struct step *parent;
	struct step *git_folder; /* the nearest, which may be this one */
	struct step *database;   /* the main file or the folder of the database that this is part of */
	enum change difference;  /* between the two sides, whoever made it */
	enum change change;
	enum kept kept;
	bool inside;        /* within both sides' scopes */
	bool blind;         /* one side did not record what is here */
	bool edited;        /* changed after the run ended, or during it by the host */
	bool forced;        /* edited, and to be replaced all the same */
	bool holds_edits;   /* this path, or one below it, is edited */
	bool tangled;       /* a git folder whose history moved on after the run */
	bool whole;         /* in a git folder that the run made, which goes or stays as one */
	bool occupied;      /* a folder with something in it that stays */
	bool chosen;        /* among the paths that the user named */
	bool foreign;       /* git's record of another worktree, or of its branch */
	bool worktree;      /* the folder of a linked worktree */
	bool needs_objects; /* a git folder of which a ref or the index is chosen */
};

/* What an undo is asked to do, and what is known of its run. */
struct choices {
	struct scopes only;
	bool force;        /* also replace what has changed since the run */
	bool overlapped;   /* another run was going on in the same repository */
	const char *start; /* the folder that the run started in, or NULL if that is unknown */
};

struct plan {
	struct checkpoint from, to;
	/* To undo a run: how the run left the folder, where "to" is how it found it. Otherwise NULL. */
	struct checkpoint *run_end;
	struct choices choices;
	struct step *steps;
	size_t count;
};

/* One step for each path that either side has, in the manifests' order. plan_make begins with this. */
void plan_pair(struct plan *plan);
void plan_make(struct plan *plan);
/* The step for the formatted path, or NULL. */
struct step *plan_find(const struct plan *plan, const char *format, ...) PRINTF_LIKE(2, 3);
/* The same for a path from a folder. */
struct step *plan_child(const struct plan *plan, const struct step *folder, const char *path);
/* For a loop over a folder and all below it: whether step, which may be past the last, is one of those. */
bool plan_within(const struct plan *plan, const struct step *step, const struct step *folder);
bool change_matters(enum change change);
bool step_acts(const struct step *step);
void step_keep(struct step *step, enum kept reason);
void step_force(struct step *step);

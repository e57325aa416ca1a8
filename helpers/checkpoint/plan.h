/* The changes that turn one state of a folder into another. */
#pragma once

#include "checkpoint/tree.h"

enum change { CHANGE_NONE, CHANGE_ADDED, CHANGE_DELETED, CHANGE_MODIFIED, CHANGE_TOUCHED };

/* Why a change is not made. */
enum kept { KEPT_NOT, KEPT_EDITED, KEPT_HISTORY, KEPT_UNSAVED, KEPT_BLOCKED, KEPT_FAILED };

struct step {
	const char *path;
	const struct entry *from, *to;
	struct step *parent;
	struct step *git_folder; /* the nearest, which may be this one */
	enum change change;
	enum kept kept;
	bool inside;      /* of both sides' scopes */
	bool blind;       /* a side does not know what is here */
	bool edited;      /* since the run */
	bool holds_edits; /* here or below */
	bool tangled;     /* a git folder whose history moved on after the run */
	bool whole;       /* in a git folder that the run made, which goes or stays as one */
	bool occupied;    /* a folder with something in it that stays */
};

struct plan {
	struct checkpoint from, to;
	/* To undo a run: how the run left the folder, where "to" is how it found it. Otherwise NULL. */
	struct checkpoint *run_end;
	struct step *steps;
	size_t count;
};

void plan_make(struct plan *plan);
bool step_acts(const struct step *step);
void step_keep(struct step *step, enum kept reason);

/* One watched file, as it is now or as it was accepted. */
#pragma once

#include <sys/stat.h>

#include "guard/leads.h"
#include "guard/store.h"
#include "guard/watches.h"

struct state {
	char *path;
	enum kind kind;
	mode_t mode;
	struct digest content; /* of the bytes or the link's target; empty if they were not read */
	struct digest meaning; /* of the part that matters (meaning.h); empty for a harmless file */
	struct digest alarm;   /* of the part that runs unseen; empty if there is none */
	/* Where a .git file or relative link leads, or a local clone's origin. Not stored. */
	char *target;
};

struct item {
	struct state state;
	struct leads leads;
	struct watch watch;
	bool wants_watch;
	struct item *next;
};

/* What all the reads of one pass share. */
struct reading {
	const struct settings *settings;
	bool keep_objects;
	size_t bytes_left;
};

/* A name in an open folder. */
struct entry {
	struct folder *folder;
	int folder_fd;
	const char *path, *name;
	struct stat status;
	enum kind kind;
	const char *git_folder; /* as in struct lead */
	unsigned hops;
};

/* These return NULL for an entry that is gone. */
struct item *item_of_file(struct reading *reading, const struct entry *entry);
/* Also NULL for a link that is not watched and stays inside the share. */
struct item *item_of_link(struct reading *reading, const struct entry *entry, const struct place *parent,
                          const struct leads *leads);
/* For a folder that cannot be checked. With a status, each change to the folder is a new finding. */
struct item *item_of_unreadable(const char *path, const struct stat *status);
void item_free(struct item *item);

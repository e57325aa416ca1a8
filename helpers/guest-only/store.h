/*
 * The content of SHARE/PATH is kept in STORE/PATH on the guest's disk, and mounted over it ("covers" it).
 * Paths here are within the share. Results are 0 or an errno. The caller lets one thread in at a time.
 */
#pragma once

#include <stdbool.h>

#include "guest-only/settings.h"

void store_open(const struct settings *settings);

/* Does nothing where there is a mount already. */
int store_cover(const char *path);
bool store_covers(const char *path);

/*
 * Unmounts an empty folder's cover, and removes its folder in the store. If that would expose the host's
 * files below it, the cover stays, and the result is EBUSY.
 */
int store_uncover(const char *path);
/* Whether store_uncover had to leave this folder, and it is still empty. Clears that mark. */
bool store_take_removed(const char *path);

/* Whether there is content for this path, or for any below it. */
bool store_holds(const char *path);
/* Deletes what is left of folders that the host has removed. */
int store_discard(const char *path);
/* Follows the renaming of a folder that has guest-only ones below it. */
int store_rename(const char *from, const char *to);
/* Moves the content of a plain folder into a covered one, which must be empty. */
int store_adopt(const char *from, const char *to);

/* cmocka fixtures that run a test inside a new, empty folder. */
#pragma once

#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define in_scratch_folder(test) cmocka_unit_test_setup_teardown(test, enter_scratch, remove_scratch)

static char scratch_path[32];

static inline int enter_scratch(void **state)
{
	(void)state;
	snprintf(scratch_path, sizeof(scratch_path), "/tmp/aibox-unit.XXXXXX");
	return mkdtemp(scratch_path) ? chdir(scratch_path) : -1;
}

static inline int remove_entry(const char *path, const struct stat *status, int type, struct FTW *place)
{
	(void)status, (void)type, (void)place;
	return remove(path);
}

static inline int remove_scratch(void **state)
{
	(void)state;
	return nftw(scratch_path, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

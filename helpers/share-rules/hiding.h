/* Which files the guest may not reach. A running daemon follows a change of the list. */
#pragma once

#include <stdbool.h>

/* The list is the file "names" in the folder. It is replaced by a rename. */
void hiding_start(const char *folder);

bool hiding_refuses_name(int folder, const char *name);
/* For a listing, whose names are spelled as the folder has them. */
bool hiding_omits(int folder, const char *name);
/* For a file that the guest holds already, which the host may have given a hidden name since. */
bool hiding_refuses_file(int fd);

/* Starting the relay's processes. */
#pragma once

#include <sys/types.h>

/* As fork, but failure is fatal, and the child gets this signal when its parent ends. */
pid_t child_fork(int signal_number);

/* Becomes the command, with no signal blocked. */
_Noreturn void child_execute(char **command);

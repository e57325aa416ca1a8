/* The process that stays with a job's command, apart from the server and its terminal. */
#pragma once

#include <stdbool.h>
#include <sys/types.h>

#define TICKS_A_SECOND 10

/* In a job's folder. */
#define JOB_ABOUT "about"   /* JSON, written before the job starts */
#define JOB_OUTPUT "output" /* locked while the runner lives */
#define JOB_RESULT "result"
#define JOB_CANCEL "cancel" /* made to ask the runner to end the command */
#define JOB_STATUS "status"
#define JOB_DISMISSED "dismissed" /* made once the user has seen how it ended */
/* The command writes these two (lib/base/progress.sh). Only their first line counts. */
#define JOB_STEP "step"
#define JOB_ACTIVITY "activity"

/* Its stdin, stdout and stderr are the command's. Further descriptors are locks, which it keeps. */
int runner_run(const char *folder, char **argv);

/* Waits for one tick at most, and leaves the child to be reaped. */
bool child_ends_this_tick(pid_t pid);
size_t size_of(int fd);

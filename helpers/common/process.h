/* Threads, child processes and this process's own limits. */
#pragma once

#include <pthread.h>
#include <stdbool.h>
#include <stddef.h>

/* A stack size of 0 is the default. With `thread` NULL it is detached. False with errno set. */
bool thread_start(pthread_t *thread, size_t stack_size, void *(*run)(void *), void *argument);

/* Runs a program from PATH to its end. Returns 0, why it did not start, or EIO if it failed. */
int run_program(const char *const command[]);
/* A status from wait(), as a shell reports it. */
int exit_status_of(int wait_status);

/* Raises the limit on open descriptors as far as this process may. */
void raise_descriptor_limit(void);

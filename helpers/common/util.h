/* What libc lacks: fatal errors, checked allocation, whole writes and the like. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <sys/types.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define PRINTF_LIKE(text, first) __attribute__((format(printf, text, first)))

#define DIGITS "0123456789"
#define SMALL_LETTERS "abcdefghijklmnopqrstuvwxyz"
#define LETTERS SMALL_LETTERS "ABCDEFGHIJKLMNOPQRSTUVWXYZ"

/* Print "program: message" on stderr and exit with status 1. */
_Noreturn void die(const char *format, ...) PRINTF_LIKE(1, 2);
_Noreturn void die_errno(const char *format, ...) PRINTF_LIKE(1, 2);
/* Print "usage: program ARGUMENTS" on stderr and exit with status 2. */
_Noreturn void die_usage(const char *arguments);

/* These end the program when memory runs out. */
void *xcalloc(size_t count, size_t size);
void *xreallocarray(void *memory, size_t count, size_t size);
char *xstrdup(const char *text);
char *xasprintf(const char *format, ...) PRINTF_LIKE(1, 2);

/* What follows the prefix, or NULL if the text is NULL or starts otherwise. */
const char *after_prefix(const char *text, const char *prefix);

/* As fork, but the child gets this signal when its parent ends. */
pid_t fork_dependent(int signal_number);

/* Closes the descriptor and returns -1, with errno as it was. */
int close_and_fail(int fd);
/* Write everything to a blocking descriptor, or return false with errno set. */
bool write_all(int fd, const void *data, size_t length);
/* The same for one that may be non-blocking. It waits for as long as the reader takes. */
bool write_waiting(int fd, const void *data, size_t length);

/* Milliseconds on a clock that never steps, and that counts the time spent asleep. */
long long now_ms(void);

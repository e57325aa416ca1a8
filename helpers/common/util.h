/* What libc lacks: fatal errors, checked allocation, whole writes and the like. */
#pragma once

#include <err.h>
#include <stdbool.h>
#include <stddef.h>
#include <sys/types.h>
#include <time.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define PRINTF_LIKE(text, first) __attribute__((format(printf, text, first)))

#define DIGITS "0123456789"
#define SMALL_LETTERS "abcdefghijklmnopqrstuvwxyz"
#define LETTERS SMALL_LETTERS "ABCDEFGHIJKLMNOPQRSTUVWXYZ"

/* Print "program: message" on stderr and exit with status 1. */
#define die(...) errx(1, __VA_ARGS__)
#define die_errno(...) err(1, __VA_ARGS__)
/* Print "usage: program ARGUMENTS" on stderr and exit with status 2. */
_Noreturn void die_usage(const char *arguments);

/* These end the program when memory runs out. */
void *xcalloc(size_t count, size_t size);
void *xreallocarray(void *memory, size_t count, size_t size);
char *xstrdup(const char *text);
char *xasprintf(const char *format, ...) PRINTF_LIKE(1, 2);

/* What follows the prefix, or NULL if the text is NULL or starts otherwise. */
const char *after_prefix(const char *text, const char *prefix);
bool ends_with(const char *text, const char *ending);
/* Whether the text holds only these characters. False if it is NULL or empty. */
bool made_of(const char *text, const char *characters);
/* Puts "?" in the place of each byte that is not printable ASCII, and returns the text. */
char *keep_printable(char *text);
/* The patterns end with NULL. They and the flags are fnmatch's. */
bool matches_any(const char *text, const char *const *patterns, int flags);
/* For qsort and bsearch, on an array of strings or of structures that begin with one. */
int compare_strings(const void *a, const void *b);
/* Takes as long wherever the first wrong byte is, so that timing does not help to guess the secret. */
bool is_secret(const char *text, size_t length, const char *secret);

/* As fork, but the child gets this signal when its parent ends. */
pid_t fork_dependent(int signal_number);

/* Closes the descriptor and returns -1, with errno as it was. */
int close_and_fail(int fd);
/* Write everything to a blocking descriptor, or return false with errno set. */
bool write_all(int fd, const void *data, size_t length);
/* The same for one that may be non-blocking. It waits for as long as the reader takes. */
bool write_waiting(int fd, const void *data, size_t length);

/* Everything up to the end and a NUL, from malloc. Else NULL with errno: EFBIG past the limit. */
char *read_limited(int fd, size_t limit, size_t *length);
char *read_file(const char *path, size_t limit, size_t *length);

/* A file in memory with these bytes, to be read from its start, or -1. */
int memory_file(const void *data, size_t length);
/* From the kernel, fit for secrets. Failure is fatal. */
void random_bytes(void *data, size_t length);

bool same_time(struct timespec a, struct timespec b);
/* Milliseconds on a clock that never steps, and that counts the time spent asleep. */
long long now_ms(void);

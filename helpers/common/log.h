/* An append-only log of bounded size, which many processes and threads may write at once. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* PATH becomes PATH.1 when it is full, so a log takes at most twice this. */
#define LOG_FILE_LIMIT ((size_t)10 * 1024 * 1024)

/*
 * Append one record (with its newline) whole or not at all, or return false with errno set.
 * A confined caller needs the log's folder among its write_paths.
 */
bool log_append(const char *path, const char *record, size_t length);

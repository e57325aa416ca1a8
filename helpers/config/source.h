/* A config file's text as UTF-8, and what it takes to write it back as it came. */
#pragma once

#include "config/pool.h"

#include <stdbool.h>

enum { SOURCE_MAX_BYTES = 1024 * 1024 };

struct source {
	const char *name;
	const char *text;
	const char *encoding, *mark, *line_end;
	struct buffer edited; /* holds the text once it has been changed */
	/* For the global file: that of the project's box, when a workspace's file is read over both. */
	const struct source *project;
	/* The file over both is a job's, and "project" is the box that the machine runs jobs under. */
	bool under_job;
};

/* A file that does not exist is empty. */
struct source source_read(const char *path);
struct source source_decode(const char *name, const char *bytes, size_t length);
struct buffer source_encode(const struct source *source);
/* Replace a range of the text. Pointers into the old text go stale. */
void source_splice(struct source *source, size_t start, size_t end, const char *text);
/* A hint to add to a fault, if that line or the one before has a look-alike character. Or "". */
const char *source_lookalike(const struct source *source, size_t line);

size_t line_start(const char *text, size_t offset);
/* The offset of the line's break, or of the end of the text. */
size_t line_end(const char *text, size_t offset);
size_t line_number(const char *text, size_t offset);

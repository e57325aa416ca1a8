/*
 * A strict JSON scanner that takes its input in pieces and builds no tree. A request may be 64 MiB
 * of hostile JSON and a reply has no limit, so a library that builds one would cost gigabytes.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#define JSON_MAX_DEPTH 200
/* Longer keys, strings and numbers are reported cut to this size, which no name we look for reaches. */
#define JSON_TEXT_SIZE 40

enum json_token { TOKEN_STRING, TOKEN_NUMBER, TOKEN_TRUE, TOKEN_FALSE, TOKEN_NULL, TOKEN_OPEN, TOKEN_CLOSE };

struct json_scanner;
typedef void json_visitor(void *context, const struct json_scanner *json, enum json_token token);

struct json_scanner {
	/* For the visitor. The token lies inside `depth` containers, and covers bytes `start` to `offset`. */
	size_t depth, start, offset;
	/* With escapes decoded; an escape of NUL or beyond ASCII becomes one byte beyond ASCII. */
	char text[JSON_TEXT_SIZE];
	struct {
		bool is_array;
		char key[JSON_TEXT_SIZE]; /* Empty in an array. */
	} levels[JSON_MAX_DEPTH];

	json_visitor *visit;
	void *context;
	int state;
	bool in_key;
	size_t text_length;
	unsigned code, digits_left;
	const char *word_rest;
	enum json_token word;
};

/* The document must be an object. */
void json_start(struct json_scanner *json, json_visitor *visit, void *context);
void json_feed(struct json_scanner *json, const char *data, size_t length);
/* Whether what was fed is exactly one valid document. */
bool json_complete(const struct json_scanner *json);

/* The key of the token (up = 0) or of a container around it; empty where there is none. */
const char *json_key(const struct json_scanner *json, size_t up);
/* The token as a count of at most JSON_MAX_COUNT, or -1. */
long long json_count(const struct json_scanner *json, enum json_token token);
#define JSON_MAX_COUNT 1000000000LL

/* FUSE requests, each sent as it is given. Nothing is looked up first, as a guest's own kernel would. */
#pragma once

#include <linux/fuse.h>
#include <stddef.h>

struct reply {
	int error; /* 0, or a positive errno */
	const void *data;
	size_t length;
};

struct request {
	enum fuse_opcode opcode;
	uint64_t node;
	const void *arguments;
	size_t length;
	const char *names[2]; /* each is sent with its NUL */
	const char *text;     /* sent without its NUL */
	size_t reply_length;  /* for a read. Otherwise there is room for any reply */
};

#define ARGUMENTS(type, ...) .arguments = &(struct type){__VA_ARGS__}, .length = sizeof(struct type)

void fuse_start(void);
/* The data lasts until the next call. */
struct reply fuse_send(struct request request);

/*
 * Holding something that a guest asked for until the user decides. lib/inbox/items.sh is the other side.
 *
 * Each door has a folder of its own, BOX_RUN/inbox/KIND, so that one that a guest has taken over cannot
 * answer for another. An item is a file there, named by its ID, which never changes:
 *
 *   aibox-inbox 1 CREATED EXPIRY
 *   TITLE
 *   DETAIL, any bytes to the end
 *
 * The user answers by renaming it to ID.yes or ID.no, and at its expiry the door renames it to ID.late.
 * Only one rename can succeed, so both sides agree on the outcome. Whoever waits has a shared lock on it.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <time.h>

/* How often a waiting door should call inbox_look. */
#define INBOX_LOOK_MS 100
#define INBOX_DETAIL_LIMIT ((size_t)16 << 20)

enum inbox_state {
	INBOX_WAITING,
	INBOX_APPROVED,
	INBOX_REJECTED,
	INBOX_UNANSWERED,
	INBOX_REPEATED,
	INBOX_FULL,
	INBOX_BROKEN,
};

struct inbox_item {
	const char *title; /* one line */
	const char *detail;
	size_t detail_length;
	int seconds;
	/* Whether a repeat shares the first one's answer. If not, one approval lets just one through. */
	bool merges;
};

struct inbox_ticket {
	char id[9];
	int fd;
	time_t expiry;
};

/*
 * Call it before confine(). The helper then needs to write `folder`, and to read the folder above it,
 * whose path this returns.
 */
const char *inbox_open(const char *folder);

/* After INBOX_WAITING, and only then, call inbox_leave in the end. Safe in any thread or process. */
enum inbox_state inbox_add(struct inbox_ticket *ticket, const struct inbox_item *item);
enum inbox_state inbox_look(const struct inbox_ticket *ticket);
/* The item leaves the inbox with the last one who waits for it. */
void inbox_leave(struct inbox_ticket *ticket);

/* Why it was not let through, for the guest and the log. */
const char *inbox_refusal(enum inbox_state state);

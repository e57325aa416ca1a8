/*
 * The tokens that a box and its tasks have spent, shared by their brokers: a folder with one append-only file
 * a day. docs/keys.md gives the format.
 *
 * Before a request leaves, the most it can cost is written down as a reservation (a "hold" line), and the
 * true cost replaces that afterwards. Meanwhile the broker locks the line. So a reservation with no lock is
 * one whose broker died, and it counts as spent.
 */
#pragma once

#include <pthread.h>
#include <sys/types.h>
#include <time.h>

#include "broker/meter.h"

#define NAME_SIZE 96
#define DAY_NAME_SIZE 16

/* Who spends: a provider, and a task's ID or "-" for the box itself. */
struct spender {
	char provider[NAME_SIZE], task[NAME_SIZE];
};

struct ledger_entry {
	struct spender spender;
	long long time, offset;
	int hour;
	struct tokens tokens;
};

struct tally {
	long long spent, reserved;
};

/* One day's file, as far as it has been read. */
struct ledger_day {
	int fd;
	char name[DAY_NAME_SIZE];
	off_t size;
	/* Only requests that began in this span count; until = 0 means no end. */
	long long since, until;
	/* The settled costs, summed for each spender and hour, and the reservations still open. */
	struct ledger_entry *sums, *reservations;
	size_t sum_count, reservation_count;
};

void ledger_day_name(char name[static DAY_NAME_SIZE], time_t time);
/* Reads a day. One with no file is empty. Whatever the result, call ledger_day_close. */
bool ledger_day_load(struct ledger_day *day, int folder, const char *name, long long since, long long until);
/* Locks writers out until it is closed, or a request that ends meanwhile would look abandoned. */
bool ledger_day_freeze(struct ledger_day *day);
void ledger_day_close(struct ledger_day *day);
/* NULL stands for every provider, or for the box and all of its tasks. */
struct tally ledger_day_tally(const struct ledger_day *day, const char *provider, const char *task);

/* Adds what was spent in each hour of the host's clock. */
void ledger_day_hours(const struct ledger_day *day, const char *provider, long long hours[static 24]);

struct ledger {
	int folder;
	pthread_mutex_t turn;
	struct ledger_day today;
};

#define LEDGER_START                                                                                         \
	{                                                                                                    \
		.folder = -1, .turn = PTHREAD_MUTEX_INITIALIZER, .today.fd = -1                              \
	}

/* A negative limit is none. */
struct limits {
	long long daily, task;
	/* When the task began, since it may run past midnight. */
	time_t task_start;
};

struct reservation {
	int fd; /* Negative when nothing is reserved. */
	struct ledger_entry entry;
};

enum admission {
	ADMITTED,
	/* The requests under way may use up what is left. Ask again when one has ended. */
	ADMIT_LATER,
	OVER_DAILY_CAP,
	OVER_TASK_CAP,
	LEDGER_BROKEN,
};

/* Reserves tokens if the caps allow. The caller fills in the spender and tokens. Thread-safe. */
enum admission ledger_admit(struct ledger *ledger, const struct limits *limits,
                            struct reservation *reservation, time_t now);
/* Replaces a reservation with the true cost. If that cannot be written, all of it stays spent. */
void ledger_settle(struct reservation *reservation, struct tokens cost);

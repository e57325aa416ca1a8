#include "broker/report.h"

#include <dirent.h>
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "broker/ledger.h"
#include "common/util.h"

struct span_of_days {
	const char *folder;
	long long since, until;
};

/* A damaged day is reported as far as it can be read, so that it does not take `status` down with it. */
static void load(struct ledger_day *day, const struct span_of_days *span, const char *name)
{
	char *path = xasprintf("%s/%s", span->folder, name);

	if (!ledger_day_load(day, AT_FDCWD, path, span->since, span->until) || !ledger_day_freeze(day))
		warnx("the token ledger %s is damaged or unreadable; remove it to count that day afresh",
		      path);
	snprintf(day->name, sizeof(day->name), "%.10s", name);
	free(path);
}

static void for_each_day(const struct span_of_days *span, void (*visit)(const struct ledger_day *, void *),
                         void *context)
{
	char first[DAY_NAME_SIZE];
	struct dirent **files = NULL;
	int count = scandir(span->folder, &files, NULL, alphasort);

	if (count < 0 && errno != ENOENT)
		die_errno("cannot read %s", span->folder);
	ledger_day_name(first, span->since);
	for (int index = 0; index < count; index++) {
		const char *name = files[index]->d_name;
		struct ledger_day day;

		if (fnmatch("[0-9][0-9][0-9][0-9]-[0-9][0-9]-[0-9][0-9]", name, 0) == 0 &&
		    strcmp(name, first) >= 0) {
			load(&day, span, name);
			visit(&day, context);
			ledger_day_close(&day);
		}
		free(files[index]);
	}
	free(files);
}

static void print_hours(const struct ledger_day *day, const char *provider)
{
	long long hours[24] = {0};

	ledger_day_hours(day, provider, hours);
	for (size_t hour = 0; hour < COUNT_OF(hours); hour++)
		printf("%c%lld", hour ? ',' : '[', hours[hour]);
	putchar(']');
}

int report_today(const char *folder, char **providers)
{
	char name[DAY_NAME_SIZE];
	struct ledger_day day;

	ledger_day_name(name, time(NULL));
	load(&day, &(struct span_of_days){.folder = folder}, name);
	putchar('[');
	for (char **provider = providers; *provider; provider++) {
		char *cap = *provider;

		strsep(&cap, "=");
		struct tally tally = ledger_day_tally(&day, *provider, NULL);

		printf("%s{\"provider\":\"%s\",\"tokens\":%lld,\"held\":%lld,\"cap\":%s,\"hours\":",
		       provider == providers ? "" : ",", *provider, tally.spent, tally.reserved,
		       cap && *cap ? cap : "null");
		print_hours(&day, *provider);
		putchar('}');
	}
	puts("]");
	ledger_day_close(&day);
	return 0;
}

struct total {
	const char *task;
	long long tokens;
};

static void add_day(const struct ledger_day *day, void *context)
{
	struct total *total = context;

	total->tokens += ledger_day_tally(day, NULL, total->task).spent;
}

int report_between(const char *folder, long long since, long long until, const char *task)
{
	struct total total = {.task = task};

	for_each_day(&(struct span_of_days){folder, since, until}, add_day, &total);
	printf("%lld\n", total.tokens);
	return 0;
}

#include "guard/live.h"

#include <err.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "common/util.h"
#include "guard/authors.h"
#include "guard/baseline.h"
#include "guard/report.h"
#include "guard/sandbox.h"

/* Lets a burst of writes, such as a checkout, end before it is judged. */
#define SETTLE_MS 200
/* After each pass the watcher rests for ten times as long as the pass took, up to this. */
#define LONGEST_REST_MS 1000
/* Polling the folders that have no watch may take 1/SCAN_SHARE of one processor. */
#define SCAN_SHARE 50

struct watcher {
	struct settings settings;
	struct baseline baseline;
	struct tree tree;
	struct stat settings_file, baseline_file;
	struct watch store_watch;
	struct text published;
	long long scan_seconds; /* 0 while everything has a watch */
};

static bool is_replaced(const char *path, struct stat *known)
{
	struct stat now = {0}, before = *known;

	stat(path, &now);
	*known = now;
	return now.st_ino != before.st_ino || !same_time(now.st_ctim, before.st_ctim);
}

static void mark_changed(struct folder *folder)
{
	/* NULL comes from the watch on the guard's own folder, which only wakes the loop. */
	if (folder)
		folder_mark_stale(folder);
}

static void mark_any(void *context, struct folder *folder)
{
	(void)context;
	folder_mark_stale(folder);
}

static void mark_unwatched(void *context, struct folder *folder)
{
	if (folder->unwatched)
		mark_any(context, folder);
}

static void find_unwatched(void *found, struct folder *folder)
{
	*(bool *)found |= folder->unwatched;
}

static void publish(struct watcher *watcher)
{
	struct states present = tree_states(&watcher->tree);
	struct findings findings =
		findings_between(&watcher->baseline.states, &present, &watcher->settings.roots);
	struct text *published = &watcher->published, report;

	report_recall_times(&findings);
	authors_find(&findings);
	report_fields(&report, &findings, watcher->scan_seconds);
	if (report.length != published->length || memcmp(report.data, published->data, report.length) != 0) {
		store_write(SEEN_BY_WATCHER, report.data, report.length, false);
		/* A reader that is busy must not stop the watching. */
		write_all(STDOUT_FILENO, "\n", 1);
	}
	free(published->data);
	*published = report;
	free(findings.at);
	free(present.at);
}

static long long processor_ms(void)
{
	struct timespec used;

	clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &used);
	return used.tv_sec * 1000LL + used.tv_nsec / 1000000;
}

/* Returns the processor time that it took. */
static long long run_pass(struct watcher *watcher, bool scanning)
{
	long long start = processor_ms();
	bool unwatched = !watcher->store_watch.descriptor;

	if (!watches_read(mark_changed))
		tree_visit(&watcher->tree, mark_any, NULL);
	if (scanning)
		tree_visit(&watcher->tree, mark_unwatched, NULL);
	if (is_replaced("baseline", &watcher->baseline_file)) {
		baseline_free(&watcher->baseline);
		baseline_load(&watcher->baseline);
	}
	tree_refresh(&watcher->tree);
	tree_visit(&watcher->tree, find_unwatched, &unwatched);
	if (unwatched && !watcher->scan_seconds)
		warnx("not every folder can have an inotify watch, so the others are scanned");
	if (!unwatched)
		watcher->scan_seconds = 0;
	else if (scanning || !watcher->scan_seconds)
		watcher->scan_seconds = 1 + (processor_ms() - start) * SCAN_SHARE / 1000;
	publish(watcher);
	return processor_ms() - start;
}

void live_run(void)
{
	static struct watcher watcher;
	struct pollfd events[] = {{.fd = watches_start(), .events = POLLIN}, {.fd = STDOUT_FILENO}};
	int store = open(".", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	long long next_scan = 0;

	signal(SIGPIPE, SIG_IGN);
	fcntl(STDOUT_FILENO, F_SETFL, fcntl(STDOUT_FILENO, F_GETFL) | O_NONBLOCK);
	watch_set(&watcher.store_watch, store, NULL, false);
	is_replaced("settings", &watcher.settings_file);
	settings_load(&watcher.settings);
	sandbox_enter(&watcher.settings, "live");
	tree_start(&watcher.tree, &watcher.settings, false);
	while (!is_replaced("settings", &watcher.settings_file)) {
		bool scanning = now_ms() >= next_scan;
		long long rest = 10 * run_pass(&watcher, scanning);
		long long rested = now_ms() + (rest < LONGEST_REST_MS ? rest : LONGEST_REST_MS);

		if (scanning)
			next_scan = now_ms() + watcher.scan_seconds * 1000;
		long long until_scan = next_scan > now_ms() ? next_scan - now_ms() : 0;

		if (poll(events, COUNT_OF(events), watcher.scan_seconds ? (int)until_scan : -1) <= 0)
			continue;
		/* The reader of stdout has gone. The tunnel starts a new watcher with a new reader. */
		if (events[1].revents)
			return;
		rest = rested - now_ms();
		poll(NULL, 0, rest > SETTLE_MS ? (int)rest : SETTLE_MS);
	}
}

#include "broker/ledger.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/number.h"
#include "common/util.h"

#define HEADER "aibox-usage 1"
#define MAX_LINE 512
/* About half a million requests. Failed ones cost no tokens, so the cap would not bound the file. */
#define MAX_DAY_BYTES (64 << 20)
#define MAX_NUMBER 4000000000000LL
#define MAX_TASK_DAYS 31L

void ledger_day_name(char name[static DAY_NAME_SIZE], time_t time)
{
	struct tm parts = {0};

	/* Read the time zone again, since a laptop may have moved to another. */
	tzset();
	localtime_r(&time, &parts);
	strftime(name, DAY_NAME_SIZE, "%Y-%m-%d", &parts);
}

static bool take_number(char **rest, long long *number)
{
	*number = number_parse(strsep(rest, " "), MAX_NUMBER);
	return *number >= 0;
}

static bool take_name(char **rest, char name[static NAME_SIZE])
{
	const char *word = strsep(rest, " ");

	return made_of(word, LETTERS DIGITS "._-") && snprintf(name, NAME_SIZE, "%s", word) < NAME_SIZE;
}

static void append_entry(struct ledger_entry **entries, size_t *count, const struct ledger_entry *entry)
{
	*entries = xreallocarray(*entries, *count + 1, sizeof(**entries));
	(*entries)[(*count)++] = *entry;
}

/* An attempt spends as "GROUP.ID", so the name "GROUP" stands for all the attempts of a group. */
static bool is_spent_by(const struct spender *spender, const char *task)
{
	size_t length = strlen(task);

	return strncmp(spender->task, task, length) == 0 && strchr(".", spender->task[length]);
}

static bool matches(const struct spender *spender, const char *provider, const char *task)
{
	return (!provider || strcmp(spender->provider, provider) == 0) &&
	       (!task || is_spent_by(spender, task));
}

/* What counts against that spender's limit: its own tokens, or those of its whole group. */
static struct tally budget_tally(const struct ledger_day *day, const struct spender *spender)
{
	char group[NAME_SIZE];

	snprintf(group, sizeof(group), "%.*s", (int)strcspn(spender->task, "."), spender->task);
	return ledger_day_tally(day, NULL, group);
}

static void add_settled(struct ledger_day *day, const struct ledger_entry *entry)
{
	for (size_t index = 0; index < day->reservation_count; index++)
		if (day->reservations[index].offset == entry->offset)
			day->reservations[index] = day->reservations[--day->reservation_count];
	for (struct ledger_entry *sum = day->sums; sum && sum < day->sums + day->sum_count; sum++) {
		if (sum->hour == entry->hour && strcmp(sum->spender.provider, entry->spender.provider) == 0 &&
		    strcmp(sum->spender.task, entry->spender.task) == 0) {
			sum->tokens.input += entry->tokens.input;
			sum->tokens.output += entry->tokens.output;
			return;
		}
	}
	append_entry(&day->sums, &day->sum_count, entry);
}

/* Takes one line without its newline, which began at day->size. False if it is damaged. */
static bool ledger_day_take(struct ledger_day *day, char *line)
{
	struct ledger_entry entry;
	struct tm clock = {0};

	if (day->size == 0)
		return strcmp(line, HEADER) == 0;
	const char *kind = strsep(&line, " ");
	bool is_reservation = strcmp(kind, "hold") == 0;

	if ((!is_reservation && strcmp(kind, "used") != 0) || !take_number(&line, &entry.offset) ||
	    !take_number(&line, &entry.time) || !take_name(&line, entry.spender.provider) ||
	    !take_name(&line, entry.spender.task) || !take_number(&line, &entry.tokens.input) ||
	    !take_number(&line, &entry.tokens.output) || line)
		return false;
	if (entry.time < day->since || (day->until && entry.time > day->until))
		return true;
	localtime_r(&(time_t){entry.time}, &clock);
	entry.hour = clock.tm_hour;
	if (is_reservation)
		append_entry(&day->reservations, &day->reservation_count, &entry);
	else
		add_settled(day, &entry);
	return true;
}

/* Reads the lines that are new. An unfinished last line is not one yet. */
static bool catch_up(struct ledger_day *day)
{
	char block[32 * MAX_LINE];

	for (;;) {
		ssize_t length = pread(day->fd, block, sizeof(block), day->size);
		char *line = block, *end;

		if (length < 0)
			return false;
		while ((end = memchr(line, '\n', (size_t)(block + length - line)))) {
			*end = '\0';
			if (!ledger_day_take(day, line))
				return false;
			day->size += end + 1 - line;
			line = end + 1;
		}
		if (line == block || (size_t)length < sizeof(block))
			return (size_t)length < sizeof(block);
	}
}

bool ledger_day_load(struct ledger_day *day, int folder, const char *name, long long since, long long until)
{
	*day = (struct ledger_day){.since = since, .until = until};
	snprintf(day->name, sizeof(day->name), "%s", name);
	day->fd = openat(folder, name, O_RDONLY | O_CLOEXEC);
	return day->fd < 0 ? errno == ENOENT : catch_up(day);
}

bool ledger_day_freeze(struct ledger_day *day)
{
	return day->fd < 0 || (flock(day->fd, LOCK_SH) == 0 && catch_up(day));
}

void ledger_day_close(struct ledger_day *day)
{
	if (day->fd >= 0)
		close(day->fd);
	free(day->sums);
	free(day->reservations);
	*day = (struct ledger_day){.fd = -1};
}

static struct flock line_lock(long long offset)
{
	return (struct flock){.l_type = F_WRLCK, .l_whence = SEEK_SET, .l_start = offset, .l_len = 1};
}

static bool is_under_way(const struct ledger_day *day, const struct ledger_entry *reservation)
{
	struct flock lock = line_lock(reservation->offset);

	return fcntl(day->fd, F_OFD_GETLK, &lock) == 0 && lock.l_type != F_UNLCK;
}

static long long total(const struct ledger_entry *entry)
{
	return entry->tokens.input + entry->tokens.output;
}

struct tally ledger_day_tally(const struct ledger_day *day, const char *provider, const char *task)
{
	struct tally tally = {0};

	for (size_t index = 0; index < day->sum_count; index++)
		if (matches(&day->sums[index].spender, provider, task))
			tally.spent += total(&day->sums[index]);
	for (size_t index = 0; index < day->reservation_count; index++) {
		const struct ledger_entry *reservation = &day->reservations[index];

		if (matches(&reservation->spender, provider, task))
			*(is_under_way(day, reservation) ? &tally.reserved : &tally.spent) +=
				total(reservation);
	}
	return tally;
}

void ledger_day_hours(const struct ledger_day *day, const char *provider, long long hours[static 24])
{
	for (size_t index = 0; index < day->sum_count; index++)
		if (matches(&day->sums[index].spender, provider, NULL))
			hours[day->sums[index].hour] += total(&day->sums[index]);
	for (size_t index = 0; index < day->reservation_count; index++)
		if (matches(&day->reservations[index].spender, provider, NULL) &&
		    !is_under_way(day, &day->reservations[index]))
			hours[day->reservations[index].hour] += total(&day->reservations[index]);
}

/*
 * The offset for the next line, for a writer that has the file's lock. It overwrites any unfinished line that
 * a full disk or a power cut left. Negative on failure.
 */
static off_t end_of_lines(int fd)
{
	char block[MAX_LINE];

	for (off_t end = lseek(fd, 0, SEEK_END), start; end != 0; end = start) {
		start = end > MAX_LINE ? end - MAX_LINE : 0;
		if (end < 0 || pread(fd, block, (size_t)(end - start), start) != end - start)
			return -1;
		const char *newline = memrchr(block, '\n', (size_t)(end - start));

		if (newline)
			return start + (newline + 1 - block);
	}
	return 0;
}

static bool write_entry(int fd, off_t position, const char *kind, const struct ledger_entry *entry)
{
	char line[MAX_LINE];
	int length = snprintf(line, sizeof(line), "%s %lld %lld %s %s %lld %lld\n", kind, entry->offset,
	                      entry->time, entry->spender.provider, entry->spender.task, entry->tokens.input,
	                      entry->tokens.output);

	return position > 0 && pwrite(fd, line, (size_t)length, position) == length;
}

/* Brings ledger->today up to date with the file that fd has open and locked. */
static bool follow(struct ledger *ledger, int fd, const char *name)
{
	static const char header[] = HEADER "\n";
	struct ledger_day *day = &ledger->today;
	struct stat opened, known;

	if (end_of_lines(fd) == 0 && pwrite(fd, header, strlen(header), 0) != (ssize_t)strlen(header))
		return false;
	/* Read on only if it is the same file: the day may be new, or the user may have mended it. */
	if (fstat(fd, &opened) == 0 && fstat(day->fd, &known) == 0 && opened.st_ino == known.st_ino &&
	    opened.st_size >= day->size && catch_up(day))
		return true;
	ledger_day_close(day);
	return ledger_day_load(day, ledger->folder, name, 0, 0) && day->fd >= 0;
}

static bool add_earlier_days(const struct ledger *ledger, const struct ledger_entry *entry, time_t start,
                             struct tally *tally)
{
	char name[DAY_NAME_SIZE], last[DAY_NAME_SIZE] = "";
	bool readable = true;

	if (start < entry->time - MAX_TASK_DAYS * 86400)
		start = entry->time - MAX_TASK_DAYS * 86400;
	/* Steps of half a day, so that a 23-hour day, when the clocks change, is not skipped. */
	for (; readable && start < entry->time; start += 43200) {
		struct ledger_day day;

		ledger_day_name(name, start);
		if (strcmp(name, last) == 0 || strcmp(name, ledger->today.name) >= 0)
			continue;
		memcpy(last, name, sizeof(last));
		readable = ledger_day_load(&day, ledger->folder, name, 0, 0) && ledger_day_freeze(&day);
		struct tally earlier = budget_tally(&day, &entry->spender);

		tally->spent += earlier.spent;
		tally->reserved += earlier.reserved;
		ledger_day_close(&day);
	}
	return readable;
}

static bool reaches(long long tokens, long long limit)
{
	return limit >= 0 && tokens >= limit;
}

static enum admission judge(const struct ledger *ledger, const struct limits *limits,
                            const struct ledger_entry *entry)
{
	struct tally daily = ledger_day_tally(&ledger->today, entry->spender.provider, NULL);
	struct tally task = budget_tally(&ledger->today, &entry->spender);

	if (limits->task >= 0 && !add_earlier_days(ledger, entry, limits->task_start, &task))
		return LEDGER_BROKEN;
	if (reaches(daily.spent, limits->daily))
		return OVER_DAILY_CAP;
	if (reaches(task.spent, limits->task))
		return OVER_TASK_CAP;
	if (reaches(daily.spent + daily.reserved, limits->daily) ||
	    reaches(task.spent + task.reserved, limits->task))
		return ADMIT_LATER;
	return ADMITTED;
}

static bool place_reservation(const struct ledger_day *day, struct reservation *reservation)
{
	struct flock lock = line_lock(day->size);

	reservation->entry.offset = day->size;
	return day->size < MAX_DAY_BYTES && fcntl(reservation->fd, F_OFD_SETLK, &lock) == 0 &&
	       write_entry(reservation->fd, day->size, "hold", &reservation->entry);
}

static void release(struct reservation *reservation)
{
	if (reservation->fd >= 0)
		close(reservation->fd);
	reservation->fd = -1;
}

enum admission ledger_admit(struct ledger *ledger, const struct limits *limits,
                            struct reservation *reservation, time_t now)
{
	enum admission admission = LEDGER_BROKEN;
	char name[DAY_NAME_SIZE];

	reservation->entry.time = now;
	ledger_day_name(name, now);
	pthread_mutex_lock(&ledger->turn);
	reservation->fd = openat(ledger->folder, name, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
	if (reservation->fd >= 0 && flock(reservation->fd, LOCK_EX) == 0 &&
	    follow(ledger, reservation->fd, name))
		admission = judge(ledger, limits, &reservation->entry);
	if (admission == ADMITTED && !place_reservation(&ledger->today, reservation))
		admission = LEDGER_BROKEN;
	if (admission == ADMITTED)
		flock(reservation->fd, LOCK_UN);
	else
		release(reservation);
	pthread_mutex_unlock(&ledger->turn);
	return admission;
}

void ledger_settle(struct reservation *reservation, struct tokens cost)
{
	reservation->entry.tokens = cost;
	if (reservation->fd >= 0 && flock(reservation->fd, LOCK_EX) == 0)
		write_entry(reservation->fd, end_of_lines(reservation->fd), "used", &reservation->entry);
	release(reservation);
}

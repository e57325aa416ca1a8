/* Makes a box's journal (common/journal.h) ready for a boot, closes it afterwards, and sets marks in it. */
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <sys/param.h>
#include <unistd.h>

#include "common/journal.h"
#include "common/util.h"

/* A start retires a table past this length, so that a journal stays small unless one boot fills it. */
#define RETIRE_BYTES (16U << 20)

static struct journal journal;

static int lock_state(void)
{
	int fd = open("state", O_RDWR | O_CREAT | O_CLOEXEC, 0600);

	if (fd < 0 || flock(fd, LOCK_EX) < 0)
		die_errno("cannot open the journal");
	journal_open(&journal, ".");
	return fd;
}

static void save_state(int fd)
{
	if (pwrite(fd, &journal.state, sizeof(journal.state), 0) != sizeof(journal.state) || fsync(fd) < 0)
		die_errno("cannot write the journal");
}

static void start_afresh(void)
{
	struct journal_state *state = &journal.state;

	journal_close(&journal);
	unlink(JOURNAL_TABLE_NAMES[JOURNAL_CURRENT]);
	unlink(JOURNAL_TABLE_NAMES[JOURNAL_PREVIOUS]);
	*state = (struct journal_state){.format = JOURNAL_FORMAT};
	random_bytes(&state->seed, sizeof(state->seed));
	state->mark = state->lost = journal_now();
}

/* The paths of other folders would mislead, and those of a folder that has moved would be missed. */
static void begin(char **folders)
{
	struct journal_state *state = &journal.state;
	int fd = lock_state();
	uint64_t hash = 0;

	for (; *folders; folders++)
		hash = journal_hash(hash, *folders, strlen(*folders) + 1);
	if (journal.damaged)
		start_afresh();
	if (hash != state->folders)
		state->lost = MAX(journal_now(), state->mark);
	if (journal.tables[JOURNAL_CURRENT].length > RETIRE_BYTES &&
	    rename(JOURNAL_TABLE_NAMES[JOURNAL_CURRENT], JOURNAL_TABLE_NAMES[JOURNAL_PREVIOUS]) == 0) {
		state->lost = MAX(state->lost, state->retired);
		state->retired = MAX(journal_now(), state->mark);
	}
	if (close(open(JOURNAL_TABLE_NAMES[JOURNAL_CURRENT], O_WRONLY | O_CREAT | O_CLOEXEC, 0600)) < 0)
		die_errno("cannot write the journal");
	state->folders = hash;
	snprintf(state->open_in, sizeof(state->open_in), "%s", journal_boot_id());
	save_state(fd);
}

/* From here on a crash of the host loses nothing. A journal that it has damaged is left for "begin". */
static void end(void)
{
	int fd = lock_state();

	if (journal.damaged || !*journal.state.open_in)
		return;
	for (int index = 0; index < JOURNAL_TABLES; index++) {
		const struct journal_table *table = &journal.tables[index];

		if (table->fd >= 0 && fsync(table->fd) < 0)
			die_errno("cannot write the journal");
		journal.state.lengths[index] = table->length;
	}
	memset(journal.state.open_in, 0, sizeof(journal.state.open_in));
	save_state(fd);
}

static void print_path(void *out, const struct journal_record *record)
{
	fwrite(journal_key(record), 1, record->key_length, out);
}

int main(int count, char **words)
{
	const char *action = count > 2 ? words[1] : "";

	if (strcmp(action, "mark") == 0) {
		printf("%" PRId64 "\n", journal_set_mark(words[2]));
	} else if (strcmp(action, "paths") == 0) {
		journal_open(&journal, words[2]);
		journal_each_path(&journal, 1, print_path, stdout);
	} else if (*action && chdir(words[2]) < 0) {
		die_errno("cannot enter %s", words[2]);
	} else if (strcmp(action, "begin") == 0) {
		begin(words + 3);
	} else if (strcmp(action, "end") == 0) {
		end();
	} else {
		die_usage("begin JOURNAL FOLDER... | end JOURNAL | mark JOURNAL | paths JOURNAL");
	}
	return fflush(stdout) != 0;
}

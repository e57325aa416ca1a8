#include "terminal/pump.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "common/confine.h"
#include "common/util.h"
#include "terminal/child.h"
#include "terminal/filter.h"
#include "terminal/keys.h"

#define CHUNK 16384

enum { FROM = STDIN_FILENO, TO = STDOUT_FILENO, PARENT = 3 };

static struct ask_scanner scanner;

static size_t receive(uint8_t *data)
{
	ssize_t length;

	/* Another program may have left the terminal non-blocking. */
	while ((length = read(FROM, data, CHUNK)) < 0) {
		if (errno != EINTR && errno != EAGAIN)
			return 0;
		poll(&(struct pollfd){FROM, POLLIN, 0}, 1, -1);
	}
	return (size_t)length;
}

static void deliver(const uint8_t *data, size_t length)
{
	if (!write_waiting(TO, data, length))
		_exit(1);
}

static size_t filter_chunk(struct filter *filter)
{
	static uint8_t data[CHUNK], out[FILTER_ROOM(CHUNK)];
	size_t length = receive(data);

	for (size_t done = 0, part; done < length; done += part) {
		const char *notice;

		part = ask_scan(&scanner, data + done, length - done, now_ms(), &notice);
		deliver(out, filter_pass(filter, data + done, part, out));
		if (notice)
			deliver(out, filter_pass(filter, (const uint8_t *)notice, strlen(notice), out));
	}
	return length;
}

static int copy_output(void)
{
	struct pollfd watched[] = {{FROM, POLLIN, 0}, {PARENT, POLLIN, 0}};
	struct filter filter = {0};
	uint8_t last[FILTER_ROOM(0)];
	int left = 0;

	while (TEMP_FAILURE_RETRY(poll(watched, COUNT_OF(watched), -1)) > 0 && !watched[1].revents)
		if (filter_chunk(&filter) == 0)
			break;
	/* Drain only what is there now: the SSH master has the pipe too, and a guest could keep it full. */
	ioctl(FROM, FIONREAD, &left);
	for (size_t length = 1; left > 0 && length > 0; left -= (int)length)
		length = filter_chunk(&filter);
	deliver(last, filter_finish(&filter, last));
	return 0;
}

/* The message is in the byte before the data, and goes on for this length. */
static bool relay_passes(uint8_t *data, uint8_t press, size_t length)
{
	uint8_t passes;

	data[-1] = press;
	if (!write_all(PARENT, data - 1, length + 1) || TEMP_FAILURE_RETRY(read(PARENT, &passes, 1)) != 1)
		_exit(1);
	return passes;
}

static int copy_keys(void)
{
	static uint8_t message[1 + CHUNK];
	uint8_t *data = message + 1;
	struct keys keys = {0};

	for (size_t length; (length = receive(data)) > 0;) {
		enum key key = keys_take(&keys, data, length, now_ms());
		bool passes = true;

		if (key == KEY_PASTE || key == KEY_YES)
			passes = relay_passes(data, key == KEY_PASTE ? PRESS_PASTE : PRESS_YES, 0);
		else if (keys_may_be_drop(data, length))
			passes = relay_passes(data, PRESS_DROP, length);
		if (passes)
			deliver(data, length);
	}
	return 1;
}

static pid_t start(int (*copy)(void), int from, int to, int parent)
{
	pid_t pid = child_fork(SIGKILL);
	sigset_t stop;

	if (pid > 0)
		return pid;
	if (dup2(from, FROM) < 0 || dup2(to, TO) < 0 || dup2(parent, PARENT) < 0)
		die_errno("cannot set up the relay");
	closefrom(PARENT + 1);
	/* The other signals stay blocked: what was printed before a Ctrl+C must still be shown. */
	sigemptyset(&stop);
	sigaddset(&stop, SIGTSTP);
	sigprocmask(SIG_UNBLOCK, &stop, NULL);
	confine(&(struct confinement){0});
	_exit(copy());
}

pid_t pump_output(int pipe_fd, int terminal, int finish, struct ask *ask)
{
	scanner.ask = ask;
	return start(copy_output, pipe_fd, terminal, finish);
}

pid_t pump_keys(int terminal, int pty, int presses)
{
	return start(copy_keys, terminal, pty, presses);
}

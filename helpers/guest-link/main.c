/* The guest's end of the handshake in common/handshake.h: runs sshd on the port, again and again. */
#include "common/handshake.h"
#include "common/number.h"
#include "common/util.h"

#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define RETRY_MICROSECONDS 50000
#define SYSTEMD_POWEROFF (SIGRTMIN + 4)
#define SSHD_LOG_BYTES 4096

/* Without udev the port has no name in /dev/virtio-ports. It is the only one, so take any. */
static int open_port(void)
{
	for (;; usleep(RETRY_MICROSECONDS)) {
		glob_t found;

		if (glob("/dev/vport*", 0, NULL, &found) != 0)
			continue;

		int port = open(found.gl_pathv[0], O_RDWR | O_CLOEXEC);

		globfree(&found);
		if (port >= 0)
			return port;
	}
}

/*
 * Makes the host's SSH master end, if it still waits for an earlier sshd. In a session, this text is an
 * invalid packet. Before the greeting, ssh skips text, but ends at the final NUL.
 */
static bool dismiss_master(int port)
{
	static const char text[] = "\nAIBOX-GOODBYE: this end of the link has closed its SSH session.\n";

	fcntl(port, F_SETFL, O_NONBLOCK);

	bool sent = write(port, text, sizeof(text)) > 0;

	fcntl(port, F_SETFL, 0);
	return sent;
}

static int port_in_use;

/* At shutdown, end the host's SSH master now. It would otherwise wait for the next boot. */
static void leave(int signal_number)
{
	(void)signal_number;
	_exit(dismiss_master(port_in_use) ? EXIT_SUCCESS : EXIT_FAILURE);
}

static void set_clock(const char *line)
{
	const char *digits = strrchr(line, ' ') + 1;
	long long milliseconds = number_parse_bytes(digits, strcspn(digits, "\n"), LLONG_MAX);

	if (clock_settime(CLOCK_REALTIME,
	                  &(struct timespec){milliseconds / 1000, milliseconds % 1000 * 1000000}))
		perror("cannot set the clock");
}

/* A file that cannot grow, so that sshd can neither fill the memory nor block on it. */
static int open_sshd_log(void)
{
	int log = memfd_create("sshd-log", MFD_CLOEXEC | MFD_ALLOW_SEALING);

	if (log < 0 || ftruncate(log, SSHD_LOG_BYTES) < 0 || fcntl(log, F_ADD_SEALS, F_SEAL_GROW) < 0)
		die_errno("cannot make a log for sshd");
	return log;
}

/* Tells the host why sshd failed, on the console. A log that starts "Accepted" is no failure. */
static void tell_console(int log)
{
	char text[SSHD_LOG_BYTES + 1] = "";
	int console = open("/dev/console", O_WRONLY | O_NOCTTY | O_CLOEXEC);

	if (console < 0)
		return;
	if (pread(log, text, SSHD_LOG_BYTES, 0) > 0 && !after_prefix(text, "Accepted "))
		dprintf(console, "aibox: sshd failed: %.*s\n", (int)strcspn(text, "\r\n"), text);
	close(console);
}

static void run_on_port(int port, char **command)
{
	int log = open_sshd_log();
	pid_t child = fork();

	if (child == 0) {
		dup2(port, STDIN_FILENO);
		dup2(port, STDOUT_FILENO);
		dup2(log, STDERR_FILENO);
		execv(command[0], command);
		dprintf(STDERR_FILENO, "cannot run %s: %s\n", command[0], strerror(errno));
		_exit(EXIT_FAILURE);
	}
	while (child > 0 && waitpid(child, NULL, 0) < 0 && errno == EINTR)
		continue;
	tell_console(log);
	close(log);
	dismiss_master(port);
}

static void power_off(void)
{
	kill(1, SYSTEMD_POWEROFF);
	/* If systemd hangs, the host cuts the power; have the data on the disks by then. */
	sync();
}

static void answer(int port, const char *line, char **command)
{
	bool wants_ssh = after_prefix(line, HANDSHAKE_SSH);
	bool wants_poweroff = after_prefix(line, HANDSHAKE_POWEROFF);

	if (!wants_ssh && !wants_poweroff && !after_prefix(line, HANDSHAKE_SYNC))
		return;
	write_all(port, line, strlen(line));
	if (wants_poweroff)
		power_off();
	if (wants_ssh) {
		set_clock(line);
		run_on_port(port, command);
	}
}

int main(int argc, char **argv)
{
	static char input[65536];
	char line[HANDSHAKE_LINE_MAX];
	size_t length = 0;

	if (argc < 2)
		die_usage("SSHD [ARGUMENT...]");

	int port = open_port();

	port_in_use = port;
	signal(SIGTERM, leave);
	dismiss_master(port);
	for (;;) {
		/* The host waits for each request's echo, so this read takes none of SSH's bytes. */
		ssize_t count = read(port, input, sizeof(input));

		/* The port reads as ended for as long as the host is not connected. */
		if (count <= 0)
			usleep(RETRY_MICROSECONDS);
		for (ssize_t i = 0; i < count; i++) {
			if (length < sizeof(line) - 1)
				line[length++] = input[i];
			if (input[i] != '\n')
				continue;
			line[length] = '\0';
			length = 0;
			answer(port, line, argv + 1);
		}
	}
}

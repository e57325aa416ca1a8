/*
 * aibox-guest-only SETTINGS COMMAND...: keeps the share's folders of certain names on the guest's disk.
 *
 * It mounts a folder of that disk over each one that exists, and becomes COMMAND, which is systemd. A
 * supervisor stays behind and sees every mkdir, rmdir and rename in the box: it covers a new folder
 * before its maker can write to it, and uncovers one that is being removed, which a mount would prevent.
 * This is for speed and tidiness, and protects nothing.
 */
#include <err.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include "common/unix_socket.h"
#include "common/util.h"
#include "guest-only/files.h"
#include "guest-only/intercept.h"
#include "guest-only/store.h"

static void load_settings(const char *path, struct settings *settings)
{
	CLOSED_ON_RETURN int file = open(path, O_RDONLY | O_CLOEXEC);
	struct stat status;

	if (file < 0 || fstat(file, &status) < 0)
		die_errno("cannot read %s", path);

	const char *text = mmap(NULL, (size_t)status.st_size, PROT_READ, MAP_PRIVATE, file, 0);

	if (text == MAP_FAILED || !settings_parse(text, (size_t)status.st_size, settings))
		die("%s is not a list of guest-only folders", path);

	const char *share = realpath(settings->share, NULL);

	if (!share)
		die_errno("cannot find the share %s", settings->share);
	settings->share = share;
}

static void cover_existing(const struct settings *settings)
{
	for (const char *path = settings->existing; *path; path = list_next(path)) {
		errno = store_cover(path);
		if (errno != 0 && errno != ENOENT)
			warn("cannot keep %s on the guest's disk", path);
	}
}

/* Shields the supervisor from signals and the OOM killer: without it, every mkdir would fail. */
static void become_hard_to_end(char *program_name)
{
	CLOSED_ON_RETURN int score = open("/proc/self/oom_score_adj", O_WRONLY | O_CLOEXEC);
	sigset_t all;

	write_all(score, "-1000", strlen("-1000"));
	sigfillset(&all);
	sigprocmask(SIG_BLOCK, &all, NULL);
	setsid();
	/* systemd leaves a process with this mark running until the very end of a shutdown. */
	program_name[0] = '@';
}

/* Calls wait in the kernel for as long as this process holds the listener, so a worker can be replaced. */
static _Noreturn void supervise(int channel, const struct settings *settings)
{
	int listener = -1, status;
	char byte;

	if (unix_receive(channel, &byte, 1, &listener) <= 0 || chdir("/") < 0)
		_exit(1);
	close(channel);
	for (;; sleep(1)) {
		pid_t worker = fork();

		if (worker == 0) {
			intercept_serve(listener, settings);
			_exit(0);
		}
		if (worker > 0 && waitpid(worker, &status, 0) == worker && status == 0)
			_exit(0);
	}
}

static void start_supervisor(const struct settings *settings, char *program_name)
{
	int channel[2];
	pid_t child = socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, channel) < 0 ? -1 : fork();

	if (child < 0)
		die_errno("cannot start the supervisor");
	if (child == 0) {
		close(channel[0]);
		become_hard_to_end(program_name);
		supervise(channel[1], settings);
	}
	if (unix_send(channel[0], "", 1, intercept_install()) < 0)
		die_errno("cannot reach the supervisor");
}

/* The host watches the console for these words. Process 1 then waits, as its exit is a panic. */
static void fail_boot(void)
{
	if (getpid() != 1)
		return;
	fputs("aibox: boot failed: cannot set up the guest-only folders\n", stderr);
	pause();
}

int main(int argc, char **argv)
{
	static struct settings settings;

	if (argc < 3 || argv[1][0] == '-')
		die_usage("SETTINGS COMMAND [ARGUMENT...]");
	atexit(fail_boot);

	mode_t inherited = umask(0);

	load_settings(argv[1], &settings);
	store_open(&settings);
	cover_existing(&settings);
	start_supervisor(&settings, argv[0]);
	umask(inherited);
	execvp(argv[2], argv + 2);
	die_errno("cannot run %s", argv[2]);
}

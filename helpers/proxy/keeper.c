#include "proxy/keeper.h"

#include <err.h>
#include <libgen.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/inotify.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

#include "common/process.h"
#include "common/unix_socket.h"
#include "common/util.h"
#include "proxy/policy.h"
#include "proxy/server.h"

#define PORT_COUNT (UINT16_MAX + 1)
#define UNWATCHED_REVIEW_MS 500

static const char *folder, *socket_folder;
static int server_channel;
static bool listening[PORT_COUNT];

static void send_order(uint16_t port, int listener)
{
	/* If the server has ended, SIGCHLD says so. */
	unix_send(server_channel, &(struct order){port}, sizeof(struct order), listener);
}

static bool hand_over_socket(const char *path, uint16_t port)
{
	int listener = unix_listen(path, SOCK_STREAM | SOCK_NONBLOCK);

	if (listener < 0) {
		warn("cannot listen on %s", path);
		return false;
	}
	send_order(port, listener);
	close(listener);
	return true;
}

static void listen_for_host_ports(const struct policy *policy)
{
	bool wanted[PORT_COUNT] = {false};
	time_t now = policy_now();

	for (size_t index = 0; index < policy->rule_count; index++)
		if (rule_is_host_port(&policy->rules[index], now))
			wanted[policy->rules[index].endpoint.port] = true;
	for (unsigned port = 1; port < PORT_COUNT; port++) {
		if (wanted[port] == listening[port])
			continue;
		char *path = xasprintf("%s/%u.sock", socket_folder, port);

		listening[port] = wanted[port] && hand_over_socket(path, (uint16_t)port);
		if (!wanted[port]) {
			unlink(path);
			send_order((uint16_t)port, -1);
		}
		free(path);
	}
}

static void follow_policy(const char *path)
{
	struct policy policy;

	send_order(0, -1);
	policy_read(&policy, path);
	listen_for_host_ports(&policy);
	policy_free(&policy);
}

/* -1 if the user has no inotify instance left. The policy is then polled, so rules still apply. */
static int watch_folder(void)
{
	int changes = inotify_init1(IN_CLOEXEC);

	if (changes >= 0 &&
	    inotify_add_watch(changes, folder, IN_MOVED_TO | IN_CLOSE_WRITE | IN_DELETE | IN_ATTRIB) >= 0)
		return changes;
	warn("cannot watch %s, so it is read twice a second", folder);
	if (changes >= 0)
		close(changes);
	return -1;
}

static void follow_until_signal(const char *socket_path, const char *policy_path, const sigset_t *signals)
{
	struct pollfd waits[] = {{.fd = signalfd(-1, signals, SFD_CLOEXEC), .events = POLLIN},
	                         {.fd = watch_folder(), .events = POLLIN}};
	char events[4096];

	if (waits[0].fd < 0)
		die_errno("cannot wait for signals");
	follow_policy(policy_path);
	if (!hand_over_socket(socket_path, 0))
		exit(1);
	while (poll(waits, COUNT_OF(waits), waits[1].fd < 0 ? UNWATCHED_REVIEW_MS : -1) >= 0 &&
	       !waits[0].revents) {
		if (waits[1].revents && read(waits[1].fd, events, sizeof(events)) < 0)
			die_errno("cannot watch %s", folder);
		follow_policy(policy_path);
	}
	unlink(socket_path);
	listen_for_host_ports(&(struct policy){0});
}

static void prepare_process(sigset_t *signals)
{
	closefrom(STDERR_FILENO + 1);
	raise_descriptor_limit();
	signal(SIGPIPE, SIG_IGN);
	/* The server leaves these blocked, and ends when the keeper does. */
	sigemptyset(signals);
	sigaddset(signals, SIGTERM);
	sigaddset(signals, SIGINT);
	sigaddset(signals, SIGHUP);
	sigaddset(signals, SIGCHLD);
	sigaction(SIGCHLD, &(struct sigaction){.sa_handler = SIG_DFL, .sa_flags = SA_NOCLDSTOP}, NULL);
	sigprocmask(SIG_BLOCK, signals, NULL);
}

int keeper_run(const char *socket_path, const char *policy_path, const char *log_path,
               const char *inbox_folder)
{
	int channel[2], status;
	sigset_t signals;

	prepare_process(&signals);
	if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, channel) < 0)
		die_errno("cannot make a socket pair");
	pid_t server = fork();

	if (server < 0)
		die_errno("cannot start the server");
	close(channel[server == 0 ? 0 : 1]);
	if (server == 0)
		server_run(channel[1], policy_path, log_path, inbox_folder);
	server_channel = channel[0];
	folder = dirname(xstrdup(policy_path));
	socket_folder = dirname(xstrdup(socket_path));
	follow_until_signal(socket_path, policy_path, &signals);
	close(server_channel);
	if (waitpid(server, &status, 0) < 0)
		die_errno("cannot wait for the server");
	if (WIFSIGNALED(status))
		warnx("the server ended: %s", strsignal(WTERMSIG(status)));
	return status != 0;
}

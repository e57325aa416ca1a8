/*
 * The key broker: passes a box's model requests to their providers, adds the API key, and counts
 * the tokens. docs/keys.md describes it. It also lends tokens for other APIs (api_call.h) and for MCP
 * servers (mcp_remote.h). The same program reads the ledger for the shell.
 */
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "broker/keeper.h"
#include "broker/mcp_remote.h"
#include "broker/report.h"
#include "broker/server.h"
#include "common/number.h"
#include "common/unix_socket.h"
#include "common/util.h"

static const char usage[] = "serve SOCKET SETTINGS LEDGER LOG_FOLDER INBOX KEYS RUNNER...\n"
			    "   or: mcp SETTINGS\n"
			    "   or: today LEDGER [PROVIDER=[CAP]]...\n"
			    "   or: between LEDGER SINCE UNTIL [TASK]";

static _Noreturn void serve(const char *socket_path, const struct server_paths *paths, const char *keys,
                            char **runner)
{
	pid_t server;
	int ends[2], status = 0;

	closefrom(STDERR_FILENO + 1);
	signal(SIGPIPE, SIG_IGN);
	/* Keys must not end up in a core dump. */
	prctl(PR_SET_DUMPABLE, 0);
	int listener = unix_listen(socket_path, SOCK_STREAM);

	if (listener < 0)
		die_errno("cannot listen on %s", socket_path);
	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) < 0 ||
	    (server = fork_dependent(SIGKILL)) < 0)
		die_errno("cannot start the server");
	if (server == 0) {
		close(ends[0]);
		server_run(listener, ends[1], paths);
	}
	close(ends[1]);
	close(listener);
	keeper_serve(ends[0], keys, runner);
	kill(server, SIGKILL);
	waitpid(server, &status, 0);
	die("the server ended with wait status %d", status);
}

static long long unix_time(const char *text)
{
	long long seconds = number_parse(text, LLONG_MAX);

	if (seconds < 0 || strlen(text) > 12)
		die_usage(usage);
	return seconds;
}

int main(int count, char **words)
{
	const char *action = count > 2 ? words[1] : "";

	/* A unit and a shell must agree on when the day ends, so both go by the system's zone. */
	unsetenv("TZ");
	if (strcmp(action, "serve") == 0 && count >= 9)
		serve(words[2], &(struct server_paths){words[3], words[4], words[5], words[6]}, words[7],
		      words + 8);
	if (strcmp(action, "mcp") == 0 && count == 3)
		return mcp_remote_run(words[2]);
	if (strcmp(action, "today") == 0)
		return report_today(words[2], words + 3);
	if (strcmp(action, "between") == 0 && (count == 5 || count == 6))
		return report_between(words[2], unix_time(words[3]), unix_time(words[4]), words[5]);
	die_usage(usage);
}

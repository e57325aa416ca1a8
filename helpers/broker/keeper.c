#include "broker/keeper.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "common/socket.h"
#include "common/util.h"

#define KEY_HEADER "aibox-secret 1 key\n"
#define COMMAND_HEADER "aibox-secret 1 command\n"
/* The least time between reruns of a key's command, or a guest could flood the user with prompts. */
#define RERUN_MS 10000
#define MAX_RUNNER_WORDS 8

struct question {
	char provider[PROVIDER_SIZE];
	char is_rejection;
};

/* A command's result, good until the provider rejects it or the user sets the key again. */
struct result {
	struct result *next;
	char provider[PROVIDER_SIZE];
	struct timespec file_changed;
	long long time;
	bool doubtful;
	struct key key;
};

static struct result *results;

/* The key goes into a header, so it has to be one word. */
static bool read_key(FILE *file, struct key *key)
{
	char line[KEY_SIZE + 1];
	size_t length = 0;

	if (!fgets(line, sizeof(line), file))
		return false;
	while (isgraph((unsigned char)line[length]))
		length++;
	if (length == 0 || line[length] != '\n')
		return false;
	memcpy(key->text, line, length);
	key->status = KEY_FOUND;
	return true;
}

static _Noreturn void become_runner(char **runner, char *provider, int output)
{
	char *words[MAX_RUNNER_WORDS + 2] = {runner[0]};
	size_t count = 1;

	for (; runner[count] && count < MAX_RUNNER_WORDS; count++)
		words[count] = runner[count];
	words[count] = provider;
	signal(SIGPIPE, SIG_DFL);
	if (prctl(PR_SET_PDEATHSIG, SIGTERM) == 0 && dup2(output, STDOUT_FILENO) >= 0)
		execv(words[0], words);
	die_errno("cannot run %s", words[0]);
}

static void run_command(char **runner, struct result *result)
{
	int ends[2];
	pid_t child;

	if (pipe2(ends, O_CLOEXEC) < 0 || (child = fork()) < 0)
		die_errno("cannot run the command for a key");
	if (child == 0)
		become_runner(runner, result->provider, ends[1]);
	close(ends[1]);
	FILE *output = fdopen(ends[0], "r");

	if (!output)
		die_errno("cannot read from the command for a key");
	result->key = (struct key){.status = KEY_COMMAND_FAILED};
	result->doubtful = !read_key(output, &result->key);
	fclose(output);
	waitpid(child, NULL, 0);
	result->time = now_ms();
}

static struct result *find_result(const char *provider)
{
	struct result *result = results;

	while (result && strcmp(result->provider, provider) != 0)
		result = result->next;
	return result;
}

static struct key command_key(char **runner, const char provider[static PROVIDER_SIZE],
                              struct timespec changed)
{
	struct result *result = find_result(provider);

	if (!result) {
		result = xcalloc(1, sizeof(*result));
		memcpy(result->provider, provider, PROVIDER_SIZE);
		result->next = results;
		results = result;
	}
	if (!same_time(changed, result->file_changed) ||
	    (result->doubtful && now_ms() - result->time >= RERUN_MS))
		run_command(runner, result);
	result->file_changed = changed;
	return result->key;
}

static struct key look_up(const char *folder, char **runner, const char provider[static PROVIDER_SIZE])
{
	char *path = xasprintf("%s/%s", folder, provider), header[sizeof(COMMAND_HEADER)];
	FILE *file = fopen(path, "re");
	struct key key = {.status = !file && errno == ENOENT ? KEY_NOT_SET : KEY_DAMAGED};
	struct stat status;

	free(path);
	if (!file)
		return key;
	if (fgets(header, sizeof(header), file) && fstat(fileno(file), &status) == 0) {
		if (strcmp(header, KEY_HEADER) == 0)
			read_key(file, &key);
		else if (strcmp(header, COMMAND_HEADER) == 0)
			key = command_key(runner, provider, status.st_ctim);
	}
	fclose(file);
	return key;
}

void keeper_serve(int server, const char *keys_folder, char **runner)
{
	struct question question;

	while (socket_receive_all(server, &question, sizeof(question))) {
		if (question.provider[PROVIDER_SIZE - 1] || !route_is_provider_name(question.provider))
			die("the server asked for something that is not a key");
		if (question.is_rejection) {
			struct result *result = find_result(question.provider);

			if (result)
				result->doubtful = true;
			continue;
		}
		struct key key = look_up(keys_folder, runner, question.provider);

		if (!write_all(server, &key, sizeof(key)))
			return;
	}
}

static void converse(int keeper, const char *provider, struct key *answer)
{
	static pthread_mutex_t turn = PTHREAD_MUTEX_INITIALIZER;
	struct question question = {.is_rejection = answer ? 0 : 1};

	snprintf(question.provider, sizeof(question.provider), "%s", provider);
	pthread_mutex_lock(&turn);
	/* The keeper has gone. Not exit(): its handlers would shut TLS down under other threads. */
	if (!write_all(keeper, &question, sizeof(question)) ||
	    (answer && !socket_receive_all(keeper, answer, sizeof(*answer))))
		_exit(1);
	pthread_mutex_unlock(&turn);
}

void keeper_ask(int keeper, const char *provider, struct key *key)
{
	converse(keeper, provider, key);
}

void keeper_report_rejected(int keeper, const char *provider)
{
	converse(keeper, provider, NULL);
}

#include "web/command.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "common/process.h"
#include "common/util.h"
#include "web/reply.h"
#include "web/runner.h"
#include "web/spawn.h"
#include "web/warnings.h"

#define COMMAND_SECONDS 300
#define MESSAGE_LIMIT ((size_t)16 * 1024)

void command_words(const char *argv[COMMAND_WORD_LIMIT], const struct session *session,
                   const struct call *call)
{
	static char program[PATH_MAX + sizeof("/aibox")];

	snprintf(program, sizeof(program), "%s/aibox", session->root);
	*argv++ = program;
	if (call->box) {
		*argv++ = "--box";
		*argv++ = call->box;
	}
	for (const char *const *word = call->words; *word; word++)
		*argv++ = *word;
	*argv = NULL;
}

/* Returns its exit status, or -1 after a reply. The server ends a command that is left running. */
static int await_command(pid_t pid, int output, int errors)
{
	int status = 0;

	for (int ticks = 0; ticks < COMMAND_SECONDS * TICKS_A_SECOND; ticks++) {
		bool ended = child_ends_this_tick(pid);

		if (size_of(output) > RESULT_LIMIT || size_of(errors) > RESULT_LIMIT) {
			reply_error(502,
			            "aibox printed more than the console's limit of 32 MiB; use a terminal");
			return -1;
		}
		if (ended && waitpid(pid, &status, 0) == pid)
			return exit_status_of(status);
	}
	reply_error(504, "aibox did not answer within 5 minutes");
	return -1;
}

static void reply_failure(int status, int errors)
{
	size_t length;
	char *message = read_tail(errors, MESSAGE_LIMIT, &length);

	if (length == 0) {
		free(message);
		message = xasprintf("aibox ended with status %d", status);
	}
	reply_error(status == 2 ? 400 : 409, message);
	free(message);
}

static void reply_with_warnings(const char *answer, size_t length, int errors)
{
	json_t *warnings = warnings_in_file(errors);

	reply_head(200, WARNED_TYPE);
	fputs("{\"answer\":", stdout);
	fwrite(answer, 1, length, stdout);
	fputs(",\"warnings\":", stdout);
	json_dumpf(warnings, stdout, JSON_COMPACT);
	puts("}");
	fflush(stdout);
	json_decref(warnings);
}

/* Frees the text, and returns {"text": ...} in its place. */
static char *as_document(char *text, size_t *length)
{
	json_t *document = json_pack("{so}", "text", text_of(text, *length));
	char *dumped = json_dumps(document, JSON_COMPACT);

	if (!dumped)
		die("out of memory");
	*length = strlen(dumped);
	json_decref(document);
	free(text);
	return dumped;
}

void command_answer(const struct session *session, const struct route *route, const struct call *call,
                    const char *accept)
{
	const char *argv[COMMAND_WORD_LIMIT];
	int output = memfd_create("output", MFD_CLOEXEC), errors = memfd_create("errors", MFD_CLOEXEC);
	const int fds[] = {SPAWN_NULL, output, errors};
	size_t length;

	command_words(argv, session, call);
	pid_t pid = output < 0 || errors < 0 ? -1 : spawn((char **)argv, environ, fds, 3, SPAWN_HERE);

	if (pid < 0) {
		reply_error(500, "the console cannot run aibox");
		return;
	}
	int status = await_command(pid, output, errors);

	if (status < 0)
		return;
	char *text = read_tail(output, RESULT_LIMIT, &length);

	if (route->kind == ROUTE_TEXT)
		text = as_document(text, &length);
	if (status != 0 && !(status == 1 && route->one_is_answer && length > 0))
		reply_failure(status, errors);
	else if (accept && strstr(accept, WARNED_TYPE))
		reply_with_warnings(text, length, errors);
	else
		reply_bytes(200, "application/json", text, length);
	free(text);
}

#include "web/jobs.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "common/number.h"
#include "common/util.h"
#include "web/command.h"
#include "web/reply.h"
#include "web/runner.h"
#include "web/spawn.h"
#include "web/warnings.h"

#define JOB_LIMIT 10000
#define RUNNING_LIMIT 16
#define LISTED_LIMIT 50
#define PROGRESS_LIMIT 400
#define PRINTED_LIMIT ((size_t)2000)
#define SHOWN_LIMIT ((size_t)64 * 1024)

/* Valid until the next call. */
static const char *path_of(int id, const char *file)
{
	static char path[64];

	snprintf(path, sizeof(path), FOLDER_JOBS "/%d/%s", id, file);
	return path;
}

static bool has_file(int id, const char *file)
{
	return access(path_of(id, file), F_OK) == 0;
}

static int newest_id(void)
{
	int id = 0;

	while (id < JOB_LIMIT && has_file(id + 1, ""))
		id++;
	return id;
}

/* Tests the runner's lock. Ours is shared, so two such tests do not take each other for the runner. */
static bool is_running(int id)
{
	int fd = has_file(id, JOB_STATUS) ? -1 : open(path_of(id, JOB_OUTPUT), O_RDONLY | O_CLOEXEC);

	if (fd < 0)
		return false;
	bool running = flock(fd, LOCK_SH | LOCK_NB) < 0;

	close(fd);
	return running;
}

static json_t *load(int id, const char *file)
{
	return json_load_file(path_of(id, file), JSON_DECODE_ANY, NULL);
}

static json_t *describe(int id)
{
	json_t *job = load(id, JOB_ABOUT);
	bool running = is_running(id);
	json_t *status = running ? NULL : load(id, JOB_STATUS);
	const char *state = has_file(id, JOB_CANCEL) ? "cancelled" : "failed";

	if (running)
		state = "running";
	else if (status && json_integer_value(status) == 0)
		state = "done";
	json_object_set_new(job, "state", json_string(state));
	json_object_set_new(job, "status", status ? status : json_null());
	json_object_set_new(job, "dismissed", json_boolean(has_file(id, JOB_DISMISSED)));
	/* Read after the state, so that an ended job has all of its warnings. */
	int fd = open(path_of(id, JOB_OUTPUT), O_RDONLY | O_CLOEXEC);

	json_object_set_new(job, "warnings", warnings_in_file(fd));
	close(fd);
	return job;
}

static bool has_state(const json_t *job, const char *state)
{
	return job && strcmp(json_string_value(json_object_get(job, "state")), state) == 0;
}

static bool is_unseen(const json_t *job)
{
	return json_is_false(json_object_get(job, "dismissed")) &&
	       (has_state(job, "failed") || json_array_size(json_object_get(job, "warnings")) > 0);
}

static json_t *first_line(int id, const char *file)
{
	int fd = open(path_of(id, file), O_RDONLY | O_CLOEXEC);
	char line[PROGRESS_LIMIT + 1] = "";

	if (fd < 0)
		return NULL;
	size_t length = read(fd, line, PROGRESS_LIMIT) > 0 ? strcspn(line, "\n") : 0;

	close(fd);
	return length ? text_of(line, length) : NULL;
}

static json_t *progress_of(int id)
{
	json_t *line = first_line(id, JOB_STEP);
	json_t *count = line ? json_loads(json_string_value(line), 0, NULL) : NULL;
	json_t *progress = json_pack("{sO? sO? so?}", "step", json_array_get(count, 0), "steps",
	                             json_array_get(count, 1), "activity", first_line(id, JOB_ACTIVITY));

	json_decref(line);
	json_decref(count);
	return progress;
}

static void show(int status, int id)
{
	json_t *job = describe(id), *result = load(id, JOB_RESULT);
	int fd = open(path_of(id, JOB_OUTPUT), O_RDONLY | O_CLOEXEC);
	size_t length;
	char *output = read_tail(fd, SHOWN_LIMIT, &length);

	json_object_set_new(job, "output", text_of(output, length));
	json_object_set_new(job, "result", result ? result : json_null());
	json_object_set_new(job, "progress", is_running(id) ? progress_of(id) : json_null());
	reply_json(status, job);
	free(output);
}

/* Returns 0 after a reply. */
static int find(const char *text)
{
	long long id = number_parse(text, JOB_LIMIT);

	if (id > 0 && has_file((int)id, JOB_ABOUT))
		return (int)id;
	reply_error(404, "there is no such job");
	return 0;
}

void jobs_show(const char *id)
{
	int found = find(id);

	if (found)
		show(200, found);
}

static void cancel(int id)
{
	if (is_running(id))
		touch(path_of(id, JOB_CANCEL));
}

void jobs_cancel(const char *id)
{
	int found = find(id);

	if (found) {
		cancel(found);
		show(200, found);
	}
}

void jobs_dismiss(const char *id)
{
	int found = find(id);

	if (!found)
		return;
	if (!is_running(found))
		touch(path_of(found, JOB_DISMISSED));
	show(200, found);
}

/* The output may quote a guest, so no control character but a newline gets to the terminal. */
static void print_unseen(int id, const json_t *job)
{
	int fd = open(path_of(id, JOB_OUTPUT), O_RDONLY | O_CLOEXEC);
	const json_t *warnings = json_object_get(job, "warnings");
	size_t length;
	char *text = has_state(job, "failed") ? read_tail(fd, PRINTED_LIMIT, &length) : xstrdup("");

	for (size_t index = 0; index < json_array_size(warnings); index++) {
		const char *warning = json_string_value(json_array_get(warnings, index));
		char *longer = strstr(text, warning) ? xstrdup(text)
		                                     : xasprintf("%s" WARNING_MARK "%s\n", text, warning);

		free(text);
		text = longer;
	}
	fprintf(stderr, "The job '%s' %s:\n", json_string_value(json_object_get(job, "route")),
	        has_state(job, "failed") ? "failed" : "warned");
	for (char *rest = text; rest && *rest;)
		fprintf(stderr, "  %s\n", keep_printable(strsep(&rest, "\n")));
	free(text);
	close(fd);
}

void jobs_print_unseen(void)
{
	for (int id = 1, newest = newest_id(); id <= newest; id++) {
		json_t *job = describe(id);

		if (is_unseen(job))
			print_unseen(id, job);
		json_decref(job);
	}
}

void jobs_cancel_all(void)
{
	for (int id = newest_id(); id > 0; id--)
		cancel(id);
}

void jobs_list(void)
{
	json_t *list = json_array();
	int newest = newest_id();

	for (int id = 1; id <= newest; id++) {
		json_t *job = describe(id);

		if (id > newest - LISTED_LIMIT || has_state(job, "running") || is_unseen(job))
			json_array_append(list, job);
		json_decref(job);
	}
	reply_json(200, list);
}

/* Returns the new job's number, or 0 after a reply. */
static int make_folder(void)
{
	int id = newest_id(), running = 0;

	for (int other = id; other > 0; other--)
		running += is_running(other);
	if (running >= RUNNING_LIMIT) {
		reply_error(429, "16 jobs are running, which is the limit; wait for one, or cancel one");
		return 0;
	}
	do
		id++;
	while (id <= JOB_LIMIT && mkdir(path_of(id, ""), 0700) < 0 && errno == EEXIST);
	if (id <= JOB_LIMIT)
		return id;
	reply_error(429, "this console has run its limit of 10,000 jobs; start it again: aibox web");
	return 0;
}

static bool write_about(int id, const struct route *route, const struct call *call)
{
	json_t *command = json_array(), *fields = json_object(), *value;
	const char *name, *box = call->box ? call->box : getenv("AIBOX_BOX");
	char *partial = xstrdup(path_of(id, JOB_ABOUT ".new"));

	for (const char *const *word = call->words; *word; word++)
		json_array_append_new(command, json_string(*word));
	json_object_foreach(call->fields, name, value)
	{
		const char *text = json_string_value(value);

		if (!text || (text != call->secret && text != call->prompt))
			json_object_set(fields, name, value);
	}
	json_t *about = json_pack("{si ss ss? so so sI}", "id", id, "route", route->path + 1, "box", box,
	                          "fields", fields, "command", command, "started", (json_int_t)time(NULL));
	bool written = json_dump_file(about, partial, 0) == 0 && rename(partial, path_of(id, JOB_ABOUT)) == 0;

	json_decref(about);
	free(partial);
	return written;
}

static int create(int id, const char *file)
{
	return open(path_of(id, file), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600);
}

/* A pipe that holds the secret as one line. VALUE_LIMIT is less than any pipe holds. */
static int pipe_with(const char *secret)
{
	int ends[2];

	if (pipe2(ends, O_CLOEXEC) < 0 || (secret && dprintf(ends[1], "%s\n", secret) < 0))
		return -1;
	close(ends[1]);
	return ends[0];
}

/* The runner is a new program, so that neither the token nor the secret stays in its memory. */
static bool launch(int id, const struct session *session, const struct route *route, const struct call *call)
{
	char program[PATH_MAX + 32], folder[PATH_MAX + 64];
	const char *argv[3 + COMMAND_WORD_LIMIT] = {program, "job", folder};
	int output = create(id, JOB_OUTPUT);
	/* Opened apart from the output, so that no process that the command leaves behind holds the lock. */
	int alive = create(id, JOB_OUTPUT);
	/* A prompt may be more than a pipe holds, and nothing reads it yet. */
	int input = call->prompt ? memory_file(call->prompt, strlen(call->prompt)) : pipe_with(call->secret);
	const int fds[] = {input, route->kind == ROUTE_REPORT ? create(id, JOB_RESULT) : output, output,
	                   alive, lock_shared(FOLDER_JOBS)};

	for (size_t index = 0; index < COUNT_OF(fds); index++)
		if (fds[index] < 0)
			return false;
	snprintf(program, sizeof(program), "%s/build/bin/aibox-web", session->root);
	snprintf(folder, sizeof(folder), "%s/%s", session->folder, path_of(id, ""));
	command_words(argv + 3, session, call);
	return flock(alive, LOCK_EX) == 0 && write_about(id, route, call) &&
	       spawn((char **)argv, environ, fds, COUNT_OF(fds), SPAWN_NEW_SESSION) > 0;
}

void jobs_start(const struct session *session, const struct route *route, const struct call *call)
{
	int id = make_folder();

	if (!id)
		return;
	if (launch(id, session, route, call))
		show(202, id);
	else
		reply_error(500, refuse(500, "cannot start the job: %s", strerror(errno)).message);
}

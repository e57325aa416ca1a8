#include "broker/mcp_remote.h"

#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "broker/events.h"
#include "broker/mask.h"
#include "broker/upstream.h"
#include "common/confine.h"
#include "common/process.h"
#include "common/rpc.h"
#include "common/util.h"

#define POST_LIMIT 64
#define NOTIFICATION_SECONDS 30L
#define GOODBYE_SECONDS 2L

static struct settings settings;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
/* Both come with the answer to "initialize", and go with each later message. */
static char *session, *version;
static atomic_int posts;

struct post {
	char *text;
	json_t *message;
	CURL *curl;
	struct events events;
	bool answered;
};

static const char *setting(const char *name)
{
	return settings_text(&settings, "mcp", name);
}

static void write_message(char *text)
{
	if (!text)
		return;
	mask_key(text, strlen(text), setting("token"));
	pthread_mutex_lock(&lock);
	if (!write_all(STDOUT_FILENO, text, strlen(text)) || !write_all(STDOUT_FILENO, "\n", 1))
		_exit(0);
	pthread_mutex_unlock(&lock);
	free(text);
}

static void remember(char **place, const char *value)
{
	pthread_mutex_lock(&lock);
	if (value && !*place)
		*place = keep_printable(xstrdup(value));
	pthread_mutex_unlock(&lock);
}

/* The message is written anew, so that the token is found however the server escaped it. */
static void take_message(void *context, const char *text, size_t length)
{
	struct post *post = context;
	json_t *message = rpc_parse(text, length);

	if (!json_object_get(message, "method") &&
	    json_equal(json_object_get(message, "id"), json_object_get(post->message, "id"))) {
		post->answered = true;
		remember(&version, rpc_string(json_object_get(message, "result"), "protocolVersion"));
	}
	if (json_is_object(message))
		write_message(json_dumps(message, JSON_COMPACT));
	json_decref(message);
}

static size_t on_content(char *data, size_t size, size_t length, void *context)
{
	struct post *post = context;
	struct curl_header *header;
	const char *type = NULL;

	(void)size;
	curl_easy_getinfo(post->curl, CURLINFO_CONTENT_TYPE, &type);
	post->events.is_stream = type && strcasestr(type, "text/event-stream");
	if (curl_easy_header(post->curl, "Mcp-Session-Id", 0, CURLH_HEADER, -1, &header) == CURLHE_OK)
		remember(&session, header->value);
	/* A server may keep the stream open after its answer. */
	return events_feed(&post->events, data, length) && !post->answered ? length : 0;
}

static CURLcode perform(CURL *curl)
{
	struct curl_slist *list = upstream_add_header(NULL, "Content-Type", "", "application/json");

	list = upstream_add_header(list, "Accept", "", "application/json, text/event-stream");
	list = upstream_add_header(list, "Expect", "", "");
	if (*setting("token"))
		list = upstream_add_header(list, "Authorization", "Bearer ", setting("token"));
	pthread_mutex_lock(&lock);
	if (session)
		list = upstream_add_header(list, "Mcp-Session-Id", "", session);
	if (version)
		list = upstream_add_header(list, "MCP-Protocol-Version", "", version);
	pthread_mutex_unlock(&lock);
	curl_easy_setopt(curl, CURLOPT_URL, setting("url"));
	curl_easy_setopt(curl, CURLOPT_HTTPHEADER, list);
	CURLcode result =
		upstream_prepare(curl, &settings, "mcp") ? curl_easy_perform(curl) : CURLE_NOT_BUILT_IN;

	curl_slist_free_all(list);
	return result;
}

/* Its id, if the message is one that must be answered. */
static json_t *request_id(const struct post *post)
{
	return json_object_get(post->message, "method") ? json_object_get(post->message, "id") : NULL;
}

static void end_post(struct post *post, const char *cause)
{
	if (request_id(post) && !post->answered) {
		warnx("%s", cause);
		write_message(rpc_error(request_id(post), RPC_FAILED, cause));
	}
	json_decref(post->message);
	free(post->text);
	free(post);
	posts--;
}

static void *send_post(void *argument)
{
	struct post *post = argument;
	long status = 0;

	if (!(post->curl = curl_easy_init()))
		die("out of memory");
	post->events = (struct events){.take = take_message, .context = post};
	curl_easy_setopt(post->curl, CURLOPT_POSTFIELDS, post->text);
	curl_easy_setopt(post->curl, CURLOPT_WRITEFUNCTION, on_content);
	curl_easy_setopt(post->curl, CURLOPT_WRITEDATA, post);
	curl_easy_setopt(post->curl, CURLOPT_TIMEOUT, request_id(post) ? 0L : NOTIFICATION_SECONDS);
	CURLcode result = perform(post->curl);

	events_end(&post->events);
	curl_easy_getinfo(post->curl, CURLINFO_RESPONSE_CODE, &status);
	curl_easy_cleanup(post->curl);
	char *cause = status ? xasprintf("the server gave status %ld, and no answer of up to 16 MiB", status)
	                     : xasprintf("the server cannot be reached: %s", curl_easy_strerror(result));

	end_post(post, cause);
	free(cause);
	return NULL;
}

/* A request has a thread, since its answer may take long. The rest are sent in their order. */
static void take_line(const char *line, size_t length)
{
	struct post *post = xcalloc(1, sizeof(*post));

	*post = (struct post){.text = xstrdup(line), .message = rpc_parse(line, length)};
	bool has_room = ++posts <= POST_LIMIT;

	if (!request_id(post))
		send_post(post);
	else if (!has_room || !thread_start(NULL, 0, send_post, post))
		end_post(post, "too many calls to the server are unanswered");
}

static size_t discard(char *data, size_t size, size_t length, void *context)
{
	(void)data, (void)size, (void)context;
	return length;
}

static void end_session(void)
{
	CURL *curl = curl_easy_init();

	if (!curl || !session)
		return;
	curl_easy_setopt(curl, CURLOPT_CUSTOMREQUEST, "DELETE");
	curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, discard);
	curl_easy_setopt(curl, CURLOPT_TIMEOUT, GOODBYE_SECONDS);
	perform(curl);
}

int mcp_remote_run(const char *settings_path)
{
	char *line = NULL;
	size_t room = 0;

	signal(SIGPIPE, SIG_IGN);
	prctl(PR_SET_DUMPABLE, 0);
	if (!settings_load(&settings, settings_path))
		die("cannot read the server's settings");
	closefrom(STDERR_FILENO + 1);
	json_object_seed(0);
	confine(&(struct confinement){.network = true, .system_files = true});
	clearenv();
	if (curl_global_init(CURL_GLOBAL_DEFAULT) != CURLE_OK)
		die("cannot start libcurl");
	for (ssize_t length; (length = getline(&line, &room, stdin)) > 0;)
		take_line(line, (size_t)length);
	end_session();
	/* Not exit(): its handlers would shut TLS down under other threads. */
	_exit(0);
}

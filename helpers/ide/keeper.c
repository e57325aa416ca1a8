#include "ide/keeper.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/confine.h"
#include "common/http.h"
#include "common/number.h"
#include "common/rpc.h"
#include "common/socket.h"
#include "common/unix_socket.h"
#include "common/util.h"
#include "ide/notice.h"
#include "ide/share.h"
#include "ide/websocket.h"

#define LOCK_SIZE_LIMIT (64 * 1024)
#define CANDIDATE_LIMIT 32
#define DIAL_SECONDS 3

struct candidate {
	struct ide_offer offer;
	struct timespec written;
	char token[512];
};

int keeper_fit(const char *workspace, const char *folder)
{
	if (path_below(folder, workspace))
		return 1 + (int)strlen(workspace);
	return path_below(workspace, folder) ? 1 : 0;
}

/* An IDE names its lock file PORT.lock. Any other name gives 0. */
static int port_of(const char *name)
{
	size_t length = strcspn(name, ".");
	long long port = number_parse_bytes(name, length, UINT16_MAX);

	return port > 0 && strcmp(name + length, ".lock") == 0 ? (int)port : 0;
}

static json_t *read_lock(int folder, const char *name, struct timespec *written)
{
	static char text[LOCK_SIZE_LIMIT];
	int fd = openat(folder, name, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
	struct stat status;
	ssize_t length = -1;

	if (fd < 0)
		return NULL;
	if (fstat(fd, &status) == 0 && S_ISREG(status.st_mode) && status.st_uid == geteuid()) {
		length = read(fd, text, sizeof(text));
		*written = status.st_mtim;
	}
	close(fd);
	return length > 0 ? rpc_parse(text, (size_t)length) : NULL;
}

/* An IDE that crashed leaves its lock file, and its port may now be another program's. */
static bool owner_lives(const json_t *lock)
{
	char path[32];

	snprintf(path, sizeof(path), "/proc/%lld", json_integer_value(json_object_get(lock, "pid")));
	return access(path, F_OK) == 0;
}

static bool take_token(const json_t *lock, struct candidate *candidate)
{
	const char *token = rpc_string(lock, "authToken");

	for (const char *next = token; next && *next; next++)
		if (*next <= ' ' || *next > '~')
			return false;
	return token && (size_t)snprintf(candidate->token, sizeof(candidate->token), "%s", token) <
	                        sizeof(candidate->token);
}

static void take_best_workspace(const json_t *lock, const char *folder, struct ide_offer *offer)
{
	const json_t *workspaces = json_object_get(lock, "workspaceFolders");
	char real[PATH_MAX];

	for (size_t index = 0; index < json_array_size(workspaces); index++) {
		const char *workspace = json_string_value(json_array_get(workspaces, index));

		if (!workspace || *workspace != '/' || !realpath(workspace, real) ||
		    keeper_fit(real, folder) <= offer->fit)
			continue;
		offer->fit = keeper_fit(real, folder);
		snprintf(offer->workspace, PATH_MAX, "%s", workspace);
		snprintf(offer->real_workspace, PATH_MAX, "%s", real);
	}
}

static bool consider(int locks, const char *name, const struct ide_wish *wish, struct candidate *candidate)
{
	*candidate = (struct candidate){.offer.port = port_of(name)};
	json_t *lock = candidate->offer.port ? read_lock(locks, name, &candidate->written) : NULL;
	const char *transport = rpc_string(lock, "transport"), *title = rpc_string(lock, "ideName");

	if (transport && strcmp(transport, "ws") == 0 && owner_lives(lock) && take_token(lock, candidate))
		take_best_workspace(lock, wish->folder, &candidate->offer);
	snprintf(candidate->offer.name, sizeof(candidate->offer.name), "%s", title ? title : "an IDE");
	json_decref(lock);
	return candidate->offer.fit > wish->fit && candidate->offer.port != wish->shunned_port;
}

static int best_then_newest(const void *left, const void *right)
{
	const struct candidate *first = left, *second = right;

	if (first->offer.fit != second->offer.fit)
		return second->offer.fit - first->offer.fit;
	if (first->written.tv_sec != second->written.tv_sec)
		return first->written.tv_sec > second->written.tv_sec ? -1 : 1;
	return (int)(second->written.tv_nsec - first->written.tv_nsec);
}

/* What follows the head of the IDE's answer stays in the socket, for the session to read. */
static bool is_welcomed(int fd, const char *key)
{
	char text[4096], expected[WEBSOCKET_ANSWER_SIZE];
	size_t length = http_receive_head_only(fd, text, sizeof(text), DIAL_SECONDS * 1000);
	struct http_head head;

	if (length == 0 || http_parse_response(text, length, &head) || head.status != 101)
		return false;
	const char *answer = http_header(&head, "Sec-WebSocket-Accept");

	websocket_answer(key, expected);
	return answer && strcmp(answer, expected) == 0;
}

static int dial(const struct candidate *candidate)
{
	int fd = tcp_connect_loopback((uint16_t)candidate->offer.port, DIAL_SECONDS);
	char key[WEBSOCKET_KEY_SIZE];

	if (fd < 0)
		return -1;
	websocket_make_key(key);
	char *request = xasprintf(
		"GET / HTTP/1.1\r\nHost: 127.0.0.1:%d\r\nConnection: Upgrade\r\nUpgrade: websocket\r\n"
		"Sec-WebSocket-Version: 13\r\nSec-WebSocket-Key: %s\r\nSec-WebSocket-Protocol: mcp\r\n"
		"X-Claude-Code-Ide-Authorization: %s\r\n\r\n",
		candidate->offer.port, key, candidate->token);
	bool welcomed = write_all(fd, request, strlen(request)) && is_welcomed(fd, key);

	free(request);
	return welcomed ? fd : close_and_fail(fd);
}

static void grant(DIR *locks, const struct ide_wish *wish, int reply)
{
	static struct candidate candidates[CANDIDATE_LIMIT];
	size_t count = 0;

	for (const struct dirent *entry; count < CANDIDATE_LIMIT && (entry = readdir(locks));)
		if (consider(dirfd(locks), entry->d_name, wish, &candidates[count]))
			count++;
	qsort(candidates, count, sizeof(*candidates), best_then_newest);
	for (size_t index = 0; index < count; index++) {
		const struct ide_offer *offer = &candidates[index].offer;
		int fd = dial(&candidates[index]);

		if (fd >= 0) {
			unix_send(reply, offer, sizeof(*offer), fd);
			close(fd);
			return;
		}
		if (index == 0)
			notice("%s on port %d does not answer, or refuses the token in its lock file",
			       offer->name, offer->port);
	}
}

/* Landlock's rule is tied to the original folder, so a new one of that name gives EACCES. */
static bool was_replaced(const char *lock_folder)
{
	return errno == EACCES && access(lock_folder, R_OK) == 0;
}

void keeper_serve(int channel, const char *lock_folder, const char *share)
{
	struct ide_wish wish;
	int reply;

	confine(&(struct confinement){.read_paths = (const char *const[]){lock_folder, NULL},
	                              .network = true});
	while (unix_receive(channel, &wish, sizeof(wish), &reply) == sizeof(wish)) {
		/* No link is followed: it could lead into a share, where a guest can forge a lock file. */
		int fd = open(lock_folder, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
		DIR *locks = fd < 0 ? NULL : fdopendir(fd);

		if (!locks && was_replaced(lock_folder)) {
			notice("%s was replaced, so the bridge starts again", lock_folder);
			return;
		}
		if (!locks && errno != ENOENT)
			notice("cannot look for an IDE: %s is a link, or not a folder that you may read",
			       lock_folder);
		wish.folder[PATH_MAX - 1] = '\0';
		if (locks && wish.fit >= 0 && path_below(wish.folder, share))
			grant(locks, &wish, reply);
		if (locks)
			closedir(locks);
		close(reply);
	}
}

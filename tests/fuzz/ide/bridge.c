/*
 * Each line is a message: from the IDE if it starts with "<", else from the guest. "@" stands for the
 * folder around the share. Whatever they say, the IDE is asked only for listed tools, and every path
 * that either side is given lies in the share by the kernel's own reckoning.
 */
#include <stdint.h>
#include <string.h>

#include "../../unit/common/scratch.h"
#include "../../unit/ide/fixture.h"
#include "common/util.h"
#include "ide/bridge.h"
#include "ide/content.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static struct share share;

static void require(bool condition)
{
	if (!condition)
		abort();
}

/* Takes over the path. The part of it that exists must hold no link. */
static void check_path(char *path)
{
	char real[PATH_MAX];
	struct stat status;

	require(path && path_below(path, share.host) && !strstr(path, "/../"));
	while (lstat(path, &status) < 0)
		*strrchr(path, '/') = '\0';
	require(realpath(path, real) && strcmp(real, path) == 0);
	free(path);
}

static void check(void *context, enum side to, const char *text)
{
	json_t *message = rpc_parse(text, strlen(text)), *params = json_object_get(message, "params");
	const json_t *arguments = json_object_get(params, "arguments");
	const char *tool = rpc_string(params, "name"), *path = rpc_string(params, "filePath");

	(void)context;
	if (path) {
		require(to == GUEST && path_below(path, share.guest));
		check_path(xasprintf("%s%s", share.host, path_below(path, share.guest)));
	}
	if (tool && strcmp(tool, "openDiff") == 0) {
		check_path(xstrdup(rpc_string(arguments, "old_file_path")));
		check_path(xstrdup(rpc_string(arguments, "new_file_path")));
	} else if (tool) {
		require(strcmp(tool, "getDiagnostics") == 0 || strcmp(tool, "close_tab") == 0);
	}
	if (rpc_string(arguments, "uri"))
		check_path(uri_decode(rpc_string(arguments, "uri") + strlen("file://")));
	json_decref(message);
}

static void remove_share(void)
{
	remove_scratch(NULL);
}

/* Back in the first folder, since libFuzzer's own paths may be relative. */
static void prepare(void)
{
	int first = open(".", O_PATH);

	require(enter_scratch(NULL) == 0 && atexit(remove_share) == 0);
	share = make_share();
	require(fchdir(first) == 0 && close(first) == 0);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	if (!share.host)
		prepare();
	struct bridge bridge = {.share = share, .send = check, .state = IDE_READY};
	char *line = xcalloc(size + 1, strlen(top)), *end = line;

	for (size_t index = 0; index <= size; index++) {
		if (index == size || data[index] == '\n') {
			if (end > line && *line == '<')
				bridge_from_ide(&bridge, line + 1, (size_t)(end - line - 1));
			else
				bridge_from_guest(&bridge, line, (size_t)(end - line));
			end = line;
		} else if (data[index] == '@') {
			end = stpcpy(end, top);
		} else {
			*end++ = (char)data[index];
		}
	}
	bridge_leave_ide(&bridge);
	free(line);
	return 0;
}

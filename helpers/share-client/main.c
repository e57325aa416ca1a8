/*
 * Plays a guest's kernel against a virtiofsd, so that the host can see for itself what the daemon allows.
 * Each line on stdin is an action and its operands, with tabs between. Each gets a line on stdout: "ok" and
 * any result, or an error's name. A path starts at the served tree, and a backslash in it is sent as a slash
 * within one name. "hold PATH" opens a file and keeps it, and the path "held" then names that file;
 * "hold PATH folder" only looks it up.
 */
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "common/number.h"
#include "common/util.h"
#include "share-client/fuse.h"
#include "share-client/queue.h"

#define READ_BYTES 4096

struct name {
	uint64_t folder;
	const char *text;
};

struct file {
	uint64_t node, handle;
	bool stays; /* it is held, or was never opened */
};

/* The first error of the action in hand. Its later steps are then left out. */
static int failure;
static struct file held;
static char result[1 << 20];

static struct reply ask(struct request request)
{
	static const uint64_t nothing[READ_BYTES / sizeof(uint64_t)];
	struct reply reply = failure ? (struct reply){.error = failure} : fuse_send(request);

	failure = reply.error;
	return failure ? (struct reply){failure, nothing, 0} : reply;
}

#define ASK(...) ask((struct request){__VA_ARGS__})

static void add_result(const char *text, size_t length)
{
	size_t end = strlen(result);

	snprintf(result + end, sizeof(result) - end, " %.*s", (int)length, text);
}

static uint64_t look_up(struct name name)
{
	const struct fuse_entry_out *entry = ASK(FUSE_LOOKUP, name.folder, .names = {name.text}).data;

	if (!failure && !entry->nodeid)
		failure = ENOENT;
	return entry->nodeid;
}

/* Looks up all but the last part. */
static struct name name_of(char *path)
{
	for (struct name name = {FUSE_ROOT_ID, NULL};;) {
		char *part = strsep(&path, "/");

		for (char *slash = part; (slash = strchr(slash, '\\'));)
			*slash = '/';
		name.text = part;
		if (!path)
			return name;
		name.folder = strcmp(part, "held") == 0 ? held.node : look_up(name);
	}
}

static uint64_t node_of(char *path)
{
	return strcmp(path, "held") == 0 ? held.node : look_up(name_of(path));
}

static struct file open_node(uint64_t node, enum fuse_opcode opcode, uint32_t flags)
{
	const struct fuse_open_out *opened = ASK(opcode, node, ARGUMENTS(fuse_open_in, .flags = flags)).data;

	return (struct file){node, opened->fh, failure != 0};
}

static struct file open_path(char *path, uint32_t flags)
{
	return strcmp(path, "held") == 0 ? held : open_node(node_of(path), FUSE_OPEN, flags);
}

static void release(struct file file, enum fuse_opcode opcode)
{
	if (!file.stays)
		fuse_send((struct request){opcode, file.node, ARGUMENTS(fuse_release_in, .fh = file.handle)});
}

static void write_and_release(struct file file, const char *text)
{
	if (*text)
		ASK(FUSE_WRITE, file.node,
		    ARGUMENTS(fuse_write_in, .fh = file.handle, .size = (uint32_t)strlen(text)),
		    .text = text);
	release(file, FUSE_RELEASE);
}

static void do_look(char **operands)
{
	node_of(operands[0]);
}

static void do_hold(char **operands)
{
	held = (struct file){node_of(operands[0]), 0, true};
	if (!*operands[1])
		held.handle = open_node(held.node, FUSE_OPEN, O_RDWR).handle;
}

static void do_read(char **operands)
{
	struct file file = open_path(operands[0], O_RDONLY);
	struct reply reply =
		ASK(FUSE_READ, file.node, ARGUMENTS(fuse_read_in, .fh = file.handle, .size = READ_BYTES),
	            .reply_length = READ_BYTES);
	const char *line_end = memchr(reply.data, '\n', reply.length);

	add_result(reply.data, line_end ? (size_t)(line_end - (const char *)reply.data) : reply.length);
	release(file, FUSE_RELEASE);
}

static void do_list(char **operands)
{
	struct file folder = open_node(node_of(operands[0]), FUSE_OPENDIR, O_RDONLY);
	struct reply reply = {.length = 1};

	for (uint64_t offset = 0; reply.length > 0;) {
		reply = ASK(
			FUSE_READDIR, folder.node,
			ARGUMENTS(fuse_read_in, .fh = folder.handle, .offset = offset, .size = READ_BYTES),
			.reply_length = READ_BYTES);
		for (size_t at = 0; at < reply.length;) {
			const struct fuse_dirent *entry = (const void *)((const char *)reply.data + at);

			if (entry->namelen > 2 || strncmp(entry->name, "..", entry->namelen) != 0)
				add_result(entry->name, entry->namelen);
			offset = entry->off;
			at += FUSE_DIRENT_SIZE(entry);
		}
	}
	release(folder, FUSE_RELEASEDIR);
}

static void do_create(char **operands)
{
	struct name name = name_of(operands[0]);
	const struct {
		struct fuse_entry_out entry;
		struct fuse_open_out opened;
	} *made =
		ASK(FUSE_CREATE, name.folder,
	            ARGUMENTS(fuse_create_in, .flags = O_WRONLY | O_CREAT | O_TRUNC, .mode = S_IFREG | 0644),
	            .names = {name.text})
			.data;

	write_and_release((struct file){made->entry.nodeid, made->opened.fh, failure != 0}, operands[1]);
}

static void do_write(char **operands)
{
	write_and_release(open_path(operands[0], O_WRONLY), operands[1]);
}

static void do_allocate(char **operands)
{
	struct file file = open_path(operands[0], O_WRONLY);

	ASK(FUSE_FALLOCATE, file.node, ARGUMENTS(fuse_fallocate_in, .fh = file.handle, .length = READ_BYTES));
	release(file, FUSE_RELEASE);
}

static void do_copy(char **operands)
{
	struct file from = open_path(operands[0], O_RDONLY), to = open_path(operands[1], O_WRONLY);

	ASK(FUSE_COPY_FILE_RANGE, from.node,
	    ARGUMENTS(fuse_copy_file_range_in, .fh_in = from.handle, .nodeid_out = to.node,
	              .fh_out = to.handle, .len = READ_BYTES));
	release(from, FUSE_RELEASE);
	release(to, FUSE_RELEASE);
}

static void do_truncate(char **operands)
{
	ASK(FUSE_SETATTR, node_of(operands[0]), ARGUMENTS(fuse_setattr_in, .valid = FATTR_SIZE));
}

static void do_chmod(char **operands)
{
	uint32_t mode = (uint32_t)strtoul(operands[1], NULL, 8);

	ASK(FUSE_SETATTR, node_of(operands[0]),
	    ARGUMENTS(fuse_setattr_in, .valid = FATTR_MODE, .mode = mode));
}

static void do_touch(char **operands)
{
	uint64_t seconds = (uint64_t)number_or(operands[1], LLONG_MAX, 0);

	ASK(FUSE_SETATTR, node_of(operands[0]),
	    ARGUMENTS(fuse_setattr_in, .valid = FATTR_MTIME, .mtime = seconds));
}

static void do_mkdir(char **operands)
{
	struct name name = name_of(operands[0]);

	ASK(FUSE_MKDIR, name.folder, ARGUMENTS(fuse_mkdir_in, .mode = 0755), .names = {name.text});
}

static void do_mkfifo(char **operands)
{
	struct name name = name_of(operands[0]);

	ASK(FUSE_MKNOD, name.folder, ARGUMENTS(fuse_mknod_in, .mode = S_IFIFO | 0644), .names = {name.text});
}

static void do_symlink(char **operands)
{
	struct name name = name_of(operands[1]);

	ASK(FUSE_SYMLINK, name.folder, .names = {name.text, operands[0]});
}

static void do_link(char **operands)
{
	uint64_t node = node_of(operands[0]);
	struct name name = name_of(operands[1]);

	ASK(FUSE_LINK, name.folder, ARGUMENTS(fuse_link_in, node), .names = {name.text});
}

static void do_rename(char **operands)
{
	struct name from = name_of(operands[0]), to = name_of(operands[1]);

	ASK(FUSE_RENAME, from.folder, ARGUMENTS(fuse_rename_in, to.folder), .names = {from.text, to.text});
}

static void do_exchange(char **operands)
{
	struct name from = name_of(operands[0]), to = name_of(operands[1]);

	ASK(FUSE_RENAME2, from.folder, ARGUMENTS(fuse_rename2_in, to.folder, .flags = RENAME_EXCHANGE),
	    .names = {from.text, to.text});
}

static void do_unlink(char **operands)
{
	struct name name = name_of(operands[0]);

	ASK(FUSE_UNLINK, name.folder, .names = {name.text});
}

static void do_rmdir(char **operands)
{
	struct name name = name_of(operands[0]);

	ASK(FUSE_RMDIR, name.folder, .names = {name.text});
}

static const struct action {
	const char *name;
	void (*run)(char **operands);
} ACTIONS[] = {
	{"look", do_look},         {"hold", do_hold},         {"read", do_read},   {"list", do_list},
	{"create", do_create},     {"write", do_write},       {"copy", do_copy},   {"allocate", do_allocate},
	{"truncate", do_truncate}, {"chmod", do_chmod},       {"touch", do_touch}, {"mkdir", do_mkdir},
	{"mkfifo", do_mkfifo},     {"symlink", do_symlink},   {"link", do_link},   {"rename", do_rename},
	{"unlink", do_unlink},     {"exchange", do_exchange}, {"rmdir", do_rmdir},
};

static void act(char *line)
{
	static char none[] = "";
	const char *name = strsep(&line, "\t");
	char *first = line ? strsep(&line, "\t") : none;
	char *operands[] = {first, line ? line : none};

	failure = 0;
	*result = '\0';
	for (size_t i = 0; i < COUNT_OF(ACTIONS); i++) {
		if (strcmp(name, ACTIONS[i].name) != 0)
			continue;
		ACTIONS[i].run(operands);
		printf("%s%s\n", failure ? strerrorname_np(failure) : "ok", failure ? "" : result);
		return;
	}
	die("unknown action '%s'", name);
}

int main(int count, char **words)
{
	char *line = NULL;
	size_t size;

	if (count != 2)
		die_usage("SOCKET <ACTIONS");
	setlinebuf(stdout);
	queue_connect(words[1]);
	fuse_start();
	while (getline(&line, &size, stdin) > 0) {
		line[strcspn(line, "\n")] = '\0';
		act(line);
	}
	free(line);
	return 0;
}

#include "guard/blobs.h"

#include <fcntl.h>
#include <limits.h>
#include <sha1.h>
#include <sha2.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "common/util.h"
#include "guard/path.h"

#define CONTENT_LIMIT (1 << 20)
#define PACK_INDEX_LIMIT (256 << 20)
/* Past this many, the rest count as of unknown origin, since each is compared with every object's path. */
#define BLOBS_MAX 200

/* A file's content under one of the two names that git may give it. */
struct blob {
	struct finding *finding;
	int64_t written;
	uint8_t id[SHA256_DIGEST_LENGTH];
	size_t id_length;
	char loose[SHA256_DIGEST_STRING_LENGTH + 2]; /* the end of its path as a loose object */
};

struct blobs {
	struct blob at[2 * BLOBS_MAX];
	size_t count;
};

/* A file's bytes, or a link's target, as git stores them. NULL for anything else, or past the limit. */
static char *read_content(const char *path, size_t limit, size_t *length)
{
	char *parent = path_parent(path), *data = NULL;
	int folder = open_folder(parent, O_PATH);
	int fd = openat(folder, strrchr(path, '/') + 1, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
	struct stat status;

	if (fstat(fd, &status) == 0 && S_ISREG(status.st_mode))
		data = read_limited(fd, limit, length);
	if (fd < 0) {
		char target[PATH_MAX];
		ssize_t count = readlinkat(folder, strrchr(path, '/') + 1, target, sizeof(target));

		data = count < 0 ? NULL : xasprintf("%.*s", (int)count, target);
		*length = (size_t)count;
	}
	close(fd);
	close(folder);
	free(parent);
	return data;
}

static uint8_t *add_blob(struct blobs *blobs, struct finding *finding, size_t id_length)
{
	struct blob *blob = &blobs->at[blobs->count++];

	*blob = (struct blob){finding, path_look(finding->path).changed, .id_length = id_length};
	return blob->id;
}

static void add_finding(struct blobs *blobs, struct finding *finding)
{
	size_t length;
	char *content = read_content(finding->path, CONTENT_LIMIT, &length), head[32];
	SHA1_CTX sha1;
	SHA2_CTX sha256;

	if (!content) {
		finding->author = AUTHOR_UNKNOWN;
		return;
	}

	size_t head_length = (size_t)snprintf(head, sizeof(head), "blob %zu", length) + 1;

	SHA1Init(&sha1);
	SHA1Update(&sha1, (uint8_t *)head, head_length);
	SHA1Update(&sha1, (uint8_t *)content, length);
	SHA1Final(add_blob(blobs, finding, SHA1_DIGEST_LENGTH), &sha1);
	SHA256Init(&sha256);
	SHA256Update(&sha256, (uint8_t *)head, head_length);
	SHA256Update(&sha256, (uint8_t *)content, length);
	SHA256Final(add_blob(blobs, finding, SHA256_DIGEST_LENGTH), &sha256);
	free(content);
}

static void spell_loose(struct blob *blob)
{
	char *next = blob->loose;

	for (size_t at = 0; at < blob->id_length; at++)
		next += sprintf(next, at < 2 ? "/%02x" : "%02x", blob->id[at]);
}

/* An object that is younger than the file is the guest's commit of the user's edit. */
static bool came_before(const char *object, const struct blob *blob)
{
	return path_look(object).inode.born <= blob->written;
}

static void visit_path(void *context, const struct journal_record *record)
{
	struct blobs *blobs = context;
	const char *path = journal_key(record), *object = strstr(path, "/objects/");
	size_t length = 0;
	char *pack_index =
		object && ends_with(path, ".idx") ? read_content(path, PACK_INDEX_LIMIT, &length) : NULL;

	for (size_t index = 0; object && index < blobs->count; index++) {
		const struct blob *blob = &blobs->at[index];
		bool holds = pack_index ? memmem(pack_index, length, blob->id, blob->id_length) != NULL
		                        : strstr(object, blob->loose) != NULL;

		if (holds && came_before(path, blob))
			blob->finding->author = AUTHOR_BOX;
	}
	free(pack_index);
}

void blobs_trace(struct journal *journal, struct findings *findings)
{
	static struct blobs blobs;

	blobs.count = 0;
	for (size_t index = 0; index < findings->count; index++) {
		struct finding *finding = &findings->at[index];

		if (finding->author != AUTHOR_HOST || !finding->after || strstr(finding->path, "/.git/"))
			continue;
		if (blobs.count == COUNT_OF(blobs.at))
			finding->author = AUTHOR_UNKNOWN;
		else
			add_finding(&blobs, finding);
	}
	for (size_t index = 0; index < blobs.count; index++)
		spell_loose(&blobs.at[index]);
	if (blobs.count > 0)
		journal_each_path(journal, 1, visit_path, &blobs);
}

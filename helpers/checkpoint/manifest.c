#include "checkpoint/manifest.h"

#include "common/number.h"
#include "common/util.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#define HEAD "aibox-manifest 2"
/* The last record, without which a manifest that was cut short would say that files did not exist. */
#define END "."
#define HEAD_OF_DELTA "aibox-manifest 3"
#define HEAD_WITHOUT_END "aibox-manifest 1"
#define SCOPE_PREFIX "= "

enum field { MODE, FLAGS, SIZE, INODE, MTIME, MTIME_NS, CTIME, CTIME_NS, FIELD_COUNT };

/* The slash sorts first, so that a folder's content follows it with nothing between. */
static int rank(char byte)
{
	if (byte == '/')
		return 1;
	return byte ? (unsigned char)byte + 1 : 0;
}

int path_order(const char *a, const char *b)
{
	while (*a && *a == *b)
		a++, b++;
	return rank(*a) - rank(*b);
}

bool path_within(const char *path, const char *folder)
{
	size_t length = strlen(folder);

	return length == 0 || (strncmp(path, folder, length) == 0 && (!path[length] || path[length] == '/'));
}

const char *path_from(const char *root, const char *path)
{
	if (!path_within(path, root))
		return NULL;
	path += strlen(root);
	return path + (*path == '/');
}

const char *path_name(const char *path)
{
	const char *slash = strrchr(path, '/');

	return slash ? slash + 1 : path;
}

bool path_is_plain(const char *path)
{
	if (!*path)
		return true;
	for (const char *part = path;;) {
		const char *end = strchrnul(part, '/');

		if (end - part <= 2 && strncmp(part, "..", (size_t)(end - part)) == 0)
			return false;
		if (!*end)
			return end - path < PATH_MAX;
		part = end + 1;
	}
}

void scopes_add(struct scopes *scopes, const char *path)
{
	scopes->paths = xreallocarray(scopes->paths, scopes->count + 1, sizeof(*scopes->paths));
	scopes->paths[scopes->count++] = path;
}

enum reach scopes_reach(const struct scopes *scopes, const char *path)
{
	enum reach reach = scopes->count ? REACH_OUTSIDE : REACH_INSIDE;

	for (size_t i = 0; i < scopes->count; i++) {
		if (path_within(path, scopes->paths[i]))
			return REACH_INSIDE;
		if (path_within(scopes->paths[i], path))
			reach = REACH_ANCESTOR;
	}
	return reach;
}

static enum kind kind_of(mode_t mode)
{
	switch (mode & S_IFMT) {
	case S_IFDIR:
		return KIND_FOLDER;
	case S_IFREG:
		return KIND_FILE;
	case S_IFLNK:
		return KIND_LINK;
	case S_IFIFO:
		return KIND_PIPE;
	case S_IFSOCK:
		return KIND_SOCKET;
	default:
		return KIND_UNSAVED;
	}
}

struct entry entry_from_stat(const char *path, const struct stat *status)
{
	return (struct entry){
		.path = path,
		.kind = kind_of(status->st_mode),
		.mode = status->st_mode & ALLPERMS,
		.size = S_ISDIR(status->st_mode) ? 0 : status->st_size,
		.inode = status->st_ino,
		.mtime = status->st_mtim,
		.ctime = status->st_ctim,
	};
}

bool entry_is(const struct entry *entry, enum kind kind)
{
	return entry && entry->kind == kind;
}

bool entry_is_folder(const struct entry *entry)
{
	return entry_is(entry, KIND_FOLDER);
}

bool entry_is_leaf(const struct entry *entry)
{
	return entry && entry->kind != KIND_FOLDER && entry->kind != KIND_SKIPPED &&
	       entry->kind != KIND_UNSAVED && entry->kind != KIND_OUTSIDE && entry->kind != KIND_GONE;
}

bool entry_same_identity(const struct entry *a, const struct entry *b)
{
	return a->kind == b->kind && a->inode == b->inode && same_time(a->ctime, b->ctime) &&
	       a->mode == b->mode && a->size == b->size && same_time(a->mtime, b->mtime);
}

/* Numbers are in hexadecimal, and a time before 1970 is in two's complement. */
static void write_entry(FILE *out, const struct entry *entry)
{
	fprintf(out, "%c %x %x %llx %llx %lx %lx %lx %lx %s%c", entry->kind, entry->mode, entry->flags,
	        entry->size, entry->inode, entry->mtime.tv_sec, entry->mtime.tv_nsec, entry->ctime.tv_sec,
	        entry->ctime.tv_nsec, entry->path, '\0');
}

void manifest_write(FILE *out, const struct manifest *manifest)
{
	fwrite(manifest->is_delta ? HEAD_OF_DELTA : HEAD, 1, sizeof(HEAD), out);
	for (size_t i = 0; i < manifest->scopes.count; i++)
		fprintf(out, SCOPE_PREFIX "%s%c", manifest->scopes.paths[i], '\0');
	for (size_t i = 0; i < manifest->count; i++)
		if (manifest->entries[i].path)
			write_entry(out, &manifest->entries[i]);
	fwrite(END, 1, sizeof(END), out);
}

struct entry *manifest_add(struct manifest *manifest, struct entry entry)
{
	if (powerof2(manifest->count))
		manifest->entries = xreallocarray(manifest->entries, 2 * manifest->count + 1, sizeof(entry));
	manifest->entries[manifest->count] = entry;
	return &manifest->entries[manifest->count++];
}

static bool take_number(const char **text, uint64_t *number)
{
	size_t length = strcspn(*text, " ");

	if (!(*text)[length] || !number_parse_hex(*text, length, number))
		return false;
	*text += length + 1;
	return true;
}

static bool parse_entry(const char *record, struct entry *entry)
{
	uint64_t fields[FIELD_COUNT];

	if (!*record || !strchr("dflps-!ox", *record) || record[1] != ' ')
		return false;

	const char *rest = record + 2;

	for (size_t i = 0; i < FIELD_COUNT; i++)
		if (!take_number(&rest, &fields[i]))
			return false;
	*entry = (struct entry){
		.path = rest,
		.kind = (enum kind)record[0],
		.mode = (unsigned)fields[MODE],
		.flags = (unsigned)fields[FLAGS],
		.size = (long long)fields[SIZE],
		.inode = fields[INODE],
		.mtime = {(time_t)fields[MTIME], (long)fields[MTIME_NS]},
		.ctime = {(time_t)fields[CTIME], (long)fields[CTIME_NS]},
	};
	return entry->size >= 0 && fields[MODE] <= ALLPERMS && path_is_plain(rest);
}

static bool add_record(struct manifest *manifest, const char *record)
{
	struct entry entry;

	if (strncmp(record, SCOPE_PREFIX, strlen(SCOPE_PREFIX)) == 0) {
		scopes_add(&manifest->scopes, record + strlen(SCOPE_PREFIX));
		return true;
	}
	if (!parse_entry(record, &entry) || (entry.kind == KIND_GONE && !manifest->is_delta))
		return false;

	const struct entry *added = manifest_add(manifest, entry);

	if (manifest->count == 1)
		return !*entry.path && entry_is_folder(&entry);
	return path_order(added[-1].path, entry.path) < 0;
}

/* NULL if the record is no entry. */
static const char *path_in(const char *record)
{
	size_t spaces = 0;

	if (*record == *SCOPE_PREFIX)
		return NULL;
	while (*record && spaces <= FIELD_COUNT)
		spaces += *record++ == ' ';
	return spaces > FIELD_COUNT ? record : NULL;
}

/* The first record after those in a folder, found by halving the text from its first to the end. */
static const char *after_folder(const char *folder, const char *first, const char *end)
{
	while (first < end) {
		const char *middle = first + (end - first) / 2;
		const char *record = (const char *)memrchr(first - 1, '\0', (size_t)(middle - first) + 1) + 1;
		const char *path = path_in(record);

		if (path && path_within(path, folder))
			first = record + strlen(record) + 1;
		else
			end = record;
	}
	return first;
}

/* The records before *unreached_end are in a folder that the filter does not reach. */
static bool passes(const struct manifest_filter *filter, const char *record, const char *end,
                   const char **unreached_end)
{
	enum kind kind = (enum kind)record[0];

	if (record < *unreached_end)
		return filter->is_needed_anywhere(kind, record);

	const char *path = path_in(record);

	if (!path || !*path || filter->reaches(filter->context, path))
		return true;
	if (kind == KIND_FOLDER)
		*unreached_end = after_folder(path, path + strlen(path) + 1, end);
	return filter->is_needed_anywhere(kind, path);
}

bool manifest_parse_where(struct manifest *manifest, const char *text, size_t length,
                          const struct manifest_filter *filter)
{
	const char *unreached_end = text;

	*manifest = (struct manifest){0};
	if (length < sizeof(HEAD) || text[length - 1])
		return false;
	manifest->is_delta = strcmp(text, HEAD_OF_DELTA) == 0;
	if ((manifest->is_delta || strcmp(text, HEAD) == 0) &&
	    memcmp(text + length - sizeof("\0" END), "\0" END, sizeof("\0" END)) == 0)
		length -= sizeof(END);
	else if (strcmp(text, HEAD_WITHOUT_END) != 0)
		return false;
	for (const char *record = text + sizeof(HEAD); record < text + length; record += strlen(record) + 1)
		if ((!filter || passes(filter, record, text + length, &unreached_end)) &&
		    !add_record(manifest, record))
			return false;
	return manifest->count > 0;
}

bool manifest_parse(struct manifest *manifest, char *text, size_t length)
{
	bool parsed = manifest_parse_where(manifest, text, length, NULL);

	manifest->text = text;
	return parsed;
}

bool manifest_try_load(struct manifest *manifest, const char *file)
{
	size_t length;
	char *text = read_file(file, SIZE_MAX, &length);

	*manifest = (struct manifest){0};
	if (text && manifest_parse(manifest, text, length))
		return true;
	manifest_free(manifest);
	return false;
}

bool manifest_load(struct manifest *manifest, const char *file)
{
	if (manifest_try_load(manifest, file))
		return true;
	if (access(file, F_OK) < 0 && errno == ENOENT)
		return false;
	die("%s is damaged, or was written by a newer aibox", file);
}

void manifest_free(struct manifest *manifest)
{
	free(manifest->scopes.paths);
	free(manifest->entries);
	free(manifest->text);
	*manifest = (struct manifest){0};
}

static int compare_with_entry(const void *path, const void *entry)
{
	return path_order(path, ((const struct entry *)entry)->path);
}

struct entry *manifest_find(struct manifest *manifest, const char *path)
{
	if (manifest->count == 0)
		return NULL;

	struct entry *found = manifest->entries + manifest->next;

	if (manifest->next == manifest->count || strcmp(found->path, path) != 0)
		found = bsearch(path, manifest->entries, manifest->count, sizeof(*found), compare_with_entry);
	if (found)
		manifest->next = (size_t)(found - manifest->entries) + 1;
	return found;
}

struct entry *manifest_find_nearest(struct manifest *manifest, const char *path)
{
	char *above = xstrdup(path);
	struct entry *found;

	while (!(found = manifest_find(manifest, above)) && *above)
		*(strchr(above, '/') ? strrchr(above, '/') : above) = '\0';
	free(above);
	return found;
}

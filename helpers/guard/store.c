#include "guard/store.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/util.h"
#include "guard/path.h"

#define STORED_FILE_LIMIT ((size_t)1024 * 1024 * 1024)

static char *read_stored(const char *path, size_t *length)
{
	char *data = read_file(path, STORED_FILE_LIMIT, length);

	if (!data && errno != ENOENT)
		die_errno("cannot read '%s'", path);
	return data;
}

bool fields_open(struct fields *fields, const char *path, const char *format)
{
	*fields = (struct fields){.path = path};
	fields->data = read_stored(path, &fields->length);
	if (fields->data && strcmp(fields_take(fields), format) != 0)
		die("'%s' is damaged, or from a newer aibox", path);
	return fields->data;
}

bool fields_open_cache(struct fields *fields, const char *path, const char *format)
{
	*fields = (struct fields){.path = path};
	fields->data = read_stored(path, &fields->length);
	while (fields->length > 0 && fields->data[fields->length - 1])
		fields->length--;
	if (fields_left(fields) && strcmp(fields_take(fields), format) == 0)
		return true;
	free(fields->data);
	return false;
}

bool fields_left(const struct fields *fields)
{
	return fields->next < fields->length;
}

char *fields_take(struct fields *fields)
{
	char *field = fields->data + fields->next;

	fields->next += strlen(field) + 1;
	if (fields->next > fields->length)
		die("'%s' is damaged", fields->path);
	return field;
}

void field_put(FILE *out, const char *text)
{
	fwrite(text, 1, strlen(text) + 1, out);
}

void field_put_number(FILE *out, long long number)
{
	fprintf(out, "%lld%c", number, '\0');
}

void store_write(const char *path, const char *data, size_t length, bool durable)
{
	/* Each file has one writer at a time, so a leftover is simply overwritten. */
	char *partial = xasprintf("%s.partial", path);
	int fd = open(partial, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);

	if (fd < 0 || !write_all(fd, data, length) || (durable && fsync(fd) < 0) || close(fd) < 0 ||
	    rename(partial, path) < 0)
		die_errno("cannot write '%s'", path);
	free(partial);
}

void object_put(const struct digest *name, const char *data, size_t length)
{
	char *path = xasprintf("objects/%s", name->hex);
	struct stat status;

	/* Not synced, as thousands would slow the first start. A file cut short is rewritten here. */
	if (stat(path, &status) < 0 || (size_t)status.st_size != length)
		store_write(path, data, length, false);
	free(path);
}

char *object_get(const struct digest *name, size_t *length)
{
	char *path = xasprintf("objects/%s", name->hex), *data = read_stored(path, length);

	free(path);
	if (!data || strcmp(digest_of(data, *length).hex, name->hex) == 0)
		return data;
	free(data);
	return NULL;
}

void words_start(struct words *words)
{
	*words = (struct words){.at = xcalloc(1, sizeof(char *))};
}

void words_add(struct words *words, char *word)
{
	words->at = xreallocarray(words->at, words->count + 2, sizeof(char *));
	words->at[words->count++] = word;
	words->at[words->count] = NULL;
}

bool words_have(const struct words *words, const char *word)
{
	for (size_t index = 0; index < words->count; index++)
		if (strcmp(words->at[index], word) == 0)
			return true;
	return false;
}

const char *words_holding(const struct words *folders, const char *path)
{
	for (size_t index = 0; index < folders->count; index++)
		if (path_below(path, folders->at[index]))
			return folders->at[index];
	return NULL;
}

void settings_load(struct settings *settings)
{
	static struct fields fields;

	words_start(&settings->roots);
	words_start(&settings->watch);
	words_start(&settings->skip);
	if (!fields_open(&fields, "settings", "aibox-guard-settings 1"))
		die("there are no settings");
	while (fields_left(&fields)) {
		const char *name = fields_take(&fields);
		char *value = fields_take(&fields);

		if (strcmp(name, "root") == 0)
			words_add(&settings->roots, value);
		else if (strcmp(name, "watch") == 0)
			words_add(&settings->watch, value);
		else if (strcmp(name, "skip") == 0)
			words_add(&settings->skip, value);
	}
}

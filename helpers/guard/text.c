#include "guard/text.h"

#include <errno.h>
#include <fcntl.h>
#include <sha2.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "common/util.h"

#define LONGEST_CHARACTER 4

struct digest digest_of(const void *data, size_t length)
{
	struct digest digest;

	SHA256Data(data, length, digest.hex);
	return digest;
}

bool digest_equal(const struct digest *first, const struct digest *second)
{
	return strcmp(first->hex, second->hex) == 0;
}

void text_start(struct text *text)
{
	text->stream = open_memstream(&text->data, &text->length);
	if (!text->stream)
		die("out of memory");
}

void text_finish(struct text *text)
{
	if (ferror(text->stream) || fclose(text->stream) != 0)
		die("out of memory");
}

/* The length of the UTF-8 character at bytes, or 0 if there is none. */
static size_t decode(const unsigned char *bytes, size_t length, uint32_t *code)
{
	static const uint32_t lowest[] = {0, 0, 0x80, 0x800, 0x10000};
	size_t size = 0;

	*code = bytes[0];
	if (*code < 0x80)
		return 1;
	while (*code & (0x80U >> size))
		size++;
	if (size < 2 || size > LONGEST_CHARACTER || size > length)
		return 0;
	*code &= 0x7fU >> size;
	for (size_t index = 1; index < size; index++) {
		if ((bytes[index] & 0xc0) != 0x80)
			return 0;
		*code = *code << 6 | (bytes[index] & 0x3f);
	}
	return *code < lowest[size] || *code > 0x10ffff || (*code >= 0xd800 && *code <= 0xdfff) ? 0 : size;
}

static bool is_deceptive(uint32_t code)
{
	static const uint32_t ranges[][2] = {{0x80, 0x9f},      {0x61c, 0x61c},   {0x200b, 0x200f},
	                                     {0x2028, 0x202e},  {0x2060, 0x2069}, {0xfeff, 0xfeff},
	                                     {0xe0000, 0xe01ef}};

	for (size_t index = 0; index < COUNT_OF(ranges); index++)
		if (code >= ranges[index][0] && code <= ranges[index][1])
			return true;
	return false;
}

static size_t write_character(FILE *out, const char *data, size_t length, enum visible form)
{
	uint32_t code;
	size_t size = decode((const unsigned char *)data, length, &code);
	bool layout = form == AS_LINES && (code == '\n' || code == '\t');

	if (size == 0 || code == 0x7f || (code < ' ' && !layout))
		fprintf(out, "\\x%02x", (unsigned char)*data);
	else if (code == '\\' && form == AS_WORD)
		fputs("\\\\", out);
	else if (size > 1 && is_deceptive(code))
		fprintf(out, "\\u{%x}", code);
	else
		fwrite_unlocked(data, 1, size, out);
	return size ? size : 1;
}

void write_visible(FILE *out, const char *data, size_t length, enum visible form)
{
	for (size_t done = 0; done < length;)
		done += write_character(out, data + done, length - done, form);
}

char *visible_word(const char *word)
{
	struct text text;

	text_start(&text);
	write_visible(text.stream, word, strlen(word), AS_WORD);
	text_finish(&text);
	return text.data;
}

void copy_visible(FILE *in, FILE *out)
{
	char data[BUFSIZ];
	size_t length = 0, got;

	while ((got = fread(data + length, 1, sizeof(data) - length, in)) > 0) {
		size_t done = 0;

		/* The rest of the last character may be in the next piece. */
		for (length += got; length - done >= LONGEST_CHARACTER;)
			done += write_character(out, data + done, length - done, AS_LINES);
		length -= done;
		memmove(data, data + done, length);
	}
	write_visible(out, data, length, AS_LINES);
}

const char *path_below(const char *path, const char *folder)
{
	size_t length = strlen(folder);

	if (strncmp(path, folder, length) != 0 || (path[length] && path[length] != '/'))
		return NULL;
	return path + length;
}

char *path_parent(const char *path)
{
	return path_resolve(path, "..");
}

char *path_resolve(const char *folder, const char *target)
{
	char *joined = xasprintf("%s/%s", *target == '/' ? "" : folder, target);
	char *path = xcalloc(strlen(joined) + 2, 1), *end = path;

	for (char *rest = joined; rest;) {
		const char *name = strsep(&rest, "/");

		if (strcmp(name, "..") == 0) {
			while (end > path && *--end != '/')
				continue;
		} else if (*name && strcmp(name, ".") != 0) {
			*end++ = '/';
			end = stpcpy(end, name);
		}
	}
	*end = '\0';
	free(joined);
	return path;
}

bool path_turns_back(const char *target)
{
	bool named = false;

	for (const char *name = target; *name; name += strspn(name, "/")) {
		size_t length = strcspn(name, "/");
		bool dots = length <= 2 && strspn(name, ".") == length;

		if (dots && length == 2 && named)
			return true;
		named |= !dots;
		name += length;
	}
	return false;
}

int open_folder(const char *path, int flags)
{
	const int common = O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC;
	char *copy = xstrdup(path), *rest = copy + (*path == '/');
	int fd = open("/", O_PATH | common);

	while (rest && fd >= 0) {
		const char *name = strsep(&rest, "/");
		int next = openat(fd, *name ? name : ".", (rest ? O_PATH : flags) | common);
		int error = errno;

		close(fd);
		errno = error;
		fd = next;
	}
	free(copy);
	return fd;
}

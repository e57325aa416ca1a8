#include "ide/content.h"

#include <stdlib.h>
#include <string.h>

#include "common/util.h"
#include "ide/notice.h"

static void copy_member(json_t *to, const json_t *from, const char *key, json_type type)
{
	json_t *value = json_object_get(from, key);

	if (value && json_typeof(value) == type)
		json_object_set(to, key, value);
}

static json_t *position(const json_t *from)
{
	return json_pack("{sIsI}", "line", json_integer_value(json_object_get(from, "line")), "character",
	                 json_integer_value(json_object_get(from, "character")));
}

static json_t *range(const json_t *from)
{
	return json_pack("{soso}", "start", position(json_object_get(from, "start")), "end",
	                 position(json_object_get(from, "end")));
}

/* fileUrl must name the same file, since filePath alone could be on another machine. */
static bool url_agrees(const struct share *share, const json_t *params, const char *file)
{
	const char *scheme;

	if (!json_object_get(params, "fileUrl"))
		return true;
	char *other = share_file_of_ide_uri(share, rpc_string(params, "fileUrl"), &scheme);
	bool agrees = other && strcmp(other, file) == 0;

	free(other);
	return agrees;
}

static json_t *about_file(const struct share *share, const json_t *params)
{
	char *file = share_file_of_ide(share, rpc_string(params, "filePath"));
	char *path = file && url_agrees(share, params, file) ? share_path_for_guest(share, file) : NULL;
	json_t *built = path ? json_pack("{ss}", "filePath", path) : NULL;

	free(path);
	free(file);
	return built;
}

json_t *content_selection(const struct share *share, const json_t *params)
{
	json_t *built = about_file(share, params);

	copy_member(built, params, "text", JSON_STRING);
	json_object_set_new(built, "selection", range(json_object_get(params, "selection")));
	return built;
}

json_t *content_no_selection(void)
{
	return json_pack("{ssso}", "text", "", "selection", range(NULL));
}

json_t *content_mention(const struct share *share, const json_t *params)
{
	json_t *built = about_file(share, params);

	copy_member(built, params, "lineStart", JSON_INTEGER);
	copy_member(built, params, "lineEnd", JSON_INTEGER);
	return built;
}

json_t *content_text(const char *text)
{
	return json_pack("{s[{ssss}]}", "content", "type", "text", "text", text);
}

static json_t *part_of(const json_t *result, size_t index)
{
	if (json_is_true(json_object_get(result, "isError")))
		return NULL;
	return json_array_get(json_object_get(result, "content"), index);
}

json_t *content_verdict(const json_t *result)
{
	const char *word = rpc_string(part_of(result, 0), "text");
	json_t *saved = json_object_get(part_of(result, 1), "text");

	if (word && (strcmp(word, "DIFF_REJECTED") == 0 || strcmp(word, "TAB_CLOSED") == 0))
		return content_text(word);
	if (!word || strcmp(word, "FILE_SAVED") != 0 || !json_is_string(saved))
		return NULL;
	return json_pack("{s[{ssss}{sssO}]}", "content", "type", "text", "text", word, "type", "text", "text",
	                 saved);
}

/* Related information is left out, since it points into other files. */
static json_t *findings(const json_t *list)
{
	static const char *const words[] = {"message", "severity", "source", "code"};
	json_t *built = json_array();

	for (size_t index = 0; index < json_array_size(list); index++) {
		const json_t *from = json_array_get(list, index);
		json_t *finding = json_pack("{so}", "range", range(json_object_get(from, "range")));

		for (size_t word = 0; word < COUNT_OF(words); word++) {
			copy_member(finding, from, words[word], JSON_STRING);
			copy_member(finding, from, words[word], JSON_INTEGER);
		}
		json_array_append_new(built, finding);
	}
	return built;
}

/* Not percent-encoded, as Claude Code compares it with a path. Paths with escapes were refused. */
static json_t *uri_for_guest(const struct share *share, const char *scheme, const char *file)
{
	char *path = share_path_for_guest(share, file);
	json_t *uri = json_pack("s+", scheme, path);

	free(path);
	return uri;
}

static json_t *files_in_share(const struct share *share, const json_t *files, const char *only,
                              const char *uri)
{
	json_t *built = json_array();
	const char *first_refused = NULL, *scheme;
	size_t refused = 0;

	for (size_t index = 0; index < json_array_size(files); index++) {
		const json_t *entry = json_array_get(files, index);
		char *file = share_file_of_ide_uri(share, rpc_string(entry, "uri"), &scheme);

		if (!file && refused++ == 0)
			first_refused = rpc_string(entry, "uri");
		if (file && (!only || strcmp(file, only) == 0))
			json_array_append_new(
				built,
				json_pack("{soso}", "uri",
			                  only ? json_string(uri) : uri_for_guest(share, scheme, file),
			                  "diagnostics", findings(json_object_get(entry, "diagnostics"))));
		free(file);
	}
	if (refused > 0)
		notice("kept from the box: diagnostics for %zu file(s) outside the share, such as %s",
		       refused, first_refused ? first_refused : "one with no name");
	return built;
}

json_t *content_diagnostics(const struct share *share, const json_t *result, const char *file,
                            const char *uri)
{
	const char *text = rpc_string(part_of(result, 0), "text");
	json_t *files = text ? rpc_parse(text, strlen(text)) : NULL;
	json_t *passed = json_is_array(files) ? files_in_share(share, files, file, uri) : NULL;
	char *passed_text = passed ? json_dumps(passed, JSON_COMPACT) : NULL;
	json_t *built = passed_text ? content_text(passed_text) : NULL;

	free(passed_text);
	json_decref(passed);
	json_decref(files);
	return built;
}

/*
 * The body is the guest's, and goes to the provider byte for byte. So whatever a provider's parser
 * could read differently from ours is refused: a repeated field, another case, a look-alike letter,
 * or a string where a number or a boolean belongs.
 */
#include "broker/body.h"

#include <string.h>
#include <strings.h>

#include "broker/names.h"
#include "broker/stored_items.h"
#include "broker/tools.h"

#define MAX_FIELDS 128
#define MAX_CHOICES 1024

struct inspection {
	struct body_facts facts;
	struct tool_survey tools;
	struct item_survey items;
	char fields[MAX_FIELDS][JSON_TEXT_SIZE];
	size_t field_count;
	/* The depth of the free-form value that is being skipped, or 0. */
	size_t skipped_depth;
	long long output_limit, choices;
	const char *limit_field;
	bool has_limit, unseen_input;
};

static const char *const output_limits[] = {"max_tokens", "max_completion_tokens", "max_output_tokens", NULL};
static const char *const switches[] = {"stream", "background", NULL};
static const char *const url_fields[] = {"image_url",  "file_url",     "video_url", "audio_url",
                                         "server_url", "document_url", NULL};

static bool starts_in_any_case(const char *text, const char *prefix)
{
	return strncasecmp(text, prefix, strlen(prefix)) == 0;
}

static bool is_ascii(const char *text)
{
	for (; *text; text++)
		if (*text & 0x80)
			return false;
	return true;
}

static void note_field(struct inspection *seen, const char *name)
{
	for (size_t index = 0; index < seen->field_count; index++)
		if (strcasecmp(seen->fields[index], name) == 0)
			seen->facts.refusal = "the request body repeats a field";
	if (seen->field_count == MAX_FIELDS)
		seen->facts.refusal = "the request body has more than 128 fields";
	else
		memcpy(seen->fields[seen->field_count++], name, JSON_TEXT_SIZE);
}

static void read_count(struct inspection *seen, long long *highest, long long count)
{
	if (count < 0)
		seen->facts.refusal = "a token limit or a number of choices in the request is not a number";
	if (count > *highest)
		*highest = count;
}

static void read_switch(struct inspection *seen, const char *name, enum json_token token)
{
	if (token != TOKEN_TRUE && token != TOKEN_FALSE)
		seen->facts.refusal = "stream and background must be true or false";
	else if (strcmp(name, "stream") == 0)
		seen->facts.streams = token == TOKEN_TRUE;
	else if (token == TOKEN_TRUE)
		seen->facts.refusal =
			"background requests are not passed on, since their tokens cannot be counted";
}

static void read_setting(struct inspection *seen, const struct json_scanner *json, enum json_token token)
{
	const char *key = json_key(json, 0), *name;

	if (token != TOKEN_CLOSE)
		note_field(seen, key);
	if ((name = among(key, NAMES("stream_options")))) {
		if (token != TOKEN_CLOSE)
			seen->facts.options_start = json->start;
		seen->facts.options_end = json->offset;
		seen->facts.usage_request = "{\"include_usage\":true}";
	} else if (token == TOKEN_NULL) {
		return;
	} else if ((name = among(key, output_limits))) {
		read_count(seen, &seen->output_limit, json_count(json, token));
		seen->has_limit |= strcmp(name, seen->limit_field) == 0 && json_count(json, token) > 0;
	} else if ((name = among(key, NAMES("n", "best_of")))) {
		read_count(seen, &seen->choices, json_count(json, token));
	} else if ((name = among(key, switches))) {
		read_switch(seen, name, token);
	} else if (among(key, NAMES("previous_response_id", "conversation", "prompt", "container"))) {
		seen->unseen_input = true;
	}
	if (name && strcmp(name, key) != 0)
		seen->facts.refusal = "a field of the request body is not in lower case";
}

/* Schemas and the arguments of past tool calls are the user's own data, and may hold any name. */
static bool is_free_form(const struct json_scanner *json)
{
	const char *key = json_key(json, 0);

	/* A stored prompt's variables are still inspected: the provider fetches URLs in them. */
	if (json->depth > 0 && among(json->levels[0].key, NAMES("prompt")))
		return false;
	if (strcmp(key, "input") == 0)
		return json->depth > 1 && strcmp(json->levels[0].key, "messages") == 0;
	return among(key, NAMES("input_schema", "output_schema", "input_examples", "parameters", "schema",
	                        "metadata")) != NULL;
}

static const char *outside_field(const struct json_scanner *json, enum json_token token)
{
	const char *key = json_key(json, 0);

	if (among(json_key(json, 1), NAMES("mcp_servers")))
		return "mcp_servers";
	if (token == TOKEN_OPEN)
		return among(key, NAMES("network_policy"));
	if (token != TOKEN_STRING || starts_in_any_case(json->text, "data:"))
		return NULL;
	if (among(key, NAMES("url")))
		return among(json_key(json, 1), NAMES("source")) ? "source.url"
		                                                 : among(json_key(json, 1), url_fields);
	/* file_data should be base64, which has no colon. With one, it may be a URL to fetch. */
	if (among(key, NAMES("file_data")) && strchr(json->text, ':'))
		return "file_data";
	return among(key, url_fields);
}

static bool is_unseen_input(const struct json_scanner *json)
{
	const char *key = json_key(json, 0);

	if (among(key, url_fields) || among(key, NAMES("source", "file_id", "file_data", "input_audio")))
		return true;
	return among(key, NAMES("previous_message_id")) && among(json_key(json, 1), NAMES("thread"));
}

static void visit(void *context, const struct json_scanner *json, enum json_token token)
{
	struct inspection *seen = context;

	if (seen->skipped_depth) {
		if (json->depth == seen->skipped_depth)
			seen->skipped_depth = 0;
		return;
	}
	if (json->depth == 0 && token == TOKEN_CLOSE && !seen->facts.usage_request) {
		seen->facts.options_start = seen->facts.options_end = json->start;
		seen->facts.usage_request = ",\"stream_options\":{\"include_usage\":true}";
	}
	if (json->depth == 1)
		read_setting(seen, json, token);
	if (!is_ascii(json_key(json, 0)))
		seen->facts.refusal = "a field of the request body has a name that is not ASCII";
	if (!seen->facts.outside_field)
		seen->facts.outside_field = outside_field(json, token);
	seen->unseen_input |= is_unseen_input(json);
	tools_visit(&seen->tools, json, token);
	stored_items_visit(&seen->items, json, token);
	if (token == TOKEN_OPEN && is_free_form(json))
		seen->skipped_depth = json->depth;
}

struct body_facts body_inspect(const char *data, size_t length, const char *limit_field)
{
	struct inspection seen = {.choices = 1, .limit_field = limit_field ? limit_field : ""};
	struct json_scanner json;

	json_start(&json, visit, &seen);
	json_feed(&json, data, length);
	if (!json_complete(&json))
		return (struct body_facts){
			.refusal = "the request body is not a JSON object of at most 200 levels"};
	if (seen.choices > MAX_CHOICES)
		seen.facts.refusal = "the request asks for more than 1,024 choices";
	memcpy(seen.facts.unknown_tool, seen.tools.unknown_kind, JSON_TEXT_SIZE);
	/* A token is at least one byte, so the body's length bounds the input tokens. */
	seen.facts.most.input = (long long)length + PROMPT_ALLOWANCE;
	if (seen.unseen_input || seen.facts.outside_field || seen.tools.adds_input ||
	    seen.items.has_reference)
		seen.facts.most.input += UNSEEN_INPUT_ALLOWANCE;
	if (!seen.has_limit && seen.output_limit < DEFAULT_OUTPUT_LIMIT)
		seen.output_limit = DEFAULT_OUTPUT_LIMIT;
	seen.facts.most.output = seen.choices * seen.output_limit;
	return seen.facts;
}

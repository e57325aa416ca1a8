/* The scanner agrees with jansson on what a document is, however the input is split. */
#include <assert.h>
#include <jansson.h>
#include <stdint.h>
#include <string.h>

#include "broker/json.h"

static void add_to_digest(void *context, const struct json_scanner *json, enum json_token token)
{
	uint64_t *digest = context;

	assert(json->start < json->offset);
	*digest = *digest * 31 + token + json->start * 7 + json->offset * 11 + strlen(json->text) * 13 +
	          strlen(json_key(json, 0)) + (uint64_t)json_count(json, token);
}

/* jansson also judges encodings and the size of numbers, which we leave to the provider. */
static bool is_beyond_grammar(const json_error_t *error)
{
	enum json_error_code code = json_error_code(error);

	return code == json_error_invalid_utf8 || code == json_error_numeric_overflow ||
	       code == json_error_null_byte_in_key || strstr(error->text, "invalid Unicode");
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	const char *text = (const char *)data;
	struct json_scanner whole, pieces;
	uint64_t whole_digest = 0, pieces_digest = 0;
	size_t opened = 0;
	json_error_t error;

	json_start(&whole, add_to_digest, &whole_digest);
	json_feed(&whole, text, size);
	json_start(&pieces, add_to_digest, &pieces_digest);
	for (size_t at = 0; at < size; at++) {
		json_feed(&pieces, text + at, 1);
		opened += text[at] == '{' || text[at] == '[';
	}
	assert(json_complete(&whole) == json_complete(&pieces) && whole_digest == pieces_digest);

	json_t *reference = json_loadb(text, size, JSON_ALLOW_NUL, &error);

	if (json_complete(&whole))
		assert(reference ? json_is_object(reference) : is_beyond_grammar(&error));
	else /* jansson overlooks a NUL after a number or a word. */
		assert(!json_is_object(reference) || opened > JSON_MAX_DEPTH || memchr(text, 0, size));
	json_decref(reference);
	return 0;
}

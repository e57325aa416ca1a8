#include "broker/json.h"

#include <stdlib.h>
#include <string.h>

#include "common/number.h"

enum state {
	FAILED,
	BEFORE_DOCUMENT,
	BEFORE_VALUE,
	BEFORE_FIRST_VALUE,
	BEFORE_KEY,
	BEFORE_FIRST_KEY,
	BEFORE_COLON,
	AFTER_VALUE,
	IN_STRING,
	IN_ESCAPE,
	IN_CODE,
	IN_WORD,
	AFTER_MINUS,
	AFTER_ZERO,
	IN_INTEGER,
	AFTER_POINT,
	IN_FRACTION,
	AFTER_E,
	AFTER_E_SIGN,
	IN_EXPONENT,
};

static void keep(struct json_scanner *json, char byte)
{
	if (json->text_length < JSON_TEXT_SIZE - 1) {
		json->text[json->text_length++] = byte;
		json->text[json->text_length] = '\0';
	}
}

static void begin_token(struct json_scanner *json, bool is_key)
{
	json->start = json->offset - 1;
	json->in_key = is_key;
	json->text_length = 0;
	json->text[0] = '\0';
}

static enum state end_value(struct json_scanner *json, enum json_token token)
{
	json->visit(json->context, json, token);
	return AFTER_VALUE;
}

static enum state open_container(struct json_scanner *json, bool is_array)
{
	if (json->depth == JSON_MAX_DEPTH)
		return FAILED;
	json->visit(json->context, json, TOKEN_OPEN);
	json->levels[json->depth].is_array = is_array;
	json->levels[json->depth++].key[0] = '\0';
	return is_array ? BEFORE_FIRST_VALUE : BEFORE_FIRST_KEY;
}

static enum state close_container(struct json_scanner *json, char byte)
{
	if (byte != (json->levels[json->depth - 1].is_array ? ']' : '}'))
		return FAILED;
	json->depth--;
	begin_token(json, false);
	return end_value(json, TOKEN_CLOSE);
}

static enum state begin_word(struct json_scanner *json, const char *rest, enum json_token word)
{
	json->word_rest = rest;
	json->word = word;
	return IN_WORD;
}

static enum state in_word(struct json_scanner *json, char byte)
{
	if (byte != *json->word_rest++)
		return FAILED;
	return *json->word_rest ? IN_WORD : end_value(json, json->word);
}

/* FAILED where the byte does not continue the number. */
static enum state number_after(enum state state, char byte)
{
	bool digit = byte >= '0' && byte <= '9', exponent = byte == 'e' || byte == 'E';

	if (state == AFTER_MINUS)
		return byte == '0' ? AFTER_ZERO : digit ? IN_INTEGER : FAILED;
	if (state == AFTER_ZERO || state == IN_INTEGER) {
		if (digit)
			return state == IN_INTEGER ? IN_INTEGER : FAILED;
		return byte == '.' ? AFTER_POINT : exponent ? AFTER_E : FAILED;
	}
	if (state == AFTER_POINT || state == IN_FRACTION)
		return digit ? IN_FRACTION : exponent && state == IN_FRACTION ? AFTER_E : FAILED;
	if (state == AFTER_E && (byte == '+' || byte == '-'))
		return AFTER_E_SIGN;
	return digit ? IN_EXPONENT : FAILED;
}

static enum state begin_value(struct json_scanner *json, char byte)
{
	begin_token(json, false);
	switch (byte) {
	case '{':
	case '[':
		return open_container(json, byte == '[');
	case '"':
		return IN_STRING;
	case 't':
		return begin_word(json, "rue", TOKEN_TRUE);
	case 'f':
		return begin_word(json, "alse", TOKEN_FALSE);
	case 'n':
		return begin_word(json, "ull", TOKEN_NULL);
	default:
		keep(json, byte);
		return byte == '-' ? AFTER_MINUS : number_after(AFTER_MINUS, byte);
	}
}

static enum state begin_key(struct json_scanner *json, char byte)
{
	begin_token(json, true);
	return byte == '"' ? IN_STRING : FAILED;
}

static enum state between_tokens(struct json_scanner *json, enum state state, char byte)
{
	if (byte == ' ' || byte == '\t' || byte == '\n' || byte == '\r')
		return state;
	switch (state) {
	case BEFORE_DOCUMENT:
		return byte == '{' ? begin_value(json, byte) : FAILED;
	case BEFORE_FIRST_VALUE:
		return byte == ']' ? close_container(json, byte) : begin_value(json, byte);
	case BEFORE_VALUE:
		return begin_value(json, byte);
	case BEFORE_FIRST_KEY:
		return byte == '}' ? close_container(json, byte) : begin_key(json, byte);
	case BEFORE_KEY:
		return begin_key(json, byte);
	case BEFORE_COLON:
		return byte == ':' ? BEFORE_VALUE : FAILED;
	default:
		if (json->depth == 0)
			return FAILED;
		if (byte != ',')
			return close_container(json, byte);
		return json->levels[json->depth - 1].is_array ? BEFORE_VALUE : BEFORE_KEY;
	}
}

static enum state in_number(struct json_scanner *json, enum state state, char byte)
{
	enum state next = number_after(state, byte);

	if (next != FAILED) {
		keep(json, byte);
		return next;
	}
	if (state != AFTER_ZERO && state != IN_INTEGER && state != IN_FRACTION && state != IN_EXPONENT)
		return FAILED;
	/* This byte ends the number and belongs to the next token, so it is not counted in. */
	json->offset--;
	end_value(json, TOKEN_NUMBER);
	json->offset++;
	return between_tokens(json, AFTER_VALUE, byte);
}

static bool is_plain(char byte)
{
	return (unsigned char)byte >= ' ' && byte != '"' && byte != '\\';
}

static enum state in_string(struct json_scanner *json, char byte)
{
	if (is_plain(byte)) {
		keep(json, byte);
		return IN_STRING;
	}
	if (byte != '"')
		return byte == '\\' ? IN_ESCAPE : FAILED;
	if (!json->in_key)
		return end_value(json, TOKEN_STRING);
	memcpy(json->levels[json->depth - 1].key, json->text, JSON_TEXT_SIZE);
	return BEFORE_COLON;
}

static enum state in_escape(struct json_scanner *json, char byte)
{
	static const char letters[] = "\"\\/bfnrt", meanings[] = "\"\\/\b\f\n\r\t";
	const char *letter = memchr(letters, byte, sizeof(letters) - 1);

	if (letter) {
		keep(json, meanings[letter - letters]);
		return IN_STRING;
	}
	json->code = 0;
	json->digits_left = 4;
	return byte == 'u' ? IN_CODE : FAILED;
}

static enum state in_code(struct json_scanner *json, char byte)
{
	int digit = hex_digit(byte);

	if (digit < 0)
		return FAILED;
	json->code = json->code * 16 + (unsigned)digit;
	if (--json->digits_left > 0)
		return IN_CODE;
	keep(json, (char)(json->code > 0 && json->code < 0x80 ? json->code : 0x80));
	return IN_STRING;
}

static enum state step(struct json_scanner *json, char byte)
{
	enum state state = (enum state)json->state;

	switch (state) {
	case IN_STRING:
		return in_string(json, byte);
	case IN_ESCAPE:
		return in_escape(json, byte);
	case IN_CODE:
		return in_code(json, byte);
	case IN_WORD:
		return in_word(json, byte);
	default:
		return state >= AFTER_MINUS ? in_number(json, state, byte)
		                            : between_tokens(json, state, byte);
	}
}

void json_start(struct json_scanner *json, json_visitor *visit, void *context)
{
	json->visit = visit;
	json->context = context;
	json->state = BEFORE_DOCUMENT;
	json->depth = json->offset = 0;
}

void json_feed(struct json_scanner *json, const char *data, size_t length)
{
	size_t base = json->offset;

	for (size_t index = 0; index < length && json->state != FAILED; index++) {
		/* A fast path: most of a request is long strings, of which only the start is kept. */
		if (json->state == IN_STRING && json->text_length == JSON_TEXT_SIZE - 1)
			while (index + 1 < length && is_plain(data[index]))
				index++;
		json->offset = base + index + 1;
		json->state = (int)step(json, data[index]);
	}
}

bool json_complete(const struct json_scanner *json)
{
	return json->state == AFTER_VALUE && json->depth == 0;
}

const char *json_key(const struct json_scanner *json, size_t up)
{
	return up < json->depth ? json->levels[json->depth - 1 - up].key : "";
}

long long json_count(const struct json_scanner *json, enum json_token token)
{
	if (token != TOKEN_NUMBER || json->offset - json->start >= JSON_TEXT_SIZE)
		return -1;
	double value = strtod(json->text, NULL);

	if (value < 0)
		return -1;
	return value > (double)JSON_MAX_COUNT ? JSON_MAX_COUNT : (long long)value;
}

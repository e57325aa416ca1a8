/*
 * The guest chooses much of what a model says, tool arguments included, so only the few places
 * where a provider puts its own report are read, and a count never goes down.
 */
#include "broker/meter.h"

#include <string.h>

enum field { INPUT, CACHE_WRITE, CACHE_READ, PROMPT, OUTPUT, COMPLETION, TOTAL };

static const char *const field_names[METER_FIELDS] = {
	[INPUT] = "input_tokens",
	[CACHE_WRITE] = "cache_creation_input_tokens",
	[CACHE_READ] = "cache_read_input_tokens",
	[PROMPT] = "prompt_tokens",
	[OUTPUT] = "output_tokens",
	[COMPLETION] = "completion_tokens",
	[TOTAL] = "total_tokens",
};

static long long larger(long long one, long long other)
{
	return one > other ? one : other;
}

static bool key_is(const struct json_scanner *json, size_t up, const char *name)
{
	return strcmp(json_key(json, up), name) == 0;
}

/* Whether the container `up` levels above the token is usage, message.usage or response.usage. */
static bool is_report(const struct json_scanner *json, size_t up)
{
	if (!key_is(json, up, "usage"))
		return false;
	return json->depth == up + 1 || (json->depth == up + 2 && (key_is(json, up + 1, "message") ||
	                                                           key_is(json, up + 1, "response")));
}

static void visit(void *context, const struct json_scanner *json, enum json_token token)
{
	struct meter *meter = context;
	enum field field = INPUT;

	if (token == TOKEN_OPEN && key_is(json, 0, "iterations") && is_report(json, 1))
		meter->steps = (struct tokens){0};
	long long count = json_count(json, token);

	if (count < 0)
		return;
	while (!key_is(json, 0, field_names[field]))
		if (++field == METER_FIELDS)
			return;
	if (is_report(json, 1)) {
		meter->highest[field] = larger(meter->highest[field], count);
		meter->final |= field >= OUTPUT && !key_is(json, 2, "message");
	} else if (key_is(json, 2, "iterations") && is_report(json, 3)) {
		/* Anthropic bills steps such as compaction, but lists them only here. */
		*(field < OUTPUT ? &meter->steps.input : &meter->steps.output) += count;
	}
}

static void start_line(struct meter *meter, char byte)
{
	static const char data_field[] = "data:";

	if (byte != data_field[meter->column])
		meter->state = METER_OTHER_LINE;
	else if (!data_field[++meter->column])
		meter->state = METER_DATA;
}

static void end_line(struct meter *meter, char byte)
{
	if (byte == '\n' && meter->previous == '\r')
		return;
	/* An empty line ends an event, whose data may have spanned several lines. */
	if ((meter->state == METER_LINE_START && meter->column == 0) || json_complete(&meter->json))
		json_start(&meter->json, visit, meter);
	meter->state = METER_LINE_START;
	meter->column = 0;
}

static void take(struct meter *meter, char byte)
{
	bool line_end = byte == '\n' || byte == '\r';

	if (meter->state == METER_NEW) {
		if (line_end || byte == ' ' || byte == '\t')
			return;
		meter->state = byte == '{' ? METER_DOCUMENT : METER_LINE_START;
		json_start(&meter->json, visit, meter);
	}
	if (meter->state == METER_DOCUMENT || (meter->state == METER_DATA && !line_end))
		json_feed(&meter->json, &byte, 1);
	else if (line_end)
		end_line(meter, byte);
	else if (meter->state == METER_LINE_START)
		start_line(meter, byte);
	meter->previous = byte;
}

void meter_feed(struct meter *meter, const char *data, size_t length)
{
	for (size_t index = 0; index < length; index++)
		take(meter, data[index]);
}

struct tokens meter_cost(const struct meter *meter, struct tokens most)
{
	const long long *seen = meter->highest;
	long long input = larger(seen[PROMPT], seen[INPUT] + seen[CACHE_WRITE] + seen[CACHE_READ]);
	long long output = larger(seen[OUTPUT], seen[COMPLETION]);

	input = larger(input, meter->steps.input);
	/* Some providers show reasoning only in the total. */
	output = larger(larger(output, meter->steps.output), seen[TOTAL] - input);
	if (meter->final)
		return (struct tokens){input, output};
	return (struct tokens){input ? input : most.input, larger(output, most.output)};
}

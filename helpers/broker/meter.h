/* Reads the tokens that a provider reports from its reply, streamed or not, as the reply passes. */
#pragma once

#include "broker/json.h"

struct tokens {
	long long input, output; /* Input includes what was read from and written to a cache. */
};

#define METER_FIELDS 7

struct meter {
	/* The closing report has arrived, and not just the opening one of a stream. */
	bool final;

	struct json_scanner json;
	enum { METER_NEW, METER_DOCUMENT, METER_LINE_START, METER_DATA, METER_OTHER_LINE } state;
	size_t column;
	char previous;
	long long highest[METER_FIELDS];
	struct tokens steps;
};

/* A meter starts zeroed. */
void meter_feed(struct meter *meter, const char *data, size_t length);
/* What the provider reported. Without a closing report, `most` stands in for what is missing. */
struct tokens meter_cost(const struct meter *meter, struct tokens most);

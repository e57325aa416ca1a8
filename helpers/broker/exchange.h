/* One request from the guest, from its first byte to the end of the reply. */
#pragma once

#include "broker/body.h"
#include "broker/clients.h"
#include "broker/keeper.h"
#include "broker/ledger.h"
#include "broker/relay.h"
#include "broker/settings.h"
#include "common/call_log.h"
#include "common/http.h"

#define QUEUE_MS (10LL * 60 * 1000)

/* What all exchanges share. */
struct broker {
	const char *settings_path;
	int keeper;
	struct ledger ledger;
};

/* Filled in step by step. It is mapped by itself, so its large buffers cost memory only once used. */
struct exchange {
	struct broker *broker;
	struct client *client;
	char *head_text;
	struct settings settings;
	char provider[PROVIDER_SIZE];
	enum api api;
	const char *rest;
	const struct endpoint *endpoint;
	char *body;
	size_t body_length, body_room;
	struct body_facts facts;
	struct limits limits;
	struct logged_call *record; /* where a refusal is logged, for a call to a brokered API */
	struct http_head head;
	struct http_reader reader;
};

void exchange_serve(struct broker *broker, struct client *client);

/* The steps that a brokered API shares with a model. The first two refuse the request if they fail. */
bool exchange_fetch_key(const struct exchange *exchange, struct key *key);
CURL *exchange_await_handle(const struct exchange *exchange, long long deadline);
/* Ends the reply, or says why there is none. */
void exchange_finish(const struct exchange *exchange, struct relay *relay, CURLcode result);

/* One request from the guest, from its first byte to the end of the reply. */
#pragma once

#include "broker/body.h"
#include "broker/clients.h"
#include "broker/keeper.h"
#include "broker/ledger.h"
#include "broker/settings.h"
#include "common/http.h"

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
	struct http_head head;
	struct http_reader reader;
};

void exchange_serve(struct broker *broker, struct client *client);

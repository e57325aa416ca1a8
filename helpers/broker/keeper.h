/*
 * The keeper is the broker's unconfined parent. It reads the key store and runs password managers,
 * and all that it takes from the confined server is a provider's name.
 */
#pragma once

#include "broker/route.h"

#define KEY_SIZE 4001

struct key {
	enum { KEY_FOUND, KEY_NOT_SET, KEY_DAMAGED, KEY_COMMAND_FAILED } status;
	char text[KEY_SIZE];
};

/* Answers until the server ends. `runner` and a provider's name make the command that prints its key. */
void keeper_serve(int server, const char *keys_folder, char **runner);

/* The server's side, for any thread. */
void keeper_ask(int keeper, const char *provider, struct key *key);
/* The provider turned the key down, so a command's result may have expired. */
void keeper_report_rejected(int keeper, const char *provider);

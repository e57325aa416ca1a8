/* The confined half of the broker, which faces the guest and the providers. */
#pragma once

/* All but the first are folders. */
struct server_paths {
	const char *settings, *ledger, *call_log, *inbox;
};

/* It may read the settings' folder and write the others, and nothing else of the user's. */
_Noreturn void server_run(int listener, int keeper, const struct server_paths *paths);

/* The confined half of the broker, which faces the guest and the providers. */
#pragma once

/* It may read the settings' folder and write the ledger's, and nothing else of the user's. */
_Noreturn void server_run(int listener, int keeper, const char *settings_path, const char *ledger_folder);

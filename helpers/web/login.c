#include "web/login.h"

#include <arpa/inet.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "common/number.h"
#include "web/reply.h"

#define CODE_SECONDS 300

/* Whether the client's socket is this user's, or root's, which relays connections under WSL. */
static bool peer_is_user(unsigned remote_port, unsigned port)
{
	FILE *table = fopen("/proc/net/tcp", "re");
	char line[256], established[64], owner[16];
	bool found = false;

	if (!table)
		return false;
	snprintf(established, sizeof(established), ": %08X:%04X %08X:%04X 01 ", htonl(INADDR_LOOPBACK),
	         remote_port, htonl(INADDR_LOOPBACK), port);
	while (!found && fgets(line, sizeof(line), table)) {
		const char *row = strstr(line, established);

		found = row && sscanf(row + strlen(established), "%*s %*s %*s %15s", owner) == 1;
	}
	fclose(table);
	return found && (number_parse(owner, UINT_MAX) == geteuid() || strcmp(owner, "0") == 0);
}

/* Other users can read the code in the browser's arguments, so the client's owner is checked too. */
void login_answer(const struct session *session, const char *remote_port)
{
	if (!peer_is_user((unsigned)number_or(remote_port, UINT16_MAX, 0), session->port))
		reply_error(403, "this address works only for the user who ran 'aibox web'");
	else if (!is_younger_than(FILE_CODE, CODE_SECONDS) || unlink(FILE_CODE) < 0)
		reply_error(401, "this address worked only once; use the one that 'aibox web' printed");
	else
		reply_json(200, json_pack("{ss}", "token", session->token));
}

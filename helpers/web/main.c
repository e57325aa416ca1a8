/*
 * The web console's server. "serve" owns the port and hands each connection to BusyBox httpd, which
 * runs this program again as its CGI, under the names "api" and "index.cgi".
 */
#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "common/util.h"
#include "web/cgi.h"
#include "web/runner.h"
#include "web/server.h"
#include "web/warnings.h"

static int print_warnings(void)
{
	json_t *warnings = warnings_in_file(STDIN_FILENO);
	int failed = json_dumpf(warnings, stdout, JSON_COMPACT);

	json_decref(warnings);
	return failed ? 1 : 0;
}

int main(int argc, char **argv)
{
	if (strcmp(program_invocation_short_name, "api") == 0)
		return cgi_api();
	if (strcmp(program_invocation_short_name, "index.cgi") == 0)
		return cgi_page();
	if (argc >= 7 && strcmp(argv[1], "serve") == 0)
		return server_run(&(struct server_options){.root = argv[2],
		                                           .runtime = argv[3],
		                                           .busybox = argv[4],
		                                           .opener = *argv[5] ? argv[5] : NULL,
		                                           .ports = argv + 6});
	if (argc >= 4 && strcmp(argv[1], "job") == 0)
		return runner_run(argv[2], argv + 3);
	if (argc == 2 && strcmp(argv[1], "warnings") == 0)
		return print_warnings();
	die_usage("serve AIBOX_ROOT RUNTIME_FOLDER BUSYBOX OPENER PORT... | job FOLDER COMMAND...\n"
	          "| warnings <FILE");
}

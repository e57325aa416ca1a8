/*
 * One agent's connection to one server, in a confined process. lib/mcp/mcp.door.sh writes the grant, a file
 * of three lines: a sum of what the server is, "approve" or "allow", and the tools with spaces between.
 * The session follows the last two, and ends when the first changes or the file goes.
 */
#pragma once

void session_run(int guest, int server, const char *name, const char *grant_path);

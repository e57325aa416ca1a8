/*
 * Stands in for an MCP server that is at an address: it takes a message a line on stdin, posts each with
 * the token (MCP's "Streamable HTTP"), and writes the server's messages a line each, with the token masked.
 * helpers/mcp is on the other side, so nothing here comes straight from a guest.
 */
#pragma once

/* The settings have mcp.url, mcp.token and mcp.proxy, besides those of trust. Returns at the end of stdin. */
int mcp_remote_run(const char *settings_path);

/*
 * The small parent that keeps the right to make Unix sockets, which the server gives up. It opens
 * them as the policy changes, and never reads a byte from the guest or from the server.
 */
#pragma once

/* A loopback rule's socket is PORT.sock, beside the main one. Returns the exit status. */
int keeper_run(const char *socket_path, const char *policy_path, const char *log_path,
               const char *inbox_folder);

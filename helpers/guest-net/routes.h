#pragma once

/*
 * Gives the loopback device the resolver's address, and has the kernel deliver locally all TCP that no
 * other route takes. Other protocols still fail at once as unreachable. Safe to repeat.
 */
void routes_install(void);

/* A socket that becomes readable when the guest gains or loses an IPv4 address. */
int routes_watch_addresses(void);

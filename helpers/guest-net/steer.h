/*
 * A BPF sk_lookup program that hands packets to our sockets whatever their port, so that we bind none
 * that a user's server may want. It needs no kernel module, and goes when this process does.
 */
#pragma once

/*
 * The listener gets TCP to the resolver and to every address that is not the guest's own, and the
 * datagram socket gets UDP to the resolver.
 */
void steer_install(int listener, int datagrams);

/* Tells the program which addresses are the guest's own now, such as those of Docker's bridges. */
void steer_refresh_own_addresses(void);

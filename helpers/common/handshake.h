/*
 * What the two ends say on the serial port before SSH starts.
 *
 * A serial port has no connections, so either end may still hold bytes of an earlier session.
 * The host repeats a SYNC line until the guest echoes it, then sends one request, which the guest
 * also echoes. Each line carries a nonce, and both ends discard whatever else arrives.
 *
 *   AIBOX-SYNC nonce
 *   AIBOX-SSH nonce milliseconds    set the clock to this Unix time, then speak SSH
 *   AIBOX-POWEROFF nonce            shut down; needs no working sshd or sudo
 */
#pragma once

#define HANDSHAKE_SYNC "AIBOX-SYNC "
#define HANDSHAKE_SSH "AIBOX-SSH "
#define HANDSHAKE_POWEROFF "AIBOX-POWEROFF "
#define HANDSHAKE_LINE_MAX 128

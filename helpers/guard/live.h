/* The watcher. */
#pragma once

/*
 * Confine the process and keep live/report current, printing a line on stdout after each change to it.
 * Returns when the settings are replaced, since other mounts need another confinement.
 */
void live_run(void);

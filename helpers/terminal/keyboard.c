#include "terminal/keyboard.h"

#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "common/util.h"

void keyboard_open(struct keyboard *keyboard)
{
	const int flags = O_RDWR | O_NOCTTY | O_CLOEXEC;

	keyboard->master = posix_openpt(flags);
	if (keyboard->master < 0 || unlockpt(keyboard->master) < 0)
		die_errno("cannot make a pty");
	keyboard->slave = ioctl(keyboard->master, TIOCGPTPEER, flags);
	if (keyboard->slave < 0 || tcgetattr(STDIN_FILENO, &keyboard->saved) < 0 ||
	    tcsetattr(keyboard->slave, TCSANOW, &keyboard->saved) < 0)
		die_errno("cannot give a pty the terminal's modes");
	keyboard_copy_size(keyboard);
}

void keyboard_copy_size(const struct keyboard *keyboard)
{
	struct winsize size;

	if (ioctl(STDIN_FILENO, TIOCGWINSZ, &size) == 0)
		ioctl(keyboard->master, TIOCSWINSZ, &size);
}

void keyboard_narrow(const struct keyboard *keyboard)
{
	struct winsize size;

	if (ioctl(keyboard->master, TIOCGWINSZ, &size) < 0 || size.ws_col < 2)
		return;
	size.ws_col--;
	ioctl(keyboard->master, TIOCSWINSZ, &size);
}

bool keyboard_is_wanted(const struct keyboard *keyboard)
{
	struct termios modes;

	return tcgetattr(keyboard->slave, &modes) == 0 && !(modes.c_lflag & (ICANON | ECHO | ISIG));
}

void keyboard_take(struct keyboard *keyboard)
{
	if (!keyboard->taken)
		tcgetattr(keyboard->slave, &keyboard->raw);
	keyboard->taken = true;
	tcsetattr(STDIN_FILENO, TCSANOW, &keyboard->raw);
}

void keyboard_give_back(const struct keyboard *keyboard)
{
	struct termios modes;
	sigset_t background, before;

	/* If the user's shell has the terminal again, it has set modes of its own. */
	if (!keyboard->taken || tcgetattr(STDIN_FILENO, &modes) < 0 || modes.c_lflag != keyboard->raw.c_lflag)
		return;
	sigemptyset(&background);
	sigaddset(&background, SIGTTOU);
	sigprocmask(SIG_BLOCK, &background, &before);
	tcsetattr(STDIN_FILENO, TCSANOW, &keyboard->saved);
	sigprocmask(SIG_SETMASK, &before, NULL);
}

void terminal_reset_modes(int fd)
{
	static const char resets[] = "\033\\\033[?2026l"                /* an open string, paused drawing */
				     "\033[<99u\033[?1047l\033[<99u"    /* kitty's keys, on each screen */
				     "\033[>4m\033[?1l\033>"            /* xterm's keys */
				     "\033[?1000;1002;1003;1006l"       /* the mouse */
				     "\033[?1004;2004l"                 /* focus reports, bracketed paste */
				     "\0337\033[r\0338\033[m\033[?25h"; /* margins, colours, the cursor */

	write_all(fd, resets, sizeof(resets) - 1);
}

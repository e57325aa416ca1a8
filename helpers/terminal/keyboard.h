/*
 * The user's terminal on stdin, and the pty that stands for it as the command's stdin. ssh reads
 * the modes and the size from the pty, and makes it raw once its session has begun.
 */
#pragma once

#include <stdbool.h>
#include <termios.h>

struct keyboard {
	int master, slave;
	bool taken;
	struct termios saved, raw;
};

void keyboard_open(struct keyboard *keyboard);
void keyboard_copy_size(const struct keyboard *keyboard);
/* Makes the pty a column narrower than the terminal, so that the program on it draws itself again. */
void keyboard_narrow(const struct keyboard *keyboard);
/* Whether the command has made its pty raw. Until then the terminal keeps what is typed. */
bool keyboard_is_wanted(const struct keyboard *keyboard);
void keyboard_take(struct keyboard *keyboard);
void keyboard_give_back(const struct keyboard *keyboard);

/* Switches off what a full-screen program that was cut off has left on. */
void terminal_reset_modes(int fd);

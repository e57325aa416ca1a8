/* The control bytes that terminals give a meaning to. */
#pragma once

enum {
	BEL = 0x07,
	CTRL_V = 0x16,
	CAN = 0x18,
	CTRL_Y = 0x19,
	SUB = 0x1a,
	ESC = 0x1b,
	DEL = 0x7f,
	C1_OSC = 0x9d
};

#define IS_DIGIT(byte) ((byte) >= '0' && (byte) <= '9')
#define IS_LETTER(byte) (((byte) >= 'a' && (byte) <= 'z') || ((byte) >= 'A' && (byte) <= 'Z'))

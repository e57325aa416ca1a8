#include "terminal/filter.h"

#include "terminal/ascii.h"

/* An OSC number this large could wrap round to a clipboard's in a terminal's integer. */
#define NUMBER_LIMIT 65536

/* In UTF-8 an 8-bit control is C1_LEAD and then its byte. A DCS becomes PAD, which does nothing. */
enum { C1_LEAD = 0xc2, C1_PAD = 0x80, C1_DCS = 0x90 };

/* The OSC numbers that reach the clipboard: xterm's 52, kitty's 5522, and iTerm2's 1337 and 50. */
static bool may_be_clipboard(unsigned number)
{
	return number == 50 || number == 52 || number == 1337 || number == 5522 || number >= NUMBER_LIMIT;
}

static unsigned add_digit(unsigned number, uint8_t digit)
{
	return number >= NUMBER_LIMIT ? number : number * 10 + (unsigned)(digit - '0');
}

static void end_c1(struct filter *filter)
{
	*filter->out++ = ESC;
	*filter->out++ = '\\';
	filter->after_c1 = false;
}

/*
 * The 8-bit OSC byte also occurs inside UTF-8 characters, so it has to pass. If a clipboard's number follows
 * it, a string terminator is put in before the arguments. In ordinary text that is invisible.
 */
static void emit(struct filter *filter, uint8_t byte)
{
	if (byte == C1_DCS && filter->after_lead)
		byte = C1_PAD;
	filter->after_lead = byte == C1_LEAD;
	if (byte == C1_OSC) {
		filter->after_c1 = true;
		filter->c1_number = 0;
	} else if (filter->after_c1) {
		if (IS_DIGIT(byte))
			filter->c1_number = add_digit(filter->c1_number, byte);
		else if (byte == ';' && may_be_clipboard(filter->c1_number))
			end_c1(filter);
		else if (byte == ESC || (byte > ' ' && byte < DEL && byte != '+' && byte != '-'))
			filter->after_c1 = false;
	}
	*filter->out++ = byte;
}

static void defer(struct filter *filter, uint8_t byte)
{
	if (filter->pending_length == FILTER_PENDING_MAX)
		filter->state = DROPPING;
	else
		filter->pending[filter->pending_length++] = byte;
}

static void release(struct filter *filter, uint8_t last)
{
	for (size_t index = 0; index < filter->pending_length; index++)
		emit(filter, filter->pending[index]);
	emit(filter, last);
	filter->state = IN_TEXT;
}

static void begin_escape(struct filter *filter)
{
	filter->pending[0] = ESC;
	filter->pending_length = 1;
	filter->number = 0;
	filter->state = AFTER_ESCAPE;
}

static void drop(struct filter *filter, uint8_t byte)
{
	if (byte == ESC)
		filter->state = DROPPING_ESCAPE;
	else
		filter->state = byte == BEL || byte == CAN || byte == SUB ? IN_TEXT : DROPPING;
}

static void after_escape(struct filter *filter, uint8_t byte)
{
	if (byte == ESC || byte == DEL)
		return;
	if (byte == ']' || byte == 'P') {
		defer(filter, byte);
		filter->state = byte == ']' ? IN_OSC_NUMBER : IN_DCS_HEAD;
	} else if (byte == CAN || byte == SUB || byte > DEL) {
		emit(filter, byte);
		filter->state = IN_TEXT;
	} else if (byte < ' ') {
		/* A terminal acts on a control byte here and stays in the sequence, so we do too. */
		emit(filter, byte);
	} else {
		release(filter, byte);
	}
}

static void in_osc_number(struct filter *filter, uint8_t byte)
{
	bool empty = filter->pending_length == 2;
	bool harmless = !empty && !may_be_clipboard(filter->number);

	if (IS_DIGIT(byte)) {
		filter->number = add_digit(filter->number, byte);
		defer(filter, byte);
	} else if ((harmless && (byte == ';' || byte == BEL)) || (empty && IS_LETTER(byte))) {
		release(filter, byte);
	} else if (harmless && byte == ESC) {
		/* Still pending: if what follows is dropped, later digits could extend the number. */
		filter->state = AFTER_OSC_NUMBER;
		defer(filter, byte);
	} else {
		drop(filter, byte);
	}
}

/*
 * Of the DCS strings, only sixel images and two capability queries pass: their heads end in "q". Others could
 * tunnel through tmux or screen to the outer terminal, control kitty, or redefine a key.
 */
static void in_dcs_head(struct filter *filter, uint8_t byte)
{
	if (byte == 'q')
		release(filter, byte);
	else if (IS_DIGIT(byte) || byte == ';' || byte == '$' || byte == '+')
		defer(filter, byte);
	else
		drop(filter, byte);
}

/* After an ESC in a string, which either ends it properly or begins something new. */
static void after_string(struct filter *filter, uint8_t byte)
{
	if (byte != '\\') {
		begin_escape(filter);
		after_escape(filter, byte);
	} else if (filter->state == AFTER_OSC_NUMBER) {
		release(filter, byte);
	} else {
		filter->state = IN_TEXT;
	}
}

static void take(struct filter *filter, uint8_t byte)
{
	switch (filter->state) {
	case IN_TEXT:
		if (byte == ESC)
			begin_escape(filter);
		else
			emit(filter, byte);
		break;
	case AFTER_ESCAPE:
		after_escape(filter, byte);
		break;
	case IN_OSC_NUMBER:
		in_osc_number(filter, byte);
		break;
	case IN_DCS_HEAD:
		in_dcs_head(filter, byte);
		break;
	case DROPPING:
		drop(filter, byte);
		break;
	case AFTER_OSC_NUMBER:
	case DROPPING_ESCAPE:
		after_string(filter, byte);
		break;
	}
}

size_t filter_pass(struct filter *filter, const uint8_t *data, size_t length, uint8_t *out)
{
	filter->out = out;
	for (size_t index = 0; index < length; index++)
		take(filter, data[index]);
	return (size_t)(filter->out - out);
}

/* Ends an open 8-bit OSC, so that the guest's next command cannot complete it. */
size_t filter_finish(struct filter *filter, uint8_t *out)
{
	filter->out = out;
	if (filter->after_c1)
		end_c1(filter);
	return (size_t)(filter->out - out);
}

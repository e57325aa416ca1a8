#include "config/quantity.h"

#include "common/number.h"
#include "config/fault.h"
#include "config/pool.h"
#include "config/words.h"

#include <stdlib.h>
#include <string.h>

struct unit {
	const char *spellings;
	long long factor;
};

static const struct unit size_units[] = {
	{"b,byte,bytes", 1},        {"k,kb,ki,kib", 1LL << 10}, {"m,mb,mi,mib", 1LL << 20},
	{"g,gb,gi,gib", 1LL << 30}, {"t,tb,ti,tib", 1LL << 40}, {0},
};

static const struct unit time_units[] = {
	{"s,sec,secs,second,seconds", 1}, {"m,min,mins,minute,minutes", 60},
	{"h,hr,hrs,hour,hours", 3600},    {"d,day,days", 86400},
	{"w,week,weeks", 7 * 86400},      {0},
};

static const struct unit count_units[] = {
	{"k,thousand", 1000},
	{"m,million", 1000000},
	{"b,g,billion", 1000000000},
	{0},
};

/* Skips digits, and separators that set off groups of exactly three, as in 5,000,000. */
static const char *take_digits(const char *text, struct buffer *digits)
{
	size_t length = strspn(text, DIGITS);
	bool may_group = length >= 1 && length <= 3;

	buffer_add_bytes(digits, text, length);
	for (text += length; may_group && *text && strchr(",_ ", *text) && strspn(text + 1, DIGITS) == 3;
	     text += 4)
		buffer_add_bytes(digits, text + 1, 3);
	return text;
}

/* Take a number and its unit off the text. The factor is 0 where there is no unit. */
static bool take_amount(const char **text, const struct unit *units, long double *amount, long long *factor)
{
	struct buffer digits = {0};
	const char *next = take_digits(*text + (**text == '+'), &digits);

	if (*next == '.') {
		size_t length = 1 + strspn(next + 1, DIGITS);

		buffer_add_bytes(&digits, next, length);
		next += length;
	}
	if (!strpbrk(buffer_text(&digits), DIGITS))
		return false;
	*amount = strtold(buffer_text(&digits), NULL);
	next += strspn(next, " ");
	const char *unit = lower_case(pool_copy(next, strspn(next, LETTERS)));

	next += strlen(unit);
	*text = next + strspn(next, " ");
	for (*factor = 0; units && units->spellings; units++)
		if (is_choice(unit, units->spellings))
			*factor = units->factor;
	return *factor || !*unit;
}

const char *read_boolean(const struct field *field, const char *text)
{
	(void)field;
	if (is_choice(lower_case(text), "true,yes,y,on,1"))
		return "true";
	if (is_choice(lower_case(text), "false,no,n,off,0"))
		return "false";
	fault("%s is neither true nor false", shown(text));
}

static const char *whole_number(const struct field *field, const char *text, const struct unit *units)
{
	const char *rest = text;
	long double amount;
	long long factor;

	/* A point needs a unit: 5.000 is five to some people and five thousand to others. */
	if (!take_amount(&rest, units, &amount, &factor) || *rest || (!factor && strchr(text, '.')))
		fault("%s is not a whole number", shown(text));
	amount *= factor ? factor : 1;
	if (amount < field->least || amount > field->most)
		fault("%s is out of range: use %lld to %lld", shown(text), field->least, field->most);
	return pool_format("%.0Lf", amount);
}

const char *read_integer(const struct field *field, const char *text)
{
	return whole_number(field, text, NULL);
}

const char *read_version(const struct field *field, const char *text)
{
	if (strtold(text, NULL) > field->most)
		fault("this file is for a newer aibox (version %s); update aibox: aibox update scripts",
		      shown(text));
	return strcmp(text, "1.0") == 0 ? "1" : read_integer(field, text);
}

const char *read_cpus(const struct field *field, const char *text)
{
	const char *count = read_integer(field, text);

	if (number_parse(count, host.cpus) >= 0)
		return count;
	if (host.typed)
		fault("%s is more than the %lld that this host has", count, host.cpus);
	/* A file may have been written when the host had more, or on another computer. */
	return pool_format("%lld", host.cpus);
}

const char *read_cap(const struct field *field, const char *text)
{
	return is_choice(lower_case(text), "none,unlimited") ? NULL : whole_number(field, text, count_units);
}

const char *size_text(long long bytes)
{
	const char *unit = "BKMGT";

	for (; bytes && bytes % 1024 == 0 && unit[1]; unit++)
		bytes /= 1024;
	return pool_format("%lld%c", bytes, *unit);
}

static long long size_in_bytes(const struct field *field, const char *text)
{
	const char *rest = text;
	long double amount;
	long long factor;

	if (!take_amount(&rest, size_units, &amount, &factor) || *rest)
		fault("%s is not a size; write it like 4G, 1.5G or 512M", shown(text));
	/* Too large to mean megabytes, so it is bytes, as in the JSON form. */
	if (!factor && amount >= 1e8L)
		factor = 1;
	if (!factor && amount != 0)
		fault("%s needs a unit; did you mean '%.20s%c'?", shown(text), text,
		      amount < 512 ? 'G' : 'M');
	amount *= factor;
	if (amount < field->least)
		fault("%s is too small: the least is %s", shown(text), size_text(field->least));
	if (amount > field->most)
		fault("%s is too large: the most is %s", shown(text), size_text(field->most));
	return (long long)amount;
}

const char *read_size(const struct field *field, const char *text)
{
	return pool_format("%lld", size_in_bytes(field, text));
}

const char *read_machine_size(const struct field *field, const char *text)
{
	const long long mebibyte = 1LL << 20;

	return pool_format("%lld", (size_in_bytes(field, text) + mebibyte - 1) / mebibyte * mebibyte);
}

const char *read_duration(const struct field *field, const char *text)
{
	const char *rest = text;
	long double seconds = 0, amount;
	long long factor;

	do {
		if (!take_amount(&rest, time_units, &amount, &factor))
			fault("%s is not a duration; write it like 90s, 2h or 1h30m", shown(text));
		if (!factor)
			fault("%s needs a unit; did you mean '%.20sm'?", shown(text), text);
		seconds += amount * factor;
	} while (*rest);
	if (seconds < field->least || seconds > field->most)
		fault("%s is out of range: use %llds to %lldd", shown(text), field->least,
		      field->most / 86400);
	return pool_format("%.0Lf", seconds);
}

const char *read_time_limit(const struct field *field, const char *text)
{
	static const struct unit largest_first[] = {{"d", 86400}, {"h", 3600}, {"m", 60}, {"s", 1}};
	const struct unit *unit = largest_first;

	if (is_choice(lower_case(text), "off,never,none,no,false,0"))
		return "off";
	if (!strpbrk(text, DIGITS))
		fault("%s is neither off nor a duration such as 30m or 2h", shown(text));
	long long seconds = number_parse(read_duration(field, text), LLONG_MAX);

	while (seconds % unit->factor)
		unit++;
	return pool_format("%lld%s", seconds / unit->factor, unit->spellings);
}

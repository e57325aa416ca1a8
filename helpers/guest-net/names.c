#include "guest-net/names.h"

#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "common/util.h"
#include "guest-net/addresses.h"

#define FORMAT "aibox names v1\n"
/* Each reuse of a slot takes the next of this many addresses, so a cached one finds no new name. */
#define ROUNDS 15

struct slot {
	uint64_t last_use;
	uint8_t round;
	char name[NAME_SIZE];
};

struct names {
	char format[sizeof(FORMAT)];
	uint64_t clock;
	uint32_t count;
	struct slot slots[NAMES_CAPACITY];
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

bool name_is_plain(const char *name)
{
	size_t length = strnlen(name, NAME_SIZE);

	return length > 0 && length < NAME_SIZE &&
	       strspn(name, "abcdefghijklmnopqrstuvwxyz0123456789-_.") == length;
}

static bool is_intact(const struct names *names)
{
	if (memcmp(names->format, FORMAT, sizeof(FORMAT)) != 0 || names->count > NAMES_CAPACITY)
		return false;
	for (uint32_t i = 0; i < names->count; i++)
		if (names->slots[i].round >= ROUNDS || !name_is_plain(names->slots[i].name))
			return false;
	return true;
}

struct names *names_open(int file)
{
	if (ftruncate(file, sizeof(struct names)) < 0)
		die_errno("cannot size the table of names");

	struct names *names = mmap(NULL, sizeof(*names), PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);

	if (names == MAP_FAILED)
		die_errno("cannot map the table of names");
	if (!is_intact(names)) {
		names->count = 0;
		names->clock = 0;
		memcpy(names->format, FORMAT, sizeof(FORMAT));
	}
	return names;
}

void names_close(struct names *names)
{
	munmap(names, sizeof(*names));
}

static struct slot *slot_for(struct names *names, const char *name)
{
	struct slot *chosen = names->slots;

	for (struct slot *slot = names->slots; slot < names->slots + names->count; slot++) {
		if (strcmp(slot->name, name) == 0)
			return slot;
		if (slot->last_use < chosen->last_use)
			chosen = slot;
	}

	bool full = names->count == NAMES_CAPACITY;

	if (!full)
		chosen = &names->slots[names->count];
	chosen->round = full ? (uint8_t)((chosen->round + 1) % ROUNDS) : 0;
	snprintf(chosen->name, NAME_SIZE, "%s", name);
	if (!full)
		names->count++;
	return chosen;
}

static uint32_t address_of(const struct names *names, const struct slot *slot)
{
	return FIRST_STAND_IN + (uint32_t)slot->round * NAMES_CAPACITY + (uint32_t)(slot - names->slots);
}

uint32_t names_address_for(struct names *names, const char *name)
{
	pthread_mutex_lock(&lock);

	struct slot *slot = slot_for(names, name);
	uint32_t address = address_of(names, slot);

	slot->last_use = ++names->clock;
	pthread_mutex_unlock(&lock);
	return address;
}

bool names_name_for(struct names *names, uint32_t address, char name[NAME_SIZE])
{
	uint32_t index = (address - FIRST_STAND_IN) % NAMES_CAPACITY;
	struct slot *slot = &names->slots[index];

	pthread_mutex_lock(&lock);

	bool known = index < names->count && address_of(names, slot) == address;

	if (known) {
		memcpy(name, slot->name, NAME_SIZE);
		slot->last_use = ++names->clock;
	}
	pthread_mutex_unlock(&lock);
	return known;
}

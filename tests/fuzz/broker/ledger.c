/* Any file is read or found damaged, and the hours of what was read add up to its total. */
#include <assert.h>
#include <fcntl.h>
#include <stdint.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#include "broker/ledger.h"
#include "common/util.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	int file = memfd_create("ledger", MFD_CLOEXEC);
	long long hours[24] = {0}, total = 0;
	struct ledger_day day;
	char path[32];

	write_all(file, data, size);
	snprintf(path, sizeof(path), "/proc/self/fd/%d", file);
	ledger_day_load(&day, AT_FDCWD, path, 0, 0);
	assert(day.fd >= 0);
	ledger_day_hours(&day, NULL, hours);
	for (size_t hour = 0; hour < COUNT_OF(hours); hour++)
		total += hours[hour];
	assert(total >= 0 && total == ledger_day_tally(&day, NULL, NULL).spent);
	ledger_day_close(&day);
	close(file);
	return 0;
}

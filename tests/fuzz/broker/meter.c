/* A reply's count does not depend on how it is split, and is never negative. */
#include <assert.h>
#include <stdint.h>

#include "broker/meter.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct meter whole = {0}, pieces = {0};
	struct tokens most = {1000, 100};

	meter_feed(&whole, (const char *)data, size);
	for (size_t at = 0; at < size; at++)
		meter_feed(&pieces, (const char *)data + at, 1);
	struct tokens cost = meter_cost(&whole, most), other = meter_cost(&pieces, most);

	assert(cost.input == other.input && cost.output == other.output);
	assert(cost.input >= 0 && cost.output >= (whole.final ? 0 : most.output));
	return 0;
}

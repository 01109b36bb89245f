/* SPDX-License-Identifier: GPL-2.0-or-later */
/* text_clean(): its result is harmless, and says what the input said. */
#include <string.h>

#include "common/util/text.h"
#include "fuzz.h"

/* How many bytes of the input the cleaned text stands for. */
static size_t match(const char *cleaned, const uint8_t *data, size_t size)
{
	size_t count = 0;

	while (*cleaned) {
		uint8_t byte = (uint8_t)*cleaned++;

		if (byte == '\\') {
			char digits[3] = "";

			require(*cleaned == 'x' &&
				strspn(cleaned + 1, "0123456789abcdef") >= 2);
			memcpy(digits, cleaned + 1, 2);
			byte = (uint8_t)strtoul(digits, NULL, 16);
			cleaned += 3;
		}
		require(count < size && byte == data[count]);
		count++;
	}
	return count;
}

static size_t clean_into(size_t room, const uint8_t *data, size_t size)
{
	scoped_free char *cleaned = malloc(room);

	require(cleaned);
	text_clean(cleaned, room, (const char *)data, size);
	require(fuzz_is_harmless(cleaned) && !strpbrk(cleaned, "\"'|"));
	return match(cleaned, data, size);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	require(clean_into(4 * size + 1, data, size) == size);
	require(clean_into(size + 1, data, size) >= size / 4);
	return 0;
}

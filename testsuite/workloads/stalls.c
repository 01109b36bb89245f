/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * stalls FILE [busy]
 *
 * Tick ten times a second, or with "busy" without a rest. The last line of FILE
 * is the longest time between two ticks so far, in milliseconds.
 */
#include <inttypes.h>
#include <stdio.h>

#include "workload.h"

int main(int argc, char **argv)
{
	int64_t longest_ms = -1;

	if (argc < 2 || !freopen(argv[1], "w", stdout))
		errx(2, "usage: stalls FILE [busy]");
	for (int64_t last_ms = now_ms();;) {
		int64_t span_ms;

		if (argc == 2)
			nap_ms(100);
		span_ms = now_ms() - last_ms;

		last_ms += span_ms;
		if (span_ms <= longest_ms)
			continue;
		longest_ms = span_ms;
		printf("%" PRId64 "\n", longest_ms);
		fflush(stdout);
	}
}

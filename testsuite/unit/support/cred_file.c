/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Writing spool/cred_state as slurmd does. */
#include "cred_file.h"

#include <stdio.h>

#include "scratch.h"

#define NO_VAL 0xfffffffe
#define FAR_FUTURE_S 0x7fffffff

static void pack(FILE *stream, uint64_t number, int bits)
{
	while ((bits -= 8) >= 0)
		fputc((int)(number >> bits & 0xff), stream);
}

static void pack_entry(FILE *stream, enum cred_layout layout,
		       const struct job_entry *entry)
{
	if (layout >= LAYOUT_25_11)
		pack(stream, entry->sluid, 64);
	pack(stream, entry->job_id, 32);
	if (layout >= LAYOUT_25_11) {
		pack(stream, NO_VAL, 32);
		pack(stream, NO_VAL, 32);
	}
	pack(stream, entry->revoked_s, 64);
	pack(stream, entry->added_s, 64);
	pack(stream, FAR_FUTURE_S, 64);
	if (layout >= LAYOUT_26_05)
		pack(stream, 0, 64);
}

void cred_file_save(enum cred_layout layout, const struct job_entry *entries,
		    size_t count)
{
	static const uint64_t versions[LAYOUT_COUNT] = {
		[LAYOUT_24_11] = 42 << 8, 44 << 8, 45 << 8
	};
	char *bytes = NULL;
	size_t size = 0;
	FILE *stream = open_memstream(&bytes, &size);

	if (!stream)
		abort();
	if (versions[layout])
		pack(stream, versions[layout], 16);
	pack(stream, count, 32);
	for (size_t i = 0; i < count; i++)
		pack_entry(stream, layout, &entries[i]);
	pack(stream, 0, 32);
	fclose(stream);
	put_bytes(CRED_FILE ".new", bytes, size);
	free(bytes);
	if (layout < LAYOUT_26_05)
		unlink(CRED_FILE);
	if ((layout < LAYOUT_26_05 ? link : rename)(CRED_FILE ".new",
						    CRED_FILE) < 0)
		abort();
	unlink(CRED_FILE ".new");
}

/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What the libFuzzer targets share. */
#include "fuzz.h"

#include <fcntl.h>
#include <locale.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <wchar.h>

int __wrap_openat(int dir_fd, const char *name, int flags, ...);

static struct {
	const char *path;
	const uint8_t *data;
	size_t size;
} served;

void fuzz_fail(const char *condition)
{
	fprintf(stderr, "does not hold: %s\n", condition);
	abort();
}

char *fuzz_string(const uint8_t *data, size_t size)
{
	char *string = strndup((const char *)data, size);

	require(string);
	return string;
}

void fuzz_serve(const char *path, const uint8_t *data, size_t size)
{
	served.path = path;
	served.data = data;
	served.size = size;
}

/* So that no input, with an Include for instance, opens a real file. */
int __wrap_openat(int dir_fd, const char *name, int flags, ...)
{
	int fd;

	(void)dir_fd;
	(void)flags;
	if (!served.path || strcmp(name, served.path) != 0) {
		errno = ENOENT;
		return -1;
	}
	fd = memfd_create("input", 0);
	require(pwrite(fd, served.data, served.size, 0) ==
		(ssize_t)served.size);
	return fd;
}

bool fuzz_is_harmless(const char *text)
{
	mbstate_t state = { 0 };
	size_t left = strlen(text);

	if (MB_CUR_MAX == 1)
		require(setlocale(LC_CTYPE, "C.UTF-8"));
	while (left) {
		wchar_t code = 0;
		size_t length = mbrtowc(&code, text, left, &state);

		if (length > left || code < L' ' ||
		    (code >= 0x7f && code < 0xa0) ||
		    (code >= 0x2028 && code <= 0x202e) ||
		    (code >= 0x2066 && code <= 0x2069))
			return false;
		text += length;
		left -= length;
	}
	return true;
}

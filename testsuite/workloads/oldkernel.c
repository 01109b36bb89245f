/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Preloaded into slurmd, and so into slurmstepd, this hides what an older
 * kernel lacks. OLDKERNEL_HIDES is a list of words, separated by commas: the
 * last parts of file names, and "pidfd" for those system calls.
 */
#include <dlfcn.h>
#include <errno.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>

/* Not from the C library's headers, whose fortified forms cannot be defined. */
int openat(int dir_fd, const char *path, int flags, unsigned int mode);
int faccessat(int dir_fd, const char *path, int mode, int flags);
long syscall(long number, long a, long b, long c, long d, long e, long f);

#define REAL(name) ((__typeof__(name) *)dlsym(RTLD_NEXT, #name))

static bool is_hidden(const char *name, int code)
{
	size_t length = strlen(name);

	for (const char *word = getenv("OLDKERNEL_HIDES"); word && *word;) {
		size_t size = strcspn(word, ",");

		if (size <= length &&
		    !strncmp(name + length - size, word, size)) {
			errno = code;
			return true;
		}
		word += size + (word[size] == ',');
	}
	return false;
}

int openat(int dir_fd, const char *path, int flags, unsigned int mode)
{
	return is_hidden(path, ENOENT) ?
		       -1 :
		       REAL(openat)(dir_fd, path, flags, mode);
}

int faccessat(int dir_fd, const char *path, int mode, int flags)
{
	return is_hidden(path, ENOENT) ?
		       -1 :
		       REAL(faccessat)(dir_fd, path, mode, flags);
}

long syscall(long number, long a, long b, long c, long d, long e, long f)
{
	if ((number == SYS_pidfd_open || number == SYS_pidfd_send_signal) &&
	    is_hidden("pidfd", ENOSYS))
		return -1;
	return REAL(syscall)(number, a, b, c, d, e, f);
}

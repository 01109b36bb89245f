/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What the workloads share. */
#ifndef CGROUP2X_TESTSUITE_WORKLOADS_WORKLOAD_H
#define CGROUP2X_TESTSUITE_WORKLOADS_WORKLOAD_H

#include <err.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <time.h>

#define PAGE ((size_t)4096)
#define MIB ((size_t)1024 * 1024)

static inline size_t number(const char *text)
{
	char *end = NULL;
	unsigned long value = strtoul(text, &end, 10);

	if (end == text || *end)
		errx(2, "'%s' is not a number", text);
	return value;
}

static inline int64_t now_ms(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

static inline void nap_ms(size_t span_ms)
{
	const struct timespec span = { .tv_sec = (time_t)(span_ms / 1000),
				       .tv_nsec = (long)(span_ms % 1000) *
						  1000000 };

	nanosleep(&span, NULL);
}

/* Private memory, all of it written to. advice is for madvise(2). */
static inline volatile char *take_pages(size_t size, int advice)
{
	char *memory = mmap(NULL, size + PAGE, PROT_READ | PROT_WRITE,
			    MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);

	if (memory == MAP_FAILED)
		err(1, "mmap");
	madvise(memory, size, advice);
	for (size_t at = 0; at < size; at += PAGE)
		((volatile char *)memory)[at] = 1;
	return memory;
}

/* In small pages. */
static inline volatile char *take_memory(size_t size)
{
	return take_pages(size, MADV_NOHUGEPAGE);
}

#endif

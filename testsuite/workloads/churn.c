/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * churn PATTERN MB SECONDS [FILE]
 *
 * Use MB megabytes for SECONDS, in a way that thrashes under a smaller limit
 * or only looks as if it might:
 *
 *   random    write to private pages at random
 *   cyclic    write to private pages in order, again and again
 *   idle      fill private pages, then compute on the last 4 MB alone
 *   rare      like idle, and visit another page every 10 ms
 *   mapped    read a mapping of FILE at random
 *   scan      read a mapping of FILE in order, again and again
 *   stream    read(2) FILE in order, again and again
 *   seek      read(2) FILE at random, past the page cache
 *   write     write(2) FILE, again and again, and to its full size however
 *             long that takes
 */
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "workload.h"

#define HOT_BYTES (4 * MIB)
#define BLOCK_BYTES (64 * PAGE)

struct run {
	volatile char *memory;
	size_t size;
	size_t next;
	uint64_t seed;
	int fd;
};

static _Alignas(4096) char block[BLOCK_BYTES];

static size_t random_page(struct run *run, size_t size)
{
	run->seed = run->seed * 6364136223846793005U + 1442695040888963407U;
	return (run->seed >> 33) % (size / PAGE) * PAGE;
}

static size_t advance(struct run *run, size_t by)
{
	run->next = (run->next + by) % run->size;
	return run->next;
}

static void do_random(struct run *run)
{
	run->memory[random_page(run, run->size)]++;
}

static void do_cyclic(struct run *run)
{
	run->memory[advance(run, PAGE)]++;
}

/* The pages that were filled last are not in swap, so none is read back. */
static void do_idle(struct run *run)
{
	volatile char *hot = run->memory + run->size - HOT_BYTES;

	for (int64_t until_ms = now_ms() + 10; now_ms() < until_ms;)
		for (int i = 0; i < 10000; i++)
			hot[random_page(run, HOT_BYTES)]++;
}

static void do_rare(struct run *run)
{
	do_idle(run);
	do_random(run);
}

static void do_mapped(struct run *run)
{
	block[0] = run->memory[random_page(run, run->size)];
}

static void do_scan(struct run *run)
{
	block[0] = run->memory[advance(run, PAGE)];
}

static void do_stream(struct run *run)
{
	if (pread(run->fd, block, BLOCK_BYTES,
		  (off_t)advance(run, BLOCK_BYTES)) < 0)
		err(1, "read");
}

static void do_seek(struct run *run)
{
	if (pread(run->fd, block, PAGE, (off_t)random_page(run, run->size)) < 0)
		err(1, "read");
}

static void do_write(struct run *run)
{
	if (pwrite(run->fd, block, BLOCK_BYTES,
		   (off_t)advance(run, BLOCK_BYTES)) < 0)
		err(1, "write");
}

static const struct pattern {
	const char *name;
	void (*step)(struct run *run);
	int file_flags; /* -1 if it uses no file */
} patterns[] = {
	{ "random", do_random, -1 },
	{ "cyclic", do_cyclic, -1 },
	{ "idle", do_idle, -1 },
	{ "rare", do_rare, -1 },
	{ "mapped", do_mapped, O_RDONLY },
	{ "scan", do_scan, O_RDONLY },
	{ "stream", do_stream, O_RDONLY },
	{ "seek", do_seek, O_RDONLY | O_DIRECT },
	{ "write", do_write, O_RDWR | O_CREAT },
	{ NULL, NULL, 0 },
};

int main(int argc, char **argv)
{
	const struct pattern *pattern = patterns;
	struct run run = { .seed = 1 };

	while (argc > 1 && pattern->name && strcmp(pattern->name, argv[1]) != 0)
		pattern++;
	if (!pattern->name || argc != (pattern->file_flags < 0 ? 4 : 5))
		errx(2, "usage: churn PATTERN MB SECONDS [FILE]");
	run.size = number(argv[2]) * MIB;
	if (run.size < HOT_BYTES)
		errx(2, "give at least 4 MB");
	if (pattern->file_flags < 0) {
		run.memory = take_memory(run.size);
	} else {
		run.fd = open(argv[4], pattern->file_flags, 0644);
		run.memory =
			mmap(NULL, run.size, PROT_READ, MAP_SHARED, run.fd, 0);
		if (run.memory == MAP_FAILED)
			err(1, "%s", argv[4]);
	}
	for (int64_t until_ms = now_ms() + (int64_t)number(argv[3]) * 1000;
	     now_ms() < until_ms;)
		pattern->step(&run);
	while (pattern->step == do_write &&
	       lseek(run.fd, 0, SEEK_END) < (off_t)run.size)
		do_write(&run);
	return 0;
}

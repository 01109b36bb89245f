/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What it looks like that a stuck thread is waiting for. */
#include "common/policy/cause.h"

#include <string.h>

#include "common/util/base.h"

/*
 * The starts of kernel function and module names. The first row that matches
 * wins, since a network file system also waits in the block layer's helpers.
 */
static const struct {
	enum cause cause;
	const char *prefixes;
} signs[] = {
	{ CAUSE_FROZEN_FS, "__sb_start_write sb_start_ mnt_want_write" },
	{ CAUSE_FUSE, "fuse_ __fuse_ request_wait_answer [fuse]" },
	{ CAUSE_NETWORK_FS,
	  "nfs rpc_ __rpc_ [nfs [sunrpc] ptlrpc_ [lustre] [ptlrpc] [osc] "
	  "[obdclass] [mmfs [beegfs] [ceph] [libceph] ceph_ [cifs] cifs_ "
	  "[panfs] [wekafs [orangefs] p9_ [9p" },
	{ CAUSE_GPU, "[nvidia [amdgpu] [amdkfd] [i915] [xe] [habanalabs] _nv0 "
		     "uvm_ amdgpu_ kfd_ dma_fence_" },
	{ CAUSE_CORE_DUMP, "do_coredump vfs_coredump coredump_ elf_core_dump" },
	{ CAUSE_BLOCK_IO,
	  "io_schedule blk_ __blk_ submit_bio rq_qos_wait folio_wait_ "
	  "wait_on_page_ __wait_on_buffer jbd2_ wait_transaction_locked xlog_ "
	  "balance_dirty_pages __iomap_dio_rw wb_wait_for_completion md_" },
	{ CAUSE_FREEING, "exit_mmap unmap_vmas shmem_undo_range" },
};

/* Whether a word of text starts with the first length bytes of prefix. */
static bool has_word(const char *text, const char *prefix, size_t length)
{
	for (const char *word = text; *word; word += strcspn(word, " ")) {
		word += strspn(word, " ");
		if (!strncmp(word, prefix, length))
			return true;
	}
	return false;
}

static bool shows(const struct cause_clues *clues, const char *prefixes)
{
	while (*prefixes) {
		size_t length = strcspn(prefixes, " ");

		if (has_word(clues->stack, prefixes, length) ||
		    has_word(clues->wchan, prefixes, length))
			return true;
		prefixes += length + (prefixes[length] == ' ');
	}
	return false;
}

enum cause cause_of(const struct cause_clues *clues)
{
	if (clues->dumping)
		return CAUSE_CORE_DUMP;
	/*
	 * sb_start_write() is inlined into these. A write to a cgroup's file
	 * waits on another lock of the same kind.
	 */
	if (shows(clues, "percpu_rwsem_wait") && !shows(clues, "kernfs_") &&
	    shows(clues, "vfs_ ext4_ xfs_ do_iter_write do_writev do_splice "
			 "do_sys_ftruncate do_ftruncate do_page_mkwrite"))
		return CAUSE_FROZEN_FS;
	for (size_t i = 0; i < COUNT_OF(signs); i++)
		if ((signs[i].cause != CAUSE_FROZEN_FS ||
		     shows(clues, "percpu_ __percpu_down_read rwsem_")) &&
		    shows(clues, signs[i].prefixes))
			return signs[i].cause;
	/* An exiting thread gives up its memory map first, then empties it. */
	return clues->running && !clues->has_memory ? CAUSE_FREEING :
						      CAUSE_UNKNOWN;
}

static const struct {
	const char *name;
	const char *words;
} labels[] = {
	[CAUSE_UNKNOWN] = { "unknown", "an unknown cause" },
	[CAUSE_CORE_DUMP] = { "core_dump", "a core dump" },
	[CAUSE_FROZEN_FS] = { "frozen_fs", "a frozen file system" },
	[CAUSE_FUSE] = { "fuse", "a FUSE file system" },
	[CAUSE_NETWORK_FS] = { "network_fs",
			       "a network or parallel file system" },
	[CAUSE_GPU] = { "gpu", "a GPU driver" },
	[CAUSE_FREEING] = { "freeing_memory", "freeing memory" },
	[CAUSE_BLOCK_IO] = { "block_io", "block I/O" },
};

const char *cause_name(enum cause cause)
{
	return labels[cause].name;
}

const char *cause_words(enum cause cause)
{
	return labels[cause].words;
}

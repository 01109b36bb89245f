/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Judging what a stuck thread seems to wait for. A stack is read from its
 * innermost frame outwards, and the first frame that we know decides. The
 * frames further out only tell how the thread got there. cause_read_stack()
 * makes exceptions for locks, page migration and the memory limit.
 *
 * Each list below is a string of names with spaces between them. A name that
 * ends in '*' matches every name that starts the same way.
 *
 * To recognize another driver or file system, add it to signs[]. A file system
 * also belongs in NETWORK_TYPES or DISK_TYPES.
 */
#include "common/evidence/cause.h"

#include <stdio.h>
#include <string.h>

#include "common/util/base.h"
#include "common/util/text.h"

/*
 * The modules and functions that show each cause. The first row that matches
 * counts. Functions are listed as well as modules, because a stack names no
 * module for code that is built into the kernel.
 */
static const struct sign {
	enum cause cause;
	const char *fs_type;
	const char *modules;
	const char *functions;
} signs[] = {
	{ CAUSE_FUSE, "fuse", "fuse", "fuse_* __fuse_* request_wait_answer" },
	{ CAUSE_NETWORK_FS, "nfs",
	  "nfs nfsv* nfs_* sunrpc rpcrdma lockd auth_rpcgss",
	  "nfs_* __nfs_* nfs3_* nfs4_* _nfs4_* pnfs_* nlmclnt_* rpc_* "
	  "__rpc_*" },
	{ CAUSE_NETWORK_FS, "lustre",
	  "lustre ptlrpc obdclass osc mdc mgc lov lmv fid fld lnet libcfs "
	  "ko2iblnd ksocklnd kkfilnd",
	  "ptlrpc_* ldlm_* osc_* cl_sync_io_wait" },
	{ CAUSE_NETWORK_FS, "gpfs", "mmfs*", "cxiWait* gpfs_*" },
	{ CAUSE_NETWORK_FS, "beegfs", "beegfs", "Fhgfs*" },
	{ CAUSE_NETWORK_FS, "ceph", "ceph", "ceph_* __ceph_*" },
	{ CAUSE_NETWORK_FS, "cifs", "cifs", "cifs_* smb2_* SMB2_*" },
	{ CAUSE_NETWORK_FS, "9p", "9p*", "p9_* v9fs_*" },
	{ CAUSE_NETWORK_FS, "afs", "openafs libafs kafs", "afs_*" },
	{ CAUSE_NETWORK_FS, "panfs", "panfs", "" },
	{ CAUSE_NETWORK_FS, "wekafs", "wekafs*", "" },
	{ CAUSE_NETWORK_FS, "pvfs2", "orangefs pvfs2", "orangefs_*" },
	{ CAUSE_NETWORK_FS, "gfs2", "gfs2", "gfs2_*" },
	{ CAUSE_NETWORK_FS, "ocfs2", "ocfs2*", "ocfs2_*" },
	{ CAUSE_NETWORK_FS, "dvs", "dvs*", "" },
	{ CAUSE_NETWORK_FS, NULL, "libceph netfs fscache", "netfs_*" },
	{ CAUSE_AUTOMOUNT, NULL, "autofs*", "autofs_* autofs4_*" },
	{ CAUSE_INTERCONNECT, NULL,
	  "ib_* iw_* rdma_* rdmavt mlx4_* mlx5_* hfi1 efa irdma bnxt_re cxi_* "
	  "kgni* xpmem knem gdrdrv nv_peer_mem nvidia_peermem",
	  "ib_* __ib_* uverbs_* rdma_* ucma_* mlx4_* mlx5_* hfi1_* xpmem_*" },
	{ CAUSE_GPU, NULL,
	  "nvidia* nouveau amdgpu amdkfd amdkcl amdttm amddrm* amd_sched "
	  "radeon i915 xe habanalabs drm* ttm gpu_sched",
	  "_nv0* uvm_* amdgpu_* kfd_* i915_* drm_* ttm_* dma_fence_* "
	  "dma_resv_* amd_sched_*" },
	{ CAUSE_BLOCK_IO, NULL,
	  "ext4 jbd2 xfs btrfs f2fs bcachefs zfs spl dm_* md_mod raid* bcache "
	  "nvme* scsi_mod sd_mod loop nbd drbd squashfs erofs",
	  "ext4_* __ext4_* jbd2_* wait_transaction_locked xfs_* _xfs_* xlog_* "
	  "btrfs_* __btrfs_* wait_current_trans bch2_* __bch2_* f2fs_* "
	  "zfs_* zil_* txg_wait_* blk_* __blk_* blkdev_* "
	  "__blkdev_* submit_bio* rq_qos_wait wbt_wait get_request "
	  "__wait_on_buffer __lock_buffer sleep_on_buffer __iomap_dio_rw "
	  "iomap_dio_rw do_blockdev_direct_IO __blockdev_direct_IO md_* dm_* "
	  "nvme_* scsi_* exit_aio squashfs_* erofs_* z_erofs_*" },
	/*
	 * Reads from swap. do_swap_page() is left out, because it also waits
	 * for page migrations and for GPUs.
	 */
	{ CAUSE_BLOCK_IO, NULL, "",
	  "swap_readpage* swap_read_folio* shmem_swapin_*" },
	{ CAUSE_FROZEN_FS, NULL, "",
	  "__sb_start_write sb_start_* mnt_want_write*" },
	{ CAUSE_CORE_DUMP, NULL, "",
	  "do_coredump vfs_coredump coredump_* elf_core_dump" },
	{ CAUSE_MMAP_LOCK, NULL, "",
	  "mmap_read_lock* mmap_write_lock* __vma_start_write" },
	/*
	 * Only the functions that cancel or tear down. io_uring's workers and
	 * submissions can wait for anything, so they show no cause.
	 */
	{ CAUSE_IO_URING, NULL, "",
	  "io_wq_put_and_exit io_wq_exit_workers io_wq_destroy io_wq_cancel_* "
	  "io_uring_cancel_* io_uring_try_cancel_* __io_uring_cancel "
	  "__io_uring_files_cancel __io_uring_task_cancel io_uring_clean_tctx "
	  "io_uring_del_* io_ring_ctx_wait_and_kill io_ring_exit_work "
	  "io_sq_thread_* io_rsrc_ref_quiesce" },
	{ CAUSE_TRACER, NULL, "",
	  "ptrace_stop ptrace_notify ptrace_do_notify" },
	{ CAUSE_PID_NAMESPACE, NULL, "", "zap_pid_ns_processes" },
	{ CAUSE_USERFAULTFD, NULL, "",
	  "handle_userfault userfaultfd_event_wait_completion" },
	{ CAUSE_FREEZER, NULL, "", "__refrigerator" },
};

/*
 * The scheduler's frames, and addresses that have no name. They say nothing
 * about the cause, and differ from kernel to kernel.
 */
#define SLEEPS "__switch_to* __schedule schedule schedule_* 0x*"

/* The frames of a wait for a read-write semaphore, or for a per-CPU one. */
#define RWSEMS                                                                \
	"rwsem_* __rwsem_* call_rwsem_* down_read* down_write* __down_read* " \
	"__down_write*"
#define PERCPU_RWSEMS "percpu_rwsem_wait __percpu_down_read percpu_down_read"

/*
 * A write to a frozen file system waits for a per-CPU semaphore, in
 * sb_start_write(). That function is often inlined into these callers. The
 * semaphore alone is no proof, because cgroups use one too.
 */
#define WRITERS                                                           \
	"vfs_* ext4_page_mkwrite ext4_evict_inode xfs_* __xfs_* btrfs_* " \
	"start_transaction ovl_* do_iter_write do_writev do_splice "      \
	"do_sendfile aio_write io_write do_sys_ftruncate do_ftruncate "   \
	"do_page_mkwrite filemap_page_mkwrite f2fs_vm_page_mkwrite "      \
	"bch2_page_mkwrite file_start_write kiocb_start_write"

/*
 * A thread that sleeps directly in one of these functions is waiting for the
 * lock on a process's memory map.
 */
#define MMAP_LOCKERS                                                          \
	"__khugepaged_exit __ksm_exit acct_collect lock_mm_and_find_vma "     \
	"get_mmap_lock_carefully do_user_addr_fault __do_page_fault "         \
	"do_page_fault vm_mmap_pgoff vm_munmap __vm_munmap do_mprotect_pkey " \
	"do_madvise dup_mmap dup_mm __access_remote_vm task_numa_work "       \
	"proc_pid_cmdline_read"

/*
 * These functions, and the system calls in MMAP_CALLS, take that lock too. But
 * they also wait for other things, so they count only if the stack shows a
 * semaphore.
 */
#define MMAP_USERS                                                        \
	"do_exit exit_mm exit_mmap mmput __mmput process_vm_rw* "         \
	"__mm_populate do_mlock do_mbind kernel_mbind do_pages_stat "     \
	"show_smaps_rollup get_user_pages* __get_user_pages_unlocked "    \
	"pin_user_pages* internal_get_user_pages_fast gup_fast_fallback " \
	"__gup_longterm_*"
#define MMAP_CALLS "mmap* munmap mremap mprotect madvise brk mincore msync"

/* Waits for a file's pages. Every file system uses these, so they name none. */
#define PAGE_WAITS                                                       \
	"folio_wait_* __folio_lock* wait_on_page_* __lock_page* "        \
	"sleep_on_page* __filemap_fdatawait_range balance_dirty_pages* " \
	"wb_wait_for_completion inode_wait_for_writeback filemap_fault"

/* The frames of a page fault. */
#define FAULTS "filemap_fault do_page_mkwrite __handle_mm_fault handle_mm_fault"

/* The frames of a sync of all file systems. */
#define SYNCS "iterate_supers __iterate_supers ksys_sync sys_sync"

/*
 * The frames of a thread that is allocating, reclaiming or moving memory. It
 * can wait for the pages of any file, so its own file is not to blame.
 */
#define RECLAIM                                                               \
	"shrink_* try_to_free_* compact_zone* migrate_pages* __alloc_pages* " \
	"try_charge* mem_cgroup_* __migration_entry_wait "                    \
	"migration_entry_wait* do_swap_page __mem_cgroup_* "                  \
	"lru_add_drain_all* __lru_add_drain_all lru_cache_disable"

/*
 * Page migration. A GPU driver waits in these when it moves pages to or from
 * its device.
 */
#define MIGRATION \
	"migrat* __migrat* softleaf_entry_wait* pmd_migration_entry_wait"

/* The frames of a thread that is held up at its cgroup's memory limit. */
#define AT_LIMIT                                                     \
	"mem_cgroup_handle_over_high __mem_cgroup_handle_over_high " \
	"mem_cgroup_out_of_memory mem_cgroup_oom*"

/* Types of file system, as mountinfo names them. */
#define NETWORK_TYPES                                              \
	"nfs nfs4 lustre gpfs beegfs ceph cifs smb3 9p afs panfs " \
	"wekafs pvfs2 gfs2 ocfs2 dvs"
#define DISK_TYPES \
	"ext2 ext3 ext4 xfs btrfs f2fs bcachefs zfs vfat exfat squashfs erofs"

#define MODULE_LETTERS \
	"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-"

struct frame {
	char function[64];
	char module[32];
};

/* Whether name matches any entry of list. */
static bool is_in(const char *name, const char *list)
{
	while (*list) {
		size_t length = strcspn(list, "* ");

		if (!strncmp(name, list, length) &&
		    (list[length] == '*' || !name[length]))
			return true;
		list += length + strspn(list + length, "* ");
	}
	return false;
}

/*
 * Copy the word at "at", up to the first of the characters in ends. Returns the
 * start of the next word.
 */
static const char *take_word(const char *at, const char *ends, char *to,
			     size_t size)
{
	snprintf(to, size, "%.*s", (int)MIN(strcspn(at, ends), size), at);
	at += strcspn(at, " ");
	return at + strspn(at, " ");
}

/*
 * Parse the frame at *at, "function" or "function [module]", and move past it.
 * Returns false at the end of the stack. A suffix that the compiler has added,
 * such as ".isra.0" or ".cold", is dropped.
 */
static bool next_frame(const char **at, struct frame *frame)
{
	*frame = (struct frame){ 0 };
	if (!**at)
		return false;
	*at = take_word(*at, ". ", frame->function, sizeof(frame->function));
	if (**at == '[')
		*at = take_word(*at + 1, "] ", frame->module,
				sizeof(frame->module));
	/*
	 * The name goes into the node's reason, so it must be valid text.
	 * take_word() may have cut it in the middle of a UTF-8 character.
	 */
	frame->module[strspn(frame->module, MODULE_LETTERS)] = '\0';
	return true;
}

/* Whether any frame of the stack is in the list of functions. */
static bool stack_has_any(const char *stack, const char *functions)
{
	struct frame frame;

	while (next_frame(&stack, &frame))
		if (is_in(frame.function, functions))
			return true;
	return false;
}

/*
 * The row of signs[] that matches a frame, or NULL. A frame in a module is
 * matched by the module alone, since a module can give its functions any name.
 */
static const struct sign *sign_of(const struct frame *frame)
{
	for (size_t i = 0; i < COUNT_OF(signs); i++)
		if (*frame->module ? is_in(frame->module, signs[i].modules) :
				     is_in(frame->function, signs[i].functions))
			return &signs[i];
	return NULL;
}

/*
 * Whether function is the entry of one of these system calls. Its prefix
 * depends on the kernel: SyS_brk, __x64_sys_brk, __do_sys_brk.
 */
static bool is_system_call(const char *function, const char *calls)
{
	return is_in(function, "sys_* SyS_* __do_sys_* __se_sys_* __x64_sys_* "
			       "__arm64_sys_*") &&
	       is_in(strcasestr(function, "sys_") + strlen("sys_"), calls);
}

/*
 * The cause, if the thread waits for a lock that we know. A stack does not name
 * the lock. So skip the frames of the wait itself, and judge by the next one,
 * which is the function that takes the lock.
 */
static enum cause cause_of_lock(const char *stack)
{
	struct frame frame;
	bool percpu = false;
	bool rwsem = false;

	while (next_frame(&stack, &frame)) {
		if (is_in(frame.function, PERCPU_RWSEMS))
			percpu = true;
		else if (is_in(frame.function, RWSEMS))
			rwsem = true;
		else if (!is_in(frame.function, SLEEPS))
			break;
	}
	if (percpu)
		return is_in(frame.function, WRITERS) ? CAUSE_FROZEN_FS :
							CAUSE_UNKNOWN;
	if (is_in(frame.function, MMAP_LOCKERS))
		return CAUSE_MMAP_LOCK;
	if (rwsem && (is_in(frame.function, MMAP_USERS) ||
		      is_system_call(frame.function, MMAP_CALLS)))
		return CAUSE_MMAP_LOCK;
	return CAUSE_UNKNOWN;
}

/*
 * Go outwards until a frame decides. A module that we do not know decides too:
 * the cause is then unknown, and the module is named.
 */
static void read_frames(const char *stack, struct stack_reading *reading)
{
	struct frame frame;

	while (next_frame(&stack, &frame)) {
		const struct sign *sign = sign_of(&frame);

		if (sign || *frame.module) {
			reading->cause = sign ? sign->cause : CAUSE_UNKNOWN;
			reading->fs_type = sign ? sign->fs_type : NULL;
			reading->page_wait = false;
			memcpy(reading->module, frame.module,
			       sizeof(reading->module));
			return;
		}
		if (is_in(frame.function, PAGE_WAITS))
			reading->page_wait = true;
		if (is_in(frame.function, RECLAIM)) {
			reading->page_wait = false;
			return;
		}
		/*
		 * Stop at a page fault. The code further out only touched the
		 * page, and has no part in the wait.
		 */
		if (is_in(frame.function, "__handle_mm_fault handle_mm_fault"))
			return;
	}
}

/*
 * Blame a GPU driver that has called into page migration. read_frames() stops
 * before it gets that far. If the migration is part of an allocation or of
 * reclaim, the driver has only asked for memory, and is not to blame.
 */
static void find_migrating_gpu(const char *stack, struct stack_reading *reading)
{
	bool is_migrating = false;
	struct frame frame;

	while (next_frame(&stack, &frame)) {
		const struct sign *sign = sign_of(&frame);

		if (is_in(frame.function,
			  "compact_zone* shrink_* __alloc_pages*"))
			return;
		is_migrating = is_migrating || is_in(frame.function, MIGRATION);
		if (is_migrating && sign && sign->cause == CAUSE_GPU) {
			reading->cause = CAUSE_GPU;
			memcpy(reading->module, frame.module,
			       sizeof(reading->module));
			return;
		}
	}
}

struct stack_reading cause_read_stack(const char *wchan, const char *stack)
{
	const char *frames = *stack ? stack : wchan;
	struct stack_reading reading = {
		.cause = cause_of_lock(frames),
		.faulting = stack_has_any(frames, FAULTS),
		.syncing = stack_has_any(frames, SYNCS),
	};

	if (reading.cause == CAUSE_UNKNOWN)
		read_frames(frames, &reading);
	if (reading.cause == CAUSE_UNKNOWN && !*reading.module)
		find_migrating_gpu(frames, &reading);
	if (reading.cause == CAUSE_UNKNOWN && !*reading.module &&
	    stack_has_any(frames, AT_LIMIT))
		reading.cause = CAUSE_MEMORY_LIMIT;
	return reading;
}

enum cause cause_of_fs_type(const char *fs_type)
{
	if (is_in(fs_type, "fuse fuse.* fuseblk fuseblk.* virtiofs"))
		return CAUSE_FUSE;
	if (is_in(fs_type, NETWORK_TYPES))
		return CAUSE_NETWORK_FS;
	return is_in(fs_type, DISK_TYPES) ? CAUSE_BLOCK_IO : CAUSE_UNKNOWN;
}

enum cause cause_of(const struct cause_clues *clues)
{
	struct stack_reading reading =
		cause_read_stack(clues->wchan, clues->stack);

	if (clues->dumping || (reading.cause == CAUSE_BLOCK_IO &&
			       stack_has_any(clues->stack, "elf_core_dump")))
		return CAUSE_CORE_DUMP;
	if (reading.cause != CAUSE_UNKNOWN || *reading.module)
		return reading.cause;
	/*
	 * An exiting thread first detaches its memory map, and then frees the
	 * pages. It counts as freeing only if it is running. If it sleeps
	 * there, it may well be in a deadlock.
	 */
	if (clues->running && clues->memory_falling && !clues->has_memory)
		return CAUSE_FREEING;
	if ((reading.page_wait || reading.syncing) && clues->fs_type)
		return cause_of_fs_type(clues->fs_type);
	return CAUSE_UNKNOWN;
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
	[CAUSE_INTERCONNECT] = { "interconnect",
				 "an interconnect or its memory module" },
	[CAUSE_AUTOMOUNT] = { "automount", "an automount" },
	[CAUSE_MMAP_LOCK] = { "mmap_lock", "the lock on a memory map" },
	[CAUSE_IO_URING] = { "io_uring", "io_uring requests" },
	[CAUSE_TRACER] = { "tracer", "a tracer" },
	[CAUSE_PID_NAMESPACE] = { "pid_namespace",
				  "the end of a pid namespace" },
	[CAUSE_USERFAULTFD] = { "userfaultfd", "a userfaultfd handler" },
	[CAUSE_FREEZER] = { "freezer", "a frozen cgroup" },
	[CAUSE_MEMORY_LIMIT] = { "memory_limit", "the job's memory limit" },
};

const char *cause_name(enum cause cause)
{
	return labels[cause].name;
}

const char *cause_words(enum cause cause)
{
	return labels[cause].words;
}

enum cause cause_named(const char *name)
{
	for (enum cause cause = 0; cause < COUNT_OF(labels); cause++)
		if (!strcmp(labels[cause].name, name))
			return cause;
	return CAUSE_UNKNOWN;
}

/*
 * A network mount's source is "host:/path" or "//host/share". A FUSE mount's
 * source is any text that its user chose, so it is never taken for a host.
 */
void cause_server(const struct mount_entry *entry, char *server, size_t size)
{
	const char *host = text_after(entry->source, "//");
	const char *end =
		host ? strchrnul(host, '/') : strstr(entry->source, ":/");

	if (!host)
		host = entry->source;
	if (!end || cause_of_fs_type(entry->type) != CAUSE_NETWORK_FS)
		end = host;
	text_clean(server, size, host, (size_t)(end - host));
}

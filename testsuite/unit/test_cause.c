/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Telling from a kernel stack what a stuck thread waits for. */
#include "common/policy/cause.h"
#include "common/proc/waitpoint.h"
#include "support/unit.h"

/* A line of /proc/PID/stack. */
#define IN(function) "[<0>] " #function "+0x9a/0x1c0\n"
#define IN_MODULE(function, module) \
	"[<0>] " #function "+0x9a/0x1c0 [" #module "]\n"
#define ENTRY IN(do_syscall_64) IN(entry_SYSCALL_64_after_hwframe)
#define WRITE IN(vfs_write) IN(ksys_write) ENTRY

static void expect(const char *name, const char *stack)
{
	struct waitpoint point = { 0 };
	struct cause_clues clues = { .wchan = "",
				     .stack = point.stack,
				     .has_memory = true };

	waitpoint_parse_stack(stack, &point);
	assert_string_equal(cause_name(cause_of(&clues)), name);
}

/* clang-format off */
TEST(a_network_file_system_shows_through_the_page_cache)
{
	expect("network_fs",
	       IN_MODULE(rpc_wait_bit_killable, sunrpc)
	       IN_MODULE(nfs4_do_call_sync, nfsv4) IN(vfs_statx) ENTRY);
	expect("network_fs",
	       IN(folio_wait_bit_common) IN(folio_wait_writeback)
	       IN_MODULE(nfs_wb_all, nfs) IN(filp_close) ENTRY);
	expect("network_fs",
	       IN_MODULE(cl_sync_io_wait, obdclass)
	       IN_MODULE(ll_file_write_iter, lustre) WRITE);
	expect("network_fs", IN_MODULE(cxiWaitEventWait, mmfslinux) WRITE);
}

TEST(fuse_is_known_built_in_or_as_a_module)
{
	expect("fuse", IN(request_wait_answer) IN(fuse_flush) ENTRY);
	expect("fuse",
	       IN(folio_wait_bit_common) IN(filemap_read)
	       IN_MODULE(fuse_file_read_iter, fuse) IN(vfs_read) ENTRY);
}

TEST(a_frozen_file_system_is_known_on_old_and_new_kernels)
{
	expect("frozen_fs", IN(percpu_rwsem_wait) WRITE);
	expect("frozen_fs",
	       IN(percpu_rwsem_wait) IN(mnt_want_write) IN(path_openat) ENTRY);
	expect("frozen_fs",
	       IN(call_rwsem_down_read_failed) IN(__percpu_down_read)
	       IN(__sb_start_write) WRITE);
}

TEST(the_lock_on_cgroup_moves_is_no_frozen_file_system)
{
	expect("unknown", IN(percpu_rwsem_wait) IN(cgroup_can_fork) ENTRY);
	expect("unknown",
	       IN(percpu_rwsem_wait) IN(cgroup_procs_write_start)
	       IN(__cgroup_procs_write) IN(kernfs_fop_write_iter) WRITE);
}

TEST(a_local_disk_is_block_io)
{
	expect("block_io", IN(rq_qos_wait) IN(wbt_wait) IN(submit_bio) WRITE);
	expect("block_io",
	       IN_MODULE(jbd2_log_wait_commit, jbd2)
	       IN_MODULE(ext4_sync_file, ext4) ENTRY);
}

TEST(a_gpu_driver_is_known_even_while_memory_is_freed)
{
	expect("gpu",
	       IN_MODULE(os_acquire_rwlock_write, nvidia) IN(__fput)
	       IN(do_exit) ENTRY);
	expect("gpu",
	       IN_MODULE(uvm_va_space_mm_shutdown, nvidia_uvm) IN(exit_mmap)
	       IN(do_exit) ENTRY);
}

TEST(a_core_dump_and_the_freeing_of_memory_are_known)
{
	expect("core_dump", IN(pipe_write) IN(elf_core_dump) IN(do_coredump));
	expect("freeing_memory", IN(unmap_vmas) IN(exit_mmap) IN(do_exit));
}

TEST(anything_else_is_unknown)
{
	expect("unknown", "");
	expect("unknown", IN(kernfs_drain) IN(kernfs_remove) ENTRY);
	expect("unknown", IN(kernel_clone) IN(__do_sys_vfork) ENTRY);
}
/* clang-format on */

TEST(without_a_stack_the_wait_channel_and_the_status_decide)
{
	struct cause_clues clues = { .wchan = "request_wait_answer",
				     .stack = "" };

	assert_int_equal(cause_of(&clues), CAUSE_FUSE);
	clues.wchan = "";
	clues.running = true;
	assert_int_equal(cause_of(&clues), CAUSE_FREEING);
	clues.dumping = true;
	assert_int_equal(cause_of(&clues), CAUSE_CORE_DUMP);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(
			a_network_file_system_shows_through_the_page_cache),
		cmocka_unit_test(fuse_is_known_built_in_or_as_a_module),
		cmocka_unit_test(
			a_frozen_file_system_is_known_on_old_and_new_kernels),
		cmocka_unit_test(
			the_lock_on_cgroup_moves_is_no_frozen_file_system),
		cmocka_unit_test(a_local_disk_is_block_io),
		cmocka_unit_test(
			a_gpu_driver_is_known_even_while_memory_is_freed),
		cmocka_unit_test(
			a_core_dump_and_the_freeing_of_memory_are_known),
		cmocka_unit_test(anything_else_is_unknown),
		cmocka_unit_test(
			without_a_stack_the_wait_channel_and_the_status_decide),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}

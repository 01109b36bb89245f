/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Telling from a kernel stack what a stuck thread waits for. */
#include "common/evidence/cause.h"
#include "common/evidence/waitpoint.h"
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

TEST(asynchronous_io_and_a_memory_limit_are_known)
{
	expect("block_io", IN(exit_aio) IN(__mmput) IN(do_exit) ENTRY);
	expect("memory_limit",
	       IN(mem_cgroup_handle_over_high) IN(irqentry_exit_to_user_mode));
	expect("memory_limit",
	       IN(mem_cgroup_out_of_memory) IN(try_charge_memcg) ENTRY);
	expect("network_fs",
	       IN_MODULE(nfs_wb_folio, nfs) IN(shrink_node)
	       IN(mem_cgroup_handle_over_high));
}

TEST(a_migration_for_a_gpu_and_a_read_of_an_image_are_known)
{
	expect("gpu",
	       IN(migration_entry_wait_on_locked) IN(migration_entry_wait)
	       IN(do_swap_page) IN(handle_mm_fault) IN(hmm_range_fault)
	       IN_MODULE(drm_gpusvm_get_pages, drm_gpusvm_helper) ENTRY);
	expect("gpu",
	       IN(folio_wait_bit_common) IN(migrate_device_unmap)
	       IN(migrate_vma_setup) IN_MODULE(xe_svm_alloc_vram, xe) ENTRY);
	expect("unknown",
	       IN(folio_wait_bit_common) IN(migrate_pages) IN(compact_zone)
	       IN(__alloc_pages) IN_MODULE(ttm_pool_alloc, ttm) ENTRY);
	expect("block_io",
	       IN_MODULE(squashfs_cache_get, squashfs) IN(read_pages) ENTRY);
	expect("block_io", IN(squashfs_read_data) IN(filemap_fault));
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
	expect("frozen_fs",
	       IN(percpu_rwsem_wait) IN_MODULE(bch2_page_mkwrite, bcachefs));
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
	expect("block_io", IN(__closure_sync) IN(bch2_journal_flush) ENTRY);
	expect("block_io", IN(wait_current_trans.isra.0) IN(start_transaction));
}

TEST(a_page_on_its_way_from_swap_is_block_io)
{
	expect("block_io",
	       IN(folio_wait_bit_common) IN(shmem_swapin_folio)
	       IN(shmem_file_read_iter) ENTRY);
	expect("unknown",
	       IN(reclaim_throttle) IN(shrink_node) IN(shmem_swapin_folio));
	expect("unknown", IN(folio_wait_bit_common) IN(do_swap_page));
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

TEST(a_core_dump_is_known)
{
	expect("core_dump", IN(pipe_write) IN(elf_core_dump) IN(do_coredump));
	expect("core_dump",
	       IN(balance_dirty_pages) IN_MODULE(ext4_file_write_iter, ext4)
	       IN(dump_user_range) IN(elf_core_dump) IN(do_coredump));
}

TEST(the_innermost_frame_that_says_anything_decides)
{
	expect("interconnect",
	       IN_MODULE(mlx5_cmd_do, mlx5_core) IN_MODULE(dereg_mr, mlx5_ib)
	       IN_MODULE(free_callback, nvidia) IN(__fput) IN(do_exit));
	expect("network_fs",
	       IN_MODULE(nfs_commit_inode, nfs) IN(shrink_folio_list)
	       IN_MODULE(fuse_perform_write, fuse) WRITE);
	expect("block_io",
	       IN(blk_mq_get_tag) IN(io_write) IN(io_wq_submit_work));
	expect("unknown", IN(pipe_write) IN(io_write) IN(io_wq_submit_work));
}

TEST(the_caller_of_a_fault_or_of_reclaim_is_not_blamed)
{
	expect("unknown",
	       IN(folio_wait_bit_common) IN(filemap_fault) IN(handle_mm_fault)
	       IN(fault_in_readable) IN_MODULE(ext4_file_write_iter, ext4));
	expect("unknown",
	       IN(folio_wait_writeback) IN(shrink_folio_list)
	       IN_MODULE(nfs_write_begin, nfs) WRITE);
	expect("unknown",
	       IN(__flush_work) IN(__lru_add_drain_all)
	       IN(__gup_longterm_locked) IN_MODULE(ib_umem_get, ib_uverbs));
}

TEST(each_further_kind_is_known)
{
	expect("interconnect",
	       IN_MODULE(knem_miscdev_release, knem) IN(__fput) IN(do_exit));
	expect("interconnect",
	       IN_MODULE(nv_dma_unmap, nvidia_peermem) IN(__fput));
	expect("automount", IN_MODULE(autofs_expire_wait, autofs4) ENTRY);
	expect("io_uring", IN(io_uring_cancel_generic.part.0) IN(do_exit));
	expect("tracer", IN(ptrace_stop) IN(ptrace_notify) IN(do_exit));
	expect("pid_namespace", IN(zap_pid_ns_processes) IN(do_exit));
	expect("userfaultfd", IN(handle_userfault) IN(do_anonymous_page));
	expect("freezer", IN(__refrigerator) IN(get_signal) ENTRY);
	expect("network_fs", IN_MODULE(Socket_recvT, beegfs) WRITE);
	expect("block_io", IN_MODULE(wait_current_trans, btrfs) WRITE);
}

TEST(the_lock_on_a_memory_map_is_known_by_who_takes_it)
{
	expect("mmap_lock", IN(__ksm_exit) IN(__mmput) IN(do_exit));
	expect("mmap_lock", IN(lock_mm_and_find_vma) IN(do_user_addr_fault));
	expect("mmap_lock", IN(rwsem_down_read_slowpath) IN(do_exit) ENTRY);
	expect("unknown", IN(do_exit) ENTRY);
	expect("unknown", IN(rwsem_down_write_slowpath) IN(path_openat) ENTRY);
	expect("unknown", IN(__pte_offset_map_lock) IN(do_user_addr_fault));
}

TEST(a_driver_that_pins_pages_is_not_blamed_for_the_memory_map)
{
	expect("mmap_lock",
	       IN(rwsem_down_read_slowpath) IN(__gup_longterm_locked)
	       IN(pin_user_pages_fast) IN_MODULE(ib_umem_get, ib_uverbs));
	expect("mmap_lock",
	       IN(rwsem_down_read_slowpath) IN(internal_get_user_pages_fast)
	       IN(iov_iter_extract_pages) IN(__iomap_dio_rw) WRITE);
}

TEST(a_call_on_the_memory_map_is_known_under_every_prefix)
{
	expect("mmap_lock", IN(rwsem_down_write_slowpath) IN(__do_sys_brk));
	expect("mmap_lock", IN(down_write_killable) IN(__arm64_sys_mremap));
	expect("mmap_lock", IN(call_rwsem_down_write_failed) IN(SyS_munmap));
	expect("mmap_lock", IN(rwsem_down_write_failed) IN(sys_mprotect));
	expect("unknown", IN(__do_sys_msync) ENTRY);
	expect("unknown", IN(rwsem_down_write_slowpath) IN(__x64_sys_mount));
	expect("unknown", IN(rwsem_down_write_slowpath) IN(sys_));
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
	clues.dumping = true;
	assert_int_equal(cause_of(&clues), CAUSE_CORE_DUMP);
}

TEST(freeing_memory_takes_a_thread_that_runs_and_memory_that_falls)
{
	struct cause_clues clues = { .wchan = "",
				     .stack = "unmap_vmas exit_mmap do_exit",
				     .running = true };

	assert_int_equal(cause_of(&clues), CAUSE_UNKNOWN);
	clues.memory_falling = true;
	assert_int_equal(cause_of(&clues), CAUSE_FREEING);
	clues.running = false;
	assert_int_equal(cause_of(&clues), CAUSE_UNKNOWN);
}

TEST(a_bare_wait_for_a_page_is_what_its_mount_says)
{
	struct cause_clues clues = {
		.wchan = "",
		.stack = "io_schedule folio_wait_bit_common filemap_read"
	};

	assert_int_equal(cause_of(&clues), CAUSE_UNKNOWN);
	clues.fs_type = "xfs";
	assert_int_equal(cause_of(&clues), CAUSE_BLOCK_IO);
	clues.fs_type = "nfs4";
	assert_int_equal(cause_of(&clues), CAUSE_NETWORK_FS);
	clues.fs_type = "fuse.ext4";
	assert_int_equal(cause_of(&clues), CAUSE_FUSE);
	clues.fs_type = "overlay";
	assert_int_equal(cause_of(&clues), CAUSE_UNKNOWN);
	clues.fs_type = "xfs";
	clues.stack = "folio_wait_writeback shrink_folio_list vfs_write";
	assert_int_equal(cause_of(&clues), CAUSE_UNKNOWN);
}

TEST(a_module_of_no_known_kind_is_named_and_hides_its_callers)
{
	struct stack_reading reading = cause_read_stack(
		"", "down scan_wait [virus_scan] nfs_file_open [nfs]");

	assert_int_equal(reading.cause, CAUSE_UNKNOWN);
	assert_string_equal(reading.module, "virus_scan");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(
			a_migration_for_a_gpu_and_a_read_of_an_image_are_known),
		cmocka_unit_test(
			a_network_file_system_shows_through_the_page_cache),
		cmocka_unit_test(asynchronous_io_and_a_memory_limit_are_known),
		cmocka_unit_test(fuse_is_known_built_in_or_as_a_module),
		cmocka_unit_test(
			a_frozen_file_system_is_known_on_old_and_new_kernels),
		cmocka_unit_test(
			the_lock_on_cgroup_moves_is_no_frozen_file_system),
		cmocka_unit_test(a_local_disk_is_block_io),
		cmocka_unit_test(a_page_on_its_way_from_swap_is_block_io),
		cmocka_unit_test(
			a_gpu_driver_is_known_even_while_memory_is_freed),
		cmocka_unit_test(a_core_dump_is_known),
		cmocka_unit_test(
			the_innermost_frame_that_says_anything_decides),
		cmocka_unit_test(
			the_caller_of_a_fault_or_of_reclaim_is_not_blamed),
		cmocka_unit_test(each_further_kind_is_known),
		cmocka_unit_test(
			the_lock_on_a_memory_map_is_known_by_who_takes_it),
		cmocka_unit_test(
			a_driver_that_pins_pages_is_not_blamed_for_the_memory_map),
		cmocka_unit_test(
			a_call_on_the_memory_map_is_known_under_every_prefix),
		cmocka_unit_test(anything_else_is_unknown),
		cmocka_unit_test(
			without_a_stack_the_wait_channel_and_the_status_decide),
		cmocka_unit_test(
			freeing_memory_takes_a_thread_that_runs_and_memory_that_falls),
		cmocka_unit_test(a_bare_wait_for_a_page_is_what_its_mount_says),
		cmocka_unit_test(
			a_module_of_no_known_kind_is_named_and_hides_its_callers),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}

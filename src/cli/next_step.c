/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What an administrator can do about a stuck thread. */
#include "cli/next_step.h"

#include "cli/output.h"
#include "common/evidence/cause.h"
#include "common/evidence/connections.h"

static const char *const advice[CAUSE_COUNT] = {
	[CAUSE_UNKNOWN] =
		"Read the stack. If it names a kernel module, ask its maker.",
	[CAUSE_CORE_DUMP] = "Let the core file be written. Limit core sizes, "
			    "or raise UnkillableStepTimeout.",
	[CAUSE_FROZEN_FS] = "Let the snapshot or backup finish, or thaw the "
			    "file system with fsfreeze -u.",
	[CAUSE_FUSE] = "End the FUSE daemon, or abort its connection.",
	[CAUSE_NETWORK_FS] = "Check the file server and the network. If many "
			     "nodes are stuck, it is the server.",
	[CAUSE_GPU] = "Look for the driver's errors in the kernel log. Expect "
		      "to reset the GPU or reboot.",
	[CAUSE_FREEING] = "Wait for the memory to be freed. If this is common, "
			  "raise UnkillableStepTimeout.",
	[CAUSE_BLOCK_IO] = "Look for disk errors in the kernel log. Without "
			   "any, write-back or swap needs time. "
			   "If the stack shows squashfs or loop, check the "
			   "file system that holds the image.",
	[CAUSE_INTERCONNECT] =
		"Look in the kernel log for errors of the adapter, or of "
		"xpmem, knem or GPUDirect. Expect to reboot.",
	[CAUSE_AUTOMOUNT] = "Check the automount daemon, its maps, and the "
			    "server of the mount.",
	[CAUSE_MMAP_LOCK] = "Another thread holds the lock: look in ps for "
			    "others in state D. If none can be freed, reboot.",
	[CAUSE_IO_URING] = "Look for a file system or a device that hangs. If "
			   "there is none, reboot.",
	[CAUSE_TRACER] = "End the debugger that TracerPid names in the "
			 "process's status under /proc.",
	[CAUSE_PID_NAMESPACE] =
		"Look in the container for another stuck process, or for a "
		"zombie whose parent outside does not reap it.",
	[CAUSE_USERFAULTFD] =
		"End the process that serves this one's page faults.",
	[CAUSE_FREEZER] = "Thaw the v1 freezer that the process's cgroup file "
			  "under /proc names.",
	[CAUSE_MEMORY_LIMIT] =
		"Wait for the job's other processes to go. If the step was "
		"throttled, see AllowedRAMSpace in cgroup2x check.",
};

void next_step_print(struct json_object *group)
{
	const enum cause cause = cause_named(field_text(group, "cause"));
	struct text command = { 0 };

	output_line("  Next: %s", advice[cause]);
	/* No path goes into a command: a job has its own mounts and links. */
	if (cause == CAUSE_FUSE && field_flag(group, "waiting_on"))
		field_add_to(&command, group, "connection",
			     "echo 1 >" FUSE_CONNECTIONS "/", "/abort");
	if (command.length)
		output_command(command.str);
}

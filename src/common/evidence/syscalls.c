/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The system calls that processes get stuck in. */
#include "common/evidence/syscalls.h"

#include <sys/syscall.h>

#include "common/util/base.h"

#define CALL(name, target)                         \
	{                                          \
		SYS_##name, #name, TARGET_##target \
	}

static const struct syscall_shape shapes[] = {
	CALL(read, FD),
	CALL(write, FD),
	CALL(readv, FD),
	CALL(writev, FD),
	CALL(pread64, FD),
	CALL(pwrite64, FD),
	CALL(preadv, FD),
	CALL(pwritev, FD),
	CALL(fsync, FD),
	CALL(fdatasync, FD),
	CALL(syncfs, FD),
	CALL(ftruncate, FD),
	CALL(fallocate, FD),
	CALL(fstat, FD),
	CALL(fstatfs, FD),
	CALL(fchmod, FD),
	CALL(fchown, FD),
	CALL(flock, FD),
	CALL(fcntl, FD),
	CALL(ioctl, FD),
	CALL(lseek, FD),
	CALL(getdents64, FD),
	CALL(sendfile, FD_OF_TWO),
	CALL(copy_file_range, FD_OF_TWO),
	CALL(openat, PATH_AT),
	CALL(newfstatat, PATH_AT),
	CALL(statx, PATH_AT),
	CALL(faccessat, PATH_AT),
	CALL(mkdirat, PATH_AT),
	CALL(unlinkat, PATH_AT),
	CALL(renameat2, PATH_AT),
	CALL(readlinkat, PATH_AT),
	CALL(utimensat, PATH_AT),
	CALL(fchmodat, PATH_AT),
	CALL(fchownat, PATH_AT),
	CALL(execve, PATH),
	CALL(chdir, PATH),
	CALL(statfs, PATH),
	CALL(truncate, PATH),
	CALL(getxattr, PATH),
	CALL(lgetxattr, PATH),
	CALL(close, NONE),
	CALL(exit, NONE),
	CALL(exit_group, NONE),
	CALL(mmap, NONE),
	CALL(munmap, NONE),
	CALL(msync, NONE),
	CALL(sync, NONE),
	CALL(clone, NONE),
	CALL(futex, NONE),
	CALL(dup3, NONE),
	CALL(umount2, NONE),
#ifdef SYS_open /* Newer architectures have only the *at forms. */
	CALL(open, PATH),
	CALL(creat, PATH),
	CALL(stat, PATH),
	CALL(lstat, PATH),
	CALL(access, PATH),
	CALL(mkdir, PATH),
	CALL(rmdir, PATH),
	CALL(unlink, PATH),
	CALL(rename, PATH),
	CALL(readlink, PATH),
	CALL(chmod, PATH),
	CALL(renameat, PATH_AT),
	CALL(dup2, NONE),
#endif
};

const struct syscall_shape *syscall_shape(uint64_t number)
{
	for (size_t i = 0; i < COUNT_OF(shapes); i++)
		if (shapes[i].number == number)
			return &shapes[i];
	return NULL;
}

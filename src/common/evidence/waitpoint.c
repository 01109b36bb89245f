/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Where in the kernel a thread waits, and on which file. */
#include "common/evidence/waitpoint.h"

#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/syscall.h>

#include "common/proc/mountinfo.h"
#include "common/proc/proc.h"
#include "common/util/file.h"
#include "common/util/text.h"

/*
 * The bit of an entry in /proc/PID/pagemap which says that the page is in RAM.
 */
#define PAGE_PRESENT (UINT64_C(1) << 63)

/* How a system call names its file. */
enum syscall_target {
	TARGET_NONE, /* it names none that we read */
	TARGET_FD, /* the first argument is a descriptor */
	TARGET_FD_OF_TWO, /* the same, but the call uses a second one too */
	TARGET_PATH, /* the first argument is a path */
	TARGET_PATH_AT, /* a directory descriptor, then a path */
};

struct syscall_shape {
	uint64_t number;
	const char *name;
	enum syscall_target target;
};

#define CALL(name, target)                         \
	{                                          \
		SYS_##name, #name, TARGET_##target \
	}

/* The system calls that processes get stuck in. Any other goes unnamed. */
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

/* Returns NULL for a call that is not listed. */
static const struct syscall_shape *find_shape(uint64_t number)
{
	for (size_t i = 0; i < COUNT_OF(shapes); i++)
		if (shapes[i].number == number)
			return &shapes[i];
	return NULL;
}

/*
 * A line such as "[<0>] fuse_flush+0x9a/0x1c0 [fuse]" becomes "fuse_flush
 * [fuse]".
 */
void waitpoint_parse_stack(const char *content, struct waitpoint *point)
{
	struct text stack = { 0 };

	for (const char *at = content;
	     (at = text_after(strstr(at, "] "), "] "));) {
		int length = (int)MIN(strcspn(at, "\n"), TEXT_SIZE);
		const char *module = memchr(at, '[', (size_t)length);

		text_add(&stack, "%s%.*s", stack.length ? " " : "",
			 (int)MIN(strcspn(at, "+ \n"), TEXT_SIZE), at);
		if (module)
			text_add(&stack, " %.*s", (int)(at + length - module),
				 module);
		at += length;
	}
	text_clean(point->stack, sizeof(point->stack), stack.str, stack.length);
}

void waitpoint_parse_mounts(const char *content, uint64_t id, const char *path,
			    struct waitpoint *point)
{
	struct mount_entry entry;

	if (!mountinfo_find(content, id, path, &entry))
		return;
	point->mount_id = entry.id;
	text_clean(point->mount, sizeof(point->mount), entry.point,
		   strlen(entry.point));
	text_clean(point->fs_type, sizeof(point->fs_type), entry.type,
		   strlen(entry.type));
}

/*
 * Before Linux 5.16, wchan can be empty, or can name a stale address that was
 * left on the kernel stack. /proc/PID/stack is unwound properly, so it is
 * trusted instead.
 */
void waitpoint_correct_wchan(const struct waitpoint *point, char *wchan,
			     size_t size)
{
	const char *first = NULL;

	for (const char *at = point->stack; *at; at += strspn(at, " ")) {
		size_t length = strcspn(at, " ");

		if (length == strlen(wchan) && !strncmp(at, wchan, length))
			return;
		/*
		 * Skip bare addresses, which begin with 0x. Skip __switch_to
		 * too, since on arm64 and POWER every sleeping thread's stack
		 * starts with it.
		 */
		if (!first && !text_starts(at, "__switch_to") && *at != '0')
			first = at;
		at += length;
	}
	if (first)
		text_copy(wchan, MIN(size, strcspn(first, " ") + 1), first);
}

/*
 * Get the path behind one of the thread's descriptors, or behind AT_FDCWD.
 * path must be zeroed. Returns the id of its mount, or 0 if that is not known.
 */
static uint64_t describe_fd(int proc_fd, int fd, struct text *path)
{
	char name[32] = "cwd";
	uint64_t mount_id = 0;
	ssize_t length;

	if (fd != AT_FDCWD)
		snprintf(name, sizeof(name), "fd/%d", fd);
	length = readlinkat(proc_fd, name, path->str, sizeof(path->str) - 1);
	path->length = (size_t)MAX(length, 0);
	snprintf(name, sizeof(name), "fdinfo/%d", fd);
	file_read_key(proc_fd, name, "mnt_id:", &mount_id);
	return mount_id;
}

/*
 * Read a string from the thread's memory. Returns false if any page of it is
 * not in RAM. Reading such a page might have to fetch it from the very file
 * system that hangs.
 */
static bool read_string(int proc_fd, uint64_t address, struct text *string)
{
	scoped_close int map = file_open(proc_fd, "pagemap", O_RDONLY);
	scoped_close int memory = file_open(proc_fd, "mem", O_RDONLY);
	uint64_t page_size = (uint64_t)sysconf(_SC_PAGESIZE);

	while (string->length + 1 < sizeof(string->str)) {
		size_t wanted = MIN(page_size - address % page_size,
				    sizeof(string->str) - 1 - string->length);
		char *to = string->str + string->length;
		uint64_t entry = 0;

		if (pread(map, &entry, sizeof(entry),
			  (off_t)(address / page_size * sizeof(entry))) <= 0 ||
		    !(entry & PAGE_PRESENT) ||
		    pread(memory, to, wanted, (off_t)address) <= 0)
			return false;
		string->length += strnlen(to, wanted);
		if (memchr(to, '\0', wanted))
			break;
		address += wanted;
	}
	return true;
}

/*
 * Get the path that a system call was given at address. A relative path is
 * joined to that of dir_fd. An empty string gives no path.
 */
static void describe_path(int proc_fd, int dir_fd, uint64_t address,
			  struct text *path)
{
	struct text name = { 0 };

	if (!read_string(proc_fd, address, &name) || !name.length)
		return;
	if (name.str[0] != '/')
		describe_fd(proc_fd, dir_fd, path);
	text_add(path, "%s%s", path->length > 1 ? "/" : "", name.str);
}

/*
 * Whether a call of TARGET_PATH_AT is about its descriptor itself. It is if the
 * path is NULL. It is also if the path is empty and the call has AT_EMPTY_PATH,
 * which is one way for the C library to make an fstat().
 */
static bool is_about_descriptor(int proc_fd, uint64_t number,
				const uint64_t *args)
{
	struct text name = { 0 };
	uint64_t flags = 0;

	if (!args[1])
		return true;
	if (number == SYS_newfstatat)
		flags = args[3];
	else if (number == SYS_statx)
		flags = args[2];
	return (flags & AT_EMPTY_PATH) &&
	       read_string(proc_fd, args[1], &name) && !name.length;
}

/*
 * /proc/PID/syscall has the call's number in decimal, and then its arguments in
 * hex.
 */
static void read_syscall(int proc_fd, struct look_cache *cache,
			 struct waitpoint *point)
{
	scoped_free char *content = NULL;
	const char *mounts;
	const struct syscall_shape *shape;
	enum syscall_target target;
	struct text path = { 0 };
	uint64_t mount_id = 0;
	uint64_t number = 0;
	uint64_t args[4] = { 0 };
	const char *at;

	if (file_read(proc_fd, "syscall", &content) < 0)
		return;
	at = text_number(content, 10, &number);
	for (size_t i = 0; i < COUNT_OF(args); i++)
		at = text_number(text_after(at, " "), 16, &args[i]);
	if (!at)
		return;
	shape = find_shape(number);
	if (!shape)
		return;
	text_copy(point->syscall, sizeof(point->syscall), shape->name);
	target = shape->target;
	if (target == TARGET_PATH_AT &&
	    is_about_descriptor(proc_fd, number, args))
		target = TARGET_FD;
	if (target == TARGET_FD || target == TARGET_FD_OF_TWO)
		mount_id = describe_fd(proc_fd, (int)args[0], &path);
	else if (target == TARGET_PATH)
		describe_path(proc_fd, AT_FDCWD, args[0], &path);
	else if (target == TARGET_PATH_AT)
		describe_path(proc_fd, (int)args[0], args[1], &path);
	point->mount_is_sure = mount_id && target == TARGET_FD;
	text_clean(point->file, sizeof(point->file), path.str, path.length);
	if (path.str[0] == '/' && (mounts = look_cache_mounts(cache, proc_fd)))
		waitpoint_parse_mounts(mounts, mount_id, path.str, point);
}

static bool has_frame(const char *stack, const char *frame)
{
	return stack && strstr(stack, frame);
}

void waitpoint_read(pid_t tid, struct look_cache *cache,
		    struct waitpoint *point)
{
	scoped_close int proc_fd = proc_open(tid);
	scoped_free char *stack = NULL;

	memset(point, 0, sizeof(*point));
	if (file_read(proc_fd, "stack", &stack) == 0)
		waitpoint_parse_stack(stack, point);
	point->exiting = has_frame(stack, "] do_exit+");
	/*
	 * A thread that is exiting, or is acting on a signal, is in no system
	 * call. The kernel would show the last call that it made.
	 */
	if (!point->exiting && !has_frame(stack, "] get_signal"))
		read_syscall(proc_fd, cache, point);
}

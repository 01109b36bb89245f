/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Streaming the records of files. */
#include "cli/log/reader.h"

#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <string.h>
#include <sys/wait.h>

#include "cli/log/lines.h"
#include "cli/output.h"
#include "common/util/file.h"

#define MAGIC_BYTES_MAX 5

/* Whichever program logrotate packed a file with is there to unpack it. */
static const char *unpacker_for(const struct lines *lines)
{
	static const struct {
		const char *magic;
		const char *program;
	} formats[] = { { "\x1f\x8b", "gzip" },
			{ "\3757zXZ", "xz" },
			{ "\x28\xb5\x2f\xfd", "zstd" },
			{ "BZh", "bzip2" } };

	for (size_t i = 0; i < COUNT_OF(formats); i++)
		if (text_starts(lines->buffer, formats[i].magic))
			return formats[i].program;
	return NULL;
}

static int read_records(struct reader *reader, struct lines *lines)
{
	struct json_tokener *tokener = must(json_tokener_new());
	struct record record;
	size_t length = 0;
	char *line = NULL;
	int rc;

	while ((rc = lines_next(lines, &line, &length)) > 0 || rc == -E2BIG) {
		if (rc > 0 && strspn(line, " \t\r") == length)
			continue;
		if (rc < 0 || !record_parse(tokener, line, length, &record)) {
			reader->skipped++;
			continue;
		}
		if (record.time_ms >= reader->since_ms &&
		    record.time_ms <= reader->until_ms)
			reader->visit(&record, reader->data);
		json_object_put(record.json);
	}
	json_tokener_free(tokener);
	return rc;
}

/* Returns a descriptor for the program's output. */
static int start_unpacker(const char *program, int packed_fd, pid_t *pid)
{
	char *const argv[] = { (char *)program, (char *)"-dc", NULL };
	posix_spawn_file_actions_t actions;
	int ends[2];
	int rc;

	if (pipe2(ends, O_CLOEXEC) < 0)
		return last_error();
	/* If our parent ignores it, the program's exit status would be lost. */
	signal(SIGCHLD, SIG_DFL);
	posix_spawn_file_actions_init(&actions);
	posix_spawn_file_actions_adddup2(&actions, packed_fd, STDIN_FILENO);
	posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
	posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null",
					 O_WRONLY, 0);
	rc = posix_spawnp(pid, program, &actions, NULL, argv, environ);
	posix_spawn_file_actions_destroy(&actions);
	close(ends[1]);
	if (rc)
		close(ends[0]);
	return rc ? -rc : ends[0];
}

static int read_packed(struct reader *reader, int fd, const char *program,
		       const char *name)
{
	scoped_free struct lines *lines = must(calloc(1, sizeof(*lines)));
	int status = 0;
	pid_t pid = 0;
	int rc;

	if (lseek(fd, 0, SEEK_SET) < 0) {
		complain("%s is a compressed stream: pipe it through %s -dc",
			 name, program);
		return -ESPIPE;
	}
	lines->fd = start_unpacker(program, fd, &pid);
	if (lines->fd < 0) {
		complain("cannot run %s to unpack %s: %s", program, name,
			 error_word(lines->fd).str);
		return lines->fd;
	}
	rc = read_records(reader, lines);
	close(lines->fd);
	if (waitpid(pid, &status, 0) == pid && status == 0 && rc == 0)
		return 0;
	complain("%s could not unpack all of %s: it is damaged or cut short",
		 program, name);
	return -EBADMSG;
}

int reader_read_file(struct reader *reader, const char *path)
{
	bool is_stdin = !strcmp(path, "-");
	const char *name = is_stdin ? "standard input" : path;
	scoped_free struct lines *lines = must(calloc(1, sizeof(*lines)));
	scoped_close int fd =
		is_stdin ? -EBADF : file_open(AT_FDCWD, path, O_RDONLY);
	int rc;

	lines->fd = is_stdin ? STDIN_FILENO : fd;
	rc = lines->fd < 0 ? lines->fd : lines_peek(lines, MAGIC_BYTES_MAX);
	if (rc == 0) {
		const char *program = unpacker_for(lines);

		reader->files++;
		if (program)
			return read_packed(reader, lines->fd, program, name);
		rc = read_records(reader, lines);
	}
	if (rc < 0)
		complain("cannot read %s: %s%s", name, error_word(rc).str,
			 rc == -EACCES ? "; run as root" : "");
	return rc;
}

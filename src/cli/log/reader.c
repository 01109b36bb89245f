/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Streaming the records of files. */
#include "cli/log/reader.h"

#include <fcntl.h>
#include <inttypes.h>
#include <signal.h>
#include <spawn.h>
#include <string.h>
#include <sys/wait.h>

#include "cli/log/scanner.h"
#include "cli/output.h"
#include "common/util/file.h"

/* Whichever program logrotate packed a file with is there to unpack it. */
static const char *unpacker_for(struct input *input)
{
	static const struct {
		const char *magic;
		const char *program;
	} formats[] = { { "\x1f\x8b", "gzip" },
			{ "\3757zXZ", "xz" },
			{ "\x28\xb5\x2f\xfd", "zstd" },
			{ "BZh", "bzip2" } };

	for (size_t i = 0; i < COUNT_OF(formats); i++)
		if (input_has(input, formats[i].magic))
			return formats[i].program;
	return NULL;
}

/* False, and why, if what was found is no record. */
static bool parse(struct json_tokener *tokener, const struct scanner *scanner,
		  enum scanned found, struct record *record, struct text *flaw)
{
	if (found == SCANNED_OBJECT)
		return record_parse(tokener, scanner->object, scanner->length,
				    record, flaw);
	if (found == SCANNED_TEXT)
		text_add(flaw, "holds no JSON object");
	else if (found == SCANNED_OVERLONG)
		text_add(flaw, "is over %zu KiB long", OBJECT_BYTES_MAX / 1024);
	else
		text_add(flaw, "is damaged or cut short");
	return false;
}

static int read_records(struct reader *reader, struct scanner *scanner,
			const char *name)
{
	struct json_tokener *tokener = must(json_tokener_new());
	bool is_utf16 = input_has(&scanner->input, "\xff\xfe") ||
			input_has(&scanner->input, "\xfe\xff");
	enum scanned found;

	while ((found = scanner_next(scanner)) != SCANNED_END) {
		struct text flaw = { 0 };
		struct record record;

		if (!parse(tokener, scanner, found, &record, &flaw)) {
			if (!reader->skipped++)
				text_add(&reader->first_skipped,
					 "line %" PRIu64 " of %s %s",
					 scanner->line, name,
					 is_utf16 ? "is UTF-16, not UTF-8" :
						    flaw.str);
			continue;
		}
		reader->records++;
		if (record.time_ms >= reader->since_ms &&
		    record.time_ms <= reader->until_ms)
			reader->visit(&record, reader->data);
		json_object_put(record.json);
	}
	json_tokener_free(tokener);
	return scanner->input.error;
}

int reader_read_fd(struct reader *reader, int fd, const char *name)
{
	scoped_free struct scanner *scanner = must(calloc(1, sizeof(*scanner)));

	scanner->input.fd = fd;
	return read_records(reader, scanner, name);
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
	int status = 0;
	pid_t pid = 0;
	int unpacked_fd;
	int rc;

	if (lseek(fd, 0, SEEK_SET) < 0) {
		complain("%s is a compressed stream: pipe it through %s -dc",
			 name, program);
		return -ESPIPE;
	}
	unpacked_fd = start_unpacker(program, fd, &pid);
	if (unpacked_fd < 0) {
		complain("cannot run %s to unpack %s: %s", program, name,
			 error_word(unpacked_fd).str);
		return unpacked_fd;
	}
	rc = reader_read_fd(reader, unpacked_fd, name);
	close(unpacked_fd);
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
	scoped_free struct scanner *scanner = must(calloc(1, sizeof(*scanner)));
	struct input *input = &scanner->input;
	scoped_close int fd =
		is_stdin ? -EBADF : file_open(AT_FDCWD, path, O_RDONLY);
	const char *program;
	int rc;

	input->fd = is_stdin ? STDIN_FILENO : fd;
	program = input->fd < 0 ? NULL : unpacker_for(input);
	rc = input->fd < 0 ? input->fd : input->error;
	if (rc == 0) {
		reader->files++;
		if (program)
			return read_packed(reader, input->fd, program, name);
		rc = read_records(reader, scanner, name);
	}
	if (rc < 0)
		complain("cannot read %s: %s%s", name, error_word(rc).str,
			 rc == -EACCES ? "; run as root" : "");
	return rc;
}

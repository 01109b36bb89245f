/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Streaming the records of files. */
#include "cli/log/reader.h"

#include <fcntl.h>
#include <inttypes.h>
#include <string.h>

#include "cli/log/scanner.h"
#include "cli/print/output.h"
#include "cli/util/filter.h"
#include "cli/util/must.h"
#include "common/util/file.h"

/*
 * The program that unpacks this input, or NULL if it is not compressed. We need
 * no library for that, since logrotate used the same program to pack it.
 */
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

/* Parse what the scanner has found. If it is no record, flaw says why. */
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

static bool is_selected(const struct selection *selection,
			const struct record *record)
{
	return selection_has_time(selection, record->time_ms,
				  record->time_ms) &&
	       selection_has_node(selection, record->node) &&
	       selection_has_user(selection, record->json);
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
			if (!reader->skipped)
				text_add(&reader->first_skipped,
					 "line %" PRIu64 " of %s %s",
					 scanner->line, name,
					 is_utf16 ? "is UTF-16, not UTF-8" :
						    flaw.str);
			reader->skipped++;
			continue;
		}
		reader->records++;
		if (reader->visit_history &&
		    selection_has_node(reader->selection, record.node))
			reader->visit_history(&record, reader->history_data);
		if (reader->visit && is_selected(reader->selection, &record))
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

static int read_packed(struct reader *reader, int fd, const char *program,
		       const char *name)
{
	struct filter unpacker;
	bool has_unpacked;
	int rc;

	if (lseek(fd, 0, SEEK_SET) < 0) {
		complain("%s is a compressed stream: pipe it through %s -dc",
			 name, program);
		return -ESPIPE;
	}
	rc = filter_start(&unpacker,
			  (const char *const[]){ program, "-dc", NULL }, fd);
	if (rc < 0) {
		complain("cannot run %s to unpack %s: %s", program, name,
			 error_word(rc).str);
		return rc;
	}
	rc = reader_read_fd(reader, unpacker.output_fd, name);
	has_unpacked = filter_finish(&unpacker);
	if (has_unpacked && rc == 0)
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

/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Whether nodes are in service now. */
#include "cli/node/sinfo.h"

#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>

#include "cli/print/output.h"
#include "cli/util/filter.h"
#include "cli/util/must.h"
#include "common/janitor_protocol.h"
#include "common/util/file.h"

#define ASKED_FILE "cgroup2x.asked"

/*
 * Whether the janitor or Slurm's kill timer wrote this reason. What follows the
 * prefix matters, since an administrator's reason may begin with the same
 * words.
 */
static bool is_for_stuck_step(const char *reason)
{
	const char *rest = text_after(reason, DRAIN_PREFIX);

	if (!rest)
		rest = text_after(reason, HUNG_LAUNCH_PREFIX);
	return rest && (!*rest || text_starts(rest, ": step ") ||
			text_starts(rest, " (JobId="));
}

/* states is sinfo's StateComplete, such as "idle+drain+not_responding". */
static enum service service_of(char *states, const char *reason)
{
	bool is_drained = false;
	bool is_down = false;
	const char *state;

	while ((state = strsep(&states, "+"))) {
		is_drained |= !strcmp(state, "drain");
		is_down |= !strcmp(state, "down") || !strcmp(state, "fail");
	}
	if (is_drained && is_for_stuck_step(reason))
		return is_down ? SERVICE_OUT_STUCK_AND_DOWN : SERVICE_OUT_STUCK;
	return is_drained || is_down ? SERVICE_OUT_OTHER : SERVICE_IN;
}

struct json_object *sinfo_ask(const char *conf_path, const char *node)
{
	scoped_free char *output = NULL;
	struct json_object *answer;
	char *line;

	if (conf_path)
		setenv("SLURM_CONF", conf_path, 1);
	output = filter_output((const char *const[]){
		"timeout", "5", "sinfo", "--noheader", "--all", "--Node",
		"--Format=NodeList:|,StateComplete:|,Reason:",
		node ? "--nodes" : NULL, node, NULL });
	if (!output)
		return NULL;
	answer = must(json_object_new_object());
	for (char *rest = output; (line = strsep(&rest, "\n"));) {
		const char *name = strsep(&line, "|");
		char *states = strsep(&line, "|");

		if (line)
			field_set_number(answer, name,
					 service_of(states, line));
	}
	return answer;
}

enum service sinfo_service(struct json_object *answer, const char *node)
{
	return (enum service)field_number(answer, node);
}

static struct timespec changed_at(int spool_fd, const char *name)
{
	struct stat status = { 0 };

	fstatat(spool_fd, name, &status, 0);
	return status.st_mtim;
}

/*
 * Every node collects its metrics again and again, so a healthy node must not
 * call the controller each time.
 *
 * The janitor saves STATE_FILE whenever it reads the node's state, which it
 * does around every drain for a step that it has seen stuck. The file's content
 * cannot say whether the drain is over, because the janitor does not hear of a
 * resume by hand. Once sinfo has shown no such drain, ASKED_FILE is therefore
 * given the modification time of STATE_FILE. While the two times are equal, or
 * neither file exists, sinfo is asked only if a step is stuck.
 */
int sinfo_has_stuck_drain(const struct node *node, bool has_stuck_step)
{
	scoped_close int spool_fd = file_open(
		AT_FDCWD, node_spool_dir(node).str, O_RDONLY | O_DIRECTORY);
	const struct timespec saved = changed_at(spool_fd, STATE_FILE);
	const struct timespec known = changed_at(spool_fd, ASKED_FILE);
	scoped_json struct json_object *answer = NULL;
	enum service service;
	bool is_drained;
	int rc;

	if (!has_stuck_step && saved.tv_sec == known.tv_sec &&
	    saved.tv_nsec == known.tv_nsec)
		return 0;
	answer = sinfo_ask(node->conf_path.str, node->name);
	service = sinfo_service(answer, node->name);
	if (service == SERVICE_UNKNOWN) {
		complain("sinfo has not said whether %s is drained",
			 node->name);
		return -EIO;
	}
	is_drained = service == SERVICE_OUT_STUCK ||
		     service == SERVICE_OUT_STUCK_AND_DOWN;
	/*
	 * While the node is drained, the file keeps its new time, so the next
	 * call asks again. Without the right to write here, the times stay as
	 * they are.
	 */
	rc = file_replace(spool_fd, ASKED_FILE, "", 0644);
	if (rc == 0 && !is_drained)
		utimensat(spool_fd, ASKED_FILE,
			  (struct timespec[]){ saved, saved }, 0);
	return is_drained;
}

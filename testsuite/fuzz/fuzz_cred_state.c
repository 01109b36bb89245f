/* SPDX-License-Identifier: GPL-2.0-or-later */
/* slurmd's list of jobs, and the decision that is made from it. */
#include "fuzz.h"
#include "janitor/steps/job_end.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	scoped_free struct job_list *list = NULL;
	struct job_end end = { .job_id = 17 };
	int rc;

	fuzz_serve("spool/" CRED_STATE_FILE, data, size);
	rc = cred_state_read("spool", &list);
	if (rc < 0) {
		require(!list && (rc == -EBADMSG || rc == -EPROTONOSUPPORT));
		return 0;
	}
	require(list->count <= size / 28);
	/* Whatever a list holds, only a change in it can end a job. */
	job_end_take_list(&end, list);
	job_end_take_list(&end, list);
	require(end.status == JOB_RUNS || end.status == JOB_IN_DOUBT);
	return 0;
}

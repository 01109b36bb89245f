/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The janitor's state file, and the decision that is made from it. */
#include <string.h>

#include "fuzz.h"
#include "janitor/drain/state_file.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static const struct drain_view view = { .drained = true,
						.reason = "ours" };
	static const struct drain_need need = { .auto_resume = true };
	struct janitor_state state;
	bool resumable;
	int rc;

	fuzz_serve("spool/" STATE_FILE, data, size);
	rc = state_load(&state, "spool");
	resumable = rc == 0 && state.history.was_in_service &&
		    (!strcmp(state.history.ours, view.reason) ||
		     !strcmp(state.history.ours_before, view.reason));
	require(drain_decide(&state.history, &view, &need, 1800000000000) ==
		(resumable ? DRAIN_UNDRAIN : DRAIN_NOTHING));
	return 0;
}

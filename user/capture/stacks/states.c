// SPDX-License-Identifier: GPL-2.0-only

#include "capture/stacks/states.h"

static void destroy_state(void *data)
{
	struct unwind_state *state = data;

	generated_destroy(state->generated);
	for (u32 i = 0; i < CREW_MAX; i++) {
		if (state->sites[i])
			sites_exit(state->sites[i]);
		g_free(state->sites[i]);
	}
	disk_queue_clear(&state->waiting);
	g_free(state);
}

GHashTable *unwind_states_create(void)
{
	return g_hash_table_new_full(NULL, NULL, NULL, destroy_state);
}

struct unwind_state *unwind_states_find(GHashTable *states, u32 pid)
{
	return g_hash_table_lookup(states, GUINT_TO_POINTER(pid));
}

void unwind_states_add(GHashTable *states, u32 pid, struct generated *generated)
{
	struct unwind_state *state = g_new0(struct unwind_state, 1);

	state->generated = generated;
	g_hash_table_insert(states, GUINT_TO_POINTER(pid), state);
}

struct unwind_state *unwind_states_get(GHashTable *states, u32 pid)
{
	struct unwind_state *state = unwind_states_find(states, pid);

	if (state)
		return state;
	unwind_states_add(states, pid, generated_create());
	return unwind_states_find(states, pid);
}

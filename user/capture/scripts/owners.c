// SPDX-License-Identifier: GPL-2.0-only

#include "base/clock.h"
#include "capture/scripts/owners.h"
#include "process/timens.h"

static void destroy_root(void *data)
{
	struct script_root *root = data;

	if (!root->is_gone)
		view_exit(&root->view);
	g_clear_pointer(&root->files, g_hash_table_unref);
	g_free(root);
}

void script_owners_init(struct script_owners *owners)
{
	*owners = (struct script_owners){
		g_array_new(FALSE, FALSE, sizeof(struct script_owner)),
		g_ptr_array_new_with_free_func(destroy_root),
		g_ptr_array_new_with_free_func(destroy_root),
	};
}

void script_owners_exit(struct script_owners *owners)
{
	g_array_unref(owners->all);
	g_ptr_array_unref(owners->roots);
	g_ptr_array_unref(owners->gone_roots);
}

void script_owners_clear(struct script_owners *owners)
{
	script_owners_exit(owners);
	script_owners_init(owners);
}

static struct script_root *root_of(struct script_owners *owners,
				   const struct view *view)
{
	struct script_root *root;

	for (guint i = 0; i < owners->roots->len; i++) {
		root = owners->roots->pdata[i];
		if (view_has_root_of(&root->view, view) &&
		    root->view.identified == view->identified &&
		    root->view.uid == view->uid && root->view.gid == view->gid)
			return root;
	}
	root = g_new0(struct script_root, 1);
	view_copy(&root->view, view);
	g_ptr_array_add(owners->roots, root);
	return root;
}

void script_owners_add(struct script_owners *owners, struct process *process)
{
	struct script_owner owner = { process->pid, process->since };

	if (!process->generates_code || !process->sampled)
		return;
	/* A server may have given up its rights after it started. */
	if (!process_has_exited(process))
		view_read(&process->view, process->pid);

	/* Only of the command's processes is the last exec sure to have been seen. */
	owner.started =
		clock_ns(CLOCK_REALTIME) - kernel_time_ns() +
		(process->launched ? process->since : process->view.born);
	owner.root = root_of(owners, &process->view);
	g_array_append_val(owners->all, owner);
}

static gboolean has_root(void *pid, void *process, void *view)
{
	return view_has_root_of(&((struct process *)process)->view, view);
}

void script_owners_release(struct script_owners *owners,
			   const struct processes *processes)
{
	for (guint i = owners->roots->len; i--;) {
		struct script_root *root = owners->roots->pdata[i];

		if (view_has_our_root(&root->view) ||
		    g_hash_table_find(processes->by_pid, has_root, &root->view))
			continue;
		view_exit(&root->view);
		root->is_gone = true;
		g_ptr_array_add(owners->gone_roots,
				g_ptr_array_steal_index_fast(owners->roots, i));
	}
}

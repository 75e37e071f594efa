// SPDX-License-Identifier: MIT
/*
 * The public functions of libjitprof. They check arguments, take the lock, handle forks, and
 * choose between the module and a jitdump.
 */

#include <errno.h>
#include <linux/jitprof.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "lib/device.h"
#include "lib/dump.h"
#include "lib/frames.h"
#include "protocol/agent-library.h"
#include "protocol/notes.h"
#include "protocol/tree.h"

#define KNOWN_FLAGS                                         \
	(JITPROF_CODE_LATE | JITPROF_CODE_BASELINE |        \
	 JITPROF_CODE_INTERPRETER | JITPROF_CODE_OVERTOOK | \
	 JITPROF_CODE_RECENT | JITPROF_CODE_APPROXIMATE)

struct jitprof {
	u64 generation; /* of the process that opened @fd or @dump */
	int fd; /* a code descriptor, or negative */
	struct dump *dump;
	const char *dir; /* for @dump, or NULL */
	bool shuns_module;
};

/* One lock for all handles, so that fork() can take it. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_once_t fork_once = PTHREAD_ONCE_INIT;
static int fork_error;
static u64 generation;

static void take_lock(void)
{
	pthread_mutex_lock(&lock);
}

static void drop_lock(void)
{
	pthread_mutex_unlock(&lock);
}

static void enter_child(void)
{
	generation++;
	drop_lock();
}

static void watch_forks(void)
{
	fork_error = pthread_atfork(take_lock, drop_lock, enter_child);
}

static void disconnect(struct jitprof *jp)
{
	if (jp->fd >= 0)
		device_close(jp->fd);
	if (jp->dump)
		dump_destroy(jp->dump);
	jp->fd = -1;
	jp->dump = NULL;
}

static int connect_anew(struct jitprof *jp)
{
	jp->fd = jp->shuns_module ? -1 : device_open();
	return jp->fd >= 0 ? 0 : dump_create(jp->dir, &jp->dump);
}

/*
 * Takes the lock and, on success, leaves @jp with a code descriptor or a jitdump that this
 * process has opened itself. A thread that was cancelled in a write would die holding the lock,
 * so cancellation is off until leave(). Call leave() even after a failure.
 */
static int enter(struct jitprof *jp, int *cancel_state)
{
	pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, cancel_state);
	take_lock();

	if (jp->generation != generation ||
	    (jp->dump && !dump_is_open(jp->dump)))
		disconnect(jp);
	jp->generation = generation;
	return jp->fd >= 0 || jp->dump ? 0 : connect_anew(jp);
}

static int leave(int cancel_state, int ret)
{
	drop_lock();
	pthread_setcancelstate(cancel_state, NULL);
	return ret;
}

int jitprof_open_in(const char *dir, bool shuns_module, struct jitprof **ret)
{
	struct jitprof *jp;
	int state, err;

	pthread_once(&fork_once, watch_forks);
	if (fork_error)
		return -fork_error;

	jp = calloc(1, sizeof(*jp));
	if (!jp)
		return -ENOMEM;
	*jp = (struct jitprof){ .fd = -1,
				.dir = dir,
				.shuns_module = shuns_module };

	err = enter(jp, &state);
	if (err)
		free(jp);
	else
		*ret = jp;
	return leave(state, err);
}

int jitprof_open(struct jitprof **ret)
{
	return jitprof_open_in(NULL, false, ret);
}

void jitprof_close(struct jitprof *jp)
{
	if (jp)
		disconnect(jp);
	free(jp);
}

/* The fields that the caller's version lacks are zero. */
static int copy_code(const struct jitprof_code *in, struct jitprof_code *ret)
{
	const u8 *tail = (const u8 *)in;

	if (in->size < offsetof(struct jitprof_code, tree))
		return -EINVAL;
	for (size_t i = sizeof(*in); i < in->size; i++) {
		if (tail[i])
			return -E2BIG;
	}
	*ret = (struct jitprof_code){ 0 };
	memcpy(ret, in, MIN(in->size, sizeof(*in)));
	return 0;
}

/*
 * Applies the module's limits also to a jitdump, so that both behave alike. The caller frees
 * the unwind data.
 */
static int check_code(const struct jitprof_code *in, struct code *ret)
{
	size_t name_size;

	if (in->flags & ~KNOWN_FLAGS ||
	    (in->tree && !tree_is_sound(in->tree, in->length)))
		return -EINVAL;
	if (!in->name || !*in->name || !in->start || !in->length ||
	    (in->nr_lines && !in->lines) || (in->cfi_size && !in->cfi))
		return -EINVAL;
	name_size = strnlen(in->name, JITPROF_NAME_MAX + 1);
	if (name_size > JITPROF_NAME_MAX)
		return -ENAMETOOLONG;
	if (in->length > JITPROF_CODE_MAX || in->cfi_size > JITPROF_NOTES_MAX)
		return -EMSGSIZE;
	if ((uintptr_t)in->start + in->length < in->length)
		return -EINVAL;

	for (size_t i = 0; i < in->nr_lines; i++) {
		const struct jitprof_line *line = &in->lines[i];

		if (!line->file || line->offset > in->length ||
		    (i && line->offset < line[-1].offset))
			return -EINVAL;
	}

	*ret = (struct code){
		.addr = (uintptr_t)in->start,
		.size = in->length,
		.name = in->name,
		.name_size = name_size,
		.bytes = in->bytes ?: in->start,
		.lines = in->lines,
		.nr_lines = in->nr_lines,
		.tree = in->tree,
		.tier = in->tier,
		.flags = in->flags,
	};
	if (in->cfi_size && frames_describe(ret, in->cfi, in->cfi_size))
		return -ENOMEM;
	return notes_size(ret) > JITPROF_NOTES_MAX ? -EMSGSIZE : 0;
}

static int load(struct jitprof *jp, const struct code *code)
{
	return jp->dump ? dump_load(jp->dump, code) : device_load(jp->fd, code);
}

static int announce(struct jitprof *jp, const struct code *code)
{
	int state, ret;

	ret = enter(jp, &state) ?: load(jp, code);
	if (!jp->dump && device_is_gone(ret)) {
		disconnect(jp);
		ret = connect_anew(jp) ?: load(jp, code);
	}
	return leave(state, ret);
}

int jitprof_load(struct jitprof *jp, const struct jitprof_code *code)
{
	struct code checked = { 0 };
	struct jitprof_code whole;
	int ret;

	ret = copy_code(code, &whole)		   ?:
		      check_code(&whole, &checked) ?:
						     announce(jp, &checked);
	free((void *)checked.unwind.data);
	return ret;
}

int jitprof_move(struct jitprof *jp, const void *from, const void *to)
{
	u64 old_addr = (uintptr_t)from, new_addr = (uintptr_t)to;
	int state, ret;

	ret = enter(jp, &state);
	if (!ret)
		ret = jp->dump ? dump_move(jp->dump, old_addr, new_addr) :
				 device_move(jp->fd, old_addr, new_addr);
	return leave(state, ret);
}

int jitprof_unload(struct jitprof *jp, const void *start)
{
	int state, ret;

	ret = enter(jp, &state);
	if (!ret)
		ret = jp->dump ? dump_unload(jp->dump, (uintptr_t)start) :
				 device_unload(jp->fd, (uintptr_t)start);
	return leave(state, ret);
}

const char *jitprof_dump_path(struct jitprof *jp)
{
	const char *path = NULL;
	int state;

	if (!enter(jp, &state) && jp->dump)
		path = dump_path(jp->dump);
	leave(state, 0);
	return path;
}

// SPDX-License-Identifier: GPL-2.0-only

#include "runtime/hotspot/flight/parks.h"
#include "base/clock.h"
#include "base/search.h"
#include "journal/record.h"
#include "runtime/hotspot/flight/fields.h"
#include "runtime/hotspot/locks/waits.h"

/* No id that the agent gives to a method has this bit. */
#define ID_OF_FLIGHT (1ULL << 63)
#define BYTECODE_SIZE_MAX 0xffff

struct known_stack {
	GArray *frames; /* of struct agent_frame */
	GPtrArray *names;
	bool is_cut;
};

static void destroy_stack(void *data)
{
	struct known_stack *stack = data;

	g_array_unref(stack->frames);
	g_ptr_array_unref(stack->names);
	g_free(stack);
}

void flight_parks_init(struct flight_parks *parks, flight_park_fn *emit,
		       flight_method_fn *emit_method, void *context)
{
	*parks = (struct flight_parks){
		emit,
		emit_method,
		context,
		g_hash_table_new_full(NULL, NULL, NULL, g_free),
		g_hash_table_new_full(NULL, NULL, NULL, destroy_stack),
		g_hash_table_new(NULL, NULL),
	};
}

void flight_parks_exit(struct flight_parks *parks)
{
	g_hash_table_unref(parks->classes);
	g_hash_table_unref(parks->stacks);
	g_hash_table_unref(parks->methods);
}

void flight_parks_forget(struct flight_parks *parks)
{
	g_hash_table_remove_all(parks->classes);
	g_hash_table_remove_all(parks->stacks);
	g_hash_table_remove_all(parks->methods);
}

/* The id must be the same in every chunk, and in the process that closes a journal. */
static u64 id_of(const char *name, struct agent_line line)
{
	g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_MD5);
	u64 digest[2];
	gsize size = sizeof(digest);

	g_checksum_update(checksum, (const u8 *)&line, sizeof(line));
	g_checksum_update(checksum, (const u8 *)name, -1);
	g_checksum_get_digest(checksum, (u8 *)digest, &size);
	return *digest | ID_OF_FLIGHT;
}

/* A frame has a line, but its method has no table of lines. So each place counts as a method with one line. */
static struct agent_frame introduce(struct flight_parks *parks,
				    struct jfr_value frame, const char *name,
				    u64 time)
{
	struct agent_line line = {
		CLAMP((s32)jfr_number_in(frame, "bytecodeIndex"), 0,
		      BYTECODE_SIZE_MAX),
		MAX((s32)jfr_number_in(frame, "lineNumber"), 0)
	};
	struct agent_method head = { { AGENT_METHOD, .time = time },
				     id_of(name, line),
				     line.bytecode_index + 1,
				     1 };
	u8 bytes[sizeof(head) + sizeof(line)];
	g_autofree struct agent_method *method = NULL;

	if (*name && g_hash_table_add(parks->methods, hash_key(head.id))) {
		memcpy(mempcpy(bytes, &head, sizeof(head)), &line,
		       sizeof(line));
		method = record_with_texts(bytes, sizeof(bytes),
					   (const char *[]){ name, "", NULL });
		parks->emit_method(parks->context, method);
	}
	return (struct agent_frame){ head.id, line.bytecode_index };
}

static const struct known_stack *stack_of(struct flight_parks *parks,
					  struct jfr_value trace, u64 time)
{
	struct known_stack *stack =
		g_hash_table_lookup(parks->stacks, trace.bytes.pos);
	struct jfr_element each;
	bool has_more;

	if (stack)
		return stack;
	stack = g_new(struct known_stack, 1);
	*stack = (struct known_stack){
		g_array_new(FALSE, FALSE, sizeof(struct agent_frame)),
		g_ptr_array_new_with_free_func(g_free),
		!trace.type || jfr_number_in(trace, "truncated")
	};
	for (has_more = jfr_first_element(trace, "frames", &each);
	     has_more && stack->frames->len < SAMPLE_FRAMES_MAX;
	     has_more = jfr_next_element(&each)) {
		char *name =
			flight_method_name(jfr_field(each.value, "method"));
		struct agent_frame frame =
			introduce(parks, each.value, name, time);

		g_array_append_val(stack->frames, frame);
		g_ptr_array_add(stack->names, name);
	}
	stack->is_cut |= has_more;
	g_hash_table_insert(parks->stacks, (void *)trace.bytes.pos, stack);
	return stack;
}

static const char *class_of(struct flight_parks *parks, struct jfr_value class)
{
	char *signature = g_hash_table_lookup(parks->classes, class.bytes.pos);

	if (!signature) {
		signature = flight_class_signature(class);
		g_hash_table_insert(parks->classes, (void *)class.bytes.pos,
				    signature);
	}
	return signature;
}

void flight_parks_take(struct flight_parks *parks, struct jfr_value event,
		       u64 time, u64 duration)
{
	const char *class = class_of(parks, jfr_field(event, "parkedClass"));
	struct runtime_sample_record head = { .record.time = time,
					      .kind = SAMPLE_PARK,
					      .amount = duration };
	g_autofree struct runtime_sample_record *park = NULL;
	struct jfr_value thread = jfr_field(event, "eventThread");
	bool is_virtual = jfr_number_in(thread, "virtual");
	g_autofree char *guessed = NULL;
	const struct known_stack *stack;

	if (!(is_virtual || java_may_be_lock(class)) || duration == TIME_NEVER)
		return;
	stack = stack_of(parks, jfr_field(event, "stackTrace"), time);
	if (is_virtual && !*class) {
		guessed = java_lock_in_stack((const char *const *)
						     stack->names->pdata,
					     stack->names->len);
		class = guessed;
	}
	if (!java_parks_for_lock(class,
				 (const char *const *)stack->names->pdata,
				 stack->names->len))
		return;

	head.tid = jfr_number_in(thread, "osThreadId");
	head.key = jfr_number_in(thread, "javaThreadId");
	head.flags = (stack->is_cut ? SAMPLE_CUT : 0) |
		     (is_virtual ? SAMPLE_VIRTUAL : 0);
	head.depth = stack->frames->len;
	head.lock.address = jfr_number_in(event, "address");
	head.lock.timeout = (s64)jfr_number_in(event, "timeout");
	park = runtime_sample_create(&head, stack->frames->data, class);
	parks->emit(parks->context, park);
}

// SPDX-License-Identifier: GPL-2.0-only

#include <stdio.h>
#include <stdlib.h>

#include "audit.h"

/* More would leave a debug guest no time for anything but samples. */
#define HZ 20
#define STACK_SIZE 512

struct audit *audit_begin(u32 ring_size, u32 queue_size, bool of_machine)
{
	struct audit *audit = calloc(1, sizeof(*audit));
	struct jitprof_counter req = counter_request(HZ);
	struct session *session = session_open(ring_size, queue_size);

	audit->session = session;
	req.stack_size = STACK_SIZE;
	if (!of_machine)
		EXPECT(request(session->fd, JITPROF_IOC_COUNTER, &req), ==, 0);
	req.flags = JITPROF_COUNTER_CPU;
	for (req.target = 0; of_machine && req.target < session->nr_cpus;
	     req.target++) {
		int ret = request(session->fd, JITPROF_IOC_COUNTER, &req);

		EXPECT(ret == -ENODEV ? 0 : ret, ==, 0);
	}
	return audit;
}

static void expect_zeros(const u8 *from, const struct jitprof_record *record)
{
	const u8 *end = (const u8 *)record + record->size;

	EXPECT(from, <=, end);
	EXPECT(end - from, <, 8);
	for (; from < end; from++)
		EXPECT(*from, ==, 0);
}

static u64 check_lost(const struct jitprof_lost_record *lost)
{
	EXPECT(lost->record.size, ==, sizeof(*lost));
	EXPECT(lost->reserved, ==, 0);
	EXPECT(lost->count, >, 0);
	return lost->count;
}

static void check_sample(const struct jitprof_sample_record *sample, u32 cpu)
{
	const struct jitprof_stack *stack =
		(const void *)&sample->ips[sample->nr_kernel + sample->nr_user];
	const u8 *end = (const u8 *)stack;

	EXPECT(sample->record.type, ==, JITPROF_RECORD_SAMPLE);
	EXPECT(sample->cpu, ==, cpu);
	EXPECT(sample->tag, ==, 0);
	EXPECT(sample->period, ==, NSEC_PER_SEC / HZ);
	EXPECT(sample->flags, <, 2 * JITPROF_SAMPLE_STACK);
	if (sample->flags & JITPROF_SAMPLE_STACK) {
		EXPECT(stack->reserved, ==, 0);
		EXPECT(stack->size, <=, STACK_SIZE);
		end = stack->data + stack->size;
	}
	expect_zeros(end, &sample->record);
}

static void drain_ring(struct audit *audit, u32 cpu)
{
	const struct jitprof_record *record;

	while ((record = session_next_sample(audit->session, cpu))) {
		if (record->type == JITPROF_RECORD_SAMPLES_LOST) {
			audit->samples_told_lost +=
				check_lost((const void *)record);
			continue;
		}
		check_sample((const void *)record, cpu);
		EXPECT(record->time, >, audit->last_sample[cpu]);
		audit->last_sample[cpu] = record->time;
		audit->samples++;
	}
}

static void check_event(const struct jitprof_code_record *code)
{
	EXPECT(code->flags | code->reserved, ==, 0);
	EXPECT(code->since, <=, code->record.time);
	expect_zeros(code->data + code->notes_size + code->name_size +
			     code->bytes_size,
		     &code->record);
}

void audit_drain(struct audit *audit)
{
	u64 watermark = session_watermark(audit->session);
	const struct jitprof_code_record *code;

	for (u32 cpu = 0; cpu < audit->session->nr_cpus; cpu++)
		drain_ring(audit, cpu);
	/* All sessions read through one buffer, so this stops only where that is used up. */
	while ((audit->last_event < watermark ||
		audit->session->next < audit->session->size) &&
	       (code = session_next_event(audit->session))) {
		EXPECT(code->record.time, >, audit->last_event);
		audit->last_event = code->record.time;
		if (code->record.type == JITPROF_RECORD_CODE_LOST) {
			audit->events_told_lost +=
				check_lost((const void *)code);
		} else {
			check_event(code);
			audit->events++;
		}
	}
}

void audit_end(struct audit *audit)
{
	struct jitprof_stats stats;

	EXPECT(request_bare(audit->session->fd, JITPROF_IOC_STOP), ==, 0);
	audit_drain(audit);
	stats = session_stats(audit->session);
	printf("# samples: %llu taken, %llu delivered, %llu lost; code events: %llu delivered, %llu lost\n",
	       stats.samples_taken, audit->samples, stats.samples_lost,
	       audit->events, stats.code_lost);
	EXPECT(stats.samples_taken, ==, audit->samples + stats.samples_lost);
	EXPECT(audit->samples_told_lost, <=, stats.samples_lost);
	EXPECT(audit->events_told_lost, ==, stats.code_lost);
}

/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * kernel/clock.c and kernel/ring.c as a spin model: every interleaving of a
 * writer on each of two CPUs, an NMI on the first, and a reader that takes a
 * watermark. Each reading of the clock is any of three values, so it can step
 * back, stand or jump. Memory is sequentially consistent. Not modelled are the
 * barriers, a full ring, and the code queue, which stamps under a lock.
 *
 * Each of these breaks the algorithm, and must fail the assertion named:
 *
 *   -DNO_FLOOR                 ordered    stamps are the CPU's own clock
 *   -DSTAMP_BEFORE_RESERVING   sorted     a retry keeps its old stamp
 *   -DINNER_PUBLISHES          whole      a nested writer publishes too
 *   -DNO_RECHECK               delivered  a writer misses a late nested one
 *   -DNO_WAIT                  complete   the watermark ignores writers
 */

#define CPUS 2
#define SLOTS 2

typedef Ring {
	byte head;	/* these two are the one word "state" */
	byte writers;
	byte published;
	byte slot[SLOTS];	/* a record is its stamp; 0 is not yet written */
}

Ring ring[CPUS];
byte floor;
bool in_nmi;

/* For the assertions alone. */
byte finished;	/* the largest stamp of an event that is complete */
byte watermark;	/* as the reader has been given it */

#define MAX(a, b) ((a) > (b) -> (a) : (b))

inline take_stamp()
{
	atomic { before = finished; seen = floor }
	atomic {
		if
		:: stamp = 1
		:: stamp = 2
		:: stamp = 9
		fi
#ifndef NO_FLOOR
		stamp = MAX(seen + 1, stamp)
#endif
	}
	do
	:: atomic { seen < stamp && floor == seen -> floor = stamp; break }
	:: atomic { seen < stamp && floor != seen -> seen = floor }
	:: seen >= stamp -> break
	od
	atomic {
		ordered = stamp > before;
		assert(ordered);
		finished = MAX(finished, stamp);
		before = 0;
		seen = 0
	}
}

inline reserve()
{
#ifdef STAMP_BEFORE_RESERVING
	take_stamp();
#endif
	do
	:: pos = ring[cpu].head;
#ifndef STAMP_BEFORE_RESERVING
	   take_stamp();
#endif
	   atomic {
		if
		:: ring[cpu].head == pos -> ring[cpu].head++; break
		:: else
		fi
	   }
	od
}

inline publish()
{
	do
	:: ring[cpu].published < pos ->
		seen = ring[cpu].slot[ring[cpu].published];
		whole = seen > 0;
		assert(whole);
		sorted = (ring[cpu].published == 0 ||
			  seen >= ring[cpu].slot[ring[cpu].published - 1]);
		assert(sorted);
		complete = seen >= watermark;
		assert(complete);
		ring[cpu].published++
	:: else -> seen = 0; break
	od
}

inline leave()
{
	do
	:: atomic { pos = ring[cpu].head; depth = ring[cpu].writers }
	   atomic {
#ifdef INNER_PUBLISHES
		publish()
#else
		if
		:: depth == 1 -> publish()
		:: else
		fi
#endif
	   }
	   atomic {
#ifdef NO_RECHECK
		pos = ring[cpu].head;
#endif
		if
		:: ring[cpu].head == pos -> ring[cpu].writers--; break
		:: else
		fi
	   }
	od
}

inline write_record()
{
	byte before, seen, stamp, pos, depth;
	bool ordered = true, whole = true, sorted = true, complete = true;

	ring[cpu].writers++;
	reserve();
	ring[cpu].slot[pos] = stamp;
	leave()
}

proctype interrupted_task(byte cpu) provided (!in_nmi)
{
	write_record()
}

proctype task(byte cpu)
{
	write_record()
}

proctype nmi(byte cpu)
{
	in_nmi = true;
	write_record();
	in_nmi = false
}

proctype reader()
{
	byte before, seen, stamp;
	bool ordered = true;

	take_stamp();
#ifndef NO_WAIT
	ring[0].writers == 0;
	ring[1].writers == 0;
#endif
	watermark = stamp
}

init
{
	bool delivered = true;

	atomic { run interrupted_task(0); run nmi(0); run task(1); run reader() }
	_nr_pr == 1;
	delivered = (ring[0].published == ring[0].head &&
		     ring[1].published == ring[1].head);
	assert(delivered)
}

// SPDX-License-Identifier: GPL-2.0-only
/* The encodings and the names of their fields are those of Arm's Architecture Reference Manual. */

#include "runtime/hotspot/frames/arch/arm64-machine.h"

/* In most instructions, the number of the stack pointer means the zero register. */
#define ZERO ARM64_SP
#define MADE_UP_BASE (1ULL << 63)
#define MADE_UP_STEP (1ULL << 32)

#define RD(word) arm64_bits(word, 0, 5)
#define RN(word) arm64_bits(word, 5, 5)
#define RT2(word) arm64_bits(word, 10, 5)
#define RM(word) arm64_bits(word, 16, 5)
#define IS_SET(word, bit) arm64_bits(word, bit, 1)
#define IS_64_BIT(word) IS_SET(word, 31)
#define IS_VECTOR(word) IS_SET(word, 26)

/* How a load or a store uses its offset. */
enum indexing {
	POST_INDEX = 1,
	OFFSET = 2,
	PRE_INDEX = 3,
};

struct value {
	u64 number;
	bool is_known;
};

static const struct value unknown;

static struct value get_or_sp(const struct arm64_machine *machine, u32 reg)
{
	return (struct value){ machine->regs.x[reg],
			       machine->regs.known & 1U << reg };
}

static struct value get(const struct arm64_machine *machine, u32 reg)
{
	return reg == ZERO ? (struct value){ 0, true } :
			     get_or_sp(machine, reg);
}

static void set_or_sp(struct arm64_machine *machine, u32 reg,
		      struct value value)
{
	if (reg == ARM64_SP && !value.is_known)
		value = (struct value){ MADE_UP_BASE + ++machine->nr_made_up *
							       MADE_UP_STEP,
					true };
	machine->regs.x[reg] = value.number;
	machine->regs.known &= ~(1U << reg);
	machine->regs.known |= (u32)value.is_known << reg;
}

static void set(struct arm64_machine *machine, u32 reg, struct value value)
{
	if (reg != ZERO)
		set_or_sp(machine, reg, value);
}

static struct value plus(struct value value, u64 offset)
{
	value.number += offset;
	return value;
}

static const struct arm64_store *last_store(const struct arm64_machine *machine,
					    u64 addr)
{
	for (u32 i = machine->regs.nr_stores; i--;) {
		if (machine->stores[i].addr == addr)
			return &machine->stores[i];
	}
	return NULL;
}

bool arm64_has_stored(const struct arm64_machine *machine, u64 addr)
{
	return last_store(machine, addr);
}

bool arm64_load(const struct arm64_machine *machine, u64 addr, u64 *ret)
{
	const struct arm64_store *store = last_store(machine, addr);

	if (!store)
		return unwind_read(machine->stack, addr, ret);
	*ret = store->value;
	return store->is_known;
}

/* Moves a whole register from or to the stack. @addr is unknown for any other access. */
static bool transfer(struct arm64_machine *machine, u32 reg, struct value addr,
		     bool is_load)
{
	struct value value = get(machine, reg);

	if (is_load) {
		value.is_known =
			addr.is_known &&
			arm64_load(machine, addr.number, &value.number);
		set(machine, reg, value);
	} else if (addr.is_known) {
		if (machine->regs.nr_stores == ARM64_STORES_MAX)
			return false;
		machine->stores[machine->regs.nr_stores++] =
			(struct arm64_store){ addr.number, value.number,
					      value.is_known };
	}
	return true;
}

/* Updates the base register, and returns the address if the access is to a frame. */
static struct value index_base(struct arm64_machine *machine, u32 word,
			       enum indexing indexing, s64 offset)
{
	struct value base = get_or_sp(machine, RN(word));

	if (indexing == POST_INDEX || indexing == PRE_INDEX)
		set_or_sp(machine, RN(word), plus(base, offset));
	if (RN(word) != ARM64_SP && RN(word) != ARM64_FP)
		return unknown;
	return indexing == POST_INDEX ? base : plus(base, offset);
}

static bool access_pair(struct arm64_machine *machine, u32 word)
{
	u32 opc = arm64_bits(word, 30, 2);
	s64 size = 4 << (IS_VECTOR(word) ? opc : opc / 2);
	struct value addr = index_base(machine, word, arm64_bits(word, 23, 2),
				       arm64_signed_bits(word, 15, 7) * size);

	addr.is_known &= size == 8;
	return IS_VECTOR(word) ||
	       (transfer(machine, RD(word), addr, IS_SET(word, 22)) &&
		transfer(machine, RT2(word), plus(addr, 8), IS_SET(word, 22)));
}

static bool access_one(struct arm64_machine *machine, u32 word)
{
	u32 size = arm64_bits(word, 30, 2), opc = arm64_bits(word, 22, 2);
	u32 form = arm64_bits(word, 10, 2);
	bool is_atomic = !IS_SET(word, 24) && IS_SET(word, 21) && !form;
	bool is_prefetch = !is_atomic && size == 3 && opc == 2;
	struct value addr = unknown;

	if (IS_SET(word, 24))
		addr = index_base(machine, word, OFFSET,
				  arm64_bits(word, 10, 12) << size);
	else if (!IS_SET(word, 21))
		addr = index_base(machine, word, form,
				  arm64_signed_bits(word, 12, 9));
	addr.is_known &= size == 3;
	return IS_VECTOR(word) || is_prefetch ||
	       transfer(machine, RD(word), addr, opc || is_atomic);
}

/* HotSpot saves vector registers with st1 and ld1, which then move the stack pointer. */
static void access_vectors(struct arm64_machine *machine, u32 word)
{
	static const u8 counts[16] = { 4, 0, 4, 0, 3, 0, 3, 1, 2, 0, 2 };
	struct value step = get(machine, RM(word));
	struct value base = get_or_sp(machine, RN(word));

	if (!IS_SET(word, 23))
		return;
	if (RM(word) == ZERO)
		step = (struct value){ (u64)counts[arm64_bits(word, 12, 4)]
					       << (3 + IS_SET(word, 30)),
				       !IS_SET(word, 24) };
	set_or_sp(machine, RN(word),
		  step.is_known ? plus(base, step.number) : unknown);
}

static bool is_load_or_store(u32 word)
{
	return (word & 0x0a000000) == 0x08000000;
}

static bool is_literal_load(u32 word)
{
	return (word & 0x3b000000) == 0x18000000;
}

bool arm64_is_access(u32 word, u32 base)
{
	return is_load_or_store(word) && !is_literal_load(word) &&
	       RN(word) == base;
}

static bool access_memory(struct arm64_machine *machine, u32 word)
{
	if ((word & 0x38000000) == 0x28000000)
		return access_pair(machine, word);
	if ((word & 0x38000000) == 0x38000000)
		return access_one(machine, word);

	if ((word & 0xbe000000) == 0x0c000000) {
		access_vectors(machine, word);
	} else if (!IS_VECTOR(word)) {
		/* An exclusive access or a compare and swap may write two registers. */
		set(machine, RD(word), unknown);
		if (!is_literal_load(word))
			set(machine, RM(word), unknown);
	}
	return true;
}

/* The operand is a run of ones, rotated. Shorter patterns that repeat never align a stack. */
static struct value logical_immediate(const struct arm64_machine *machine,
				      u32 word)
{
	u64 ones = UINT64_MAX >> (63 - arm64_bits(word, 10, 6));
	u32 rotation = arm64_bits(word, 16, 6), opc = arm64_bits(word, 29, 2);
	u64 mask = ones >> rotation | ones << (-rotation & 63);
	struct value value = get(machine, RN(word));

	value.number = opc ? value.number | mask : value.number & mask;
	value.is_known &= IS_64_BIT(word) && IS_SET(word, 22) && opc < 2;
	return value;
}

/* movz and movn */
static struct value wide_immediate(u32 word)
{
	u64 number = (u64)arm64_bits(word, 5, 16)
		     << 16 * arm64_bits(word, 21, 2);

	return (struct value){ IS_SET(word, 30) ? number : ~number,
			       IS_64_BIT(word) && !IS_SET(word, 29) };
}

/* The forms of add and sub that take the stack pointer. */
static void add(struct arm64_machine *machine, u32 word, struct value operand)
{
	struct value sum =
		plus(get_or_sp(machine, RN(word)),
		     IS_SET(word, 30) ? -operand.number : operand.number);

	sum.is_known &= operand.is_known && IS_64_BIT(word);
	if (IS_SET(word, 29))
		set(machine, RD(word), sum);
	else
		set_or_sp(machine, RD(word), sum);
}

static void compute_with_immediate(struct arm64_machine *machine, u32 word)
{
	u32 class = arm64_bits(word, 23, 3);

	if (class == 2)
		add(machine, word,
		    (struct value){ arm64_bits(word, 10, 12)
					    << 12 * IS_SET(word, 22),
				    true });
	else if (class == 4 && arm64_bits(word, 29, 2) != 3)
		set_or_sp(machine, RD(word), logical_immediate(machine, word));
	else
		set(machine, RD(word),
		    class == 5 ? wide_immediate(word) : unknown);
}

static void compute_with_registers(struct arm64_machine *machine, u32 word)
{
	struct value operand = get(machine, RM(word));
	bool is_move = (word & 0xffe0ffe0) == 0xaa0003e0;
	bool sets_only_flags = (word & 0x1fe00000) == 0x1a400000;
	/* A return address is stripped of its signature before it is used. */
	bool changes_signature = (word & 0xffff0000) == 0xdac10000;

	if ((word & 0x1fe00000) == 0x0b200000) {
		operand.number <<= arm64_bits(word, 10, 3);
		operand.is_known &= arm64_bits(word, 13, 2) == 3;
		add(machine, word, operand);
	} else if (!sets_only_flags && !changes_signature) {
		set(machine, RD(word), is_move ? operand : unknown);
	}
}

static bool writes_general_register(u32 word)
{
	return (word & 0x5f20fc00) == 0x1e200000 || /* fmov, and conversions */
	       (word & 0x5f200000) ==
		       0x1e000000 || /* fixed-point conversions */
	       (word & 0xbfe0ec00) == 0x0e002c00 || /* smov and umov */
	       (word & 0x1e000000) == 0x04000000 || /* some of SVE's */
	       (word & 0xffe00000) == 0xd5200000; /* mrs */
}

bool arm64_execute(struct arm64_machine *machine, u32 word)
{
	if (is_load_or_store(word))
		return access_memory(machine, word);

	if ((word & 0x1c000000) == 0x10000000)
		compute_with_immediate(machine, word);
	else if ((word & 0x0e000000) == 0x0a000000)
		compute_with_registers(machine, word);
	else if ((word & 0xffa0f800) == 0x04205000) /* addvl and addpl */
		set_or_sp(machine, RD(word), unknown);
	else if (writes_general_register(word))
		set(machine, RD(word), unknown);
	return true;
}

void arm64_call(struct arm64_machine *machine)
{
	machine->regs.known &= ARM64_PRESERVED | 1U << ARM64_FP |
			       1U << ARM64_SP;
}

// SPDX-License-Identifier: GPL-2.0-only

import java.lang.instrument.ClassDefinition;
import java.lang.instrument.Instrumentation;
import java.util.Random;

/**
 * The graph of Generations, as far as its drivers and one callee each. The callees' classes are
 * redefined all the time, so that their methods take each other's addresses. It is its own agent.
 */
public class Redefined {
	/* Each redefinition costs up to 4 ms of names, so a turn lasts 10 ms on any CPU. */
	static final long TURN_NANOSECONDS = 10_000_000;
	static Instrumentation instrumentation;
	static long sink;

	static class Class0 {
		static void outer0() { for (int i = 0; i < 200000; i++) sink += i; }
	}

	static class Class1 {
		static void outer1() { for (int i = 0; i < 200000; i++) sink += i; }
	}

	static class Class2 {
		static void outer2() { for (int i = 0; i < 200000; i++) sink += i; }
	}

	static class Class3 {
		static void outer3() { for (int i = 0; i < 200000; i++) sink += i; }
	}

	static class Class4 {
		static void outer4() { for (int i = 0; i < 200000; i++) sink += i; }
	}

	static class Class5 {
		static void outer5() { for (int i = 0; i < 200000; i++) sink += i; }
	}

	static void drive0(boolean first) { if (first) Class0.outer0(); else Class3.outer3(); }
	static void drive1(boolean first) { if (first) Class1.outer1(); else Class4.outer4(); }
	static void drive2(boolean first) { if (first) Class2.outer2(); else Class5.outer5(); }

	static void live(Random random) {
		switch (random.nextInt(3)) {
		case 0: drive0(random.nextBoolean()); break;
		case 1: drive1(random.nextBoolean()); break;
		default: drive2(random.nextBoolean());
		}
	}

	static void redefine(int number) throws Exception {
		String name = "Redefined$Class" + number;
		byte[] bytes = Redefined.class.getResourceAsStream(name + ".class").readAllBytes();

		instrumentation.redefineClasses(new ClassDefinition(Class.forName(name), bytes));
	}

	public static void premain(String options, Instrumentation given) {
		instrumentation = given;
	}

	public static void main(String[] arguments) throws Exception {
		Random random = new Random(1);

		for (int turn = 1; turn <= 200; turn++) {
			redefine(random.nextInt(6));
			if (turn % 6 == 0)
				System.gc();
			long end = System.nanoTime() + TURN_NANOSECONDS;

			do {
				live(random);
			} while (System.nanoTime() < end);
		}
	}
}

// SPDX-License-Identifier: GPL-2.0-only

#include "base/text.h"
#include "runtime/hotspot/names.h"
#include "runtime/runtime.h"
#include "unit.h"

/* As "function|module|file|line|type|tier". */
static char *describe_in(const char *name, const char *file)
{
	g_autofree char *copy = g_strdup(name);
	struct jit_name parts = jit_name_parse(copy, file);

	return g_strdup_printf("%s|%s|%s|%u|%c|%s", parts.function,
			       parts.module ?: "", parts.file ?: "", parts.line,
			       "ICnnnnBnU"[parts.type], parts.tier ?: "");
}

static char *describe(const char *name)
{
	return describe_in(name, "");
}

UNIT_TEST(julias_names_are_known_by_their_file)
{
	static const char *const cases[][3] = {
		{ "julia_step_2_57", "/a/app.jl", "step_2|||0|C|" },
		{ "japi1_top-level scope_37", "none",
		  "top-level scope|||0|C|" },
		{ "julia_#main##0_63", "REPL[3]", "#main##0|||0|C|" },
		{ "julia_set_32", "fractal.c", "julia_set|||0|C|" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		g_autofree char *found = describe_in(cases[i][0], cases[i][1]);

		ck_assert_str_eq(found, cases[i][2]);
	}
}

UNIT_TEST(only_state_machines_of_csharp_are_renamed)
{
	static const char *const cases[][2] = {
		{ "N.S+<Price>d__1::MoveNext()", "N.S::Price" },
		{ "S+<Items>d__1::<>m__Finally2()", "S::Items" },
		{ "S+<Map>d__2`1[System.Int32]::MoveNext()", "S::Map" },
		{ "S`1+T+<Map>d__2`2[A,L`2[B,C],D[]]::MoveNext()",
		  "S`1+T[A]::Map" },
		{ "S+<N-I<K\\,V>-Get>d__3::MoveNext()", "S::N.I<K,V>.Get" },
		{ "Program+<<Main>$>d__0::MoveNext()", "Program::<Main>$" },
		{ "S+<>c+<<Run>b__4_1>d::MoveNext()", "S+<>c::<Run>b__4_1" },
		{ "S+<<Run>g__Ship|5_3>d`1[A]::MoveNext()",
		  "S::<Run>g__Ship|5_3" },
		/* The numbers and the types' homes tell overloads apart. */
		{ "S+<>c::<Run>b__2_0(int32)" },
		{ "S::<Run>g__Round|2_1(int32)" },
		{ "S::F(class [B]N.O/I`1<valuetype 'a/b'/'<>c'>,int32[])" },
		{ "S::F(int32& modreq([B]N.In),method unmanaged void *(char))" },
		/* These are not the user's code, or not a state machine's. */
		{ "S+<Items>d__1::.ctor(int32)" },
		{ "Box`1[S+<Price>d__1]::MoveNext()" },
		{ "List`1+Enumerator[A]::MoveNext()" },
		{ "S+<>c::.cctor()" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		g_autofree char *name =
			g_strdup_printf("void [A] %s[PreJIT]", cases[i][0]);
		g_autofree char *found = describe(name);
		g_autofree char *expected =
			g_strconcat(cases[i][1] ?: cases[i][0],
				    "|A||0|C|PreJIT", NULL);

		ck_assert_str_eq(found, expected);
	}
}

UNIT_TEST(runtimes_names_are_taken_apart)
{
	static const char *const cases[][2] = {
		{ "JS:*hot /a/p.js:12:7", "hot||/a/p.js|12|C|Turbofan" },
		{ "JS:^get x /my dir/p.js:1:2",
		  "get x||/my dir/p.js|1|B|Sparkplug" },
		{ "JS:+'GET /users /a.js:1:2", "GET /users||/a.js|1|C|Maglev" },
		{ "JS:~ node:fs:3:4",
		  "(anonymous)|node:fs|node:fs|3|I|Ignition" },
		{ "LazyCompile:*f file:///m.mjs:5",
		  "f||file:///m.mjs|5|C|Turbofan" },
		{ "InterpretedFunction:f [eval]:1:9",
		  "f||[eval]|1|I|Ignition" },
		{ "JS:o*f /a.js:1:2", "f||/a.js|1|C|Turbofan" },
		{ "JS:other /a.js:1:2", "other||/a.js|1|U|" },
		{ "JS:^h [worker eval]:1:2", "h||[worker eval]|1|B|Sparkplug" },
		{ "JS:a-1-b-12-liftoff", "a-1-b|wasm||0|B|Liftoff" },
		{ "Builtin:Call", "Builtin:Call||v8|0|C|" },
		{ "int32[] [App] N.C::M(int32[])[OptimizedTier1]",
		  "N.C::M(int32[])|App||0|C|OptimizedTier1" },
		{ "instance void [App] C`1[System.__Canon]::.ctor()[QuickJitted]",
		  "C`1[System.__Canon]::.ctor()|App||0|B|QuickJitted" },
		{ "void [App] C::M()", "C::M()|App||0|C|" },
		{ "py::Größe.f:/a:b/m.py", "Größe.f||/a:b/m.py|0|I|" },
		{ "$m:f/1-CodeInfoPrologue", "m:f/1|||0|C|" },
		{ "m:f/12-CodeInfoPrologue", "m:f/12|||0|C|" },
		{ "La/B$C;<init>([ILa/D;)V", "<init>|a.B$C||0|C|" },
		{ "La/B$$Lambda.0x00007f0a;run()V", "run|a.B$$Lambda||0|C|" },
		{ "LA;it (really) works()Z", "it (really) works|A||0|C|" },
		{ "int[] a.B.c(int, a.D)", "c|a.B||0|C|" },
		{ "Lt;RUBY$method$\\=\\{\\}$0()V", "[]|t||0|C|" },
		{ "Lt;RUBY$block$grÃ¶Ã\xc2\x9f?$1()V",
		  "block in größ?|t||0|C|" },
		{ "Lt;RUBY$class$K$1()V", "<class:K>|t||0|C|" },
		{ "Lt;RUBY$script()V", "<main>|t||0|C|" },
		{ "JS:~Readable ext:deno_node/a.js:345:18",
		  "Readable||ext:deno_node/a.js|345|I|Ignition" },
		{ "JSC-Baseline: f#EoE7sP", "f|#EoE7sP||0|B|Baseline" },
		{ "JSC-DFG: f#EoE7sP", "f|#EoE7sP||0|C|DFG" },
		{ "FTL: #p#EoE7sP", "#p|#EoE7sP||0|C|FTL" },
		{ "JSC-FTL: #AbCdEf", "(anonymous)|#AbCdEf||0|C|FTL" },
		{ "JSC-DFG: grÃ¶Ã\xc2\x9f#AbCdEf", "größ|#AbCdEf||0|C|DFG" },
		{ "JSC-Thunk: CallTrampoline",
		  "Thunk: CallTrampoline|JavaScriptCore||0|C|" },
		{ "TRACE-5$App\\Foo::bar$4", "App\\Foo::bar|php||0|C|Tracing" },
		{ "TRACE-6$App\\{closure}$6",
		  "App\\{closure}:6|php||0|C|Tracing" },
		{ "TRACE-6${closure:/a.php:6}$7",
		  "{closure:/a.php:6}|php||0|C|Tracing" },
		{ "TRACE-7$class@anonymous",
		  "class@anonymous|php||0|C|Tracing" },
		{ "JIT$App\\fib", "App\\fib|php||0|C|Function" },
		{ "JIT${closure:/a.php:6}:/a.php:6",
		  "{closure:/a.php:6}|php||0|C|Function" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		g_autofree char *found = describe(cases[i][0]);

		ck_assert_str_eq(found, cases[i][1]);
	}
}

UNIT_TEST(other_names_are_left_alone)
{
	static const char *const names[] = {
		"times_2",
		"JS:",
		"JS:*f",
		"JS::1",
		"RegExp:a b:1",
		"py::",
		"La;b()",
		"La;b(L)V",
		"Split:Run (System.String)",
		"$x",
		"a [b] c::d()[",
		"operator[] a::b()",
		"JS:f-turbofan",
		"JSC-",
		"DFG: f#short",
		"julia_f",
		"julia__1",
		"TRACE-$f$1",
		"TRACE-1$",
		"JIT$",
		"JIT$$exception_handler",
	};

	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		g_autofree char *expected =
			g_strconcat(names[i], "|||0|C|", NULL);
		g_autofree char *found = describe(names[i]);

		ck_assert_str_eq(found, expected);
	}
}

UNIT_TEST(clojures_functions_have_their_own_names)
{
	static const char *const cases[][3] = {
		{ "Lmy_shop/core$in_stock_QMARK_;invokeStatic(J)J", "core.clj",
		  "my-shop.core/in-stock?|||0|C|" },
		{ "Lshop$a__GT_b_BANG_$fn__123;invoke()V", "shop.cljc",
		  "shop/a->b!/fn|||0|C|" },
		{ "Lshop$_PLUS_;doInvoke()V", "shop.clj", "shop/+|||0|C|" },
		{ "Lshop$eval12$fn__3$G__4__5;invoke()V", "NO_SOURCE_FILE",
		  "shop/eval/fn/G|||0|C|" },
		{ "Lshop/Cart;add_item_BANG_()V", "shop.clj",
		  "shop.Cart/add-item!|||0|C|" },
		{ "Lshop/Cart$my_class;invoke()V", "Cart.java",
		  "invoke|shop.Cart$my_class||0|C|" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		g_autofree char *found = describe_in(cases[i][0], cases[i][1]);

		ck_assert_str_eq(found, cases[i][2]);
	}
}

UNIT_TEST(functions_that_only_wait_are_known)
{
	static const char *const waiting[] = {
		"java.util.concurrent.ForkJoinTask.externalAwaitDone",
		"java.util.concurrent.AbstractExecutorService.invokeAll",
		"java.util.concurrent.ScheduledThreadPoolExecutor$DelayedWorkQueue.take",
		"java.lang.UNIXProcess.waitFor",
		"System.Runtime.CompilerServices.TaskAwaiter`1[System.Int32]::GetResult()",
		"System.Collections.Concurrent.BlockingCollection`1[A]::Take()",
		"Future.result (_base.py)",
		"ApplyResult.wait (pool.py)",
		"Popen._try_wait (subprocess.py)",
		"Popen.__exit__ (subprocess.py)",
		"ProcessPoolExecutor.shutdown (process.py)",
		"Pool.join (pool.py)",
		"JoinableQueue.join (queues.py)",
		"_shutdown (threading.py)",
		"Popen.poll (popen_forkserver.py)",
		"wait (connection.py)",
		"Connection._recv_bytes (connection.py)",
		"_ConnectionBase.poll (connection.py)",
		"_PollLikeSelector.select (selectors.py)",
		"SemLock.__enter__ (synchronize.py)",
		"IMapIterator.next (pool.py)",
	};
	static const char *const working[] = {
		"java.util.concurrent.ThreadPoolExecutor.getTask",
		"shop.Queue.take",
		"Shop::Wait()",
		"Cart.get (cart.py)",
		"write_output (process.py)",
		"budget (pool.py)",
		"Pool.get (pool.py)",
		"Thread.run (threading.py)",
	};

	for (size_t i = 0; i < ARRAY_SIZE(waiting); i++)
		ck_assert_msg(runtimes_only_waits(waiting[i]), "%s",
			      waiting[i]);
	for (size_t i = 0; i < ARRAY_SIZE(working); i++)
		ck_assert_msg(!runtimes_only_waits(working[i]), "%s",
			      working[i]);
}

UNIT_TEST(java_types_are_spelled_out)
{
	g_autofree char *array = java_type_name("[[J");
	g_autofree char *objects = java_type_name("[La/B;");

	ck_assert_str_eq(array, "long[][]");
	ck_assert_str_eq(objects, "a.B[]");
}

UNIT_TEST(names_become_plain_text)
{
	static const char raw[] = "é\x1b[0m\n\0\xff\xc2\x9b\xe2\x82";
	g_autofree char *clean = text_clean(raw, sizeof(raw) - 1);
	g_autofree char *word = text_for_shell("a b;c");

	ck_assert_str_eq(clean, "é\\x1b[0m\\x0a\\x00\\xff\\xc2\\x9b\\xe2\\x82");
	ck_assert_str_eq(word, "'a b;c'");
}

UNIT_TEST(numbers_are_readable)
{
	ck_assert(!strcmp(COUNT(1234567), "1,234,567"));
	ck_assert(!strcmp(COUNT(999), "999"));
	ck_assert(!strcmp(SHARE(1, 100000), "<0.1%"));
	ck_assert(!strcmp(SHARE(0, 0), "0.0%"));
}

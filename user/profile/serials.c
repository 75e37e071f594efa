// SPDX-License-Identifier: GPL-2.0-only

#include <glib.h>
#include <string.h>

#include "profile/serials.h"

/* Each alternative matches what stays, then \K, then the serial. */
static const char pattern[] =
	/* The JVM's hidden classes: an address, or before JDK 15 a hash */
	"(?:[./]0x[0-9a-f]{8,16}|\\+0x0[0-9a-f]{15})(?=[.\\[]|$)"
	"|\\$\\$Lambda\\K\\$\\d+(?:[./]\\d+\\b)?"
	"|\\b(?:LambdaForm\\$[A-Z]+|InjectedInvoker)\\K\\d*(?:[./]\\d+\\b)?"
	/* Its proxies, reflection and adapters */
	"|(?:\\bjdk[./](?:proxy|MHProxy)|(?:^|[./])\\$Proxy)\\K\\d+\\b"
	"|\\breflect[./]Generated[A-Za-z]+Accessor\\K\\d+\\b"
	"|adapters(?:\\(0x[0-9a-f]*\\))?\\K@0x[0-9a-f]+"
	/* Libraries that generate classes */
	"|CGLIB\\K\\$\\$[0-9a-f]+\\b|\\$\\$\\w+ByGuice\\K\\$\\$[0-9a-f]+\\b"
	"|\\$(?:ByteBuddy|HibernateProxy|MockitoMock|auxiliary)\\K\\$[0-9A-Za-z]{7,10}\\b"
	"|(?:\\$jnr\\$ffi|\\bScript\\$Recompilation)\\K\\$\\d+"
	/* Clojure's functions and Rhino's scripts */
	"|(?:\\$[a-z_]\\w*?|\\G__auto__)\\K__\\d+(?=__auto__|[.$]|$)|\\$eval\\K\\d+\\b"
	"|^(?:org\\.mozilla\\.javascript\\.)?gen\\.\\w+\\K_\\d+(?=\\.|$)"
	/* .NET's stubs, proxies, compiled expressions and regular expressions, and their types */
	"| /\\* MT: 0x[0-9a-f]+ \\*/|\\bgeneratedProxy\\K_\\d+\\b"
	"|^stub\\K<\\d+>|::(?:lambda_method|Regex(?=\\d+_))\\K\\d+"
	/* Julia's and PostgreSQL's functions */
	"|^(?:julia|japi[13]|jfptr)_.+\\K_\\d+$|^(?:evalexpr|deform)\\K_\\d+_\\d+$";

void serials_remove(char *name)
{
	static GRegex *serial;
	g_autofree char *rest = NULL;

	if (!strpbrk(name, G_CSET_DIGITS))
		return;
	serial = serial ?:
			  g_regex_new(pattern, G_REGEX_RAW | G_REGEX_OPTIMIZE, 0,
				      NULL);
	rest = g_regex_replace_literal(serial, name, -1, 0, "", 0, NULL);
	if (rest)
		stpcpy(name, rest);
}

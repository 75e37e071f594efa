// SPDX-License-Identifier: GPL-2.0-only
/* Runs all unit tests. CK_TAP_LOG_FILE_NAME gets a line for each. */

#include "unit.h"

static TCase *tests;

void unit_add(const TTest *test)
{
	if (!tests)
		tests = tcase_create("unit");
	tcase_set_timeout(tests, 120);
	tcase_add_test(tests, test);
}

int main(void)
{
	Suite *suite = suite_create("jitprof");
	SRunner *runner = srunner_create(suite);
	int failed;

	suite_add_tcase(suite, tests);
	srunner_run_all(runner, CK_NORMAL);
	failed = srunner_ntests_failed(runner);
	srunner_free(runner);
	return !!failed;
}

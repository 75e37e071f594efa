// SPDX-License-Identifier: MIT

#include <string.h>
#include <sys/mman.h>

#include "process/exec/quiet-io.h"
#include "runtime/report.h"

/* After the prefix, the file's name has one letter for each byte of the report. */
#define NAME_PREFIX "jitprof-report-"
#define PATH_PREFIX "/memfd:" NAME_PREFIX

void report_send(const struct report *report)
{
	char name[sizeof(NAME_PREFIX) + sizeof(*report)] = NAME_PREFIX;
	const u8 *bytes = (const u8 *)report;
	bool is_empty = true;
	void *page;
	int fd;

	for (size_t i = 0; i < sizeof(*report); i++) {
		name[strlen(NAME_PREFIX) + i] = (char)('a' + bytes[i]);
		is_empty &= !bytes[i];
	}
	fd = is_empty ? -1 : memfd_create(name, MFD_CLOEXEC);
	if (fd < 0)
		return;

	page = mmap(NULL, 1, PROT_READ | PROT_EXEC, MAP_PRIVATE, fd, 0);
	if (page != MAP_FAILED)
		munmap(page, 1);
	quiet_close(fd);
}

bool report_parse(const char *path, struct report *ret)
{
	u8 *bytes = (u8 *)ret;

	if (strncmp(path, PATH_PREFIX, strlen(PATH_PREFIX)) != 0)
		return false;

	path += strlen(PATH_PREFIX);
	if (strspn(path, "abcdefghijklmnopqrstuvwxyz") != sizeof(*ret))
		return false;

	for (size_t i = 0; i < sizeof(*ret); i++)
		bytes[i] = (u8)(path[i] - 'a');
	for (int id = 0; id < NR_SWITCHED_RUNTIMES; id++) {
		if (ret->hazards.of[id] >= NR_HAZARDS)
			return false;
	}
	return ret->runtime < NR_SWITCHED_RUNTIMES;
}

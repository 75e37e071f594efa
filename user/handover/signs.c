// SPDX-License-Identifier: MIT

#include <string.h>
#include <sys/mman.h>

#include "handover/quiet-io.h"
#include "handover/signs.h"

#define NAME "jitprof-sign-"
#define PATH "/memfd:" NAME

void signs_give(unsigned int signs)
{
	char name[] = NAME "00";
	void *page;
	int fd;

	name[strlen(NAME)] = (char)('0' + signs / 8);
	name[strlen(NAME) + 1] = (char)('0' + signs % 8);
	fd = signs ? memfd_create(name, MFD_CLOEXEC) : -1;
	if (fd < 0)
		return;
	page = mmap(NULL, 1, PROT_READ | PROT_EXEC, MAP_PRIVATE, fd, 0);
	if (page != MAP_FAILED)
		munmap(page, 1);
	quiet_close(fd);
}

unsigned int signs_of_path(const char *path)
{
	const char *digits = path + strlen(PATH);

	if (strncmp(path, PATH, strlen(PATH)) != 0 ||
	    strspn(digits, "01234567") != 2)
		return 0;
	return (digits[0] - '0') * 8 + digits[1] - '0';
}

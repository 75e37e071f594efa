// SPDX-License-Identifier: GPL-2.0-only
// Native code with known stacks.
// Usage: shapes threads|deep|kernel|child [SECONDS]

#include <chrono>
#include <cstdlib>
#include <fcntl.h>
#include <pthread.h>
#include <string>
#include <sys/wait.h>
#include <unistd.h>

static std::chrono::steady_clock::time_point deadline;
static double seconds;

/* The second condition keeps up the number of samples on a busy machine. */
static bool has_time()
{
	timespec used;

	if (std::chrono::steady_clock::now() < deadline)
		return true;
	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
	return double(used.tv_sec) + double(used.tv_nsec) / 1e9 < seconds;
}

namespace geometry
{
template <typename T> struct Circle {
	static T spin()
	{
		volatile T sum = 0;

		while (has_time()) {
			for (int i = 0; i < 1000000; i++)
				sum = sum + 1;
		}
		return sum;
	}
};
} // namespace geometry

extern "C" void *worker(void *)
{
	pthread_setname_np(pthread_self(), "named worker");
	geometry::Circle<long>::spin();
	return nullptr;
}

extern "C" unsigned int descend(int depth)
{
	return depth ? descend(depth - 1) : geometry::Circle<unsigned>::spin();
}

static void read_zeros()
{
	static char buffer[1 << 20];
	int fd = open("/dev/zero", O_RDONLY);

	while (has_time() && read(fd, buffer, sizeof(buffer)) > 0)
		;
}

int main(int argc, char **argv)
{
	std::string shape = argc > 1 ? argv[1] : "";
	pthread_t thread;

	seconds = argc > 2 ? strtod(argv[2], nullptr) : 0.5;
	deadline = std::chrono::steady_clock::now() +
		   std::chrono::milliseconds(long(seconds * 1000));
	if (shape == "threads") {
		pthread_create(&thread, nullptr, worker, nullptr);
		descend(2);
		pthread_join(thread, nullptr);
	} else if (shape == "deep") {
		descend(4200);
	} else if (shape == "kernel") {
		read_zeros();
	} else if (shape == "child" && !fork()) {
		descend(0);
	}
	wait(nullptr);
}

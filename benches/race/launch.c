/* Usage: launch REPORT SECONDS COMMAND...
 * Runs the command for at most SECONDS, and writes "wall-seconds peak-KiB" to the file REPORT.
 * A child's peak memory starts at its parent's size, so the parent has to be this small and not Python. */
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { CANNOT_RUN = 127, SIGNAL_BASE = 128 };

static double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return time.tv_sec + time.tv_nsec / 1e9;
}

static int failed(const char *what) {
  perror(what);
  return CANNOT_RUN;
}

int main(int argc, char **argv) {
  if (argc < 4) return CANNOT_RUN;
  double start = now();
  pid_t child = fork();
  if (child < 0) return failed("fork");
  if (child == 0) {
    alarm(atoi(argv[2]));
    execvp(argv[3], argv + 3);
    _exit(failed(argv[3]));
  }
  int status;
  struct rusage usage;
  if (wait4(child, &status, 0, &usage) < 0) return failed("wait4");
  double seconds = now() - start;
  FILE *report = fopen(argv[1], "w");
  if (!report) return failed(argv[1]);
  fprintf(report, "%.6f %ld\n", seconds, usage.ru_maxrss);
  fclose(report);
  return WIFEXITED(status) ? WEXITSTATUS(status) : SIGNAL_BASE + WTERMSIG(status);
}

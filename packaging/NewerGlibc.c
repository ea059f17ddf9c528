// What trisect and Debian's static libraries use, and glibc 2.28 lacks.
#define _GNU_SOURCE
#include "NewerGlibc.h"

#include <dirent.h>
#include <fcntl.h>
#include <signal.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/random.h>
#include <sys/syscall.h>
#include <unistd.h>

/// Zero is always safe: reference counts then change atomically.
char __libc_single_threaded = 0;

uint32_t arc4random(void) {
  uint32_t value;
  if (getentropy(&value, sizeof value) != 0)
    abort();
  return value;
}

/// It runs after a fork, so it can't use opendir, which allocates.
static int closeListed(int lowest) {
  int folder = open("/proc/self/fd", O_RDONLY | O_DIRECTORY);
  if (folder < 0)
    return -1;
  _Alignas(struct dirent64) char entries[4096];
  long size;
  while ((size = syscall(SYS_getdents64, folder, entries, sizeof entries)) > 0) {
    for (long offset = 0; offset < size;) {
      const struct dirent64 *entry = (const struct dirent64 *)(entries + offset);
      int number = atoi(entry->d_name);
      if (entry->d_name[0] != '.' && number >= lowest && number != folder)
        close(number);
      offset += entry->d_reclen;
    }
  }
  close(folder);
  return (int)size;
}

void closefrom(int lowest) {
  // The limit can be a billion, so counting up to it is the last resort.
  if (closeListed(lowest) != 0)
    for (long number = lowest, limit = sysconf(_SC_OPEN_MAX); number < limit; ++number)
      close((int)number);
}

const char *sigabbrev_np(int number) {
#define NAME(name) [SIG##name] = #name
  static const char *const names[NSIG] = {
      NAME(HUP),  NAME(INT),    NAME(QUIT), NAME(ILL),  NAME(TRAP),   NAME(ABRT), NAME(BUS),
      NAME(FPE),  NAME(KILL),   NAME(USR1), NAME(SEGV), NAME(USR2),   NAME(PIPE), NAME(ALRM),
      NAME(TERM), NAME(STKFLT), NAME(CHLD), NAME(CONT), NAME(STOP),   NAME(TSTP), NAME(TTIN),
      NAME(TTOU), NAME(URG),    NAME(XCPU), NAME(XFSZ), NAME(VTALRM), NAME(PROF), NAME(WINCH),
      NAME(POLL), NAME(PWR),    NAME(SYS)};
#undef NAME
  return number > 0 && number < NSIG ? names[number] : NULL;
}

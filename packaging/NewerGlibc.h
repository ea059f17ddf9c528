// What trisect calls, and glibc 2.28 doesn't declare. The wheel's build puts this before each file.
#pragma once

#ifdef __cplusplus
extern "C" {
#endif

void closefrom(int lowest) __attribute__((nothrow));
const char *sigabbrev_np(int number) __attribute__((nothrow));

#ifdef __cplusplus
}
#endif

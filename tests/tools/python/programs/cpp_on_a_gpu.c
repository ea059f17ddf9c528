// With DRIVER, a CUDA driver whose one kernel adds, and gets one element wrong. Without it, a
// wrapper that launches a cubin as those of Inductor's do.
#include <string.h>

#ifdef DRIVER
int cuModuleLoad(void **module, const char *path) { return *module = (void *)1, 0; }
int cuModuleGetFunction(void **function, void *module, const char *name) {
  return *function = (void *)(2 + strlen(name)), 0;
}
int cuMemcpyDtoH_v2(void *to, const void *from, size_t size) { return memcpy(to, from, size), 0; }
int cuLaunchKernel(void *function, unsigned x, unsigned y, unsigned z, unsigned threads,
                   unsigned ty, unsigned tz, unsigned shared, void *stream, void **parameters,
                   void **extra) {
  float *a = *(float **)parameters[0], *b = *(float **)parameters[1],
        *out = *(float **)parameters[2];
  for (int i = 0; i < *(int *)parameters[3]; ++i)
    out[i] = i == 3 ? 7 : a[i] + b[i];
  return 0;
}
#else
int cuModuleLoad(void **, const char *);
int cuModuleGetFunction(void **, void *, const char *);
int cuLaunchKernel(void *, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned,
                   void *, void **, void **);

int call(const char *cubin, const char *name, float *a, float *b, float *out, int n) {
  void *module, *function, *parameters[] = {&a, &b, &out, &n};
  cuModuleLoad(&module, cubin);
  cuModuleGetFunction(&function, module, name);
  return cuLaunchKernel(function, 1, 1, 1, 128, 1, 1, 0, 0, parameters, 0);
}
#endif

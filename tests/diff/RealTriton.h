// For tests that compile with a release of Triton.
#pragma once

#include "compiler/drivers/Releases.h"
#include "tests/diff/Kernels.h"

namespace trisect {

class RealTriton : public testing::Test {
protected:
  static constexpr const char *release = "3.6.0";

  void SetUp() override {
    if (!findRelease(release) && !getenv("TRISECT_TEST_INSTALLS"))
      GTEST_SKIP() << "Triton " << release << " is not in the cache";
  }

  Toolchain toolchain{{.triton = release}};
};

/// A kernel `k(x, y)` of one warp, whose body starts on line 7. x holds 1 to 8.
inline Case caseOfPython(const std::string &body, int64_t outputs = 16) {
  Case kase = caseOf({});
  kase.python->text = "import triton\nimport triton.language as tl\n"
                      "from triton.language.extra import libdevice\n\n@triton.jit\ndef k(x, y):\n" +
                      body;
  kase.options["num_warps"] = "1";
  kase.arguments[1].data = filled(ScalarType::F32, outputs, [](int) { return 0; });
  kase.arguments[1].divisibility = 16;
  return kase;
}

} // namespace trisect

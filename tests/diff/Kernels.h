// Small launches for diff's tests.
#pragma once

#include "corpus/Values.h"
#include "diff/Diff.h"
#include "tests/support/Matchers.h"

#include <gmock/gmock.h>

namespace trisect {

using testing::HasSubstr;

inline SharedArray filled(ScalarType type, int64_t size, const std::function<double(int)> &value) {
  Array array = Array::zeros(type, {size});
  for (int i = 0; i < size; ++i)
    array.setBits(i, bitsOfValue(type, value(i)));
  return std::make_shared<Array>(std::move(array));
}

/// A kernel whose body finds 8 elements of x in `%v`, and pointers to those of y in `%out`. In it,
/// `$F` stands for their type, `$I` for that of indices, and `$P` for that of pointers.
inline std::string tileIr(const std::string &body) {
  std::string text = R"(tt.func public @k(%x: !tt.ptr<f32>, %y: !tt.ptr<f32>) {
  %i = tt.make_range {start = 0 : i32, end = 8 : i32} : $I
  %xs = tt.splat %x : !tt.ptr<f32> -> $P
  %ys = tt.splat %y : !tt.ptr<f32> -> $P
  %in = tt.addptr %xs, %i : $P, $I
  %out = tt.addptr %ys, %i : $P, $I
  %v = tt.load %in : $P
)" + body + "\n  tt.return\n} loc(\"kernel.py\":1:0)\n";
  for (size_t at; (at = text.find('$')) != std::string::npos;)
    text.replace(at, 2,
                 text[at + 1] == 'F'   ? "tensor<8xf32>"
                 : text[at + 1] == 'I' ? "tensor<8xi32>"
                                       : "tensor<8x!tt.ptr<f32>>");
  return text;
}

/// Stores what `operation` gives, on line 8 of the IR and line 2 of the Python.
inline std::string storing(const std::string &operation) {
  return "%r = " + operation + " : $F loc(\"kernel.py\":2:4)\ntt.store %out, %r : $P";
}

/// x holds 1 to 8, and y 16 zeros. The bodies become `source`, `ttir` and so on.
inline Case caseOf(std::initializer_list<std::string> bodies) {
  Case kase{.origin = "case.json", .kernel = "k"};
  kase.python = {"kernel.py", "def k(x, y):\n    the guilty line\n"};
  kase.arguments = {{"x", Argument::Kind::Pointer, ScalarType::F32},
                    {"y", Argument::Kind::Pointer, ScalarType::F32}};
  kase.arguments[0].data = filled(ScalarType::F32, 8, [](int i) { return i + 1; });
  kase.arguments[1].data = filled(ScalarType::F32, 16, [](int) { return 0; });
  for (const std::string &body : bodies) {
    auto stage = static_cast<Stage>(kase.compiled.stages.size());
    kase.compiled.stages[stage] = {"k." + std::string(nameOf(stage)), tileIr(body)};
  }
  return kase;
}

inline DiffResult diffStored(const Case &kase) {
  Toolchain none({});
  return diff(kase, none);
}

inline Case bundled(const std::string &name) {
  return readCase(TRISECT_SOURCE_DIR "/corpus/cases/" + name);
}

} // namespace trisect

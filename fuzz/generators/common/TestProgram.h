// The generators. A program is a function of its seed and the Setting alone.
#pragma once

#include "fuzz/generators/common/Abilities.h"

namespace trisect::fuzz {

enum class Generator { Layout, Kernel, Gluon, Mutation };

inline constexpr std::array<std::string_view, 4> generatorNames{"layout", "kernel", "gluon",
                                                                "mutation"};

inline std::string_view nameOf(Generator generator) {
  return generatorNames[static_cast<size_t>(generator)];
}

/// Throws BadInput, listing the names.
Generator parseGenerator(std::string_view name);

struct ProgramId {
  Generator generator = Generator::Layout;
  uint64_t seed = 0;

  /// Such as `layout:42`.
  std::string text() const { return fmt::format("{}:{}", nameOf(generator), seed); }
  /// Picks a share of the programs of every kind, which is the seed's last digit.
  bool isOneIn(uint64_t count) const { return seed / 10 % count == 0; }
  /// Throws BadInput.
  static ProgramId parse(std::string_view text);
};

struct Setting {
  Abilities abilities;
  /// Each program picks one. A target that is listed twice is twice as likely.
  std::vector<std::string> targets{"sm_80", "sm_90"};
  /// The longest dim of a generated tile: a power of two, and at least 16.
  int64_t maxDim = 128;
  /// The folders of the cases to mutate.
  std::vector<fs::path> parents;
  /// The layout IR that the Triton under test makes of a parent, if it can.
  std::function<std::optional<std::string>(const Case &)> layOut;
};

struct TestProgram {
  ProgramId id;
  Case kase;
  /// What it does, in order, such as `load(mma2) reduce(mma2)`.
  std::string outline;
  /// What it covers, such as `layout reduce: mma2, 16-bit`.
  std::set<std::string> combinations;
};

TestProgram generate(ProgramId id, const Setting &setting);

} // namespace trisect::fuzz

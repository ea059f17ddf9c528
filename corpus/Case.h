// One kernel launch, held in memory. docs/cases.md describes the folder that stores it.
#pragma once

#include "corpus/CompileFailure.h"
#include "corpus/Npy.h"
#include "target/Target.h"

#include <map>
#include <memory>

namespace trisect {

inline constexpr int caseFormatVersion = 1;

using Dim3 = std::array<uint32_t, 3>;
/// Arrays are shared and never changed, so a case is cheap to copy.
using SharedArray = std::shared_ptr<const Array>;
/// By the name of the argument that owns the buffer.
using NamedArrays = std::map<std::string, SharedArray>;

/// How an im2col descriptor walks over the pixels of its images. The outermost dim is first.
struct PixelWalk {
  /// For each spatial dim: the walk's first position, and how far past the image its last is.
  std::vector<int64_t> lowerCorner, upperCorner;
  /// For each dim of the tensor.
  std::vector<int64_t> steps;
};

/// What a tensor descriptor made on the host says of its tensor. All sizes are in elements.
struct HostDescriptor {
  std::vector<int64_t> block;
  std::vector<int64_t> shape;
  std::vector<int64_t> strides;
  bool padsWithNan = false;
  /// Whether a load rounds fp32 to tf32.
  bool roundsToTf32 = false;
  /// Gluon's shared layout, as its type spells it after the block shape. Empty otherwise.
  std::string layout;
  /// Set for an im2col descriptor, whose block is of pixels by channels.
  std::optional<PixelWalk> im2col;
};

/// The bytes from `begin` up to, but not including, `end`.
struct ByteRange {
  uint64_t begin = 0;
  uint64_t end = 0;

  bool operator==(const ByteRange &) const = default;
};

struct Argument {
  enum class Kind { Scalar, Pointer, Descriptor, Constexpr, Tuple };

  std::string name;
  Kind kind = Kind::Scalar;
  /// Of the scalar, or of the elements that a pointer or descriptor addresses.
  ScalarType type = ScalarType::I32;
  /// What the compiler may assume divides the value or address.
  unsigned divisibility = 1;
  /// For a pointer: whether AMD's launcher didn't promise that its storage is below 2 GiB.
  bool mayBeLarge = false;

  /// A scalar's value.
  uint64_t bits = 0;
  /// A constexpr's value, as JSON text.
  std::string constant;

  /// A pointer or descriptor has either `data` of its own, or is a view of another's.
  SharedArray data;
  std::string viewOf;
  /// The parts of `data` that nothing had written before the launch, in order.
  std::vector<ByteRange> unwritten;
  /// From the start of the buffer to the address that is passed, in bytes.
  uint64_t offset = 0;
  HostDescriptor descriptor;

  /// A tuple's items, which are passed one after another.
  std::vector<Argument> items;

  bool addressesBuffer() const { return kind == Kind::Pointer || kind == Kind::Descriptor; }
  const std::string &bufferName() const { return data ? name : viewOf; }
  /// As Triton's signatures spell it: `*fp16`, `i32`, `tensordesc<fp16[64,32]>`.
  std::string typeName() const;
};

/// How the compiler wants a host descriptor encoded for the TMA unit.
struct TensorMapLayout {
  /// The width of the swizzle pattern in bytes; 0 for none.
  unsigned swizzleBytes = 0;
  /// What one copy moves, outermost dim first.
  std::vector<int64_t> box;
  /// Whether each byte is two fp4, and each 8 bytes take up 16 in shared memory. The box then
  /// counts fp4, and not bytes.
  bool padsFp4 = false;
};

/// What a compiler made of the kernel.
struct Compiled {
  /// The version of each tool that took part: `triton`, `llc`, `ptxas`.
  std::map<std::string, std::string> tools;
  /// Warps in a launched block. 0 if not known.
  unsigned numWarps = 0;
  unsigned numCtas = 1;
  /// Bytes of dynamic shared memory, if known.
  std::optional<uint64_t> sharedBytes;
  /// Bytes of global scratch memory for each block.
  uint64_t globalScratchBytes = 0;
  /// The same for what Triton's profiler or sanitizers add to the kernel.
  uint64_t profileScratchBytes = 0;
  /// One for each descriptor argument, where the target has a TMA unit.
  std::vector<TensorMapLayout> tensorMaps;
  std::map<Stage, NamedText> stages;
  /// Why the stages end where they do. Without it, those before a crash would agree.
  std::optional<CompileFailure> failure;
};

/// What a GPU left in the buffers that it changed.
struct Observed {
  std::string device;
  NamedArrays buffers;
};

/// An answer from outside Triton.
struct Expectation {
  double rtol = 0;
  double atol = 0;
  NamedArrays buffers;
};

/// Where a captured launch stood in its program.
struct LaunchPlace {
  /// From 1, in each process.
  uint64_t number = 1;
  /// From 1, in the order in which the program's processes first launched.
  unsigned process = 1;
  /// The program's own line that led to the launch, such as `train.py:41`. May be empty.
  std::string call;
  /// Whether the buffers hold values of trisect's, because earlier kernels were not run.
  bool madeUpData = false;

  /// `launch 8 at train.py:41`, with the process if it isn't the first.
  std::string text() const;
};

/// One of the configs that an autotuner had to choose from.
struct TunedConfig {
  /// As a report shows it: `BLOCK=64, num_warps=4`.
  std::string config;
  /// Whether the program went on to use it, and didn't only time it.
  bool used = false;
};

/// What the user says that an op of their own does, which trisect doesn't know.
enum class OwnOp { NoOp, Identity };
using OwnOps = std::map<std::string, OwnOp>;

struct Case {
  /// The case.json that this came from, for messages.
  std::string origin;
  std::string kernel;
  std::optional<NamedText> python;
  std::string target = "sm_80";
  Dim3 grid{1, 1, 1};
  /// Triton's compile options, each value as JSON text.
  std::map<std::string, std::string> options;
  /// The environment variables that were set, of those that change what Triton compiles.
  std::map<std::string, std::string> environment;
  std::vector<Argument> arguments;
  Compiled compiled;
  std::optional<Observed> observed;
  std::optional<Expectation> expect;
  /// Whether what a load masks off is zero, as the lowering makes it, rather than undefined.
  bool maskedLoadsGiveZero = false;
  OwnOps ownOps;
  std::optional<LaunchPlace> launch;
  std::optional<TunedConfig> autotune;

  /// The arguments that reach the kernel, in order: tuples opened, constexprs left out.
  std::vector<const Argument *> passedArguments() const;
  /// Warps in a block: as compiled, else as the options ask, else Triton's default.
  unsigned numWarps() const;
  /// What trisect knows of `target`. Throws Unsupported if that isn't modelled.
  const Target &targetModel() const { return targetNamed(target); }
  /// 90 for `sm_90` and `sm_90a`.
  unsigned computeCapability() const { return targetModel().architecture; }
  /// Whether the options let a multiply and an add become one instruction.
  bool fusesMultiplyAdd() const;
};

/// Calls `visit` for each argument that is not a tuple, in order, and for those inside tuples.
template <typename Arguments, typename Visit>
void forEachLeaf(Arguments &arguments, const Visit &visit) {
  for (auto &argument : arguments) {
    if (argument.kind == Argument::Kind::Tuple)
      forEachLeaf(argument.items, visit);
    else
      visit(argument);
  }
}

/// CUDA's limits.
inline constexpr Dim3 largestGrid{INT32_MAX, UINT16_MAX, UINT16_MAX};

/// One to three dims, with the separator between them. Nothing if no GPU has such a grid.
std::optional<Dim3> parseGrid(std::string_view text, char separator);

/// What reading a case came across.
struct CaseSources {
  std::vector<fs::path> files;
  /// Those in case.json that mean nothing to this trisect, such as `args[2].ofset`.
  std::vector<std::string> unknownKeys;
};

/// Reads the folder that holds a case.json. Throws BadInput, naming the file, place and cause.
Case readCase(const fs::path &folder, CaseSources *sources = nullptr);

/// case.json and the files that it names. They borrow the case's arrays.
FileSet caseFiles(const Case &kase);

/// Fills a folder that is trisect's own, as a temporary one is.
inline void writeCase(const fs::path &folder, const Case &kase) {
  createFiles(folder, caseFiles(kase));
}

} // namespace trisect
